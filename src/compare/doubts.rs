//! The sites that were not decided. Each makes its line unchecked, unless nothing that it could mean differs between
//! the views.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::errors::only_in;
use super::{Comparison, Side};
use crate::class_id;
use crate::decl::{Callable, Class, ClassKind, Effect, Flags, Inlining};
use crate::diagnostic::{OfUse, OnDeclaration};
use crate::finding::{Obstacle, Why};
use crate::identity::Use;
use crate::name::{ClassId, Name};
use crate::resolve::{Fact, Problem, Unknown, is_reported_in};
use crate::syntax::ast::{Decl, DeclKind, Modifiers, Span};
use crate::types::{Colour, Gap};
use crate::view::{ClassifierMatch, Lookup, SourceDecl, members_differ};

const VARIABLE_WARNINGS: [OfUse; 4] = [
    OfUse::AssignedValueIsNeverRead,
    OfUse::CanBeVal,
    OfUse::CanBeValDelayedInitialization,
    OfUse::VariableInitializerIsRedundant,
];

#[derive(Debug, PartialEq, Eq)]
pub struct Doubt {
    pub span: Span,
    pub name: Name,
    pub why: Why,
    pub risk: Risk,
}

impl Doubt {
    pub fn signalled(text: &str, span: Span, why: Why) -> Self {
        Self { span, name: name_at(text, span), why, risk: Risk::Signalled }
    }
}

/// Whether a doubt can hide a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// Whatever the site could mean is the same in both views.
    Excluded,
    Possible,
    /// There is a sign that the views differ here.
    Signalled,
}

impl From<Gap> for Obstacle {
    fn from(gap: Gap) -> Self {
        match gap {
            Gap::Error | Gap::Undeclared | Gap::Uninferred => Self::Error,
            Gap::MissingClass => Self::MissingClass,
            Gap::Recursion | Gap::CallsItself => Self::Recursion,
            Gap::NotInferred => Self::NotInferred,
            Gap::Unsupported => Self::Unsupported,
        }
    }
}

impl Comparison<'_, '_> {
    pub(super) fn doubt(&mut self, span: Span, why: Why, risk: Risk) {
        let name = self.text_of(span);
        self.difference.doubts.push(Doubt { span, name, why, risk });
    }

    /// Judges each place where either view fails without that being a finding.
    pub(super) fn collect_doubts(&mut self) {
        let (today, separate) = (self.today, self.separate);
        for (own, other) in [(today, separate), (separate, today)] {
            let has_own_error = only_in(own, other).next().is_some();
            for &Unknown { span, name, gap } in &own.outcome.unknowns {
                let risk = match other.is_unresolved_at(span.start) {
                    true => self.risk_of_name(name),
                    false if follows_error(own, other, gap) => continue,
                    false => Risk::Signalled,
                };
                self.difference.doubts.push(Doubt { span, name, why: Why::Unknown(gap.into()), risk });
            }
            let broken = own.outcome.sites.iter().filter(|site| site.fact == Fact::Broken);
            for span in broken.map(|site| site.span).filter(|span| !own.is_unresolved_at(span.start)) {
                let risk = match other.fails_at(span.start) {
                    _ if has_own_error || only_in(other, own).next().is_some() => continue,
                    true => self.risk_of_name(self.text_of(span)),
                    false => Risk::Signalled,
                };
                if risk > Risk::Excluded {
                    self.doubt(span, Why::NoCallee, risk);
                }
            }
        }
        self.doubt_shared_errors();
        self.doubt_suspicions();
    }

    /// What is suspected today too has not failed, since the code compiles. A new error is mended first.
    fn doubt_suspicions(&mut self) {
        let (today, separate) = (self.today, self.separate);
        let place = |it: &Problem| (it.span.start, it.code);
        let old: FxHashSet<_> = today.outcome.suspicions.iter().map(place).collect();
        for suspicion in separate.outcome.suspicions.iter().filter(|it| !old.contains(&place(it))) {
            if !self.has_new_error && is_reported_in(suspicion.code, separate.platform.view) {
                self.doubt(suspicion.span, Why::Suspected(suspicion.message.clone()), Risk::Signalled);
            }
        }
    }

