//! Keeps an export until something changes that Gradle may have read to produce it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::export::Export;
use super::launcher::{INIT_SCRIPT, Launcher};
use crate::project::{ProjectError, cache};

const INPUT_SUFFIXES: [&str; 7] = [".gradle", ".gradle.kts", ".dcl", ".properties", ".toml", ".lockfile", "gradlew"];
const INPUTS_IN_A_GRADLE_HOME: [&str; 4] = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"];
const VARIABLES: [&str; 4] = ["JAVA_HOME", "JAVA_OPTS", "GRADLE_OPTS", "GRADLE_USER_HOME"];

pub(super) struct ExportCache<'l> {
    launcher: &'l Launcher,
    file: PathBuf,
    opened: SystemTime,
}

#[derive(Serialize, Deserialize)]
struct Entry<E> {
    fingerprint: String,
    export: E,
}

/// A file's length and time of change. A folder, whose existence is all that counts, has none.
type Inputs = BTreeMap<PathBuf, Option<(u64, SystemTime)>>;

impl<'l> ExportCache<'l> {
    pub fn open(launcher: &'l Launcher) -> Result<Self, ProjectError> {
        let environment: BTreeMap<OsString, OsString> = env::vars_os()
            .filter(|(name, _)| {
                name.to_str().is_some_and(|name| VARIABLES.contains(&name) || name.starts_with("ORG_GRADLE_PROJECT_"))
            })
            .collect();
        let programs = [Some(launcher.program.clone()), which::which("java").ok()];
        let installations = programs.map(|program| fs::canonicalize(program?).ok());
        let key = cache::key(&(env!("CARGO_PKG_VERSION"), INIT_SCRIPT, launcher, environment, installations));
        Ok(Self { launcher, file: cache::folder("exports")?.join(format!("{key}.json")), opened: SystemTime::now() })
    }

    pub fn read(&self) -> Option<Export> {
        if self.launcher.arguments.iter().any(|argument| argument == "--refresh-dependencies") {
            return None;
        }
        let Entry::<Export> { fingerprint, export } = serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        let artifacts = export.resolutions().flat_map(|resolution| &resolution.artifacts).map(|it| it.file.as_path());
        let jdks = export.projects.iter().filter_map(|project| project.jdk_home.as_deref());
        // What the build itself produces may not exist yet, and asking Gradle again would not change that.
        let is_there =
            |path: &Path| path.exists() || export.projects.iter().any(|it| path.starts_with(&it.build_directory));
        let is_current = BTreeSet::from_iter(artifacts.chain(jdks)).into_iter().all(is_there)
            && fingerprint == cache::key(&self.inputs(&export));
        is_current.then_some(export)
    }

    /// Keeps nothing of an incomplete export, or of one whose inputs were edited while Gradle ran.
    pub fn write(&self, export: &Export) -> Result<(), ProjectError> {
        let inputs = self.inputs(export);
        let run = self.opened..=SystemTime::now();
        if export.resolutions().any(|resolution| !resolution.failures.is_empty())
            || export.projects.iter().any(|project| !project.problems.is_empty())
            || inputs.values().flatten().any(|(_, modified)| run.contains(modified))
        {
            // An earlier entry must not outlive the answer that replaced it. Usually there is none.
            fs::remove_file(&self.file).ok();
            return Ok(());
        }
        crate::atomic::write(&self.file, |file| {
            let mut out = BufWriter::new(file);
            serde_json::to_writer(&mut out, &Entry { fingerprint: cache::key(&inputs), export })?;
            out.flush()
        })
        .map_err(ProjectError::io(&self.file))
    }

    fn inputs(&self, export: &Export) -> Inputs {
        let mut inputs = Inputs::new();
        let mut add = |entry: DirEntry| {
            let stamp = if entry.file_type().is_dir() { None } else { cache::stamp(entry.path()) };
            inputs.insert(entry.into_path(), stamp);
        };
        let outputs: BTreeSet<&Path> = export.projects.iter().map(|it| it.build_directory.as_path()).collect();
        let walk = |folder: PathBuf, enter_sources: bool| {
            let outputs = &outputs;
            let entries = WalkDir::new(folder).into_iter().filter_entry(move |entry| {
                entry.depth() == 0 || !entry.file_type().is_dir() || is_entered(entry, outputs, enter_sources)
            });
            entries.flatten().filter(|entry| !entry.file_type().is_dir())
        };

        let roots: BTreeSet<&Path> = export.projects.iter().map(|it| it.root_directory.as_path()).collect();
        let folders = export.projects.iter().map(|it| it.directory.as_path());
        let folders: BTreeSet<&Path> =
            folders.chain(roots.iter().copied()).chain([&*self.launcher.build_root]).collect();
        for folder in folders.iter().filter(|folder| !folder.ancestors().skip(1).any(|above| folders.contains(above))) {
            let is_input = |entry: &DirEntry| {
                entry.file_name().to_str().is_some_and(|name| INPUT_SUFFIXES.iter().any(|end| name.ends_with(end)))
            };
            walk(folder.to_path_buf(), false).filter(is_input).for_each(&mut add);
        }

        let homes: BTreeSet<&PathBuf> = export.projects.iter().flat_map(|project| &project.gradle_homes).collect();
        let whole_folders = (roots.iter().flat_map(|root| [root.join("gradle"), root.join("buildSrc")]))
            .chain(build_logic_sources(export))
            .chain(homes.iter().flat_map(|home| INPUTS_IN_A_GRADLE_HOME.map(|name| home.join(name))))
            .chain(self.files_named_by_arguments());
        whole_folders.flat_map(|folder| walk(folder, true)).for_each(&mut add);

        // Builds often add a target only if its source folder exists.
        let source_sets = |folder: &&Path| WalkDir::new(folder.join("src")).min_depth(1).max_depth(1);
        folders.iter().flat_map(source_sets).flatten().filter(|entry| entry.file_type().is_dir()).for_each(&mut add);
        inputs
    }

    /// Such as the script of `--init-script FILE`, `--init-script=FILE` or `-IFILE`.
    fn files_named_by_arguments(&self) -> impl Iterator<Item = PathBuf> {
        let values = self.launcher.arguments.iter().flat_map(|argument| {
            [Some(argument.as_str()), argument.split_once('=').map(|(_, value)| value), argument.strip_prefix("-I")]
        });
        values.flatten().map(|value| self.launcher.directory.join(value)).filter(|path| path.is_file())
    }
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

fn is_entered(folder: &DirEntry, outputs: &BTreeSet<&Path>, enter_sources: bool) -> bool {
    let name = folder.file_name().to_string_lossy();
    let is_beside_a_script =
        || ["build.gradle", "build.gradle.kts"].iter().any(|script| folder.path().with_file_name(script).exists());
    match &*name {
        "node_modules" => false,
        // Elsewhere these may be packages, or folders of projects.
        "build" if is_beside_a_script() => false,
        "src" if !enter_sources && is_beside_a_script() => false,
        _ => !name.starts_with('.') && !outputs.contains(folder.path()),
    }
}
