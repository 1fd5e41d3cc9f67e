//! Tells the changes that hold whatever a missing library or an unparsed file declares from those that it may cause.

mod screen;
mod spread;
mod suspects;
mod unparsed;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use self::screen::Screen;
use self::screen::screen_file;
pub use self::suspects::{Suspects, named_library};
pub use self::unparsed::{Unparsed, may_follow_from_unparsed};
use super::faults::State;
use super::{Checker, Done};
use crate::compare::Pairing;
use crate::view::Compilation;

impl Checker {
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
                    (job.file, pairings, index, own.clone())
                }));
            }
        }
        let due = keys.iter().flatten().collect_vec();
        let ran = self.in_parallel(&due, |db, (file, pairings, index, suspects)| {
            screen_file(db, *file, pairings.clone(), *index, suspects.clone());
        });
        let mut ran = ran.into_iter();
        let result = |key| match key {
            Some((file, pairings, index, suspects)) => {
                ran.next()?.map(|()| Some(screen_file(&self.db, file, pairings, index, suspects)))
            }
            None => Some(None),
        };
        keys.into_iter().map(result).collect()
    }
}
