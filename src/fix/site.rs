//! Where a change was found, and what the code there means on each target.

use super::names::Names;
use super::source::Source;
use crate::compare::Pairing;
use crate::resolve::{self, Evaluated, Fact, Lowering, Outcome, resolve_with_values};
use crate::syntax::ast::{ExprKind, Span};
use crate::syntax::walk::{Node, around};
use crate::types::{Solver, Type};
use crate::view::{Db, FileId, Fragment, Layout, Lookup, SetId, ViewId};

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub db: &'a dyn Db,
    pub pairing: Pairing,
    pub file: FileId,
}

/// A file as one view resolves it.
#[derive(Clone, Copy)]
pub struct Reading<'a>(&'a Outcome);

/// A file today, on one of the targets that compile it.
pub struct Target<'a> {
    pub leaf: Fragment,
    pub platform: Lookup<'a>,
    pub today: Reading<'a>,
}

#[salsa::tracked]
fn outcome(db: &dyn Db, view: ViewId, file: FileId) -> Outcome {
    let mut outcome = resolve_with_values(db, view, file);
    outcome.sites.sort_by_key(|site| site.span.start);
    outcome.values.sort_by_key(|value| value.span.start);
    outcome.lowerings.sort_by_key(|(span, _)| span.start);
    outcome
}

/// The compilations of a set, each by its fragment for that set and its leaf.
pub fn pairings(layout: &Layout, set: SetId) -> impl Iterator<Item = Pairing> {
    layout.compilations.iter().filter_map(move |compilation| {
        let fragment = *compilation.fragments.iter().find(|fragment| fragment.set == set)?;
        Some(Pairing { fragment, leaf: compilation.fragments[0] })
    })
}

pub fn is_subtype(view: &Lookup<'_>, sub: Type, sup: Type) -> bool {
    Solver::new(&Lookup::new(view.db, view.id)).is_subtype(view.expand(sub), view.expand(sup))
}

impl<'a> Site<'a> {
    pub fn on_any_target(db: &'a dyn Db, file: FileId) -> Option<Self> {
        let layout = Layout::of(db);
        Some(Self { db, file, pairing: pairings(layout, layout[file].set).next()? })
    }

    pub(super) fn source(self) -> Source<'a> {
        Source::of(self.db, self.file)
    }

    pub(super) fn set(self) -> SetId {
        self.pairing.fragment.set
    }

    pub(super) fn is_shared(self) -> bool {
        self.set() != self.pairing.leaf.set
    }

    /// What the file sees with the flag.
    pub(super) fn common(self) -> Lookup<'a> {
        Lookup::new(self.db, self.pairing.fragment.separate)
    }

    pub(super) fn platform(self) -> Lookup<'a> {
        Lookup::new(self.db, self.pairing.leaf.today)
    }

    pub(super) fn around(self, span: Span) -> Vec<Node<'a>> {
        around(self.source().ast, span)
    }

    pub(super) fn with_flag(self) -> Reading<'a> {
        Reading(outcome(self.db, self.pairing.fragment.separate, self.file))
    }

    /// That of the change is the first.
    pub(super) fn targets(self) -> Vec<Target<'a>> {
        let target = |Pairing { fragment, leaf }| Target {
            leaf,
            platform: Lookup::new(self.db, leaf.today),
            today: Reading(outcome(self.db, fragment.today, self.file)),
        };
        let mut targets: Vec<Target> = pairings(Layout::of(self.db), self.set()).map(target).collect();
        targets.sort_by_key(|target| target.leaf.set != self.pairing.leaf.set);
        targets
    }

    /// Whether nothing uses the result of the call with this name, today or with the flag.
    pub fn drops_result(self, name: Span) -> bool {
        let call =
            self.around(name).last().and_then(|node| node.expr()).filter(|it| matches!(it.kind, ExprKind::Call(_)));
        let views = [self.pairing.fragment.today, self.pairing.fragment.separate];
        let value = |view| Reading(outcome(self.db, view, self.file)).value(call?.span);
        views.into_iter().all(|view| value(view).is_some_and(|value| value.is_dropped))
    }

    /// Whether any compilation of the file fails on a warning.
    pub(super) fn minds_warnings(self) -> bool {
        let layout = Layout::of(self.db);
        let views =
            pairings(layout, self.set()).map(|it| it.fragment.today).chain(layout.metadata.get(&self.set()).copied());
        views.into_iter().any(|view| layout[view].settings.warnings.can_fail())
    }

    pub(super) fn names<'n>(self, common: &'n Lookup<'a>, targets: &'n [Target<'a>]) -> Names<'n, 'a> {
        Names::new(common, self.file).on(targets.iter().map(|target| &target.platform))
    }
}

impl<'a> Reading<'a> {
    pub fn sites_in(self, span: Span) -> &'a [resolve::Site] {
        span.starting_in(&self.0.sites, |site| site.span)
    }

    pub fn facts_at(self, name: Span) -> impl Iterator<Item = &'a Fact> {
        self.sites_in(name.first()).iter().map(|site| &site.fact)
    }

    pub fn values_in(self, span: Span) -> &'a [Evaluated] {
        span.starting_in(&self.0.values, |value| value.span)
    }

    pub fn value(self, expr: Span) -> Option<Evaluated> {
        self.values_in(expr.first()).iter().rfind(|value| value.span == expr).copied()
    }

    pub fn lowerings(self, span: Span) -> impl Iterator<Item = Lowering> {
        let here = span.first().starting_in(&self.0.lowerings, |(own, _)| *own);
        here.iter().filter(move |(own, _)| *own == span).map(|(_, lowering)| *lowering)
    }
}
