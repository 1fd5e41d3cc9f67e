//! Chooses the compilations, and joins what became of each in the two builds.

use std::path::PathBuf;

use itertools::Itertools;

use super::{Compilation, Error, METADATA, Outcome, Place, RealError, Request, relative};
use crate::kotlin::{Rule, Version};
use crate::project::{
    Built, BuiltCompilation, CompileRequest, CompilerError, Leaf, Module, Platform, Project, TaskState, Workshop,
};

pub struct Selection<'p> {
    project: &'p Project,
    modules: Vec<&'p Module>,
    /// Each with the position of its source set in the module.
    leaves: Vec<(&'p Module, usize, &'p Leaf)>,
}

impl<'p> Selection<'p> {
    /// Without names, the plain JVM modules are compiled too, since their code may follow a changed signature.
    pub fn new(project: &'p Project, request: &Request) -> Result<Self, Error> {
        let is_named = |module: &Module| {
            request.modules.iter().any(|name| name.trim_start_matches(':') == module.name.trim_start_matches(':'))
        };
        let modules = project.modules.iter().filter(|it| request.modules.is_empty() || is_named(it)).collect_vec();
        if !modules.iter().any(|module| is_switched(module)) {
            return Err(Error::NothingToVerify);
        }
        if let Some(version) =
            project.kotlin_version.as_ref().filter(|it| Version::parse(it).is_some_and(|own| !own.has(Rule::Flag)))
        {
            return Err(Error::NoFlag(version.clone()));
        }
        let leaves_of = |module: &'p Module| {
            let sets = module.source_sets.iter().enumerate();
            sets.filter_map(move |(position, set)| Some((module, position, set.leaf.as_ref()?)))
        };
        let mut leaves = modules.iter().copied().flat_map(leaves_of).collect_vec();
        let known = leaves.iter().filter(|(module, ..)| is_switched(module)).map(|(.., leaf)| &leaf.target);
        if let Some(name) = request.targets.iter().find(|name| !known.clone().contains(name)) {
            return Err(Error::UnknownTarget { name: name.clone(), known: known.sorted().dedup().join(", ") });
        }
        leaves.retain(|(.., leaf)| request.targets.is_empty() || request.targets.contains(&leaf.target));
        Ok(Self { project, modules, leaves })
    }

    pub fn concerns(&self, module: &str, target: Option<&str>) -> bool {
        self.leaves.iter().any(|(own, _, leaf)| own.name == module && target.is_none_or(|it| it == leaf.target))
    }

    pub fn request(&self, flag: bool) -> CompileRequest {
        let leaves =
            self.leaves.iter().map(|(module, set, _)| (module.name.clone(), module.source_sets[*set].name.clone()));
        CompileRequest {
            flag,
            switched: self.modules.iter().filter(|it| is_switched(it)).map(|it| it.name.clone()).collect(),
            leaves: leaves.into_group_map().into_iter().collect(),
        }
    }

    /// Two builds that were not made as asked would agree for the wrong reason.
    pub fn validate(&self, built: &Built, flag: bool) -> Result<(), Error> {
        if let Some(refusal) = &built.refusal {
            return if flag { Ok(()) } else { Err(Error::Refused(refusal.clone())) };
        }
        for (module, set, _) in self.leaves.iter().filter(|(module, ..)| is_switched(module)) {
            let missing = || Error::MissingCompilation {
                module: module.name.clone(),
                source_set: module.source_sets[*set].name.clone(),
            };
            if find(built, module, *set).ok_or_else(missing)?.has_flag != Some(flag) {
                return Err(Error::FlagIsFixed(module.name.clone()));
            }
        }
        Ok(())
    }

    pub fn compilations(&self, today: &Built, separate: &Built, workshop: &Workshop) -> Vec<Compilation> {
        let errors = |built: &BuiltCompilation| self.errors(built, workshop);
        let of_targets = self.leaves.iter().filter_map(|&(module, set, leaf)| {
            let (before, after) = (find(today, module, set)?, find(separate, module, set));
            let outcome = match before.state {
                TaskState::Built => after.map_or(Outcome::Blocked(Vec::new()), |it| outcome_with_flag(it, errors)),
                TaskState::Failed => Outcome::FailsToday(errors(before)),
                TaskState::Blocked => Outcome::BlockedToday(before.failures.clone()),
                TaskState::Skipped => Outcome::Skipped,
            };
            let has_classes = matches!(leaf.platform, Platform::Jvm | Platform::Android);
            let folders = before.classes.clone().zip(after.and_then(|after| after.classes.clone()));
            let sources = module.lineage(set).into_iter().flat_map(|set| module.source_sets[set].roots.clone());
            Some(Compilation {
                class_folders: folders.filter(|_| has_classes).map(<[PathBuf; 2]>::from),
                ..compilation(before, &leaf.target, outcome, sources.collect())
            })
        });
        // Nothing needs these today, so they count as built then. The plugin switches off those that nothing can use.
        let needed = separate.compilations.iter().filter(|it| it.is_metadata && it.state != TaskState::Skipped);
        let of_metadata = needed.map(|built| {
            let sets = self.project.modules.iter().filter(|it| it.name == built.module).flat_map(|it| &it.source_sets);
            let own = sets.filter(|set| set.leaf.is_none() && set.name.split('.').next() == Some(&built.source_set));
            compilation(
                built,
                METADATA,
                outcome_with_flag(built, errors),
                own.flat_map(|it| it.roots.clone()).collect(),
            )
        });
        of_targets.chain(of_metadata).sorted_by(|left, right| left.module.cmp(&right.module)).collect()
    }

    /// A task can fail without an error of the compiler, as when a dependency cannot be resolved.
    fn errors(&self, built: &BuiltCompilation, workshop: &Workshop) -> Vec<RealError> {
        let error = |CompilerError { place, message }: CompilerError| {
            let place = place.map(|(path, line, column)| {
                // The check has read the generated sources of today's build.
                let today = path.strip_prefix(workshop.side(true)).map(|inside| workshop.side(false).join(inside));
                Place { path: relative(today.as_ref().unwrap_or(&path), &self.project.root), line, column }
            });
            RealError { place, message }
        };
        let of_task = built.failures.iter().map(|it| CompilerError { place: None, message: it.message.clone() });
        let errors = if built.errors.is_empty() { of_task.collect() } else { built.errors.clone() };
        errors.into_iter().map(error).sorted().dedup().collect()
    }
}

/// A module that has the flag already is switched too, to show what the flag has changed.
fn is_switched(module: &Module) -> bool {
    module.not_affected.is_none()
}

fn find<'b>(built: &'b Built, module: &Module, set: usize) -> Option<&'b BuiltCompilation> {
    let name = &module.source_sets[set].name;
    built.compilations.iter().find(|it| it.module == module.name && it.source_set == *name && !it.is_metadata)
}

fn outcome_with_flag(built: &BuiltCompilation, errors: impl Fn(&BuiltCompilation) -> Vec<RealError>) -> Outcome {
    match built.state {
        TaskState::Built => Outcome::Builds,
        TaskState::Failed => Outcome::Fails(errors(built)),
        TaskState::Blocked => Outcome::Blocked(built.failures.clone()),
        TaskState::Skipped => Outcome::Skipped,
    }
}

fn compilation(built: &BuiltCompilation, target: &str, outcome: Outcome, sources: Vec<PathBuf>) -> Compilation {
    Compilation {
        module: built.module.clone(),
        target: target.to_owned(),
        source_set: built.source_set.clone(),
        task: built.task.clone(),
        outcome,
        classes: None,
        sources,
        class_folders: None,
    }
}
