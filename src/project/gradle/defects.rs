//! Finds the shapes of a build that older Kotlin plugins get wrong, whichever version the build has.

use std::collections::{BTreeMap, BTreeSet};

use super::export::{Export, GradleProject, KotlinSourceSet, PlatformType};
use super::native::{self, Distributions};
use crate::project::{Dependency, PluginDefect};

pub(super) fn of_module(export: &Export, project: &GradleProject) -> BTreeSet<PluginDefect> {
    let has_cinterop = |set: &KotlinSourceSet| project.compilations_of(&set.name).any(|it| !it.cinterops.is_empty());
    let uses_commonized_cinterop =
        || project.shared_sets().any(|set| set.commonized_name.is_some() && has_cinterop(set) && set.sources.exist());
    let shapes = [
        (PluginDefect::PlainAndroidModule, uses_plain_android_module(export, project)),
        (PluginDefect::ConfigurationCache, project.uses_configuration_cache && uses_commonized_cinterop()),
    ];
    shapes.into_iter().filter(|(_, is_met)| project.multiplatform && *is_met).map(|(defect, _)| defect).collect()
}

pub(super) fn withheld(
    project: &GradleProject,
    set: &KotlinSourceSet,
    dependencies: &[Dependency],
    distributions: &Distributions,
) -> BTreeMap<PluginDefect, Vec<Dependency>> {
    if project.compilations_of(&set.name).count() == 1 {
        return [(PluginDefect::SingleCompilation, dependencies.to_vec())].into();
    }
    let listed = |klibs: native::Klibs| Vec::from_iter(klibs.into_iter().flatten().map(Dependency::Path));
    let platform = || listed(distributions.platform_libraries(project, set));
    let cinterops = listed(native::commonized_cinterops(project, set));
    let has_same_libraries = |other: &KotlinSourceSet| {
        other.commonized_name == set.commonized_name && native::is_topmost(project, &other.name)
    };
    let native = match set.metadata_compilation {
        None => [platform(), cinterops.clone()].concat(),
        Some(_) if project.ancestors(set).into_iter().chain([set]).any(has_same_libraries) => Vec::new(),
        Some(_) => platform(),
    };
    let lists = [(PluginDefect::NativeLibraries, native), (PluginDefect::OwnCinterops, cinterops)];
    lists.into_iter().filter(|(_, list)| !list.is_empty()).collect()
}

/// Whether an `androidTarget()` depends on an Android module that is not multiplatform.
fn uses_plain_android_module(export: &Export, project: &GradleProject) -> bool {
    let variants = project
        .compilations
        .iter()
        .filter(|it| it.own_source_sets.len() > 1 && it.platform_type == PlatformType::AndroidJvm);
    let mut modules = variants.flat_map(|it| it.classpath.components.keys()).filter_map(|id| export.project(id));
    modules.any(|module| module.android.is_some() && !module.multiplatform)
}
