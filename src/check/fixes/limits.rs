//! Where a fix may not edit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::Checker;
use crate::diagnostic::UncheckedCode;
use crate::finding::{Refusal, Unchecked};
use crate::fix::Fix;
use crate::project::{Platform, Project, SourceSet};
use crate::view::SetId;

/// The source sets by their roots.
pub struct Holders(FxHashMap<PathBuf, Vec<SetId>>);

impl Holders {
    pub fn new(checker: &Checker) -> Self {
        let roots = |set| checker.model(set).roots.iter().map(move |root| (root.clone(), set));
        Self(checker.layout().set_ids().flat_map(roots).into_group_map().into_iter().collect())
    }

    /// The file need not exist.
    pub fn of(&self, file: &Path) -> impl Iterator<Item = SetId> {
        file.ancestors().filter_map(|folder| self.0.get(folder)).flatten().copied()
    }

    /// Those that have these paths of the report.
    pub fn modules<'p>(&self, checker: &Checker, paths: impl IntoIterator<Item = &'p String>) -> BTreeSet<usize> {
        let sets = paths.into_iter().flat_map(|path| {
            let known = checker.files_at(path).map(|file| checker.layout()[file.id(&checker.db)].set);
            known.chain(self.of(&checker.absolute(path))).collect_vec()
        });
        sets.map(|set| checker.layout()[set].module).collect()
    }
}

pub struct Limits<'l> {
    checker: &'l Checker,
    holders: &'l Holders,
    /// The modules of which a target may not have been read.
    lacking: FxHashSet<&'l String>,
}

impl<'l> Limits<'l> {
    pub fn new(checker: &'l Checker, holders: &'l Holders, unchecked: &'l [Unchecked]) -> Self {
        let entries = unchecked.iter().filter(|it| it.code != UncheckedCode::UnknownReference);
        let lacking = entries.map(|entry| &entry.module).chain(checker.project.gaps.iter().map(|gap| &gap.module));
        Self { checker, holders, lacking: lacking.collect() }
    }

    /// Why the fix is not even tried.
    pub fn refusal(&self, fix: &Fix) -> Option<Refusal> {
        let (checker, project) = (self.checker, &self.checker.project);
        fix.paths().unique().find_map(|path| {
            let file = checker.absolute(path);
            let is_partly_known = |id: SetId| {
                let set = checker.model(id);
                (is_android(set) && root_for_new_files(project, set).is_none_or(|root| !file.starts_with(root)))
                    || self.lacking.contains(&project.modules[checker.layout()[id].module].name)
            };
            let is_known = checker.text_of(path).is_some();
            let is_taken = match &fix.moves {
                Some((from, _)) if from == path => file.is_symlink(),
                Some(_) => is_known || file.exists(),
                None => !is_known && file.exists(),
            };
            match () {
                () if project.is_generated(&file) || is_taken => Some(Refusal::Uneditable),
                () if !project.may_edit(&file) => Some(Refusal::Unchecked),
                () if fix.needs_all_targets() && self.holders.of(&file).any(is_partly_known) => {
                    Some(Refusal::Unchecked)
                }
                () => None,
            }
        })
    }
}

fn is_android(set: &SourceSet) -> bool {
    set.leaf.as_ref().is_some_and(|leaf| leaf.platform == Platform::Android)
}

/// An Android leaf also has the folders of one variant, which the other variants would not see.
pub fn root_for_new_files<'p>(project: &Project, set: &'p SourceSet) -> Option<&'p PathBuf> {
    let mut roots = set.roots.iter().filter(|root| !project.is_generated(root));
    let Some(leaf) = set.leaf.as_ref().filter(|_| is_android(set)) else { return roots.next() };
    let names = ["Main", "Test", "UnitTest", "InstrumentedTest", "HostTest", "DeviceTest"]
        .map(|kind| leaf.target.clone() + kind);
    roots.find(|root| root.iter().rev().take(2).any(|folder| names.iter().any(|name| folder == name.as_str())))
}
