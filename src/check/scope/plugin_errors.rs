//! The failures that a defect of the Kotlin Gradle plugin causes.

use std::sync::Arc;

use itertools::Itertools;

use crate::check::collect::enclosing;
use crate::check::{Checker, relative};
use crate::diagnostic::UncheckedCode;
use crate::finding::{
    Actor, Advice, Cause, Code, Evidence, Finding, Hindrance, Location, PluginLapse, Report, Severity, Statement,
    Unchecked, Upgrade,
};
use crate::kotlin::Version;
use crate::project::{Module, Platform, PluginDefect};
use crate::syntax::ast::Span;
use crate::syntax::{LineIndex, read};
use crate::view::{SetEntry, SetId, syntax};

const ANDROID_TARGET: &str = "androidTarget";

impl Checker {
    pub(super) fn add_plugin_errors(&self, plugin: Version, report: &mut Report) {
        for set in self.layout().set_ids() {
            let SetEntry { module, position, .. } = self.layout()[set];
            let module = &self.project.modules[module];
            if module.not_affected.is_some() {
                continue;
            }
            if module.is_bare(position, plugin) {
                self.add_bare_set(module, set, plugin, report);
            } else {
                self.explain_withheld(set, plugin, report);
            }
        }
        for module in self.project.modules.iter().filter(|module| module.not_affected.is_none()) {
            let meets = |defect: PluginDefect| module.plugin_defects.contains(&defect) && plugin.has(defect.rule());
            if meets(PluginDefect::PlainAndroidModule) {
                self.add_plain_android_module(module, plugin, report);
            }
            if meets(PluginDefect::ConfigurationCache) {
                let reason = Hindrance::PluginMayFail(PluginDefect::ConfigurationCache, plugin);
                report.unchecked.push(Unchecked::new(UncheckedCode::PluginVersion, &module.name, reason));
            }
        }
    }

    /// Without the standard library not even `Any` or `Unit` exists, so the first declaration fails.
    fn add_bare_set(&self, module: &Module, set: SetId, plugin: Version, report: &mut Report) {
        let mut files = self.layout()[set].kotlin.files(&self.db).iter().map(|file| (file, syntax(&self.db, *file)));
        let first =
            files.find_map(|(file, tree)| Some((file, tree, tree.decls.iter().min_by_key(|it| it.span.start)?)));
        let Some((file, tree, declaration)) = first else { return };
        let (name, span) = (self.set_name(set), declaration.name.span);
        let compilations = self.layout().compilations.iter().filter(|it| it.fragments.iter().any(|own| own.set == set));
        let location = locate(report, file.path(&self.db), file.text(&self.db), span);
        let lapse = PluginLapse { is_bare: true, ..lapse(PluginDefect::SingleCompilation, plugin, name) };
        report.findings.push(Finding {
            targets: compilations.map(|it| it.target.clone()).unique().collect(),
            enclosing: enclosing(tree, span),
            is_test: name.ends_with("Test"),
            ..error(module, location, lapse)
        });
    }

    /// What a source set lacks is found like any other missing declaration. This adds why it is missing.
    fn explain_withheld(&self, set: SetId, plugin: Version, report: &mut Report) {
        for defect in self.model(set).defects_in(plugin).filter(|it| !self.model(set).withheld[it].is_empty()) {
            let paths = self.layout()[set].kotlin.files(&self.db).iter().map(|file| file.path(&self.db)).collect_vec();
            let is_concerned = |it: &&mut Finding| {
                let is_explained = matches!(it.title(), Statement::Plugin(_));
                it.severity == Severity::Error && !is_explained && paths.contains(&&it.location.path)
            };
            for finding in report.findings.iter_mut().filter(is_concerned) {
                finding.cause.evidence.push(Evidence::Withheld(lapse(defect, plugin, self.set_name(set))));
            }
        }
    }

    fn add_plain_android_module(&self, module: &Module, plugin: Version, report: &mut Report) {
        let Some(script) = &module.script else { return };
        let text = read(script).unwrap_or_default();
        let (start, length) = text.find(ANDROID_TARGET).map_or((0, 0), |start| (start, ANDROID_TARGET.len()));
        let span = Span { start: start as u32, end: (start + length) as u32 };
        let location = locate(report, &relative(script, &self.project.root), &text, span);
        let leaves = module.source_sets.iter().flat_map(|set| &set.leaf).filter(|it| it.platform == Platform::Android);
        let lapse = lapse(PluginDefect::PlainAndroidModule, plugin, "androidMain");
        report.findings.push(Finding {
            targets: leaves.map(|leaf| leaf.target.clone()).unique().collect(),
            ..error(module, location, lapse)
        });
    }
}

fn lapse(defect: PluginDefect, plugin: Version, set: &str) -> PluginLapse {
    PluginLapse { defect, plugin, set: set.to_owned(), is_bare: false }
}

fn error(module: &Module, location: Location, lapse: PluginLapse) -> Finding {
    let defect = lapse.defect;
    Finding {
        location,
        code: Code::NewError,
        severity: Severity::Error,
        module: module.name.clone(),
        targets: Vec::new(),
        message: Statement::PluginUntilFixed(lapse.clone()),
        diagnostic: None,
        today: None,
        separate: None,
        enclosing: String::new(),
        is_test: false,
        cause: Cause {
            symbols: format!("{defect:?} {}", module.name),
            title: Some(Statement::Plugin(lapse)),
            actor: Actor::User,
            advice: Advice::Upgrade { defect: defect.rule(), outlook: Upgrade::Unknown },
            ..Cause::default()
        },
        is_fixable: false,
        is_switched: module.flag_is_on,
        is_suppressed: false,
    }
}

fn locate(report: &mut Report, path: &str, text: &Arc<str>, span: Span) -> Location {
    let (line, column) = LineIndex::new(text).position(text, span.start);
    report.sources.entry(path.to_owned()).or_insert_with(|| text.clone());
    Location { path: path.to_owned(), line, column, range: span.start as usize..span.end as usize }
}
