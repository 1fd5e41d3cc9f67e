//! What a module's shape and plugin version say, whatever its code is.

use super::export::{Compilation, Export, GradleProject, KotlinSourceSet, PlatformType};
use crate::diagnostic::AdvisoryCode;
use crate::finding::Advisory;
use crate::kotlin::{Rule, Version};

/// A defect that the flag brings out in modules of some shape. The numbers are from Kotlin's change log.
struct Defect {
    shape: fn(&Export, &GradleProject) -> bool,
    fixed_in: Version,
    effect: &'static str,
}

const BETA1: Version = Version::release(2, 5, 0).beta(1);
const BETA2: Version = Version::release(2, 5, 0).beta(2);

const DEFECTS: [Defect; 9] = [
    Defect {
        shape: uses_android_library,
        fixed_in: BETA1,
        effect: "Gradle cannot choose a variant of a plain Android module that `androidMain` depends on",
    },
    Defect {
        shape: |_, project| project.uses_configuration_cache,
        fixed_in: BETA1,
        effect: "the build may fail with the configuration cache (KT-88192)",
    },
    Defect {
        shape: |_, project| has_set(project, |set, all| !is_standard(&set.name) && all.iter().all(|it| is_apple(it))),
        fixed_in: BETA1,
        effect: "a custom source set for Apple targets may not compile (KT-82417)",
    },
    Defect {
        shape: |_, project| has_set(project, |_, all| all.iter().all(|it| is_test(it))),
        fixed_in: BETA1,
        effect: "a class in shared tests may not inherit the internal members of main code (KT-88721)",
    },
    Defect {
        shape: |_, project| has_set(project, |set, all| !set.depends_on.is_empty() && all.iter().all(|it| is_test(it))),
        fixed_in: BETA2,
        effect: "an intermediate test source set may cause a false EXPECT_ACTUAL_IR_MISMATCH (KT-89391)",
    },
    Defect {
        shape: |_, project| has_set(project, |_, all| matches!(all, [only] if is_jvm(only) && is_test(only))),
        fixed_in: BETA2,
        effect: "shared tests of a single JVM target cannot use its platform source set (KT-89800)",
    },
    Defect {
        shape: |_, project| has_set(project, |_, all| matches!(all, [only] if is_jvm(only))),
        fixed_in: BETA2,
        effect: "a Java field in shared code of one JVM target causes a false EXPECT_ACTUAL_IR_MISMATCH (KT-89762)",
    },
    Defect {
        shape: |_, project| {
            let is_web = |it: &&Compilation| matches!(it.platform_type, PlatformType::Js | PlatformType::Wasm);
            has_set(project, |_, all| all.len() > 1 && all.iter().all(is_web))
        },
        fixed_in: BETA2,
        effect: "an external class that extends JsAny is rejected in shared web code (KT-89770)",
    },
    Defect {
        shape: |_, project| hides_a_library(project),
        fixed_in: BETA2,
        effect: "the compiler may crash on a class whose supertype is in an `implementation` dependency (KT-89769)",
    },
];

/// `opaque` names the multiplatform libraries of which shared code sees no klib.
pub(super) fn of(export: &Export, project: &GradleProject, opaque: impl IntoIterator<Item = String>) -> Vec<Advisory> {
    let advisory = |code, library, message| Advisory { code, module: project.path.clone(), library, message };
    let mut advisories = Vec::from_iter(opaque.into_iter().map(|library| {
        let message = format!(
            "{library} has no metadata klib, so with the flag shared code sees nothing of it; its author must build \
             it with a current Kotlin, for two targets that are not both JVM or Android"
        );
        advisory(AdvisoryCode::NoMetadataKlib, Some(library), message)
    }));
    if project.compilations.iter().any(|compilation| !compilation.cinterops.is_empty()) {
        let message = "the flag turns on cinterop commonization, and shared code then sees only the C declarations \
                       that all its targets have in the same form; see KT-88178 and KT-41509";
        advisories.push(advisory(AdvisoryCode::Cinterop, None, message.to_owned()));
    }
    // A build without the flag has to upgrade first, and so gets the fixes.
    let defects = DEFECTS.iter().filter(|it| project.plugin_is_in(Rule::Flag.versions().start..it.fixed_in));
    advisories.extend(defects.filter(|defect| (defect.shape)(export, project)).map(
        |Defect { fixed_in, effect, .. }| {
            advisory(
                AdvisoryCode::KnownCompilerDefect,
                None,
                format!("with the flag, {effect}; fixed in Kotlin {fixed_in}"),
            )
        },
    ));
    advisories
}

/// One for the whole build, if it has an Android target.
pub(super) fn android_limits(projects: &[&GradleProject]) -> Option<Advisory> {
    let project = projects.iter().find(|project| project.is_affected() && project.android.is_some())?;
    let message = "classes that the Android plugin generates, such as R and BuildConfig, are not read; the export is \
                   tested with that plugin, but has not been run against a real Android SDK";
    Some(Advisory {
        code: AdvisoryCode::AndroidLimits,
        module: project.path.clone(),
        library: None,
        message: message.into(),
    })
}

/// Whether a shared source set with code, and its compilations, pass the test.
fn has_set(project: &GradleProject, test: impl Fn(&KotlinSourceSet, &[&Compilation]) -> bool) -> bool {
    project
        .shared_sets()
        .any(|set| set.sources.exist() && test(set, &Vec::from_iter(project.compilations_of(&set.name))))
}

/// Whether shared code depends, through another module, on a module that one of its compilations does not get.
fn hides_a_library(project: &GradleProject) -> bool {
    project.shared_sets().filter(|set| set.sources.exist()).any(|set| {
        let classpaths = Vec::from_iter(project.compilations_of(&set.name).map(|it| &it.classpath));
        let mut modules = set.metadata.iter().flat_map(|it| &it.components).filter(|(_, component)| component.project);
        modules.any(|(id, _)| classpaths.iter().any(|classpath| !classpath.components.contains_key(id)))
    })
}

/// Whether an `androidTarget()` depends on an Android module that is not multiplatform.
fn uses_android_library(export: &Export, project: &GradleProject) -> bool {
    let variants = project
        .compilations
        .iter()
        .filter(|it| it.own_source_sets.len() > 1 && it.platform_type == PlatformType::AndroidJvm);
    let mut modules = variants.flat_map(|it| it.classpath.components.keys()).filter_map(|id| export.project(id));
    modules.any(|module| module.android.is_some() && !module.multiplatform)
}

/// Whether the default hierarchy has this Apple source set.
fn is_standard(name: &str) -> bool {
    let group = name.trim_end_matches("Main").trim_end_matches("Test");
    ["common", "native", "apple", "ios", "macos", "tvos", "watchos"].contains(&group)
}

fn is_apple(compilation: &Compilation) -> bool {
    compilation
        .konan_target
        .as_ref()
        .is_some_and(|target| target.split('_').next().is_some_and(|it| it.ends_with("os")))
}

fn is_jvm(compilation: &Compilation) -> bool {
    compilation.platform_type == PlatformType::Jvm
}

fn is_test(compilation: &Compilation) -> bool {
    !compilation.associates.is_empty()
}
