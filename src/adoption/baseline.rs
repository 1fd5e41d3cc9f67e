//! The findings and unchecked entries that a team knows of, keyed so that they survive edits around them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::reach::{is_left_out, may_be_hidden};
use super::subjects::subject_of;
use super::{FileError, Versioned};
use crate::diagnostic::AdvisoryCode;
use crate::finding::{Advisory, BaselineEntry, Code, Finding, Remark, Report, Severity, Unchecked};

const VERSION: u64 = 1;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u64,
    #[serde(default)]
    findings: Vec<Known>,
    #[serde(default)]
    unchecked: Vec<KnownUnchecked>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Known {
    code: Code,
    path: String,
    enclosing: String,
    symbols: String,
    module: String,
    severity: Severity,
    count: usize,
    /// The sites on each target. A list of names would miss that one of two sites spreads to the other's target.
    targets: BTreeMap<String, usize>,
}

type Key<'k> = (&'k str, &'k str, Code, &'k str);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownUnchecked {
    code: String,
    module: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    subject: String,
    count: usize,
}

type UncheckedKey = (String, String, Option<String>, String);

impl Default for Baseline {
    fn default() -> Self {
        Self { version: VERSION, findings: Vec::new(), unchecked: Vec::new() }
    }
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        super::read(path, Self::parse)
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        serde_json::from_str::<Versioned>(text).map_err(|error| error.to_string())?.check(VERSION)?;
        let baseline: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        // A merge of two branches can leave one, and either count may be the right one.
        let findings = baseline.findings.iter().duplicates_by(|known| known.key()).map(Known::entry);
        let unchecked = baseline.unchecked.iter().duplicates_by(|known| known.key()).map(KnownUnchecked::entry);
        let repeated = findings.chain(unchecked).next();
        repeated.map_or(Ok(baseline), |entry| Err(format!("it has two entries for {entry}")))
    }

    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        let json = serde_json::to_string_pretty(self).expect("all keys are strings");
        crate::atomic::write(path, |file| file.write_all(format!("{json}\n").as_bytes()))
            .map_err(|cause| FileError::new(path, cause))
    }

    /// The numbers of findings and of unchecked entries that it accepts.
    pub fn counts(&self) -> (usize, usize) {
        (self.findings.iter().map(|known| known.count).sum(), self.unchecked.iter().map(|known| known.count).sum())
    }

    /// Accepts what is known, and names the entries that are stale. If an entry's sites have grown, none of them is
    /// accepted: nothing tells which is the new one.
    pub fn apply(&self, report: &mut Report) {
        let (found, found_unchecked) = (tally(&report.findings), tally_unchecked(&report.unchecked));
        let (found, known) = (by_key(&found), by_key(&self.findings));
        let stale = self.findings.iter().filter_map(|known| known.staleness(found.get(&known.key()).copied(), report));
        let stale_unchecked = (self.unchecked.iter().filter(|known| !known.is_left_out(report)))
            .filter_map(|known| known.staleness(found_unchecked.get(&known.key()).copied().unwrap_or(0)));
        let advisories = stale.chain(stale_unchecked).collect_vec();
        report.advisories.extend(advisories);

        report.accepted.findings.extend(report.findings.extract_if(.., |finding| {
            let key = key(finding);
            finding.severity > Severity::Note && known.get(&key).is_some_and(|known| known.covers(found[&key]))
        }));
        let allowed = self.unchecked_counts();
        report.accepted.unchecked.extend(report.unchecked.extract_if(.., |entry| {
            let key = unchecked_key(entry);
            allowed.get(&key).is_some_and(|count| *count >= found_unchecked[&key])
        }));
    }

    /// The baseline that accepts this report's findings, and still those of the parts that were not checked.
    pub fn updated(&self, report: &Report, accept_unchecked: bool) -> Self {
        let hidden = self.findings.iter().filter_map(|known| known.hidden_part(report));
        let entries = tally(&report.findings).into_iter().chain(hidden);
        let allowed = self.unchecked_counts();
        let unchecked = tally_unchecked(&report.unchecked).into_iter().filter_map(|(key, found)| {
            let count = if accept_unchecked { found } else { found.min(*allowed.get(&key)?) };
            let (code, module, target, subject) = key;
            Some(KnownUnchecked { code, module, target, subject, count })
        });
        let left_out = self.unchecked.iter().filter(|known| known.is_left_out(report)).cloned();
        let unchecked = unchecked.chain(left_out).unique_by(KnownUnchecked::key).sorted_by_key(KnownUnchecked::key);
        Self { version: VERSION, findings: merged(entries, usize::max), unchecked: unchecked.collect() }
    }

    fn unchecked_counts(&self) -> BTreeMap<UncheckedKey, usize> {
        self.unchecked.iter().map(|known| (known.key(), known.count)).collect()
    }
}

