//! Sets the errors of the build with the flag beside the predicted ones.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use itertools::Itertools;

use super::explain::{Link, link_in_code};
use super::outline::Outline;
use super::{Compilation, METADATA, NewError, Outcome, Place, Prediction, RealError, Verdict, is_error};
use crate::diagnostic::Diagnostic;
use crate::finding::Finding;

/// Unless the whole project was compiled, a metadata compilation that nothing needed is left out of the question.
pub fn judge(
    root: &Path,
    compilations: &[Compilation],
    findings: &[Finding],
    is_whole: bool,
) -> (Vec<NewError>, Vec<Prediction>) {
    let predicted: Vec<_> = findings.iter().enumerate().filter(|(_, finding)| is_error(finding)).collect();
    let mut judge = Judge { root, outlines: HashMap::new() };
    let (mut errors, mut confirmed) = (Vec::new(), HashSet::new());
    for (index, compilation) in compilations.iter().enumerate() {
        let Outcome::Fails(real) = &compilation.outcome else { continue };
        // An error that the targets have too is not predicted again for the metadata.
        let concerns = |finding: &Finding| {
            finding.module == compilation.module
                && (finding.targets.contains(&compilation.target) || compilation.target == METADATA)
        };
        for error in real {
            let candidates = predicted.iter().filter(|(_, finding)| concerns(finding));
            let mut distance =
                |it: &Finding| Some((judge.link(it, error)?, !compilation.has_source(root, &it.location.path)));
            let mut links: Vec<_> = candidates.filter_map(|(at, it)| Some((distance(it)?, *at))).collect();
            links.sort();
            let closest = links.iter().take_while(|(distance, _)| *distance == links[0].0);
            confirmed.extend(closest.map(|(_, finding)| (*finding, compilation.target.as_str())));
            errors.push(NewError { compilation: index, error: error.clone(), finding: links.first().map(|it| it.1) });
        }
    }
    let mut predictions = Vec::new();
    for &(index, finding) in &predicted {
        for target in &finding.targets {
            let all = compilations.iter().filter(|it| it.module == finding.module && it.target == *target);
            let with_file = all.clone().filter(|it| it.has_source(root, &finding.location.path));
            let mut own: Vec<_> = with_file.filter(|_| has_real_place(finding)).collect();
            if own.is_empty() {
                own.extend(all);
            }
            let verdict = match () {
                () if confirmed.contains(&(index, target.as_str())) => Verdict::Real,
                () if own.is_empty() && !(is_whole && target == METADATA) => continue,
                () if !own.is_empty() && own.iter().all(|it| would_show(it, finding)) => Verdict::NotReal,
                () => Verdict::NotReached,
            };
            predictions.push(Prediction { finding: index, target: target.clone(), verdict });
        }
    }
    (errors, predictions)
}

/// What fails with the flag outside the compilations: another task, or Gradle before it runs any. Only a known defect of
/// the Gradle plugin explains that.
pub fn obstacles(compilations: &[Compilation], refusal: Option<&str>, findings: &[Finding]) -> Vec<NewError> {
    let finding = findings.iter().position(|finding| is_error(finding) && finding.diagnostic.is_none());
    let blocked = compilations.iter().enumerate().flat_map(|(index, compilation)| match &compilation.outcome {
        Outcome::Blocked(failures) => {
            let others = failures.iter().filter(|failure| !compilations.iter().any(|it| it.task == failure.task));
            let messages = others.map(|failure| format!("{}: {}", failure.task, failure.message));
            messages.chain(refusal.map(|it| it.split_whitespace().join(" "))).map(|it| (index, it)).collect()
        }
        _ => Vec::new(),
    });
    let error = |(compilation, message)| NewError { compilation, error: RealError { place: None, message }, finding };
    blocked.unique_by(|(_, message)| message.clone()).map(error).collect()
}

/// The compiler names no place when it pairs classes, and a defect of the Gradle plugin shows wherever it may.
fn has_real_place(finding: &Finding) -> bool {
    !matches!(finding.diagnostic, None | Some(Diagnostic::Pairing(_)))
}

/// The compiler reports the errors in sources together, unless it crashes. It pairs classes only if there are none.
fn would_show(compilation: &Compilation, finding: &Finding) -> bool {
    match &compilation.outcome {
        Outcome::Builds => true,
        Outcome::Fails(errors) => has_real_place(finding) && errors.iter().all(|error| error.place.is_some()),
        _ => false,
    }
}

struct Judge<'a> {
    root: &'a Path,
    outlines: HashMap<String, Option<Outline>>,
}

impl Judge<'_> {
    fn link(&mut self, finding: &Finding, error: &RealError) -> Option<Link> {
        let site = &finding.location;
        let in_file = error.place.as_ref().filter(|place| place.path == site.path);
        let near = in_file.and_then(|Place { path, line, .. }| {
            if *line == site.line {
                return Some(Link::Line);
            }
            let outline = self.outlines.entry(path.clone()).or_insert_with(|| Outline::read(&self.root.join(path)));
            let (outline, point) = (outline.as_ref()?, (site.line, site.column));
            link_in_code(&outline.innermost(point..=point), *line, outline)
        });
        let is_anywhere = finding.diagnostic.is_none() || (!has_real_place(finding) && error.place.is_none());
        near.or(is_anywhere.then_some(Link::Use))
    }
}
