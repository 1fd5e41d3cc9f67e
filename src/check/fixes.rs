//! Tries the proposed fixes in memory, and keeps those that do what they should.
//!
//! A fix can uncover the next finding, so they come in rounds. All fixes of a round are tried in one check, and only
//! those near what got worse are taken out, so the number of checks does not grow with the number of fixes.

mod batch;
mod state;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use strum::IntoEnumIterator;

use self::batch::{Batch, Proposal};
use self::state::{Found, State};
use self::trial::Trial;
use super::{Checker, Texts};
use crate::diagnostic::UncheckedCode;
use crate::finding::{Code, Finding, Refusal, Repair, Severity};
use crate::fix::{self, Draft, FileChange, Fix, Stage};
use crate::project::{Platform, Project, SourceSet};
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
type Attempt = (Origin, String, Repair, usize);

/// The fixes so far.
#[derive(Clone)]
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
    /// The files with a wanted finding. One that a fix uncovers there is wanted too.
    wanted_files: FxHashSet<String>,
    unwanted: FxHashSet<Origin>,
    progress: Progress,
}

impl Checker {
    /// The checker must be live, and ends as it began.
    pub fn fixes(&mut self, wanted: &[Finding]) -> Fixes {
        let mut session = Session::new(self, wanted);
        session.edit();
        session.finish()
    }

    /// Also moves files. One that moves needs none of the edits, so those are made again afterwards.
    pub fn fixes_and_moves(&mut self, wanted: &[Finding]) -> Fixes {
        let mut session = Session::new(self, wanted);
        let start = session.progress.clone();
        session.edit();
        let left: FxHashSet<String> = session.left().map(|found| session.origin(found).path).collect();
        let (count, edited) = (session.left().count(), std::mem::replace(&mut session.progress, start));
        let moves = |site: fix::Site<'_>, found: &Found| {
            left.contains(&found.path).then(|| fix::destination(site)).into_iter().flatten().collect()
        };
        while !left.is_empty() && session.round(None, &moves) {}
        let has_moved = !session.progress.drafts.is_empty();
        if has_moved {
            session.edit();
        }
        if !has_moved || session.left().count() >= count {
            session.progress = edited;
        }
        session.finish()
    }
}

impl<'c> Session<'c> {
    fn new(checker: &'c mut Checker, wanted: &[Finding]) -> Self {
        let place = |it: &Finding| Origin {
            path: it.location.path.clone(),
            offset: it.location.range.start as u32,
            code: it.code,
        };
        let (wanted, state): (FxHashSet<Origin>, _) = (wanted.iter().map(place).collect(), State::of(checker));
        let all = state.findings.iter().map(|it| Origin { path: it.path.clone(), offset: it.offset, code: it.code });
        let (drafts, tried, applied, declined) = Default::default();
        Self {
            unsaved: checker.unsaved().clone(),
            checker,
            unwanted: all.filter(|origin| !wanted.contains(origin)).collect(),
            wanted_files: wanted.into_iter().map(|origin| origin.path).collect(),
            progress: Progress { drafts, state, tried, applied, declined },
        }
    }

    fn origin(&self, found: &Found) -> Origin {
        let draft = self.progress.drafts.get(&found.path);
        let path = draft.map_or(&found.path, |draft| &draft.original_path).clone();
        Origin { path, offset: draft.map_or(found.offset, |draft| draft.patch.origin(found.offset)), code: found.code }
    }

    fn is_wanted(&self, found: &Found) -> bool {
        let origin = self.origin(found);
        self.wanted_files.contains(&origin.path) && !self.unwanted.contains(&origin)
    }

    fn left(&self) -> impl Iterator<Item = &Found> {
        self.progress.state.findings.iter().filter(|found| found.severity > Severity::Note && self.is_wanted(found))
    }

