//! Tries the proposed fixes in memory, and keeps those that do what they should.
//!
//! A fix can uncover the next finding, so they come in rounds. All fixes of a round are tried in one check, and only
//! those near what got worse are taken out, so the number of checks does not grow with the number of fixes.

mod batch;
mod limits;
mod modules;
mod reach;
mod state;
mod trial;

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use strum::IntoEnumIterator;

use self::batch::{Batch, Proposal};
pub(super) use self::limits::root_for_new_files;
use self::limits::{Holders, Limits};
use self::modules::{Modules, users};
use self::reach::Reach;
use self::state::{Found, State};
use self::trial::Trial;
use super::{Checker, Texts};
use crate::finding::{Code, Finding, Refusal, Repair, Severity};
use crate::fix::{Draft, FileChange, Stage};
use crate::syntax::LineIndex;

#[derive(Default)]
pub struct Fixes {
    pub changes: Vec<FileChange>,
    /// What each fix that was kept does, in the order of the places.
    pub applied: Vec<Applied>,
    /// For each finding that is left, the first fix that was not kept.
    pub declined: Vec<(Applied, Refusal)>,
}

/// A fix, at the first finding that it is for.
pub struct Applied {
    pub repair: Repair,
    /// The path and the line before all fixes, and after them.
    pub places: [(String, u32); 2],
    /// The other files that it edits.
    pub others: Vec<String>,
}

/// A finding, by its place in the files as they were read.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Origin {
    path: String,
    offset: u32,
    code: Code,
}

/// One of a finding's fixes. The number tells apart those with the same words.
type Attempt = (Origin, String, Stage, Repair, usize);

/// The fixes so far.
struct Progress {
    /// By the paths that the files have now.
    drafts: BTreeMap<String, Draft>,
    state: State,
    tried: FxHashSet<Attempt>,
    applied: Vec<(Origin, Repair, Vec<String>)>,
    declined: BTreeMap<Origin, (Repair, Refusal)>,
}

struct Session<'c> {
    checker: &'c mut Checker,
    /// What an editor had before the first fix.
    unsaved: Texts,
    holders: Holders,
    modules: Modules,
    /// The files that are known to move in the end, and so move first.
    departing: FxHashSet<String>,
    /// The files with a wanted finding. One that a fix uncovers there is wanted too.
    wanted_files: FxHashSet<String>,
    unwanted: FxHashSet<Origin>,
    progress: Progress,
}

impl Checker {
    /// The checker must be live, and ends as it began.
    pub fn fixes(&mut self, wanted: &[Finding]) -> Fixes {
        let mut session = Session::new(self, wanted);
        session.run(|stage| !stage.moves());
        session.finish()
    }

    /// Also moves files. Only if one moves that was edited first, the fixes are made again, since it needs no edits.
    pub fn fixes_and_moves(&mut self, wanted: &[Finding]) -> Fixes {
        let mut session = Session::new(self, wanted);
        session.run(|_| true);
        let (moves, edits): (Vec<_>, Vec<_>) =
            session.progress.applied.iter().partition(|(_, repair, _)| matches!(repair, Repair::Move { .. }));
        let moved: FxHashSet<String> = moves.into_iter().map(|(origin, ..)| origin.path.clone()).collect();
        if edits.iter().any(|(origin, ..)| moved.contains(&origin.path)) {
            session.checker.set_unsaved(session.unsaved.clone());
            (session.progress, session.departing) = (Progress::start(session.checker, &session.modules), moved);
            session.run(|_| true);
        }
        session.finish()
    }
}

impl Progress {
    fn start(checker: &Checker, modules: &Modules) -> Self {
        let (drafts, tried, applied, declined) = Default::default();
        Self { drafts, state: State::of(checker, modules), tried, applied, declined }
    }

    fn origin(&self, found: &Found) -> Origin {
        let draft = self.drafts.get(&found.path);
        let path = draft.map_or(&found.path, |draft| &draft.original_path).clone();
        Origin { path, offset: draft.map_or(found.offset, |draft| draft.patch.origin(found.offset)), code: found.code }
    }
}

