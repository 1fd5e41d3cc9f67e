//! What an export was made from, so that a saved model can tell that it is stale, and a watcher when to ask again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::export::{Export, GradleProject, Resolution};
use crate::project::inputs::{self, BuildRecord};
use crate::project::{Processor, environment, history, is_source, paths};

const INPUTS_IN_A_GRADLE_HOME: [&str; 4] = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"];
/// What a build reads in these differs between checkouts of one commit, and Gradle writes to them itself.
const STATE_FOLDERS: [&str; 3] = [".git", ".gradle", ".kotlin"];

pub(super) fn of(export: &Export, root: &Path) -> BuildRecord {
    let projects = || export.projects.iter();
    let roots: BTreeSet<&PathBuf> = projects().map(|it| &it.root_directory).collect();
    let folders: BTreeSet<&PathBuf> = projects().map(|it| &it.directory).chain(roots.iter().copied()).collect();
    let is_in_build = |file: &Path| folders.iter().any(|folder| file.starts_with(folder)) && !export.is_built(file);
    let logic = roots.iter().flat_map(|root| [root.join("gradle"), root.join("buildSrc")]);
    let local_files = export.resolutions().flat_map(Resolution::plain_files).filter(|it| is_in_build(&it.file));
    let libraries = local_files.filter_map(|artifact| Some(artifact.file.parent()?.to_owned()));
    let filtered = projects().flat_map(|it| it.sources()).filter(|it| !it.excluded.is_empty()).flat_map(|it| &it.roots);

    let checkout = Some(history::of(root)).filter(|git| git.exists()).and_then(|git| Some(git.parent()?.to_owned()));
    let is_in_checkout = |file: &PathBuf| {
        !inputs::is_of_machine(file) && (is_in_build(file) || checkout.as_ref().is_some_and(|it| file.starts_with(it)))
    };
    let (files, elsewhere): (Vec<_>, Vec<_>) = files_read(export).cloned().partition(is_in_checkout);
    let variables = export.trace.variables.iter().map(String::as_str).filter(|name| !environment::is_place(name));

    let relative = |folder: PathBuf| paths::relative(&folder, root);
    BuildRecord {
        root: root.to_owned(),
        projects: folders.iter().copied().cloned().map(relative).collect(),
        build_logic: logic.chain(build_logic_sources(export)).map(relative).collect(),
        libraries: folders.iter().map(|folder| folder.join("libs")).chain(libraries).map(relative).collect(),
        outputs: projects().map(|it| relative(it.build_directory.clone())).collect(),
        files: files.into_iter().map(relative).collect(),
        machine_files: elsewhere.into_iter().chain(in_gradle_homes(export)).map(relative).collect(),
        repositories: export.trace.repositories().map(relative).collect(),
        variables: variables.chain([environment::PROPERTIES]).map(str::to_owned).collect(),
        filtered: filtered.filter(|root| !export.is_built(root)).cloned().map(relative).collect(),
        processors: processors(export, root),
        hashes: None,
    }
}

/// A generator that reads one source file of a project is taken to read all, also those that are yet to be written,
/// and through their classes those of the projects that it depends on.
fn processors(export: &Export, root: &Path) -> Vec<Processor> {
    let written = |project| roots_of(project).filter(|folder| !export.is_built(folder));
    let generators = export.projects.iter().flat_map(|own| own.generator_inputs.iter().map(move |it| (own, it)));
    let processors = generators.filter_map(|(own, (task, files))| {
        let is_read = |folder: &Path| files.iter().any(|file| file.starts_with(folder) && is_source(file));
        let read = export.projects.iter().filter(|project| written(project).any(is_read));
        let read = read.flat_map(|project| {
            let used = project.resolutions().flat_map(|it| it.components.keys()).filter_map(|id| export.project(id));
            used.chain([project])
        });
        let sources: BTreeSet<_> = read.flat_map(written).map(|folder| paths::relative(folder, root)).collect();
        (!sources.is_empty()).then(|| Processor { module: own.path.clone(), task: task.clone(), sources, hash: None })
    });
    processors.collect()
}

fn roots_of(project: &GradleProject) -> impl Iterator<Item = &Path> {
    project.sources().flat_map(|it| &it.roots).map(PathBuf::as_path)
}

fn generator_inputs(export: &Export) -> impl Iterator<Item = &PathBuf> {
    export.projects.iter().flat_map(|project| project.generator_inputs.values()).flatten()
}

fn gradle_homes(export: &Export) -> BTreeSet<&PathBuf> {
    export.projects.iter().flat_map(|project| &project.gradle_homes).collect()
}

fn in_gradle_homes(export: &Export) -> impl Iterator<Item = PathBuf> {
    let inputs = gradle_homes(export).into_iter().flat_map(|home| INPUTS_IN_A_GRADLE_HOME.map(|name| home.join(name)));
    inputs.flat_map(|path| [paths::entries(&path), vec![path]].concat())
}

pub(super) fn watched(export: &Export, build: &BuildRecord) -> Vec<PathBuf> {
    let mut watched = build.watched();
    // A generator also takes the files that are added beside its inputs.
    let generator_inputs =
        generator_inputs(export).filter(|file| build.files.contains(&paths::relative(file, &build.root)));
    watched.extend(generator_inputs.filter_map(|file| file.parent()).map(Path::to_owned));
    watched.sort();
    watched.dedup();
    watched
}

/// By the configuration or by a generator. Sources are left to [`processors`], or each edit would wait for Gradle.
fn files_read(export: &Export) -> impl Iterator<Item = &PathBuf> {
    let roots: BTreeSet<&Path> = export.projects.iter().flat_map(roots_of).collect();
    let is_code = move |file: &Path| is_source(file) && file.ancestors().any(|folder| roots.contains(folder));
    let is_state = |file: &Path| file.iter().any(|name| STATE_FOLDERS.iter().any(|state| name == *state));
    let homes = gradle_homes(export);
    let is_gradles = move |file: &Path| homes.iter().any(|home| file.starts_with(home));
    (export.trace.read.iter().chain(generator_inputs(export).filter(move |file| !is_code(file))))
        .filter(move |file| !is_state(file) && !is_gradles(file) && !export.is_built(file) && !file.is_dir())
}

/// The `src` of each included project that is no library of the build, and so may be its convention plugins or their
/// helpers.
fn build_logic_sources(export: &Export) -> Vec<PathBuf> {
    let libraries: BTreeSet<&String> = (export.projects.iter().filter(|project| !project.included))
        .flat_map(|project| project.resolutions())
        .flat_map(|resolution| resolution.components.keys())
        .collect();
    (export.projects.iter().filter(|project| project.included && !libraries.contains(&project.path)))
        .map(|project| project.directory.join("src"))
        .collect()
}
