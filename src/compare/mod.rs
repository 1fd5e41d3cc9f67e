//! Turns a file's outcomes under the two schemes into what changes between them.

mod errors;
mod render;
mod sites;

use std::cell::OnceCell;
use std::sync::Arc;

pub use self::render::Renderer;
use crate::decl::{Callable, Class, Origin, TypeAlias};
use crate::finding::{Code, Severity};
use crate::name::Name;
use crate::resolve::{Exposure, Fact, Outcome, Site, resolve_file};
use crate::syntax::LineIndex;
use crate::syntax::ast::{DeclId, Span};
use crate::types::Type;
use crate::view::{Db, FileId, Fragment, Layout, Lookup};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Difference {
    pub changes: Vec<Change>,
    pub doubts: Vec<Doubt>,
    pub references: usize,
    /// The type of a declaration differs, so platform code that uses it has to be compared too.
    pub spreads: bool,
    /// Where the file uses declarations whose types are inferred.
    pub uses: Vec<(FileId, DeclId, Span)>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Change {
    pub span: Span,
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub diagnostic: Option<&'static str>,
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

/// A file under one scheme.
struct Side<'a> {
    outcome: Outcome,
    lookup: Lookup<'a>,
    platform: Lookup<'a>,
}

struct Comparison<'c, 'a> {
    today: &'c Side<'a>,
    separate: &'c Side<'a>,
    file: FileId,
    text: &'a str,
    lines: OnceCell<LineIndex>,
    is_shared: bool,
    difference: Difference,
}

/// `leaf` is the fragment of the target, through which types are compared and calls are linked.
#[salsa::tracked]
pub fn compare_file(db: &dyn Db, fragment: Fragment, leaf: Fragment, file: FileId) -> Difference {
    let side = |view, platform| {
        let mut outcome = resolve_file(db, view, file);
        outcome.sites.sort_by_key(|site| site.span.start);
        Side { outcome, lookup: Lookup::new(db, view), platform: Lookup::new(db, platform) }
    };
    let (today, separate) = (side(fragment.today, leaf.today), side(fragment.separate, leaf.separate));
    let mut comparison = Comparison {
        today: &today,
        separate: &separate,
        file,
        text: Layout::of(db)[file].input.text(db),
        lines: OnceCell::new(),
        is_shared: fragment != leaf,
        difference: Difference::default(),
    };
    comparison.compare_errors();
    comparison.compare_sites();
    comparison.collect_doubts();
    let suppressed = || today.outcome.suppressed.iter().chain(&separate.outcome.suppressed);
    comparison.difference.changes.retain(|change| {
        !suppressed().any(|(offset, code)| *offset == change.span.start && code == change.code.name())
    });
    comparison.difference
}

impl Side<'_> {
    fn sites_at(&self, offset: u32) -> &[Site] {
        let sites = &self.outcome.sites;
        let first = sites.partition_point(|site| site.span.start < offset);
        &sites[first..first + sites[first..].partition_point(|site| site.span.start == offset)]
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
