//! Reads what a callee does on one target, from its source or from its bytecode.

use std::sync::Arc;

use crate::decl::behaviour::{Behaviour, Passed};
use crate::decl::{Callable, ClassKind, Origin};
use crate::library::Compiled;
use crate::resolve::{Fact, Outcome, resolve_declaration};
use crate::syntax::ast::{self, Access, Body, DeclKind, Expr, ExprKind, ParamDecl, Stmt, UnaryOp};
use crate::types::Type;
use crate::view::{LibraryId, Lookup, SourceDecl, is_equivalent};

pub struct Implementation<'a> {
    platform: &'a Lookup<'a>,
    /// What the call sees. An `expect` has the defaults.
    pub declared: Arc<Callable>,
    pub actual: Arc<Callable>,
    compiled: Option<Compiled>,
    source: Behaviour<Arc<Callable>>,
}

impl<'a> Implementation<'a> {
    pub fn new(platform: &'a Lookup<'a>, declared: Arc<Callable>, actual: Arc<Callable>) -> Self {
        let compiled = match actual.origin {
            Origin::Library(id) => {
                platform.layout[LibraryId(id)].content.as_ref().ok().and_then(|library| library.compiled(&actual))
            }
            _ => None,
        };
        let source = SourceDecl::of(actual.origin).and_then(|source| source_behaviour(platform, source, &actual));
        Self { platform, declared, actual, compiled, source: source.unwrap_or(Behaviour::Other) }
    }

    pub fn is_readable(&self) -> bool {
        self.compiled.is_some() || SourceDecl::of(self.actual.origin).is_some()
    }

    pub fn throws(&self) -> bool {
        self.source == Behaviour::Throws
            || self.compiled.as_ref().is_some_and(|compiled| compiled.behaviour == Behaviour::Throws)
    }

    /// What it passes, if all that it does is to call `other`.
    pub fn call_of(&self, other: &Self) -> Behaviour<()> {
        let inputs = match (&self.source, &self.compiled, &other.compiled) {
            (Behaviour::Forwards { target, inputs }, ..) if other.answers(target) => inputs.clone(),
            (
                _,
                Some(Compiled { behaviour: Behaviour::Forwards { target: (class, member), inputs }, .. }),
                Some(compiled),
            ) if *member == compiled.member && (!member.is_static() || compiled.is_in(class)) => {
                // The static member of an object needs no receiver, since there is only one.
                let owner = other.actual.owner.and_then(|owner| self.platform.header(owner));
                let is_of_object = member.is_static() && owner.is_some_and(|class| class.kind == ClassKind::Object);
                is_of_object.then_some(Passed::Input(0)).into_iter().chain(inputs.iter().cloned()).collect()
            }
            _ => return Behaviour::Other,
        };
        Behaviour::Forwards { target: (), inputs }
    }

    /// Whether a call of `target` on the same receiver runs this.
    fn answers(&self, target: &Callable) -> bool {
        let overrides = |(own, base)| {
            own != base && self.platform.class(own).is_some_and(|info| info.shape.ancestor(base).is_some())
        };
        let place = |callable: &Callable| SourceDecl::of(callable.origin).map(|source| (source.file, source.decl));
        let is_same = (place(target), target.package, target.owner)
            == (place(&self.actual), self.actual.package, self.actual.owner);
        target.name == self.actual.name
            && is_equivalent(target, &self.actual)
            && (is_same || self.actual.owner.zip(target.owner).is_some_and(overrides))
    }

    /// The constant that a parameter defaults to. An override has that of what it overrides.
    pub fn default(&self, index: usize) -> Option<String> {
        self.own_default(index).or_else(|| {
            let view = SourceDecl::of(self.declared.origin)
                .filter(|_| self.compiled.is_none())
                .map_or(self.platform.id, |source| source.view);
            let lookup = Lookup::new(self.platform.db, view);
            let ancestors = lookup.actual_class(self.declared.owner?)?.shape.ancestors.iter().skip(1);
            let mut bases =
                ancestors.flat_map(|(class, _)| lookup.members(*class, self.declared.name)).map(|base| &base.callable);
            bases.find_map(|base| {
                is_equivalent(base, &self.declared)
                    .then(|| Self::new(self.platform, base.clone(), base.clone()).own_default(index))?
            })
        })
    }

