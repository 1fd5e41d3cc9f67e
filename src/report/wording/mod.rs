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

/// Code as a person writes it, without the names that only a compiler uses. A type that does not resolve is left out.
pub(super) fn spelt(code: &str) -> String {
    let plain = [(UNKNOWN_TYPE, "…"), ("<anonymous>.", ""), ("<anonymous>", "object"), ("<init>", "constructor")];
    with_type_parameters(&without_captures(
        plain.iter().fold(code.to_owned(), |code, (own, word)| code.replace(own, word)),
    ))
}

/// `Captured(out Any)` is written `out Any`.
fn without_captures(mut code: String) -> String {
    const CAPTURED: &str = "Captured(";
    let is_projection = |rest: &str| ["out ", "in ", "*"].iter().any(|start| rest.starts_with(start));
    while let Some(start) = code.rfind(CAPTURED).filter(|start| is_projection(&code[start + CAPTURED.len()..])) {
        let mut depth = 0;
        let closes = |letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ')' && depth == 0
        };
        let Some(length) = code[start..].find(closes) else { break };
        code.remove(start + length);
        code.drain(start..start + CAPTURED.len());
    }
    code
}

/// A type that is yet to be inferred has a number, such as `_2`, and gets a letter. A member can have such a name too.
fn with_type_parameters(code: &str) -> String {
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.');
    let mut numbers = Vec::new();
    let part = |part: &'_ str| {
        let name = part.trim_end_matches(|letter| !is_in_name(letter));
        let number = name.strip_prefix('_').and_then(|digits| digits.parse::<u32>().ok());
        let Some(number) = number.filter(|_| name != code && !part.ends_with(['(', ':'])) else {
            return part.to_owned();
        };
        numbers.extend(Some(number).filter(|it| !numbers.contains(it)));
        let letter = ('T'..='Z').cycle().nth(numbers.iter().position(|it| *it == number).unwrap_or(0));
        letter.into_iter().chain(part[name.len()..].chars()).collect()
    };
    code.split_inclusive(|letter| !is_in_name(letter)).map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::spelt;

    #[test]
    fn code_has_no_name_that_only_a_compiler_uses() {
        let pairs = [
            ("Map<_7, (_2) -> List<_7>>", "Map<T, (U) -> List<T>>"),
            ("_2?", "T?"),
            ("Point.<init>.x", "Point.constructor.x"),
            ("<anonymous>.release()", "release()"),
            ("List<Captured(out () -> Captured(*))>", "List<out () -> *>"),
        ];
        pairs.iter().for_each(|(code, written)| assert_eq!(spelt(code), *written));
        ["_1", "Pair._1", "fun _1(_2: Int)", "Captured(Int)"].iter().for_each(|own| assert_eq!(spelt(own), *own));
    }
}
