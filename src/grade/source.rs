//! Reads what a callable of the project does.

use std::sync::Arc;

use itertools::Itertools;

use super::chain::receivers;
use crate::decl::behaviour::{Behaviour, Passed};
use crate::decl::{Callable, ClassKind, Flags};
use crate::identity::counterpart;
use crate::resolve::{Fact, Outcome, ReceiverFact, parameters_of, resolve_declaration};
use crate::syntax::ast::{self, Access, Body, DeclKind, Expr, ExprKind, ParamDecl, Stmt, UnaryOp};
use crate::types::{Solver, Type};
use crate::view::{Lookup, Provider, SourceDecl};

fn parts(decl: &ast::Decl) -> (&[ParamDecl], Option<&Body>) {
    match &decl.kind {
        DeclKind::Function(function) => (&function.params, function.body.as_ref()),
        DeclKind::Property(property) => (&[], property.getter.as_ref().and_then(|getter| getter.body.as_ref())),
        _ => (&[], None),
    }
}

/// A declaration with what it resolves to.
struct Code<'a> {
    lookup: &'a Lookup<'a>,
    text: &'a str,
    params: &'a [ParamDecl],
    outcome: Outcome,
}

impl<'a> Code<'a> {
    fn of(lookup: &'a Lookup<'a>, source: SourceDecl) -> Self {
        let (params, _) = parts(lookup.ast(source.file).decl(source.decl));
        let text = lookup.layout[source.file].input.text(lookup.db);
        Self { lookup, text, params, outcome: resolve_declaration(lookup.db, source) }
    }

    fn facts_at(&self, access: &Access) -> impl Iterator<Item = &Fact> {
        self.outcome.sites.iter().filter(|site| site.span == access.name.span).map(|site| &site.fact)
    }

    /// A literal or an object.
    fn constant(&self, expr: &Expr) -> Option<Passed> {
        let ExprKind::Name(access) = &expr.kind else { return literal(expr, self.text).map(Passed::Constant) };
        let Fact::Class(id) = self.facts_at(access).exactly_one().ok()? else { return None };
        let class = &self.lookup.actual_class(*id)?.class;
        let object = if class.kind == ClassKind::Object { class.id } else { class.id.nested(&class.companion?) };
        Some(Passed::Object(object.to_string()))
    }

    /// `callable` is the forwarder.
    fn passed(&self, expr: &Expr, callable: &Callable) -> Option<Passed> {
        let (input, ty) = match &expr.kind {
            ExprKind::This { label: None } => return Some(Passed::Input(receivers(callable).checked_sub(1)?)),
            ExprKind::Name(name) if name.receiver.is_none() && self.facts_at(name).next().is_none() => {
                let index = self.params.iter().position(|param| param.name.name == name.name.name)?;
                return Some(Passed::Input(receivers(callable) + index));
            }
            ExprKind::As { operand, ty, is_safe: false } => (self.passed(operand, callable)?, ty),
            _ => return self.constant(expr),
        };
        // A cast to a supertype only chooses the overload.
        let Passed::Input(index) = input else { return None };
        let own = index
            .checked_sub(receivers(callable))
            .map_or(callable.receiver, |index| Some(callable.params[index].ty))?;
        let mut named = self.outcome.sites.iter().filter(|site| site.span.start == ty.span.start);
        let class = named.find_map(|site| if let Fact::Class(id) = site.fact { Some(id) } else { None })?;
        let keeps_null = ty.nullable || !own.upper().is_marked_nullable();
        (keeps_null && Solver::new(self.lookup).is_subclass(own.class_id()?, class)).then_some(input)
    }
}

fn literal(expr: &Expr, text: &str) -> Option<String> {
    match &expr.kind {
        ExprKind::Unary { op: UnaryOp::Minus, operand, .. } => Some(format!("-{}", literal(operand, text)?)),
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

fn declaration(callable: &Callable) -> Option<SourceDecl> {
    SourceDecl::of(callable.origin).filter(|source| !source.decl.is_local())
}

pub fn default(platform: &Lookup<'_>, callable: &Callable, index: usize) -> Option<Passed> {
    let source = declaration(callable)?;
    let lookup = Lookup::new(platform.db, source.view);
    let value = parts(lookup.ast(source.file).decl(source.decl)).0.get(index)?.default.as_ref()?;
    Code::of(&lookup, source).constant(value)
}

/// It has the defaults of its `actual`.
pub fn expect_of(platform: &Lookup<'_>, actual: &Callable) -> Option<Arc<Callable>> {
    let own = &platform.layout[declaration(actual)?.view];
    own.providers.iter().find_map(|provider| match provider {
        Provider::Sources { set, view, .. } if own.own_sets.contains(set) => {
            counterpart(&Lookup::new(platform.db, *view), platform, actual)
                .filter(|it| it.flags.contains(Flags::EXPECT))
        }
        _ => None,
    })
}

pub fn behaviour(platform: &Lookup<'_>, callable: &Callable) -> Option<Behaviour<Arc<Callable>>> {
    let source = declaration(callable)?;
    let (lookup, ast) = (Lookup::new(platform.db, source.view), platform.ast(source.file));
    let (expr, is_returned) = match parts(ast.decl(source.decl)).1? {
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
    let code = Code::of(&lookup, source);
    // A reified argument would be one more input.
    let Fact::Call { callee: target, receivers: found, result, .. } = code.facts_at(access).exactly_one().ok()? else {
        return None;
    };
    if *result == Type::nothing() {
        return Some(Behaviour::Throws);
    }
    let decl = ast.decl(source.decl);
    let own = [decl.parent.map(|class| ast.decl(class)), callable.receiver.map(|_| decl)];
    let receiver = |fact: &ReceiverFact| match fact.introduced {
        Some(at) => own.iter().flatten().position(|decl| decl.span.start == at).map(Passed::Input),
        None => code.passed(access.receiver.as_ref().filter(|_| !access.is_safe)?, callable),
    };
    let mut inputs: Vec<Passed> = found.iter().flatten().map(receiver).collect::<Option<_>>()?;
    if inputs.len() != receivers(target) || !target.contexts.is_empty() {
        return None;
    }
    inputs.resize(inputs.len() + target.params.len(), Passed::Default);
    for (arg, index) in args.iter().zip(parameters_of(args, &target.params)?) {
        let is_whole =
            target.params[index].vararg_element.is_none() || (arg.is_spread && args.len() == target.params.len());
        inputs[receivers(target) + index] = code.passed(&arg.value, callable).filter(|_| is_whole)?;
    }
    Some(Behaviour::Forwards { target: target.clone(), inputs, drops_result: !is_returned })
}