impl Known {
    fn of(finding: &Finding) -> Self {
        Self {
            code: finding.code,
            path: finding.location.path.clone(),
            enclosing: finding.enclosing.clone(),
            symbols: finding.cause.symbols.clone(),
            module: finding.module.clone(),
            severity: finding.severity,
            count: 1,
            targets: finding.targets.iter().map(|target| (target.clone(), 1)).collect(),
        }
    }

    fn key(&self) -> Key<'_> {
        (&self.path, &self.enclosing, self.code, &self.symbols)
    }

    fn sites_on(&self, target: &str) -> usize {
        self.targets.get(target).copied().unwrap_or(0)
    }

    fn covers(&self, found: &Self) -> bool {
        found.severity <= self.severity
            && found.count <= self.count
            && found.targets.iter().all(|(target, count)| *count <= self.sites_on(target))
    }

    /// The entry with only the targets on which the report could have missed it.
    fn hidden_part(&self, report: &Report) -> Option<Self> {
        let mut part = self.clone();
        part.targets.retain(|target, _| may_be_hidden(report, &self.module, &self.path, target));
        part.count = part.count.min(part.targets.values().sum());
        (!part.targets.is_empty()).then_some(part)
    }

    fn staleness(&self, found: Option<&Self>, report: &Report) -> Option<Advisory> {
        let has_shrunk = |target: &&String| {
            found.map_or(0, |found| found.sites_on(target)) < self.sites_on(target)
                && !may_be_hidden(report, &self.module, &self.path, target)
        };
        let targets = self.targets.keys().filter(has_shrunk).cloned().collect_vec();
        (!targets.is_empty()).then(|| stale(&self.module, self.entry(), found.is_none(), targets))
    }

    fn entry(&self) -> BaselineEntry {
        let Self { code, path, enclosing, symbols, .. } = self.clone();
        BaselineEntry::Finding { code, path, enclosing, symbols }
    }
}

impl KnownUnchecked {
    fn key(&self) -> UncheckedKey {
        (self.code.clone(), self.module.clone(), self.target.clone(), self.subject.clone())
    }

    fn is_left_out(&self, report: &Report) -> bool {
        is_left_out(report, &self.module, self.target.as_deref())
    }

    fn staleness(&self, found: usize) -> Option<Advisory> {
        (found < self.count).then(|| stale(&self.module, self.entry(), found == 0, Vec::new()))
    }

    fn entry(&self) -> BaselineEntry {
        let Self { code, target, subject, .. } = self.clone();
        BaselineEntry::Unchecked { code, target, subject }
    }
}

fn stale(module: &str, entry: BaselineEntry, is_gone: bool, targets: Vec<String>) -> Advisory {
    let message = Remark::Stale { entry, is_gone, targets };
    Advisory { code: AdvisoryCode::StaleBaseline, module: module.to_owned(), library: None, message }
}

fn key(finding: &Finding) -> Key<'_> {
    (&finding.location.path, &finding.enclosing, finding.code, &finding.cause.symbols)
}

fn by_key(entries: &[Known]) -> BTreeMap<Key<'_>, &Known> {
    entries.iter().map(|known| (known.key(), known)).collect()
}

/// Notes fail no run, so they need no entry. One that becomes a warning is then new.
fn tally(findings: &[Finding]) -> Vec<Known> {
    merged(findings.iter().filter(|finding| finding.severity > Severity::Note).map(Known::of), usize::saturating_add)
}

/// One entry for each key, sorted, with counts joined by `join`.
fn merged(entries: impl Iterator<Item = Known>, join: fn(usize, usize) -> usize) -> Vec<Known> {
    let merge = |mut first: Known, second: Known| {
        for (target, count) in second.targets {
            let own = first.targets.entry(target).or_default();
            *own = join(*own, count);
        }
        Known { severity: first.severity.max(second.severity), count: join(first.count, second.count), ..first }
    };
    let entries = entries.sorted_by(|left, right| left.key().cmp(&right.key())).collect_vec();
    let runs = entries.chunk_by(|left, right| left.key() == right.key());
    runs.filter_map(|run| run.iter().cloned().reduce(merge)).collect()
}

fn tally_unchecked(entries: &[Unchecked]) -> BTreeMap<UncheckedKey, usize> {
    entries.iter().map(unchecked_key).counts().into_iter().collect()
}

fn unchecked_key(entry: &Unchecked) -> UncheckedKey {
    (entry.code.to_string(), entry.module.clone(), entry.target.clone(), subject_of(entry))
}
