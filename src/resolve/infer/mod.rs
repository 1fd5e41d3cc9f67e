//! Completes calls: fixes their type variables and analyses their lambdas, in the compiler's order. Follows
//! `FirCallCompleter` and `ConstraintSystemCompleter`: a lambda is analysed as soon as its inputs are known, and a
//! variable is fixed only when no lambda can go on.

mod lambda;
mod mode;
mod readiness;

use std::rc::Rc;

pub use self::lambda::{FunctionLiteral, Invocation, Postponement, Times};
use super::Resolver;
use super::call::Reference;
use super::flow::Flow;
use super::scope::Scope;
use super::value::Expect;
use crate::syntax::ast::Span;
use crate::types::{Bound, Contents, FunctionType, Gap, Solver, Type, variable_of};

/// The variables and postponed arguments that have been opened since a call began.
#[derive(Clone, Copy)]
pub struct Group {
    open: usize,
    pending: usize,
    /// Older variables belong to an enclosing builder, and count as known types.
    first: u32,
}

/// A type variable of which nothing was known.
#[derive(Clone, Copy)]
pub struct Uninformed {
    pub id: u32,
    /// The compiler surely knows no more.
    pub is_sure: bool,
    /// Its call is an argument of another generic one, which is the one that fails.
    pub is_nested: bool,
}

/// A lambda or reference that waits for its parameter types.
#[derive(Clone)]
pub struct Pending<'a> {
    argument: Postponed<'a>,
    expected: Type,
    /// Absent while only a type variable is expected.
    function: Option<FunctionType>,
    scope: Scope<'a>,
}

