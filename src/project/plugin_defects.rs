//! What older Kotlin Gradle plugins do differently. An exported model has the lists of the reference version and says
//! where these apply, so that one model answers for every version.

use itertools::Itertools;

use super::{Module, SourceSet};
use crate::kotlin::{PluginDefect, Rule, Version};

impl SourceSet {
    /// The defects that keep one of its dependencies from it.
    pub fn defects_in(&self, plugin: Version) -> impl Iterator<Item = PluginDefect> {
        self.withheld.keys().copied().filter(move |defect| plugin.has(defect.rule()))
    }
}

impl Module {
    /// Whether this plugin passes nothing to the source set or those above it, not even the standard library.
    pub fn is_bare(&self, set: usize, plugin: Version) -> bool {
        let gets_nothing =
            |set: usize| self.source_sets[set].defects_in(plugin).contains(&PluginDefect::SingleCompilation);
        self.lineage(set).into_iter().all(gets_nothing)
    }

    /// Makes the lists those that this plugin passes. A bare source set keeps its own, since every name in it would be
    /// an error of the same cause.
    pub fn use_plugin(&mut self, plugin: Version) {
        if self.script.is_none() {
            return;
        }
        for position in 0..self.source_sets.len() {
            let set = &self.source_sets[position];
            let defects = set.defects_in(plugin).filter(|_| !self.is_bare(position, plugin));
            let withheld = defects.flat_map(|defect| &set.withheld[&defect]).collect_vec();
            let dependencies = set.dependencies.iter().filter(|it| !withheld.contains(it)).cloned().collect();
            if set.leaf.is_none() && plugin.has(Rule::RepeatedFriends) {
                let friends = self.lineage(position).into_iter().flat_map(|set| &self.source_sets[set].friends);
                self.source_sets[position].friends = friends.unique().cloned().collect();
            }
            self.source_sets[position].dependencies = dependencies;
        }
    }
}
