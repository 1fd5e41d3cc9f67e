//! What a baseline knows an unchecked entry by. These texts are part of format 1, so they stay as they are when a report
//! words the entry differently.

use std::path::Path;

use crate::finding::{Hindrance, Unchecked};

pub(super) fn subject_of(entry: &Unchecked) -> String {
    match entry.path.as_deref().map(Path::new) {
        // A dependency cache is at another place on every machine.
        Some(path) if path.is_absolute() => path.file_name().unwrap_or_default().display().to_string(),
        Some(path) => path.display().to_string(),
        None => without_file(&entry.reason),
    }
}

fn without_file(reason: &Hindrance) -> String {
    match reason {
        Hindrance::Given(text) => text.clone(),
        Hindrance::NoKotlinFile => "no source root of the model has a Kotlin file".to_owned(),
        Hindrance::NoJdk => "neither a JDK nor an Android API jar is known; set JAVA_HOME or `bootJar`".to_owned(),
        Hindrance::NoStandardLibrary { set } => format!("the dependencies of {set} lack the Kotlin standard library"),
        // The counts change with every edit.
        Hindrance::LowCoverage { set, .. } => format!("N of the N references in {set} were not resolved"),
        Hindrance::OtherRulesForTests(compiler) => {
            format!("with the flag, Kotlin {compiler} hides internal classes and members from shared tests")
        }
        Hindrance::UnmodelledArgument(name) | Hindrance::UnknownPlugin(name) => name.clone(),
        Hindrance::UnknownPreRelease(compiler) => format!("Kotlin {compiler}"),
        Hindrance::PluginMayFail(defect, plugin) => format!("{defect:?} {plugin}"),
        // These have a file.
        Hindrance::NoSuchArtifact { .. }
        | Hindrance::DamagedArtifact { .. }
        | Hindrance::Panicked
        | Hindrance::Undecided { .. }
        | Hindrance::DeclarationUnread { .. } => String::new(),
    }
}
