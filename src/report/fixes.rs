//! What `--diff` and `--fix` say beside the edits.

use itertools::Itertools;

use super::printable;
use crate::finding::{Refusal, Repair};

/// A fix, at the finding that it is for.
pub struct Line {
    pub path: String,
    pub line: u32,
    pub repair: Repair,
    /// The other files that it edits.
    pub others: Vec<String>,
    pub refusal: Option<Refusal>,
}

pub fn describe(lines: &[Line], is_written: bool) -> String {
    let sentence = |Line { path, line, repair, others, refusal }: &Line| {
        let verb = if is_written { "did" } else { "would" };
        let text = match refusal {
            Some(why) => format!("will not {repair}: {why}"),
            None if others.is_empty() => format!("{verb} {repair}"),
            None => format!("{verb} {repair}, in {}", others.join(", ")),
        };
        format!("{}\n", printable(&format!("{path}:{line}: {text}.")))
    };
    let has_any = lines.iter().any(|line| line.refusal.is_none());
    lines.iter().map(sentence).join("") + if has_any { "" } else { "There is nothing that can be fixed safely.\n" }
}
