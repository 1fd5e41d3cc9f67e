//! A Kotlin class: its header is converted at once, its members by name.

use std::sync::Arc;

use prost::Message;
use prost::bytes::Bytes;

use super::callable::Place;
use super::types::{ParamScope, TypeReader};
use super::{Bits, Tables, annotations_of, proto};
use crate::decl::{Callable, CallableKind, Class, ClassKind, Flags, Origin, TypeAlias};
use crate::library::Context;
use crate::library::by_name::ByName;
use crate::library::error::{Decoded, Malformed};
use crate::name;
use crate::name::{ClassId, Name};

const CLASS_BITS: [(u8, Flags); 6] = [
    (9, Flags::INNER),
    (10, Flags::DATA),
    (11, Flags::EXTERNAL),
    (12, Flags::EXPECT),
    (13, Flags::VALUE),
    (14, Flags::FUN_INTERFACE),
];

const ENUM_ENTRY: i32 = 3;
const COMPANION: i32 = 6;

pub(in crate::library) struct KotlinClass {
    pub header: Arc<Class>,
    tables: Tables,
    scope: ParamScope,
    members: ByName<(CallableKind, Bytes)>,
    aliases: Vec<(ClassId, Bytes)>,
}

impl KotlinClass {
    /// Gives `None` for the class that older klibs store for each enum entry. `find` looks up an outer class.
    pub fn new<'a>(
        id: ClassId,
        message: Bytes,
        mut tables: Tables,
        origin: Origin,
        find: impl FnOnce(ClassId) -> Option<&'a KotlinClass>,
    ) -> Decoded<Option<Self>> {
        let stored = proto::Class::decode(message)?;
        let bits = Bits(stored.flags());
        let kind = bits.0 >> 6 & 7;
        if kind == ENUM_ENTRY {
            return Ok(None);
        }
        let mut flags = bits.flags(&CLASS_BITS);
        flags.set(Flags::COMPANION, kind == COMPANION);
        let outer = match id.outer() {
            Some(outer) if flags.contains(Flags::INNER) => {
                Some(find(outer).ok_or_else(|| Malformed::new("its outer class is missing"))?)
            }
            _ => None,
        };

        tables.types = stored.types.unwrap_or_default();
        let names = &tables.names;
        let mut reader = TypeReader::new(&tables, outer.map_or(Vec::new(), |outer| outer.scope.clone()));
        let (mut type_params, _) = reader.declare(id.0, &stored.type_parameters)?;
        type_params.extend(outer.into_iter().flat_map(|outer| outer.header.type_params.iter().cloned()));
        let (annotations, marks) = match &tables.class_file {
            Some(class_file) => class_file.of_class(),
            None => reader.annotations(annotations_of!(stored))?,
        };

        let mut members = ByName::default();
        let mut enum_entries = Vec::new();
        for message in stored.enum_entries {
            let name = names.name(proto::EnumEntry::decode(&message[..])?.name())?;
            enum_entries.push(name);
            members.push(name, (CallableKind::EnumEntry, message));
        }
        for message in stored.constructors {
            members.push(name!("<init>"), (CallableKind::Constructor, message));
        }
        for (kind, messages) in
            [(CallableKind::Function, stored.functions), (CallableKind::Property, stored.properties)]
        {
            for message in messages {
                members.push(tables.name_of(&message)?, (kind, message));
            }
        }

        let mut nested = stored.nested.iter().map(|&name| names.name(name)).collect::<Decoded<Vec<_>>>()?;
        nested.retain(|name| !enum_entries.contains(name));
        let mut aliases = Vec::new();
        for message in stored.aliases {
            let name = tables.name_of(&message)?;
            nested.push(name);
            aliases.push((id.nested(&name), message));
        }

        let header = Class {
            id,
            kind: match kind {
                1 => ClassKind::Interface,
                2 => ClassKind::Enum,
                4 => ClassKind::Annotation,
                5 | COMPANION => ClassKind::Object,
                _ => ClassKind::Class,
            },
            visibility: bits.visibility(),
            modality: bits.modality(),
            flags: flags | marks,
            type_params,
            supertypes: reader.list(&stored.supertypes, &stored.supertype_ids)?,
            companion: stored.companion.map(|name| names.name(name)).transpose()?,
            nested,
            enum_entries,
            sealed_subclasses: stored.sealed_subclasses.iter().map(|&id| names.class_id(id)).collect::<Decoded<_>>()?,
            annotations,
            origin,
        };
        let scope = reader.scope;
        Ok(Some(Self { header: Arc::new(header), tables, scope, members, aliases }))
    }

    pub fn members(&self, name: Name, context: &Context) -> &[Arc<Callable>] {
        self.members.get(name, |stored| {
            let id = self.header.id;
            let place = Place { package: id.package().into(), owner: Some(&self.header), origin: context.origin };
            let convert = |(kind, message): &(CallableKind, Bytes)| {
                let callable = self.reader().callable(*kind, name, message, place);
                context.check(callable.map_err(|error| error.within(format_args!("{id}.{name}"))))
            };
            stored.iter().filter_map(convert).collect()
        })
    }

    pub fn member_names(&self) -> Vec<Name> {
        self.members.names()
    }

    pub fn alias(&self, id: ClassId, context: &Context) -> Option<Arc<TypeAlias>> {
        let (_, message) = self.aliases.iter().find(|(alias, _)| *alias == id)?;
        context.check(self.reader().alias(id, message, context.origin).map_err(|error| error.within(id))).map(Arc::new)
    }

    fn reader(&self) -> TypeReader<'_> {
        TypeReader::new(&self.tables, self.scope.clone())
    }
}
