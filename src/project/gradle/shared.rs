//! What the Kotlin plugin passes to a shared source set when the flag is on: its dependencies and its friends.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use rayon::prelude::*;

use super::export::{Component, Depth, Edge, GradleProject, KotlinSourceSet, Resolution};
use super::lower::{Build, Listed, leaf_reference, metadata_reference};
use super::native;
use crate::project::metadata_jar::MetadataJar;
use crate::project::structure::{SharedSet, Structure, Variant};
use crate::project::{Dependency, ProjectError, cache};

const METADATA_VARIANT: &str = "metadataApiElements";

/// Every metadata jar of the build, opened once.
pub(super) struct MetadataJars<'e>(BTreeMap<&'e Path, io::Result<MetadataJar>>);

impl<'e> MetadataJars<'e> {
    pub fn open(projects: &[&'e GradleProject]) -> Result<Self, ProjectError> {
        let klib_cache = cache::folder("klibs")?;
        let sets = || projects.iter().flat_map(|project| &project.source_sets);
        let of_type = |resolution: &'e Option<Resolution>, platform_type| {
            let artifacts = resolution.iter().flat_map(|resolution| &resolution.artifacts);
            artifacts.filter(move |artifact| artifact.platform_type.as_deref() == Some(platform_type))
        };
        let files: BTreeSet<&Path> = sets()
            .flat_map(|set| of_type(&set.metadata, "common").chain(of_type(&set.host_metadata, "native")))
            .map(|artifact| artifact.file.as_path())
            .collect();
        Ok(Self(files.into_par_iter().map(|file| (file, MetadataJar::open(file, &klib_cache))).collect()))
    }

    pub fn klibs_in(&self, file: &Path) -> impl Iterator<Item = &Path> {
        self.0.get(file).into_iter().flatten().flat_map(MetadataJar::klibs)
    }

    /// `None` unless the component is a single metadata jar.
    fn of(&self, resolution: &Resolution, component: &str) -> Option<Result<&MetadataJar, String>> {
        let file = &resolution.artifacts_of(component).exactly_one().ok()?.file;
        Some(self.0.get(file.as_path())?.as_ref().map_err(|cause| format!("{}: {cause}", file.display())))
    }
}

/// What a source set sees of its declared dependencies, with what its parents see too.
#[derive(Default)]
struct Visible {
    /// Each with its `group:name` and source set, if it is a part of a multiplatform library.
    libraries: Vec<(Dependency, Option<(String, String)>)>,
    cinterops: Listed,
    /// Why something that it should see cannot be had.
    missing: Vec<String>,
    /// The multiplatform libraries that have no klib to see.
    opaque: Vec<String>,
}

pub(super) struct SharedLists<'e> {
    build: &'e Build<'e>,
    project: &'e GradleProject,
    jars: &'e MetadataJars<'e>,
    visible: BTreeMap<&'e str, Rc<Visible>>,
}

impl<'e> SharedLists<'e> {
    pub fn new(build: &'e Build<'e>, project: &'e GradleProject, jars: &'e MetadataJars<'e>) -> Self {
        Self { build, project, jars, visible: BTreeMap::new() }
    }

    /// A part that a parent sees is left out. A whole jar is not.
    pub fn dependencies(&mut self, set: &'e KotlinSourceSet) -> Listed {
        let above: Vec<_> = self.project.ancestors(set).into_iter().map(|it| self.visible_in(it)).collect();
        let inherited: BTreeSet<_> = above.iter().flat_map(|it| &it.libraries).flat_map(|(_, part)| part).collect();
        let visible = self.visible_in(set);
        let own = visible.libraries.iter().filter(|(_, part)| part.as_ref().is_none_or(|it| !inherited.contains(it)));

        let mut listed = Listed::default();
        listed.add(self.build.distributions.for_shared_set(self.project, set));
        listed.add(native::commonized_cinterops(self.project, set));
        listed.found.extend(own.map(|(dependency, _)| dependency).chain(&visible.cinterops.found).cloned());
        let failures = set.metadata.iter().flat_map(|metadata| &metadata.failures);
        listed.missing.extend(failures.chain(&visible.missing).chain(&visible.cinterops.missing).cloned());
        listed
    }

    pub fn opaque_libraries(&mut self, set: &'e KotlinSourceSet) -> Vec<String> {
        self.visible_in(set).opaque.clone()
    }

