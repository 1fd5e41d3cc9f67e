//! Unchecked entries and advisories.

use super::{first_of, fixed, sentences, spelt};
use crate::finding::{BaselineEntry, Hindrance, Lack, Obstacle, OtherVersion, PluginLapse, Remark, Unaffected, Why};
use crate::kotlin::{Rule, Version};
use crate::report::counted;

sentences!(Hindrance {
    Self::Given(text) => ("{text}"),
    Self::NoKotlinFile => ("no source root of the model has a Kotlin file"),
    Self::NoSuchArtifact { path } => ("{path} does not exist"),
    Self::DamagedArtifact { path, cause } => ("cannot read {path}: {cause}"),
    Self::NoJdk => ("neither a JDK nor an Android API jar is known; set JAVA_HOME or `bootJar`"),
    Self::NoStandardLibrary { set } => ("the dependencies of {set} lack the Kotlin standard library"),
    Self::Panicked => ("kmp-sepcheck failed on this file"),
    Self::Undecided { name, why } => ("`{name}` could change, but {why}"),
    Self::DeclarationUnread { name } => ("`{name}` could change, but a file that may declare it was not read"),
    Self::LowCoverage { set, unresolved, references } => (
        "{unresolved} of the {references} references in {set} were not resolved"
    ),
    Self::UnknownPreRelease(compiler) => ("Kotlin {compiler} is a pre-release, whose rules for the flag are not known"),
    Self::UnmodelledArgument(argument) => ("`{argument}` switches on a part of the language that is not modelled"),
    Self::UnknownPlugin(id) => ("the compiler plugin `{id}` is not modelled, so what it declares or checks is not seen"),
    Self::OtherRulesForTests(compiler) => (
        "Kotlin {compiler} has other rules for what shared tests see of main code, which are not modelled"
    ),
    Self::PluginMayFail(defect, plugin) => (
        "with the flag, {}; {}",
        PluginLapse { defect: *defect, plugin: *plugin, set: String::new(), is_bare: false },
        fixed(defect.rule())
    ),
});

// Each follows a number of lines.
sentences!(Lack {
    Self::Libraries(names) if names.is_empty() => ("for want of a dependency"),
    Self::Libraries(names) => ("for want of {}", first_of(names)),
    Self::Jdk => ("for want of a JDK or an Android API jar"),
    Self::StandardLibrary => ("for want of the standard library"),
    Self::Syntax => ("because of a syntax error"),
    Self::Meaning => ("because of a reference that was not resolved"),
    Self::Result => ("because of an internal error"),
});

sentences!(Why {
    Self::Unknown(obstacle) => ("{obstacle}"),
    Self::FailsBothWays(error) => ("it fails under both schemes: {error}"),
    Self::UnsureError(error) => ("its line is not fully resolved today, and with the flag {error}"),
    Self::Suspected(error) => ("with the flag it may be that {error}, and that is not modelled"),
    Self::NoCallee => ("no callee fits it"),
    Self::NoCounterpart => ("it was resolved under one scheme only"),
    Self::UnknownSignature => ("a type in its callee's signature is not known"),
    Self::UnknownType(obstacle) => ("its type is not known: {obstacle}"),
    Self::LacksLibrary => ("it may depend on a library that is missing"),
    Self::VariableWarnings => ("whether `-Wextra` then warns about the variables around it is not modelled"),
    Self::PluginAnnotation => ("a compiler plugin may act on the annotation that it stands for, and that is not modelled"),
    Self::MatchedAnnotation => ("whether it still matches the annotations of the related declaration is not modelled"),
    Self::OtherVersion(class) => (
        "shared code and the target get different versions of `{class}`, and not every check of those is modelled"
    ),
    Self::PairingOrder(class) => (
        "whether the compiler crashes on `{class}` depends on the order of its lookups; {}",
        fixed(Rule::FailsOnRepeatedSupertypes)
    ),
    Self::HidesPairs => ("it was not resolved, and may lead to a Java class that the compiler cannot pair"),
    Self::TailCall => ("whether it is then a tail call, as `tailrec` needs, is not modelled"),
});

