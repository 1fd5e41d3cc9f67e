//! What a simple name means at the top of a file: explicit imports, the package, star imports, then the defaults.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::classes::Found;
use super::packages::package_callables;
use super::{Db, FileId, Lookup, Member, ViewId};
use crate::decl::{ClassKind, Classifier, Flags};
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportedCallables {
    pub rank: u32,
    /// The object whose members they are.
    pub object: Option<ClassId>,
    pub members: Arc<[Member]>,
}

#[salsa::tracked]
fn file_imports(db: &dyn Db, view: ViewId, file: FileId) -> FileImports {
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
    imports
}

impl FileImports {
    /// The places that the file itself names, level by level.
    fn levels(&self, name: Name) -> [Vec<(Container, Name)>; 3] {
        let keeps_name = |entry: &(Container, Name)| !self.renamed.contains(entry);
        [
            self.explicit.get(&name).cloned().unwrap_or_default(),
            [(Container::Package(self.package), name)].into_iter().filter(keeps_name).collect(),
            self.stars.iter().map(|container| (*container, name)).filter(keeps_name).collect(),
        ]
    }
}

fn default_packages(platform: Option<Platform>, name: Name) -> impl Iterator<Item = Name> {
    let own = match platform {
        Some(Platform::Jvm | Platform::Android) => Some("kotlin.jvm"),
        Some(Platform::Js | Platform::WasmJs) => {
            Some("kotlin.js").filter(|_| !EXCLUDED_FROM_JS.contains(&name.as_str()))
        }
        Some(Platform::WasmWasi) => Some("kotlin.wasm"),
        Some(Platform::Native) => Some("kotlin.native"),
        None => None,
    };
    COMMON_DEFAULTS.into_iter().chain(own).map(Name::from)
}

#[salsa::tracked]
fn default_classifiers(db: &dyn Db, view: ViewId, name: Name) -> Vec<ClassId> {
    let lookup = Lookup::new(db, view);
    let java = lookup.view.jdk.map(|_| name!("java.lang"));
    let ids = default_packages(lookup.view.platform, name).chain(java).map(|package| ClassId::new(&package, &name));
    ids.filter(|id| lookup.exists(*id)).collect()
}

#[salsa::tracked]
fn default_callables(db: &dyn Db, view: ViewId, name: Name) -> Vec<Arc<[Member]>> {
    let packages = default_packages(super::Layout::of(db)[view].platform, name);
    packages.filter_map(|package| package_callables(db, view, package, name).clone()).collect()
}

#[salsa::tracked(returns(copy), cycle_result = cyclic_classifier)]
fn file_classifier(db: &dyn Db, view: ViewId, file: FileId, name: Name) -> Option<ClassifierMatch> {
    let lookup = Lookup::new(db, view);
    let imports = file_imports(db, view, file);
    let levels = imports
        .levels(name)
        .map(|level| level.into_iter().filter_map(|(container, name)| lookup.classifier_in(container, name)).collect());
    let defaults = match imports.is_java {
        true => vec![ClassId::new("java.lang", &name)],
        false => default_classifiers(db, view, name).clone(),
    };
    let mut invisible = None;
    for level in levels.into_iter().chain(defaults.into_iter().map(|id| vec![id])) {
        let mut visible = Vec::new();
        for (id, found) in level.into_iter().filter_map(|id| Some((id, lookup.find(id)?))) {
            let (visibility, origin) = found.access();
            if lookup.is_hidden_classifier(found) {
                continue;
            }
            if lookup.is_visible_from(file, visibility, origin, id.package()) {
                visible.push(id);
            } else {
                invisible = invisible.or(Some(ClassifierMatch::Invisible(id)));
            }
        }
        let target = |id: &ClassId| lookup.alias(*id).and_then(|alias| alias.expanded.class_id()).unwrap_or(*id);
        match &visible[..] {
            [] => {}
            [first, rest @ ..] if rest.iter().all(|other| target(other) == target(first)) => {
                return Some(ClassifierMatch::One(*first));
            }
            _ => return Some(ClassifierMatch::Ambiguous),
        }
    }
    invisible
}

fn cyclic_classifier(_: &dyn Db, _: salsa::Id, _: ViewId, _: FileId, _: Name) -> Option<ClassifierMatch> {
    None
}

#[salsa::tracked]
fn file_callables(db: &dyn Db, view: ViewId, file: FileId, name: Name) -> Vec<ImportedCallables> {
    let lookup = Lookup::new(db, view);
    let mut found = Vec::new();
    for (level, rank) in file_imports(db, view, file).levels(name).into_iter().zip(0..) {
        for (container, name) in level {
            let (object, members) = match container {
                Container::Package(package) => (None, package_callables(db, view, package, name).clone()),
                Container::Class(class) => lookup.importable_members(class, name),
            };
            found.extend(members.map(|members| ImportedCallables { rank, object, members }));
        }
    }
    let defaults = default_callables(db, view, name).iter();
    found.extend(defaults.map(|members| ImportedCallables {
        rank: Lookup::DEFAULT_IMPORT_RANK,
        object: None,
        members: members.clone(),
    }));
    found
}

impl<'a> Lookup<'a> {
    pub const DEFAULT_IMPORT_RANK: u32 = 3;

    pub fn file_classifier(&self, file: FileId, name: Name) -> Option<ClassifierMatch> {
        file_classifier(self.db, self.id, file, name)
    }

    /// The rank of the imports through which [`Self::file_classifier`] found `id`.
    pub fn import_rank(&self, file: FileId, name: Name, id: ClassId) -> u32 {
        let levels = file_imports(self.db, self.id, file).levels(name);
        let holds = |level: &Vec<(Container, Name)>| {
            level.iter().any(|(container, name)| self.classifier_in(*container, *name) == Some(id))
        };
        levels.iter().position(holds).map_or(Self::DEFAULT_IMPORT_RANK, |rank| rank as u32)
    }

    pub fn file_callables(&self, file: FileId, name: Name) -> &'a [ImportedCallables] {
        file_callables(self.db, self.id, file, name)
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
                    Container::Class(class) => self.importable_members(class, last.name).1.is_some(),
                };
                (!has_callable && self.classifier_in(container, last.name).is_none()).then_some(*last)
            }
        }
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
        let id = match container {
            Container::Package(package) => ClassId::new(&package, &name),
            Container::Class(class) => class.nested(&name),
        };
        self.exists(id).then_some(id)
    }

    /// The statics of a class, or the members of an object.
    fn importable_members(&'a self, class: ClassId, name: Name) -> (Option<ClassId>, Option<Arc<[Member]>>) {
        let Some(info) = self.actual_class(class) else { return (None, None) };
        let object = (info.class.kind == ClassKind::Object).then_some(info.class.id);
        let members = self.members(info.class.id, name).iter();
        let members: Arc<[Member]> = members
            .filter(|member| object.is_some() || member.callable.flags.contains(Flags::STATIC))
            .cloned()
            .collect();
        (object, (!members.is_empty()).then_some(members))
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
