//! `kmp-project.json`, read and written. `docs/project-model.md` describes the format.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::inputs::BuildRecord;
use super::short::{self, Coordinates, Entry, Written};
use super::{
    Dependency, Leaf, LoadOptions, ModelGap, Module, Platform, PluginDefect, Project, ProjectError, SourceSet, bundle,
    jdk, paths, plugins, validate,
};
use crate::finding::{Advisory, Unaffected};

const VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 512 << 20;

/// Turns a path of the file into one of the model, or the other way round.
type Relocate<'a> = dyn Fn(&Path) -> PathBuf + 'a;

// Unknown fields are errors, because a misspelt one would drop code from the check in silence.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a model object")]
struct ModelFile {
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    kotlin_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    jdk_home: Option<PathBuf>,
    #[serde(default)]
    modules: Vec<ModuleEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<ModelGap>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    advisories: Vec<Advisory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exported_from: Option<BuildRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a module object")]
struct ModuleEntry {
    name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    compiler_args: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    plugins: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    separate_compilation: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    properties_file: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_affected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    script: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    plugin_defects: BTreeSet<PluginDefect>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    brought_by: BTreeMap<PathBuf, Vec<String>>,
    #[serde(default)]
    source_sets: Vec<SourceSetEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a source set object")]
struct SourceSetEntry {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    platform: Option<Platform>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    left_out: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    jdk_home: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    boot_jar: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    compiler_args: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    depends_on: Vec<String>,
    #[serde(default)]
    roots: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    excluded: Vec<PathBuf>,
    #[serde(default)]
    dependencies: Vec<DependencyEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    friends: Vec<DependencyEntry>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    withheld: BTreeMap<PluginDefect, Vec<DependencyEntry>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a dependency object")]
struct DependencyEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    module: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_set: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    maven: Option<String>,
}

pub(super) fn read(
    file: &Path,
    root: PathBuf,
    options: &LoadOptions,
    status: &dyn Fn(&str),
) -> Result<Project, ProjectError> {
    let model = parse(file)?;
    let absolute = std::path::absolute(file).map_err(ProjectError::io(file))?;
    let base = dunce::canonicalize(absolute.parent().unwrap_or(&absolute)).map_err(ProjectError::io(file))?;
    let checkout = model.exported_from.as_ref().and_then(|build| checkout(build, &base, &root));
    let locate = |path: &Path| {
        let resolved = paths::resolve(&base, path);
        match &checkout {
            Some((then, now)) if path.is_relative() && !path.starts_with(bundle::FILES_FOLDER) => {
                paths::resolve(now, &paths::relative(&resolved, then))
            }
            _ => resolved,
        }
    };
    let build = model.exported_from.map(|build| BuildRecord { root: locate(&build.root), ..build });
    let jdk_home = LazyCell::new(|| model.jdk_home.map(|home| locate(&home)).or_else(jdk::default_home));
    let invalid = |cause: String| ProjectError::invalid(file, cause);
    let (modules, written): (Vec<Module>, Vec<_>) = (model.modules.into_iter())
        .map(|module| module.lower(&locate, &|| jdk_home.clone()))
        .try_collect()
        .map_err(invalid)?;

    let mut gaps = model.gaps;
    for gap in
        modules.iter().flat_map(validate::sets_without_target).chain(build.iter().flat_map(BuildRecord::staleness))
    {
        if !gaps.contains(&gap) {
            gaps.push(gap);
        }
    }
    let origin = file.strip_prefix(&root).unwrap_or(file).display().to_string();
    let watched = build.iter().filter(|_| options.is_kept);
    let mut project = Project {
        root,
        origin,
        kotlin_version: model.kotlin_version,
        modules,
        gaps,
        advisories: model.advisories,
        build_inputs: [absolute].into_iter().chain(watched.flat_map(BuildRecord::watched)).collect(),
        rewritten_inputs: Vec::new(),
        build,
    };
    // Short forms can be expanded only in a sound hierarchy, and their references checked only afterwards.
    validate::check(&project).map_err(invalid)?;
    short::expand(&mut project, &written, &options.targets, status).map_err(invalid)?;
    validate::check(&project).map_err(invalid)?;
    project.keep_targets(&options.targets).map_err(invalid)?;
    Ok(project)
}

/// Where a bundle says the project is, and where it really is: the two may have travelled apart.
fn checkout(build: &BuildRecord, base: &Path, root: &Path) -> Option<(PathBuf, PathBuf)> {
    (root != base && build.is_checked_out_in(root)).then(|| (paths::resolve(base, &build.root), root.to_owned()))
}

fn parse(file: &Path) -> Result<ModelFile, ProjectError> {
    #[derive(Deserialize)]
    #[serde(expecting = "a model object")]
    struct Header {
        version: u64,
    }

    if fs::metadata(file).map_err(ProjectError::io(file))?.len() > MAX_FILE_BYTES {
        return Err(ProjectError::invalid(file, format!("a model may not exceed {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let text = fs::read_to_string(file).map_err(ProjectError::io(file))?;
    let text = text.trim_start_matches('\u{feff}');
    // The version comes first: another version's fields would otherwise be reported as mistakes.
    let Header { version } = serde_json::from_str(text).map_err(|error| ProjectError::json(file, &error))?;
    if version != VERSION {
        return Err(ProjectError::invalid(file, format!("unsupported version {version}; expected {VERSION}")));
    }
    serde_json::from_str(text).map_err(|error| ProjectError::json(file, &error))
}

impl ModuleEntry {
    fn lower(
        self,
        locate: &Relocate,
        jdk_home: &dyn Fn() -> Option<PathBuf>,
    ) -> Result<(Module, Vec<Written>), String> {
        let loaded_plugins = (self.source_sets.iter().map(|set| &set.compiler_args))
            .chain([&self.compiler_args])
            .flat_map(|arguments| plugins::ids_in_arguments(arguments));
        let plugins = self.plugins.into_iter().chain(loaded_plugins).unique().collect();
        let (source_sets, written) = (self.source_sets.into_iter())
            .map(|set| {
                let name = set.name.clone();
                set.lower(locate, jdk_home).map_err(|cause| format!("source set `{name}` of `{}` {cause}", self.name))
            })
            .try_collect()?;
        let module = Module {
            name: self.name,
            compiler_args: self.compiler_args,
            plugins,
            flag_is_on: self.separate_compilation,
            properties_file: self.properties_file.as_deref().map(locate),
            not_affected: self.not_affected.map(Unaffected::Given),
            script: self.script.as_deref().map(locate),
            plugin_defects: self.plugin_defects,
            provenance: self.brought_by.into_iter().map(|(file, chain)| (locate(&file), chain)).collect(),
            source_sets,
        };
        Ok((module, written))
    }
}

impl SourceSetEntry {
    /// The source set's own lists stay empty until `short::expand` fills them.
    fn lower(
        mut self,
        locate: &Relocate,
        jdk_home: &dyn Fn() -> Option<PathBuf>,
    ) -> Result<(SourceSet, Written), String> {
        let leaf = match self.platform {
            Some(platform) => Some(Leaf {
                target: self.target.unwrap_or_else(|| platform.name().to_owned()),
                platform,
                jdk_home: (self.jdk_home.map(|home| locate(&home)))
                    .or_else(|| if platform == Platform::Jvm { jdk_home() } else { None }),
                boot_jar: self.boot_jar.map(|jar| locate(&jar)),
                compiler_args: std::mem::take(&mut self.compiler_args),
                is_left_out: self.left_out,
            }),
            None if self.target.is_some() || self.boot_jar.is_some() || self.jdk_home.is_some() || self.left_out => {
                return Err(
                    "needs a `platform`: only a leaf has a `target`, `jdkHome`, `bootJar` or `leftOut`".to_owned()
                );
            }
            None => None,
        };
        let lower_all = |entries: Vec<DependencyEntry>| entries.into_iter().map(|it| it.lower(locate)).try_collect();
        let mut withheld = BTreeMap::new();
        for (defect, entries) in self.withheld {
            let entries: Vec<Entry> = lower_all(entries)?;
            let exact: Option<_> = entries.iter().map(|entry| entry.exact().cloned()).collect();
            withheld.insert(defect, exact.ok_or("has a short form in `withheld`")?);
        }
        let set = SourceSet {
            name: self.name,
            leaf,
            metadata_args: self.compiler_args,
            depends_on: self.depends_on,
            roots: self.roots.iter().map(|root| locate(root)).collect(),
            excluded: self.excluded.iter().map(|path| locate(path)).collect(),
            dependencies: Vec::new(),
            friends: Vec::new(),
            withheld,
        };
        Ok((set, Written { dependencies: lower_all(self.dependencies)?, friends: lower_all(self.friends)? }))
    }
}

impl DependencyEntry {
    fn lower(self, locate: &Relocate) -> Result<Entry, String> {
        match (self.path, self.module, self.source_set, self.maven) {
            (Some(path), None, None, None) => Ok(Entry::Exact(Dependency::Path(locate(&path)))),
            (None, Some(module), Some(source_set), None) => {
                Ok(Entry::Exact(Dependency::SourceSet { module, source_set }))
            }
            (None, Some(module), None, None) => Ok(Entry::Module(module)),
            (None, None, None, Some(text)) => {
                Coordinates::parse(&text).map(Entry::Maven).map_err(|cause| format!("has a bad `maven` entry: {cause}"))
            }
            _ => Err("has a dependency that is not exactly one of `path`, `module` and `maven`".to_owned()),
        }
    }
}

impl Platform {
    /// As in `kmp-project.json`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jvm => "jvm",
            Self::Js => "js",
            Self::WasmJs => "wasmJs",
            Self::WasmWasi => "wasmWasi",
            Self::Native => "native",
            Self::Android => "android",
        }
    }
}

impl Project {
    /// The model as a `kmp-project.json` with absolute paths, so that it can be saved anywhere.
    pub fn to_json(&self) -> String {
        // JSON cannot hold a path that is not Unicode.
        self.json_with(&|path| path.to_string_lossy().into_owned().into())
    }

    pub(super) fn json_with(&self, place: &Relocate) -> String {
        let jdk_home =
            self.leaves().filter(|leaf| leaf.platform == Platform::Jvm).find_map(|leaf| leaf.jdk_home.as_deref());
        let modules = self.modules.iter().map(|module| ModuleEntry {
            name: module.name.clone(),
            compiler_args: module.compiler_args.clone(),
            plugins: module.plugins.clone(),
            separate_compilation: module.flag_is_on,
            properties_file: module.properties_file.as_deref().map(place),
            not_affected: module.not_affected.as_ref().map(Unaffected::to_string),
            script: module.script.as_deref().map(place),
            plugin_defects: module.plugin_defects.clone(),
            brought_by: module.provenance.iter().map(|(file, chain)| (place(file), chain.clone())).collect(),
            source_sets: module.source_sets.iter().map(|set| source_set_entry(set, jdk_home, place)).collect(),
        });
        let model = ModelFile {
            version: VERSION,
            kotlin_version: self.kotlin_version.clone(),
            jdk_home: jdk_home.map(place),
            modules: modules.collect(),
            gaps: self.gaps.clone(),
            advisories: self.advisories.clone(),
            exported_from: self.build.as_ref().map(|it| BuildRecord { root: place(&it.root), ..it.with_hashes() }),
        };
        serde_json::to_string_pretty(&model).expect("the model holds only text") + "\n"
    }
}

fn source_set_entry(set: &SourceSet, model_jdk_home: Option<&Path>, place: &Relocate) -> SourceSetEntry {
    let leaf = set.leaf.as_ref();
    let own_jdk_home = leaf.and_then(|leaf| {
        leaf.jdk_home.as_deref().filter(|home| leaf.platform != Platform::Jvm || Some(*home) != model_jdk_home)
    });
    let entries = |list: &[Dependency]| list.iter().map(|it| dependency_entry(it, place)).collect();
    SourceSetEntry {
        name: set.name.clone(),
        target: leaf.map(|leaf| leaf.target.clone()),
        platform: leaf.map(|leaf| leaf.platform),
        left_out: leaf.is_some_and(|leaf| leaf.is_left_out),
        jdk_home: own_jdk_home.map(place),
        boot_jar: leaf.and_then(|leaf| leaf.boot_jar.as_deref()).map(place),
        compiler_args: set.compiler_args().to_vec(),
        depends_on: set.depends_on.clone(),
        roots: set.roots.iter().map(|root| place(root)).collect(),
        excluded: set.excluded.iter().map(|path| place(path)).collect(),
        dependencies: entries(&set.dependencies),
        friends: entries(&set.friends),
        withheld: set.withheld.iter().map(|(defect, list)| (*defect, entries(list))).collect(),
    }
}

fn dependency_entry(dependency: &Dependency, place: &Relocate) -> DependencyEntry {
    match dependency.clone() {
        Dependency::Path(path) => DependencyEntry { path: Some(place(&path)), ..Default::default() },
        Dependency::SourceSet { module, source_set } => {
            DependencyEntry { module: Some(module), source_set: Some(source_set), ..Default::default() }
        }
    }
}
