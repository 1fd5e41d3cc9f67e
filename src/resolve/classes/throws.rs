//! Native compares the classes in `@Throws` by name, as shared code resolved them, and so does not see that an `expect`
//! class is an alias. It follows K2's `FirNativeThrowsChecker`.

use std::collections::BTreeSet;

use crate::class_id;
use crate::decl::{Callable, Flags};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::syntax::ast::{DeclId, Span};
use crate::view::{Lookup, source};

const CANCELLATION_AND_ITS_SUPERCLASSES: [&str; 5] = [
    "kotlin.coroutines.cancellation/CancellationException",
    "kotlin/IllegalStateException",
    "kotlin/RuntimeException",
    "kotlin/Exception",
    "kotlin/Throwable",
];

fn thrown_by(function: &Callable) -> BTreeSet<ClassId> {
    function.annotations.listed_classes(class_id!("kotlin/Throws")).collect()
}

impl Resolver<'_> {
    pub(super) fn check_throws_on_suspend(&mut self, id: DeclId, function: &Callable) {
        let thrown = thrown_by(function);
        if function.flags.contains(Flags::SUSPEND)
            && !thrown.is_empty()
            && !thrown.iter().any(|class| CANCELLATION_AND_ITS_SUPERCLASSES.contains(&class.0.as_str()))
        {
            let message = OnDeclaration::ThrowsNoCancellation(function.name.into());
            self.error(self.span_of_throws(id), OfDeclaration::MissingExceptionInThrowsOnSuspend, message);
        }
    }

    /// An `expect` class in the list is not the one that the overridden member has on the platform.
    pub(super) fn suspect_local_throws(&mut self, id: DeclId, function: &Callable) {
        let mut thrown = thrown_by(function).into_iter().filter_map(|class| self.lookup.header(class));
        if thrown.any(|class| {
            class.flags.contains(Flags::EXPECT) && class.id.package() != "kotlin" && !self.lookup.is_own(class.origin)
        }) {
            let message = OnDeclaration::OtherThrows(function.name.into());
            self.suspect(self.span_of_throws(id), OfDeclaration::IncompatibleThrowsOverride, message);
        }
    }

    /// It runs in the leaf's view. `own` is that of the function's source set.
    pub(super) fn check_throws_override(&mut self, own: &Lookup<'_>, id: DeclId) {
        let Some(function) = source::signature(own.db, own.id, self.reader.file, id) else { return };
        let thrown = thrown_by(function);
        if !thrown.is_empty() && self.inherited_throws(&self.lookup.adopt(function)).is_some_and(|base| base != thrown)
        {
            let message = OnDeclaration::OtherThrows(function.name.into());
            self.at_declaration(id, |this| {
                this.error(this.span_of_throws(id), OfDeclaration::IncompatibleThrowsOverride, message)
            });
        }
    }

    /// A dependency's classes are those of its platform klib, in which no `expect` is left.
    fn inherited_throws(&self, function: &Callable) -> Option<BTreeSet<ClassId>> {
        let bases = self.overridden(self.lookup.class(function.owner?)?, function);
        bases.iter().map(|base| &base.callable).filter(|base| base.owner != function.owner).find_map(|base| {
            let as_compiled = |id| self.lookup.actual_class(id).map_or(id, |actual| actual.class.id);
            match thrown_by(base) {
                thrown if thrown.is_empty() => self.inherited_throws(base),
                thrown if self.lookup.is_own(base.origin) => Some(thrown),
                thrown => Some(thrown.into_iter().map(as_compiled).collect()),
            }
        })
    }

    fn span_of_throws(&self, id: DeclId) -> Span {
        let decl = self.ast.decl(id);
        decl.annotations.iter().find(|annotation| annotation.is_named("Throws")).map_or(decl.name.span, |it| it.ty.span)
    }
}
