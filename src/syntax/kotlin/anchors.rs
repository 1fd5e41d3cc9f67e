//! The places of the tokens that an edit goes beside. The lowered tree drops them.

use ktrs_parser::FileKind;
use ktrs_syntax::{SyntaxKind as K, Tree};
use rustc_hash::FxHashMap;

use super::node::Node;
use crate::syntax::ast::Span;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Anchors {
    /// Where the package directive ends, or else the file's annotations.
    pub heading_end: Option<u32>,
    pub imports: Vec<Span>,
    /// By the span of each declaration or parameter.
    pub decls: FxHashMap<Span, DeclAnchors>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct DeclAnchors {
    /// Without the comments before and behind it.
    pub code: Span,
    /// Those that stand alone, and not in brackets.
    pub annotations: Vec<Span>,
    pub modifiers: Vec<Span>,
    /// The token after the modifiers, such as `fun`. A primary constructor may have only its parameters.
    pub keyword: Span,
    /// The end of its name and of all its parameters, where `: Type` goes.
    pub signature_end: u32,
    pub supertypes_end: Option<u32>,
    /// That of a class, with the braces.
    pub body: Option<Span>,
}

const DECLARATIONS: [K; 8] = [
    K::CLASS,
    K::OBJECT_DECLARATION,
    K::FUN,
    K::PROPERTY,
    K::TYPEALIAS,
    K::PRIMARY_CONSTRUCTOR,
    K::SECONDARY_CONSTRUCTOR,
    K::VALUE_PARAMETER,
];

/// The text must have been parsed without errors.
pub fn anchors(text: &str) -> Anchors {
    let parse = ktrs_parser::parse_file(text, FileKind::Source);
    let root = Node::new(&parse.tree, Tree::ROOT);
    let heading = [K::PACKAGE_DIRECTIVE, K::FILE_ANNOTATION_LIST].into_iter().filter_map(|kind| root.child(kind));
    let decls = DECLARATIONS.into_iter().flat_map(|kind| root.descendants(kind));
    Anchors {
        heading_end: heading.filter_map(|node| Some(tokens(node).last()?.span().end)).next(),
        imports: root.items(K::IMPORT_LIST, K::IMPORT_DIRECTIVE).filter_map(without_comments).collect(),
        decls: decls.filter_map(|node| Some((node.span(), of_declaration(node)?))).collect(),
    }
}

fn tokens(node: Node) -> impl Iterator<Item = Node> {
    node.children().filter(|child| !child.kind().is_trivia() && !child.text().is_empty())
}

fn without_comments(node: Node) -> Option<Span> {
    Some(Span { start: tokens(node).next()?.span().start, end: tokens(node).last()?.span().end })
}

fn of_declaration(node: Node) -> Option<DeclAnchors> {
    let keyword = tokens(node).find(|child| child.kind() != K::MODIFIER_LIST)?.span();
    let is_word = |child: &Node| child.children().next().is_none();
    let ends_signature = |child: &Node| {
        matches!(
            child.kind(),
            K::IDENTIFIER | K::TYPE_PARAMETER_LIST | K::VALUE_PARAMETER_LIST | K::PRIMARY_CONSTRUCTOR
        )
    };
    Some(DeclAnchors {
        code: without_comments(node)?,
        modifiers: node.all(K::MODIFIER_LIST).flat_map(tokens).filter(is_word).map(Node::span).collect(),
        annotations: node.items(K::MODIFIER_LIST, K::ANNOTATION_ENTRY).map(Node::span).collect(),
        keyword,
        signature_end: tokens(node).filter(ends_signature).last().map_or(keyword, Node::span).end,
        supertypes_end: node.child(K::SUPER_TYPE_LIST).map(|list| list.span().end),
        body: node.child(K::CLASS_BODY).map(Node::span),
    })
}
