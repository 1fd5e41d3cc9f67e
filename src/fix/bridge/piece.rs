//! A piece of shared code that could stand in a function of its own, and what it takes from the code around it.

use itertools::Itertools;

use super::call::depends_on_its_place;
use crate::decl::{Flags, Visibility};
use crate::fix::Site;
use crate::fix::relocate::lacks_actual;
use crate::fix::site::Target;
use crate::name::{ClassId, Name};
use crate::resolve::Fact;
use crate::syntax::ast::{
    Body, ClassKeyword, Decl, DeclId, DeclKind, Expr, ExprKind, File, Ident, LoopKind, Modifiers, Pattern, Span, Stmt,
    UnaryOp,
};
use crate::syntax::walk::Node;
use crate::types::Colour;
use crate::view::SourceDecl;

/// Each target gets a copy, so longer code is left to its author.
const MAX_LINES: usize = 12;

pub struct Piece<'a> {
    pub span: Span,
    /// It is the statements of the whole function, and no expression.
    pub is_body: bool,
    /// The declaration outside bodies that it is in.
    pub host: DeclId,
    /// From the top of the file, without itself.
    pub outer: Vec<Node<'a>>,
    /// With all that is in it.
    nodes: Vec<Node<'a>>,
}

/// What a piece reads from around it.
pub struct Needs {
    /// The first use of each local variable or parameter.
    pub variables: Vec<Ident>,
    /// A written `this`.
    pub this: Option<Span>,
    /// The classes whose members it calls on an implicit receiver.
    pub receiver: Vec<ClassId>,
    pub suspends: bool,
}

impl<'a> Piece<'a> {
    /// Those around a place, smallest first. For the name of a declaration, that is its value.
    pub fn all_around(site: Site<'a>, place: Span) -> Vec<Self> {
        let (source, mut path) = (site.source(), site.around(place));
        if let Some(last @ Node::Decl(_)) = path.last().copied() {
            path.extend(last.children(source.ast).into_iter().rfind(|node| matches!(node, Node::Statement(_))));
        }
        let is_host = |node: &Node| matches!(node, Node::Decl(id) if !id.is_local());
        let Some((depth, &Node::Decl(host))) = path.iter().enumerate().rfind(|(_, node)| is_host(node)) else {
            return Vec::new();
        };
        // The compiler treats the code of these in ways of its own.
        let special =
            Modifiers::INLINE | Modifiers::TAILREC | Modifiers::CONST | Modifiers::EXPECT | Modifiers::EXTERNAL;
        let is_annotation =
            |decl: &Decl| matches!(&decl.kind, DeclKind::Class(it) if it.keyword == ClassKeyword::Annotation);
        if decls(source.ast, &path).any(|decl| decl.modifiers.intersects(special) || is_annotation(decl)) {
            return Vec::new();
        }
        let piece = |span, is_body, outer: &[Node<'a>], mut nodes: Vec<Node<'a>>| {
            let mut next = 0;
            while let Some(node) = nodes.get(next) {
                nodes.extend(node.children(source.ast));
                next += 1;
            }
            Self { span, is_body, host, outer: outer.to_vec(), nodes }
        };
        let fits = |span: Span| {
            let (before, text) = (&source.text[..span.start as usize], source.at(span));
            // A label is no part of the span, and would stay behind. `$name` cannot take a call.
            let stands_free = !before.trim_end().ends_with('@') && !before.ends_with('$');
            stands_free && text.lines().nth(MAX_LINES).is_none() && !text.contains("\"\"\"")
        };
        let expressions = (depth + 1..path.len()).rev().filter_map(|index| {
            let expr = path[index].expr().filter(|expr| fits(expr.span) && is_replaceable(expr, path[index - 1]))?;
            Some(piece(expr.span, false, &path[..index], vec![path[index]]))
        });
        let body = statements(source.ast, source.ast.decl(host)).filter(|span| span.covers(place) && fits(*span));
        let body = body.map(|span| {
            let inside = path[depth].children(source.ast).into_iter().filter(|it| span.covers(it.span(source.ast)));
            piece(span, true, &path[..=depth], inside.collect())
        });
        expressions.chain(body).collect()
    }

    pub fn expr(&self) -> Option<&'a Expr> {
        self.nodes[0].expr().filter(|_| !self.is_body)
    }

