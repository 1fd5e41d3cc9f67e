//! Knows, for each answer of a metadata view, on which targets today's view may give another. Code that gets no such
//! answer means the same there, and is not resolved again. It is only for speed, and K2 has no counterpart.
//!
//! A *sibling* of a metadata view is today's view of the same source set on one target. A [`Lookup`] gathers the
//! siblings of all the answers that it gives, and a query keeps them with its result. Suspicion starts at a provider
//! that only one of the two views has. It ends where the sibling is asked, and gives an answer that is alike.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use super::{Lookup, View, ViewId};
use crate::decl::{Class, Flags, Origin};
use crate::project::Platform;

/// A set of siblings. A target has the same place in the sets of all views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Siblings(u64);

impl Siblings {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    /// The targets of a project that come too late for a place are always resolved in full.
    pub(super) fn at(place: usize) -> Option<Self> {
        1_u64.checked_shl(place.try_into().ok()?).map(Self)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }
}

impl BitOr for Siblings {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Siblings {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Siblings {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Siblings {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Self> for Siblings {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}

/// A value, and the siblings in which it may be another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Answer<T> {
    pub value: T,
    pub differs: Siblings,
}

impl<T> Answer<T> {
    /// One that holds for no sibling, such as that of a cycle.
    pub fn unsure(value: T) -> Self {
        Self { value, differs: Siblings::ALL }
    }
}

impl View {
    /// The place of this view among the siblings. It is empty if it is none of them.
    pub fn place_of(&self, sibling: ViewId) -> Siblings {
        self.siblings.iter().filter(|(_, view)| *view == sibling).map(|(place, _)| *place).collect()
    }
}

impl<'a> Lookup<'a> {
    /// Says that what is being worked out may come out otherwise in these siblings.
    pub fn suspect(&self, siblings: Siblings) {
        self.differs.set(self.differs.get() | siblings);
    }

    pub fn suspected(&self) -> Siblings {
        self.differs.get()
    }

    /// Puts back an earlier [`Self::suspected`], and gives the one that it replaces.
    pub fn replace_suspected(&self, siblings: Siblings) -> Siblings {
        self.differs.replace(siblings)
    }

    /// Runs `action` apart: what it suspects is only in its answer.
    pub fn answer<T>(&self, action: impl FnOnce() -> T) -> Answer<T> {
        let outer = self.differs.take();
        let value = action();
        Answer { value, differs: self.differs.replace(outer) }
    }

    pub fn take<'v, T>(&self, answer: &'v Answer<T>) -> &'v T {
        self.suspect(answer.differs);
        &answer.value
    }

    pub(super) fn copy<T: Copy>(&self, answer: Answer<T>) -> T {
        *self.take(&answer)
    }

    /// Asks each suspected sibling, and clears those for which `is_alike` holds.
    pub fn confirm<T>(&self, answer: Answer<T>, is_alike: impl Fn(&T, ViewId) -> bool) -> Answer<T> {
        let suspects = self.view.siblings.iter().filter(|(place, _)| place.meets(answer.differs));
        let differs = suspects.filter(|(_, view)| !is_alike(&answer.value, *view)).map(|(place, _)| *place).collect();
        Answer { differs, ..answer }
    }

    /// The standard library's classes count as alike although only the common ones are `expect`. So code that may get
    /// one of them asks here, and not for the flag.
    pub fn is_expect(&self, class: &Class) -> bool {
        let is_expect = class.flags.contains(Flags::EXPECT);
        if is_expect && matches!(class.origin, Origin::Library(_)) {
            self.suspect(Siblings::ALL);
        }
        is_expect
    }

    /// [`View::reads_metadata`], for code whose outcome depends on it.
    pub fn reads_metadata(&self) -> bool {
        self.suspect(Siblings::ALL);
        self.view.reads_metadata
    }

    /// Likewise for [`View::platform`].
    pub fn platform(&self) -> Option<Platform> {
        self.suspect(Siblings::ALL);
        self.view.platform
    }
}
