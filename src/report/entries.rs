//! A report's findings and unchecked entries, with the accepted ones among them again.

use std::ops::Deref;

use itertools::Itertools;

use super::Options;
use crate::finding::{Finding, Location, Report, Severity, Unchecked};

const ACCEPTED: &str = " (accepted)";

pub(super) struct Entry<'r, T> {
    pub item: &'r T,
    pub is_accepted: bool,
}

pub(super) type Site<'r> = Entry<'r, Finding>;

impl<T> Deref for Entry<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.item
    }
}

impl Entry<'_, Unchecked> {
    /// What a line of text about the entry ends with.
    pub fn mark(&self) -> &'static str {
        if self.is_accepted { ACCEPTED } else { "" }
    }
}

impl Site<'_> {
    pub fn mark(&self) -> &'static str {
        match (self.is_switched, self.is_accepted) {
            (true, _) => " (the flag is already on)",
            (_, true) => ACCEPTED,
            _ => "",
        }
    }
}

fn both<'r, T>(open: &'r [T], accepted: &'r [T]) -> impl Iterator<Item = Entry<'r, T>> {
    let entries = |items: &'r [T], is_accepted| items.iter().map(move |item| Entry { item, is_accepted });
    entries(open, false).chain(entries(accepted, true))
}

/// By position.
pub(super) fn sites(report: &Report) -> impl Iterator<Item = Site<'_>> {
    both(&report.findings, &report.accepted.findings).sorted_by_key(|site| {
        let Finding { location, code, .. } = site.item;
        (&location.path, location.line, location.column, *code)
    })
}

/// Without the notes, unless they are asked for.
pub(super) fn listed_sites<'r>(report: &'r Report, Options { all, .. }: Options) -> impl Iterator<Item = Site<'r>> {
    sites(report).filter(move |site| all || site.severity > Severity::Note)
}

pub(super) fn unchecked(report: &Report) -> impl Iterator<Item = Entry<'_, Unchecked>> {
    both(&report.unchecked, &report.accepted.unchecked)
}

pub(super) fn position(Location { path, line, column, .. }: &Location) -> String {
    format!("{path}:{line}:{column}")
}

/// The location's text, up to the end of its first line. `None` if the report lacks the file.
pub(super) fn marked_text<'r>(report: &'r Report, location: &Location) -> Option<&'r str> {
    report.sources.get(&location.path)?.get(location.range.clone())?.split('\n').next()
}

/// The column after [`marked_text`].
pub fn end_column(report: &Report, location: &Location) -> usize {
    location.column as usize + marked_text(report, location).map_or(0, |text| text.encode_utf16().count())
}
