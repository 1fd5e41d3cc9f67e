//! A published metadata jar, which holds unpacked klibs: one for each shared source set, and its commonized cinterops.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use zip::{ZipArchive, ZipWriter};

use super::cache;
use super::structure::Structure;
use crate::atomic::{self, Staged};

const MAX_STRUCTURE_BYTES: u64 = 4 << 20;
const MANIFEST: &str = "/default/manifest";

pub(super) struct MetadataJar {
    /// A jar of host-specific source sets has none, and neither has a library from before Kotlin 1.4.
    pub structure: Option<Structure>,
    /// By their folder in the jar.
    klibs: BTreeMap<String, PathBuf>,
}

impl MetadataJar {
    /// Repacks each klib into `klib_cache`, unless it is there already.
    pub fn open(path: &Path, klib_cache: &Path) -> io::Result<Self> {
        let mut jar = ZipArchive::new(BufReader::new(File::open(path)?))?;
        let structure = jar.index_for_name(Structure::ENTRY).map(|index| {
            let mut json = Vec::new();
            jar.by_index(index)?.take(MAX_STRUCTURE_BYTES).read_to_end(&mut json)?;
            io::Result::Ok(Structure::from_json(&json)?)
        });
        let structure = structure.transpose()?;

        let folder = klib_cache.join(cache::key(&(path, cache::stamp(path))));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let library = stem.trim_end_matches("-all").trim_end_matches("-metadata").replace("-metadata-", "-");
        let names = (0..jar.len()).filter_map(|index| jar.name_for_index(index)?.ok());
        let inside: Vec<String> = names.filter_map(|name| Some(name.strip_suffix(MANIFEST)?.to_owned())).collect();
        let mut klibs = BTreeMap::new();
        for name in inside {
            // The name comes from the jar, so it must not be able to lead out of the folder.
            let klib = folder.join(format!("{library}-{}.klib", name.replace(['/', '\\', ':'], "_")));
            if !klib.is_file() {
                atomic::stage(&klib, |file| repack(&mut jar, &format!("{name}/"), file))
                    .and_then(Staged::commit_if_absent)
                    .map_err(|cause| io::Error::other(format!("cannot write {}: {cause}", klib.display())))?;
            }
            klibs.insert(name, klib);
        }
        Ok(Self { structure, klibs })
    }

    pub fn klib(&self, source_set: &str) -> Option<&Path> {
        self.klibs.get(source_set).map(PathBuf::as_path)
    }

    pub fn cinterops(&self, source_set: &str) -> impl Iterator<Item = &Path> {
        let folder = format!("{source_set}-cinterop/");
        self.klibs.iter().filter(move |(name, _)| name.starts_with(&folder)).map(|(_, klib)| klib.as_path())
    }

    pub fn klibs(&self) -> impl Iterator<Item = &Path> {
        self.klibs.values().map(PathBuf::as_path)
    }
}

fn repack(jar: &mut ZipArchive<BufReader<File>>, prefix: &str, file: &mut File) -> io::Result<()> {
    let mut klib = ZipWriter::new(BufWriter::new(file));
    for index in 0..jar.len() {
        let name = jar.name_for_index(index).expect("the index is in range")?.into_owned();
        if let Some(inside) = name.strip_prefix(prefix).filter(|inside| !inside.is_empty()) {
            klib.raw_copy_file_rename(jar.by_index_raw(index)?, inside)?;
        }
    }
    klib.finish()?.flush()
}
