//! Calling a value through its `invoke`. Follows `FirInvokeResolveTowerExtension`: `f(x)` can mean the variable `f` and
//! then `invoke(x)` on its value, and ranks as the worse of those two steps.

use super::search::Distance;
use super::search::passes_receiver;
use super::{Argument, Call, Candidate, Rank, Receiver, Syntax};
use crate::name;
use crate::resolve::Resolver;
use crate::resolve::value::{Expect, Value, ValueKind};

impl<'a> Resolver<'a> {
    /// How well the call fits the variable's value, whether that is through a member, and how far away the `invoke` is.
    pub(super) fn try_invoke(&mut self, call: &Call<'a>, variable: Candidate<'a>) -> Option<(Rank, bool, Distance)> {
        self.tentatively(|this| {
            let (access, own) = this.callee_access(call, variable);
            let rank = this.try_candidate(&access, &own).rank;
            if rank < Rank::Invisible {
                return None;
            }
            let callee = this.apply(&access, &own, rank, Expect::Any);
            if callee.ty.is_unknown() {
                return (!passes_receiver(&variable)).then_some((Rank::LowPriority, false, None));
            }
            let invocation = this.invocation(call, callee, variable.receiver.filter(|_| passes_receiver(&variable)))?;
            let selection = this.select(&invocation);
            let is_member = selection.chosen().is_none_or(|invoke| invoke.receiver.is_none());
            Some((rank.min(selection.rank), is_member, selection.distance))
        })
    }

    /// Of several extension properties of one level, the one that is tried first.
    pub(super) fn most_specific_variable<'c>(
        &mut self,
        call: &Call<'a>,
        variables: impl Iterator<Item = &'c Candidate<'a>> + Clone,
    ) -> Option<Candidate<'a>>
    where
        'a: 'c,
    {
        let extensions = variables.filter(|it| it.receiver.is_some() && !passes_receiver(it));
        extensions.clone().nth(1)?;
        let tried = extensions
            .map(|variable| (*variable, self.try_candidate(&self.callee_access(call, *variable).0, variable)));
        let fitting: Vec<_> = tried.filter(|(_, fit)| fit.rank.is_success()).collect();
        self.most_specific(&fitting)
    }

    pub(super) fn apply_invoke(&mut self, call: &Call<'a>, variable: Candidate<'a>, expect: Expect) -> Value {
        let (access, own) = self.callee_access(call, variable);
        let rank = self.try_candidate(&access, &own).rank;
        let callee = self.apply(&access, &own, rank, Expect::Any);
        match self.invocation(call, callee, variable.receiver.filter(|_| passes_receiver(&variable))) {
            Some(invocation) => self.perform(invocation, expect),
            None => self.abandon(call, crate::types::Gap::Unsupported),
        }
    }

    fn callee_access(&self, call: &Call<'a>, variable: Candidate<'a>) -> (Call<'a>, Candidate<'a>) {
        let access = Call {
            is_written: false,
            dot: call.dot,
            ..self.call(Receiver::None, call.name, call.span, Syntax::Variable)
        };
        (access, Candidate { receiver: variable.receiver.filter(|_| !passes_receiver(&variable)), ..variable })
    }

    /// The call of `callee.invoke`. The contexts and the receiver of a function type become its first arguments.
    pub(super) fn invocation(&mut self, call: &Call<'a>, callee: Value, receiver: Option<Value>) -> Option<Call<'a>> {
        let callee = self.with_members(callee);
        let function = self.solver.class_types(callee.ty).into_iter().find_map(|ty| ty.as_function());
        let mut leading = Vec::new();
        match function {
            Some(function) if function.marks.has_receiver || receiver.is_none() => {
                let given = usize::from(receiver.is_some());
                let implicit = function.inputs.len().saturating_sub(call.args.len() + given);
                // The receiver may be written as the first argument, while the contexts are still implicit.
                if [function.implicit_inputs() - given, function.marks.contexts.into()].contains(&implicit) {
                    for input in &function.inputs[..implicit] {
                        leading.extend(self.tentatively(|this| this.implicit_value(*input)));
                    }
                }
            }
            _ if receiver.is_some() => return None,
            _ => {}
        }
        let leading = leading.into_iter().chain(receiver).map(|value| Argument::of(Value { span: call.span, ..value }));
        let is_parameter = matches!(callee.kind, ValueKind::FunctionParameter(_));
        Some(Call {
            receiver: Receiver::Value(if is_parameter { callee } else { callee.with_kind(ValueKind::Plain) }),
            name: name!("invoke"),
            syntax: Syntax::Operator,
            args: leading.chain(call.args.iter().cloned()).collect(),
            ..call.clone()
        })
    }
}
