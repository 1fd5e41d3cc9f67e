//! Whether two types can have a value in common. Follows `FirTypeCompatibilityHelpers`. They cannot if one is a final
//! class that does not extend the other, or if both are unrelated classes.

use smallvec::SmallVec;

use crate::decl::{ClassKind, Flags, Modality, jvm};
use crate::resolve::Resolver;
use crate::types::{Type, TypeArg, Variance, variable_of};
use crate::view::ClassInfo;

/// The classes that bound a type. Their arguments do not count.
pub struct Bounds<'a> {
    pub ty: Type,
    pub classes: SmallVec<[&'a ClassInfo; 2]>,
}

impl ClassInfo {
    pub(in crate::resolve) fn is_final_class(&self) -> bool {
        match self.class.kind {
            ClassKind::Interface => false,
            ClassKind::Enum => true,
            _ => self.class.modality == Modality::Final,
        }
    }
}

impl Bounds<'_> {
    pub fn any(&self, test: impl Fn(&ClassInfo) -> bool) -> bool {
        self.classes.iter().any(|info| test(info))
    }

    pub fn is_enum(&self) -> bool {
        self.any(|info| info.class.kind == ClassKind::Enum)
    }

    pub fn is_primitive(&self) -> bool {
        self.any(|info| jvm::descriptor_of(info.class.id).is_some() && info.shape.own_type() != Type::unit())
    }

    pub fn is_value(&self) -> bool {
        self.is_primitive() || self.any(|info| info.class.flags.contains(Flags::VALUE))
    }

    pub fn is_below(&self, other: &Bounds) -> bool {
        let extends = |id| self.any(|own| own.shape.ancestor(id).is_some());
        let counterpart = |id| jvm::java_class(id).or_else(|| Some(jvm::kotlin_class(id)?.0));
        let mut wanted = other.classes.iter().map(|info| info.class.id);
        self.any(|own| own.shape.own_type().is_bottom())
            || wanted.all(|id| extends(id) || counterpart(id).is_some_and(extends))
    }

    pub fn excludes(&self, other: &Bounds) -> bool {
        let is_class = |it: &Bounds| matches!(it.classes[..], [only] if only.class.kind != ClassKind::Interface);
        let cannot_mix = self.any(ClassInfo::is_final_class)
            || other.any(ClassInfo::is_final_class)
            || (is_class(self) && is_class(other));
        cannot_mix && !self.is_below(other) && !other.is_below(self)
    }
}

impl<'a> Resolver<'a> {
    /// Nothing, unless the type and all its supertypes are known.
    pub(super) fn bounds(&self, ty: Type) -> Option<Bounds<'a>> {
        let ty = Some(self.solver.resolved(ty)).filter(|ty| ty.gap().is_none() && variable_of(*ty).is_none())?;
        let class = |ty: Type| self.lookup.class(ty.class_id()?).filter(|info| !info.shape.is_incomplete);
        let classes: SmallVec<_> = self.solver.class_types(ty).into_iter().map(class).collect::<Option<_>>()?;
        (!classes.is_empty()).then_some(Bounds { ty, classes })
    }

    /// As the old front end saw it, which still decides between an error and a warning. Every `expect` class can.
    pub(super) fn can_have_subtypes(&self, ty: Type) -> bool {
        let Some((class, info)) = ty.as_class().and_then(|class| Some((class, self.lookup.class(class.id)?))) else {
            return true;
        };
        let varies = |(arg, declared): (&TypeArg, Variance)| match *arg {
            TypeArg::Type(own, ty) if own == Variance::Out || declared == Variance::Out => self.can_have_subtypes(ty),
            _ => true,
        };
        ty.is_marked_nullable()
            || info.class.kind == ClassKind::Enum
            || !info.is_final_class()
            || self.lookup.is_expect(&info.class)
            || class.args.iter().zip(info.shape.params.iter().map(|decl| decl.variance)).any(varies)
    }
}
