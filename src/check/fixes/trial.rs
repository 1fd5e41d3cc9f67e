//! Holds the project with a batch of fixes to the project without. Today's build has to mean the same in every place, and
//! each fix has to end a finding.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::{Batch, Failure};
use super::reach::MeaningsByPath;
use super::state::{Found, State};
use crate::check::Checker;
use crate::finding::{Refusal, Repair, Severity, Unchecked};
use crate::fix::{Draft, Edit, Kind, Meaning, Meanings, Patch, Stage, meanings_of};
use crate::name::Name;
use crate::project::Platform;
use crate::syntax::ast::Span;
use crate::syntax::walk::{Node, around};
use crate::view::{ViewId, syntax};

pub struct Trial {
    /// With the batch.
    pub drafts: BTreeMap<String, Draft>,
    patches: FxHashMap<String, Patch>,
    /// The proposals that make each edit.
    authors: FxHashMap<Edit, Vec<usize>>,
    /// The new path of each file that moves.
    moves: FxHashMap<String, String>,
}

/// A path with the batch, and an offset of the text there. Some of what gets worse has no place.
type Place<'s> = Option<(&'s str, u32)>;

impl Trial {
    pub fn new(batch: &Batch, earlier: &BTreeMap<String, Draft>, text_of: impl Fn(&str) -> Option<Arc<str>>) -> Self {
        let fixes = || batch.proposals.iter().map(|proposal| &proposal.fix);
        let edits = fixes().enumerate().flat_map(|(index, fix)| fix.all_edits().map(move |edit| (edit.clone(), index)));
        let by_path =
            fixes().flat_map(|fix| fix.all_edits()).unique().cloned().into_group_map_by(|edit| edit.path.clone());
        let mut trial = Self {
            drafts: earlier.clone(),
            patches: by_path.into_iter().map(|(path, edits)| (path, Patch::new(edits))).collect(),
            authors: edits.into_group_map().into_iter().collect(),
            moves: fixes().filter_map(|fix| fix.moves.clone()).collect(),
        };
        for (path, patch) in &trial.patches {
            trial.drafts.entry(path.clone()).or_insert_with(|| Draft::new(path, text_of(path))).edit(patch);
        }
        for (from, to) in &trial.moves {
            let draft = trial.drafts.remove(from).unwrap_or_else(|| Draft::new(from, text_of(from)));
            trial.drafts.insert(to.clone(), draft);
        }
        trial
    }

    /// The checker has the drafts. Each pair is without the batch and with it.
    pub fn judge(
        &self,
        checker: &Checker,
        batch: &Batch,
        stage: Stage,
        [before, after]: [&State; 2],
        meanings: [&MeaningsByPath; 2],
    ) -> Vec<Failure> {
        let comparison = Comparison { trial: self, checker, batch, stage, before, after, meanings };
        let changed = comparison.changed_meanings().into_iter().chain(comparison.unfaithful_copies());
        let worse = (changed.map(|place| (place, Refusal::ChangesToday)))
            .chain(comparison.new_findings().into_iter().map(|place| (place, Refusal::AddsFinding)));
        let (suspects, mut failures) = (Suspects::new(&comparison), Vec::new());
        failures.extend(worse.unique().map(|(place, why)| suspects.of(place, why)));
        if failures.is_empty() {
            let idle = comparison.idle_proposals();
            failures.extend((!idle.is_empty()).then_some(Failure {
                suspects: idle,
                is_certain: true,
                why: Refusal::EndsNothing,
            }));
        }
        failures
    }

    fn new_path<'s>(&'s self, path: &'s String) -> &'s str {
        self.moves.get(path).unwrap_or(path)
    }

    fn new_offset(&self, path: &str, offset: u32) -> u32 {
        self.patches.get(path).map_or(offset, |patch| patch.place(offset))
    }

    /// The edit that wrote this place.
    fn edit_at(&self, path: &str, offset: u32) -> Option<&Edit> {
        self.patches.get(path)?.back(offset).err()
    }
}

struct Comparison<'s> {
    trial: &'s Trial,
    checker: &'s Checker,
    batch: &'s Batch,
    stage: Stage,
    before: &'s State,
    after: &'s State,
    meanings: [&'s MeaningsByPath; 2],
}

