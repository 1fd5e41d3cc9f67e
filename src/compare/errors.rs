//! Errors that come or go, and the references that could not be resolved.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Change, Comparison, Declared, Doubt, Side, Subject};
use crate::decl::{Callable, Effect, Inlining};
use crate::diagnostic::{Diagnostic, OfUse};
use crate::finding::{Code, Severity};
use crate::kotlin::Rule;
use crate::name::Name;
use crate::project::Platform;
use crate::resolve::{Fact, Problem, Site, Unknown};
use crate::syntax::LineIndex;
use crate::syntax::ast::{Import, Modifiers, Span};
use crate::types::Gap;
use crate::view::{Lookup, SourceDecl};

const VARIABLE_WARNINGS: [OfUse; 4] = [
    OfUse::AssignedValueIsNeverRead,
    OfUse::CanBeVal,
    OfUse::CanBeValDelayedInitialization,
    OfUse::VariableInitializerIsRedundant,
];

impl Comparison<'_, '_> {
    pub(super) fn compare_errors(&mut self) {
        let (today, separate) = (self.today, self.separate);
        let new = only_in(separate, today).filter(|it| self.is_sure(it, today) && !self.imports_seen_package(it));
        for problem in new.collect_vec() {
            let code = if problem.code.is_unresolved() { Code::UnresolvedReference } else { Code::NewError };
            let fate = if problem.code.is_warning() { ", and this warning counts as an error" } else { "" };
            self.add_error(problem, code, Severity::Error, format!("with the flag, {}{fate}", problem.message));
        }
        let gone = only_in(today, separate).filter(|it| !it.code.is_warning() && self.is_sure(it, separate));
        for problem in gone.collect_vec() {
            self.add_error(
                problem,
                Code::FixedError,
                Severity::Note,
                format!("the flag removes an error: {}", problem.message),
            );
        }
    }

    /// On the JVM, shared code sees the packages of the target's classpath, though not what is in them.
    fn imports_seen_package(&self, problem: &Problem) -> bool {
        let platform = &self.separate.platform;
        let has_problem = |import: &&Import| import.is_star && import.path.iter().any(|it| it.span == problem.span);
        self.is_shared
            && platform.view.platform == Some(Platform::Jvm)
            && !platform.view.settings.compiler.has(Rule::HidesPlatformPackages)
            && platform.ast(self.file).imports.iter().find(has_problem).is_some_and(|import| {
                platform.has_package(Name::from(&import.path.iter().map(|segment| segment.name).join(".")))
            })
    }

    /// Whether `other` is sure not to have the problem: it has no unknown in that line, or knows the very call.
    fn is_sure(&self, problem: &Problem, other: &Side) -> bool {
        let line = |span: Span| self.lines.get_or_init(|| LineIndex::new(self.text)).position(self.text, span.start).0;
        let unknowns = || other.outcome.unknowns.iter().filter(|it| it.gap != Gap::Error);
        let is_known = |site: &Site| matches!(site.fact, Fact::Call { .. } | Fact::Class(_));
        problem.is_deferred
            || !unknowns().any(|it| line(it.span) == line(problem.span))
            || (other.sites_at(problem.span.start).iter().any(is_known)
                && !unknowns().any(|it| it.span.start == problem.span.start))
    }

    fn add_error(&mut self, problem: &Problem, code: Code, severity: Severity, message: String) {
        let declared = self.today.declared_at(problem.span.start);
        self.difference.changes.push(Change {
            span: problem.span,
            code,
            severity,
            message,
            diagnostic: Some(problem.code),
            today: declared.as_ref().map(Declared::meaning),
            separate: self.separate.declared_at(problem.span.start).as_ref().map(Declared::meaning),
            subject: Subject::Error(declared),
            identity: problem.message.to_string(),
        });
    }

