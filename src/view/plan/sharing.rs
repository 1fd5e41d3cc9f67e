//! Says which views can take over each other's answers. It is only for speed, and K2 has no counterpart.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Compilation, Key, Planner};
use crate::library::Library;
use crate::view::imports::is_imported_by_default;
use crate::view::{LibraryId, Provider, Siblings, Standard, View, ViewId};

impl Planner<'_> {
    /// Gives each metadata view today's views of its source set, one for each target.
    pub(super) fn pair_siblings(&self, compilations: &[Compilation], views: &mut [View]) {
        let targets = compilations.iter().map(|it| &it.target).unique().collect_vec();
        for compilation in compilations {
            let place = targets.iter().position(|it| **it == compilation.target).and_then(Siblings::at);
            for fragment in &compilation.fragments[1..] {
                let Some((place, metadata)) = place.zip(self.ids.get(&Key::Metadata(fragment.set))) else { continue };
                let Ok([own, today]) = views.get_disjoint_mut([metadata.0 as usize, fragment.today.0 as usize]) else {
                    continue;
                };
                if own.settings == today.settings && own.siblings.iter().all(|(taken, _)| *taken != place) {
                    own.siblings.push((place, fragment.today));
                }
            }
        }
    }

    /// Adds a view for each list of standard libraries, and points the others to it.
    pub(super) fn share_standard_libraries(&self, views: &mut Vec<View>) {
        let packages: Vec<Vec<&str>> = (self.layout.libraries.iter())
            .map(|entry| entry.content.iter().flat_map(Library::standard_packages).collect())
            .collect();
        // The standard library of a shared source set comes in several klibs.
        let is_standard = packages.iter().map(|own| own.iter().any(|it| is_imported_by_default(it))).collect_vec();

        let mut known = FxHashMap::default();
        // Those of a metadata view's siblings come first, since they are the siblings of its own.
        for index in (0..views.len()).sorted_by_key(|index| !views[*index].siblings.is_empty()) {
            let view = &views[index];
            let libraries = view.providers.iter().filter_map(|provider| match provider {
                Provider::Library(id) => Some(*id),
                Provider::Sources { .. } => None,
            });
            let (own, others): (Vec<LibraryId>, Vec<_>) = libraries.partition(|id| is_standard[id.0 as usize]);
            let standard_of = |id: ViewId| views[id.0 as usize].standard.as_ref();
            let siblings = view.siblings.iter().map(|(place, id)| Some((*place, standard_of(*id)?.view)));
            let Some(siblings) = siblings.collect::<Option<Vec<_>>>() else { continue };
            if own.iter().any(|id| view.friend_libraries.contains(id)) {
                continue;
            }
            let of_siblings =
                view.siblings.iter().filter_map(|(_, id)| standard_of(*id)).flat_map(|it| &it.other_packages);
            let other_packages =
                others.iter().flat_map(|id| &packages[id.0 as usize]).chain(of_siblings).copied().collect();
            let standard = standard_view(view, &own, siblings);
            let key = (
                (own, standard.java_only.clone(), standard.siblings.clone(), standard.jdk, standard.reads_metadata),
                (
                    standard.platform,
                    standard.platform_package,
                    view.settings.api_version,
                    view.settings.language_version,
                ),
            );
            let view = *known.entry((key, view.settings.warnings.can_fail())).or_insert_with(|| {
                views.push(standard);
                ViewId(views.len() as u32 - 1)
            });
            views[index].standard = Some(Standard { view, other_packages });
        }
    }
}

fn standard_view(of: &View, libraries: &[LibraryId], siblings: Vec<(Siblings, ViewId)>) -> View {
    View {
        providers: libraries.iter().copied().map(Provider::Library).collect(),
        friend_sets: Vec::new(),
        friend_libraries: Vec::new(),
        repeated_friends: Vec::new(),
        own_sets: Vec::new(),
        target: None,
        java_only: of.java_only.iter().copied().filter(|id| libraries.contains(id)).collect(),
        has_substitutes: false,
        has_flag: false,
        similar: None,
        siblings,
        standard: None,
        settings: of.settings.clone(),
        ..*of
    }
}
