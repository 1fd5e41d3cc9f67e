//! Which names source files declare. It holds no positions, so it survives edits inside bodies. It is the table that
//! K2's `FirProviderImpl` keeps.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::source::{class_id_of, visibility_of};
use super::{Db, FileId, SourceFile, SourceSet, syntax};
use crate::decl::Visibility;
use crate::name::{ClassId, Name, parent_packages};
use crate::syntax::ast::{DeclId, DeclKind, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexedClassifier {
    pub file: FileId,
    pub decl: DeclId,
    pub is_alias: bool,
    pub is_inner: bool,
    pub visibility: Visibility,
}

#[derive(Debug, PartialEq, Eq)]
struct FileIndex {
    package: Name,
    classifiers: Vec<(ClassId, IndexedClassifier)>,
    callables: Vec<(Name, DeclId)>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct SetIndex {
    /// With all their parents.
    pub packages: FxHashSet<Name>,
    pub classifiers: FxHashMap<ClassId, IndexedClassifier>,
    /// The packages and names of the classifiers that are not nested.
    pub top_level: FxHashSet<(Name, Name)>,
    /// By package and name.
    pub callables: FxHashMap<(Name, Name), Overloads>,
}

type Overloads = SmallVec<[(FileId, DeclId); 1]>;

#[salsa::tracked]
fn file_index(db: &dyn Db, file: SourceFile) -> FileIndex {
    let ast = syntax(db, file);
    let mut index = FileIndex { package: ast.package, classifiers: Vec::new(), callables: Vec::new() };
    for (decl, id) in ast.decls.iter().zip((0..).map(DeclId)) {
        match decl.kind {
            DeclKind::Class(_) | DeclKind::TypeAlias(_) => {
                let classifier = IndexedClassifier {
                    file: file.id(db),
                    decl: id,
                    is_alias: matches!(decl.kind, DeclKind::TypeAlias(_)),
                    is_inner: decl.modifiers.contains(Modifiers::INNER),
                    visibility: visibility_of(ast, decl.modifiers),
                };
                index.classifiers.push((class_id_of(ast, file.id(db), id), classifier));
            }
            DeclKind::Function(_) | DeclKind::Property(_) if decl.parent.is_none() => {
                index.callables.push((decl.name.name, id));
            }
            _ => {}
        }
    }
    index
}

#[salsa::tracked]
fn parents(db: &dyn Db, file: SourceFile) -> Vec<Option<DeclId>> {
    syntax(db, file).decls.iter().map(|decl| decl.parent).collect()
}

/// Unlike the tree, it does not change with an edit in a body.
pub fn parent_of(db: &dyn Db, file: SourceFile, decl: DeclId) -> Option<DeclId> {
    parents(db, file)[decl.0 as usize]
}

#[salsa::tracked]
pub fn set_index(db: &dyn Db, set: SourceSet) -> SetIndex {
    let mut index = SetIndex::default();
    for file in set.files(db) {
        let FileIndex { package, classifiers, callables } = file_index(db, *file);
        if index.packages.insert(*package) {
            index.packages.extend(parent_packages(*package));
        }
        for (id, classifier) in classifiers {
            index.classifiers.entry(*id).or_insert(*classifier);
            index.top_level.insert((*package, id.relative().into()));
        }
        for (name, decl) in callables {
            index.callables.entry((*package, *name)).or_default().push((file.id(db), *decl));
        }
    }
    index
}
