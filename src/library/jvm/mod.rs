//! Class files, from a jar, an AAR, a folder or the JDK.
//!
//! A class is found by its file's name. Top-level declarations are found, as the compiler finds them, through the
//! `.kotlin_module` files, which list the file classes of each package.

mod class_file;
mod code;
mod java;
mod java_types;
mod jdk;
mod kotlin;
mod signature;

use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::class_file::{AccessFlags, ClassFile, internal_name};
pub(super) use self::java::JavaClass;
use self::jdk::Image;
pub(super) use self::kotlin::{ClassFileAnnotations, default_descriptor};
use self::signature::Signature;
use super::Context;
use super::archive::Archive;
use super::error::{Decoded, Malformed, element};
use super::metadata::{KotlinClass, Names, PackageContents, proto};
use crate::decl::jvm;
use crate::kotlin::Version;
use crate::name::{ClassId, Name};

/// If an AAR has it, the Android plugin compiles against this jar alone.
const API_JAR: &str = "api.jar";

#[derive(Default)]
pub(super) struct Classpath {
    archives: Vec<Archive>,
    /// The classes that run, where those that are compiled against may be stubs.
    runtime: Option<Box<Classpath>>,
    image: Option<Image>,
    packages: FxHashMap<Name, PackageIndex>,
    pub metadata_version: Option<Version>,
    /// The slot of every class that has been asked for. Slots never move, so they can be lent out and filled unlocked.
    slot_of: DashMap<ClassId, usize, FxBuildHasher>,
    slots: boxcar::Vec<OnceLock<Option<JvmClass>>>,
    arities: DashMap<ClassId, usize, FxBuildHasher>,
}

#[derive(Default)]
struct PackageIndex {
    /// Internal names.
    file_classes: Vec<String>,
    builtins: Vec<String>,
    /// `expect` annotations that need no `actual`, and so have no class file.
    optional_annotations: Vec<(ClassId, Bytes, Arc<Names>)>,
    null_marked: OnceLock<bool>,
}

pub(super) enum JvmClass {
    Kotlin(Box<KotlinClass>),
    Java(Box<JavaClass>),
}

/// What a class file holds, for a listing of the whole library.
pub(super) enum Listed {
    /// A local or anonymous class has no id.
    Kotlin(Option<ClassId>),
    Java(ClassId),
    Other,
}

impl Classpath {
    pub fn of_archive(archive: Archive) -> Decoded<Self> {
        if !archive.contains("AndroidManifest.xml") {
            return Self::of_archives(vec![archive]);
        }
        let is_jar = |entry: &&str| *entry == "classes.jar" || entry.starts_with("libs/") && entry.ends_with(".jar");
        let open = |jar| archive.decode(jar, Archive::from_zip);
        let mut jars = archive.names().filter(is_jar).map(open).collect::<Decoded<Vec<_>>>()?;
        let api = archive.contains(API_JAR).then(|| open(API_JAR)).transpose()?;
        Archive::check_total(jars.iter().chain(&api).chain([&archive]))?;
        jars.insert(0, archive);
        let Some(api) = api else { return Self::of_archives(jars) };
        let runtime = Some(Box::new(Self { archives: jars, ..Self::default() }));
        Ok(Self { runtime, ..Self::of_archives(vec![api])? })
    }

    fn of_archives(archives: Vec<Archive>) -> Decoded<Self> {
        let mut this = Self::default();
        archives.iter().try_for_each(|archive| this.index(archive))?;
        Ok(Self { archives, ..this })
    }

    pub fn of_class_file(path: &Path) -> Decoded<Self> {
        let content = Bytes::from(fs::read(path)?);
        let file = ClassFile::parse(&content)?;
        let mut this = Self::of_archive(Archive::Single { name: format!("{}.class", file.name), content })?;
        if let Some(metadata) = file.attributes.metadata {
            this.metadata_version = metadata.version;
            if matches!(metadata.kind, kotlin::FILE_FACADE | kotlin::MULTI_FILE_PART) {
                let package = metadata.package.map_or_else(|| package_of(&file.name), |name| Name::from(&name));
                this.packages.entry(package).or_default().file_classes.push(file.name);
            }
        }
        Ok(this)
    }

    pub fn of_jdk(home: &Path, release: Option<u32>) -> Decoded<Self> {
        if home.join("lib/modules").is_file() {
            if let Some(archive) = release.map(|release| jdk::earlier_release(home, release)).transpose()?.flatten() {
                return Self::of_archive(archive);
            }
            let image = Image::open(home)?;
            let packages = image.modules.keys().map(|&package| (package, PackageIndex::default())).collect();
            return Ok(Self { image: Some(image), packages, ..Self::default() });
        }
        let lib = ["jre/lib", "lib"].into_iter().find(|lib| home.join(lib).join("rt.jar").is_file());
        let lib = lib.ok_or_else(|| Malformed::new("it is not a JDK: it has neither lib/modules nor rt.jar"))?;
        let mut this = Self::default();
        for jar in ["rt.jar", "jce.jar", "jsse.jar"].map(|jar| format!("{lib}/{jar}")) {
            if home.join(&jar).is_file() {
                let archive = Archive::open(&home.join(&jar)).map_err(|error| error.within(&jar))?;
                this.index(&archive)?;
                this.archives.push(archive);
            }
        }
        Ok(this)
    }

