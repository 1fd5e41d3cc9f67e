//! Keeps a project loaded while its files change, for `--watch` and the language server.

mod watcher;

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};

use crossbeam_channel::Receiver;

pub use self::watcher::Event;
use self::watcher::{Changes, Watcher};
use crate::adoption::{Baseline, Config};
use crate::check::{Checker, Mode, Observer, Scope};
use crate::finding::Report;
use crate::project::{self, LoadOptions, Project};

pub type Fallible<T> = Result<T, Box<dyn Error>>;

pub struct Request {
    pub load: LoadOptions,
    pub scope: Scope,
    pub config: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
}

pub struct Live {
    request: Request,
    /// As it was loaded, to tell whether loading it again has changed it.
    model: Project,
    pub checker: Checker,
    watcher: Watcher,
    /// Why the model could not be loaded again. Until it can, any report would be of a build that is gone.
    fault: Option<String>,
}

impl Live {
    pub fn start(mut request: Request, status: &dyn Fn(&str)) -> Fallible<Self> {
        let model = project::load(&request.load, status)?;
        request.load.refresh = false;
        let mut watcher = Watcher::new()?;
        // Watching starts before reading, so that no edit falls between them.
        watch(&mut watcher, &request, &model, &[])?;
        let checker = Checker::new(model.clone(), request.scope.clone(), Mode::Live)?;
        Ok(Self { request, model, checker, watcher, fault: None })
    }

    pub fn events(&self) -> Receiver<Event> {
        self.watcher.events()
    }

    /// Takes in this event and those that follow at once, as when an editor saves by renaming.
    pub fn absorb(&mut self, first: Event, status: &dyn Fn(&str)) -> Fallible<()> {
        let changes = self.watcher.settle(first);
        let has_new_library = changes.is_total || local_libraries(&self.model).any(|library| changes.touch(library));
        if has_new_library || self.touches_build(&changes) {
            self.fault = self.reload(has_new_library, status).err().map(|error| error.to_string());
        }
        watch(&mut self.watcher, &self.request, &self.model, &changes.paths)?;
        self.checker.reread(&changes.paths);
        Ok(())
    }

    fn touches_build(&self, changes: &Changes) -> bool {
        let inputs = &self.model.build_inputs;
        // Gradle's own files come and go during an export, and must not cause the next one.
        let is_new_entry = |path: &PathBuf| {
            let is_hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
            !is_hidden && !self.model.is_generated(path) && inputs.iter().any(|input| path.parent() == Some(input))
        };
        changes.paths.iter().any(|path| inputs.contains(path) && !path.is_dir())
            || changes.entries.iter().any(is_new_entry)
    }

    fn reload(&mut self, has_new_library: bool, status: &dyn Fn(&str)) -> Fallible<()> {
        let mut model = project::load(&self.request.load, status)?;
        // Whether it came from the cache is no change.
        model.origin.clone_from(&self.model.origin);
        if has_new_library || model != self.model {
            watch(&mut self.watcher, &self.request, &model, &[])?;
            let mut checker = Checker::new(model.clone(), self.request.scope.clone(), Mode::Live)?;
            checker.set_unsaved(self.checker.unsaved().clone());
            (self.model, self.checker) = (model, checker);
        }
        Ok(())
    }

    /// With the configuration and the baseline as they are now. There is none if the observer stops the check.
    pub fn report(&self, observer: Observer<'_>) -> Fallible<Option<Report>> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone().into());
        }
        let config = Config::load(&self.request.load.directory, self.request.config.as_deref())?;
        let baseline = self.request.baseline.as_deref().map(Baseline::read).transpose()?.unwrap_or_default();
        let Some(mut report) = self.checker.check_while(observer) else { return Ok(None) };
        config.apply(&mut report);
        baseline.apply(&mut report);
        Ok(Some(report))
    }
}

/// Those in a package cache never change.
fn local_libraries(project: &Project) -> impl Iterator<Item = &Path> {
    let sets = project.modules.iter().flat_map(|module| &module.source_sets);
    sets.flat_map(|set| set.libraries()).map(PathBuf::as_path).filter(|path| path.starts_with(&project.root))
}

fn watch(watcher: &mut Watcher, request: &Request, project: &Project, changed: &[PathBuf]) -> Fallible<()> {
    let roots = project.modules.iter().flat_map(|module| &module.source_sets).flat_map(|set| &set.roots);
    let trees: BTreeSet<&Path> = roots.map(PathBuf::as_path).chain(local_libraries(project)).collect();
    let settings: Vec<PathBuf> = [&request.config, &request.baseline]
        .into_iter()
        .flatten()
        .map(std::path::absolute)
        .collect::<Result<_, _>>()?;
    let single = project.build_inputs.iter().chain(&settings).chain([&project.root]).map(PathBuf::as_path);
    Ok(watcher.watch(trees, single, changed)?)
}
