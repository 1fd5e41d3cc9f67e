//! Tells which paths have changed, also where a folder is yet to be made or a file is replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

/// The steps of one save come closer together than this.
const QUIET: Duration = Duration::from_millis(10);
/// A program that never stops writing must not keep the check from running.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub type Event = notify::Result<notify::Event>;

pub struct Watcher {
    watcher: RecommendedWatcher,
    events: Receiver<Event>,
    watched: BTreeMap<PathBuf, RecursiveMode>,
}

#[derive(Default)]
pub struct Changes {
    pub paths: Vec<PathBuf>,
    /// Those of the paths that were made, removed or renamed.
    pub entries: Vec<PathBuf>,
    /// Events were lost, so anything may have changed.
    pub is_total: bool,
}

impl Changes {
    pub fn touch(&self, tree: &Path) -> bool {
        self.paths.iter().any(|path| path.starts_with(tree)) || self.entries.iter().any(|path| tree.starts_with(path))
    }

    fn add(&mut self, event: Event) {
        match event {
            Ok(event) if !event.need_rescan() => {
                if matches!(
                    event.kind,
                    EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                ) {
                    self.entries.extend(event.paths.iter().cloned());
                }
                self.paths.extend(event.paths);
            }
            _ => self.is_total = true,
        }
    }
}

impl Watcher {
    pub fn new() -> notify::Result<Self> {
        let (sender, events) = crossbeam_channel::unbounded();
        // Reading a file must be no event, or each check would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |event| _ = sender.send(event), config)?;
        Ok(Self { watcher, events, watched: BTreeMap::new() })
    }

    pub fn events(&self) -> Receiver<Event> {
        self.events.clone()
    }

    pub fn settle(&self, first: Event) -> Changes {
        let (mut changes, start) = (Changes::default(), Instant::now());
        let later =
            std::iter::from_fn(|| (start.elapsed() < LONGEST_WAIT).then(|| self.events.recv_timeout(QUIET).ok())?);
        [first].into_iter().chain(later).for_each(|event| changes.add(event));
        changes.paths.sort();
        changes.paths.dedup();
        changes
    }

    /// Watches all below `trees`, and the files and folders in `single`. A watch on a `changed` path may have ended.
    pub fn watch<'p>(
        &mut self,
        trees: BTreeSet<&'p Path>,
        single: impl Iterator<Item = &'p Path>,
        changed: &[PathBuf],
    ) -> notify::Result<()> {
        let (folders, others): (BTreeSet<&Path>, _) = trees.into_iter().partition(|tree| tree.is_dir());
        let nearest = single.chain(others).filter_map(|path| path.ancestors().find(|folder| folder.is_dir()));
        let modes = nearest
            .map(|it| (it, RecursiveMode::NonRecursive))
            .chain(folders.iter().map(|it| (*it, RecursiveMode::Recursive)));
        let is_covered = |path: &Path| path.ancestors().skip(1).any(|above| folders.contains(above));
        let wanted: BTreeMap<&Path, RecursiveMode> = modes.filter(|(path, _)| !is_covered(path)).collect();
        let is_over = |path: &PathBuf, mode: &mut RecursiveMode| {
            wanted.get(path.as_path()) != Some(mode) || changed.iter().any(|it| path.starts_with(it))
        };
        for (path, _) in self.watched.extract_if(.., is_over) {
            // The watch of a folder that was removed is gone already.
            let _ = self.watcher.unwatch(&path);
        }
        for (path, mode) in wanted {
            if !self.watched.contains_key(path) {
                match self.watcher.watch(path, mode) {
                    Ok(()) => _ = self.watched.insert(path.to_owned(), mode),
                    Err(error) if matches!(error.kind, ErrorKind::PathNotFound) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }
}
