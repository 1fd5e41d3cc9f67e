//! Which type variable to fix next.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Group;
use crate::resolve::Resolver;
use crate::types::{Bound, Solver, Type, variable_of};

/// The least ready first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Readiness {
    Uninformed,
    /// A constraint has another open variable among its arguments.
    Entangled,
    OnlyNothing,
    /// A lambda that is still to be analysed may add to it.
    AwaitsLambda,
    FromAbove,
    FromBelow,
    Reified,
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
            // The inputs themselves come first, and then what they are made of.
            let mut next = 0;
            while let Some(&id) = candidates.get(next) {
                next += 1;
                self.solver
                    .constraints(id)
                    .for_each(|constraint| self.solver.variables_in(constraint.ty, &mut candidates));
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
        if self.pending.len() == group.pending && readiness >= Readiness::FromBelow {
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
        rated.max_by_key(|(_, readiness)| *readiness).filter(|(_, readiness)| *readiness > Readiness::Uninformed)
    }

    fn readiness(&self, id: u32, outputs: &FxHashSet<u32>, group: Group) -> Readiness {
        let (mut is_informed, mut is_entangled, mut is_substantial, mut has_lower) = (false, false, false, false);
        for constraint in self.solver.constraints(id) {
            if !Solver::is_proper(constraint.ty, group.first) {
                let mut others = Vec::new();
                self.solver.variables_in(constraint.ty, &mut others);
                is_entangled |= variable_of(constraint.ty).is_none()
                    && others.iter().any(|other| *other != id && *other >= group.first);
                continue;
            }
            let is_trivial = constraint.bound == Bound::Lower && constraint.ty.is_bottom();
            is_informed |= !constraint.is_declared;
            is_substantial |= !is_trivial;
            has_lower |= constraint.bound != Bound::Upper && !is_trivial;
        }
        match () {
            () if !is_informed => Readiness::Uninformed,
            () if is_entangled => Readiness::Entangled,
            () if !is_substantial => Readiness::OnlyNothing,
            () if outputs.contains(&id) => Readiness::AwaitsLambda,
            () if self.solver.is_reified(id) => Readiness::Reified,
            () if has_lower => Readiness::FromBelow,
            () => Readiness::FromAbove,
        }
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
