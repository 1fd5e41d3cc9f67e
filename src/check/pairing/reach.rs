//! Which classes a compilation pairs. `FirCommonDeclarationsMappingCollectingSymbolProvider` notes each that a shared
//! source set looks up. Since 2.5 it also notes those of the platform's code, and `referenceAllCommonDependencies`
//! follows the types of shared code through the platform classes' signatures, however far they lead.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Step, inherited_mentions, mentions};
use crate::compare::{Mention, for_each_class};
use crate::decl::{Flags, jvm};
use crate::kotlin::Rule;
use crate::name::ClassId;
use crate::view::{ClassInfo, Lookup, ViewId};

/// A mention in the code of one source set, whose view with the flag is given.
pub type Seed = (ViewId, Mention);

pub struct Reached {
    pub class: ClassId,
    /// The index of the first seed that leads to it.
    pub seed: usize,
    /// The index of the class that it is reached from.
    pub from: Option<(usize, Step)>,
    /// The shared source sets whose own code looks it up.
    views: Vec<ViewId>,
}

pub struct Reach<'a> {
    pub platform: &'a Lookup<'a>,
    shared: &'a [Lookup<'a>],
    is_deep: bool,
    /// In the order of their lookups.
    pub classes: Vec<Reached>,
    seeds: &'a [Seed],
    /// The supertypes that shared code writes, each with the index of its seed.
    pub extended: Vec<(ClassId, usize)>,
    positions: FxHashMap<ClassId, usize>,
    walked: FxHashSet<ClassId>,
    /// The nested classes whose outer class has been looked up.
    converted: FxHashSet<ClassId>,
}

