//! The klib container: a manifest, and a folder of metadata fragments for each package.

use rustc_hash::FxHashMap;

use super::Context;
use super::archive::Archive;
use super::error::{Decoded, Malformed};
use super::ir::{Code, Tables};
use super::metadata::PackageContents;
use crate::kotlin::Version;
use crate::name::Name;

pub(super) struct Klib {
    archive: Archive,
    fragments: FxHashMap<Name, Vec<String>>,
    code: Box<Tables>,
    pub metadata_version: Option<Version>,
}

impl Klib {
    /// `root` is empty, or a folder of the archive with its trailing slash.
    pub fn is_in(archive: &Archive, root: &str) -> bool {
        ["default/manifest", "default/linkdata/module"].iter().any(|entry| archive.contains(&[root, entry].concat()))
    }

    pub fn open(archive: Archive, root: &str) -> Decoded<Self> {
        let metadata_version = archive.decode(&format!("{root}default/manifest"), |manifest| {
            let version = str::from_utf8(&manifest)?.lines().find_map(|line| line.strip_prefix("metadata_version="));
            Ok(version.and_then(Version::parse_language))
        })?;
        let linkdata = format!("{root}default/linkdata/");
        if !archive.names().any(|entry| entry.starts_with(&linkdata)) {
            return Err(Malformed(format!("the klib has no {linkdata}")));
        }
        let mut fragments = FxHashMap::<Name, Vec<String>>::default();
        for entry in archive.names().filter(|entry| entry.ends_with(".knm")) {
            if let Some((folder, _)) = entry.strip_prefix(&linkdata).and_then(|rest| rest.split_once('/')) {
                let package = folder.strip_prefix("package_").unwrap_or_default();
                fragments.entry(package.into()).or_default().push(entry.to_owned());
            }
        }
        fragments.values_mut().for_each(|entries| entries.sort_unstable());
        Ok(Self { archive, fragments, code: Box::default(), metadata_version })
    }

    pub fn code(&self) -> Code<'_> {
        Code { archive: &self.archive, tables: &self.code }
    }

    pub fn packages(&self) -> impl Iterator<Item = Name> {
        self.fragments.keys().copied()
    }

    pub fn fragment_count(&self) -> usize {
        self.fragments.values().map(Vec::len).sum()
    }

    pub fn read_package(&self, package: Name, context: &Context) -> PackageContents {
        let mut contents = PackageContents::new(package);
        for entry in self.fragments.get(&package).into_iter().flatten() {
            context.check(self.archive.decode(entry, |fragment| contents.add_fragment(fragment)));
        }
        contents
    }
}
