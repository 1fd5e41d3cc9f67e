//! A cursor over the parser's flat tree.

use ktrs_syntax::{ElementId, SyntaxKind as K, Tree};

use crate::name::Name;
use crate::syntax::ast::{Ident, Span};

#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    tree: &'t Tree,
    id: ElementId,
}

impl<'t> Node<'t> {
    pub fn new(tree: &'t Tree, id: ElementId) -> Self {
        Self { tree, id }
    }

    pub fn kind(self) -> K {
        self.tree.kind(self.id)
    }

    pub fn text(self) -> &'t str {
        self.tree.text_of(self.id)
    }

    pub fn span(self) -> Span {
        let range = self.tree.text_range(self.id);
        Span { start: range.start().into(), end: range.end().into() }
    }

    pub fn ident(self) -> Ident {
        Ident { name: Name::from(self.text().trim_matches('`')), span: self.span() }
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let end = self.tree.subtree_end(self.id);
        let mut next = self.id + 1;
        std::iter::from_fn(move || {
            let child = (next < end).then_some(Node::new(self.tree, next))?;
            next = self.tree.subtree_end(next);
            Some(child)
        })
    }

    /// This node and all below it that have the kind, in source order.
    pub fn descendants(self, kind: K) -> impl Iterator<Item = Node<'t>> {
        self.tree.find_kinds(self.id, [kind], []).map(move |id| Node::new(self.tree, id))
    }

    pub fn all(self, kind: K) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub fn child(self, kind: K) -> Option<Node<'t>> {
        self.all(kind).next()
    }

    pub fn has(self, kind: K) -> bool {
        self.child(kind).is_some()
    }

    /// The children of kind `item` of the child of kind `list`.
    pub fn items(self, list: K, item: K) -> impl Iterator<Item = Node<'t>> {
        self.child(list).into_iter().flat_map(move |list| list.all(item))
    }

    /// The children that are expressions or local declarations.
    pub fn operands(self) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(|child| is_statement(child.kind()))
    }

    pub fn operand(self) -> Option<Node<'t>> {
        self.operands().next()
    }

    /// The name in `name@` or `@name`.
    pub fn label(self) -> Option<Name> {
        Some(self.child(K::LABEL_QUALIFIER)?.child(K::LABEL)?.child(K::IDENTIFIER)?.ident().name)
    }
}

fn is_statement(kind: K) -> bool {
    matches!(
        kind,
        K::NULL
            | K::BOOLEAN_CONSTANT
            | K::FLOAT_CONSTANT
            | K::CHARACTER_CONSTANT
            | K::INTEGER_CONSTANT
            | K::STRING_TEMPLATE
            | K::PARENTHESIZED
            | K::RETURN
            | K::THROW
            | K::CONTINUE
            | K::BREAK
            | K::IF
            | K::TRY
            | K::FOR
            | K::WHILE
            | K::DO_WHILE
            | K::BLOCK
            | K::LAMBDA_EXPRESSION
            | K::ANNOTATED_EXPRESSION
            | K::REFERENCE_EXPRESSION
            | K::THIS_EXPRESSION
            | K::SUPER_EXPRESSION
            | K::BINARY_EXPRESSION
            | K::BINARY_WITH_TYPE
            | K::IS_EXPRESSION
            | K::PREFIX_EXPRESSION
            | K::POSTFIX_EXPRESSION
            | K::LABELED_EXPRESSION
            | K::CALL_EXPRESSION
            | K::ARRAY_ACCESS_EXPRESSION
            | K::DOT_QUALIFIED_EXPRESSION
            | K::CALLABLE_REFERENCE_EXPRESSION
            | K::CLASS_LITERAL_EXPRESSION
            | K::SAFE_ACCESS_EXPRESSION
            | K::OBJECT_LITERAL
            | K::WHEN
            | K::COLLECTION_LITERAL_EXPRESSION
            | K::CLASS
            | K::FUN
            | K::PROPERTY
            | K::DESTRUCTURING_DECLARATION
            | K::OBJECT_DECLARATION
            | K::TYPEALIAS
    )
}
