//! Chooses where the model comes from.

use std::path::PathBuf;

use super::{Project, ProjectError, gradle, json};

pub(super) const MODEL_FILE: &str = "kmp-project.json";

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub directory: PathBuf,
    /// A model to read in place of the directory's own.
    pub model: Option<PathBuf>,
    /// A list of the files that the Gradle plugin has exported, to read in place of asking Gradle.
    pub exports: Option<PathBuf>,
    /// A Gradle to run in place of the wrapper.
    pub gradle: Option<PathBuf>,
    pub gradle_args: Vec<String>,
    /// Have Gradle configure the build, even if its configuration cache has an entry.
    pub refresh: bool,
    /// Have Gradle run every task that generates sources or cinterop klibs, also those that compile or edit the project.
    pub generate: bool,
    /// By default all.
    pub targets: Vec<String>,
    /// The model serves one check of the files as they are now, so it needs nothing that this check does not read.
    pub is_single_use: bool,
    /// The model is saved or watched, so it has to know what it was made from.
    pub is_kept: bool,
    /// The Android variant.
    pub variant: Option<String>,
}

/// Reads `options.model`, else the directory's `kmp-project.json`, else asks Gradle. `status` gets one-line progress.
pub fn load(options: &LoadOptions, status: &dyn Fn(&str)) -> Result<Project, ProjectError> {
    let root = dunce::canonicalize(&options.directory).map_err(ProjectError::io(&options.directory))?;
    if !root.is_dir() {
        return Err(ProjectError::invalid(&root, "the project must be a directory"));
    }
    let own_model = root.join(MODEL_FILE);
    match options.model.as_ref().or((options.exports.is_none() && own_model.exists()).then_some(&own_model)) {
        Some(file) if options.generate || options.variant.is_some() => {
            Err(ProjectError::invalid(file, "`--generate` and `--variant` need Gradle, but the model is this file"))
        }
        Some(file) => {
            status("Reading the project model");
            json::read(file, root, options, status)
        }
        None => gradle::load(root, options, status),
    }
}
