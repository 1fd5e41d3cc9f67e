//! Turns an export into the model: modules, leaves and their classpaths. `shared` does the shared source sets' lists.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::arguments;
use super::export::{Compilation, Edge, Export, GradleProject, KotlinSourceSet, Resolution, Sources};
use super::shared::{MetadataJars, SharedLists};
use crate::project::{Dependency, Leaf, ModelGap, Module, Platform, Project, ProjectError, SourceSet, plugins};

/// The Kotlin plugin applies it to every project.
const SCRIPTING_PLUGIN: &str = "kotlin.scripting";

pub(super) fn project(export: &Export, root: PathBuf, _variant: Option<&str>) -> Result<Project, ProjectError> {
    let chosen = choose_projects(export, &root)?;
    let jars = MetadataJars::open(&chosen)?;
    let outputs = (chosen.iter())
        .flat_map(|project| project.compilations.iter().map(move |compilation| (project, compilation)))
        .flat_map(|(project, compilation)| {
            compilation.outputs.iter().map(|folder| (folder.as_path(), leaf_reference(project, compilation)))
        })
        .collect();
    let build = Build { export, outputs };

    let (mut modules, mut gaps) = (Vec::new(), Vec::new());
    for project in &chosen {
        let mut lowering = ModuleLowering { build: &build, project, gaps: Vec::new() };
        modules.push(lowering.module(&jars));
        gaps.append(&mut lowering.gaps);
    }
    let own_modules = chosen.iter().filter(|project| project.multiplatform && !project.included);
    let kotlin_version = own_modules.filter_map(|project| project.kotlin_version.clone()).next();
    Ok(Project { root, kotlin_version, modules, gaps, ..Project::default() })
}

/// The multiplatform projects in or below `root`, the plain JVM ones there that use one, and all that they depend on.
fn choose_projects<'e>(export: &'e Export, root: &Path) -> Result<Vec<&'e GradleProject>, ProjectError> {
    let dependencies = |project: &'e GradleProject| {
        let resolved = project.resolutions().flat_map(|resolution| resolution.components.keys());
        resolved.filter_map(|id| export.project(id)).filter(|other| !other.compilations.is_empty())
    };
    let is_build_root = export.projects.iter().any(|project| !project.included && project.root_directory == root);
    let mut pending: Vec<&GradleProject> = (export.projects.iter())
        .filter(|project| !project.included && (is_build_root || project.directory.starts_with(root)))
        .filter(|project| dependencies(project).chain([*project]).any(|it| it.multiplatform && !it.included))
        .filter(|project| !project.compilations.is_empty())
        .collect();
    if pending.is_empty() {
        return Err(ProjectError::invalid(
            root,
            "this Gradle build has no Kotlin Multiplatform module with a target here",
        ));
    }
    let mut chosen = BTreeMap::new();
    while let Some(project) = pending.pop() {
        if chosen.insert(&project.path, project).is_none() {
            pending.extend(dependencies(project));
        }
    }
    Ok(chosen.into_values().collect())
}

/// Two compilations may share a default source set, and a leaf stands for just one.
fn leaf_name(project: &GradleProject, compilation: &Compilation) -> String {
    let name = &compilation.default_source_set;
    match project.compilations.iter().filter(|other| other.default_source_set == *name).count() {
        1 => name.clone(),
        _ => format!("{name}.{}.{}", compilation.target, compilation.name),
    }
}

/// One compilation's default source set may be another's parent. The model then has it twice.
fn shared_name(project: &GradleProject, set: &str) -> String {
    let is_leaf_too = project.compilations.iter().any(|compilation| compilation.default_source_set == set);
    if is_leaf_too { format!("{set}.shared") } else { set.to_owned() }
}

pub(super) fn leaf_reference(project: &GradleProject, compilation: &Compilation) -> Dependency {
    Dependency::SourceSet { module: project.path.clone(), source_set: leaf_name(project, compilation) }
}

pub(super) fn metadata_reference(project: &GradleProject, set: &str) -> Dependency {
    Dependency::SourceSet { module: project.path.clone(), source_set: shared_name(project, set) }
}

pub(super) struct Build<'e> {
    pub export: &'e Export,
    /// The leaf that each folder of compiled code comes from.
    outputs: BTreeMap<&'e Path, Dependency>,
}

