//! The assignments that can come between a test of a local variable and a use. Follows
//! `FirLocalVariableAssignmentAnalyzer`: a smart cast holds unless such an assignment may give a value of another type.
//! They are those in a body that can run at any time, and, inside such a body, those that come after it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Resolver;
use super::flow::Place;
use super::scope::Enclosing;
use crate::syntax::ast::{Assignment, Span};
use crate::types::Type;

#[derive(Default)]
pub struct Writes {
    /// Those in the bodies that have been entered so far and can run at any time.
    pub captured: Vec<Assignment>,
    /// The values of those that are resolved, by where their targets start.
    pub types: FxHashMap<u32, Type>,
}

impl Writes {
    pub fn clear(&mut self) {
        self.captured.clear();
        self.types.clear();
    }
}

impl Resolver<'_> {
    /// Starts a body that can run at any later time.
    pub(super) fn enter_body(&mut self, span: Span) {
        self.flow.is_dead = false;
        self.scope.body = self.places.fresh().index();
        if !self.places.variables.is_empty() {
            self.scope.enclosing.push(Enclosing::Deferred(span));
            self.writes.captured.extend(self.ast.assignments_in(span).iter().filter(|it| it.variable < span.start));
        }
    }

    /// Runs `action` on a branch. The code in `others` belongs to the branches that it excludes.
    pub(super) fn in_branch<R>(&mut self, others: Span, action: impl FnOnce(&mut Self) -> R) -> R {
        if self.ast.assignments_in(others).is_empty() {
            return action(self);
        }
        let outer = self.scope.enclosing.clone();
        self.scope.enclosing.push(Enclosing::Excluded(others));
        let result = action(self);
        self.scope.enclosing = outer;
        result
    }

    /// The variables in scope that the code assigns. Code that repeats is trusted to keep a type with `+=` and `++`.
    pub(super) fn assigned_in(&self, span: Span, counts_operators: bool) -> Vec<Place> {
        let own = self.ast.assignments_in(span).iter().filter(|it| counts_operators || !it.is_operator);
        let places = own.filter_map(|it| {
            let place = self.variables[self.scope.variable(it.target.name)?].place;
            (self.places.variables.get(&place) == Some(&it.variable)).then_some(place)
        });
        places.unique().collect()
    }

    pub(super) fn forget_assigned_in(&mut self, span: Span, counts_operators: bool) {
        self.assigned_in(span, counts_operators).into_iter().for_each(|place| self.forget(place));
    }

    pub(super) fn is_stable(&mut self, place: Place, cast: Type) -> bool {
        if self.places.is_unstable(place) || !self.places.chain(place).skip(1).all(|owner| self.is_undisturbed(owner)) {
            return false;
        }
        let writes = self.concurrent_writes(place);
        writes.iter().all(|write| {
            let ty = self.writes.types.get(&write.target.span.start).copied();
            !self.is_copy(place) && ty.is_some_and(|ty| self.solver.could_be_subtype(ty, cast))
        })
    }

    /// Whether nothing can assign it, or what it is a member of, behind this code's back.
    pub(super) fn is_undisturbed(&self, place: Place) -> bool {
        !self.places.is_unstable(place) && self.places.chain(place).all(|it| self.concurrent_writes(it).is_empty())
    }

    /// The compiler keeps the casts of a copy with its original, and so has none once the two may part.
    pub(super) fn is_copy(&self, place: Place) -> bool {
        self.flow.aliases.iter().any(|(copy, _)| *copy == place)
    }

    fn concurrent_writes(&self, place: Place) -> Vec<Assignment> {
        let Some(&variable) = self.places.variables.get(&place) else { return Vec::new() };
        let all = self.ast.assignments_to(variable);
        let within = |span: Span| Assignment::within(all, span);
        if all.is_empty() {
            return Vec::new();
        }
        let mut found: Vec<Assignment> =
            self.writes.captured.iter().filter(|it| it.variable == variable).copied().collect();
        found.extend(self.waiting_lambdas().filter(|span| variable < span.start).flat_map(within));
        let mut later: Option<Vec<Assignment>> = None;
        for level in self.scope.enclosing.iter() {
            match (level, &mut later) {
                (Enclosing::Deferred(span), None) if variable < span.start => {
                    later = Some(within(Span { start: span.end, end: u32::MAX }).to_vec());
                }
                (Enclosing::Excluded(span), Some(later)) => {
                    later.retain(|it| it.end <= span.start || it.end > span.end)
                }
                (Enclosing::Loop(_, id), Some(_)) if variable < self.loops[*id].span.start => {
                    found.extend(within(self.loops[*id].span));
                }
                _ => {}
            }
        }
        found.extend(later.unwrap_or_default());
        found
    }
}