impl<'s> Comparison<'s> {
    fn changed_meanings(&self) -> Vec<Place<'s>> {
        let replacing = self.batch.proposals.iter().filter(|proposal| proposal.fix.replaces_call());
        let replaced: FxHashSet<_> =
            replacing.flat_map(|it| &it.fix.edits).map(|it| (it.path.as_str(), it.span.start)).collect();
        let old: FxHashMap<&str, _> =
            self.meanings[0].iter().map(|(path, own)| (self.trial.new_path(path), own)).collect();
        let (nothing, mut places) = (Arc::default(), Vec::new());
        for (path, views) in self.meanings[1].iter().filter(|(path, _)| !self.trial.moves.contains_key(*path)) {
            let known = old.get(path.as_str());
            // A file that several source sets have would leave some of them.
            if known.is_some_and(|known| known.keys().ne(views.keys())) {
                places.push(Some((path.as_str(), 0)));
            }
            for (view, after) in views {
                let before = known.and_then(|known| known.get(view)).map_or(Some(&nothing), Option::as_ref);
                let offsets = match before.zip(after.as_ref()) {
                    Some((before, after)) if before == after && !self.trial.patches.contains_key(path) => continue,
                    Some((before, after)) => self.compare(path, *view, before, after, &replaced),
                    None if before.is_none() && !self.trial.drafts.contains_key(path) => continue,
                    None => vec![0],
                };
                places.extend(offsets.into_iter().map(|offset| Some((path.as_str(), offset))));
            }
        }
        places
    }

    /// The new offsets at which a file fails or means something else.
    fn compare(
        &self,
        path: &str,
        view: ViewId,
        before: &Meanings,
        after: &Meanings,
        replaced: &FxHashSet<(&str, u32)>,
    ) -> Vec<u32> {
        let unedited = Patch::default();
        let patch = self.trial.patches.get(path).unwrap_or(&unedited);
        let known: FxHashSet<u32> = before.faults.iter().filter_map(|offset| patch.forward(*offset)).collect();
        let mut offsets = after.faults.iter().copied().filter(|offset| !known.contains(offset)).collect_vec();

        let kept = before.all.iter().filter(|it| !replaced.contains(&(path, it.offset)));
        let kept = kept.filter_map(|it| Some(((patch.forward(it.offset)?, it.kind), it)));
        let (mut old, mut new) = (kept.into_group_map(), after.all.iter().into_group_map_by(|it| (it.offset, it.kind)));
        let is_jvm = self.checker.layout()[view].platform == Some(Platform::Jvm);
        for (offset, kind) in old.keys().chain(new.keys()).copied().collect::<BTreeSet<_>>() {
            let [old, new] = [&mut old, &mut new].map(|side| side.remove(&(offset, kind)).unwrap_or_default());
            let is_written = patch.back(offset).is_err();
            let counts = match kind {
                Kind::Call => !is_written || !old.is_empty(),
                _ if is_written => false,
                // It may be written down now, for all targets as the JVM has it.
                Kind::Inferred => !old.is_empty() && !new.is_empty() && (is_jvm || self.stage != Stage::Types),
                // A bridge makes its own.
                Kind::NullCheck => !self.trial.patches.contains_key(path),
                Kind::Class | Kind::Lowering => true,
            };
            let keys = || new.iter().flat_map(|it| self.through_new_code(it, view)).collect::<BTreeSet<_>>();
            let keeps_receivers = old
                .iter()
                .flat_map(|it| it.receivers)
                .filter(|at| *at > 0)
                .all(|at| new.iter().flat_map(|it| it.receivers).any(|own| own > 0 && patch.origin(own) == at));
            if counts && (!keeps_receivers || keys() != old.iter().map(|it| it.key).collect()) {
                offsets.push(offset);
            }
        }
        offsets
    }

    /// A call of a function that the batch wrote stands for the calls in that function.
    fn through_new_code(&self, meaning: &Meaning, target: ViewId) -> Vec<u64> {
        let Some(inside) = self.new_body(meaning, target) else { return vec![meaning.key] };
        inside.iter().filter(|it| it.kind == Kind::Call).map(|it| it.key).collect()
    }

    /// What the callee means behind its signature, if the batch wrote it.
    fn new_body(&self, call: &Meaning, target: ViewId) -> Option<Vec<Meaning>> {
        let (db, callee) = (&self.checker.db, call.callee?);
        let input = self.checker.layout()[callee.file].input;
        let ast = syntax(db, input);
        let decl = ast.decl(callee.decl);
        let [first, last] = [decl.name.span.start, decl.span.end - 1].map(|at| self.trial.edit_at(input.path(db), at));
        first.filter(|_| first == last)?;
        let start = Node::Decl(callee.decl).children(ast).first()?.span(ast).start;
        Some(meanings_of(db, callee.file, callee.view, target).within(Span { start, ..decl.span }).to_vec())
    }

    /// The places of the calls whose callee does not mean what the code that it replaces did.
    fn unfaithful_copies(&self) -> Vec<Place<'s>> {
        let copies = self.batch.proposals.iter().filter(|proposal| proposal.fix.repair == Repair::CopyToPlatforms);
        let unfaithful = copies.filter_map(|proposal| {
            let Edit { path, span, text } = &proposal.fix.edits[0];
            let start = self.trial.new_offset(path, span.start);
            let is_faithful = |(view, before): (&ViewId, &Option<Arc<Meanings>>)| {
                let old = before.as_ref()?.within(*span);
                let after = self.meanings[1].get(path)?.get(view)?.as_ref()?;
                let written = after.within(Span { start, end: start + text.len() as u32 });
                let (call, body) = written.iter().find_map(|it| Some((it, self.new_body(it, *view)?)))?;
                let new = written.iter().filter(|it| *it != call).chain(&body);
                let is_outside = |at: &u32| *at > 0 && !(span.start..span.end).contains(at);
                let origin = |at: u32| self.trial.patches[path].origin(at);
                let has_receiver = |at| call.receivers.iter().any(|own| *own > 0 && origin(*own) == at);
                let keeps_receivers = old.iter().flat_map(|it| it.receivers).filter(is_outside).all(has_receiver);
                let key = |it: &Meaning| (it.kind, it.key);
                Some(keeps_receivers && new.map(key).sorted().eq(old.iter().map(key).sorted()))
            };
            let views = self.meanings[0].get(path);
            let is_proven = views.is_some_and(|views| views.iter().all(|it| is_faithful(it) == Some(true)));
            (!is_proven).then_some(Some((path.as_str(), start)))
        });
        unfaithful.collect()
    }

    /// An error hides what follows from it, so ending one may uncover more in its file.
    fn new_findings(&self) -> Vec<Place<'s>> {
        let is_open = |found: &&Found| found.severity > Severity::Note;
        let failing =
            self.before.findings.iter().filter(|found| found.severity == Severity::Error && !self.stage.moves());
        let failing: FxHashSet<&str> = failing.map(|found| found.path.as_str()).collect();
        let mut known = FxHashMap::<_, usize>::default();
        for found in self.before.findings.iter().filter(is_open) {
            let place = (self.trial.new_path(&found.path), self.trial.new_offset(&found.path, found.offset));
            *known.entry((place, found.code, found.diagnostic)).or_default() += found.targets;
        }
        let is_new = |found: &&'s Found| {
            let allowance =
                known.entry(((found.path.as_str(), found.offset), found.code, found.diagnostic)).or_default();
            let is_known = *allowance >= found.targets;
            *allowance = allowance.saturating_sub(found.targets);
            match self.trial.edit_at(&found.path, found.offset) {
                Some(_) if self.stage == Stage::Copies => true,
                Some(edit) if edit.text.contains('\n') => !is_known,
                _ => !is_known && !failing.contains(found.path.as_str()),
            }
        };
        let findings = self.after.findings.iter().filter(is_open).filter(is_new);
        let mut places = findings.map(|found| Some((found.path.as_str(), found.offset))).collect_vec();

        let subject = |entry: &'s Unchecked| (entry.code.clone(), &entry.module, &entry.target, entry.path.as_deref());
        let known = self.before.unchecked.iter().map(subject).counts();
        for (key, count) in self.after.unchecked.iter().map(subject).counts() {
            let path = key.3;
            if known.get(&key).is_none_or(|known| *known < count) && !path.is_some_and(|path| failing.contains(path)) {
                places.push(path.map(|path| (path, 0)));
            }
        }
        places
    }

    fn idle_proposals(&self) -> Vec<usize> {
        let open = self.after.findings.iter().filter(|found| found.needs_fix());
        let left: FxHashMap<_, usize> =
            open.map(|it| ((it.path.as_str(), it.offset, it.code, it.diagnostic, &it.symbols), it.targets)).collect();
        let is_left = |index: &usize| {
            let Found { path, offset, code, diagnostic, symbols, targets, .. } = &self.before.findings[*index];
            let key = (self.trial.new_path(path), self.trial.new_offset(path, *offset), *code, *diagnostic, symbols);
            left.get(&key).is_some_and(|own| own >= targets)
        };
        self.batch.proposals.iter().positions(|proposal| proposal.findings.iter().all(is_left)).collect()
    }
}