    fn index(&mut self, archive: &Archive) -> Decoded<()> {
        let mut last_folder = None;
        for entry in archive.names() {
            let folder = entry.rsplit_once('/').map_or("", |(folder, _)| folder);
            if is_class_entry(entry) {
                if last_folder.replace(folder) != Some(folder) {
                    self.packages.entry(package_of(entry)).or_default();
                }
            } else if entry.ends_with(".kotlin_builtins") {
                self.packages.entry(package_of(entry)).or_default().builtins.push(entry.to_owned());
            } else if folder == "META-INF" && entry.ends_with(".kotlin_module") {
                archive.decode(entry, |module| self.index_module(module))?;
            }
        }
        Ok(())
    }

    fn index_module(&mut self, bytes: Bytes) -> Decoded<()> {
        let (version, module) = kotlin::parse_module(bytes)?;
        self.metadata_version = self.metadata_version.max(Some(version));
        for parts in &module.packages {
            let listed = &mut self.packages.entry(Name::from(&parts.package)).or_default().file_classes;
            listed.extend(parts.classes.iter().map(|class| internal_name(ClassId::new(&parts.package, class))));
            for (index, class) in parts.relocated_classes.iter().enumerate() {
                let package = parts.relocated_packages.get(index).or(parts.relocated_packages.last());
                let package = element(&module.jvm_packages, package.copied().unwrap_or(-1), "JVM package")?;
                listed.push(internal_name(ClassId::new(package, class)));
            }
            listed.sort_unstable();
            listed.dedup();
        }
        let names = Arc::new(Names::qualified(module.strings, module.qualified_names));
        for class in module.optional_annotations {
            let id = PackageContents::id_of_class(&class, &names)?;
            self.packages.entry(id.package().into()).or_default().optional_annotations.push((id, class, names.clone()));
        }
        Ok(())
    }

    pub fn packages(&self) -> impl Iterator<Item = Name> {
        self.packages.keys().copied()
    }

    pub fn exports(&self, package: Name) -> bool {
        self.image.as_ref().is_none_or(|image| image.exported.contains(&package))
    }

    pub fn has_class_file(&self, package: Name, name: Name) -> bool {
        let entry = format!("{}{}{name}.class", package.replace('.', "/"), if package.is_empty() { "" } else { "/" });
        self.archives.iter().any(|archive| archive.contains(&entry))
            || self.image.as_ref().is_some_and(|image| !matches!(image.read(&entry), Ok(None)))
    }

    pub fn optional_annotation_count(&self) -> usize {
        self.packages.values().map(|index| index.optional_annotations.len()).sum()
    }

    pub fn read_package(&self, package: Name, context: &Context) -> PackageContents {
        let mut contents = PackageContents::new(package);
        let Some(index) = self.packages.get(&package) else { return contents };
        for class in &index.file_classes {
            // A minifier can remove a listed class. The compiler then ignores it.
            context.check(self.decode_class(class, |mut file, bytes| match file.attributes.metadata.take() {
                Some(metadata) if matches!(metadata.kind, kotlin::FILE_FACADE | kotlin::MULTI_FILE_PART) => {
                    let (message, tables) = kotlin::unpack(&file, *metadata, bytes, || Ok(None))?;
                    contents.add_top_level(proto::Package::decode(message)?, tables).map(Some)
                }
                _ => Ok(None),
            }));
        }
        for entry in &index.builtins {
            context.check(self.decode(entry, |mut bytes| {
                kotlin::take_version(&mut bytes)?;
                contents.add_fragment(bytes).map(Some)
            }));
        }
        for (id, message, names) in &index.optional_annotations {
            // The module lists it even if it has an `actual typealias`.
            if !contents.has_classifier(id.relative().into()) {
                contents.add_class(*id, message.clone(), names.clone());
            }
        }
        contents
    }

    pub fn class(&self, id: ClassId, context: &Context) -> Option<&JvmClass> {
        let known = self.slot_of.get(&id).map(|slot| *slot);
        let slot = known.unwrap_or_else(|| *self.slot_of.entry(id).or_insert_with(|| self.slots.push(OnceLock::new())));
        let read = || self.decode_class(&internal_name(id), |file, bytes| self.convert(id, file, bytes, context));
        self.slots[slot].get_or_init(|| context.check(read())?).as_ref()
    }

