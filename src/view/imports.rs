//! What a simple name means at the top of a file: explicit imports, the package, star imports, then the defaults.
//! Follows `FirImportResolveTransformer` and `createImportingScopes`. Two classes on one level are ambiguous, while
//! callables overload.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::builtins::built_in_names;
use super::classes::Found;
use super::likeness::Likeness;
use super::lookup::Answers;
use super::{Answer, Db, FileId, Lookup, Member, View, ViewId};
use crate::decl::{ClassKind, Classifier, Flags, Visibility};
use crate::name;
use crate::name::{ClassId, Name};
use crate::project::Platform;
use crate::syntax::ast::{Ident, Import};

const COMMON_DEFAULTS: [&str; 8] = [
    "kotlin",
    "kotlin.collections",
    "kotlin.text",
    "kotlin.ranges",
    "kotlin.sequences",
    "kotlin.io",
    "kotlin.comparisons",
    "kotlin.annotation",
];

const STAR_RANK: u32 = 2;

/// `kotlin.js.*` is imported without these.
const EXCLUDED_FROM_JS: [&str; 8] = ["Promise", "Date", "Console", "Math", "RegExp", "RegExpMatch", "Json", "json"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Container {
    Package(Name),
    Class(ClassId),
}

#[derive(Debug, Default, PartialEq, Eq)]
struct FileImports {
    package: Name,
    is_java: bool,
    explicit: FxHashMap<Name, Vec<(Container, Name)>>,
    stars: Vec<Container>,
    /// What was imported under another name is no longer visible under its own.
    renamed: Vec<(Container, Name)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassifierMatch {
    One(ClassId),
    Invisible(ClassId),
    Ambiguous,
}

/// The callables of one name that one container offers. A lower `rank` wins.
#[derive(Clone, Copy)]
pub struct ImportedCallables<'a> {
    pub rank: u32,
    /// The object whose members they are. Of another class, only the static members are imported.
    pub object: Option<ClassId>,
    members: &'a [Member],
}

impl<'a> ImportedCallables<'a> {
    pub fn members(self) -> impl Iterator<Item = &'a Member> {
        self.members.iter().filter(move |member| {
            self.object.is_some() || member.callable.owner.is_none() || member.callable.flags.contains(Flags::STATIC)
        })
    }
}

/// What the default imports offer under one name.
#[derive(Debug, PartialEq, Eq)]
struct Defaults {
    classifiers: Answer<Vec<ClassId>>,
    /// The packages that have callables, here or in a sibling.
    packages: Answer<Vec<Name>>,
}

type ByFileAndName<T> = Answers<(FileId, Name), T>;