impl Build<'_> {
    pub fn file(&self, path: &Path) -> Dependency {
        self.outputs.get(path).cloned().unwrap_or_else(|| Dependency::Path(path.to_owned()))
    }

    /// What a variant puts on a classpath: a project's compilation, or files.
    pub fn content(&self, resolution: &Resolution, edge: &Edge) -> Vec<Dependency> {
        let compilation = self.export.project(&edge.to).and_then(|project| {
            let compilation = project.compilations.iter().find(|it| it.variants.contains(&edge.variant))?;
            Some(leaf_reference(project, compilation))
        });
        match compilation {
            Some(leaf) => vec![leaf],
            None => resolution.artifacts_of(&edge.to).map(|artifact| self.file(&artifact.file)).collect(),
        }
    }
}

struct ModuleLowering<'e> {
    build: &'e Build<'e>,
    project: &'e GradleProject,
    gaps: Vec<ModelGap>,
}

impl<'e> ModuleLowering<'e> {
    fn module(&mut self, jars: &'e MetadataJars<'e>) -> Module {
        let project = self.project;
        for problem in &project.problems {
            self.gap("incomplete-export", None, problem.clone());
        }
        if let Some(version) = project.kotlin_version.as_ref().filter(|version| numbers(version) < vec![2])
            && project.multiplatform
            && !project.included
        {
            let reason = format!(
                "Kotlin plugin {version} is too old for a sound prediction: the upgrade that the flag needs also \
                 changes the libraries that shared code sees; move to 2.0 or later first"
            );
            self.gap("plugin-version", None, reason);
        }

        let arguments = project.compilations.iter().filter(|it| !it.is_graph_only()).map(|it| &it.arguments);
        let common_arguments = (arguments.clone().map(|all| arguments::relevant(all)))
            .reduce(|common, own| common.into_iter().filter(|argument| own.contains(argument)).collect())
            .unwrap_or_default();
        let loaded_plugins = arguments.clone().flat_map(|all| plugins::known_ids_in_arguments(all));
        let applied_plugins = project.plugins.iter().filter(|id| *id != SCRIPTING_PLUGIN).cloned();

        let mut lists = SharedLists::new(self.build, project, jars);
        let shared = project.source_sets.iter().filter(|set| {
            project.compilations_of(&set.name).any(|compilation| !compilation.own_source_sets.contains(&set.name))
        });
        let mut source_sets: Vec<SourceSet> = shared.map(|set| self.shared_set(set, &mut lists)).collect();
        source_sets.extend(project.compilations.iter().map(|compilation| self.leaf(compilation, &common_arguments)));
        for reason in lists.unreadable {
            self.gap("missing-artifact", None, reason);
        }

        Module {
            name: project.path.clone(),
            compiler_args: common_arguments,
            plugins: applied_plugins.chain(loaded_plugins).unique().collect(),
            flag_is_on: project.multiplatform && arguments.flatten().any(|it| it == arguments::SEPARATE_COMPILATION),
            properties_file: project.multiplatform.then(|| project.directory.join("gradle.properties")),
            not_affected: match (project.multiplatform, project.included) {
                (false, _) => Some("not multiplatform".to_owned()),
                (true, true) => Some("in an included build, which has its own gradle.properties".to_owned()),
                (true, false) => None,
            },
            source_sets,
        }
    }

    fn shared_set(&mut self, set: &'e KotlinSourceSet, lists: &mut SharedLists<'e>) -> SourceSet {
        let project = self.project;
        match &set.metadata {
            Some(metadata) => self.report_failures(metadata, None),
            None => self.gap("incomplete-export", None, format!("Gradle gave no dependencies for `{}`", set.name)),
        }
        let roots = self.roots(&set.sources, None);
        if let Some(version) = project.kotlin_version.as_ref().filter(|version| starves_unshared_sets(version))
            && !project.included
            && project.compilations_of(&set.name).count() == 1
            && roots.iter().any(|root| root.exists())
        {
            let reason = format!(
                "with the flag, Kotlin plugin {version} passes no dependencies to `{}`, because only one target \
                 compiles it; the prediction is for 2.5, which does",
                set.name
            );
            self.gap("plugin-version", None, reason);
        }
        SourceSet {
            name: shared_name(project, &set.name),
            leaf: None,
            depends_on: set.depends_on.iter().map(|parent| shared_name(project, parent)).collect(),
            roots,
            dependencies: lists.dependencies(set),
            friends: lists.friends(set),
        }
    }

