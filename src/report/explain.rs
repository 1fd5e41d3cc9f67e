//! `kmp-sepcheck explain`, which prints what the registry says of a code.

use itertools::Itertools;
use strum::IntoEnumIterator;

use crate::diagnostic::{AdvisoryCode, Code, Notice, UncheckedCode};

/// `None` if there is no such code.
pub fn explain(code: &str) -> Option<String> {
    let text = explanations().find(|(own, _)| own == code)?.1;
    Some(format!("{code}\n\n{text}\n"))
}

/// Every code that has an explanation.
pub fn codes() -> Vec<String> {
    explanations().map(|(code, _)| code).collect()
}

fn explanations() -> impl Iterator<Item = (String, String)> {
    let findings = Code::iter().map(|code| (code.name().to_owned(), code.explanation().join("\n")));
    findings.chain(notices().map(|(code, Notice { causes, example })| {
        let causes = causes.iter().map(|(cause, remedy)| format!("Cause: {cause}\nWhat to do: {remedy}"));
        (code, format!("{}\nExample: {example}", causes.format("\n")))
    }))
}

fn notices() -> impl Iterator<Item = (String, Notice)> {
    let unchecked = UncheckedCode::iter().filter_map(|code| Some((code.to_string(), code.notice()?)));
    unchecked.chain(AdvisoryCode::iter().filter_map(|code| Some((code.to_string(), code.notice()?))))
}
