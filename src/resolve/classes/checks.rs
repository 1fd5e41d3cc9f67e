//! Runs the checks on a declaration, and knows in which compilations each of them counts.
//!
//! K2 runs a checker of the kind `MppCheckerKind.Common` in the session of the declaration's own source set. One of the
//! kind `Platform` is *deferred* to the last session of the compilation. On a target that session has the platform's
//! classes with or without the flag, so only a metadata compilation runs such a check against the common ones.

use std::sync::Arc;

use super::ClassScopes;
use crate::decl::{Callable, Class, Flags, Origin};
use crate::resolve::Resolver;
use crate::syntax::ast::{ClassDecl, DeclId, DeclKind, Modifiers, ParamDecl, Span};
use crate::view::source::class_id_of;
use crate::view::{ClassInfo, SourceDecl};

impl<'a> Resolver<'a> {
    /// Checks what is no class, once its type is known.
    pub(in crate::resolve) fn check_declaration(&mut self, id: DeclId, scopes: &ClassScopes<'a>) {
        let decl = self.ast.decl(id);
        self.within(scopes.members.clone(), |this| {
            this.allow(&decl.annotations);
            if let DeclKind::TypeAlias(_) = decl.kind {
                this.check_alias_exposure(id);
                return this.check_actual_class(id);
            }
            let Some(mut callable) = this.signature(id, scopes) else { return };
            if callable.returns.is_none() {
                let inferred = this.return_type(&callable.clone().into());
                Arc::make_mut(&mut callable).returns = Some(inferred);
            }
            let hidden = this.solver.declare(&callable.type_params);
            this.scope.types = this.reader.with_type_params(id, &this.scope.types);
            this.check_callable_declaration(id, &callable);
            this.solver.restore(hidden);
        });
    }

    fn check_callable_declaration(&mut self, id: DeclId, callable: &Callable) {
        self.check_callable_exposure(id, callable);
        self.check_signature(id, callable);
        self.lower_declaration(id, callable);
        self.check_throws_on_suspend(id, callable);
        self.check_actual_callable(id, callable);
        let owner = self.ast.decl(id).parent.and_then(|class| self.declared_class(class));
        let is_override = self.ast.decl(id).modifiers.contains(Modifiers::OVERRIDE);
        match owner.filter(|owner| !owner.shape.is_incomplete) {
            Some(owner) if is_override => self.check_override(id, callable, owner),
            None if is_override => {}
            owner => self.deferred_unless_expect(callable.flags, |this| {
                this.check_shadowed_extension(id, callable);
                owner.inspect(|owner| this.check_hides_nothing(id, callable, owner));
            }),
        }
    }

    /// `header` has the supertypes as they are written.
    pub(super) fn check_class(&mut self, id: DeclId, body: &'a ClassDecl, header: &Class, scopes: &ClassScopes<'a>) {
        self.check_class_exposure(id, body, header);
        self.check_supertypes(id, body, header);
        self.plugins_check_class(id, body, header, scopes);
        self.check_actual_class(id);
        if let Some(info) = self.declared_class(id) {
            self.check_inherited_members(id, info);
        }
    }

    /// Where the compiler reports on a declaration as a whole.
    pub(in crate::resolve) fn start_of(&self, id: DeclId) -> Span {
        let decl = self.ast.decl(id);
        decl.annotations.first().map_or(decl.name.span, |first| first.ty.span)
    }

    /// Nothing if the view has the class's `actual` instead.
    pub(super) fn declared_class(&self, id: DeclId) -> Option<&'a ClassInfo> {
        let info = self.lookup.class(class_id_of(self.ast, self.reader.file, id));
        info.filter(|info| self.is_declared_by(info.class.origin, id))
    }

    pub(super) fn is_declared_by(&self, origin: Origin, id: DeclId) -> bool {
        SourceDecl::of(origin).is_some_and(|source| (source.file, source.decl) == (self.reader.file, id))
    }

    /// The property that a `val` or `var` parameter of the primary constructor declares.
    pub(in crate::resolve) fn property_of_parameter(&self, owner: DeclId, param: &ParamDecl) -> Option<DeclId> {
        let class = self.class_body(self.ast.decl(owner).parent?);
        let members = if class.primary_constructor == Some(owner) { &class.members[..] } else { &[] };
        members.iter().copied().find(|member| self.ast.decl(*member).name == param.name)
    }

    /// Whether the view is that of a metadata compilation that the flag makes necessary, or that of a leaf, against
    /// which such a compilation's errors are held.
    fn is_last_session(&self) -> bool {
        let (layout, view) = (self.lookup.layout, self.lookup.view);
        let set = layout[self.reader.file].set;
        if view.platform.is_none() { layout.metadata.contains_key(&set) } else { view.own_sets[0] != set }
    }

    pub(in crate::resolve) fn deferred(&mut self, check: impl FnOnce(&mut Self)) {
        if self.is_last_session() {
            // No sibling makes this check, so what it asks does not count. Nor may what it learns.
            let (before, around) = (self.outcome.problems.len(), self.lookup.suspected());
            check(self);
            self.lookup.replace_suspected(around);
            self.mentions.clear();
            self.defer_since(before);
        }
    }

    /// The last session has the `actual` in the place of an `expect`, so most checks cannot wait for it.
    pub(super) fn deferred_unless_expect(&mut self, flags: Flags, check: impl FnOnce(&mut Self)) {
        if flags.contains(Flags::EXPECT) { check(self) } else { self.deferred(check) }
    }

    /// Marks all problems but the first `count` as those of a deferred check.
    pub(in crate::resolve) fn defer_since(&mut self, count: usize) {
        self.outcome.problems[count..].iter_mut().for_each(|problem| problem.is_deferred = true);
    }
}