    fn own_default(&self, index: usize) -> Option<String> {
        if let Some(compiled) = &self.compiled {
            return compiled
                .defaults
                .get((compiled.defaults.len() + index).checked_sub(self.actual.params.len())?)?
                .clone();
        }
        let source = SourceDecl::of(self.declared.origin)?;
        let (params, _) = parts(self.platform.ast(source.file).decl(source.decl));
        constant(params.get(index)?.default.as_ref()?, self.platform.layout[source.file].input.text(self.platform.db))
    }
}

fn parts(decl: &ast::Decl) -> (&[ParamDecl], Option<&Body>) {
    match &decl.kind {
        DeclKind::Function(function) => (&function.params, function.body.as_ref()),
        DeclKind::Property(property) => (&[], property.getter.as_ref().and_then(|getter| getter.body.as_ref())),
        _ => (&[], None),
    }
}

fn constant(expr: &Expr, text: &str) -> Option<String> {
    match &expr.kind {
        ExprKind::Unary { op: UnaryOp::Minus, operand, .. } => Some(format!("-{}", constant(operand, text)?)),
        ExprKind::Integer { value, .. } => Some(value.to_string()),
        ExprKind::Null
        | ExprKind::Boolean(_)
        | ExprKind::Char
        | ExprKind::Float
        | ExprKind::Double
        | ExprKind::String { text: Some(_), .. } => {
            text.get(expr.span.start as usize..expr.span.end as usize).map(str::to_owned)
        }
        _ => None,
    }
}

fn source_behaviour(lookup: &Lookup<'_>, source: SourceDecl, callable: &Callable) -> Option<Behaviour<Arc<Callable>>> {
    let (params, body) = parts(lookup.ast(source.file).decl(source.decl));
    let (expr, is_returned) = match body.filter(|_| !source.decl.is_local())? {
        Body::Expr(expr) => (expr, true),
        Body::Block(statements) => match &statements[..] {
            [Stmt::Expr(Expr { kind: ExprKind::Return { value: Some(value), .. }, .. })] => (&**value, true),
            [Stmt::Expr(expr)] => (expr, false),
            _ => return None,
        },
    };
    let (access, args) = match &expr.kind {
        ExprKind::Throw(_) => return Some(Behaviour::Throws),
        ExprKind::Call(call) => (&call.callee, &call.args[..]),
        ExprKind::Name(access) => (&**access, &[][..]),
        _ => return None,
    };
    let (target, result, implicit_receiver) = callee_at(&resolve_declaration(lookup.db, source), access)?;
    if result == Type::nothing() {
        return Some(Behaviour::Throws);
    }
    let receivers = usize::from(callable.owner.is_some() || callable.receiver.is_some());
    let ast = lookup.ast(source.file);
    let introducer = if callable.receiver.is_some() { Some(source.decl) } else { ast.decl(source.decl).parent };
    let this = introducer.map(|decl| ast.decl(decl).span.start);
    let mut inputs = match &access.receiver {
        Some(Expr { kind: ExprKind::This { label: None }, .. }) if !access.is_safe => vec![Passed::Input(0)],
        None if this.is_some() && implicit_receiver == this => vec![Passed::Input(0)],
        None if implicit_receiver.is_none() && target.owner.is_none() => Vec::new(),
        _ => return None,
    };
    let first = inputs.len();
    inputs.resize(first + target.params.len(), Passed::Default);
    for (position, arg) in args.iter().enumerate() {
        let index =
            arg.name.map_or(Some(position), |name| target.params.iter().position(|param| param.name == name.name))?;
        let is_whole = target.params.get(index)?.vararg_element.is_none() || arg.is_spread;
        inputs[first + index] = match &arg.value.kind {
            ExprKind::Name(name) if name.receiver.is_none() && is_whole => {
                Passed::Input(receivers + params.iter().position(|param| param.name.name == name.name.name)?)
            }
            _ => Passed::Constant(
                constant(&arg.value, lookup.layout[source.file].input.text(lookup.db)).filter(|_| is_whole)?,
            ),
        };
    }
    (is_returned || result == Type::unit()).then_some(Behaviour::Forwards { target, inputs })
}

/// The callee, its result, and where its implicit receiver is introduced.
fn callee_at(outcome: &Outcome, access: &Access) -> Option<(Arc<Callable>, Type, Option<u32>)> {
    let mut calls =
        outcome.sites.iter().filter(|site| site.span == access.name.span).filter_map(|site| match &site.fact {
            Fact::Call { callee, result, receivers, .. } => {
                Some((callee.clone(), *result, receivers.iter().rev().flatten().find_map(|it| it.introduced)))
            }
            _ => None,
        });
    calls.next().filter(|_| calls.next().is_none())
}
