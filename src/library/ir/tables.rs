//! The tables in a klib's `ir` folder. Each has a row for each source file, and most rows are tables again.

use std::sync::OnceLock;

use prost::Message;
use prost::bytes::{Buf, Bytes};

use super::proto;
use crate::library::archive::Archive;
use crate::library::error::{Decoded, Malformed, element};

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
pub(in crate::library) struct Tables([OnceLock<Result<Vec<Bytes>, String>>; 6]);

impl Tables {
    pub(super) fn rows(&self, archive: &Archive, table: Table) -> Decoded<&[Bytes]> {
        let read =
            || archive.decode(&format!("default/ir/{}", ENTRIES[table as usize]), split).map_err(|error| error.0);
        self.0[table as usize].get_or_init(read).as_deref().map_err(Malformed::new)
    }
}

/// One source file's rows.
pub(super) struct Unit<'k> {
    archive: &'k Archive,
    tables: &'k Tables,
    index: i32,
    cells: [OnceLock<Vec<Bytes>>; 6],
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
                let cells = split(self.row(table)?)?;
                self.cells[table as usize].get_or_init(|| cells)
            }
        };
        element(cells, index, "entry").cloned()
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

/// A count, the sizes and the contents. Since 2.4 a negative count says that the sizes are varints.
fn split(mut bytes: Bytes) -> Decoded<Vec<Bytes>> {
    let count = word(&mut bytes)? as i32;
    let size = |_| Ok(if count < 0 { prost::decode_length_delimiter(&mut bytes)? } else { word(&mut bytes)? as usize });
    let sizes: Vec<usize> = (0..count.unsigned_abs()).map(size).collect::<Decoded<_>>()?;
    sizes.into_iter().map(|size| take(&mut bytes, size)).collect()
}

fn word(bytes: &mut Bytes) -> Decoded<u32> {
    Ok(take(bytes, 4)?.get_u32())
}

fn take(bytes: &mut Bytes, size: usize) -> Decoded<Bytes> {
    if size <= bytes.len() { Ok(bytes.split_to(size)) } else { Err(Malformed::new("a table is truncated")) }
}
