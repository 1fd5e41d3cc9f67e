//! What a fix must not make worse.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::check::{Checker, Done};
use crate::compare::{Change, Difference, Pairing};
use crate::diagnostic::Diagnostic;
use crate::finding::{Code, Report, Severity, Unchecked};
use crate::fix::{Meanings, Site, is_needed, meanings_of};
use crate::view::{Db, FileId, ViewId};

#[derive(Clone)]
pub struct State {
    pub findings: Vec<Found>,
    pub unchecked: Vec<Unchecked>,
    /// By path, and then by today's view of the target. They are absent where resolving panicked.
    pub meanings: BTreeMap<String, BTreeMap<ViewId, Option<Arc<Meanings>>>>,
}

#[derive(Clone)]
pub struct Found {
    pub path: String,
    pub offset: u32,
    pub code: Code,
    pub diagnostic: Option<Diagnostic>,
    /// Those of a silent change.
    pub symbols: String,
    pub severity: Severity,
    pub targets: usize,
    /// The change on one of its targets, by its index. A class that does not pair has none.
    source: Option<(FileId, Pairing, Arc<Difference>, usize)>,
    /// Any compilation of its file.
    place: Option<(FileId, Pairing)>,
}

impl State {
    pub fn of(checker: &Checker) -> Self {
        checker.run(&|_, _| true, |report, done| Self::new(checker, report, done)).expect("nothing stops it")
    }

    fn new(checker: &Checker, report: Report, done: &[Done<'_>]) -> Self {
        let layout = checker.layout();
        let path_of = |file: FileId| layout[file].input.path(&checker.db).as_str();
        let (mut sources, mut places) = (FxHashMap::default(), FxHashMap::default());
        for (job, judgement) in done {
            places.entry(path_of(job.file)).or_insert((job.file, job.pairing()));
            let Some(judgement) = judgement else { continue };
            for (index, (change, verdict)) in judgement.difference.changes.iter().zip(&judgement.verdicts).enumerate() {
                let key = (path_of(job.file), change.span.start, change.code, &change.identity, verdict.severity);
                sources.entry(key).or_insert_with(|| (job.file, job.pairing(), judgement.difference.clone(), index));
            }
        }
        let findings = report.findings.iter().filter(|finding| finding.code != Code::FixedError).map(|finding| {
            let (path, offset) = (&finding.location.path, finding.location.range.start as u32);
            let symbols = if finding.diagnostic.is_some() { String::new() } else { finding.cause.symbols.clone() };
            Found {
                source: sources.get(&(path.as_str(), offset, finding.code, &symbols, finding.severity)).cloned(),
                place: places.get(path.as_str()).copied(),
                path: path.clone(),
                offset,
                code: finding.code,
                diagnostic: finding.diagnostic,
                symbols,
                severity: finding.severity,
                targets: finding.targets.len(),
            }
        });
        let jobs = checker.jobs(layout.compilations.iter().chain(&layout.followers), |_, _| true);
        let read =
            checker.in_parallel(&jobs, |db, job| meanings_of(db, job.file, job.fragment.today, job.leaf().today));
        let mut by_path = BTreeMap::<String, BTreeMap<_, _>>::new();
        for (job, own) in jobs.iter().zip(read) {
            by_path.entry(path_of(job.file).to_owned()).or_default().insert(job.leaf().today, own);
        }
        Self { findings: findings.collect(), unchecked: report.unchecked, meanings: by_path }
    }
}

impl Found {
    pub fn needs_fix(&self) -> bool {
        is_needed(self.code, self.severity)
    }

    pub fn site<'a>(&self, db: &'a dyn Db) -> Option<Site<'a>> {
        let (file, pairing) = self.source.as_ref().map(|(file, pairing, ..)| (*file, *pairing)).or(self.place)?;
        Some(Site { db, pairing, file })
    }

    pub fn change(&self) -> Option<&Change> {
        self.source.as_ref().map(|(.., difference, index)| &difference.changes[*index])
    }
}
