//! Paths as a model holds them.

use std::fs;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use itertools::Itertools;

/// `base` is canonical, so a leading `..` can be folded without asking the file system.
pub(super) fn resolve(base: &Path, path: &Path) -> PathBuf {
    let mut resolved = base.to_owned();
    let mut rest = path.components().filter(|component| *component != Component::CurDir).peekable();
    while rest.next_if_eq(&Component::ParentDir).is_some() {
        resolved.pop();
    }
    resolved.extend(rest);
    resolved
}

/// Written with `/`, so that it means the same on every system. A path on another drive stays absolute.
pub(super) fn relative(path: &Path, base: &Path) -> PathBuf {
    let is_on_same_drive = path.components().next() == base.components().next();
    let relative = pathdiff::diff_paths(path, base).filter(|_| is_on_same_drive).unwrap_or_else(|| path.to_owned());
    match &*relative.to_string_lossy() {
        "" => ".".into(),
        text => text.replace(MAIN_SEPARATOR, "/").into(),
    }
}

/// Sorted. A folder that cannot be read has none.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).sorted().collect()
}
