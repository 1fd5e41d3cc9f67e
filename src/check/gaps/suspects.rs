//! What a missing library may declare.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::control::Substitutes;
use super::names::{is_domain, is_published, vendor};
use crate::compare::{Declared, for_each_class};
use crate::decl::{Callable, Class, Flags, Origin};
use crate::library::Library;
use crate::name::{ClassId, Name};
use crate::types::{Contents, Gap, Type};
use crate::view::{LibraryId, Lookup, common_packages};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Suspects {
    /// Those whose other half may be what is missing.
    pub(super) libraries: BTreeSet<LibraryId>,
    /// The platform's standard library, if a klib of it may be missing. The most common one is there, so this bears on
    /// the names that differ between the views, and not on every type.
    pub(super) standard: Option<LibraryId>,
    /// A jar may be missing, which would show Java classes to shared code.
    pub(super) includes_java: bool,
    /// The platform halves that a missing klib is named after. It may have an `expect` for their Java classes too.
    pub(super) namesakes: BTreeSet<LibraryId>,
    /// The other libraries of shared code.
    pub(super) others: BTreeSet<LibraryId>,
    /// A platform's artifact is missing, which may declare more than its common half shows.
    pub(super) lacks_platform: bool,
    /// No common half shows even its packages.
    pub(super) lacks_stranger: bool,
    pub(super) substitutes: Substitutes,
    /// Present if both halves of a library may be missing, so that nothing stands for it.
    pub(super) blindness: Option<Blindness>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Blindness {
    /// Those of such libraries' names.
    words: BTreeSet<String>,
    has_nameless: bool,
}

impl Blindness {
    pub fn add(&mut self, name: Option<&str>) {
        self.has_nameless |= !name.is_some_and(is_published);
        self.words.extend(name.into_iter().flat_map(|name| name.split(['-', '.', ':'])).map(str::to_owned));
    }

    /// Whether such a library is named like this package.
    pub fn is_named_like(&self, package: Name) -> bool {
        let mut words = package.split('.').skip(usize::from(package.split('.').next().is_some_and(is_domain)));
        self.has_nameless || words.any(|word| self.words.contains(word))
    }
}

impl Suspects {
    pub fn has(&self, library: LibraryId) -> bool {
        self.libraries.contains(&library) || self.standard == Some(library)
    }

    /// Whether all that is missing has a half that can be substituted for it, or needs none.
    pub fn are_known(&self) -> bool {
        self.blindness.is_none() && self.standard.is_none() && !self.includes_java
    }

    fn declare(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Library(id) if self.libraries.contains(&LibraryId(id)))
    }

    /// A Java class that the standard library has an alias for reaches shared code by that alias.
    fn declare_class(&self, lookup: &Lookup<'_>, class: &Class) -> bool {
        let is_aliased =
            || common_packages().any(|it| lookup.package_classifier(it, class.id.relative().into()).is_some());
        let includes_java = self.includes_java
            || matches!(class.origin, Origin::Library(id) if self.namesakes.contains(&LibraryId(id)));
        self.declare(class.origin) && (!class.flags.contains(Flags::JAVA) || (includes_java && !is_aliased()))
    }

    /// Whether the view would read a platform's artifact that is missing.
    pub fn lacks_platform_in(&self, lookup: &Lookup<'_>) -> bool {
        self.lacks_platform && (!lookup.view.reads_metadata || lookup.view.jdk.is_some() || self.includes_java)
    }

    /// Whether a class that the view does not have may be the missing library's.
    pub fn may_have(&self, lookup: &Lookup<'_>, id: ClassId) -> bool {
        let contents =
            |ids: &'_ BTreeSet<LibraryId>| ids.iter().flat_map(|id| &lookup.layout[*id].content).collect_vec();
        let has = |library: &&Library| library.classifier(id).is_some();
        let is_near = |library: &&Library| library.has_package(vendor(id.package()).into());
        let halves = contents(&self.libraries);
        self.blindness.is_some()
            || halves.iter().any(has)
            || self.standard.is_some_and(|id| lookup.layout[id].content.iter().any(|it| has(&it)))
            || self.lacks_platform_in(lookup)
                && (self.lacks_stranger || halves.iter().any(is_near))
                && !contents(&self.others).iter().any(has)
    }

    /// Whether what is missing can be the class or one of its supertypes, in this view or in the other.
    pub fn reach_class(&self, lookup: &Lookup<'_>, id: ClassId) -> bool {
        if id.is_local() {
            return false;
        }
        let is_lost = |ty: Type| ty.class_id().is_none_or(|id| lookup.is_missing(id) && self.may_have(lookup, id));
        let alias = lookup.alias(id);
        if alias.is_some_and(|alias| self.declare(alias.origin)) {
            return true;
        }
        let Some(info) = lookup.actual_class(id) else {
            return is_lost(alias.map_or(Type::simple(id), |alias| lookup.expand(alias.expanded)));
        };
        let ancestors = || info.shape.ancestors.iter().filter_map(|(ancestor, _)| lookup.class(*ancestor));
        info.shape.is_incomplete && ancestors().flat_map(|it| &it.supertypes).any(|ty| is_lost(*ty))
            || self.declare_class(lookup, &info.class)
            || ancestors().filter(|it| !it.class.flags.contains(Flags::JAVA)).any(|it| self.declare(it.class.origin))
    }

    /// Whether it has a class that what is missing can reach.
    pub fn occur_in_type(&self, lookup: &Lookup<'_>, ty: Type) -> bool {
        let mut occur = false;
        for_each_class(ty, &mut |class| occur = occur || self.reach_class(lookup, class));
        occur
    }

    /// The same, or it has a part that is not known, whatever the reason.
    pub fn reach_type(&self, lookup: &Lookup<'_>, ty: Type) -> bool {
        is_unexplained(ty) || self.occur_in_type(lookup, ty)
    }

    /// Whether the platform's half may give this type members that the common half does not show.
    pub fn may_add_members(&self, lookup: &Lookup<'_>, ty: Type) -> bool {
        let is_expected =
            |id| lookup.header(id).is_some_and(|it| it.flags.contains(Flags::EXPECT) && self.declare(it.origin));
        let info = ty.class_id().filter(|id| !id.is_local()).and_then(|id| lookup.class(id));
        info.is_some_and(|it| is_expected(it.class.id) || it.shape.ancestors.iter().any(|(id, _)| is_expected(*id)))
    }

    pub fn occur_in_callable(&self, lookup: &Lookup<'_>, callable: &Callable) -> bool {
        callable.owner.map_or_else(|| self.declare(callable.origin), |owner| self.reach_class(lookup, owner))
            || callable.inputs().any(|ty| self.occur_in_type(lookup, ty))
    }

    pub fn reach_callable(&self, lookup: &Lookup<'_>, callable: &Callable) -> bool {
        takes_unknown(callable) || self.occur_in_callable(lookup, callable)
    }

    pub fn reach(&self, lookup: &Lookup<'_>, declared: &Declared) -> bool {
        self.declare_itself(lookup, declared)
            || match declared {
                Declared::Callable(callable) => self.reach_callable(lookup, callable),
                Declared::Class(class) => self.reach_class(lookup, class.id),
                Declared::Alias(alias) => self.reach_class(lookup, alias.id),
            }
    }

    /// Whether the missing half may have this very declaration, or the class that has it.
    pub fn declare_itself(&self, lookup: &Lookup<'_>, declared: &Declared) -> bool {
        let is_standard = |origin| self.standard.is_some_and(|id| origin == Origin::Library(id.0));
        is_standard(declared.origin())
            || match declared {
                Declared::Callable(own) => {
                    own.owner.map_or(self.declare(own.origin), |it| self.reach_class(lookup, it))
                }
                Declared::Class(class) => {
                    self.declare_class(lookup, class) || class.id.outer().is_some_and(|it| self.reach_class(lookup, it))
                }
                Declared::Alias(alias) => {
                    self.declare(alias.origin)
                        || lookup.actual_class(alias.id).is_some_and(|it| is_standard(it.class.origin))
                }
            }
    }

    /// Whether the missing half may have this one of several overloads.
    pub fn offer(&self, callable: &Callable) -> bool {
        matches!(callable.origin, Origin::Library(id) if self.has(LibraryId(id)))
            && !callable.flags.contains(Flags::JAVA)
    }
}

/// Such a gap is judged where its error is.
pub fn follows_error(gap: Gap) -> bool {
    matches!(gap, Gap::Error | Gap::Undeclared)
}

pub fn is_unexplained(ty: Type) -> bool {
    ty.contains(Contents::UNKNOWN) && !ty.gap().is_some_and(follows_error)
}

pub fn takes_unknown(callable: &Callable) -> bool {
    callable.inputs().any(|ty| ty.contains(Contents::UNKNOWN))
}
