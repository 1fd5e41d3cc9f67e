//! With the flag, the compiler pairs the common library classes that it looks up with the platform's, and fails without
//! naming a place if a pair differs. This finds those pairs, and the first use that reaches each.

mod defects;
mod matcher;
mod outline;
mod reach;
mod rejection;
mod wording;

use itertools::Itertools;

use self::reach::Seed;
use self::rejection::{Rejection, rejections};
use super::jobs::{Job, Role};
use super::judge::Verdict;
use super::platform::Surveyed;
use super::{Checker, Done};
use crate::compare::{Change, Lookups};
use crate::syntax::ast::Span;
use crate::view::Db;

/// What fails a compilation, at a place in the job's file. It is absent if looking for it panicked.
pub type Failure<'c> = (Job<'c>, Option<(Change, Verdict)>);

/// The files of one compilation, with what each looks up.
type Files<'c> = Vec<(Job<'c>, &'c Lookups)>;

impl Checker {
    /// `shared` has the shared files of the compilations that get the flag, and `platform` their leaves' files.
    pub(super) fn pairing_failures<'c>(&'c self, shared: &[Done<'c>], platform: &[Surveyed<'c>]) -> Vec<Failure<'c>> {
        let shared = shared.iter().filter(|(job, _)| job.role == Role::Shared);
        let shared = shared.filter_map(|(job, judgement)| Some((*job, &(*judgement)?.difference.lookups)));
        let platform = platform.iter().filter_map(|(job, survey)| Some((*job, &(*survey)?.lookups)));
        let mut failures: Vec<Failure> = Vec::new();
        let mut by_leaf = shared.chain(platform).into_group_map_by(|(job, _)| job.leaf());
        let mut all: Vec<Files<'c>> =
            self.layout().compilations.iter().filter_map(|it| by_leaf.remove(&it.fragments[0])).collect();
        for files in &mut all {
            files.sort_by_key(|(job, _)| (job.role != Role::Shared, self.layout()[job.file].input.path(&self.db)));
        }
        for (files, found) in
            all.iter().zip(self.in_parallel(&all, |db, files: &Files<'c>| placed_rejections(db, files)))
        {
            let Some(found) = found else {
                failures.push((files[0].0, None));
                continue;
            };
            let described = found.iter().map(|(job, span, it)| (*job, self.describe_rejection(job, *span, it)));
            let distinct = described
                .unique_by(|(job, (change, verdict))| (job.file, change.span.start, verdict.cause.symbols.clone()));
            failures.extend(distinct.map(|(job, described)| (job, Some(described))));
        }
        failures
    }
}

fn placed_rejections<'c>(db: &dyn Db, files: &Files<'c>) -> Vec<(Job<'c>, Span, Rejection)> {
    let mentions = files.iter().flat_map(|(job, lookups)| {
        lookups.iter().map(move |(span, mention)| ((job.fragment.separate, *mention), (job, *span)))
    });
    let (seeds, places): (Vec<Seed>, Vec<(&Job<'c>, Span)>) = mentions.unique_by(|(seed, _)| *seed).unzip();
    let views = files[0].0.compilation.fragments.iter().map(|it| it.separate).collect();
    rejections(db, views, seeds).iter().map(|it| (*places[it.seed].0, places[it.seed].1, it.clone())).collect()
}
