//! Shortens the lists that a large build makes long.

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

/// Entries that differ only in their target share a line.
pub(super) fn unchecked_lines(report: &Report, options: Options) -> Vec<String> {
    fn key<'r>(entry: &Entry<'r, Unchecked>) -> impl Ord + use<'r> {
        let Unchecked { code, module, path, line, reason, .. } = entry.item;
        (entry.is_accepted, code, module, path, line, reason)
    }
    let line = |alike: &[Entry<Unchecked>]| {
        let targets = alike.iter().filter_map(|entry| entry.target.clone()).collect();
        let targets = fold(targets, options, |count| format!("and {count} more")).join(" ");
        let merged = Unchecked { target: Some(targets).filter(|it| !it.is_empty()), ..alike[0].item.clone() };
        unchecked_line(&merged) + alike[0].mark()
    };
    let entries = unchecked(report).sorted_by_key(key).collect_vec();
    let runs = entries.chunk_by(|a, b| (a.is_accepted, &a.code) == (b.is_accepted, &b.code));
    runs.flat_map(|run| {
        let lines = run.chunk_by(|a, b| key(a) == key(b)).map(line).collect();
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
