//! Finds the declarations and expressions around a place.

use super::ast::{
    Argument, Body, DeclId, DeclKind, Expr, ExprKind, File, LoopKind, ParamDecl, Span, Stmt, WhenCondition,
};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Decl(DeclId),
    /// An expression that is a statement or a whole body.
    Statement(&'a Expr),
    Operand(&'a Expr),
}

impl Span {
    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Its first byte.
    pub fn first(self) -> Self {
        Self { start: self.start, end: self.start + 1 }
    }

    /// Those of a list, sorted by their starts, that start in it.
    pub fn starting_in<T>(self, sorted: &[T], place: impl Fn(&T) -> Self) -> &[T] {
        let rest = &sorted[sorted.partition_point(|it| place(it).start < self.start)..];
        &rest[..rest.partition_point(|it| place(it).start < self.end)]
    }
}

impl<'a> Node<'a> {
    pub fn expr(self) -> Option<&'a Expr> {
        match self {
            Self::Decl(_) => None,
            Self::Statement(expr) | Self::Operand(expr) => Some(expr),
        }
    }

    pub fn span(self, file: &File) -> Span {
        match self {
            Self::Decl(id) => file.decl(id).span,
            Self::Statement(expr) | Self::Operand(expr) => expr.span,
        }
    }

    pub fn children(self, file: &'a File) -> Vec<Self> {
        let mut children = Children(Vec::new());
        match self {
            Self::Decl(id) => children.of_declaration(&file.decl(id).kind),
            Self::Statement(expr) | Self::Operand(expr) => children.of_expression(&expr.kind),
        }
        children.0
    }
}

/// Outermost first. The arguments of annotations are not entered.
pub fn around(file: &File, span: Span) -> Vec<Node<'_>> {
    let (mut path, mut candidates) = (Vec::new(), Vec::from_iter(file.top_level.iter().copied().map(Node::Decl)));
    while let Some(node) = candidates.into_iter().find(|node| node.span(file).covers(span)) {
        path.push(node);
        candidates = node.children(file);
    }
    path
}

struct Children<'a>(Vec<Node<'a>>);

impl<'a> Children<'a> {
    fn operands(&mut self, operands: impl IntoIterator<Item = &'a Expr>) {
        self.0.extend(operands.into_iter().map(Node::Operand));
    }

    fn arguments(&mut self, args: &'a [Argument]) {
        self.operands(args.iter().map(|arg| &arg.value));
    }

    fn defaults(&mut self, params: &'a [ParamDecl]) {
        self.operands(params.iter().flat_map(|param| &param.default));
    }

    fn statements(&mut self, statements: &'a [Stmt]) {
        self.0.extend(statements.iter().map(|statement| match statement {
            Stmt::Expr(value) | Stmt::Destructure { value, .. } => Node::Statement(value),
            Stmt::Decl(id) => Node::Decl(*id),
        }));
    }

    fn body(&mut self, body: Option<&'a Body>) {
        match body {
            Some(Body::Block(statements)) => self.statements(statements),
            Some(Body::Expr(expr)) => self.0.push(Node::Statement(expr)),
            None => {}
        }
    }

    fn of_declaration(&mut self, kind: &'a DeclKind) {
        match kind {
            DeclKind::Class(class) => {
                self.0.extend(class.members.iter().copied().map(Node::Decl));
                for supertype in &class.supertypes {
                    self.arguments(supertype.args.as_deref().unwrap_or_default());
                    self.operands(&supertype.delegate);
                }
            }
            DeclKind::Function(function) => {
                self.defaults(&function.params);
                self.body(function.body.as_ref());
            }
            DeclKind::Property(property) => {
                let field = property.field.iter().flat_map(|field| &field.1);
                self.0.extend(property.initializer.iter().chain(&property.delegate).chain(field).map(Node::Statement));
                property.getter.iter().chain(&property.setter).for_each(|accessor| self.body(accessor.body.as_ref()));
            }
            DeclKind::Constructor(constructor) => {
                self.defaults(&constructor.params);
                constructor.delegation.iter().for_each(|call| self.arguments(&call.args));
                self.statements(&constructor.body);
            }
            DeclKind::EnumEntry { args, body } => {
                self.arguments(args);
                self.0.extend(body.map(Node::Decl));
            }
            DeclKind::Init(statements) => self.statements(statements),
            DeclKind::TypeAlias(_) => {}
        }
    }

    fn of_expression(&mut self, kind: &'a ExprKind) {
        use ExprKind::*;
        match kind {
            Null | Boolean(_) | Char | Integer { .. } | Float | Double | Error => {}
            This { .. } | Super { .. } | Break(_) | Continue(_) => {}
            String { parts, .. } | Collection(parts) => self.operands(parts),
            Name(access) => self.operands(&access.receiver),
            Call(call) => {
                self.operands(&call.callee.receiver);
                self.arguments(&call.args);
            }
            Invoke { callee, args, .. } => {
                self.operands([&**callee]);
                self.arguments(args);
            }
            Index { receiver, indices } => self.operands([&**receiver].into_iter().chain(indices)),
            Reference { receiver: inner, .. } | Return { value: inner, .. } => self.operands(inner.as_deref()),
            ClassLiteral(inner) | Throw(inner) | Annotated { inner, .. } => self.operands([&**inner]),
            Unary { operand, .. } | Is { operand, .. } | As { operand, .. } => self.operands([&**operand]),
            Binary { left, right, .. } | Assign { target: left, value: right, .. } => self.operands([&**left, right]),
            Lambda(lambda) => self.statements(&lambda.body),
            AnonymousFunction { decl: id, .. } | Object(id) => self.0.push(Node::Decl(*id)),
            Block(statements) => self.statements(statements),
            If { condition, then, otherwise } => {
                self.operands([&**condition].into_iter().chain(then.as_deref()).chain(otherwise.as_deref()));
            }
            When(when) => {
                self.operands(&when.subject);
                for branch in &when.branches {
                    self.operands(branch.conditions.iter().filter_map(|condition| match condition {
                        WhenCondition::Expr(value) | WhenCondition::In { range: value, .. } => Some(value),
                        WhenCondition::Is { .. } => None,
                    }));
                    self.operands(branch.guard.iter().chain([&branch.body]));
                }
            }
            Try(own) => self.operands(own.catches.iter().map(|(_, body)| body).chain([&own.body]).chain(&own.finally)),
            Loop(own) => {
                let (LoopKind::For { range: head, .. } | LoopKind::While(head) | LoopKind::DoWhile(head)) = &own.kind;
                self.operands([head]);
                self.statements(&own.body);
            }
        }
    }
}