    fn leaf(&mut self, compilation: &Compilation, common_arguments: &[String]) -> SourceSet {
        let (project, target) = (self.project, Some(compilation.target.as_str()));
        let own_sets: Vec<_> = compilation.own_source_sets.iter().filter_map(|name| project.source_set(name)).collect();
        let parents =
            own_sets.iter().flat_map(|set| &set.depends_on).filter(|it| !compilation.own_source_sets.contains(it));
        let sources = own_sets.iter().map(|set| &set.sources).chain([&compilation.java_sources]);
        let friends: Vec<_> = project.associates_of(compilation).map(|other| leaf_reference(project, other)).collect();
        let itself = leaf_reference(project, compilation);
        let mut dependencies = self.classpath(compilation);
        dependencies.retain(|dependency| *dependency != itself && !friends.contains(dependency));
        let mut compiler_args = arguments::relevant(&compilation.arguments);
        compiler_args.retain(|argument| !common_arguments.contains(argument));

        SourceSet {
            name: leaf_name(project, compilation),
            leaf: Some(Leaf {
                target: compilation.target.clone(),
                platform: compilation.platform(),
                jdk_home: project.jdk_home.clone().filter(|_| compilation.platform() == Platform::Jvm),
                boot_jar: None,
                compiler_args,
            }),
            depends_on: parents.map(|parent| shared_name(project, parent)).unique().collect(),
            roots: sources.flat_map(|sources| self.roots(sources, target)).unique().collect(),
            dependencies,
            friends,
        }
    }

    fn classpath(&mut self, compilation: &Compilation) -> Vec<Dependency> {
        let (resolution, target) = (&compilation.classpath, Some(compilation.target.as_str()));
        self.report_failures(resolution, target);
        let mut classpath: Vec<_> = resolution.plain_files().map(|artifact| self.build.file(&artifact.file)).collect();
        for (edge, component) in resolution.reachable() {
            let content = self.build.content(resolution, edge);
            // A platform's variant holds only version constraints.
            let is_platform = self.build.export.project(&edge.to).is_some_and(|it| it.compilations.is_empty());
            if content.is_empty() && component.project && !is_platform && !compilation.is_graph_only() {
                let reason = format!("no compilation of `{}` produces its variant `{}`", edge.to, edge.variant);
                self.gap("missing-artifact", target, reason);
            }
            classpath.extend(content);
        }
        classpath.into_iter().unique().collect()
    }

    /// The folders that exist, or that a person may create. Each that a task has yet to generate is also a gap.
    fn roots(&mut self, sources: &Sources, target: Option<&str>) -> Vec<PathBuf> {
        for root in sources.roots.iter().filter(|root| !root.exists()) {
            let overlaps = |output: &PathBuf| root.starts_with(output) || output.starts_with(root);
            let tasks: BTreeSet<_> = (sources.generators.iter())
                .filter(|generator| generator.outputs.iter().any(overlaps))
                .map(|generator| format!("`{}`", generator.task))
                .collect();
            let shown = root.strip_prefix(&self.project.root_directory).unwrap_or(root).display();
            if !tasks.is_empty() {
                let reason = format!("{shown} has not been generated: run {}", tasks.iter().join(" and "));
                self.gap("generated-root", target, reason);
            } else if root.starts_with(&self.project.build_directory) {
                self.gap("generated-root", target, format!("{shown} has not been generated: build the module once"));
            }
        }
        sources.roots.iter().unique().cloned().collect()
    }

    fn report_failures(&mut self, resolution: &Resolution, target: Option<&str>) {
        for failure in &resolution.failures {
            self.gap("missing-artifact", target, failure.clone());
        }
    }

    fn gap(&mut self, code: &str, target: Option<&str>, reason: String) {
        let gap = ModelGap::new(code, &self.project.path, target, reason);
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }
}

/// From 2.2.20, which brought the flag, until 2.5, a source set with a single compilation got no files at all.
fn starves_unshared_sets(plugin_version: &str) -> bool {
    (vec![2, 2, 20]..vec![2, 5]).contains(&numbers(plugin_version))
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}
