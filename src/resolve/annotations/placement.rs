//! Every place in which an annotation can be written, and whether it may stand there. It follows K2's
//! `FirAnnotationChecker`, `FirTypeAnnotationChecker` and `FirExpressionAnnotationChecker`. The place must be among the
//! class's `@Target`s, and only a repeatable annotation may stand there twice.

use crate::decl::annotations::Targets;
use crate::decl::{Class, Flags};
use crate::diagnostic::{OfDeclaration, OfUse, OnDeclaration, OnUse};
use crate::name::ClassId;
use crate::resolve::Resolver;
use crate::syntax::ast::{
    Accessor, Annotation, Binding, ClassKeyword, Decl, DeclId, DeclKind, Expr, ExprKind, Lambda, Modifiers, ParamDecl,
    Pattern, PropertyDecl, TypeArgRef, TypeRef, TypeRefKind,
};
use crate::{class_id, name};

const FUNCTION_LITERAL: Targets = Targets::FUNCTION.union(Targets::EXPRESSION);

impl<'a> Resolver<'a> {
    /// Enters the scope of the declaration's own annotations, and checks them with those in its header.
    pub(in crate::resolve) fn annotate_declaration(&mut self, id: DeclId) {
        let decl = self.ast.decl(id);
        self.annotate(&decl.annotations, self.place_of(id));
        self.check_jvm_annotations(&decl.annotations, Some(id));
        if let DeclKind::Property(property) = &decl.kind {
            self.annotate_part(&property.field_annotations, Targets::FIELD);
            property
                .getter
                .iter()
                .chain(&property.setter)
                .for_each(|it| self.check_jvm_annotations(&it.annotations, Some(id)));
        }
        for param in &decl.type_params {
            self.annotate_part(&param.annotations, Targets::TYPE_PARAMETER);
            param.bounds.iter().for_each(|bound| self.annotate_type(bound));
        }
        let (contexts, params, types): (&[ParamDecl], &[ParamDecl], _) = match &decl.kind {
            DeclKind::Function(own) => (&own.contexts, &own.params, [&own.receiver, &own.returns]),
            DeclKind::Constructor(own) => (&[], &own.params, [&None, &None]),
            DeclKind::Property(own) if !is_variable(id, decl) => (&own.contexts, &[], [&own.receiver, &own.ty]),
            DeclKind::Class(own) => return own.supertypes.iter().for_each(|it| self.annotate_type(&it.ty)),
            DeclKind::TypeAlias(target) => return self.annotate_type(target),
            _ => return,
        };
        contexts.iter().for_each(|context| self.annotate_part(&context.annotations, Targets::VALUE_PARAMETER));
        let parameter_types = contexts.iter().chain(params).map(|param| &param.ty);
        parameter_types.chain(types).flatten().for_each(|ty| self.annotate_type(ty));
    }

    /// Enters the scope of the annotations of a parameter of `owner`.
    pub(in crate::resolve) fn annotate_parameter(&mut self, owner: DeclId, param: &'a ParamDecl) {
        let place = self.property_of_parameter(owner, param).map(|property| self.place_of(property));
        self.annotate(&param.annotations, place.unwrap_or(Targets::VALUE_PARAMETER));
    }

    /// Enters the scope of the accessor's annotations.
    pub(in crate::resolve) fn annotate_accessor(&mut self, property: &PropertyDecl, accessor: &'a Accessor) {
        let is_getter = property.getter.as_deref().is_some_and(|getter| std::ptr::eq(getter, accessor));
        self.annotate(
            &accessor.annotations,
            if is_getter { Targets::PROPERTY_GETTER } else { Targets::PROPERTY_SETTER },
        );
        accessor.param.iter().for_each(|param| self.annotate_part(&param.annotations, Targets::VALUE_PARAMETER));
        self.plugins_enter_accessor(accessor);
    }

    /// Enters the scope of the annotations before `inner`.
    pub(in crate::resolve) fn annotate_expression(&mut self, annotations: &'a [Annotation], inner: &Expr) {
        let place = match inner.kind {
            ExprKind::Object(_) => Targets::CLASS | Targets::EXPRESSION,
            ExprKind::AnonymousFunction { .. } | ExprKind::Lambda(_) => FUNCTION_LITERAL,
            ExprKind::Block(_) => Targets::all(),
            _ => Targets::EXPRESSION,
        };
        self.annotate(annotations, place);
    }

    /// Enters the scope of the lambda's annotations.
    pub(in crate::resolve) fn annotate_lambda(&mut self, lambda: &'a Lambda) {
        self.annotate(&lambda.annotations, FUNCTION_LITERAL);
        self.check_jvm_annotations(&lambda.annotations, None);
        for pattern in lambda.params.iter().flatten() {
            if let Pattern::Single(binding) = pattern {
                self.annotate_part(&binding.annotations, Targets::VALUE_PARAMETER);
            }
        }
    }

    pub(in crate::resolve) fn annotate_anonymous_function(&mut self, id: DeclId, params: &'a [ParamDecl]) {
        self.annotate_part(&self.ast.decl(id).annotations, FUNCTION_LITERAL);
        params.iter().for_each(|param| self.annotate_part(&param.annotations, Targets::VALUE_PARAMETER));
    }

    pub(in crate::resolve) fn annotate_binding(&mut self, binding: &'a Binding) {
        self.annotate_part(&binding.annotations, Targets::LOCAL_VARIABLE | Targets::VALUE_PARAMETER);
    }

