//! Common code that does the same as what only the platform has, or as what has a twin.

use super::site::{Target, pairings};
use super::source::is_named;
use super::{Fix, Site, imports};
use crate::compare::{Change, Declared, Subject};
use crate::decl::{Callable, Origin};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::OfDeclaration::{IncompatibleThrowsOverride, MissingExceptionInThrowsOnSuspend};
use crate::finding::Repair;
use crate::identity::Identity;
use crate::project::Platform;
use crate::resolve::Fact;
use crate::syntax::ast::{Call, Expr, ExprKind, Span};
use crate::syntax::walk::Node;
use crate::types::Type;
use crate::view::Layout;
use crate::{class_id, name};

pub fn propose(site: Site<'_>, change: &Change) -> Option<Fix> {
    if let Some(Diagnostic::Declaration(MissingExceptionInThrowsOnSuspend | IncompatibleThrowsOverride)) =
        change.diagnostic
    {
        return name_cancellation(site, change.span);
    }
    let own = match &change.subject {
        Subject::Link { old, result, .. } => keep_throwing(site, change.span, old, *result),
        Subject::Error(Some(Declared::Callable(callee))) => convert_text(site, change.span, callee),
        Subject::Error(Some(declared)) => imports::add(site, change.span, declared),
        _ => None,
    };
    own.or_else(|| change.diagnostic.and_then(|_| convert_argument(site, change.span)))
}

/// `String(bytes)` has its error in the argument, since common code has a function of that name.
fn convert_argument(site: Site<'_>, argument: Span) -> Option<Fix> {
    let ExprKind::Call(call) = &site.around(argument).into_iter().rev().nth(1)?.expr()?.kind else { return None };
    let name = Some(call.callee.name).filter(|it| it.name == "String")?.span;
    convert_text(site, name, site.targets()[0].today.facts_at(name).find_map(Fact::callee)?)
}

/// The call with this name, and what it stands in.
fn call_named<'a>(site: Site<'a>, name: Span) -> Option<(Node<'a>, Node<'a>, &'a Call)> {
    let [.., parent, node] = site.around(name)[..] else { return None };
    let ExprKind::Call(call) = &node.expr()?.kind else { return None };
    (call.callee.name.span == name).then_some((parent, node, call))
}

/// `max()` and its like throw on an empty collection, and their twins return null.
fn keep_throwing(site: Site<'_>, name: Span, old: &Callable, result: Type) -> Option<Fix> {
    let ((parent, node, call), source) = (call_named(site, name)?, site.source());
    let is_extremum = ["max", "min"]
        .iter()
        .any(|prefix| old.name.strip_prefix(prefix).is_some_and(|rest| ["", "By", "With"].contains(&rest)));
    // A null element, or a null receiver, would be taken for an empty collection.
    let excludes_null = result.class_id().is_some() && !result.upper().is_marked_nullable() && !call.callee.is_safe;
    if !is_extremum || !excludes_null || !old.package.starts_with("kotlin.") || source.at(name) != old.name.as_str() {
        return None;
    }
    let is_returned = matches!(parent.expr(), Some(Expr { kind: ExprKind::Return { .. }, .. }));
    let stands_alone = is_returned || matches!(node, Node::Statement(_));
    let (extent, callee) = (node.span(source.ast), format!("{}OrNull", old.name));
    let (open, close) = if stands_alone { ("", "") } else { ("(", ")") };
    let edits = [
        source.insert(extent.start, open),
        source.replace(name, &callee),
        source.insert(extent.end, format!(" ?: throw NoSuchElementException(){close}")),
    ];
    Some(Fix::editing(Repair::CallOrNull { callee }, edits.into_iter().filter(|edit| !edit.text.is_empty())))
}

/// In `@Throws`, the compiler has to know that an `expect` class is the standard library's `CancellationException`.
fn name_cancellation(site: Site<'_>, place: Span) -> Option<Fix> {
    let (source, standard) = (site.source(), class_id!("kotlin.coroutines.cancellation/CancellationException"));
    let Node::Decl(id) = *site.around(place).last()? else { return None };
    let throws = source.ast.decl(id).annotations.iter().find(|annotation| is_named(annotation, "Throws"))?;
    let (targets, written) = (site.targets(), standard.to_string());
    let names = throws.args.iter().filter_map(|arg| match &arg.value.kind {
        ExprKind::ClassLiteral(class) if let ExprKind::Name(access) = &class.kind => {
            Some((class.span, access.name.span))
        }
        _ => None,
    });
    let is_standard = |name: Span, target: &Target| {
        let mut facts = target.today.facts_at(name);
        facts
            .any(|fact| matches!(fact, Fact::Class(id) if Identity::within(&target.platform).same_class(*id, standard)))
    };
    let mut aliases =
        names.filter(|(whole, name)| source.at(*whole) != written && targets.iter().all(|it| is_standard(*name, it)));
    let edit = source.replace(aliases.next()?.0, &written);
    Some(Fix::editing(Repair::NameClass { class: written }, [edit]))
}

/// On the JVM, `encodeToByteArray()` and `decodeToString()` are the calls that they replace.
fn convert_text(site: Site<'_>, name: Span, callee: &Callable) -> Option<Fix> {
    let layout = Layout::of(site.db);
    let is_jvm_only = pairings(layout, site.set()).all(|it| layout[it.leaf.today].platform == Some(Platform::Jvm));
    if !matches!(callee.origin, Origin::Library(_)) || callee.package != name!("kotlin.text") || !is_jvm_only {
        return None;
    }
    let ((_, node, call), source) = (call_named(site, name)?, site.source());
    let repair = |callee: &str| Repair::CallEquivalent { callee: callee.to_owned() };
    let takes_bytes = callee.params.first().is_some_and(|it| it.ty.class_id() == Some(class_id!("kotlin/ByteArray")));
    match (callee.name.as_str(), &call.args[..]) {
        ("toByteArray", []) if callee.receiver == Some(Type::string()) => {
            Some(Fix::editing(repair("encodeToByteArray"), [source.replace(name, "encodeToByteArray")]))
        }
        ("String", [bytes]) if takes_bytes && call.callee.receiver.is_none() && bytes.name.is_none() => {
            let (extent, value) = (node.span(source.ast), bytes.value.span);
            let is_postfix = matches!(&bytes.value.kind, ExprKind::Name(_))
                || matches!(&bytes.value.kind, ExprKind::Call(call) if !call.is_infix);
            let edits = match is_postfix {
                true => [
                    source.replace(Span { end: value.start, ..extent }, ""),
                    source.replace(Span { start: value.end, ..extent }, ".decodeToString()"),
                ],
                false => [source.replace(name, ""), source.insert(extent.end, ".decodeToString()")],
            };
            Some(Fix::editing(repair("decodeToString"), edits))
        }
        _ => None,
    }
}