    /// Code compiles today, so what fails under both schemes is a blind spot or missing code.
    pub(super) fn collect_doubts(&mut self) {
        let (today, separate) = (&self.today.outcome, &self.separate.outcome);
        let failures = |side: &Side| -> FxHashSet<u32> {
            let errors = side.outcome.errors().map(|problem| problem.span.start);
            errors.chain(side.outcome.unknowns.iter().map(|unknown| unknown.span.start)).collect()
        };
        let (fail_today, fail_separately) = (failures(self.today), failures(self.separate));
        let mut doubts = std::mem::take(&mut self.difference.doubts);
        let unsure = only_in(self.separate, self.today).filter(|it| !self.is_sure(it, self.today));
        for problem in unsure.filter(|it| !fail_today.contains(&it.span.start)) {
            let reason = format!("its line is not fully resolved today, and with the flag {}", problem.message);
            doubts.push(Doubt { span: problem.span, name: self.text_of(problem), reason, may_hide_change: true });
        }
        let new: Vec<Diagnostic> = only_in(self.separate, self.today).map(|problem| problem.code).collect();
        let follows_new_error = |gap| match gap {
            Gap::NotInferred => new.contains(&OfUse::CannotInferParameterType.into()),
            Gap::CallsItself => new.contains(&OfUse::TypecheckerHasRunIntoRecursiveProblem.into()),
            _ => gap == Gap::Error,
        };
        for problem in today.errors().filter(|problem| fail_separately.contains(&problem.span.start)) {
            let name = self.text_of(problem);
            let reason = format!("it fails under both schemes: {}", problem.message);
            doubts.push(Doubt { span: problem.span, name, reason, may_hide_change: self.has_platform_namesake(name) });
        }
        for (unknowns, other) in [(&today.unknowns, &fail_separately), (&separate.unknowns, &fail_today)] {
            for &Unknown { span, name, gap } in unknowns {
                let is_one_sided = !other.contains(&span.start);
                // What follows from an error of one scheme is covered by that error's finding.
                if !is_one_sided || !follows_new_error(gap) {
                    let may_hide_change = is_one_sided || self.has_platform_namesake(name);
                    doubts.push(Doubt { span, name, reason: describe(gap).to_owned(), may_hide_change });
                }
            }
        }
        doubts.sort_by_key(|doubt| doubt.span.start);
        doubts.dedup_by_key(|doubt| doubt.span.start);
        let sites =
            today.sites.iter().filter(|site| matches!(site.fact, Fact::Call { .. } | Fact::Class(_) | Fact::Broken));
        self.difference.references =
            (sites.count() + today.plain_references + today.errors().count()).max(doubts.len());
        self.difference.doubts = doubts;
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
            let reason = "whether `-Wextra` then warns about the variables around it is not modelled".to_owned();
            self.difference.doubts.push(Doubt { span, name: old.name, reason, may_hide_change: true });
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
            let reason = "whether it is then a tail call, as `tailrec` needs, is not modelled".to_owned();
            self.difference.doubts.push(Doubt { span, name: new.name, reason, may_hide_change: true });
        }
    }

    fn text_of(&self, problem: &Problem) -> Name {
        let written = self.text.get(problem.span.start as usize..problem.span.end as usize).unwrap_or_default();
        Name::from(written.lines().next().unwrap_or_default())
    }

    fn has_platform_namesake(&self, name: Name) -> bool {
        let count = |side: &Side| -> usize {
            let lookup = Lookup::new(side.lookup.db, side.lookup.id);
            lookup.file_callables(self.file, name).iter().map(|found| found.members().count()).sum()
        };
        count(self.today) != count(self.separate)
    }
}

fn only_in<'s>(side: &'s Side, other: &Side) -> impl Iterator<Item = &'s Problem> + use<'s> {
    let shared: FxHashSet<_> = other.outcome.problems.iter().map(Problem::key).collect();
    side.outcome.problems.iter().filter(move |problem| !shared.contains(&problem.key()))
}

fn describe(gap: Gap) -> &'static str {
    match gap {
        Gap::Error | Gap::Undeclared => "it depends on code that fails under both schemes",
        Gap::MissingClass => "a class that it needs is not among the dependencies",
        Gap::Recursion | Gap::CallsItself => "a type that it needs depends on itself",
        Gap::NotInferred => "a type that it needs was not inferred",
        Gap::Unsupported => "it uses a language feature that is not modelled",
    }
}
