//! Kotlin's additions to the JVM's formats: `@Metadata`, and the headers of its module and built-ins files.

use std::sync::{Arc, OnceLock};

use prost::Message;
use prost::bytes::{Buf, Bytes};
use rustc_hash::FxHashMap;

use super::class_file::{self, Attributes, ClassFile, Metadata, internal_name};
use crate::decl::{Annotations, Callable, FileClass, Flags, jvm};
use crate::kotlin::Version;
use crate::library::error::{Decoded, Malformed};
use crate::library::metadata::{Names, Tables, proto};
use crate::name::{ClassId, Name};
use crate::types::Type;

pub(super) const CLASS: i32 = 1;
pub(super) const FILE_FACADE: i32 = 2;
pub(super) const MULTI_FILE_PART: i32 = 5;

const FIRST_WITH_ANNOTATIONS: Version = Version::language(2, 4);

/// The `Class` or `Package` message in `@Metadata`, and the tables that go with it. `default_impls` gives the class
/// file that may hold the annotations of an interface's properties.
pub(super) fn unpack(
    file: &ClassFile,
    metadata: Metadata,
    bytes: Bytes,
    default_impls: impl FnOnce() -> Decoded<Option<Bytes>>,
) -> Decoded<(Bytes, Tables)> {
    let mut message = data_bytes(&metadata.data);
    let records = proto::JvmStringTable::decode_length_delimited(&mut message)?;
    let mut tables = Tables::new(Arc::new(Names::jvm(records, metadata.strings)));
    let simple_name = || Name::from(file.name.rsplit('/').next().unwrap_or_default());
    tables.file_class = match metadata.kind {
        FILE_FACADE => Some(FileClass::Facade(simple_name())),
        MULTI_FILE_PART => Some(FileClass::Part(simple_name())),
        _ => None,
    };
    if metadata.version < Some(FIRST_WITH_ANNOTATIONS) {
        tables.class_file = Some(ClassFileAnnotations {
            of_class: (file.attributes.annotations.clone(), file.attributes.flags),
            files: default_impls()?.into_iter().chain([bytes]).collect(),
            of_members: OnceLock::new(),
        });
    }
    Ok((message, tables))
}

/// `d1` holds a byte in each character after a leading NUL, or else seven bits in each.
fn data_bytes(data: &str) -> Bytes {
    if let Some(rest) = data.strip_prefix('\0') {
        return rest.chars().map(|char| char as u8).collect();
    }
    let (mut bytes, mut pending, mut bits) = (Vec::new(), 0, 0);
    for char in data.strip_prefix('\u{ffff}').unwrap_or(data).chars() {
        pending |= ((char as u32 + 127) & 127) << bits;
        bits += 7;
        if bits >= 8 {
            bytes.push(pending as u8);
            (pending, bits) = (pending >> 8, bits - 8);
        }
    }
    bytes.into()
}

/// Takes the version off the front of a module or built-ins file.
pub(super) fn take_version(bytes: &mut Bytes) -> Decoded<Version> {
    let numbers = (0..take_word(bytes)?).map(|_| take_word(bytes)).collect::<Decoded<Vec<_>>>()?;
    match numbers[..] {
        [major, minor, ..] => Ok(Version::language(major as u16, minor as u16)),
        _ => Err(Malformed::new("it does not start with a version")),
    }
}

fn take_word(bytes: &mut Bytes) -> Decoded<u32> {
    bytes.try_get_u32().map_err(|_| Malformed::new("its header is truncated"))
}

pub(super) fn parse_module(mut bytes: Bytes) -> Decoded<(Version, proto::JvmModule)> {
    let version = take_version(&mut bytes)?;
    if version >= Version::language(1, 4) {
        let _flags = take_word(&mut bytes)?;
    }
    Ok((version, proto::JvmModule::decode(bytes)?))
}

