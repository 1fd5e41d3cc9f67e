//! Finds the other half of each library that a compilation lacks. It stands for the missing one: a klib declares nothing
//! that the platform's artifact lacks, and code that uses the artifact's common part finds it in the klib.

use itertools::Itertools;

use super::names::{closest, is_published, named_library, words};
use super::suspects::{Blindness, Suspects};
use crate::check::faults::{missing_dependencies, views_read_by};
use crate::check::libraries::{is_damaged, is_standard, libraries_of};
use crate::library::Library;
use crate::project::{Platform, Project};
use crate::view::{Compilation, Layout, LibraryEntry, LibraryId, ViewId};

/// As `platform_halves`.
type PlatformHalves<'a> = &'a dyn Fn(LibraryId, ViewId) -> Option<Vec<LibraryId>>;

/// One thing that a compilation lacks.
struct Missing<'m> {
    name: Option<&'m str>,
    in_shared_code: bool,
    on_platform: bool,
    /// The model names the file. A gap may also stand for all that its library depends on.
    is_file: bool,
}

/// The libraries that a compilation has.
struct Present<'a> {
    layout: &'a Layout,
    leaf: ViewId,
    halves: PlatformHalves<'a>,
    common: Vec<LibraryId>,
    platform: Vec<LibraryId>,
    /// Those of each kind that have no other half.
    lone_common: Vec<LibraryId>,
    lone_platform: Vec<LibraryId>,
}

pub fn suspects(layout: &Layout, project: &Project, compilation: &Compilation, halves: PlatformHalves) -> Suspects {
    let (present, mut suspects) = (Present::new(layout, compilation, halves), Suspects::default());
    let is_jvm = layout[present.leaf].platform == Some(Platform::Jvm);
    let mut missing = Vec::new();
    for id in present.common.iter().chain(&present.platform).unique().filter(|id| is_damaged(&layout[**id])) {
        let (name, on_platform) = (&layout[*id].label, present.platform.contains(id));
        let mut readers = compilation.fragments.iter().map(|it| &layout[it.separate]);
        // It may be the one jar that would show Java classes to shared code.
        suspects.includes_java |= is_jvm
            && !name.ends_with(".klib")
            && readers.any(|view| view.jdk.is_none() && libraries_of(view).contains(id));
        suspects.libraries.insert(*id);
        missing.push(Missing {
            name: Some(name),
            in_shared_code: present.common.contains(id),
            on_platform,
            is_file: true,
        });
    }
    for name in missing_dependencies(layout, project, compilation).map(|gap| named_library(&gap.reason)) {
        // A gap does not say which half it is about, but the platform's leaves its klib alone.
        let in_shared_code = closest(layout, name, &present.lone_common).is_empty();
        suspects.includes_java |= is_jvm && in_shared_code;
        missing.push(Missing { name, in_shared_code, on_platform: true, is_file: false });
    }
    suspects.lacks_platform = missing.iter().any(|it| it.on_platform);
    for one in &missing {
        // A file that the platform has too is no common half.
        let is_common = one.in_shared_code && !(one.is_file && one.on_platform);
        let has_common_half = one.on_platform && present.add_common_halves(one, &mut suspects);
        let has_platform_half = is_common && present.add_platform_halves(one, &mut suspects);
        suspects.lacks_stranger |= one.on_platform && !(one.is_file && has_common_half);
        let lacks_both = one.in_shared_code && (one.on_platform || !one.name.is_some_and(is_published))
            || missing.iter().any(|other| other.on_platform != one.on_platform);
        if lacks_both && !(one.is_file && (has_common_half || has_platform_half)) {
            suspects.blindness.get_or_insert_with(Blindness::default).add(one.name);
        }
    }
    suspects.others = present.common.iter().filter(|id| !suspects.libraries.contains(id)).copied().collect();
    let standard = suspects.libraries.extract_if(.., |id| is_standard(&layout[*id])).collect_vec();
    suspects.standard = standard.into_iter().find(|id| libraries_of(&layout[present.leaf]).contains(id));
    for substitutes in [&mut suspects.substitutes.for_common, &mut suspects.substitutes.for_platform] {
        substitutes.retain(|id| !is_standard(&layout[*id]) && !is_damaged(&layout[*id]));
    }
    suspects
}

