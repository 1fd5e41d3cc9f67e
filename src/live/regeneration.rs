//! When to run the generators that read the project's code again. That takes as long as Gradle does, so an edit is
//! checked first, with their output marked as unchecked.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::finding::{Hindrance, Unchecked};
use crate::project::{Project, relative};

const LONGEST_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Regeneration {
    /// By task.
    outdated: BTreeMap<String, Unchecked>,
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
            let gap = processor.outdated("it runs again when the edits pause");
            // An editor shows an entry without a line as a message, which each save would bring up again.
            let script = model.modules.iter().find(|it| it.name == gap.module).and_then(|it| it.script.as_ref());
            let entry = Unchecked {
                path: script.map(|script| relative(script, &model.root)),
                line: script.map(|_| 1),
                ..Unchecked::new(gap.code, &gap.module, Hindrance::Given(gap.reason))
            };
            self.outdated.insert(processor.task.clone(), entry);
            self.last_edit = Some(Instant::now());
        }
    }

    pub fn due(&self) -> Option<Instant> {
        self.last_edit.map(|time| time + self.pause)
    }

    pub fn unchecked(&self) -> impl Iterator<Item = Unchecked> {
        self.outdated.values().cloned()
    }
}
