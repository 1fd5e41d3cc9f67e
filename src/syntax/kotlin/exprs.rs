//! Literals, names, calls and operators.

use ktrs_syntax::SyntaxKind as K;
use thin_vec::ThinVec;

use super::node::Node;
use super::{Lowering, exact};
use crate::syntax::ast::{Access, Argument, Assignment, BinaryOp, Call, Expr, ExprKind, Span, UnaryOp};

/// What stands before a selector.
struct Qualifier {
    receiver: Expr,
    is_safe: bool,
    dot: Span,
}

impl Lowering {
    /// The first expression that is written directly in `owner`, if any.
    pub(super) fn optional_expr(&mut self, owner: Node) -> Option<Expr> {
        owner.operand().map(|node| self.expr(node))
    }

    pub(super) fn required_expr(&mut self, owner: Node) -> Expr {
        self.optional_expr(owner).unwrap_or_else(|| self.missing_expr(owner))
    }

    pub(super) fn missing_expr(&mut self, owner: Node) -> Expr {
        self.malformed(owner.span(), "Expecting an expression");
        Expr { span: owner.span(), kind: ExprKind::Error }
    }

    fn boxed_expr(&mut self, owner: Node) -> Box<Expr> {
        Box::new(self.required_expr(owner))
    }

    pub(super) fn expr(&mut self, node: Node) -> Expr {
        match node.kind() {
            K::PARENTHESIZED => self.required_expr(node),
            K::LABELED_EXPRESSION => self.labelled(node),
            K::ANNOTATED_EXPRESSION => self.annotated(node),
            _ => match self.expr_kind(node) {
                Some(kind) => Expr { span: node.span(), kind },
                None => self.missing_expr(node),
            },
        }
    }

    /// `None` if a part is missing.
    fn expr_kind(&mut self, node: Node) -> Option<ExprKind> {
        Some(match node.kind() {
            K::NULL => ExprKind::Null,
            K::BOOLEAN_CONSTANT => ExprKind::Boolean(node.text() == "true"),
            K::CHARACTER_CONSTANT => ExprKind::Char,
            K::INTEGER_CONSTANT => integer(node.text())?,
            K::FLOAT_CONSTANT if node.text().ends_with(['f', 'F']) => ExprKind::Float,
            K::FLOAT_CONSTANT => ExprKind::Double,
            K::STRING_TEMPLATE => self.string(node),
            K::REFERENCE_EXPRESSION | K::CALL_EXPRESSION => self.selector(node, None)?,
            K::DOT_QUALIFIED_EXPRESSION | K::SAFE_ACCESS_EXPRESSION => self.qualified(node)?,
            K::ARRAY_ACCESS_EXPRESSION => {
                ExprKind::Index { receiver: self.boxed_expr(node), indices: self.exprs(node.child(K::INDICES)?) }
            }
            K::CALLABLE_REFERENCE_EXPRESSION => self.reference(node)?,
            K::CLASS_LITERAL_EXPRESSION => ExprKind::ClassLiteral(self.boxed_expr(node)),
            K::THIS_EXPRESSION => ExprKind::This { label: node.label() },
            K::SUPER_EXPRESSION => ExprKind::Super { ty: self.optional_type(node).map(Box::new), label: node.label() },
            K::PREFIX_EXPRESSION | K::POSTFIX_EXPRESSION => self.unary(node)?,
            K::BINARY_EXPRESSION => self.binary(node)?,
            K::IS_EXPRESSION | K::BINARY_WITH_TYPE => self.type_operator(node)?,
            K::LAMBDA_EXPRESSION => self.lambda(node),
            K::FUN if !node.has(K::IDENTIFIER) => {
                ExprKind::AnonymousFunction { decl: self.local_decl(node)?, label: None }
            }
            K::OBJECT_LITERAL => ExprKind::Object(self.local_decl(node.operand()?)?),
            K::BLOCK => ExprKind::Block(self.statements(node)),
            K::IF => self.if_expr(node),
            K::WHEN => self.when(node),
            K::TRY => self.try_expr(node),
            K::FOR | K::WHILE | K::DO_WHILE => self.loop_expr(node),
            K::RETURN => ExprKind::Return { label: node.label(), value: self.optional_expr(node).map(Box::new) },
            K::BREAK => ExprKind::Break(node.label()),
            K::CONTINUE => ExprKind::Continue(node.label()),
            K::THROW => ExprKind::Throw(self.boxed_expr(node)),
            K::COLLECTION_LITERAL_EXPRESSION => ExprKind::Collection(self.exprs(node)),
            // A declaration as a branch without braces.
            K::FUN | K::PROPERTY | K::DESTRUCTURING_DECLARATION | K::CLASS | K::OBJECT_DECLARATION | K::TYPEALIAS => {
                ExprKind::Block(vec![self.in_block(|this| this.statement(node))])
            }
            _ => return None,
        })
    }

    fn exprs(&mut self, owner: Node) -> ThinVec<Expr> {
        exact(owner.operands().map(|node| self.expr(node)))
    }

