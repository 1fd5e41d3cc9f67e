//! Converts stored contracts. An effect that the model cannot express is left out.

use super::types::TypeReader;
use super::{Bits, proto};
use crate::decl::{Condition, Effect, Operand, Returns};
use crate::library::error::Decoded;

impl proto::Contract {
    pub(super) fn returns_result_of_lambda(&self) -> bool {
        self.effects.iter().any(|effect| effect.kind == Some(3))
    }
}

impl TypeReader<'_> {
    /// `params` is the number of the function's value parameters.
    pub fn contract(&self, stored: &proto::Contract, params: usize) -> Decoded<Vec<Effect>> {
        stored.effects.iter().filter_map(|effect| self.effect(effect, params).transpose()).collect()
    }

    fn effect(&self, stored: &proto::Effect, params: usize) -> Decoded<Option<Effect>> {
        let argument = stored.arguments.first();
        let conditional = |effect: &dyn Fn(Condition) -> Option<Effect>| match &stored.condition {
            Some(condition) => Ok(self.condition(condition, params)?.and_then(effect)),
            None => Ok(None),
        };
        let returns = match (stored.kind, argument.and_then(|argument| argument.constant)) {
            (Some(2), _) if stored.condition_kind() == 1 => return conditional(&|it| Some(Effect::NotNullIf(it))),
            _ if stored.condition_kind() == 2 => {
                return conditional(&|condition| {
                    Some(Effect::HoldsIn { lambda: operand(argument?, params)?, condition })
                });
            }
            _ if stored.condition_kind() != 0 => return Ok(None),
            (Some(1), _) => {
                let (at_least_once, at_most_once) =
                    (matches!(stored.invocation, Some(1 | 2)), matches!(stored.invocation, Some(0 | 1)));
                let param = argument.and_then(|argument| operand(argument, params));
                return Ok(param.map(|param| Effect::CallsInPlace { param, at_least_once, at_most_once }));
            }
            (Some(0), None) => Returns::Normally,
            (Some(0), Some(0)) => Returns::True,
            (Some(0), Some(1)) => Returns::False,
            (Some(0), Some(2)) => Returns::Null,
            (Some(2), _) => Returns::NotNull,
            _ => return Ok(None),
        };
        conditional(&|condition| Some(Effect::Implies { returns, condition }))
    }

    fn condition(&self, stored: &proto::Expression, params: usize) -> Decoded<Option<Condition>> {
        let bits = Bits(stored.flags());
        let negated = bits.has(0);
        let ty = self.optional((stored.instance_of.as_ref(), stored.instance_of_id))?;
        let simple = operand(stored, params).map(|operand| match ty {
            Some(ty) => Condition::Is { operand, ty, negated },
            None if bits.has(1) => Condition::IsNull { operand, negated },
            None => Condition::Boolean(operand, !negated),
        });
        if stored.and.is_empty() && stored.or.is_empty() {
            return Ok(simple);
        }
        // A simple first operand is stored in the message of the whole expression.
        let first = (stored.parameter.is_some() || stored.constant.is_some()).then_some(Ok(simple));
        let others = stored.and.iter().chain(&stored.or).map(|part| self.condition(part, params));
        let parts = first.into_iter().chain(others).collect::<Decoded<Option<Vec<_>>>>()?;
        Ok(parts.map(if stored.and.is_empty() { Condition::Or } else { Condition::And }))
    }
}

/// Context parameters are numbered after the value parameters, and are not operands in the model.
fn operand(stored: &proto::Expression, params: usize) -> Option<Operand> {
    match usize::try_from(stored.parameter?).ok()? {
        0 => Some(Operand::Receiver),
        number => (number <= params).then_some(Operand::Param(number - 1)),
    }
}
