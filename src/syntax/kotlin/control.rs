//! Statements, lambdas and control flow.

use ktrs_syntax::SyntaxKind as K;
use thin_vec::ThinVec;

use super::decls::param_nodes;
use super::node::Node;
use super::{Lowering, declared_name, exact};
use crate::syntax::ast::{
    Binding, Component, DeclKind, Expr, ExprKind, Lambda, Loop, LoopKind, Pattern, Stmt, Try, When, WhenBranch,
    WhenCondition,
};

impl Lowering {
    /// The statements of the block in `owner`, if it has one.
    pub(super) fn block_of(&mut self, owner: Node) -> Vec<Stmt> {
        owner.child(K::BLOCK).map_or_else(Vec::new, |block| self.statements(block))
    }

    pub(super) fn statements(&mut self, block: Node) -> Vec<Stmt> {
        self.in_block(|this| exact(block.operands().map(|node| this.statement(node))))
    }

    pub(super) fn statement(&mut self, node: Node) -> Stmt {
        let statement = self.plain_statement(node);
        match &statement {
            Stmt::Destructure { entries, .. } => entries.iter().for_each(|entry| self.declare_variable(entry.name)),
            Stmt::Decl(id) if matches!(self.file.decl(*id).kind, DeclKind::Property(_)) => {
                self.declare_variable(self.file.decl(*id).name)
            }
            _ => {}
        }
        statement
    }

    fn plain_statement(&mut self, node: Node) -> Stmt {
        match node.kind() {
            K::DESTRUCTURING_DECLARATION => Stmt::Destructure {
                annotations: self.modifier_annotations(node),
                entries: self.destructuring_entries(node).into(),
                is_var: node.has(K::VAR_KEYWORD)
                    || node.all(K::DESTRUCTURING_DECLARATION_ENTRY).any(|entry| entry.has(K::VAR_KEYWORD)),
                value: self.required_expr(node),
            },
            K::FUN if !node.has(K::IDENTIFIER) => Stmt::Expr(self.expr(node)),
            // A block would end the scope of a labelled declaration.
            K::LABELED_EXPRESSION if let Some(inner) = node.operand().filter(is_declaration) => {
                self.plain_statement(inner)
            }
            _ => self.local_decl(node).map_or_else(|| Stmt::Expr(self.expr(node)), Stmt::Decl),
        }
    }

    fn binding(&mut self, node: Node) -> Binding {
        let annotations = self.modifier_annotations(node);
        Binding { name: declared_name(node), annotations, ty: self.optional_type(node), source: Component::None }
    }

    fn destructuring_entries(&mut self, node: Node) -> Vec<Binding> {
        let entries = || node.all(K::DESTRUCTURING_DECLARATION_ENTRY);
        let is_by_name = node.has(K::LPAR)
            && entries().any(|entry| entry.has(K::VAL_KEYWORD) || entry.has(K::VAR_KEYWORD) || entry.has(K::EQ));
        let lower = |entry: Node| {
            let binding = self.binding(entry);
            let property = entry.child(K::REFERENCE_EXPRESSION).map_or(binding.name, Node::ident);
            let source = match entry.child(K::IDENTIFIER).map(Node::text) {
                _ if is_by_name => Component::Property(property),
                Some("_") => Component::None,
                _ if node.has(K::LPAR) => Component::Short,
                _ => Component::Positional,
            };
            Binding { source, ..binding }
        };
        entries().map(lower).collect()
    }

    fn pattern(&mut self, param: Node) -> Pattern {
        match param.child(K::DESTRUCTURING_DECLARATION) {
            Some(node) => {
                Pattern::Destructure { entries: self.destructuring_entries(node), ty: self.optional_type(param) }
            }
            None => Pattern::Single(self.binding(param)),
        }
    }

    pub(super) fn lambda(&mut self, node: Node) -> ExprKind {
        let literal = node.child(K::FUNCTION_LITERAL).unwrap_or(node);
        let params = literal.has(K::ARROW).then(|| exact(param_nodes(literal).map(|param| self.pattern(param))));
        let body = self.block_of(literal);
        ExprKind::Lambda(Box::new(Lambda { label: None, annotations: ThinVec::new(), params, body }))
    }