    /// The main source sets that all of a test source set's compilations see, less those that its parents get.
    pub fn friends(&self, set: &'e KotlinSourceSet) -> Vec<Dependency> {
        let project = self.project;
        let seen_by = |set: &'e str| {
            let by_each = project.compilations_of(set).map(|compilation| {
                project.associates_of(compilation).flat_map(|associate| &associate.all_source_sets).collect_vec()
            });
            by_each.reduce(|all, own| all.into_iter().filter(|name| own.contains(name)).collect()).unwrap_or_default()
        };
        let mut seen = seen_by(&set.name);
        let inherited = set.depends_on.iter().flat_map(|parent| seen_by(parent)).collect_vec();
        seen.retain(|name| !inherited.contains(name));
        (seen.into_iter())
            .filter_map(|name| match project.compilations_of(name).exactly_one() {
                Ok(compilation) => Some(leaf_reference(project, compilation)),
                Err(_) => has_klib(project, name).then(|| metadata_reference(project, name)),
            })
            .unique()
            .collect()
    }

    fn visible_in(&mut self, set: &'e KotlinSourceSet) -> Rc<Visible> {
        if !self.visible.contains_key(set.name.as_str()) {
            let visible = set.metadata.as_ref().map(|metadata| self.transform(set, metadata)).unwrap_or_default();
            self.visible.insert(&set.name, visible.into());
        }
        self.visible[set.name.as_str()].clone()
    }

    fn transform(&self, set: &'e KotlinSourceSet, metadata: &'e Resolution) -> Visible {
        let build = self.build;
        let whole = |dependency| (dependency, None);
        let compilations = self.project.compilations_of(&set.name).filter(|it| it.depth != Depth::Names);
        let classpaths = compilations.map(|it| (it, it.classpath.reachable())).collect_vec();
        let variants_of = |edge: &Edge, component: &Component, missing: &mut Vec<String>| -> Vec<Vec<&str>> {
            let mut by_compilation = Vec::new();
            for (compilation, reached) in &classpaths {
                let variants: Vec<&str> = (reached.iter())
                    .filter(|(other, to)| to.module == component.module || other.requested == edge.requested)
                    .map(|(other, _)| other.variant.as_str())
                    // Under lenient resolution, a target that the library lacks falls back on its metadata.
                    .filter(|variant| *variant != METADATA_VARIANT)
                    .collect();
                // A failed resolution is a gap, and hiding the library as well would invent findings.
                if !variants.is_empty() || !compilation.classpath.is_cut_short() {
                    by_compilation.push(variants);
                } else if !compilation.is_whole() {
                    let (library, target) = (&component.module, &compilation.target);
                    missing.push(format!(
                        "what `{}` sees of {library} depends on `{target}`, for which Gradle could not resolve it",
                        set.name
                    ));
                }
            }
            by_compilation
        };

        // What is not Kotlin's comes first, whether or not a visible source set asks for it.
        let mut visible = Visible::default();
        visible.libraries.extend(metadata.plain_files().map(|artifact| whole(build.file(&artifact.file))));
        for (edge, _) in metadata.reachable() {
            let is_java = match build.export.project(&edge.to) {
                Some(project) => project.source_sets.is_empty(),
                None => metadata.artifacts_of(&edge.to).all(|artifact| artifact.platform_type.is_none()),
            };
            if is_java {
                visible.libraries.extend(build.content(metadata, edge).into_iter().map(whole));
            }
        }

        metadata.walk(|edge, component| {
            let Some(library) = self.multiplatform_library(metadata, edge, &mut visible) else {
                visible.libraries.extend(build.content(metadata, edge).into_iter().map(whole));
                return component.edges.iter().collect();
            };
            let parts = library.structure().visible_sets(&variants_of(edge, component, &mut visible.missing));
            for part in &parts {
                match self.klib(set, &library, component, part) {
                    Ok(klib) => {
                        visible
                            .libraries
                            .extend(klib.map(|it| (it, Some((component.module.clone(), part.name.clone())))));
                    }
                    Err(reason) => visible.missing.push(reason),
                }
            }
            if let Some(part) = library.structure().cinterop_provider(&parts).filter(|_| set.commonized_name.is_some())
            {
                visible.cinterops.add(self.cinterops(set, &library, component, part));
            }
            if !library.has_klibs() {
                visible.opaque.push(edge.to.clone());
            }
            let is_asked_for = |next: &&Edge| {
                let module = metadata.components.get(&next.to).map(|it| &it.module);
                module.is_some_and(|module| parts.iter().any(|part| part.libraries.contains(module)))
            };
            component.edges.iter().filter(is_asked_for).collect()
        });
        visible
    }

    fn multiplatform_library(&self, metadata: &Resolution, edge: &Edge, visible: &mut Visible) -> Option<Library<'e>> {
        if let Some(project) = self.build.export.project(&edge.to) {
            let is_metadata = project.multiplatform && edge.variant == METADATA_VARIANT;
            return is_metadata.then(|| Library::Project(project, structure_of(project)));
        }
        let jar = self.jars.of(metadata, &edge.to)?.map_err(|reason| visible.missing.push(reason)).ok()?;
        if jar.structure.is_none() {
            visible.opaque.push(edge.to.clone());
        }
        Some(Library::Published(jar, jar.structure.as_ref()?))
    }

    fn klib(
        &self,
        set: &KotlinSourceSet,
        library: &Library<'e>,
        component: &Component,
        part: &SharedSet,
    ) -> Result<Option<Dependency>, String> {
        Ok(match library {
            Library::Project(project, _) => {
                has_klib(project, &part.name).then(|| metadata_reference(project, &part.name))
            }
            Library::Published(jar, _) => {
                self.jar_with(set, jar, component, part)?.klib(&part.name).map(|klib| Dependency::Path(klib.to_owned()))
            }
        })
    }

    fn cinterops(
        &self,
        set: &KotlinSourceSet,
        library: &Library<'e>,
        component: &Component,
        part: &SharedSet,
    ) -> native::Klibs {
        match library {
            Library::Project(project, _) => project
                .source_set(&part.name)
                .map_or(Ok(Vec::new()), |part| native::commonized_cinterops(project, part)),
            Library::Published(jar, _) => {
                Ok(self.jar_with(set, jar, component, part)?.cinterops(&part.name).map(Path::to_owned).collect())
            }
        }
    }

    /// The library's own jar, or for a host-specific part that of one of its targets. The plugin passes over a missing
    /// one in silence, but on a Mac it would be there.
    fn jar_with(
        &self,
        set: &KotlinSourceSet,
        own: &'e MetadataJar,
        library: &Component,
        part: &SharedSet,
    ) -> Result<&'e MetadataJar, String> {
        let Some(host) = set.host_metadata.as_ref().filter(|_| part.is_host_specific()) else { return Ok(own) };
        let roots = host.components.values().filter(|component| component.module == library.module);
        match roots.flat_map(|root| &root.edges).find_map(|edge| self.jars.of(host, &edge.to)) {
            Some(jar) => jar,
            None => match host.failures.iter().find(|failure| failure.contains(&library.module)) {
                Some(failure) => Err(failure.clone()),
                None => Ok(own),
            },
        }
    }
}

