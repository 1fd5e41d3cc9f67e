//! Reads the `contract { }` block that opens the body of a function or a getter. Follows `ConeEffectExtractor`, but reads the syntax
//! alone: `returns() implies` gives a smart cast, and `callsInPlace` says how often a lambda runs.

use super::{Reader, TypeScope};
use crate::decl::{Condition, Effect, Operand, Returns};
use crate::name::Name;
use crate::syntax::ast::{BinaryOp, Body, Call, Expr, ExprKind, FunctionDecl, ParamDecl, Span, Stmt, UnaryOp};

fn call_named<'e>(expr: &'e Expr, name: &str) -> Option<&'e Call> {
    match &expr.kind {
        ExprKind::Call(call) if call.callee.name.name == name => Some(call),
        _ => None,
    }
}

fn operand(expr: &Expr, params: &[ParamDecl]) -> Option<Operand> {
    match &expr.kind {
        ExprKind::This { .. } => Some(Operand::Receiver),
        ExprKind::Name(access) => {
            params.iter().position(|param| param.name.name == access.name.name).map(Operand::Param)
        }
        _ => None,
    }
}

fn effects(body: Option<&Body>) -> impl Iterator<Item = &Expr> {
    let block = || {
        let Body::Block(statements) = body? else { return None };
        let Stmt::Expr(first) = statements.first()? else { return None };
        let ExprKind::Lambda(lambda) = &call_named(first, "contract")?.args.first()?.value.kind else { return None };
        Some(&lambda.body)
    };
    block().into_iter().flatten().filter_map(|it| if let Stmt::Expr(effect) = it { Some(effect) } else { None })
}

/// Where the contract says that the parameter is called in place.
pub fn calls_in_place_span(function: &FunctionDecl, param: Name) -> Option<Span> {
    let names_param = |call: &Call| matches!(call.args.first().map(|arg| &arg.value.kind), Some(ExprKind::Name(access)) if access.name.name == param);
    effects(function.body.as_ref())
        .find(|effect| call_named(effect, "callsInPlace").is_some_and(names_param))
        .map(|it| it.span)
}

impl Reader<'_> {
    pub(super) fn contract(&mut self, params: &[ParamDecl], body: Option<&Body>, scope: &TypeScope) -> Vec<Effect> {
        effects(body).filter_map(|effect| self.effect(effect, params, scope)).collect()
    }

    fn effect(&mut self, expr: &Expr, params: &[ParamDecl], scope: &TypeScope) -> Option<Effect> {
        if let Some(call) = call_named(expr, "callsInPlace") {
            let kind = match call.args.get(1).map(|kind| &kind.value.kind) {
                Some(ExprKind::Name(access)) => access.name.name.as_str(),
                _ => "UNKNOWN",
            };
            let param = operand(&call.args.first()?.value, params)?;
            return Some(Effect::CallsInPlace {
                param,
                at_least_once: matches!(kind, "EXACTLY_ONCE" | "AT_LEAST_ONCE"),
                at_most_once: matches!(kind, "EXACTLY_ONCE" | "AT_MOST_ONCE"),
            });
        }
        if let Some(call) = call_named(expr, "holdsIn") {
            let condition = self.condition(call.callee.receiver.as_ref()?, params, scope)?;
            return Some(Effect::HoldsIn { lambda: operand(&call.args.first()?.value, params)?, condition });
        }
        let implies = call_named(expr, "implies")?;
        if call_named(&implies.args.first()?.value, "returnsNotNull").is_some() {
            return self.condition(implies.callee.receiver.as_ref()?, params, scope).map(Effect::NotNullIf);
        }
        let outcome = implies.callee.receiver.as_ref()?;
        let returns = match call_named(outcome, "returns").map(|call| call.args.first().map(|value| &value.value.kind))
        {
            Some(None) => Returns::Normally,
            Some(Some(ExprKind::Boolean(true))) => Returns::True,
            Some(Some(ExprKind::Boolean(false))) => Returns::False,
            Some(Some(_)) => Returns::Null,
            None => call_named(outcome, "returnsNotNull").map(|_| Returns::NotNull)?,
        };
        Some(Effect::Implies { returns, condition: self.condition(&implies.args.first()?.value, params, scope)? })
    }

    fn condition(&mut self, expr: &Expr, params: &[ParamDecl], scope: &TypeScope) -> Option<Condition> {
        Some(match &expr.kind {
            ExprKind::Is { operand: tested, ty, negated } => Condition::Is {
                operand: operand(tested, params)?,
                ty: self.resolve_bare(ty, scope).0,
                negated: *negated,
            },
            ExprKind::Unary { op: UnaryOp::Not, operand: inner, .. } => {
                Condition::Boolean(operand(inner, params)?, false)
            }
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right, .. } => {
                let parts = vec![self.condition(left, params, scope)?, self.condition(right, params, scope)?];
                if *op == BinaryOp::And { Condition::And(parts) } else { Condition::Or(parts) }
            }
            ExprKind::Binary { op, left, .. } => Condition::IsNull {
                operand: operand(left, params)?,
                negated: matches!(op, BinaryOp::NotEqual | BinaryOp::NotIdentical),
            },
            _ => Condition::Boolean(operand(expr, params)?, true),
        })
    }
}
