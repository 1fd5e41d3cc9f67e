//! Moves a file of a shared source set that only one target compiles to that target's own. There it sees the platform's
//! libraries, with the flag as without.

use itertools::Itertools;

use super::site::pairings;
use super::{Fix, Site};
use crate::decl::{Flags, Modality};
use crate::finding::Repair;
use crate::resolve::Fact;
use crate::syntax::ast::{DeclId, DeclKind, Modifiers, Span};
use crate::view::source::class_id_of;
use crate::view::{Layout, Lookup, SourceDecl};

pub fn destination(site: Site<'_>) -> Option<Fix> {
    let (source, leaf) = (site.source(), site.pairing.leaf.set);
    pairings(Layout::of(site.db), site.set()).exactly_one().ok()?;
    if !site.is_shared() || source.ast.decls.iter().any(|decl| decl.modifiers.contains(Modifiers::EXPECT)) {
        return None;
    }
    let (targets, platform) = (site.targets(), site.platform());
    let sites = targets[0].today.sites_in(Span { start: 0, end: source.text.len() as u32 });
    // A sealed class and its subclasses have to be in one source set.
    let is_sealed_elsewhere = |id| {
        let is_here =
            |id| platform.header(id).and_then(|it| SourceDecl::of(it.origin)).is_some_and(|it| it.file == site.file);
        let family = [id].into_iter().chain(platform.sealed_subclasses(id).iter().copied());
        platform.header(id).is_some_and(|class| class.modality == Modality::Sealed) && !family.into_iter().all(is_here)
    };
    let classes = source.ast.decls.iter().zip(0..).filter(|(decl, _)| matches!(decl.kind, DeclKind::Class(_)));
    let classes = classes.filter_map(|(_, index)| platform.header(class_id_of(source.ast, site.file, DeclId(index))));
    let mut related =
        classes.flat_map(|class| class.supertypes.iter().filter_map(|ty| ty.class_id()).chain([class.id]));
    if sites.iter().any(|it| lacks_actual(&platform, &it.fact)) || related.any(is_sealed_elsewhere) {
        return None;
    }
    let path = format!("{}/{}", source.folder_in(leaf)?, source.name());
    let repair = Repair::Move { set: platform.layout[leaf].name.clone() };
    let names = source.ast.top_level.iter().map(|id| source.ast.decl(*id).name.name).collect();
    Some(Fix { names, moves: Some((source.path.to_owned(), path)), ..Fix::new(repair) })
}

/// An optional annotation that the target lacks may be written only in shared code.
pub fn lacks_actual(platform: &Lookup<'_>, fact: &Fact) -> bool {
    matches!(fact, Fact::Class(id) if platform.header(*id).is_some_and(|class| class.flags.contains(Flags::EXPECT)))
}
