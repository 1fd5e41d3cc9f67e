//! Turns an export into the model: modules, leaves and their classpaths. `shared` does the shared source sets' lists.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::export::{Compilation, Edge, Export, GradleProject, KotlinSourceSet, Resolution, Sources};
use super::native::{self, Distributions};
use super::shared::{MetadataJars, SharedLists};
use super::variants::Leaves;
use super::{advisories, arguments, defects, provenance};
use crate::diagnostic::UncheckedCode;
use crate::finding::{Advisory, Unaffected};
use crate::kotlin::Rule;
use crate::project::{
    Dependency, Leaf, LoadOptions, ModelGap, Module, Platform, Project, ProjectError, SourceSet, plugins,
};

/// The Kotlin plugin applies it to every project.
const SCRIPTING_PLUGIN: &str = "kotlin.scripting";

pub(super) fn project(export: &Export, root: PathBuf, variant: Option<&str>) -> Result<Project, ProjectError> {
    let chosen = choose_projects(export, &root)?;
    let jars = MetadataJars::open(&chosen)?;
    let outputs = (chosen.iter())
        .flat_map(|project| project.compilations.iter().map(move |compilation| (project, compilation)))
        .flat_map(|(project, compilation)| {
            compilation.outputs.iter().map(|folder| (folder.as_path(), leaf_reference(project, compilation)))
        })
        .collect();
    let leaves = Leaves::choose(export, &chosen, variant).map_err(|cause| ProjectError::invalid(&root, cause))?;
    let build = Build { export, outputs, leaves, distributions: Distributions::default() };

    let (mut modules, mut gaps, mut advisories) = (Vec::new(), Vec::new(), Vec::new());
    for project in &chosen {
        let mut lowering = ModuleLowering { build: &build, project, gaps: Vec::new(), advisories: Vec::new() };
        modules.push(lowering.module(&jars));
        gaps.append(&mut lowering.gaps);
        advisories.append(&mut lowering.advisories);
    }
    advisories.extend(advisories::android_limits(&chosen));
    let own_modules = chosen.iter().filter(|project| project.is_affected());
    let kotlin_version = own_modules.filter_map(|project| project.kotlin_version.clone()).next();
    Ok(Project { root, kotlin_version, modules, gaps, advisories, ..Project::default() })
}

/// Whether the export has the whole of each compilation that the check reads. A mistake is left for [`project`] to name.
pub(super) fn has_all_it_needs(export: &Export, root: &Path, options: &LoadOptions) -> bool {
    let Ok(chosen) = choose_projects(export, root) else { return true };
    let Ok(leaves) = Leaves::choose(export, &chosen, options.variant.as_deref()) else { return true };
    let mut compilations = chosen.iter().flat_map(|it| it.compilations.iter().filter(|own| leaves.contains(it, own)));
    compilations.all(|compilation| match compilation.is_whole() {
        true => (compilation.classpath.reachable().into_iter())
            .filter_map(|(edge, _)| export.producer(edge))
            .all(|(_, library)| library.is_whole()),
        false => !options.targets.is_empty() && !options.targets.contains(&compilation.target),
    })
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
        .filter(|project| dependencies(project).chain([*project]).any(GradleProject::is_affected))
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
    leaves: Leaves<'e>,
    pub distributions: Distributions,
}

/// A list of dependencies, and why those that it lacks cannot be had.
#[derive(Default)]
pub(super) struct Listed {
    pub found: Vec<Dependency>,
    pub missing: Vec<String>,
}

impl Listed {
    pub fn add(&mut self, files: Result<Vec<PathBuf>, String>) {
        match files {
            Ok(files) => self.found.extend(files.into_iter().map(Dependency::Path)),
            Err(reason) => self.missing.push(reason),
        }
    }
}

impl Build<'_> {
    pub fn file(&self, path: &Path) -> Dependency {
        self.outputs.get(path).cloned().unwrap_or_else(|| Dependency::Path(path.to_owned()))
    }

    /// What a variant puts on a classpath: a project's compilation, or files.
    pub fn content(&self, resolution: &Resolution, edge: &Edge) -> Vec<Dependency> {
        match self.export.producer(edge) {
            Some((project, compilation)) => vec![leaf_reference(project, compilation)],
            None => resolution.artifacts_of(&edge.to).map(|artifact| self.file(&artifact.file)).collect(),
        }
    }
}

struct ModuleLowering<'e> {
    build: &'e Build<'e>,
    project: &'e GradleProject,
    gaps: Vec<ModelGap>,
    advisories: Vec<Advisory>,
}

