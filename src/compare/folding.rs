//! Leaves out the changes that another finding stands for.

use super::sites::{Call, calls};
use super::{Change, Comparison, Declared, Effect, Side, Subject};
use crate::decl::{Callable, CallableKind};
use crate::resolve::Fact;
use crate::syntax::ast::Span;
use crate::view::Provider;

impl Subject {
    /// Whether it is of a kind that a file with a new error is never reported for.
    pub fn needs_code(&self) -> bool {
        matches!(self, Self::Class { .. } | Self::Effect(_))
    }
}

impl Side<'_> {
    fn lacks_library(&self) -> bool {
        let is_absent = |it: &Provider| matches!(it, Provider::Library(id) if self.lookup.layout[*id].content.is_err());
        self.lookup.view.providers.iter().any(is_absent)
    }
}

impl Comparison<'_, '_> {
    pub(super) fn fold_consequences(&mut self) {
        let mut changes = std::mem::take(&mut self.difference.changes);
        changes.sort_by_key(|change| change.span.start);
        let has_root = |change: &Change| {
            let around = self.today.declaration_around(self.file, change.span);
            let inside = &changes[changes.partition_point(|it| it.span.start < around.start)..];
            inside.iter().take_while(|it| it.span.start < around.end).any(|root| self.stands_for(root, change))
        };
        // A file that does not compile has no code yet, and how it is mended decides what that will be.
        // An error may also come from a missing library, and `check/gaps` then decides what it hides.
        let lacks_library = self.has_new_error && [self.today, self.separate].into_iter().any(Side::lacks_library);
        let awaits_code = |change: &Change| self.has_new_error && !(lacks_library && change.subject.needs_code());
        let is_folded = |change: &Change| self.is_in_code_alone(change) && (awaits_code(change) || has_root(change));
        let mut kept = changes.iter().map(|change| !is_folded(change)).collect::<Vec<_>>().into_iter();
        changes.retain(|_| kept.next() == Some(true));
        self.difference.changes = changes;
    }

    /// Whether only the compiled code shows it, and no callee or type that the compiler's front end names.
    fn is_in_code_alone(&self, change: &Change) -> bool {
        match &change.subject {
            subject if subject.needs_code() => true,
            Subject::Shift { old, new } => {
                let home = |callee: &Callable| callee.owner.is_none().then_some(callee.package);
                old.kind != CallableKind::Constructor
                    && home(old) == home(new)
                    && !calls(self.today.sites_at(change.span.start)).any(Call::has_implicit_receiver)
                    && self.identity().same_parameters(old, new)
            }
            Subject::Type { before, after, .. } => {
                self.identity().same_type(*before, *after) && !after.is_marked_nullable()
            }
            _ => false,
        }
    }

    fn stands_for(&self, root: &Change, change: &Change) -> bool {
        match (&root.subject, &change.subject) {
            _ if root.is_suppressed => false,
            (Subject::Shift { old, new }, Subject::Class { old: Declared::Class(class), .. }) => {
                old.kind == CallableKind::Constructor && old.owner == Some(class.id) && new.owner != old.owner
            }
            // A member of the same name and parameters comes with the other class.
            (
                Subject::Class { old: Declared::Class(before), new: Declared::Class(after) },
                Subject::Shift { old, new },
            ) => (old.owner, new.owner) == (Some(before.id), Some(after.id)),
            // The verdict on a call covers the value that it gives.
            (Subject::Shift { .. }, Subject::Effect(Effect::NullCheck { .. })) => {
                change.span.start <= root.span.start && self.extent(root.span).end == change.span.end
            }
            _ => false,
        }
    }

    fn extent(&self, name: Span) -> Span {
        let extents = self.today.sites_at(name.start).iter().filter_map(|site| match site.fact {
            Fact::Call { extent, .. } => Some(extent),
            _ => None,
        });
        extents.max_by_key(|extent| extent.end).unwrap_or(name)
    }
}
