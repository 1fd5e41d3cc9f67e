//! The raw facts that the classes in `script` write.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::RangeBounds;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::trace::Trace;
use crate::kotlin::Version;
use crate::project::Platform;

/// Every project of the build and of its included builds, sorted by path.
pub(super) struct Export {
    pub projects: Vec<GradleProject>,
    /// It is empty unless it was asked for.
    pub trace: Trace,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct GradleProject {
    /// Unique across included builds.
    pub path: String,
    pub directory: PathBuf,
    /// The build script, which need not exist.
    pub script: PathBuf,
    pub build_directory: PathBuf,
    pub root_directory: PathBuf,
    /// The user's Gradle home and the distribution.
    pub gradle_homes: Vec<PathBuf>,
    pub included: bool,
    pub multiplatform: bool,
    pub kotlin_version: Option<String>,
    pub jdk_home: Option<PathBuf>,
    pub plugins: Vec<String>,
    pub uses_configuration_cache: bool,
    pub distribution: Option<Distribution>,
    /// Its outputs have a folder for each set of targets.
    pub cinterop_commonizer: Option<Generator>,
    pub android: Option<AndroidSdk>,
    pub compilations: Vec<Compilation>,
    pub source_sets: Vec<KotlinSourceSet>,
    /// Questions that Gradle failed to answer.
    pub problems: Vec<String>,
    /// By task: the files that its generated code is made from, if that was asked for.
    pub generator_inputs: BTreeMap<String, BTreeSet<PathBuf>>,
}

/// The Kotlin/Native distribution.
#[derive(Deserialize)]
pub(super) struct Distribution {
    pub home: PathBuf,
    /// Has a folder for each set of targets.
    pub commonized: PathBuf,
    pub task: String,
    /// Why it was not installed or not commonized.
    #[serde(skip)]
    pub failure: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct AndroidSdk {
    /// The API jar comes first.
    pub boot_classpath: Vec<PathBuf>,
    pub failure: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Compilation {
    pub target: String,
    pub name: String,
    pub platform_type: PlatformType,
    pub depth: Depth,
    pub wasi: bool,
    /// Such as `ios_arm64`.
    pub konan_target: Option<String>,
    /// Each puts out one klib.
    pub cinterops: Vec<Generator>,
    pub default_source_set: String,
    /// Those that it compiles directly, which together make its leaf.
    pub own_source_sets: Vec<String>,
    pub all_source_sets: Vec<String>,
    /// Compilations of the same target whose internals it sees.
    pub associates: Vec<String>,
    /// The names by which other projects resolve it.
    pub variants: Vec<String>,
    pub outputs: Vec<PathBuf>,
    pub arguments: Vec<String>,
    pub java_sources: Sources,
    pub classpath: Resolution,
}

/// How much of a compilation was exported.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Depth {
    Names,
    /// Also the graph of its classpath, without files.
    Graph,
    #[default]
    Whole,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum PlatformType {
    #[default]
    Jvm,
    AndroidJvm,
    Js,
    Wasm,
    Native,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct KotlinSourceSet {
    pub name: String,
    pub depends_on: Vec<String>,
    pub sources: Sources,
    pub metadata_compilation: Option<MetadataCompilation>,
    /// Its dependencies, resolved to metadata. Only a source set that another depends on has them.
    pub metadata: Option<Resolution>,
    /// The same, resolved to the jars with the libraries' Apple-only source sets, if it can see such.
    pub host_metadata: Option<Resolution>,
    /// What the commonizer calls its folder for these targets, if they are several and all Native.
    pub commonized_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MetadataCompilation {
    /// By the build, or by the plugin for a source set of JVM and Android targets alone.
    pub is_disabled: bool,
    pub arguments: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Sources {
    pub roots: Vec<PathBuf>,
    pub generators: Vec<Generator>,
    /// For each filter that one of its compilations has, the files that do not pass, if Gradle could list them.
    pub excluded: Vec<Option<BTreeSet<PathBuf>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Generator {
    pub task: String,
    pub outputs: Vec<PathBuf>,
    /// The build would skip it.
    pub is_idle: bool,
    /// Gradle was to bring it up to date with this export.
    pub is_requested: bool,
    #[serde(skip)]
    pub failure: Option<String>,
}

/// A resolved configuration.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Resolution {
    /// The direct dependencies.
    pub edges: Vec<Edge>,
    /// By id, which for a project is its path.
    pub components: BTreeMap<String, Component>,
    /// Those of project modules are left out. Plain files have an id that is not among the components.
    pub artifacts: Vec<Artifact>,
    /// The ids of the components, in classpath order.
    pub order: Vec<String>,
    pub failures: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Edge {
    pub to: String,
    pub requested: String,
    pub variant: String,
}

#[derive(Deserialize)]
pub(super) struct Component {
    /// `group:name`.
    pub module: String,
    pub project: bool,
    pub edges: Vec<Edge>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Artifact {
    pub component: String,
    pub file: PathBuf,
    /// Kotlin's attribute, which a Java library lacks.
    pub platform_type: Option<String>,
}

impl Export {
    pub fn project(&self, path: &str) -> Option<&GradleProject> {
        self.projects
            .binary_search_by(|project| project.path.as_str().cmp(path))
            .ok()
            .map(|index| &self.projects[index])
    }

    /// The project and compilation behind a resolved variant.
    pub fn producer(&self, edge: &Edge) -> Option<(&GradleProject, &Compilation)> {
        let project = self.project(&edge.to)?;
        Some((project, project.compilations.iter().find(|it| it.variants.contains(&edge.variant))?))
    }

    pub fn resolutions(&self) -> impl Iterator<Item = &Resolution> {
        self.projects.iter().flat_map(GradleProject::resolutions)
    }

    pub fn is_built(&self, path: &Path) -> bool {
        self.projects.iter().any(|project| path.starts_with(&project.build_directory))
    }

    /// Whether something failed that may work without the configuration cache.
    pub fn has_problems(&self) -> bool {
        let generators = self.projects.iter().flat_map(GradleProject::sources).flat_map(|it| &it.generators);
        self.projects.iter().any(|project| !project.problems.is_empty())
            || generators.flat_map(|it| &it.failure).any(|failure| failure.contains("configuration cache"))
    }

    /// Whether a library or the Android SDK could not be had.
    pub fn has_failures(&self) -> bool {
        self.resolutions().any(Resolution::is_cut_short)
            || self.projects.iter().flat_map(|project| &project.android).any(|sdk| sdk.failure.is_some())
    }

    /// Whether something that Gradle downloaded or found is gone.
    pub fn lacks_download(&self) -> bool {
        let libraries = self.resolutions().flat_map(|resolution| {
            let is_published = |it: &&Artifact| resolution.components.get(&it.component).is_some_and(|it| !it.project);
            resolution.artifacts.iter().filter(is_published).map(|artifact| &artifact.file)
        });
        let jdks = self.projects.iter().flat_map(|project| &project.jdk_home);
        let sdks = self.projects.iter().flat_map(|project| &project.android).flat_map(|sdk| &sdk.boot_classpath);
        BTreeSet::from_iter(libraries.chain(jdks).chain(sdks)).iter().any(|file| !file.exists())
    }
}

impl GradleProject {
    pub fn resolutions(&self) -> impl Iterator<Item = &Resolution> {
        let metadata = self.source_sets.iter().flat_map(|set| set.metadata.iter().chain(&set.host_metadata));
        self.compilations.iter().map(|compilation| &compilation.classpath).chain(metadata)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Sources> {
        self.source_sets.iter().map(|set| &set.sources).chain(self.compilations.iter().map(|it| &it.java_sources))
    }

    pub fn plugin_is_in(&self, versions: impl RangeBounds<Version>) -> bool {
        self.kotlin_version.as_deref().and_then(Version::parse).is_some_and(|it| versions.contains(&it))
    }

    /// Whether the flag, set for this build, changes how the project is compiled.
    pub fn is_affected(&self) -> bool {
        self.multiplatform && !self.included
    }

    /// Whether the build has switched off a metadata compilation that the plugin would run.
    pub fn disables_metadata(&self) -> bool {
        let is_jvm = |it: &Compilation| matches!(it.platform_type, PlatformType::Jvm | PlatformType::AndroidJvm);
        self.source_sets.iter().any(|set| set.has_disabled_metadata() && !self.compilations_of(&set.name).all(is_jvm))
    }

    pub fn source_set(&self, name: &str) -> Option<&KotlinSourceSet> {
        self.source_sets.iter().find(|set| set.name == name)
    }

    pub fn compilations_of<'p>(&'p self, set: &'p str) -> impl Iterator<Item = &'p Compilation> {
        self.compilations.iter().filter(move |compilation| compilation.all_source_sets.iter().any(|name| name == set))
    }

    /// The source sets above this one, nearest first.
    pub fn ancestors<'p>(&'p self, set: &'p KotlinSourceSet) -> Vec<&'p KotlinSourceSet> {
        let mut found = vec![set];
        let mut next = 0;
        while let Some(child) = found.get(next).copied() {
            for parent in child.depends_on.iter().filter_map(|name| self.source_set(name)) {
                if !found.iter().any(|known| known.name == parent.name) {
                    found.push(parent);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    /// Those that some compilation has above its leaf.
    pub fn shared_sets(&self) -> impl Iterator<Item = &KotlinSourceSet> {
        let is_shared = |name: &String| self.compilations_of(name).any(|it| !it.own_source_sets.contains(name));
        self.source_sets.iter().filter(move |set| is_shared(&set.name))
    }

    pub fn associates_of<'p>(&'p self, compilation: &'p Compilation) -> impl Iterator<Item = &'p Compilation> {
        (self.compilations.iter())
            .filter(|other| other.target == compilation.target && compilation.associates.contains(&other.name))
    }
}

impl Compilation {
    pub fn is_whole(&self) -> bool {
        self.depth == Depth::Whole
    }

    pub fn platform(&self) -> Platform {
        match self.platform_type {
            PlatformType::Jvm => Platform::Jvm,
            PlatformType::AndroidJvm => Platform::Android,
            PlatformType::Js => Platform::Js,
            PlatformType::Wasm if self.wasi => Platform::WasmWasi,
            PlatformType::Wasm => Platform::WasmJs,
            PlatformType::Native => Platform::Native,
        }
    }
}

impl KotlinSourceSet {
    pub fn has_disabled_metadata(&self) -> bool {
        self.metadata_compilation.as_ref().is_some_and(|it| it.is_disabled)
    }

    /// The compilation that writes its metadata klib.
    pub fn klib_compilation(&self) -> Option<&MetadataCompilation> {
        self.metadata_compilation.as_ref().filter(|it| !it.is_disabled)
    }
}

impl Generator {
    /// Whether its outputs may not be those that a build would compile.
    pub fn is_due(&self) -> bool {
        self.failure.is_some() || !(self.is_requested || self.is_idle)
    }

    /// What to do if it is due.
    pub fn remedy(&self) -> String {
        match &self.failure {
            Some(failure) => format!("`{}` failed: {failure}", self.task),
            None if self.outputs.iter().any(|it| it.exists()) => format!("pass --generate to run `{}`", self.task),
            None => format!("run `{}`, or pass --generate", self.task),
        }
    }
}

impl Sources {
    pub fn exist(&self) -> bool {
        self.roots.iter().any(|root| root.exists())
    }
}

impl Resolution {
    /// The edges that lead to each variant, breadth first. `follow` picks a component's own edges.
    pub fn walk<'r>(&'r self, mut follow: impl FnMut(&'r Edge, &'r Component) -> Vec<&'r Edge>) {
        let mut seen = BTreeSet::new();
        let mut pending = VecDeque::from_iter(&self.edges);
        while let Some(edge) = pending.pop_front() {
            if let Some(component) = self.components.get(&edge.to)
                && seen.insert((&edge.to, &edge.variant))
            {
                pending.extend(follow(edge, component));
            }
        }
    }

    /// One edge for each resolved variant, in classpath order.
    pub fn reachable(&self) -> Vec<(&Edge, &Component)> {
        let mut reached = Vec::new();
        self.walk(|edge, component| {
            reached.push((edge, component));
            component.edges.iter().collect()
        });
        let places: BTreeMap<&String, usize> = self.order.iter().zip(0..).collect();
        reached.sort_by_key(|(edge, _)| places.get(&edge.to).copied().unwrap_or(usize::MAX));
        reached
    }

    pub fn artifacts_of<'r>(&'r self, component: &'r str) -> impl Iterator<Item = &'r Artifact> {
        self.artifacts.iter().filter(move |artifact| artifact.component == component)
    }

    /// Whether something could not be fetched. A library that lacks the target is no such case: it is absent anywhere.
    pub fn is_cut_short(&self) -> bool {
        self.failures.iter().any(|failure| !failure.contains("No matching variant"))
    }

    pub fn plain_files(&self) -> impl Iterator<Item = &Artifact> {
        self.artifacts.iter().filter(|artifact| !self.components.contains_key(&artifact.component))
    }
}