    fn labelled(&mut self, node: Node) -> Expr {
        let mut expr = self.required_expr(node);
        match &mut without_annotations(&mut expr).kind {
            ExprKind::Lambda(lambda) => lambda.label = lambda.label.or(node.label()),
            ExprKind::Loop(looped) => looped.label = looped.label.or(node.label()),
            ExprKind::AnonymousFunction { label, .. } => *label = label.or(node.label()),
            _ => {}
        }
        expr
    }

    fn annotated(&mut self, node: Node) -> Expr {
        let annotations = self.annotations(node);
        let mut inner = self.required_expr(node);
        if let ExprKind::Lambda(lambda) = &mut inner.kind {
            lambda.annotations.splice(..0, annotations);
            return inner;
        }
        Expr { span: node.span(), kind: ExprKind::Annotated { annotations, inner: Box::new(inner) } }
    }

    fn string(&mut self, node: Node) -> ExprKind {
        let (mut parts, mut start, mut end) = (ThinVec::new(), 0, 0);
        let offset = node.span().start;
        for child in node.children() {
            match child.kind() {
                K::OPEN_QUOTE => (start, end) = (child.span().end - offset, child.span().end - offset),
                K::CLOSING_QUOTE => end = child.span().start - offset,
                K::SHORT_STRING_TEMPLATE_ENTRY | K::LONG_STRING_TEMPLATE_ENTRY => parts.push(self.required_expr(child)),
                _ => {}
            }
        }
        parts.shrink_to_fit();
        ExprKind::String { text: parts.is_empty().then(|| node.text()[start as usize..end as usize].into()), parts }
    }

    fn qualified(&mut self, node: Node) -> Option<ExprKind> {
        let mut operands = node.operands();
        let (receiver, selector) = (operands.next()?, operands.next()?);
        let is_safe = node.kind() == K::SAFE_ACCESS_EXPRESSION;
        let dot = node.child(if is_safe { K::SAFE_ACCESS } else { K::DOT })?.span();
        let receiver = self.expr(receiver);
        self.selector(selector, Some(Qualifier { receiver, is_safe, dot }))
    }

    fn selector(&mut self, node: Node, qualifier: Option<Qualifier>) -> Option<ExprKind> {
        if node.kind() == K::REFERENCE_EXPRESSION {
            return Some(ExprKind::Name(Box::new(access(node, qualifier))));
        }
        let callee = node.operand().filter(|_| node.kind() == K::CALL_EXPRESSION)?;
        let is_called =
            node.children().any(|child| matches!(child.kind(), K::VALUE_ARGUMENT_LIST | K::LAMBDA_ARGUMENT));
        if callee.kind() == K::REFERENCE_EXPRESSION {
            let callee = Access { type_args: self.type_args(node), ..access(callee, qualifier) };
            return Some(if is_called {
                ExprKind::Call(Box::new(Call { callee, is_infix: false, args: self.arguments(node) }))
            } else {
                ExprKind::Name(Box::new(callee))
            });
        }
        let callee = Box::new(self.expr(callee));
        let mut args = self.arguments(node);
        args.splice(..0, qualifier.map(|qualifier| positional(qualifier.receiver)));
        is_called.then(|| ExprKind::Invoke { callee, type_args: self.type_args(node), args: args.into() })
    }

    /// The arguments in the parentheses of `owner`, and its trailing lambdas.
    pub(super) fn arguments(&mut self, owner: Node) -> Vec<Argument> {
        let nodes = owner.items(K::VALUE_ARGUMENT_LIST, K::VALUE_ARGUMENT).chain(owner.all(K::LAMBDA_ARGUMENT));
        exact(nodes.map(|node| Argument {
            name: node.child(K::VALUE_ARGUMENT_NAME).map(Node::ident),
            is_spread: node.has(K::MUL),
            is_trailing: node.kind() == K::LAMBDA_ARGUMENT,
            value: self.required_expr(node),
        }))
    }

    fn reference(&mut self, node: Node) -> Option<ExprKind> {
        let mut operands = node.operands();
        let (receiver, name) = match (operands.next()?, operands.next()) {
            (receiver, Some(name)) => (Some(Box::new(self.expr(receiver))), name),
            (name, None) => (None, name),
        };
        Some(ExprKind::Reference { receiver, nullable: node.has(K::QUEST), name: name.ident() })
    }

    fn unary(&mut self, node: Node) -> Option<ExprKind> {
        let operator = node.child(K::OPERATION_REFERENCE)?;
        let op = match (node.kind(), operator.text()) {
            (K::PREFIX_EXPRESSION, "+") => UnaryOp::Plus,
            (K::PREFIX_EXPRESSION, "-") => UnaryOp::Minus,
            (K::PREFIX_EXPRESSION, "!") => UnaryOp::Not,
            (K::PREFIX_EXPRESSION, "++") => UnaryOp::PreIncrement,
            (K::PREFIX_EXPRESSION, "--") => UnaryOp::PreDecrement,
            (K::POSTFIX_EXPRESSION, "++") => UnaryOp::PostIncrement,
            (K::POSTFIX_EXPRESSION, "--") => UnaryOp::PostDecrement,
            (K::POSTFIX_EXPRESSION, "!!") => UnaryOp::NotNull,
            _ => return None,
        };
        let mut operand = self.boxed_expr(node);
        if matches!(operator.text(), "++" | "--") {
            self.note_assignment(&mut operand, node, true);
        }
        Some(ExprKind::Unary { op, op_span: operator.span(), operand })
    }

