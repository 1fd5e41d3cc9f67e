//! A signature may not name a class that is less visible than its declaration, and an `actual` class may be more
//! visible than its `expect`. It follows K2's `FirExposedVisibilityDeclarationChecker`.

use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Modality, TypeParamDecl, Visibility};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::kotlin::Version;
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::syntax::ast::{ClassDecl, DeclId, DeclKind, Span};
use crate::types::Type;
use crate::view::source::{class_id_of, visibility_of};
use crate::view::{Lookup, SourceDecl};

/// An override without a written visibility has that of its base.
pub fn visibility_of_member<'a>(lookup: &'a Lookup<'a>, callable: &Callable) -> Visibility {
    let owner = callable.owner.filter(|_| callable.flags.contains(Flags::INHERITS_VISIBILITY));
    let place = |callable: &Callable| SourceDecl::of(callable.origin).map(|it| (it.file, it.decl));
    let members = owner.into_iter().flat_map(|owner| lookup.members(owner, callable.name));
    members.map(|it| &*it.callable).find(|it| place(it) == place(callable)).unwrap_or(callable).visibility
}

impl<'a> Resolver<'a> {
    pub(super) fn check_callable_exposure(&mut self, id: DeclId, callable: &Callable) {
        use OfDeclaration::*;
        let decl = self.ast.decl(id);
        let (contexts, receiver, params, on_result) = match &decl.kind {
            DeclKind::Function(own) => {
                (&own.contexts[..], &own.receiver, &own.params[..], Some(ExposedFunctionReturnType))
            }
            DeclKind::Property(own) => {
                let code = if own.constructor_param.is_some() {
                    ExposedPropertyTypeInConstructorError
                } else {
                    ExposedPropertyType
                };
                (&own.contexts[..], &own.receiver, &[][..], Some(code))
            }
            DeclKind::Constructor(own) => (&[][..], &None, &own.params[..], None),
            _ => return,
        };
        let parameter_types = callable.contexts.iter().copied().chain(callable.params.iter().map(|param| param.ty));
        let parameters = contexts.iter().chain(params).zip(parameter_types);
        let parts = parameters
            .map(|(written, ty)| (written.name.span, ty, ExposedParameterType))
            .chain(
                receiver.as_ref().zip(callable.receiver).map(|(written, ty)| (written.span, ty, ExposedReceiverType)),
            )
            .chain(on_result.zip(callable.returns).map(|(code, ty)| (decl.name.span, ty, code)));
        for (span, ty, code) in parts {
            self.check_exposure(id, span, ty, code, &|this| this.visibility_of_callable(callable));
        }
        self.check_exposed_bounds(id, &callable.type_params, &|this| this.visibility_of_callable(callable));
    }

    pub(super) fn check_class_exposure(&mut self, id: DeclId, body: &'a ClassDecl, class: &Class) {
        let is_interface = class.kind == ClassKind::Interface;
        let code = if is_interface { OfDeclaration::ExposedSuperInterface } else { OfDeclaration::ExposedSuperClass };
        for (written, ty) in super::written_supertypes(body, class) {
            // A class may implement an interface that is less visible.
            if self.class_of(ty).is_some_and(|base| (base.kind == ClassKind::Interface) == is_interface) {
                self.check_exposure(id, written.ty.span, ty, code, &|_| class.visibility);
            }
        }
        self.check_exposed_bounds(id, &class.type_params, &|_| class.visibility);
    }

    pub(super) fn check_alias_exposure(&mut self, id: DeclId) {
        let Some(alias) = self.lookup.alias(class_id_of(self.ast, self.reader.file, id)) else { return };
        let (decl, code) = (self.ast.decl(id), OfDeclaration::ExposedTypealiasExpandedType);
        if self.is_declared_by(alias.origin, id) {
            self.check_exposure(id, decl.name.span, alias.expanded, code, &|this| {
                visibility_of(this.ast, decl.modifiers)
            });
        }
    }

    fn check_exposed_bounds(&mut self, id: DeclId, params: &[TypeParamDecl], own: &dyn Fn(&Self) -> Visibility) {
        let decl = self.ast.decl(id);
        let is_error =
            matches!(decl.kind, DeclKind::Class(_)) || self.lookup.view.settings.enforces(Version::language(2, 3));
        let code = match is_error {
            true => OfDeclaration::ExposedTypeParameterBound,
            false => OfDeclaration::ExposedTypeParameterBoundDeprecationWarning,
        };
        for (written, bound) in
            decl.type_params.iter().zip(params).flat_map(|(it, param)| it.bounds.iter().zip(&param.bounds))
        {
            self.check_exposure(id, written.span, *bound, code, own);
        }
    }

    /// `own` gives the declaration's visibility, which few signatures need.
    fn check_exposure(
        &mut self,
        id: DeclId,
        span: Span,
        ty: Type,
        code: OfDeclaration,
        own: &dyn Fn(&Self) -> Visibility,
    ) {
        if id.is_local() {
            return;
        }
        let is_confined = |limit: Visibility| {
            let outer = std::iter::successors(self.ast.decl(id).parent, |class| self.ast.decl(*class).parent);
            let outer = outer.map(|class| visibility_of(self.ast, self.ast.decl(class).modifiers));
            outer.chain([own(self)]).any(|it| it == limit || it == Visibility::Private)
        };
        if let Some((class, limit)) = self.restricted_class(ty, &|limit| !is_confined(limit)) {
            let exposes = if limit == Visibility::Internal {
                OnDeclaration::ExposesInternal
            } else {
                OnDeclaration::ExposesProtected
            };
            let message = exposes(self.ast.decl(id).name.name.into(), class.relative().into());
            self.error(span, code, message);
        }
    }

    /// A class in the type whose visibility, or that of a class around it, `matters`.
    fn restricted_class(&self, ty: Type, matters: &dyn Fn(Visibility) -> bool) -> Option<(ClassId, Visibility)> {
        let around = std::iter::successors(ty.class_id().filter(|id| !id.is_local()), |id| id.outer());
        let mut found = around
            .filter_map(|id| Some((id, self.lookup.header(id)?.visibility)))
            .find(|(_, limit)| matches!(limit, Visibility::Internal | Visibility::Protected) && matters(*limit));
        _ = found.is_some()
            || ty.any_child(&mut |child| {
                found = self.restricted_class(child, matters);
                found.is_some()
            });
        found
    }

    fn visibility_of_callable(&self, callable: &Callable) -> Visibility {
        let Some(owner) = callable.owner.and_then(|owner| self.lookup.header(owner)) else {
            return callable.visibility;
        };
        if callable.kind == CallableKind::Constructor
            && (owner.modality == Modality::Sealed || owner.kind == ClassKind::Enum)
        {
            return Visibility::Private;
        }
        visibility_of_member(self.lookup, callable)
    }
}
