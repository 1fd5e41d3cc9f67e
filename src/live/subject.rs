//! The things on the disk that a report depends on, and how to tell that one has changed.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::library::Stamp;
use crate::project::is_source;

const BUILD_FILE_SUFFIXES: [&str; 9] =
    [".gradle", ".kts", ".dcl", ".kt", ".java", ".groovy", ".properties", ".toml", ".json"];
/// In a folder that is a klib or a JDK, the file that is written whenever the rest is.
const LIBRARY_HEADS: [&str; 2] = ["default/manifest", "lib/modules"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub kind: Kind,
    pub path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Sources,
    Library,
    /// A file, or a folder that stands for the names of its entries.
    BuildInput,
    /// The configuration or the baseline.
    Setting,
    /// The folder of a project that does not load. Nothing tells which of its files is at fault.
    BrokenBuild,
}

impl Subject {
    /// Whether the model has to be loaded again when it changes.
    pub fn shapes_model(&self) -> bool {
        matches!(self.kind, Kind::Library | Kind::BuildInput | Kind::BrokenBuild)
    }

    /// It changes when the subject does. Links count as what they lead to.
    pub fn fingerprint(&self) -> u64 {
        let (path, mut hasher) = (&self.path, DefaultHasher::new());
        let walk = || WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let mut add = |path: &Path| (path, fs::metadata(path).ok().as_ref().map(Stamp::of)).hash(&mut hasher);
        match self.kind {
            _ if !path.is_dir() => add(path),
            Kind::Sources => files(walk()).filter(|it| is_source(it) || it.is_dir()).for_each(|it| add(&it)),
            Kind::Library => match LIBRARY_HEADS.iter().map(|head| path.join(head)).find(|head| head.is_file()) {
                Some(head) => add(&head),
                None => files(walk()).for_each(|it| add(&it)),
            },
            Kind::BrokenBuild => build_files(path).for_each(|it| add(&it)),
            Kind::BuildInput | Kind::Setting => {
                let entries = WalkDir::new(path).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
                let kept = entries.filter(|it| !is_scratch(it.file_name().as_ref()));
                kept.for_each(|it| it.file_name().hash(&mut hasher));
            }
        }
        hasher.finish()
    }

    /// Whether a load that began at this time may have read it too early.
    pub fn was_written_since(&self, time: SystemTime) -> bool {
        let is_newer =
            |file: &Path| file.is_file() && file.metadata().and_then(|it| it.modified()).is_ok_and(|it| it >= time);
        match self.kind {
            Kind::BuildInput => is_newer(&self.path),
            Kind::BrokenBuild => build_files(&self.path).any(|file| is_newer(&file)),
            // A generator may have read them.
            Kind::Sources => files(WalkDir::new(&self.path).into_iter()).any(|file| is_newer(&file)),
            Kind::Library | Kind::Setting => false,
        }
    }
}

/// With the folders and links that cannot be entered.
fn files(entries: impl Iterator<Item = Result<DirEntry, walkdir::Error>>) -> impl Iterator<Item = PathBuf> {
    entries.filter_map(|entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir()).then(|| entry.into_path()),
        Err(error) => error.path().filter(|_| error.loop_ancestor().is_none()).map(Path::to_owned),
    })
}

/// Whether a relative path leads to what tools write for themselves. An export does too, and must not cause the next.
pub fn is_scratch(path: &Path) -> bool {
    path.iter().any(|name| name == "build" || name == "node_modules" || name.as_encoded_bytes().starts_with(b"."))
}

fn build_files(project: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(project).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|it| it.depth() == 0 || !is_scratch(it.file_name().as_ref()));
    files(entries).filter(|file| BUILD_FILE_SUFFIXES.iter().any(|suffix| file.to_string_lossy().ends_with(suffix)))
}
