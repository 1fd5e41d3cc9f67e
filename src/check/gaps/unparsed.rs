//! What a file with a syntax error may declare, and which changes can follow from losing that.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::compare::{Change, Declared, Subject};
use crate::decl::Callable;
use crate::syntax::ast::{self, Span};
use crate::view::{Db, FileId, SourceFile, syntax};

pub struct Unparsed<'a> {
    pub file: FileId,
    /// The top-level declarations before this offset are as they would be without the error.
    pub damaged_from: u32,
    /// Those of the damaged part. It is `None` for a file that was saved as UTF-16, in which none can be found.
    words: Option<FxHashSet<&'a str>>,
}

impl<'a> Unparsed<'a> {
    pub fn of(db: &'a dyn Db, file: SourceFile) -> Option<Self> {
        let (text, tree) = (file.text(db), syntax(db, file));
        let error = tree.errors.first()?.span.start;
        // An error between declarations may be a stray brace, which has ended any of those before it too early.
        let mut spans = tree.top_level.iter().map(|id| tree.decl(*id).span);
        let damaged_from = spans.find(|it| it.start <= error && error <= it.end).map_or(0, |it| it.start);
        let damaged = text.get(damaged_from as usize..).unwrap_or(text);
        Some(Self { file: file.id(db), damaged_from, words: (!text.contains('\0')).then(|| code_words(damaged)) })
    }

    fn may_declare(&self, name: &str) -> bool {
        self.words.as_ref().is_none_or(|own| words(name).next().is_some() && words(name).all(|it| own.contains(it)))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// Without the lines that are comments. A block comment stays, since it may be what has swallowed the code.
fn code_words(text: &str) -> FxHashSet<&str> {
    text.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(words).collect()
}

/// For each change, whether it is about a name that one of the files may declare, or can follow from such a change.
pub fn may_follow_from_unparsed(changes: &[Change], text: &str, tree: &ast::File, files: &[Rc<Unparsed>]) -> Vec<bool> {
    let is_named = |change: &Change| {
        let written = text.get(change.span.start as usize..change.span.end as usize);
        let mut names = written.into_iter().chain(callee(change).map(|it| it.name.as_str()));
        names.any(|name| files.iter().any(|file| file.may_declare(name)))
    };
    let named = changes.iter().map(is_named).collect_vec();
    let around = |span: Span| tree.decls.iter().rposition(|it| it.span.covers(span));
    let doubted = changes.iter().zip(&named).filter(|(_, it)| **it).filter_map(|(it, _)| around(it.span)).collect_vec();
    let can_follow = |change: &Change| {
        !doubted.is_empty()
            && matches!(change.subject, Subject::Error(None) | Subject::Type { .. } | Subject::Effect(_))
            && around(change.span).is_some_and(|decl| doubted.contains(&decl))
    };
    changes.iter().zip(named).map(|(change, is_named)| is_named || can_follow(change)).collect()
}

/// An operator is called without its name.
fn callee(change: &Change) -> Option<&Callable> {
    match &change.subject {
        Subject::Shift { old, .. } | Subject::Link { old, .. } | Subject::Error(Some(Declared::Callable(old))) => {
            Some(old)
        }
        _ => None,
    }
}
