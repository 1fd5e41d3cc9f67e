//! Errors that come or go, and the references that could not be resolved.

use rustc_hash::FxHashSet;

use super::{Change, Comparison, Declared, Doubt, Side, Subject};
use crate::finding::{Code, Severity};
use crate::name::Name;
use crate::resolve::{Fact, Problem, Unknown};
use crate::syntax::LineIndex;
use crate::syntax::ast::Span;
use crate::types::Gap;
use crate::view::Lookup;

impl Comparison<'_, '_> {
    pub(super) fn compare_errors(&mut self) {
        let (today, separate) = (self.today, self.separate);
        for problem in self.only_in(separate, today) {
            let code = if problem.code.is_unresolved() { Code::UnresolvedReference } else { Code::NewError };
            self.add_error(problem, code, Severity::Error, format!("with the flag, {}", problem.message));
        }
        for problem in self.only_in(today, separate) {
            self.add_error(
                problem,
                Code::FixedError,
                Severity::Note,
                format!("the flag removes an error: {}", problem.message),
            );
        }
    }

    /// The errors of `side`, except on the lines where `other` is not sure to have none.
    fn only_in<'s>(&self, side: &'s Side, other: &Side) -> Vec<&'s Problem> {
        if side.outcome.problems.is_empty() {
            return Vec::new();
        }
        let line = |span: Span| self.lines.get_or_init(|| LineIndex::new(self.text)).position(self.text, span.start).0;
        let shared: FxHashSet<u32> = other.outcome.problems.iter().map(|problem| problem.span.start).collect();
        let unsure: FxHashSet<u32> =
            other.outcome.unknowns.iter().filter(|it| it.gap != Gap::Error).map(|it| line(it.span)).collect();
        let is_own =
            |problem: &&Problem| !shared.contains(&problem.span.start) && !unsure.contains(&line(problem.span));
        side.outcome.problems.iter().filter(is_own).collect()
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
            identity: problem.message.clone(),
        });
    }

    /// Code compiles today, so what fails under both schemes is a blind spot or missing code.
    pub(super) fn collect_doubts(&mut self) {
        let (today, separate) = (&self.today.outcome, &self.separate.outcome);
        let failures = |side: &Side| -> FxHashSet<u32> {
            let errors = side.outcome.problems.iter().map(|problem| problem.span.start);
            errors.chain(side.outcome.unknowns.iter().map(|unknown| unknown.span.start)).collect()
        };
        let (fail_today, fail_separately) = (failures(self.today), failures(self.separate));
        let mut doubts = Vec::new();
        for problem in today.problems.iter().filter(|problem| fail_separately.contains(&problem.span.start)) {
            let written = self.text.get(problem.span.start as usize..problem.span.end as usize).unwrap_or_default();
            let name = Name::from(written.lines().next().unwrap_or_default());
            let reason = format!("it fails under both schemes: {}", problem.message);
            doubts.push(Doubt { span: problem.span, name, reason, may_hide_change: self.has_platform_namesake(name) });
        }
        for (unknowns, other) in [(&today.unknowns, &fail_separately), (&separate.unknowns, &fail_today)] {
            for &Unknown { span, name, gap } in unknowns {
                let is_one_sided = !other.contains(&span.start);
                // What follows from an error of one scheme is covered by that error's finding.
                if !is_one_sided || gap != Gap::Error {
                    let may_hide_change = is_one_sided || self.has_platform_namesake(name);
                    doubts.push(Doubt { span, name, reason: describe(gap).to_owned(), may_hide_change });
                }
            }
        }
        doubts.sort_by_key(|doubt| doubt.span.start);
        doubts.dedup_by_key(|doubt| doubt.span.start);
        let sites =
            today.sites.iter().filter(|site| matches!(site.fact, Fact::Call { .. } | Fact::Class(_) | Fact::Broken));
        self.difference.references = (sites.count() + today.plain_references + today.problems.len()).max(doubts.len());
        self.difference.doubts = doubts;
    }

    fn has_platform_namesake(&self, name: Name) -> bool {
        let count = |side: &Side| -> usize {
            let lookup = Lookup::new(side.lookup.db, side.lookup.id);
            lookup.file_callables(self.file, name).iter().map(|found| found.members().count()).sum()
        };
        count(self.today) != count(self.separate)
    }
}

fn describe(gap: Gap) -> &'static str {
    match gap {
        Gap::Error | Gap::Undeclared => "it depends on code that fails under both schemes",
        Gap::MissingClass => "a class that it needs is not among the dependencies",
        Gap::Recursion => "a type that it needs depends on itself",
        Gap::NotInferred => "a type that it needs was not inferred",
        Gap::Unsupported => "it uses a language feature that is not modelled",
    }
}
