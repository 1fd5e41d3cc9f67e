//! The headers of source classes and type aliases. Follows `FirSupertypeResolverVisitor` and `FirStatusResolver`:
//! supertypes are resolved before anything that a class inherits is in scope, and a modifier that is not written gets
//! its default.

use super::{Reader, TypeLevel, TypeScope};
use crate::class_id;
use crate::decl::{Annotations, Class, ClassKind, Flags, Modality, TypeAlias, TypeParamDecl, Visibility};
use crate::name::ClassId;
use crate::project::Platform;
use crate::syntax::ast::{self, ClassKeyword, DeclId, DeclKind, Modifiers, TypeRefKind};
use crate::types::{Type, Variance};
use crate::view::{FileId, plugins};

pub fn class_id_of(ast: &ast::File, file: FileId, id: DeclId) -> ClassId {
    let decl = ast.decl(id);
    match decl.parent {
        Some(parent) if !decl.name.name.is_empty() => class_id_of(ast, file, parent).nested(&decl.name.name),
        _ if id.is_local() => ClassId::local(&decl.name.name, &format!("{}:{}", file.0, id.0 ^ DeclId::LOCAL)),
        _ => ClassId::new(&ast.package, &decl.name.name),
    }
}

pub fn visibility_of(ast: &ast::File, modifiers: Modifiers) -> Visibility {
    let written = [
        (Modifiers::PUBLIC, Visibility::Public),
        (Modifiers::PRIVATE, Visibility::Private),
        (Modifiers::INTERNAL, Visibility::Internal),
        (Modifiers::PROTECTED, Visibility::Protected),
    ];
    let default = if ast.is_java { Visibility::Package } else { Visibility::Public };
    written
        .into_iter()
        .find(|(modifier, _)| modifiers.contains(*modifier))
        .map_or(default, |(_, visibility)| visibility)
}

pub(super) fn modality_of(modifiers: Modifiers) -> Option<Modality> {
    let written = [
        (Modifiers::FINAL, Modality::Final),
        (Modifiers::SEALED, Modality::Sealed),
        (Modifiers::ABSTRACT, Modality::Abstract),
        (Modifiers::OPEN, Modality::Open),
    ];
    written.into_iter().find(|(modifier, _)| modifiers.contains(*modifier)).map(|(_, modality)| modality)
}

