//! Rewriting types: substitution of type parameters and general traversals. Follows `ConeSubstitutor`: `T?` makes its
//! replacement nullable, and a type without parameters is left as it is.

use smallvec::SmallVec;

use super::{ClassType, Contents, Gap, Type, TypeArg, TypeKind, TypeParam, Variance};
use crate::decl::TypeParamDecl;

/// Replaces type parameters, all at once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Substitution(SmallVec<[(TypeParam, TypeArg); 2]>);

impl Substitution {
    pub fn new(params: &[TypeParamDecl], args: &[TypeArg]) -> Self {
        Self::of(params.iter().map(|decl| decl.param), args)
    }

    pub fn of(params: impl Iterator<Item = TypeParam>, args: &[TypeArg]) -> Self {
        Self(params.zip(args.iter().copied()).collect())
    }

    pub fn bind(&mut self, param: TypeParam, ty: Type) {
        self.0.insert(0, (param, TypeArg::invariant(ty)));
    }

    pub fn get(&self, param: TypeParam) -> Option<TypeArg> {
        self.0.iter().find(|(known, _)| *known == param).map(|(_, arg)| *arg)
    }

    pub fn map(&self, map: impl Fn(Type) -> Type) -> Self {
        let apply =
            |arg: TypeArg| if let TypeArg::Type(variance, ty) = arg { TypeArg::Type(variance, map(ty)) } else { arg };
        Self(self.0.iter().map(|(param, arg)| (*param, apply(*arg))).collect())
    }

    /// The substitution that does this one and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self(self.0.iter().map(|(param, arg)| (*param, next.apply_to_arg(*arg))).collect())
    }

    pub fn apply(&self, ty: Type) -> Type {
        if self.0.is_empty() || !ty.contains(Contents::PARAM) {
            return ty;
        }
        match ty.kind() {
            TypeKind::Param(param) => match self.get(*param) {
                None => ty,
                Some(TypeArg::Type(Variance::Invariant | Variance::Out, value)) => value.nullable_like(ty),
                Some(_) => Type::nullable_any(),
            },
            TypeKind::Class(class) => ty.with_args(class, |arg| self.apply_to_arg(arg)),
            _ => ty.map_parts(&mut |part| self.apply(part)),
        }
    }

    /// Unlike a type, an argument can take over a projection.
    fn apply_to_arg(&self, arg: TypeArg) -> TypeArg {
        let TypeArg::Type(variance, ty) = arg else { return arg };
        let bound = if let TypeKind::Param(param) = ty.lower().kind() { self.get(*param) } else { None };
        match (variance, bound) {
            (_, Some(TypeArg::Star)) => TypeArg::Star,
            (Variance::In, Some(TypeArg::Type(Variance::Out, _)))
            | (Variance::Out, Some(TypeArg::Type(Variance::In, _))) => TypeArg::Star,
            (_, Some(TypeArg::Type(projection @ (Variance::In | Variance::Out), value))) => {
                TypeArg::Type(projection, value.nullable_like(ty))
            }
            _ => TypeArg::Type(variance, self.apply(ty)),
        }
    }
}

impl Type {
    /// This type, in the place of `original`, whose `?` it takes over.
    pub fn nullable_like(self, original: Type) -> Self {
        if original.is_marked_nullable() { self.with_nullable(true) } else { self }
    }

    /// Excludes null, without knowing bounds: a type parameter always becomes `T & Any`.
    pub fn definitely_not_null(self) -> Self {
        match self.kind() {
            TypeKind::Param(_) | TypeKind::Variable(_) | TypeKind::Captured { .. } => {
                Type::new(TypeKind::DefinitelyNotNull(self.with_nullable(false)), false)
            }
            TypeKind::Flexible { lower, upper } => {
                Type::flexible(lower.definitely_not_null(), upper.definitely_not_null())
            }
            _ => self.with_nullable(false),
        }
    }

    pub fn with_args(self, class: &ClassType, mut map: impl FnMut(TypeArg) -> TypeArg) -> Self {
        let args: super::Args = class.args.iter().map(|arg| map(*arg)).collect();
        if args == class.args {
            return self;
        }
        Type::new(TypeKind::Class(ClassType { args, ..*class }), self.is_marked_nullable())
    }

    /// Rebuilds the type with `map` applied to the types directly inside it.
    pub fn map_parts(self, map: &mut dyn FnMut(Type) -> Type) -> Self {
        match self.kind() {
            TypeKind::Class(class) => self.with_args(class, |arg| match arg {
                TypeArg::Star => arg,
                TypeArg::Type(variance, ty) => TypeArg::Type(variance, map(ty)),
            }),
            TypeKind::Flexible { lower, upper } => match map(*lower) {
                lower if matches!(lower.kind(), TypeKind::Unknown(_) | TypeKind::Dynamic) => lower,
                lower => Type::flexible(lower, map(*upper)),
            },
            TypeKind::DefinitelyNotNull(inner) => map(*inner).definitely_not_null(),
            TypeKind::Intersection(parts) => {
                Type::new(TypeKind::Intersection(parts.iter().map(|part| map(*part)).collect()), false)
            }
            TypeKind::Captured { source, index } => {
                Type::new(TypeKind::Captured { source: map(*source), index: *index }, self.is_marked_nullable())
            }
            _ => self,
        }
    }

    /// Whether `test` holds for this type or one inside it. Types without `contents` are skipped.
    pub fn any_part(self, contents: Contents, test: &mut dyn FnMut(Type) -> bool) -> bool {
        self.contains(contents) && (test(self) || self.any_child(&mut |child| child.any_part(contents, test)))
    }

    pub fn any_child(self, test: &mut dyn FnMut(Type) -> bool) -> bool {
        match self.kind() {
            TypeKind::Class(class) => class.args.iter().filter_map(|arg| arg.ty()).any(test),
            TypeKind::Flexible { lower, .. } => test(*lower),
            TypeKind::DefinitelyNotNull(inner) | TypeKind::Captured { source: inner, .. } => test(*inner),
            TypeKind::Intersection(parts) => parts.iter().copied().any(test),
            _ => false,
        }
    }

    pub fn depth(self) -> usize {
        let mut deepest = 0;
        self.any_child(&mut |child| {
            deepest = deepest.max(child.depth());
            false
        });
        deepest + usize::from(matches!(self.kind(), TypeKind::Class(_)) || deepest == 0)
    }

    /// The reason of the first unknown type inside this one.
    pub fn gap(self) -> Option<Gap> {
        let mut found = None;
        self.any_part(Contents::UNKNOWN, &mut |part| {
            if let TypeKind::Unknown(gap) = part.kind() {
                found = Some(if matches!(gap, Gap::Undeclared | Gap::Uninferred) { Gap::Error } else { *gap });
            }
            found.is_some()
        });
        found
    }
}
