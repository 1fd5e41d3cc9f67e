//! The JDK's classes, in the `lib/modules` image of Java 9 and later, and the API of its earlier releases.

use std::collections::BTreeMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use jimage_rs::JImage;
use prost::bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::class_file;
use crate::library::archive::Archive;
use crate::library::error::{Decoded, Malformed};
use crate::name::Name;

pub(super) struct Image {
    image: JImage,
    /// The module of each package.
    pub modules: FxHashMap<Name, Name>,
    pub exported: FxHashSet<Name>,
}

impl Image {
    /// Learns the packages from the descriptors of the modules, which is far quicker than listing every class.
    pub fn open(home: &Path) -> Decoded<Self> {
        let image = JImage::open(home.join("lib/modules")).map_err(|e| Malformed::from(e).within("lib/modules"))?;
        let names = listed_modules(home).map_or_else(|| stored_modules(&image), Ok)?;
        let mut this = Self { image, modules: FxHashMap::default(), exported: FxHashSet::default() };
        for module in names.iter().map(String::as_str) {
            let descriptor = this.resource(module, "module-info.class")?;
            let descriptor = descriptor.ok_or_else(|| Malformed(format!("lib/modules: {module} is missing")))?;
            for (package, exported) in class_file::module_packages(&descriptor).map_err(|e| e.within(module))? {
                this.modules.insert(package, module.into());
                this.exported.extend(exported.then_some(package));
            }
        }
        Ok(this)
    }

    pub fn read(&self, entry: &str) -> Decoded<Option<Bytes>> {
        let package = entry.rsplit_once('/').map_or("", |(folder, _)| folder).replace('/', ".");
        self.modules.get(&Name::from(&package)).map_or(Ok(None), |module| self.resource(module, entry))
    }

    /// The entries of the exported packages.
    pub fn entries(&self) -> Decoded<Vec<String>> {
        let mut names = guarded(|| self.image.resource_names())?;
        names.retain(|name| self.exported.contains(&Name::from(&name.parent.replace('/', "."))));
        Ok(names.iter().map(|name| name.get_full_name().1).collect())
    }

    fn resource(&self, module: &str, entry: &str) -> Decoded<Option<Bytes>> {
        let content = guarded(|| self.image.find_resource(&format!("/{module}/{entry}")))?;
        Ok(content.map(|content| content.into_owned().into()))
    }
}

/// Not every JDK has a `release` file, and not every such file has this line.
fn listed_modules(home: &Path) -> Option<Vec<String>> {
    let release = fs::read_to_string(home.join("release")).ok()?;
    let listed = release.lines().find_map(|line| line.strip_prefix("MODULES="))?;
    Some(listed.trim_matches('"').split_whitespace().map(str::to_owned).collect())
}

fn stored_modules(image: &JImage) -> Decoded<Vec<String>> {
    let names = guarded(|| image.resource_names())?;
    let descriptors = names.iter().map(|name| name.get_full_name()).filter(|(_, entry)| entry == "module-info.class");
    Ok(descriptors.map(|(module, _)| module).collect())
}

/// The API of an earlier release. `lib/ct.sym` keeps each signature once, in a folder named by a base-36 digit for each
/// release that has it. From JDK 12 on, a folder for its module comes next.
pub(super) fn earlier_release(home: &Path, release: u32) -> Decoded<Option<Archive>> {
    let path = home.join("lib/ct.sym");
    let Some(digit) = char::from_digit(release, 36).filter(|_| path.is_file()) else { return Ok(None) };
    let archive = Archive::open(&path).map_err(|error| error.within("lib/ct.sym"))?;
    let renamed = archive.names().filter_map(|entry| {
        let (releases, path) = entry.strip_suffix(".sig")?.split_once('/')?;
        // Each module of the JDK has a dot in its name, and no part of a package's name has.
        let class = path.split_once('/').filter(|(first, _)| first.contains('.')).map_or(path, |(_, class)| class);
        let is_wanted = !releases.contains('-') && releases.contains(digit.to_ascii_uppercase());
        is_wanted.then(|| (format!("{class}.class"), entry.to_owned()))
    });
    let originals: BTreeMap<String, String> = renamed.collect();
    Ok((!originals.is_empty()).then(|| Archive::Renamed { archive: archive.into(), originals }))
}

/// The image reader trusts the offsets in the file, and panics at one that is out of range.
fn guarded<T>(read: impl FnOnce() -> jimage_rs::error::Result<T>) -> Decoded<T> {
    let result = catch_unwind(AssertUnwindSafe(read)).map_err(|_| Malformed::new("it is truncated or corrupt"));
    result.and_then(|result| Ok(result?)).map_err(|error| error.within("lib/modules"))
}
