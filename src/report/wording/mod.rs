//! The sentences of a report, as the `Display` of its data.

mod advice;
mod build;
mod evidence;
mod notices;
mod statements;

use std::fmt::Display;

use itertools::Itertools;

use crate::finding::UNKNOWN_TYPE;
use crate::kotlin::Rule;

/// In a sentence, further items are only counted.
const MAX_NAMED: usize = 3;

/// Implements `Display` by a table of patterns, each with the arguments of `write!`.
macro_rules! sentences {
    ($data:ty { $($pattern:pat $(if $guard:expr)? => ($($format:tt)*),)* }) => {
        impl std::fmt::Display for $data {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    $($pattern $(if $guard)? => write!(f, $($format)*),)*
                }
            }
        }
    };
}

use sentences;

/// Of a defect: a clause with the release that fixes it, and the link.
fn fixed(defect: Rule) -> String {
    let link = defect.ticket().map(|ticket| format!(" (https://youtrack.jetbrains.com/issue/{ticket})"));
    format!("Kotlin {} fixes this{}", defect.versions().end.final_release(), link.unwrap_or_default())
}

pub(super) fn first_of(items: &[impl Display]) -> String {
    let more = (items.len() > MAX_NAMED).then(|| format!("and {} more", items.len() - MAX_NAMED));
    items.iter().take(MAX_NAMED).map(ToString::to_string).chain(more).join(", ")
}

/// Code in which a type that does not resolve is left out.
pub(super) fn spelt(code: &str) -> String {
    code.replace(UNKNOWN_TYPE, "…")
}
