//! When to run the generators that read the project's code again. That takes as long as Gradle does, so an edit is
//! checked first, with their output marked as unchecked.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::finding::{Hindrance, Unchecked};
use crate::project::{ModelGap, Project};

const LONGEST_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Regeneration {
    /// By task.
    outdated: BTreeMap<String, ModelGap>,
    last_edit: Option<Instant>,
    pause: Duration,
}

impl Regeneration {
    /// Nothing is checked while Gradle runs, so the slower it is, the longer the edits must have rested.
    pub fn after_load(duration: Duration) -> Self {
        Self { pause: duration.min(LONGEST_PAUSE), ..Self::default() }
    }

    pub fn note(&mut self, model: &Project, edited_roots: &[PathBuf]) {
        for processor in edited_roots.iter().flat_map(|root| model.processors_of(root)) {
            self.outdated.insert(processor.task.clone(), processor.outdated("it runs again when the edits pause"));
            self.last_edit = Some(Instant::now());
        }
    }

    pub fn due(&self) -> Option<Instant> {
        self.last_edit.map(|time| time + self.pause)
    }

    pub fn unchecked(&self) -> impl Iterator<Item = Unchecked> {
        self.outdated
            .values()
            .map(|gap| Unchecked::new(gap.code.clone(), &gap.module, Hindrance::Given(gap.reason.clone())))
    }
}
