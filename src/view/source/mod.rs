//! Turns the declarations of source files into the declaration model. It stands for the phases of K2's
//! `FirResolvePhase` that come before bodies, each run for a declaration when it is first needed.

mod annotations;
mod callables;
mod contracts;
mod headers;
mod scope;
mod type_refs;

use std::sync::Arc;

pub use callables::{component_name, implied_members};
pub use contracts::calls_in_place_span;
pub use headers::{class_id_of, visibility_of};
pub use scope::{Named, TypeLevel, TypeScope};
pub use type_refs::TypeEvent;

use super::{Db, FileId, Lookup, SourceDecl, ViewId};
use crate::decl::{Callable, Class, Origin, TypeAlias};
use crate::name::Name;
use crate::syntax::ast::{self, DeclId, DeclKind};

/// Resolves the written types and signatures of one file in one view.
pub struct Reader<'a> {
    pub lookup: &'a Lookup<'a>,
    pub file: FileId,
    pub ast: &'a ast::File,
    /// What each written type turned out to be, for whoever checks the declaration.
    pub events: Vec<TypeEvent>,
}

impl<'a> Reader<'a> {
    pub fn new(lookup: &'a Lookup<'a>, file: FileId) -> Self {
        Self { lookup, file, ast: lookup.ast(file), events: Vec::new() }
    }

    fn origin(&self, decl: DeclId) -> Origin {
        SourceDecl { view: self.lookup.id, file: self.file, decl }.origin()
    }
}

#[salsa::tracked(cycle_result = cyclic)]
pub fn class_header(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> Option<Arc<Class>> {
    let lookup = Lookup::new(db, view);
    let mut reader = Reader::new(&lookup, file);
    reader.class(decl, &reader.scope_around(decl)).map(Arc::new)
}

#[salsa::tracked(cycle_result = cyclic)]
pub fn type_alias(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> Option<Arc<TypeAlias>> {
    let lookup = Lookup::new(db, view);
    let mut reader = Reader::new(&lookup, file);
    reader.alias(decl, &reader.scope_around(decl)).map(Arc::new)
}

pub fn signature(db: &dyn Db, view: ViewId, file: FileId, decl: DeclId) -> Option<&Arc<Callable>> {
    signatures(db, view, file)[decl.0 as usize].as_ref()
}

/// Those of a file mostly name the same types, so they are cheaper together.
#[salsa::tracked]
fn signatures(db: &dyn Db, view: ViewId, file: FileId) -> Vec<Option<Arc<Callable>>> {
    let lookup = Lookup::new(db, view);
    let mut reader = Reader::new(&lookup, file);
    let decls = (0..reader.ast.decls.len() as u32).map(DeclId);
    decls.map(|decl| reader.callable(decl, &reader.scope_around(decl)).map(Arc::new)).collect()
}

fn cyclic<T>(_: &dyn Db, _: salsa::Id, _: ViewId, _: FileId, _: DeclId) -> Option<T> {
    None
}

pub(super) fn declared_members(
    lookup: &Lookup<'_>,
    class: &Class,
    source: SourceDecl,
    name: Name,
) -> Vec<Arc<Callable>> {
    let ast = lookup.ast(source.file);
    let DeclKind::Class(body) = &ast.decl(source.decl).kind else { return Vec::new() };
    let signature = |decl: DeclId| signature(lookup.db, source.view, source.file, decl).cloned();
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