impl<'e> ModuleLowering<'e> {
    fn module(&mut self, jars: &'e MetadataJars<'e>) -> Module {
        let project = self.project;
        for problem in &project.problems {
            self.gap(UncheckedCode::IncompleteExport, None, problem.clone());
        }
        if project.is_affected() && project.plugin_is_in(..Rule::K2.versions().start) {
            let version = project.kotlin_version.as_deref().unwrap_or_default();
            let reason = format!(
                "Kotlin plugin {version} is too old for a sound prediction: the upgrade that the flag needs also \
                 changes the libraries that shared code sees; move to 2.0 or later first"
            );
            self.gap(UncheckedCode::PluginVersion, None, reason);
        }

        // Main code first, so that its gaps, which hold for the whole target, are not repeated for its tests.
        let compilations = project.compilations.iter().filter(|it| self.build.leaves.contains(project, it));
        let compilations = compilations.sorted_by_key(|it| (&it.target, it.associates.len())).collect_vec();
        let shared = project
            .shared_sets()
            .filter(|set| compilations.iter().any(|it| it.all_source_sets.contains(&set.name)))
            .collect_vec();
        let arguments = compilations.iter().filter(|it| it.is_whole()).map(|it| &it.arguments);
        let is_exported = |set: &KotlinSourceSet| project.compilations_of(&set.name).any(Compilation::is_whole);
        let of_metadata = shared
            .iter()
            .filter(|set| is_exported(set))
            .filter_map(|set| set.klib_compilation())
            .map(|it| &it.arguments);
        let common_arguments = (arguments.clone().chain(of_metadata).map(|all| arguments::relevant(all)))
            .reduce(|common, own| common.into_iter().filter(|argument| own.contains(argument)).collect())
            .unwrap_or_default();
        let loaded_plugins = arguments.clone().flat_map(|all| plugins::known_ids_in_arguments(all));
        let applied_plugins = project.plugins.iter().filter(|id| *id != SCRIPTING_PLUGIN).cloned();

        let mut lists = SharedLists::new(self.build, project, jars);
        let (mut source_sets, mut missing) = (Vec::new(), Vec::new());
        for set in &shared {
            let listed = lists.dependencies(set);
            missing.extend(listed.missing.into_iter().map(|reason| (&set.name, reason)));
            source_sets.push(self.shared_set(set, listed.found, lists.friends(set), &common_arguments));
        }
        for compilation in &compilations {
            let classpath = self.classpath(compilation);
            let above = missing.iter().filter(|(set, _)| compilation.all_source_sets.contains(set));
            for reason in classpath.missing.iter().chain(above.map(|(_, reason)| reason)) {
                self.missing_artifact(compilation, reason);
            }
            source_sets.push(self.leaf(compilation, classpath.found, &common_arguments));
        }
        if project.is_affected() {
            let with_code = shared.iter().filter(|set| set.sources.exist());
            let opaque: BTreeSet<_> = with_code.flat_map(|set| lists.opaque_libraries(set)).collect();
            self.advisories = advisories::of(self.build.export, project, opaque);
        }

        Module {
            name: project.path.clone(),
            compiler_args: common_arguments,
            plugins: applied_plugins.chain(loaded_plugins).unique().collect(),
            flag_is_on: project.multiplatform && arguments.flatten().any(|it| it == arguments::SEPARATE_COMPILATION),
            properties_file: project.multiplatform.then(|| project.directory.join("gradle.properties")),
            not_affected: match (project.multiplatform, project.included) {
                (false, _) => Some(Unaffected::NotMultiplatform),
                (true, true) => Some(Unaffected::InIncludedBuild),
                (true, false) => None,
            },
            script: project.multiplatform.then(|| project.script.clone()),
            plugin_defects: defects::of_module(self.build.export, project),
            provenance: provenance::of(project, &source_sets, jars),
            source_sets,
        }
    }

    fn shared_set(
        &mut self,
        set: &KotlinSourceSet,
        dependencies: Vec<Dependency>,
        friends: Vec<Dependency>,
        common_arguments: &[String],
    ) -> SourceSet {
        let project = self.project;
        if set.metadata.is_none() {
            self.gap(UncheckedCode::IncompleteExport, None, format!("Gradle gave no dependencies for `{}`", set.name));
        }
        let is_lost = |parent: &&KotlinSourceSet| parent.has_disabled_metadata() && parent.sources.exist();
        if let Some(parent) = project.ancestors(set).into_iter().find(is_lost)
            && project.is_affected()
            && set.klib_compilation().is_some()
            && set.sources.exist()
        {
            let reason = format!(
                "the metadata compilation of `{}` may fail, because that of `{}` is disabled",
                set.name, parent.name
            );
            self.gap(UncheckedCode::IncompleteExport, None, reason);
        }
        let dependencies = dependencies.into_iter().unique().collect_vec();
        SourceSet {
            name: shared_name(project, &set.name),
            leaf: None,
            metadata_args: set
                .klib_compilation()
                .map(|it| arguments::beside(common_arguments, &it.arguments))
                .unwrap_or_default(),
            depends_on: set.depends_on.iter().map(|parent| shared_name(project, parent)).collect(),
            roots: self.roots(&set.sources, None),
            excluded: set.sources.excluded_files().into_iter().cloned().collect(),
            withheld: defects::withheld(project, set, &dependencies, &self.build.distributions),
            dependencies,
            friends,
        }
    }