impl<'c> Session<'c> {
    fn new(checker: &'c mut Checker, wanted: &[Finding]) -> Self {
        let place = |it: &Finding| Origin {
            path: it.location.path.clone(),
            offset: it.location.range.start as u32,
            code: it.code,
        };
        let wanted: FxHashSet<Origin> = wanted.iter().map(place).collect();
        let (holders, mut modules) = (Holders::new(checker), Modules::default());
        modules.watch(checker, holders.modules(checker, wanted.iter().map(|origin| &origin.path).unique()));
        let progress = Progress::start(checker, &modules);
        let all = progress.state.findings.iter().map(|found| progress.origin(found));
        Self {
            unsaved: checker.unsaved().clone(),
            holders,
            modules,
            departing: FxHashSet::default(),
            checker,
            unwanted: all.filter(|origin| !wanted.contains(origin)).collect(),
            wanted_files: wanted.into_iter().map(|origin| origin.path).collect(),
            progress,
        }
    }

    fn is_wanted(&self, found: &Found) -> bool {
        let origin = self.progress.origin(found);
        self.wanted_files.contains(&origin.path) && !self.unwanted.contains(&origin)
    }

    fn left(&self) -> impl Iterator<Item = &Found> {
        self.progress.state.findings.iter().filter(|found| found.severity > Severity::Note && self.is_wanted(found))
    }

    /// Each round watches more modules, or keeps or declines a fix that is never tried again. So they come to an end.
    fn run(&mut self, is_allowed: impl Fn(&Stage) -> bool) {
        while Stage::iter().filter(&is_allowed).any(|stage| self.round(stage)) {}
    }

    /// Tells whether there was anything to try. The checker has the drafts before it and afterwards.
    fn round(&mut self, stage: Stage) -> bool {
        let mut batch = Batch::of(self.proposals(stage));
        if batch.is_empty() {
            return false;
        }
        let reach = Reach::of(self.checker, &self.holders, &batch, stage);
        let edited = self.holders.modules(self.checker, batch.proposals.iter().flat_map(|it| it.fix.paths()));
        let is_seen_outside =
            batch.proposals.iter().any(|it| !it.fix.stays_in_module()) || self.progress.state.spreads_from(&edited);
        let mut affected = self.holders.modules(self.checker, reach.paths());
        affected.extend(if is_seen_outside { users(self.checker, &edited) } else { Vec::new() });
        if self.watch(affected) {
            return true;
        }
        let meant = reach.meanings(self.checker);
        while !batch.is_empty() {
            let trial = Trial::new(&batch, &self.progress.drafts, |path| self.checker.text_of(path));
            self.checker.set_unsaved(self.texts(&trial.drafts));
            let (state, means) = (State::of(self.checker, &self.modules), reach.meanings(self.checker));
            if !is_seen_outside && state.spreads_from(&edited) {
                self.checker.set_unsaved(self.texts(&self.progress.drafts));
                if self.watch(users(self.checker, &edited)) {
                    return true;
                }
                self.checker.set_unsaved(self.texts(&trial.drafts));
            }
            let failures = trial.judge(self.checker, &batch, stage, [&self.progress.state, &state], [&meant, &means]);
            if failures.is_empty() {
                batch.proposals.into_iter().for_each(|proposal| self.record(proposal, None));
                (self.progress.drafts, self.progress.state) = (trial.drafts, state);
                break;
            }
            batch.take_out(failures).into_iter().for_each(|(proposal, why)| self.record(proposal, Some(why)));
            self.checker.set_unsaved(self.texts(&self.progress.drafts));
        }
        true
    }

    /// Tells whether any of them is new. The findings are then listed anew, so the round has to start again.
    fn watch(&mut self, modules: impl IntoIterator<Item = usize>) -> bool {
        let has_grown = self.modules.watch(self.checker, modules);
        if has_grown {
            self.progress.state = State::of(self.checker, &self.modules);
        }
        has_grown
    }

