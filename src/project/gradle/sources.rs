//! What keeps a source set's files from being those that the compiler would get.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::export::{GradleProject, Sources};
use crate::diagnostic::UncheckedCode;
use crate::project::paths;

impl Sources {
    /// The files that any of its compilations leaves out.
    pub fn excluded_files(&self) -> BTreeSet<&PathBuf> {
        self.excluded.iter().flatten().flatten().collect()
    }

    pub fn gaps(&self, project: &GradleProject) -> Vec<(UncheckedCode, String)> {
        let shown = |path: &Path| paths::shown(path, &project.root_directory);
        let generated = self.roots.iter().filter_map(|root| {
            Some((UncheckedCode::GeneratedRoot, format!("{} {}", shown(root), self.backlog(root, project)?)))
        });
        let unlisted = self.roots.iter().filter(|root| self.excluded.contains(&None) && root.exists());
        let unlisted =
            unlisted.map(|root| format!("Gradle could not tell which files of {} are compiled", shown(root)));
        let is_uneven = |file: &&PathBuf| self.excluded.iter().flatten().any(|files| !files.contains(*file));
        let uneven = self.excluded_files().into_iter().filter(is_uneven);
        let uneven = uneven.map(|file| format!("{} was not read, because only some targets compile it", shown(file)));
        generated.chain(unlisted.chain(uneven).map(|reason| (UncheckedCode::IncompleteExport, reason))).collect()
    }

    /// What a task has yet to do to the folder. One that ran and left no folder had nothing to write.
    fn backlog(&self, root: &Path, project: &GradleProject) -> Option<String> {
        let overlaps = |output: &PathBuf| root.starts_with(output) || output.starts_with(root);
        let tasks = self.generators.iter().filter(|task| task.outputs.iter().any(overlaps)).collect_vec();
        if tasks.is_empty() && root.starts_with(&project.build_directory) && !root.exists() {
            return Some("has not been generated: build the module once".to_owned());
        }
        let due = tasks.into_iter().filter(|task| task.is_due()).collect_vec();
        let is_there = root.exists() && due.iter().all(|task| task.failure.is_none());
        let state = if is_there { "may be out of date" } else { "has not been generated" };
        (!due.is_empty()).then(|| format!("{state}: {}", due.iter().map(|task| task.remedy()).unique().join("; ")))
    }
}
