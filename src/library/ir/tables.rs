//! The tables in a klib's `ir` folder. Each has a row for each source file, and most rows are tables again.

use std::ops::Range;
use std::sync::OnceLock;

use dashmap::DashMap;
use prost::Message;
use prost::bytes::{Buf, Bytes};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::proto;
use crate::decl::CallableKind;
use crate::decl::behaviour::Compiled;
use crate::library::archive::Archive;
use crate::library::error::{Decoded, Malformed, element};
use crate::name::{ClassId, Name};
use crate::types::Type;

#[derive(Clone, Copy)]
pub(super) enum Table {
    Files,
    Declarations,
    Bodies,
    Signatures,
    Strings,
    Types,
}

const ENTRIES: [&str; 6] =
    ["files.knf", "irDeclarations.knd", "bodies.knb", "signatures.knt", "strings.knt", "types.knt"];

/// Each is unpacked on first use.
#[derive(Default)]
pub(in crate::library) struct Tables {
    rows: [OnceLock<Result<Vec<Bytes>, String>>; 6],
    files: OnceLock<Result<FilesByPackage, String>>,
    /// Each site of a shift asks for the same callees.
    pub(super) compiled: DashMap<Signature, Option<Compiled>, FxBuildHasher>,
}

/// The package, class, name and kind, whether there is a receiver, and all types.
type Signature = ((Name, Option<ClassId>, Name, CallableKind, bool), Vec<Type>);

type FilesByPackage = FxHashMap<String, Vec<i32>>;

impl Tables {
    pub(super) fn rows(&self, archive: &Archive, table: Table) -> Decoded<&[Bytes]> {
        let read =
            || archive.decode(&format!("default/ir/{}", ENTRIES[table as usize]), split).map_err(|error| error.0);
        self.rows[table as usize].get_or_init(read).as_deref().map_err(Malformed::new)
    }

    /// The rows of the package's source files.
    pub(super) fn files_of(&self, archive: &Archive, package: &str) -> Decoded<&[i32]> {
        let read = || {
            let mut files = FilesByPackage::default();
            for index in 0..self.rows(archive, Table::Files)?.len() as i32 {
                files.entry(Unit::new(archive, self, index).package()?).or_default().push(index);
            }
            Ok(files)
        };
        let files = self.files.get_or_init(|| read().map_err(|error: Malformed| error.0));
        Ok(files.as_ref().map_err(Malformed::new)?.get(package).map_or(&[], Vec::as_slice))
    }
}

/// One source file's rows.
pub(super) struct Unit<'k> {
    archive: &'k Archive,
    tables: &'k Tables,
    index: i32,
    cells: [OnceLock<Cells>; 6],
}

impl<'k> Unit<'k> {
    pub fn new(archive: &'k Archive, tables: &'k Tables, index: i32) -> Self {
        Self { archive, tables, index, cells: Default::default() }
    }

    fn row(&self, table: Table) -> Decoded<Bytes> {
        element(self.tables.rows(self.archive, table)?, self.index, "file").cloned()
    }

    fn cell(&self, table: Table, index: i32) -> Decoded<Bytes> {
        let cells = match self.cells[table as usize].get() {
            Some(cells) => cells,
            None => {
                let cells = Cells::of(self.row(table)?)?;
                self.cells[table as usize].get_or_init(|| cells)
            }
        };
        Ok(cells.bytes.slice(element(&cells.ranges, index, "entry")?.clone()))
    }

    pub fn message<M: Message + Default>(&self, table: Table, index: i32) -> Decoded<M> {
        Ok(M::decode(self.cell(table, index)?)?)
    }

    pub fn string(&self, index: i32) -> Decoded<String> {
        Ok(String::from_utf8_lossy(&self.cell(Table::Strings, index)?).into_owned())
    }

    pub fn dotted(&self, indexes: &[i32]) -> Decoded<String> {
        Ok(indexes.iter().map(|index| self.string(*index)).collect::<Decoded<Vec<_>>>()?.join("."))
    }

    pub fn package(&self) -> Decoded<String> {
        self.dotted(&proto::File::decode(self.row(Table::Files)?)?.package)
    }

    /// The top-level ones. Their row has a count, and then an id, an offset and a size for each.
    pub fn declarations(&self) -> Decoded<Vec<Bytes>> {
        let row = self.row(Table::Declarations)?;
        let mut header = row.clone();
        let count = word(&mut header)?;
        let declaration = |_| {
            let [_, offset, size] = [word(&mut header)?, word(&mut header)?, word(&mut header)?];
            take(&mut row.slice(row.len().min(offset as usize)..), size as usize)
        };
        (0..count).map(declaration).collect()
    }
}

struct Cells {
    bytes: Bytes,
    ranges: Vec<Range<usize>>,
}

impl Cells {
    /// A count, the sizes and the contents. Since 2.4 a negative count says that the sizes are varints.
    fn of(table: Bytes) -> Decoded<Self> {
        let (mut rest, mut end) = (&table[..], 0_usize);
        let count = word(&mut rest)? as i32;
        let range = |_| {
            let size = if count < 0 { prost::decode_length_delimiter(&mut rest)? } else { word(&mut rest)? as usize };
            let start = end;
            end = start.saturating_add(size);
            Ok(start..end)
        };
        let ranges = (0..count.unsigned_abs()).map(range).collect::<Decoded<_>>()?;
        Ok(Self { bytes: take(&mut table.slice_ref(rest), end)?, ranges })
    }
}

fn split(table: Bytes) -> Decoded<Vec<Bytes>> {
    let Cells { bytes, ranges } = Cells::of(table)?;
    Ok(ranges.into_iter().map(|range| bytes.slice(range)).collect())
}

fn word(bytes: &mut impl Buf) -> Decoded<u32> {
    bytes.try_get_u32().map_err(|_| Malformed::new("a table is truncated"))
}

fn take(bytes: &mut Bytes, size: usize) -> Decoded<Bytes> {
    if size <= bytes.len() { Ok(bytes.split_to(size)) } else { Err(Malformed::new("a table is truncated")) }
}
