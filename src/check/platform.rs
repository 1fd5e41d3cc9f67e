//! Platform code sees the same libraries with the flag. Since Kotlin 2.5 it can fail all the same: the classes that it
//! looks up are paired, and its types get a check of their own.

use super::Checker;
use super::jobs::{Job, Role};
use crate::compare::{Lookups, lookups};
use crate::kotlin::Rule;
use crate::resolve::resolve_file;
use crate::view::{Compilation, Db, FileId, Lookup, ViewId};

/// A leaf's file with the flag.
#[derive(Debug, PartialEq, Eq)]
pub struct Survey {
    pub lookups: Lookups,
    /// Only then can comparing it find a new error.
    pub has_problems: bool,
}

/// The survey is absent if it panicked.
pub type Surveyed<'c> = (Job<'c>, Option<&'c Survey>);

#[salsa::tracked]
fn survey(db: &dyn Db, view: ViewId, file: FileId) -> Survey {
    let outcome = resolve_file(db, view, file);
    Survey { lookups: lookups(&Lookup::new(db, view), file, &outcome), has_problems: !outcome.problems.is_empty() }
}

impl Checker {
    pub(super) fn survey_leaves<'c>(
        &'c self,
        switching: impl IntoIterator<Item = &'c Compilation>,
    ) -> Vec<Surveyed<'c>> {
        let is_deep = |view: ViewId| self.layout()[view].settings.compiler.has(Rule::DeepPairing);
        let jobs = self.jobs(switching, |fragment, role| role == Role::Bystander && is_deep(fragment.separate));
        let ran = self.in_parallel(&jobs, |db, job| _ = survey(db, job.fragment.separate, job.file));
        let surveyed =
            |(job, ran): (Job<'c>, Option<()>)| (job, ran.map(|()| survey(&self.db, job.fragment.separate, job.file)));
        jobs.into_iter().zip(ran).map(surveyed).collect()
    }
}
