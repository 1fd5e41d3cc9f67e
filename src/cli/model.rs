//! The options that say where the project model comes from, and the command that prints it.

use std::path::PathBuf;

use clap::Args;

use super::progress::Progress;
use super::{Outcome, Status, print};
use crate::project::{self, LoadOptions, Project, ProjectError};
use crate::report;

#[derive(Args, Clone)]
pub struct ProjectArgs {
    /// The project: its kmp-project.json is read if it has one, else Gradle is asked
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub project: PathBuf,
    /// Take the project model from this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["gradle", "gradle_args"])]
    model: Option<PathBuf>,
    /// Run this Gradle instead of the project's wrapper
    #[arg(long, value_name = "PATH")]
    gradle: Option<PathBuf>,
    /// Pass an argument to Gradle; repeatable
    #[arg(long = "gradle-arg", value_name = "ARG", allow_hyphen_values = true)]
    gradle_args: Vec<String>,
}

impl From<ProjectArgs> for LoadOptions {
    fn from(ProjectArgs { project, model, gradle, gradle_args }: ProjectArgs) -> Self {
        Self { directory: project, model, gradle, gradle_args }
    }
}

impl ProjectArgs {
    pub(super) fn load(&self, progress: &Progress) -> Result<Project, ProjectError> {
        project::load(&self.clone().into(), &|message| progress.status(message))
    }
}

#[derive(Args)]
pub struct ModelArgs {
    #[command(flatten)]
    project: ProjectArgs,
}

pub(super) fn run(args: &ModelArgs) -> Outcome {
    let project = args.project.load(&Progress::new())?;
    print(&report::printable_json(&project.to_json()))?;
    Ok(Status::Clean)
}
