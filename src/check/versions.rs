//! Whether another version of Kotlin gives another answer.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::libraries::{is_native_platform, libraries_of};
use super::{Checker, Mode, POOL, Scope};
use crate::diagnostic::{Diagnostic, OfDeclaration, OfUse};
use crate::finding::{Advice, Code, Finding, OtherVersion, Report, Statement, Upgrade};
use crate::kotlin::{Rule, Version};
use crate::project::{Dependency, Module, Platform, Project};

impl Checker {
    /// Checks again for the other measured version, if there is a sign that this matters. `configure` has been applied to
    /// the report, and is applied to the other too. The checker then stays on that version, since two databases at once
    /// would double the peak of memory.
    pub fn compare_versions(&mut self, report: &mut Report, configure: impl Fn(&mut Report)) {
        let own = self.scope.compiler(&self.project);
        let version = if own.has(Rule::DeepPairing) { Version::PREVIOUS } else { Version::REFERENCE };
        if !(errors(report).any(depends_on_version) || (own < version && self.may_fail_deep_pairing())) {
            return;
        }
        let mut project = self.as_loaded.clone();
        // Nobody is advised to go back, so it is enough to see whether these errors are the version's.
        let is_limited = version < own && limit_to(&mut project, errors(report).filter(|it| depends_on_version(it)));
        let scope = Scope { compiler: Some(version), ..self.scope.clone() };
        let db = std::mem::take(&mut self.db);
        let (_, other) = POOL.join(move || drop(db), || Self::new(project, scope, Mode::Once));
        *self = other.expect("the modules are the same");
        let mut other = self.check();
        configure(&mut other);

        let here: FxHashSet<_> = errors(report).map(identity).collect();
        let not_checked = errors(report).filter(|it| is_limited && !depends_on_version(it));
        let there: FxHashSet<_> = errors(&other).chain(not_checked).map(identity).collect();
        let new = errors(&other).filter(|it| !here.contains(&identity(it)));
        let comparison = OtherVersion {
            version,
            is_newer: own < version,
            ended: here.difference(&there).count(),
            added: there.difference(&here).count(),
            remaining: here.intersection(&there).count(),
            modules: new.map(|it| it.module.clone()).unique().collect(),
            is_complete: !is_limited && other.unchecked.is_empty() && other.accepted.unchecked.is_empty(),
        };
        for finding in report.findings.iter_mut().chain(&mut report.accepted.findings) {
            if let Advice::Upgrade { outlook, .. } = &mut finding.cause.advice
                && comparison.is_newer
            {
                *outlook = if comparison.added == 0 { Upgrade::Safe(version) } else { Upgrade::Blocked(version) };
            }
        }
        report.summary.other_version = (comparison.ended + comparison.added > 0).then_some(comparison);
    }

    /// The known ways in which a build that passes on 2.4 fails on 2.5: a jar or a Native library in shared code, and two
    /// versions of one library.
    fn may_fail_deep_pairing(&self) -> bool {
        let layout = self.layout();
        let jars = layout.libraries.iter().filter(|it| it.content.as_ref().is_ok_and(|library| !library.is_klib()));
        let jars: FxHashSet<_> = jars.map(|entry| entry.key.path()).collect();
        let is_jar = |dependency: &Dependency| match dependency {
            Dependency::Path(path) => jars.contains(path.as_path()),
            Dependency::SourceSet { module, source_set } => {
                let sets = self.project.modules.iter().filter(|it| it.name == *module).flat_map(|it| &it.source_sets);
                sets.filter(|set| set.name == *source_set).any(|set| set.leaf.is_some())
            }
        };
        layout.compilations.iter().filter(|it| it.switches).any(|compilation| {
            let mut shared = compilation.fragments[1..].iter().filter(|it| self.has_code(it.set));
            has_two_versions(&self.project.modules[compilation.module])
                || shared.any(|it| match layout[it.today].platform {
                    Some(Platform::Jvm) => {
                        layout[it.today].own_sets.iter().any(|set| self.model(*set).classpath().any(is_jar))
                    }
                    _ => libraries_of(&layout[it.separate]).any(|id| is_native_platform(&layout[id])),
                })
        })
    }
}

/// Leaves out each compilation that has none of these errors, and tells whether there was one.
fn limit_to<'r>(project: &mut Project, errors: impl Iterator<Item = &'r Finding>) -> bool {
    let places: FxHashSet<(&str, &str)> =
        errors.flat_map(|it| it.targets.iter().map(|target| (it.module.as_str(), target.as_str()))).collect();
    let mut is_limited = false;
    for Module { name, source_sets, .. } in &mut project.modules {
        for leaf in source_sets.iter_mut().flat_map(|set| &mut set.leaf).filter(|leaf| !leaf.is_left_out) {
            leaf.is_left_out = ["metadata", &leaf.target].iter().all(|it| !places.contains(&(name.as_str(), it)));
            is_limited |= leaf.is_left_out;
        }
    }
    is_limited
}

fn has_two_versions(module: &Module) -> bool {
    let mut versions = FxHashMap::default();
    let mut components = module.provenance.values().flatten().filter_map(|component| component.rsplit_once(':'));
    components.any(|(library, version)| library.contains('.') && *versions.entry(library).or_insert(version) != version)
}

fn errors(report: &Report) -> impl Iterator<Item = &Finding> {
    let findings = report.findings.iter().chain(&report.accepted.findings);
    findings.filter(|finding| matches!(finding.code, Code::UnresolvedReference | Code::NewError))
}

fn depends_on_version(error: &Finding) -> bool {
    matches!(error.cause.advice, Advice::Upgrade { .. })
        || matches!(
            error.diagnostic,
            Some(
                Diagnostic::Pairing(_)
                    | Diagnostic::Use(OfUse::DeclaredTypeLacksSupertype)
                    | Diagnostic::Declaration(
                        OfDeclaration::ExternalTypeExtendsNonExternalType
                            | OfDeclaration::ActualFunctionWithDefaultArguments
                            | OfDeclaration::ExpectActualIncompatibleClassScope
                    )
            )
        )
}

/// The versions have different names for one failure of the pairing.
fn identity(error: &Finding) -> String {
    match error.title() {
        Statement::Unpaired { class } => class.clone(),
        _ => error.cause_id(),
    }
}
