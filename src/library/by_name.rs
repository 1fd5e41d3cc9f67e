//! Callables indexed by name, and decoded a name at a time.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::decl::Callable;
use crate::name::Name;

pub(super) struct ByName<Stored>(FxHashMap<Name, Overloads<Stored>>);

struct Overloads<Stored> {
    stored: SmallVec<[Stored; 1]>,
    decoded: OnceLock<Vec<Arc<Callable>>>,
}

impl<Stored> Default for ByName<Stored> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Stored> ByName<Stored> {
    pub fn push(&mut self, name: Name, stored: Stored) {
        let empty = || Overloads { stored: SmallVec::new(), decoded: OnceLock::new() };
        self.0.entry(name).or_insert_with(empty).stored.push(stored);
    }

    pub fn get(&self, name: Name, decode: impl FnOnce(&[Stored]) -> Vec<Callable>) -> &[Arc<Callable>] {
        let Some(overloads) = self.0.get(&name) else { return &[] };
        overloads.decoded.get_or_init(|| decode(&overloads.stored).into_iter().map(Arc::new).collect())
    }

    pub fn contains(&self, name: Name) -> bool {
        self.0.contains_key(&name)
    }

    /// In alphabetical order.
    pub fn names(&self) -> Vec<Name> {
        let mut names: Vec<Name> = self.0.keys().copied().collect();
        names.sort_unstable();
        names
    }
}
