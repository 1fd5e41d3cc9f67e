//! Makes common what the project's own platform code has on every target: a declaration, or a part that its `expect` lacks.

mod classes;
mod completion;
mod forward;
mod header;
mod sharing;

use itertools::Itertools;

pub(super) use self::header::is_literal;
use self::sharing::Sharing;
use super::{Fix, Site};
use crate::compare::{Change, Declared, Subject};
use crate::decl::{ClassKind, Flags};
use crate::name;
use crate::name::ClassId;
use crate::resolve::Fact;
use crate::syntax::ast::{DeclKind, Modifiers, Span};
use crate::syntax::walk::Node;
use crate::view::source::class_id_of;

/// For the declaration that the change names.
pub fn foresee(site: Site<'_>, change: &Change) -> Option<Fix> {
    match &change.subject {
        Subject::Error(Some(declared)) | Subject::Class { old: declared, .. } => share(site, declared),
        Subject::Shift { old, new } => share(site, &Declared::Callable(old.clone()))
            .or_else(|| Sharing::all(site, old.origin).iter().find_map(|sharing| sharing.with_forwarders(old, new))),
        _ => None,
    }
}

/// Also for the declarations around it.
pub fn propose(site: Site<'_>, change: &Change) -> Vec<Fix> {
    let mut fixes = Vec::from_iter(foresee(site, change));
    if !matches!(change.subject, Subject::Error(_) | Subject::Shift { .. }) {
        return fixes;
    }
    let common = site.common();
    let (callees, classes) = involved(site, change.span);
    for callee in callees {
        fixes.extend(share(site, &callee));
        let Declared::Callable(callee) = callee else { continue };
        fixes.extend(Sharing::all(site, callee.origin).iter().find_map(|sharing| sharing.add_modifiers(&callee)));
    }
    // An annotation calls a constructor, which is no site.
    if let Subject::Error(Some(Declared::Class(class))) = &change.subject {
        let platform = site.platform();
        let constructors =
            platform.members(class.id, name!("<init>")).iter().filter(|_| class.kind == ClassKind::Annotation);
        fixes.extend(constructors.filter_map(|it| share(site, &Declared::Callable(it.callable.clone()))));
    }
    for class in classes.into_iter().filter_map(|id| common.header(id)) {
        fixes.extend(Sharing::all(site, class.origin).iter().flat_map(|sharing| sharing.complete(class)));
    }
    fixes.into_iter().unique().collect()
}

fn share(site: Site<'_>, declared: &Declared) -> Option<Fix> {
    Sharing::all(site, declared.origin()).iter().find_map(|sharing| match declared {
        Declared::Callable(callable) => sharing.callable(callable),
        Declared::Class(class) => sharing.class(class.id),
        Declared::Alias(alias) => sharing.alias(alias.id),
    })
}

/// Today's callees and classes at the place and around it, nearest first, and the classes that it has with the flag.
fn involved(site: Site<'_>, place: Span) -> (Vec<Declared>, Vec<ClassId>) {
    let (targets, with_flag, source) = (site.targets(), site.with_flag(), site.source());
    let (today, platform, path) = (targets[0].today, site.platform(), site.around(place));
    let outermost = path.iter().rfind(|node| matches!(node, Node::Decl(id) if !id.is_local()));
    let outermost = outermost.map_or(place, |node| node.span(source.ast));
    let calls = today.sites_in(outermost).iter().filter_map(|it| match &it.fact {
        Fact::Call { callee, extent, .. } if extent.covers(place) || it.span.start == place.start => {
            Some((extent, callee))
        }
        // The error for a component is at the value that is taken apart.
        Fact::Call { callee, extent, is_written: false, .. }
            if it.span.end <= place.start && !source.at(Span { start: it.span.end, ..place }).contains('\n') =>
        {
            Some((extent, callee)).filter(|_| callee.flags.contains(Flags::OPERATOR))
        }
        _ => None,
    });
    let mut declared: Vec<Declared> = calls
        .sorted_by_key(|(extent, _)| extent.end - extent.start)
        .map(|(_, it)| Declared::Callable(it.clone()))
        .collect();
    let nearest =
        path.iter().rfind(|node| !matches!(node, Node::Operand(_))).map_or(place, |node| node.span(source.ast));
    let named =
        with_flag.sites_in(nearest).iter().filter_map(|it| if let Fact::Class(id) = it.fact { Some(id) } else { None });
    let mut classes = named.chain(with_flag.values_in(nearest).iter().filter_map(|it| it.ty.class_id())).collect_vec();
    if let Some(Node::Decl(id)) = path.iter().rfind(|node| !matches!(node, Node::Operand(_))) {
        let decl = source.ast.decl(*id);
        let class = |id| class_id_of(source.ast, site.file, id);
        let parent = decl.parent.filter(|_| decl.modifiers.contains(Modifiers::OVERRIDE));
        let (common, is_class) = (site.common(), matches!(decl.kind, DeclKind::Class(_)));
        // The arguments for a superclass lie outside the extent of that call.
        let constructors = today.sites_in(decl.span).iter().filter(|it| is_class && it.span.start <= place.start);
        declared.extend(
            constructors
                .filter_map(|it| it.fact.callee())
                .rfind(|it| it.name == "<init>")
                .cloned()
                .map(Declared::Callable),
        );
        let owners = [Some(*id), decl.parent].into_iter().flatten().filter(|id| !id.is_local()).map(class);
        classes.extend(owners.filter_map(|id| common.class(id)).flat_map(|it| &it.shape.ancestors).map(|(id, _)| *id));
        let bases = parent.and_then(|id| platform.class(class(id))).map(|info| platform.offered(info, decl.name.name));
        declared.extend(bases.into_iter().flatten().map(|base| Declared::Callable(base.callable)));
    }
    (declared, classes.into_iter().unique().collect())
}
