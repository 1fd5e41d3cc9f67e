//! `if`, `try` and `?:`, and the type of an expression with several branches. Follows `FirSyntheticCallGenerator`: the
//! branches are inferred as the arguments of a made-up `fun <K> select(vararg branches: K): K`.

use super::Resolver;
use super::flow::{Assumption, Implications};
use super::infer::Group;
use super::value::{Expect, Value, ValueKind};
use crate::diagnostic::OfUse;
use crate::syntax::ast::{Expr, Span, Try};
use crate::types::{Contents, Type, Types};

impl Expect {
    /// What is expected of each branch.
    pub(super) fn of_branch(self) -> Self {
        if self.drops_value() { self } else { Self::Argument }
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
            && expected.upper().with_nullable(true) != Type::nullable_any()
            && self.solver.could_be_subtype(result, expected)
        {
            // Otherwise the finished branches would decide what the others may be.
            self.solver.equate(result, expected);
        }
        self.finish(group, result, expect)
    }

    pub(super) fn branching_value(&mut self, group: Group, branches: &[Type], span: Span, expect: Expect) -> Value {
        let ty = self.select_type(group, branches, expect);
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
        let condition = self.condition(condition);
        let group = self.begin();
        let branch = |this: &mut Self, body: Option<&'a Expr>| {
            body.map_or_else(Type::unit, |body| this.expr(body, expect.of_branch()).ty)
        };
        let failed = self.branch(&condition, Assumption::Is(true), Assumption::Is(false));
        let then = branch(self, then);
        let taken = std::mem::replace(&mut self.flow, failed);
        let otherwise = branch(self, otherwise);
        self.merge(taken);
        self.branching_value(group, &[then, otherwise], span, expect)
    }

    pub(super) fn elvis(&mut self, left: &'a Expr, op_span: Span, right: &'a Expr, expect: Expect) -> Value {
        let group = self.begin();
        let left = self.expr(left, Expect::Argument);
        self.check_nullable(left.ty, op_span, OfUse::UselessElvis);
        let present = self.branch(&left, Assumption::Null, Assumption::NotNull);
        let right = self.expr(right, Expect::Argument);
        self.merge(present);
        let left_type = self.solver.not_null(self.solver.resolved(left.ty));
        let ty =
            self.select_type(group, &[left_type, right.ty], if expect.drops_value() { Expect::Any } else { expect });
        let mut implied = Implications::default();
        match right.kind {
            ValueKind::Boolean(false) => implied.when_true = self.consequences(&left, Assumption::Is(true)),
            ValueKind::Boolean(true) => implied.when_false = self.consequences(&left, Assumption::Is(false)),
            _ if right.ty == Type::null() => implied.when_not_null = self.consequences(&left, Assumption::NotNull),
            _ => return Value::new(ty, left.span),
        }
        self.implying(Value::new(ty, left.span), implied)
    }

    pub(super) fn try_catch(&mut self, attempt: &'a Try, span: Span, expect: Expect) -> Value {
        let group = self.begin();
        let start = self.flow.clone();
        let mut types = vec![self.expr(&attempt.body, expect.of_branch()).ty];
        let mut end = std::mem::replace(&mut self.flow, start);
        self.forget_variables(&attempt.assigned);
        let interrupted = self.flow.clone();
        for (binding, body) in &attempt.catches {
            types.push(self.scoped(|this| {
                this.annotate_binding(binding);
                let caught = binding.ty.as_ref().map_or(Type::throwable(), |written| this.written_type(written));
                this.require(&Value::new(caught, binding.name.span), Type::throwable(), OfUse::ThrowableTypeMismatch);
                this.declare(binding.name, caught, false);
                this.expr(body, expect.of_branch()).ty
            }));
            self.merge(end);
            end = std::mem::replace(&mut self.flow, interrupted.clone());
        }
        if let Some(finally) = &attempt.finally {
            self.expr(finally, Expect::Statement);
            let cleaned = std::mem::replace(&mut self.flow, end);
            for (place, _) in interrupted.gained_since(&cleaned) {
                self.forget(place);
            }
            self.add_casts(&cleaned.gained_since(&interrupted));
            self.flow.continue_after(&cleaned, &interrupted);
        } else {
            self.flow = end;
        }
        Value::new(self.select_type(group, &types, expect), span)
    }
}
