//! Keeps the database's source files equal to what is on the disk or in an editor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use salsa::{Durability, Setter};

use super::fixes::root_for_new_files;
use super::{Checker, POOL};
use crate::diagnostic::UncheckedCode;
use crate::finding::{Hindrance, Unchecked};
pub use crate::project::relative;
use crate::project::{self, Project, SourceFiles};
use crate::syntax;
use crate::view::{Database, FileEntry, FileId, Layout, SetEntry, SetId, SourceFile, SourceSet};

/// Normalised texts by their path in the report.
pub type Texts = BTreeMap<String, Arc<str>>;

/// A file's path in the report, with its text or why it has none.
type Read = (String, Result<Arc<str>, String>);

pub struct Files {
    durability: Durability,
    /// They stand in for the files on the disk, and need not exist there.
    unsaved: Texts,
    /// A deleted file keeps its entry, so that files which come and go cost no memory.
    inputs: FxHashMap<String, Vec<(SetId, SourceFile)>>,
    unreadable: BTreeMap<SetId, Vec<Unchecked>>,
}

impl Files {
    pub fn new(durability: Durability) -> Self {
        Self { durability, unsaved: Texts::new(), inputs: FxHashMap::default(), unreadable: BTreeMap::new() }
    }

    pub fn unreadable(&self) -> impl Iterator<Item = &Unchecked> {
        self.unreadable.values().flatten()
    }

    pub fn lacks_file(&self, set: SetId) -> bool {
        !self.unreadable[&set].is_empty()
    }

    fn input(&mut self, db: &mut Database, set: SetId, path: String, text: Arc<str>) -> SourceFile {
        let known = self.inputs.entry(path.clone()).or_default();
        if let Some((_, input)) = known.iter().find(|(own, _)| *own == set) {
            set_text(db, *input, text);
            return *input;
        }
        let files = &Layout::of(db).files;
        let input = SourceFile::builder(FileId(files.count() as u32), path, text).durability(self.durability).new(db);
        files.push(FileEntry { input, set });
        known.push((set, input));
        input
    }
}

/// Salsa takes any write for a change.
fn set_text(db: &mut Database, input: SourceFile, text: Arc<str>) {
    if *input.text(db) != text {
        input.set_text(db).to(text);
    }
}

/// The project's source sets, as yet without files.
pub fn empty_sets(db: &Database, project: &Project) -> Vec<SetEntry> {
    let of_module = |module: usize| {
        project.modules[module].source_sets.iter().enumerate().map(move |(position, set)| SetEntry {
            module,
            position,
            name: set.name.clone(),
            kotlin: SourceSet::new(db, Vec::new()),
            java: SourceSet::new(db, Vec::new()),
            first_root: root_for_new_files(project, set).map(|root| relative(root, &project.root)),
        })
    };
    (0..project.modules.len()).flat_map(of_module).collect()
}

/// In the order of [`empty_sets`].
pub fn read_all(project: &Project) -> Vec<Vec<Read>> {
    let sets = project.modules.iter().flat_map(|module| &module.source_sets).collect_vec();
    sets.par_iter().map(|set| read_set(set, &project.root)).collect()
}

impl Checker {
    /// Reads again the source sets in which something at these absolute paths was written, created or removed.
    pub fn reread(&mut self, changed: &[PathBuf]) {
        let is_touched = |root: &PathBuf| changed.iter().any(|path| path.starts_with(root) || root.starts_with(path));
        for set in self.layout().set_ids().collect_vec() {
            let (model, project) = (self.model(set), &self.project.root);
            if model.roots.iter().any(is_touched) {
                let files = POOL.install(|| read_set(model, project));
                self.fill(set, files);
            }
        }
    }

    pub fn unsaved(&self) -> &Texts {
        &self.files.unsaved
    }

    /// Checks these texts in place of the files of their paths, and the files on the disk in place of all others.
    pub fn set_unsaved(&mut self, texts: Texts) {
        let earlier = std::mem::replace(&mut self.files.unsaved, texts);
        let unsaved = &self.files.unsaved;
        let came_or_went =
            earlier.keys().chain(unsaved.keys()).filter(|it| earlier.contains_key(*it) != unsaved.contains_key(*it));
        let came_or_went = came_or_went.map(|path| self.absolute(path)).collect_vec();
        for (path, text) in unsaved {
            for (_, input) in self.files.inputs.get(path).into_iter().flatten() {
                set_text(&mut self.db, *input, text.clone());
            }
        }
        self.reread(&came_or_went);
    }

    /// A path of the report as a path under a source root.
    pub fn absolute(&self, path: &str) -> PathBuf {
        let steps_up = path.split('/').take_while(|part| *part == "..").count();
        let base = self.project.root.ancestors().nth(steps_up).unwrap_or(&self.project.root);
        base.join(path.split('/').skip(steps_up).join("/"))
    }

    /// The files of this path, one for each source set that has it.
    pub(super) fn files_at(&self, path: &str) -> impl Iterator<Item = SourceFile> {
        let exists = |(set, input): &&(SetId, SourceFile)| {
            let SetEntry { kotlin, java, .. } = &self.layout()[*set];
            [kotlin, java].iter().any(|files| files.files(&self.db).contains(input))
        };
        self.files.inputs.get(path).into_iter().flatten().filter(exists).map(|(_, input)| *input)
    }

    pub fn text_of(&self, path: &str) -> Option<Arc<str>> {
        self.files_at(path).next().map(|file| file.text(&self.db).clone())
    }

    pub(super) fn fill(&mut self, set: SetId, mut files: Vec<Read>) {
        for (path, text) in &self.files.unsaved {
            let absolute = self.absolute(path);
            match files.iter_mut().find(|(own, _)| own == path) {
                Some((_, own)) => *own = Ok(text.clone()),
                None if self.model(set).takes(&absolute) => files.push((path.clone(), Ok(text.clone()))),
                None => {}
            }
        }
        let SetEntry { module, kotlin, java, .. } = self.layout()[set];
        let (mut inputs, mut unreadable) = (Vec::new(), Vec::new());
        for (path, text) in files {
            match text {
                Ok(text) => inputs.push(self.files.input(&mut self.db, set, path, text)),
                Err(reason) => unreadable.push(Unchecked {
                    path: Some(path),
                    ..Unchecked::new(
                        UncheckedCode::UnreadableFile,
                        &self.project.modules[module].name,
                        Hindrance::Given(reason),
                    )
                }),
            }
        }
        let is_first = self.files.unreadable.insert(set, unreadable).is_none();
        let (java_files, kotlin_files): (Vec<_>, _) =
            inputs.into_iter().partition(|input| input.path(&self.db).ends_with(".java"));
        for (input, files) in [(kotlin, kotlin_files), (java, java_files)] {
            if is_first || *input.files(&self.db) != files {
                input.set_files(&mut self.db).with_durability(self.files.durability).to(files);
            }
        }
    }
}

fn read_set(set: &project::SourceSet, root: &Path) -> Vec<Read> {
    let SourceFiles { found, unreachable } = set.files();
    let faults = unreachable.into_par_iter().map(|(path, reason)| (relative(&path, root), Err(reason)));
    found.par_iter().map(|path| (relative(path, root), syntax::read(path))).chain(faults).collect()
}
