//! Klibs, jars, class folders and the JDK as declarations, decoded on first use.
//!
//! Opening a library reads its index. The first question about a package reads that package's metadata and notes the
//! names in it. A class, or the overloads of one name, are converted when they are asked for. Every step has a cell of
//! its own, so threads wait for each other only when they need the same thing.

mod archive;
mod by_name;
mod error;
mod inspect;
mod ir;
mod jvm;
mod klib;
mod metadata;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use self::archive::Archive;
pub use self::archive::Stamp;
pub use self::error::LibraryError;
use self::error::{Decoded, Malformed};
pub use self::inspect::inspect;
use self::jvm::{Classpath, JavaClass, JvmClass};
use self::klib::Klib;
use self::metadata::{KotlinClass, PackageContents};
use crate::decl::behaviour::{Compiled, Routine};
use crate::decl::{Callable, Classifier, Origin};
use crate::kotlin::Version;
use crate::name::{ClassId, Name, parent_packages};

/// The compiler reads metadata one version ahead of its own, and so do we.
const NEWEST_METADATA: Version = Version::language(2, 6);

pub struct Library {
    format: Format,
    packages: FxHashMap<&'static str, OnceLock<PackageContents>>,
    /// The packages that code can import, and their parents.
    importable: FxHashSet<Name>,
    unexported: Vec<Name>,
    context: Context,
}

enum Format {
    Klib(Klib),
    Jvm(Box<Classpath>),
}

/// What every decoding step needs of its library.
struct Context {
    origin: Origin,
    problems: Mutex<BTreeSet<String>>,
}

enum LoadedClass<'a> {
    Kotlin(&'a KotlinClass),
    Java(&'a JavaClass, &'a Classpath),
}

impl Library {
    /// Opens a klib (zipped or not), a jar, an AAR, a folder of classes or one class file.
    pub fn open(path: &Path, id: u32) -> Result<Self, LibraryError> {
        let open = || {
            if path.extension().is_some_and(|extension| extension == "class") && path.is_file() {
                return Ok(Format::Jvm(Classpath::of_class_file(path)?.into()));
            }
            let archive = Archive::open(path)?;
            Ok(if Klib::is_in(&archive, "") {
                Format::Klib(Klib::open(archive, "")?)
            } else {
                Format::Jvm(Classpath::of_archive(archive)?.into())
            })
        };
        open().map(|format| Self::new(format, id)).map_err(|error: Malformed| error.at(path))
    }

    /// Opens the classes of the JDK or JRE installed in `home`, as far as `release` had them.
    pub fn open_jdk(home: &Path, release: Option<u32>, id: u32) -> Result<Self, LibraryError> {
        let classpath = Classpath::of_jdk(home, release).map_err(|error| error.at(home))?;
        Ok(Self::new(Format::Jvm(classpath.into()), id))
    }

    fn new(format: Format, id: u32) -> Self {
        let names: Vec<Name> = match &format {
            Format::Klib(klib) => klib.packages().collect(),
            Format::Jvm(classpath) => classpath.packages().collect(),
        };
        let mut importable = FxHashSet::default();
        for &name in &names {
            if !matches!(&format, Format::Jvm(classpath) if !classpath.exports(name)) {
                importable.extend(parent_packages(name).chain([name, Name::default()]));
            }
        }
        Self {
            format,
            packages: names.iter().map(|name| (name.as_str(), OnceLock::new())).collect(),
            unexported: names.iter().copied().filter(|name| !importable.contains(name)).collect(),
            importable,
            context: Context { origin: Origin::Library(id), problems: Mutex::default() },
        }
    }

    pub fn is_klib(&self) -> bool {
        matches!(self.format, Format::Klib(_))
    }

    /// Also true for the parents of a package, and for a klib's package that declares nothing.
    pub fn has_package(&self, package: Name) -> bool {
        self.importable.contains(&package)
    }

    /// All packages that have anything in them, and those for which [`Self::has_package`] holds.
    pub fn packages(&self) -> impl Iterator<Item = Name> {
        self.importable.iter().copied().chain(self.unexported.iter().copied())
    }

