//! Limits a model to some of its targets.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dependency, Leaf, Module, Platform, PluginDefect, Project};
use crate::diagnostic::AdvisoryCode;
use crate::finding::Unaffected;

/// The positions of a module and of one of its source sets.
type Place = (usize, usize);

impl Project {
    /// The targets that are not checked, in one module or more.
    pub fn left_out_targets(&self) -> Vec<String> {
        let left_out = self.leaves().filter(|leaf| leaf.is_left_out);
        left_out.map(|leaf| leaf.target.clone()).sorted().dedup().collect()
    }

    pub(super) fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.modules.iter().flat_map(Module::leaves)
    }

    /// Keeps these targets, or all if none is named, and what they are compiled against. The other source sets stay as
    /// empty shells, since what shared code sees depends on all targets below it.
    pub(super) fn keep_targets(&mut self, names: &[String]) -> Result<(), String> {
        if names.is_empty() && !self.leaves().any(|leaf| leaf.is_left_out) {
            return Ok(());
        }
        if let Some(name) = names.iter().find(|name| !self.leaves().any(|leaf| leaf.target == **name)) {
            let known = self.leaves().map(|leaf| &leaf.target).sorted().dedup().join(", ");
            return Err(format!("no module has the target `{name}`; there are {known}"));
        }
        let needed =
            self.needed_by(|leaf| if names.is_empty() { !leaf.is_left_out } else { names.contains(&leaf.target) })?;
        for (position, module) in self.modules.iter_mut().enumerate() {
            module.keep_source_sets(|set| needed.contains(&(position, set)));
        }

        let modules: FxHashMap<&str, &Module> = self.modules.iter().map(|it| (it.name.as_str(), it)).collect();
        let is_left_out = |module: &str, target: Option<&str>| {
            let leaves = modules.get(module).into_iter().flat_map(|module| module.leaves());
            let mut leaves = leaves.filter(|leaf| target.is_none_or(|target| leaf.target == target)).peekable();
            // What is said of the root module may hold for the whole build.
            (module != ":" || target.is_some()) && leaves.peek().is_some() && leaves.all(|leaf| leaf.is_left_out)
        };
        let has_android = self.modules.iter().any(Module::checks_android);
        self.gaps.retain(|gap| !is_left_out(&gap.module, gap.target.as_deref()));
        self.advisories.retain(|advisory| match advisory.code {
            AdvisoryCode::AndroidLimits => has_android,
            _ => !is_left_out(&advisory.module, None),
        });
        Ok(())
    }

    fn needed_by(&self, is_chosen: impl Fn(&Leaf) -> bool) -> Result<FxHashSet<Place>, String> {
        let all = self.modules.iter().enumerate().flat_map(|(position, module)| {
            let sets = module.source_sets.iter().enumerate();
            sets.map(move |(own, set)| ((module.name.as_str(), set.name.as_str()), (position, own)))
        });
        let places: FxHashMap<(&str, &str), Place> = all.collect();
        let leaf_at = |(module, set): Place| self.modules[module].source_sets[set].leaf.as_ref();
        let mut due =
            places.values().copied().filter(|place| leaf_at(*place).is_some_and(&is_chosen)).sorted().collect_vec();
        let mut needed = FxHashSet::default();
        while let Some(place) = due.pop() {
            let module = &self.modules[place.0];
            let set = &module.source_sets[place.1];
            if let Some(Leaf { is_left_out: true, target, .. }) = &set.leaf {
                return Err(format!(
                    "the target `{target}` of `{}` is needed, but was left out of the model",
                    module.name
                ));
            }
            if needed.insert(place) {
                due.extend(set.depends_on.iter().map(|parent| places[&(module.name.as_str(), parent.as_str())]));
                let others = set.classpath().filter_map(|dependency| match dependency {
                    Dependency::SourceSet { module, source_set } => {
                        Some(places[&(module.as_str(), source_set.as_str())])
                    }
                    Dependency::Path(_) => None,
                });
                // A target reads a compilation that shared code lists only if its own classpath has it too.
                due.extend(others.filter(|other| set.leaf.is_some() || leaf_at(*other).is_none()));
            }
        }
        Ok(needed)
    }
}

impl Module {
    fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.source_sets.iter().flat_map(|set| &set.leaf)
    }

    fn checks_android(&self) -> bool {
        self.leaves().any(|leaf| leaf.platform == Platform::Android && !leaf.is_left_out)
    }

    fn keep_source_sets(&mut self, is_needed: impl Fn(usize) -> bool) {
        for (_, set) in self.source_sets.iter_mut().enumerate().filter(|(position, _)| !is_needed(*position)) {
            (set.roots, set.dependencies, set.friends) = (Vec::new(), Vec::new(), Vec::new());
            (set.excluded, set.withheld) = Default::default();
            if let Some(leaf) = &mut set.leaf {
                (leaf.is_left_out, leaf.jdk_home, leaf.boot_jar) = (true, None, None);
            }
        }
        let libraries: BTreeSet<_> = self.source_sets.iter().flat_map(|set| set.libraries()).collect();
        self.provenance.retain(|file, _| libraries.contains(file));
        if !self.checks_android() {
            self.plugin_defects.remove(&PluginDefect::PlainAndroidModule);
        }
        if !(0..self.source_sets.len()).any(is_needed) {
            self.plugin_defects.clear();
            self.not_affected.get_or_insert(Unaffected::NoChosenTarget);
        }
    }
}
