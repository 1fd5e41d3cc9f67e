//! Loops, and the jumps out of loops, functions and lambdas. Follows the edges of `ControlFlowGraphBuilder`: a jump
//! takes its flow to its target and leaves the code after it dead. It may cross a lambda only if that is inlined.

use super::call::Call;
use super::flow::{Assumption, Flow};
use super::infer::{Pending, Postponement};
use super::scope::Enclosing;
use super::value::{Expect, Value, ValueKind};
use super::{Fact, Resolver};
use crate::diagnostic::{OfUse, OnUse};
use crate::name;
use crate::name::Name;
use crate::syntax::ast::{Expr, Loop, LoopKind, Span};
use crate::types::{Gap, Type};

/// A function or lambda that `return` can leave.
#[derive(Clone, Default)]
pub struct Frame<'a> {
    pub label: Option<Name>,
    pub is_lambda: bool,
    pub body: u32,
    /// How a lambda or anonymous function is passed.
    pub passing: Option<Postponement>,
    /// Without it, the results are inferred together with the call that takes the lambda.
    pub returns: Option<Type>,
    pub results: Vec<Value>,
    pub has_empty_return: bool,
    /// What the results left open. It is kept from the calls that stand between the `return` and the lambda.
    pub open: Vec<u32>,
    pub pending: Vec<Pending<'a>>,
    pub exits: Vec<Flow>,
}

#[derive(Clone, Default)]
pub struct LoopExits {
    body: u32,
    /// The frames from this one on are inside the loop.
    inner_frames: usize,
    breaks: Vec<Flow>,
    continues: Vec<Flow>,
}

impl<'a> Resolver<'a> {
    pub(super) fn enter_frame(&mut self, frame: Frame<'a>) -> usize {
        let id = self.frames.add(Frame { body: self.scope.body, ..frame });
        self.scope.enclosing.push(Enclosing::Frame(id));
        id
    }

    /// How the lambdas around this place are passed, of those that have this frame or a later one.
    pub(super) fn lambdas_since(&self, first: usize) -> impl Iterator<Item = Postponement> {
        self.scope.enclosing.iter().filter_map(move |level| match level {
            Enclosing::Frame(id) if *id >= first => self.frames[*id].passing,
            _ => None,
        })
    }

    /// Whether code that is not inlined stands between this place and a jump's target.
    fn is_cut_off(&self, body: u32, inner_frames: usize) -> bool {
        body != self.scope.body || self.lambdas_since(inner_frames).any(|lambda| !lambda.is_inlined)
    }

    pub(super) fn return_from(&mut self, label: Option<Name>, value: Option<&'a Expr>, span: Span) {
        let target = self.scope.enclosing.iter().find_map(|level| match level {
            Enclosing::Frame(id) if label.map_or(!self.frames[*id].is_lambda, |_| self.frames[*id].label == label) => {
                Some(*id)
            }
            _ => None,
        });
        if target.is_some_and(|id| self.is_cut_off(self.frames[id].body, id + 1)) {
            self.error(span, OfUse::ReturnNotAllowed, OnUse::ReturnLeavesLambda);
        }
        match (target, value) {
            (Some(id), Some(value)) => self.result(id, value),
            (Some(id), None) => self.frames[id].has_empty_return = true,
            (None, value) => _ = value.map(|value| self.expr(value, Expect::Any)),
        }
        let flow = self.jump();
        if let Some(frame) = target.map(|id| &mut self.frames[id]).filter(|frame| frame.is_lambda) {
            frame.exits.push(flow);
        }
    }

    pub(super) fn result(&mut self, frame: usize, expr: &'a Expr) {
        let Frame { returns, is_lambda, passing, .. } = self.frames[frame];
        let (open, pending) = (self.open.len(), self.pending.len());
        let value = match returns {
            Some(returns) => self.expr_of_type(expr, returns, OfUse::ReturnTypeMismatch),
            None => self.expr(expr, if is_lambda { Expect::Argument } else { Expect::Any }),
        };
        // For the compiler, a lambda's erroneous result is an error of the call that takes it.
        if let Some(call) = passing.and_then(|it| it.call).filter(|_| value.ty.gap() == Some(Gap::Error)) {
            self.record(call, Fact::Broken);
        }
        if returns.is_some() {
            return;
        }
        self.check_declared_type(value.ty, value.span);
        let frame = &mut self.frames[frame];
        frame.results.push(value);
        frame.open.extend(self.open.drain(open..));
        frame.pending.extend(self.pending.drain(pending..));
    }

    pub(super) fn leave_loop(&mut self, label: Option<Name>, is_break: bool, span: Span) {
        let flow = self.jump();
        let target = self.scope.enclosing.iter().find_map(|level| match level {
            Enclosing::Loop(own, id) if label.is_none() || label == *own => Some(*id),
            _ => None,
        });
        if target.is_some_and(|id| self.is_cut_off(self.loops[id].body, self.loops[id].inner_frames)) {
            let message = OnUse::JumpLeavesLambda;
            self.error(span, OfUse::BreakOrContinueJumpsAcrossFunctionBoundary, message);
        }
        if let Some(exits) = target.map(|id| &mut self.loops[id]) {
            if is_break { &mut exits.breaks } else { &mut exits.continues }.push(flow);
        }
    }

    pub(super) fn run_loop(&mut self, repeated: &'a Loop, span: Span) {
        let element =
            if let LoopKind::For { range, .. } = &repeated.kind { Some(self.element_type(range)) } else { None };
        self.forget_variables(&repeated.assigned);
        let id = self.loops.add(LoopExits {
            body: self.scope.body,
            inner_frames: self.frames.next_id(),
            ..LoopExits::default()
        });
        self.scope.enclosing.push(Enclosing::Loop(repeated.label, id));
        self.flow = match &repeated.kind {
            LoopKind::For { pattern, range } => {
                let skipped = self.flow.clone();
                self.bind_loop_variable(pattern, Value::new(element.unwrap_or_else(Type::nothing), range.span));
                self.block(&repeated.body, span, Expect::Statement);
                skipped
            }
            LoopKind::While(condition) => {
                let finished = self.loop_condition(condition);
                self.block(&repeated.body, span, Expect::Statement);
                finished
            }
            LoopKind::DoWhile(condition) => {
                self.block(&repeated.body, span, Expect::Statement);
                std::mem::take(&mut self.loops[id].continues).into_iter().for_each(|flow| self.merge(flow));
                self.loop_condition(condition)
            }
        };
        std::mem::take(&mut self.loops[id]).breaks.into_iter().for_each(|flow| self.merge(flow));
    }

    /// Continues where the condition holds, and returns the flow in which it does not.
    fn loop_condition(&mut self, condition: &'a Expr) -> Flow {
        let value = self.condition(condition);
        let mut finished = self.branch(&value, Assumption::Is(true), Assumption::Is(false));
        finished.is_dead |= value.kind == ValueKind::Boolean(true);
        finished
    }

    fn element_type(&mut self, range: &'a Expr) -> Type {
        let step = |this: &mut Self, receiver: Value, name: Name, missing: OfUse| {
            let call = Call { missing: Some(missing), ..this.convention(receiver, name, range.span) };
            this.perform(call, Expect::Any)
        };
        let iterable = self.expr(range, Expect::Any);
        let iterator = step(self, iterable, name!("iterator"), OfUse::IteratorMissing);
        step(self, iterator, name!("hasNext"), OfUse::HasNextMissing);
        step(self, iterator, name!("next"), OfUse::NextMissing).ty
    }
}
