//! One line for each entry. The terminal format uses the same lines for all but findings.

use super::{Options, code_name, listed_findings, printable, severity_name, summary};
use crate::finding::{Advisory, Finding, Location, Report, Unchecked, UnknownReference};

pub(super) fn render(report: &Report, options: Options) -> String {
    let entries = listed_findings(report, options)
        .map(finding_line)
        .chain(report.unknowns.iter().filter(|_| options.show_unknown).map(unknown_line))
        .chain(report.unchecked.iter().map(unchecked_line))
        .chain(report.advisories.iter().map(advisory_line));
    lines(entries.chain(summary::coverage(report, options)).chain([summary::verdict(report, options)]))
}

pub(super) fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("{}\n", printable(&line))).collect()
}

fn position(Location { path, line, column, .. }: &Location) -> String {
    format!("{path}:{line}:{column}")
}

fn finding_line(finding: &Finding) -> String {
    let (severity, code) = (severity_name(finding.severity), code_name(finding.code));
    format!("{}: {severity}[{code}] [{}] {}", position(&finding.location), finding.targets.join(" "), finding.message)
}

pub(super) fn unknown_line(UnknownReference { location, targets, name, reason }: &UnknownReference) -> String {
    format!("{}: unknown [{}] `{name}`: {reason}", position(location), targets.join(" "))
}

pub(super) fn unchecked_line(Unchecked { code, module, target, path, line, reason }: &Unchecked) -> String {
    let place = match (path, line) {
        (Some(path), Some(line)) => format!("{path}:{line}: "),
        (Some(path), None) if !reason.contains(path) => format!("{path}: "),
        _ => String::new(),
    };
    let target = target.as_ref().map(|target| format!(" {target}")).unwrap_or_default();
    format!("{place}unchecked[{code}] [{module}{target}] {reason}")
}

pub(super) fn advisory_line(Advisory { code, module, library, message }: &Advisory) -> String {
    let library = library.as_ref().filter(|library| !message.contains(*library));
    let library = library.map(|library| format!("{library}: ")).unwrap_or_default();
    format!("{library}advisory[{code}] [{module}] {message}")
}
