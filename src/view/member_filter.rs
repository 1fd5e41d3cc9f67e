//! Rules out most names that a class has no member for. The scope tower asks far more of those than of others. It is
//! only for speed, and K2 has no counterpart.

use super::classes::ClassKey;
use super::{Answer, Db, Lookup, builtins, jvm, plugins};
use crate::decl::Origin;
use crate::name::Name;

const WORDS: usize = 16;

/// A Bloom filter of the names of all members, with those that are inherited and those that siblings have.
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

    fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }
}

#[salsa::tracked(cycle_result = unfiltered)]
pub fn member_filter<'a>(db: &'a dyn Db, key: ClassKey<'a>) -> Answer<MemberFilter> {
    let (lookup, id) = key.open(db);
    let (mut filter, class) = (MemberFilter::default(), lookup.answer(|| lookup.class(id)));
    let Some(info) = class.value else { return Answer { value: filter, differs: class.differs } };
    let mut names = lookup.declared_names(&info.class);
    names.extend(info.class.nested.iter().copied().chain(builtins::member_names(&info.class)));
    names.extend(plugins::generated_names(&info.class));
    if info.has_java {
        names.extend(jvm::added_names(&info.class, &names));
    }
    names.into_iter().for_each(|name| filter.insert(name));
    let supertypes = info.supertypes.iter().filter_map(|ty| ty.class_id());
    supertypes.filter_map(|id| lookup.filter(id)).for_each(|inherited| filter.merge(inherited));
    if let Origin::Library(_) = info.class.origin {
        let alike = lookup.view.siblings.iter().filter(|(place, _)| !place.meets(class.differs));
        alike.filter_map(|(_, view)| Lookup::new(db, *view).filter(id)).for_each(|other| filter.merge(other));
    }
    Answer { value: filter, differs: class.differs }
}

fn unfiltered(_: &dyn Db, _: salsa::Id, _: ClassKey<'_>) -> Answer<MemberFilter> {
    Answer::unsure(MemberFilter([u64::MAX; WORDS]))
}
