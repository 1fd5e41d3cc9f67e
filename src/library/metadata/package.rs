//! What metadata declares in one package, indexed by name and converted on demand.

use std::sync::{Arc, OnceLock};

use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::callable::Place;
use super::types::TypeReader;
use super::{KotlinClass, Names, Tables, proto};
use crate::decl::{Callable, CallableKind, TypeAlias};
use crate::library::Context;
use crate::library::by_name::ByName;
use crate::library::error::Decoded;
use crate::name::{ClassId, Name};

/// On the JVM, the classes that have class files are not here.
pub(in crate::library) struct PackageContents {
    name: Name,
    /// The tables of each fragment or file class. Callables and aliases refer to them by index.
    files: Vec<Tables>,
    callables: ByName<(usize, CallableKind, Bytes)>,
    aliases: FxHashMap<ClassId, Postponed<usize, Arc<TypeAlias>>>,
    classes: FxHashMap<ClassId, Postponed<Arc<Names>, Box<KotlinClass>>>,
    /// The names of the classes and aliases, without the package.
    classifiers: FxHashSet<&'static str>,
}

struct Postponed<Source, T> {
    source: Source,
    message: Bytes,
    converted: OnceLock<Option<T>>,
}

impl<Source, T> Postponed<Source, T> {
    fn new(source: Source, message: Bytes) -> Self {
        Self { source, message, converted: OnceLock::new() }
    }
}

impl PackageContents {
    pub fn new(name: Name) -> Self {
        let (aliases, classes, classifiers) = Default::default();
        Self { name, files: Vec::new(), callables: ByName::default(), aliases, classes, classifiers }
    }

    /// Adds a `PackageFragment` of a klib or of the built-ins.
    pub fn add_fragment(&mut self, message: Bytes) -> Decoded<()> {
        let fragment = proto::PackageFragment::decode(message)?;
        let names = Arc::new(Names::qualified(fragment.strings, fragment.qualified_names));
        for class in fragment.classes {
            self.add_class(Self::id_of_class(&class, &names)?, class, names.clone());
        }
        fragment.package.map_or(Ok(()), |package| self.add_top_level(package, Tables::new(names)))
    }

    pub fn id_of_class(message: &Bytes, names: &Names) -> Decoded<ClassId> {
        names.class_id(proto::ClassNameOnly::decode(&message[..])?.name)
    }

    pub fn add_class(&mut self, id: ClassId, message: Bytes, names: Arc<Names>) {
        self.classifiers.insert(id.relative());
        self.classes.entry(id).or_insert_with(|| Postponed::new(names, message));
    }

    pub fn add_top_level(&mut self, package: proto::Package, tables: Tables) -> Decoded<()> {
        let file = self.files.len();
        self.files.push(Tables { types: package.types.unwrap_or_default(), ..tables });
        let tables = &self.files[file];
        for (kind, messages) in
            [(CallableKind::Function, package.functions), (CallableKind::Property, package.properties)]
        {
            for message in messages {
                self.callables.push(tables.name_of(&message)?, (file, kind, message));
            }
        }
        for message in package.aliases {
            let id = ClassId::new(&self.name, &tables.name_of(&message)?);
            self.classifiers.insert(id.relative());
            self.aliases.entry(id).or_insert_with(|| Postponed::new(file, message));
        }
        Ok(())
    }

    pub fn class(&self, id: ClassId, context: &Context) -> Option<&KotlinClass> {
        let Postponed { source, message, converted } = self.classes.get(&id)?;
        let convert = || {
            let tables = Tables::new(source.clone());
            let class =
                KotlinClass::new(id, message.clone(), tables, context.origin, |outer| self.class(outer, context));
            context.check(class.map_err(|error| error.within(id)))?.map(Box::new)
        };
        converted.get_or_init(convert).as_deref()
    }

    pub fn alias(&self, id: ClassId, context: &Context) -> Option<Arc<TypeAlias>> {
        let Postponed { source, message, converted } = self.aliases.get(&id)?;
        let convert = || {
            let alias = self.reader(*source).alias(id, message, context.origin);
            context.check(alias.map_err(|error| error.within(id))).map(Arc::new)
        };
        converted.get_or_init(convert).clone()
    }

    pub fn has_callable(&self, name: Name) -> bool {
        self.callables.contains(name)
    }

    pub fn callables(&self, name: Name, context: &Context) -> &[Arc<Callable>] {
        self.callables.get(name, |stored| {
            let place = Place { package: self.name, owner: None, origin: context.origin };
            let convert = |(file, kind, message): &(usize, CallableKind, Bytes)| {
                let callable = self.reader(*file).callable(*kind, name, message, place);
                context.check(callable.map_err(|error| error.within(ClassId::new(&self.name, &name))))
            };
            let mut callables: Vec<Callable> = stored.iter().filter_map(convert).collect();
            callables.sort_by_key(|callable| callable.file_class);
            // `emptyArray` is both a built-in and in a class file.
            while let Some(index) = callables.iter().position(|callable| has_class_file_copy(callable, &callables)) {
                callables.remove(index);
            }
            callables
        })
    }

    pub fn has_classifier(&self, name: Name) -> bool {
        self.classifiers.contains(name.as_str())
    }

    pub fn callable_names(&self) -> Vec<Name> {
        self.callables.names()
    }

    pub fn class_ids(&self) -> impl Iterator<Item = ClassId> {
        self.classes.keys().copied()
    }

    pub fn alias_ids(&self) -> impl Iterator<Item = ClassId> {
        self.aliases.keys().copied()
    }

    fn reader(&self, file: usize) -> TypeReader<'_> {
        TypeReader::new(&self.files[file], Vec::new())
    }
}

fn has_class_file_copy(builtin: &Callable, overloads: &[Callable]) -> bool {
    let is_copy = |other: &Callable| {
        (other.kind, other.receiver, &other.params) == (builtin.kind, builtin.receiver, &builtin.params)
    };
    // Those with a file class are sorted last, and a klib has none.
    builtin.file_class.is_none() && overloads.iter().rev().take_while(|other| other.file_class.is_some()).any(is_copy)
}
