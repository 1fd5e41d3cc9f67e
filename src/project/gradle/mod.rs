//! The model of a Gradle build. `docs/gradle.md` gives the rules.
//!
//! An init script exports raw facts, and only those are cached. The model is derived from them on every run, since it
//! also depends on which source folders exist.

mod advisories;
mod arguments;
pub mod compile;
mod defects;
mod export;
mod export_cache;
mod launcher;
mod lower;
mod native;
mod provenance;
mod shared;
mod variants;

use std::path::PathBuf;

use export_cache::{ExportCache, Tracked};
use launcher::Launcher;

use super::{LoadOptions, Project, ProjectError, validate};

pub(super) fn load(root: PathBuf, options: &LoadOptions, status: &dyn Fn(&str)) -> Result<Project, ProjectError> {
    let launcher = Launcher::find(&root, options)?;
    let cache = ExportCache::open(&launcher)?;
    let kept = if options.refresh || options.generate { None } else { cache.read() };
    let origin = match &kept {
        Some(kept) if kept.export.has_failures() => "Gradle (cached export; --refresh retries what failed)",
        Some(_) => "Gradle (cached export)",
        None => "Gradle",
    };
    let Tracked { export, build, inputs } = match kept {
        Some(kept) => kept,
        None => {
            status("Asking Gradle for the project model");
            cache.write(launcher.export(options.generate, status)?)?
        }
    };

    status("Reading the project model");
    let project = Project {
        origin: origin.to_owned(),
        build_inputs: build.watched(inputs.into_keys()),
        build: Some(build),
        ..lower::project(&export, root, options.variant.as_deref())?
    };
    validate::check(&project)
        .map_err(|cause| ProjectError::invalid(&project.root, format!("in this build, {cause}")))?;
    Ok(project)
}
