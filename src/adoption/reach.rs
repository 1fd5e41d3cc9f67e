//! Which findings an unchecked entry can hide.

use std::collections::BTreeSet;

use crate::diagnostic::UncheckedCode;
use crate::finding::{Report, Unaffected, Unchecked};

/// The entry's file, if it hides nothing outside of it. A file that does not parse hides its declarations from others.
pub(super) fn only_file(entry: &Unchecked) -> Option<&str> {
    entry
        .path
        .as_deref()
        .filter(|_| matches!(entry.code, UncheckedCode::UnknownReference | UncheckedCode::InternalError))
}

/// Whether a finding at this place could exist without being in the report.
pub(super) fn may_be_hidden(report: &Report, module: &str, path: &str, target: &str) -> bool {
    if report.summary.modules.iter().any(|it| it.name == module && it.not_affected == Some(Unaffected::NotSelected)) {
        return true;
    }
    if is_left_out(report, module, Some(target)) {
        return true;
    }
    let read = with_dependencies(report, module);
    let entries = report.unchecked.iter().chain(&report.accepted.unchecked);
    entries.filter(|entry| entry.target.as_ref().is_none_or(|own| own == target)).any(|entry| match only_file(entry) {
        Some(file) => file == path,
        None if entry.code == UncheckedCode::LowCoverage => entry.module == module,
        None => read.contains(entry.module.as_str()),
    })
}

/// Whether `--target` may be why the report has nothing here. What has no target may belong to one that was left out.
pub(super) fn is_left_out(report: &Report, module: &str, target: Option<&str>) -> bool {
    let left_out = &report.summary.left_out_targets;
    let is_checked = |target| {
        let mut modules = report.summary.modules.iter().filter(|it| it.name == module);
        !left_out.iter().any(|it| it == target) && modules.any(|it| it.targets.iter().any(|own| own == target))
    };
    !left_out.is_empty() && !target.is_some_and(is_checked)
}

fn with_dependencies<'r>(report: &'r Report, module: &'r str) -> BTreeSet<&'r str> {
    let (mut found, mut due) = (BTreeSet::new(), vec![module]);
    while let Some(name) = due.pop() {
        if found.insert(name) {
            let summary = report.summary.modules.iter().find(|module| module.name == name);
            due.extend(summary.iter().flat_map(|module| &module.dependencies).map(String::as_str));
        }
    }
    found
}
