//! The standard library and the JDK answer alike in every view that has the same ones, so each question about them is
//! answered once, in a view of their own. It is only for speed, and K2 has no counterpart.

use rustc_hash::FxHashSet;

use super::{ClassKey, Lookup, ViewId};
use crate::library::Library;
use crate::name::{ClassId, Name};

#[derive(Clone)]
pub struct Standard {
    /// It has only the libraries that declare something in a package that is imported by default.
    pub view: ViewId,
    /// The standard packages of other libraries, such as `kotlin.test`.
    pub other_packages: FxHashSet<&'static str>,
}

/// The compiler allows no other code in these.
pub fn is_standard_package(package: &str) -> bool {
    package.strip_prefix("kotlin").is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        || package.starts_with("java.")
}

impl Library {
    pub fn is_standard(&self) -> bool {
        self.has_package(crate::name!("kotlin.ranges"))
    }

    pub(super) fn standard_packages(&self) -> impl Iterator<Item = &'static str> {
        self.filled_packages().filter(|package| is_standard_package(package))
    }
}

impl<'a> Lookup<'a> {
    /// The class in the view of the standard libraries, if it is one of theirs.
    pub fn standard_key(&self, id: ClassId) -> Option<ClassKey<'a>> {
        self.key(id).filter(|key| key.view(self.db) != self.id)
    }

    /// The view that answers for what the package declares.
    pub(super) fn home(&self, package: &str) -> ViewId {
        let standard = self.view.standard.as_ref().filter(|it| {
            is_standard_package(package) && !it.other_packages.contains(package) && !self.table().has_standard_sources
        });
        standard.map_or(self.id, |it| it.view)
    }

    /// The same for a question about several packages.
    pub(super) fn common_home(&self, mut packages: impl Iterator<Item = Name>) -> ViewId {
        let standard = self.view.standard.as_ref().map(|it| it.view);
        standard.filter(|view| packages.all(|package| self.home(&package) == *view)).unwrap_or(self.id)
    }
}
