//! The options that say where the project model comes from, and the command that prints it.

use std::path::PathBuf;

use clap::Args;

use super::progress::Progress;
use super::{Outcome, Status, print, print_on_stderr};
use crate::project::{self, LoadOptions, Project, ProjectError};
use crate::report;

#[derive(Args, Clone)]
pub struct ProjectArgs {
    /// The project: its kmp-project.json is read if it has one, else Gradle is asked
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub project: PathBuf,
    /// Take the project model from this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["gradle", "gradle_args", "refresh", "generate", "variant"])]
    model: Option<PathBuf>,
    /// Take it from the files that the Gradle plugin has exported, and lists in this one
    #[arg(long, value_name = "FILE", hide = true, conflicts_with = "model")]
    exports: Option<PathBuf>,
    #[command(flatten)]
    gradle: GradleArgs,
    /// Have Gradle configure the build again, even if its configuration cache has an entry
    #[arg(long)]
    refresh: bool,
    /// Let Gradle run every generator, also those that need a first build or write into the project
    #[arg(long)]
    generate: bool,
}

#[derive(Args, Clone)]
pub struct GradleArgs {
    /// Run this Gradle instead of the project's wrapper
    #[arg(long, value_name = "PATH")]
    gradle: Option<PathBuf>,
    /// Pass an argument to Gradle; repeatable
    #[arg(long = "gradle-arg", value_name = "ARG", allow_hyphen_values = true)]
    gradle_args: Vec<String>,
    /// The Android variant to check [default: debug]
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
}

impl GradleArgs {
    pub(super) fn options(self, directory: PathBuf) -> LoadOptions {
        let Self { gradle, gradle_args, variant } = self;
        LoadOptions { directory, gradle, gradle_args, variant, ..LoadOptions::default() }
    }
}

impl From<ProjectArgs> for LoadOptions {
    fn from(ProjectArgs { project, model, exports, gradle, refresh, generate }: ProjectArgs) -> Self {
        Self { model, exports, refresh, generate, ..gradle.options(project) }
    }
}

#[derive(Args)]
pub struct TargetArgs {
    /// Check only this target, by its name in the build, and fetch no library for the others; repeatable
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
}

impl TargetArgs {
    pub(super) fn options(&self, project: &ProjectArgs) -> LoadOptions {
        LoadOptions { targets: self.targets.clone(), ..project.clone().into() }
    }
}

pub(super) fn load(options: &LoadOptions, progress: &Progress) -> Result<Project, ProjectError> {
    project::load(options, &|message| progress.status(message))
}

#[derive(Args)]
pub struct ModelArgs {
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    targets: TargetArgs,
    /// Write the model to this folder instead, with copies of the libraries, so that another machine can check it
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
}

pub(super) fn run(args: &ModelArgs) -> Outcome {
    let project = load(&LoadOptions { is_kept: true, ..args.targets.options(&args.project) }, &Progress::new())?;
    match &args.bundle {
        Some(folder) => {
            let file = project.bundle(folder)?;
            print_on_stderr(&format!("Wrote {}\n", report::printable(&file.to_string_lossy())));
        }
        None => _ = print(&report::printable_json(&project.to_json()))?,
    }
    Ok(Status::Clean)
}
