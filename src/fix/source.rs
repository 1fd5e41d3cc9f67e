//! The edits that fixes are made of. Each finds its place in the syntax tree, and follows the layout around it.

use itertools::Itertools;

use super::{Edit, Fix};
use crate::syntax::ast::{self, Decl, DeclId, DeclKind, ExprKind, Span, TypeRefKind};
use crate::syntax::walk::{Node, around};
use crate::syntax::{self, Anchors, DeclAnchors};
use crate::view::{self, Db, FileId, Layout, SetId, SourceFile};

pub const INDENT: &str = "    ";
pub const VISIBILITIES: [&str; 4] = ["public", "protected", "internal", "private"];

/// The modifiers in the order of Kotlin's coding conventions, as far as a fix adds or meets them before those.
const MODIFIER_ORDER: [&str; 18] = [
    "public",
    "protected",
    "private",
    "internal",
    "expect",
    "actual",
    "final",
    "open",
    "abstract",
    "sealed",
    "external",
    "override",
    "tailrec",
    "suspend",
    "fun",
    "inline",
    "infix",
    "operator",
];

#[derive(Clone, Copy)]
pub struct Source<'a> {
    db: &'a dyn Db,
    input: SourceFile,
    pub path: &'a str,
    pub text: &'a str,
    pub ast: &'a ast::File,
}

#[salsa::tracked]
fn anchors(db: &dyn Db, file: SourceFile) -> Option<Anchors> {
    let ast = view::syntax(db, file);
    (ast.errors.is_empty() && !ast.is_java).then(|| syntax::anchors(file.text(db)))
}

impl<'a> Source<'a> {
    pub fn of(db: &'a dyn Db, file: FileId) -> Self {
        let input = Layout::of(db)[file].input;
        Self { db, input, path: input.path(db), text: input.text(db), ast: view::syntax(db, input) }
    }

    pub fn all_in(db: &'a dyn Db, set: SetId) -> impl Iterator<Item = Self> {
        Layout::of(db)[set].kotlin.files(db).iter().map(move |file| Self::of(db, file.id(db)))
    }

    pub fn id(self) -> FileId {
        self.input.id(self.db)
    }

