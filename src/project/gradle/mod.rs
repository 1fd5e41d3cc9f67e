//! The model of a Gradle build. `docs/gradle.md` gives the rules.
//!
//! An init script exports raw facts, and only those are cached. The model is derived from them on every run, since it
//! also depends on which source folders exist.

mod arguments;
mod export;
mod export_cache;
mod launcher;
mod lower;
mod shared;

use std::path::PathBuf;

use export_cache::ExportCache;
use launcher::Launcher;

use super::{LoadOptions, Project, ProjectError, validate};

pub(super) fn load(root: PathBuf, options: &LoadOptions, status: &dyn Fn(&str)) -> Result<Project, ProjectError> {
    let launcher = Launcher::find(&root, options)?;
    let cache = ExportCache::open(&launcher)?;
    let (export, origin) = match cache.read() {
        Some(export) => (export, "Gradle (cached export)"),
        None => {
            status("Asking Gradle for the project model");
            let export = launcher.export(status)?;
            cache.write(&export)?;
            (export, "Gradle")
        }
    };

    status("Reading the project model");
    let project = lower::project(&export, root, origin)?;
    validate::check(&project)
        .map_err(|cause| ProjectError::invalid(&project.root, format!("in this build, {cause}")))?;
    Ok(project)
}
