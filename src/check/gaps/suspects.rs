//! What a missing library may declare. Its other half is usually there, and stands for it: a klib declares nothing that
//! the platform's artifact lacks, and code that uses the artifact's common part finds it in the klib.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::check::Checker;
use crate::check::counterparts::{has_common_half, platform_halves};
use crate::check::libraries::{is_damaged, is_standard, libraries_of};
use crate::compare::{Declared, for_each_class};
use crate::decl::{Callable, Class, Flags, Origin};
use crate::name::ClassId;
use crate::project::Platform;
use crate::types::{Contents, Gap, Type};
use crate::view::{Compilation, LibraryId, Lookup, ViewId, common_packages};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Suspects {
    /// Those whose other half may be what is missing.
    libraries: BTreeSet<LibraryId>,
    /// The platform's standard library, if a klib of it may be missing. The most common one is there, so this bears on
    /// the names that differ between the views, and not on every type.
    standard: Option<LibraryId>,
    /// A jar may be missing, which would show Java classes to shared code.
    includes_java: bool,
    /// The platform halves that a missing klib is named after. It may have an `expect` for their Java classes too.
    namesakes: BTreeSet<LibraryId>,
    /// Both halves may be missing, so that nothing stands for the library.
    pub is_blind: bool,
}

/// One thing that a compilation lacks.
struct Missing<'m> {
    name: Option<&'m str>,
    in_shared_code: bool,
    on_platform: bool,
    may_be_jar: bool,
}

/// The libraries that a compilation has.
struct Present {
    common: Vec<LibraryId>,
    platform: Vec<LibraryId>,
    /// Those of each kind that have no other half.
    lone_common: Vec<LibraryId>,
    lone_platform: Vec<LibraryId>,
}

impl Checker {
    pub(in crate::check) fn suspects(&self, compilation: &Compilation) -> Suspects {
        let (layout, leaf) = (self.layout(), compilation.fragments[0].today);
        let views = self.views_read_by(compilation);
        let (present, is_jvm) = (self.present(compilation, &views), layout[leaf].platform == Some(Platform::Jvm));
        let mut suspects = Suspects::default();
        let damaged = present.common.iter().chain(&present.platform).unique().filter(|id| is_damaged(&layout[**id]));
        let mut missing = Vec::new();
        for id in damaged {
            suspects.libraries.insert(*id);
            let (name, in_shared_code) = (&layout[*id].label, present.common.contains(id));
            let (on_platform, may_be_jar) = (present.platform.contains(id), !name.ends_with(".klib"));
            missing.push(Missing { name: Some(name), in_shared_code, on_platform, may_be_jar });
        }
        for name in self.missing_dependencies(compilation).map(|gap| named_library(&gap.reason)) {
            // A gap does not say which half it is about, but the platform's leaves its klib alone.
            let has_klib = name.is_some_and(|name| !self.closest(name, &present.lone_common).is_empty());
            missing.push(Missing { name, in_shared_code: !has_klib, on_platform: true, may_be_jar: true });
        }
        for Missing { name, in_shared_code, on_platform, may_be_jar } in &missing {
            let closest = |among| name.map(|name| self.closest(name, among)).unwrap_or_default();
            suspects.includes_java |= *may_be_jar && is_jvm && *in_shared_code;
            if *on_platform {
                suspects.libraries.extend(closest(&present.common).iter().chain(&present.lone_common));
            }
            if *in_shared_code {
                let mut halves = closest(&present.platform);
                suspects.namesakes.extend(&halves);
                if halves.is_empty() && !on_platform {
                    // The common part of the JVM's standard library is one klib, without which nothing is checked.
                    halves.extend(present.platform.iter().filter(|id| !(is_jvm && is_standard(&layout[**id]))));
                    suspects.is_blind = true;
                }
                suspects.libraries.extend(halves.iter().chain(&present.lone_platform));
            }
        }
        suspects.is_blind |= missing.iter().any(|it| it.in_shared_code) && missing.iter().any(|it| it.on_platform);
        let standard = suspects.libraries.extract_if(.., |id| is_standard(&layout[*id])).collect_vec();
        suspects.standard = standard.into_iter().find(|id| libraries_of(&layout[leaf]).contains(id));
        suspects
    }

    fn present(&self, compilation: &Compilation, views: &[ViewId]) -> Present {
        let (db, layout, leaf) = (&self.db, self.layout(), compilation.fragments[0].today);
        let libraries = |reads_metadata| {
            let views = views.iter().map(|view| &layout[*view]).filter(|it| it.reads_metadata == reads_metadata);
            let listed = views.flat_map(|view| libraries_of(view).filter(|id| !view.java_only.contains(id)));
            listed.unique().collect_vec()
        };
        let shared = || compilation.fragments.iter().map(|it| it.separate).filter(|it| layout[*it].reads_metadata);
        let is_lone = |id: &LibraryId| platform_halves(db, *id, leaf).as_ref().is_some_and(Vec::is_empty);
        let has_no_klib = |id: &LibraryId| !shared().all(|view| has_common_half(db, *id, view, leaf));
        Present {
            common: libraries(true),
            platform: libraries(false),
            lone_common: shared().flat_map(|view| libraries_of(&layout[view])).unique().filter(is_lone).collect(),
            lone_platform: libraries_of(&layout[leaf]).filter(has_no_klib).collect(),
        }
    }

