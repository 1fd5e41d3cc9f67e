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
mod settled;
mod side;
mod sites;

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::change::{Change, Declared, Meaning, Reason, Subject};
pub use self::doubts::{Doubt, Risk};
pub use self::effects::Effect;
pub use self::lookups::*;
use self::settled::Division;
use self::side::Side;
use self::sites::Answer;
use crate::finding::{Code, Statement, Why};
use crate::identity::{Identity, Renderer};
use crate::resolve::{Outcome, Problem, is_reported_in, resolve_file, resolve_parts};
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
    outcomes: FxHashMap<ViewId, Rc<Resolved>>,
}

/// The file in one view.
struct Resolved {
    /// As the resolver left it.
    recorded: Outcome,
    sorted: OnceCell<Rc<Outcome>>,
    lookups: OnceCell<Lookups>,
}

impl Resolved {
    fn sorted(&self) -> &Rc<Outcome> {
        self.sorted.get_or_init(|| sorted(self.recorded.clone()))
    }
}

fn sorted(mut outcome: Outcome) -> Rc<Outcome> {
    outcome.sites.sort_by_key(|site| site.span.start);
    outcome.lowerings.sort_by_key(|(span, _)| span.start);
    Rc::new(outcome)
}

fn is_flawless(outcome: &Outcome) -> bool {
    outcome.problems.is_empty() && outcome.suspicions.is_empty() && outcome.unknowns.is_empty()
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

    fn resolved(&mut self, view: ViewId) -> Rc<Resolved> {
        let resolve = || {
            let recorded = resolve_file(self.db, view, self.file);
            Rc::new(Resolved { recorded, sorted: OnceCell::new(), lookups: OnceCell::new() })
        };
        self.outcomes.entry(view).or_insert_with(resolve).clone()
    }

    fn side(&mut self, own: ViewId, platform: ViewId) -> Side<'a> {
        let (db, view) = (self.db, stand_in(self.db, own));
        let mut outcome = self.resolved(view).sorted().clone();
        let own = &Layout::of(db)[own];
        let is_reported =
            |problem: &Problem| is_reported_in(problem.code, own) && (!problem.is_deferred || own.platform.is_none());
        if !outcome.problems.iter().all(is_reported) {
            Rc::make_mut(&mut outcome).problems.retain(is_reported);
        }
        Side::new(db, outcome, view, platform)
    }

    pub fn compare(&mut self, pairing @ Pairing { fragment, leaf }: Pairing) -> Difference {
        let layout = Layout::of(self.db);
        let mut difference = self.compare_unsettled(pairing).unwrap_or_else(|| {
            let mut sides = [self.side(fragment.today, leaf.today), self.side(fragment.separate, leaf.separate)];
            match layout[fragment.separate].platform {
                None => self.drop_blind_spots(&mut sides[1], leaf.today),
                Some(_) => self.add_platform_problems(&mut sides, &|_| true),
            }
            self.compare_sides(pairing, sides)
        });
        if self.is_shared(pairing) && layout[fragment.separate].platform.is_some() {
            let view = stand_in(self.db, fragment.separate);
            let resolved = self.resolved(view);
            let collect = || lookups(&Lookup::new(self.db, view), self.file, &resolved.recorded);
            difference.lookups = resolved.lookups.get_or_init(collect).clone();
        }
        difference
    }

    /// Compares only the parts that may differ. An error or an unknown reaches beyond its part, so a file that has one
    /// gets no answer here.
    fn compare_unsettled(&mut self, pairing @ Pairing { fragment, leaf }: Pairing) -> Option<Difference> {
        let (db, file) = (self.db, self.file);
        let shared = Lookup::new(db, stand_in(db, fragment.separate));
        let place = Some(shared.view.place_of(fragment.today)).filter(|place| !place.is_empty())?;
        let resolved = Some(self.resolved(shared.id)).filter(|it| is_flawless(&it.recorded))?;
        let division = Division::new(&resolved.recorded, file, place, &shared, &Lookup::new(db, leaf.separate));
        let today = match division.open.is_empty() {
            true => Outcome::default(),
            false => Some(resolve_parts(db, fragment.today, file, &division.open)).filter(is_flawless)?,
        };
        let mut sides = [
            Side::new(db, sorted(today), fragment.today, leaf.today),
            Side::new(db, sorted(division.open_outcome()), shared.id, leaf.separate),
        ];
        self.add_platform_problems(&mut sides, &|id| division.open.has(Some(id)));
        sides.iter().all(|side| is_flawless(&side.outcome)).then(|| {
            let mut difference = self.compare_sides(pairing, sides);
            division.complete(&mut difference);
            difference
        })
    }

    /// Whether it is shared code that has no flag on the first side.
    fn is_shared(&self, Pairing { fragment, leaf }: Pairing) -> bool {
        fragment != leaf && !Layout::of(self.db)[fragment.today].reads_metadata
    }

    fn compare_sides(&self, pairing: Pairing, mut sides: [Side<'a>; 2]) -> Difference {
        let is_metadata = Layout::of(self.db)[pairing.fragment.separate].platform.is_none();
        sides.iter_mut().for_each(Side::index_failures);
        let [today, separate] = sides;
        let mut comparison = Comparison {
            today: &today,
            separate: &separate,
            file: self.file,
            text: self.text,
            lines: OnceCell::new(),
            is_shared: self.is_shared(pairing),
            has_new_error: false,
            difference: Difference { lines: self.lines, ..Difference::default() },
        };
        comparison.compare_errors();
        if !is_metadata {
            comparison.compare_sites();
            comparison.compare_effects();
            comparison.fold_consequences();
            comparison.collect_doubts();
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
            // The last part of a qualified name has an error, which is compared as one.
            Answer::Undecided(Why::NoCounterpart)
                if self.today.outcome.errors().any(|it| span.start < it.span.start && it.span.end == span.end) => {}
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
