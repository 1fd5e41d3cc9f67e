//! Rules out most names that a class has no member for. The scope tower asks far more of those than of others. It is
//! only for speed, and K2 has no counterpart.

use super::{Db, Lookup, ViewId, builtins, jvm, plugins};
use crate::name::{ClassId, Name};

const WORDS: usize = 16;

/// A Bloom filter of the names of all members, inherited ones included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemberFilter([u64; WORDS]);

impl MemberFilter {
    fn position(name: Name) -> (usize, u64) {
        let hash = name.precomputed_hash();
        ((hash >> 12) as usize % WORDS, 1 << (hash & 63) | 1 << (hash >> 6 & 63))
    }

    pub fn may_contain(&self, name: Name) -> bool {
        let (word, bits) = Self::position(name);
        self.0[word] & bits == bits
    }

    fn insert(&mut self, name: Name) {
        let (word, bits) = Self::position(name);
        self.0[word] |= bits;
    }
}

#[salsa::tracked(cycle_result = unfiltered)]
pub fn member_filter(db: &dyn Db, view: ViewId, id: ClassId) -> MemberFilter {
    let lookup = Lookup::new(db, view);
    let mut filter = MemberFilter::default();
    let Some(info) = lookup.class(id) else { return filter };
    let mut names = lookup.declared_names(&info.class);
    names.extend(info.class.nested.iter().copied().chain(builtins::member_names(&info.class)));
    names.extend(plugins::generated_names(&info.class));
    if info.has_java {
        names.extend(jvm::added_names(&info.class, &names));
    }
    names.into_iter().for_each(|name| filter.insert(name));
    for supertype in info.supertypes.iter().filter_map(|ty| ty.class_id()) {
        filter.0.iter_mut().zip(member_filter(db, view, supertype).0).for_each(|(own, inherited)| *own |= inherited);
    }
    filter
}

fn unfiltered(_: &dyn Db, _: salsa::Id, _: ViewId, _: ClassId) -> MemberFilter {
    MemberFilter([u64::MAX; WORDS])
}
