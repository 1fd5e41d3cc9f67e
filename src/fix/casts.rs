//! Casts that tell shared code what today's compiler knows. None can fail: each is to a type that the value has on every
//! target.

use itertools::Itertools;

use super::site::{Reading, Target, is_subtype};
use super::{Fix, Site};
use crate::compare::{Change, Subject};
use crate::diagnostic::{Diagnostic, OfUse};
use crate::finding::Repair;
use crate::identity::counterpart;
use crate::resolve::{Fact, parameters_of};
use crate::syntax::ast::{Expr, ExprKind, Span};
use crate::types::{Contents, Type, TypeKind};

pub fn propose(site: Site<'_>, change: &Change) -> Vec<Fix> {
    if !matches!(change.subject, Subject::Error(_) | Subject::Shift { .. }) {
        return Vec::new();
    }
    let (targets, path) = (site.targets(), site.around(change.span));
    let Some(expr) = path.last().and_then(|node| node.expr()) else { return Vec::new() };
    let parent = path.iter().rev().nth(1).and_then(|node| node.expr());
    let cast = |expr: &Expr, ty: Type| cast(site, &targets, expr, ty);
    if change.diagnostic.is_some_and(denies_overlap) {
        let tested = [Some(expr), parent].into_iter().flatten().find_map(tested_operand);
        return Vec::from_iter(tested.and_then(|operand| cast(operand, top_type(&targets[0], operand)?)));
    }
    let readings = [targets[0].today, site.with_flag()].into_iter().filter(|_| expr.span == change.span);
    let wanted = readings.filter_map(|reading| wanted_type(site, reading, targets[0].today, expr, parent));
    let inputs = inputs(expr).into_iter().chain([expr]).filter(|input| is_stable(input));
    let narrowed = inputs.flat_map(|input| lost_types(site, &targets[0], input).into_iter().map(move |ty| (input, ty)));
    wanted.map(|ty| (expr, ty)).chain(narrowed).filter_map(|(expr, ty)| cast(expr, ty)).unique().collect()
}

/// The compiler takes two types for unrelated that are not.
fn denies_overlap(diagnostic: Diagnostic) -> bool {
    use OfUse::*;
    matches!(
        diagnostic,
        Diagnostic::Use(
            ImpossibleIsCheckError
                | ImpossibleIsCheckRelyingOnNullError
                | IncompatibleEnumComparisonError
                | IncompatibleTypes
                | EqualityNotApplicable
        )
    )
}

fn tested_operand(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Is { operand, .. } | ExprKind::Binary { left: operand, .. } => Some(operand),
        ExprKind::When(when) if when.binding.is_none() => when.subject.as_ref(),
        _ => None,
    }
}

fn top_type(target: &Target, operand: &Expr) -> Option<Type> {
    let ty = target.today.value(operand.span)?.ty;
    Some(Type::any().with_nullable(ty.class_id().is_none() || ty.upper().is_marked_nullable()))
}

fn inputs(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Name(access) => access.receiver.iter().collect(),
        ExprKind::Call(call) => call.callee.receiver.iter().chain(call.args.iter().map(|arg| &arg.value)).collect(),
        _ => Vec::new(),
    }
}

fn is_stable(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Name(_) | ExprKind::This { .. })
}

/// That of the declaration or the parameter that takes the value.
fn wanted_type(site: Site<'_>, reading: Reading, today: Reading, expr: &Expr, parent: Option<&Expr>) -> Option<Type> {
    let wanted = reading.value(expr.span)?.expected.or_else(|| {
        let ExprKind::Call(call) = &parent?.kind else { return None };
        let index = call.args.iter().position(|arg| arg.value.span == expr.span && !arg.is_spread)?;
        let callee = today.facts_at(call.callee.name.span).find_map(Fact::callee)?;
        let callee = counterpart(&site.common(), &site.platform(), callee)?;
        let param = &callee.params[parameters_of(&call.args, &callee.params)?[index]];
        Some(param.vararg_element.unwrap_or(param.ty)).filter(|ty| !ty.contains(Contents::PARAM))
    });
    // A value that fits has an error of another kind.
    wanted.filter(|ty| site.with_flag().value(expr.span).is_some_and(|it| !is_subtype(&site.common(), it.ty, *ty)))
}

/// What a smart cast adds to the value today and not with the flag.
fn lost_types(site: Site<'_>, target: &Target, expr: &Expr) -> Vec<Type> {
    let Some((before, after)) = target.today.value(expr.span).zip(site.with_flag().value(expr.span)) else {
        return Vec::new();
    };
    let parts = if let TypeKind::Intersection(parts) = before.ty.kind() { parts.to_vec() } else { vec![before.ty] };
    let is_lost = |part: &Type| !after.ty.contains(Contents::UNKNOWN) && !is_subtype(&target.platform, after.ty, *part);
    parts.into_iter().filter(|part| part.class_id().is_some()).filter(is_lost).collect()
}

fn cast<'a>(site: Site<'a>, targets: &[Target<'a>], expr: &Expr, ty: Type) -> Option<Fix> {
    let (common, source) = (site.common(), site.source());
    let names = site.names(&common, targets);
    let (written, class) = (names.ty(ty)?, names.common_name(ty.class_id()?)?);
    // Its name may stand for another class on each target.
    let TypeKind::Class(own) = ty.kind() else { return None };
    let named = Type::class(class, own.args.iter().copied()).with_nullable(ty.is_marked_nullable());
    let has_type = |target: &Target| {
        let is_sure = |own: Type| !own.contains(Contents::UNKNOWN | Contents::FLEXIBLE | Contents::VARIABLE);
        let own = target.today.value(expr.span).map(|value| value.ty).filter(|it| is_sure(*it));
        own.is_some_and(|own| is_subtype(&target.platform, own, named))
    };
    let parent = *site.around(expr.span).iter().rev().nth(1)?;
    let is_operand = parent.expr().is_some_and(|parent| !delimits(parent, expr.span));
    let is_compound = !is_stable(expr) && !matches!(&expr.kind, ExprKind::Call(call) if !call.is_infix);
    let (open, close) = (parentheses(is_operand), parentheses(is_compound));
    let edits = [
        source.insert(expr.span.start, [open.0, close.0].concat()),
        source.insert(expr.span.end, format!("{} as {written}{}", close.1, open.1)),
    ];
    // `"$name"` cannot take a cast.
    let is_writable = !parent.expr().is_some_and(|it| matches!(it.kind, ExprKind::String { .. }));
    let edits = edits.into_iter().filter(|edit| !edit.text.is_empty());
    (is_writable && targets.iter().all(has_type)).then(|| Fix::editing(Repair::Cast { ty: written }, edits))
}

/// Whether the expression sets this part of it off by itself.
fn delimits(parent: &Expr, part: Span) -> bool {
    match &parent.kind {
        ExprKind::Call(call) => !call.is_infix && call.args.iter().any(|arg| arg.value.span == part),
        ExprKind::When(when) => when.subject.as_ref().is_some_and(|subject| subject.span == part),
        kind => {
            matches!(kind, ExprKind::Return { .. } | ExprKind::Assign { .. } | ExprKind::Block(_) | ExprKind::Lambda(_))
        }
    }
}

fn parentheses(are_needed: bool) -> (&'static str, &'static str) {
    if are_needed { ("(", ")") } else { ("", "") }
}
