//! Walks the tower until a level has an applicable candidate, and keeps the best failures for the error. Follows
//! `FirTowerResolver` and `CandidateCollector`: a closer level wins over a further one, however well the further one's
//! candidates fit.

use std::ops::ControlFlow::{self, Break, Continue};

use super::fit::Fit;
use super::tower::Level;
use super::trace::{Log, Tried};
use super::{Call, Candidate, Rank, Receiver, Syntax, Target};
use crate::decl::CallableKind;
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::syntax::ast::Ident;
use crate::types::{Gap, Type, TypeKind};
use crate::view::Member;

pub struct Selection<'a> {
    pub(super) rank: Rank,
    pub(super) choice: Choice<'a>,
    /// The closest class of this name.
    pub(super) class: Option<ClassId>,
    pub(super) distance: Distance,
}

/// The rank of the imports that a search has got to. Whatever is closer than the imports has none.
pub(super) type Distance = Option<u32>;

pub enum Choice<'a> {
    None,
    One(Candidate<'a>),
    /// A variable whose value is called.
    Invoke(Candidate<'a>),
    Several(Vec<Candidate<'a>>),
    Unknown(Gap),
    Dynamic,
}

impl<'a> Selection<'a> {
    pub fn rank(&self) -> Rank {
        self.rank
    }

    pub fn is_success(&self) -> bool {
        self.rank.is_success()
    }

    pub fn chosen(&self) -> Option<Candidate<'a>> {
        if let Choice::One(candidate) = self.choice { Some(candidate) } else { None }
    }

    /// The class that the name means in front of a dot.
    pub fn qualifier(&self) -> Option<ClassId> {
        match self.chosen().map(|candidate| candidate.target) {
            Some(Target::Class(class)) if self.is_success() => self.class.or(Some(class)),
            _ => self.class.filter(|_| !self.is_success()),
        }
    }
}

struct Search<'c, 'a> {
    call: &'c Call<'a>,
    rank: Rank,
    best: Vec<(Candidate<'a>, Fit)>,
    /// The best variable to call, which a function of the same rank beats unless it ended the search.
    invoke: Option<(Rank, Candidate<'a>)>,
    /// An extension `invoke` that fits is as far away as the further of itself and its variable.
    invoke_distance: Option<Distance>,
    distance: Distance,
    /// Properties whose types are not written. Inferring them only to try `invoke` could make a cycle.
    deferred: Vec<Candidate<'a>>,
    class: Option<ClassId>,
    /// Extensions of unrelated classes matter only for the wording of an error.
    skips_unrelated: bool,
    /// Kept only for a call that is traced.
    log: Option<Log<'a>>,
}

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn select(&mut self, call: &Call<'a>) -> Selection<'a> {
        if let Receiver::Value(receiver) = &call.receiver {
            match receiver.ty.kind() {
                TypeKind::Unknown(gap) if receiver.ty.gap() != Some(Gap::Error) => {
                    let selection =
                        Selection { rank: Rank::Missing, choice: Choice::Unknown(*gap), class: None, distance: None };
                    self.trace_call(call, &Log::new(), &selection);
                    return selection;
                }
                TypeKind::Dynamic => {
                    let extension = Some(self.search(call, true).decide(self)).filter(Selection::is_success);
                    return extension.unwrap_or(Selection {
                        rank: Rank::Resolved,
                        choice: Choice::Dynamic,
                        class: None,
                        distance: None,
                    });
                }
                _ => {}
            }
        }
        let mut search = self.search(call, true);
        if search.rank <= Rank::WrongReceiver
            && search.invoke.is_none_or(|(rank, _)| rank <= Rank::WrongReceiver)
            && search.class.is_none()
        {
            search = self.search(call, false);
        }
        let mut selection = search.decide(self);
        if !selection.is_success()
            && let Some(gap) = self.doubt(call)
        {
            selection.choice = Choice::Unknown(gap);
        }
        selection
    }

    pub(super) fn select_among(&mut self, call: &Call<'a>, candidates: &[Candidate<'a>]) -> Selection<'a> {
        let mut search = Search::new(self, call, false);
        let _ = search.consider(self, Level::Constructors, candidates);
        search.decide(self)
    }

    /// Whether the name of a missing variable is that of a function. It infers no property's type, since that may be
    /// the one that is being inferred, as in `val size = box.size`.
    pub(super) fn names_function(&mut self, variable: &Call<'a>) -> bool {
        let call = Call { syntax: Syntax::Function, ..variable.clone() };
        let search = self.search_levels(&call, false);
        search.rank > Rank::Missing || search.invoke.is_some_and(|(rank, _)| rank > Rank::Missing)
    }

    fn search_levels<'c>(&mut self, call: &'c Call<'a>, skips_unrelated: bool) -> Search<'c, 'a> {
        let mut search = Search::new(self, call, skips_unrelated);
        self.walk(&call.receiver, Ident { name: call.name, span: call.span }, false, &mut |this, level, candidates| {
            search.consider(this, level, candidates)
        });
        search
    }

    fn search<'c>(&mut self, call: &'c Call<'a>, skips_unrelated: bool) -> Search<'c, 'a> {
        let mut search = self.search_levels(call, skips_unrelated);
        if !search.rank.is_success() && search.invoke.is_none_or(|(rank, _)| !rank.is_success()) {
            for variable in std::mem::take(&mut search.deferred) {
                let _ = search.consider_invoke(self, variable);
            }
        }
        search
    }

    /// Why a callee might exist that the search could not see.
    fn doubt(&self, call: &Call<'a>) -> Option<Gap> {
        let explicit = match &call.receiver {
            Receiver::Value(value) | Receiver::Super(value, _) => self.hidden_members(value.ty),

            _ => None,
        };
        explicit.filter(|gap| *gap != Gap::Error).or_else(|| self.unknown_receiver())
    }

    pub(in crate::resolve) fn unknown_receiver(&self) -> Option<Gap> {
        self.scope.receivers().find_map(|receiver| self.hidden_members(receiver.ty).filter(|gap| *gap != Gap::Error))
    }

    fn hidden_members(&self, ty: Type) -> Option<Gap> {
        let ty = self.solver.resolved(ty);
        match ty.kind() {
            TypeKind::Unknown(_) => ty.gap(),
            TypeKind::Dynamic => Some(Gap::Unsupported),
            TypeKind::Variable(_) => Some(Gap::NotInferred),
            _ => self.solver.class_types(ty).into_iter().find_map(|ty| match self.lookup.class(ty.class_id()?) {
                Some(info) if !info.shape.is_incomplete => None,
                _ if self.lookup.ends_at_missing_class(ty.class_id()?) => None,
                None => Some(Gap::MissingClass),
                // A supertype that is written here and not found is an error of its own, which hides no other.
                Some(info) => (!self.lookup.is_own(info.class.origin)).then_some(Gap::MissingClass),
            }),
        }
    }

    /// Whether the receiver's class rules the extension out, which is much cheaper to see than to try it.
    pub(super) fn is_unrelated(&self, member: &Member, candidate: &Candidate<'a>) -> bool {
        let Some((wanted, actual)) = member.callable.receiver.zip(candidate.receiver) else { return false };
        let Some((wanted, class)) = wanted.upper().class_id().zip(actual.ty.class_id()) else { return false };
        !actual.ty.is_bottom()
            && self.solver.shape(class).is_some_and(|shape| !shape.is_incomplete && shape.ancestor(wanted).is_none())
    }
}

