//! The class files of one compilation.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::class::{self, Class, Surroundings};
use super::{Fault, Parsed, Unreadable};

pub struct Output {
    path: PathBuf,
    /// By internal name, such as `app/Cart$Line`.
    files: BTreeMap<String, Vec<u8>>,
}

impl Output {
    pub fn read(path: &Path) -> Result<Self, Unreadable> {
        let files = if path.is_dir() { read_folder(path) } else { read_jar(path) };
        Ok(Self { path: path.to_owned(), files: files.map_err(|cause| Unreadable { path: path.to_owned(), cause })? })
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// The classes that the other output lacks or has with other bytes.
    pub fn classes_unlike(&self, other: &Self) -> Result<Vec<Class>, Unreadable> {
        let names = self.files.iter().filter(|(name, bytes)| other.files.get(*name) != Some(bytes));
        names.map(|(name, _)| self.class(name).map_err(|cause| self.unreadable(name, cause))).collect()
    }

    /// Each class with each of its direct supertypes, by their binary names.
    pub fn supertypes(&self) -> Result<Vec<(String, String)>, Unreadable> {
        let mut pairs = Vec::new();
        for (name, bytes) in &self.files {
            let direct = class::supertypes(bytes).map_err(|cause| self.unreadable(name, cause))?;
            pairs.extend(direct.iter().map(|supertype| (name.replace('/', "."), supertype.replace('/', "."))));
        }
        Ok(pairs)
    }

    fn unreadable(&self, class: &str, cause: Fault) -> Unreadable {
        Unreadable { path: self.path.join(format!("{class}.class")), cause }
    }

    /// A local class is placed by the class around it. Its own file may be that of an inline function in a library.
    fn class(&self, name: &str) -> Parsed<Class> {
        Class::parse(&self.files[name], |outer| {
            // An outer class has the shorter name, which also ends the recursion on a malformed file.
            if outer.len() >= name.len() || !self.files.contains_key(outer) {
                return Ok(None);
            }
            let outer = self.class(outer)?;
            Ok(Some(Surroundings { line: outer.line_that_names(name).or(outer.source.line), file: outer.source.file }))
        })
    }
}

fn read_folder(root: &Path) -> Parsed<BTreeMap<String, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(root) {
        let path = entry?.into_path();
        if let Some(name) = path.strip_prefix(root)?.to_string_lossy().strip_suffix(".class") {
            files.insert(name.replace(std::path::MAIN_SEPARATOR, "/"), fs::read(&path)?);
        }
    }
    Ok(files)
}

fn read_jar(path: &Path) -> Parsed<BTreeMap<String, Vec<u8>>> {
    let (mut jar, mut files) = (ZipArchive::new(File::open(path)?)?, BTreeMap::new());
    for index in 0..jar.len() {
        let mut entry = jar.by_index(index)?;
        if let Some(name) = String::from_utf8_lossy(entry.name_raw()).strip_suffix(".class").map(str::to_owned) {
            entry.read_to_end(files.entry(name).or_default())?;
        }
    }
    Ok(files)
}
