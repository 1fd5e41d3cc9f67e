//! The answer, and how much was checked, so that a short report is not taken for a clean project.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::causes::{breaks_build, can_change_behaviour, count_causes, count_sites};
use super::entries::{sites, unchecked};
use super::folds::{count_items, fold};
use super::modules::{Readiness, label};
use super::omissions::{self, count_lines};
use super::wording::first_of;
use super::{Options, counted};
use crate::finding::{Finding, ModuleSummary, Report, Severity};

/// What the flag would do to a project or a module. Accepted entries count, for they are no less true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Outlook {
    pub errors: usize,
    pub error_causes: usize,
    pub behaviour_sites: usize,
    pub behaviour_causes: usize,
    pub notes: usize,
    pub unchecked: usize,
    /// Those of shared code that were not checked on some target.
    pub unchecked_lines: usize,
}

impl Outlook {
    pub fn new(findings: &[&Finding], unchecked: usize, unchecked_lines: usize) -> Self {
        let having = |is_wanted: fn(&Finding) -> bool| findings.iter().copied().filter(move |it| is_wanted(it));
        Self {
            errors: having(breaks_build).count(),
            error_causes: count_causes(having(breaks_build)),
            behaviour_sites: count_sites(having(can_change_behaviour)),
            behaviour_causes: count_causes(having(can_change_behaviour)),
            notes: having(|finding| !breaks_build(finding) && !can_change_behaviour(finding)).count(),
            unchecked,
            unchecked_lines,
        }
    }

    pub fn readiness(&self) -> Readiness {
        match self {
            Self { errors: 1.., .. } => Readiness::Blocked,
            Self { behaviour_causes: 1.., .. } => Readiness::Review,
            Self { unchecked: 1.., .. } => Readiness::NotChecked,
            _ => Readiness::Ready,
        }
    }
}

/// Whether the flag can be turned on.
pub(super) struct Answer {
    pub outlook: Outlook,
    pub readiness: Readiness,
    pub headline: &'static str,
    /// On errors, on behaviour, on what is unchecked, and on another version if that differs.
    pub facts: Vec<String>,
}