sentences!(Obstacle {
    Self::Error => ("it depends on code that fails under both schemes"),
    Self::MissingClass => ("a class that it needs is not among the dependencies"),
    Self::Recursion => ("a type that it needs depends on itself"),
    Self::NotInferred => ("a type that it needs was not inferred"),
    Self::Unsupported => ("it uses a language feature that is not modelled"),
});

sentences!(Remark {
    Self::Given(text) => ("{text}"),
    Self::NoMetadataKlib { library, is_disabled } => (
        "{library} has no metadata klib, so with the flag shared code sees nothing of it; {}",
        way_to_metadata(*is_disabled)
    ),
    Self::Cinterop => (
        "the flag turns on cinterop commonization, and shared code then sees only the C declarations that all its \
         targets have in the same form; see KT-88178 and KT-41509"
    ),
    Self::AndroidLimits => (
        "classes that the Android plugin generates, such as R and BuildConfig, are not read; the export is tested \
         with that plugin, but has not been run against a real Android SDK"
    ),
    Self::MissingRoot(path) => ("the source root {path} does not exist, and counts as empty"),
    Self::NewerCompiler(compiler) => (
        "Kotlin {compiler} has not been measured, so this is what {} does",
        Version::REFERENCE
    ),
    Self::NewerMetadata { version } => (
        "its metadata version {version} is newer than this reader, so declarations may be misread"
    ),
    Self::UnusedAcceptance(cause) => ("the configuration accepts `{cause}`, which this run did not find"),
    Self::Stale { entry, is_gone, targets } => (
        "{entry} {}; --update-baseline records that",
        shrinkage(entry, *is_gone, targets)
    ),
});

sentences!(BaselineEntry {
    Self::Finding { code, path, enclosing, symbols } if enclosing.is_empty() => (
        "{} in {path} ({symbols})",
        code.name()
    ),
    Self::Finding { code, path, enclosing, symbols } => (
        "{} in `{}` of {path} ({symbols})",
        code.name(),
        spelt(enclosing)
    ),
    Self::Unchecked { code, target: Some(target), subject } => ("{code} on {target} ({subject})"),
    Self::Unchecked { code, target: None, subject } => ("{code} ({subject})"),
});

sentences!(OtherVersion {
    Self { version, added: 0, remaining: 0, is_complete, .. } => (
        "With Kotlin {version}, no compile error is predicted{}",
        if *is_complete { ": the flag works on that version" } else { " in what could be checked" }
    ),
    Self { version, ended: 0, remaining: 0, modules, .. } => (
        "With Kotlin {version}, the flag fails {}; run with --kotlin-version {version} before you upgrade",
        first_modules(modules)
    ),
    Self { version, added: 0, ended, remaining, .. } => (
        "With Kotlin {version}, {ended} of the {} causes of errors {} gone",
        ended + remaining,
        if *ended == 1 { "is" } else { "are" }
    ),
    Self { version, added, ended, modules, .. } => (
        "With Kotlin {version}, the build fails too, with {} fewer and {added} more, in {}; --kotlin-version {version} \
         shows why",
        counted(*ended, "cause"),
        first_modules(modules)
    ),
});

sentences!(Unaffected {
    Self::NotSelected => ("not named by --module"),
    Self::NoChosenTarget => ("no target of it is named by --target"),
    Self::NotMultiplatform => ("not multiplatform"),
    Self::InIncludedBuild => ("in an included build, which has its own gradle.properties"),
    Self::Given(text) => ("{text}"),
});

fn first_modules(paths: &[String]) -> String {
    first_of(&Vec::from_iter(paths.iter().map(|path| if path == ":" { "the root module" } else { path })))
}

fn way_to_metadata(is_disabled: bool) -> &'static str {
    match is_disabled {
        true => "enable the task that compiles its metadata",
        false => "its author must build it with a current Kotlin, for two targets that are not both JVM or Android",
    }
}

fn shrinkage(entry: &BaselineEntry, is_gone: bool, targets: &[String]) -> String {
    match (entry, is_gone) {
        (BaselineEntry::Finding { .. }, true) => format!("is gone on {}", targets.join(", ")),
        (BaselineEntry::Finding { .. }, false) => format!("has fewer sites on {}", targets.join(", ")),
        (BaselineEntry::Unchecked { .. }, true) => "is gone".to_owned(),
        (BaselineEntry::Unchecked { .. }, false) => "has fewer entries".to_owned(),
    }
}
