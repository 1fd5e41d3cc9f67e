//! Remarks on a module's shape that predict no failure.

use super::export::{Export, GradleProject};
use crate::diagnostic::AdvisoryCode;
use crate::finding::{Advisory, Remark};

/// `opaque` names the multiplatform libraries of which shared code sees no klib.
pub(super) fn of(export: &Export, project: &GradleProject, opaque: impl IntoIterator<Item = String>) -> Vec<Advisory> {
    let advisory = |code, library, message| Advisory { code, module: project.path.clone(), library, message };
    let mut advisories = Vec::from_iter(opaque.into_iter().map(|library| {
        let is_disabled = export.project(&library).is_some_and(GradleProject::disables_metadata);
        advisory(AdvisoryCode::NoMetadataKlib, Some(library.clone()), Remark::NoMetadataKlib { library, is_disabled })
    }));
    if project.compilations.iter().any(|compilation| !compilation.cinterops.is_empty()) {
        advisories.push(advisory(AdvisoryCode::Cinterop, None, Remark::Cinterop));
    }
    advisories
}

/// One for the whole build, if it has an Android target.
pub(super) fn android_limits(projects: &[&GradleProject]) -> Option<Advisory> {
    let project = projects.iter().find(|project| project.is_affected() && project.android.is_some())?;
    Some(Advisory {
        code: AdvisoryCode::AndroidLimits,
        module: project.path.clone(),
        library: None,
        message: Remark::AndroidLimits,
    })
}
