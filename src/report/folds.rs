//! Shortens the lists that a large build makes long.

use std::hash::Hash;

use itertools::Itertools;

use super::Options;
use super::concise::{advisory_line, unchecked_line};
use super::entries::{Entry, unchecked};
use crate::finding::{Report, Unchecked};

/// How many items of one kind are listed without `--all`.
const UNFOLDED_ITEMS: usize = 4;

/// The first few items, then `rest` of the number of others.
pub(super) fn fold(mut items: Vec<String>, options: Options, rest: impl Fn(usize) -> String) -> Vec<String> {
    // Folding one item would save nothing.
    if !options.all && items.len() > UNFOLDED_ITEMS + 1 {
        let folded = items.drain(UNFOLDED_ITEMS..).count();
        items.push(rest(folded));
    }
    items
}

/// Entries that differ only in their module and target are one item.
fn item(Unchecked { code, path, line, reason, .. }: &Unchecked) -> impl Ord + Hash + Clone + use<'_> {
    (code, path, line, reason)
}

pub(super) fn count_items<'r>(entries: impl IntoIterator<Item = &'r Unchecked>) -> usize {
    entries.into_iter().map(item).unique().count()
}

/// One for each item.
pub(super) fn unchecked_lines(report: &Report, options: Options) -> Vec<String> {
    let line = |alike: &[Entry<Unchecked>]| {
        let list = |names: Vec<String>| fold(names, options, |count| format!("and {count} more")).join(" ");
        let module = list(alike.iter().map(|entry| entry.module.clone()).unique().collect());
        let targets = list(alike.iter().filter_map(|entry| entry.target.clone()).unique().collect());
        let merged = Unchecked { module, target: Some(targets).filter(|it| !it.is_empty()), ..alike[0].item.clone() };
        unchecked_line(&merged) + alike[0].mark()
    };
    let entries = unchecked(report).sorted_by_key(|entry| (entry.is_accepted, item(entry.item))).collect_vec();
    let runs = entries.chunk_by(|a, b| (a.is_accepted, &a.code) == (b.is_accepted, &b.code));
    runs.flat_map(|run| {
        let lines = run.chunk_by(|a, b| item(a) == item(b)).map(line).collect();
        fold(lines, options, |count| more_of(count, run[0].code.as_ref()) + run[0].mark())
    })
    .collect()
}

pub(super) fn advisory_lines(report: &Report, options: Options) -> Vec<String> {
    let advisories = report.advisories.iter().sorted_by_key(|advisory| advisory.code.as_ref()).collect_vec();
    let runs = advisories.chunk_by(|a, b| a.code == b.code);
    runs.flat_map(|run| {
        fold(run.iter().copied().map(advisory_line).collect(), options, |it| more_of(it, run[0].code.as_ref()))
    })
    .collect()
}

fn more_of(count: usize, code: &str) -> String {
    format!("... and {count} more of {code}; --all lists them")
}
