//! The serialization plugin's `FirSerializationPluginClassChecker`: what a serializable class needs of the classes that
//! it holds and extends. The members that the plugin adds are in `view/plugins`.

use crate::decl::{Class, ClassKind, Flags};
use crate::diagnostic::{OfDeclaration, OnDeclaration};
use crate::name::ClassId;
use crate::project::SERIALIZATION_PLUGIN;
use crate::resolve::Resolver;
use crate::resolve::classes::ClassScopes;
use crate::syntax::ast::{Annotation, ClassDecl, DeclId, DeclKind, Modifiers, Span, TypeRef, TypeRefKind};
use crate::types::Type;
use crate::{class_id, name};

/// With these annotations or serializers, the serializer is looked up at run time.
const AT_RUN_TIME: [&str; 4] = [
    "kotlinx.serialization/Contextual",
    "kotlinx.serialization/Polymorphic",
    "kotlinx.serialization/ContextualSerializer",
    "kotlinx.serialization/PolymorphicSerializer",
];

fn serializable() -> ClassId {
    class_id!("kotlinx.serialization/Serializable")
}

impl<'a> Resolver<'a> {
    pub(super) fn check_serializable_class(
        &mut self,
        id: DeclId,
        body: &'a ClassDecl,
        class: &Class,
        scopes: &ClassScopes<'a>,
    ) {
        let decl = self.ast.decl(id);
        if self.lookup.view.settings.has_plugin(SERIALIZATION_PLUGIN) {
            self.suspect_named_classes(&decl.annotations);
            body.members.iter().for_each(|member| self.suspect_named_classes(&self.ast.decl(*member).annotations));
        }
        if !class.flags.contains(Flags::SERIALIZABLE) || class.flags.contains(Flags::EXPECT) {
            return;
        }
        let annotation = self.find_annotation(&decl.annotations, serializable());
        let is_generated = annotation.is_none_or(|it| it.args.is_empty())
            || class.annotations.has(class_id!("kotlinx.serialization/KeepGeneratedSerializer"));
        if !is_generated || class.kind == ClassKind::Enum {
            return;
        }
        if let Some(parent) = self.parent_without_constructor(class) {
            let message = OnDeclaration::UnserializableParent(parent.relative().into());
            let span = annotation.map_or(self.start_of(id), |it| it.ty.span);
            return self.error(span, OfDeclaration::NonSerializableParentMustHaveNoargCtor, message);
        }
        if class.kind == ClassKind::Class {
            self.check_jvm_transients(body, class);
            _ = body
                .members
                .iter()
                .all(|member| self.scoped(|this| this.check_serializable_property(body, *member, scopes)));
        }
    }

    /// The plugin needs the constructor of a serializer, and the properties of a class that it makes one for.
    fn suspect_named_classes(&mut self, annotations: &'a [Annotation]) {
        for mark in [serializable(), class_id!("kotlinx.serialization/Serializer")] {
            let Some(annotation) = self.find_annotation(annotations, mark) else { continue };
            for class in self.class_literals(annotation).into_iter().filter_map(|id| self.lookup.header(id)) {
                if class.kind == ClassKind::Class
                    && class.flags.contains(Flags::EXPECT)
                    && !self.lookup.is_own(class.origin)
                {
                    let message = OnDeclaration::UnsureSerializer(class.id.relative().into());
                    self.suspect(annotation.ty.span, OfDeclaration::SerializerNotFound, message);
                }
            }
        }
    }

    fn parent_without_constructor(&self, class: &Class) -> Option<ClassId> {
        let parent = self.superclass_of(class)?;
        let mut constructors = self.lookup.members(parent.id, name!("<init>")).iter();
        (!self.lookup.is_serializable(parent) && !constructors.any(|it| it.callable.params.is_empty()))
            .then_some(parent.id)
    }

    /// The JVM's annotation makes sense only if the class names `java.io.Serializable` as a supertype.
    fn check_jvm_transients(&mut self, body: &ClassDecl, class: &Class) {
        let code = OfDeclaration::IncorrectTransient;
        if !self.warns(code) || class.supertypes.contains(&Type::simple(class_id!("java.io/Serializable"))) {
            return;
        }
        for member in body.members.iter().map(|member| self.ast.decl(*member)) {
            if let Some(written) = self.find_annotation(&member.annotations, class_id!("kotlin.jvm/Transient"))
                && self.find_annotation(&member.annotations, class_id!("kotlinx.serialization/Transient")).is_none()
            {
                self.scoped(|this| {
                    this.allow(&member.annotations);
                    this.error(written.ty.span, code, OnDeclaration::JvmTransient(member.name.name.into()));
                });
            }
        }
    }

    /// Returns whether the plugin goes on. It checks nothing after a property whose serializer is found at run time.
    fn check_serializable_property(&mut self, class: &'a ClassDecl, id: DeclId, scopes: &ClassScopes<'a>) -> bool {
        let decl = self.ast.decl(id);
        let (DeclKind::Property(property), Some(callable)) = (&decl.kind, self.signature(id, scopes)) else {
            return true;
        };
        let has_field = !decl.modifiers.intersects(Modifiers::ABSTRACT | Modifiers::STATIC)
            && property.delegate.is_none()
            && !property.is_only_computed();
        if !has_field || callable.annotations.has(class_id!("kotlinx.serialization/Transient")) {
            return true;
        }
        let parameter = class.primary_constructor.zip(property.constructor_param);
        let written =
            parameter.map_or(&property.ty, |(constructor, index)| &self.written_parameters(constructor)[index].ty);
        let (ty, span) =
            (self.return_type(&callable.into()), written.as_ref().map_or(decl.name.span, |written| written.span));
        self.allow(&decl.annotations);
        match self.named_serializer(&decl.annotations) {
            Some(serializer) if AT_RUN_TIME.contains(&serializer.0.as_str()) => return false,
            Some(serializer) => self.check_serializer_fits(span, serializer, ty),
            None => self.check_serializer_exists(span, ty, written.as_ref()),
        }
        true
    }

