//! The parts of a class file that declare things.

pub(super) use noak::AccessFlags;
use noak::MStr;
use noak::reader::attributes::annotations::{
    Annotation as StoredAnnotation, ElementValue, ElementValuePair, TargetInfo, TargetType, TypeAnnotation,
    TypePathSegmentKind,
};
use noak::reader::attributes::{Attribute, AttributeContent};
use noak::reader::cpool::{self, ConstantPool, Index};

use crate::decl::jvm::Qualifiers;
use crate::decl::{Annotations, Flags};
use crate::kotlin::Version;
use crate::library::error::{Decoded, Malformed};
use crate::name::{ClassId, Name};

/// A class file without its fields and methods. Class names are internal ones, such as `java/util/Map$Entry`.
pub(super) struct ClassFile {
    pub name: String,
    pub access: AccessFlags,
    /// The superclass, then the interfaces.
    pub supertypes: Vec<String>,
    pub attributes: Attributes,
}

pub(super) struct Member {
    pub name: Name,
    pub descriptor: String,
    pub access: AccessFlags,
    pub attributes: Attributes,
}

#[derive(Default)]
pub(super) struct Attributes {
    pub signature: Option<String>,
    pub annotations: Annotations,
    pub flags: Flags,
    pub metadata: Option<Box<Metadata>>,
    pub nesting: Vec<Nesting>,
    pub permitted_subclasses: Vec<String>,
    pub param_names: Vec<Option<Name>>,
    /// Of a field or a method's result, by the annotations on its declaration.
    pub qualifiers: Qualifiers,
    pub param_qualifiers: Vec<Qualifiers>,
    pub type_qualifiers: Vec<(Position, Vec<Step>, Qualifiers)>,
    /// A field has a constant value, or an annotation's method a default.
    pub has_value: bool,
    /// Set by `@Deprecated` and by the `@deprecated` tag of a comment.
    pub is_deprecated: bool,
}

/// The arguments of `@kotlin.Metadata`.
#[derive(Default)]
pub(super) struct Metadata {
    pub kind: i32,
    pub version: Option<Version>,
    pub data: String,
    pub strings: Vec<String>,
    pub package: Option<String>,
}

/// An entry of the table of nested classes. A local or anonymous class has no `member_of`.
pub(super) struct Nesting {
    pub class: String,
    /// The outer class and the simple name.
    pub member_of: Option<(String, String)>,
    pub access: AccessFlags,
}

/// Which type of a declaration an annotation is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Result,
    Param(usize),
    /// The index of a type parameter. Its bounds are not told apart.
    Bound(usize),
    /// The superclass is 0.
    Supertype(usize),
}

/// One step from a type to a part of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Element,
    Argument(usize),
    WildcardBound,
}

impl ClassFile {
    pub fn parse(bytes: &[u8]) -> Decoded<Self> {
        let class = noak::reader::Class::new(bytes)?;
        let pool = Pool(class.pool());
        let supertypes = class.super_class().map(Ok).into_iter().chain(class.interfaces());
        Ok(Self {
            name: pool.class(class.this_class())?,
            access: class.access_flags(),
            supertypes: supertypes.map(|index| pool.class(index?)).collect::<Decoded<_>>()?,
            attributes: pool.attributes(class.attributes())?,
        })
    }

    /// This class's own entry in the table of nested classes.
    pub fn nesting(&self) -> Option<&Nesting> {
        self.attributes.nesting.iter().find(|entry| entry.class == self.name)
    }

    /// The id of a class that this file mentions, or `None` for a local one. A `$` can be part of a simple name, so
    /// only the table of nested classes tells where to split.
    pub fn id_of(&self, internal: &str) -> Option<ClassId> {
        let nesting = &self.attributes.nesting;
        let (mut top, mut path) = (internal, String::new());
        for _ in 0..=nesting.len() {
            let Some(entry) = nesting.iter().find(|entry| entry.class == top) else {
                let (package, name) = top.rsplit_once('/').unwrap_or(("", top));
                return Some(ClassId::new(&package.replace('/', "."), &[name, &path].concat()));
            };
            let (outer, name) = entry.member_of.as_ref()?;
            (top, path) = (outer, format!(".{name}{path}"));
        }
        None
    }
}

