//! Lowers the parser's tree, which mirrors the compiler's PSI, to [`crate::syntax::ast`].

pub(super) mod anchors;
mod control;
mod decls;
mod exprs;
mod limits;
mod node;
#[cfg(test)]
mod tests;
mod types;

use ktrs_parser::FileKind;
use ktrs_syntax::{Parse, SyntaxKind as K, Tree};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use self::decls::Place;
use self::node::Node;
use super::ast::{File, Ident, Import, Span, SyntaxError};
use super::error_at;
use crate::name::Name;

pub(super) fn parse(text: &str) -> Result<File, SyntaxError> {
    let Err(refusal) = limits::check_text(text) else { return parse_within_limits(text) };
    let plain = limits::without_open_angles(text);
    let file = limits::check_text(&plain).and_then(|()| parse_within_limits(&plain));
    file.ok().filter(|file| file.errors.is_empty()).ok_or(refusal)
}

fn parse_within_limits(text: &str) -> Result<File, SyntaxError> {
    // The parser asserts its expectations, and some broken input defeats them.
    let parse = std::panic::catch_unwind(|| ktrs_parser::parse_file(text, FileKind::Source))
        .map_err(|_| error_at(0, "the parser failed on this file"))?;
    limits::check_tree(&parse.tree)?;
    let mut lowering = Lowering { file: File { errors: errors(&parse), ..File::default() }, ..Lowering::default() };
    lowering.root(Node::new(&parse.tree, Tree::ROOT));
    let mut file = lowering.file;
    file.decls.shrink_to_fit();
    file.locals.shrink_to_fit();
    file.assignments.sort_by_key(|it| it.end);
    file.assignments_by_variable.clone_from(&file.assignments);
    file.assignments_by_variable.sort_by_key(|it| it.variable);
    Ok(file)
}

/// Whether the name occurs outside comments and the text of strings.
pub fn has_identifier(text: &str, name: &str) -> bool {
    let mut end = 0;
    ktrs_lexer::tokens_of(text).any(|token| {
        let start = end;
        end += token.len as usize;
        token.kind != K::REGULAR_STRING_PART && text.get(start..end).is_some_and(|word| word.trim_matches('`') == name)
    })
}

fn errors(parse: &Parse) -> Vec<SyntaxError> {
    let node = |id| Node::new(&parse.tree, id);
    let reported = parse.error_messages.iter().zip(node(Tree::ROOT).descendants(K::ERROR_ELEMENT));
    let reported = reported.map(|(message, node)| SyntaxError { span: node.span(), message: message.clone() });
    let missed =
        parse.missed_tokens.iter().map(|missed| error_at(node(missed.element).span().end, "Unexpected tokens"));
    let mut errors: Vec<_> = reported.chain(missed).collect();
    errors.sort_by_key(|error| error.span);
    errors
}

#[derive(Default)]
struct Lowering {
    file: File,
    /// Where each local variable in scope is declared.
    variables: FxHashMap<Name, Option<u32>>,
    /// What each of those has replaced there.
    hidden: Vec<(Name, Option<u32>)>,
}

impl Lowering {
    fn root(&mut self, root: Node) {
        for child in root.children() {
            match child.kind() {
                K::FILE_ANNOTATION_LIST => self.file.annotations = self.annotations(child),
                K::PACKAGE_DIRECTIVE => {
                    let parts: Vec<&str> = path(child).map(|part| part.name.as_str()).collect();
                    self.file.package = Name::from(&parts.join("."));
                }
                K::IMPORT_LIST => self.file.imports.extend(child.all(K::IMPORT_DIRECTIVE).filter_map(import)),
                _ => {
                    let id = self.decl(child, Place::TOP_LEVEL);
                    self.file.top_level.extend(id);
                }
            }
        }
    }

    /// Makes sure that a file with a hole in its tree has an error, also where the parser is more lenient than Kotlin.
    fn malformed(&mut self, span: Span, message: &str) {
        if self.file.errors.is_empty() {
            self.file.errors.push(SyntaxError { span, message: message.to_owned() });
        }
    }

    /// Runs `action`, and then forgets the local variables that it declared.
    fn in_block<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.hidden.len();
        let result = action(self);
        for (name, earlier) in self.hidden.drain(outer..).rev() {
            self.variables.insert(name, earlier);
        }
        result
    }

    fn declare_variable(&mut self, name: Ident) {
        self.hidden.push((name.name, self.variables.insert(name.name, Some(name.span.start)).flatten()));
    }
}

/// The trees of a large project are most of its memory, and `collect` makes room for at least four.
fn exact<T, List: Extend<T> + Room>(items: impl Iterator<Item = T>) -> List {
    let items: SmallVec<[T; 4]> = items.collect();
    let mut exact = List::with_room(items.len());
    exact.extend(items);
    exact
}

trait Room {
    fn with_room(count: usize) -> Self;
}

impl<T> Room for Vec<T> {
    fn with_room(count: usize) -> Self {
        Self::with_capacity(count)
    }
}

impl<T> Room for ThinVec<T> {
    fn with_room(count: usize) -> Self {
        Self::with_capacity(count)
    }
}

fn import(node: Node) -> Option<Import> {
    let path: Vec<Ident> = exact(path(node));
    let alias = node.items(K::IMPORT_ALIAS, K::IDENTIFIER).next().map(|alias| alias.ident().name);
    (!path.is_empty()).then(|| Import { path, alias, is_star: node.has(K::MUL) })
}

fn path(directive: Node) -> impl Iterator<Item = Ident> {
    directive.operand().into_iter().flat_map(|name| name.descendants(K::REFERENCE_EXPRESSION)).map(Node::ident)
}

/// The name that a node declares. Without one it is empty, at the node's keyword.
fn declared_name(node: Node) -> Ident {
    node.child(K::IDENTIFIER).map_or_else(|| keyword_name(node, Name::default()), Node::ident)
}

fn keyword_name(node: Node, name: Name) -> Ident {
    let keyword = node.children().find(|child| !child.kind().is_trivia() && child.kind() != K::MODIFIER_LIST);
    Ident { name, span: keyword.unwrap_or(node).span() }
}
