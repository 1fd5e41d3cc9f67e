//! The model of a Gradle build. `docs/gradle.md` gives the rules.
//!
//! An init script exports raw facts, from which the model is derived here.

mod advisories;
mod arguments;
pub mod compile;
mod defects;
mod export;
mod exporter;
mod launcher;
mod lower;
mod native;
mod provenance;
mod record;
mod results;
mod shared;
mod sources;
mod trace;
mod variants;

use std::path::{Path, PathBuf};

use export::Export;
use exporter::Exporter;
use launcher::Launcher;

use super::{LoadOptions, Project, ProjectError, validate};

pub(super) fn load(root: PathBuf, options: &LoadOptions, status: &dyn Fn(&str)) -> Result<Project, ProjectError> {
    let export = export(&root, options, status)?;
    status("Reading the project model");
    let build = record::of(&export, &root);
    let build_inputs = if options.is_kept { record::watched(&export, &build) } else { Vec::new() };
    let mut project = Project {
        origin: "Gradle".to_owned(),
        rewritten_inputs: build_inputs.iter().filter(|it| export.trace.written.contains(*it)).cloned().collect(),
        build_inputs,
        build: Some(build),
        ..lower::project(&export, root, options.variant.as_deref())?
    };
    project.gaps.extend(export.trace.gaps());
    let checked = validate::check(&project).map_err(|cause| format!("in this build, {cause}"));
    checked
        .and_then(|()| project.keep_targets(&options.targets))
        .map_err(|cause| ProjectError::invalid(&project.root, cause))?;
    Ok(project)
}

fn export(root: &Path, options: &LoadOptions, status: &dyn Fn(&str)) -> Result<Export, ProjectError> {
    let is_enough = |export: &Export| lower::has_all_it_needs(export, root, options);
    if let Some(list) = &options.exports {
        let lack =
            "the check needs a module or a variant that the build does not declare; set `sepcheck.thorough` to true";
        return Some(Export::listed_in(list)?).filter(is_enough).ok_or_else(|| ProjectError::invalid(root, lack));
    }
    let exporter = Exporter { launcher: &Launcher::find(root, options)?, options, status };
    status("Asking Gradle for the project model");
    if options.is_single_use { exporter.quickly(is_enough) } else { exporter.thoroughly() }
}
