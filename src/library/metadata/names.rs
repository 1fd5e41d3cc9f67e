//! The tables that turn indices into strings and class names.

use std::borrow::Cow;
use std::sync::OnceLock;

use prost::bytes::Bytes;

use super::proto;
use crate::library::error::{Decoded, Malformed, element};
use crate::name::{ClassId, Name};

/// The class names that JVM metadata refers to by number, after `kotlin/`.
#[rustfmt::skip]
const PREDEFINED: [&str; 44] = [
    "Any", "Nothing", "Unit", "Throwable", "Number", "Byte", "Double", "Float", "Int", "Long", "Short", "Boolean",
    "Char", "CharSequence", "String", "Comparable", "Enum", "Array", "ByteArray", "DoubleArray", "FloatArray",
    "IntArray", "LongArray", "ShortArray", "BooleanArray", "CharArray", "Cloneable", "Annotation",
    "collections/Iterable", "collections/MutableIterable", "collections/Collection", "collections/MutableCollection",
    "collections/List", "collections/MutableList", "collections/Set", "collections/MutableSet", "collections/Map",
    "collections/MutableMap", "collections/Map.Entry", "collections/MutableMap.MutableEntry", "collections/Iterator",
    "collections/MutableIterator", "collections/ListIterator", "collections/MutableListIterator",
];

const PACKAGE_SEGMENT: i32 = 1;

pub(in crate::library) struct Names {
    table: Table,
    /// By index. Most types of a file name the same few classes, and building a name is dear.
    class_ids: OnceLock<Box<[OnceLock<ClassId>]>>,
}

enum Table {
    Qualified {
        strings: Vec<Bytes>,
        qualified: Vec<proto::QualifiedName>,
    },
    Jvm {
        strings: Vec<String>,
        /// Each record, after the index at which its range ends.
        records: Vec<(i64, proto::JvmStringRecord)>,
    },
}

impl Names {
    pub fn qualified(strings: Option<proto::StringTable>, qualified: Option<proto::QualifiedNameTable>) -> Self {
        let (strings, qualified) = (strings.unwrap_or_default().strings, qualified.unwrap_or_default().names);
        Self { table: Table::Qualified { strings, qualified }, class_ids: OnceLock::new() }
    }

    pub fn jvm(table: proto::JvmStringTable, strings: Vec<String>) -> Self {
        let records = table.records.into_iter().scan(0, |end, record| {
            *end += i64::from(record.range());
            Some((*end, record))
        });
        Self { table: Table::Jvm { strings, records: records.collect() }, class_ids: OnceLock::new() }
    }

    pub fn string(&self, index: i32) -> Decoded<Cow<'_, str>> {
        match &self.table {
            Table::Qualified { strings, .. } => Ok(String::from_utf8_lossy(element(strings, index, "string")?)),
            Table::Jvm { strings, records } => {
                let stored = || element(strings, index, "string");
                match records.get(records.partition_point(|(end, _)| *end <= index.into())) {
                    Some((_, record)) => derive(record, stored),
                    None => Ok(stored()?.into()),
                }
            }
        }
    }

    pub fn name(&self, index: i32) -> Decoded<Name> {
        Ok(Name::from(&self.string(index)?))
    }

    pub fn class_id(&self, index: i32) -> Decoded<ClassId> {
        let count = match &self.table {
            Table::Qualified { qualified, .. } => qualified.len(),
            Table::Jvm { strings, .. } => strings.len(),
        };
        let slots = self.class_ids.get_or_init(|| vec![OnceLock::new(); count].into());
        let Some(slot) = slots.get(index as usize) else { return self.build_class_id(index) };
        slot.get().copied().map_or_else(|| self.build_class_id(index).map(|id| *slot.get_or_init(|| id)), Ok)
    }

    fn build_class_id(&self, index: i32) -> Decoded<ClassId> {
        let Table::Qualified { qualified, .. } = &self.table else {
            let path = self.string(index)?;
            let (package, relative) = path.rsplit_once('/').unwrap_or(("", &path));
            return Ok(ClassId::new(&package.replace('/', "."), relative));
        };
        let (mut package, mut classes) = (Vec::new(), Vec::new());
        let mut next = index;
        while next != -1 {
            if package.len() + classes.len() > qualified.len() {
                return Err(Malformed::new("a qualified name contains itself"));
            }
            let segment = element(qualified, next, "qualified name")?;
            let segments = if segment.kind() == PACKAGE_SEGMENT { &mut package } else { &mut classes };
            segments.insert(0, self.string(segment.short_name)?);
            next = segment.parent();
        }
        Ok(ClassId::new(&package.join("."), &classes.join(".")))
    }
}

fn derive<'a>(record: &'a proto::JvmStringRecord, stored: impl Fn() -> Decoded<&'a String>) -> Decoded<Cow<'a, str>> {
    let mut text: Cow<'_, str> = match (&record.literal, record.predefined) {
        (Some(literal), _) => literal.into(),
        (None, Some(index)) => ["kotlin/", element(&PREDEFINED, index, "predefined name")?].concat().into(),
        (None, None) => stored()?.into(),
    };
    if let [begin, end, ..] = record.substring[..] {
        let units: Vec<u16> = text.encode_utf16().take(end as usize).skip(begin as usize).collect();
        text = String::from_utf16_lossy(&units).into();
    }
    if let [from, to, ..] = record.replace_char[..] {
        let to = char::try_from(to as u32)?;
        text = text.chars().map(|char| if char as i32 == from { to } else { char }).collect();
    }
    Ok(match record.operation() {
        1 => text.replace('$', ".").into(),
        2 => text.get(1..text.len().saturating_sub(1)).unwrap_or(&text).replace('$', ".").into(),
        _ => text,
    })
}
