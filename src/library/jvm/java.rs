//! A Java class as it is declared: its header is converted at once, its members by name.

use std::sync::{Arc, OnceLock};

use prost::bytes::Bytes;
use thin_vec::ThinVec;

use super::class_file::{self, AccessFlags, Attributes, ClassFile, Member, Position};
use super::java_types::JavaTypes;
use super::signature::{JavaType, Signature};
use super::{Classpath, JvmClass};
use crate::decl::jvm::{self, Qualifiers};
use crate::decl::{
    Annotations, Callable, CallableKind, Class, ClassKind, Deprecation, DeprecationLevel, Flags, Modality, Param,
    Visibility,
};
use crate::library::Context;
use crate::library::by_name::ByName;
use crate::library::error::{Decoded, Malformed};
use crate::name::{ClassId, Name};
use crate::types::{Type, TypeArg};
use crate::{class_id, name};

pub(in crate::library) struct JavaClass {
    pub header: Arc<Class>,
    file: ClassFile,
    bytes: Bytes,
    null_marked: bool,
    members: OnceLock<Members>,
}

#[derive(Default)]
struct Members {
    declared: Vec<Member>,
    /// Indices into `declared`. `None` is the constructor that Kotlin sees in an annotation class.
    by_name: ByName<Option<usize>>,
}

impl JavaClass {
    pub(super) fn new(
        id: ClassId,
        file: ClassFile,
        bytes: Bytes,
        classpath: &Classpath,
        context: &Context,
    ) -> Decoded<Self> {
        let attributes = &file.attributes;
        let access = file.nesting().map_or(file.access, |nesting| nesting.access);
        let outer = match id.outer().and_then(|outer| classpath.class(outer, context)) {
            Some(JvmClass::Java(outer)) => Some(outer),
            _ => None,
        };
        let inherited =
            outer.map_or_else(|| classpath.is_null_marked(id.package(), context), |outer| outer.null_marked);
        let null_marked = is_null_marked(attributes, inherited);
        let is_inner = id.outer().is_some() && !access.contains(AccessFlags::STATIC);
        let outer_params = outer.filter(|_| is_inner).map_or(&[][..], |outer| &outer.header.type_params);

        let signature = match &attributes.signature {
            Some(signature) => Signature::parse(signature)?,
            None => {
                let plain = |name: &String| JavaType::Class { internal: name.clone(), args: Vec::new() };
                Signature { types: file.supertypes.iter().map(plain).collect(), ..Signature::default() }
            }
        };
        let scope = outer_params.iter().map(|decl| decl.param).collect();
        let mut types = JavaTypes { classpath, file: &file, attributes, scope, null_marked };
        let mut type_params = types.declare(id.0, &signature.type_params);
        type_params.extend_from_slice(outer_params);

        let kind = kind_of(access);
        let mut enum_entries = Vec::new();
        if kind == ClassKind::Enum {
            let members = class_file::members(&bytes)?;
            enum_entries.extend(members.iter().filter(|member| is_enum_entry(member)).map(|member| member.name));
        }
        let sealed_subclasses: Vec<_> = attributes.permitted_subclasses.iter().filter_map(|c| file.id_of(c)).collect();
        let nested = attributes.nesting.iter().filter(|entry| !entry.access.contains(AccessFlags::SYNTHETIC));
        let nested = nested.filter_map(|entry| entry.member_of.as_ref()).filter(|(outer, _)| *outer == file.name);
        let header = Class {
            id,
            kind,
            visibility: visibility(access),
            modality: match kind {
                ClassKind::Enum | ClassKind::Annotation => Modality::Final,
                _ if !sealed_subclasses.is_empty() => Modality::Sealed,
                _ => modality(access - AccessFlags::STATIC - AccessFlags::PRIVATE),
            },
            flags: Flags::JAVA | attributes.flags | if is_inner { Flags::INNER } else { Flags::empty() },
            type_params,
            supertypes: signature
                .types
                .iter()
                .enumerate()
                .filter_map(|(index, ty)| types.supertype(ty, index))
                .collect(),
            companion: None,
            nested: nested.map(|(_, name)| Name::from(name)).collect(),
            enum_entries,
            sealed_subclasses,
            annotations: annotations(attributes),
            origin: context.origin,
        };
        Ok(Self { header: Arc::new(header), file, bytes, null_marked, members: OnceLock::new() })
    }

