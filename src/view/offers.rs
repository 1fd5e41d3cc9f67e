//! Which providers have a package, in a view and in its siblings. It is only for speed, and K2 has no counterpart.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::index::{SetIndex, set_index};
use super::{Db, Layout, Lookup, Provider, Siblings, View, ViewId};
use crate::library::Library;
use crate::name;
use crate::name::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Offer {
    pub provider: Provider,
    /// Otherwise only siblings have it.
    pub is_own: bool,
    /// The siblings that have it.
    pub siblings: Siblings,
    /// Those that have it if the view does not, and the reverse.
    pub differs: Siblings,
}

#[derive(Default, PartialEq, Eq)]
pub(super) struct PackageTable {
    /// The view's own come first, in their order.
    offers: Vec<Offer>,
    /// Positions in `offers`. The standard libraries are left to their own view's table.
    packages: FxHashMap<Name, SmallVec<[u32; 4]>>,
    /// The position here of each offer of that table.
    standard: Vec<u32>,
    pub has_standard_sources: bool,
}

/// Salsa interns a plain key only if there are several.
#[salsa::tracked]
pub(super) fn package_table(db: &dyn Db, view: ViewId, _: ()) -> PackageTable {
    let layout = Layout::of(db);
    let mut table = PackageTable { offers: offers(layout, &layout[view]), ..PackageTable::default() };
    if let Some(standard) = &layout[view].standard {
        let position = |offer: &Offer| {
            table.offers.iter().position(|it| (it.provider, it.is_own) == (offer.provider, offer.is_own))
        };
        let offers = &package_table(db, standard.view, ()).offers;
        table.standard = offers.iter().map(|it| position(it).expect("it is made from this view") as u32).collect();
    }
    for (offer, position) in table.offers.iter().zip(0..).filter(|(_, position)| !table.standard.contains(position)) {
        let add = |package: Name| table.packages.entry(package).or_default().push(position);
        match offer.provider {
            Provider::Sources { files, .. } => {
                let packages = &set_index(db, files).packages;
                table.has_standard_sources |= packages.contains(&name!("kotlin")) || packages.contains(&name!("java"));
                packages.iter().copied().for_each(add);
            }
            Provider::Library(id) => layout[id].content.iter().flat_map(Library::packages).for_each(add),
        }
    }
    table
}

fn offers(layout: &Layout, view: &View) -> Vec<Offer> {
    let offer = |provider, is_own| Offer { provider, is_own, siblings: Siblings::NONE, differs: Siblings::NONE };
    let mut offers = view.providers.iter().map(|provider| offer(*provider, true)).collect_vec();
    let sources =
        |provider: &Provider| if let Provider::Sources { files, .. } = provider { Some(*files) } else { None };
    let own: FxHashMap<_, _> = view.providers.iter().zip(0..).filter_map(|(it, at)| Some((sources(it)?, at))).collect();
    let mut others = FxHashMap::default();
    for (place, sibling) in &view.siblings {
        for provider in &layout[*sibling].providers {
            // A view of metadata reads even the same library in another way, so only sources are shared.
            let shared = sources(provider).and_then(|files| own.get(&files).copied()).filter(|at: &usize| {
                are_paired(layout, [view, &layout[*sibling]], [view.providers[*at], *provider], *place)
            });
            let position = shared.unwrap_or_else(|| {
                *others.entry(*provider).or_insert_with(|| {
                    offers.push(offer(*provider, false));
                    offers.len() - 1
                })
            });
            offers[position].siblings |= *place;
        }
    }
    let all: Siblings = view.siblings.iter().map(|(place, _)| *place).collect();
    offers.iter_mut().for_each(|it| it.differs = if it.is_own { all - it.siblings } else { it.siblings });
    offers
}

/// Whether a view and its sibling at `place` get the same from one source set, but for what its answers say.
fn are_paired(layout: &Layout, views: [&View; 2], providers: [Provider; 2], place: Siblings) -> bool {
    let [Provider::Sources { set, view, .. }, Provider::Sources { view: sibling, .. }] = providers else {
        return false;
    };
    layout[view].place_of(sibling).meets(place) && views.iter().map(|it| it.friend_sets.contains(&set)).all_equal()
}

impl<'a> Lookup<'a> {
    pub(super) fn table(&self) -> &'a PackageTable {
        self.packages.get_or_init(|| package_table(self.db, self.id, ()))
    }

    fn standard_table(&self) -> Option<&'a PackageTable> {
        let standard = self.view.standard.as_ref()?;
        Some(self.standard_packages.get_or_init(|| package_table(self.db, standard.view, ())))
    }

    /// Those that have the package, here or in a sibling. Asking suspects nothing.
    pub(super) fn offers(&self, package: Name) -> impl Iterator<Item = &'a Offer> + use<'a> {
        let (table, standard) = (self.table(), self.standard_table());
        let mut positions = table.packages.get(&package).cloned().unwrap_or_default();
        if let Some(others) = standard.and_then(|it| it.packages.get(&package)) {
            positions.extend(others.iter().map(|position| table.standard[*position as usize]));
            positions.sort_unstable();
        }
        positions.into_iter().map(move |position| &table.offers[position as usize])
    }

    /// The view's providers that have the package, in their order.
    pub(super) fn providers(&self, package: Name) -> impl Iterator<Item = Provider> + use<'a> {
        self.offers(package).filter(|offer| offer.is_own).map(|offer| offer.provider)
    }

    /// What the source sets that have the package declare.
    pub(super) fn indexes(&self, package: Name) -> impl Iterator<Item = &'a SetIndex> {
        self.providers(package).filter_map(|provider| match provider {
            Provider::Sources { files, .. } => Some(set_index(self.db, files)),
            Provider::Library(_) => None,
        })
    }

    /// The libraries from which the package can be imported.
    pub(super) fn libraries(&self, package: Name) -> impl Iterator<Item = &'a Library> {
        self.providers(package).filter_map(move |provider| self.importable(provider, package))
    }

    pub(super) fn importable(&self, provider: Provider, package: Name) -> Option<&'a Library> {
        let Provider::Library(id) = provider else { return None };
        self.layout[id].content.as_ref().ok().filter(|library| library.has_package(package))
    }

    pub fn has_package(&self, package: Name) -> bool {
        self.is_offered(self.offers(package).filter(|offer| {
            matches!(offer.provider, Provider::Sources { .. }) || self.importable(offer.provider, package).is_some()
        }))
    }

    /// Whether one of these is the view's own.
    pub(super) fn is_offered(&self, offers: impl Iterator<Item = &'a Offer>) -> bool {
        let (is_own, siblings) = offers
            .fold((false, Siblings::NONE), |(is_own, siblings), it| (is_own || it.is_own, siblings | it.siblings));
        self.suspect(if is_own { Siblings::ALL - siblings } else { siblings });
        is_own
    }
}