#[derive(Default)]
pub(super) struct ImportCache<'a> {
    file: Cell<Option<(FileId, &'a Answer<FileImports>)>>,
    /// The view that answers for the default imports.
    home: OnceCell<ViewId>,
    defaults: RefCell<FxHashMap<Name, &'a Defaults>>,
    classifiers: ByFileAndName<Option<ClassifierMatch>>,
    callables: ByFileAndName<Rc<[ImportedCallables<'a>]>>,
}

#[salsa::tracked]
fn file_imports(db: &dyn Db, view: ViewId, file: FileId) -> Answer<FileImports> {
    let lookup = Lookup::new(db, view);
    let ast = lookup.ast(file);
    let mut imports = FileImports { package: ast.package, is_java: ast.is_java, ..FileImports::default() };
    for import in &ast.imports {
        match (import.is_star, import.path.split_last()) {
            (true, _) => {
                imports.stars.extend(lookup.container(&import.path).ok().filter(|new| !imports.stars.contains(new)))
            }
            (false, Some((last, parents))) => {
                let Ok(container) = lookup.container(parents) else { continue };
                let entries = imports.explicit.entry(import.alias.unwrap_or(last.name)).or_default();
                if !entries.contains(&(container, last.name)) {
                    entries.push((container, last.name));
                }
                imports.renamed.extend(import.alias.map(|_| (container, last.name)));
            }
            (false, None) => {}
        }
    }
    Answer { value: imports, differs: lookup.suspected() }
}

impl FileImports {
    /// The places that the file itself names, each after its rank.
    fn places(&self, name: Name) -> impl Iterator<Item = (u32, Container, Name)> {
        let explicit = self.explicit.get(&name).into_iter().flatten().map(|(container, own)| (0, *container, *own));
        let whole =
            [(1, Container::Package(self.package))].into_iter().chain(self.stars.iter().map(|star| (STAR_RANK, *star)));
        explicit.chain(
            whole.filter(move |(_, it)| !self.renamed.contains(&(*it, name))).map(move |(rank, it)| (rank, it, name)),
        )
    }
}

/// The packages that are imported by default on every platform.
pub fn common_packages() -> impl Iterator<Item = Name> {
    static COMMON: LazyLock<[Name; 8]> = LazyLock::new(|| COMMON_DEFAULTS.map(Name::from));
    COMMON.iter().copied()
}

/// On any platform.
pub(super) fn is_imported_by_default(package: &str) -> bool {
    COMMON_DEFAULTS.contains(&package)
        || matches!(package, "kotlin.jvm" | "java.lang" | "kotlin.js" | "kotlin.wasm" | "kotlin.native")
}

impl View {
    pub fn default_packages(&self) -> impl Iterator<Item = Name> + use<> {
        common_packages().chain(self.platform_package)
    }
}

pub(super) fn platform_package(platform: Platform) -> Name {
    match platform {
        Platform::Jvm | Platform::Android => name!("kotlin.jvm"),
        Platform::Js | Platform::WasmJs => name!("kotlin.js"),
        Platform::WasmWasi => name!("kotlin.wasm"),
        Platform::Native => name!("kotlin.native"),
    }
}

#[salsa::tracked]
fn defaults(db: &dyn Db, view: ViewId, name: Name) -> Defaults {
    let lookup = Lookup::new(db, view);
    let is_excluded = |package: &Name| *package == name!("kotlin.js") && EXCLUDED_FROM_JS.contains(&name.as_str());
    let packages = || lookup.view.default_packages().filter(|package| !is_excluded(package));
    let java = lookup.view.jdk.map(|_| name!("java.lang"));
    let classifier = |package| lookup.package_classifier(package, name);
    let first = lookup.answer(|| packages().chain(java).find_map(classifier));
    let mut defaults = Defaults {
        classifiers: Answer { value: packages().chain(java).filter_map(classifier).collect(), differs: first.differs },
        packages: lookup.answer(|| packages().filter(|package| lookup.is_callable_offered(*package, name)).collect()),
    };
    // A target imports more packages.
    for (place, sibling) in &lookup.view.siblings {
        let sibling = Lookup::new(db, *sibling);
        let Defaults { classifiers, packages } = sibling.defaults(name);
        let is_plain = |id: ClassId| {
            lookup.find(id).is_some_and(|it| it.access().0 == Visibility::Public && !lookup.is_hidden_classifier(it))
        };
        if classifiers.value.first() != first.value.as_ref() || !first.value.is_none_or(is_plain) {
            defaults.classifiers.differs |= *place;
        }
        let is_idle = |package: &Name| {
            Likeness { own: &lookup, sibling: &sibling }.callees(&[], sibling.package_callables(*package, name))
        };
        if !packages.value.iter().filter(|it| !defaults.packages.value.contains(it)).all(is_idle) {
            defaults.packages.differs |= *place;
        }
    }
    defaults
}

impl<'a> Lookup<'a> {
    pub const DEFAULT_IMPORT_RANK: u32 = 3;

    fn file_imports(&self, file: FileId) -> &'a FileImports {
        let known = self.imports.file.get().filter(|(own, _)| *own == file);
        let (_, imports) = known.unwrap_or_else(|| (file, file_imports(self.db, self.id, file)));
        self.imports.file.set(Some((file, imports)));
        self.take(imports)
    }

    fn defaults(&self, name: Name) -> &'a Defaults {
        let home = || *self.imports.home.get_or_init(|| self.common_home(self.imported_by_any_default()));
        self.imports.defaults.borrow_mut().entry(name).or_insert_with(|| defaults(self.db, home(), name))
    }

    /// Here or in a sibling.
    fn imported_by_any_default(&self) -> impl Iterator<Item = Name> {
        let of_siblings = self.view.siblings.iter().filter_map(|(_, id)| self.layout[*id].platform_package);
        self.view.default_packages().chain(of_siblings).chain([name!("java.lang")])
    }

    fn default_classifiers(&self, name: Name) -> &'a [ClassId] {
        self.take(&self.defaults(name).classifiers).as_slice()
    }

    pub fn file_classifier(&self, file: FileId, name: Name) -> Option<ClassifierMatch> {
        let answer = || self.answer(|| self.match_classifier(file, name));
        *self.take(self.imports.classifiers.borrow_mut().entry((file, name)).or_insert_with(answer))
    }

    fn match_classifier(&self, file: FileId, name: Name) -> Option<ClassifierMatch> {
        let imports = self.file_imports(file);
        let mut named = imports
            .places(name)
            .filter_map(|(rank, container, name)| Some((rank, self.classifier_in(container, name)?)));
        // Each default import is a level of its own.
        let mut by_default = std::iter::once(()).flat_map(|()| {
            let of_java = imports.is_java.then(|| ClassId::new("java.lang", &name));
            let of_kotlin = if imports.is_java { &[][..] } else { self.default_classifiers(name) };
            (Self::DEFAULT_IMPORT_RANK..).zip(of_java.into_iter().chain(of_kotlin.iter().copied()))
        });
        let (mut best, mut invisible) = (None::<(u32, ClassId)>, None);
        while let Some((rank, id)) = named.next().or_else(|| if best.is_none() { by_default.next() } else { None }) {
            if rank == STAR_RANK && best.is_none() && !imports.is_java && self.imports_by_name(name) {
                return self.default_classifiers(name).first().copied().map(ClassifierMatch::One);
            }
            let Some(found) = self.find(id).filter(|found| !self.is_hidden_classifier(found)) else { continue };
            let (visibility, origin) = found.access();
            let target = |id: ClassId| self.alias(id).and_then(|alias| alias.expanded.class_id()).unwrap_or(id);
            match best {
                Some((closer, _)) if closer < rank => break,
                _ if !self.is_visible_from(file, visibility, origin, id.package()) => {
                    invisible = invisible.or(Some(id))
                }
                Some((_, rival)) if target(rival) != target(id) => return Some(ClassifierMatch::Ambiguous),
                _ => best = best.or(Some((rank, id))),
            }
        }
        best.map(|(_, id)| ClassifierMatch::One(id)).or(invisible.map(ClassifierMatch::Invisible))
    }

    /// On the JVM the built-in classes are imported one by one, and so come before star imports.
    fn imports_by_name(&self, name: Name) -> bool {
        built_in_names().contains(&name) && self.platform() == Some(Platform::Jvm)
    }

    /// The class that the imports of this rank offer, even if closer ones offer another.
    pub fn classifier_of_rank(&self, file: FileId, name: Name, rank: u32) -> Option<ClassId> {
        let mut places = self.file_imports(file).places(name).filter(|(own, ..)| *own == rank);
        match rank {
            Self::DEFAULT_IMPORT_RANK => self.default_classifiers(name).first().copied(),
            _ => places.find_map(|(_, container, name)| self.classifier_in(container, name)),
        }
    }

    /// The rank of the imports through which [`Self::file_classifier`] found `id`.
    pub fn import_rank(&self, file: FileId, name: Name, id: ClassId) -> u32 {
        let place = self
            .file_imports(file)
            .places(name)
            .find(|(_, container, name)| self.classifier_in(*container, *name) == Some(id));
        // It matters only beside functions of another package, as for `String`.
        let precedes_functions = || {
            self.take(&self.defaults(name).packages).iter().any(|it| *it != id.package()) && self.imports_by_name(name)
        };
        match place {
            Some((rank, ..)) => rank,
            None if precedes_functions() => STAR_RANK,
            None => Self::DEFAULT_IMPORT_RANK,
        }
    }

    pub fn file_callables(&'a self, file: FileId, name: Name) -> Rc<[ImportedCallables<'a>]> {
        let collect = || {
            let by_default = self
                .take(&self.defaults(name).packages)
                .iter()
                .map(|package| (Self::DEFAULT_IMPORT_RANK, Container::Package(*package), name));
            let places = self.file_imports(file).places(name).chain(by_default);
            places.filter_map(|(rank, container, name)| self.callables_in(file, container, name, rank)).collect()
        };
        self.take(self.imports.callables.borrow_mut().entry((file, name)).or_insert_with(|| self.answer(collect)))
            .clone()
    }

    /// The first segment of an import that does not exist.
    pub fn missing_segment(&'a self, import: &Import) -> Option<Ident> {
        let (last, parents) = import.path.split_last()?;
        match self.container(if import.is_star { &import.path } else { parents }) {
            Err(segment) => Some(segment),
            Ok(_) if import.is_star => None,
            Ok(container) => {
                let has_callable = match container {
                    Container::Package(package) => self.declares_callable(package, last.name),
                    Container::Class(class) => self.imported_members(class, last.name, 0).is_some(),
                };
                (!has_callable && self.classifier_in(container, last.name).is_none()).then_some(*last)
            }
        }
    }

    /// The class whose member or nested class is imported by name.
    pub fn import_owner(&self, import: &Import) -> Option<ClassId> {
        let (_, parents) = import.path.split_last().filter(|_| !import.is_star)?;
        if let Ok(Container::Class(class)) = self.container(parents) { Some(class) } else { None }
    }

    pub fn imported_top_level_class(&self, import: &Import) -> Option<ClassId> {
        let Ok(Container::Class(class)) = self.container(&import.path) else { return None };
        class.outer().is_none().then_some(class)
    }

    pub fn imports_only_invisible(&'a self, file: FileId, import: &Import) -> bool {
        let Some((last, parents)) = import.path.split_last().filter(|_| !import.is_star) else { return false };
        let Ok(container) = self.container(parents) else { return false };
        let class =
            self.classifier_in(container, last.name).and_then(|id| Some((self.find(id)?.access(), id.package())));
        let callables =
            self.callables_in(file, container, last.name, 0).into_iter().flat_map(ImportedCallables::members);
        let callables =
            callables.map(|it| ((it.callable.visibility, it.callable.origin), it.callable.package.as_str()));
        let mut imported = class.into_iter().chain(callables).peekable();
        imported.peek().is_some()
            && imported.all(|((visibility, origin), package)| !self.is_visible_from(file, visibility, origin, package))
    }

    fn container(&self, path: &[Ident]) -> Result<Container, Ident> {
        let dotted = |length: usize| {
            Name::from(&path[..length].iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join("."))
        };
        let length = (1..=path.len()).rev().find(|length| self.has_package(dotted(*length))).unwrap_or(0);
        path[length..].iter().try_fold(Container::Package(dotted(length)), |container, segment| {
            self.classifier_in(container, segment.name).map(Container::Class).ok_or(*segment)
        })
    }

    fn classifier_in(&self, container: Container, name: Name) -> Option<ClassId> {
        match container {
            Container::Package(package) => self.package_classifier(package, name),
            Container::Class(class) => Some(class.nested(&name)).filter(|id| self.exists(*id)),
        }
    }

    fn callables_in(
        &'a self,
        file: FileId,
        container: Container,
        name: Name,
        rank: u32,
    ) -> Option<ImportedCallables<'a>> {
        match container {
            Container::Package(package) => {
                let members = self.package_callables_for(file, package, name);
                (!members.is_empty()).then_some(ImportedCallables { rank, object: None, members })
            }
            Container::Class(class) => self.imported_members(class, name, rank),
        }
    }

    fn imported_members(&'a self, class: ClassId, name: Name, rank: u32) -> Option<ImportedCallables<'a>> {
        let class = &self.actual_class(class)?.class;
        let (object, members) = ((class.kind == ClassKind::Object).then_some(class.id), self.members(class.id, name));
        Some(ImportedCallables { rank, object, members }).filter(|found| found.members().next().is_some())
    }

    /// Only a library's class can be asked without resolving its header, which needs the imports.
    fn is_hidden_classifier(&self, found: &Found) -> bool {
        match found {
            Found::Decoded(Classifier::Class(class)) => self.view.is_hidden(&class.annotations),
            Found::Decoded(Classifier::Alias(alias)) => self.view.is_hidden(&alias.annotations),
            Found::Source(..) => false,
        }
    }
}
