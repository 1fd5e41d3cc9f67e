//! The fixes that are tried together.

use std::collections::BTreeMap;

use itertools::{Either, Itertools};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Attempt;
use crate::finding::Refusal;
use crate::fix::{Edit, Fix};
use crate::syntax::ast::Span;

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

/// The texts for places of one file, which do not overlap.
#[derive(Default)]
struct Taken(BTreeMap<Span, FxHashSet<String>>);

impl Taken {
    /// Whether another edit is in or beside this one.
    fn touches(&self, edit: &Edit) -> bool {
        let before = self.0.range(..=Span { start: edit.span.end, end: u32::MAX }).rev();
        let mut near = before.take_while(|(span, _)| span.end >= edit.span.start);
        near.any(|(span, texts)| *span != edit.span || texts.iter().any(|text| *text != edit.text))
    }
}

impl Batch {
    /// Leaves out those that collide with an earlier one. They are proposed again in the next round.
    pub fn of(mut proposals: Vec<Proposal>) -> Self {
        let mut edits = FxHashMap::<(String, bool), Taken>::default();
        let mut claims = FxHashMap::<String, String>::default();
        proposals.retain(|Proposal { fix, .. }| {
            let own = || fix.edits.iter().map(|it| (it, true)).chain(fix.additions.iter().map(|it| (it, false)));
            let collides = |(edit, is_alone): (&Edit, bool)| {
                let mut rivals = [true, false].into_iter().filter(|other_is_alone| is_alone || *other_is_alone);
                rivals.any(|kind| edits.get(&(edit.path.clone(), kind)).is_some_and(|taken| taken.touches(edit)))
            };
            let moved = fix.moves.iter().map(|(from, to)| (to, from));
            let wanted = fix.claims.iter().map(|(key, text)| (key, text)).chain(moved);
            let fits =
                !own().any(collides) && wanted.clone().all(|(key, text)| claims.get(key).is_none_or(|it| it == text));
            if fits {
                own().for_each(|(edit, is_alone)| {
                    let taken = edits.entry((edit.path.clone(), is_alone)).or_default();
                    taken.0.entry(edit.span).or_default().insert(edit.text.clone());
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
