//! `{ "module": ":lib" }`: the parts of another module of the model.

use itertools::Itertools;

use super::{Consumer, Entry, Parts, Written};
use crate::project::structure::{SharedSet, Structure, Variant};
use crate::project::{Dependency, Leaf, Module, Platform};

pub(super) fn parts(library: &Module, written: &[Written], consumer: &Consumer) -> Result<Parts, String> {
    let reference = |set: &str| Dependency::SourceSet { module: library.name.clone(), source_set: set.to_owned() };
    let main_leaves = main_leaves(library, written);
    let name_of = |set: usize| library.source_sets[set].name.as_str();
    if let Some(leaf) = &consumer.set.leaf {
        return Ok(Parts::Whole(vec![reference(name_of(choose(library, &main_leaves, leaf)?))]));
    }

    // A leaf that finds no match reports that itself. Hiding the library as well would invent findings.
    let chosen = consumer.leaves.iter().filter_map(|leaf| choose(library, &main_leaves, leaf).ok()).unique();
    let chosen = chosen.collect_vec();
    if let [plain] = chosen[..]
        && library.source_sets[plain].depends_on.is_empty()
        && library.source_sets[plain].leaf.as_ref().is_some_and(|leaf| leaf.platform == Platform::Jvm)
    {
        return Ok(Parts::Whole(vec![reference(name_of(plain))]));
    }
    let variants = chosen.iter().map(|&leaf| Variant {
        name: name_of(leaf).to_owned(),
        source_sets: library.lineage(leaf)[1..].iter().map(|&set| name_of(set).to_owned()).collect(),
    });
    let source_sets = library.source_sets.iter().map(|set| SharedSet {
        name: set.name.clone(),
        depends_on: set.depends_on.clone(),
        libraries: Vec::new(),
        host_specific: None,
    });
    let structure = Structure { variants: variants.collect(), source_sets: source_sets.collect() };
    let visible = structure.visible_sets(&chosen.iter().map(|&leaf| vec![name_of(leaf)]).collect_vec());
    Ok(Parts::Shared(visible.iter().map(|set| reference(&set.name)).collect()))
}

/// The leaves that other modules can use. A test leaf is known by depending on its own module.
fn main_leaves<'m>(library: &'m Module, written: &[Written]) -> Vec<(usize, &'m Leaf)> {
    let is_own = |entry: &Entry| match entry {
        Entry::Module(module) | Entry::Exact(Dependency::SourceSet { module, .. }) => *module == library.name,
        Entry::Exact(Dependency::Path(_)) | Entry::Maven(_) => false,
    };
    let uses_own_module = |set: usize| written[set].friends.iter().chain(&written[set].dependencies).any(is_own);
    (library.source_sets.iter().enumerate())
        .filter_map(|(index, set)| Some((index, set.leaf.as_ref()?)))
        .filter(|&(index, _)| !library.lineage(index).into_iter().any(uses_own_module))
        .collect()
}

/// The leaf of the same platform, or among several that of the same target. Android falls back on the JVM.
fn choose(library: &Module, main_leaves: &[(usize, &Leaf)], consumer: &Leaf) -> Result<usize, String> {
    let on = |platform| main_leaves.iter().filter(|(_, leaf)| leaf.platform == platform).collect_vec();
    let mut candidates = on(consumer.platform);
    if candidates.is_empty() && consumer.platform == Platform::Android {
        candidates = on(Platform::Jvm);
    }
    let is_namesake = |(_, leaf): &&(usize, &Leaf)| leaf.target == consumer.target;
    if consumer.platform == Platform::Native || candidates.iter().any(is_namesake) {
        candidates.retain(is_namesake);
    }
    let (module, target) = (&library.name, &consumer.target);
    match candidates[..] {
        [&(leaf, _)] => Ok(leaf),
        [] => Err(format!("`{module}` has no source set for the target `{target}`")),
        _ => {
            let names = candidates.iter().map(|(leaf, _)| format!("`{}`", library.source_sets[*leaf].name)).join(", ");
            Err(format!("several source sets of `{module}` suit the target `{target}` ({names}); name a `sourceSet`"))
        }
    }
}
