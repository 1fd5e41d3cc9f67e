//! Whether a call that is an argument can be completed without the call around it. Follows `computeCompletionMode`: it
//! can if every variable in its result has a constraint on the side that its position needs, since the outer call could
//! then change nothing.

use super::Group;
use crate::resolve::Resolver;
use crate::types::{Bound, Contents, Solver, Type, TypeArg, TypeKind, Variance, variable_of};

impl Resolver<'_> {
    /// Whether the enclosing call could not change any variable in the result.
    pub(super) fn is_determined(&self, group: Group, result: Type) -> bool {
        // Each variable, and whether it needs an equality rather than a lower bound.
        let mut needs: Vec<(u32, bool)> = Vec::new();
        self.collect_needs(self.solver.resolved(result), Variance::Out, group, &mut needs);
        let mut next = 0;
        while let Some(&(id, needs_equality)) = needs.get(next) {
            next += 1;
            if !self.has_deciding_constraint(id, needs_equality, group) {
                return false;
            }
            for constraint in self
                .solver
                .constraints(id)
                .filter(|constraint| !constraint.is_declared || variable_of(constraint.ty).is_none())
            {
                self.collect_needs(constraint.ty, Variance::Out, group, &mut needs);
            }
        }
        true
    }

    fn collect_needs(&self, ty: Type, variance: Variance, group: Group, needs: &mut Vec<(u32, bool)>) {
        if !ty.contains(Contents::VARIABLE) {
            return;
        }
        if let Some(id) = variable_of(ty) {
            let need = (id, variance != Variance::Out);
            if id >= group.first && !needs.contains(&need) {
                needs.push(need);
            }
            return;
        }
        let Some(class) = ty.as_class() else { return };
        let params = self.solver.shape(class.id).map_or(&[][..], |shape| &shape.params);
        for (arg, decl) in class.args.iter().zip(params) {
            let TypeArg::Type(projection, inner) = *arg else { continue };
            let combined = match (variance, if projection == Variance::Invariant { decl.variance } else { projection })
            {
                (Variance::Invariant, _) | (_, Variance::Invariant) => Variance::Invariant,
                (outer, own) if outer == own => Variance::Out,
                _ => Variance::In,
            };
            self.collect_needs(inner, combined, group, needs);
        }
    }

    fn has_deciding_constraint(&self, id: u32, needs_equality: bool, group: Group) -> bool {
        let is_result = |this: &Self| {
            let mut results = this.pending[group.pending..].iter().filter_map(|pending| pending.function.as_ref());
            results.any(|function| variable_of(function.returns) == Some(id))
        };
        let (mut has_literal, mut has_nothing) = (false, false);
        for constraint in self.solver.constraints(id) {
            let is_required_kind =
                constraint.bound == Bound::Equal || (constraint.bound == Bound::Lower && !needs_equality);
            match constraint.ty.kind() {
                _ if !is_required_kind || !Solver::is_proper(constraint.ty, group.first) => {}
                TypeKind::IntegerLiteral(_) => has_literal = true,
                _ if constraint.ty.is_bottom() => has_nothing = true,
                _ => return true,
            }
        }
        has_nothing && !has_literal && !is_result(self)
    }
}
