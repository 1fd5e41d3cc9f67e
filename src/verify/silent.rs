//! Sets the changes of the class files beside the findings that no build reports.

use std::collections::HashSet;
use std::path::Path;

use super::explain::{Changed, Explained, Site, explain};
use super::outline::Outline;
use super::{Compilation, Outcome, Prediction, Verdict, is_error};
use crate::bytecode::{self, Comparison, Unreadable};
use crate::finding::{Finding, Severity};

pub fn judge(
    root: &Path,
    compilations: &mut [Compilation],
    findings: &[Finding],
) -> Result<(Vec<Explained>, Vec<Prediction>), Unreadable> {
    let mut comparisons: Vec<_> = compilations.iter_mut().map(compare).collect::<Result<_, _>>()?;
    let restated: Vec<_> = comparisons.iter_mut().map(|it| std::mem::take(&mut it.restated)).collect();
    let changed = compilations.iter().zip(comparisons);
    let changed = changed.map(|(it, comparison)| Changed { target: &it.target, sources: &it.sources, comparison });
    let changes = explain(root, changed.collect(), &findings.iter().map(site).collect::<Vec<_>>());

    let targets_and_causes = changes.iter().map(|change| (&compilations[change.compilation].target, &change.causes));
    let confirmed: HashSet<_> =
        targets_and_causes.flat_map(|(target, causes)| causes.iter().map(move |it| (it.finding, target))).collect();
    let mut predictions = Vec::new();
    for (index, finding) in findings.iter().enumerate().filter(|(_, finding)| !is_error(finding)) {
        for target in &finding.targets {
            let is_own = |it: &Compilation| {
                it.module == finding.module && it.target == *target && it.has_source(root, &finding.location.path)
            };
            let Some(own) = compilations.iter().position(is_own) else { continue };
            let verdict = match &compilations[own] {
                _ if confirmed.contains(&(index, target)) => Verdict::Real,
                Compilation { outcome: Outcome::Builds, classes: None, .. } => Verdict::NotCompared,
                Compilation { outcome: Outcome::Builds, .. } => match finding.severity {
                    Severity::Note => Verdict::NoTrace,
                    _ if is_restated(root, finding, &restated[own]) => Verdict::Real,
                    _ => Verdict::NotReal,
                },
                // The errors of a compilation are all that can be known of it.
                Compilation { outcome: Outcome::Fails(_), .. } => Verdict::NotCompared,
                _ => Verdict::NotReached,
            };
            predictions.push(Prediction { finding: index, target: target.clone(), verdict });
        }
    }
    Ok((changes, predictions))
}

/// A compilation without sources may have made no folder.
fn compare(compilation: &mut Compilation) -> Result<Comparison, Unreadable> {
    let (Outcome::Builds, Some([before, after])) = (&compilation.outcome, &compilation.class_folders) else {
        return Ok(Comparison::default());
    };
    let comparison =
        if before.exists() || after.exists() { bytecode::compare(before, after)? } else { Comparison::default() };
    compilation.classes = Some(comparison.classes);
    Ok(comparison)
}

/// A predicted error explains no change, since the code compiled after all.
fn site(finding: &Finding) -> Site {
    let targets = if is_error(finding) { Vec::new() } else { finding.targets.clone() };
    Site {
        path: finding.location.path.clone().into(),
        line: finding.location.line,
        column: finding.location.column,
        targets,
    }
}

/// The JVM cannot tell some types apart, such as `List` and `MutableList`. Only Kotlin's metadata shows such a change.
fn is_restated(root: &Path, finding: &Finding, restated: &[bytecode::Source]) -> bool {
    let (path, point) = (root.join(&finding.location.path), (finding.location.line, finding.location.column));
    let is_in_file = |source: &bytecode::Source| source.file.as_ref().is_some_and(|file| path.ends_with(file));
    let is_on_declaration =
        |outline: Outline| outline.innermost(point..=point).iter().any(|part| outline.parts[*part].declares.is_some());
    restated.iter().any(is_in_file) && Outline::read(&path).is_some_and(is_on_declaration)
}