/// The annotations in a Kotlin class file. Its members are read only if an annotated one is asked for.
pub(in crate::library) struct ClassFileAnnotations {
    of_class: (Annotations, Flags),
    files: Vec<Bytes>,
    of_members: OnceLock<Result<AnnotatedMembers, String>>,
}

/// By name: the descriptor and attributes of each member.
type AnnotatedMembers = FxHashMap<Name, Vec<(String, Attributes)>>;

impl ClassFileAnnotations {
    pub fn of_class(&self) -> (Annotations, Flags) {
        self.of_class.clone()
    }

    pub fn of_method(&self, name: Name, descriptor: &str) -> Decoded<(Annotations, Flags)> {
        self.of_member(name, |stored| stored == descriptor)
    }

    pub fn of_field(&self, name: Name) -> Decoded<Annotations> {
        Ok(self.of_member(name, |stored| !stored.starts_with('('))?.0)
    }

    fn of_member(&self, name: Name, fits: impl Fn(&str) -> bool) -> Decoded<(Annotations, Flags)> {
        let members = self.of_members.get_or_init(|| self.read_members().map_err(|error| error.0));
        let named = members.as_ref().map_err(Malformed::new)?.get(&name);
        let Some((_, attributes)) = named.into_iter().flatten().find(|(descriptor, _)| fits(descriptor)) else {
            return Ok(Default::default());
        };
        let mut annotations = attributes.annotations.clone();
        // The compiler adds these for Java's sake.
        annotations.classes.retain(|&class| jvm::nullability(class).is_none());
        Ok((annotations, attributes.flags))
    }

    fn read_members(&self) -> Decoded<AnnotatedMembers> {
        let mut members = AnnotatedMembers::default();
        for file in self.files.iter().rev() {
            for member in class_file::members(file)? {
                if !member.attributes.annotations.classes.is_empty() {
                    members.entry(member.name).or_default().push((member.descriptor, member.attributes));
                }
            }
        }
        Ok(members)
    }
}

/// The descriptor that metadata leaves out, since it follows from the Kotlin signature.
pub(in crate::library) fn default_descriptor(callable: &Callable, is_constructor: bool) -> String {
    let of = |ty: Type| ty.as_class().map(|class| class_descriptor(class.id)).unwrap_or_default();
    let params: String = callable.receiver.into_iter().chain(callable.params.iter().map(|p| p.ty)).map(of).collect();
    format!("({params}){}", callable.returns.filter(|_| !is_constructor).map_or_else(|| "V".to_owned(), of))
}

fn class_descriptor(id: ClassId) -> String {
    let text = id.0.as_str();
    let primitive = |id: &str| jvm::descriptor_of(ClassId(id.into()));
    let is_numbered = |prefix| text.strip_prefix(prefix).is_some_and(|number| number.parse::<u8>().is_ok());
    let has_mapped_companion = |class: &&str| {
        matches!(*class, "kotlin/String" | "kotlin/Enum")
            || primitive(class).is_some_and(|descriptor| descriptor != 'Z')
    };
    if let Some(descriptor) = primitive(text) {
        descriptor.into()
    } else if let Some(element) = text.strip_suffix("Array").and_then(primitive) {
        format!("[{element}")
    } else if let Some(class) = text.strip_suffix(".Companion").filter(has_mapped_companion) {
        format!("Lkotlin/jvm/internal/{}CompanionObject;", &class["kotlin/".len()..])
    } else if is_numbered("kotlin/Function") {
        format!("Lkotlin/jvm/functions/{};", id.relative())
    } else if is_numbered("kotlin.reflect/KFunction") {
        "Lkotlin/reflect/KFunction;".to_owned()
    } else {
        match text {
            "kotlin/Unit" => "V".to_owned(),
            "kotlin/Nothing" => "Ljava/lang/Void;".to_owned(),
            _ => format!("L{};", internal_name(jvm::java_class(id).unwrap_or(id))),
        }
    }
}
