//! Leaves an enum class with its primary constructor, since the compiler cannot pair one that has several. They are
//! private, so only its entries call them.

use itertools::Itertools;

use super::expect::is_literal;
use super::source::Source;
use super::{Edit, Fix, Site};
use crate::decl::ClassKind;
use crate::finding::Repair;
use crate::name::ClassId;
use crate::resolve::Fact;
use crate::syntax::ast::{Argument, ConstructorDecl, Decl, DeclKind, ExprKind, Modifiers, ParamDecl, Span};
use crate::view::SourceDecl;

/// `class` is the qualified name of one that does not pair.
pub fn leave_one_constructor(site: Site<'_>, class: &str) -> Option<Fix> {
    let platform = site.platform();
    let splits = class.match_indices('.').map(|(dot, _)| (&class[..dot], &class[dot + 1..])).chain([("", class)]);
    let header = splits.filter_map(|(package, name)| platform.header(ClassId::new(package, name))).next()?;
    let at = SourceDecl::of(header.origin).filter(|_| header.kind == ClassKind::Enum)?;
    let home = Site::on_any_target(site.db, at.file)?;
    let (source, targets) = (home.source(), home.targets());
    let DeclKind::Class(body) = &source.ast.decl(at.decl).kind else { return None };
    let primary = body.primary_constructor?;

    let mut fix = Fix::new(Repair::LeaveOneConstructor { class: header.id.relative().to_owned() });
    for member in body.members.iter().filter(|id| **id != primary).map(|id| source.ast.decl(*id)) {
        match &member.kind {
            DeclKind::Constructor(_) => fix.edits.push(source.remove_paragraph(member.span)),
            DeclKind::EnumEntry { args, .. } => {
                let called = targets.iter().map(|target| {
                    let callee = target.today.facts_at(member.name.span).find_map(Fact::callee)?;
                    Some(SourceDecl::of(callee.origin)?.decl)
                });
                let called = called.into_iter().all_equal_value().ok()??;
                if called != primary {
                    let [own, primary] = [called, primary].map(|id| constructor(source.ast.decl(id)));
                    fix.edits.push(call_primary(source, member, args, own?, primary?)?);
                }
            }
            _ => {}
        }
    }
    (!fix.edits.is_empty()).then_some(fix)
}

fn constructor(decl: &Decl) -> Option<&ConstructorDecl> {
    if let DeclKind::Constructor(own) = &decl.kind { Some(own) } else { None }
}

/// The secondary constructor may only pass on its parameters, once each and in order, and add literals.
fn call_primary(
    source: Source<'_>,
    entry: &Decl,
    args: &[Argument],
    own: &ConstructorDecl,
    primary: &ConstructorDecl,
) -> Option<Edit> {
    let delegation = own.delegation.as_ref().filter(|_| own.body.is_empty())?;
    let is_plain = |arg: &Argument| arg.name.is_none() && !arg.is_spread && !arg.is_trailing;
    let is_single = |param: &ParamDecl| !param.modifiers.contains(Modifiers::VARARG);
    if args.len() != own.params.len()
        || delegation.args.len() != primary.params.len()
        || !args.iter().chain(&delegation.args).all(is_plain)
        || !own.params.iter().chain(&primary.params).all(is_single)
    {
        return None;
    }
    let written = |param: &ParamDecl| param.ty.as_ref().map(|ty| source.at(ty.span));
    let mut given = own.params.iter().zip(args);
    let passed = delegation.args.iter().zip(&primary.params).map(|(arg, wanted)| match &arg.value.kind {
        ExprKind::Name(access) if access.receiver.is_none() => {
            let (param, value) = given.next()?;
            (param.name.name == access.name.name && written(param) == written(wanted)).then_some(value.value.span)
        }
        _ => is_literal(&arg.value).then_some(arg.value.span),
    });
    let passed = passed.map(|span| Some(source.at(span?))).collect::<Option<Vec<_>>>()?.join(", ");

    let after_args = args.last().map_or(entry.name.span.end, |arg| arg.value.span.end);
    let rest = source.at(Span { start: after_args, ..entry.span });
    let closing = rest.trim_start_matches(|it: char| it.is_whitespace() || it == ',' || it == '(').strip_prefix(')');
    let end = closing.map(|after| entry.span.end - after.len() as u32).or(args.is_empty().then_some(after_args))?;
    let call = Span { end, ..entry.name.span };
    let is_kept = given.next().is_none() && !["//", "/*"].iter().any(|comment| source.at(call).contains(comment));
    is_kept.then(|| source.replace(call, format!("{}({passed})", source.at(entry.name.span))))
}
