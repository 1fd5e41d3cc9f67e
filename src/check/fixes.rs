//! Tries each proposed fix in memory, and keeps those that do what they should.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Checker;
use super::facts::calls_digest;
use crate::finding::{Code, Finding, Repair, Report};
use crate::fix::{self, FileChange, Fix};

pub struct Fixes {
    pub changes: Vec<FileChange>,
    /// What each fix that was kept does.
    pub applied: Vec<Repair>,
    /// The same for those that did not pass the second check.
    pub rejected: Vec<Repair>,
}

/// What a fix must not make worse. Positions move, so they are left out.
struct State {
    findings: BTreeMap<(String, Code, String, String), usize>,
    unresolved: usize,
    unchecked: usize,
    /// Today's callees, by file and target.
    calls: BTreeMap<(String, String), Option<u64>>,
}

impl Checker {
    /// The checker must be live, and ends as it began.
    pub fn fixes(&mut self, wanted: &[Finding]) -> Fixes {
        let wanted: FxHashSet<_> =
            wanted.iter().map(|it| (&it.location.path, it.location.range.start, it.code)).collect();
        let is_wanted = |own: &Finding| wanted.contains(&(&own.location.path, own.location.range.start, own.code));
        let (complete, proposals) = self.check_and_propose();
        let proposals = complete.findings.iter().zip(proposals).filter(|(finding, _)| is_wanted(finding));
        let proposals: Vec<Fix> = proposals.filter_map(|(_, fix)| fix).unique().collect();
        let mut fixes = Fixes { changes: Vec::new(), applied: Vec::new(), rejected: Vec::new() };
        if proposals.is_empty() {
            return fixes;
        }
        let (mut kept, mut state) = (Vec::new(), self.state(&complete));
        let unsaved = self.unsaved().clone();
        let edited =
            proposals.iter().flat_map(|fix| &fix.edits).map(|edit| (edit.path.as_str(), self.text_of(&edit.path)));
        let originals: BTreeMap<_, _> = edited.collect();
        for fix in &proposals {
            let changes =
                fix::apply(kept.iter().copied().chain([fix]), |path| originals[path].as_deref().map(str::to_owned));
            let trial = changes.map(|changes| {
                let fixed = changes.iter().map(|it| (it.path.clone(), it.after().into()));
                self.set_unsaved(unsaved.clone().into_iter().chain(fixed).collect());
                (self.state(&self.check()), changes)
            });
            match trial {
                Some((after, changes)) if after.improves_on(&state, fix) => {
                    fixes.applied.push(fix.repair.clone());
                    kept.push(fix);
                    (state, fixes.changes) = (after, changes);
                }
                // An earlier fix has already ended its findings.
                Some((after, _)) if after.findings == state.findings && !kept.is_empty() => {}
                _ => fixes.rejected.push(fix.repair.clone()),
            }
        }
        self.set_unsaved(unsaved);
        fixes
    }

    fn state(&self, report: &Report) -> State {
        let mut findings = BTreeMap::new();
        for finding in report.findings.iter().filter(|finding| finding.code != Code::FixedError) {
            for target in &finding.targets {
                *findings
                    .entry((finding.location.path.clone(), finding.code, finding.enclosing.clone(), target.clone()))
                    .or_default() += 1;
            }
        }
        let jobs = self.jobs(&self.layout().compilations, |_, _| true);
        let digests =
            self.in_parallel(&jobs, |db, job| calls_digest(db, job.file, job.fragment.today, job.leaf().today));
        let keys =
            jobs.iter().map(|job| (self.layout()[job.file].input.path(&self.db).clone(), job.target().to_owned()));
        let calls = keys.zip(digests).collect();
        State { findings, unresolved: report.unknowns.len(), unchecked: report.unchecked.len(), calls }
    }
}

impl State {
    fn improves_on(&self, before: &Self, fix: &Fix) -> bool {
        let is_edited = |path: &String| fix.replaces_call() && fix.edits.iter().any(|edit| edit.path == *path);
        self.findings != before.findings
            && self.findings.iter().all(|(key, count)| before.findings.get(key).is_some_and(|earlier| count <= earlier))
            && self.unresolved <= before.unresolved
            && self.unchecked <= before.unchecked
            && before.calls.iter().all(|(key, calls)| is_edited(&key.0) || self.calls.get(key) == Some(calls))
    }
}
