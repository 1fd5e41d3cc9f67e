//! Derives the views of both schemes from the project model. This is the only place that knows what a scheme is.
//! Follows `SessionConstructionUtils`: today every source set of a compilation reads the target's libraries, and with
//! the flag a shared one reads its own.

mod providers;
mod sharing;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::imports::platform_package;
use super::settings::Arguments;
use super::{Layout, LibraryId, LibraryKey, Provider, SetId, Settings, View, ViewId};
use crate::kotlin::Version;
use crate::name::Name;
use crate::project::{self, Dependency, Leaf, Platform, Project};

/// One leaf with the shared source sets above it.
pub struct Compilation {
    pub module: usize,
    pub target: String,
    /// The leaf first, the most common set last.
    pub fragments: Vec<Fragment>,
    /// Its shared code has the flag in one of its two views.
    pub switches: bool,
}

/// The parts of a [`Layout`] that a [`Planner`] adds.
pub struct Plan {
    pub views: Vec<View>,
    pub compilations: Vec<Compilation>,
    pub followers: Vec<Compilation>,
    pub metadata: FxHashMap<SetId, ViewId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub set: SetId,
    pub today: ViewId,
    pub separate: ViewId,
}

/// Which modules have the flag.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scheme {
    Nowhere,
    /// Those whose build sets it.
    Today,
    /// All that it affects.
    Separate,
}

impl Scheme {
    fn has_flag(self, module: &project::Module) -> bool {
        module.not_affected.is_none() && (self == Self::Separate || (self == Self::Today && module.flag_is_on))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Platform { scheme: Scheme, leaf: SetId, set: SetId },
    Metadata(SetId),
}

pub struct Planner<'p> {
    project: &'p Project,
    compiler: Version,
    layout: &'p Layout,
    libraries: FxHashMap<&'p LibraryKey, LibraryId>,
    sets: FxHashMap<(&'p str, &'p str), SetId>,
    keys: Vec<Key>,
    ids: FxHashMap<Key, ViewId>,
}

impl<'p> Planner<'p> {
    /// `layout` holds every artifact and JDK of the model.
    pub fn new(project: &'p Project, compiler: Version, layout: &'p Layout) -> Self {
        let libraries = layout.libraries.iter().zip(0..).map(|(entry, id)| (&entry.key, LibraryId(id))).collect();
        let names = layout.sets.iter().zip(0..).map(|(entry, id)| {
            let module = &project.modules[entry.module];
            ((module.name.as_str(), module.source_sets[entry.position].name.as_str()), SetId(id))
        });
        Self {
            project,
            compiler,
            layout,
            libraries,
            sets: names.collect(),
            keys: Vec::new(),
            ids: FxHashMap::default(),
        }
    }

    /// What provides `java.*`.
    pub fn jdk(module: &project::Module, leaf: &Leaf) -> Option<LibraryKey> {
        if let Some(jar) = &leaf.boot_jar {
            return Some(LibraryKey::Artifact(jar.clone()));
        }
        let home = leaf.jdk_home.clone().filter(|_| leaf.platform == Platform::Jvm)?;
        let release = Arguments::of(module, Some(leaf)).values("-Xjdk-release").last();
        Some(LibraryKey::Jdk {
            home,
            release: release.and_then(|release| release.trim_start_matches("1.").parse().ok()),
        })
    }

    /// With `reuses`, views take over each other's answers where those cannot differ.
    pub fn plan(mut self, reuses: bool) -> Plan {
        let (mut compilations, mut followers) = (Vec::new(), Vec::new());
        for leaf in self.layout.set_ids() {
            let Some(target) = self.model(leaf).leaf.as_ref().filter(|it| !it.is_left_out) else { continue };
            let coming = self.compilation(leaf, target, Scheme::Today, Scheme::Separate);
            if Scheme::Today.has_flag(self.module(leaf)) {
                compilations.push(self.compilation(leaf, target, Scheme::Nowhere, Scheme::Today));
                followers.push(coming);
            } else {
                compilations.push(coming);
            }
        }
        let mut views = Vec::new();
        while let Some(key) = self.keys.get(views.len()) {
            views.push(self.view(*key));
        }
        for index in 0..views.len() {
            let is_similar = |other: &ViewId| reuses && self.are_similar(&views[index], &views[other.0 as usize]);
            views[index].similar = views[index].similar.filter(is_similar);
        }
        let metadata = self.consumed_metadata(&compilations, &views);
        if reuses {
            self.pair_siblings(&compilations, &mut views);
            self.share_standard_libraries(&mut views);
        }
        Plan { views, compilations, followers, metadata }
    }

    fn compilation(&mut self, leaf: SetId, target: &Leaf, before: Scheme, after: Scheme) -> Compilation {
        let fragments = self.closure(leaf).into_iter().map(|set| Fragment {
            set,
            today: self.id(Key::Platform { scheme: before, leaf, set }),
            separate: self.id(Key::Platform { scheme: after, leaf, set }),
        });
        Compilation {
            fragments: fragments.collect(),
            module: self.layout[leaf].module,
            target: target.target.clone(),
            switches: before.has_flag(self.module(leaf)) != after.has_flag(self.module(leaf)),
        }
    }

