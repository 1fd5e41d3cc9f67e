//! Writes down what the compiler works out today, and accepts what it will only remark on.

use itertools::Itertools;

use super::names::Names;
use super::site::is_subtype;
use super::{Fix, Site};
use crate::compare::{Change, Effect, Subject};
use crate::decl::Visibility;
use crate::decl::annotations::Targets;
use crate::diagnostic::{Diagnostic, Message, OfDeclaration, OfUse, OnUse, Quoted};
use crate::finding::Repair;
use crate::name::ClassId;
use crate::resolve::Exposure;
use crate::syntax::ast::{Decl, DeclKind, ExprKind, Span};
use crate::syntax::walk::Node;
use crate::types::Type;

pub fn write_down(site: Site<'_>, change: &Change) -> Option<Fix> {
    match change.subject {
        Subject::Type { before, after, exposure: Some(Exposure::Public | Exposure::Module), .. } => {
            write_type(site, change.span, before, after)
        }
        Subject::Effect(Effect::Visibility { before, .. }) => write_visibility(site, change.span, before),
        Subject::Effect(Effect::Landing { before, .. }) => write_use_site(site, change.span, before),
        _ => None,
    }
}

fn write_type(site: Site<'_>, name: Span, ty: Type, inferred: Type) -> Option<Fix> {
    let (common, source) = (site.common(), site.source());
    let Node::Decl(id) = *site.around(name).last()? else { return None };
    let (decl, written) = (source.ast.decl(id), Names::new(&common, site.file).ty(ty)?);
    let edit = source.insert(source.tokens(decl)?.signature_end, format!(": {written}"));
    let mut fix = Fix::editing(Repair::WriteType { name: decl.name.name.to_string(), ty: written }, [edit]);
    fix.names.push(decl.name.name);
    is_subtype(&common, inferred, ty).then_some(fix)
}

fn write_visibility(site: Site<'_>, name: Span, visibility: Visibility) -> Option<Fix> {
    let (source, word) = (site.source(), visibility.keyword());
    let Node::Decl(id) = *site.around(name).last()? else { return None };
    let decl = source.ast.decl(id);
    let repair = Repair::WriteModifier { name: decl.name.name.to_string(), modifier: word.to_owned() };
    // On another target the override may have to be public.
    let edit = source.add_modifier(decl, word).filter(|_| visibility == Visibility::Protected)?;
    Some(Fix { names: vec![decl.name.name], ..Fix::editing(repair, [edit]) })
}

/// `class` is the annotation's name. It is repeated for each part that gets it today.
fn write_use_site(site: Site<'_>, class: Span, parts: Targets) -> Option<Fix> {
    let source = site.source();
    let is_its_property = |decl: &&Decl| {
        matches!(decl.kind, DeclKind::Property(_))
            && decl.annotations.iter().any(|it| it.ty.span == class && it.use_site.is_none())
    };
    let property = source.ast.decls.iter().find(is_its_property)?;
    let whole = *source.tokens(property)?.annotations.iter().find(|entry| entry.covers(class))?;
    let (sites, rest) = (parts.use_sites(), source.at(Span { start: class.start, ..whole }));
    let (last, others) = sites.split_last()?;
    let before = others.iter().map(|site| format!("{site}:{rest} @")).join("");
    let repair = Repair::WriteUseSites { annotation: source.at(class).to_owned(), sites: sites.clone() };
    Some(Fix::editing(repair, [source.insert(class.start, format!("{before}{last}:"))]))
}

/// For the diagnostics that change no code.
pub fn accept(site: Site<'_>, change: &Change) -> Option<Fix> {
    let (source, diagnostic) = (site.source(), change.diagnostic?);
    let decl = source.annotatable_around(change.span)?;
    let name = decl.name.name.to_string();
    if let Some(Message::Use(OnUse::NeedsOptIn(Quoted::Symbol(marker)))) = change.message.message() {
        let (package, class) = marker.rsplit_once('.').unwrap_or(("", marker));
        let written = Names::new(&site.common(), site.file).class(ClassId::new(package, class))?;
        let mut fix = Fix::new(Repair::OptIn { name, marker: class.to_owned() });
        source.annotate(&mut fix, decl, "OptIn", &format!("{written}::class"))?;
        return Some(fix);
    }
    match diagnostic {
        Diagnostic::Use(OfUse::NoElseInWhen) => add_else(site, change.span),
        _ if is_remark(diagnostic) => {
            let mut fix = Fix::new(Repair::Suppress { name, diagnostic });
            source.suppress(&mut fix, decl, diagnostic.name())?;
            Some(fix)
        }
        _ => None,
    }
}

/// Whether the compiler makes the same code with it as without.
fn is_remark(diagnostic: Diagnostic) -> bool {
    use OfUse::*;
    match diagnostic {
        Diagnostic::Use(DeprecationError | TypealiasExpansionDeprecationError) => true,
        Diagnostic::Use(
            UnreachableCode
            | NonTailRecursiveCall
            | InferredInvisibleReifiedTypeArgumentWarning
            | InferredInvisibleVarargTypeArgumentWarning
            | TypeIntersectionAsReifiedWarning,
        )
        | Diagnostic::Declaration(OfDeclaration::DeprecatedOpenComposableDefaultParameterValue) => false,
        _ => diagnostic.is_warning(),
    }
}

/// Today's `when` is exhaustive, so the branch is never taken.
fn add_else(site: Site<'_>, keyword: Span) -> Option<Fix> {
    let source = site.source();
    let expr = site.around(keyword).last()?.expr()?;
    let ExprKind::When(when) = &expr.kind else { return None };
    let last = when.branches.last()?.span;
    let gap = source.separator_before(last.start, "; ");
    let line_end = source.text[..expr.span.end as usize - 1].trim_end().len() as u32;
    let edit = source.insert(line_end, format!("{gap}else -> throw IllegalStateException()"));
    let mut fix = Fix::editing(Repair::AddElse, [edit]);
    if site.minds_warnings() {
        let redundant = Diagnostic::from(OfUse::RedundantElseInWhen);
        source.suppress(&mut fix, source.annotatable_around(keyword)?, redundant.name())?;
    }
    Some(fix)
}
