//! Remarks on a module's shape that predict no failure.

use super::export::{Export, GradleProject};
use crate::diagnostic::AdvisoryCode;
use crate::finding::Advisory;

/// `opaque` names the multiplatform libraries of which shared code sees no klib.
pub(super) fn of(export: &Export, project: &GradleProject, opaque: impl IntoIterator<Item = String>) -> Vec<Advisory> {
    let advisory = |code, library, message| Advisory { code, module: project.path.clone(), library, message };
    let mut advisories = Vec::from_iter(opaque.into_iter().map(|library| {
        let remedy = match export.project(&library).is_some_and(GradleProject::disables_metadata) {
            true => "enable the task that compiles its metadata",
            false => "its author must build it with a current Kotlin, for two targets that are not both JVM or Android",
        };
        let message =
            format!("{library} has no metadata klib, so with the flag shared code sees nothing of it; {remedy}");
        advisory(AdvisoryCode::NoMetadataKlib, Some(library), message)
    }));
    if project.compilations.iter().any(|compilation| !compilation.cinterops.is_empty()) {
        let message = "the flag turns on cinterop commonization, and shared code then sees only the C declarations \
                       that all its targets have in the same form; see KT-88178 and KT-41509";
        advisories.push(advisory(AdvisoryCode::Cinterop, None, message.to_owned()));
    }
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
