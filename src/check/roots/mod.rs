//! Gives all errors that one change would end a single cause, and says who can make that change.

mod blame;
mod remedies;
mod structure;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::blame::{Blame, blames};
use super::jobs::Job;
use super::{Checker, Done};
use crate::compare::Pairing;
use crate::diagnostic::Diagnostic;
use crate::finding::{Advice, Cause, Finding, Part, Root, Severity};
use crate::view::FileId;

/// By the place of each error: what it comes from, on the first target that has it.
#[derive(Default)]
pub struct Roots<'c>(FxHashMap<(FileId, u32), (Job<'c>, &'c Blame)>);

impl<'c> Roots<'c> {
    pub fn add(&mut self, checker: &'c Checker, done: &[Done<'c>]) {
        let mut due = Vec::new();
        for of_file in done.chunk_by(|(left, _), (right, _)| left.file == right.file) {
            let mut seen = FxHashSet::default();
            for (index, (job, judgement)) in of_file.iter().enumerate() {
                let changes = judgement.iter().flat_map(|it| &it.difference.changes);
                let known = seen.len();
                seen.extend(changes.filter(|it| it.severity == Severity::Error).map(|it| it.span.start));
                if seen.len() > known {
                    due.push((*job, of_file.iter().map(|(job, _)| job.pairing()).collect::<Vec<Pairing>>(), index));
                }
            }
        }
        let ran =
            checker.in_parallel(&due, |db, (job, pairings, index)| _ = blames(db, job.file, pairings.clone(), *index));
        // An error whose root was not found stays a cause of its own.
        for ((job, pairings, index), _) in due.into_iter().zip(ran).filter(|(_, ran)| ran.is_some()) {
            for (offset, blame) in blames(&checker.db, job.file, pairings, index) {
                self.0.entry((job.file, *offset)).or_insert((job, blame));
            }
        }
    }

    pub fn explain(&self, checker: &Checker, mut findings: Vec<(FileId, &mut Finding)>) {
        let bound = checker.explain_needed_jars(&mut findings);
        let has_own_story = |finding: &Finding| {
            finding.severity != Severity::Error
                || matches!(finding.diagnostic, Some(Diagnostic::Pairing(_)))
                || matches!(finding.cause.advice, Advice::Upgrade { .. })
        };
        let (mut leads, mut followers) = (Vec::new(), Vec::new());
        for (file, finding) in findings.into_iter().filter(|(_, finding)| !has_own_story(finding)) {
            let place = (file, finding.location.range.start as u32);
            match self.0.get(&place) {
                Some((_, Blame::Follows(lead, part))) => followers.push(((file, *lead), *part, finding)),
                Some((job, Blame::Own(kernel))) => leads.push((place, *job, kernel.as_ref(), finding)),
                None => {}
            }
        }
        for (_, job, kernel, finding) in &mut leads {
            kernel.iter().for_each(|kernel| checker.advise(job, kernel, finding));
        }
        let lost =
            leads.iter_mut().filter_map(|(_, job, kernel, finding)| Some((*job, (*kernel)?.lost()?, &mut **finding)));
        checker.explain_structure(lost.collect_vec(), &bound);
        let leads: FxHashMap<_, &Finding> =
            leads.iter().rev().map(|(place, .., finding)| (*place, &**finding)).collect();
        for (lead, part, finding) in followers {
            leads.get(&lead).iter().for_each(|lead| follow(lead, part, &mut finding.cause));
            structure::leave_to_build(finding);
        }
    }
}

/// Baselines go on knowing it by its own symbols.
fn follow(lead: &Finding, part: Part, own: &mut Cause) {
    *own = Cause {
        symbols: std::mem::take(&mut own.symbols),
        repair: own.repair.take(),
        root: Some(Root { id: lead.cause_id(), part, lost: None }),
        title: Some(lead.title().clone()),
        ..lead.cause.clone()
    };
}
