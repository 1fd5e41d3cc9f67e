//! `if`, `try` and `?:`, and the type of an expression with several branches. Follows `FirSyntheticCallGenerator`: the
//! branches are inferred as the arguments of a made-up `fun <K> select(vararg branches: K): K`.

use smallvec::{SmallVec, smallvec};

use super::Resolver;
use super::flow::{Assumption, Flow, Implications};
use super::infer::Group;
use super::jumps::JumpCount;
use super::scope::Enclosing;
use super::value::{Expect, Value, ValueKind};
use crate::diagnostic::{OfUse, OnUse};
use crate::kotlin::Feature;
use crate::syntax::ast::{Expr, ExprKind, Span, Try};
use crate::types::{Contents, Type, Types};

/// A longer chain is inferred as one `when`. Each nested `if` has a type variable, and relating them takes cubic time.
const MAX_NESTED_IFS: usize = 32;

/// The condition and the two branches of each `if` that follows an `else`, and has one of its own.
fn else_ifs(otherwise: Option<&Expr>) -> impl Iterator<Item = (&Expr, Option<&Expr>, Option<&Expr>)> {
    let mut next = otherwise;
    std::iter::from_fn(move || {
        let ExprKind::If { condition, then, otherwise: Some(otherwise) } = &next?.kind else { return None };
        next = Some(otherwise);
        Some((&**condition, then.as_deref(), next))
    })
}

impl Expect {
    /// What is expected of each branch.
    pub(super) fn of_branch(self) -> Self {
        match self {
            // A reference is adapted to it, as if it stood for the whole.
            Self::Type(ty) if ty.as_function().is_some() && !ty.contains(Contents::VARIABLE) => self,
            _ if self.drops_value() => self,
            _ => Self::Argument,
        }
    }
}

impl<'a> Resolver<'a> {
    /// The type of an expression that has one of these types, as if they were the arguments of a generic call.
    pub(super) fn select_type(&mut self, group: Group, branches: &[Type], expect: Expect) -> Type {
        if expect.drops_value() {
            return Type::unit();
        }
        let branches: Types = branches.iter().map(|ty| self.solver.resolved(*ty)).collect();
        if self.is_complete(group) && !branches.iter().any(|ty| ty.contains(Contents::VARIABLE)) {
            let captured: Types = branches.iter().map(|ty| self.solver.capture(*ty)).collect();
            let joined = self.solver.join(&captured);
            let joined = match branches.iter().filter(|ty| !ty.is_bottom()).count() {
                _ if captured == branches => joined,
                1 => self.solver.without_captured(joined),
                _ => self.solver.without_distinct_captures(joined),
            };
            // Branches can fit a type that their common supertype does not.
            return match expect {
                Expect::Type(expected)
                    if !self.solver.could_be_subtype(joined, expected)
                        && branches.iter().all(|ty| self.solver.could_be_subtype(*ty, expected)) =>
                {
                    expected
                }
                _ => joined,
            };
        }
        let result = self.fresh_variable(false);
        self.put_first(group, 1);
        branches.iter().for_each(|ty| _ = self.solver.is_subtype(*ty, result));
        if let Expect::Type(expected) = expect
            && (!self.scope.is_assigned || self.has_feature(Feature::ExactAssignedBranches))
            && expected.upper().with_nullable(true) != Type::nullable_any()
            && self.solver.could_be_subtype(result, expected)
        {
            // Otherwise the finished branches would decide what the others may be.
            self.solver.equate(result, expected);
            if self.scope.is_assigned {
                // The variable is still cast to what the branches have in common.
                self.finish(group, result, expect);
                return self.select_type(self.begin(), &branches, expect);
            }
        }
        self.finish(group, result, expect)
    }

