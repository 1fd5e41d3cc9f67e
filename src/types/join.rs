//! Common supertypes and intersections. Follows `NewCommonSuperTypeCalculator` and `ConeTypeIntersector`: the join is
//! the intersection of the closest classes that all types extend, with their arguments joined in turn.

use smallvec::SmallVec;

use super::subtype::variable_of;
use super::{ClassType, Contents, IntegerTypes, Solver, Type, TypeArg, TypeKind, Types, Variance};
use crate::class_id;
use crate::decl::TypeParamDecl;
use crate::name::ClassId;

impl Solver<'_> {
    /// The least common supertype.
    pub fn join(&mut self, types: &[Type]) -> Type {
        if let [only] = types {
            return *only;
        }
        let deepest = types.iter().map(|ty| ty.depth()).max().unwrap_or(0);
        self.join_within(types, deepest as i32)
    }

    /// The join with a type whose variables are not fixed yet, and can still become whatever fits.
    pub(super) fn join_with_open(&mut self, known: Type, open: Type) -> Type {
        let known = self.settle_literals(known, Some(open)).nullable_like(open);
        if known.is_bottom() || self.could_be_subtype(open, known) {
            return known;
        }
        let instances =
            self.nearest_common_classes(&[known, open]).into_iter().map(|id| self.as_instance_of(known, id));
        let parts: Option<Types> = instances.collect();
        let common = parts.map(|parts| if parts.is_empty() { Type::any() } else { self.intersect(&parts) });
        common.map(|ty| ty.nullable_like(known)).filter(|ty| self.could_be_subtype(open, *ty)).unwrap_or(known)
    }

    /// `budget` is how much deeper the result may get before arguments become `*`.
    fn join_within(&mut self, types: &[Type], budget: i32) -> Type {
        let mut distinct = Types::new();
        for ty in types {
            if !distinct.contains(ty) {
                distinct.push(*ty);
            }
        }
        if let Some(absorbing) =
            distinct.iter().find(|ty| matches!(ty.kind(), TypeKind::Unknown(_) | TypeKind::Dynamic))
        {
            return *absorbing;
        }
        match distinct[..] {
            [] => return Type::nothing(),
            [only] => return only,
            _ => {}
        }
        if distinct.iter().any(|ty| matches!(ty.kind(), TypeKind::Flexible { .. })) {
            let lower: Types = distinct.iter().map(|ty| ty.lower()).collect();
            let upper: Types = distinct.iter().map(|ty| ty.upper()).collect();
            let lower = self.join_within(&lower, budget);
            return Type::flexible(lower, self.join_within(&upper, budget));
        }
        let is_marked = distinct.iter().any(|ty| ty.is_marked_nullable());
        let plain: Types = distinct.iter().map(|ty| ty.with_nullable(false)).collect();
        let joined = self.join_plain(&plain, budget);
        let lacks_null = !self.is_nullable(joined) && distinct.iter().any(|ty| self.is_nullable(*ty));
        if is_marked || lacks_null { joined.with_nullable(true) } else { joined }
    }

    fn join_plain(&mut self, types: &[Type], budget: i32) -> Type {
        let mut widest: Types = types.iter().copied().filter(|ty| !ty.is_bottom()).collect();
        let literals = widest.iter().filter_map(|ty| match ty.kind() {
            TypeKind::IntegerLiteral(literal) => Some(*literal),
            _ => None,
        });
        if let Some(common) = literals.reduce(merge_literals) {
            widest.retain(|ty| !matches!(ty.kind(), TypeKind::IntegerLiteral(_)));
            widest.insert(0, Type::new(TypeKind::IntegerLiteral(common), false));
        }
        let mut index = 0;
        while index < widest.len() {
            let ty = widest[index];
            let is_covered = (0..widest.len()).any(|other| {
                other != index && variable_of(widest[other]).is_none() && self.could_be_subtype(ty, widest[other])
            });
            if is_covered {
                widest.remove(index);
            } else {
                index += 1;
            }
        }
        match widest[..] {
            [] => return Type::nothing(),
            [only] => return only,
            _ => {}
        }
        // What is captured from `out T` has a supertype that is no class.
        let lifted = |ty: &Type| match self.upper_bounds(*ty)[..] {
            [bound] if matches!((ty.kind(), bound.kind()), (TypeKind::Captured { .. }, TypeKind::Param(_))) => bound,
            _ => *ty,
        };
        let lifted: Types = widest.iter().map(lifted).collect();
        if lifted != widest {
            return self.join_within(&lifted, budget);
        }
        let parts: Types =
            self.nearest_common_classes(&widest).into_iter().map(|id| self.join_as(&widest, id, budget)).collect();
        match parts[..] {
            [] => Type::any(),
            [only] => only,
            _ => Type::new(TypeKind::Intersection(parts.into_iter().collect()), false),
        }
    }

    fn nearest_common_classes(&self, types: &[Type]) -> Vec<ClassId> {
        let ancestors = |ty: Type| -> Vec<ClassId> {
            let classes = self.class_types(ty).into_iter().filter_map(Type::class_id);
            classes.flat_map(|class| self.ancestors(class)).map(|(id, _)| *id).collect()
        };
        let mut common = Vec::new();
        for id in ancestors(types[0]) {
            if !common.contains(&id) && id != class_id!("kotlin/Any") {
                common.push(id);
            }
        }
        for ty in &types[1..] {
            let own = ancestors(*ty);
            common.retain(|id| own.contains(id));
        }
        let is_nearest = |id: &ClassId| !common.iter().any(|other| other != id && self.is_subclass(*other, *id));
        common.iter().copied().filter(is_nearest).collect()
    }

    fn join_as(&mut self, types: &[Type], id: ClassId, budget: i32) -> Type {
        let instances: SmallVec<[&ClassType; 4]> =
            types.iter().filter_map(|ty| self.as_instance_of(*ty, id)?.as_class()).collect();
        let params = self.shape(id).map_or(&[][..], |shape| &shape.params);
        let is_captured = types.iter().any(|ty| ty.contains(Contents::CAPTURED));
        let is_given =
            |arg: TypeArg| types.iter().filter_map(|ty| ty.as_class()).any(|class| class.args.contains(&arg));
        let args = params.iter().enumerate().map(|(index, decl)| {
            // Only what subtyping has captured is a projection again, and not what an expression has.
            let plain = |arg| {
                if is_captured && (decl.variance == Variance::Out || is_given(arg)) { arg } else { uncaptured(arg, id) }
            };
            let args: Option<SmallVec<[_; 4]>> = instances
                .iter()
                .map(|instance| match plain(*instance.args.get(index)?) {
                    TypeArg::Star => None,
                    TypeArg::Type(variance, ty) => Some((variance, ty)),
                })
                .collect();
            // `Enum<A>` and `Enum<B>` for `A` and `B` would ask the same question again.
            let recurs = |args: &[(Variance, Type)]| {
                decl.variance != Variance::In
                    && args.len() == types.len()
                    && args.iter().all(|(_, arg)| types.contains(&arg.lower().with_nullable(false)))
            };
            match args {
                Some(args) if budget >= 0 && !recurs(&args) => match self.join_arguments(decl, &args, budget) {
                    // `Enum<out Enum<*>>` says no more than `Enum<*>`.
                    TypeArg::Type(Variance::Out, ty)
                        if ty
                            .as_class()
                            .is_some_and(|it| it.id == id && it.args.get(index) == Some(&TypeArg::Star)) =>
                    {
                        TypeArg::Star
                    }
                    joined => joined,
                },
                _ => TypeArg::Star,
            }
        });
        let args = args.collect();
        let marks =
            instances.first().map(|first| first.marks).filter(|marks| instances.iter().all(|it| it.marks == *marks));
        Type::new(TypeKind::Class(ClassType { id, args, marks: marks.unwrap_or_default() }), false)
    }

    fn join_arguments(&mut self, decl: &TypeParamDecl, args: &[(Variance, Type)], budget: i32) -> TypeArg {
        let types: Types = args.iter().map(|(_, ty)| *ty).collect();
        let has = |variance: Variance| args.iter().any(|(own, _)| *own == variance);
        match (decl.variance, has(Variance::In), has(Variance::Out)) {
            (Variance::Out, true, _) => TypeArg::invariant(Type::nullable_any()),
            (Variance::Out, ..) => TypeArg::invariant(self.join_within(&types, budget - 1)),
            (Variance::In, _, true) => TypeArg::invariant(Type::nothing()),
            (Variance::In, ..) => TypeArg::invariant(self.intersect(&types)),
            (_, true, true) => TypeArg::Star,
            (_, true, false) => TypeArg::Type(Variance::In, self.intersect(&types)),
            (_, false, is_out) => {
                let first = types[0];
                if !is_out
                    && types.iter().all(|ty| self.could_be_subtype(*ty, first) && self.could_be_subtype(first, *ty))
                {
                    return TypeArg::invariant(first);
                }
                TypeArg::Type(Variance::Out, self.join_within(&types, budget - 1))
            }
        }
    }

    /// The class types whose members a value has. Two of one class count as one, with what each tells of the arguments.
    pub fn member_owners(&mut self, ty: Type) -> Types {
        let mut owners = Types::new();
        for owner in self.class_types(ty) {
            let merged = owners
                .iter()
                .enumerate()
                .find_map(|(index, known)| Some((index, self.with_both_bounds(*known, owner)?)));
            match merged {
                Some((index, merged)) => owners[index] = merged,
                None => owners.push(owner),
            }
        }
        owners
    }

    /// `C<out A & B>` for `C<out A>` and `C<out B>`.
    fn with_both_bounds(&mut self, one: Type, other: Type) -> Option<Type> {
        let (class, others) = one.as_class().zip(other.as_class()).filter(|(one, other)| one.id == other.id)?;
        let params = &self.shape(class.id)?.params;
        let both = class.args.iter().zip(&others.args).zip(params).map(|((own, other), decl)| {
            let is_out = |projection| projection == Variance::Out || decl.variance == Variance::Out;
            match (*own, *other) {
                (own, other) if own == other => Some(own),
                (TypeArg::Type(variance, own), TypeArg::Type(projection, other))
                    if is_out(variance) && is_out(projection) =>
                {
                    Some(TypeArg::Type(variance, self.intersect(&[own, other])))
                }
                _ => None,
            }
        });
        Some(Type::class(class.id, both.collect::<Option<Vec<_>>>()?))
    }

    /// The greatest type below all of these.
    pub fn intersect(&mut self, types: &[Type]) -> Type {
        if let [only] = types {
            return *only;
        }
        let mut parts = Types::new();
        for ty in types {
            match ty.kind() {
                TypeKind::Unknown(_) | TypeKind::Dynamic => return *ty,
                TypeKind::Intersection(inner) => parts.extend(inner.iter().copied()),
                _ => parts.push(*ty),
            }
        }
        if parts.iter().any(|part| !self.is_nullable(part.upper()) && variable_of(*part).is_none()) {
            parts = parts.into_iter().map(|part| self.not_null(part)).collect();
        }
        for index in (0..parts.len()).rev() {
            let part = parts[index];
            let is_implied = (0..parts.len()).any(|other| {
                let own = parts[other];
                let is_open = own.contains(Contents::VARIABLE) || part.contains(Contents::VARIABLE);
                let yields = matches!(own.kind(), TypeKind::IntegerLiteral(_)) && part.is_number();
                other != index && (own == part || (!is_open && !yields && self.is_subtype(own, part)))
            });
            if is_implied {
                parts.remove(index);
            }
        }
        match parts[..] {
            [] => Type::nullable_any(),
            [only] => only,
            _ => Type::new(TypeKind::Intersection(parts.into_iter().collect()), false),
        }
    }
}

fn merge_literals(left: IntegerTypes, right: IntegerTypes) -> IntegerTypes {
    (left & right) | IntegerTypes::LONG
}

/// The projection that a captured type came from. A star of another class than `class` stays captured.
pub(super) fn uncaptured(arg: TypeArg, class: ClassId) -> TypeArg {
    let TypeArg::Type(Variance::Invariant, ty) = arg else { return arg };
    let (TypeKind::Captured { source, index }, false) = (ty.kind(), ty.is_marked_nullable()) else { return arg };
    match source.as_class().and_then(|source| Some((source.id, *source.args.get(usize::from(*index))?))) {
        Some((own, projection)) if projection != TypeArg::Star || own == class => projection,
        _ => arg,
    }
}
