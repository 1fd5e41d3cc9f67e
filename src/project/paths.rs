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

/// [`shown`], as a model file holds it.
pub(super) fn relative(path: &Path, base: &Path) -> PathBuf {
    shown(path, base).into()
}

/// Relative, and written with `/` so that it means the same on every system. A path on another drive stays absolute.
/// A byte that is not UTF-8 is written like `\xE4`, so that two files never get the same name.
pub fn shown(path: &Path, base: &Path) -> String {
    let is_on_same_drive = path.components().next() == base.components().next();
    let relative = pathdiff::diff_paths(path, base).filter(|_| is_on_same_drive).unwrap_or_else(|| path.to_owned());
    let mut text = String::new();
    for chunk in relative.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(&chunk.valid().replace(MAIN_SEPARATOR, "/"));
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    if text.is_empty() { ".".to_owned() } else { text }
}

/// Sorted. A folder that cannot be read has none.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).sorted().collect()
}