    pub fn members(&self, name: Name, classpath: &Classpath, context: &Context) -> &[Arc<Callable>] {
        let Members { declared, by_name } = self.index(context);
        by_name.get(name, |indices| {
            let convert = |index: &Option<usize>| {
                let callable = match index {
                    Some(index) => self.member(&declared[*index], classpath),
                    None => self.annotation_constructor(declared, classpath),
                };
                context.check(callable.map_err(|error| error.within(format_args!("{}.{name}", self.header.id))))
            };
            indices.iter().filter_map(convert).collect()
        })
    }

    pub fn member_names(&self, context: &Context) -> Vec<Name> {
        self.index(context).by_name.names()
    }

    fn index(&self, context: &Context) -> &Members {
        self.members.get_or_init(|| {
            let declared = class_file::members(&self.bytes).map_err(|error| error.within(self.header.id));
            let mut declared = context.check(declared).unwrap_or_default();
            declared.retain(|member| {
                let is_bridge = is_method(member) && member.access.contains(AccessFlags::BRIDGE);
                !is_bridge && !member.access.contains(AccessFlags::SYNTHETIC) && member.name != "<clinit>"
            });
            let mut by_name = ByName::default();
            declared.iter().enumerate().for_each(|(index, member)| by_name.push(member.name, Some(index)));
            if self.header.kind == ClassKind::Annotation {
                by_name.push(name!("<init>"), None);
            }
            Members { declared, by_name }
        })
    }

    fn member(&self, member: &Member, classpath: &Classpath) -> Decoded<Callable> {
        let Member { name, access, ref attributes, .. } = *member;
        let mut signature = Signature::parse(attributes.signature.as_ref().unwrap_or(&member.descriptor))?;
        let result = signature.types.pop().ok_or_else(|| Malformed::new("it has no type"))?;
        let mut types = JavaTypes {
            classpath,
            file: &self.file,
            attributes,
            scope: self.header.type_params.iter().map(|decl| decl.param).collect(),
            null_marked: is_null_marked(attributes, self.null_marked),
        };
        let mut callable = self.constructor();
        callable.name = name;
        callable.visibility = visibility(access);
        callable.annotations = annotations(attributes);
        callable.type_params = types.declare(name, &signature.type_params);
        callable.flags.set(Flags::STATIC, access.contains(AccessFlags::STATIC));
        let declared = attributes.qualifiers;

        if is_enum_entry(member) {
            callable.kind = CallableKind::EnumEntry;
        } else if !is_method(member) {
            let is_constant = attributes.has_value && access.contains(AccessFlags::FINAL);
            let declared = if is_constant { declared.or(Qualifiers::NOT_NULL) } else { declared };
            callable.kind = CallableKind::Property;
            callable.returns = Some(types.convert(&result, Position::Result, declared));
            callable.flags.set(Flags::VAR, !access.contains(AccessFlags::FINAL));
            callable.flags.set(Flags::CONST, is_constant && access.contains(AccessFlags::STATIC));
        } else if self.header.kind == ClassKind::Annotation {
            callable.kind = CallableKind::Property;
            callable.returns = Some(types.in_annotation(&result));
        } else if name == "<init>" {
            // Only the descriptor lists the outer instance, or an enum entry's name and ordinal.
            let implicit = match self.header.kind {
                _ if attributes.signature.is_some() => 0,
                ClassKind::Enum => 2,
                _ => self.header.flags.contains(Flags::INNER).into(),
            };
            callable.params = params(member, signature.params.get(implicit..).unwrap_or_default(), &types);
        } else {
            callable.kind = CallableKind::Function;
            callable.modality = modality(access);
            callable.params = params(member, &signature.params, &types);
            callable.returns = Some(types.convert(&result, Position::Result, declared));
            let is_operator = jvm::is_operator(&name, callable.params.len(), access.contains(AccessFlags::VARARGS));
            callable.flags.set(Flags::OPERATOR, is_operator && !access.contains(AccessFlags::STATIC));
        }
        Ok(callable)
    }

