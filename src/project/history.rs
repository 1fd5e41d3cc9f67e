//! Tells from a Git repository's files whether its commits or their names have changed, so that no command has to be run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{cache, paths};

pub(super) const FOLDER: &str = ".git";
const PACKED: &str = "packed-refs";

/// The `.git` that Git would use in this folder, or else the one that it could get.
pub(super) fn of(folder: &Path) -> PathBuf {
    folder.ancestors().map(|it| it.join(FOLDER)).find(|it| it.exists()).unwrap_or_else(|| folder.join(FOLDER))
}

/// A linked work tree and a submodule have a file that names their folder, and the first shares most of it.
fn folders(git: &Path) -> [PathBuf; 2] {
    let named = |file: &Path, base: &Path| {
        dunce::canonicalize(base.join(fs::read_to_string(file).ok()?.trim_start_matches("gitdir:").trim())).ok()
    };
    let own = git.parent().and_then(|base| named(git, base)).unwrap_or_else(|| git.to_owned());
    [named(&own.join("commondir"), &own).unwrap_or_else(|| own.clone()), own]
}

/// The files that hold the names of commits, and the folders in which a new one would appear.
pub(super) fn files(git: &Path) -> Vec<PathBuf> {
    let [shared, own] = folders(git);
    let loose = WalkDir::new(shared.join("refs")).into_iter().flatten().map(DirEntry::into_path);
    let lists = [PACKED, "shallow", "reftable/tables.list"].map(|name| shared.join(name));
    [own.join("HEAD")].into_iter().chain(lists).chain(loose).collect()
}

/// It is the same whether or not the names are packed.
pub(super) fn digest(git: &Path) -> Option<String> {
    let ([shared, own], mut names) = (folders(git), BTreeMap::new());
    for file in files(git) {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        if file == shared.join(PACKED) {
            let entries = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
            names.extend(entries.map(|(commit, name)| (name.to_owned(), commit.to_owned())));
        } else {
            let folder = if file.starts_with(&own) { &own } else { &shared };
            names.insert(paths::shown(&file, folder), text.trim().to_owned());
        }
    }
    (!names.is_empty()).then(|| cache::key(&names))
}