    /// The first untried fix of each finding. Equal ones are made one.
    fn proposals(&mut self, stage: Stage) -> Vec<Proposal> {
        let findings = self.progress.state.findings.iter().enumerate();
        let open = findings.filter(|(_, found)| found.needs_fix() && self.is_wanted(found)).collect_vec();
        let departing = &self.departing;
        let candidates = self.checker.in_parallel(&open, |db, (_, found)| {
            let is_due = stage == Stage::EarlyMoves && departing.contains(&found.path);
            Some(if is_due { Stage::LateMoves } else { stage }.propose(found.site(db)?, found.trouble()))
        });
        let limits = Limits::new(self.checker, &self.holders, &self.progress.state.unchecked);
        let (mut proposals, mut known, mut refused) = (Vec::<Proposal>::new(), FxHashMap::default(), Vec::new());
        for ((index, found), fixes) in open.into_iter().zip(candidates) {
            let mut counts = FxHashMap::<Repair, usize>::default();
            for fix in fixes.flatten().unwrap_or_default() {
                let number = counts.entry(fix.repair.clone()).and_modify(|count| *count += 1).or_default();
                let attempt = (self.progress.origin(found), found.symbols.clone(), stage, fix.repair.clone(), *number);
                if self.progress.tried.contains(&attempt) {
                    continue;
                }
                if let Some(why) = limits.refusal(&fix) {
                    refused.push((attempt.0, (fix.repair, why)));
                    continue;
                }
                let position = *known.entry(fix.clone()).or_insert(proposals.len());
                if position == proposals.len() {
                    proposals.push(Proposal { fix, findings: Vec::new(), attempts: Vec::new() });
                }
                proposals[position].findings.push(index);
                proposals[position].attempts.push(attempt);
                break;
            }
        }
        refused.into_iter().for_each(|(origin, refusal)| _ = self.progress.declined.entry(origin).or_insert(refusal));
        proposals
    }

    fn record(&mut self, Proposal { fix, attempts, .. }: Proposal, refusal: Option<Refusal>) {
        let Progress { tried, applied, declined, .. } = &mut self.progress;
        match refusal {
            Some(why) => {
                attempts.iter().for_each(|it| _ = declined.entry(it.0.clone()).or_insert((fix.repair.clone(), why)))
            }
            None => {
                let paths = fix.all_edits().map(|edit| edit.path.clone()).sorted().dedup().collect();
                applied.push((attempts[0].0.clone(), fix.repair, paths));
            }
        }
        tried.extend(attempts);
    }

    /// What the checker is to read for the drafts. A file that has moved is empty in its old place.
    fn texts(&self, drafts: &BTreeMap<String, Draft>) -> Texts {
        let emptied = drafts.values().map(|draft| (draft.original_path.clone(), "".into()));
        let written = drafts.iter().map(|(path, draft)| (path.clone(), draft.text.clone()));
        self.unsaved.clone().into_iter().chain(emptied).chain(written).collect()
    }

    fn finish(self) -> Fixes {
        let left: FxHashSet<Origin> = self.left().map(|found| self.progress.origin(found)).collect();
        self.checker.set_unsaved(self.unsaved);
        let Progress { drafts, mut applied, declined, .. } = self.progress;
        let by_origin: FxHashMap<&String, _> = drafts.iter().map(|entry| (&entry.1.original_path, entry)).collect();
        let mut lines = FxHashMap::default();
        let mut locate = |origin: Origin, repair, mut others: Vec<String>| {
            let (text, draft) = (self.checker.text_of(&origin.path).unwrap_or_default(), by_origin.get(&origin.path));
            let (path, edited) = draft.map_or((&origin.path, &text), |(path, draft)| (*path, &draft.text));
            let indexes =
                lines.entry(origin.path.clone()).or_insert_with(|| [&text, edited].map(|it| LineIndex::new(it)));
            let moved = draft.map_or(origin.offset, |(_, draft)| draft.patch.place(origin.offset));
            let after = (path.clone(), indexes[1].position(edited, moved).0);
            others.retain(|other| other != path);
            Applied {
                repair,
                places: [(origin.path.clone(), indexes[0].position(&text, origin.offset).0), after],
                others,
            }
        };
        applied.sort_by(|left, right| left.0.cmp(&right.0));
        // A place with a finding for each target gets the same edits from each.
        applied.dedup();
        let declined = declined.into_iter().filter(|(origin, _)| left.contains(origin));
        Fixes {
            applied: applied.into_iter().map(|(origin, repair, paths)| locate(origin, repair, paths)).collect(),
            declined: declined.map(|(origin, (repair, why))| (locate(origin, repair, Vec::new()), why)).collect(),
            changes: drafts.into_iter().map(|(path, draft)| draft.into_change(path)).collect(),
        }
    }
}