    /// It has a parameter for each method. `value` comes first, and is a vararg if it is an array.
    fn annotation_constructor(&self, declared: &[Member], classpath: &Classpath) -> Decoded<Callable> {
        let mut constructor = self.constructor();
        for method in declared.iter().filter(|member| is_method(member)) {
            let Some(ty) = self.member(method, classpath)?.returns else { continue };
            let has_default = method.attributes.has_value;
            let param = Param { has_default, ..Param::plain(method.name, ty) };
            if method.name != "value" {
                constructor.params.push(param);
                continue;
            }
            let element = method.descriptor.strip_prefix("()[").and_then(|element| match element.parse() {
                Ok(primitive) => jvm::primitive_of_descriptor(primitive),
                Err(_) => ty.as_class()?.args.first()?.ty(),
            });
            constructor.params.insert(0, Param { vararg_element: element, ..param });
        }
        Ok(constructor)
    }

    /// A public constructor without parameters, which the other members are made from.
    fn constructor(&self) -> Callable {
        let Class { id, ref type_params, origin, .. } = *self.header;
        Callable {
            kind: CallableKind::Constructor,
            name: name!("<init>"),
            package: id.package().into(),
            owner: Some(id),
            visibility: Visibility::Public,
            modality: Modality::Final,
            flags: Flags::JAVA,
            type_params: Vec::new(),
            contexts: ThinVec::new(),
            receiver: None,
            params: Vec::new(),
            returns: Some(Type::class(id, type_params.iter().map(|decl| TypeArg::invariant(Type::param(decl.param))))),
            contract: ThinVec::new(),
            annotations: Annotations::default(),
            file_class: None,
            origin,
        }
    }
}

fn params(method: &Member, stored: &[JavaType<'_>], types: &JavaTypes<'_>) -> Vec<Param> {
    // Lists about parameters may or may not include the implicit leading ones, so they are aligned at the end.
    fn from_end<T: Copy>(list: &[T], distance: usize) -> Option<T> {
        list.iter().rev().nth(distance).copied()
    }
    let convert = |(index, ty): (usize, &JavaType<'_>)| {
        let (position, following) = (Position::Param(index), stored.len() - index - 1);
        let is_vararg = following == 0 && method.access.contains(AccessFlags::VARARGS);
        let name = from_end(&method.attributes.param_names, following)
            .flatten()
            .unwrap_or_else(|| Name::from(&format!("p{index}")));
        let vararg_element = if is_vararg { types.vararg_element(ty, position) } else { None };
        let ty =
            types.convert(ty, position, from_end(&method.attributes.param_qualifiers, following).unwrap_or_default());
        Param { vararg_element, ..Param::plain(name, ty) }
    };
    stored.iter().enumerate().map(convert).collect()
}

pub(super) fn is_null_marked(attributes: &Attributes, inherited: bool) -> bool {
    let has = |class| attributes.annotations.classes.contains(&class);
    has(class_id!("org.jspecify.annotations/NullMarked"))
        || has(class_id!("org.jspecify.nullness/NullMarked"))
        || inherited && !has(class_id!("org.jspecify.annotations/NullUnmarked"))
}

fn annotations(attributes: &Attributes) -> Annotations {
    let by_comment = attributes.is_deprecated.then_some(Deprecation::Level(DeprecationLevel::Warning));
    Annotations { deprecation: attributes.annotations.deprecation.or(by_comment), ..attributes.annotations.clone() }
}

fn is_method(member: &Member) -> bool {
    member.descriptor.starts_with('(')
}

fn is_enum_entry(member: &Member) -> bool {
    !is_method(member) && member.access.contains(AccessFlags::ENUM)
}

fn kind_of(access: AccessFlags) -> ClassKind {
    let kinds = [
        (AccessFlags::ANNOTATION, ClassKind::Annotation),
        (AccessFlags::INTERFACE, ClassKind::Interface),
        (AccessFlags::ENUM, ClassKind::Enum),
    ];
    kinds.into_iter().find(|(flag, _)| access.contains(*flag)).map_or(ClassKind::Class, |(_, kind)| kind)
}

fn visibility(access: AccessFlags) -> Visibility {
    let levels = [
        (AccessFlags::PUBLIC, Visibility::Public),
        (AccessFlags::PROTECTED, Visibility::Protected),
        (AccessFlags::PRIVATE, Visibility::Private),
    ];
    levels.into_iter().find(|(flag, _)| access.contains(*flag)).map_or(Visibility::Package, |(_, level)| level)
}

fn modality(access: AccessFlags) -> Modality {
    if access.contains(AccessFlags::ABSTRACT) {
        Modality::Abstract
    } else if access.intersects(AccessFlags::FINAL | AccessFlags::STATIC | AccessFlags::PRIVATE) {
        Modality::Final
    } else {
        Modality::Open
    }
}