    /// The whole libraries whose names differ from this one only by the fewest last words, as `okio-jvm` does from `okio`.
    fn closest(&self, name: &str, among: &[LibraryId]) -> Vec<LibraryId> {
        let own = words(name);
        let distance = |id: &LibraryId| {
            let other = words(&self.layout()[*id].label);
            let is_related =
                own.iter().zip(&other).all(|(own, other)| own == other) && !is_damaged(&self.layout()[*id]);
            (is_related && !own.is_empty() && !other.is_empty()).then(|| (*id, own.len().abs_diff(other.len())))
        };
        let closest = among.iter().filter_map(distance).min_set_by_key(|(_, distance)| *distance);
        closest.into_iter().map(|(id, _)| id).collect()
    }
}

/// Of a file name or coordinates, without the group, the version and all after it.
fn words(name: &str) -> Vec<&str> {
    let artifact = name.split(':').nth(1).unwrap_or_else(|| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    artifact.split('-').take_while(|word| !word.starts_with(|first: char| first.is_ascii_digit())).collect()
}

/// The first coordinates or artifact in what a build tool has said.
pub fn named_library(reason: &str) -> Option<&str> {
    let words = reason.split(|letter: char| !letter.is_alphanumeric() && !"-_.:+".contains(letter));
    let is_library = |word: &&str| {
        word.split(':').filter(|part| !part.is_empty()).count() >= 3 && !word.starts_with(':')
            || [".jar", ".klib", ".aar"].iter().any(|suffix| word.ends_with(suffix))
    };
    words.map(|word| word.trim_end_matches(['.', ':'])).find(is_library)
}

impl Suspects {
    pub fn has(&self, library: LibraryId) -> bool {
        self.libraries.contains(&library) || self.standard == Some(library)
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

    /// Whether what is missing can be the class or one of its supertypes, in this view or in the other.
    pub fn reach_class(&self, lookup: &Lookup<'_>, id: ClassId) -> bool {
        if id.is_local() {
            return false;
        }
        let Some(info) = lookup.actual_class(id) else { return lookup.alias(id).is_some() || lookup.is_missing(id) };
        let ancestors = info.shape.ancestors.iter().filter_map(|(ancestor, _)| lookup.header(*ancestor));
        info.shape.is_incomplete
            || lookup.alias(id).is_some_and(|alias| self.declare(alias.origin))
            || self.declare_class(lookup, &info.class)
            || ancestors.filter(|it| !it.flags.contains(Flags::JAVA)).any(|it| self.declare(it.origin))
    }

    pub fn reach_type(&self, lookup: &Lookup<'_>, ty: Type) -> bool {
        let mut is_reached = ty.contains(Contents::UNKNOWN) && !ty.gap().is_some_and(follows_error);
        for_each_class(ty, &mut |class| is_reached = is_reached || self.reach_class(lookup, class));
        is_reached
    }

    /// Whether the platform's half may give this type members that the common half does not show.
    pub fn may_add_members(&self, lookup: &Lookup<'_>, ty: Type) -> bool {
        let is_expected =
            |id| lookup.header(id).is_some_and(|it| it.flags.contains(Flags::EXPECT) && self.declare(it.origin));
        let info = ty.class_id().filter(|id| !id.is_local()).and_then(|id| lookup.class(id));
        info.is_some_and(|it| is_expected(it.class.id) || it.shape.ancestors.iter().any(|(id, _)| is_expected(*id)))
    }

    pub fn reach_callable(&self, lookup: &Lookup<'_>, callable: &Callable) -> bool {
        callable.owner.map_or_else(|| self.declare(callable.origin), |owner| self.reach_class(lookup, owner))
            || callable.inputs().any(|ty| ty.contains(Contents::UNKNOWN) || self.reach_type(lookup, ty))
    }

    pub fn reach(&self, lookup: &Lookup<'_>, declared: &Declared) -> bool {
        let is_standard = |origin| self.standard.is_some_and(|id| origin == Origin::Library(id.0));
        match declared {
            _ if is_standard(declared.origin()) => true,
            Declared::Alias(alias) if lookup.actual_class(alias.id).is_some_and(|it| is_standard(it.class.origin)) => {
                true
            }
            Declared::Callable(callable) => self.reach_callable(lookup, callable),
            Declared::Class(class) => self.reach_class(lookup, class.id),
            Declared::Alias(alias) => self.reach_class(lookup, alias.id),
        }
    }

    /// The same for one of several overloads, of which only the place counts.
    pub fn offer(&self, callable: &Callable) -> bool {
        matches!(callable.origin, Origin::Library(id) if self.has(LibraryId(id)))
            && !callable.flags.contains(Flags::JAVA)
    }
}

/// Such a gap is judged where its error is.
pub fn follows_error(gap: Gap) -> bool {
    matches!(gap, Gap::Error | Gap::Undeclared)
}

#[cfg(test)]
mod tests {
    use super::{named_library, words};

    #[test]
    fn a_library_is_known_by_its_file_or_its_coordinates() {
        for (reason, name) in [
            ("Could not resolve io.ktor:ktor-io:3.6.1.\nRequired by: project :a:b:c", Some("io.ktor:ktor-io:3.6.1")),
            ("Could not download ktor-io-3.6.1.klib (io.ktor:ktor-io:3.6.1)", Some("ktor-io-3.6.1.klib")),
            ("no compilation of `:a:b:c` produces its variant `jsApiElements`", None),
        ] {
            assert_eq!(named_library(reason), name);
            assert!(name.is_none_or(|name| words(name) == ["ktor", "io"]));
        }
    }
}
