//! The sentences of a report, as the `Display` of its data.

mod advice;
mod evidence;
mod notices;
mod statements;

use crate::kotlin::Rule;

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
