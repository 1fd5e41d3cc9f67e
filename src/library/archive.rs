//! A zip file or a folder, as named entries that any thread can read.

mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use prost::bytes::Bytes;
use walkdir::WalkDir;
use zip::ZipArchive;

use self::source::Source;
pub use self::source::Stamp;
use super::error::{Decoded, Malformed};

/// For one class file, metadata fragment or manifest.
const MAX_ENTRY_BYTES: u64 = 64 << 20;
/// For all that a library's declarations are read from.
const MAX_TOTAL_BYTES: u64 = 1 << 30;
/// Other entries, such as a klib's native code, are never unpacked, and may have any size.
const UNPACKED_SUFFIXES: [&str; 6] = [".class", ".knm", ".jar", ".sig", ".kotlin_builtins", ".kotlin_module"];

#[derive(Clone)]
pub(super) enum Archive {
    Zip(ZipArchive<Source>),
    Folder {
        root: PathBuf,
        files: BTreeSet<String>,
    },
    Single {
        name: String,
        content: Bytes,
    },
    /// Some entries of another archive, under other names.
    Renamed {
        archive: Box<Archive>,
        originals: BTreeMap<String, String>,
    },
}

impl Archive {
    pub fn open(path: &Path) -> Decoded<Self> {
        if !path.is_dir() {
            let archive = Self::of_source(Source::of_file(path)?)?;
            return Self::check_total([&archive]).map(|()| archive);
        }
        let mut files = BTreeSet::new();
        for entry in WalkDir::new(path).follow_links(true) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let parts: Vec<_> =
                    entry.path().strip_prefix(path)?.iter().map(|part| part.to_string_lossy()).collect();
                files.insert(parts.join("/"));
            }
        }
        Ok(Self::Folder { root: path.to_owned(), files })
    }

    pub fn from_zip(bytes: Bytes) -> Decoded<Self> {
        Self::of_source(Source::Memory(Cursor::new(bytes)))
    }

    fn of_source(source: Source) -> Decoded<Self> {
        let zip = ZipArchive::new(source);
        // Only the clone is kept, since it holds no open file.
        zip.as_ref()
            .cloned()
            .map(Self::Zip)
            .map_err(|error| Malformed(format!("it is truncated or not a zip archive ({error})")))
    }

    /// Goes by the sizes in the indexes, which [`Self::read`] holds each entry to.
    pub fn check_total<'a>(archives: impl IntoIterator<Item = &'a Self>) -> Decoded<()> {
        let mut total = 0_u64;
        for archive in archives {
            let Self::Zip(zip) = archive else { continue };
            for (index, name) in zip.file_names_raw().enumerate() {
                if UNPACKED_SUFFIXES.iter().any(|suffix| name.ends_with(suffix.as_bytes())) {
                    total = total.saturating_add(zip.by_index_data(index)?.size());
                }
            }
        }
        check_size(total, MAX_TOTAL_BYTES)
    }

    /// The paths of the entries, with `/` between their parts.
    pub fn names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        match self {
            Self::Zip(zip) => Box::new(zip.file_names_raw().filter_map(|name| str::from_utf8(name).ok())),
            Self::Folder { files, .. } => Box::new(files.iter().map(String::as_str)),
            Self::Renamed { originals, .. } => Box::new(originals.keys().map(String::as_str)),
            Self::Single { name, .. } => Box::new(std::iter::once(name.as_str())),
        }
    }

    pub fn contains(&self, entry: &str) -> bool {
        match self {
            Self::Zip(zip) => zip.index_for_name_raw(entry.as_bytes()).is_some(),
            Self::Folder { files, .. } => files.contains(entry),
            Self::Renamed { originals, .. } => originals.contains_key(entry),
            Self::Single { name, .. } => name == entry,
        }
    }

    pub fn read(&self, entry: &str) -> Decoded<Bytes> {
        match self {
            // A clone shares the index, and has a position of its own.
            Self::Zip(zip) => inflate(&mut zip.clone(), entry),
            Self::Folder { root, .. } => Ok(fs::read(root.join(entry))?.into()),
            Self::Renamed { archive, originals } => archive.read(originals.get(entry).map_or(entry, String::as_str)),
            Self::Single { content, .. } => Ok(content.clone()),
        }
    }

    /// Reads and decodes an entry, and names it in any error.
    pub fn decode<T>(&self, entry: &str, decode: impl FnOnce(Bytes) -> Decoded<T>) -> Decoded<T> {
        self.read(entry).and_then(decode).map_err(|error| error.within(entry))
    }
}

fn inflate(zip: &mut ZipArchive<Source>, entry: &str) -> Decoded<Bytes> {
    let index = zip.index_for_name_raw(entry.as_bytes()).ok_or_else(|| Malformed::new("there is no such entry"))?;
    let file = zip.by_index(index)?;
    let size = file.size();
    check_size(size, if entry.ends_with(".jar") { MAX_TOTAL_BYTES } else { MAX_ENTRY_BYTES })?;
    let mut content = Vec::with_capacity(size as usize);
    // One byte more lets the reader reach the end, where it verifies the checksum.
    file.take(size + 1).read_to_end(&mut content)?;
    if content.len() as u64 == size { Ok(content.into()) } else { Err(Malformed::new("it is not of the listed size")) }
}

fn check_size(bytes: u64, limit: u64) -> Decoded<()> {
    if bytes > limit {
        return Err(Malformed(format!("it unpacks to more than {} MiB", limit >> 20)));
    }
    Ok(())
}
