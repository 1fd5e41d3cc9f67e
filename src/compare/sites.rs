//! The silent changes: callees, implicit receivers, links and inferred types.

use std::sync::Arc;

use super::{Change, Comparison, Meaning, Reason, Renderer, Side, Subject};
use crate::decl::{Callable, Origin};
use crate::finding::{Code, Severity};
use crate::name::Name;
use crate::resolve::{Exposure, Fact, Site};
use crate::syntax::ast::Span;
use crate::types::{Contents, Type};
use crate::view::SourceDecl;

type Call<'s> = (&'s Arc<Callable>, [Option<u32>; 2]);

impl<'c, 'a> Comparison<'c, 'a> {
    pub(super) fn compare_sites(&mut self) {
        let (today, separate) = (self.today, self.separate);
        for old in today.outcome.sites.chunk_by(|left, right| left.span.start == right.span.start) {
            let span = old[0].span;
            let new = separate.sites_at(span.start);
            let is_unsure = |side: &Side| side.outcome.unknowns.iter().any(|unknown| unknown.span.start == span.start);
            if old.iter().chain(new).any(|site| site.fact == Fact::Broken) || is_unsure(today) || is_unsure(separate) {
                continue;
            }
            let inferred = calls(old)
                .filter(|(callee, _)| callee.returns.is_none())
                .filter_map(|(callee, _)| SourceDecl::of(callee.origin));
            self.difference.uses.extend(inferred.map(|source| (source.file, source.decl, span)));
            self.compare_calls(span, old, new);
            self.compare_types(span, old, new);
        }
    }

    fn renderers(&self) -> (Renderer<'c, 'a>, Renderer<'c, 'a>) {
        (Renderer::new(&self.today.platform, self.file), Renderer::new(&self.separate.platform, self.file))
    }

    fn is_same_callee(&self, old: &Callable, new: &Callable) -> bool {
        let is_plainly_same = old.name == new.name
            && (old.owner.is_some() || old.package == new.package)
            && old.owner.is_some() == new.owner.is_some()
            && (old.owner == new.owner || old.kind != crate::decl::CallableKind::Constructor)
            && old.kind == new.kind
            && old.receiver == new.receiver
            && old.params.iter().map(|param| param.ty).eq(new.params.iter().map(|param| param.ty));
        let (today, separate) = self.renderers();
        is_plainly_same || is_same_text(&today.callee(old), &separate.callee(new))
    }

    fn compare_calls(&mut self, span: Span, old: &[Site], new: &[Site]) {
        let mut gone = None;
        for (callee, receivers) in calls(old) {
            match calls(new).find(|(other, _)| self.is_same_callee(callee, other)) {
                Some((_, others))
                    if receivers.iter().flatten().ne(others.iter().flatten())
                        && has_any(receivers)
                        && has_any(others) =>
                {
                    let message = format!("with the flag, `{}` is called on another implicit receiver", callee.name);
                    self.add_call_change(
                        span,
                        Code::OverloadShift,
                        message,
                        [callee, callee],
                        Subject::Receiver(callee.clone()),
                    );
                }
                Some((other, _)) => {
                    self.doubt_variable_warnings(span, callee, other);
                    self.compare_link(span, old, callee, other);
                }
                None => gone = gone.or(Some(callee)),
            }
        }
        let Some(gone) = gone else { return };
        let came = calls(new)
            .map(|(callee, _)| callee)
            .find(|callee| !calls(old).any(|(other, _)| self.is_same_callee(other, callee)));
        if let Some(came) = came.filter(|came| !has_unknown(gone) && !has_unknown(came)) {
            self.doubt_variable_warnings(span, gone, came);
            self.doubt_tail_call(span, came);
            let name =
                gone.owner.filter(|_| gone.name == "<init>").map_or(gone.name.as_str(), |class| class.short_name());
            self.add_call_change(
                span,
                Code::OverloadShift,
                format!("with the flag, `{name}` resolves to another declaration"),
                [gone, came],
                Subject::Shift { old: gone.clone(), new: came.clone() },
            );
        }
    }

    /// The compiler links a dependency's top-level callable to the first platform declaration of its signature.
    fn compare_link(&mut self, span: Span, sites: &[Site], old: &Arc<Callable>, new: &Arc<Callable>) {
        let lookup = &self.separate.lookup;
        if !self.is_shared || new.owner.is_some() || !lookup.view.reads_metadata || lookup.is_own(new.origin) {
            return;
        }
        if let [linked, _, ..] = self.separate.platform.link_targets(new)[..]
            && !is_same_declaration(old, linked)
            && let Some(&Fact::Call { extent, result, .. }) =
                sites.iter().map(|site| &site.fact).rfind(|fact| matches!(fact, Fact::Call { .. }))
        {
            self.add_call_change(
                span,
                Code::LinkShift,
                format!("with the flag, `{}` is linked to a platform twin", old.name),
                [old, linked],
                Subject::Link { old: old.clone(), twin: linked.clone(), extent, result },
            );
        }
    }

