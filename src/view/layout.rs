//! The tables of files, libraries and views that declarations refer to by number. A view is what K2 describes with a
//! `FirModuleData`; the tables have no counterpart.

use std::ops::Index;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Compilation, Db, Settings, Siblings, SourceFile, SourceSet, Standard, Workspace};
use crate::decl::{Annotations, DeprecationLevel, Origin};
use crate::library::Library;
use crate::name::Name;
use crate::project::Platform;
use crate::syntax::ast::DeclId;

#[derive(Default)]
pub struct Layout {
    /// It only grows, so what a query has read of it stays true.
    pub files: boxcar::Vec<FileEntry>,
    pub sets: Vec<SetEntry>,
    pub libraries: Vec<LibraryEntry>,
    pub views: Vec<View>,
    /// One for each leaf.
    pub compilations: Vec<Compilation>,
    /// For each leaf of a module that has the flag already, what turning it on in other modules does to it.
    pub followers: Vec<Compilation>,
    /// The sets whose metadata the flag makes some compilation read, each with the view that it is compiled in.
    pub metadata: FxHashMap<SetId, ViewId>,
}

macro_rules! table_ids {
    ($($id:ident in $table:ident: $entry:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl Index<$id> for Layout {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.0 as usize]
            }
        }
    )*};
}

table_ids! {
    FileId in files: FileEntry,
    SetId in sets: SetEntry,
    LibraryId in libraries: LibraryEntry,
    ViewId in views: View,
}

impl Layout {
    pub fn of(db: &dyn Db) -> &Self {
        Workspace::get(db).layout(db)
    }

    pub fn set_ids(&self) -> impl Iterator<Item = SetId> + use<> {
        (0..self.sets.len() as u32).map(SetId)
    }
}

pub struct FileEntry {
    pub input: SourceFile,
    pub set: SetId,
}

pub struct SetEntry {
    /// Indexes into the project model.
    pub module: usize,
    pub position: usize,
    pub name: String,
    pub kotlin: SourceSet,
    pub java: SourceSet,
    /// Where a new file goes, relative to the project.
    pub first_root: Option<String>,
}

pub struct LibraryEntry {
    /// How reports name it.
    pub label: String,
    pub key: LibraryKey,
    pub content: Result<Library, LibraryFault>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LibraryKey {
    Artifact(PathBuf),
    Jdk { home: PathBuf, release: Option<u32> },
}

impl LibraryKey {
    pub fn path(&self) -> &std::path::Path {
        let (Self::Artifact(path) | Self::Jdk { home: path, .. }) = self;
        path
    }
}

pub enum LibraryFault {
    Missing,
    Unreadable(String),
}

#[derive(Clone)]
pub struct View {
    /// In the order in which they hide each other.
    pub providers: Vec<Provider>,
    /// The modules' sets and the libraries whose `internal` declarations are visible.
    pub friend_sets: Vec<SetId>,
    pub friend_libraries: Vec<LibraryId>,
    /// The friends that its own list repeats from a set above, and that the compiler therefore loads again.
    pub repeated_friends: Vec<SetId>,
    /// The sets that are compiled together with this one.
    pub own_sets: Vec<SetId>,
    /// Its target's name, unless it is of a metadata compilation.
    pub target: Option<Name>,
    /// `None` for a metadata compilation. Android counts as the JVM.
    pub platform: Option<Platform>,
    /// The platform's own default import. A metadata compilation has it if all its targets do.
    pub platform_package: Option<Name>,
    pub jdk: Option<LibraryId>,
    /// The libraries among the providers of which it sees only the Java classes.
    pub java_only: Vec<LibraryId>,
    /// Its libraries are metadata klibs, which may name an `expect` class that another one makes an alias.
    pub reads_metadata: bool,
    /// It may have such a klib in place of a platform's artifact that is missing.
    pub has_substitutes: bool,
    /// It is of a platform compilation that has the flag.
    pub has_flag: bool,
    /// A metadata view that differs from this one only in the default imports and in Java sources.
    pub similar: Option<ViewId>,
    /// For a metadata view, today's views of its source set, each with its target's place.
    pub siblings: Vec<(Siblings, ViewId)>,
    pub standard: Option<Standard>,
    pub settings: Arc<Settings>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Provider {
    /// The sources' signatures are resolved in their own `view`.
    Sources {
        set: SetId,
        files: SourceSet,
        view: ViewId,
    },
    Library(LibraryId),
}

impl View {
    pub fn is_hidden(&self, annotations: &Annotations) -> bool {
        let api = self.settings.api_version;
        // What was experimental before that version needs an opt-in instead.
        let was_experimental = || annotations.classes.contains(&crate::class_id!("kotlin/WasExperimental"));
        (annotations.since_kotlin.is_some_and(|since| since > api) && !was_experimental())
            || annotations.deprecation_at(api) == Some(DeprecationLevel::Hidden)
    }
}

/// A declaration in a source file, with the view that it is resolved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceDecl {
    pub view: ViewId,
    pub file: FileId,
    pub decl: DeclId,
}

impl SourceDecl {
    pub fn of(origin: Origin) -> Option<Self> {
        match origin {
            Origin::Source { file, decl, view } => {
                Some(Self { view: ViewId(view), file: FileId(file), decl: DeclId(decl) })
            }
            _ => None,
        }
    }

    pub fn origin(self) -> Origin {
        Origin::Source { file: self.file.0, decl: self.decl.0, view: self.view.0 }
    }
}
