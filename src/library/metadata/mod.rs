//! Kotlin's protobuf metadata, which klibs, JVM classes and built-ins share.

mod callable;
mod class;
mod contract;
mod names;
mod package;
mod types;

pub(super) mod proto {
    include!(concat!(env!("OUT_DIR"), "/metadata.rs"));
}

use std::sync::Arc;

use prost::Message;
use prost::bytes::Bytes;

pub(super) use self::class::KotlinClass;
pub(super) use self::names::Names;
pub(super) use self::package::PackageContents;
use super::error::Decoded;
use super::jvm::ClassFileAnnotations;
use crate::decl::{FileClass, Flags, Modality, Visibility};
use crate::name::Name;

/// The tables that the declarations of one class, file or fragment refer to.
pub(super) struct Tables {
    pub names: Arc<Names>,
    pub types: proto::TypeTable,
    pub file_class: Option<FileClass>,
    /// Before Kotlin 2.4, JVM metadata leaves the annotations of declarations to the class file.
    pub class_file: Option<ClassFileAnnotations>,
}

impl Tables {
    pub fn new(names: Arc<Names>) -> Self {
        Self { names, types: proto::TypeTable::default(), file_class: None, class_file: None }
    }

    /// The name of a function, property or alias, without decoding the rest of it.
    fn name_of(&self, message: &Bytes) -> Decoded<Name> {
        self.names.name(proto::NameOnly::decode(&message[..])?.name)
    }
}

/// The flags word of a declaration.
#[derive(Clone, Copy)]
struct Bits(i32);

impl Bits {
    fn has(self, bit: u8) -> bool {
        self.0 >> bit & 1 == 1
    }

    fn has_annotations(self) -> bool {
        self.has(0)
    }

    fn visibility(self) -> Visibility {
        match self.0 >> 1 & 7 {
            0 => Visibility::Internal,
            2 => Visibility::Protected,
            3 => Visibility::Public,
            5 => Visibility::Local,
            _ => Visibility::Private,
        }
    }

    fn modality(self) -> Modality {
        [Modality::Final, Modality::Open, Modality::Abstract, Modality::Sealed][(self.0 >> 4 & 3) as usize]
    }

    fn flags(self, meanings: &[(u8, Flags)]) -> Flags {
        meanings.iter().filter(|(bit, _)| self.has(*bit)).map(|(_, flag)| *flag).collect()
    }
}

/// A message's annotations, from whichever field its format and version use.
macro_rules! annotations_of {
    ($message:expr) => {
        $message.annotations.iter().chain(&$message.builtin_annotations).chain(&$message.klib_annotations)
    };
}
use annotations_of;
