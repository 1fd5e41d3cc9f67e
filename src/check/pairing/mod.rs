//! With the flag, the compiler pairs the common library classes that it looks up with the platform's, and fails without
//! naming a place if a pair differs. This finds those pairs, and the first use that reaches each.

mod blame;
mod compatibility;
mod defects;
mod matcher;
mod outline;
mod reach;
mod rejection;

use std::sync::Arc;

use itertools::Itertools;

use self::reach::Seed;
use self::rejection::{Rejection, rejections};
use super::faults::State;
use super::jobs::{Job, Role};
use super::judge::{Verdict, judge_file};
use super::platform::{Surveyed, survey};
use super::{Checker, Done};
use crate::compare::{Change, Doubt, Lookups, Mention, Pairing};
use crate::finding::{Mismatch, Why};
use crate::name::ClassId;
use crate::syntax::ast::Span;
use crate::view::{Compilation, Db, FileId, ViewId};

/// What fails a compilation, at a place in the job's file.
pub enum Failure {
    Sure(Box<(Change, Verdict)>),
    Possible(Doubt),
    /// Looking for it panicked.
    Unknown,
}

/// The files of one compilation, each with the query that has its lookups, and those lookups.
type Files<'c> = Vec<(Job<'c>, Query, &'c Lookups)>;

/// Where a file's lookups come from. Salsa keeps every key for ever, so a key may not hold what an edit changes.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Query {
    /// With all the pairings in which the file is judged, and the index of this one.
    Shared(FileId, Arc<[Pairing]>, usize),
    Platform(FileId, ViewId),
}

