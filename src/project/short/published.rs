//! `{ "maven": "group:name:version" }`: the parts of a published library.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::repository::{Coordinates, Repository};
use super::variants::{ModuleMetadata, Variant};
use super::{Consumer, Parts};
use crate::project::metadata_jar::MetadataJar;
use crate::project::{Dependency, cache};

/// The comment by which a POM says that Gradle module metadata lies beside it.
const METADATA_MARKER: &str = "published-with-gradle-metadata";

pub(super) struct PublishedLibraries<'s> {
    repository: Repository<'s>,
}

impl<'s> PublishedLibraries<'s> {
    pub fn new(status: &'s dyn Fn(&str)) -> Self {
        Self { repository: Repository::new(status) }
    }

    pub fn parts(&mut self, library: &Coordinates, consumer: &Consumer) -> Result<Parts, String> {
        let metadata = self.metadata(library)?;
        let files = match &consumer.set.leaf {
            Some(leaf) => {
                let variant = metadata.variant_for(leaf);
                let variant = variant.ok_or_else(|| format!("{library} is not published for `{}`", leaf.target))?;
                self.files(library, variant)?
            }
            None => match metadata.common_variant() {
                Some(common) => return self.shared_parts(library, &metadata, common, consumer),
                // Gradle hands a library that is not multiplatform to shared code as it is.
                None => match consumer.leaves.iter().find_map(|leaf| metadata.variant_for(leaf)) {
                    Some(variant) => self.files(library, variant)?,
                    None => Vec::new(),
                },
            },
        };
        Ok(Parts::Whole(files.into_iter().map(Dependency::Path).collect()))
    }

    fn shared_parts(
        &mut self,
        library: &Coordinates,
        metadata: &ModuleMetadata,
        common: &Variant,
        consumer: &Consumer,
    ) -> Result<Parts, String> {
        // A leaf that finds no variant reports that itself. Hiding the library as well would invent findings.
        let variants = consumer.leaves.iter().filter_map(|leaf| metadata.variant_for(leaf)).collect_vec();
        let names = variants.iter().map(|variant| vec![variant.name.as_str()]).collect_vec();
        let mut klibs = Vec::new();
        for jar in self.metadata_jars(library, common)? {
            let structure =
                jar.structure.as_ref().ok_or_else(|| format!("{library} is too old: it has no metadata klibs"))?;
            let visible = structure.visible_sets(&names);
            let host_variant = variants.iter().find_map(|api| metadata.host_specific_variant(api));
            let host_jars = match host_variant.filter(|_| visible.iter().any(|set| set.is_host_specific())) {
                Some(variant) => self.metadata_jars(library, variant)?,
                None => Vec::new(),
            };
            let klib = |name| host_jars.iter().chain([&jar]).find_map(|jar| jar.klib(name));
            klibs.extend(visible.iter().filter_map(|set| klib(&set.name)).map(Path::to_owned));
        }
        Ok(Parts::Shared(klibs.into_iter().map(Dependency::Path).collect()))
    }

    fn metadata_jars(&mut self, library: &Coordinates, variant: &Variant) -> Result<Vec<MetadataJar>, String> {
        let klib_cache = cache::folder("klibs").map_err(|error| error.to_string())?;
        let files = self.files(library, variant)?;
        files.iter().map(|file| MetadataJar::open(file, &klib_cache).map_err(blame(file))).collect()
    }

    fn metadata(&mut self, library: &Coordinates) -> Result<ModuleMetadata, String> {
        let file = match self.repository.local(library, &library.file("module")) {
            Some(file) => file,
            None => {
                let pom = self.repository.file(library, &library.file("pom"))?;
                if !String::from_utf8_lossy(&fs::read(&pom).map_err(blame(&pom))?).contains(METADATA_MARKER) {
                    return Ok(ModuleMetadata::of_plain_jar(library));
                }
                self.repository.file(library, &library.file("module"))?
            }
        };
        read_metadata(&file)
    }

    fn files(&mut self, library: &Coordinates, variant: &Variant) -> Result<Vec<PathBuf>, String> {
        let Some(elsewhere) = &variant.available_at else {
            return variant.files.iter().map(|file| self.repository.file(library, file)).collect();
        };
        let library = Coordinates::new(&elsewhere.group, &elsewhere.module, &elsewhere.version)?;
        let metadata = read_metadata(&self.repository.file(&library, &library.file("module"))?)?;
        let variant =
            metadata.counterpart(variant).ok_or_else(|| format!("{library} lacks the variant `{}`", variant.name))?;
        variant.files.iter().map(|file| self.repository.file(&library, file)).collect()
    }
}

fn read_metadata(file: &Path) -> Result<ModuleMetadata, String> {
    serde_json::from_slice(&fs::read(file).map_err(blame(file))?).map_err(blame(file))
}

fn blame<E: std::fmt::Display>(file: &Path) -> impl FnOnce(E) -> String {
    move |cause| format!("{}: {cause}", file.display())
}
