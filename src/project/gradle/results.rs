//! Reads the files that an export leaves.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::export::{Export, GradleProject};
use super::trace::Trace;
use crate::project::{ProjectError, paths};

pub(super) const TASK_LOG: &str = "tasks.jsonl";
const INPUT_LOG: &str = "inputs.jsonl";

/// Of a task that has ended.
#[derive(Deserialize)]
struct Outcome {
    task: String,
    failure: Option<String>,
}

impl Export {
    pub fn read(folder: &Path) -> Result<Self, ProjectError> {
        let files = paths::entries(folder).into_iter().filter(|path| path.extension().is_some_and(|it| it == "json"));
        let mut export = Self::of_files(files)?;
        export.trace = read_log(&folder.join(INPUT_LOG))?;
        let outcomes: Vec<Outcome> = read_log(&folder.join(TASK_LOG))?;
        export.projects.iter_mut().for_each(|project| note_failures(project, &outcomes));
        Ok(export)
    }

    /// The Gradle plugin lists its files, which it writes only after all requested tasks have succeeded.
    pub fn listed_in(list: &Path) -> Result<Self, ProjectError> {
        Self::of_files(fs::read_to_string(list).map_err(ProjectError::io(list))?.lines().map(PathBuf::from))
    }

    fn of_files(files: impl Iterator<Item = PathBuf>) -> Result<Self, ProjectError> {
        let read = |path: PathBuf| {
            let json = fs::read(&path).map_err(ProjectError::io(&path))?;
            serde_json::from_slice::<GradleProject>(&json).map_err(|error| ProjectError::json(&path, &error))
        };
        let mut projects: Vec<_> = files.map(read).try_collect()?;
        projects.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(Self { projects, trace: Trace::default() })
    }
}

/// It has one value for each line. A log that was never begun has none.
fn read_log<Entry: DeserializeOwned, All: FromIterator<Entry>>(file: &Path) -> Result<All, ProjectError> {
    let text = fs::read_to_string(file).unwrap_or_default();
    serde_json::Deserializer::from_str(&text)
        .into_iter()
        .try_collect()
        .map_err(|error| ProjectError::json(file, &error))
}

fn note_failures(project: &mut GradleProject, outcomes: &[Outcome]) {
    let failure_of = |task: &str| match outcomes.iter().find(|outcome| outcome.task == task) {
        Some(outcome) => outcome.failure.clone(),
        None => Some((outcomes.iter().find_map(|other| Some((&other.task, other.failure.as_ref()?)))).map_or_else(
            || "Gradle did not run it".to_owned(),
            |(other, cause)| format!("Execution failed for task '{other}'. {cause}"),
        )),
    };
    if let Some(distribution) = &mut project.distribution {
        distribution.failure = failure_of(&distribution.task);
    }
    let of_sets = project.source_sets.iter_mut().flat_map(|set| &mut set.sources.generators);
    let of_compilations =
        project.compilations.iter_mut().flat_map(|it| it.cinterops.iter_mut().chain(&mut it.java_sources.generators));
    for generator in of_sets.chain(of_compilations).chain(&mut project.cinterop_commonizer) {
        generator.failure = failure_of(&generator.task).filter(|_| generator.is_requested);
    }
}
