//! Platform code sees the same libraries with the flag, and can fail all the same. Since Kotlin 2.5 the classes that it
//! looks up are paired, and its types get a check of their own. Before, it can meet a defect in shared tests' classes.

use super::Checker;
use super::jobs::{Job, Role};
use crate::compare::{Lookups, lookups};
use crate::kotlin::Rule;
use crate::resolve::resolve_file;
use crate::syntax::ast::Span;
use crate::view::{Compilation, Db, FileId, Lookup, View, ViewId};

/// A leaf's file with the flag.
#[derive(Debug, PartialEq, Eq)]
pub struct Survey {
    pub lookups: Lookups,
    /// Only then can comparing it find a new error.
    pub has_problems: bool,
    /// From where on the lookups may be incomplete, if they count.
    pub first_unknown: Option<Span>,
}

/// The survey is absent if it panicked.
pub type Surveyed<'c> = (Job<'c>, Option<&'c Survey>);

#[salsa::tracked]
pub fn survey(db: &dyn Db, view: ViewId, file: FileId) -> Survey {
    let outcome = resolve_file(db, view, file);
    let lookup = Lookup::new(db, view);
    let is_paired = lookup.view.settings.compiler.has(Rule::DeepPairing);
    let unresolved = outcome.problems.iter().filter(|it| it.code.is_unresolved()).map(|it| it.span);
    Survey {
        lookups: if is_paired { lookups(&lookup, file, &outcome) } else { Lookups::default() },
        has_problems: !outcome.problems.is_empty(),
        first_unknown: unresolved
            .chain(outcome.unknowns.iter().map(|it| it.span))
            .min_by_key(|it| it.start)
            .filter(|_| is_paired),
    }
}

impl Checker {
    pub(super) fn survey_leaves<'c>(
        &'c self,
        switching: impl IntoIterator<Item = &'c Compilation>,
    ) -> Vec<Surveyed<'c>> {
        let can_fail = |view: &View| {
            let is_test = view.friend_sets.len() > view.own_sets.len();
            view.settings.compiler.has(Rule::DeepPairing)
                || (is_test && view.settings.compiler.has(Rule::FailsOnInheritedInternals))
        };
        let jobs = self
            .jobs(switching, |fragment, role| role == Role::Bystander && can_fail(&self.layout()[fragment.separate]));
        let ran = self.in_parallel(&jobs, |db, job| _ = survey(db, job.fragment.separate, job.file));
        let surveyed =
            |(job, ran): (Job<'c>, Option<()>)| (job, ran.map(|()| survey(&self.db, job.fragment.separate, job.file)));
        jobs.into_iter().zip(ran).map(surveyed).collect()
    }
}
