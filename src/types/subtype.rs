//! Subtyping. Where an inference variable takes part, a check adds the constraints that make it hold. Follows
//! `AbstractTypeChecker` and `TypeCheckerStateForConstraintSystem`: the subtype is seen as an instance of the
//! supertype's class, and the arguments are compared by their variance.

use super::constraints::Bound;
use super::{ClassType, Contents, Solver, Type, TypeArg, TypeKind, Variance};
use crate::class_id;

const MAX_DEPTH: u32 = 48;

impl Solver<'_> {
    /// An unknown type is related to every type.
    pub fn is_subtype(&mut self, sub: Type, sup: Type) -> bool {
        let (sub, sup) = (self.resolved(sub), self.resolved(sup));
        if sub == sup || (sup == Type::nullable_any() && variable_of(sub).is_none()) || self.depth > MAX_DEPTH {
            return true;
        }
        self.depth += 1;
        let holds = self.relate(sub, sup);
        self.depth -= 1;
        holds
    }

    pub fn is_equivalent(&mut self, left: Type, right: Type) -> bool {
        left == right || (self.is_subtype(left, right) && self.is_subtype(right, left))
    }

    /// Checks without leaving constraints behind.
    pub fn could_be_subtype(&mut self, sub: Type, sup: Type) -> bool {
        let mark = self.mark();
        let holds = self.is_subtype(sub, sup);
        self.rollback(mark);
        holds
    }

    /// Keeps the constraints only if the check holds.
    pub fn try_subtype(&mut self, sub: Type, sup: Type) -> bool {
        let mark = self.mark();
        self.is_subtype(sub, sup) || {
            self.rollback(mark);
            false
        }
    }

    fn relate(&mut self, sub: Type, sup: Type) -> bool {
        if sub.is_unknown() || sup.is_unknown() {
            let (unknown, other) = if sub.is_unknown() { (sub, sup) } else { (sup, sub) };
            self.taint(other, unknown);
            return true;
        }
        match (variable_of(sub), variable_of(sup)) {
            (None, None) => self.relate_rigid(sub, sup),
            (Some(below), Some(above)) if below == above => true,
            (below, above) => {
                below.is_none_or(|variable| self.constrain_above(variable, sub, sup))
                    && above.is_none_or(|variable| self.constrain_below(variable, sub, sup))
            }
        }
    }

    /// `sub` is the variable, possibly with a nullability of its own.
    fn constrain_above(&mut self, variable: u32, sub: Type, sup: Type) -> bool {
        match sub.kind() {
            TypeKind::Flexible { .. } => {
                let loose = if variable_of(sup).is_some() { sup } else { Type::flexible(sup, sup.with_nullable(true)) };
                self.add_constraint(variable, Bound::Upper, loose)
            }
            TypeKind::DefinitelyNotNull(_) => self.add_constraint(variable, Bound::Upper, sup.with_nullable(true)),
            _ => {
                self.add_constraint(variable, Bound::Upper, sup)
                    && (!sub.is_marked_nullable() || variable_of(sup).is_some() || self.is_subtype(Type::null(), sup))
            }
        }
    }

    /// `sup` is the variable, possibly with a nullability of its own.
    fn constrain_below(&mut self, variable: u32, sub: Type, sup: Type) -> bool {
        let lower = match sup.kind() {
            TypeKind::Flexible { .. } if variable_of(sub).is_some() => sub,
            TypeKind::Flexible { .. } if sub.is_marked_nullable() => Type::flexible(self.not_null(sub), sub),
            TypeKind::Flexible { .. } if matches!(sub.kind(), TypeKind::IntegerLiteral(_)) => sub,
            TypeKind::Flexible { .. } => Type::flexible(sub, sub.with_nullable(true)),
            TypeKind::DefinitelyNotNull(_) if self.is_nullable(sub) => return false,
            _ if sup.is_marked_nullable() => self.without_null_for(variable, sub),
            _ => sub,
        };
        // Only what is passed for the variable itself is captured, not what is found inside it.
        let lower = match if self.depth == 1 { self.capture(lower) } else { lower } {
            // Each argument captures on its own, so a second one of the same type widens the variable.
            captured
                if captured != lower
                    && self.constraints(variable).any(|it| it.bound == Bound::Lower && it.ty == captured) =>
            {
                self.without_distinct_captures(captured)
            }
            captured => captured,
        };
        if sub.is_marked_nullable() && variable_of(sub).is_some() && !sup.upper().is_marked_nullable() {
            self.add_constraint(variable, Bound::Lower, Type::null());
        }
        self.add_constraint(variable, Bound::Lower, lower)
    }

    fn relate_rigid(&mut self, sub: Type, sup: Type) -> bool {
        if matches!(sub.kind(), TypeKind::Dynamic) || matches!(sup.kind(), TypeKind::Dynamic) {
            return true;
        }
        let (sub, sup) = (sub.lower(), sup.upper());
        if sub == sup {
            return true;
        }
        match sup.kind() {
            TypeKind::Intersection(parts) => return parts.iter().all(|part| self.is_subtype(sub, *part)),
            TypeKind::DefinitelyNotNull(inner) => return !self.is_nullable(sub) && self.is_subtype(sub, *inner),
            _ => {}
        }
        if let Some(lower) = Self::captured_lower(sup)
            && self.try_subtype(sub, lower.nullable_like(sup))
        {
            return true;
        }
        if sub.is_marked_nullable() && !sup.is_marked_nullable() {
            return false;
        }
        match (sub.kind(), sup.kind()) {
            _ if sub.is_bottom() || sub.with_nullable(false) == sup.with_nullable(false) => true,
            (TypeKind::IntegerLiteral(own), TypeKind::IntegerLiteral(other)) => {
                own.types().any(|ty| other.types().any(|candidate| candidate == ty))
            }
            (TypeKind::IntegerLiteral(types), _) => self.literal_fits(sub, *types, sup),
            (_, TypeKind::IntegerLiteral(types)) => types.types().any(|ty| ty == sub.with_nullable(false)),
            (TypeKind::Class(_), TypeKind::Class(target)) => self.relate_classes(sub, target),
            (TypeKind::Class(_), _) => false,
            (TypeKind::DefinitelyNotNull(inner), TypeKind::Param(_) | TypeKind::Captured { .. })
                if *inner == sup.with_nullable(false) =>
            {
                true
            }
            _ => {
                // One bound may exclude null while another gives the class.
                let is_nullable = self.is_nullable(sub);
                let sup = if is_nullable { sup } else { sup.with_nullable(true) };
                let mut bounds = self.upper_bounds(sub);
                // A bound that has variables goes first, so that they get their constraints.
                bounds.sort_by_key(|bound| !bound.contains(Contents::VARIABLE));
                (!is_nullable && self.fork(&bounds, sup))
                    || bounds.into_iter().any(|bound| self.try_subtype(bound, sup))
            }
        }
    }

    fn literal_fits(&mut self, literal: Type, types: super::IntegerTypes, sup: Type) -> bool {
        match sup.as_class() {
            // The literal stays open: `Comparable<T>` must not decide that it is an `Int`.
            Some(target) if target.id == class_id!("kotlin/Comparable") && sup.contains(Contents::VARIABLE) => target
                .args
                .iter()
                .filter_map(|arg| arg.ty())
                .all(|arg| self.is_subtype(arg, literal.with_nullable(false))),
            _ => types.types().any(|ty| self.try_subtype(ty, sup)),
        }
    }

    fn relate_classes(&mut self, sub: Type, target: &ClassType) -> bool {
        let Some(class) = sub.as_class() else { return false };
        if target.id == class_id!("kotlin/Any") || (class.id == target.id && target.args.is_empty()) {
            return true;
        }
        let Some(shape) = self.shape(class.id) else { return true };
        let Some(ancestor) = shape.ancestor(target.id) else {
            return shape.is_incomplete && self.may_extend(class.id, target.id);
        };
        if target.args.is_empty() {
            return true;
        }
        let instance = if class.id == target.id { self.capture(sub) } else { self.bindings(sub).apply(ancestor) };
        let (Some(instance), Some(target_shape)) = (instance.as_class(), self.shape(target.id)) else { return true };
        instance.args.iter().zip(&target.args).zip(&target_shape.params).all(|((own, wanted), decl)| {
            let TypeArg::Type(projection, wanted) = *wanted else { return true };
            let own = own.ty().unwrap_or_else(Type::nullable_any);
            match if projection == Variance::Invariant { decl.variance } else { projection } {
                Variance::Out => self.is_subtype(own, wanted),
                Variance::In => self.is_subtype(wanted, own),
                Variance::Invariant => self.equate(own, wanted),
            }
        })
    }

    /// Makes two types equal.
    pub fn equate(&mut self, left: Type, right: Type) -> bool {
        let (left, right) = (self.resolved(left), self.resolved(right));
        for (variable, other) in [(left, right), (right, left)] {
            if let TypeKind::Variable(id) = variable.kind()
                && !variable.is_marked_nullable()
                && variable_of(other).is_none()
            {
                return self.add_constraint(*id, Bound::Equal, other);
            }
        }
        self.is_equivalent(left, right)
    }
}

/// The variable in `T`, `T?`, `T!` or `T & Any`.
pub fn variable_of(ty: Type) -> Option<u32> {
    match ty.kind() {
        TypeKind::Variable(id) => Some(*id),
        TypeKind::Flexible { lower: inner, .. } | TypeKind::DefinitelyNotNull(inner) => variable_of(*inner),
        _ => None,
    }
}
