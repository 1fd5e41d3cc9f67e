//! Converts the types in a Java signature, with what annotations say of their nullability and mutability.

use super::Classpath;
use super::class_file::{Attributes, ClassFile, Position, Step};
use super::signature::JavaType;
use crate::class_id;
use crate::decl::TypeParamDecl;
use crate::decl::jvm::{self, Nullability, Qualifiers};
use crate::name::{ClassId, Name};
use crate::types::{Args, Gap, Type, TypeArg, TypeParam, Variance};

/// Reads the types of one class or member.
pub(super) struct JavaTypes<'a> {
    pub classpath: &'a Classpath,
    pub file: &'a ClassFile,
    pub attributes: &'a Attributes,
    /// The type parameters in scope, innermost first.
    pub scope: Vec<TypeParam>,
    /// Under JSpecify's `@NullMarked`, a type with no annotation is not a platform type.
    pub null_marked: bool,
}

impl JavaTypes<'_> {
    pub fn declare(&mut self, owner: Name, stored: &[(&str, Vec<JavaType<'_>>)]) -> Vec<TypeParamDecl> {
        self.scope.splice(..0, stored.iter().map(|(name, _)| TypeParam { owner, name: Name::from(name) }));
        let nullable_any = Type::simple(class_id!("kotlin/Any")).with_nullable(true);
        let declare = |(index, (_, bounds)): (usize, &(&str, Vec<JavaType<'_>>))| {
            let bounds = bounds.iter().map(|bound| self.convert(bound, Position::Bound(index), Qualifiers::default()));
            let bounds = bounds.filter(|bound| bound.upper() != nullable_any).collect();
            TypeParamDecl { param: self.scope[index], variance: Variance::Invariant, reified: false, bounds }
        };
        stored.iter().enumerate().map(declare).collect()
    }

    /// `declared` is what an annotation on the declaration, rather than in the type, says.
    pub fn convert(&self, ty: &JavaType<'_>, position: Position, declared: Qualifiers) -> Type {
        self.part(ty, position, &[], declared)
    }

    pub fn vararg_element(&self, ty: &JavaType<'_>, position: Position) -> Option<Type> {
        let JavaType::Array(element) = ty else { return None };
        Some(self.part(element, position, &[Step::Element], Qualifiers::default()))
    }

    pub fn supertype(&self, ty: &JavaType<'_>, index: usize) -> Option<Type> {
        let (id, args) = self.class(ty, Position::Supertype(index), &[])?;
        Some(jvm::supertype(id, args))
    }

    /// The type of an annotation's parameter: it is never flexible, and classes are `KClass`es.
    pub fn in_annotation(&self, ty: &JavaType<'_>) -> Type {
        match ty {
            JavaType::Array(element) if !matches!(**element, JavaType::Primitive(_)) => {
                Type::class(class_id!("kotlin/Array"), [TypeArg::invariant(self.in_annotation(element))])
            }
            _ => match self.class(ty, Position::Result, &[]) {
                Some((id, args)) if id == class_id!("java.lang/Class") => {
                    Type::class(class_id!("kotlin.reflect/KClass"), [args.first().copied().unwrap_or(TypeArg::Star)])
                }
                _ => self.convert(ty, Position::Result, Qualifiers::NOT_NULL),
            },
        }
    }

    fn part(&self, ty: &JavaType<'_>, position: Position, path: &[Step], declared: Qualifiers) -> Type {
        let stored = || self.attributes.type_qualifiers.iter().filter(|(at, ..)| *at == position);
        let in_type = stored().filter(|(_, steps, _)| steps == path).map(|(.., said)| *said);
        // An annotation that fits both a declaration and a type is stored twice. Before an array it means the elements.
        let is_on_elements = stored()
            .any(|(_, steps, said)| steps.last() == Some(&Step::Element) && said.nullability == declared.nullability);
        let qualifiers =
            in_type.chain((!is_on_elements).then_some(declared)).reduce(Qualifiers::or).unwrap_or_default();
        let said = qualifiers.nullability;
        let n = said.unwrap_or(if self.null_marked { Nullability::NotNull } else { Nullability::Unknown });
        let known = match ty {
            JavaType::Primitive(descriptor) => jvm::primitive_of_descriptor(*descriptor),
            JavaType::Array(element) => {
                let array =
                    if matches!(**element, JavaType::Primitive(_)) { jvm::array_type } else { jvm::object_array_type };
                Some(array(self.part(element, position, &[path, &[Step::Element]].concat(), Qualifiers::default()), n))
            }
            JavaType::Variable(name) => self.scope.iter().find(|param| param.name == *name).map(|&param| {
                let param = Type::param(param);
                if said.is_none() && self.null_marked { param } else { jvm::with_nullability(param, n) }
            }),
            JavaType::Class { .. } => self.class(ty, position, path).map(|(id, args)| jvm::reference_type(id, args, n)),
        };
        known.map_or_else(|| Type::unknown(Gap::MissingClass), |ty| qualifiers.settle_mutability(ty))
    }

    fn class(&self, ty: &JavaType<'_>, position: Position, path: &[Step]) -> Option<(ClassId, Args)> {
        let JavaType::Class { internal, args } = ty else { return None };
        let id = self.file.id_of(internal)?;
        if args.is_empty() {
            return Some((id, Args::from_elem(TypeArg::Star, self.classpath.arity(id))));
        }
        let convert = |(index, arg): (usize, &Option<(Variance, JavaType<'_>)>)| {
            let Some((variance, ty)) = arg else { return TypeArg::Star };
            let steps = [Step::Argument(index), Step::WildcardBound];
            let steps = if *variance == Variance::Invariant { &steps[..1] } else { &steps };
            TypeArg::Type(*variance, self.part(ty, position, &[path, steps].concat(), Qualifiers::default()))
        };
        Some((id, args.iter().enumerate().map(convert).collect()))
    }
}
