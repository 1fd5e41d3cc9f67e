//! Compares a file once more, in views where the half of a library that is there stands in for the one that is missing.
//!
//! A change that only the library's absence causes is gone there, whatever rule of the compiler has brought it about. A
//! change that is there with and without the substitute does not depend on what the two halves have in common.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::compare::{Change, Comparer, Pairing};
use crate::view::{Db, FileId, Fragment, LibraryId, Provider, View, ViewId};

/// The libraries to add to the views that read metadata, and to the others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Substitutes {
    pub for_common: BTreeSet<LibraryId>,
    pub for_platform: BTreeSet<LibraryId>,
}

impl Substitutes {
    pub fn is_empty(&self) -> bool {
        self.for_common.is_empty() && self.for_platform.is_empty()
    }
}

/// The views that have substitutes.
#[derive(Default)]
pub struct Controls {
    /// By the leaf of a compilation.
    substitutes: FxHashMap<Fragment, Substitutes>,
    copies: FxHashMap<Substitutes, FxHashMap<ViewId, ViewId>>,
}

impl Controls {
    /// Adds to `views` a copy of each of `read`, and of all that those lead to.
    pub(super) fn add(&mut self, views: &mut Vec<View>, leaf: Fragment, read: &[ViewId], substitutes: Substitutes) {
        if !substitutes.is_empty() {
            let copies = self.copies.entry(substitutes.clone()).or_default();
            read.iter().for_each(|view| _ = copy(views, copies, *view, &substitutes));
            self.substitutes.insert(leaf, substitutes);
        }
    }

    pub(super) fn of(&self, Pairing { fragment, leaf }: Pairing) -> Option<Pairing> {
        let copies = &self.copies[self.substitutes.get(&leaf)?];
        let copied = |it: Fragment| {
            Some(Fragment { set: it.set, today: *copies.get(&it.today)?, separate: *copies.get(&it.separate)? })
        };
        Some(Pairing { fragment: copied(fragment)?, leaf: copied(leaf)? })
    }
}

fn copy(views: &mut Vec<View>, copies: &mut FxHashMap<ViewId, ViewId>, of: ViewId, added: &Substitutes) -> ViewId {
    if let Some(known) = copies.get(&of) {
        return *known;
    }
    let (id, original) = (ViewId(views.len() as u32), &views[of.0 as usize]);
    let mut providers = original.providers.clone();
    // What makes views share their answers was planned for the originals.
    let view = View { similar: None, siblings: Vec::new(), standard: None, has_substitutes: true, ..original.clone() };
    let libraries = if view.reads_metadata { &added.for_common } else { &added.for_platform };
    copies.insert(of, id);
    views.push(view);
    for provider in &mut providers {
        if let Provider::Sources { view, .. } = provider {
            *view = copy(views, copies, *view, added);
        }
    }
    let view = &mut views[id.0 as usize];
    view.java_only.retain(|library| !libraries.contains(library));
    providers.extend(libraries.iter().map(|id| Provider::Library(*id)).filter(|it| !view.providers.contains(it)));
    view.providers = providers;
    id
}

/// For each change, whether the file has it in these views too.
pub(super) fn confirmed(db: &dyn Db, file: FileId, control: Pairing, changes: &[Change]) -> Vec<bool> {
    let again = Comparer::new(db, file).compare(control).changes;
    let keys: BTreeSet<_> = again.iter().map(key).collect();
    changes.iter().map(|change| keys.contains(&key(change))).collect()
}

fn key(change: &Change) -> impl Ord {
    (change.span.start, change.code, &change.identity, change.message.message())
}
