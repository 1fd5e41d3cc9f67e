//! Says how much was checked, so that a short report is not taken for a clean project.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::Options;
use crate::finding::{ModuleSummary, Report, Severity};

#[derive(Serialize)]
pub(super) struct Totals {
    errors: usize,
    warnings: usize,
    notes: usize,
    files: usize,
    lines: usize,
    references: usize,
    resolved: usize,
}

impl Totals {
    pub fn of(report: &Report) -> Self {
        let findings = |severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
        let sum = |field: fn(&ModuleSummary) -> usize| report.summary.modules.iter().map(field).sum();
        Self {
            errors: findings(Severity::Error),
            warnings: findings(Severity::Warning),
            notes: findings(Severity::Note),
            files: sum(|module| module.files),
            lines: sum(|module| module.lines),
            references: sum(|module| module.references),
            resolved: sum(|module| module.resolved),
        }
    }
}

pub(super) fn coverage(report: &Report, options: Options) -> Vec<String> {
    let (summary, totals) = (&report.summary, Totals::of(report));
    let version = summary.kotlin_version.as_ref().map(|version| format!(" (Kotlin {version})")).unwrap_or_default();
    let mut lines = vec![format!("Model: {}{version}", summary.model_origin)];

    let (mut checked, mut not_affected) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for module in &summary.modules {
        match &module.not_affected {
            Some(reason) => not_affected.entry(reason).or_default().push(module.name.as_str()),
            None if module.targets.is_empty() => {}
            None => checked.push(module),
        }
    }
    if !checked.is_empty() {
        lines.push(format!(
            "Checked: {} and {} of shared code in {}, on {}",
            counted(totals.files, "file"),
            counted(totals.lines, "line"),
            counted(checked.len(), "module"),
            checked.iter().flat_map(|module| &module.targets).unique().join(", "),
        ));
    }
    if let Some(permille) = (totals.resolved * 1000).checked_div(totals.references) {
        // Rounded down, so that 100% means all.
        let share = format!("{}.{}%", permille / 10, permille % 10);
        let has_hint = totals.resolved < totals.references && !options.show_unknown;
        let hint = if has_hint { "; --show-unknown lists the rest" } else { "" };
        lines.push(format!(
            "Resolved: {} of {} ({share}){hint}",
            totals.resolved,
            counted(totals.references, "reference")
        ));
    }
    lines.extend(not_affected.iter().map(|(reason, names)| format!("Not affected: {} ({reason})", names.join(", "))));
    lines
}

pub(super) fn verdict(report: &Report, options: Options) -> String {
    let totals = Totals::of(report);
    let listed_notes = if options.all { totals.notes } else { 0 };
    let counts = [(totals.errors, "error"), (totals.warnings, "warning"), (listed_notes, "note")];
    let found = counts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).join(", ");
    let mut sentences = vec![if !found.is_empty() {
        format!("Found {found}.")
    } else if totals.files == 0 {
        "No shared code was checked.".to_owned()
    } else {
        "No errors or warnings in what was checked.".to_owned()
    }];
    if totals.notes > listed_notes {
        sentences.push(format!("{} hidden; --all lists notes.", counted(totals.notes, "note")));
    }
    if !report.unchecked.is_empty() {
        sentences.push(format!("The check is incomplete: {} unchecked.", counted(report.unchecked.len(), "item")));
    }
    sentences.join(" ")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