impl Checker {
    /// `shared` has the shared files of the compilations that get the flag, and `platform` their leaves' files.
    pub(super) fn pairing_failures<'c>(
        &'c self,
        shared: &[Done<'c>],
        platform: &[Surveyed<'c>],
    ) -> Vec<(Job<'c>, Failure)> {
        let shared = shared.chunk_by(|(left, _), (right, _)| left.file == right.file).flat_map(|of_file| {
            let pairings: Arc<[Pairing]> = of_file.iter().map(|(job, _)| job.pairing()).collect();
            of_file.iter().enumerate().filter(|(_, (job, _))| job.role == Role::Shared).filter_map(
                move |(index, (job, judgement))| {
                    Some((*job, Query::Shared(job.file, pairings.clone(), index), &(*judgement)?.difference.lookups))
                },
            )
        });
        let surveys = platform;
        let platform = platform.iter().filter_map(|(job, survey)| {
            Some((*job, Query::Platform(job.file, job.fragment.separate), &(*survey)?.lookups))
        });
        let mut failures = Vec::new();
        let mut by_leaf = shared.chain(platform).into_group_map_by(|(job, ..)| job.leaf());
        let mut all: Vec<Files<'c>> =
            self.layout().compilations.iter().filter_map(|it| by_leaf.remove(&it.fragments[0])).collect();
        for files in &mut all {
            files.sort_by_key(|(job, ..)| (job.role != Role::Shared, self.layout()[job.file].input.path(&self.db)));
        }
        for (files, found) in
            all.iter().zip(self.in_parallel(&all, |db, files: &Files<'c>| placed_rejections(db, files)))
        {
            let Some(mut found) = found else {
                failures.push((files[0].0, Failure::Unknown));
                continue;
            };
            let compilation = files[0].0.compilation;
            if !found.is_empty() && self.condition(compilation).state == State::Partial {
                let (suspects, leaf) = (self.suspects(compilation), compilation.fragments[0].separate);
                found.retain(|(_, _, rejection)| !rejection.may_follow_from(&self.db, leaf, &suspects));
            }
            // What surely fails is mended first.
            if found.iter().all(|(.., rejection)| rejection.doubt().is_some()) {
                let doubts = found.iter().filter_map(|(job, span, it)| Some((*job, *span, it.doubt()?)));
                let doubts = doubts.chain(self.hidden_pairs(compilation, surveys));
                failures.extend(doubts.map(|(job, span, why)| (job, self.possible_failure(&job, span, why))));
            }
            found.retain(|(.., rejection)| rejection.doubt().is_none());
            let described = found.iter().map(|(job, span, it)| (*job, self.describe_rejection(job, *span, it)));
            let distinct = described
                .unique_by(|(job, (change, verdict))| (job.file, change.span.start, verdict.cause.symbols.clone()));
            failures.extend(distinct.map(|(job, described)| (job, Failure::Sure(described.into()))));
        }
        failures
    }

    /// Where shared code sees the JDK, even `x + 1` in platform code can fail. So can a name there that we cannot resolve.
    fn hidden_pairs<'c>(&self, compilation: &Compilation, surveys: &[Surveyed<'c>]) -> Option<(Job<'c>, Span, Why)> {
        let sees_jdk = compilation.fragments[1..].iter().any(|it| self.layout()[it.separate].jdk.is_some());
        let mut own = surveys.iter().filter(|(job, _)| sees_jdk && job.leaf() == compilation.fragments[0]);
        own.find_map(|(job, survey)| Some((*job, (*survey)?.first_unknown?, Why::HidesPairs)))
    }

    fn possible_failure(&self, job: &Job, span: Span, why: Why) -> Failure {
        let text = self.layout()[job.file].input.text(&self.db);
        Failure::Possible(Doubt::signalled(text, span, why))
    }
}

/// Those that fail once the code of `view` uses all these classes. What it lacks depends on its other dependencies.
pub fn unpaired(db: &dyn Db, views: &[ViewId], view: ViewId, classes: &[ClassId]) -> Vec<(ClassId, Mismatch)> {
    let mentions = classes.iter().flat_map(|id| [Mention::Named(*id), Mention::Typed(*id), Mention::Receiver(*id)]);
    let found = rejections(db, views, &mentions.map(|mention| (view, mention)).collect_vec());
    let is_lack = |it: &Mismatch| matches!(it, Mismatch::HiddenSupertype { .. } | Mismatch::HiddenTarget { .. });
    found
        .iter()
        .filter(|it| !matches!(it.doubt(), Some(Why::OtherVersion(_))))
        .map(|it| (it.class, it.fault.difference()))
        .filter(|(_, it)| !is_lack(it))
        .collect()
}

fn placed_rejections<'c>(db: &dyn Db, files: &Files<'c>) -> Vec<(Job<'c>, Span, Rejection)> {
    let views = files[0].0.compilation.fragments.iter().map(|it| it.separate).collect();
    let queries = files.iter().map(|(_, query, _)| query.clone()).collect();
    let placed = |rejection: &Rejection| {
        let (view, mention) = rejection.seed;
        files.iter().filter(|(job, ..)| job.fragment.separate == view).find_map(|(job, _, lookups)| {
            let (span, _) = lookups.iter().find(|(_, own)| *own == mention)?;
            Some((*job, *span, rejection.clone()))
        })
    };
    rejected(db, views, queries).iter().map(|it| placed(it).expect("each seed is a file's lookup")).collect()
}

#[salsa::tracked]
fn rejected(db: &dyn Db, views: Vec<ViewId>, queries: Arc<[Query]>) -> Vec<Rejection> {
    rejections(db, &views, seeds(db, views[0], queries))
}

/// They have no positions, so most edits leave them as they are, and nothing is paired again.
#[salsa::tracked]
fn seeds(db: &dyn Db, _leaf: ViewId, queries: Arc<[Query]>) -> Vec<Seed> {
    let of_file = |query: &Query| {
        let (view, lookups) = match query {
            Query::Shared(file, pairings, index) => {
                let judgement = &judge_file(db, *file, pairings.to_vec())[*index];
                (pairings[*index].fragment.separate, &judgement.difference.lookups)
            }
            Query::Platform(file, view) => (*view, &survey(db, *view, *file).lookups),
        };
        lookups.iter().map(move |(_, mention)| (view, *mention))
    };
    queries.iter().flat_map(of_file).unique().collect()
}