    fn check_serializer_exists(&mut self, span: Span, ty: Type, written: Option<&'a TypeRef>) {
        let Some(class) = self.class_of(ty) else { return };
        if let Some(serializer) = written.and_then(|written| self.named_serializer(&written.annotations)) {
            return self.check_serializer_fits(span, serializer, ty);
        }
        let segment =
            written.and_then(|it| if let TypeRefKind::Path(segments) = &it.kind { segments.last() } else { None });
        if written.is_some_and(|written| self.alias_names_serializer(written)) {
            return;
        }
        if !self.has_serializer(class) {
            let message = OnDeclaration::NoSerializer(class.id.display_name().into());
            // Today an annotation on the inferred type may name one, which we do not keep.
            if written.is_none() && self.lookup.view.reads_metadata {
                self.suspect(span, OfDeclaration::SerializerNotFound, message.clone());
            }
            return self.error(span, OfDeclaration::SerializerNotFound, message);
        }

        // A serializer of the class's own may need none for the arguments.
        if class.annotations.listed(serializable()).next().is_some() {
            return;
        }
        for argument in segment.into_iter().flat_map(|segment| &segment.args).filter_map(|it| it.written()) {
            let ty = self.reader.quietly(|reader| reader.resolve(argument, &self.scope.types));
            self.check_serializer_exists(argument.span, ty, Some(argument));
        }
    }

    fn check_serializer_fits(&mut self, span: Span, serializer: ClassId, ty: Type) {
        if let Some((served, own)) =
            self.served_class(serializer).zip(ty.class_id()).filter(|(served, own)| served != own)
            && !AT_RUN_TIME.contains(&serializer.0.as_str())
        {
            let message = OnDeclaration::WrongSerializer(
                serializer.relative().into(),
                served.relative().into(),
                own.relative().into(),
            );
            self.error(span, OfDeclaration::SerializerTypeIncompatible, message);
        }
    }

    /// The serializer that the annotations name, or the annotation that stands for one.
    fn named_serializer(&mut self, annotations: &'a [Annotation]) -> Option<ClassId> {
        let named = self.find_annotation(annotations, serializable()).and_then(|it| self.class_literals(it).pop());
        named.or_else(|| {
            self.annotation_classes(annotations).into_iter().find(|it| AT_RUN_TIME.contains(&it.0.as_str()))
        })
    }

    fn alias_names_serializer(&mut self, written: &TypeRef) -> bool {
        let alias = self.reader.written_classifier(written, &self.scope.types).and_then(|id| self.lookup.alias(id));
        alias.is_some_and(|alias| {
            alias.annotations.of_expansion.iter().any(|it| it.package() == "kotlinx.serialization")
        })
    }

    fn has_serializer(&mut self, class: &Class) -> bool {
        matches!(class.kind, ClassKind::Interface | ClassKind::Enum)
            || has_standard_serializer(class.id)
            || self.lookup.is_serializable(class)
            || self.listed_on_file(class_id!("kotlinx.serialization/UseContextualSerialization")).contains(&class.id)
            || (self.listed_on_file(class_id!("kotlinx.serialization/UseSerializers")).into_iter())
                .any(|serializer| self.served_class(serializer).is_none_or(|served| served == class.id))
    }

    fn listed_on_file(&mut self, class: ClassId) -> Vec<ClassId> {
        self.find_annotation(&self.ast.annotations, class).map(|it| self.class_literals(it)).unwrap_or_default()
    }

    /// The `T` of a `KSerializer<T>`.
    fn served_class(&self, serializer: ClassId) -> Option<ClassId> {
        let supertype =
            self.lookup.class(serializer)?.shape.ancestor(class_id!("kotlinx.serialization/KSerializer"))?;
        supertype.as_class()?.args.first()?.ty()?.class_id()
    }
}

/// Interfaces need none.
fn has_standard_serializer(class: ClassId) -> bool {
    const VALUES: [&str; 12] =
        ["Boolean", "Byte", "Short", "Int", "Long", "Float", "Double", "Char", "UByte", "UShort", "UInt", "ULong"];
    let name = class.relative();
    match class.package() {
        "kotlin" => {
            VALUES.contains(&name.trim_end_matches("Array"))
                || matches!(name, "Array" | "String" | "Unit" | "Nothing" | "Pair" | "Triple")
        }
        "kotlin.collections" | "java.util" => {
            matches!(name, "ArrayList" | "HashSet" | "LinkedHashSet" | "HashMap" | "LinkedHashMap")
        }
        "java.lang" => VALUES.contains(&name) || matches!(name, "Integer" | "Character" | "String"),
        "kotlin.time" => matches!(name, "Duration" | "Instant"),
        "kotlin.uuid" => name == "Uuid",
        _ => false,
    }
}