    /// Those that have anything in them.
    pub fn filled_packages(&self) -> impl Iterator<Item = &'static str> {
        self.packages.keys().copied()
    }

    /// The classes of a klib, nested ones included.
    pub fn stored_classes(&self) -> impl Iterator<Item = ClassId> {
        self.packages
            .keys()
            .filter(|_| self.is_klib())
            .filter_map(|name| self.package(name))
            .flat_map(|it| it.class_ids())
    }

    pub fn classifier(&self, id: ClassId) -> Option<Classifier> {
        match self.class(id) {
            Some(LoadedClass::Kotlin(class)) => Some(Classifier::Class(class.header.clone())),
            Some(LoadedClass::Java(class, _)) => Some(Classifier::Class(class.header.clone())),
            None => {
                let package = self.package(id.package())?;
                match id.outer() {
                    None => package.alias(id, &self.context),
                    Some(outer) => match self.class(outer)? {
                        LoadedClass::Kotlin(outer) => outer.alias(id, &self.context),
                        LoadedClass::Java(..) => None,
                    },
                }
                .map(Classifier::Alias)
            }
        }
    }

    /// Whether [`Self::classifier`] can find a top-level class or alias of this name.
    pub fn may_have_classifier(&self, package: Name, name: Name) -> bool {
        self.package(&package).is_some_and(|contents| {
            contents.has_classifier(name)
                || matches!(&self.format, Format::Jvm(classpath) if classpath.has_class_file(package, name))
        })
    }

    /// Top-level functions and properties of any visibility, in the order of their file classes.
    pub fn callables(&self, package: Name, name: Name) -> &[Arc<Callable>] {
        self.package(&package).map_or(&[], |package| package.callables(name, &self.context))
    }

    /// It decodes none of them.
    pub fn has_callable(&self, package: Name, name: Name) -> bool {
        self.package(&package).is_some_and(|package| package.has_callable(name))
    }

    /// The names of a package's callables, and of the classes and aliases that have no class file.
    pub fn top_level_names(&self, package: Name) -> Vec<Name> {
        let Some(contents) = self.package(&package) else { return Vec::new() };
        let classifiers = contents.class_ids().chain(contents.alias_ids()).filter(|id| id.outer().is_none());
        classifiers.map(|id| id.relative().into()).chain(contents.callable_names()).collect()
    }

    /// Declared members only. Constructors are named `<init>`.
    pub fn members(&self, class: ClassId, name: Name) -> &[Arc<Callable>] {
        match self.class(class) {
            Some(LoadedClass::Kotlin(class)) => class.members(name, &self.context),
            Some(LoadedClass::Java(class, classpath)) => class.members(name, classpath, &self.context),
            None => &[],
        }
    }

    /// The names that [`Self::members`] knows, in alphabetical order.
    pub fn member_names(&self, class: ClassId) -> Vec<Name> {
        match self.class(class) {
            Some(LoadedClass::Kotlin(class)) => class.member_names(),
            Some(LoadedClass::Java(class, _)) => class.member_names(&self.context),
            None => Vec::new(),
        }
    }

    /// The code of one of this library's callables. Code that cannot be read proves nothing, and is no fault.
    pub fn compiled(&self, callable: &Callable) -> Option<Compiled> {
        match &self.format {
            Format::Klib(klib) => klib.code().of_callable(callable).ok()?,
            Format::Jvm(classpath) => classpath.compiled(callable).ok()?,
        }
    }

    /// The same for what its code calls, unless an override could replace that.
    pub fn compiled_routine(&self, routine: &Routine) -> Option<Compiled> {
        match &self.format {
            Format::Klib(klib) => klib.code().of_routine(routine).ok()?,
            Format::Jvm(classpath) => classpath.compiled_routine(routine).ok()?,
        }
    }

    /// Reads a package ahead of its first use, so that several can be read in parallel.
    pub fn preload(&self, package: Name) {
        self.package(&package);
    }

    /// What has failed to decode so far. If there is anything, an empty answer does not mean that nothing is declared.
    pub fn problems(&self) -> Vec<String> {
        self.context.problems.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// The version of the library's metadata, if it is newer than this reader.
    pub fn newer_metadata(&self) -> Option<String> {
        let version = match &self.format {
            Format::Klib(klib) => klib.metadata_version,
            Format::Jvm(classpath) => classpath.metadata_version,
        };
        version.filter(|&version| version > NEWEST_METADATA).map(|version| version.to_string())
    }

    fn package(&self, name: &str) -> Option<&PackageContents> {
        Some(self.packages.get(name)?.get_or_init(|| match &self.format {
            Format::Klib(klib) => klib.read_package(name.into(), &self.context),
            Format::Jvm(classpath) => classpath.read_package(name.into(), &self.context),
        }))
    }

    fn class(&self, id: ClassId) -> Option<LoadedClass<'_>> {
        let package = id.package();
        if let Format::Jvm(classpath) = &self.format {
            self.packages.get(package)?;
            match classpath.class(id, &self.context) {
                Some(JvmClass::Kotlin(class)) => return Some(LoadedClass::Kotlin(class)),
                Some(JvmClass::Java(class)) => return Some(LoadedClass::Java(class, classpath)),
                None => {}
            }
        }
        self.package(package)?.class(id, &self.context).map(LoadedClass::Kotlin)
    }
}

impl Context {
    /// Turns a failure into one of the library's problems.
    fn check<T>(&self, result: Decoded<T>) -> Option<T> {
        result.map_err(|error| self.problems.lock().unwrap_or_else(PoisonError::into_inner).insert(error.0)).ok()
    }
}