    fn exprs(&self) -> impl Iterator<Item = &'a Expr> {
        self.nodes.iter().filter_map(|node| node.expr())
    }

    /// Nothing if it would mean something else in another function.
    pub fn needs(&self, site: Site<'a>, targets: &[Target<'a>]) -> Option<Needs> {
        let ast = site.source().ast;
        let this = self.exprs().filter(|it| matches!(it.kind, ExprKind::This { label: None })).map(|it| it.span).min();
        let (mut origins, mut receiver, mut suspends) = (Vec::new(), Vec::new(), false);
        for target in targets {
            for found in target.today.sites_in(self.span) {
                if !self.can_reach(site, target, &found.fact) {
                    return None;
                }
                let Fact::Call { callee, receivers, .. } = &found.fact else { continue };
                suspends |= callee.flags.contains(Flags::SUSPEND) && !self.is_nested(ast, found.span);
                for fact in receivers.iter().flatten() {
                    let is_outside = |at: &u32| *at > 0 && !(self.span.start..self.span.end).contains(at);
                    if let Some(origin) = fact.introduced.filter(is_outside) {
                        origins.push(origin);
                        receiver.extend(Some(fact.class?).filter(|_| target.leaf == targets[0].leaf));
                    }
                }
            }
        }
        let variables = self.variables(ast, &targets[0]);
        let has_one_receiver = origins.iter().all_equal() && (origins.is_empty() || this.is_none());
        let is_closed = self.exprs().all(|expr| self.stays_inside(ast, expr));
        (has_one_receiver && is_closed && variables.iter().all(|it| self.is_constant(ast, it.name))).then_some(Needs {
            variables,
            this,
            receiver,
            suspends,
        })
    }

    /// Whether a top-level function of the target can use what the fact names.
    fn can_reach(&self, site: Site<'a>, target: &Target<'a>, fact: &Fact) -> bool {
        let Fact::Call { callee, .. } = fact else { return !lacks_actual(&target.platform, fact) };
        let is_inside = SourceDecl::of(callee.origin)
            .is_some_and(|at| at.file == site.file && self.span.covers(site.source().ast.decl(at.decl).span));
        let is_open = |visibility| matches!(visibility, Visibility::Public | Visibility::Internal);
        let may_be_set = || self.exprs().any(|expr| written_operand(expr).is_some());
        (is_inside || is_open(callee.visibility))
            && (callee.setter_visibility().is_none_or(is_open) || !may_be_set())
            && callee.colour() != Colour::Composable
            && callee.contexts.is_empty()
            && !depends_on_its_place(callee)
            // With the flag, the compiler can resolve these otherwise even in a target's own code.
            && !["platform.", "kotlinx.cinterop"].iter().any(|package| callee.package.starts_with(package))
    }

    /// Whether the place is in one of its lambdas, functions or classes.
    fn is_nested(&self, ast: &File, place: Span) -> bool {
        let is_scope = |node: &&Node| match node {
            Node::Decl(id) => !matches!(ast.decl(*id).kind, DeclKind::Property(_)),
            _ => node.expr().is_some_and(|it| matches!(it.kind, ExprKind::Lambda(_))),
        };
        self.nodes.iter().filter(is_scope).any(|node| node.span(ast).covers(place))
    }

    fn stays_inside(&self, ast: &File, expr: &Expr) -> bool {
        let mut around = self.exprs().filter(|other| other.span.covers(expr.span)).map(|other| &other.kind);
        match &expr.kind {
            ExprKind::Super { .. } => false,
            ExprKind::This { label: None } => !self.is_nested(ast, expr.span),
            ExprKind::Return { label: None, .. } => self.is_body,
            ExprKind::Return { label, .. } | ExprKind::This { label } => around.any(|kind| match kind {
                ExprKind::Lambda(lambda) => lambda.label == *label,
                ExprKind::Call(call) => {
                    let is_it = |it: &Expr| matches!(&it.kind, ExprKind::Lambda(own) if own.label.is_none());
                    Some(call.callee.name.name) == *label
                        && call.args.iter().any(|arg| is_it(&arg.value) && arg.value.span.covers(expr.span))
                }
                _ => false,
            }),
            ExprKind::Break(label) | ExprKind::Continue(label) => {
                around.any(|kind| matches!(kind, ExprKind::Loop(own) if label.is_none() || own.label == *label))
            }
            _ => true,
        }
    }

    /// A name that it also declares is taken for its own. Where that is wrong, the copy fails its trial.
    fn variables(&self, ast: &File, target: &Target<'a>) -> Vec<Ident> {
        let declared = self.nodes.iter().flat_map(|node| declared_by(ast, *node)).collect_vec();
        let names = self.exprs().filter_map(|expr| match &expr.kind {
            ExprKind::Name(access) if access.receiver.is_none() => Some(access.name),
            _ => None,
        });
        let is_outer = |ident: &Ident| {
            let is_implicit = ident.name == "it" && self.is_nested(ast, ident.span);
            let has_value = target.today.values_in(ident.span.first()).iter().any(|it| it.span == ident.span);
            has_value && !is_implicit && !declared.contains(&ident.name)
        };
        let locals = names.filter(is_outer).filter(|ident| target.today.facts_at(ident.span).next().is_none());
        locals.sorted_by_key(|ident| ident.span).unique_by(|ident| ident.name).collect()
    }

    /// Whether the variable can be read before the piece runs.
    fn is_constant(&self, ast: &File, name: Name) -> bool {
        let host = ast.decl(self.host).span;
        let is_lazy = |decl: &Decl| matches!(&decl.kind, DeclKind::Property(it) if it.delegate.is_some());
        name != "field"
            && ast.assignments_in(host).iter().all(|it| it.target.name != name)
            && !ast.locals.iter().any(|decl| decl.name.name == name && host.covers(decl.span) && is_lazy(decl))
    }
}

