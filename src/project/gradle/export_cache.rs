//! Keeps an export until something changes that Gradle may have read to produce it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::export::{Export, Resolution};
use super::launcher::{INIT_SCRIPT, Launcher};
use crate::project::inputs::{self, BuildRecord};
use crate::project::{ProjectError, cache, paths};

const INPUTS_IN_A_GRADLE_HOME: [&str; 4] = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"];
const VARIABLES: [&str; 7] =
    ["JAVA_HOME", "JAVA_OPTS", "GRADLE_OPTS", "GRADLE_USER_HOME", "KONAN_DATA_DIR", "ANDROID_HOME", "ANDROID_SDK_ROOT"];
/// What comes before the quoted name where a script reads the environment.
const VARIABLE_READERS: [&str; 3] = ["getenv(", "getenv()[", "environmentVariable("];
/// As long as Gradle itself trusts a dynamic version, a snapshot or a repository's "not found".
const LIFE_OF_A_LOOKUP: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct ExportCache<'l> {
    launcher: &'l Launcher,
    file: PathBuf,
    opened: SystemTime,
}

/// An export with what its validity depends on.
pub(super) struct Tracked {
    pub export: Export,
    pub build: BuildRecord,
    /// A file's length and time of change. A folder, whose existence is all that counts, has none.
    pub inputs: BTreeMap<PathBuf, Option<(u64, SystemTime)>>,
}

#[derive(Serialize, Deserialize)]
struct Entry<E> {
    fingerprint: String,
    /// The names of those that the build's scripts read. Only a hash of their values is kept.
    variables: BTreeSet<String>,
    expires: Option<SystemTime>,
    /// What Gradle named and did not make, such as commonized libraries for targets that this host lacks.
    absent: BTreeSet<PathBuf>,
    export: E,
}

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

    pub fn read(&self) -> Option<Tracked> {
        if self.launcher.arguments.iter().any(|argument| argument == "--refresh-dependencies") {
            return None;
        }
        let entry: Entry<Export> = serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        let tracked = self.track(entry.export);
        // What the build itself produces may be cleaned away, and asking Gradle again would not change that.
        let is_there = |path: &PathBuf| path.exists() || tracked.build.is_output(path);
        let is_current = entry.expires.is_none_or(|end| self.opened < end)
            && entry.fingerprint == tracked.fingerprint(&entry.variables)
            && tracked.export.installed_files().iter().filter(|path| !entry.absent.contains(*path)).all(is_there);
        is_current.then_some(tracked)
    }

    /// Keeps nothing if trying again may well give more, or if an input was edited while Gradle ran.
    pub fn write(&self, export: Export) -> Result<Tracked, ProjectError> {
        let tracked = self.track(export);
        let (export, run) = (&tracked.export, self.opened..=SystemTime::now());
        if export.projects.iter().any(|project| project.is_worth_retrying)
            || tracked.inputs.values().flatten().any(|(_, modified)| run.contains(modified))
        {
            // An earlier entry must not outlive the answer that replaced it. Usually there is none.
            fs::remove_file(&self.file).ok();
            return Ok(tracked);
        }
        let expires = (export.has_failures() || export.resolutions().any(has_moving_version))
            .then(|| self.opened + LIFE_OF_A_LOOKUP);
        let variables = tracked.inputs.keys().flat_map(|input| variables_read_by(input)).collect();
        let absent = export.installed_files().into_iter().filter(|path| !path.exists()).collect();
        let entry = Entry { fingerprint: tracked.fingerprint(&variables), variables, expires, absent, export };
        crate::atomic::write(&self.file, |file| {
            let mut out = BufWriter::new(file);
            serde_json::to_writer(&mut out, &entry)?;
            out.flush()
        })
        .map_err(ProjectError::io(&self.file))?;
        Ok(tracked)
    }

    fn track(&self, export: Export) -> Tracked {
        let build = record(&export, self.launcher);
        let homes: BTreeSet<&PathBuf> = export.projects.iter().flat_map(|project| &project.gradle_homes).collect();
        let in_homes = homes.iter().flat_map(|home| INPUTS_IN_A_GRADLE_HOME.map(|name| home.join(name)));
        let mut files = build.inputs();
        for path in in_homes.chain(self.files_named_by_arguments()) {
            files.extend(inputs::files_below(&path, &BTreeSet::new(), true));
        }
        let stamp = |input: &Path| if input.is_dir() { None } else { cache::stamp(input) };
        let inputs = files.into_iter().map(|input| (input.clone(), stamp(&input))).collect();
        Tracked { export, build, inputs }
    }

    /// Such as the script of `--init-script FILE`, `--init-script=FILE` or `-IFILE`.
    fn files_named_by_arguments(&self) -> impl Iterator<Item = PathBuf> {
        let values = self.launcher.arguments.iter().flat_map(|argument| {
            [Some(argument.as_str()), argument.split_once('=').map(|(_, value)| value), argument.strip_prefix("-I")]
        });
        values.flatten().map(|value| self.launcher.directory.join(value)).filter(|path| path.is_file())
    }
}

impl Tracked {
    fn fingerprint(&self, variables: &BTreeSet<String>) -> String {
        cache::key(&(&self.inputs, Vec::from_iter(variables.iter().map(env::var_os))))
    }
}

fn record(export: &Export, launcher: &Launcher) -> BuildRecord {
    let projects = || export.projects.iter();
    let roots: BTreeSet<&PathBuf> = projects().map(|it| &it.root_directory).chain([&launcher.build_root]).collect();
    let folders: BTreeSet<&PathBuf> = projects().map(|it| &it.directory).chain(roots.iter().copied()).collect();
    let logic = roots.iter().flat_map(|root| [root.join("gradle"), root.join("buildSrc")]);
    let local_files = export.resolutions().flat_map(Resolution::plain_files).filter(|artifact| {
        folders.iter().any(|folder| artifact.file.starts_with(folder))
            && !projects().any(|project| artifact.file.starts_with(&project.build_directory))
    });
    let libraries = local_files.filter_map(|artifact| Some(artifact.file.parent()?.to_owned()));

    let relative = |folder: PathBuf| paths::relative(&folder, &launcher.directory);
    BuildRecord {
        root: launcher.directory.clone(),
        projects: folders.iter().copied().cloned().map(relative).collect(),
        build_logic: logic.chain(build_logic_sources(export)).map(relative).collect(),
        libraries: folders.iter().map(|folder| folder.join("libs")).chain(libraries).map(relative).collect(),
        outputs: projects().map(|it| relative(it.build_directory.clone())).collect(),
        hashes: None,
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

/// Gradle does not tell which variables a build read, so this looks for their names. One too many costs only an export.
fn variables_read_by(input: &Path) -> Vec<String> {
    let text = fs::read_to_string(input).unwrap_or_default();
    (VARIABLE_READERS.iter().flat_map(|reader| text.split(reader).skip(1)))
        .filter_map(|rest| rest.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'']).next())
        .filter(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        .map(str::to_owned)
        .collect()
}

fn has_moving_version(resolution: &Resolution) -> bool {
    let edges = resolution.edges.iter().chain(resolution.components.values().flat_map(|component| &component.edges));
    let mut versions = edges.filter_map(|edge| edge.requested.splitn(3, ':').nth(2));
    versions.any(|version| ["+", ",", "latest.", "-SNAPSHOT"].iter().any(|mark| version.contains(mark)))
}
