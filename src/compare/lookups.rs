//! A defect of Kotlin/Native 2.5: with the flag, it finds no `actual` for the members of a commonized C enum's
//! companion. It meets every enum to which the signatures of the platform classes in use lead.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Comparison;
use crate::decl::{Callable, ClassKind, Flags};
use crate::name::ClassId;
use crate::project::Platform;
use crate::resolve::Fact;
use crate::syntax::ast::Span;
use crate::types::Type;
use crate::view::{Db, Lookup, ViewId};

/// Where shared Native code first uses each class of the platform libraries.
pub type Lookups = Vec<(Span, ClassId)>;

impl Comparison<'_, '_> {
    pub(super) fn collect_lookups(&mut self) {
        if !self.is_shared || self.separate.platform.view.platform != Some(Platform::Native) {
            return;
        }
        let uses = self.separate.outcome.sites.iter().flat_map(|site| {
            let mut classes = Vec::new();
            match &site.fact {
                Fact::Class(class) => add_class(*class, &mut classes),
                Fact::Call { callee, .. } => add_signature(callee, &mut classes),
                _ => {}
            }
            classes.into_iter().map(|class| (site.span, class))
        });
        self.difference.lookups = uses.unique_by(|(_, class)| *class).collect();
    }
}

/// The commonized enum that is closest to `start`.
#[salsa::tracked]
pub fn c_enum_reached_from(db: &dyn Db, view: ViewId, start: ClassId) -> Option<ClassId> {
    let lookup = Lookup::new(db, view);
    let (mut seen, mut queue) = (FxHashSet::from_iter([start]), VecDeque::from([start]));
    while let Some(id) = queue.pop_front() {
        let Some(class) = lookup.header(id).filter(|class| class.flags.contains(Flags::EXPECT)) else { continue };
        if class.kind == ClassKind::Enum {
            return Some(id);
        }
        queue.extend(mentioned_by(db, view, id).iter().filter(|other| seen.insert(**other)));
    }
    None
}

#[salsa::tracked]
fn mentioned_by(db: &dyn Db, view: ViewId, id: ClassId) -> Vec<ClassId> {
    let lookup = Lookup::new(db, view);
    let Some(class) = lookup.header(id) else { return Vec::new() };
    let mut classes = Vec::from_iter(class.nested.iter().map(|name| id.nested(name)).chain(id.outer()));
    class.supertypes.iter().for_each(|ty| add_type(*ty, &mut classes));
    let members = lookup.declared_names(class).into_iter().flat_map(|name| lookup.members(id, name));
    members.chain(lookup.constructors(id)).for_each(|member| add_signature(&member.callable, &mut classes));
    classes.into_iter().unique().collect()
}

fn add_signature(callable: &Callable, classes: &mut Vec<ClassId>) {
    callable.owner.into_iter().for_each(|owner| add_class(owner, classes));
    let types = callable.params.iter().map(|param| param.ty).chain(callable.receiver).chain(callable.returns);
    types.for_each(|ty| add_type(ty, classes));
}

fn add_type(ty: Type, classes: &mut Vec<ClassId>) {
    ty.class_id().into_iter().for_each(|class| add_class(class, classes));
    ty.any_child(&mut |child| {
        add_type(child, classes);
        false
    });
}

/// The libraries of the Native distribution all have this package prefix.
fn add_class(class: ClassId, classes: &mut Vec<ClassId>) {
    classes.extend(class.package().starts_with("platform.").then_some(class));
}