/// The internal name of a class.
pub(super) fn internal_name(id: ClassId) -> String {
    let separator = if id.package().is_empty() { "" } else { "/" };
    [&id.package().replace('.', "/"), separator, &id.relative().replace('.', "$")].concat()
}

/// The fields and methods of a class file.
pub(super) fn members(bytes: &[u8]) -> Decoded<Vec<Member>> {
    let class = noak::reader::Class::new(bytes)?;
    let pool = Pool(class.pool());
    let fields = class
        .fields()
        .into_iter()
        .map(|field| field.map(|field| (field.name(), field.descriptor(), field.access_flags(), field.attributes())));
    let methods = class.methods().into_iter().map(|method| {
        method.map(|method| (method.name(), method.descriptor(), method.access_flags(), method.attributes()))
    });
    let convert = |member: Result<_, noak::error::DecodeError>| {
        let (name, descriptor, access, attributes) = member?;
        let name = Name::from(&pool.text(name)?);
        Ok(Member { name, descriptor: pool.text(descriptor)?, access, attributes: pool.attributes(attributes)? })
    };
    fields.chain(methods).map(convert).collect()
}

/// The packages of a `module-info.class`, each with whether every module may use it.
pub(super) fn module_packages(bytes: &[u8]) -> Decoded<Vec<(Name, bool)>> {
    let class = noak::reader::Class::new(bytes)?;
    let pool = class.pool();
    let name = |index: u16| -> Decoded<Name> {
        let index = Index::<cpool::Package<'_>>::new(index)?;
        Ok(Name::from(&text(pool.retrieve(index)?.name).replace('/', ".")))
    };
    let mut packages = Vec::new();
    for attribute in class.attributes() {
        let attribute = attribute?;
        // The parser rejects a `requires` without a version, which is valid, so these two are read as plain words.
        let mut words = attribute.content().as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair));
        let mut after =
            |skipped: usize| words.nth(skipped).ok_or_else(|| Malformed::new("its descriptor is truncated"));
        match pool.get(attribute.name())?.content.as_bytes() {
            b"Module" => {
                let requires = usize::from(after(3)?);
                let mut friends = 0;
                for _ in 0..after(3 * requires)? {
                    let package = name(after(friends)?)?;
                    friends = after(1)?.into();
                    packages.push((package, friends == 0));
                }
            }
            b"ModulePackages" => {
                for _ in 0..after(0)? {
                    packages.push((name(after(0)?)?, false));
                }
            }
            _ => {}
        }
    }
    Ok(packages)
}

pub(super) fn text(stored: &MStr) -> String {
    stored.to_str().map_or_else(|| stored.chars_lossy().collect(), str::to_owned)
}

type Parsed<T> = Result<T, noak::error::DecodeError>;

struct Pool<'a, 'input>(&'a ConstantPool<'input>);

