//! Fills a view with the sources and libraries that it reads, in the order in which the compiler searches them. Follows
//! `FirAbstractSessionFactory`: the source set and its parents come first, then friends, then dependencies.

use std::path::Path;

use itertools::Itertools;

use super::{Key, Planner, Scheme};
use crate::kotlin::Rule;
use crate::project::{Dependency, Platform};
use crate::view::{LibraryId, LibraryKey, Provider, SetId, View};

impl Planner<'_> {
    pub(super) fn add_fragment_dependencies(
        &mut self,
        view: &mut View,
        scheme: Scheme,
        leaf: SetId,
        fragments: &[SetId],
    ) {
        view.reads_metadata = true;
        let target = self.model(leaf);
        let is_jvm = view.platform == Some(Platform::Jvm);
        let readers = fragments.iter().copied().filter(|set| is_jvm && self.reads_jars(*set)).collect_vec();
        for set in fragments {
            self.add_dependencies(view, *set, scheme, Self::is_klib);
            if readers.first() == Some(set) {
                self.add_classpath(view, leaf, &readers);
            }
            if readers.contains(set) {
                // The compiler finds a jar's classes through its index of the target's classpath.
                self.add_dependencies(view, *set, scheme, |this, jar| {
                    !this.is_klib(jar) && target.classpath().contains(jar)
                });
            }
        }
        if !readers.is_empty() {
            self.add_other_java_classes(view, scheme, leaf);
        }
    }

    /// `JvmFrontendPipelinePhase` gives a shared set a provider for class files if its list has something else than klibs.
    fn reads_jars(&self, set: SetId) -> bool {
        let (klibs, jars): (Vec<_>, Vec<_>) = self.model(set).classpath().partition(|entry| self.is_klib(entry));
        !jars.is_empty() && self.compiler.has(if klibs.is_empty() { Rule::JarFallback } else { Rule::JarsBesideKlibs })
    }

    /// That provider takes Kotlin classes from the jars that `readers` list, but Java classes from the whole classpath,
    /// in its order.
    fn add_classpath(&self, view: &mut View, leaf: SetId, readers: &[SetId]) {
        let entries = |set| self.model(set).classpath();
        for entry in entries(leaf) {
            let Dependency::Path(path) = entry else { continue };
            let Some(id) = self.library(path).filter(|id| !view.providers.contains(&Provider::Library(*id))) else {
                continue;
            };
            view.providers.push(Provider::Library(id));
            view.java_only.extend((!readers.iter().flat_map(|set| entries(*set)).contains(entry)).then_some(id));
        }
    }

    fn add_other_java_classes(&mut self, view: &mut View, scheme: Scheme, leaf: SetId) {
        for dependency in self.model(leaf).classpath() {
            if let Dependency::SourceSet { module, source_set } = dependency {
                self.add_java_sources(view, scheme, self.sets[&(module.as_str(), source_set.as_str())]);
            }
        }
        self.add_jdk(view, leaf);
    }

    pub(super) fn is_klib(&self, dependency: &Dependency) -> bool {
        match dependency {
            Dependency::Path(path) => self.library(path).is_some_and(|id| match &self.layout[id].content {
                Ok(library) => library.is_klib(),
                Err(_) => true,
            }),
            Dependency::SourceSet { module, source_set } => {
                let leaf = &self.model(self.sets[&(module.as_str(), source_set.as_str())]).leaf;
                !leaf.as_ref().is_some_and(|leaf| matches!(leaf.platform, Platform::Jvm | Platform::Android))
            }
        }
    }

    fn library(&self, path: &Path) -> Option<LibraryId> {
        self.libraries.get(&LibraryKey::Artifact(path.to_owned())).copied()
    }

    pub(super) fn add_dependencies(
        &mut self,
        view: &mut View,
        set: SetId,
        scheme: Scheme,
        is_read: impl Fn(&Self, &Dependency) -> bool,
    ) {
        let model = self.model(set);
        let friends = model.friends.iter().map(|entry| (entry, true));
        for (dependency, is_friend) in friends.chain(model.dependencies.iter().map(|entry| (entry, false))) {
            if !is_read(self, dependency) {
                continue;
            }
            match dependency {
                Dependency::Path(path) => {
                    let Some(id) = self.library(path) else { continue };
                    add_provider(view, Provider::Library(id));
                    view.friend_libraries.extend(is_friend.then_some(id));
                }
                Dependency::SourceSet { module, source_set } => {
                    let other = self.sets[&(module.as_str(), source_set.as_str())];
                    if self.model(other).leaf.is_some() {
                        self.add_compilation(view, scheme, other, other);
                        view.friend_sets.extend(if is_friend { self.closure(other) } else { Vec::new() });
                    } else {
                        self.add_metadata(view, other);
                        view.friend_sets.extend(is_friend.then_some(other));
                    }
                }
            }
        }
    }

    /// Adds the fragments from `from` upwards, and the Java sources, which every fragment sees.
    pub(super) fn add_compilation(&mut self, view: &mut View, scheme: Scheme, leaf: SetId, from: SetId) {
        for set in self.closure(from) {
            let declaring = self.id(Key::Platform { scheme, leaf, set });
            add_provider(view, Provider::Sources { set, files: self.layout[set].kotlin, view: declaring });
        }
        if view.platform == Some(Platform::Jvm) {
            self.add_java_sources(view, scheme, leaf);
        }
    }

    fn add_java_sources(&mut self, view: &mut View, scheme: Scheme, leaf: SetId) {
        let declaring = self.id(Key::Platform { scheme, leaf, set: leaf });
        add_provider(view, Provider::Sources { set: leaf, files: self.layout[leaf].java, view: declaring });
    }

    pub(super) fn add_metadata(&mut self, view: &mut View, set: SetId) {
        let declaring = self.id(Key::Metadata(set));
        add_provider(view, Provider::Sources { set, files: self.layout[set].kotlin, view: declaring });
    }

    pub(super) fn add_jdk(&self, view: &mut View, leaf: SetId) {
        let jdk = self.model(leaf).leaf.as_ref().and_then(|target| Self::jdk(self.module(leaf), target));
        view.jdk = jdk.and_then(|jdk| self.libraries.get(&jdk).copied());
        view.providers.extend(view.jdk.map(Provider::Library));
    }
}

fn add_provider(view: &mut View, provider: Provider) {
    if !view.providers.contains(&provider) {
        view.providers.push(provider);
    }
}