    pub fn name(self) -> &'a str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Its name up to the first dot.
    pub fn stem(self) -> &'a str {
        self.name().split('.').next().unwrap_or_default()
    }

    /// The folder in the set's root that corresponds to its own: that of its package, as far as it keeps to that.
    pub fn folder_in(self, set: SetId) -> Option<String> {
        let layout = Layout::of(self.db);
        let own_root = layout[layout[self.id()].set].first_root.as_deref();
        let inside = own_root.and_then(|root| self.path.strip_prefix(root)?.rsplit_once('/'));
        Some(format!("{}{}", layout[set].first_root.as_ref()?, inside.map_or("", |(folder, _)| folder)))
    }

    pub fn at(self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn anchors(self) -> Option<&'a Anchors> {
        anchors(self.db, self.input).as_ref()
    }

    pub fn tokens(self, decl: &Decl) -> Option<&'a DeclAnchors> {
        self.anchors()?.decls.get(&decl.span)
    }

    pub fn replace(self, span: Span, text: impl Into<String>) -> Edit {
        Edit { path: self.path.to_owned(), span, text: text.into() }
    }

    pub fn insert(self, offset: u32, text: impl Into<String>) -> Edit {
        self.replace(Span { start: offset, end: offset }, text)
    }

    /// With its lines, if it has them to itself, and else with the spaces after it.
    pub fn remove(self, span: Span) -> Edit {
        let (before, after) = (self.line_before(span.start), &self.text[span.end as usize..]);
        let rest = after.trim_start_matches([' ', '\t', ';']);
        let end = (self.text.len() - rest.len()) as u32;
        match before.trim().is_empty() && rest.starts_with('\n') {
            true => self.replace(Span { start: span.start - before.len() as u32, end: end + 1 }, ""),
            false => self.replace(Span { end, ..span }, ""),
        }
    }

    /// Also the empty line before it.
    pub fn remove_paragraph(self, span: Span) -> Edit {
        let mut edit = self.remove(span);
        edit.span.start -=
            u32::from(self.text[..edit.span.start as usize].ends_with("\n\n") && self.at(edit.span).ends_with('\n'));
        edit
    }

    fn line_before(self, offset: u32) -> &'a str {
        self.text[..offset as usize].rsplit('\n').next().unwrap_or_default()
    }

    pub fn indent_at(self, offset: u32) -> &'a str {
        let line = self.line_before(offset);
        &line[..line.len() - line.trim_start().len()]
    }

    /// What parts a new neighbour from the token at this offset: a line break if that starts its line.
    pub fn separator_before(self, offset: u32, in_line: &str) -> String {
        let before = self.line_before(offset);
        if before.trim().is_empty() { format!("\n{before}") } else { in_line.to_owned() }
    }

    pub fn modifier(self, decl: &Decl, word: &str) -> Option<Span> {
        self.tokens(decl)?.modifiers.iter().copied().find(|own| self.at(*own) == word)
    }

    pub fn add_modifier(self, decl: &Decl, word: &str) -> Option<Edit> {
        let tokens = self.tokens(decl)?;
        if self.at(tokens.keyword).starts_with('(') {
            return Some(self.insert(tokens.keyword.start, format!(" {word} constructor")));
        }
        let rank = |word| MODIFIER_ORDER.iter().position(|known| *known == word).unwrap_or(MODIFIER_ORDER.len());
        let next = tokens.modifiers.iter().find(|own| rank(self.at(**own)) > rank(word)).unwrap_or(&tokens.keyword);
        Some(self.insert(next.start, format!("{word} ")))
    }

    /// The innermost declaration outside bodies that can take an annotation.
    pub fn annotatable_around(self, span: Span) -> Option<&'a Decl> {
        let decls = around(self.ast, span).into_iter().rev().filter_map(|node| match node {
            Node::Decl(id) if !id.is_local() => Some(self.ast.decl(id)),
            _ => None,
        });
        decls.into_iter().find(|decl| self.tokens(decl).is_some_and(|it| !self.at(it.keyword).starts_with('(')))
    }

    /// Adds `@name(argument)`, or the argument to an annotation of that name, which cannot be repeated.
    pub fn annotate(self, fix: &mut Fix, decl: &Decl, name: &str, argument: &str) -> Option<()> {
        let Some(known) = decl.annotations.iter().find(|it| it.use_site.is_none() && is_named(it, name)) else {
            let start = self.tokens(decl)?.code.start;
            let gap = self.separator_before(start, " ");
            fix.edits.push(self.insert(start, format!("@{name}({argument}){gap}")));
            return Some(());
        };
        let first = known.args.first().filter(|arg| arg.name.is_none() && !arg.is_spread)?;
        if !known.args.iter().any(|arg| self.at(arg.value.span) == argument) {
            let is_plain = matches!(first.value.kind, ExprKind::String { .. } | ExprKind::ClassLiteral(_));
            fix.additions.push(is_plain.then(|| self.insert(first.value.span.start, format!("{argument}, ")))?);
        }
        Some(())
    }

    pub fn suppress(self, fix: &mut Fix, decl: &Decl, diagnostic: &str) -> Option<()> {
        self.annotate(fix, decl, "Suppress", &format!("\"{diagnostic}\""))
    }

    /// Each goes before the first import that sorts after it.
    pub fn add_imports(self, fix: &mut Fix, imported: &[String]) -> Option<()> {
        let Anchors { heading_end, imports, .. } = self.anchors()?;
        let lines = imported.iter().map(|name| format!("import {name}")).sorted().dedup();
        let mut lines = lines.filter(|line| imports.iter().all(|own| self.at(*own) != line)).peekable();
        match (imports.last(), heading_end) {
            _ if lines.peek().is_none() => {}
            (Some(last), _) => {
                fix.additions.extend(lines.map(
                    |line| match imports.iter().find(|own| self.at(**own) > line.as_str()) {
                        Some(next) => self.insert(next.start, format!("{line}\n")),
                        None => self.insert(last.end, format!("\n{line}")),
                    },
                ))
            }
            (None, Some(end)) => fix.edits.push(self.insert(*end, format!("\n\n{}", lines.join("\n")))),
            (None, None) => {
                let first = self.ast.decl(*self.ast.top_level.first()?).span.start;
                fix.edits.push(self.insert(first, format!("{}\n\n", lines.join("\n"))));
            }
        }
        Some(())
    }

    pub fn append(self, fix: &mut Fix, declaration: &str) {
        let gap = if self.text.ends_with('\n') { "\n" } else { "\n\n" };
        fix.additions.push(self.insert(self.text.len() as u32, format!("{gap}{declaration}\n")));
    }

    /// Each may have several lines.
    pub fn add_members(self, fix: &mut Fix, class: DeclId, members: &[String]) -> Option<()> {
        let decl = self.ast.decl(class);
        let (DeclKind::Class(own), tokens) = (&decl.kind, self.tokens(decl)?) else { return None };
        let known = own.members.iter().map(|member| self.ast.decl(*member));
        let known = known.filter(|member| tokens.body.is_some_and(|body| body.covers(member.span))).collect_vec();
        if known.iter().any(|member| matches!(member.kind, DeclKind::EnumEntry { .. })) {
            return None;
        }
        let outer = self.indent_at(tokens.keyword.start);
        let inner = known.first().map(|member| self.indent_at(member.span.start)).filter(|it| it.len() > outer.len());
        let line_break = format!("\n{}", inner.map_or_else(|| format!("{outer}{INDENT}"), str::to_owned));
        let mut lines = members.iter().map(|member| format!("\n{member}").replace('\n', &line_break));
        let Some(body) = tokens.body else {
            fix.edits.push(self.insert(tokens.code.end, format!(" {{{}\n{outer}}}", lines.join(""))));
            return Some(());
        };
        let last_token_end = self.text[..body.end as usize - 1].trim_end().len() as u32;
        let gap = Span { start: last_token_end, end: body.end - 1 };
        match self.at(gap).contains('\n') {
            true => fix.additions.extend(lines.map(|line| self.insert(gap.start, line))),
            false => fix.edits.push(self.replace(gap, format!("{}\n{outer}", lines.join("")))),
        }
        Some(())
    }
}

pub fn is_named(annotation: &ast::Annotation, name: &str) -> bool {
    matches!(&annotation.ty.kind, TypeRefKind::Path(path) if path.last().is_some_and(|last| last.name.name == name))
}