    pub(in crate::resolve) fn annotate_type(&mut self, written: &'a TypeRef) {
        self.annotate_part(&written.annotations, Targets::TYPE);
        match &written.kind {
            TypeRefKind::Path(segments) => segments.iter().for_each(|it| self.annotate_type_arguments(&it.args)),
            TypeRefKind::Function(function) => {
                let inputs = function.contexts.iter().chain(&function.receiver).chain(&function.params);
                inputs.chain([&function.returns]).for_each(|part| self.annotate_type(part));
            }
            TypeRefKind::DefinitelyNotNull(inner) => self.annotate_type(inner),
            _ => {}
        }
    }

    pub(in crate::resolve) fn annotate_type_arguments(&mut self, arguments: &'a [TypeArgRef]) {
        arguments.iter().filter_map(TypeArgRef::written).for_each(|argument| self.annotate_type(argument));
    }

    /// Checks annotations whose scope holds no code.
    pub(in crate::resolve) fn annotate_part(&mut self, annotations: &'a [Annotation], place: Targets) {
        if !annotations.is_empty() {
            self.scoped(|this| this.annotate(annotations, place));
        }
    }

    /// `earlier` has the annotations before it in the same place, each with its class.
    pub(super) fn check_placement(
        &mut self,
        annotation: &Annotation,
        class: &Class,
        place: Targets,
        earlier: &[(&Annotation, ClassId)],
    ) {
        let (span, name, before) = (annotation.ty.span, class.id.relative(), self.outcome.problems.len());
        let wanted = annotation.use_site.map_or(place, |site| Targets::of_use_site(&site));
        let is_repeated = earlier.iter().any(|(other, id)| *id == class.id && other.use_site == annotation.use_site);
        if !Targets::allowed_by(class).intersects(wanted) {
            let code = match annotation.use_site {
                Some(_) => OfDeclaration::WrongAnnotationTargetWithUseSiteTarget,
                None => OfDeclaration::WrongAnnotationTarget,
            };
            self.error(span, code, OnDeclaration::WrongTarget(name.into()));
        } else if is_repeated && !is_repeatable(class) {
            self.error(span, OfDeclaration::RepeatedAnnotation, OnDeclaration::NotRepeatable(name.into()));
        }
        if place == Targets::EXPRESSION {
            self.defer_since(before);
        }
    }

    /// An annotation without arguments still calls a constructor.
    pub(super) fn check_bare_annotation(&mut self, annotation: &Annotation, class: &Class) {
        if class.flags.contains(Flags::JAVA) {
            return;
        }
        let (span, name) = (annotation.ty.span, class.id.relative());
        match self.lookup.members(class.id, name!("<init>")).first() {
            None if self.lookup.is_expect(class) => {
                let message = OnUse::ExpectWithoutConstructor(name.into());
                self.error(span, OfUse::NoImplicitDefaultConstructorOnExpectClass, message);
            }
            Some(constructor)
                if let Some(param) =
                    constructor.callable.params.iter().find(|it| !it.has_default && it.vararg_element.is_none()) =>
            {
                self.error(span, OfUse::NoValueForParameter, OnUse::MissingArguments(name.into(), param.name.into()));
            }
            _ => {}
        }
    }
}

fn is_variable(id: DeclId, decl: &Decl) -> bool {
    id.is_local() && decl.parent.is_none()
}

impl Resolver<'_> {
    /// For a property, the parts that it has.
    pub(in crate::resolve) fn place_of(&self, id: DeclId) -> Targets {
        let decl = self.ast.decl(id);
        let has_no_fields = decl.parent.is_some_and(|class| {
        matches!(&self.ast.decl(class).kind, DeclKind::Class(it) if matches!(it.keyword, ClassKeyword::Interface | ClassKeyword::Annotation))
    });
        let field = if has_no_fields || decl.modifiers.contains(Modifiers::ABSTRACT) {
            Targets::empty()
        } else {
            Targets::FIELD
        };
        match &decl.kind {
            DeclKind::Class(class) if class.keyword == ClassKeyword::Annotation => {
                Targets::CLASS | Targets::ANNOTATION_CLASS
            }
            DeclKind::Class(_) => Targets::CLASS,
            DeclKind::Function(_) => Targets::FUNCTION,
            DeclKind::Property(_) if is_variable(id, decl) => Targets::LOCAL_VARIABLE,
            DeclKind::Property(property) if property.constructor_param.is_some() => {
                Targets::VALUE_PARAMETER | Targets::PROPERTY | field
            }
            DeclKind::Property(property) if property.delegate.is_some() || property.is_only_computed() => {
                Targets::PROPERTY
            }
            DeclKind::Property(_) | DeclKind::EnumEntry { .. } => Targets::PROPERTY | field,
            DeclKind::Constructor(_) => Targets::CONSTRUCTOR,
            DeclKind::TypeAlias(_) => Targets::TYPEALIAS,
            DeclKind::Init(_) => Targets::all(),
        }
    }
}

fn is_repeatable(class: &Class) -> bool {
    [
        class_id!("kotlin.annotation/Repeatable"),
        class_id!("java.lang.annotation/Repeatable"),
        class_id!("kotlin.jvm/JvmRepeatable"),
    ]
    .into_iter()
    .any(|mark| class.annotations.has(mark))
}
