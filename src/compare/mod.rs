//! Turns a file's outcomes under the two schemes into what changes between them. Each site is the same, changed or
//! undecided.

mod change;
mod deferred;
mod doubts;
mod effects;
mod errors;
mod folding;
mod inferred;
mod lookups;
mod side;
mod sites;

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::change::{Change, Declared, Meaning, Reason, Subject};
pub use self::doubts::{Doubt, Risk};
pub use self::effects::Effect;
pub use self::lookups::*;
use self::side::Side;
use self::sites::Answer;
use crate::finding::{Code, Statement, Why};
use crate::identity::{Identity, Renderer};
use crate::resolve::{Outcome, Problem, is_reported_in, resolve_file};
use crate::syntax::LineIndex;
use crate::syntax::ast::{DeclId, Span};
use crate::view::{Db, FileId, Fragment, Layout, Lookup, ViewId, stand_in};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Difference {
    pub changes: Vec<Change>,
    pub doubts: Vec<Doubt>,
    pub lines: usize,
    pub references: usize,
    /// The type of a declaration differs, so platform code that uses it has to be compared too.
    pub spreads: bool,
    /// Where the file uses declarations whose types are inferred.
    pub uses: Vec<(FileId, DeclId, Span)>,
    pub lookups: Lookups,
}

/// A source set's two views, and those of its target, through which types are compared and calls are linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pairing {
    pub fragment: Fragment,
    pub leaf: Fragment,
}

/// Resolves one file for several targets, and only once in each view.
pub struct Comparer<'a> {
    db: &'a dyn Db,
    file: FileId,
    text: &'a str,
    lines: usize,
    outcomes: FxHashMap<ViewId, Rc<Outcome>>,
}

struct Comparison<'c, 'a> {
    today: &'c Side<'a>,
    separate: &'c Side<'a>,
    file: FileId,
    text: &'a str,
    lines: OnceCell<LineIndex>,
    /// It is shared code that has no flag on the first side.
    is_shared: bool,
    has_new_error: bool,
    difference: Difference,
}

impl<'a> Comparer<'a> {
    pub fn new(db: &'a dyn Db, file: FileId) -> Self {
        let text = Layout::of(db)[file].input.text(db);
        let lines =
            text.bytes().filter(|byte| *byte == b'\n').count() + usize::from(text.ends_with(|last| last != '\n'));
        Self { db, file, text, lines, outcomes: FxHashMap::default() }
    }

    fn side(&mut self, own: ViewId, platform: ViewId) -> Side<'a> {
        let (db, view) = (self.db, stand_in(self.db, own));
        let outcome = self.outcomes.entry(view).or_insert_with(|| {
            let mut outcome = resolve_file(db, view, self.file);
            outcome.sites.sort_by_key(|site| site.span.start);
            outcome.lowerings.sort_by_key(|(span, _)| span.start);
            Rc::new(outcome)
        });
        let (mut outcome, platform) = (outcome.clone(), Lookup::new(db, platform));
        let own = &Layout::of(db)[own];
        let is_reported =
            |problem: &Problem| is_reported_in(problem.code, own) && (!problem.is_deferred || own.platform.is_none());
        if !outcome.problems.iter().all(is_reported) {
            Rc::make_mut(&mut outcome).problems.retain(is_reported);
        }
        Side { outcome, lookup: Lookup::new(db, view), platform, unresolved: FxHashSet::default() }
    }

    pub fn compare(&mut self, Pairing { fragment, leaf }: Pairing) -> Difference {
        let mut sides = [self.side(fragment.today, leaf.today), self.side(fragment.separate, leaf.separate)];
        let is_metadata = Layout::of(self.db)[fragment.separate].platform.is_none();
        match is_metadata {
            true => self.drop_blind_spots(&mut sides[1], leaf.today),
            false => self.add_platform_problems(&mut sides),
        }
        sides.iter_mut().for_each(Side::index_failures);
        let [today, separate] = sides;
        let mut comparison = Comparison {
            today: &today,
            separate: &separate,
            file: self.file,
            text: self.text,
            lines: OnceCell::new(),
            is_shared: fragment != leaf && !today.lookup.view.reads_metadata,
            has_new_error: false,
            difference: Difference { lines: self.lines, ..Difference::default() },
        };
        comparison.compare_errors();
        if !is_metadata {
            comparison.compare_sites();
            comparison.compare_effects();
            comparison.fold_consequences();
            comparison.collect_doubts();
            comparison.collect_lookups();
        }
        comparison.settle_doubts();
        comparison.difference
    }

    /// The name around the offset, with what it means today and with the flag.
    pub fn meanings(
        &mut self,
        Pairing { fragment, leaf }: Pairing,
        offset: u32,
    ) -> Option<(Span, [Option<Meaning>; 2])> {
        let sides = [self.side(fragment.today, leaf.today), self.side(fragment.separate, leaf.separate)];
        let spans = sides.iter().flat_map(|side| &side.outcome.sites).map(|site| site.span);
        let span =
            spans.filter(|span| span.start <= offset && offset < span.end).min_by_key(|span| span.end - span.start)?;
        Some((span, sides.map(|side| side.meaning_at(span.start))))
    }
}

impl<'a> Comparison<'_, 'a> {
    fn identity(&self) -> Identity<'_, 'a> {
        Identity { today: &self.today.platform, separate: &self.separate.platform }
    }

    fn conclude(&mut self, span: Span, answer: Answer) {
        match answer {
            Answer::Same => {}
            Answer::Changed(subject) => self.add_silent_change(span, subject),
            // Code with a new error is checked again once that is mended.
            Answer::Undecided(_) if self.has_new_error => {}
            Answer::Undecided(why) => self.doubt(span, why, Risk::Possible),
        }
    }

    fn add_silent_change(&mut self, span: Span, subject: Subject) {
        let (code, severity) = subject.class();
        let [today, separate] = [self.today, self.separate].map(|side| Renderer::new(&side.platform, self.file));
        let identity = subject.key(&today, &separate);
        let [today, separate] = subject.meanings().map_or([None, None], |both| both.map(Some));
        self.difference.spreads |= code == Code::ClassShift;
        self.difference.changes.push(Change {
            span,
            code,
            severity,
            message: Statement::Change(subject.message().expect("an error is no silent change")),
            diagnostic: None,
            subject,
            today,
            separate,
            identity,
            is_suppressed: self.is_suppressed(span, code),
        });
    }

    fn is_suppressed(&self, span: Span, code: Code) -> bool {
        let mut suppressed = self.today.outcome.suppressed.iter().chain(&self.separate.outcome.suppressed);
        suppressed.any(|(offset, name)| *offset == span.start && name == code.name())
    }
}
