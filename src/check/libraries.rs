//! Opens each library of a project once, for all modules.

use itertools::Itertools;
use rayon::prelude::*;

use crate::library::Library;
use crate::project::Project;
use crate::view::{LibraryEntry, LibraryFault, LibraryId, LibraryKey, Planner, Provider, View};

pub fn open_libraries(project: &Project) -> Vec<LibraryEntry> {
    let sets = project.modules.iter().flat_map(|module| module.source_sets.iter().map(move |set| (module, set)));
    let keys = sets.flat_map(|(module, set)| {
        let artifacts = set.libraries().map(|path| LibraryKey::Artifact(path.clone()));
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

pub fn libraries_of(view: &View) -> impl Iterator<Item = LibraryId> {
    view.providers.iter().filter_map(|provider| if let Provider::Library(id) = provider { Some(*id) } else { None })
}

pub fn is_standard(entry: &LibraryEntry) -> bool {
    entry.content.as_ref().is_ok_and(Library::is_standard)
}

/// It is missing, or some of it has failed to decode.
pub fn is_damaged(entry: &LibraryEntry) -> bool {
    !entry.content.as_ref().is_ok_and(|library| library.problems().is_empty())
}

/// One of the Kotlin/Native distribution's bindings, such as `platform.posix`.
pub fn is_native_platform(entry: &LibraryEntry) -> bool {
    entry.content.as_ref().is_ok_and(|library| library.has_package(crate::name!("platform")))
}
