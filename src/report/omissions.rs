//! The lines that were not checked, grouped by target and by what they lack.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::finding::{Lack, Omission};

/// Targets share a group if they lack the same thing in as many lines of the same modules.
pub(super) struct Group<'r> {
    pub lack: &'r Lack,
    pub targets: Vec<&'r str>,
    pub modules: Vec<&'r str>,
    pub lines: usize,
}

/// The largest comes first.
pub(super) fn groups<'r>(omissions: impl IntoIterator<Item = &'r Omission>) -> Vec<Group<'r>> {
    let mut targets = BTreeMap::<_, Vec<&str>>::new();
    for ((lack, target), alike) in omissions.into_iter().into_group_map_by(|it| (&it.lack, it.target.as_str())) {
        let modules = alike.iter().map(|it| it.module.as_str()).sorted().dedup().collect_vec();
        targets.entry((Reverse(count_lines(alike)), lack, modules)).or_default().push(target);
    }
    let groups = targets.into_iter().map(|((Reverse(lines), lack, modules), mut targets)| {
        targets.sort_unstable();
        Group { lack, targets, modules, lines }
    });
    groups.collect()
}

/// Each line counts once, however many of the omissions have it.
pub(super) fn count_lines<'r>(omissions: impl IntoIterator<Item = &'r Omission>) -> usize {
    let ranges = omissions.into_iter().flat_map(|it| it.lines.iter().map(|lines| (&it.path, lines.start, lines.end)));
    let merged = ranges.sorted_unstable().coalesce(|first, second| match first.0 == second.0 && second.1 <= first.2 {
        true => Ok((first.0, first.1, first.2.max(second.2))),
        false => Err((first, second)),
    });
    merged.map(|(_, start, end)| end.saturating_sub(start) as usize).sum()
}
