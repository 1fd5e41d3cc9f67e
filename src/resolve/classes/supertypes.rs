//! A class's supertypes, and the bounds of type parameters. It follows K2's `FirSupertypesChecker`,
//! `FirMissingDependencySupertypeInDeclarationsChecker` and, for `@SubclassOptInRequired`,
//! `FirOptInUsageTypeRefChecker`. Each must be open and in view, and a generic one must be inherited with one list of
//! arguments.

use std::sync::Arc;

use itertools::Itertools;

use super::written_supertypes;
use crate::decl::{Class, ClassKind, Flags, Modality, TypeParamDecl};
use crate::diagnostic::{OfDeclaration, OfUse, OnDeclaration};
use crate::name::ClassId;
use crate::project::Platform;
use crate::resolve::{Fact, Resolver};
use crate::syntax::ast::{ClassDecl, DeclId, DeclKind, Span};
use crate::types::{Contents, Type};
use crate::{class_id, name};

impl<'a> Resolver<'a> {
    pub(super) fn check_supertypes(&mut self, id: DeclId, body: &'a ClassDecl, class: &Class) {
        let name = self.ast.decl(id).name.span;
        self.check_supertypes_exist(class.id, name, OfUse::MissingDependencySuperclass);
        self.check_bounds_exist(id, &class.type_params);
        self.record_super_call_of_record(body, class);
        self.check_superclass_is_called(body, class);
        for (written, ty) in written_supertypes(body, class) {
            self.outcome.extended.extend(ty.class_id().map(|base| (written.ty.span, base)));
            self.check_subclass_opt_in(written.ty.span, ty);
        }
        self.deferred(|this| {
            this.check_supertypes_are_open(body, class);
            this.check_consistent_arguments(name, class);
        });
    }

    pub(super) fn check_supertypes_are_open(&mut self, body: &ClassDecl, class: &Class) {
        for (written, ty) in written_supertypes(body, class) {
            if let Some(base) = self.final_class(self.lookup.expand(ty)) {
                self.error(
                    written.ty.span,
                    OfDeclaration::FinalSupertype,
                    OnDeclaration::Final(base.relative().into()),
                );
            }
        }
    }

    /// Follows `FirPrimaryConstructorSuperTypeChecker`.
    fn check_superclass_is_called(&mut self, body: &ClassDecl, class: &Class) {
        let is_constructor = |id: &DeclId| matches!(self.ast.decl(*id).kind, DeclKind::Constructor(_));
        if class.flags.intersects(Flags::EXPECT | Flags::EXTERNAL)
            || class.kind == ClassKind::Interface
            || (body.primary_constructor.is_none() && body.members.iter().any(is_constructor))
        {
            return;
        }
        for (written, ty) in written_supertypes(body, class).filter(|(it, ty)| it.args.is_none() && *ty != Type::any())
        {
            if let Some(base) = self.class_of(ty).filter(|base| base.kind == ClassKind::Class) {
                let message = OnDeclaration::NotInitialized(base.id.relative().into());
                self.error(written.ty.span, OfDeclaration::SupertypeNotInitialized, message);
            }
        }
    }

    /// A record's constructor calls that of `java.lang.Record`, or of `Any` where that class is missing.
    fn record_super_call_of_record(&mut self, body: &ClassDecl, class: &Class) {
        let is_record =
            class.annotations.has(class_id!("kotlin.jvm/JvmRecord")) && self.lookup.platform() == Some(Platform::Jvm);
        let Some(primary) = body.primary_constructor.filter(|_| is_record) else { return };
        let bases = [class_id!("java.lang/Record"), class_id!("kotlin/Any")];
        if let Some(called) = bases.into_iter().find_map(|base| self.lookup.members(base, name!("<init>")).first()) {
            let (callee, extent) = (called.callable.clone(), self.ast.decl(primary).name.span);
            self.record(
                extent,
                Fact::Call { callee, receivers: [None; 2], is_written: false, extent, result: Type::unit() },
            );
        }
    }

    pub(super) fn check_bounds_exist(&mut self, id: DeclId, params: &[TypeParamDecl]) {
        for (written, param) in self.ast.decl(id).type_params.iter().zip(params) {
            for bound in param.bounds.iter().filter_map(|bound| bound.class_id()) {
                self.check_supertypes_exist(bound, written.name.span, OfUse::MissingDependencySuperclass);
            }
        }
    }

    fn check_subclass_opt_in(&mut self, span: Span, supertype: Type) {
        let required = class_id!("kotlin/SubclassOptInRequired");
        for marker in self.class_of(supertype).into_iter().flat_map(|base| base.annotations.listed_classes(required)) {
            let passes_on = |class: &Arc<Class>| class.annotations.listed_classes(required).contains(&marker);
            if !self.scope.classes().filter_map(|id| self.lookup.header(id)).any(passes_on) {
                self.require_opt_in(
                    marker,
                    span,
                    [OfDeclaration::OptInToInheritance, OfDeclaration::OptInToInheritanceError],
                );
            }
        }
    }

    /// A generic class may be inherited on several paths only with the same arguments.
    fn check_consistent_arguments(&mut self, span: Span, class: &Class) {
        for [left, right] in class.supertypes.iter().map(|ty| self.lookup.expand(*ty)).array_combinations() {
            let ancestors = left.class_id().and_then(|id| self.solver.shape(id)).map_or(&[][..], |it| &it.ancestors);
            for (id, _) in ancestors.iter().filter(|(_, ty)| ty.as_class().is_some_and(|it| !it.args.is_empty())) {
                if let Some((own, other)) =
                    self.solver.as_instance_of(left, *id).zip(self.solver.as_instance_of(right, *id))
                    && !self.are_same_type(own, other)
                {
                    let message =
                        OnDeclaration::InconsistentSupertypes(class.id.display_name().into(), own.into(), other.into());
                    return self.error(span, OfDeclaration::InconsistentTypeParameterValues, message);
                }
            }
        }
    }

    fn final_class(&self, ty: Type) -> Option<ClassId> {
        let class = self.class_of(ty)?;
        (class.modality == Modality::Final && class.kind == ClassKind::Class).then_some(class.id)
    }

    pub(in crate::resolve) fn class_of(&self, ty: Type) -> Option<&'a Class> {
        self.lookup.header(ty.class_id()?).map(|class| &**class)
    }

    pub(super) fn are_same_type(&mut self, left: Type, right: Type) -> bool {
        left == right
            || (left.contains(Contents::UNKNOWN) || right.contains(Contents::UNKNOWN))
            || (self.solver.could_be_subtype(left, right) && self.solver.could_be_subtype(right, left))
    }
}
