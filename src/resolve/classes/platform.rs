//! The deferred checks that the flag can change on a target: they take a declaration as its own source set resolved it,
//! and the classes around it as the platform has them. It follows K2's `FirOverrideChecker` and
//! `FirJsInheritanceClassChecker`.

use super::visibility_of_member;
use crate::decl::{Callable, Flags, Visibility};
use crate::diagnostic::OfDeclaration;
use crate::kotlin::Rule;
use crate::project::Platform;
use crate::resolve::{Problem, Resolver, return_type};
use crate::syntax::ast::{Decl, DeclId, DeclKind, Modifiers};
use crate::types::Type;
use crate::view::{FileId, Lookup, source};

type Check<'a> = fn(&mut Resolver<'a>, &Lookup<'_>, DeclId);

/// The problems of a file that was resolved in `own`, on the target whose leaf has the view `platform`. Of the overrides,
/// only those in `changed` are checked.
pub fn problems_on_platform<'a>(
    own: &Lookup<'_>,
    platform: &'a Lookup<'a>,
    file: FileId,
    changed: &[DeclId],
) -> Vec<Problem> {
    let (ast, view) = (platform.ast(file), platform.view);
    let check_of = |id: DeclId, decl: &Decl| -> [Option<Check<'a>>; 2] {
        let by_kind: Option<Check<'a>> = match decl.kind {
            DeclKind::Function(_) if view.platform == Some(Platform::Native) && !decl.annotations.is_empty() => {
                Some(Resolver::check_throws_override)
            }
            DeclKind::Class(_) | DeclKind::TypeAlias(_) if decl.modifiers.contains(Modifiers::ACTUAL) => {
                Some(Resolver::check_inherited_expectations)
            }
            DeclKind::Class(_)
                if view.platform == Some(Platform::Js) && view.settings.compiler.has(Rule::RejectsJsAnySupertype) =>
            {
                Some(Resolver::check_external_supertypes)
            }
            _ => None,
        };
        [by_kind, changed.contains(&id).then_some(Resolver::check_changed_override)]
    };
    let mut resolver = Resolver::new(platform, file);
    for (decl, id) in ast.decls.iter().zip((0..).map(DeclId)) {
        check_of(id, decl).into_iter().flatten().for_each(|check| check(&mut resolver, own, id));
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
                let message =
                    format!("`{}` is less visible than the platform's `{}`", callable.name, base.callable.brief());
                this.error(decl.name.span, OfDeclaration::CannotWeakenAccessPrivilege, message);
            }
        });
    }

    /// The compiler asks whether the supertype is `Any` before it expands the platform's alias.
    fn check_external_supertypes(&mut self, own: &Lookup<'_>, id: DeclId) {
        let mut around = std::iter::successors(Some(id), |id| self.ast.decl(*id).parent);
        if !around.any(|id| self.ast.decl(id).modifiers.contains(Modifiers::EXTERNAL)) {
            return;
        }
        let Some(class) = source::class_header(own.db, own.id, self.reader.file, id) else { return };
        let is_any_only_there = |ty: &&Type| **ty != Type::any() && self.lookup.expand(**ty) == Type::any();
        if let Some(supertype) =
            class.supertypes.iter().find(is_any_only_there).filter(|_| !class.flags.contains(Flags::EXPECT))
        {
            let message = format!(
                "the external `{}` extends `{supertype}`, which counts as not external. {}",
                class.id.relative(),
                Rule::RejectsJsAnySupertype.fixed()
            );
            let span = self.ast.decl(id).name.span;
            self.at_declaration(id, |this| {
                this.error(span, OfDeclaration::ExternalTypeExtendsNonExternalType, message)
            });
        }
    }
}
