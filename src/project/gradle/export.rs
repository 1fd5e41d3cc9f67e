//! The raw facts that `export.init.gradle` writes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::project::Platform;

/// Every project of the build and of its included builds, sorted by path.
#[derive(Serialize, Deserialize)]
pub(super) struct Export {
    pub projects: Vec<GradleProject>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct GradleProject {
    /// Unique across included builds.
    pub path: String,
    pub directory: PathBuf,
    pub build_directory: PathBuf,
    pub root_directory: PathBuf,
    /// The user's Gradle home and the distribution.
    pub gradle_homes: Vec<PathBuf>,
    pub included: bool,
    pub multiplatform: bool,
    pub kotlin_version: Option<String>,
    pub jdk_home: Option<PathBuf>,
    pub plugins: Vec<String>,
    pub compilations: Vec<Compilation>,
    pub source_sets: Vec<KotlinSourceSet>,
    /// Questions that Gradle failed to answer.
    pub problems: Vec<String>,
    /// Something failed for a reason that may pass, such as the network.
    pub is_worth_retrying: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Compilation {
    pub target: String,
    pub name: String,
    pub platform_type: PlatformType,
    pub wasi: bool,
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

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum PlatformType {
    #[default]
    Jvm,
    AndroidJvm,
    Js,
    Wasm,
    Native,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct KotlinSourceSet {
    pub name: String,
    pub depends_on: Vec<String>,
    pub sources: Sources,
    pub has_metadata_compilation: bool,
    /// Its dependencies, resolved to metadata. Only a source set that another depends on has them.
    pub metadata: Option<Resolution>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Sources {
    pub roots: Vec<PathBuf>,
    pub generators: Vec<Generator>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Generator {
    pub task: String,
    pub outputs: Vec<PathBuf>,
}

/// A resolved configuration.
#[derive(Default, Serialize, Deserialize)]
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

#[derive(Serialize, Deserialize)]
pub(super) struct Edge {
    pub to: String,
    pub requested: String,
    pub variant: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Component {
    /// `group:name`.
    pub module: String,
    pub project: bool,
    pub edges: Vec<Edge>,
}

#[derive(Serialize, Deserialize)]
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

    pub fn resolutions(&self) -> impl Iterator<Item = &Resolution> {
        self.projects.iter().flat_map(GradleProject::resolutions)
    }

    pub fn has_failures(&self) -> bool {
        self.resolutions().any(|resolution| !resolution.failures.is_empty())
            || self.projects.iter().any(|project| !project.problems.is_empty())
    }

    /// What Gradle downloaded or found, and would put back if it were deleted.
    pub fn installed_files(&self) -> BTreeSet<&Path> {
        let artifacts = self.resolutions().flat_map(|resolution| &resolution.artifacts).map(|it| &it.file);
        let jdks = self.projects.iter().flat_map(|project| &project.jdk_home);
        artifacts.chain(jdks).map(PathBuf::as_path).collect()
    }
}

impl GradleProject {
    pub fn resolutions(&self) -> impl Iterator<Item = &Resolution> {
        let metadata = self.source_sets.iter().filter_map(|set| set.metadata.as_ref());
        self.compilations.iter().map(|compilation| &compilation.classpath).chain(metadata)
    }

    pub fn source_set(&self, name: &str) -> Option<&KotlinSourceSet> {
        self.source_sets.iter().find(|set| set.name == name)
    }

    pub fn compilations_of<'p>(&'p self, set: &'p str) -> impl Iterator<Item = &'p Compilation> {
        self.compilations.iter().filter(move |compilation| compilation.all_source_sets.iter().any(|name| name == set))
    }

    pub fn associates_of<'p>(&'p self, compilation: &'p Compilation) -> impl Iterator<Item = &'p Compilation> {
        (self.compilations.iter())
            .filter(|other| other.target == compilation.target && compilation.associates.contains(&other.name))
    }
}

impl Compilation {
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

    /// Neither its artifacts nor its compiler arguments are exported.
    pub fn is_graph_only(&self) -> bool {
        matches!(self.platform_type, PlatformType::Native | PlatformType::AndroidJvm)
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

    pub fn plain_files(&self) -> impl Iterator<Item = &Artifact> {
        self.artifacts.iter().filter(|artifact| !self.components.contains_key(&artifact.component))
    }
}
