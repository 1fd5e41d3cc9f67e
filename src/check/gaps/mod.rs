//! Tells the changes that hold whatever a missing library or an unparsed file declares from those that it may cause.

mod control;
mod halves;
mod names;
mod screen;
mod spread;
mod suspects;
mod unparsed;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use self::control::Controls;
pub use self::names::named_library;
pub use self::screen::Screen;
use self::screen::screen_file;
pub use self::suspects::Suspects;
pub use self::unparsed::{Unparsed, may_follow_from_unparsed};
use super::counterparts::{find_platform_halves, platform_halves};
use super::faults::{State, missing_dependencies, views_read_by};
use super::libraries::libraries_of;
use super::{Checker, Done};
use crate::compare::Pairing;
use crate::project::Project;
use crate::view::{Compilation, Layout};

/// Adds the views in which the changes of compilations that lack a library are confirmed.
pub fn add_controls(layout: &mut Layout, project: &Project) -> Controls {
    let mut controls = Controls::default();
    if project.gaps.is_empty() && layout.libraries.iter().all(|entry| entry.content.is_ok()) {
        return controls;
    }
    let plan = |compilation: &Compilation| {
        let mut read = views_read_by(layout, compilation);
        let is_partial = missing_dependencies(layout, project, compilation).next().is_some()
            || read.iter().flat_map(|view| libraries_of(&layout[*view])).any(|id| layout[id].content.is_err());
        read.extend(compilation.fragments.iter().filter_map(|it| layout.metadata.get(&it.set)));
        let halves = |common, platform| find_platform_halves(layout, common, platform);
        let suspects = is_partial.then(|| halves::suspects(layout, project, compilation, &halves))?;
        Some((compilation.fragments[0], read, suspects.substitutes))
    };
    for (leaf, read, substitutes) in layout.compilations.iter().chain(&layout.followers).filter_map(plan).collect_vec()
    {
        controls.add(&mut layout.views, leaf, &read, substitutes);
    }
    controls
}

impl Checker {
    pub(super) fn suspects(&self, compilation: &Compilation) -> Suspects {
        let halves = |common, platform| platform_halves(&self.db, common, platform).clone();
        halves::suspects(self.layout(), &self.project, compilation, &halves)
    }

    /// For each job: its screen if its compilation lacks a library. The outer option is empty if that panicked.
    pub(super) fn screen<'c>(
        &'c self,
        done: &[Done<'c>],
        mut state: impl FnMut(&'c Compilation) -> State,
    ) -> Vec<Option<Option<&'c Screen>>> {
        let (mut suspects, mut keys) = (FxHashMap::default(), Vec::new());
        for of_file in done.chunk_by(|(left, _), (right, _)| left.file == right.file) {
            for (index, (job, judgement)) in of_file.iter().enumerate() {
                keys.push((judgement.is_some() && state(job.compilation) == State::Partial).then(|| {
                    let pairings: Vec<Pairing> = of_file.iter().map(|(job, _)| job.pairing()).collect();
                    let own = suspects.entry(job.leaf()).or_insert_with(|| Arc::new(self.suspects(job.compilation)));
                    (job.file, pairings, index, own.clone(), self.controls.of(job.pairing()))
                }));
            }
        }
        let due = keys.iter().flatten().collect_vec();
        let ran = self.in_parallel(&due, |db, (file, pairings, index, suspects, control)| {
            screen_file(db, *file, pairings.clone(), *index, suspects.clone(), *control);
        });
        let mut ran = ran.into_iter();
        let result = |key| match key {
            Some((file, pairings, index, suspects, control)) => {
                ran.next()?.map(|()| Some(screen_file(&self.db, file, pairings, index, suspects, control)))
            }
            None => Some(None),
        };
        keys.into_iter().map(result).collect()
    }
}