impl Answer {
    pub fn of(report: &Report) -> Self {
        let findings = sites(report).map(|site| site.item).collect_vec();
        let outlook = Outlook::new(&findings, unchecked(report).count(), count_lines(&report.omissions));
        let modules = &report.summary.modules;
        let is_unaffected = !modules.is_empty() && modules.iter().all(|module| module.not_affected.is_some());
        // A model whose roots are all wrong has no findings either.
        let readiness = match outlook.readiness() {
            Readiness::Ready if Totals::of(report).files == 0 && !is_unaffected => Readiness::NotChecked,
            readiness => readiness,
        };
        let left_out = report.summary.left_out_targets.join(", ");
        let headline = match readiness {
            Readiness::Blocked => "Blocked: the build fails with the flag.",
            Readiness::Review => "Review first: the flag can change what the code does.",
            Readiness::NotChecked if outlook.unchecked == 0 => "No answer: the model names no shared code.",
            Readiness::NotChecked => "No answer yet: nothing was found, but not all was checked.",
            Readiness::Ready if is_unaffected => "Nothing to migrate: the flag affects no module.",
            Readiness::Ready if !left_out.is_empty() => "Ready on the chosen targets; the others were not checked.",
            Readiness::Ready => "Ready: nothing stands in the way of the flag.",
        };
        let Outlook { errors, error_causes, behaviour_sites, behaviour_causes, .. } = outlook;
        let errors = match errors {
            0 => "No compile errors are predicted".to_owned(),
            _ => format!("{} predicted, from {}", counted(errors, "compile error"), counted(error_causes, "cause")),
        };
        let behaviour = match behaviour_causes {
            0 => "No cause can change behaviour".to_owned(),
            causes => {
                format!("{} can change behaviour, at {}", counted(causes, "cause"), counted(behaviour_sites, "site"))
            }
        };
        let modules = counted(unchecked(report).map(|entry| &entry.item.module).unique().count(), "module");
        let unchecked = match (count_items(unchecked(report).map(|entry| entry.item)), outlook.unchecked_lines) {
            (0, _) => "Nothing is unchecked".to_owned(),
            (items, 0) => format!("{} unchecked, in {modules}", counted(items, "item")),
            (items, lines) => {
                format!(
                    "{} unchecked, in {modules}, with {} of shared code",
                    counted(items, "item"),
                    counted(lines, "line")
                )
            }
        };
        let unchecked = if left_out.is_empty() {
            unchecked
        } else {
            format!("{unchecked} on the chosen targets; left out: {left_out}")
        };
        let other = report.summary.other_version.as_ref().map(ToString::to_string);
        Self { outlook, readiness, headline, facts: [errors, behaviour, unchecked].into_iter().chain(other).collect() }
    }
}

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
    let own = summary.kotlin_version.as_ref().filter(|own| **own != summary.compiler);
    let own = own.map(|own| format!("; the project has {own}")).unwrap_or_default();
    let mut lines = vec![format!("Model: {} (predicting for Kotlin {}{own})", summary.model_origin, summary.compiler)];
    let switch = |(module, file): &(String, String)| {
        format!("To switch {module}: set kotlin.kmp.separateCompilation=true in {file}")
    };
    lines.extend(summary.switches.iter().map(switch));

    let (mut checked, mut not_affected) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for module in &summary.modules {
        match &module.not_affected {
            Some(reason) => not_affected.entry(reason).or_default().push(label(report, &module.name)),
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
    let omitted = omissions::groups(&report.omissions).into_iter().map(|group| {
        let omissions::Group { lines, targets, lack, modules } = group;
        let modules = modules.iter().map(|name| label(report, name)).collect_vec();
        format!("Not checked: {} of {} on {}, {lack}", counted(lines, "line"), first_of(&modules), targets.join(", "))
    });
    let omitted = omitted.collect();
    lines.extend(fold(omitted, options, |count| format!("Not checked: {count} more such groups; --all lists them")));
    if let Some(permille) = (totals.resolved * 1000).checked_div(totals.references) {
        // Rounded down, so that 100% means all.
        let share = format!("{}.{}%", permille / 10, permille % 10);
        let has_hint = totals.resolved < totals.references && !options.show_unknown;
        let hint = if has_hint { "; --show-unknown lists the rest" } else { "" };
        let scope = if report.omissions.is_empty() { "" } else { " in the checked files" };
        lines.push(format!(
            "Resolved: {} of {}{scope} ({share}){hint}",
            totals.resolved,
            counted(totals.references, "reference")
        ));
    }
    if !summary.left_out_targets.is_empty() {
        lines.push(format!("Left out: {} (not named by --target)", summary.left_out_targets.join(", ")));
    }
    if report.excluded > 0 {
        lines.push(format!("Excluded: {} that the configuration leaves out", counted(report.excluded, "item")));
    }
    lines.extend(not_affected.iter().map(|(reason, names)| format!("Not affected: {} ({reason})", names.join(", "))));
    lines
}

/// What sets the exit status.
pub(super) fn verdict(report: &Report, options: Options) -> String {
    let totals = Totals::of(report);
    let listed_notes = if options.all { totals.notes } else { 0 };
    let counts = |counts: &[(usize, &str)]| {
        counts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).join(", ")
    };
    let found = counts(&[(totals.errors, "error"), (totals.warnings, "warning"), (listed_notes, "note")]);
    let mut sentences = vec![if !found.is_empty() {
        format!("Found {found}.")
    } else if totals.files == 0 {
        "No shared code was checked.".to_owned()
    } else if !report.accepted.findings.is_empty() {
        "No new errors or warnings in what was checked.".to_owned()
    } else {
        "No errors or warnings in what was checked.".to_owned()
    }];
    if totals.notes > listed_notes {
        sentences.push(format!("--all lists {}.", counted(totals.notes, "note")));
    }
    let switched = report.accepted.findings.iter().filter(|finding| finding.is_switched).count();
    if switched > 0 {
        sentences.push(format!("Modules that already have the flag: {}.", counted(switched, "finding")));
    }
    let accepted = [
        (report.accepted.findings.len() - switched, "finding"),
        (count_items(&report.accepted.unchecked), "unchecked item"),
    ];
    if accepted.iter().any(|(count, _)| *count > 0) {
        sentences.push(format!("Accepted: {}.", counts(&accepted)));
    }
    if !report.unchecked.is_empty() {
        let items = counted(count_items(&report.unchecked), "item");
        sentences.push(format!("The check is incomplete: {items} unchecked."));
    }
    sentences.join(" ")
}