impl Reader<'_> {
    pub(super) fn flags_of(&self, id: DeclId) -> Flags {
        let written = [
            (Modifiers::INNER, Flags::INNER),
            (Modifiers::DATA, Flags::DATA),
            (Modifiers::VALUE, Flags::VALUE),
            (Modifiers::FUN, Flags::FUN_INTERFACE),
            (Modifiers::COMPANION, Flags::COMPANION),
            (Modifiers::OPERATOR, Flags::OPERATOR),
            (Modifiers::INFIX, Flags::INFIX),
            (Modifiers::INLINE, Flags::INLINE),
            (Modifiers::SUSPEND, Flags::SUSPEND),
            (Modifiers::EXTERNAL, Flags::EXTERNAL),
            (Modifiers::CONST, Flags::CONST),
            (Modifiers::STATIC, Flags::STATIC),
        ];
        let modifiers = self.ast.decl(id).modifiers;
        let mut flags: Flags =
            written.into_iter().filter(|(modifier, _)| modifiers.contains(*modifier)).map(|(_, flag)| flag).collect();
        let mut enclosing = std::iter::successors(Some(id), |id| self.ast.decl(*id).parent);
        flags.set(Flags::EXPECT, enclosing.any(|id| self.ast.decl(id).modifiers.contains(Modifiers::EXPECT)));
        flags.set(Flags::JAVA, self.ast.is_java);
        flags
    }

    /// `scope` already holds the parameters.
    pub(super) fn type_params(&mut self, id: DeclId, scope: &TypeScope) -> Vec<TypeParamDecl> {
        let written = &self.ast.decl(id).type_params;
        let params = written.iter().zip(self.own_type_params(id)).map(|(written, param)| TypeParamDecl {
            param,
            variance: match written.modifiers {
                modifiers if modifiers.contains(Modifiers::OUT) => Variance::Out,
                modifiers if modifiers.contains(Modifiers::IN) => Variance::In,
                _ => Variance::Invariant,
            },
            reified: written.modifiers.contains(Modifiers::REIFIED),
            bounds: written.bounds.iter().map(|bound| self.resolve(bound, scope)).collect(),
        });
        params.collect()
    }

    pub fn class(&mut self, id: DeclId, around: &TypeScope) -> Option<Class> {
        let decl = self.ast.decl(id);
        let DeclKind::Class(body) = &decl.kind else { return None };
        let class_id = class_id_of(self.ast, self.file, id);
        let kind = match body.keyword {
            ClassKeyword::Class => ClassKind::Class,
            ClassKeyword::Interface => ClassKind::Interface,
            ClassKeyword::Enum => ClassKind::Enum,
            ClassKeyword::Annotation => ClassKind::Annotation,
            ClassKeyword::Object => ClassKind::Object,
        };
        let (annotations, marks) = self.annotations(&decl.annotations, around);
        let scope = self.with_type_params(id, &around.with(TypeLevel::Header(class_id)));
        let mut class = Class::synthetic(class_id, kind);
        class.type_params = self.type_params(id, &scope);
        if let Some(outer) = decl.parent.filter(|_| decl.modifiers.contains(Modifiers::INNER)) {
            let outer = self.lookup.header(class_id_of(self.ast, self.file, outer));
            class.type_params.extend(outer.iter().flat_map(|outer| outer.type_params.iter().cloned()));
        }
        if id.is_local() && decl.parent.is_none() {
            // A local class is generic in the type parameters around it.
            let sees_outer = |level: &&TypeLevel| match level {
                TypeLevel::Class(id) => id.is_local() || self.lookup.find(*id).is_some_and(|it| it.is_inner()),
                _ => true,
            };
            let captured = around
                .iter()
                .take_while(sees_outer)
                .flat_map(|level| if let TypeLevel::Params(params) = level { &params[..] } else { &[] });
            let plain = |param: &_| TypeParamDecl {
                param: *param,
                variance: Variance::Invariant,
                reified: false,
                bounds: Vec::new(),
            };
            class.type_params.extend(captured.map(plain));
        }
        class.supertypes = body.supertypes.iter().map(|supertype| self.supertype(&supertype.ty, &scope)).collect();
        match kind {
            ClassKind::Enum => class.supertypes.insert(0, Type::generic(class_id!("kotlin/Enum"), [class.own_type()])),
            ClassKind::Annotation => class.supertypes.push(Type::simple(class_id!("kotlin/Annotation"))),
            _ if self.lacks_record_class(&annotations) => {
                class.supertypes.push(Type::simple(class_id!("java.lang/Record")))
            }
            _ => {}
        }
        for member in body.members.iter().map(|member| self.ast.decl(*member)) {
            match member.kind {
                DeclKind::Class(_) | DeclKind::TypeAlias(_) => class.nested.push(member.name.name),
                DeclKind::EnumEntry { .. } => class.enum_entries.push(member.name.name),
                _ => {}
            }
            if member.modifiers.contains(Modifiers::STATIC) {
                class.flags |= Flags::HAS_STATICS;
            }
            if member.modifiers.contains(Modifiers::COMPANION) {
                class.companion = Some(member.name.name);
            }
        }
        let default_modality =
            if self.ast.is_java && kind == ClassKind::Class { Modality::Open } else { class.modality };
        let mut class = Class {
            visibility: if id.is_local() { Visibility::Local } else { visibility_of(self.ast, decl.modifiers) },
            modality: modality_of(decl.modifiers).unwrap_or(default_modality),
            flags: class.flags | self.flags_of(id) | marks,
            annotations,
            origin: self.origin(id),
            ..class
        };
        if modality_of(decl.modifiers).is_none() && plugins::opens(self.lookup, &class) {
            class.modality = Modality::Open;
        }
        plugins::complete_header(self.lookup, &mut class);
        Some(class)
    }

    /// On the JVM a record extends `java.lang.Record`. That adds nothing to a data class, unless the JDK is out of sight.
    fn lacks_record_class(&self, annotations: &Annotations) -> bool {
        annotations.has(class_id!("kotlin.jvm/JvmRecord"))
            && self.lookup.platform() == Some(Platform::Jvm)
            && !self.lookup.exists(class_id!("java.lang/Record"))
    }

    pub fn alias(&mut self, id: DeclId, around: &TypeScope) -> Option<TypeAlias> {
        let decl = self.ast.decl(id);
        let DeclKind::TypeAlias(target) = &decl.kind else { return None };
        let scope = self.with_type_params(id, around);
        let mut annotations = self.annotations(&decl.annotations, around).0;
        annotations.of_expansion =
            self.quietly(|reader| reader.annotations(&target.annotations, around)).0.classes.into();
        if let Some(inner) = self.written_classifier(target, &scope).and_then(|id| self.lookup.alias(id)) {
            annotations.of_expansion.extend(inner.annotations.of_expansion.iter().copied().chain([inner.id]));
        }
        if let TypeRefKind::Function(function) = &target.kind
            && let Some(receiver) = &function.receiver
        {
            annotations.of_expansion.extend(self.receiver_marks(receiver, &scope));
        }
        Some(TypeAlias {
            id: class_id_of(self.ast, self.file, id),
            visibility: visibility_of(self.ast, decl.modifiers),
            type_params: self.type_params(id, &scope),
            expanded: self.resolve(target, &scope),
            annotations,
            origin: self.origin(id),
        })
    }
}