    pub(super) fn branching_value(&mut self, group: Group, branches: &[Value], span: Span, expect: Expect) -> Value {
        // Where no other branch tells the type, the compiler does not take it from `null`.
        let (nulls, others): (Vec<_>, Vec<_>) = branches.iter().partition(|it| it.declared == Type::null());
        let is_open = |it: &&Value| it.kind == ValueKind::Unfit;
        if !expect.drops_value() && !others.is_empty() && others.iter().all(is_open) {
            let message = OnUse::NotSubtype(Type::null().into(), Type::any().into());
            nulls.iter().for_each(|null| self.error(null.span, OfUse::NullForNonnullType, message.clone()));
        }
        let types: Types = branches.iter().map(|it| it.ty).collect();
        let ty = self.select_type(group, &types, expect);
        branches.iter().filter(|_| !expect.drops_value()).for_each(|branch| self.lower_literal(branch, ty));
        self.await_branches(ty, span);
        Value::new(ty, span)
    }

    pub(super) fn if_else(
        &mut self,
        condition: &'a Expr,
        then: Option<&'a Expr>,
        otherwise: Option<&'a Expr>,
        span: Span,
        expect: Expect,
    ) -> Value {
        let expect = if otherwise.is_none() && !expect.drops_value() { Expect::Statement } else { expect };
        let mut links: SmallVec<[_; 1]> = smallvec![(condition, then, otherwise)];
        if else_ifs(otherwise).nth(MAX_NESTED_IFS).is_some() {
            links.extend(else_ifs(otherwise));
        }
        let branch = |this: &mut Self, body: Option<&'a Expr>| {
            body.map_or_else(|| Value::new(Type::unit(), span), |body| this.expr(body, expect.of_branch()))
        };
        let (mut group, mut values, mut ends) = (None, SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
        for (condition, then, otherwise) in links.iter().copied() {
            let condition = self.condition(condition);
            group.get_or_insert_with(|| self.begin());
            let failed = self.branch(&condition, Assumption::Is(true), Assumption::Is(false));
            let others = otherwise.map_or_else(Span::default, |body| body.span);
            let then = self.in_branch(others, |this| branch(this, then));
            ends.push((std::mem::replace(&mut self.flow, failed), then.ty));
            values.push(then);
        }
        let otherwise = branch(self, links[links.len() - 1].2);
        values.push(otherwise);
        ends.push((self.flow.clone(), otherwise.ty));
        ends.iter().rev().skip(1).for_each(|(taken, _)| self.merge(taken.clone()));
        let value = self.branching_value(group.expect("there is a first link"), &values, span, expect);
        self.drop_endless_branches(&ends);
        value
    }

    pub(super) fn elvis(&mut self, left: &'a Expr, op_span: Span, right: &'a Expr, expect: Expect) -> Value {
        let group = self.begin();
        let is_apart = expect == Expect::Unit && !self.has_feature(Feature::JointElvis);
        let left = self.expr(left, if is_apart { Expect::Type(Type::unit()) } else { Expect::Argument });
        self.check_nullable(left.ty, op_span, OfUse::UselessElvis);
        self.lower_null_test(&left);
        let present = self.branch(&left, Assumption::Null, Assumption::NotNull);
        let right = self.expr(right, Expect::Argument);
        let ends = [(present.clone(), Type::unit()), (self.flow.clone(), right.ty)];
        self.merge(present);
        let left_type = self.solver.stripped_of_null(self.solver.resolved(left.ty));
        let ty =
            self.select_type(group, &[left_type, right.ty], if expect.drops_value() { Expect::Any } else { expect });
        self.drop_endless_branches(&ends);
        self.lower_literal(&right, ty);
        let kind = if self.solver.resolved(right.ty) == Type::nothing() { ValueKind::Plain } else { ValueKind::Exact };
        let (value, mut implied) = (Value::new(ty, left.span).with_kind(kind), Implications::default());
        match right.kind {
            ValueKind::Boolean(false) => implied.when_true = self.consequences(&left, Assumption::Is(true)),
            ValueKind::Boolean(true) => implied.when_false = self.consequences(&left, Assumption::Is(false)),
            _ if right.ty == Type::null() => implied.when_not_null = self.consequences(&left, Assumption::NotNull),
            _ => return value,
        }
        self.implying(value, implied)
    }

