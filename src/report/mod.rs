//! Turns a [`Report`] into text, with one file for each format.

mod concise;
mod escape;
pub mod facts;
mod json;
mod summary;
mod terminal;
#[cfg(test)]
mod tests;

use std::io;

pub use self::escape::{printable, printable_json, printable_lines};
use crate::finding::{Code, Finding, Report, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its source and both resolutions
    Terminal,
    /// One line for each finding
    Concise,
    /// Everything, for other programs
    Json,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Lists notes, and folds nothing.
    pub all: bool,
    pub show_unknown: bool,
    pub color: bool,
}

pub fn render(report: &Report, format: Format, options: Options) -> io::Result<String> {
    match format {
        Format::Terminal => terminal::render(report, options).map_err(io::Error::other),
        Format::Concise => Ok(concise::render(report, options)),
        Format::Json => Ok(json::render(report, options)),
    }
}

fn listed_findings(report: &Report, options: Options) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(move |finding| options.all || finding.severity > Severity::Note)
}

fn code_name(code: Code) -> &'static str {
    match code {
        Code::UnresolvedReference => "unresolved-reference",
        Code::NewError => "new-error",
        Code::OverloadShift => "overload-shift",
        Code::LinkShift => "link-shift",
        Code::InferenceChange => "inference-change",
        Code::LocalInferenceChange => "local-inference-change",
        Code::FixedError => "fixed-error",
    }
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}