#[derive(Clone)]
enum Postponed<'a> {
    Literal(Rc<FunctionLiteral<'a>>, Postponement, Flow),
    Reference(Rc<Reference<'a>>),
}

impl Pending<'_> {
    fn inputs(&self) -> &[Type] {
        self.function.as_ref().map_or(std::slice::from_ref(&self.expected), |function| &function.inputs)
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn begin(&self) -> Group {
        Group { open: self.open.len(), pending: self.pending.len(), first: self.solver.next_variable() }
    }

    pub(super) fn is_complete(&self, group: Group) -> bool {
        self.open.len() == group.open && self.pending.len() == group.pending
    }

    pub(super) fn open_in(&self, group: Group) -> &[u32] {
        &self.open[group.open..]
    }

    pub(super) fn fresh_variable(&mut self, is_reified: bool) -> Type {
        self.open.push(self.solver.next_variable());
        self.solver.fresh_variable(is_reified)
    }

    /// Moves the newest variables before those of the arguments. Of equally ready ones, the first is fixed.
    pub(super) fn put_first(&mut self, group: Group, count: usize) {
        self.open[group.open..].rotate_right(count);
    }

    /// A new group with the same content, which can be completed tentatively.
    pub(super) fn copy_group(&mut self, group: Group) -> Group {
        let copy = Group { first: group.first, ..self.begin() };
        self.open.extend_from_within(group.open..);
        self.pending.extend_from_within(group.pending..);
        copy
    }

    pub(super) fn postpone_reference(&mut self, reference: Rc<Reference<'a>>, expected: Type) {
        let function = expected.as_function();
        self.pending.push(Pending {
            argument: Postponed::Reference(reference),
            expected,
            function,
            scope: self.scope.clone(),
        });
    }

    /// The lambdas that are passed and not analysed yet.
    pub(super) fn waiting_lambdas(&self) -> impl Iterator<Item = Span> {
        self.pending.iter().filter_map(|pending| match &pending.argument {
            Postponed::Literal(literal, ..) => Some(literal.span),
            Postponed::Reference(_) => None,
        })
    }

    /// Whether the expression has a lambda or reference that is no argument, and whose type is still open.
    pub(super) fn has_shapeless_function_in(&self, span: Span) -> bool {
        self.pending.iter().filter(|pending| pending.function.is_none()).any(|pending| {
            let start = match &pending.argument {
                Postponed::Literal(_, passing, _) if passing.call.is_some() => return false,
                Postponed::Literal(literal, ..) => literal.span.start,
                Postponed::Reference(reference) => reference.name.span.start,
            };
            (span.start..span.end).contains(&start)
        })
    }

    /// After an error, what cannot be inferred is no blind spot of ours.
    pub(super) fn excuse_uninferred(&mut self, group: Group) {
        let mut outputs = Vec::new();
        for function in self.pending[group.pending..].iter().filter_map(|pending| pending.function.as_ref()) {
            self.solver.variables_in(function.returns, &mut outputs);
        }
        for id in self.open[group.open..].iter().copied() {
            if !outputs.contains(&id) && !self.has_argument_constraint(id, group.first) {
                self.solver.is_subtype(Type::unknown(Gap::Error), Type::variable(id));
            }
        }
    }

    /// Infers as much of a call of type `ty` as its context allows.
    pub(super) fn finish(&mut self, group: Group, ty: Type, expect: Expect) -> Type {
        if ty.contains(Contents::VARIABLE) {
            let hint = match expect {
                Expect::Type(expected) => Some(expected),
                Expect::Unit if !ty.is_marked_nullable() && variable_of(ty).is_some_and(|id| id >= group.first) => {
                    self.solver.could_be_subtype(Type::unit(), ty).then(Type::unit)
                }
                Expect::Cast(target) if variable_of(ty).is_some_and(|id| self.is_unconstrained(id, group)) => {
                    Some(target)
                }
                _ => None,
            };
            hint.map(|expected| self.solver.try_subtype(ty, expected));
        }
        if !self.is_complete(group) {
            let stays_open = expect == Expect::Argument && !self.is_determined(group, ty);
            self.complete(group, stays_open.then_some(ty));
            for pending in &mut self.pending[group.pending..] {
                // The flow has moved on by the time that it is analysed.
                if let Postponed::Literal(_, Postponement { invocation: invocation @ Invocation::Surely, .. }, _) =
                    &mut pending.argument
                {
                    *invocation = Invocation::InPlace;
                }
            }
        }
        self.solver.resolved(ty)
    }

    fn is_unconstrained(&self, id: u32, group: Group) -> bool {
        self.pending.len() == group.pending && self.solver.constraints(id).all(|constraint| constraint.is_declared)
    }

    pub(super) fn has_argument_constraint(&self, id: u32, first: u32) -> bool {
        self.solver.constraints(id).any(|constraint| !constraint.is_declared && Solver::is_proper(constraint.ty, first))
    }

    /// Completes the group, with the result of its last lambda left free, and returns that result.
    pub(super) fn infer_last_result(&mut self, group: Group) -> Option<Type> {
        let result = self.fresh_variable(false);
        let pending = self.pending[group.pending..]
            .iter_mut()
            .rfind(|pending| matches!(pending.argument, Postponed::Literal(..)))?;
        pending.function.as_mut()?.returns = result;
        self.complete(group, None);
        Some(self.solver.resolved(result))
    }

    /// With `result`, the variables that are related to it stay open for the enclosing call.
    fn complete(&mut self, group: Group, result: Option<Type>) {
        loop {
            let unfixed: Vec<u32> = self.open.drain(group.open..).filter(|id| !self.solver.is_fixed(*id)).collect();
            self.open.extend(unfixed);
            if self.is_complete(group) {
                return;
            }
            if result.is_none() {
                self.solver.decide_forks(group.first);
            }
            let has_inputs = |this: &Self, pending: &Pending| {
                pending.inputs().iter().all(|ty| Solver::is_proper(this.solver.resolved(*ty), group.first))
            };
            if self.analyze_first(group, &has_inputs) || self.revise_first(group, false) {
                continue;
            }
            if result.is_none() {
                let is_reference = |_: &Self, pending: &Pending| matches!(pending.argument, Postponed::Reference(_));
                if self.fix_next_input(group)
                    || self.revise_first(group, true)
                    || self.analyze_first(group, &is_reference)
                {
                    continue;
                }
            }
            if self.fix_ready(group, result) {
                continue;
            }
            if result.is_some() {
                return;
            }
            // Only a lambda's body can still tell the types of its inputs, as in `buildList { add(1) }`.
            let is_builder = |this: &Self, pending: &Pending| {
                let mut inputs = pending.inputs().iter().map(|ty| this.solver.resolved(*ty));
                inputs.any(|ty| variable_of(ty).is_none() && !Solver::is_proper(ty, group.first))
            };
            if !self.analyze_first(group, &is_builder) && !self.analyze_first(group, &|_, _| true) {
                self.fix_uninformed(group);
            }
        }
    }

    fn analyze_first(&mut self, group: Group, is_ready: &dyn Fn(&Self, &Pending<'a>) -> bool) -> bool {
        let Some(index) = (group.pending..self.pending.len()).find(|index| is_ready(self, &self.pending[*index]))
        else {
            return false;
        };
        let Pending { argument, expected, function, scope } = self.pending.remove(index);
        self.within(scope, |this| match (argument, function) {
            (Postponed::Reference(reference), _) => this.settle_reference(&reference, expected),
            (Postponed::Literal(literal, postponement, flow), Some(function)) => {
                this.analyze_literal(&literal, &function, postponement, flow, group)
            }
            (Postponed::Literal(literal, postponement, flow), None) => {
                let function =
                    this.assume_function_type(&literal, expected, this.solver.resolved(expected).as_function());
                this.analyze_literal(&literal, &function, postponement, flow, group);
            }
        });
        true
    }

    /// Gives a function type to an argument whose parameter is a type variable: that of a constraint, or with
    /// `by_itself` the one that it declares.
    fn revise_first(&mut self, group: Group, by_itself: bool) -> bool {
        // An anonymous function tells the lambdas beside it whether they have a receiver.
        let has_receiver = |index: &usize| matches!(&self.pending[*index].argument, Postponed::Literal(it, ..) if it.receiver.is_some());
        let all = group.pending..self.pending.len();
        let leader = all
            .clone()
            .filter(|_| by_itself)
            .filter(|index| self.pending[*index].function.is_none())
            .find(has_receiver);
        for index in leader.into_iter().chain(all) {
            let Pending { argument, expected, function: None, .. } = &self.pending[index] else { continue };
            let (argument, expected) = (argument.clone(), self.solver.resolved(*expected));
            let known = expected.as_function().or_else(|| self.function_bound(variable_of(expected)?));
            match (argument, known) {
                (Postponed::Literal(literal, ..), known) if known.is_some() || by_itself => {
                    self.pending[index].function = Some(self.assume_function_type(&literal, expected, known));
                }
                (Postponed::Reference(_), Some(known)) => {
                    let kind = crate::types::FunctionKind::plain(known.kind.colour);
                    let function = FunctionType { returns: self.fresh_variable(false), kind, ..known };
                    self.solver.is_subtype(function.to_type(), expected);
                    self.pending[index].expected = function.to_type();
                    self.pending[index].function = Some(function);
                }
                _ => continue,
            }
            return true;
        }
        false
    }

    /// A function type that constrains the variable or one that is directly related to it. Upper bounds come first.
    fn function_bound(&self, variable: u32) -> Option<FunctionType> {
        let (mut related, mut next) = (vec![variable], 0);
        while let Some(&id) = related.get(next) {
            next += 1;
            let bounds =
                self.solver.constraints(id).filter_map(|it| Some((it.bound == Bound::Lower, it.ty.as_function()?)));
            if let Some((_, function)) = bounds.min_by_key(|(is_lower, _)| *is_lower) {
                return Some(function);
            }
            for other in self.solver.constraints(id).filter_map(|constraint| variable_of(constraint.ty)) {
                if !related.contains(&other) {
                    related.push(other);
                }
            }
        }
        None
    }

    /// Nothing is known of the open variables but their declared bounds.
    fn fix_uninformed(&mut self, group: Group) {
        let is_bounded =
            |id: &u32| self.solver.constraints(*id).any(|constraint| Solver::is_proper(constraint.ty, group.first));
        let open = &self.open[group.open..];
        // For the compiler, a bound that comes from another variable is no longer a declared one.
        let inherits_bound = |id: &u32| {
            let above = self.solver.constraints(*id).filter(|it| it.bound != Bound::Lower);
            is_bounded(id) && above.filter_map(|it| variable_of(it.ty)).any(|other| is_bounded(&other))
        };
        if let Some(id) = open.iter().copied().find(inherits_bound) {
            self.solver.fix(id, group.first);
            return;
        }
        // One that stands for a class of other variables comes after those, and then has at least that class.
        let is_plain =
            |id: &u32| self.solver.constraints(*id).all(|it| it.bound == Bound::Upper || it.ty.as_class().is_none());
        let id =
            open.iter().copied().find(is_bounded).or_else(|| open.iter().copied().find(is_plain)).unwrap_or(open[0]);
        let mentions = |other: &u32| {
            let mut mentioned = Vec::new();
            self.solver.constraints(*other).for_each(|it| self.solver.variables_in(it.ty, &mut mentioned));
            *other != id && mentioned.contains(&id)
        };
        if !self.has_argument_constraint(id, group.first) && self.solver.self_type(id, group.first).is_none() {
            let others: Vec<u32> = (group.first..self.solver.next_variable()).filter(mentions).collect();
            // The compiler gets more out of a variable's place in the constraints of one that is fixed than we do.
            let is_sure =
                !self.solver.has_dependent_bound(id) && !others.iter().any(|other| self.solver.is_fixed(*other));
            self.uninformed.push(Uninformed { id, is_sure, is_nested: !others.is_empty() });
        }
        self.solver.fix(id, group.first);
    }
}
