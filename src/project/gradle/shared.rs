//! What the Kotlin plugin passes to a shared source set when the flag is on: its dependencies and its friends.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use rayon::prelude::*;

use super::export::{Artifact, Component, Edge, GradleProject, KotlinSourceSet, PlatformType, Resolution};
use super::lower::{Build, leaf_reference, metadata_reference};
use crate::project::metadata_jar::MetadataJar;
use crate::project::structure::{SharedSet, Structure, Variant};
use crate::project::{Dependency, ProjectError, cache};

/// Every metadata jar of the build, opened once.
pub(super) struct MetadataJars<'e>(BTreeMap<&'e Path, io::Result<Option<MetadataJar>>>);

impl<'e> MetadataJars<'e> {
    pub fn open(projects: &[&'e GradleProject]) -> Result<Self, ProjectError> {
        let klib_cache = cache::folder("klibs")?;
        let files: BTreeSet<&Path> = (projects.iter().flat_map(|project| &project.source_sets))
            .flat_map(|set| set.metadata.iter().flat_map(|resolution| &resolution.artifacts))
            .filter(|artifact| artifact.platform_type.as_deref() == Some("common"))
            .map(|artifact| artifact.file.as_path())
            .collect();
        Ok(Self(files.into_par_iter().map(|file| (file, MetadataJar::open(file, &klib_cache))).collect()))
    }
}

/// One thing that a source set sees.
struct Visible {
    dependency: Dependency,
    /// The `group:name` and source set, if this is a part of a multiplatform library.
    part: Option<(String, String)>,
}

pub(super) struct SharedLists<'e> {
    build: &'e Build<'e>,
    project: &'e GradleProject,
    jars: &'e MetadataJars<'e>,
    /// By source set, with what its parents see too.
    visible: BTreeMap<&'e str, Rc<[Visible]>>,
    /// Why each metadata jar that was needed could not be read.
    pub unreadable: BTreeSet<String>,
}

impl<'e> SharedLists<'e> {
    pub fn new(build: &'e Build<'e>, project: &'e GradleProject, jars: &'e MetadataJars<'e>) -> Self {
        Self { build, project, jars, visible: BTreeMap::new(), unreadable: BTreeSet::new() }
    }

    /// A part that a parent sees is left out. A whole jar is not, which decides whether the compiler reads jars here.
    pub fn dependencies(&mut self, set: &'e KotlinSourceSet) -> Vec<Dependency> {
        let inherited: Vec<_> = self.ancestors(set).into_iter().map(|ancestor| self.visible_in(ancestor)).collect();
        let inherited: BTreeSet<_> = inherited.iter().flat_map(|all| all.iter()).flat_map(|it| &it.part).collect();
        (self.visible_in(set).iter())
            .filter(|visible| visible.part.as_ref().is_none_or(|part| !inherited.contains(part)))
            .map(|visible| visible.dependency.clone())
            .unique()
            .collect()
    }

    /// The main source sets that all of a test source set's compilations see.
    pub fn friends(&self, set: &KotlinSourceSet) -> Vec<Dependency> {
        let project = self.project;
        let seen_by_each = project.compilations_of(&set.name).map(|compilation| {
            project.associates_of(compilation).flat_map(|associate| &associate.all_source_sets).collect_vec()
        });
        let common = seen_by_each.reduce(|common, own| common.into_iter().filter(|name| own.contains(name)).collect());
        (common.unwrap_or_default().into_iter())
            .filter_map(|name| match project.compilations_of(name).exactly_one() {
                Ok(compilation) => Some(leaf_reference(project, compilation)),
                Err(_) => has_klib(project, name).then(|| metadata_reference(project, name)),
            })
            .unique()
            .collect()
    }

