//! The context in which types are related: the class hierarchy, the bounds in scope and the inference variables. It is
//! K2's `ConeInferenceContext` and `ConstraintStorage` in one.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::constraints::Store;
use super::{ClassType, Substitution, Type, TypeArg, TypeKind, TypeParam, Variance};
use crate::decl::TypeParamDecl;
use crate::kotlin::Feature;
use crate::name::ClassId;

pub type Types = SmallVec<[Type; 4]>;

/// What subtyping needs to know of a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassShape {
    pub params: Vec<TypeParamDecl>,
    /// The class and all its supertypes, in terms of `params`, nearest first.
    pub ancestors: Vec<(ClassId, Type)>,
    /// Some supertype could not be resolved.
    pub is_incomplete: bool,
}

impl ClassShape {
    pub fn ancestor(&self, id: ClassId) -> Option<Type> {
        self.ancestors.iter().find(|(ancestor, _)| *ancestor == id).map(|(_, ty)| *ty)
    }

    pub fn own_type(&self) -> Type {
        self.ancestors[0].1
    }
}

pub trait Hierarchy<'a> {
    fn shape(&self, id: ClassId) -> Option<&'a ClassShape>;

    /// For a caller that minds each of them, and their order.
    fn ancestors(&self, id: ClassId) -> &'a [(ClassId, Type)] {
        self.shape(id).map_or(&[], |shape| &shape.ancestors)
    }

    /// Whether `other` could be among the supertypes that are not known of a class.
    fn may_extend(&self, _incomplete: ClassId, _other: ClassId) -> bool {
        true
    }

    /// Whether the language version has it.
    fn has(&self, _feature: Feature) -> bool {
        true
    }
}

pub struct Solver<'a> {
    classes: &'a dyn Hierarchy<'a>,
    bounds: FxHashMap<TypeParam, Vec<Type>>,
    pub(super) store: Store,
    /// What an intersection becomes in a declaration, where that is not the join of its parts.
    pub(super) approximations: FxHashMap<Type, Type>,
    /// Stops the expansion of infinitely growing types.
    pub(super) depth: u32,
}

impl<'a> Solver<'a> {
    pub fn new(classes: &'a dyn Hierarchy<'a>) -> Self {
        Self {
            classes,
            bounds: FxHashMap::default(),
            store: Store::default(),
            approximations: FxHashMap::default(),
            depth: 0,
        }
    }

    pub(super) fn may_extend(&self, incomplete: ClassId, other: ClassId) -> bool {
        self.classes.may_extend(incomplete, other)
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.classes.has(feature)
    }

