//! A smart cast can make a value an instance of one invariant class twice, with different arguments. Follows the fork
//! points of `NewConstraintSystemImpl`: the choice waits until the call's other constraints are known, and then goes to
//! the first that fits them.

use itertools::Itertools;

use super::constraints::Change;
use super::{Contents, Solver, Type, Types, Variance};

pub(super) struct Fork {
    options: Types,
    wanted: Type,
    pub is_decided: bool,
}

impl Solver<'_> {
    /// Puts off the choice among a type's bounds, if several of them could tell what the variables in `wanted` are.
    pub(super) fn fork(&mut self, bounds: &[Type], wanted: Type) -> bool {
        let Some(class) = wanted.class_id().filter(|_| bounds.len() > 1 && wanted.contains(Contents::VARIABLE)) else {
            return false;
        };
        if self.shape(class).is_none_or(|shape| shape.params.iter().all(|decl| decl.variance == Variance::Out)) {
            return false;
        }
        let instances = bounds.iter().filter_map(|bound| self.as_instance_of(*bound, class)).unique().collect_vec();
        let options: Types = instances.into_iter().filter(|it| self.could_be_subtype(*it, wanted)).collect();
        let is_open = options.len() > 1;
        if is_open {
            self.store.forks.push(Fork { options, wanted, is_decided: false });
            self.store.trail.push(Change::Forked);
        }
        is_open
    }

    /// Makes the choices that bear on the variables from `first` on. Tells whether each had an option that fits.
    pub fn decide_forks(&mut self, first: u32) -> bool {
        let mut holds = true;
        for index in 0..self.store.forks.len() {
            let Fork { options, wanted, is_decided } = &mut self.store.forks[index];
            if !*is_decided && !Self::is_proper(*wanted, first) {
                let (options, wanted) = (options.clone(), *wanted);
                *is_decided = true;
                self.store.trail.push(Change::Decided(index));
                holds &= options.into_iter().any(|option| self.try_subtype(option, wanted));
            }
        }
        holds
    }

    /// The same answer, with the choices left open.
    pub fn can_decide_forks(&mut self, first: u32) -> bool {
        let mark = self.mark();
        self.store.forks.is_empty() || {
            let holds = self.decide_forks(first);
            self.rollback(mark);
            holds
        }
    }
}