impl<'c, 'a> Search<'c, 'a> {
    fn new(resolver: &Resolver<'a>, call: &'c Call<'a>, skips_unrelated: bool) -> Self {
        Self {
            call,
            rank: Rank::Missing,
            best: Vec::new(),
            invoke: None,
            invoke_distance: None,
            distance: None,
            deferred: Vec::new(),
            class: None,
            skips_unrelated,
            log: resolver.is_traced(call.span).then(Log::new),
        }
    }

    fn note(&mut self, tried: impl FnOnce() -> Tried<'a>) {
        if let Some((_, level)) = self.log.as_mut().and_then(|log| log.last_mut()) {
            level.push(tried());
        }
    }

    fn consider(&mut self, resolver: &mut Resolver<'a>, level: Level, candidates: &[Candidate<'a>]) -> ControlFlow<()> {
        let is_on_implicit_receiver =
            matches!(self.call.receiver, Receiver::None) && candidates.iter().any(|it| it.receiver.is_some());
        self.distance = match level {
            Level::Imported(rank) if !is_on_implicit_receiver => Some(rank),
            _ => None,
        };
        if self.invoke_distance.is_some_and(|invoke| invoke < self.distance) {
            return Break(());
        }
        if let Some(log) = &mut self.log {
            log.push((level, Vec::new()));
        }
        let floor = self.rank;
        let wants_variable = self.call.syntax == Syntax::Variable;
        for candidate in candidates {
            match candidate.target {
                Target::Class(class) if !wants_variable => {
                    self.class = self.class.or(Some(class));
                    let is_visible = resolver.reader.is_visible(class);
                    for member in resolver
                        .lookup
                        .constructors(class)
                        .iter()
                        .filter(|member| !resolver.lookup.view.is_hidden(&member.callable.annotations))
                    {
                        let constructor = Candidate::of(Target::Member(member));
                        let mut fit = resolver.try_fit(self.call, &constructor, member);
                        fit.rank = fit.rank.min(if is_visible { Rank::Resolved } else { Rank::Invisible });
                        self.keep(resolver, constructor, fit, floor);
                    }
                }
                _ if is_variable(candidate) != wants_variable || passes_receiver(candidate) => {}
                Target::Member(member) if self.skips_unrelated && resolver.is_unrelated(member, candidate) => {
                    self.note(|| Tried::new(*candidate, Rank::WrongReceiver))
                }
                target => {
                    if let Target::Class(class) = target {
                        self.class = self.class.or(Some(class));
                    }
                    let fit = resolver.try_candidate(self.call, candidate);
                    self.keep(resolver, *candidate, fit, floor);
                }
            }
        }
        if self.rank == Rank::Resolved {
            self.invoke = None;
            return Break(());
        }
        let variables = candidates.iter().filter(|it| self.call.syntax == Syntax::Function && is_variable(it));
        let closest = resolver.most_specific_variable(self.call, variables.clone());
        for variable in closest.iter().chain(variables) {
            match variable.member() {
                Some(member) if resolver.is_unrelated(member, variable) => {}
                Some(member) if member.callable.returns.is_none() && passes_receiver(variable) => {
                    self.deferred.push(*variable)
                }
                _ => self.consider_invoke(resolver, *variable)?,
            }
        }
        Continue(())
    }

    /// `floor` is the rank of the closer levels, whose successes win over equal ones.
    fn keep(&mut self, resolver: &mut Resolver<'a>, candidate: Candidate<'a>, fit: Fit, floor: Rank) {
        self.note(|| Tried { mismatch: fit.mismatch, ..Tried::new(candidate, fit.rank) });
        if fit.rank > Rank::WrongShape && (resolver.lookup.view.reads_metadata || resolver.lookup.view.has_flag) {
            resolver.outcome.candidates.extend(candidate.member().map(|it| (self.call.span, it.callable.clone())));
        }
        if fit.rank > self.rank {
            self.rank = fit.rank;
            self.best.clear();
        }
        if fit.rank == self.rank && !(floor == fit.rank && floor.is_success()) {
            self.best.push((candidate, fit));
        }
    }

    fn consider_invoke(&mut self, resolver: &mut Resolver<'a>, variable: Candidate<'a>) -> ControlFlow<()> {
        let tried = resolver.try_invoke(self.call, variable);
        self.note(|| Tried {
            is_invoked: true,
            ..Tried::new(variable, tried.map_or(Rank::Missing, |(rank, ..)| rank))
        });
        let Some((rank, is_member, distance)) = tried else { return Continue(()) };
        if self.invoke.is_none_or(|(best, _)| rank > best) {
            self.invoke = Some((rank, variable));
            self.invoke_distance = (rank == Rank::Resolved).then_some(distance.max(self.distance));
        }
        if rank == Rank::Resolved && is_member { Break(()) } else { Continue(()) }
    }

    fn decide(mut self, resolver: &mut Resolver<'a>) -> Selection<'a> {
        let (call, log) = (self.call, self.log.take());
        let selection = self.selection(resolver);
        if let Some(log) = log {
            resolver.trace_call(call, &log, &selection);
        }
        selection
    }

    fn selection(self, resolver: &mut Resolver<'a>) -> Selection<'a> {
        let Self { call, rank, best, invoke, class, distance, .. } = self;
        if let Some((rank, variable)) = invoke.filter(|(own, _)| *own > rank) {
            return Selection { rank, choice: Choice::Invoke(variable), class, distance };
        }
        let choice = match (&best[..], call.gap()) {
            ([], _) => Choice::None,
            ([(only, _)], _) => Choice::One(*only),
            (_, Some(gap)) if rank.is_success() && gap != Gap::Error => Choice::Unknown(gap),
            _ => resolver.choose(call, best),
        };
        Selection { rank, choice, class, distance }
    }
}

impl Call<'_> {
    /// The reason why an operand's type is not fully known.
    pub(super) fn gap(&self) -> Option<Gap> {
        let receiver = if let Receiver::Value(value) = &self.receiver { Some(*value) } else { None };
        receiver.into_iter().chain(self.args.iter().filter_map(|arg| arg.value())).find_map(|value| value.ty.gap())
    }
}

pub(super) fn is_variable(candidate: &Candidate) -> bool {
    candidate
        .member()
        .is_none_or(|member| matches!(member.callable.kind, CallableKind::Property | CallableKind::EnumEntry))
}

/// Whether the receiver is not the variable's own, but goes to the function that it holds.
pub(super) fn passes_receiver(candidate: &Candidate) -> bool {
    candidate.receiver.is_some() && candidate.member().is_none_or(|member| member.callable.receiver.is_none())
}
