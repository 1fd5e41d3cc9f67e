//! Reads what a callable of the project does.

use std::sync::Arc;

use itertools::Itertools;

use super::chain::{are_one, receivers};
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

/// The body, if it is one expression, and whether its value is returned.
fn only_expression(decl: &ast::Decl) -> Option<(&Expr, bool)> {
    match parts(decl).1? {
        Body::Expr(expr) => Some((expr, true)),
        Body::Block(statements) => match &statements[..] {
            [Stmt::Expr(Expr { kind: ExprKind::Return { value: Some(value), .. }, .. })] => Some((value, true)),
            [Stmt::Expr(expr)] => Some((expr, false)),
            _ => None,
        },
    }
}

/// A part of an expression that is written out with each call before its operands.
enum Token<'a> {
    Value(Passed),
    Literal(&'a str),
    /// With the parameter of each argument.
    Call(Arc<Callable>, Vec<usize>),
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

    /// Nothing unless it is made of inputs, literals and plain calls. `owner` is the top-level function that it is in.
    fn tokens(&self, expr: &Expr, owner: &Callable) -> Option<Vec<Token<'a>>> {
        if literal(expr, self.text).is_some() {
            return Some(vec![Token::Literal(self.text.get(expr.span.start as usize..expr.span.end as usize)?)]);
        }
        if let Some(value) = self.passed(expr, owner).filter(|_| !matches!(expr.kind, ExprKind::As { .. })) {
            return Some(vec![Token::Value(value)]);
        }
        let (name, receiver, args) = match &expr.kind {
            ExprKind::Call(call) if !call.callee.is_safe => {
                (call.callee.name.span, call.callee.receiver.as_ref(), &call.args[..])
            }
            ExprKind::Name(access) if !access.is_safe => (access.name.span, access.receiver.as_ref(), &[][..]),
            ExprKind::Unary { op: UnaryOp::Minus, op_span, operand } => (*op_span, Some(&**operand), &[][..]),
            _ => return None,
        };
        let site = self.outcome.sites.iter().filter(|site| site.span == name).exactly_one().ok()?;
        let Fact::Call { callee, receivers: found, .. } = &site.fact else { return None };
        let mut tokens = vec![Token::Call(callee.clone(), parameters_of(args, &callee.params)?)];
        match (found.iter().flatten().at_most_one().ok()?, receiver) {
            (Some(_), Some(written)) => tokens.extend(self.tokens(written, owner)?),
            (Some(ReceiverFact { introduced: Some(1..), .. }), None) => tokens.push(Token::Value(Passed::Input(0))),
            (None, None) => {}
            _ => return None,
        }
        for arg in args {
            tokens.extend(self.tokens(&arg.value, owner).filter(|_| !arg.is_spread)?);
        }
        Some(tokens)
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

/// Whether two top-level functions with one signature compute the same expression.
pub fn have_same_code(platform: &Lookup<'_>, left: &Callable, right: &Callable) -> bool {
    let linked = |callee: &Arc<Callable>| {
        let actual = callee.flags.contains(Flags::EXPECT).then(|| super::actual_of(platform, callee));
        actual.flatten().unwrap_or_else(|| callee.clone())
    };
    let agree = |pair: (&Token, &Token)| match pair {
        (Token::Value(own), Token::Value(other)) => own == other,
        (Token::Literal(own), Token::Literal(other)) => own == other,
        (Token::Call(own, params), Token::Call(other, same)) => {
            params == same && are_one(platform, &linked(own), &linked(other))
        }
        _ => false,
    };
    let compare = || {
        let sources = [declaration(left)?, declaration(right)?];
        let [(own, is_returned), (other, is_too)] = [
            only_expression(platform.ast(sources[0].file).decl(sources[0].decl))?,
            only_expression(platform.ast(sources[1].file).decl(sources[1].decl))?,
        ];
        let lookups = sources.map(|source| Lookup::new(platform.db, source.view));
        let own = Code::of(&lookups[0], sources[0]).tokens(own, left)?;
        let other = Code::of(&lookups[1], sources[1]).tokens(other, right)?;
        Some(is_returned == is_too && own.len() == other.len() && own.iter().zip(&other).all(agree))
    };
    left.owner.is_none() && compare() == Some(true)
}

pub fn behaviour(platform: &Lookup<'_>, callable: &Callable) -> Option<Behaviour<Arc<Callable>>> {
    let source = declaration(callable)?;
    let (lookup, ast) = (Lookup::new(platform.db, source.view), platform.ast(source.file));
    let (expr, is_returned) = only_expression(ast.decl(source.decl))?;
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
