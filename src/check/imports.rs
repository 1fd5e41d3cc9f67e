//! What code depends on from outside its own declaration: imports, for which the resolver records no site, and supertypes.

use itertools::Itertools;

use super::libraries::libraries_of;
use crate::compare::Declared;
use crate::name::{ClassId, Name};
use crate::syntax::ast::{self, Decl, DeclKind, Import, Span};
use crate::view::{FileId, LibraryId, Lookup};

pub fn import_at(file: &ast::File, span: Span) -> Option<&Import> {
    file.imports.iter().find(|import| import.path.iter().any(|segment| segment.span == span))
}

pub fn supertype_spans(decl: &Decl) -> impl Iterator<Item = Span> {
    let supertypes = if let DeclKind::Class(class) = &decl.kind { &class.supertypes[..] } else { &[] };
    supertypes.iter().map(|supertype| supertype.ty.span)
}

pub fn dotted(path: &[ast::Ident]) -> Name {
    Name::from(&path.iter().map(|segment| segment.name).join("."))
}

/// The declarations that it names, or the class whose members it imports. It is empty for a whole package.
pub fn imported<'a>(lookup: &'a Lookup<'a>, file: FileId, import: &Import) -> Vec<Declared> {
    let Some(last) = import.path.last() else { return Vec::new() };
    let class = class_named(lookup, &import.path).and_then(|id| classifier(lookup, id));
    if import.is_star {
        return Vec::from_iter(class);
    }
    let by_name = lookup.file_callables(file, import.alias.unwrap_or(last.name));
    let callables = by_name.iter().filter(|it| it.rank == 0).flat_map(|it| it.members());
    let path = dotted(&import.path);
    let own = callables.filter(|it| it.callable.owner.is_some() || path.starts_with(it.callable.package.as_str()));
    class.into_iter().chain(own.map(|member| Declared::Callable(member.callable.clone()))).collect()
}

pub fn libraries_with(lookup: &Lookup<'_>, package: Name) -> impl Iterator<Item = LibraryId> {
    libraries_of(lookup.view)
        .filter(move |id| lookup.layout[*id].content.as_ref().is_ok_and(|it| it.has_package(package)))
}

pub fn classifier(lookup: &Lookup<'_>, id: ClassId) -> Option<Declared> {
    lookup.header(id).cloned().map(Declared::Class).or_else(|| lookup.alias(id).cloned().map(Declared::Alias))
}

fn class_named(lookup: &Lookup<'_>, path: &[ast::Ident]) -> Option<ClassId> {
    let top_level = |index: usize| Some((index, lookup.package_classifier(dotted(&path[..index]), path[index].name)?));
    let (index, outermost) = (0..path.len()).rev().find_map(top_level)?;
    Some(path[index + 1..].iter().fold(outermost, |class, segment| class.nested(&segment.name)))
}
