//! The top-level callables of a package, with each `expect` paired to its `actual`, and how calls are linked to them.
//! The first follows `FirPackageMemberScope`. Linking follows `FirCommonDeclarationsMappingSymbolProvider`: a common
//! callable is replaced by the platform's first one with its signature.

use std::sync::Arc;

use itertools::Itertools;

use super::index::set_index;
use super::likeness::Likeness;
use super::offers::Offer;
use super::overrides::{is_equivalent, with_defaults_of};
use super::{Answer, Db, FileId, Lookup, Member, Provider, Siblings, SourceDecl, ViewId};
use crate::decl::{Callable, Flags, Visibility};
use crate::name::{ClassId, Name};
use crate::project::Platform;

#[salsa::tracked]
fn package_callables(db: &dyn Db, view: ViewId, package: Name, name: Name) -> Answer<Box<[Member]>> {
    let lookup = Lookup::new(db, view);
    let Answer { value, differs } = lookup.answer(|| collect_callables(&lookup, package, name));
    let elsewhere: Siblings = lookup.offers_of_callable(package, name).map(|offer| offer.differs).collect();
    let confirmed = lookup.confirm(Answer { value, differs: elsewhere }, |own, sibling| {
        let sibling = Lookup::new(db, sibling);
        Likeness { own: &lookup, sibling: &sibling }.callees(own, sibling.package_callables(package, name))
    });
    Answer { differs: confirmed.differs | (differs - elsewhere), ..confirmed }
}

fn collect_callables(lookup: &Lookup<'_>, package: Name, name: Name) -> Box<[Member]> {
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
    if found.len() > MANY_NAMESAKES {
        found.sort_by_key(|callable| private_file(callable));
    }
    found.into_iter().map(Member::from).collect()
}

/// Beyond this, the private callables come last and by their files, so that a file need not look at them all.
const MANY_NAMESAKES: usize = 32;

fn private_file(callable: &Callable) -> Option<FileId> {
    SourceDecl::of(callable.origin).filter(|_| callable.visibility == Visibility::Private).map(|source| source.file)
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

#[salsa::tracked(returns(copy))]
fn has_twins(db: &dyn Db, view: ViewId, package: Name, name: Name) -> bool {
    link_order(db, view, package, name).iter().array_combinations().any(|[one, other]| is_equivalent(one, other))
}

impl<'a> Lookup<'a> {
    pub fn package_callables(&self, package: Name, name: Name) -> &'a [Member] {
        if !self.is_callable_offered(package, name) {
            return &[];
        }
        self.take(package_callables(self.db, self.home(&package), package, name)).as_ref()
    }

    /// The same for one file. Of what is private to others, it keeps enough to report an invisible one.
    pub(super) fn package_callables_for(&'a self, file: FileId, package: Name, name: Name) -> &'a [Member] {
        let all = self.package_callables(package, name);
        let before = |end: Option<FileId>| all.partition_point(|it| private_file(&it.callable) <= end);
        if all.len() <= MANY_NAMESAKES || all.len() <= before(None) + MANY_NAMESAKES {
            return all;
        }
        let (kept, own) =
            (before(None) + MANY_NAMESAKES, before(file.0.checked_sub(1).map(FileId))..before(Some(file)));
        self.keep_all([&all[..kept], &all[own.start.max(kept)..own.end.max(kept)]].concat())
    }

    /// The declarations of this platform view that a top-level callable of a dependency can be linked to. The first wins.
    pub fn link_targets(&self, callable: &Arc<Callable>) -> Vec<&'a Arc<Callable>> {
        let candidates = link_order(self.db, self.home(&callable.package), callable.package, callable.name);
        if candidates.len() < 2 {
            return candidates.iter().collect();
        }
        let actual = callable.map_types(|ty| self.expand(ty));
        candidates.iter().filter(|candidate| is_equivalent(candidate, &actual)).collect()
    }

    /// Whether [`Self::link_targets`] can give several for a callable of this name.
    pub fn may_have_twins(&self, package: Name, name: Name) -> bool {
        has_twins(self.db, self.home(&package), package, name)
    }

    /// Hidden callables count too.
    pub fn declares_callable(&self, package: Name, name: Name) -> bool {
        self.is_offered(self.offers_of_callable(package, name))
    }

    /// Here or in a sibling.
    pub(super) fn is_callable_offered(&self, package: Name, name: Name) -> bool {
        self.offers_of_callable(package, name).next().is_some()
    }

    fn offers_of_callable(&self, package: Name, name: Name) -> impl Iterator<Item = &'a Offer> {
        self.offers(package).filter(move |offer| match offer.provider {
            Provider::Sources { files, .. } => set_index(self.db, files).callables.contains_key(&(package, name)),
            library => self.importable(library, package).is_some_and(|it| it.has_callable(package, name)),
        })
    }

    /// The class or alias at the top of a package. A miss, which is the rule, interns nothing.
    pub fn package_classifier(&self, package: Name, name: Name) -> Option<ClassId> {
        let mut offers = self.offers(package).filter(|offer| match offer.provider {
            Provider::Sources { files, .. } => set_index(self.db, files).top_level.contains(&(package, name)),
            library => self.importable(library, package).is_some_and(|it| it.may_have_classifier(package, name)),
        });
        let is_built_in = || package.starts_with("kotlin") && (name.contains("Function") || name == "Cloneable");
        let first = offers.next();
        let id =
            (first.is_some() || is_built_in()).then(|| ClassId::new(&package, &name)).filter(|id| self.exists(*id));
        // A library has classes that cannot be imported from it.
        id.filter(|_| first.is_some_and(|offer| offer.is_own) || is_built_in())
    }

    fn provided(&self, provider: Provider, package: Name, name: Name) -> Vec<Arc<Callable>> {
        match provider {
            Provider::Sources { files, view, .. } => {
                let Some(decls) = set_index(self.db, files).callables.get(&(package, name)) else { return Vec::new() };
                let (view, decls) = (self.declaring(view), decls.iter());
                decls
                    .filter_map(|(file, decl)| self.signature(SourceDecl { view, file: *file, decl: *decl }))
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
