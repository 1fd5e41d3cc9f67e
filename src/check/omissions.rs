//! Keeps account of the lines of shared code that are not checked.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use super::Checker;
use super::jobs::{Job, Role};
use crate::finding::{Lack, Omission};
use crate::view::FileId;

#[derive(Default)]
pub struct Omissions<'c>(BTreeMap<(FileId, &'c str, Lack), Vec<Range<u32>>>);

impl<'c> Omissions<'c> {
    pub fn add(&mut self, job: &Job<'c>, lack: Lack, lines: impl IntoIterator<Item = Range<u32>>) {
        let mut lines = lines.into_iter().filter(|lines| !lines.is_empty()).peekable();
        if job.role == Role::Shared && lines.peek().is_some() {
            self.0.entry((job.file, job.target(), lack)).or_default().extend(lines);
        }
    }

    pub fn finish(self, checker: &Checker) -> Vec<Omission> {
        let layout = checker.layout();
        let omissions = self.0.into_iter().map(|((file, target, lack), lines)| Omission {
            lack,
            module: checker.project.modules[layout[layout[file].set].module].name.clone(),
            target: target.to_owned(),
            path: layout[file].input.path(&checker.db).clone(),
            lines,
        });
        omissions.sorted_by(|left, right| (&left.path, &left.module).cmp(&(&right.path, &right.module))).collect()
    }
}