impl<'a> Present<'a> {
    fn new(layout: &'a Layout, compilation: &Compilation, halves: PlatformHalves<'a>) -> Self {
        let (views, leaf) = (views_read_by(layout, compilation), compilation.fragments[0].today);
        let libraries = |reads_metadata| {
            let views = views.iter().map(|view| &layout[*view]).filter(|it| it.reads_metadata == reads_metadata);
            let listed = views.flat_map(|view| libraries_of(view).filter(|id| !view.java_only.contains(id)));
            listed.unique().collect_vec()
        };
        let shared = || compilation.fragments.iter().map(|it| &layout[it.separate]).filter(|it| it.reads_metadata);
        let klibs = shared().flat_map(libraries_of).unique();
        let others = klibs.filter_map(|id| Some((id, halves(id, leaf)?))).collect_vec();
        let has_klib = |id: &LibraryId, view| {
            others.iter().any(|(klib, others)| others.contains(id) && libraries_of(view).contains(klib))
        };
        Self {
            layout,
            leaf,
            halves,
            common: libraries(true),
            platform: libraries(false),
            lone_common: others.iter().filter(|(_, others)| others.is_empty()).map(|(id, _)| *id).collect(),
            lone_platform: libraries_of(&layout[leaf]).filter(|id| !shared().all(|view| has_klib(id, view))).collect(),
        }
    }

    /// Tells whether a half is certain: it has the missing one's name, and no other partner.
    fn add_common_halves(&self, missing: &Missing, suspects: &mut Suspects) -> bool {
        let certain = closest(self.layout, missing.name, &self.lone_common);
        let lone = if missing.is_file && !certain.is_empty() { &certain } else { &self.lone_common };
        let halves = [&closest(self.layout, missing.name, &self.common)[..], lone].concat();
        suspects.libraries.extend(&halves);
        suspects.substitutes.for_platform.extend(halves);
        !certain.is_empty()
    }

    /// A half is also certain if it belongs to another klib of the missing one's library.
    fn add_platform_halves(&self, missing: &Missing, suspects: &mut Suspects) -> bool {
        let (layout, namesakes) = (self.layout, closest(self.layout, missing.name, &self.platform));
        let siblings = self.common.iter().filter(|id| missing.name.map(words) == Some(words(&layout[**id].label)));
        let siblings = siblings.filter(|id| !is_damaged(&layout[**id]));
        let mut certain = siblings.filter_map(|id| (self.halves)(*id, self.leaf)).flatten().collect_vec();
        certain.extend(namesakes.iter().filter(|id| self.lone_platform.contains(id)));
        suspects.libraries.extend(namesakes.iter().chain(&certain));
        suspects.substitutes.for_common.extend(namesakes.iter().chain(&certain));
        if certain.is_empty() || !missing.is_file {
            suspects.libraries.extend(&self.lone_platform);
            let is_kotlin = |id: &&LibraryId| Some(**id) != layout[self.leaf].jdk && has_top_level(&layout[**id]);
            suspects.substitutes.for_common.extend(self.lone_platform.iter().filter(is_kotlin));
        }
        if namesakes.is_empty() && missing.is_file && !missing.name.is_some_and(is_published) {
            // The common part of the JVM's standard library is one klib, without which nothing is checked.
            let is_jvm = layout[self.leaf].platform == Some(Platform::Jvm);
            suspects.libraries.extend(self.platform.iter().filter(|id| !(is_jvm && is_standard(&layout[**id]))));
        }
        suspects.namesakes.extend(namesakes);
        !certain.is_empty()
    }
}

/// Java has nothing outside classes.
fn has_top_level(entry: &LibraryEntry) -> bool {
    let has = |library: &Library| library.filled_packages().any(|it| !library.top_level_names(it.into()).is_empty());
    entry.content.as_ref().is_ok_and(has)
}