    /// The expression in the child of the given kind.
    fn part(&mut self, node: Node, kind: K) -> Expr {
        match node.child(kind) {
            Some(part) => self.required_expr(part),
            None => self.missing_expr(node),
        }
    }

    pub(super) fn if_expr(&mut self, node: Node) -> ExprKind {
        let condition = Box::new(self.part(node, K::CONDITION));
        let mut branch = |kind| self.optional_expr(node.child(kind)?).map(Box::new);
        ExprKind::If { condition, then: branch(K::THEN), otherwise: branch(K::ELSE) }
    }

    pub(super) fn when(&mut self, node: Node) -> ExprKind {
        let (binding, subject) = match node.child(K::PROPERTY) {
            Some(property) => (Some(self.binding(property)), Some(self.required_expr(property))),
            None => (None, self.optional_expr(node)),
        };
        let branches = exact(node.all(K::WHEN_ENTRY).map(|entry| self.when_branch(entry)));
        ExprKind::When(Box::new(When { binding, subject, branches }))
    }

    fn when_branch(&mut self, entry: Node) -> WhenBranch {
        WhenBranch {
            span: entry.span(),
            conditions: exact(entry.children().filter_map(|condition| self.when_condition(condition))),
            guard: entry.child(K::WHEN_ENTRY_GUARD).map(|guard| self.required_expr(guard)),
            body: self.required_expr(entry),
        }
    }

    fn when_condition(&mut self, node: Node) -> Option<WhenCondition> {
        Some(match node.kind() {
            K::WHEN_CONDITION_EXPRESSION => WhenCondition::Expr(self.required_expr(node)),
            K::WHEN_CONDITION_IS_PATTERN => {
                WhenCondition::Is { ty: self.required_type(node), negated: node.has(K::NOT_IS) }
            }
            K::WHEN_CONDITION_IN_RANGE => {
                let operation = node.child(K::OPERATION_REFERENCE).unwrap_or(node);
                WhenCondition::In {
                    range: self.required_expr(node),
                    op_span: operation.span(),
                    negated: operation.has(K::NOT_IN),
                }
            }
            _ => return None,
        })
    }

    pub(super) fn try_expr(&mut self, node: Node) -> ExprKind {
        let body = self.required_expr(node);
        let mut catches = Vec::new();
        for catch in node.all(K::CATCH) {
            catches.push((self.binding(param_nodes(catch).next().unwrap_or(catch)), self.required_expr(catch)));
        }
        let finally = node.child(K::FINALLY).map(|finally| self.required_expr(finally));
        ExprKind::Try(Box::new(Try { body, catches, finally }))
    }

    pub(super) fn loop_expr(&mut self, node: Node) -> ExprKind {
        let kind = match node.kind() {
            K::WHILE => LoopKind::While(self.part(node, K::CONDITION)),
            K::DO_WHILE => LoopKind::DoWhile(self.part(node, K::CONDITION)),
            _ => {
                let pattern = self.pattern(node.child(K::VALUE_PARAMETER).unwrap_or(node));
                let range = self.part(node, K::LOOP_RANGE);
                LoopKind::For { pattern, range }
            }
        };
        let body = match node.child(K::BODY).and_then(Node::operand) {
            Some(block) if block.kind() == K::BLOCK => self.statements(block),
            Some(single) => vec![self.in_block(|this| this.statement(single))],
            None => Vec::new(),
        };
        ExprKind::Loop(Box::new(Loop { label: None, kind, body }))
    }
}

fn is_declaration(node: &Node) -> bool {
    let is_named = matches!(node.kind(), K::FUN | K::PROPERTY | K::CLASS | K::OBJECT_DECLARATION | K::TYPEALIAS);
    node.kind() == K::DESTRUCTURING_DECLARATION || (is_named && node.has(K::IDENTIFIER))
}
