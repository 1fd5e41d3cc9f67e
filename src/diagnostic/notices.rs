//! The codes of unchecked entries and advisories, with what `explain` prints. A test holds the manual's tables to it.

use serde::{Deserialize, Serialize};

pub struct Notice {
    /// Each with what to do about it.
    pub causes: &'static [(&'static str, &'static str)],
    pub example: &'static str,
}

macro_rules! codes {
    (
        $(#[$doc:meta])* $name:ident:
        $($variant:ident { $(cause: $cause:literal, remedy: $remedy:literal,)+ example: $example:literal, })*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(strum::AsRefStr, strum::Display, strum::EnumIter)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name {
            $($variant,)*
            /// A model file may bring codes of its own.
            #[serde(untagged)]
            #[strum(transparent)]
            Other(String),
        }

        impl $name {
            pub fn notice(&self) -> Option<Notice> {
                match self {
                    $(Self::$variant => Some(Notice { causes: &[$(($cause, $remedy)),+], example: $example }),)*
                    Self::Other(_) => None,
                }
            }
        }
    };
}

codes! {
    /// Why a change could be hidden.
    UncheckedCode:
    CompilerVersion {
        cause: "The compiler is older than 2.3, and with the flag hides main code's internal classes and members from shared tests; or it is a pre-release whose rules are not known",
        remedy: "Upgrade Kotlin before turning the flag on",
        example: "A module with a `commonTest`, on Kotlin 2.2.21",
    }
    CompilerArgument {
        cause: "A compiler argument switches on a part of the language that is not modelled",
        remedy: "Run `kmp-sepcheck verify` on the module",
        example: "A module with `-Xcollection-literals`",
    }
    GeneratedRoot {
        cause: "A generated source folder is missing or may be out of date, because its task failed, does not run unasked, or reads sources that have changed since",
        remedy: "Do what the entry says: pass `--generate`, mend the task, or export the model again",
        example: "A fresh clone, in which KSP has never run",
    }
    IncompleteExport {
        cause: "Gradle could not give a source folder, the toolchain's JDK or a source set's dependencies; or only some targets compile a shared file; or a metadata compilation needs one that is disabled",
        remedy: "See the reason in the entry",
        example: "The build asks for `jvmToolchain(8)`, and Gradle finds no JDK 8",
    }
    InternalError {
        cause: "kmp-sepcheck failed on this file",
        remedy: "Report it with the file",
        example: "The resolver panics on one file; the other files are still checked",
    }
    LowCoverage {
        cause: "Under 98% of a source set's references resolved. It stands for those of them that show no sign of a change",
        remedy: "See `--show-unknown`; generated code is the usual cause",
        example: "Most of `commonMain` uses database classes that are not generated yet",
    }
    MissingArtifact {
        cause: "A dependency's file does not exist",
        remedy: "Let Gradle download it, or correct the model",
        cause: "Gradle could not give a dependency, the Native distribution, a cinterop klib or the Android API",
        remedy: "See Gradle's reason in the entry",
        example: "Gradle runs with `--offline`, and a dependency's JS klib was never downloaded",
    }
    MissingTarget {
        cause: "In a model file, no leaf depends on a shared source set that has sources",
        remedy: "Add the leaves that compile it",
        example: "A model file lists `nativeMain` with sources, and no Native leaf",
    }
    NoSources {
        cause: "No source root has a Kotlin file",
        remedy: "Correct the model's `roots`",
        example: "Every `roots` entry of a model is misspelt",
    }
    PluginVersion {
        cause: "The plugin is older than 2.0, or has a defect that the build may meet",
        remedy: "Upgrade Kotlin before turning the flag on",
        example: "The build applies the Kotlin plugin 1.9.21",
    }
    StaleModel {
        cause: "A build input differs from when the model was exported, or only Gradle could tell whether it does",
        remedy: "Export the model again, or check without a kept model",
        example: "A dependency was added after `model --bundle` ran on another machine",
    }
    SyntaxError {
        cause: "A source file does not parse, or exceeds a limit",
        remedy: "Correct the file",
        example: "A merge left `<<<<<<< HEAD` in a file of `commonMain`",
    }
    UnknownPlugin {
        cause: "The module has a compiler plugin that is not Kotlin's own. It sees other declarations with the flag, and may fail on any of them",
        remedy: "Run `kmp-sepcheck verify` on the module, and accept the entry if that passes",
        example: "A module with a plugin for dependency injection",
    }
    UnknownReference {
        cause: "A reference was not resolved, and may mean something else with the flag; or a check that could fail there is not modelled",
        remedy: "Compare that line by hand, or generate the missing code",
        example: "`describe(BuildConfig.NAME)`, where `BuildConfig` is not generated yet and `describe` has a JVM-only overload",
    }
    UnreadableArtifact {
        cause: "A dependency's file is truncated or malformed",
        remedy: "Delete it and download it again",
        example: "An interrupted download left half of a jar",
    }
    UnreadableFile {
        cause: "A source file or folder cannot be read",
        remedy: "Correct its permissions or its link",
        example: "A container's build left a source file that only root may read",
    }
}

codes! {
    /// A remark that sets no status.
    AdvisoryCode:
    AndroidLimits {
        cause: "The build has an Android target",
        remedy: "Nothing. Code whose result could depend on a generated Android class is reported as unchecked",
        example: "A module applies `com.android.kotlin.multiplatform.library`",
    }
    Cinterop {
        cause: "The module has a cinterop, which the flag commonizes",
        remedy: "Read KT-88178 and KT-41509",
        example: "A module binds a C library for `linuxX64` and `mingwX64`",
    }
    KnownCompilerDefect {
        cause: "Only in a model file from an earlier kmp-sepcheck: the module may meet a defect of its Kotlin version",
        remedy: "Export the model again",
        example: "A model file that an earlier kmp-sepcheck exported lists one",
    }
    MissingRoot {
        cause: "A source root of a model that was not exported from Gradle does not exist",
        remedy: "Correct the path, or take it out of `roots`",
        example: "A model file says `src/comonMain`",
    }
    NewerCompiler {
        cause: "The compiler is newer than those measured; the prediction is that for the newest of them",
        remedy: "Upgrade kmp-sepcheck",
        example: "The project uses a Kotlin release that came out after this kmp-sepcheck",
    }
    NewerMetadata {
        cause: "A library's metadata is newer than this reader; it is read all the same",
        remedy: "Upgrade kmp-sepcheck",
        example: "A dependency was compiled by a Kotlin release that came out after this kmp-sepcheck",
    }
    NoMetadataKlib {
        cause: "Shared code depends on a multiplatform library or module that has no metadata klib",
        remedy: "Enable its metadata task, ask its author to add a target, or move the code that uses it to a platform source set",
        example: "`commonMain` uses a module whose only targets are the JVM and Android",
    }
    StaleAcceptance {
        cause: "The configuration accepts a cause that the run did not find",
        remedy: "Correct its `cause`, or remove the entry",
        example: "The last call of `describe(String)` is gone, and `kmp-sepcheck.toml` still accepts its shift",
    }
    StaleBaseline {
        cause: "The baseline accepts more than the project has, so a fixed finding could return unnoticed",
        remedy: "Run with `--update-baseline` and commit the file",
        example: "`Printer` got an `expect`, and the baseline still lists its `unresolved-reference`",
    }
}
