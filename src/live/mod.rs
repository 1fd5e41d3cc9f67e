//! Keeps a project loaded while its files change, for `--watch` and the language server.

mod echoes;
mod notifier;
mod regeneration;
mod subject;
mod watcher;

use std::collections::BTreeSet;
use std::error::Error;
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use crossbeam_channel::Receiver;
use itertools::Itertools;

use self::echoes::Echoes;
pub use self::notifier::Event;
use self::regeneration::Regeneration;
use self::subject::{Kind, Subject};
use self::watcher::Watcher;
use crate::adoption::{Baseline, Config};
use crate::check::{Checker, Mode, Observer, Scope, Texts};
use crate::finding::Report;
use crate::project::{self, LoadOptions, Project};

/// The database remembers each name that it was ever asked about. It is replaced once edits have brought this many, or
/// one for so many lines of a project that takes longer to check afresh.
const NAMES_PER_DATABASE: usize = 2_000;
const LINES_PER_NAME: usize = 20;

pub type Fallible<T> = Result<T, Box<dyn Error>>;

pub struct Request {
    pub load: LoadOptions,
    pub scope: Scope,
    pub config: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
}

pub struct Live {
    request: Request,
    root: PathBuf,
    watcher: Watcher,
    /// Of the last model that could be loaded.
    checker: Option<Checker>,
    /// Why the model cannot be loaded. Until it can, any report would be of a build that is gone.
    fault: Option<String>,
    unsaved: Texts,
    regeneration: Regeneration,
    echoes: Echoes,
    /// The number of interned names at which the checker is replaced.
    name_limit: Option<usize>,
}

