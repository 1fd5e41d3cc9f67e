//! The deferred checks that the flag can change on a target: they take a declaration as its own source set resolved it,
//! and the classes around it as the platform has them. It follows K2's `runPlatformCheckers` and `FirOverrideChecker`.

use super::visibility_of_member;
use crate::decl::{Callable, Visibility};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::project::Platform;
use crate::resolve::{Problem, Resolver, return_type};
use crate::syntax::ast::{DeclId, DeclKind, Modifiers};
use crate::view::{ClassInfo, FileId, Lookup, source};

/// The problems of a file that was resolved in `own`, on the target whose leaf has the view `platform`. Of the
/// overrides and classes, only those in `changed` are checked.
pub fn problems_on_platform<'a>(
    own: &Lookup<'_>,
    platform: &'a Lookup<'a>,
    file: FileId,
    changed: &[DeclId],
) -> Vec<Problem> {
    let (ast, view) = (platform.ast(file), platform.view);
    let mut resolver = Resolver::new(platform, file);
    for (decl, id) in ast.decls.iter().zip((0..).map(DeclId)) {
        let is_class = matches!(decl.kind, DeclKind::Class(_) | DeclKind::TypeAlias(_));
        if is_class && decl.modifiers.contains(Modifiers::ACTUAL) {
            resolver.check_inherited_expectations(id);
        }
        match changed.contains(&id).then(|| resolver.declared_class(id)) {
            Some(Some(class)) => resolver.at_declaration(id, |this| this.check_on_platform(own, id, class)),
            Some(None) => resolver.check_changed_override(own, id),
            None => {}
        }
        match view.platform {
            Some(Platform::Native) if !decl.annotations.is_empty() => resolver.check_throws_override(own, id),
            Some(Platform::Js) if is_class => resolver.check_external_supertypes(own, id),
            Some(Platform::Js) => resolver.check_exported_types(own, id),
            _ => {}
        }
    }
    resolver.outcome.problems
}

impl Resolver<'_> {
    /// Runs `action` under the suppressions of the declaration and of all around it.
    pub(super) fn at_declaration(&mut self, id: DeclId, action: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            this.allow(&this.ast.annotations);
            this.scope = this.scopes_around(id).members;
            this.allow(&this.ast.decl(id).annotations);
            action(this);
        });
    }

    fn check_on_platform(&mut self, own: &Lookup<'_>, id: DeclId, class: &ClassInfo) {
        let before = self.outcome.problems.len();
        if let Some(header) = source::class_header(own.db, own.id, self.reader.file, id) {
            self.check_supertypes_are_open(self.class_body(id), header);
        }
        self.check_inherited_members(id, class);
        self.outcome.problems[before..].iter_mut().for_each(|problem| problem.is_deferred = false);
    }

    /// An override has the type and the visibility that its own source set inferred.
    fn check_changed_override(&mut self, own: &Lookup<'_>, id: DeclId) {
        let decl = self.ast.decl(id);
        let class = decl.parent.and_then(|class| self.declared_class(class));
        let Some((written, class)) = source::signature(own.db, own.id, self.reader.file, id).zip(class) else { return };
        let callable = Callable { returns: Some(return_type(own.db, written)), ..(**written).clone() };
        let callable = callable.map_types(|ty| self.lookup.expand(ty));
        self.at_declaration(id, |this| {
            this.solver.declare(&callable.type_params);
            let bases = this.overridden(class, &callable);
            this.check_overriding_type(decl.name.span, &callable, &bases);
            if visibility_of_member(&Lookup::new(own.db, own.id), written) != Visibility::Public
                && let Some(base) = bases.iter().find(|base| base.callable.visibility == Visibility::Public)
            {
                let message = OnDeclaration::LessVisible(callable.name.into(), base.callable.brief().into());
                this.error(decl.name.span, OfDeclaration::CannotWeakenAccessPrivilege, message);
            }
        });
    }
}
