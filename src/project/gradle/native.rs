//! What Native code gets beside its declared dependencies: the distribution's libraries, and cinterop klibs.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::export::{Compilation, Distribution, Generator, GradleProject, KotlinSourceSet};
use crate::project::paths;

/// The libraries, or why they cannot be had.
pub(super) type Klibs = Result<Vec<PathBuf>, String>;

/// Lists each of the distribution's folders once: every compilation of a target asks for the same.
#[derive(Default)]
pub(super) struct Distributions(RefCell<BTreeMap<PathBuf, Vec<PathBuf>>>);

impl Distributions {
    pub fn for_leaf(&self, project: &GradleProject, compilation: &Compilation) -> Klibs {
        let Some(target) = &compilation.konan_target else { return Ok(Vec::new()) };
        let distribution = installed(project)?;
        Ok([vec![standard_library(distribution)], self.platform(distribution, target)?].concat())
    }

    pub fn for_shared_set(&self, project: &GradleProject, set: &KotlinSourceSet) -> Klibs {
        let platform = self.platform_libraries(project, set)?;
        let gets_standard = native_targets(project, &set.name).is_some() && gets_standard_library(project, set);
        let standard = gets_standard.then(|| installed(project).map(standard_library)).transpose()?;
        Ok(standard.into_iter().chain(platform).collect())
    }

    pub fn platform_libraries(&self, project: &GradleProject, set: &KotlinSourceSet) -> Klibs {
        let Some(targets) = native_targets(project, &set.name) else { return Ok(Vec::new()) };
        let distribution = installed(project)?;
        match (&set.commonized_name, targets.first()) {
            (Some(name), _) => self.list(&distribution.commonized.join(name)).ok_or_else(|| {
                let cause = distribution.failure.as_deref().unwrap_or("this host's distribution lacks them");
                format!("the platform libraries of `{}` were not commonized: {cause}", set.name)
            }),
            (None, Some(target)) => self.platform(distribution, target),
            (None, None) => Ok(Vec::new()),
        }
    }

    fn platform(&self, distribution: &Distribution, target: &str) -> Klibs {
        self.list(&distribution.home.join("klib").join("platform").join(target))
            .ok_or_else(|| format!("this host's Kotlin/Native distribution has no platform libraries for {target}"))
    }

    /// `None` if there is no such folder.
    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let mut listed = self.0.borrow_mut();
        folder.is_dir().then(|| listed.entry(folder.to_owned()).or_insert_with(|| klibs_in(folder)).clone())
    }
}

pub(super) fn cinterops(compilation: &Compilation) -> Klibs {
    let klibs = |task: &Generator| match task.outputs.iter().all(|klib| klib.exists()) {
        true if task.is_due() => Err(format!("a cinterop klib may be out of date: {}", task.remedy())),
        true => Ok(task.outputs.clone()),
        false if task.is_idle => {
            Err(format!("a cinterop klib is missing, and `{}` cannot run on this host", task.task))
        }
        false => Err(format!("a cinterop klib is missing: {}", task.remedy())),
    };
    compilation.cinterops.iter().map(klibs).flatten_ok().collect()
}

/// Those of the source set's own compilations, and of the main ones that they see.
pub(super) fn commonized_cinterops(project: &GradleProject, set: &KotlinSourceSet) -> Klibs {
    let mut compilations = project.compilations_of(&set.name).flat_map(|it| project.associates_of(it).chain([it]));
    let Some(name) = &set.commonized_name else { return Ok(Vec::new()) };
    if compilations.all(|compilation| compilation.cinterops.is_empty()) {
        return Ok(Vec::new());
    }
    // The init script turns this on, as the flag does. The Gradle plugin cannot.
    let task = project.cinterop_commonizer.as_ref().ok_or_else(|| {
        format!(
            "the cinterops of `{}` are not commonized: set kotlin.mpp.enableCInteropCommonization=true",
            project.path
        )
    })?;
    let folders = task.outputs.iter().map(|group| group.join(name)).filter(|folder| folder.is_dir()).collect_vec();
    if task.is_due() || folders.is_empty() && !task.is_requested {
        return Err(format!(
            "the cinterops of `{}` in `{}` are not commonized: {}",
            set.name,
            project.path,
            task.remedy()
        ));
    }
    Ok(folders.iter().flat_map(|folder| klibs_in(folder)).collect())
}

fn installed(project: &GradleProject) -> Result<&Distribution, String> {
    let distribution = project.distribution.as_ref().ok_or("Kotlin/Native does not support this host")?;
    match &distribution.failure {
        _ if standard_library(distribution).exists() => Ok(distribution),
        Some(failure) => Err(format!("the Kotlin/Native distribution could not be installed: {failure}")),
        None => Err(format!("there is no Kotlin/Native distribution in {}", distribution.home.display())),
    }
}

fn standard_library(distribution: &Distribution) -> PathBuf {
    distribution.home.join("klib").join("common").join("stdlib")
}

fn klibs_in(folder: &Path) -> Vec<PathBuf> {
    let is_klib = |path: &PathBuf| path.is_dir() || path.extension().is_some_and(|extension| extension == "klib");
    paths::entries(folder).into_iter().filter(is_klib).collect()
}

/// `None` unless all of the source set's compilations are Native.
fn native_targets<'p>(project: &'p GradleProject, set: &'p str) -> Option<BTreeSet<&'p str>> {
    project.compilations_of(set).map(|compilation| compilation.konan_target.as_deref()).collect()
}

/// It goes to the topmost of a compilation's widest Native source sets, or to each if they have but one target.
fn gets_standard_library(project: &GradleProject, set: &KotlinSourceSet) -> bool {
    project.compilations_of(&set.name).any(|compilation| {
        let shared = compilation.all_source_sets.iter().filter(|name| project.compilations_of(name).count() > 1);
        let widest = shared.min_by_key(|name| Reverse(native_targets(project, name).map(|targets| targets.len())));
        widest.and_then(|name| topmost_like(project, compilation, name)).is_none_or(|top| top == set.name)
    })
}

/// Whether it stands for its Native targets, in the plugin's eyes.
pub(super) fn is_topmost(project: &GradleProject, set: &str) -> bool {
    project.compilations_of(set).any(|compilation| topmost_like(project, compilation, set) == Some(set))
}

/// Of the compilation's source sets with the same Native targets. Between unrelated ones, the plugin's order decides.
fn topmost_like<'p>(project: &'p GradleProject, compilation: &'p Compilation, set: &str) -> Option<&'p str> {
    let targets = native_targets(project, set)?;
    let first_alike = |names: &'p [String]| {
        names.iter().map(String::as_str).find(|name| native_targets(project, name).as_ref() == Some(&targets))
    };
    let upwards = |name: &&str| first_alike(&project.source_set(name)?.depends_on);
    std::iter::successors(first_alike(&compilation.all_source_sets), upwards).last()
}