    /// Code compiles today, so what fails under both schemes is our blind spot or missing code.
    fn doubt_shared_errors(&mut self) {
        let (today, separate) = (self.today, self.separate);
        let new: FxHashMap<u32, &Problem> = separate.outcome.errors().map(|it| (it.span.start, it)).collect();
        for problem in today.outcome.errors().filter(|problem| separate.is_unresolved_at(problem.span.start)) {
            // Code that we lack may be in a platform source set.
            let is_alike = !problem.code.is_unresolved() && new.get(&problem.span.start) == Some(&problem);
            let least = if is_alike { Risk::Excluded } else { Risk::Possible };
            let risk = self.risk_of_name(self.text_of(problem.span)).max(least);
            self.doubt(problem.span, Why::FailsBothWays(problem.message.clone()), risk);
        }
    }

    /// Keeps the gravest doubt of each place, and counts the references.
    pub(super) fn settle_doubts(&mut self) {
        let (today, doubts) = (&self.today.outcome, &mut self.difference.doubts);
        doubts.sort_by_key(|doubt| (doubt.span.start, std::cmp::Reverse(doubt.risk)));
        doubts.dedup_by_key(|doubt| doubt.span.start);
        let sites = today.sites.iter().filter(|site| site.is_reference());
        self.difference.references =
            (sites.count() + today.plain_references + today.errors().count()).max(doubts.len());
    }

    fn risk_of_name(&self, name: Name) -> Risk {
        let (today, separate) = (&self.today.lookup, &self.separate.lookup);
        if self.imports_differ(name) {
            Risk::Signalled
        } else if self.is_shared && members_differ(today.db, today.id, separate.id, name) {
            Risk::Possible
        } else {
            Risk::Excluded
        }
    }

    /// Whether the file's imports offer other callables or another class under the name.
    fn imports_differ(&self, name: Name) -> bool {
        let [today, separate] = [self.today, self.separate].map(|side| Lookup::new(side.lookup.db, side.lookup.id));
        let [old, new] = [&today, &separate].map(|lookup| {
            let imported = lookup.file_callables(self.file, name);
            imported.iter().flat_map(|it| it.members()).map(|it| it.callable.clone()).collect_vec()
        });
        let is_kept = |old: &Callable| {
            let used = |callee| Use { callee, receiver: None };
            new.iter().any(|new| self.identity().same_callee(used(old), used(new)))
        };
        let has_same_class = match [&today, &separate].map(|lookup| lookup.file_classifier(self.file, name)) {
            [Some(ClassifierMatch::One(old)), Some(ClassifierMatch::One(new))] => self.identity().same_class(old, new),
            [old, new] => old == new,
        };
        old.len() != new.len() || !old.iter().all(|it| is_kept(it)) || !has_same_class
    }

    /// We do not follow what is read and written well enough for `-Wextra`. Its warnings on variables can be new only
    /// where the new callee assigns in place, or tells more about a lambda than today's.
    pub(super) fn doubt_variable_warnings(&mut self, span: Span, old: &Callable, new: &Callable) {
        let warnings = &self.separate.lookup.view.settings.warnings;
        if !VARIABLE_WARNINGS.iter().any(|warning| warnings.fails(*warning)) {
            return;
        }
        let in_place = |callee: &Callable| {
            let promises = callee.contract.iter().filter(|effect| matches!(effect, Effect::CallsInPlace { .. }));
            let inlined = (0..callee.params.len()).filter(|index| callee.inlining(*index) == Inlining::Whole);
            [promises.count(), inlined.count(), usize::from(callee.name.ends_with("Assign"))]
        };
        if in_place(new).into_iter().zip(in_place(old)).any(|(new, old)| new > old) {
            let doubt = Doubt { span, name: old.name, why: Why::VariableWarnings, risk: Risk::Signalled };
            self.difference.doubts.push(doubt);
        }
    }

    /// Nor do we know whether a call that becomes recursive is in tail position.
    pub(super) fn doubt_tail_call(&mut self, span: Span, new: &Callable) {
        let lookup = &self.separate.lookup;
        let own = SourceDecl::of(new.origin).filter(|it| it.file == self.file);
        if let Some(decl) = own.map(|it| lookup.ast(it.file).decl(it.decl))
            && decl.modifiers.contains(Modifiers::TAILREC)
            && (decl.span.start..decl.span.end).contains(&span.start)
            && lookup.view.settings.warnings.fails(OfUse::NonTailRecursiveCall)
        {
            self.doubt(span, Why::TailCall, Risk::Signalled);
        }
    }

