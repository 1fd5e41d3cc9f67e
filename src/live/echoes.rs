//! Tells a build that changes its own inputs from a user who saves while Gradle runs, so that no export causes the next
//! for ever.

use std::collections::BTreeMap;
use std::path::Path;

use super::subject::Subject;
use crate::diagnostic::UncheckedCode;
use crate::finding::{Hindrance, Unchecked};
use crate::project::relative;

/// A subject that has changed during so many loads in a row is taken to be changed by them.
const LOADS: usize = 3;

#[derive(Default)]
pub struct Echoes {
    /// What changed during the last load, with the number of loads in a row during which it did.
    counts: BTreeMap<Subject, usize>,
}

impl Echoes {
    /// Takes what has changed during a load, and gives what is still worth another.
    pub fn sift(&mut self, changes: &[Subject]) -> Vec<Subject> {
        self.counts = changes.iter().map(|it| (it.clone(), self.counts.get(it).map_or(1, |count| count + 1))).collect();
        changes.iter().filter(|it| self.counts[*it] < LOADS).cloned().collect()
    }

    pub fn unchecked(&self, root: &Path) -> impl Iterator<Item = Unchecked> {
        self.counts.iter().filter(|(_, count)| **count >= LOADS).map(|(subject, _)| {
            let path = relative(&subject.path, root);
            let reason = format!("{path} changes whenever Gradle runs, so the model may be behind it");
            Unchecked::new(UncheckedCode::StaleModel, ":", Hindrance::Given(reason))
        })
    }
}
