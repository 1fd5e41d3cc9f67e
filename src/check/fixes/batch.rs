//! The fixes that are tried together.

use itertools::{Either, Itertools};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Attempt;
use crate::finding::Refusal;
use crate::fix::{Edit, Fix};

pub struct Proposal {
    pub fix: Fix,
    /// Indexes of the findings that it is for.
    pub findings: Vec<usize>,
    pub attempts: Vec<Attempt>,
}

pub struct Batch {
    pub proposals: Vec<Proposal>,
}

/// Something that a trial made worse.
pub struct Failure {
    /// Indexes of the proposals that can be to blame.
    pub suspects: Vec<usize>,
    /// Each of them is.
    pub is_certain: bool,
    pub why: Refusal,
}

impl Batch {
    /// Leaves out those that collide with an earlier one. They are proposed again in the next round.
    pub fn of(mut proposals: Vec<Proposal>) -> Self {
        let mut edits = FxHashMap::<String, FxHashSet<(Edit, bool)>>::default();
        let mut claims = FxHashMap::<String, String>::default();
        proposals.retain(|Proposal { fix, .. }| {
            let own = || fix.edits.iter().map(|it| (it, true)).chain(fix.additions.iter().map(|it| (it, false)));
            let collides = |(edit, is_alone): (&Edit, bool)| {
                edits.get(&edit.path).into_iter().flatten().any(|(other, other_is_alone)| {
                    let touches = edit.span.start <= other.span.end && other.span.start <= edit.span.end;
                    touches && (is_alone || *other_is_alone) && edit != other
                })
            };
            let moved = fix.moves.iter().map(|(from, to)| (to, from));
            let wanted = fix.claims.iter().map(|(key, text)| (key, text)).chain(moved);
            let fits =
                !own().any(collides) && wanted.clone().all(|(key, text)| claims.get(key).is_none_or(|it| it == text));
            if fits {
                own().for_each(|(edit, is_alone)| {
                    _ = edits.entry(edit.path.clone()).or_default().insert((edit.clone(), is_alone))
                });
                claims.extend(wanted.map(|(key, text)| (key.clone(), text.clone())));
            }
            fits
        });
        Self { proposals }
    }

    pub fn is_empty(&self) -> bool {
        self.proposals.is_empty()
    }

    /// Gives those that are to blame. Of several suspects, half are left to a later round, so that the next trial
    /// tells more.
    pub fn take_out(&mut self, failures: Vec<Failure>) -> Vec<(Proposal, Refusal)> {
        let (certain, open): (Vec<_>, Vec<_>) = failures.iter().partition(|it| it.is_certain || it.suspects.len() == 1);
        let guilty: FxHashMap<usize, Refusal> =
            certain.iter().flat_map(|failure| failure.suspects.iter().map(|index| (*index, failure.why))).collect();
        let (mut postponed, mut staying) = (FxHashSet::default(), FxHashSet::default());
        for Failure { suspects, .. } in
            open.into_iter().filter(|it| it.suspects.iter().all(|it| !guilty.contains_key(it)))
        {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            staying.extend(first.iter().filter(|index| !postponed.contains(*index)).copied());
            postponed.extend(second.iter().filter(|index| !staying.contains(*index)).copied());
        }
        let all = std::mem::take(&mut self.proposals).into_iter().enumerate();
        let declined;
        (declined, self.proposals) =
            all.filter(|(index, _)| !postponed.contains(index)).partition_map(|(index, proposal)| {
                match guilty.get(&index) {
                    Some(why) => Either::Left((proposal, *why)),
                    None => Either::Right(proposal),
                }
            });
        declined
    }
}