    fn are_similar(&self, view: &View, metadata: &View) -> bool {
        let is_dependency = |provider: &&Provider| match provider {
            Provider::Sources { set, files, .. } => !view.own_sets.contains(set) && *files != self.layout[*set].java,
            Provider::Library(_) => true,
        };
        view.settings == metadata.settings
            && view.providers.iter().filter(is_dependency).eq(metadata.providers.iter().filter(is_dependency))
    }

    fn consumed_metadata(&self, compilations: &[Compilation], views: &[View]) -> FxHashMap<SetId, ViewId> {
        let coming = compilations.iter().filter(|it| it.switches && !self.project.modules[it.module].flag_is_on);
        let mut due: Vec<ViewId> = coming.flat_map(|it| &it.fragments[1..]).map(|it| it.separate).collect();
        let mut consumed = FxHashMap::default();
        while let Some(reader) = due.pop() {
            for provider in &views[reader.0 as usize].providers {
                if let Provider::Sources { set, view, .. } = *provider
                    && self.keys[view.0 as usize] == Key::Metadata(set)
                    && consumed.insert(set, view).is_none()
                {
                    due.push(view);
                }
            }
        }
        consumed
    }

    fn id(&mut self, key: Key) -> ViewId {
        *self.ids.entry(key).or_insert_with(|| {
            self.keys.push(key);
            ViewId(self.keys.len() as u32 - 1)
        })
    }

    fn module(&self, set: SetId) -> &'p project::Module {
        &self.project.modules[self.layout[set].module]
    }

    fn model(&self, set: SetId) -> &'p project::SourceSet {
        &self.module(set).source_sets[self.layout[set].position]
    }

    /// The set and all that it depends on, each before its parents.
    fn closure(&self, set: SetId) -> Vec<SetId> {
        let mut order = Vec::new();
        self.add_parents_first(set, &mut order);
        order.reverse();
        order
    }

    fn add_parents_first(&self, set: SetId, order: &mut Vec<SetId>) {
        if !order.contains(&set) {
            for parent in &self.model(set).depends_on {
                self.add_parents_first(self.sets[&(self.module(set).name.as_str(), parent.as_str())], order);
            }
            order.push(set);
        }
    }

    fn view(&mut self, key: Key) -> View {
        let (set, leaf) = match key {
            Key::Platform { set, leaf, .. } => (set, self.model(leaf).leaf.as_ref()),
            Key::Metadata(set) => (set, None),
        };
        let own_sets = self.closure(set);
        let mut view = View {
            providers: Vec::new(),
            friend_sets: own_sets.clone(),
            friend_libraries: Vec::new(),
            repeated_friends: self.repeated_friends(&own_sets),
            own_sets: own_sets.clone(),
            target: leaf.map(|leaf| leaf.target.as_str().into()),
            platform: leaf.map(|leaf| if leaf.platform == Platform::Android { Platform::Jvm } else { leaf.platform }),
            platform_package: leaf
                .map_or_else(|| self.common_package(set), |leaf| Some(platform_package(leaf.platform))),
            jdk: None,
            java_only: Vec::new(),
            reads_metadata: false,
            has_substitutes: false,
            has_flag: matches!(key, Key::Platform { scheme, .. } if scheme.has_flag(self.module(set))),
            similar: None,
            siblings: Vec::new(),
            standard: None,
            settings: Arc::new(Settings::new(
                self.compiler,
                self.project.kotlin_version.as_deref(),
                self.module(set),
                leaf.map_or(self.model(set).compiler_args(), |leaf| &leaf.compiler_args),
            )),
        };
        match key {
            Key::Metadata(_) => {
                own_sets.iter().for_each(|set| self.add_metadata(&mut view, *set));
                own_sets.iter().for_each(|set| self.add_dependencies(&mut view, *set, Scheme::Separate, Self::is_klib));
                view.reads_metadata = true;
            }
            Key::Platform { scheme, leaf, .. } => {
                self.add_compilation(&mut view, scheme, leaf, set);
                if set == leaf || !scheme.has_flag(self.module(set)) {
                    self.add_dependencies(&mut view, leaf, scheme, |_, _| true);
                    self.add_jdk(&mut view, leaf);
                } else {
                    self.add_fragment_dependencies(&mut view, scheme, leaf, &own_sets);
                    view.similar = Some(self.id(Key::Metadata(set)));
                }
            }
        }
        view
    }

    fn repeated_friends(&self, sets: &[SetId]) -> Vec<SetId> {
        let is_repeated = |friend: &&Dependency| sets[1..].iter().any(|set| self.model(*set).friends.contains(friend));
        let repeated = self.model(sets[0]).friends.iter().filter(is_repeated).filter_map(|friend| match friend {
            Dependency::SourceSet { module, source_set } => Some(self.sets[&(module.as_str(), source_set.as_str())]),
            Dependency::Path(_) => None,
        });
        repeated.collect()
    }

    fn common_package(&self, shared: SetId) -> Option<Name> {
        let module = self.module(shared);
        let leaves = module
            .source_sets
            .iter()
            .filter_map(|set| Some((self.sets[&(module.name.as_str(), set.name.as_str())], set.leaf.as_ref()?)));
        let below = leaves.filter(|(leaf, _)| self.closure(*leaf).contains(&shared));
        below.map(|(_, leaf)| platform_package(leaf.platform)).all_equal_value().ok()
    }
}
