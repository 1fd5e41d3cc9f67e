//! Tries each proposed fix on a copy of the project in memory, and keeps those that do what they should.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Checker;
use crate::finding::{Code, Finding, Report};
use crate::fix::{self, FileChange, Fix};

pub struct Fixes {
    pub changes: Vec<FileChange>,
    /// What each fix that was kept does.
    pub applied: Vec<String>,
    /// The same for those that did not pass the second check.
    pub rejected: Vec<String>,
}

/// What a fix must not make worse. Positions move, so they are left out.
struct State {
    findings: BTreeMap<(String, Code, String, String), usize>,
    unresolved: usize,
    unchecked: usize,
    /// Today's callees, by file and target.
    calls: BTreeMap<(String, String), Vec<String>>,
}

impl Checker {
    /// Fixes the findings of `report`, which may have been filtered.
    pub fn fixes(&self, report: &Report) -> Fixes {
        let is_wanted =
            |own: &Finding| report.findings.iter().any(|it| (&it.location, it.code) == (&own.location, own.code));
        let (complete, proposals) = self.check_and_propose(&|_, _| {});
        let proposals = complete.findings.iter().zip(proposals).filter(|(finding, _)| is_wanted(finding));
        let proposals: Vec<Fix> = proposals.filter_map(|(_, fix)| fix).unique().collect();
        let mut fixes = Fixes { changes: Vec::new(), applied: Vec::new(), rejected: Vec::new() };
        if proposals.is_empty() {
            return fixes;
        }
        let (mut kept, mut state) = (Vec::new(), self.state(&complete));
        for fix in &proposals {
            let changes = fix::apply(kept.iter().copied().chain([fix]), |path| self.text_of(path));
            let trial = changes.map(|changes| {
                let checker = Self::with_texts(
                    self.project.clone(),
                    &changes.iter().map(|it| (it.path.clone(), it.after())).collect(),
                );
                (checker.state(&checker.check(&|_, _| {})), changes)
            });
            match trial {
                Some((after, changes)) if after.improves_on(&state, fix) => {
                    fixes.applied.push(fix.summary.clone());
                    kept.push(fix);
                    (state, fixes.changes) = (after, changes);
                }
                // An earlier fix has already ended its findings.
                Some((after, _)) if after.findings == state.findings && !kept.is_empty() => {}
                _ => fixes.rejected.push(fix.summary.clone()),
            }
        }
        fixes
    }

    fn text_of(&self, path: &str) -> Option<String> {
        let file = self.layout().files.iter().find(|file| file.input.path(&self.db) == path)?;
        Some(file.input.text(&self.db).to_string())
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
        let mut calls: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for target in self.layout().compilations.iter().map(|compilation| &compilation.target).unique() {
            for row in
                self.rows(target, true, true).rows.into_iter().filter(|row| row.kind == "call" || row.kind == "reified")
            {
                calls.entry((row.path, target.clone())).or_default().push(row.value);
            }
        }
        State { findings, unresolved: report.unknowns.len(), unchecked: report.unchecked.len(), calls }
    }
}

impl State {
    fn improves_on(&self, before: &Self, fix: &Fix) -> bool {
        let is_edited = |path: &String| fix.replaces_call && fix.edits.iter().any(|edit| edit.path == *path);
        self.findings != before.findings
            && self.findings.iter().all(|(key, count)| before.findings.get(key).is_some_and(|earlier| count <= earlier))
            && self.unresolved <= before.unresolved
            && self.unchecked <= before.unchecked
            && before.calls.iter().all(|(key, calls)| is_edited(&key.0) || self.calls.get(key) == Some(calls))
    }
}