impl Live {
    /// It fails only if there is no such folder. A project that does not load is waited for.
    pub fn start(mut request: Request, status: &dyn Fn(&str)) -> Fallible<Self> {
        request.load.is_kept = true;
        let folder = &request.load.directory;
        let root = dunce::canonicalize(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
        if !root.is_dir() {
            return Err(format!("{}: the project must be a directory", folder.display()).into());
        }
        let watcher = Watcher::new(&root);
        let (unsaved, regeneration, echoes) = Default::default();
        let mut live = Self {
            request,
            root,
            watcher,
            checker: None,
            fault: None,
            unsaved,
            regeneration,
            echoes,
            name_limit: None,
        };
        live.load_until_settled(status);
        Ok(live)
    }

    pub fn events(&self) -> Receiver<Event> {
        self.watcher.events()
    }

    /// When [`Self::absorb`] is due even without an event.
    pub fn deadline(&self) -> Instant {
        self.regeneration.due().into_iter().fold(self.watcher.next_sweep, Instant::min)
    }

    /// There is none while the project does not load.
    pub fn checker(&mut self) -> Option<&mut Checker> {
        self.checker.as_mut().filter(|_| self.fault.is_none())
    }

    pub fn unsaved(&self, path: &str) -> Option<&str> {
        self.unsaved.get(path).map(|text| &**text)
    }

    /// Checks this text in place of the file, or without one the file again.
    pub fn set_unsaved(&mut self, path: String, text: Option<String>) {
        match text {
            Some(text) => self.unsaved.insert(path, text.into()),
            None => self.unsaved.remove(&path),
        };
        self.checker.iter_mut().for_each(|checker| checker.set_unsaved(self.unsaved.clone()));
    }

    /// Takes in what has changed on the disk, and tells whether a new report is due.
    pub fn absorb(&mut self, event: Option<Event>, status: &dyn Fn(&str)) -> bool {
        let changes = self.watcher.changes(event);
        let is_worn = self.name_limit.is_some_and(|limit| ustr::num_entries() > limit);
        let regenerates = self.take_in(&changes);
        if regenerates || changes.iter().any(Subject::shapes_model) {
            self.load_until_settled(status);
        } else if let Some(worn) = self.checker.take_if(|_| is_worn) {
            let model = worn.model_as_loaded().clone();
            drop(worn);
            self.replace_checker(model).expect("this model has been checked before");
        }
        is_worn || regenerates || !changes.is_empty()
    }

    /// Does all that needs no new model, and tells whether a generator is due.
    fn take_in(&mut self, changes: &[Subject]) -> bool {
        let roots = source_roots(changes);
        self.checker.take_if(|_| changes.iter().any(|it| it.kind == Kind::Library));
        if let Some(checker) = &mut self.checker {
            self.regeneration.note(checker.model_as_loaded(), &roots);
            checker.reread(&roots);
        }
        self.regeneration.due().is_some_and(|time| time <= Instant::now())
    }

    /// Loads the model again for as long as others change its inputs meanwhile.
    fn load_until_settled(&mut self, status: &dyn Fn(&str)) {
        loop {
            self.load(status);
            let mut changes = self.watcher.all_changes();
            if let Some(checker) = &mut self.checker {
                checker.reread(&source_roots(&changes));
                let model = checker.model_as_loaded();
                changes.retain(|it| match it.kind {
                    Kind::Sources => model.processors_of(&it.path).next().is_some(),
                    _ => it.shapes_model() && !model.rewritten_inputs.contains(&it.path),
                });
            }
            let changes = self.echoes.sift(&changes);
            self.take_in(&changes);
            if !changes.iter().any(Subject::shapes_model) {
                return;
            }
        }
    }

    fn load(&mut self, status: &dyn Fn(&str)) {
        let start = SystemTime::now();
        self.fault = self.try_load(start, status).err().map(|error| error.to_string());
        self.regeneration = Regeneration::after_load(start.elapsed().unwrap_or_default());
        if self.fault.is_some() {
            let mut subjects = self.subjects(self.checker.as_ref().map(Checker::model_as_loaded));
            subjects.insert(Subject { kind: Kind::BrokenBuild, path: self.root.clone() });
            self.watcher.follow(subjects, |subject| subject.was_written_since(start));
        }
    }

    fn try_load(&mut self, start: SystemTime, status: &dyn Fn(&str)) -> Fallible<()> {
        let mut model = project::load(&self.request.load, status)?;
        self.request.load.refresh = false;
        // Watching starts before reading, so that no edit falls between them. Only the build was read already.
        self.watcher.follow(self.subjects(Some(&model)), |subject| subject.was_written_since(start));
        if let Some(known) = self.checker.as_ref().map(Checker::model_as_loaded) {
            // Whether it came from the cache is no change.
            model.origin.clone_from(&known.origin);
            if model == *known {
                return Ok(());
            }
        }
        self.replace_checker(model)
    }

    fn replace_checker(&mut self, model: Project) -> Fallible<()> {
        (self.checker, self.name_limit) = (None, None);
        let checker = Checker::new(model, self.request.scope.clone(), Mode::Live)?;
        self.checker.insert(checker).set_unsaved(self.unsaved.clone());
        Ok(())
    }

    fn subjects(&self, model: Option<&Project>) -> BTreeSet<Subject> {
        let Request { load, config, baseline, .. } = &self.request;
        let sets = || model.into_iter().flat_map(|it| &it.modules).flat_map(|module| &module.source_sets);
        let platforms = sets().flat_map(|set| &set.leaf).flat_map(|leaf| leaf.jdk_home.iter().chain(&leaf.boot_jar));
        let own_config = Config::path_in(&self.root);
        let kinds: [(Kind, Vec<&PathBuf>); 4] = [
            (Kind::Sources, sets().flat_map(|set| &set.roots).collect()),
            (Kind::Library, sets().flat_map(|set| set.libraries()).chain(platforms).unique().collect()),
            (Kind::BuildInput, model.into_iter().flat_map(|it| &it.build_inputs).chain(&load.model).collect()),
            (Kind::Setting, [config.as_ref().unwrap_or(&own_config)].into_iter().chain(baseline).collect()),
        ];
        let paths = kinds.into_iter().flat_map(|(kind, paths)| paths.into_iter().map(move |path| (kind, path)));
        paths.filter_map(|(kind, path)| Some(Subject { kind, path: std::path::absolute(path).ok()? })).collect()
    }

    /// With the configuration and the baseline as they are now. There is none if the observer stops the check.
    pub fn report(&mut self, observer: Observer<'_>) -> Fallible<Option<Report>> {
        let report = self.configured(|checker| checker.check_while(observer))?;
        if let Some(report) = &report {
            let lines: usize = report.summary.modules.iter().map(|module| module.lines).sum();
            self.name_limit.get_or_insert_with(|| ustr::num_entries() + NAMES_PER_DATABASE.max(lines / LINES_PER_NAME));
        }
        Ok(report)
    }

    /// One that is good for this file alone, if it is shared code.
    pub fn report_around(&self, path: &str) -> Option<Report> {
        self.configured(|checker| checker.check_around(path)).ok()?
    }

    fn configured(&self, check: impl FnOnce(&Checker) -> Option<Report>) -> Fallible<Option<Report>> {
        let (Some(checker), None) = (&self.checker, &self.fault) else {
            return Err(self.fault.clone().unwrap_or_default().into());
        };
        let config = Config::load(&self.request.load.directory, self.request.config.as_deref())?;
        let baseline = self.request.baseline.as_deref().map(Baseline::read).transpose()?.unwrap_or_default();
        let Some(mut report) = check(checker) else { return Ok(None) };
        report.unchecked.extend(self.regeneration.unchecked().chain(self.echoes.unchecked(&self.root)));
        config.apply(&mut report);
        baseline.apply(&mut report);
        Ok(Some(report))
    }
}

fn source_roots(changes: &[Subject]) -> Vec<PathBuf> {
    changes.iter().filter(|it| it.kind == Kind::Sources).map(|it| it.path.clone()).collect()
}
