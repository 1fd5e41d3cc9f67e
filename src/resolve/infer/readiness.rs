//! Which type variable to fix next. Follows `VariableFixationFinder` and `VariableReadinessCalculator`: the one of
//! which most is known goes first, and of equals the earliest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Group;
use crate::resolve::Resolver;
use crate::types::{Bound, Contents, Solver, Type, variable_of};

/// Earlier fields weigh more, and the greatest is fixed first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Readiness {
    /// Something beside the declared bounds is known, if only the value of another variable in one of them.
    is_informed: bool,
    /// No constraint has another open variable among its arguments.
    is_independent: bool,
    is_more_than_nothing: bool,
    /// No lambda that is still to be analysed can add to it.
    is_final: bool,
    is_reified: bool,
    has_lower_class: bool,
    has_class: bool,
    has_equal_class: bool,
}

impl Resolver<'_> {
    /// Fixes a variable that the inputs of a waiting lambda or reference depend on.
    pub(super) fn fix_next_input(&mut self, group: Group) -> bool {
        let outputs = self.awaiting_lambdas(group);
        for index in group.pending..self.pending.len() {
            let pending = &self.pending[index];
            if pending.function.is_none() {
                continue;
            }
            let mut candidates = Vec::new();
            pending.inputs().iter().for_each(|input| self.solver.variables_in(*input, &mut candidates));
            // The inputs come first, and then the variables that share a constraint with one.
            let inputs = candidates.clone();
            for &id in &self.open[group.open..] {
                let mut mentioned = Vec::new();
                self.solver.constraints(id).for_each(|it| self.solver.variables_in(it.ty, &mut mentioned));
                if inputs.contains(&id) {
                    candidates.extend(mentioned);
                } else if mentioned.iter().any(|other| inputs.contains(other)) {
                    candidates.push(id);
                }
            }
            candidates.retain(|id| *id >= group.first);
            if let Some((id, _)) = self.readiest(&candidates, &outputs, group) {
                self.solver.fix(id, group.first);
                return true;
            }
        }
        false
    }

    /// Fixes the readiest variable that is not related to `result`.
    pub(super) fn fix_ready(&mut self, group: Group, result: Option<Type>) -> bool {
        let kept = self.related(group, result.as_slice(), false);
        let outputs = self.awaiting_lambdas(group);
        let candidates: Vec<u32> = self.open[group.open..].iter().copied().filter(|id| !kept.contains(id)).collect();
        let Some((first, readiness)) = self.readiest(&candidates, &outputs, group) else { return false };
        self.solver.fix(first, group.first);
        // With no lambda left, fixing the equally ready ones in one pass keeps long argument lists linear.
        if self.pending.len() == group.pending && readiness.is_independent {
            for id in candidates {
                if !self.solver.is_fixed(id) && self.readiness(id, &outputs, group) >= readiness {
                    self.solver.fix(id, group.first);
                }
            }
        }
        true
    }

    fn readiest(&self, candidates: &[u32], outputs: &FxHashSet<u32>, group: Group) -> Option<(u32, Readiness)> {
        let rated = candidates.iter().rev().map(|id| (*id, self.readiness(*id, outputs, group)));
        rated.max_by_key(|(_, readiness)| *readiness).filter(|(_, readiness)| readiness.is_informed)
    }

    fn readiness(&self, id: u32, outputs: &FxHashSet<u32>, group: Group) -> Readiness {
        let mut readiness = Readiness {
            is_independent: true,
            is_final: !outputs.contains(&id),
            is_reified: self.solver.is_reified(id),
            ..Readiness::default()
        };
        for constraint in self.solver.constraints(id) {
            if !Solver::is_proper(constraint.ty, group.first) {
                let is_other = |part: Type| variable_of(part).is_some_and(|other| other != id && other >= group.first);
                readiness.is_independent &= variable_of(constraint.ty).is_some()
                    || !constraint.ty.any_part(Contents::VARIABLE, &mut { is_other });
            } else if !constraint.is_declared || self.solver.has_dependent_bound(id) {
                let is_trivial = constraint.bound == Bound::Lower && constraint.ty.is_bottom();
                let is_class = !constraint.ty.contains(Contents::LITERAL);
                readiness.is_informed = true;
                readiness.is_more_than_nothing |= !is_trivial;
                readiness.has_lower_class |= is_class && constraint.bound == Bound::Lower && !is_trivial;
                readiness.has_class |= is_class;
                readiness.has_equal_class |= is_class && constraint.bound == Bound::Equal;
            }
        }
        readiness
    }

    fn awaiting_lambdas(&self, group: Group) -> FxHashSet<u32> {
        let pending = self.pending[group.pending..].iter();
        let outputs: Vec<Type> = pending
            .map(|pending| pending.function.as_ref().map_or(pending.expected, |function| function.returns))
            .collect();
        self.related(group, &outputs, true)
    }

    /// The variables that constraints connect to those in `types`, and with `through_lambdas`, inputs to results.
    fn related(&self, group: Group, types: &[Type], through_lambdas: bool) -> FxHashSet<u32> {
        let mut queue = Vec::new();
        types.iter().for_each(|ty| self.solver.variables_in(*ty, &mut queue));
        if queue.is_empty() {
            return FxHashSet::default();
        }
        let mut edges: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for &id in &self.open[group.open..] {
            let mut others = Vec::new();
            self.solver.constraints(id).for_each(|constraint| self.solver.variables_in(constraint.ty, &mut others));
            others.iter().for_each(|other| edges.entry(*other).or_default().push(id));
            edges.entry(id).or_default().extend(others);
        }
        for function in self.pending[group.pending..]
            .iter()
            .filter(|_| through_lambdas)
            .filter_map(|pending| pending.function.as_ref())
        {
            let (mut inputs, mut results) = (Vec::new(), Vec::new());
            function.inputs.iter().for_each(|input| self.solver.variables_in(*input, &mut inputs));
            self.solver.variables_in(function.returns, &mut results);
            inputs.into_iter().for_each(|input| edges.entry(input).or_default().extend(&results));
        }
        let mut found = FxHashSet::default();
        while let Some(id) = queue.pop() {
            if id >= group.first && found.insert(id) {
                queue.extend(edges.remove(&id).unwrap_or_default());
            }
        }
        found
    }
}