impl<'a> Reach<'a> {
    pub fn of(platform: &'a Lookup<'a>, shared: &'a [Lookup<'a>], seeds: &'a [Seed]) -> Self {
        let mut reach = Self {
            platform,
            shared,
            is_deep: platform.view.settings.compiler.has(Rule::DeepPairing),
            classes: Vec::new(),
            seeds,
            extended: Vec::new(),
            positions: FxHashMap::default(),
            walked: FxHashSet::default(),
            converted: FxHashSet::default(),
        };
        seeds.iter().enumerate().for_each(|(index, seed)| reach.follow(index, *seed));
        reach
    }

    pub fn position(&self, class: ClassId) -> Option<usize> {
        self.positions.get(&class).copied()
    }

    /// The common classes that are paired under this name: the one that the platform finds first, and those of the
    /// source sets that ask for it.
    pub fn common_classes(&self, position: usize) -> impl Iterator<Item = (&'a Lookup<'a>, &'a ClassInfo)> {
        let class = self.classes[position].class;
        let found = self.pairing_views(position).filter_map(move |lookup| Some((lookup, lookup.class(class)?)));
        found.filter(|(lookup, info)| !lookup.is_own(info.class.origin)).unique_by(|(_, info)| info.class.origin)
    }

    pub fn pairing_views(&self, position: usize) -> impl Iterator<Item = &'a Lookup<'a>> {
        let Reached { class, views, .. } = &self.classes[position];
        let nearest = self.shared.iter().find(|lookup| self.is_deep && lookup.exists(*class));
        let asking = self.shared.iter().filter(|lookup| views.contains(&lookup.id));
        nearest.into_iter().chain(asking)
    }

    /// Whether the code of this shared source set looks it up.
    pub fn is_asked_for(&self, class: ClassId, view: ViewId) -> bool {
        self.position(class).is_some_and(|position| self.classes[position].views.contains(&view))
    }

    /// Whether the code has a type that leads to `base` otherwise than through its subclass `heir`.
    pub fn has_other_way(&self, base: ClassId, heir: ClassId) -> bool {
        self.seeds.iter().any(|(view, mention)| {
            let (Mention::Named(class) | Mention::Typed(class)) = *mention else { return false };
            let info = self.shared.iter().find(|it| it.id == *view).and_then(|it| it.actual_class(class));
            info.is_some_and(|it| it.shape.ancestor(base).is_some() && it.shape.ancestor(heir).is_none())
        })
    }

    /// The classes before this one on the way from its seed, each with the step that leaves it.
    pub fn path(&self, position: usize) -> Vec<(ClassId, Step)> {
        let steps = std::iter::successors(self.classes[position].from, |(from, _)| self.classes[*from].from);
        let mut path: Vec<_> = steps.map(|(from, step)| (self.classes[from].class, step)).collect();
        path.reverse();
        path
    }

    fn follow(&mut self, seed: usize, (view, mention): Seed) {
        let shared = self.shared.iter().find(|lookup| lookup.id == view);
        match mention {
            Mention::Named(class) => _ = self.look_up(shared, class, seed, None),
            Mention::Searched(class) => {
                let from = Some((self.look_up(shared, class, seed, None), Step::Supertype));
                for lookup in shared.into_iter().chain(self.is_deep.then_some(self.platform)) {
                    for (ancestor, _) in lookup.actual_class(class).iter().flat_map(|info| &info.shape.ancestors) {
                        let asking = shared.filter(|it| it.id == lookup.id);
                        let annotated = Some((self.look_up(asking, *ancestor, seed, from), Step::Header));
                        // They are searched for the markers of DSLs and opt-ins.
                        for annotation in lookup.header(*ancestor).iter().flat_map(|it| &it.annotations.classes) {
                            self.look_up(asking, *annotation, seed, annotated);
                        }
                    }
                }
            }
            Mention::Receiver(class) => {
                self.follow(seed, (view, Mention::Searched(class)));
                // On the JVM, a built-in's members include some of the JDK class that it is at run time.
                let ancestors = self.platform.actual_class(class).filter(|_| shared.is_none());
                for (ancestor, _) in ancestors.iter().flat_map(|info| &info.shape.ancestors) {
                    if let Some(java) = jvm::java_class(*ancestor) {
                        let from = self.position(*ancestor).map(|position| (position, Step::Mapped));
                        self.look_up(None, java, seed, from);
                    }
                }
            }
            // `FirSealedSiblingsCalculator` lists what the variable then cannot be.
            Mention::Tested(class) => {
                let Some(lookup) = shared.or(self.is_deep.then_some(self.platform)) else { return };
                let from = Some((self.look_up(shared, class, seed, None), Step::Supertype));
                let ancestors = lookup.actual_class(class).into_iter().flat_map(|info| &info.shape.ancestors);
                let mut sealed = ancestors.map(|(id, _)| (*id, from)).filter(|(id, _)| *id != class).collect_vec();
                let mut seen = FxHashSet::default();
                while let Some((next, from)) = sealed.pop() {
                    if seen.insert(next) {
                        let from = Some((self.look_up(shared, next, seed, from), Step::Subclass));
                        sealed.extend(lookup.sealed_subclasses(next).iter().map(|subclass| (*subclass, from)));
                    }
                }
            }
            Mention::Typed(class) => {
                let position = self.look_up(shared, class, seed, None);
                let alias = shared.or(self.is_deep.then_some(self.platform)).and_then(|it| it.alias(class));
                for annotation in alias.iter().flat_map(|it| &it.annotations.of_expansion) {
                    self.look_up(shared, *annotation, seed, Some((position, Step::Alias)));
                }
                if let Some(lookup) = shared.filter(|_| self.is_deep) {
                    self.search_for_opt_ins(lookup, class, seed, position);
                }
                match shared.map(|lookup| lookup.alias(class)) {
                    // Shared code has expanded it, whatever the platform has under its name.
                    Some(Some(alias)) => for_each_class(alias.expanded, &mut |target| {
                        let target = self.look_up(shared, target, seed, Some((position, Step::Alias)));
                        if self.is_deep {
                            self.walk(target, seed);
                        }
                    }),
                    Some(None) if self.is_deep => self.walk(position, seed),
                    _ => {}
                }
            }
            // The platform makes a member of the subclass for each that it inherits.
            Mention::Extended(class) => {
                self.extended.extend(shared.map(|_| (class, seed)));
                let ancestors = self.platform.actual_class(class).filter(|_| self.is_deep);
                for (ancestor, _) in ancestors.iter().flat_map(|info| &info.shape.ancestors) {
                    let Some(java) = self.platform.header(*ancestor).filter(|it| it.flags.contains(Flags::JAVA)) else {
                        continue;
                    };
                    let from = self.look_up(None, *ancestor, seed, None);
                    for (next, step) in inherited_mentions(self.platform.db, java.origin, java.id) {
                        self.look_up(None, *next, seed, Some((from, *step)));
                    }
                }
            }
            // The types of Java's members are resolved for one name at a time.
            Mention::JavaOverloads(class, name) => {
                let Some(lookup) = shared.or(self.is_deep.then_some(self.platform)) else { return };
                let from = Some((self.look_up(shared, class, seed, None), Step::Member(name)));
                for member in lookup.members(class, name).iter().filter(|it| it.callable.flags.contains(Flags::JAVA)) {
                    for ty in member.callable.inputs().chain(member.callable.returns) {
                        for_each_class(ty, &mut |next| _ = self.look_up(shared, next, seed, from));
                    }
                }
            }
            // The platform compares all overloads with the common ones, to link them.
            Mention::Overloads(package, name) if self.is_deep => {
                for overload in self.shared.iter().flat_map(|lookup| lookup.package_callables(package, name)) {
                    for ty in overload.callable.inputs() {
                        for_each_class(ty, &mut |class| _ = self.look_up(None, class, seed, None));
                    }
                }
            }
            Mention::Overloads(..) => {}
        }
    }

    /// A written type needs the opt-ins of its class and of those around it, so their annotations are looked up.
    fn search_for_opt_ins(&mut self, lookup: &'a Lookup<'a>, class: ClassId, seed: usize, position: usize) {
        let headers = std::iter::successors(Some(class), |id| id.outer()).filter_map(|id| lookup.header(id));
        for annotation in headers.flat_map(|header| &header.annotations.classes) {
            self.look_up(Some(lookup), *annotation, seed, Some((position, Step::Header)));
        }
    }

    /// Without `shared`, it is the platform that asks. A class that code has to do with is converted to IR before the
    /// platform's pairs are listed, and that looks up the class around it.
    fn look_up(
        &mut self,
        shared: Option<&Lookup<'a>>,
        class: ClassId,
        seed: usize,
        from: Option<(usize, Step)>,
    ) -> usize {
        let position = self.note(shared, class, seed, from);
        if let Some(outer) = class.outer().filter(|_| self.converted.insert(class)) {
            self.look_up(shared, outer, seed, Some((position, Step::Nested)));
        }
        position
    }

    fn note(&mut self, shared: Option<&Lookup<'a>>, class: ClassId, seed: usize, from: Option<(usize, Step)>) -> usize {
        let count = self.classes.len();
        let position = *self.positions.entry(class).or_insert(count);
        if position == count {
            self.classes.push(Reached { class, seed, from, views: Vec::new() });
            if let Some(target) = self.platform.alias(class).and_then(|alias| alias.expanded.class_id()) {
                let in_shared = shared.filter(|lookup| lookup.alias(class).is_some());
                if self.is_deep || in_shared.is_some() {
                    self.look_up(in_shared, target, seed, Some((position, Step::Alias)));
                }
            }
        }
        let views = &mut self.classes[position].views;
        views.extend(shared.map(|lookup| lookup.id).filter(|view| !views.contains(view)));
        position
    }

    /// Breadth first, so that paths are short.
    fn walk(&mut self, start: usize, seed: usize) {
        let mut queue = VecDeque::from([start]);
        while let Some(position) = queue.pop_front() {
            let class = self.classes[position].class;
            if !self.walked.insert(class) {
                continue;
            }
            // The platform falls back on the common libraries.
            let mut lookups = std::iter::once(self.platform).chain(self.shared);
            let Some(platform) = lookups.find(|lookup| lookup.exists(class)) else { continue };
            let mut visit = |next, step| queue.push_back(self.note(None, next, seed, Some((position, step))));
            if let Some(header) = platform.header(class).filter(|header| !platform.is_own(header.origin)) {
                mentions(platform.db, header.origin, class).iter().for_each(|(next, step)| visit(*next, *step));
            } else if let Some(alias) = platform.alias(class).filter(|alias| !platform.is_own(alias.origin)) {
                for_each_class(alias.expanded, &mut |next| visit(next, Step::Alias));
            }
        }
    }
}
