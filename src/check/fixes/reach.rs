//! The files whose meaning a batch can change, so that a trial resolves no others.

use std::collections::BTreeMap;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::batch::Batch;
use super::limits::Holders;
use crate::check::Checker;
use crate::check::jobs::Job;
use crate::fix::{Meanings, Stage, meanings_of};
use crate::name::Name;
use crate::syntax::ast::{Body, Decl, DeclKind};
use crate::view::{Fragment, Provider, SetId, SourceFile, ViewId, syntax};

/// By path, and then by today's view of the target. They are absent where resolving panicked.
pub type MeaningsByPath = BTreeMap<String, BTreeMap<ViewId, Option<Arc<Meanings>>>>;

/// The functions that code can call without naming them, besides those that end in `Assign` or start with `component`.
const CONVENTIONS: &str = "unaryPlus unaryMinus not inc dec plus minus times div rem rangeTo rangeUntil contains get set \
                           invoke equals compareTo iterator next hasNext getValue setValue provideDelegate";

pub struct Reach {
    paths: FxHashSet<String>,
    edited: FxHashSet<SetId>,
}

impl Reach {
    /// The files that the batch edits, and those that see them and have one of its names in their text.
    pub fn of(checker: &Checker, holders: &Holders, batch: &Batch, stage: Stage) -> Self {
        let fixes = || batch.proposals.iter().map(|proposal| &proposal.fix);
        let paths: FxHashSet<String> = fixes().flat_map(|fix| fix.paths()).cloned().collect();
        let edited = paths.iter().flat_map(|path| holders.of(&checker.absolute(path)).collect_vec()).collect();
        let mut reach = Self { paths, edited };
        let (db, layout) = (&checker.db, checker.layout());
        let seeing = reach.jobs(checker).into_iter().map(|job| layout[job.file].input).unique().collect_vec();
        let mut names: FxHashSet<Name> = fixes().flat_map(|fix| &fix.names).copied().collect();
        let mut fresh = names.iter().copied().collect_vec();
        while !fresh.is_empty() {
            let search = AhoCorasick::new(fresh.iter().map(|name| name.as_str())).ok();
            let search = search.filter(|_| !fresh.iter().any(|name| is_convention(name)));
            let mentions = |text: &str| search.as_ref().is_none_or(|search| search.is_match(text));
            let naming = seeing.iter().filter(|file| mentions(file.text(db))).collect_vec();
            reach.paths.extend(naming.iter().map(|file| file.path(db).clone()));
            // A type that is written down may be new to some targets, and spreads by inference.
            let inferred = |file: &&SourceFile| {
                let text = |decl: &Decl| &file.text(db)[decl.span.start as usize..decl.span.end as usize];
                let decls = syntax(db, **file).decls.iter();
                decls
                    .filter(|decl| has_inferred_type(decl) && mentions(text(decl)))
                    .map(|it| it.name.name)
                    .collect_vec()
            };
            let spreading = naming.iter().filter(|_| stage == Stage::Types).flat_map(inferred);
            fresh = spreading.filter(|name| names.insert(*name)).collect();
        }
        reach
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.paths.iter()
    }

    /// Of the texts that the checker has now.
    pub fn meanings(&self, checker: &Checker) -> MeaningsByPath {
        let path_of = |job: &Job| checker.layout()[job.file].input.path(&checker.db);
        let mut jobs = self.jobs(checker);
        jobs.retain(|job| self.paths.contains(path_of(job)));
        let read =
            checker.in_parallel(&jobs, |db, job| meanings_of(db, job.file, job.fragment.today, job.leaf().today));
        let mut by_path = MeaningsByPath::new();
        for (job, own) in jobs.iter().zip(read) {
            by_path.entry(path_of(job).clone()).or_default().insert(job.leaf().today, own);
        }
        by_path
    }

    /// Those of the source sets that see an edited one.
    fn jobs<'c>(&self, checker: &'c Checker) -> Vec<Job<'c>> {
        let layout = checker.layout();
        let is_edited = |it: &Provider| matches!(it, Provider::Sources { set, .. } if self.edited.contains(set));
        let sees = |fragment: Fragment| layout[fragment.today].providers.iter().any(is_edited);
        checker.jobs(layout.compilations.iter().chain(&layout.followers), |fragment, _| sees(fragment))
    }
}

fn is_convention(name: &str) -> bool {
    name.starts_with("component") || name.ends_with("Assign") || CONVENTIONS.split(' ').contains(&name)
}

fn has_inferred_type(decl: &Decl) -> bool {
    match &decl.kind {
        DeclKind::Function(function) => function.returns.is_none() && matches!(function.body, Some(Body::Expr(_))),
        DeclKind::Property(property) => property.ty.is_none() && property.constructor_param.is_none(),
        _ => false,
    }
}