enum Library<'e> {
    Project(&'e GradleProject, Structure),
    Published(&'e MetadataJar, &'e Structure),
}

impl Library<'_> {
    fn structure(&self) -> &Structure {
        match self {
            Self::Project(_, structure) => structure,
            Self::Published(_, structure) => structure,
        }
    }

    fn has_klibs(&self) -> bool {
        match self {
            Self::Project(project, _) => project.source_sets.iter().any(|set| has_klib(project, &set.name)),
            Self::Published(jar, structure) => {
                jar.klibs().next().is_some() || structure.source_sets.iter().any(SharedSet::is_host_specific)
            }
        }
    }
}

/// The structure that the project would publish.
fn structure_of(project: &GradleProject) -> Structure {
    let published: Vec<_> = project.source_sets.iter().filter(|set| set.metadata_compilation.is_some()).collect();
    let is_published = |name: &&String| published.iter().any(|set| set.name == **name);
    let variants = project.compilations.iter().flat_map(|compilation| {
        compilation.variants.iter().map(|name| Variant {
            name: name.clone(),
            source_sets: compilation.all_source_sets.iter().filter(is_published).cloned().collect(),
        })
    });
    let source_sets = published.iter().map(|set| SharedSet {
        name: set.name.clone(),
        depends_on: set.depends_on.clone(),
        host_specific: None,
        libraries: (set.metadata.iter())
            .flat_map(|metadata| metadata.edges.iter().filter_map(|edge| metadata.components.get(&edge.to)))
            .map(|component| component.module.clone())
            .collect(),
    });
    Structure { variants: variants.collect(), source_sets: source_sets.collect() }
}

fn has_klib(project: &GradleProject, set: &str) -> bool {
    project.source_set(set).and_then(KotlinSourceSet::klib_compilation).is_some()
}