    pub(super) fn ancestors(&self, id: ClassId) -> &'a [(ClassId, Type)] {
        self.classes.ancestors(id)
    }

    pub fn shape(&self, id: ClassId) -> Option<&'a ClassShape> {
        self.classes.shape(id)
    }

    /// Makes the bounds of a function's or property's type parameters known. Those of classes always are. Returns the
    /// bounds of the namesakes that this hides.
    pub fn declare(&mut self, params: &[TypeParamDecl]) -> Vec<(TypeParam, Vec<Type>)> {
        params
            .iter()
            .filter_map(|decl| Some((decl.param, self.bounds.insert(decl.param, decl.bounds.clone())?)))
            .collect()
    }

    pub fn restore(&mut self, hidden: Vec<(TypeParam, Vec<Type>)>) {
        self.bounds.extend(hidden);
    }

    /// The direct supertypes of a type that is not a class.
    pub fn upper_bounds(&self, ty: Type) -> Types {
        let mut bounds: Types = match ty.kind() {
            TypeKind::Param(param) => match self.bounds.get(param) {
                Some(bounds) => bounds.iter().copied().collect(),
                None => {
                    let declared = self.shape(ClassId(param.owner)).map_or(&[][..], |shape| &shape.params);
                    declared.iter().filter(|decl| decl.param == *param).flat_map(|decl| decl.bounds.clone()).collect()
                }
            },
            TypeKind::Captured { source, index } => self.captured_bounds(*source, usize::from(*index)),
            TypeKind::Intersection(parts) => return parts.iter().copied().collect(),
            TypeKind::Flexible { lower, .. } => return smallvec![*lower],
            TypeKind::DefinitelyNotNull(inner) => {
                return self.upper_bounds(*inner).into_iter().map(|bound| self.not_null(bound)).collect();
            }
            TypeKind::IntegerLiteral(types) => smallvec![types.preferred()],
            _ => Types::new(),
        };
        if bounds.is_empty() {
            bounds.push(Type::nullable_any());
        }
        bounds.into_iter().map(|bound| bound.nullable_like(ty)).collect()
    }

    fn captured_bounds(&self, source: Type, index: usize) -> Types {
        let Some(class) = source.as_class() else { return Types::new() };
        let mut bounds = Types::new();
        if let Some(TypeArg::Type(Variance::Out, projected)) = class.args.get(index) {
            bounds.push(*projected);
        }
        if let Some(decl) =
            self.shape(class.id).and_then(|shape| shape.params.get(index)).filter(|decl| !decl.bounds.is_empty())
        {
            let substitution = self.bindings(source);
            bounds.extend(decl.bounds.iter().map(|bound| substitution.apply(*bound)));
        }
        bounds
    }

    /// The type below a captured `in` projection.
    pub(super) fn captured_lower(ty: Type) -> Option<Type> {
        let TypeKind::Captured { source, index } = ty.kind() else { return None };
        match source.as_class()?.args.get(usize::from(*index))? {
            TypeArg::Type(Variance::In, lower) => Some(*lower),
            _ => None,
        }
    }

    /// Replaces the projections among a class type's arguments by the unknown types that they stand for.
    pub fn capture(&self, ty: Type) -> Type {
        let TypeKind::Class(class) = ty.kind() else { return ty };
        if class.args.iter().all(|arg| matches!(arg, TypeArg::Type(Variance::Invariant, _))) {
            return ty;
        }
        let params = self.shape(class.id).map_or(&[][..], |shape| &shape.params);
        let (source, mut next) = (ty.with_nullable(false), 0u8);
        ty.with_args(class, |arg| {
            let index = next;
            next = next.saturating_add(1);
            let declared = params.get(usize::from(index)).map(|decl| decl.variance);
            TypeArg::invariant(match arg {
                TypeArg::Type(variance, ty) if variance == Variance::Invariant || Some(variance) == declared => ty,
                _ => Type::new(TypeKind::Captured { source, index }, false),
            })
        })
    }

    /// What a class type gives to its class's type parameters.
    pub fn bindings(&self, ty: Type) -> Substitution {
        match self.capture(ty.lower()).as_class() {
            Some(ClassType { id, args, .. }) if !args.is_empty() => {
                self.shape(*id).map(|shape| Substitution::new(&shape.params, args)).unwrap_or_default()
            }
            _ => Substitution::default(),
        }
    }

    /// As [`Self::bindings`], but a star for a covariant parameter is its bound, which `@UnsafeVariance` members accept.
    pub fn member_bindings(&self, ty: Type) -> Substitution {
        let Some(class) = ty.as_class().filter(|class| class.args.contains(&TypeArg::Star)) else {
            return self.bindings(ty);
        };
        let params = self.shape(class.id).map_or(&[][..], |shape| &shape.params);
        let (given, mut params) = (Substitution::new(params, &class.args), params.iter());
        self.bindings(ty.lower().with_args(class, |arg| match params.next() {
            Some(decl) if arg == TypeArg::Star && decl.variance == Variance::Out => match decl.bounds[..] {
                [] => TypeArg::invariant(Type::nullable_any()),
                [bound] => TypeArg::invariant(given.apply(bound)),
                _ => arg,
            },
            _ => arg,
        }))
    }

    /// The class types that a value of this type is known to have.
    pub fn class_types(&self, ty: Type) -> Types {
        let mut found = Types::new();
        self.collect_class_types(ty, 0, &mut found);
        found
    }

    fn collect_class_types(&self, ty: Type, depth: u32, found: &mut Types) {
        match ty.kind() {
            TypeKind::Class(_) if !found.contains(&ty) => found.push(ty),
            TypeKind::Class(_) | TypeKind::Unknown(_) | TypeKind::Dynamic => {}
            _ if depth > MAX_BOUND_CHAIN => {}
            _ => self.upper_bounds(ty).into_iter().for_each(|bound| self.collect_class_types(bound, depth + 1, found)),
        }
    }

    /// The type seen as an instance of class `id`, if it is one.
    pub fn as_instance_of(&self, ty: Type, id: ClassId) -> Option<Type> {
        self.class_types(ty).into_iter().find_map(|ty| {
            let class = ty.class_id()?;
            if class == id {
                return Some(self.capture(ty.with_nullable(false)));
            }
            Some(self.bindings(ty).apply(self.shape(class)?.ancestor(id)?))
        })
    }

    pub fn is_subclass(&self, class: ClassId, of: ClassId) -> bool {
        class == of || self.shape(class).is_some_and(|shape| shape.ancestor(of).is_some())
    }

    /// Whether a value of the type can be null. A platform type cannot, as far as the compiler checks.
    pub fn is_nullable(&self, ty: Type) -> bool {
        self.is_nullable_within(ty, 0)
    }

    fn is_nullable_within(&self, ty: Type, depth: u32) -> bool {
        ty.is_marked_nullable()
            || match ty.kind() {
                TypeKind::Param(_)
                | TypeKind::Captured { .. }
                | TypeKind::Intersection(_)
                | TypeKind::Flexible { .. } => {
                    depth < MAX_BOUND_CHAIN
                        && self.upper_bounds(ty).into_iter().all(|bound| self.is_nullable_within(bound, depth + 1))
                }
                _ => false,
            }
    }

    /// The type of `value!!`.
    pub fn not_null(&self, ty: Type) -> Type {
        let plain = ty.with_nullable(false);
        match plain.kind() {
            TypeKind::Flexible { lower, upper } => Type::flexible(self.not_null(*lower), self.not_null(*upper)),
            TypeKind::Intersection(parts) if self.is_nullable(plain) => {
                Type::new(TypeKind::Intersection(parts.iter().map(|part| self.not_null(*part)).collect()), false)
            }
            TypeKind::Variable(_) => plain.definitely_not_null(),
            _ if self.is_nullable(plain) => plain.definitely_not_null(),
            _ => plain,
        }
    }
}

/// Cyclic bounds are an error in Kotlin, and must not hang us.
const MAX_BOUND_CHAIN: u32 = 16;
