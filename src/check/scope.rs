//! What a check predicts: for which compiler, and with the flag in which modules.

mod plugin_errors;

use rustc_hash::FxHashSet;

use super::{Checker, relative};
use crate::diagnostic::{AdvisoryCode, UncheckedCode};
use crate::finding::{Advisory, Hindrance, Remark, Report, Unaffected, Unchecked};
use crate::kotlin::{Rule, Version};
use crate::project::{Dependency, Module, Project, is_known_plugin};
use crate::view::{SetId, is_unmodelled_argument};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// By default the project's.
    pub compiler: Option<Version>,
    /// By default all.
    pub modules: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("the project has no module named {name}; it has {known}")]
pub struct UnknownModule {
    name: String,
    known: String,
}

impl Scope {
    /// Gives the modules the lists of this version's plugin, and marks those that are to stay as they are. The leading
    /// colon of a name may be left out.
    pub(super) fn narrow(&self, project: &mut Project) -> Result<(), UnknownModule> {
        if let Some(name) = self.modules.iter().find(|name| !project.modules.iter().any(|it| is_named(it, name))) {
            let known: Vec<&str> = project.modules.iter().map(|module| module.name.as_str()).collect();
            return Err(UnknownModule { name: name.clone(), known: known.join(", ") });
        }
        let plugin = self.compiler(project);
        for module in &mut project.modules {
            module.use_plugin(plugin);
            if !self.modules.is_empty() && !module.flag_is_on && !self.names(module) {
                module.not_affected.get_or_insert(Unaffected::NotSelected);
            }
        }
        Ok(())
    }

    pub(super) fn names(&self, module: &Module) -> bool {
        self.modules.iter().any(|name| is_named(module, name))
    }

    pub(super) fn compiler(&self, project: &Project) -> Version {
        self.compiler.unwrap_or_else(|| Version::predicted_for(project.kotlin_version.as_deref()))
    }
}

fn is_named(module: &Module, name: &str) -> bool {
    module.name.trim_start_matches(':') == name.trim_start_matches(':')
}

impl Checker {
    /// Says in a new report what it is about, and drops what cannot bear on that.
    pub(super) fn describe_scope(&self, report: &mut Report) {
        let (project, compiler) = (&self.project, self.scope.compiler(&self.project));
        report.summary.compiler = compiler.to_string();
        report.summary.left_out_targets = project.left_out_targets();
        if compiler > Version::REFERENCE {
            report.advisories.push(Advisory {
                code: AdvisoryCode::NewerCompiler,
                module: ":".to_owned(),
                library: None,
                message: Remark::NewerCompiler(compiler),
            });
        }
        report.advisories.extend(project.missing_roots());
        self.add_plugin_errors(compiler, report);
        for set in self.layout().set_ids() {
            let (module, model) = (&project.modules[self.layout()[set].module], self.model(set));
            if model.leaf.is_some() || module.not_affected.is_some() || !self.has_code(set) {
                continue;
            }
            self.add_unmodelled_settings(set, report);
            let reason = if !compiler.is_modelled() {
                Hindrance::UnknownPreRelease(compiler)
            } else if !compiler.has(Rule::Friends) && !model.friends.is_empty() {
                Hindrance::OtherRulesForTests(compiler)
            } else {
                continue;
            };
            report.unchecked.push(Unchecked::new(UncheckedCode::CompilerVersion, &module.name, reason));
        }
        if self.scope.modules.is_empty() {
            return;
        }
        let named = || project.modules.iter().filter(|module| self.scope.names(module));
        let place =
            |module: &Module| Some((module.name.clone(), relative(module.properties_file.as_ref()?, &project.root)));
        report.summary.switches =
            named().filter(|it| !it.flag_is_on && it.not_affected.is_none()).filter_map(place).collect();
        let users = reachable(project, named(), |module, other| uses(other, module));
        let related = reachable(project, users.into_iter(), uses);
        let unrelated = project.modules.iter().filter(|module| !related.iter().any(|it| it.name == module.name));
        let unrelated: FxHashSet<&String> = unrelated.map(|module| &module.name).collect();
        report.unchecked.retain(|entry| !unrelated.contains(&entry.module));
        report.omissions.retain(|omission| !unrelated.contains(&omission.module));
        report.advisories.retain(|advisory| !unrelated.contains(&advisory.module));
    }

    fn add_unmodelled_settings(&self, set: SetId, report: &mut Report) {
        let module = &self.project.modules[self.layout()[set].module];
        let arguments = module.compiler_args.iter().chain(self.model(set).compiler_args());
        let arguments = (arguments.filter(|it| is_unmodelled_argument(it)))
            .map(|it| (UncheckedCode::CompilerArgument, Hindrance::UnmodelledArgument(it.clone())));
        let plugins = (module.plugins.iter().filter(|id| !is_known_plugin(id)))
            .map(|id| (UncheckedCode::UnknownPlugin, Hindrance::UnknownPlugin(id.clone())));
        let entries = arguments.chain(plugins).map(|(code, reason)| Unchecked::new(code, &module.name, reason));
        report.unchecked.extend(entries);
    }
}

fn uses(user: &Module, used: &Module) -> bool {
    let mut dependencies = user.source_sets.iter().flat_map(|set| &set.dependencies);
    dependencies.any(|it| matches!(it, Dependency::SourceSet { module, .. } if *module == used.name))
}

fn reachable<'p>(
    project: &'p Project,
    start: impl Iterator<Item = &'p Module>,
    leads_to: fn(&Module, &Module) -> bool,
) -> Vec<&'p Module> {
    let mut found: Vec<&Module> = start.collect();
    let mut others: Vec<&Module> =
        project.modules.iter().filter(|it| !found.iter().any(|own| own.name == it.name)).collect();
    let mut next = 0;
    while let Some(&module) = found.get(next) {
        found.extend(others.extract_if(.., |other| leads_to(module, other)));
        next += 1;
    }
    found
}