    /// Each round keeps or declines a fix that is never tried again, so they come to an end.
    fn edit(&mut self) {
        let propose = |stage: Stage| {
            move |site: fix::Site<'_>, found: &Found| {
                found.change().map_or(Vec::new(), |change| stage.propose(site, change))
            }
        };
        while Stage::iter().any(|stage| self.round(Some(stage), &propose(stage))) {}
    }

    /// Tells whether there was anything to try.
    fn round(&mut self, stage: Option<Stage>, propose: &(dyn Fn(fix::Site<'_>, &Found) -> Vec<Fix> + Sync)) -> bool {
        self.show(&self.progress.drafts.clone());
        let mut batch = Batch::of(self.proposals(propose));
        let has_any = !batch.is_empty();
        while !batch.is_empty() {
            let trial = Trial::new(&batch, &self.progress.drafts, |path| self.checker.text_of(path));
            self.show(&trial.drafts);
            let state = State::of(self.checker);
            let failures = trial.judge(self.checker, &batch, stage, &self.progress.state, &state);
            if failures.is_empty() {
                batch.proposals.into_iter().for_each(|proposal| self.record(proposal, None));
                (self.progress.drafts, self.progress.state) = (trial.drafts, state);
                break;
            }
            batch.take_out(failures).into_iter().for_each(|(proposal, why)| self.record(proposal, Some(why)));
            self.show(&self.progress.drafts.clone());
        }
        has_any
    }

    /// The first untried fix of each finding. Equal ones are made one.
    fn proposals(&mut self, propose: &(dyn Fn(fix::Site<'_>, &Found) -> Vec<Fix> + Sync)) -> Vec<Proposal> {
        let findings = self.progress.state.findings.iter().enumerate();
        let open = findings.filter(|(_, found)| found.needs_fix() && self.is_wanted(found)).collect_vec();
        let candidates = self.checker.in_parallel(&open, |db, (_, found)| Some(propose(found.site(db)?, found)));
        let (mut proposals, mut known, mut refused) = (Vec::<Proposal>::new(), FxHashMap::default(), Vec::new());
        for ((index, found), fixes) in open.into_iter().zip(candidates) {
            let mut counts = FxHashMap::<Repair, usize>::default();
            for fix in fixes.flatten().unwrap_or_default() {
                let number = counts.entry(fix.repair.clone()).and_modify(|count| *count += 1).or_default();
                let attempt = (self.origin(found), found.symbols.clone(), fix.repair.clone(), *number);
                if self.progress.tried.contains(&attempt) {
                    continue;
                }
                if let Some(why) = self.refusal(&fix) {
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

    /// Why the fix is not even tried.
    fn refusal(&self, fix: &Fix) -> Option<Refusal> {
        let (checker, project) = (&*self.checker, &self.checker.project);
        let sets = project.modules.iter().flat_map(|module| module.source_sets.iter().map(move |set| (module, set)));
        let moved = fix.moves.iter().flat_map(|(from, to)| [from, to]);
        fix.all_edits().map(|edit| &edit.path).chain(moved).unique().find_map(|path| {
            let file = checker.absolute(path);
            let holders =
                sets.clone().filter(|(_, set)| set.roots.iter().any(|root| file.starts_with(root))).collect_vec();
            let is_of_variant = holders.iter().any(|(_, set)| {
                is_android(set) && root_for_new_files(project, set).is_none_or(|root| !file.starts_with(root))
            });
            let entries = self.progress.state.unchecked.iter().filter(|it| it.code != UncheckedCode::UnknownReference);
            let mut lacking = entries.map(|entry| &entry.module).chain(project.gaps.iter().map(|gap| &gap.module));
            let is_unchecked = lacking.any(|name| holders.iter().any(|(module, _)| module.name == *name));
            let is_known = checker.text_of(path).is_some();
            let is_taken = match &fix.moves {
                Some((from, _)) if from == path => file.is_symlink(),
                Some(_) => is_known || file.exists(),
                None => !is_known && file.exists(),
            };
            match () {
                () if project.is_generated(&file) || is_taken => Some(Refusal::Uneditable),
                () if !project.may_edit(&file) => Some(Refusal::Unchecked),
                () if fix.needs_all_targets() && (is_unchecked || is_of_variant) => Some(Refusal::Unchecked),
                () => None,
            }
        })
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

    /// Has the checker read the drafts. A file that has moved is empty in its old place.
    fn show(&mut self, drafts: &BTreeMap<String, Draft>) {
        let emptied = drafts.values().map(|draft| (draft.original_path.clone(), "".into()));
        let written = drafts.iter().map(|(path, draft)| (path.clone(), draft.text.clone()));
        self.checker.set_unsaved(self.unsaved.clone().into_iter().chain(emptied).chain(written).collect());
    }

    fn finish(mut self) -> Fixes {
        let left: FxHashSet<Origin> = self.left().map(|found| self.origin(found)).collect();
        self.show(&BTreeMap::new());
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
        let declined = declined.into_iter().filter(|(origin, _)| left.contains(origin));
        Fixes {
            applied: applied.into_iter().map(|(origin, repair, paths)| locate(origin, repair, paths)).collect(),
            declined: declined.map(|(origin, (repair, why))| (locate(origin, repair, Vec::new()), why)).collect(),
            changes: drafts.into_iter().map(|(path, draft)| draft.into_change(path)).collect(),
        }
    }
}

fn is_android(set: &SourceSet) -> bool {
    set.leaf.as_ref().is_some_and(|leaf| leaf.platform == Platform::Android)
}

/// An Android leaf also has the folders of one variant, which the other variants would not see.
pub(super) fn root_for_new_files<'p>(project: &Project, set: &'p SourceSet) -> Option<&'p PathBuf> {
    let mut roots = set.roots.iter().filter(|root| !project.is_generated(root));
    let Some(leaf) = set.leaf.as_ref().filter(|_| is_android(set)) else { return roots.next() };
    let names = ["Main", "Test", "UnitTest", "InstrumentedTest", "HostTest", "DeviceTest"]
        .map(|kind| leaf.target.clone() + kind);
    roots.find(|root| root.iter().rev().take(2).any(|folder| names.iter().any(|name| folder == name.as_str())))
}
