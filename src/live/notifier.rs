//! Asks the operating system for word of changes. That only makes them known sooner, so no failure here is an error.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crossbeam_channel::Sender;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::subject::{Kind, Subject, is_scratch};

/// FSEvents allows about 21 watches, and Windows cannot rename a folder that has one below it. Both watch a whole tree
/// at no cost, whereas inotify spends a watch on each folder, build outputs included.
const WATCHES_WHOLE_PROJECT: bool = cfg!(any(target_os = "macos", windows));

/// The paths at which something has happened.
pub type Event = Vec<PathBuf>;

pub struct Notifier {
    watcher: RecommendedWatcher,
    root: PathBuf,
    watched: BTreeMap<PathBuf, RecursiveMode>,
}

impl Notifier {
    pub fn new(root: &Path, events: Sender<Event>) -> Option<Self> {
        let project = root.to_owned();
        let forward = move |event: notify::Result<notify::Event>| {
            let mut paths = event.map(|event| event.paths).unwrap_or_default();
            paths.retain(|path| !(WATCHES_WHOLE_PROJECT && path.strip_prefix(&project).is_ok_and(is_scratch)));
            if !paths.is_empty() {
                let _ = events.send(paths);
            }
        };
        // Reading a file must be no event, or each check would cause the next.
        let watcher = RecommendedWatcher::new(forward, Config::default().with_event_kinds(EventKindMask::CORE)).ok()?;
        Some(Self { watcher, root: root.to_owned(), watched: BTreeMap::new() })
    }

    /// A watch at or below a `changed` path may have ended, and is set again.
    pub fn follow<'s>(&mut self, subjects: impl Iterator<Item = &'s Subject>, changed: &BTreeSet<PathBuf>) {
        let wanted = watches(&self.root, subjects, WATCHES_WHOLE_PROJECT);
        let is_over = |path: &PathBuf, mode: &mut RecursiveMode| {
            wanted.get(path) != Some(mode) || path.ancestors().any(|above| changed.contains(above))
        };
        for (path, _) in self.watched.extract_if(.., is_over) {
            let _ = self.watcher.unwatch(&path);
        }
        for (path, mode) in wanted {
            self.watched.entry(path).or_insert_with_key(|path| {
                let _ = self.watcher.watch(path, mode);
                mode
            });
        }
    }
}

fn watches<'s>(
    root: &Path,
    subjects: impl Iterator<Item = &'s Subject>,
    whole_project: bool,
) -> BTreeMap<PathBuf, RecursiveMode> {
    if whole_project {
        return [(root.to_owned(), RecursiveMode::Recursive)].into();
    }
    let (mut trees, mut folders) = (BTreeSet::new(), BTreeSet::new());
    for Subject { kind, path } in subjects.filter(|it| it.kind != Kind::Library) {
        match path.ancestors().find(|folder| folder.is_dir()) {
            Some(folder) if folder == path && *kind == Kind::Sources => trees.insert(folder),
            // The folder above a file that a plugin has only looked for may be a busy one, such as the user's home.
            Some(folder) if folder.starts_with(root) || *kind != Kind::BuildInput || path.exists() => {
                folders.insert(folder)
            }
            _ => continue,
        };
    }
    let modes = (folders.iter().map(|it| (it, RecursiveMode::NonRecursive)))
        .chain(trees.iter().map(|it| (it, RecursiveMode::Recursive)));
    let uncovered = modes.filter(|(path, _)| !path.ancestors().skip(1).any(|above| trees.contains(above)));
    uncovered.map(|(path, mode)| (path.to_path_buf(), mode)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_modules_take_one_watch_where_watches_are_scarce() {
        let root = tempfile::tempdir().unwrap();
        let module = |index| Subject { kind: Kind::Sources, path: root.path().join(format!("m{index}/src")) };
        let subjects: Vec<Subject> = (0..200).map(module).collect();
        subjects.iter().for_each(|subject| std::fs::create_dir_all(&subject.path).unwrap());
        assert_eq!([true, false].map(|whole| watches(root.path(), subjects.iter(), whole).len()), [1, 200]);
    }
}
