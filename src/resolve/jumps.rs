//! Loops, and the jumps out of loops, functions and lambdas. Follows the edges of `ControlFlowGraphBuilder`: a jump
//! takes its flow to its target and leaves the code after it dead. It may cross a lambda only if that is inlined.

use super::call::Call;
use super::flow::{Assumption, Case, Flow, Place};
use super::infer::{Pending, Postponement};
use super::scope::Enclosing;
use super::value::{Expect, Value, ValueKind};
use super::{Fact, Problem, Resolver};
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
    /// What is repeated.
    pub span: Span,
    body: u32,
    /// The frames from this one on are inside the loop.
    inner_frames: usize,
    breaks: Vec<Flow>,
    continues: Vec<Flow>,
}

pub struct JumpCount {
    id: usize,
    breaks: usize,
    continues: usize,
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
        let problems = self.outcome.problems.len();
        let value = match returns {
            Some(returns) => self.expr_of_type(expr, returns, OfUse::ReturnTypeMismatch),
            None => self.expr(expr, if is_lambda { Expect::Argument } else { Expect::Any }),
        };
        let is_mismatch = |it: &Problem| it.span == value.span && it.code == OfUse::ReturnTypeMismatch.into();
        // For the compiler, a lambda's erroneous result is an error of the call that takes it.
        if let Some(call) = passing.and_then(|it| it.call)
            && (value.ty.gap() == Some(Gap::Error) || self.outcome.problems[problems..].last().is_some_and(is_mismatch))
        {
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
        let (element, start) = match &repeated.kind {
            LoopKind::For { range, .. } => (self.element_type(range), range.span.end),
            _ => (Type::nothing(), span.start),
        };
        let (entry, repeated_span) = (self.flow.clone(), Span { start, ..span });
        let reassigned = self.assigned_in(repeated_span, false);
        let marks = self.forget_and_mark(&reassigned, span);
        let (body, inner_frames) = (self.scope.body, self.frames.next_id());
        let id = self.loops.add(LoopExits { span: repeated_span, body, inner_frames, ..LoopExits::default() });
        self.scope.enclosing.push(Enclosing::Loop(repeated.label, id));
        let mut ending = None;
        let mut finished = match &repeated.kind {
            LoopKind::For { pattern, range } => {
                let skipped = self.flow.clone();
                self.bind_loop_variable(pattern, Value::new(element, range.span));
                self.block(&repeated.body, span, Expect::Statement);
                skipped
            }
            LoopKind::While(condition) => {
                let value = ending.insert(self.condition(condition));
                let finished = self.flow.clone();
                self.assume(value, Assumption::Is(true));
                self.block(&repeated.body, span, Expect::Statement);
                finished
            }
            LoopKind::DoWhile(condition) => {
                self.block(&repeated.body, span, Expect::Statement);
                std::mem::take(&mut self.loops[id].continues).into_iter().for_each(|flow| self.merge(flow));
                ending = Some(self.condition(condition));
                self.flow.clone()
            }
        };
        finished.is_dead |= ending.is_some_and(|value| value.kind == ValueKind::Boolean(true));
        let LoopExits { breaks, continues, .. } = std::mem::take(&mut self.loops[id]);
        // Now that every way to the start is known, so is what the variables were there.
        continues.into_iter().chain([entry]).for_each(|flow| self.merge(flow));
        let at_start = self.flow.clone();
        let is_tested_first = !matches!(repeated.kind, LoopKind::DoWhile(_));
        let ending = ending.filter(|_| breaks.iter().all(|flow| flow.is_dead));
        let mut after = finished.unreachable();
        for exit in breaks.into_iter().chain([finished]) {
            self.flow = exit;
            for (place, mark) in reassigned.iter().zip(&marks) {
                let kept = at_start.cast_of(*place).filter(|_| is_tested_first && self.flow.cast_of(*mark).is_some());
                self.forget(*mark);
                self.add_casts(kept.map(|ty| (*place, ty)).as_slice());
            }
            after = self.merged(self.flow.clone(), after);
        }
        self.flow = after;
        ending.inspect(|value| self.assume(value, Assumption::Is(false)));
    }

    /// Gives each variable a member whose cast lasts until the variable is next assigned.
    fn forget_and_mark(&mut self, variables: &[Place], repeated: Span) -> Vec<Place> {
        let mark = |place: &Place| {
            self.forget(*place);
            let mark = self.places.stand_in(*place, Case::Unchanged(repeated.start));
            self.flow.casts.push((mark, Type::any()));
            mark
        };
        variables.iter().map(mark).collect()
    }

    /// How many jumps each loop around this place has had.
    pub(super) fn jump_counts(&self) -> Vec<JumpCount> {
        let loops =
            self.scope.enclosing.iter().filter_map(|it| if let Enclosing::Loop(_, id) = it { Some(*id) } else { None });
        loops
            .map(|id| JumpCount { id, breaks: self.loops[id].breaks.len(), continues: self.loops[id].continues.len() })
            .collect()
    }

    /// Lets each jump between two counts pass through `code` on its way.
    pub(super) fn reroute_jumps(&mut self, first: &[JumpCount], last: &[JumpCount], code: &dyn Fn(&mut Self)) {
        let current = self.flow.clone();
        for (&JumpCount { id, breaks, continues }, last) in first.iter().zip(last) {
            let mut exits = std::mem::take(&mut self.loops[id]);
            for flow in
                exits.breaks[breaks..last.breaks].iter_mut().chain(&mut exits.continues[continues..last.continues])
            {
                self.flow = flow.clone();
                code(self);
                *flow = self.flow.clone();
            }
            self.loops[id] = exits;
        }
        self.flow = current;
    }

    fn element_type(&mut self, range: &'a Expr) -> Type {
        let step = |this: &mut Self, receiver: Value, name: Name, missing: OfUse| {
            let call = Call { missing: Some(missing), ..this.convention(receiver, name, range.span) };
            this.perform(call, Expect::Any)
        };
        let iterable = self.expr(range, Expect::Any);
        // `FirForLoopChecker` lets a cast pass that is not stable.
        let iterable =
            self.with_unstable_cast(iterable).filter(|_| iterable.ty.is_marked_nullable()).unwrap_or(iterable);
        let iterator = step(self, iterable, name!("iterator"), OfUse::IteratorMissing);
        step(self, iterator, name!("hasNext"), OfUse::HasNextMissing);
        step(self, iterator, name!("next"), OfUse::NextMissing).ty
    }
}
