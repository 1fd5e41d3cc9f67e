//! `--diff` and `--fix`.

use std::io::{self, IsTerminal};

use super::{Outcome, print, print_bytes, print_on_stderr};
use crate::check::{Applied, Checker, Fixes};
use crate::finding::Report;
use crate::fix;
use crate::report::{self, printable_lines};

pub(super) fn show(checker: &mut Checker, report: &Report) -> Outcome<()> {
    let fixes = checker.fixes_and_moves(&report.findings);
    let diff = fix::diff(&checker.project().root, &fixes.changes)?;
    // A patch needs every byte, and a terminal must not get them all.
    match io::stdout().is_terminal() {
        true => print(&printable_lines(&String::from_utf8_lossy(&diff).replace("\r\n", "\n")))?,
        false => print_bytes(&diff)?,
    };
    describe(&fixes, false);
    Ok(())
}

/// Tells whether any file changed.
pub(super) fn apply(checker: &mut Checker, report: &Report) -> Outcome<bool> {
    let fixes = checker.fixes_and_moves(&report.findings);
    fix::write(&checker.project().root, &fixes.changes)?;
    let paths = fixes.changes.iter().flat_map(|change| change.moved_to.iter().chain([&change.path]));
    checker.reread(&paths.map(|path| checker.absolute(path)).collect::<Vec<_>>());
    describe(&fixes, true);
    Ok(!fixes.changes.is_empty())
}

fn describe(fixes: &Fixes, is_written: bool) {
    let line = |fix: &Applied, refusal| {
        let (path, line) = &fix.places[usize::from(is_written)];
        report::fixes::Line {
            path: path.clone(),
            line: *line,
            repair: fix.repair.clone(),
            others: fix.others.clone(),
            refusal,
        }
    };
    let applied = fixes.applied.iter().map(|fix| line(fix, None));
    let lines: Vec<_> = applied.chain(fixes.declined.iter().map(|(fix, why)| line(fix, Some(*why)))).collect();
    print_on_stderr(&report::fixes::describe(&lines, is_written));
}
