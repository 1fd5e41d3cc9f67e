//! Leaves out the parts of a file that are known to mean the same today as with the flag.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Difference;
use super::sites::{calls, inferred_uses};
use crate::resolve::{Outcome, Part, Selection};
use crate::view::{FileId, Lookup, Siblings};

/// A file's outcome in a metadata view, divided for one target.
pub(super) struct Division<'o> {
    whole: &'o Outcome,
    /// The parts that have to be resolved in today's view.
    pub open: Selection,
}

impl<'o> Division<'o> {
    /// `whole` is as the resolver left it. `place` is that of today's view among the siblings of `shared`, and
    /// `platform` is the target's view with the flag.
    pub fn new(whole: &'o Outcome, file: FileId, place: Siblings, shared: &Lookup, platform: &Lookup) -> Self {
        let (ast, mut open) = (shared.ast(file), Selection::default());
        let mut without_twins = FxHashSet::default();
        let mut may_be_linked_elsewhere = |part: &Part| {
            let callees = calls(whole.sites_of(part)).map(|call| call.callee);
            callees.filter(|it| it.owner.is_none() && !shared.is_own(it.origin)).any(|callee| {
                let key = std::sync::Arc::as_ptr(callee);
                let has_twins = !without_twins.contains(&key)
                    && platform.may_have_twins(callee.package, callee.name)
                    && platform.link_targets(callee).len() > 1;
                without_twins.extend((!has_twins).then_some(key));
                has_twins
            })
        };
        for part in whole.parts.iter().filter(|part| part.differs.meets(place) || may_be_linked_elsewhere(part)) {
            open.add(ast, part.owner);
        }
        Self { whole, open }
    }

    pub fn open_outcome(&self) -> Outcome {
        self.whole.of_parts(self.whole.parts.iter().filter(|part| self.open.has(part.owner)))
    }

    /// Adds what comparing the other parts would have counted.
    pub fn complete(&self, difference: &mut Difference) {
        for part in self.whole.parts.iter().filter(|part| !self.open.has(part.owner)) {
            let sites = self.whole.sites_of(part);
            difference.references += sites.iter().filter(|site| site.is_reference()).count() + part.plain_references();
            difference.uses.extend(inferred_uses(sites));
        }
        difference.uses = difference.uses.iter().copied().sorted().dedup().collect();
    }
}
