//! Values that are dropped. Follows `FirUnusedReturnValueChecker` and `FirUnusedExpressionChecker`. A statement may not
//! drop the result of a function that is marked as needing it used.

use crate::decl::{Callable, Flags};
use crate::diagnostic::{OfUse, OnUse};
use crate::resolve::value::Expect;
use crate::resolve::{Fact, Resolver, Site};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Span, Stmt, UnaryOp};
use crate::types::Type;

impl Resolver<'_> {
    /// The sites from `first_site` on are those of the expression. Its branches are checked on their own.
    pub(in crate::resolve) fn check_dropped(&mut self, expr: &Expr, expect: Expect, first_site: usize) {
        if matches!(expr.kind, ExprKind::If { .. } | ExprKind::When(_) | ExprKind::Try(_) | ExprKind::Block(_)) {
            return;
        }
        let is_coerced = expect == Expect::Unit;
        // As a statement, it would be unused under both schemes.
        if is_coerced && self.has_no_effect(expr) {
            return self.error(expr.span, OfUse::UnusedExpression, OnUse::DroppedValue);
        }
        let code = if is_coerced { OfUse::ReturnValueNotUsedCoercion } else { OfUse::ReturnValueNotUsed };
        if self.lookup.view.settings.checks_results
            && let Some((span, callee)) = self.result_to_use(expr, &self.outcome.sites[first_site..])
        {
            self.error(span, code, unused_result(callee));
        }
    }

    pub(in crate::resolve) fn check_dropped_by_reference(&mut self, callee: &Callable, result: Type, span: Span) {
        if self.warns(OfUse::ReturnValueNotUsedCoercion)
            && self.lookup.view.settings.checks_results
            && must_be_used(callee, self.solver.resolved(result))
        {
            self.error(span, OfUse::ReturnValueNotUsedCoercion, unused_result(callee));
        }
    }

    fn has_no_effect(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Null | ExprKind::Boolean(_) | ExprKind::Char | ExprKind::Integer { .. } => true,
            ExprKind::Float | ExprKind::Double | ExprKind::This { .. } => true,
            ExprKind::String { parts, .. } => parts.iter().all(|part| self.has_no_effect(part)),
            ExprKind::Name(access) if access.receiver.is_none() => {
                self.scope.variable(access.name.name).is_some_and(|id| !self.variables[id].is_delegated)
            }
            _ => false,
        }
    }

    fn last_result_to_use<'s>(&self, body: &[Stmt], sites: &'s [Site]) -> Option<(Span, &'s Callable)> {
        if let Stmt::Expr(last) = body.last()? { self.result_to_use(last, sites) } else { None }
    }

    /// The call that gives the expression its value, if that value must be used.
    fn result_to_use<'s>(&self, expr: &Expr, sites: &'s [Site]) -> Option<(Span, &'s Callable)> {
        let (span, args) = match &expr.kind {
            ExprKind::Binary { op: BinaryOp::Elvis, left, right, .. } => {
                return self.result_to_use(left, sites).or_else(|| self.result_to_use(right, sites));
            }
            ExprKind::Unary { op: UnaryOp::NotNull, operand, .. } | ExprKind::As { operand, .. } => {
                return self.result_to_use(operand, sites);
            }
            ExprKind::If { then, otherwise, .. } => {
                return then.iter().chain(otherwise).find_map(|branch| self.result_to_use(branch, sites));
            }
            ExprKind::When(when) => return when.branches.iter().find_map(|it| self.result_to_use(&it.body, sites)),
            ExprKind::Try(attempt) => {
                let mut bodies = std::iter::once(&attempt.body).chain(attempt.catches.iter().map(|(_, body)| body));
                return bodies.find_map(|body| self.result_to_use(body, sites));
            }
            ExprKind::Block(statements) => return self.last_result_to_use(statements, sites),
            ExprKind::Call(call) => (call.callee.name.span, &call.args[..]),
            ExprKind::Name(access) => (access.name.span, &[][..]),
            ExprKind::Binary { op_span, .. } => (*op_span, &[][..]),
            ExprKind::Index { .. } => (expr.span, &[][..]),
            _ => return None,
        };
        let (callee, result) = sites.iter().rev().find_map(|site| match &site.fact {
            Fact::Call { callee, result, .. } if site.span == span => Some((callee, self.solver.resolved(*result))),
            _ => None,
        })?;
        if !must_be_used(callee, result) {
            return None;
        }
        if callee.flags.contains(Flags::RETURNS_RESULT_OF)
            && let Some(ExprKind::Lambda(lambda)) = args.last().map(|arg| &arg.value.kind)
        {
            self.last_result_to_use(&lambda.body, sites)?;
        }
        Some((span, callee))
    }
}

fn must_be_used(callee: &Callable, result: Type) -> bool {
    callee.flags.contains(Flags::MUST_USE)
        && result.lower() != Type::unit()
        && !result.is_bottom()
        && result.gap().is_none()
}

fn unused_result(callee: &Callable) -> OnUse {
    let class = callee.owner.filter(|_| callee.name == "<init>");
    OnUse::UnusedResult(class.map_or(callee.name.as_str(), |class| class.short_name()).into())
}
