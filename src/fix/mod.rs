//! Edits that keep today's behaviour under the flag.

mod expect;
mod names;
mod write;

use std::collections::BTreeMap;

use itertools::Itertools;

pub use self::write::{FileChange, WriteError, diff, write};
use crate::compare::{Change, Declared, Subject};
use crate::decl::Callable;
use crate::finding::Repair;
use crate::resolve::Exposure;
use crate::syntax::ast::{DeclKind, Span};
use crate::types::{Solver, Type};
use crate::view::{Db, FileId, Fragment, Layout, Lookup};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    pub repair: Repair,
    pub edits: Vec<Edit>,
}

impl Fix {
    /// Whether it calls another function than today, on purpose.
    pub fn replaces_call(&self) -> bool {
        matches!(self.repair, Repair::CallOrNull { .. })
    }
}

/// A file that does not exist counts as empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// Relative to the project.
    pub path: String,
    /// Bytes of the normalised text.
    pub span: Span,
    pub text: String,
}

/// Where a change was found.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub db: &'a dyn Db,
    pub fragment: Fragment,
    pub file: FileId,
}

impl Edit {
    fn insert(db: &dyn Db, file: FileId, offset: u32, text: impl Into<String>) -> Self {
        Self {
            path: Layout::of(db)[file].input.path(db).clone(),
            span: Span { start: offset, end: offset },
            text: text.into(),
        }
    }
}

/// The edit that looks right for a change. It has yet to be checked.
pub fn propose(site: Site<'_>, change: &Change) -> Option<Fix> {
    match &change.subject {
        Subject::Error(Some(declared)) => expect::share(site, declared),
        Subject::Shift { old, .. } => expect::share(site, &Declared::Callable(old.clone())),
        Subject::Link { old, extent, result, .. } => keep_throwing(site, change.span, old, *extent, *result),
        Subject::Type { before, after, exposure: Some(Exposure::Public | Exposure::Module), .. } => {
            write_type(site, change.span, *before, *after)
        }
        _ => None,
    }
}

fn write_type(site: Site<'_>, name: Span, ty: Type, inferred: Type) -> Option<Fix> {
    let lookup = Lookup::new(site.db, site.fragment.separate);
    if !Solver::new(&lookup).is_subtype(inferred, ty) {
        return None;
    }
    let (decl, text) = (lookup.ast(site.file).decls.iter().find(|decl| decl.name.span == name)?, text_of(site));
    let offset = match &decl.kind {
        DeclKind::Function(function) => {
            // Only the body's own `=` stands between the parameters and it.
            let crate::syntax::ast::Body::Expr(body) = function.body.as_ref()? else { return None };
            let header = text[..body.span.start as usize]
                .trim_end_matches(|letter: char| letter == '(' || letter.is_whitespace());
            Some(header.strip_suffix('=')?.trim_end()).filter(|header| header.ends_with(')'))?.len() as u32
        }
        _ => name.end,
    };
    let written = names::Names::new(&lookup, site.file).ty(ty)?;
    Some(Fix {
        repair: Repair::WriteType { name: decl.name.name.to_string(), ty: written.clone() },
        edits: vec![Edit::insert(site.db, site.file, offset, format!(": {written}"))],
    })
}

/// `max()` and its like throw on an empty collection, and their twins return null.
fn keep_throwing(site: Site<'_>, name: Span, old: &Callable, extent: Span, result: Type) -> Option<Fix> {
    let text = text_of(site);
    let replacement = format!("{}OrNull", old.name);
    let is_extremum = ["max", "min"]
        .iter()
        .any(|prefix| old.name.strip_prefix(prefix).is_some_and(|rest| ["", "By", "With"].contains(&rest)));
    // A null element, or a null receiver, would be taken for an empty collection.
    let excludes_null = result.class_id().is_some()
        && !result.upper().is_marked_nullable()
        && !text[..name.start as usize].trim_end().ends_with("?.");
    if !is_extremum || !excludes_null || extent == name || !old.package.starts_with("kotlin.") {
        return None;
    }
    let (before, after) = (text[..extent.start as usize].trim_end(), &text[extent.end as usize..]);
    let stands_alone = (before.ends_with(" =") || before.ends_with(" return"))
        && after.starts_with('\n')
        && !after.trim_start().starts_with(['.', '?', '&', '|']);
    let (open, close) = if stands_alone { ("", "") } else { ("(", ")") };
    let insertions = [
        (extent.start, open.to_owned()),
        (name.end, "OrNull".to_owned()),
        (extent.end, format!(" ?: throw NoSuchElementException(){close}")),
    ];
    let edits = insertions
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(offset, text)| Edit::insert(site.db, site.file, offset, text));
    Some(Fix { repair: Repair::CallOrNull { callee: replacement }, edits: edits.collect() })
}

fn text_of<'a>(site: Site<'a>) -> &'a str {
    Layout::of(site.db)[site.file].input.text(site.db)
}

/// The files that the fixes change, or nothing if two edits overlap. Equal edits are made once.
pub fn apply<'f>(
    fixes: impl IntoIterator<Item = &'f Fix>,
    text_of: impl Fn(&str) -> Option<String>,
) -> Option<Vec<FileChange>> {
    let mut by_path: BTreeMap<&str, Vec<Edit>> = BTreeMap::new();
    for edit in fixes.into_iter().flat_map(|fix| &fix.edits) {
        let edits = by_path.entry(&edit.path).or_default();
        if !edits.contains(edit) {
            edits.push(edit.clone());
        }
    }
    let change = |(path, mut edits): (&str, Vec<Edit>)| {
        edits.sort_by_key(|edit| edit.span);
        let is_disjoint = edits.iter().tuple_windows().all(|(first, second)| first.span.end <= second.span.start);
        is_disjoint.then(|| FileChange { path: path.to_owned(), before: text_of(path), edits })
    };
    by_path.into_iter().map(change).collect()
}
