//! What every [`Project`] guarantees: unique names, references that exist, and no cycle.

use crate::diagnostic::UncheckedCode;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dependency, ModelGap, Module, Project, SourceSet};

/// A module's name and one of its source sets'.
type Key<'a> = (&'a str, &'a str);

/// The first broken guarantee, as a sentence.
pub(super) fn check(project: &Project) -> Result<(), String> {
    if project.modules.is_empty() {
        return Err("the model has no modules".to_owned());
    }
    let mut modules = FxHashSet::default();
    let mut sets = FxHashMap::default();
    for module in &project.modules {
        if !modules.insert(module.name.as_str()) {
            return Err(format!("module `{}` is declared twice", module.name));
        }
        for set in &module.source_sets {
            if sets.insert((module.name.as_str(), set.name.as_str()), set).is_some() {
                return Err(format!("source set `{}` of `{}` is declared twice", set.name, module.name));
            }
        }
    }

    let keys: Vec<Key> = project
        .modules
        .iter()
        .flat_map(|module| module.source_sets.iter().map(|set| (module.name.as_str(), set.name.as_str())))
        .collect();
    for &(module, name) in &keys {
        let set = sets[&(module, name)];
        let blame = |cause: String| Err(format!("source set `{name}` of `{module}` {cause}"));
        for (other_module, other_name) in references(module, set) {
            if !modules.contains(other_module) {
                return blame(format!("refers to the unknown module `{other_module}`"));
            }
            if !sets.contains_key(&(other_module, other_name)) {
                return blame(format!("refers to the unknown source set `{other_name}` of `{other_module}`"));
            }
        }
        if let Some(leaf) = set.depends_on.iter().find(|parent| sets[&(module, parent.as_str())].leaf.is_some()) {
            return blame(format!("has the leaf `{leaf}` in `dependsOn`, which takes only shared source sets"));
        }
    }

    if let Some(cycle) = find_cycle(&keys, |key| parents(key.0, sets[&key]).collect()) {
        return Err(format!("`dependsOn` has a cycle: {cycle}"));
    }
    match find_cycle(&keys, |key| references(key.0, sets[&key]).collect()) {
        Some(cycle) => Err(format!("the dependencies have a cycle: {cycle}")),
        None => Ok(()),
    }
}

/// No target compiles a shared source set that is above no leaf, so a check would pass over it in silence.
pub(super) fn sets_without_target(module: &Module) -> impl Iterator<Item = ModelGap> {
    let is_parent = |set: &SourceSet| module.source_sets.iter().any(|child| child.depends_on.contains(&set.name));
    module.source_sets.iter().filter(move |set| set.leaf.is_none() && !is_parent(set) && has_root(set)).map(|set| {
        let reason = format!("no source set with a `platform` depends on `{}`", set.name);
        ModelGap::new(UncheckedCode::MissingTarget, &module.name, None, reason)
    })
}

fn has_root(set: &SourceSet) -> bool {
    set.roots.iter().any(|root| root.exists())
}

fn parents<'a>(module: &'a str, set: &'a SourceSet) -> impl Iterator<Item = Key<'a>> {
    set.depends_on.iter().map(move |parent| (module, parent.as_str()))
}

fn references<'a>(module: &'a str, set: &'a SourceSet) -> impl Iterator<Item = Key<'a>> {
    parents(module, set).chain(set.dependencies.iter().chain(&set.friends).filter_map(|dependency| match dependency {
        Dependency::SourceSet { module, source_set } => Some((module.as_str(), source_set.as_str())),
        Dependency::Path(_) => None,
    }))
}

/// Depth first, on a stack of its own, since the input decides the depth.
fn find_cycle<'a>(keys: &[Key<'a>], successors: impl Fn(Key<'a>) -> Vec<Key<'a>>) -> Option<String> {
    let mut is_finished: FxHashMap<Key, bool> = FxHashMap::default();
    let mut path: Vec<Key> = Vec::new();
    let mut pending = vec![Vec::from_iter(keys.iter().rev().copied())];
    while let Some(siblings) = pending.last_mut() {
        let Some(key) = siblings.pop() else {
            pending.pop();
            is_finished.extend(path.pop().map(|key| (key, true)));
            continue;
        };
        match is_finished.get(&key) {
            Some(true) => {}
            Some(false) => {
                let cycle = path.iter().skip_while(|step| **step != key).chain([&key]);
                return Some(cycle.map(|(module, set)| format!("{module} {set}")).collect::<Vec<_>>().join(" -> "));
            }
            None => {
                is_finished.insert(key, false);
                path.push(key);
                pending.push(successors(key));
            }
        }
    }
    None
}
