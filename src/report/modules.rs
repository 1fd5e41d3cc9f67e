//! How ready each module is, in the order in which to migrate them.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::counted;
use super::entries::{sites, unchecked};
use super::folds::count_items;
use super::omissions::{self, count_lines};
use super::summary::Outlook;
use super::wording::first_of;
use crate::finding::{ModuleSummary, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Readiness {
    Ready,
    Review,
    Blocked,
    NotChecked,
}

impl Readiness {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Review => "review",
            Self::Blocked => "blocked",
            Self::NotChecked => "not checked",
        }
    }
}

pub(super) struct Row<'r> {
    pub module: &'r ModuleSummary,
    pub label: String,
    pub outlook: Outlook,
    unchecked_items: usize,
    omissions: Vec<omissions::Group<'r>>,
}

impl Row<'_> {
    /// Such as `2 errors, 1 cause to review`.
    pub fn remarks(&self) -> String {
        if self.module.files == 0 && self.outlook == Outlook::default() {
            return "no shared code".to_owned();
        }
        let Outlook { errors, behaviour_causes, notes, unchecked, .. } = self.outlook;
        let omitted = self
            .omissions
            .iter()
            .map(|it| format!("{} unchecked on {} {}", counted(it.lines, "line"), it.targets.join(" and "), it.lack));
        let omitted = match &omitted.collect_vec()[..] {
            [] => format!("{} unchecked", counted(self.unchecked_items, "item")),
            omitted => first_of(omitted),
        };
        let parts = [
            (usize::from(self.module.has_flag), "the flag is on".to_owned()),
            (errors, counted(errors, "error")),
            (behaviour_causes, format!("{} to review", counted(behaviour_causes, "cause"))),
            (notes, counted(notes, "note")),
            (unchecked, omitted),
        ];
        parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| text).join(", ")
    }
}

/// How prose names a module. Gradle's path for the root is a bare colon.
pub(super) fn label(report: &Report, module: &str) -> String {
    if module == ":" { format!("{} (the root)", report.summary.root_name) } else { module.to_owned() }
}

/// Dependencies come first. A module that the flag does nothing to has a row only if a change reaches it.
pub(super) fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut findings = sites(report).map(|site| (&site.item.module, site.item)).into_group_map();
    let mut unchecked = unchecked(report).map(|entry| (&entry.item.module, entry.item)).into_group_map();
    let mut omitted = report.omissions.iter().into_group_map_by(|omission| &omission.module);
    let rows = dependencies_first(&report.summary.modules).into_iter().map(|module| {
        let findings = findings.remove(&module.name).unwrap_or_default();
        let unchecked = unchecked.remove(&module.name).unwrap_or_default();
        let omitted = omitted.remove(&module.name).unwrap_or_default();
        Row {
            module,
            label: label(report, &module.name),
            outlook: Outlook::new(&findings, unchecked.len(), count_lines(omitted.iter().copied())),
            unchecked_items: count_items(unchecked),
            omissions: omissions::groups(omitted),
        }
    });
    rows.filter(|row| row.module.not_affected.is_none() || row.outlook != Outlook::default()).collect()
}

/// Modules can form a cycle through their tests. It is cut where it closes.
fn dependencies_first(modules: &[ModuleSummary]) -> Vec<&ModuleSummary> {
    fn visit<'r>(name: &str, due: &mut FxHashMap<&str, &'r ModuleSummary>, order: &mut Vec<&'r ModuleSummary>) {
        let Some(module) = due.remove(name) else { return };
        module.dependencies.iter().for_each(|dependency| visit(dependency, due, order));
        order.push(module);
    }
    let mut due = modules.iter().map(|module| (module.name.as_str(), module)).collect();
    let mut order = Vec::new();
    modules.iter().for_each(|module| visit(&module.name, &mut due, &mut order));
    order
}
