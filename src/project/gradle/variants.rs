//! Chooses the compilations that get a leaf. Android has one for each variant, all with the same shared code.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::export::{Compilation, Depth, Export, GradleProject, PlatformType};

/// By project, target and name.
pub(super) struct Leaves<'e>(BTreeSet<(&'e str, &'e str, &'e str)>);

impl<'e> Leaves<'e> {
    /// The wanted variant of each project that has it, its tests, and the variants that those resolve elsewhere.
    pub fn choose(export: &'e Export, projects: &[&'e GradleProject], wanted: Option<&str>) -> Result<Self, String> {
        let names = projects.iter().flat_map(|project| variants(project)).map(|it| it.name.as_str());
        let names: BTreeSet<&str> = names.collect();
        match wanted {
            Some(_) if names.is_empty() => {
                return Err("`--variant` is for Android, which no module here targets".into());
            }
            Some(name) if !names.contains(name) => {
                return Err(format!("no module has the variant `{name}`; there are {}", names.iter().join(", ")));
            }
            _ => {}
        }

        let mut leaves = Self(BTreeSet::new());
        for project in projects {
            let others = project.compilations.iter().filter(|it| it.platform_type != PlatformType::AndroidJvm);
            others
                .filter(|it| !is_spared(project, it))
                .for_each(|compilation| leaves.add(export, project, compilation));
            if let Some(variant) = variants(project).find(|it| Some(it.name.as_str()) == wanted) {
                leaves.add(export, project, variant);
            }
        }
        // Dependants come first, since they decide which variant of a library counts.
        let is_library = |project: &GradleProject| {
            let others = projects.iter().filter(|other| other.path != project.path);
            others.flat_map(|other| variants(other)).any(|it| it.classpath.components.contains_key(&project.path))
        };
        for project in projects.iter().sorted_by_cached_key(|project| is_library(project)) {
            let is_debug = |it: &&Compilation| it.name == "debug" || it.name.ends_with("Debug");
            if !variants(project).any(|it| leaves.contains(project, it))
                && let Some(variant) = variants(project).find(is_debug).or_else(|| variants(project).next())
            {
                leaves.add(export, project, variant);
            }
        }
        Ok(leaves)
    }

    pub fn contains(&self, project: &GradleProject, compilation: &Compilation) -> bool {
        self.0.contains(&(&project.path, &compilation.target, &compilation.name))
    }

    fn add(&mut self, export: &'e Export, project: &'e GradleProject, compilation: &'e Compilation) {
        if !self.0.insert((&project.path, &compilation.target, &compilation.name)) {
            return;
        }
        let same_target = project.compilations.iter().filter(|it| it.target == compilation.target);
        let tests = same_target.filter(|it| it.associates.contains(&compilation.name) && !is_spared(project, it));
        for other in tests.chain(project.associates_of(compilation)) {
            self.add(export, project, other);
        }
        for (edge, _) in compilation.classpath.reachable() {
            if let Some((library, variant)) = export.producer(edge) {
                self.add(export, library, variant);
            }
        }
    }
}

fn variants(project: &GradleProject) -> impl Iterator<Item = &Compilation> {
    project.compilations.iter().filter(|it| it.platform_type == PlatformType::AndroidJvm && it.associates.is_empty())
}

/// A lean export passes over tests, and other compilations beside the main one, that have no code.
fn is_spared(project: &GradleProject, compilation: &Compilation) -> bool {
    compilation.depth == Depth::Names
        && (!compilation.associates.is_empty() || project.multiplatform && compilation.name != "main")
}
