//! Makes the outline of a file from its syntax tree.

use std::path::Path;
use std::thread;

use super::{Declared, Outline, Part, Sort};
use crate::syntax::ast::*;
use crate::syntax::{LineIndex, parse_kotlin, read};

/// Parsing recurses as deeply as the code is nested.
const STACK_BYTES: usize = 1 << 30;

impl Outline {
    pub fn read(path: &Path) -> Option<Self> {
        let text = read(path).ok()?;
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || Self::new(&text)).ok()?.join().ok()
    }

    fn new(text: &str) -> Self {
        let file = parse_kotlin(text);
        let mut builder = Builder { file: &file, text, lines: LineIndex::new(text), parts: Vec::new(), current: None };
        file.top_level.iter().for_each(|id| builder.declaration(*id, true));
        Self { package: file.package, parts: builder.parts }
    }
}

struct Builder<'a> {
    file: &'a File,
    text: &'a str,
    lines: LineIndex,
    parts: Vec<Part>,
    current: Option<usize>,
}

impl Builder<'_> {
    fn part(&mut self, span: Span, stands_alone: bool, fill: impl FnOnce(&mut Self)) {
        let [start, end] = [span.start, span.end].map(|offset| self.lines.position(self.text, offset));
        let parent = self.current.replace(self.parts.len());
        self.parts.push(Part { start, end, parent, stands_alone, ..Part::default() });
        fill(self);
        self.current = parent;
    }

    fn own(&mut self) -> &mut Part {
        &mut self.parts[self.current.expect("code is inside a declaration")]
    }

    fn declaration(&mut self, id: DeclId, stands_alone: bool) {
        let decl = self.file.decl(id);
        self.part(decl.span, stands_alone, |this| {
            if let DeclKind::Property(property) = &decl.kind
                && id.is_local()
                && decl.parent.is_none()
            {
                this.own().binds.push(decl.name.name);
                return property.initializer.iter().chain(&property.delegate).for_each(|it| this.expression(it));
            }
            let sort = match &decl.kind {
                DeclKind::Class(_) if decl.modifiers.contains(Modifiers::COMPANION) => Sort::Companion,
                DeclKind::Class(_) => Sort::Class,
                DeclKind::Constructor(_) => Sort::Constructor,
                DeclKind::Property(_) => Sort::Property,
                _ => Sort::Other,
            };
            let (line, _) = this.lines.position(this.text, decl.name.span.start);
            this.own().declares = Some(Declared { name: decl.name.name, line, sort });
            decl.annotations.iter().for_each(|annotation| this.arguments(&annotation.args));
            this.contents(&decl.kind);
        });
    }

    fn contents(&mut self, kind: &DeclKind) {
        match kind {
            DeclKind::Class(class) => {
                for supertype in &class.supertypes {
                    supertype.args.iter().for_each(|args| self.arguments(args));
                    supertype.delegate.iter().for_each(|it| self.expression(it));
                }
                class.members.iter().for_each(|member| self.declaration(*member, true));
            }
            DeclKind::Function(function) => {
                self.defaults(&function.params);
                self.body(function.body.as_ref());
            }
            DeclKind::Property(property) => {
                let field = property.field.iter().flat_map(|field| &field.1);
                property
                    .initializer
                    .iter()
                    .chain(&property.delegate)
                    .chain(field)
                    .for_each(|it| self.statement(it, false));
                property.getter.iter().chain(&property.setter).for_each(|accessor| self.body(accessor.body.as_ref()));
            }
            DeclKind::Constructor(constructor) => {
                self.defaults(&constructor.params);
                constructor.delegation.iter().for_each(|call| self.arguments(&call.args));
                self.statements(&constructor.body, false);
            }
            DeclKind::EnumEntry { args, body } => {
                self.arguments(args);
                body.iter().for_each(|body| self.declaration(*body, true));
            }
            DeclKind::Init(statements) => self.statements(statements, false),
            DeclKind::TypeAlias(_) => {}
        }
    }

    fn defaults(&mut self, params: &[ParamDecl]) {
        params.iter().flat_map(|param| &param.default).for_each(|default| self.statement(default, false));
    }

    fn body(&mut self, body: Option<&Body>) {
        match body {
            Some(Body::Block(statements)) => self.statements(statements, false),
            Some(Body::Expr(value)) => self.statement(value, false),
            None => {}
        }
    }

    fn statements(&mut self, statements: &[Stmt], stand_alone: bool) {
        for statement in statements {
            match statement {
                Stmt::Expr(value) => self.statement(value, stand_alone),
                Stmt::Decl(id) => self.declaration(*id, stand_alone),
                Stmt::Destructure { entries, value, .. } => {
                    let start = entries.first().map_or(value.span.start, |first| first.name.span.start);
                    self.part(Span { start, end: value.span.end }, stand_alone, |this| {
                        this.bind(entries);
                        this.expression(value);
                    });
                }
            }
        }
    }

    fn statement(&mut self, value: &Expr, stands_alone: bool) {
        match &value.kind {
            ExprKind::Block(statements) => self.statements(statements, stands_alone),
            _ => self.part(value.span, stands_alone, |this| this.expression(value)),
        }
    }

    fn bind<'b>(&mut self, bindings: impl IntoIterator<Item = &'b Binding>) {
        self.own().binds.extend(bindings.into_iter().map(|binding| binding.name.name));
    }

    fn arguments(&mut self, arguments: &[Argument]) {
        arguments.iter().for_each(|argument| self.expression(&argument.value));
    }

    fn access(&mut self, access: &Access) {
        let own = self.own();
        if access.receiver.is_some() { &mut own.member_names } else { &mut own.plain_names }.push(access.name.name);
        access.receiver.iter().for_each(|receiver| self.expression(receiver));
    }

    fn expression(&mut self, expression: &Expr) {
        use ExprKind as Kind;
        match &expression.kind {
            Kind::Name(access) => self.access(access),
            Kind::Call(call) => {
                self.access(&call.callee);
                self.arguments(&call.args);
            }
            Kind::Invoke { callee, args, .. } => {
                self.expression(callee);
                self.arguments(args);
            }
            Kind::Index { receiver, indices } => {
                [&**receiver].into_iter().chain(indices).for_each(|it| self.expression(it))
            }
            Kind::String { parts, .. } | Kind::Collection(parts) => parts.iter().for_each(|it| self.expression(it)),
            Kind::Binary { left, right, .. } | Kind::Assign { target: left, value: right, .. } => {
                [left, right].into_iter().for_each(|it| self.expression(it));
            }
            Kind::As { operand, ty, .. } => {
                if let TypeRefKind::Path(segments) = &ty.kind {
                    self.own().casts.extend(segments.last().map(|last| last.name.name));
                }
                self.expression(operand);
            }
            Kind::Unary { operand: inner, .. }
            | Kind::Is { operand: inner, .. }
            | Kind::Reference { receiver: Some(inner), .. }
            | Kind::Return { value: Some(inner), .. }
            | Kind::Annotated { inner, .. }
            | Kind::ClassLiteral(inner)
            | Kind::Throw(inner) => self.expression(inner),
            Kind::Lambda(lambda) => self.statements(&lambda.body, false),
            Kind::AnonymousFunction { decl: id, .. } | Kind::Object(id) => self.declaration(*id, false),
            Kind::Block(statements) => self.statements(statements, true),
            Kind::If { condition, then, otherwise } => {
                self.expression(condition);
                then.iter().chain(otherwise).for_each(|branch| self.statement(branch, true));
            }
            Kind::When(when) => self.when(when),
            Kind::Try(attempt) => {
                self.bind(attempt.catches.iter().map(|(binding, _)| binding));
                let handlers = attempt.catches.iter().map(|(_, block)| block).chain(&attempt.finally);
                [&attempt.body].into_iter().chain(handlers).for_each(|block| self.statement(block, true));
            }
            Kind::Loop(repeated) => {
                match &repeated.kind {
                    LoopKind::For { pattern: Pattern::Single(binding), .. } => self.bind([binding]),
                    LoopKind::For { pattern: Pattern::Destructure { entries, .. }, .. } => self.bind(entries),
                    _ => {}
                }
                let (LoopKind::For { range: head, .. } | LoopKind::While(head) | LoopKind::DoWhile(head)) =
                    &repeated.kind;
                self.expression(head);
                self.statements(&repeated.body, true);
            }
            _ => {}
        }
    }

    /// The conditions belong to the `when` itself, since one of them can change how all are compiled.
    fn when(&mut self, when: &When) {
        self.bind(&when.binding);
        when.subject.iter().for_each(|subject| self.expression(subject));
        for branch in &when.branches {
            for condition in &branch.conditions {
                if let WhenCondition::Expr(value) | WhenCondition::In { range: value, .. } = condition {
                    self.expression(value);
                }
            }
            branch.guard.iter().for_each(|guard| self.expression(guard));
            self.statement(&branch.body, true);
        }
    }
}
