//! A published metadata jar, which holds one unpacked klib for each shared source set.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use zip::{ZipArchive, ZipWriter};

use super::cache;
use super::structure::Structure;

const MAX_STRUCTURE_BYTES: u64 = 4 << 20;

pub(super) struct MetadataJar {
    pub structure: Structure,
    /// For each source set that has one. Apple-only sets, for example, are published elsewhere.
    klibs: Vec<(String, PathBuf)>,
}

impl MetadataJar {
    /// Repacks each klib into `klib_cache`, unless it is there already. `None` if the file is another kind of jar.
    pub fn open(path: &Path, klib_cache: &Path) -> io::Result<Option<Self>> {
        let mut jar = ZipArchive::new(BufReader::new(File::open(path)?))?;
        let Some(index) = jar.index_for_name(Structure::ENTRY) else { return Ok(None) };
        let mut json = Vec::new();
        jar.by_index(index)?.take(MAX_STRUCTURE_BYTES).read_to_end(&mut json)?;
        let structure = Structure::from_json(&json)?;

        let folder = klib_cache.join(cache::key(&(path, cache::stamp(path))));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let library = stem.trim_end_matches("-all").replace("-metadata-", "-");
        let mut klibs = Vec::new();
        for set in &structure.source_sets {
            let prefix = format!("{}/", set.name);
            if jar.index_for_name(&format!("{prefix}default/manifest")).is_none() {
                continue;
            }
            // The name comes from the jar, so it must not be able to lead out of the folder.
            let klib = folder.join(format!("{library}-{}.klib", set.name.replace(['/', '\\', ':'], "_")));
            if !klib.is_file() {
                crate::atomic::write(&klib, |file| repack(&mut jar, &prefix, file))
                    .map_err(|cause| io::Error::other(format!("cannot write {}: {cause}", klib.display())))?;
            }
            klibs.push((set.name.clone(), klib));
        }
        Ok(Some(Self { structure, klibs }))
    }

    pub fn klib(&self, source_set: &str) -> Option<&Path> {
        self.klibs.iter().find(|(name, _)| name == source_set).map(|(_, klib)| klib.as_path())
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