    fn add_call_change(
        &mut self,
        span: Span,
        code: Code,
        message: String,
        [old, new]: [&Callable; 2],
        subject: Subject,
    ) {
        let (today, separate) = self.renderers();
        let identity = format!("{} -> {}", today.callee(old), separate.callee(new));
        let meaning = |callee: &Callable| Some(Meaning { text: callee.to_string(), origin: callee.origin });
        let (today, separate) = (meaning(old), meaning(new));
        self.difference.changes.push(Change {
            span,
            code,
            severity: Severity::Warning,
            message,
            diagnostic: None,
            subject,
            today,
            separate,
            identity,
        });
    }

    /// Looks in the declaration with this name for a call that has another callee, or whose callee has another type.
    fn reason(&self, name: Span) -> Reason {
        let ast = self.today.lookup.ast(self.file);
        let extent =
            ast.decls.iter().chain(&ast.locals).find(|decl| decl.name.span == name).map_or(name, |decl| decl.span);
        let (today, separate) = self.renderers();
        let inside = self
            .today
            .outcome
            .sites
            .iter()
            .filter(|site| extent.start <= site.span.start && site.span.start < extent.end);
        let differing = inside.filter_map(|site| {
            let Fact::Call { callee, result, .. } = &site.fact else { return None };
            let agrees = |other: &Site| match &other.fact {
                Fact::Call { callee: new, result: new_result, .. } if self.is_same_callee(callee, new) => {
                    match callee.returns.zip(new.returns) {
                        Some((old, new)) => today.signature(old) == separate.signature(new),
                        None => today.ty(*result) == separate.ty(*new_result),
                    }
                }
                _ => false,
            };
            (!self.separate.sites_at(site.span.start).iter().any(agrees)).then_some(callee.name)
        });
        differing.map(Reason::Call).next().unwrap_or(Reason::Supertypes)
    }

    fn compare_types(&mut self, span: Span, old: &[Site], new: &[Site]) {
        if types(old).count() != types(new).count() {
            return;
        }
        for ((name, before, exposure), (_, after, _)) in types(old).zip(types(new)).filter(|(old, new)| old.1 != new.1)
        {
            let is_declaration = exposure.is_some_and(|exposure| exposure != Exposure::Local);
            let (today, separate) = self.renderers();
            let (old_text, new_text) = (today.ty(before), separate.ty(after));
            let became_nullable = is_declaration && old_text.ends_with('!') && new_text.ends_with('?');
            self.difference.spreads |= is_declaration && old_text != new_text;
            if (is_same_text(&old_text, &new_text) && !became_nullable)
                || before.contains(Contents::UNKNOWN)
                || after.contains(Contents::UNKNOWN)
            {
                continue;
            }
            let (code, severity, subject) = match exposure {
                None => (Code::InferenceChange, Severity::Warning, "the reified type argument"),
                Some(Exposure::Public) => (Code::InferenceChange, Severity::Warning, "the type"),
                Some(Exposure::Module) => (Code::InferenceChange, Severity::Note, "the type"),
                Some(Exposure::Local) => (Code::LocalInferenceChange, Severity::Note, "the type"),
            };
            let meaning = |ty: Type| Some(Meaning { text: format!("{ty:#}"), origin: Origin::Synthetic });
            self.difference.changes.push(Change {
                span,
                code,
                severity,
                message: format!("with the flag, {subject} of `{name}` changes from `{before}` to `{after}`"),
                diagnostic: None,
                subject: Subject::Type { before, after, exposure, reason: self.reason(span) },
                today: meaning(before),
                separate: meaning(after),
                identity: format!("{name}: {old_text} -> {new_text}"),
            });
        }
    }
}

fn calls(sites: &[Site]) -> impl Iterator<Item = Call<'_>> {
    sites.iter().filter_map(|site| {
        if let Fact::Call { callee, receivers, .. } = &site.fact { Some((callee, *receivers)) } else { None }
    })
}

/// A reified argument has no exposure.
fn types(sites: &[Site]) -> impl Iterator<Item = (Name, Type, Option<Exposure>)> {
    sites.iter().filter_map(|site| match site.fact {
        Fact::Inferred { name, ty, exposure } => Some((name, ty, Some(exposure))),
        Fact::Reified { callee, ty, .. } => Some((callee, ty, None)),
        _ => None,
    })
}

fn has_any(receivers: [Option<u32>; 2]) -> bool {
    receivers != [None; 2]
}

fn has_unknown(callee: &Callable) -> bool {
    callee
        .receiver
        .into_iter()
        .chain(callee.params.iter().map(|param| param.ty))
        .any(|ty| ty.contains(Contents::UNKNOWN))
}

fn is_same_declaration(left: &Callable, right: &Callable) -> bool {
    match (SourceDecl::of(left.origin), SourceDecl::of(right.origin)) {
        (Some(left), Some(right)) => (left.file, left.decl) == (right.file, right.decl),
        _ => (left.visibility, left.flags, &left.annotations) == (right.visibility, right.flags, &right.annotations),
    }
}

/// A Java platform type leaves nullability, mutability and variance open, so it matches each of them.
fn is_same_text(left: &str, right: &str) -> bool {
    let plain = |text: &str| {
        let open = ["!", "?", "Mutable", " & Any"].iter().fold(text.to_owned(), |text, open| text.replace(open, ""));
        open.replace("<in ", "<").replace("<out ", "<").replace(", in ", ", ").replace(", out ", ", ")
    };
    left == right || ((left.contains('!') || right.contains('!')) && plain(left) == plain(right))
}
