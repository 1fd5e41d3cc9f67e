//! What keeps a part of the project from being checked.

use itertools::Itertools;

use super::Checker;
use super::files::relative;
use super::gaps::named_library;
use super::libraries::{is_damaged, is_standard, libraries_of};
use crate::class_id;
use crate::diagnostic::{AdvisoryCode, UncheckedCode};
use crate::finding::{Advisory, Hindrance, Lack, Remark, Unchecked};
use crate::project::{ModelGap, Platform, Project};
use crate::syntax::LineIndex;
use crate::view::{
    Compilation, Fragment, Layout, LibraryEntry, LibraryFault, Lookup, Provider, SetId, SourceFile, ViewId, syntax,
};

/// What a compilation has of its libraries.
pub struct Condition {
    pub state: State,
    /// Absent if it is whole.
    pub lack: Option<Lack>,
    /// Without those that the model has as gaps.
    pub faults: Vec<Unchecked>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// It lacks what every line needs: the standard library, or the JDK.
    Uncheckable,
    Partial,
    Whole,
}

impl Checker {
    /// The model's gaps, and the files that are unreadable or not there.
    pub(super) fn project_faults(&self) -> Vec<Unchecked> {
        let gaps = self.project.gaps.iter().map(|gap| Unchecked {
            target: gap.target.clone(),
            ..Unchecked::new(gap.code.clone(), &gap.module, Hindrance::Given(gap.reason.clone()))
        });
        let is_empty = !self.layout().set_ids().any(|set| self.has_code(set));
        let empty = is_empty.then(|| Unchecked::new(UncheckedCode::NoSources, ":", Hindrance::NoKotlinFile));
        gaps.chain(self.files.unreadable().cloned()).chain(empty).collect()
    }

    /// The libraries that the compilation's views read, also through the sources of other modules.
    pub(super) fn libraries(&self, compilation: &Compilation) -> Vec<&LibraryEntry> {
        let ids =
            views_read_by(self.layout(), compilation).into_iter().flat_map(|view| libraries_of(&self.layout()[view]));
        ids.unique().map(|id| &self.layout()[id]).collect()
    }

    /// What is missing or damaged. Decoding is lazy, so this can grow during a run.
    pub(super) fn compilation_faults(&self, compilation: &Compilation) -> Vec<Unchecked> {
        let module = &self.project.modules[compilation.module].name;
        let fault = |code, reason| Unchecked {
            target: Some(compilation.target.clone()),
            ..Unchecked::new(code, module, reason)
        };
        let broken = self.libraries(compilation).into_iter().filter_map(|entry| {
            let path = if entry.key.path().starts_with(&self.project.root) {
                relative(entry.key.path(), &self.project.root)
            } else {
                entry.key.path().display().to_string()
            };
            let entry = match &entry.content {
                Err(LibraryFault::Missing) => {
                    fault(UncheckedCode::MissingArtifact, Hindrance::NoSuchArtifact { path: path.clone() })
                }
                Err(LibraryFault::Unreadable(cause)) => {
                    fault(UncheckedCode::UnreadableArtifact, Hindrance::Given(cause.clone()))
                }
                Ok(library) => fault(
                    UncheckedCode::UnreadableArtifact,
                    Hindrance::DamagedArtifact { path: path.clone(), cause: library.problems().first()?.to_string() },
                ),
            };
            Some(Unchecked { path: Some(path), ..entry })
        });
        let mut faults: Vec<Unchecked> = broken.collect();
        let leaf = &self.layout()[compilation.fragments[0].today];
        if leaf.platform == Some(Platform::Jvm) && leaf.jdk.is_none() {
            faults.push(fault(UncheckedCode::MissingArtifact, Hindrance::NoJdk));
        }
        faults
    }

    pub(super) fn condition(&self, compilation: &Compilation) -> Condition {
        let (layout, gaps) =
            (self.layout(), missing_dependencies(self.layout(), &self.project, compilation).collect_vec());
        let mut faults = self.compilation_faults(compilation);
        let bare = self.missing_standard_library(compilation);
        if faults.is_empty() && gaps.is_empty() {
            let (state, lack) =
                if bare.is_some() { (State::Uncheckable, Some(Lack::StandardLibrary)) } else { (State::Whole, None) };
            return Condition { state, lack, faults: Vec::from_iter(bare) };
        }
        let damaged = self.libraries(compilation).into_iter().filter(|entry| is_damaged(entry)).collect_vec();
        let leaf = compilation.fragments[0].today;
        let lacks_jdk =
            layout[leaf].platform == Some(Platform::Jvm) && layout[leaf].jdk.is_none_or(|id| is_damaged(&layout[id]));
        let lacks_basics =
            bare.is_some() || self.lacks_standard_library(leaf) || damaged.iter().any(|entry| is_standard(entry));
        let named = gaps.iter().filter_map(|gap| named_library(&gap.reason));
        let names = damaged.iter().map(|entry| entry.label.as_str()).chain(named).map(str::to_owned).unique().collect();
        let lack = if lacks_jdk { Lack::Jdk } else { Lack::Libraries(names) };
        // What follows from a gap needs no entry of its own.
        faults.retain(|_| gaps.is_empty());
        let state = if lacks_jdk || lacks_basics { State::Uncheckable } else { State::Partial };
        Condition { state, lack: Some(lack), faults }
    }

