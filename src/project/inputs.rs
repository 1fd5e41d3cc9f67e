//! What a Gradle build reads while it configures, and whether a saved model still matches that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::sources::is_source;
use super::{ModelGap, cache, environment, history, paths};
use crate::diagnostic::UncheckedCode;

const SCRIPT_SUFFIXES: [&str; 8] =
    [".gradle", ".gradle.kts", ".dcl", ".properties", ".toml", ".lockfile", "gradlew", "gradlew.bat"];
const LIBRARY_SUFFIXES: [&str; 3] = [".jar", ".aar", ".klib"];
const OWN_CONFIGURATION: &str = "kmp-sepcheck.toml";
/// It holds one machine's paths, so another checkout never has the same.
const MACHINE_PROPERTIES: &str = "local.properties";
const CHANGES_SHOWN: usize = 3;

/// The build that a model was exported from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub(super) struct BuildRecord {
    /// What the other paths are relative to.
    pub root: PathBuf,
    pub projects: BTreeSet<PathBuf>,
    /// Folders in which every file counts.
    pub build_logic: BTreeSet<PathBuf>,
    /// Folders from which the build may take whatever libraries it finds.
    pub libraries: BTreeSet<PathBuf>,
    pub outputs: BTreeSet<PathBuf>,
    /// Other files that Gradle saw the configuration or a generator read.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub files: BTreeSet<PathBuf>,
    /// Those of them that are no part of a checkout. A bundle has none, since another machine has its own.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub machine_files: BTreeSet<PathBuf>,
    /// The `.git` of each repository whose history the build asks for.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub repositories: BTreeSet<PathBuf>,
    /// Of the environment. A `*` at the end stands for any letters.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub variables: BTreeSet<String>,
    /// Source roots from which the build may exclude a new file.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub filtered: BTreeSet<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub processors: Vec<Processor>,
    /// The inputs as they were when the model was saved. A model that comes straight from Gradle needs none.
    pub hashes: Option<BTreeMap<PathBuf, String>>,
}

/// A generator that reads the project's code, as KSP does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Processor {
    pub module: String,
    pub task: String,
    /// The source roots that it reads.
    pub(super) sources: BTreeSet<PathBuf>,
    /// Of the files in those, as they were when the model was saved.
    pub(super) hash: Option<String>,
}

impl Processor {
    pub fn outdated(&self, remedy: &str) -> ModelGap {
        let reason =
            format!("what `{}` generates may be out of date, since its sources have changed: {remedy}", self.task);
        ModelGap::new(UncheckedCode::GeneratedRoot, &self.module, None, reason)
    }
}

impl BuildRecord {
    /// Every input file, and the source sets' folders, since builds often add a target only if its folder exists.
    fn inputs(&self) -> BTreeSet<PathBuf> {
        let (projects, outputs) = (self.absolute(&self.projects), self.absolute(&self.outputs));
        let outermost = projects.iter().filter(|folder| !folder.ancestors().skip(1).any(|it| projects.contains(it)));
        let scripts = (outermost.flat_map(|folder| files_below(folder, &outputs, false)))
            .filter(|file| has_suffix(file, &SCRIPT_SUFFIXES) && !file.ends_with(OWN_CONFIGURATION));
        let (logic, libraries) = (self.absolute(&self.build_logic), self.absolute(&self.libraries));
        let logic = logic.iter().flat_map(|folder| files_below(folder, &outputs, true));
        let libraries =
            libraries.iter().flat_map(|it| paths::entries(it)).filter(|it| has_suffix(it, &LIBRARY_SUFFIXES));
        let source_sets = projects.iter().flat_map(|it| paths::entries(&it.join("src"))).filter(|it| it.is_dir());
        scripts.chain(logic).chain(libraries).chain(source_sets).chain(self.absolute(&self.files)).collect()
    }

    /// The input files, also those that were only looked for, and the folders in which a new one would appear.
    pub fn watched(&self) -> Vec<PathBuf> {
        let projects = self.absolute(&self.projects);
        // A settings script may include whatever folders it finds.
        let around = projects.iter().flat_map(|it| it.ancestors().take_while(|above| above.starts_with(&self.root)));
        let projects = projects.iter().flat_map(|it| [it.join("src"), it.clone()]).chain(around.map(Path::to_owned));
        let filtered =
            self.absolute(&self.filtered).into_iter().flat_map(WalkDir::new).flatten().map(DirEntry::into_path);
        let folders = projects.chain(self.absolute(&self.libraries)).chain(filtered).filter(|folder| folder.is_dir());
        let files = self.inputs().into_iter().filter(|input| !input.is_dir()).chain(self.absolute(&self.machine_files));
        let histories = self.absolute(&self.repositories).into_iter().flat_map(|git| history::files(&git));
        files.chain(folders).chain(histories).collect()
    }

    /// For a bundle.
    pub fn without_machine_files(&self) -> Self {
        let mut record = self.clone();
        let files = std::mem::take(&mut record.machine_files);
        record.hashes.iter_mut().for_each(|hashes| hashes.retain(|input, _| !files.contains(input)));
        record
    }

    pub fn is_output(&self, path: &Path) -> bool {
        self.outputs.iter().any(|folder| path.starts_with(paths::resolve(&self.root, folder)))
    }

