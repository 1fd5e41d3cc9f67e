//! A stack whose clones share their common part, for scopes that closures keep.

use std::rc::Rc;

pub struct List<T>(Option<Rc<(T, List<T>)>>);

impl<T> List<T> {
    pub fn with(&self, item: T) -> Self {
        Self(Some(Rc::new((item, self.clone()))))
    }

    pub fn push(&mut self, item: T) {
        *self = Self(Some(Rc::new((item, std::mem::take(self)))));
    }

    /// The newest item first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.as_deref(), |(_, rest)| rest.0.as_deref()).map(|(item, _)| item)
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(None)
    }
}