    fn lacks_standard_library(&self, view: ViewId) -> bool {
        !libraries_of(&self.layout()[view]).any(|id| is_standard(&self.layout()[id]))
            && !Lookup::new(&self.db, view).exists(class_id!("kotlin/Any"))
    }

    /// A view without the standard library resolves nothing.
    fn missing_standard_library(&self, compilation: &Compilation) -> Option<Unchecked> {
        let lacks = |view| self.lacks_standard_library(view);
        let fragment = compilation.fragments[1..]
            .iter()
            .find(|it| self.has_code(it.set) && (lacks(it.today) || lacks(it.separate)))?;
        let reason = Hindrance::NoStandardLibrary { set: self.set_name(fragment.set).to_owned() };
        let module = &self.project.modules[compilation.module].name;
        Some(Unchecked {
            target: Some(compilation.target.clone()),
            ..Unchecked::new(UncheckedCode::MissingArtifact, module, reason)
        })
    }

    pub(super) fn newer_metadata(&self, compilation: &Compilation) -> impl Iterator<Item = Advisory> {
        self.libraries(compilation).into_iter().filter_map(|entry| {
            Some(Advisory {
                code: AdvisoryCode::NewerMetadata,
                message: Remark::NewerMetadata { version: entry.content.as_ref().ok()?.newer_metadata()? },
                module: self.project.modules[compilation.module].name.clone(),
                library: Some(entry.label.clone()),
            })
        })
    }

    /// Whether the views miss a source file, which may declare anything.
    pub(super) fn reads_unreadable_file(&self, fragment: Fragment) -> bool {
        let mut providers =
            [fragment.today, fragment.separate].into_iter().flat_map(|view| &self.layout()[view].providers);
        providers.any(|provider| matches!(provider, Provider::Sources { set, .. } if self.files.lacks_file(*set)))
    }

    pub(super) fn syntax_fault(&self, file: SourceFile) -> Option<Unchecked> {
        let error = syntax(&self.db, file).errors.first()?;
        let text = file.text(&self.db);
        let module = &self.project.modules[self.layout()[self.layout()[file.id(&self.db)].set].module].name;
        let (line, _) = LineIndex::new(text).position(text, error.span.start);
        Some(Unchecked {
            path: Some(file.path(&self.db).clone()),
            line: Some(line),
            ..Unchecked::new(UncheckedCode::SyntaxError, module, Hindrance::Given(error.message.to_string()))
        })
    }

    pub(super) fn internal_fault(&self, job: &super::Job) -> Unchecked {
        let module = &self.project.modules[job.compilation.module].name;
        Unchecked {
            target: Some(job.compilation.target.clone()),
            path: Some(self.layout()[job.file].input.path(&self.db).clone()),
            ..Unchecked::new(UncheckedCode::InternalError, module, Hindrance::Panicked)
        }
    }

    pub(super) fn set_name(&self, set: SetId) -> &str {
        &self.model(set).name
    }
}

pub(super) fn views_read_by(layout: &Layout, compilation: &Compilation) -> Vec<ViewId> {
    let mut views: Vec<ViewId> =
        compilation.fragments.iter().flat_map(|fragment| [fragment.today, fragment.separate]).collect();
    let declaring = views.iter().flat_map(|view| &layout[*view].providers).filter_map(|provider| match provider {
        Provider::Sources { view, .. } => Some(*view),
        Provider::Library(_) => None,
    });
    views.extend(declaring.collect_vec());
    views.into_iter().unique().collect()
}

pub(super) fn missing_dependencies<'a>(
    layout: &'a Layout,
    project: &'a Project,
    compilation: &'a Compilation,
) -> impl Iterator<Item = &'a ModelGap> {
    let module = &project.modules[compilation.module].name;
    project.gaps.iter().filter(move |gap| {
        gap.code == UncheckedCode::MissingArtifact
            && gap.module == *module
            && gap.target.as_ref().is_none_or(|target| *target == compilation.target)
            && gap.source_set.as_ref().is_none_or(|leaf| *leaf == layout[compilation.fragments[0].set].name)
    })
}