    fn leaf(
        &mut self,
        compilation: &Compilation,
        classpath: Vec<Dependency>,
        common_arguments: &[String],
    ) -> SourceSet {
        let (project, target) = (self.project, Some(compilation.target.as_str()));
        let own_sets: Vec<_> = compilation.own_source_sets.iter().filter_map(|name| project.source_set(name)).collect();
        let parents =
            own_sets.iter().flat_map(|set| &set.depends_on).filter(|it| !compilation.own_source_sets.contains(it));
        let sources = own_sets.iter().map(|set| &set.sources).chain([&compilation.java_sources]);
        let friends: Vec<_> = project.associates_of(compilation).map(|other| leaf_reference(project, other)).collect();
        let itself = leaf_reference(project, compilation);
        let dependencies = classpath.into_iter().filter(|it| *it != itself && !friends.contains(it)).unique().collect();

        SourceSet {
            name: leaf_name(project, compilation),
            leaf: Some(Leaf {
                target: compilation.target.clone(),
                platform: compilation.platform(),
                jdk_home: project.jdk_home.clone().filter(|_| compilation.platform() == Platform::Jvm),
                boot_jar: boot_classpath(project, compilation).ok().and_then(|jars| jars.first().cloned()),
                compiler_args: arguments::beside(common_arguments, &compilation.arguments),
                is_left_out: !compilation.is_whole(),
            }),
            metadata_args: Vec::new(),
            depends_on: parents.map(|parent| shared_name(project, parent)).unique().collect(),
            excluded: sources.clone().flat_map(Sources::excluded_files).cloned().collect(),
            roots: sources.flat_map(|sources| self.roots(sources, target)).unique().collect(),
            dependencies,
            friends,
            withheld: BTreeMap::new(),
        }
    }

    fn classpath(&self, compilation: &Compilation) -> Listed {
        let (build, project, resolution) = (self.build, self.project, &compilation.classpath);
        let mut listed = Listed { found: Vec::new(), missing: resolution.failures.clone() };
        listed.add(boot_classpath(project, compilation).map(|jars| jars.iter().skip(1).cloned().collect()));
        listed.add(build.distributions.for_leaf(project, compilation));
        listed.found.extend(resolution.plain_files().map(|artifact| build.file(&artifact.file)));
        for (edge, component) in resolution.reachable() {
            let content = build.content(resolution, edge);
            // A platform's variant holds only version constraints.
            let is_platform = |it: &GradleProject| it.compilations.is_empty() && it.android.is_none();
            if content.is_empty() && component.project && !build.export.project(&edge.to).is_some_and(is_platform) {
                listed.missing.push(format!("no compilation of `{}` produces its variant `{}`", edge.to, edge.variant));
            }
            listed.found.extend(content);
            listed.add(build.export.producer(edge).map_or(Ok(Vec::new()), |(_, library)| native::cinterops(library)));
        }
        for own in [compilation].into_iter().chain(project.associates_of(compilation)) {
            listed.add(native::cinterops(own));
        }
        listed
    }

    /// The folders that exist, or that a person may create. It notes the gaps in them.
    fn roots(&mut self, sources: &Sources, target: Option<&str>) -> Vec<PathBuf> {
        for (code, reason) in sources.gaps(self.project) {
            self.gap(code, target, reason);
        }
        sources.roots.iter().unique().cloned().collect()
    }

    /// What only a test compilation lacks does not stop the check of main code.
    fn missing_artifact(&mut self, compilation: &Compilation, reason: &str) {
        let of_target = ModelGap::new(
            UncheckedCode::MissingArtifact,
            &self.project.path,
            Some(&compilation.target),
            reason.to_owned(),
        );
        let source_set = (!compilation.associates.is_empty()).then(|| leaf_name(self.project, compilation));
        let gap = ModelGap { source_set, ..of_target.clone() };
        if !self.gaps.contains(&of_target) && !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    fn gap(&mut self, code: UncheckedCode, target: Option<&str>, reason: String) {
        let gap = ModelGap::new(code, &self.project.path, target, reason);
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }
}

/// Empty unless the compilation is for Android.
fn boot_classpath<'e>(project: &'e GradleProject, compilation: &Compilation) -> Result<&'e [PathBuf], String> {
    match &project.android {
        _ if compilation.platform() != Platform::Android => Ok(&[]),
        Some(sdk) if !sdk.boot_classpath.is_empty() => Ok(&sdk.boot_classpath),
        sdk => {
            let cause = sdk.as_ref().and_then(|sdk| sdk.failure.as_deref()).unwrap_or("the Android plugin names none");
            Err(format!("there is no Android API jar: {cause}"))
        }
    }
}
