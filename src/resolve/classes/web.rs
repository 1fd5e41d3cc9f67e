//! External and exported declarations. It follows K2's `FirJsInheritanceClassChecker` and
//! `FirJsExportDeclarationChecker`. An external class extends only external ones, and an exported signature has only
//! types that JavaScript knows.

use crate::class_id;
use crate::decl::{CallableKind, Class, ClassKind, Flags, Visibility};
use crate::diagnostic::{OfDeclaration, OnDeclaration, Quoted};
use crate::kotlin::Rule;
use crate::name::ClassId;
use crate::resolve::{Resolver, return_type};
use crate::syntax::ast::{Annotation, ClassDecl, Decl, DeclId, DeclKind, Modifiers};
use crate::types::{Type, TypeArg, Variance};
use crate::view::source::visibility_of;
use crate::view::{Lookup, SourceDecl, source};

impl<'a> Resolver<'a> {
    fn with_outer_classes(&self, id: DeclId) -> impl Iterator<Item = &'a Decl> + use<'a> {
        let ast = self.ast;
        std::iter::successors(Some(ast.decl(id)), |decl| Some(ast.decl(decl.parent?)))
    }

    fn is_external(&self, id: DeclId) -> bool {
        self.with_outer_classes(id).any(|decl| decl.modifiers.contains(Modifiers::EXTERNAL))
    }

    /// An external class writes no call of its superclass's constructor. The compiler still checks one without
    /// arguments, unless the superclass is external too, which an `expect` class seldom is.
    pub(super) fn calls_expected_superclass(&self, id: DeclId, body: &ClassDecl, supertype: Type) -> bool {
        let is_constructor = |member: &DeclId| matches!(self.ast.decl(*member).kind, DeclKind::Constructor(_));
        let is_expected = |base: &Class| {
            base.kind == ClassKind::Class && !base.flags.contains(Flags::EXTERNAL) && self.lookup.is_expect(base)
        };
        self.is_external(id)
            && !self.with_outer_classes(id).any(|decl| decl.modifiers.contains(Modifiers::EXPECT))
            && (body.primary_constructor.is_some() || !body.members.iter().any(is_constructor))
            && self.class_of(supertype).is_some_and(is_expected)
    }

    /// The compiler asks whether the supertype is `Any` before it expands the platform's alias.
    pub(super) fn check_external_supertypes(&mut self, own: &Lookup<'_>, id: DeclId) {
        if !self.lookup.view.settings.compiler.has(Rule::RejectsJsAnySupertype) || !self.is_external(id) {
            return;
        }
        let Some(class) = source::class_header(own.db, own.id, self.reader.file, id) else { return };
        let is_any_only_there = |ty: &&Type| **ty != Type::any() && self.lookup.expand(**ty) == Type::any();
        if let Some(supertype) =
            class.supertypes.iter().find(is_any_only_there).filter(|_| !class.flags.contains(Flags::EXPECT))
        {
            let message = OnDeclaration::NonExternalSupertype(
                class.id.relative().into(),
                supertype.into(),
                Quoted::Defect(Rule::RejectsJsAnySupertype),
            );
            let span = self.ast.decl(id).name.span;
            self.at_declaration(id, |this| {
                this.error(span, OfDeclaration::ExternalTypeExtendsNonExternalType, message)
            });
        }
    }

    pub(super) fn check_exported_types(&mut self, own: &Lookup<'_>, id: DeclId) {
        let code = OfDeclaration::NonExportableType;
        if !self.warns(code) || !self.is_exported(id) {
            return;
        }
        let Some(callable) = source::signature(own.db, own.id, self.reader.file, id) else { return };
        let result = Some(return_type(own.db, callable)).filter(|ty| match callable.kind {
            CallableKind::Function => *ty != Type::unit(),
            kind => kind == CallableKind::Property,
        });
        let params = self.written_parameters(id).iter().zip(&callable.params);
        let params = params.map(|(written, param)| (written.name.span, param.ty));
        for (span, ty) in params.chain(result.map(|ty| (self.start_of(id), ty))) {
            if !self.is_exportable(ty) {
                let message = OnDeclaration::NotExportable(callable.name.into(), ty.into());
                self.at_declaration(id, |this| this.error(span, code, message));
            }
        }
    }

    fn is_exported(&self, id: DeclId) -> bool {
        let is_visible = |decl: &Decl| {
            matches!(visibility_of(self.ast, decl.modifiers), Visibility::Public | Visibility::Protected)
                && !decl.annotations.iter().any(|annotation| annotation.is_named("Ignore"))
        };
        self.with_outer_classes(id).all(is_visible)
            && (exports(&self.ast.annotations) || self.with_outer_classes(id).any(|decl| exports(&decl.annotations)))
    }

    /// `Unit` is allowed as a result, which the compiler tests before it expands the platform's aliases.
    fn is_exportable(&self, written: Type) -> bool {
        let ty = self.lookup.expand(written);
        let Some((class, info)) = ty.as_class().and_then(|class| Some((class, self.lookup.class(class.id)?))) else {
            return true;
        };
        let arguments = written.as_class().filter(|own| own.id == class.id).unwrap_or(class).args.iter();
        let fits = arguments.zip(&info.shape.params).all(|(argument, param)| match argument {
            TypeArg::Type(_, ty) => (param.variance == Variance::Out && *ty == Type::unit()) || self.is_exportable(*ty),
            TypeArg::Star => true,
        });
        let mut around = std::iter::successors(Some(class.id), |id| id.outer()).filter_map(|id| self.lookup.header(id));
        fits && (ty.as_function().is_some()
            || is_built_into_javascript(class.id)
            || around.any(|it| self.is_known_to_javascript(it)))
    }

    fn is_known_to_javascript(&self, class: &Class) -> bool {
        class.flags.contains(Flags::EXTERNAL)
            || class.annotations.has(class_id!("kotlin.js/JsExport"))
            || SourceDecl::of(class.origin).is_some_and(|source| exports(&self.lookup.ast(source.file).annotations))
    }
}

fn exports(annotations: &[Annotation]) -> bool {
    annotations.iter().any(|annotation| annotation.is_named("JsExport"))
}

fn is_built_into_javascript(class: ClassId) -> bool {
    let name = class.relative();
    match class.package() {
        "kotlin" => {
            matches!(
                name,
                "Any" | "Boolean" | "Byte" | "Short" | "Int" | "Float" | "Double" | "String" | "Throwable" | "Nothing"
            ) || name.ends_with("Array")
        }
        "kotlin.collections" => matches!(name.trim_start_matches("Mutable"), "List" | "Set" | "Map"),
        _ => false,
    }
}
