//! `--diff` and `--fix`.

use super::{Outcome, print, print_on_stderr};
use crate::check::{Checker, Fixes};
use crate::finding::Report;
use crate::fix;
use crate::report::{printable, printable_lines};

pub(super) fn show(checker: &mut Checker, report: &Report) -> Outcome<()> {
    let fixes = checker.fixes(&report.findings);
    print(&printable_lines(&fix::diff(&fixes.changes)))?;
    describe(&fixes, "Would");
    Ok(())
}

/// Tells whether any file changed.
pub(super) fn apply(checker: &mut Checker, report: &Report) -> Outcome<bool> {
    let fixes = checker.fixes(&report.findings);
    fix::write(&checker.project().root, &fixes.changes)?;
    checker.reread(&fixes.changes.iter().map(|change| checker.absolute(&change.path)).collect::<Vec<_>>());
    describe(&fixes, "Did");
    Ok(!fixes.changes.is_empty())
}

fn describe(fixes: &Fixes, verb: &str) {
    for repair in &fixes.applied {
        print_on_stderr(&format!("{verb} {}.\n", printable(&repair.to_string())));
    }
    for repair in &fixes.rejected {
        print_on_stderr(&format!(
            "Will not {}: checked in memory, it ends no finding or changes something else.\n",
            printable(&repair.to_string())
        ));
    }
    if fixes.applied.is_empty() {
        print_on_stderr("There is nothing that can be fixed safely.\n");
    }
}