    pub fn with_hashes(&self) -> Self {
        if self.hashes.is_some() {
            return self.clone();
        }
        let processors = self.processors.iter().map(|it| Processor { hash: Some(self.sources_hash(it)), ..it.clone() });
        Self { hashes: Some(self.current_hashes()), processors: processors.collect(), ..self.clone() }
    }

    pub fn processors_of<'b>(&'b self, root: &'b Path) -> impl Iterator<Item = &'b Processor> {
        self.processors.iter().filter(move |it| self.absolute(&it.sources).contains(root))
    }

    /// Whether `folder` has this build in it, in whatever state.
    pub fn is_checked_out_in(&self, folder: &Path) -> bool {
        self.hashes.iter().flat_map(BTreeMap::keys).any(|input| paths::resolve(folder, input).is_file())
    }

    pub fn staleness(&self) -> impl Iterator<Item = ModelGap> {
        let is_outdated = |it: &&Processor| it.hash.as_ref().is_some_and(|then| *then != self.sources_hash(it));
        let outdated = self.processors.iter().filter(is_outdated).map(|it| it.outdated("export the model again"));
        self.changed_inputs().into_iter().chain(outdated)
    }

    fn sources_hash(&self, processor: &Processor) -> String {
        let (roots, no_outputs) = (self.absolute(&processor.sources), BTreeSet::new());
        let files = roots.iter().flat_map(|root| files_below(root, &no_outputs, true)).filter(|it| is_source(it));
        let named = files.map(|file| (paths::shown(&file, &self.root), content_hash(&file)));
        cache::key(&named.sorted().collect_vec())
    }

    fn changed_inputs(&self) -> Option<ModelGap> {
        let (then, now) = (self.hashes.as_ref()?, self.current_hashes());
        let changes = then.keys().merge(now.keys()).dedup().filter_map(|input| {
            let change = match (then.get(input), now.get(input)) {
                (None, _) => "is new",
                (_, None) => "is gone",
                (then, now) if then != now => "has changed",
                _ => return None,
            };
            Some(format!("{} {change}", input.display()))
        });
        let mut changes = changes.collect_vec();
        if changes.len() > CHANGES_SHOWN {
            let others = changes.drain(CHANGES_SHOWN..).count();
            changes.push(format!("and {others} more"));
        }
        let reason =
            format!("the build differs from the one that this model was exported from: {}", changes.join(", "));
        (!changes.is_empty()).then(|| ModelGap::new(UncheckedCode::StaleModel, ":", None, reason))
    }

    /// Git keeps no empty folder, so two checkouts of one commit may differ in those.
    fn current_hashes(&self) -> BTreeMap<PathBuf, String> {
        let hash = |input: &Path| {
            if input.is_dir() {
                return files_below(input, &BTreeSet::new(), true).next().map(|_| "folder".to_owned());
            }
            content_hash(input)
        };
        let (inputs, filtered, no_outputs) = (self.inputs(), self.absolute(&self.filtered), BTreeSet::new());
        let hashed = inputs.into_iter().filter(|it| !is_of_machine(it)).chain(self.absolute(&self.machine_files));
        let histories = self.absolute(&self.repositories).into_iter().map(|git| (git.clone(), history::digest(&git)));
        let variables = environment::hashes(&self.variables).map(|(name, hash)| (format!("${name}").into(), hash));
        let listed = filtered.iter().flat_map(|root| files_below(root, &no_outputs, true)).filter(|it| is_source(it));
        (listed.map(|file| (file, Some("file".to_owned()))))
            .chain(hashed.map(|input| (input.clone(), hash(&input))))
            .chain(histories)
            .filter_map(|(input, hash)| Some((paths::relative(&input, &self.root), hash?)))
            .chain(variables)
            .collect()
    }

    fn absolute(&self, folders: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        folders.iter().map(|folder| paths::resolve(&self.root, folder)).collect()
    }
}

pub(super) fn is_of_machine(file: &Path) -> bool {
    file.ends_with(MACHINE_PROPERTIES)
}

/// Git may convert line ends.
fn content_hash(file: &Path) -> Option<String> {
    let mut bytes = fs::read(file).ok()?;
    bytes.retain(|byte| *byte != b'\r');
    Some(cache::key(&bytes))
}

/// Leaves out what is hidden, built or installed.
fn files_below(folder: &Path, outputs: &BTreeSet<PathBuf>, enter_sources: bool) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(move |entry| {
        entry.depth() == 0 || !outputs.contains(entry.path()) && is_visited(entry, enter_sources)
    });
    entries.flatten().filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path)
}

fn is_visited(entry: &DirEntry, enter_sources: bool) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_beside_a_script =
        || ["build.gradle", "build.gradle.kts"].iter().any(|script| entry.path().with_file_name(script).exists());
    match &*name {
        "node_modules" => false,
        // Elsewhere these may be packages, or folders of projects.
        "build" if is_beside_a_script() => false,
        "src" if !enter_sources && is_beside_a_script() => false,
        _ => !name.starts_with('.'),
    }
}

fn has_suffix(file: &Path, suffixes: &[&str]) -> bool {
    file.file_name().and_then(|name| name.to_str()).is_some_and(|name| suffixes.iter().any(|end| name.ends_with(end)))
}