    /// A call may turn out to return `Nothing` only once the whole expression is inferred.
    pub(super) fn drop_endless_branches(&mut self, ends: &[(Flow, Type)]) {
        let is_endless = |(_, ty): &&(Flow, Type)| self.solver.resolved(*ty) == Type::nothing();
        if ends.iter().filter(|(flow, _)| !flow.is_dead).any(|end| is_endless(&end)) {
            let others: Vec<Flow> = ends.iter().filter(|end| !is_endless(end)).map(|(flow, _)| flow.clone()).collect();
            let rest = others.into_iter().fold(self.flow.unreachable(), |all, flow| self.merged(all, flow));
            self.add_casts(&rest.gained_since(&self.flow));
            self.flow.is_dead |= rest.is_dead;
            self.flow.unassigned.retain(|id| rest.unassigned.contains(id));
        }
    }

    /// An exception can come at any time, but only an assignment takes away from what is known.
    pub(super) fn note_interruption(&mut self) {
        let levels = || self.scope.enclosing.iter();
        let caught = levels().find_map(|it| if let Enclosing::Caught(id) = it { Some(*id) } else { None });
        let finalized = levels().find_map(|it| if let Enclosing::Finalized(id) = it { Some(*id) } else { None });
        for id in caught.into_iter().chain(finalized) {
            self.interruptions[id] = self.merged(self.interruptions[id].clone(), self.flow.clone());
        }
    }

    pub(super) fn try_catch(&mut self, attempt: &'a Try, span: Span, expect: Expect) -> Value {
        let (group, jumps, outside) = (self.begin(), self.jump_counts(), self.scope.enclosing.clone());
        let [caught, finalized] = [(); 2].map(|()| self.interruptions.add(self.flow.clone()));
        if attempt.finally.is_some() {
            self.scope.enclosing.push(Enclosing::Finalized(finalized));
        }
        let ty = self.scoped(|this| {
            if !attempt.catches.is_empty() {
                this.scope.enclosing.push(Enclosing::Caught(caught));
            }
            this.expr(&attempt.body, expect.of_branch()).ty
        });
        let mut ends = vec![(self.flow.clone(), ty)];
        let interrupted = self.merged(self.interruptions[caught].clone(), self.flow.clone());
        for (binding, body) in &attempt.catches {
            self.flow = interrupted.clone();
            let ty = self.scoped(|this| {
                this.annotate_binding(binding);
                let caught = binding.ty.as_ref().map_or(Type::throwable(), |written| this.written_type(written));
                this.require(&Value::new(caught, binding.name.span), Type::throwable(), OfUse::ThrowableTypeMismatch);
                this.declare(binding.name, caught, false);
                this.expr(body, expect.of_branch()).ty
            });
            ends.push((self.flow.clone(), ty));
        }
        self.scope.enclosing = outside;
        ends.iter().for_each(|(flow, _)| self.merge(flow.clone()));
        let types: Types = ends.iter().map(|(_, ty)| *ty).collect();
        let ty = self.select_type(group, &types, expect);
        self.drop_endless_branches(&ends);
        if let Some(finally) = &attempt.finally {
            let start = self.merged(self.interruptions[finalized].clone(), self.flow.clone());
            self.finally(finally, start, &jumps);
        }
        Value::new(ty, span)
    }

    /// The block is resolved once, for all the ways into it. What it does is then done to each of them.
    fn finally(&mut self, block: &'a Expr, start: Flow, jumps: &[JumpCount]) {
        let (normal, own_jumps) = (std::mem::replace(&mut self.flow, start.clone()), self.jump_counts());
        self.expr(block, Expect::Statement);
        let end = std::mem::replace(&mut self.flow, normal);
        let assigned = self.assigned_in(block.span, true);
        let mut casts = end.gained_since(&start);
        casts.extend(end.casts.iter().filter(|(place, _)| assigned.contains(place)));
        let pass = |this: &mut Self| {
            assigned.iter().for_each(|place| this.forget(*place));
            this.add_casts(&casts);
            this.flow.continue_after(&end, &start);
        };
        self.reroute_jumps(jumps, &own_jumps, &pass);
        pass(self);
    }
}
