//! The output of `kmp-sepcheck facts`.

use super::concise::{lines, unchecked_line};
use super::printable;
use crate::finding::{FactRow, Unchecked};

/// Seven tab-separated columns.
pub fn rows(rows: &[FactRow]) -> String {
    let render = |FactRow { path, line, column, kind, written, name, value }: &FactRow| {
        let origin = if *written { "written" } else { "implicit" };
        let (path, name, value) = (printable(path), printable(name), printable(value));
        format!("{path}\t{line}\t{column}\t{kind}\t{origin}\t{name}\t{value}\n")
    };
    rows.iter().map(render).collect()
}

pub fn unchecked(entries: &[Unchecked]) -> String {
    lines(entries.iter().map(unchecked_line))
}
