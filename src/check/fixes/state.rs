//! What a fix must not make worse.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::modules::Modules;
use crate::check::{Checker, Done};
use crate::compare::{Difference, Pairing};
use crate::diagnostic::Diagnostic;
use crate::finding::{Code, Report, Severity, Statement, Unchecked};
use crate::fix::{Site, Trouble, is_needed};
use crate::view::{Db, FileId};

pub struct State {
    pub findings: Vec<Found>,
    pub unchecked: Vec<Unchecked>,
    /// The modules in which the flag changes the type of a declaration.
    spreading: BTreeSet<usize>,
}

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
    /// The class that does not pair.
    unpaired: Option<String>,
    ends_in_build: bool,
    /// Only without a change.
    file: Option<FileId>,
}

impl State {
    pub fn of(checker: &Checker, modules: &Modules) -> Self {
        let conclude = |report, done: &[Done<'_>]| Self::new(checker, report, done);
        checker.run_on(&modules.compilations(checker), &|_, _| true, conclude).expect("nothing stops it")
    }

    pub fn spreads_from(&self, modules: &BTreeSet<usize>) -> bool {
        !self.spreading.is_disjoint(modules)
    }

    fn new(checker: &Checker, report: Report, done: &[Done<'_>]) -> Self {
        let layout = checker.layout();
        let path_of = |file: FileId| layout[file].input.path(&checker.db).as_str();
        let mut sources = FxHashMap::default();
        for (job, judgement) in done {
            let Some(judgement) = judgement else { continue };
            for (index, (change, verdict)) in judgement.difference.changes.iter().zip(&judgement.verdicts).enumerate() {
                let key = (path_of(job.file), change.span.start, change.code, &change.identity, verdict.severity);
                sources.entry(key).or_insert_with(|| (job.file, job.pairing(), judgement.difference.clone(), index));
            }
        }
        let findings = report.findings.iter().filter(|finding| finding.code != Code::FixedError).map(|finding| {
            let (path, offset) = (&finding.location.path, finding.location.range.start as u32);
            let symbols = if finding.diagnostic.is_some() { String::new() } else { finding.cause.symbols.clone() };
            let source = sources.get(&(path.as_str(), offset, finding.code, &symbols, finding.severity)).cloned();
            Found {
                file: source.is_none().then(|| checker.files_at(path).next()).flatten().map(|it| it.id(&checker.db)),
                source,
                unpaired: if let Statement::Unpaired { class } = &finding.message { Some(class.clone()) } else { None },
                ends_in_build: finding.cause.build.is_some(),
                path: path.clone(),
                offset,
                code: finding.code,
                diagnostic: finding.diagnostic,
                symbols,
                severity: finding.severity,
                targets: finding.targets.len(),
            }
        });
        let spreading = done.iter().filter(|(_, judgement)| judgement.is_none_or(|it| it.difference.spreads));
        let spreading = spreading.map(|(job, _)| job.compilation.module).collect();
        Self { findings: findings.collect(), unchecked: report.unchecked, spreading }
    }
}

impl Found {
    pub fn needs_fix(&self) -> bool {
        is_needed(self.code, self.severity)
    }

    pub fn site<'a>(&self, db: &'a dyn Db) -> Option<Site<'a>> {
        match &self.source {
            Some((file, pairing, ..)) => Some(Site { db, pairing: *pairing, file: *file }),
            None => Site::on_any_target(db, self.file?),
        }
    }

    pub fn trouble(&self) -> Trouble<'_> {
        Trouble {
            change: self.source.as_ref().map(|(.., difference, index)| &difference.changes[*index]),
            unpaired: self.unpaired.as_deref(),
            ends_in_build: self.ends_in_build,
            severity: self.severity,
        }
    }
}