    fn convert(&self, id: ClassId, mut file: ClassFile, bytes: Bytes, context: &Context) -> Decoded<Option<JvmClass>> {
        if !matches!(classify(&file), Listed::Kotlin(Some(declared)) | Listed::Java(declared) if declared == id) {
            return Ok(None);
        }
        let Some(metadata) = file.attributes.metadata.take() else {
            return Ok(Some(JvmClass::Java(JavaClass::new(id, file, bytes, self, context)?.into())));
        };
        let default_impls = || self.read(&format!("{}$DefaultImpls.class", file.name));
        let (message, tables) = kotlin::unpack(&file, *metadata, bytes, default_impls)?;
        let class =
            KotlinClass::new(id, message, tables, context.origin, |outer| match self.class(outer, context)? {
                JvmClass::Kotlin(outer) => Some(outer),
                JvmClass::Java(_) => None,
            });
        Ok(class?.map(|class| JvmClass::Kotlin(class.into())))
    }

    /// Reads every class file, or every exported one of a JDK.
    pub fn list(&self, context: &Context) -> Vec<Listed> {
        let mut entries: Vec<String> = self.archives.iter().flat_map(Archive::names).map(str::to_owned).collect();
        entries.extend(self.image.iter().filter_map(|image| context.check(image.entries())).flatten());
        let read = |entry: &String| self.decode(entry, |bytes| Ok(Some(classify(&ClassFile::parse(&bytes)?))));
        entries.iter().filter(|entry| is_class_entry(entry)).filter_map(|entry| context.check(read(entry))?).collect()
    }

    /// How many stars a raw use of a class stands for. It is 0 for a class of another library, unless that is mapped.
    /// This reads the class file apart from [`Self::class`], whose supertypes may be what is asking.
    fn arity(&self, id: ClassId) -> usize {
        if let Some(known) = jvm::mapped_arity(id).or_else(|| self.arities.get(&id).map(|arity| *arity)) {
            return known;
        }
        let arity = self.decode_class(&internal_name(id), |file, _| {
            let own = file.attributes.signature.as_deref().map(Signature::parse).transpose()?;
            let is_inner = file.nesting().is_some_and(|nesting| !nesting.access.contains(AccessFlags::STATIC));
            let outer = id.outer().filter(|_| is_inner).map_or(0, |outer| self.arity(outer));
            Ok(Some(own.map_or(0, |own| own.type_params.len()) + outer))
        });
        // A fault in that file is reported when its class is asked for.
        *self.arities.entry(id).or_insert(arity.ok().flatten().unwrap_or(0))
    }

    fn is_null_marked(&self, package: &str, context: &Context) -> bool {
        let read = || {
            let name = internal_name(ClassId::new(package, "package-info"));
            let marked = self.decode_class(&name, |file, _| Ok(Some(java::is_null_marked(&file.attributes, false))));
            context.check(marked).flatten().unwrap_or(false)
        };
        self.packages.get(&Name::from(package)).is_some_and(|index| *index.null_marked.get_or_init(read))
    }

    fn read(&self, entry: &str) -> Decoded<Option<Bytes>> {
        match (self.archives.iter().find(|archive| archive.contains(entry)), &self.image) {
            (Some(archive), _) => archive.read(entry).map(Some),
            (None, Some(image)) => image.read(entry),
            (None, None) => Ok(None),
        }
    }

    /// Decodes an entry if it exists, and names it in any error.
    fn decode<T>(&self, entry: &str, decode: impl FnOnce(Bytes) -> Decoded<Option<T>>) -> Decoded<Option<T>> {
        self.read(entry).and_then(|bytes| bytes.map_or(Ok(None), decode)).map_err(|error| error.within(entry))
    }

    fn decode_class<T>(
        &self,
        internal: &str,
        decode: impl FnOnce(ClassFile, Bytes) -> Decoded<Option<T>>,
    ) -> Decoded<Option<T>> {
        self.decode(&[internal, ".class"].concat(), |bytes| decode(ClassFile::parse(&bytes)?, bytes))
    }
}

fn classify(file: &ClassFile) -> Listed {
    let id = file.id_of(&file.name);
    match file.attributes.metadata.as_ref().map(|metadata| metadata.kind) {
        Some(kotlin::CLASS) => Listed::Kotlin(id),
        None if !file.access.contains(AccessFlags::SYNTHETIC) => id.map_or(Listed::Other, Listed::Java),
        _ => Listed::Other,
    }
}

/// The compiler ignores the classes that a multi-release jar has in `META-INF/versions`.
fn is_class_entry(entry: &str) -> bool {
    entry.ends_with(".class") && !entry.starts_with("META-INF/") && entry != "module-info.class"
}

fn package_of(entry: &str) -> Name {
    Name::from(&entry.rsplit_once('/').map_or("", |(folder, _)| folder).replace('/', "."))
}
