//! Whether two calls reach the same declaration.

use std::sync::Arc;

use super::{Identity, actual};
use crate::decl::{Callable, CallableKind, Flags, TypeParamDecl};
use crate::name::ClassId;
use crate::types::Type;
use crate::view::{Lookup, is_equivalent};

/// A callee, with the class of the dispatch receiver on which it was found.
#[derive(Clone, Copy)]
pub struct Use<'c> {
    pub callee: &'c Callable,
    pub receiver: Option<ClassId>,
}

impl Identity<'_, '_> {
    pub fn same_callee(self, old: Use<'_>, new: Use<'_>) -> bool {
        self.same_signature(old.callee, new.callee) && self.same_holder(old, new)
    }

    /// Whether one could be the other's `actual`, override or twin.
    pub fn same_signature(self, old: &Callable, new: &Callable) -> bool {
        let is_plainly_same = || old.type_params == new.type_params && parameters(old).eq(parameters(new));
        self.same_parameters(old, new) && (is_plainly_same() || self.same_bounds(old, new))
    }

    /// Whether they have one name, and receivers and parameters of the same types.
    pub fn same_parameters(self, old: &Callable, new: &Callable) -> bool {
        old.name == new.name
            && is_value(old) == is_value(new)
            && old.owner.is_some() == new.owner.is_some()
            && (old.owner.is_some() || old.package == new.package)
            && (old.contexts.len(), old.receiver.is_some(), old.params.len())
                == (new.contexts.len(), new.receiver.is_some(), new.params.len())
            && parameters(old)
                .zip(parameters(new))
                .all(|(own, other)| own == other || self.same_declared_type(own, other))
    }

    fn same_bounds(self, old: &Callable, new: &Callable) -> bool {
        let same_bounds = |(own, other): (&TypeParamDecl, &TypeParamDecl)| {
            bounds(own).count() == bounds(other).count()
                && bounds(own).all(|bound| bounds(other).any(|it| self.same_declared_type(bound, it)))
        };
        match old.owner {
            // Those of a constructor are its class's, or those of the alias through which it is called.
            _ if old.kind == CallableKind::Constructor || is_sam_constructor(old) => true,
            Some(_) => {
                old.type_params.len() == new.type_params.len()
                    && old.type_params.iter().zip(&new.type_params).all(same_bounds)
            }
            // The compiler links these by its strictest rule.
            None => {
                is_equivalent(&old.map_types(|ty| self.today.expand(ty)), &new.map_types(|ty| self.separate.expand(ty)))
            }
        }
    }

    fn same_holder(self, old: Use<'_>, new: Use<'_>) -> bool {
        let Some((own, other)) = old.callee.owner.zip(new.callee.owner) else {
            return is_sam_constructor(old.callee) == is_sam_constructor(new.callee);
        };
        // An owner is no alias, so both views take it for the same class.
        if own == other {
            return true;
        }
        let (own, other) = (actual(self.today, own), actual(self.separate, other));
        let receivers = old.receiver.zip(new.receiver);
        let are_related = |own, other| self.extends(own, other) || self.extends(other, own);
        match (binding(old.callee), binding(new.callee)) {
            _ if own == other => true,
            // A value of both classes has one member of each signature, whichever class the call names.
            (Binding::Virtual, Binding::Virtual) => {
                are_related(own, other)
                    || receivers
                        .is_some_and(|(old, new)| are_related(actual(self.today, old), actual(self.separate, new)))
            }
            // An inherited Java field can be the `actual` of a property.
            (Binding::Field, Binding::Virtual) => self.extends(other, own),
            _ => false,
        }
    }

    fn extends(self, class: ClassId, base: ClassId) -> bool {
        class == base || self.today.class(class).is_some_and(|info| info.shape.ancestor(base).is_some())
    }
}

/// What `view` has in the callable's place: the `actual` of an `expect` or the reverse. `platform` is a target's view.
pub fn counterpart(view: &Lookup<'_>, platform: &Lookup<'_>, callable: &Callable) -> Option<Arc<Callable>> {
    let view = Lookup::new(view.db, view.id);
    let candidates = match callable.owner {
        Some(owner) => view.members(view.actual_class(owner)?.class.id, callable.name),
        None => view.package_callables(callable.package, callable.name),
    };
    let mut candidates = candidates.iter().map(|member| &member.callable);
    candidates.find(|candidate| Identity::within(platform).same_signature(candidate, callable)).cloned()
}

/// Java's enum entries are fields, and an entry may stand for a property.
fn is_value(callable: &Callable) -> bool {
    matches!(callable.kind, CallableKind::Property | CallableKind::EnumEntry)
}

enum Binding {
    Virtual,
    Field,
    Static,
}

fn binding(member: &Callable) -> Binding {
    match member.kind {
        _ if member.flags.contains(Flags::STATIC) => Binding::Static,
        CallableKind::Constructor => Binding::Static,
        CallableKind::Property if member.flags.contains(Flags::JAVA) => Binding::Field,
        _ => Binding::Virtual,
    }
}

fn is_sam_constructor(callable: &Callable) -> bool {
    callable.flags.contains(Flags::SAM_CONSTRUCTOR)
}

fn parameters(callable: &Callable) -> impl Iterator<Item = Type> {
    callable.contexts.iter().copied().chain(callable.receiver).chain(callable.params.iter().map(|param| param.ty))
}

fn bounds(param: &TypeParamDecl) -> impl Iterator<Item = Type> {
    param.bounds.iter().copied().filter(|bound| bound.upper() != Type::nullable_any())
}
