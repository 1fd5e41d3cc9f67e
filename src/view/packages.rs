//! The top-level callables of a package, with each `expect` paired to its `actual`, and how calls are linked to them.
//! The first follows `FirPackageMemberScope`. Linking follows `FirCommonDeclarationsMappingSymbolProvider`: a common
//! callable is replaced by the platform's first one with its signature.

use std::sync::Arc;

use super::index::set_index;
use super::overrides::{is_equivalent, with_defaults_of};
use super::{Db, Lookup, Member, Provider, ViewId, source};
use crate::decl::{Callable, Flags};
use crate::name::{ClassId, Name};
use crate::project::Platform;

#[salsa::tracked]
fn package_callables(db: &dyn Db, view: ViewId, package: Name, name: Name) -> Vec<Member> {
    let lookup = Lookup::new(db, view);
    let mut found: Vec<Arc<Callable>> = Vec::new();
    for provider in lookup.providers(package) {
        let earlier = found.len();
        for callable in lookup.provided(provider, package, name) {
            let is_expect = callable.flags.contains(Flags::EXPECT);
            let rivals = if is_expect { &mut found[..earlier] } else { &mut [] };
            match rivals.iter_mut().find(|actual| is_equivalent(actual, &callable)) {
                Some(actual) => *actual = with_defaults_of(actual, &callable).map_or_else(|| actual.clone(), Arc::new),
                None => found.push(callable),
            }
        }
    }
    found.retain(|callable| !lookup.view.is_hidden(&callable.annotations));
    found.into_iter().map(Member::from).collect()
}

/// The callables of the dependencies, hidden ones included, in the order in which linking meets them.
#[salsa::tracked]
fn link_order(db: &dyn Db, view: ViewId, package: Name, name: Name) -> Vec<Arc<Callable>> {
    let lookup = Lookup::new(db, view);
    let module = |provider: &Provider| match provider {
        Provider::Sources { view, .. } => lookup.layout[*view].own_sets.last().copied(),
        Provider::Library(_) => None,
    };
    let mut order = Vec::new();
    let is_own =
        |provider: &Provider| matches!(provider, Provider::Sources { set, .. } if lookup.view.own_sets.contains(set));
    let dependencies: Vec<Provider> = lookup.providers(package).filter(|provider| !is_own(provider)).collect();
    // All the fragments of a dependency end up in one artifact.
    for artifact in dependencies.chunk_by(|left, right| module(left).is_some() && module(left) == module(right)) {
        let mut callables: Vec<_> =
            artifact.iter().rev().flat_map(|provider| lookup.provided(*provider, package, name)).collect();
        callables.retain(|callable| !callable.flags.contains(Flags::EXPECT));
        if lookup.view.platform == Some(Platform::Jvm) {
            callables.sort_by_key(|callable| callable.file_class);
        }
        order.extend(callables);
    }
    order
}

impl<'a> Lookup<'a> {
    pub fn package_callables(&self, package: Name, name: Name) -> &'a [Member] {
        if self.declares_callable(package, name) { package_callables(self.db, self.id, package, name) } else { &[] }
    }

    /// The declarations of this platform view that a top-level callable of a dependency can be linked to. The first wins.
    pub fn link_targets(&self, callable: &Arc<Callable>) -> Vec<&'a Arc<Callable>> {
        let candidates = link_order(self.db, self.id, callable.package, callable.name);
        if candidates.len() < 2 {
            return candidates.iter().collect();
        }
        let actual = callable.map_types(|ty| self.expand(ty));
        candidates.iter().filter(|candidate| is_equivalent(candidate, &actual)).collect()
    }

    /// Hidden callables count too.
    pub fn declares_callable(&self, package: Name, name: Name) -> bool {
        self.indexes(package).any(|index| index.callables.contains_key(&(package, name)))
            || self.libraries(package).any(|library| library.has_callable(package, name))
    }

    /// The class or alias at the top of a package. A miss, which is the rule, interns nothing.
    pub fn package_classifier(&self, package: Name, name: Name) -> Option<ClassId> {
        let may_exist = self.indexes(package).any(|index| index.top_level.contains(&(package, name)))
            || self.libraries(package).any(|library| library.may_have_classifier(package, name))
            || (package.starts_with("kotlin") && (name.contains("Function") || name == "Cloneable"));
        may_exist.then(|| ClassId::new(&package, &name)).filter(|id| self.exists(*id))
    }

    fn provided(&self, provider: Provider, package: Name, name: Name) -> Vec<Arc<Callable>> {
        match provider {
            Provider::Sources { files, view, .. } => {
                let decls = set_index(self.db, files).callables.get(&(package, name)).into_iter().flatten();
                decls
                    .filter_map(|(file, decl)| source::signature(self.db, view, *file, *decl))
                    .map(|own| self.adopt(own))
                    .collect()
            }
            Provider::Library(id) if self.view.java_only.contains(&id) => Vec::new(),
            Provider::Library(id) => {
                let libraries = self.layout[id].content.iter().filter(|library| library.has_package(package));
                libraries.flat_map(|library| library.callables(package, name)).map(|own| self.adopt(own)).collect()
            }
        }
    }
}
