//! Reads a project's source files and opens its libraries.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::finding::Unchecked;
use crate::library::Library;
use crate::project::{Dependency, Project};
use crate::syntax::normalize;
use crate::view::{
    Database, FileEntry, FileId, Layout, LibraryEntry, LibraryFault, LibraryKey, Planner, SetEntry, SetId, SourceFile,
    SourceSet, Workspace,
};

/// Nothing changes during a check, so salsa need not record what depends on what.
const DURABILITY: salsa::Durability = salsa::Durability::NEVER_CHANGE;

/// Texts by path. One that is directly in a source set's first root and does not exist is added.
pub type Texts = BTreeMap<String, String>;

/// A file's path in the report, with its text or why it has none.
type Read = (String, Result<Arc<str>, String>);

/// Fills the database, with `replaced` in place of the files of their paths. Returns the files that could not be read.
pub fn load(db: &Database, project: &Project, replaced: &Texts, pool: &rayon::ThreadPool) -> Vec<Unchecked> {
    let sets = project
        .modules
        .iter()
        .enumerate()
        .flat_map(|(module, it)| (0..it.source_sets.len()).map(move |position| (module, position)));
    let sets: Vec<(usize, usize)> = sets.collect();
    let read = |&(module, position): &(usize, usize)| {
        read_roots(&project.modules[module].source_sets[position].roots, &project.root)
    };
    let (libraries, texts) = pool.join(|| open_libraries(project), || sets.par_iter().map(read).collect::<Vec<_>>());
    let (mut layout, mut unreadable) = (Layout { libraries, ..Layout::default() }, Vec::new());
    for ((module, position), mut files) in sets.into_iter().zip(texts) {
        let first_root =
            project.modules[module].source_sets[position].roots.first().map(|root| relative(root, &project.root));
        for (path, text) in replaced {
            match files.iter_mut().find(|(own, _)| own == path) {
                Some((_, own)) => *own = Ok(text.as_str().into()),
                None if path.rsplit_once('/').map(|(folder, _)| folder) == first_root.as_deref() => {
                    files.push((path.clone(), Ok(text.as_str().into())))
                }
                None => {}
            }
        }
        let (set, mut inputs) = (SetId(layout.sets.len() as u32), Vec::new());
        for (path, text) in files {
            match text {
                Ok(text) => {
                    let input = SourceFile::builder(FileId(layout.files.len() as u32), path, text)
                        .durability(DURABILITY)
                        .new(db);
                    layout.files.push(FileEntry { input, set });
                    inputs.push(input);
                }
                Err(reason) => unreadable.push(Unchecked {
                    path: Some(path),
                    ..Unchecked::new("unreadable-file", &project.modules[module].name, reason)
                }),
            }
        }
        let (java, kotlin) = inputs.into_iter().partition(|input| input.path(db).ends_with(".java"));
        let [kotlin, java] = [kotlin, java].map(|files| SourceSet::builder(files).durability(DURABILITY).new(db));
        layout.sets.push(SetEntry { module, position, kotlin, java, first_root });
    }
    let planner = Planner::new(project, &layout);
    let (views, compilations) = planner.plan();
    let _ = Workspace::builder(Layout { views, compilations, ..layout }).durability(DURABILITY).new(db);
    unreadable
}

fn open_libraries(project: &Project) -> Vec<LibraryEntry> {
    let sets = project.modules.iter().flat_map(|module| module.source_sets.iter().map(move |set| (module, set)));
    let keys = sets.flat_map(|(module, set)| {
        let artifacts = set.dependencies.iter().chain(&set.friends).filter_map(|dependency| match dependency {
            Dependency::Path(path) => Some(LibraryKey::Artifact(path.clone())),
            Dependency::SourceSet { .. } => None,
        });
        set.leaf.as_ref().and_then(|leaf| Planner::jdk(module, leaf)).into_iter().chain(artifacts)
    });
    let keys: Vec<LibraryKey> = keys.unique().collect();
    keys.into_par_iter().enumerate().map(|(id, key)| open_library(key, id as u32)).collect()
}

fn open_library(key: LibraryKey, id: u32) -> LibraryEntry {
    let (label, opened) = match &key {
        LibraryKey::Jdk { home, release } => ("the JDK".into(), Library::open_jdk(home, *release, id)),
        LibraryKey::Artifact(path) => (path.file_name().unwrap_or_default().to_string_lossy(), Library::open(path, id)),
    };
    let content = opened.map_err(|error| {
        if key.path().exists() { LibraryFault::Unreadable(error.to_string()) } else { LibraryFault::Missing }
    });
    LibraryEntry { label: label.into_owned(), key, content }
}

/// A file that several roots or links lead to counts once.
fn read_roots(roots: &[PathBuf], project: &Path) -> Vec<Read> {
    let is_source = |path: &Path| path.extension().is_some_and(|extension| extension == "kt" || extension == "java");
    let (mut seen, mut files, mut faults) = (FxHashSet::default(), Vec::new(), Vec::new());
    for entry in roots
        .iter()
        .filter(|root| root.exists())
        .flat_map(|root| WalkDir::new(root).follow_links(true).sort_by_file_name())
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_source(entry.path()) => {
                let is_new = seen.insert(dunce::canonicalize(entry.path()).unwrap_or_else(|_| entry.path().to_owned()));
                files.extend(is_new.then(|| entry.into_path()));
            }
            Err(error)
                if error.loop_ancestor().is_none()
                    && error.path().is_some_and(|path| is_source(path) || path.is_dir()) =>
            {
                faults.push((relative(error.path().unwrap_or(project), project), Err(error.to_string())));
            }
            _ => {}
        }
    }
    let read = |path: &PathBuf| {
        (
            relative(path, project),
            std::fs::read(path).map(|bytes| normalize(&bytes).into()).map_err(|error| error.to_string()),
        )
    };
    files.par_iter().map(read).chain(faults).collect()
}

pub fn relative(path: &Path, root: &Path) -> String {
    let path = pathdiff::diff_paths(path, root).unwrap_or_else(|| path.to_owned());
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
