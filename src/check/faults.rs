//! What keeps a part of the project from being checked.

use itertools::Itertools;

use super::Checker;
use super::files::relative;
use crate::class_id;
use crate::diagnostic::UncheckedCode;
use crate::finding::{Hindrance, Unchecked};
use crate::project::Platform;
use crate::syntax::LineIndex;
use crate::view::{
    Compilation, Fragment, LibraryEntry, LibraryFault, Lookup, Provider, SetId, SourceFile, ViewId, syntax,
};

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
        let mut views: Vec<ViewId> =
            compilation.fragments.iter().flat_map(|fragment| [fragment.today, fragment.separate]).collect();
        let declaring =
            views.iter().flat_map(|view| &self.layout()[*view].providers).filter_map(|provider| match provider {
                Provider::Sources { view, .. } => Some(*view),
                Provider::Library(_) => None,
            });
        views.extend(declaring.collect_vec());
        let providers = views.into_iter().unique().flat_map(|view| &self.layout()[view].providers);
        let ids = providers.filter_map(|provider| if let Provider::Library(id) = provider { Some(*id) } else { None });
        ids.unique().map(|id| &self.layout()[id]).collect()
    }

    /// Why nothing that the compilation resolves can be trusted. Decoding is lazy, so this can grow during a run.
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

    /// Why the compilation cannot be checked. It is `None` if the model lacks a dependency, which a gap already says.
    pub(super) fn faults(&self, compilation: &Compilation) -> Option<Vec<Unchecked>> {
        let mut faults = (!self.lacks_dependency(compilation)).then(|| self.compilation_faults(compilation))?;
        if faults.is_empty() {
            faults.extend(self.missing_standard_library(compilation));
        }
        Some(faults)
    }

    fn lacks_dependency(&self, compilation: &Compilation) -> bool {
        let module = &self.project.modules[compilation.module].name;
        self.project.gaps.iter().any(|gap| {
            gap.code == UncheckedCode::MissingArtifact
                && gap.module == *module
                && gap.target.as_ref().is_none_or(|target| *target == compilation.target)
                && gap.source_set.as_ref().is_none_or(|leaf| leaf == self.set_name(compilation.fragments[0].set))
        })
    }

    /// A view without the standard library resolves nothing.
    fn missing_standard_library(&self, compilation: &Compilation) -> Option<Unchecked> {
        let provides_any = |provider: &Provider| match provider {
            Provider::Library(id) => self.layout()[*id]
                .content
                .as_ref()
                .is_ok_and(|library| library.has_package(crate::name!("kotlin.ranges"))),
            Provider::Sources { .. } => false,
        };
        let lacks = |view: ViewId| {
            !self.layout()[view].providers.iter().any(provides_any)
                && !Lookup::new(&self.db, view).exists(class_id!("kotlin/Any"))
        };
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
