//! Whether a name can mean different members in two views, on a receiver of which nothing is known. The compiler has no
//! counterpart.

use super::index::set_index;
use super::overrides::same_signature;
use super::{Db, Lookup, Member, Provider, ViewId};
use crate::decl::Flags;
use crate::name::{ClassId, Name};
use crate::types::Substitution;

/// Every other class of a dependency has the same members in both views, but for those that it inherits from these.
#[salsa::tracked]
pub fn expect_classes(db: &dyn Db, view: ViewId, _: ()) -> Vec<ClassId> {
    let lookup = Lookup::new(db, view);
    let declared = |provider: &Provider| -> Vec<ClassId> {
        match *provider {
            Provider::Sources { set, .. } if lookup.view.own_sets.contains(&set) => Vec::new(),
            Provider::Sources { files, .. } => set_index(db, files).classifiers.keys().copied().collect(),
            Provider::Library(id) => lookup.layout[id].content.iter().flat_map(|it| it.stored_classes()).collect(),
        }
    };
    let is_expect = |id: &ClassId| lookup.header(*id).is_some_and(|class| class.flags.contains(Flags::EXPECT));
    lookup.view.providers.iter().flat_map(declared).filter(is_expect).collect()
}

/// Whether some class has other members or nested classes of this name in `platform` than in `common`.
#[salsa::tracked(returns(copy))]
pub fn members_differ(db: &dyn Db, platform: ViewId, common: ViewId, name: Name) -> bool {
    let classes = expect_classes(db, common, ());
    let (platform, common) = (Lookup::new(db, platform), Lookup::new(db, common));
    classes.iter().any(|class| {
        let Some(actual) = platform.actual_class(*class).map(|info| info.class.id) else { return false };
        let (old, new) = (platform.members(actual, name), common.members(*class, name));
        let has_actual = |member: &Member| {
            let expected = member.callable.map_types(|ty| platform.expand(member.bindings.apply(ty)));
            old.iter().any(|it| same_signature(&it.callable, &it.bindings, &expected, &Substitution::default()))
        };
        old.len() != new.len()
            || !new.iter().all(has_actual)
            || nests(&platform, actual, name) != nests(&common, *class, name)
    })
}

/// The lists come first, since asking interns a name for ever, and each typo in an editor would ask every class.
fn nests(lookup: &Lookup<'_>, class: ClassId, name: Name) -> bool {
    let ancestors = lookup.actual_class(class).into_iter().flat_map(|info| &info.shape.ancestors);
    ancestors.filter_map(|(id, _)| lookup.header(*id)).any(|it| it.nested.contains(&name) || it.companion == Some(name))
        && lookup.nested_classifier(class, name).is_some()
}
