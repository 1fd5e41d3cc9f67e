//! A file under one scheme, with its records found by position.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Declared, Meaning};
use crate::decl::Origin;
use crate::name::ClassId;
use crate::resolve::{Fact, Lowering, Outcome, Site};
use crate::syntax::ast::Span;
use crate::view::{Db, FileId, Lookup, ViewId};

pub(super) struct Side<'a> {
    /// Its sites and lowerings are sorted by position.
    pub outcome: Rc<Outcome>,
    pub lookup: Lookup<'a>,
    pub platform: Lookup<'a>,
    /// Where it has an error or an unknown reference. It is filled once the outcome is final.
    pub unresolved: FxHashSet<u32>,
}

impl<'a> Side<'a> {
    pub fn new(db: &'a dyn Db, outcome: Rc<Outcome>, view: ViewId, platform: ViewId) -> Self {
        let [lookup, platform] = [view, platform].map(|it| Lookup::new(db, it));
        Self { outcome, lookup, platform, unresolved: FxHashSet::default() }
    }

    pub fn index_failures(&mut self) {
        let errors = self.outcome.errors().map(|problem| problem.span.start);
        self.unresolved = errors.chain(self.outcome.unknowns.iter().map(|unknown| unknown.span.start)).collect();
    }

    pub fn is_unresolved_at(&self, offset: u32) -> bool {
        self.unresolved.contains(&offset)
    }

    /// Whether the name at this offset has no certain meaning. It may keep one in spite of an error.
    pub fn fails_at(&self, offset: u32) -> bool {
        let sites = self.sites_at(offset);
        let is_unknown = || self.outcome.unknowns.iter().any(|unknown| unknown.span.start == offset);
        sites.iter().any(|site| site.fact == Fact::Broken)
            || (self.is_unresolved_at(offset) && (sites.is_empty() || is_unknown()))
    }

    /// The sites of each offset.
    pub fn places(&self) -> impl Iterator<Item = &[Site]> {
        self.outcome.sites.chunk_by(|left, right| left.span.start == right.span.start)
    }

    pub fn sites_at(&self, offset: u32) -> &[Site] {
        self.sites_in(Span { start: offset, end: offset + 1 })
    }

    pub fn sites_in(&self, span: Span) -> &[Site] {
        span.starting_in(&self.outcome.sites, |site| site.span)
    }

    pub fn lowerings_at(&self, offset: u32) -> &[(Span, Lowering)] {
        Span { start: offset, end: offset + 1 }.starting_in(&self.outcome.lowerings, |(span, _)| *span)
    }

    pub fn meaning_at(&self, offset: u32) -> Option<Meaning> {
        let inferred = self.sites_at(offset).iter().find_map(|site| match site.fact {
            Fact::Inferred { name, ty, .. } => {
                Some(Meaning { text: format!("{name}: {ty:#}"), origin: Origin::Synthetic })
            }
            _ => None,
        });
        inferred.or_else(|| self.declared_at(offset).as_ref().map(Declared::meaning))
    }

    /// The declaration that the name at this offset means.
    pub fn declared_at(&self, offset: u32) -> Option<Declared> {
        let around = self.outcome.sites.iter().filter(|site| site.span.start <= offset && offset < site.span.end);
        around.filter(|site| site.span.start == offset || matches!(site.fact, Fact::Class(_))).find_map(|site| {
            match &site.fact {
                Fact::Call { callee, .. } => Some(Declared::Callable(callee.clone())),
                Fact::Class(id) => self.classifier(*id),
                _ => None,
            }
        })
    }

    /// The innermost declaration outside bodies.
    pub fn declaration_around(&self, file: FileId, span: Span) -> Span {
        let mut decls = self.lookup.ast(file).decls.iter().map(|decl| decl.span);
        decls.rfind(|decl| decl.start <= span.start && span.end <= decl.end).unwrap_or(span)
    }

    pub fn classifier(&self, id: ClassId) -> Option<Declared> {
        let class = self.lookup.header(id).cloned().map(Declared::Class);
        class.or_else(|| self.lookup.alias(id).cloned().map(Declared::Alias))
    }
}