    fn ancestors(&self, set: &'e KotlinSourceSet) -> Vec<&'e KotlinSourceSet> {
        let mut found = vec![set];
        let mut next = 0;
        while let Some(child) = found.get(next).copied() {
            for parent in child.depends_on.iter().filter_map(|name| self.project.source_set(name)) {
                if !found.iter().any(|known| known.name == parent.name) {
                    found.push(parent);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    fn visible_in(&mut self, set: &'e KotlinSourceSet) -> Rc<[Visible]> {
        if !self.visible.contains_key(set.name.as_str()) {
            let visible = set.metadata.as_ref().map(|metadata| self.transform(set, metadata)).unwrap_or_default();
            self.visible.insert(&set.name, visible.into());
        }
        self.visible[set.name.as_str()].clone()
    }

    fn transform(&mut self, set: &'e KotlinSourceSet, metadata: &'e Resolution) -> Vec<Visible> {
        let build = self.build;
        let whole = |dependency| Visible { dependency, part: None };
        let classpaths: Vec<_> = self
            .project
            .compilations_of(&set.name)
            .map(|it| (it.classpath.reachable(), &it.classpath.failures))
            .collect();
        let variants_of = |edge: &Edge, component: &Component| -> Vec<Vec<&str>> {
            (classpaths.iter())
                .filter_map(|(reached, failures)| {
                    let variants: Vec<&str> = (reached.iter())
                        .filter(|(other, to)| to.module == component.module || other.requested == edge.requested)
                        .map(|(other, _)| other.variant.as_str())
                        .collect();
                    // A failed resolution is a gap already. Hiding the library as well would invent findings.
                    (!variants.is_empty() || failures.is_empty()).then_some(variants)
                })
                .collect()
        };

        // What is not Kotlin's comes first, whether or not a visible source set asks for it.
        let mut visible: Vec<_> = metadata.plain_files().map(|artifact| whole(build.file(&artifact.file))).collect();
        for (edge, _) in metadata.reachable() {
            let is_java = match build.export.project(&edge.to) {
                Some(project) => project.source_sets.is_empty(),
                None => metadata.artifacts_of(&edge.to).all(|artifact| artifact.platform_type.is_none()),
            };
            if is_java {
                visible.extend(build.content(metadata, edge).into_iter().map(whole));
            }
        }

        metadata.walk(|edge, component| {
            let Some(library) = self.multiplatform_library(metadata, edge) else {
                visible.extend(build.content(metadata, edge).into_iter().map(whole));
                return component.edges.iter().collect();
            };
            let parts = library.structure().visible_sets(&variants_of(edge, component));
            visible.extend(parts.iter().filter_map(|part| {
                let dependency = library.klib(&part.name)?;
                Some(Visible { dependency, part: Some((component.module.clone(), part.name.clone())) })
            }));
            let is_asked_for = |next: &&Edge| {
                let module = metadata.components.get(&next.to).map(|it| &it.module);
                module.is_some_and(|module| parts.iter().any(|part| part.libraries.contains(module)))
            };
            component.edges.iter().filter(is_asked_for).collect()
        });
        visible
    }

    fn multiplatform_library(&mut self, metadata: &'e Resolution, edge: &'e Edge) -> Option<Library<'e>> {
        if let Some(project) = self.build.export.project(&edge.to) {
            let is_metadata = project.multiplatform && edge.variant == "metadataApiElements";
            return is_metadata.then(|| Library::Project(project, structure_of(project)));
        }
        let Artifact { file, .. } = metadata.artifacts_of(&edge.to).exactly_one().ok()?;
        match self.jars.0.get(file.as_path())? {
            Ok(jar) => jar.as_ref().map(Library::Published),
            Err(cause) => {
                self.unreadable.insert(format!("{}: {cause}", file.display()));
                None
            }
        }
    }
}

enum Library<'e> {
    Project(&'e GradleProject, Structure),
    Published(&'e MetadataJar),
}

impl Library<'_> {
    fn structure(&self) -> &Structure {
        match self {
            Self::Project(_, structure) => structure,
            Self::Published(jar) => &jar.structure,
        }
    }

    fn klib(&self, set: &str) -> Option<Dependency> {
        match self {
            Self::Project(project, _) => has_klib(project, set).then(|| metadata_reference(project, set)),
            Self::Published(jar) => jar.klib(set).map(|klib| Dependency::Path(klib.to_owned())),
        }
    }
}

/// The structure that the project would publish.
fn structure_of(project: &GradleProject) -> Structure {
    let published: Vec<_> = project.source_sets.iter().filter(|set| set.has_metadata_compilation).collect();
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
        libraries: (set.metadata.iter())
            .flat_map(|metadata| metadata.edges.iter().filter_map(|edge| metadata.components.get(&edge.to)))
            .map(|component| component.module.clone())
            .collect(),
    });
    Structure { variants: variants.collect(), source_sets: source_sets.collect() }
}

/// A source set shared by JVM and Android targets alone has a metadata compilation, but that is switched off.
fn has_klib(project: &GradleProject, set: &str) -> bool {
    project.source_set(set).is_some_and(|set| set.has_metadata_compilation)
        && !project
            .compilations_of(set)
            .all(|it| matches!(it.platform_type, PlatformType::Jvm | PlatformType::AndroidJvm))
}
