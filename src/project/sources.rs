//! Which files a source set gives the compiler.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::{Project, SourceSet, paths};
use crate::diagnostic::AdvisoryCode;
use crate::finding::{Advisory, Remark};

#[derive(Default)]
pub struct SourceFiles {
    pub found: Vec<PathBuf>,
    /// The files and folders that may hold sources and cannot be reached, each with the reason.
    pub unreachable: Vec<(PathBuf, String)>,
}

impl SourceSet {
    /// Whether a file at this path would be among its sources.
    pub fn takes(&self, file: &Path) -> bool {
        is_source(file) && self.roots.iter().any(|root| file.starts_with(root)) && !self.excludes(file)
    }

    /// A file that several roots or links lead to counts once.
    pub fn files(&self) -> SourceFiles {
        let (mut seen, mut files) = (FxHashSet::default(), SourceFiles::default());
        for root in &self.roots {
            if let Err(cause) = root.metadata() {
                files.unreachable.extend(obstacle(root, &cause).map(|reason| (root.clone(), reason)));
                continue;
            }
            let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
            for entry in entries.filter_entry(|entry| !self.excludes(entry.path())) {
                match entry {
                    Ok(entry) if entry.file_type().is_file() && is_source(entry.path()) => {
                        let real = dunce::canonicalize(entry.path()).unwrap_or_else(|_| entry.path().to_owned());
                        files.found.extend(seen.insert(real).then(|| entry.into_path()));
                    }
                    Ok(_) => {}
                    Err(error) => {
                        let path = error.path().unwrap_or(root);
                        let cause = error.io_error().filter(|_| !is_side_file(path) && !self.excludes(path));
                        let reason = cause.and_then(|cause| obstacle(path, cause));
                        files.unreachable.extend(reason.map(|reason| (path.to_owned(), reason)));
                    }
                }
            }
        }
        files
    }

    fn excludes(&self, path: &Path) -> bool {
        !self.excluded.is_empty() && path.ancestors().any(|it| self.excluded.contains(it))
    }
}

impl Project {
    /// One advisory for each root that may be misspelt. An exported model lists every folder that a person may create.
    pub fn missing_roots(&self) -> impl Iterator<Item = Advisory> {
        let is_missing = |root: &&PathBuf| root.metadata().is_err_and(|cause| obstacle(root, &cause).is_none());
        self.modules.iter().filter(|_| self.build.is_none()).flat_map(move |module| {
            module.source_sets.iter().flat_map(|set| &set.roots).filter(is_missing).map(|root| Advisory {
                code: AdvisoryCode::MissingRoot,
                module: module.name.clone(),
                library: None,
                message: Remark::MissingRoot(paths::shown(root, &self.root)),
            })
        })
    }
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "kt" || extension == "java") && !is_side_file(path)
}

/// Gradle leaves out the lock files of Emacs and the attribute files of macOS.
fn is_side_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.', b'#' | b'_', ..]))
}

/// What keeps us from a path, unless there simply is nothing there.
fn obstacle(path: &Path, cause: &io::Error) -> Option<String> {
    if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
        return Some(cause.to_string());
    }
    let nearest = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
    let target = nearest.read_link().ok().filter(|_| !nearest.exists())?;
    Some(format!("a link leads to {}, which does not exist", target.display()))
}
