//! What a callee's contract tells about its arguments and its result. Follows `processConditionalContract`: a condition
//! on the parameters becomes smart casts of the arguments, after the call or inside one of its lambdas.

use super::fit::Fit;
use super::{Call, Candidate};
use crate::decl::{Callable, Condition, Effect, Operand, Returns};
use crate::resolve::Resolver;
use crate::resolve::flow::{Assumption, Casts, Flow, Implications};
use crate::resolve::value::{Value, ValueKind};
use crate::types::Type;

pub struct Operands<'o, 'a> {
    pub call: &'o Call<'a>,
    pub candidate: &'o Candidate<'a>,
    pub fit: &'o Fit,
}

impl Operands<'_, '_> {
    fn value(&self, operand: Operand) -> Option<Value> {
        match operand {
            Operand::Receiver => self.candidate.receiver.or(self.candidate.dispatch),
            Operand::Param(index) => self.call.args[self.fit.params.iter().position(|it| *it == Some(index))?].value(),
        }
    }
}

impl<'a> Resolver<'a> {
    /// Applies what a contract promises of a call that has returned `result`.
    pub(super) fn keep_contract(&mut self, contract: &[Effect], operands: &Operands, mut result: Value) -> Value {
        let mut implied = Implications::default();
        for effect in contract {
            match effect {
                Effect::Implies { returns, condition } => {
                    let casts = self.promised(condition, operands);
                    match returns {
                        Returns::Normally => self.add_casts(&casts),
                        Returns::True => implied.when_true.extend(casts),
                        Returns::False => implied.when_false.extend(casts),
                        Returns::Null => implied.when_null.extend(casts),
                        Returns::NotNull => implied.when_not_null.extend(casts),
                    }
                }
                Effect::NotNullIf(condition) if self.is_met(condition, operands) => {
                    result.ty = self.solver.not_null(result.ty);
                }
                _ => {}
            }
        }
        self.implying(result, implied)
    }

    /// Continues with what holds in the lambda at this position. Returns the flow outside it, if that differs.
    pub(super) fn assume_held_condition(
        &mut self,
        call: &Call<'a>,
        candidate: &Candidate<'a>,
        callable: &Callable,
        fit: &Fit,
        position: usize,
    ) -> Option<Flow> {
        let mut outside = None;
        for effect in &callable.contract {
            if let Effect::HoldsIn { lambda: Operand::Param(index), condition } = effect
                && fit.params[position] == Some(*index)
            {
                outside.get_or_insert_with(|| self.flow.clone());
                let casts = self.promised(condition, &Operands { call, candidate, fit });
                self.add_casts(&casts);
            }
        }
        outside
    }

    fn promised(&mut self, condition: &Condition, operands: &Operands) -> Casts {
        let assuming = |this: &Self, operand: &Operand, assumption| {
            operands.value(*operand).map(|value| this.consequences(&value, assumption)).unwrap_or_default()
        };
        match condition {
            Condition::Boolean(operand, value) => assuming(self, operand, Assumption::Is(*value)),
            Condition::IsNull { operand, negated } => {
                assuming(self, operand, if *negated { Assumption::NotNull } else { Assumption::Null })
            }
            Condition::Is { negated: true, .. } => Casts::new(),
            Condition::Is { operand, ty, .. } => {
                let Some(value) = operands.value(*operand) else { return Casts::new() };
                let ty = self.tested_by_contract(*ty, operands, value);
                self.consequences_of_type(&value, ty)
            }
            Condition::And(parts) => parts.iter().flat_map(|part| self.promised(part, operands)).collect(),
            Condition::Or(parts) => {
                let before = self.flow.clone();
                let mut either = before.unreachable();
                for part in parts {
                    let casts = self.promised(part, operands);
                    self.add_casts(&casts);
                    self.merge(either);
                    either = std::mem::replace(&mut self.flow, before.clone());
                }
                either.gained_since(&before)
            }
        }
    }

    /// Whether the arguments' types alone show it.
    fn is_met(&mut self, condition: &Condition, operands: &Operands) -> bool {
        match condition {
            Condition::Boolean(operand, wanted) => {
                operands.value(*operand).is_some_and(|value| value.kind == ValueKind::Boolean(*wanted))
            }
            Condition::IsNull { operand, negated } => operands.value(*operand).is_some_and(|value| {
                if *negated {
                    !self.solver.is_nullable(self.solver.resolved(value.ty))
                } else {
                    value.ty == Type::null()
                }
            }),
            Condition::Is { operand, ty, negated } => operands.value(*operand).is_some_and(|value| {
                let ty = self.tested_by_contract(*ty, operands, value);
                !negated && self.solver.could_be_subtype(value.ty, ty)
            }),
            Condition::And(parts) => parts.iter().all(|part| self.is_met(part, operands)),
            Condition::Or(parts) => parts.iter().any(|part| self.is_met(part, operands)),
        }
    }

    fn tested_by_contract(&mut self, ty: Type, operands: &Operands, value: Value) -> Type {
        let ty = self.solver.resolved(operands.fit.substitution.apply(self.lookup.expand(ty)));
        self.with_inferred_arguments(ty, value.ty)
    }
}