/// Finds the proposals that are nearest to a place.
struct Suspects<'s> {
    comparison: &'s Comparison<'s>,
    /// The new offsets of the findings that each is for, by their new paths.
    by_path: FxHashMap<&'s str, Vec<(u32, usize)>>,
    by_name: FxHashMap<Name, Vec<usize>>,
}

impl<'s> Suspects<'s> {
    fn new(comparison: &'s Comparison<'s>) -> Self {
        let (trial, mut by_path, mut by_name) =
            (comparison.trial, FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (index, proposal) in comparison.batch.proposals.iter().enumerate() {
            let findings =
                proposal.findings.iter().map(|it| &comparison.before.findings[*it]).map(|it| (&it.path, it.offset));
            for (path, offset) in findings.chain(proposal.fix.all_edits().map(|edit| (&edit.path, edit.span.start))) {
                by_path.entry(trial.new_path(path)).or_default().push((trial.new_offset(path, offset), index));
            }
            proposal.fix.names.iter().for_each(|name| by_name.entry(*name).or_default().push(index));
        }
        by_path.values_mut().for_each(|places| places.sort_unstable());
        Self { comparison, by_path, by_name }
    }

    fn of(&self, place: Place<'_>, why: Refusal) -> Failure {
        let Comparison { trial, batch, .. } = self.comparison;
        if let Some(edit) = place.and_then(|(path, offset)| trial.edit_at(path, offset)) {
            return Failure { suspects: trial.authors[edit].clone(), is_certain: true, why };
        }
        let near = place.and_then(|(path, offset)| self.near(path, offset));
        Failure { suspects: near.unwrap_or_else(|| (0..batch.proposals.len()).collect()), is_certain: false, why }
    }

    fn near(&self, path: &str, offset: u32) -> Option<Vec<usize>> {
        let (checker, here) = (self.comparison.checker, Span { start: offset, end: offset });
        let file = checker.files_at(path).next()?;
        let (ast, rest) = (syntax(&checker.db, file), file.text(&checker.db).get(offset as usize..)?);
        let word = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        let named = self.by_name.get(&Name::from(word)).into_iter().flatten().copied();
        let within = |span: Span| {
            let own = self.by_path.get(path).map_or(&[][..], Vec::as_slice);
            let rest = own[own.partition_point(|(at, _)| *at < span.start)..].iter();
            rest.take_while(move |(at, _)| *at <= span.end).map(|(_, index)| *index)
        };
        let declaration = around(ast, here).into_iter().rfind(|node| matches!(node, Node::Decl(id) if !id.is_local()));
        let whole_file = Span { start: 0, end: u32::MAX };
        let circles = [
            within(here).chain(named).collect_vec(),
            within(declaration.map_or(here, |node| node.span(ast))).collect(),
            if self.comparison.stage.moves() { within(whole_file).collect() } else { Vec::new() },
        ];
        circles
            .into_iter()
            .find(|circle| !circle.is_empty())
            .map(|circle| circle.into_iter().sorted().dedup().collect())
    }
}
