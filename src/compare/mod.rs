//! Turns a file's outcomes under the two schemes into what changes between them.

mod deferred;
mod errors;
mod lookups;
mod render;
mod sites;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::lookups::*;
pub use self::render::Renderer;
use crate::decl::{Callable, Class, Origin, TypeAlias};
use crate::diagnostic::Diagnostic;
use crate::finding::{Code, Severity};
use crate::name::Name;
use crate::resolve::{Exposure, Fact, Outcome, Problem, Site, is_reported_in, resolve_file};
use crate::syntax::LineIndex;
use crate::syntax::ast::{DeclId, Span};
use crate::types::Type;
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

#[derive(Debug, PartialEq, Eq)]
pub struct Change {
    pub span: Span,
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub diagnostic: Option<Diagnostic>,
    pub subject: Subject,
    pub today: Option<Meaning>,
    pub separate: Option<Meaning>,
    /// The symbols that change. Changes of several targets are one finding if these are equal.
    pub identity: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Subject {
    /// With what the name means today.
    Error(Option<Declared>),
    Shift {
        old: Arc<Callable>,
        new: Arc<Callable>,
    },
    Receiver(Arc<Callable>),
    Link {
        old: Arc<Callable>,
        twin: Arc<Callable>,
        extent: Span,
        result: Type,
    },
    /// A reified argument has no exposure.
    Type {
        before: Type,
        after: Type,
        exposure: Option<Exposure>,
        reason: Reason,
    },
}

/// Why an inferred type changes.
#[derive(Debug, PartialEq, Eq)]
pub enum Reason {
    Call(Name),
    Supertypes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declared {
    Callable(Arc<Callable>),
    Class(Arc<Class>),
    Alias(Arc<TypeAlias>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Meaning {
    pub text: String,
    pub origin: Origin,
}

impl Declared {
    pub fn origin(&self) -> Origin {
        match self {
            Self::Callable(callable) => callable.origin,
            Self::Class(class) => class.origin,
            Self::Alias(alias) => alias.origin,
        }
    }

    fn meaning(&self) -> Meaning {
        let text = match self {
            Self::Callable(callable) => callable.to_string(),
            Self::Class(class) => class.to_string(),
            Self::Alias(alias) => alias.to_string(),
        };
        Meaning { text, origin: self.origin() }
    }
}

/// A reference that was not resolved.
#[derive(Debug, PartialEq, Eq)]
pub struct Doubt {
    pub span: Span,
    pub name: Name,
    pub reason: String,
    /// There is a sign that the schemes differ here.
    pub may_hide_change: bool,
}

/// A source set's two views, and those of its target, through which types are compared and calls are linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pairing {
    pub fragment: Fragment,
    pub leaf: Fragment,
}

/// A file under one scheme.
struct Side<'a> {
    outcome: Rc<Outcome>,
    lookup: Lookup<'a>,
    platform: Lookup<'a>,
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
            Rc::new(outcome)
        });
        let (mut outcome, platform) = (outcome.clone(), Lookup::new(db, platform));
        let own = &Layout::of(db)[own];
        let is_reported =
            |problem: &Problem| is_reported_in(problem.code, own) && (!problem.is_deferred || own.platform.is_none());
        if !outcome.problems.iter().all(is_reported) {
            Rc::make_mut(&mut outcome).problems.retain(is_reported);
        }
        Side { outcome, lookup: Lookup::new(db, view), platform }
    }

    pub fn compare(&mut self, Pairing { fragment, leaf }: Pairing) -> Difference {
        let mut sides = [self.side(fragment.today, leaf.today), self.side(fragment.separate, leaf.separate)];
        let is_metadata = Layout::of(self.db)[fragment.separate].platform.is_none();
        match is_metadata {
            true => self.drop_blind_spots(&mut sides[1], leaf.today),
            false => self.add_platform_problems(&mut sides),
        }
        let [today, separate] = sides;
        let mut comparison = Comparison {
            today: &today,
            separate: &separate,
            file: self.file,
            text: self.text,
            lines: OnceCell::new(),
            is_shared: fragment != leaf && !today.lookup.view.reads_metadata,
            difference: Difference { lines: self.lines, ..Difference::default() },
        };
        comparison.compare_errors();
        if !is_metadata {
            comparison.compare_sites();
            comparison.collect_doubts();
            comparison.collect_lookups();
        }
        let suppressed = || today.outcome.suppressed.iter().chain(&separate.outcome.suppressed);
        comparison.difference.changes.retain(|change| {
            !suppressed().any(|(offset, code)| *offset == change.span.start && code == change.code.name())
        });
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

impl Side<'_> {
    fn sites_at(&self, offset: u32) -> &[Site] {
        let sites = &self.outcome.sites;
        let first = sites.partition_point(|site| site.span.start < offset);
        &sites[first..first + sites[first..].partition_point(|site| site.span.start == offset)]
    }

    fn meaning_at(&self, offset: u32) -> Option<Meaning> {
        let inferred = self.sites_at(offset).iter().find_map(|site| match site.fact {
            Fact::Inferred { name, ty, .. } => {
                Some(Meaning { text: format!("{name}: {ty:#}"), origin: Origin::Synthetic })
            }
            _ => None,
        });
        inferred.or_else(|| self.declared_at(offset).as_ref().map(Declared::meaning))
    }

    /// The declaration that the name at this offset means.
    fn declared_at(&self, offset: u32) -> Option<Declared> {
        let around = self.outcome.sites.iter().filter(|site| site.span.start <= offset && offset < site.span.end);
        around.filter(|site| site.span.start == offset || matches!(site.fact, Fact::Class(_))).find_map(|site| {
            match &site.fact {
                Fact::Call { callee, .. } => Some(Declared::Callable(callee.clone())),
                Fact::Class(id) => self
                    .lookup
                    .header(*id)
                    .cloned()
                    .map(Declared::Class)
                    .or_else(|| self.lookup.alias(*id).cloned().map(Declared::Alias)),
                _ => None,
            }
        })
    }
}
