//! The project model: modules, their source sets, and what each one is compiled against.

mod bundle;
mod cache;
mod environment;
mod error;
mod gradle;
mod history;
mod inputs;
mod jdk;
mod json;
mod load;
mod metadata_jar;
mod paths;
mod plugin_defects;
mod plugins;
mod short;
mod sources;
pub mod structure;
mod targets;
mod validate;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::diagnostic::UncheckedCode;
use crate::finding::{Advisory, Unaffected};
pub use crate::kotlin::PluginDefect;

pub use cache::lock_for_fixing;
pub use error::ProjectError;
pub use gradle::compile::{Built, BuiltCompilation, CompileRequest, CompilerError, TaskFailure, TaskState, Workshop};
pub use inputs::Processor;
pub use load::{LoadOptions, load};
pub use paths::shown as relative;
pub use plugins::{COMPOSE_PLUGIN, PARCELIZE_PLUGIN, SERIALIZATION_PLUGIN, is_known_plugin};
pub use sources::{SourceFiles, is_source};

/// A loaded and validated model: paths are absolute, references exist, and `depends_on` has no cycle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    /// Reported paths are relative to this folder.
    pub root: PathBuf,
    /// Where the model came from, for the summary.
    pub origin: String,
    pub kotlin_version: Option<String>,
    pub modules: Vec<Module>,
    /// What the model could not describe.
    pub gaps: Vec<ModelGap>,
    pub advisories: Vec<Advisory>,
    /// When one of these changes, the model must be loaded again. A folder stands for the names of its own entries.
    pub build_inputs: Vec<PathBuf>,
    /// Those of them that the build itself writes while it configures.
    pub rewritten_inputs: Vec<PathBuf>,
    build: Option<inputs::BuildRecord>,
}

impl Project {
    /// Whether the build writes this file or folder, and would undo an edit.
    pub fn is_generated(&self, path: &Path) -> bool {
        self.build.as_ref().is_some_and(|build| build.is_output(path))
    }

    /// The generators that read this source root.
    pub fn processors_of<'p>(&'p self, root: &'p Path) -> impl Iterator<Item = &'p Processor> {
        self.build.iter().flat_map(move |build| build.processors_of(root))
    }

    /// An edit of shared code cannot be shown to be safe while a target is left out.
    pub fn may_edit(&self, path: &Path) -> bool {
        !self.is_generated(path) && !self.leaves().any(|leaf| leaf.is_left_out)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub name: String,
    pub compiler_args: Vec<String>,
    /// The ids of the compiler plugins that are on, such as [`SERIALIZATION_PLUGIN`].
    pub plugins: Vec<String>,
    /// The build already sets the flag for this module.
    pub flag_is_on: bool,
    /// The `gradle.properties` that sets the flag for this module alone. It may not exist yet.
    pub properties_file: Option<PathBuf>,
    /// Why the flag does nothing to this module's own compilations, if that is so.
    pub not_affected: Option<Unaffected>,
    /// Its Gradle build script. Only a module that has one follows the rules of the Kotlin plugin's version.
    pub script: Option<PathBuf>,
    /// Those that its build meets, apart from what is withheld from a source set.
    pub plugin_defects: BTreeSet<PluginDefect>,
    /// By library file: the components from a dependency that the build declares down to the file's own.
    pub provenance: BTreeMap<PathBuf, Vec<String>>,
    pub source_sets: Vec<SourceSet>,
}

impl Module {
    /// The first is a dependency that the build declares, the last the artifact's own. Where a version was raised, the
    /// way leads through what asks for that version.
    pub fn brought_by(&self, artifact: &Path) -> Option<&[String]> {
        self.provenance.get(artifact).map(Vec::as_slice)
    }

    /// The positions of a source set and of all that it depends on, nearest first.
    pub fn lineage(&self, set: usize) -> Vec<usize> {
        let mut found = vec![set];
        let mut next = 0;
        while let Some(&child) = found.get(next) {
            let parents = &self.source_sets[child].depends_on;
            for parent in self.source_sets.iter().positions(|set| parents.contains(&set.name)) {
                if !found.contains(&parent) {
                    found.push(parent);
                }
            }
            next += 1;
        }
        found
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceSet {
    pub name: String,
    /// Present on a leaf, whose `dependencies` are the target's classpath.
    pub leaf: Option<Leaf>,
    /// On a shared source set: the arguments of its metadata compilation, beside the module's.
    pub metadata_args: Vec<String>,
    pub depends_on: Vec<String>,
    pub roots: Vec<PathBuf>,
    /// The files and folders in them that the compiler does not get.
    pub excluded: BTreeSet<PathBuf>,
    pub dependencies: Vec<Dependency>,
    pub friends: Vec<Dependency>,
    /// The dependencies that a plugin with each defect does not pass.
    pub withheld: BTreeMap<PluginDefect, Vec<Dependency>>,
}

impl SourceSet {
    /// Beside the module's: those of a leaf's compilation, or of a shared source set's metadata compilation.
    pub fn compiler_args(&self) -> &[String] {
        self.leaf.as_ref().map_or(&self.metadata_args, |leaf| &leaf.compiler_args)
    }

    /// Its friends and dependencies, in the order in which the compiler searches them.
    pub fn classpath(&self) -> impl Iterator<Item = &Dependency> {
        self.friends.iter().chain(&self.dependencies)
    }

    /// The files and folders among its dependencies and friends.
    pub fn libraries(&self) -> impl Iterator<Item = &PathBuf> {
        self.dependencies.iter().chain(&self.friends).filter_map(|dependency| match dependency {
            Dependency::Path(path) => Some(path),
            Dependency::SourceSet { .. } => None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub target: String,
    pub platform: Platform,
    /// On the JVM: the compilation's JDK, else the model's, `JAVA_HOME` or that of the `java` on the PATH.
    pub jdk_home: Option<PathBuf>,
    /// On Android: the API jar, which stands in for the JDK.
    pub boot_jar: Option<PathBuf>,
    /// Beside the module's.
    pub compiler_args: Vec<String>,
    /// It is not checked, and has neither sources nor dependencies.
    pub is_left_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Platform {
    Jvm,
    Js,
    WasmJs,
    WasmWasi,
    Native,
    Android,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    /// A klib (zipped or not), a jar or a folder of classes.
    Path(PathBuf),
    /// A leaf stands for its compilation's whole output, a shared set for its metadata klib alone.
    SourceSet { module: String, source_set: String },
}

/// Becomes an `unchecked` entry of the report. Its reason is text, since a model file stores it and may bring its own.
/// Baselines know the entry by that text, so it must not be reworded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelGap {
    pub code: UncheckedCode,
    pub module: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The one leaf that it concerns, if the target's other compilations are whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_set: Option<String>,
    pub reason: String,
}

impl ModelGap {
    fn new(code: UncheckedCode, module: &str, target: Option<&str>, reason: String) -> Self {
        let target = target.map(str::to_owned);
        Self { code, module: module.to_owned(), target, source_set: None, reason }
    }
}
