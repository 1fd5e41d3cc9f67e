//! One line for each entry. Other formats use the same lines for all but findings.

use super::entries::{Site, listed_sites, position, unchecked};
use super::{Options, printable, summary};
use crate::finding::{Advisory, Report, Unchecked, UnknownReference};

pub(super) fn render(report: &Report, options: Options) -> String {
    let entries = listed_sites(report, options)
        .map(finding_line)
        .chain(report.unknowns.iter().filter(|_| options.show_unknown).map(unknown_line))
        .chain(unchecked(report).map(|entry| unchecked_line(&entry) + entry.mark()))
        .chain(report.advisories.iter().map(advisory_line));
    let other = report.summary.other_version.as_ref().map(ToString::to_string);
    lines(entries.chain(summary::coverage(report, options)).chain(other).chain([summary::verdict(report, options)]))
}

pub(super) fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("{}\n", printable(&line))).collect()
}

fn finding_line(site: Site) -> String {
    let (severity, code, targets) = (site.severity.name(), site.code.name(), site.targets.join(" "));
    format!("{}: {severity}[{code}] [{targets}] {}{}", position(&site.location), site.message, site.mark())
}

pub(super) fn unknown_line(UnknownReference { location, targets, name, reason }: &UnknownReference) -> String {
    format!("{}: unknown [{}] `{name}`: {reason}", position(location), targets.join(" "))
}

pub(super) fn unchecked_line(Unchecked { code, module, target, path, line, reason }: &Unchecked) -> String {
    let reason = reason.to_string();
    let place = match (path, line) {
        (Some(path), Some(line)) => format!("{path}:{line}: "),
        (Some(path), None) if !reason.contains(path) => format!("{path}: "),
        _ => String::new(),
    };
    let target = target.as_ref().map(|target| format!(" {target}")).unwrap_or_default();
    format!("{place}unchecked[{code}] [{module}{target}] {reason}")
}

pub(super) fn advisory_line(Advisory { code, module, library, message }: &Advisory) -> String {
    let message = message.to_string();
    let library = library.as_ref().filter(|library| !message.contains(*library));
    let library = library.map(|library| format!("{library}: ")).unwrap_or_default();
    format!("{library}advisory[{code}] [{module}] {message}")
}
