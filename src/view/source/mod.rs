//! Turns the declarations of source files into the declaration model. It stands for the phases of K2's
//! `FirResolvePhase` that come before bodies, each run for a declaration when it is first needed.

mod annotations;
mod callables;
mod contracts;
mod headers;
mod scope;
mod type_refs;

use std::sync::Arc;

use itertools::Itertools;
use thin_vec::ThinVec;

pub use callables::{component_name, implied_members};
pub use contracts::calls_in_place_span;
pub use headers::{class_id_of, visibility_of};
pub use scope::{Named, TypeLevel, TypeScope};
pub use type_refs::TypeEvent;

use super::index::parent_of;
use super::{Answer, Db, FileId, Layout, Lookup, SourceDecl, ViewId};
use crate::decl::{Callable, Class, Origin, TypeAlias};
use crate::name::ClassId;
use crate::name::Name;
use crate::syntax::ast::{self, DeclId, DeclKind};

/// Resolves the written types and signatures of one file in one view.
pub struct Reader<'a> {
    pub lookup: &'a Lookup<'a>,
    pub file: FileId,
    pub ast: &'a ast::File,
    /// What each written type turned out to be, for whoever checks the declaration.
    pub events: Vec<TypeEvent>,
    /// The annotations and aliases in the signature that is being read.
    met: ThinVec<ClassId>,
}

impl<'a> Reader<'a> {
    pub fn new(lookup: &'a Lookup<'a>, file: FileId) -> Self {
        Self { lookup, file, ast: lookup.ast(file), events: Vec::new(), met: ThinVec::new() }
    }

    fn origin(&self, decl: DeclId) -> Origin {
        SourceDecl { view: self.lookup.id, file: self.file, decl }.origin()
    }
}

pub fn class_header(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> &Option<Arc<Class>> {
    &read_header(db, view, file, decl).value
}

#[salsa::tracked(cycle_result = cyclic)]
pub(super) fn read_header(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> Answer<Option<Arc<Class>>> {
    let lookup = Lookup::new(db, view);
    let mut reader = Reader::new(&lookup, file);
    let header = lookup.answer(|| reader.class(decl, &reader.scope_around(decl)).map(Arc::new));
    lookup.confirm(header, |own, sibling| {
        let both = own.as_deref().zip(class_header(db, sibling, file, decl).as_deref());
        both.is_some_and(|(own, other)| *own == Class { origin: own.origin, ..other.clone() })
    })
}

#[salsa::tracked(cycle_result = cyclic)]
pub(super) fn read_alias(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> Answer<Option<Arc<TypeAlias>>> {
    let lookup = Lookup::new(db, view);
    let mut reader = Reader::new(&lookup, file);
    lookup.answer(|| reader.alias(decl, &reader.scope_around(decl)).map(Arc::new))
}

pub fn signature(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> Option<&Arc<Callable>> {
    read_signature(db, SourceDecl { view, file, decl }).value.as_ref()
}

impl<'a> Lookup<'a> {
    pub fn signature(&self, source: SourceDecl) -> Option<&'a Arc<Callable>> {
        self.take(read_signature(self.db, source)).as_ref()
    }
}

type Signature = Answer<Option<Arc<Callable>>>;

fn read_signature(db: &dyn Db, SourceDecl { view, file, decl }: SourceDecl) -> &Signature {
    let all = signatures(db, view, file, parent_of(db, Layout::of(db)[file].input, decl));
    &all[all.partition_point(|(id, _)| *id < decl)].1
}

/// Those of a class, or at the top of a file. They mostly name the same types, so they are cheaper together.
#[salsa::tracked]
fn signatures(db: &dyn Db, view: ViewId, file: FileId, class: Option<DeclId>) -> Vec<(DeclId, Signature)> {
    let lookup = Lookup::new(db, view);
    let mut reader = Reader::new(&lookup, file);
    let decls = match class.map(|id| &reader.ast.decl(id).kind) {
        Some(DeclKind::Class(body)) => &body.members,
        _ => &reader.ast.top_level,
    };
    let scope = reader.scope_around(decls[0]);
    let mut read = |decl| {
        let callable = lookup.answer(|| reader.callable(decl, &scope).map(Arc::new));
        lookup.confirm(callable, |own, sibling| {
            own.as_deref().is_none_or(|own| {
                let other = signature(db, sibling, file, decl);
                other.is_some_and(|other| *own == Callable { origin: own.origin, ..(**other).clone() })
            })
        })
    };
    decls.iter().sorted().map(|decl| (*decl, read(*decl))).collect()
}

fn cyclic<T>(_: &dyn Db, _: salsa::Id, _: ViewId, _: FileId, _: DeclId) -> Answer<Option<T>> {
    Answer::unsure(None)
}

pub(super) fn declared_members(
    lookup: &Lookup<'_>,
    class: &Class,
    source: SourceDecl,
    name: Name,
) -> Vec<Arc<Callable>> {
    let ast = lookup.ast(source.file);
    let DeclKind::Class(body) = &ast.decl(source.decl).kind else { return Vec::new() };
    let signature = |decl: DeclId| lookup.signature(SourceDecl { decl, ..source }).cloned();
    let written = body
        .members
        .iter()
        .filter(|member| ast.decl(**member).name.name == name)
        .filter_map(|member| signature(*member));
    written.chain(implied_members(ast, body, class, Some(name), &signature)).collect()
}

/// Whether the class implements its supertype at this position with `by`.
pub(super) fn delegates(lookup: &Lookup<'_>, class: &Class, position: usize) -> bool {
    let Some(source) = SourceDecl::of(class.origin) else { return false };
    let DeclKind::Class(body) = &lookup.ast(source.file).decl(source.decl).kind else { return false };
    let written = position.checked_sub(usize::from(class.kind == crate::decl::ClassKind::Enum));
    written.and_then(|position| body.supertypes.get(position)).is_some_and(|supertype| supertype.delegate.is_some())
}

pub(super) fn member_names(lookup: &Lookup<'_>, source: SourceDecl) -> Vec<Name> {
    let ast = lookup.ast(source.file);
    let DeclKind::Class(body) = &ast.decl(source.decl).kind else { return Vec::new() };
    let mut names: Vec<Name> = body.members.iter().map(|member| ast.decl(*member).name.name).collect();
    if ast.decl(source.decl).modifiers.contains(ast::Modifiers::DATA) {
        names.extend((1..body.members.len()).map(callables::component_name).chain([crate::name!("copy")]));
    }
    names
}
