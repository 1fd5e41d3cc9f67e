//! What shared code has, with the flag, of a platform's library or declaration. A model need not say which klib and which
//! artifact are the two halves of one library, so that is told from what they declare.

use itertools::Itertools;

use super::imports::classifier;
use super::libraries::{is_standard, libraries_of};
use crate::compare::Declared;
use crate::identity::Identity;
use crate::library::Library;
use crate::name::Name;
use crate::view::{Db, Layout, LibraryId, Lookup, ViewId};

const SAMPLED_NAMES: usize = 16;

/// The libraries of a platform's view that have what `common` declares. It is `None` if that declares nothing.
#[salsa::tracked]
pub fn platform_halves(db: &dyn Db, common: LibraryId, platform: ViewId) -> Option<Vec<LibraryId>> {
    find_platform_halves(Layout::of(db), common, platform)
}

/// The same before there is a database.
pub fn find_platform_halves(layout: &Layout, common: LibraryId, platform: ViewId) -> Option<Vec<LibraryId>> {
    let (entry, libraries) = (&layout[common], || libraries_of(&layout[platform]));
    // Commonized platform libraries are many and large, and have the names of their originals.
    let is_plainly_same =
        |id: &LibraryId| layout[*id].label == entry.label || (is_standard(entry) && is_standard(&layout[*id]));
    let same = libraries().filter(is_plainly_same).collect_vec();
    if !same.is_empty() {
        return Some(same);
    }
    let (package, names) = sample(entry.content.as_ref().ok()?)?;
    let has_most = |library: &Library| {
        let has = |name: &&Name| library.has_callable(package, **name) || library.may_have_classifier(package, **name);
        names.iter().filter(has).count() * 2 > names.len()
    };
    Some(libraries().filter(|id| layout[*id].content.as_ref().is_ok_and(has_most)).collect())
}

/// Whether shared code has any part of this library of the platform.
pub fn has_common_half(db: &dyn Db, library: LibraryId, common: ViewId, platform: ViewId) -> bool {
    let mut libraries = libraries_of(&Layout::of(db)[common]);
    libraries.any(|own| platform_halves(db, own, platform).iter().flatten().contains(&library))
}

/// The declaration as the view with the flag has it.
pub fn common_form<'a>(separate: &'a Lookup<'a>, identity: Identity<'_, '_>, declared: &Declared) -> Option<Declared> {
    let own = match declared {
        Declared::Class(class) => return classifier(separate, class.id),
        Declared::Alias(alias) => return classifier(separate, alias.id),
        Declared::Callable(own) => own,
    };
    let namesakes = match own.owner {
        Some(owner) => separate.members(owner, own.name),
        None => separate.package_callables(own.package, own.name),
    };
    let same = namesakes.iter().find(|member| identity.same_signature(own, &member.callable))?;
    Some(Declared::Callable(same.callable.clone()))
}

fn sample(library: &Library) -> Option<(Name, Vec<Name>)> {
    let mut packages = library.packages().sorted().map(|package| (package, library.top_level_names(package)));
    let (package, names) = packages.find(|(_, names)| !names.is_empty())?;
    Some((package, names.into_iter().sorted().dedup().take(SAMPLED_NAMES).collect()))
}
