//! Turns the types that inference works with into types that an expression or a declaration may have. Follows
//! `AbstractTypeApproximator`: a captured type becomes its bound and a literal becomes a number type. A declaration
//! that other code can see also loses intersections.

use super::join::uncaptured;
use super::{ClassType, Contents, Solver, Type, TypeArg, TypeKind, Types, Variance};
use crate::kotlin::Feature;
use crate::name::ClassId;

/// What must go, beside captured types.
#[derive(Clone, Copy)]
struct Rules<'r> {
    intersections: bool,
    /// A captured star becomes its bound, and not a star again.
    covariant_stars: bool,
    is_hidden_class: &'r dyn Fn(ClassId) -> bool,
}

const KEEP_DENOTABLE: Rules<'static> =
    Rules { intersections: false, covariant_stars: false, is_hidden_class: &|_| false };

/// A captured type with a recursive bound is followed this far.
const MAX_CAPTURE_DEPTH: u32 = 1;
/// The join of an intersection's parts can hold another one.
const MAX_JOIN_DEPTH: u32 = 4;

impl Solver<'_> {
    /// Gives every integer literal a type: one that fits `expected` if there is one, else its preferred one.
    pub fn settle_literals(&mut self, ty: Type, expected: Option<Type>) -> Type {
        if !ty.contains(Contents::LITERAL) {
            return ty;
        }
        match ty.kind() {
            TypeKind::IntegerLiteral(types) => {
                let fitting =
                    expected.and_then(|expected| types.types().find(|ty| self.could_be_subtype(*ty, expected)));
                fitting.unwrap_or_else(|| types.preferred()).nullable_like(ty)
            }
            TypeKind::Flexible { .. } => ty.map_parts(&mut |part| self.settle_literals(part, expected)),
            _ => ty.map_parts(&mut |part| self.settle_literals(part, None)),
        }
    }

    pub fn without_captured(&mut self, ty: Type) -> Type {
        if ty.contains(Contents::CAPTURED) { self.widen(ty, KEEP_DENOTABLE, 0) } else { ty }
    }

    /// The same for what several branches have in common, each of which has captured its stars on its own.
    pub fn without_distinct_captures(&mut self, ty: Type) -> Type {
        self.widen(ty, Rules { covariant_stars: true, ..KEEP_DENOTABLE }, 0)
    }

    /// The type of an expression or a local variable, which may be an intersection.
    pub fn approximate_local(&mut self, ty: Type) -> Type {
        let ty = self.settle_literals(ty, None);
        if ty.contains(Contents::CAPTURED | Contents::INTERSECTION) { self.widen(ty, KEEP_DENOTABLE, 0) } else { ty }
    }

    /// The type of a declaration that other code can see.
    pub fn approximate_public(&mut self, ty: Type, is_hidden_class: &dyn Fn(ClassId) -> bool) -> Type {
        let ty = self.approximate_local(ty);
        self.widen(ty, Rules { intersections: true, is_hidden_class, ..KEEP_DENOTABLE }, 0)
    }

    /// An intersection that was inferred for a bounded variable must keep that bound when it is declared.
    pub(super) fn prefer_approximation(&mut self, intersection: Type, bound: Type) {
        let [own, bound] = [intersection, bound].map(|ty| self.approximate_public(ty, &|_| false));
        if !self.could_be_subtype(own, bound) {
            self.approximations.insert(intersection, bound);
            self.approximations.insert(intersection.with_nullable(true), bound.with_nullable(true));
        }
    }

    /// The type of `value!!`, or of what is left of `value ?: other`.
    pub fn stripped_of_null(&mut self, ty: Type) -> Type {
        let stripped = self.not_null(ty);
        if stripped != ty && !self.approximations.is_empty() && !self.has(Feature::IntersectionsKeepBounds) {
            self.approximations.remove(&stripped);
        }
        stripped
    }

    fn widen(&mut self, ty: Type, rules: Rules<'_>, depth: u32) -> Type {
        match ty.kind() {
            TypeKind::Captured { .. } => {
                let bounds: Types =
                    self.upper_bounds(ty).into_iter().map(|bound| self.widen(bound, rules, depth + 1)).collect();
                let bound = self.intersect(&bounds);
                if rules.intersections { self.widen(bound, rules, depth + 1) } else { bound }
            }
            TypeKind::Intersection(parts) => {
                let parts: Types = parts.iter().map(|part| self.widen(*part, rules, depth)).collect();
                if !rules.intersections {
                    return self.intersect(&parts);
                }
                if let Some(bound) = self.approximations.get(&ty) {
                    return *bound;
                }
                match self.join(&parts) {
                    joined if matches!(joined.kind(), TypeKind::Intersection(_)) && depth > MAX_JOIN_DEPTH => {
                        Type::any()
                    }
                    joined => self.widen(joined, rules, depth + 1),
                }
            }
            TypeKind::Class(class) if (rules.is_hidden_class)(class.id) => {
                let supertype = self.ancestors(class.id).get(1);
                let supertype = supertype.map_or_else(Type::any, |(_, supertype)| self.bindings(ty).apply(*supertype));
                self.widen(supertype.nullable_like(ty), rules, depth)
            }
            TypeKind::Class(class) => self.widen_arguments(ty, class, rules, depth),
            TypeKind::DefinitelyNotNull(inner) => {
                let inner = self.widen(*inner, rules, depth);
                self.not_null(inner)
            }
            _ => ty.map_parts(&mut |part| self.widen(part, rules, depth)),
        }
    }

    fn widen_arguments(&mut self, ty: Type, class: &ClassType, rules: Rules<'_>, depth: u32) -> Type {
        if class.args.is_empty() {
            return ty;
        }
        let mut params = self.shape(class.id).map_or(&[][..], |shape| &shape.params).iter();
        ty.with_args(class, |arg| {
            let declared = params.next().map_or(Variance::Invariant, |decl| decl.variance);
            let TypeArg::Type(projection, inner) = arg else { return arg };
            let is_captured = matches!(inner.lower().kind(), TypeKind::Captured { .. });
            if is_captured && depth >= MAX_CAPTURE_DEPTH {
                return TypeArg::Star;
            }
            let is_star = is_captured && uncaptured(TypeArg::invariant(inner), class.id) == TypeArg::Star;
            let effective = if projection == Variance::Invariant { declared } else { projection };
            if effective == Variance::In {
                return match inner.kind() {
                    TypeKind::Intersection(parts) if parts.iter().any(|part| part.is_number()) => TypeArg::Star,
                    TypeKind::Captured { source, index }
                        if declared == Variance::In
                            && source.as_class().is_some_and(|it| it.args[usize::from(*index)] == TypeArg::Star) =>
                    {
                        TypeArg::Star
                    }
                    _ => TypeArg::Type(projection, self.narrow(inner, rules, depth)),
                };
            }
            if effective == Variance::Invariant
                && let Some(lower) = Self::captured_lower(inner.lower())
            {
                return TypeArg::Type(Variance::In, self.narrow(lower, rules, depth));
            }
            match self.widen(inner, rules, depth) {
                wider if wider == inner => arg,
                _ if is_star && (!rules.covariant_stars || self.has_recursive_bound(inner)) => TypeArg::Star,
                wider if effective == Variance::Out => TypeArg::Type(projection, wider),
                _ if is_star && !rules.covariant_stars => TypeArg::Star,
                // `Comparable<String & Int>` and `Comparable<*>` stand for the same values.
                wider if !inner.contains(Contents::CAPTURED) && !rules.intersections => {
                    TypeArg::Type(projection, wider)
                }
                wider => TypeArg::Type(Variance::Out, wider),
            }
        })
    }

    /// Whether it is a captured star whose bound mentions it, as that of `Enum<*>` does.
    pub(super) fn has_recursive_bound(&self, ty: Type) -> bool {
        let mentions = |bound: &Type| bound.any_part(Contents::CAPTURED, &mut |part| part == ty);
        self.upper_bounds(ty).iter().any(mentions)
    }

    /// A subtype that obeys the rules.
    fn narrow(&mut self, ty: Type, rules: Rules<'_>, depth: u32) -> Type {
        match Self::captured_lower(ty.lower()) {
            Some(lower) => self.narrow(lower.nullable_like(ty), rules, depth),
            None if !(rules.intersections && ty.contains(Contents::INTERSECTION))
                && self.widen(ty, rules, depth) == ty =>
            {
                ty
            }
            None => self.narrow_arguments(ty, rules, depth).unwrap_or_else(|| Type::nothing().nullable_like(ty)),
        }
    }

    /// A class has such a subtype only if the arguments that must change are not invariant.
    fn narrow_arguments(&mut self, ty: Type, rules: Rules<'_>, depth: u32) -> Option<Type> {
        let TypeKind::Class(class) = ty.kind() else { return None };
        let mut params = self.shape(class.id).filter(|_| !(rules.is_hidden_class)(class.id))?.params.iter();
        let mut exists = !ty.contains(Contents::CAPTURED) && depth < MAX_JOIN_DEPTH;
        let narrowed = ty.with_args(class, |arg| {
            let declared = params.next().map_or(Variance::Invariant, |decl| decl.variance);
            let TypeArg::Type(projection, inner) = arg else { return arg };
            let inner = match if projection == Variance::Invariant { declared } else { projection } {
                _ if !exists => inner,
                Variance::In => self.widen(inner, rules, depth + 1),
                Variance::Out => self.narrow(inner, rules, depth),
                Variance::Invariant => {
                    exists = !inner.contains(Contents::INTERSECTION) && self.widen(inner, rules, depth) == inner;
                    inner
                }
            };
            TypeArg::Type(projection, inner)
        });
        exists.then_some(narrowed)
    }
}