impl<'input> Pool<'_, 'input> {
    fn text(&self, index: Index<cpool::Utf8<'input>>) -> Decoded<String> {
        Ok(text(self.0.get(index)?.content))
    }

    fn class(&self, index: Index<cpool::Class<'input>>) -> Decoded<String> {
        Ok(text(self.0.retrieve(index)?.name))
    }

    fn attributes(&self, stored: impl IntoIterator<Item = Parsed<Attribute<'input>>>) -> Decoded<Attributes> {
        let mut found = Attributes::default();
        for attribute in stored {
            let attribute = attribute?;
            match self.0.get(attribute.name())?.content.as_bytes() {
                b"ConstantValue" | b"AnnotationDefault" => found.has_value = true,
                b"Signature" | b"InnerClasses" | b"PermittedSubclasses" | b"MethodParameters" => {
                    self.attribute(attribute.read_content(self.0)?, &mut found)?;
                }
                name if name.starts_with(b"Runtime") && name.ends_with(b"Annotations") => {
                    self.attribute(attribute.read_content(self.0)?, &mut found)?;
                }
                b"Deprecated" => found.is_deprecated = true,
                _ => {}
            }
        }
        Ok(found)
    }

    fn attribute(&self, content: AttributeContent<'input>, found: &mut Attributes) -> Decoded<()> {
        match content {
            AttributeContent::Signature(stored) => found.signature = Some(self.text(stored.signature())?),
            AttributeContent::InnerClasses(stored) => {
                for entry in stored.classes() {
                    let entry = entry?;
                    let member_of = match (entry.outer_class(), entry.inner_name()) {
                        (Some(outer), Some(name)) => Some((self.class(outer)?, self.text(name)?)),
                        _ => None,
                    };
                    let class = self.class(entry.inner_class())?;
                    found.nesting.push(Nesting { class, member_of, access: entry.inner_access_flags() });
                }
            }
            AttributeContent::PermittedSubclasses(stored) => {
                found.permitted_subclasses = stored.classes().iter().map(|c| self.class(c?)).collect::<Decoded<_>>()?;
            }
            AttributeContent::MethodParameters(stored) => {
                for param in stored.parameters() {
                    found
                        .param_names
                        .push(param?.name().map(|name| self.text(name)).transpose()?.as_deref().map(Name::from));
                }
            }
            AttributeContent::RuntimeVisibleAnnotations(stored) => self.annotations(stored.annotations(), found)?,
            AttributeContent::RuntimeInvisibleAnnotations(stored) => self.annotations(stored.annotations(), found)?,
            AttributeContent::RuntimeVisibleTypeAnnotations(stored) => self.in_types(stored.annotations(), found)?,
            AttributeContent::RuntimeInvisibleTypeAnnotations(stored) => self.in_types(stored.annotations(), found)?,
            AttributeContent::RuntimeVisibleParameterAnnotations(stored) => {
                self.on_params(stored.parameters().iter().map(|param| Ok(param?.annotations())), found)?;
            }
            AttributeContent::RuntimeInvisibleParameterAnnotations(stored) => {
                self.on_params(stored.parameters().iter().map(|param| Ok(param?.annotations())), found)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Annotations of members are read without the table of nested classes, so a `$` is taken for nesting.
    fn annotation_class(&self, descriptor: Index<cpool::Utf8<'input>>) -> Decoded<ClassId> {
        let descriptor = self.text(descriptor)?;
        let internal = descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        let internal = internal.ok_or_else(|| Malformed(format!("`{descriptor}` is not an annotation class")))?;
        let (package, name) = internal.rsplit_once('/').unwrap_or(("", internal));
        Ok(ClassId::new(&package.replace('/', "."), &name.replace('$', ".")))
    }

    fn annotations(
        &self,
        stored: impl IntoIterator<Item = Parsed<StoredAnnotation<'input>>>,
        found: &mut Attributes,
    ) -> Decoded<()> {
        for annotation in stored {
            let annotation = annotation?;
            let class = self.annotation_class(annotation.type_())?;
            if class == crate::class_id!("kotlin/Metadata") {
                found.metadata = Some(Box::new(self.metadata(annotation.pairs())?));
                continue;
            }
            found.qualifiers = found.qualifiers.or(self.qualifiers(class, annotation.pairs()));
            found.annotations.add_values(class, || {
                let values = annotation.pairs().iter().flatten().flat_map(|pair| match pair.value() {
                    ElementValue::Array(elements) => elements.iter().flatten().collect(),
                    single => vec![single],
                });
                values.filter_map(|value| match value {
                    ElementValue::Enum { const_name, .. } => Some(Name::from(&self.text(const_name).ok()?)),
                    ElementValue::Class(descriptor) => Some(self.annotation_class(descriptor).ok()?.0),
                    _ => None,
                })
            });
            found.flags |= found.annotations.add(class, |parameter| {
                let is_named = |pair: &ElementValuePair<'input>| self.text(pair.name()).is_ok_and(|n| n == parameter);
                match annotation.pairs().iter().flatten().find(is_named)?.value() {
                    ElementValue::String(text) | ElementValue::Enum { const_name: text, .. } => self.text(text).ok(),
                    _ => None,
                }
            });
        }
        Ok(())
    }

    fn qualifiers(
        &self,
        class: ClassId,
        pairs: impl IntoIterator<Item = Parsed<ElementValuePair<'input>>>,
    ) -> Qualifiers {
        Qualifiers::of(class, || match pairs.into_iter().next()?.ok()?.value() {
            ElementValue::Enum { const_name, .. } => Some(Name::from(&self.text(const_name).ok()?)),
            _ => None,
        })
    }

    fn metadata(&self, pairs: impl IntoIterator<Item = Parsed<ElementValuePair<'input>>>) -> Decoded<Metadata> {
        let mut metadata = Metadata { kind: 1, ..Metadata::default() };
        for pair in pairs {
            let pair = pair?;
            let (mut numbers, mut strings) = (Vec::new(), Vec::new());
            let values = match pair.value() {
                ElementValue::Array(values) => values.iter().collect::<Parsed<_>>()?,
                value => vec![value],
            };
            for value in values {
                match value {
                    ElementValue::Int(index) => numbers.push(self.0.get(index)?.value),
                    ElementValue::String(index) => strings.push(self.text(index)?),
                    _ => {}
                }
            }
            match (self.0.get(pair.name())?.content.as_bytes(), &numbers[..]) {
                (b"k", &[kind]) => metadata.kind = kind,
                (b"mv", &[major, minor, ..]) => metadata.version = Some(Version::language(major as u16, minor as u16)),
                (b"d1", _) => metadata.data = strings.concat(),
                (b"d2", _) => metadata.strings = strings,
                (b"pn", _) => metadata.package = strings.pop(),
                _ => {}
            }
        }
        Ok(metadata)
    }

    fn on_params<List: IntoIterator<Item = Parsed<StoredAnnotation<'input>>>>(
        &self,
        params: impl Iterator<Item = Parsed<List>>,
        found: &mut Attributes,
    ) -> Decoded<()> {
        for (index, annotations) in params.enumerate() {
            if found.param_qualifiers.len() == index {
                found.param_qualifiers.push(Qualifiers::default());
            }
            for annotation in annotations? {
                let annotation = annotation?;
                let said = self.qualifiers(self.annotation_class(annotation.type_())?, annotation.pairs());
                found.param_qualifiers[index] = found.param_qualifiers[index].or(said);
            }
        }
        Ok(())
    }

    fn in_types(
        &self,
        stored: impl IntoIterator<Item = Parsed<TypeAnnotation<'input>>>,
        found: &mut Attributes,
    ) -> Decoded<()> {
        use noak::reader::attributes::annotations::SuperTypeIndex;
        for annotation in stored {
            let annotation = annotation?;
            let said = self.qualifiers(self.annotation_class(annotation.type_())?, annotation.pairs());
            if said == Qualifiers::default() {
                continue;
            }
            let position = match annotation.target_info() {
                TargetInfo::Empty if !matches!(annotation.target_type(), TargetType::MethodReceiver) => {
                    Position::Result
                }
                TargetInfo::FormalParameter { formal_parameter_index: index } => Position::Param((*index).into()),
                TargetInfo::TypeParameterBound { type_parameter_index: index, .. } => Position::Bound((*index).into()),
                TargetInfo::SuperType { supertype_index: SuperTypeIndex::Class } => Position::Supertype(0),
                TargetInfo::SuperType { supertype_index: SuperTypeIndex::Interface { index } } => {
                    Position::Supertype(usize::from(*index) + 1)
                }
                _ => continue,
            };
            let mut path = Vec::new();
            for segment in annotation.target_path() {
                let segment = segment?;
                match segment.kind() {
                    TypePathSegmentKind::ArrayElement => path.push(Step::Element),
                    TypePathSegmentKind::WildcardBound => path.push(Step::WildcardBound),
                    TypePathSegmentKind::TypeArgument => {
                        path.push(Step::Argument(segment.type_argument_index().into()))
                    }
                    TypePathSegmentKind::InnerType => {}
                }
            }
            found.type_qualifiers.push((position, path, said));
        }
        Ok(())
    }
}
