//! Errors that come or go.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Change, Comparison, Declared, Risk, Side, Subject, Why};
use crate::diagnostic::OfUse;
use crate::finding::{Code, Severity, Statement};
use crate::kotlin::Rule;
use crate::name::Name;
use crate::project::Platform;
use crate::resolve::{Fact, Problem, Site};
use crate::syntax::LineIndex;
use crate::syntax::ast::{Import, Span};
use crate::types::Gap;

impl Comparison<'_, '_> {
    pub(super) fn compare_errors(&mut self) {
        let (today, separate) = (self.today, self.separate);
        for problem in only_in(separate, today).filter(|it| !self.imports_seen_package(it)).collect_vec() {
            if !self.is_sure(problem, today) {
                self.doubt(problem.span, Why::UnsureError(problem.message.clone()), Risk::Signalled);
                continue;
            }
            self.has_new_error = true;
            let as_package = self.as_package(problem);
            let problem = as_package.as_ref().unwrap_or(problem);
            let code = if problem.code.is_unresolved() { Code::UnresolvedReference } else { Code::NewError };
            let statement = if problem.code.is_warning() { Statement::Warning } else { Statement::Error };
            self.add_error(problem, code, Severity::Error, statement(problem.message.clone()));
        }
        let gone = only_in(today, separate).filter(|it| !it.code.is_warning() && self.is_sure(it, separate));
        for problem in gone.collect_vec() {
            self.add_error(problem, Code::FixedError, Severity::Note, Statement::ErrorRemoved(problem.message.clone()));
        }
    }

    /// On the JVM, shared code sees the packages of the target's classpath, though not what is in them.
    fn imports_seen_package(&self, problem: &Problem) -> bool {
        let has_problem = |import: &&Import| import.is_star && import.path.iter().any(|it| it.span == problem.span);
        let import = self.separate.platform.ast(self.file).imports.iter().find(has_problem);
        import.is_some_and(|import| self.sees_package(&import.path.iter().map(|segment| segment.name).join(".")))
    }

    /// A name that stands alone and is nothing else can be such a package, as `java` is.
    fn as_package(&self, problem: &Problem) -> Option<Problem> {
        let (before, rest) = self.text.split_at_checked(problem.span.start as usize)?;
        let (name, after) = rest.split_at_checked((problem.span.end - problem.span.start) as usize)?;
        let is_alone = !before.ends_with(['.', ':']) && !after.trim_start().starts_with(['.', '(', '{', '<']);
        (problem.code == OfUse::UnresolvedReference.into() && is_alone && self.sees_package(name))
            .then(|| Problem { code: OfUse::ExpressionExpectedPackageFound.into(), ..problem.clone() })
    }

    fn sees_package(&self, name: &str) -> bool {
        let platform = &self.separate.platform;
        self.is_shared
            && platform.view.platform == Some(Platform::Jvm)
            && !platform.view.settings.compiler.has(Rule::HidesPlatformPackages)
            && platform.has_package(Name::from(name))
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

    fn add_error(&mut self, problem: &Problem, code: Code, severity: Severity, message: Statement) {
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
            identity: String::new(),
            is_suppressed: self.is_suppressed(problem.span, code),
        });
    }
}

pub(super) fn only_in<'s>(side: &'s Side, other: &Side) -> impl Iterator<Item = &'s Problem> + use<'s> {
    let shared: FxHashSet<_> = other.outcome.problems.iter().map(Problem::key).collect();
    side.outcome.problems.iter().filter(move |problem| !shared.contains(&problem.key()))
}