    /// Nor whether its place allows a call that becomes composable, as a `try` does not.
    pub(super) fn doubt_composable_call(&mut self, span: Span, old: &Callable, new: &Callable) {
        if new.colour() == Colour::Composable && old.colour() != Colour::Composable && !self.has_new_error {
            self.doubt(span, Why::Suspected(OnDeclaration::NotComposing(new.name.into()).into()), Risk::Signalled);
        }
    }

    /// Nor what a plugin makes of an annotation that is another class on the platform, or has other annotations there.
    pub(super) fn doubt_plugin_annotation(&mut self, span: Span, id: ClassId) {
        let (lookup, platform) = (&self.separate.lookup, &self.separate.platform);
        let is_standard = |id: &ClassId| {
            id.package() == "kotlin" || id.package().starts_with("kotlin.") || id.package().starts_with("java.")
        };
        self.doubt_matched_annotation(span, id);
        if lookup.view.settings.has_unmodelled_plugin()
            && let Some(own) = lookup.header(id).filter(|it| it.kind == ClassKind::Annotation && !is_standard(&id))
            && !lookup.is_own(own.origin)
            && let Some(actual) = platform.actual_class(id).map(|info| &info.class)
            && (actual.id != id
                || actual.annotations.classes.iter().any(|it| !is_standard(it) && !own.annotations.has(*it)))
        {
            self.doubt(span, Why::PluginAnnotation, Risk::Signalled);
        }
    }

    /// Nor the checks that compare the annotations of two declarations, where an `expect` annotation hides what its
    /// `actual` means to Objective-C, or that it is not kept.
    fn doubt_matched_annotation(&mut self, span: Span, id: ClassId) {
        let (lookup, platform) = (&self.separate.lookup, &self.separate.platform);
        let is_expected = |it: &&Arc<Class>| it.kind == ClassKind::Annotation && it.flags.contains(Flags::EXPECT);
        let Some(own) = lookup.header(id).filter(is_expected).filter(|it| !lookup.is_own(it.origin)) else { return };
        let is_marked = |decl: &&Decl| decl.annotations.iter().any(|it| it.ty.span.start == span.start);
        let (Some(actual), Some(decl)) =
            (platform.actual_class(id), lookup.ast(self.file).decls.iter().find(is_marked))
        else {
            return;
        };
        let (own, actual) = (&own.annotations, &actual.class.annotations);
        let refines = [class_id!("kotlin.native/HidesFromObjC"), class_id!("kotlin.native/RefinesInSwift")];
        let inherits = decl.modifiers.contains(Modifiers::OVERRIDE)
            || matches!(&decl.kind, DeclKind::Class(class) if !class.supertypes.is_empty());
        let must_match = decl.modifiers.contains(Modifiers::EXPECT)
            && !id.package().starts_with("kotlin")
            && lookup.view.settings.warnings.can_fail();
        if (inherits && refines.iter().any(|mark| actual.has(*mark) && !own.has(*mark)))
            || (must_match && actual.has_source_retention() && !own.has_source_retention())
        {
            self.doubt(span, Why::MatchedAnnotation, Risk::Signalled);
        }
    }

    fn text_of(&self, span: Span) -> Name {
        name_at(self.text, span)
    }
}

fn name_at(text: &str, span: Span) -> Name {
    let written = text.get(span.start as usize..span.end as usize).unwrap_or_default();
    Name::from(written.lines().next().unwrap_or_default().trim_matches('`'))
}

/// What follows from an error of one scheme is covered by that error's finding, which may be in another file.
fn follows_error(own: &Side, other: &Side, gap: Gap) -> bool {
    let has = |code: OfUse| only_in(own, other).any(|problem| problem.code == code.into());
    match gap {
        Gap::NotInferred => has(OfUse::CannotInferParameterType),
        Gap::CallsItself => has(OfUse::TypecheckerHasRunIntoRecursiveProblem),
        _ => gap == Gap::Error,
    }
}