pub fn decls<'a>(ast: &'a File, nodes: &[Node<'a>]) -> impl DoubleEndedIterator<Item = &'a Decl> {
    nodes.iter().filter_map(|node| if let Node::Decl(id) = node { Some(ast.decl(*id)) } else { None })
}

/// The extent of what a function has in braces, unless that starts or ends with a destructuring declaration.
fn statements(ast: &File, function: &Decl) -> Option<Span> {
    let DeclKind::Function(function) = &function.kind else { return None };
    let Some(Body::Block(statements)) = &function.body else { return None };
    let span = |statement: &Stmt| match statement {
        Stmt::Expr(expr) => Some(expr.span),
        Stmt::Decl(id) => Some(ast.decl(*id).span),
        Stmt::Destructure { .. } => None,
    };
    Some(Span { start: span(statements.first()?)?.start, end: span(statements.last()?)?.end })
}

/// Whether a call can take its place.
fn is_replaceable(expr: &Expr, parent: Node<'_>) -> bool {
    use ExprKind::*;
    let is_written = parent.expr().and_then(written_operand).is_some_and(|operand| operand.span == expr.span);
    !is_written
        && match &expr.kind {
            Name(access) => access.receiver.is_some(),
            Call(_) | Invoke { .. } | Index { .. } | Unary { .. } | Binary { .. } | Assign { .. } => true,
            Is { .. } | As { .. } | Object(_) | If { .. } | When(_) | Try(_) | Loop(_) => true,
            _ => false,
        }
}

fn written_operand(expr: &Expr) -> Option<&Expr> {
    use UnaryOp::*;
    match &expr.kind {
        ExprKind::Assign { target, .. } => Some(target),
        ExprKind::Unary { op: PreIncrement | PreDecrement | PostIncrement | PostDecrement, operand, .. } => {
            Some(operand)
        }
        _ => None,
    }
}

/// The variables that the node itself introduces.
fn declared_by(ast: &File, node: Node<'_>) -> Vec<Name> {
    let of_pattern = |pattern: &Pattern| match pattern {
        Pattern::Single(binding) => vec![binding.name.name],
        Pattern::Destructure { entries, .. } => entries.iter().map(|it| it.name.name).collect(),
    };
    let of_block = |statements: &[Stmt]| {
        let entries = statements.iter().flat_map(|statement| match statement {
            Stmt::Destructure { entries, .. } => &entries[..],
            _ => &[],
        });
        entries.map(|it| it.name.name).collect_vec()
    };
    let expr = match node {
        Node::Statement(expr) | Node::Operand(expr) => expr,
        Node::Decl(id) => {
            return match &ast.decl(id).kind {
                DeclKind::Function(function) => function.params.iter().map(|it| it.name.name).collect(),
                _ => vec![ast.decl(id).name.name],
            };
        }
    };
    match &expr.kind {
        ExprKind::Lambda(own) => own.params.iter().flatten().flat_map(of_pattern).chain(of_block(&own.body)).collect(),
        ExprKind::Block(statements) => of_block(statements),
        ExprKind::When(when) => when.binding.iter().map(|it| it.name.name).collect(),
        ExprKind::Try(own) => own.catches.iter().map(|(binding, _)| binding.name.name).collect(),
        ExprKind::Loop(own) => match &own.kind {
            LoopKind::For { pattern, .. } => [of_pattern(pattern), of_block(&own.body)].concat(),
            _ => of_block(&own.body),
        },
        _ => Vec::new(),
    }
}