    fn binary(&mut self, node: Node) -> Option<ExprKind> {
        let operator = node.child(K::OPERATION_REFERENCE)?;
        let op_span = operator.span();
        let mut operands = node.operands();
        let (left, right) = (operands.next()?, operands.next()?);
        let is_bare = left.kind() != K::PARENTHESIZED && right.kind() != K::PARENTHESIZED;
        let (mut left, mut right) = (self.expr(left), self.expr(right));
        // The compiler makes one template of a sum of templates, so there is no call.
        if let (ExprKind::String { parts, .. }, ExprKind::String { parts: more, .. }) =
            (&mut left.kind, &mut right.kind)
            && is_bare
            && operator.text() == "+"
        {
            parts.append(more);
            return Some(ExprKind::String { text: None, parts: std::mem::take(parts) });
        }
        if operator.has(K::IDENTIFIER) {
            let callee = access(operator, Some(Qualifier { receiver: left, is_safe: false, dot: op_span }));
            return Some(ExprKind::Call(Box::new(Call { callee, is_infix: true, args: vec![positional(right)] })));
        }
        if let Some(op) = binary_op(operator.text()) {
            return Some(ExprKind::Binary { op, op_span, left: Box::new(left), right: Box::new(right) });
        }
        let op = binary_op(operator.text().strip_suffix('=')?);
        self.note_assignment(&mut left, node, op.is_some());
        Some(ExprKind::Assign { op, op_span, target: Box::new(left), value: Box::new(right) })
    }

    fn type_operator(&mut self, node: Node) -> Option<ExprKind> {
        let (operand, ty) = (self.boxed_expr(node), Box::new(self.required_type(node)));
        Some(match node.child(K::OPERATION_REFERENCE)?.text() {
            "is" => ExprKind::Is { operand, ty, negated: false },
            "!is" => ExprKind::Is { operand, ty, negated: true },
            operator => ExprKind::As { operand, ty, is_safe: operator == "as?" },
        })
    }

    fn note_assignment(&mut self, target: &mut Expr, whole: Node, is_operator: bool) {
        if let ExprKind::Name(access) = &without_annotations(target).kind
            && access.receiver.is_none()
            && let Some(&Some(variable)) = self.variables.get(&access.name.name)
        {
            self.file.assignments.push(Assignment {
                target: access.name,
                variable,
                end: whole.span().end,
                is_operator,
            });
        }
    }
}

fn without_annotations(expr: &mut Expr) -> &mut Expr {
    match expr.kind {
        ExprKind::Annotated { ref mut inner, .. } => without_annotations(inner),
        _ => expr,
    }
}

fn access(name: Node, qualifier: Option<Qualifier>) -> Access {
    let (name, type_args) = (name.ident(), Vec::new());
    match qualifier {
        Some(Qualifier { receiver, is_safe, dot }) => {
            Access { receiver: Some(receiver), is_safe, dot, name, type_args: type_args.into() }
        }
        None => Access { receiver: None, is_safe: false, dot: name.span, name, type_args: type_args.into() },
    }
}

fn positional(value: Expr) -> Argument {
    Argument { name: None, is_spread: false, is_trailing: false, value }
}

fn binary_op(text: &str) -> Option<BinaryOp> {
    Some(match text {
        "+" => BinaryOp::Plus,
        "-" => BinaryOp::Minus,
        "*" => BinaryOp::Times,
        "/" => BinaryOp::Div,
        "%" => BinaryOp::Rem,
        ".." => BinaryOp::RangeTo,
        "..<" => BinaryOp::RangeUntil,
        "<" | "<=" | ">" | ">=" => BinaryOp::Compare,
        "==" => BinaryOp::Equal,
        "!=" => BinaryOp::NotEqual,
        "===" => BinaryOp::Identical,
        "!==" => BinaryOp::NotIdentical,
        "in" => BinaryOp::In,
        "!in" => BinaryOp::NotIn,
        "&&" => BinaryOp::And,
        "||" => BinaryOp::Or,
        "?:" => BinaryOp::Elvis,
        _ => return None,
    })
}

/// `None` if the literal is malformed or out of range.
fn integer(text: &str) -> Option<ExprKind> {
    let unsuffixed = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &text[unsuffixed.len()..];
    let (radix, digits) = match unsuffixed.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (10, unsuffixed),
    };
    let value = digits
        .chars()
        .filter(|&digit| digit != '_')
        .try_fold(0_u64, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into()))?;
    Some(ExprKind::Integer { value, is_long: suffix.contains(['l', 'L']), is_unsigned: suffix.contains(['u', 'U']) })
}
