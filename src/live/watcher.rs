//! Tells which subjects have changed. The system's events say where to look first. They miss links, replaced folders
//! and network drives, so a sweep looks at everything from time to time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::notifier::{Event, Notifier};
use super::subject::{Kind, Subject};

/// The steps of one save come closer together than this.
const QUIET: Duration = Duration::from_millis(10);
/// A program that never stops writing must not keep the check from running.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// So that sweeps take a hundredth of a core.
const PAUSE_PER_SWEEP_TIME: u32 = 100;

pub struct Watcher {
    notifier: Option<Notifier>,
    /// The sender keeps the channel open where there is no notifier.
    events: (Sender<Event>, Receiver<Event>),
    /// A subject without a fingerprint counts as changed.
    fingerprints: BTreeMap<Subject, Option<u64>>,
    pub next_sweep: Instant,
}

impl Watcher {
    pub fn new(root: &Path) -> Self {
        let events = crossbeam_channel::unbounded();
        let notifier = Notifier::new(root, events.0.clone());
        Self { notifier, events, fingerprints: BTreeMap::new(), next_sweep: Instant::now() + SHORTEST_PAUSE }
    }

    pub fn events(&self) -> Receiver<Event> {
        self.events.1.clone()
    }

    /// Watches just these. A new one is taken as it is now, unless it `may_be_stale`.
    pub fn follow(&mut self, subjects: BTreeSet<Subject>, may_be_stale: impl Fn(&Subject) -> bool) {
        self.fingerprints.retain(|subject, _| subjects.contains(subject));
        self.notifier.iter_mut().for_each(|notifier| notifier.follow(subjects.iter(), &BTreeSet::new()));
        for subject in subjects {
            self.fingerprints.entry(subject).or_insert_with_key(|it| (!may_be_stale(it)).then(|| it.fingerprint()));
        }
    }

    /// Takes in this event and those that follow at once, as when an editor saves by renaming. Sweeps if that is due.
    pub fn changes(&mut self, first: Option<Event>) -> Vec<Subject> {
        let mut paths = first.map(|first| self.settle(first)).unwrap_or_default();
        let start = Instant::now();
        let sweeps = start >= self.next_sweep;
        let (mut changed, mut missed) = (Vec::new(), Vec::new());
        for (subject, known) in &mut self.fingerprints {
            let is_named = touches(&paths, &subject.path);
            if !is_named && !sweeps {
                continue;
            }
            let now = Some(subject.fingerprint());
            // Two saves within one tick of the file system's clock leave the same stamp.
            if std::mem::replace(known, now) != now
                || (is_named && matches!(subject.kind, Kind::Sources | Kind::Setting))
            {
                changed.push(subject.clone());
                missed.extend((!is_named).then(|| subject.path.clone()));
            }
        }
        if sweeps {
            self.next_sweep =
                Instant::now() + (start.elapsed() * PAUSE_PER_SWEEP_TIME).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
        paths.extend(missed);
        if let Some(notifier) = self.notifier.as_mut().filter(|_| !paths.is_empty()) {
            notifier.follow(self.fingerprints.keys(), &paths);
        }
        changed
    }

    /// Sweeps at once.
    pub fn all_changes(&mut self) -> Vec<Subject> {
        self.next_sweep = Instant::now();
        self.changes(self.events.1.try_recv().ok())
    }

    fn settle(&self, first: Event) -> BTreeSet<PathBuf> {
        let start = Instant::now();
        let later =
            std::iter::from_fn(|| (start.elapsed() < LONGEST_WAIT).then(|| self.events.1.recv_timeout(QUIET).ok())?);
        [first].into_iter().chain(later).flatten().collect()
    }
}

/// Whether one of the paths is the subject's, or above or below it.
fn touches(paths: &BTreeSet<PathBuf>, subject: &PathBuf) -> bool {
    paths.range::<PathBuf, _>(subject..).next().is_some_and(|path| path.starts_with(subject))
        || subject.ancestors().any(|above| paths.contains(above))
}
