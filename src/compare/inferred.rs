//! The types that are not written: those of declarations, and reified type arguments.

use super::effects::is_standard;
use super::sites::{Answer, calls};
use super::{Comparison, Effect, Reason, Subject, Why};
use crate::decl::{Callable, jvm};
use crate::name::Name;
use crate::resolve::{Exposure, Fact, Site, resolve_declaration};
use crate::syntax::ast::{Decl, DeclKind, Modifiers, Span};
use crate::types::{Contents, Gap, Type};
use crate::view::{Db, SourceDecl};

/// How many inline functions a reified argument is followed through.
const MAX_INLINE_CHAIN: u32 = 4;

impl Comparison<'_, '_> {
    pub(super) fn compare_types(&mut self, span: Span, old: &[Site], new: &[Site]) {
        // Only another callee has other reified parameters.
        if types(old).count() == types(new).count() {
            for ((name, before, exposure), (_, after, _)) in types(old).zip(types(new)) {
                let answer = self.compare_type(span, name, [before, after], exposure);
                self.conclude(span, answer);
            }
        }
    }

    fn compare_type(
        &mut self,
        span: Span,
        name: Name,
        [before, after]: [Type; 2],
        exposure: Option<Exposure>,
    ) -> Answer {
        let is_declaration = exposure.is_some_and(|exposure| exposure != Exposure::Local);
        if before == after && !before.contains(Contents::UNKNOWN) {
            return Answer::Same;
        }
        self.difference.spreads |= is_declaration && !self.identity().identical_type(before, after);
        if let Some(gap) = before.gap().or(after.gap()) {
            // An error is judged where it occurs, and a local variable where it is used.
            let is_judged_elsewhere = gap == Gap::Error || exposure == Some(Exposure::Local);
            return if is_judged_elsewhere { Answer::Same } else { Answer::Undecided(Why::UnknownType(gap.into())) };
        }
        let initial = is_declaration.then(|| self.value_of_checked_setter(span, before, after)).flatten();
        if !self.identity().same_type(before, after)
            || (is_declaration && self.changes_signature(before, after))
            || initial.is_some_and(|value| self.java_source(value).is_some())
        {
            return Answer::Changed(Subject::Type { name, before, after, exposure, reason: self.reason(span) });
        }
        let is_reflected = exposure.is_none()
            && !self.identity().identical_type(before, after)
            && calls(self.today.sites_at(span.start))
                .any(|call| may_take_type_of(self.today.lookup.db, call.callee, 0));
        let reflected = is_reflected.then_some(Effect::ReflectedType { callee: name, before, after });
        let effect = initial.map(|_| Effect::CheckedSetter(name)).or(reflected);
        effect.map_or(Answer::Same, |effect| Answer::Changed(Subject::Effect(effect)))
    }

    /// Users of a platform type may take it as not null, and a number of such a type is boxed.
    fn changes_signature(&self, before: Type, after: Type) -> bool {
        let (before, after) = (self.today.platform.expand(before), self.separate.platform.expand(after));
        let is_primitive = after.lower() == after && after.class_id().and_then(jvm::descriptor_of).is_some();
        !before.lower().is_marked_nullable()
            && before.upper().is_marked_nullable()
            && (after.is_marked_nullable() || is_primitive)
    }

    /// The initializer of a variable that loses its platform type, and so can no longer be set to null.
    fn value_of_checked_setter(&self, name: Span, before: Type, after: Type) -> Option<Span> {
        let decl = || self.today.lookup.ast(self.file).decls.iter().find(|decl| decl.name.span == name);
        let value = |decl: &Decl| match &decl.kind {
            DeclKind::Property(property) if property.is_var && !decl.modifiers.contains(Modifiers::PRIVATE) => {
                Some(property.initializer.as_ref()?.span)
            }
            _ => None,
        };
        (before.upper().is_marked_nullable() && !after.upper().is_marked_nullable()).then(decl)?.and_then(value)
    }

    /// Looks in the declaration with this name for a call that has another callee, or whose callee has another type.
    fn reason(&self, name: Span) -> Reason {
        let ast = self.today.lookup.ast(self.file);
        let extent =
            ast.decls.iter().chain(&ast.locals).find(|decl| decl.name.span == name).map_or(name, |decl| decl.span);
        let result = |site: &Site| if let Fact::Call { result, .. } = site.fact { Some(result) } else { None };
        let differing = self.today.sites_in(extent).iter().filter_map(|site| {
            let call = calls(std::slice::from_ref(site)).next()?;
            let agrees = |other: &Site| {
                let Some(new) = calls(std::slice::from_ref(other)).find(|new| self.same_callee(call, *new)) else {
                    return false;
                };
                match call.callee.returns.zip(new.callee.returns) {
                    Some((old, new)) => {
                        self.identity().same_declared_type(old, new) && !self.changes_signature(old, new)
                    }
                    None => result(site)
                        .zip(result(other))
                        .is_some_and(|(old, new)| self.identity().identical_type(old, new)),
                }
            };
            (!self.separate.sites_at(site.span.start).iter().any(agrees)).then_some(call.callee.name)
        });
        differing.map(Reason::Call).next().unwrap_or(Reason::Supertypes)
    }
}

/// Whether a function may hand its reified argument to `typeOf`. The standard library's others do not, and the bodies
/// of other libraries are not read.
fn may_take_type_of(db: &dyn Db, callee: &Callable, depth: u32) -> bool {
    if !callee.type_params.iter().any(|decl| decl.reified) {
        return false;
    }
    match SourceDecl::of(callee.origin) {
        _ if is_standard(callee) => callee.name == "typeOf",
        Some(source) if depth < MAX_INLINE_CHAIN && !source.decl.is_local() => {
            calls(&resolve_declaration(db, source).sites).any(|call| may_take_type_of(db, call.callee, depth + 1))
        }
        _ => true,
    }
}

/// A reified argument has no exposure.
fn types(sites: &[Site]) -> impl Iterator<Item = (Name, Type, Option<Exposure>)> {
    sites.iter().filter_map(|site| match site.fact {
        Fact::Inferred { name, ty, exposure } => Some((name, ty, Some(exposure))),
        Fact::Reified { callee, ty, .. } => Some((callee, ty, None)),
        _ => None,
    })
}
