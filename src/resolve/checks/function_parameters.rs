//! What a function may do with a lambda that it inlines, or that its contract says it calls in place. Follows
//! `FirInlineBodyResolvableExpressionChecker` and `FirCallsEffectAnalyzer`. It may call the lambda, or pass it to a
//! parameter that promises as much.

use crate::decl::{Callable, Effect, Flags, Inlining, Operand};
use crate::diagnostic::{OfUse, OnUse};
use crate::name;
use crate::resolve::Resolver;
use crate::resolve::call::{Call, Candidate};
use crate::resolve::infer::{Postponement, Times};
use crate::resolve::value::{Value, ValueKind};
use crate::syntax::ast::{DeclId, DeclKind, Ident, Span};
use crate::view::source::calls_in_place_span;

#[derive(Clone, Copy)]
pub struct FunctionParameter {
    name: Ident,
    inlining: Inlining,
    /// Its function is inline, and its type is not marked `@DisallowComposableCalls`.
    may_compose: bool,
    /// What the contract promises, and where.
    promise: Option<(Times, Span)>,
    /// The frames from this one on are of lambdas in the function's body.
    inner_frames: usize,
}

impl Callable {
    /// How often the contract says that the parameter is called.
    pub(in crate::resolve) fn promise(&self, index: usize) -> Option<Times> {
        self.contract.iter().find_map(|effect| match *effect {
            Effect::CallsInPlace { param, at_least_once, at_most_once } if param == Operand::Param(index) => {
                Some(Times { at_least_once, at_most_once })
            }
            _ => None,
        })
    }
}

impl<'a> Resolver<'a> {
    /// Returns the number under which the parameter is tracked, if its uses are restricted.
    pub(in crate::resolve) fn track_parameter(&mut self, id: DeclId, callable: &Callable, index: usize) -> Option<u32> {
        let DeclKind::Function(function) = &self.ast.decl(id).kind else { return None };
        let (name, inlining) = (callable.params[index].name, callable.inlining(index));
        let promise = callable.promise(index).and_then(|times| Some((times, calls_in_place_span(function, name)?)));
        let param = &callable.params[index];
        let may_compose =
            callable.flags.contains(Flags::INLINE) && !param.bars_composing && param.ty.as_function().is_some();
        if inlining == Inlining::None && promise.is_none() && !may_compose {
            return None;
        }
        self.function_parameters.push(FunctionParameter {
            name: function.params[index].name,
            inlining,
            may_compose,
            promise,
            inner_frames: self.frames.next_id() + 1,
        });
        Some(self.function_parameters.len() as u32 - 1)
    }

    pub(super) fn check_function_parameters(
        &mut self,
        call: &Call<'a>,
        candidate: &Candidate<'a>,
        callable: &Callable,
        params: &[Option<usize>],
    ) {
        if self.function_parameters.is_empty() || callable.package == name!("kotlin.contracts") {
            return;
        }
        if let Some(value) = candidate.dispatch.filter(|_| callable.name == name!("invoke")) {
            self.check_use(&value, Inlining::Whole, Some(Times::ONCE));
            if let ValueKind::FunctionParameter(id) = value.kind
                && let own = self.function_parameters[id as usize]
                && own.may_compose
            {
                self.plugins_check_invocation(own.name);
            }
        }
        for (arg, index) in call.args.iter().zip(params) {
            if let Some((value, index)) = arg.value().zip(*index) {
                let inlining = callable.inlining(index);
                let in_place = (inlining == Inlining::Whole).then(Times::default);
                self.check_use(&value, inlining, callable.promise(index).or(in_place));
            }
        }
    }

    /// `inlining` and `times` are what the callee does with the value. Without `times`, it may call it later.
    fn check_use(&mut self, value: &Value, inlining: Inlining, times: Option<Times>) {
        let ValueKind::FunctionParameter(id) = value.kind else { return };
        let FunctionParameter { name: Ident { name, .. }, inlining: own, promise, inner_frames, .. } =
            self.function_parameters[id as usize];
        let around: Vec<Postponement> = self.lambdas_since(inner_frames).collect();
        if own != Inlining::None && inlining == Inlining::None {
            let message = OnUse::InlinedEscapes(name.into());
            self.error(value.span, OfUse::UsageIsNotInlinable, message);
        } else if own == Inlining::Whole && (inlining != own || around.iter().any(|lambda| !lambda.is_inlined)) {
            let message = OnUse::ReturnEscapes(name.into());
            self.error(value.span, OfUse::NonLocalReturnNotAllowed, message);
        }
        let Some((promised, effect)) = promise else { return };
        let mut steps = around.iter().map(Postponement::times).chain([times]);
        if steps.clone().any(|times| times.is_none()) {
            for span in [effect, value.span] {
                self.error(span, OfUse::LeakedInPlaceLambda, OnUse::LambdaLeaks(name.into()));
            }
        } else if steps.any(|times| times.is_some_and(|times| !times.keeps(promised))) {
            let message = OnUse::BrokenPromise(name.into());
            self.error(effect, OfUse::WrongInvocationKind, message);
        }
    }
}
