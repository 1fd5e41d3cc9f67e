//! Runs the check on a project: loads it, compares its files in parallel, and gathers the report.

pub mod audit;
mod chains;
mod collect;
mod contrast;
mod counterparts;
mod facts;
mod faults;
mod files;
mod fixes;
mod gaps;
mod imports;
mod jobs;
mod judge;
mod libraries;
mod meanings;
mod omissions;
mod pairing;
mod platform;
mod pool;
mod roots;
mod scope;
mod versions;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use itertools::{Either, Itertools};
use rayon::prelude::*;
use salsa::Durability;

use self::collect::Collector;
pub use self::facts::{Facts, UnknownTarget};
use self::faults::State;
use self::files::Files;
pub use self::files::{Texts, relative};
pub use self::fixes::{Applied, Fixes};
use self::jobs::Job;
use self::judge::{Judgement, judge_file};
pub use self::meanings::Meanings;
use self::pool::POOL;
pub use self::scope::{Scope, UnknownModule};
use crate::compare::Pairing;
use crate::finding::{BuildChange, BuildEdit, Report};
use crate::project::{self, Project};
use crate::view::{
    Compilation, Database, FileId, Layout, Plan, Planner, Provider, SetId, SourceFile, SourceSet, ViewId, Workspace,
    syntax,
};

pub struct Checker {
    as_loaded: Project,
    /// As the scope has narrowed it.
    project: Project,
    scope: Scope,
    db: Database,
    files: Files,
    controls: gaps::Controls,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// No file will change, so salsa need not record what depends on what.
    Once,
    /// The same, and no outcome is reused in another view.
    Exhaustive,
    /// Files may change between checks.
    Live,
}

/// Told the number of files that are done, and of those that are due. It answers whether to go on.
pub type Observer<'o> = &'o (dyn Fn(usize, usize) -> bool + Sync);

/// The result of a job is absent if it panicked.
type Done<'c> = (Job<'c>, Option<&'c Judgement>);

impl Checker {
    pub fn new(project: Project, scope: Scope, mode: Mode) -> Result<Self, UnknownModule> {
        Self::in_database(Database::default(), project, scope, mode)
    }

    /// The database must be empty.
    pub fn in_database(db: Database, mut project: Project, scope: Scope, mode: Mode) -> Result<Self, UnknownModule> {
        let as_loaded = project.clone();
        scope.narrow(&mut project)?;
        let (libraries, texts) = POOL.join(|| libraries::open_libraries(&project), || files::read_all(&project));
        let layout = Layout { libraries, sets: files::empty_sets(&db, &project), ..Layout::default() };
        let Plan { views, compilations, followers, metadata } =
            Planner::new(&project, scope.compiler(&project), &layout).plan(mode != Mode::Exhaustive);
        let mut layout = Layout { views, compilations, followers, metadata, ..layout };
        let controls = gaps::add_controls(&mut layout, &project);
        let _ = Workspace::builder(layout).durability(Durability::NEVER_CHANGE).new(&db);
        let files = Files::new(if mode == Mode::Live { Durability::LOW } else { Durability::NEVER_CHANGE });
        let mut checker = Self { as_loaded, project, scope, db, files, controls };
        checker.layout().set_ids().zip(texts).for_each(|(set, files)| checker.fill(set, files));
        Ok(checker)
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn model_as_loaded(&self) -> &Project {
        &self.as_loaded
    }

    pub fn check(&self) -> Report {
        self.check_while(&|_, _| true).expect("nothing stops it")
    }

    pub fn check_showing(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Report {
        let observer = |done, due| {
            progress(done, due);
            true
        };
        self.check_while(&observer).expect("nothing stops it")
    }

    /// There is no report if the observer stops the check. The files that were done stay so.
    pub fn check_while(&self, observer: Observer<'_>) -> Option<Report> {
        self.run_on(&self.layout().compilations.iter().collect_vec(), observer, |report, _| report)
    }

    /// Checks the shared file of this path and no more than its findings depend on, which is its module. The report is
    /// good for no other file. There is none for a path that is not shared code.
    pub fn check_around(&self, path: &str) -> Option<Report> {
        let layout = self.layout();
        let sets = self.files_at(path).map(|file| layout[file.id(&self.db)].set).collect_vec();
        let modules = sets.iter().map(|set| self.model(*set).leaf.is_none().then_some(layout[*set].module));
        let modules = modules.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let compilations = || layout.compilations.iter().filter(|it| modules.contains(&it.module));
        let is_checked = compilations().all(|it| it.switches);
        is_checked.then(|| self.run_on(&compilations().collect_vec(), &|_, _| true, |report, _| report))?
    }

    /// `conclude` gets the report, and what it is made from.
    fn run_on<'c, R>(
        &'c self,
        compilations: &[&'c Compilation],
        observer: Observer<'_>,
        conclude: impl FnOnce(Report, &[Done<'_>]) -> R,
    ) -> Option<R> {
        let mut collector = Collector::new(self);
        let mut jobs = collector.checkable(self.shared_jobs(compilations));
        jobs.extend(self.metadata_jobs(compilations, |compilation| collector.condition(compilation).state));
        let shared = self.judge(jobs, observer)?;
        let switching = compilations.iter().copied().filter(|it| it.switches);
        let platform = self.survey_leaves(switching.filter(|it| collector.condition(it).state > State::Uncheckable));
        let doubtful = platform.iter().filter(|(_, survey)| survey.is_none_or(|it| it.has_problems));
        let reached = self.reached_jobs(compilations, &shared).into_iter().chain(doubtful.map(|(job, _)| *job));
        let reached = collector.checkable(reached.unique_by(|job| (job.file, job.fragment)).collect());
        let reached = self.judge(reached, observer)?;
        let failures = self.pairing_failures(&shared, &platform);
        // Libraries are decoded as they are needed, so only now is all damage known.
        collector.forget_conditions();
        for done in [&shared, &reached] {
            collector.roots.add(self, done);
            let screens = self.screen(done, |compilation| collector.condition(compilation).state);
            for ((job, judgement), screen) in done.iter().zip(screens) {
                collector.add(job, judgement.zip(screen));
            }
        }
        failures.iter().for_each(|failure| collector.add_failure(failure));
        Some(conclude(collector.finish(), &[shared, reached].concat()))
    }

    fn layout(&self) -> &Layout {
        Layout::of(&self.db)
    }

    fn model(&self, set: SetId) -> &project::SourceSet {
        let entry = &self.layout()[set];
        &self.project.modules[entry.module].source_sets[entry.position]
    }

    /// There is none for a module that Gradle does not build.
    fn build_change(&self, module: &project::Module, edits: Vec<BuildEdit>) -> Option<BuildChange> {
        let script = relative(module.script.as_ref().filter(|_| !edits.is_empty())?, &self.project.root);
        Some(BuildChange { script, edits })
    }

    fn has_code(&self, set: SetId) -> bool {
        !self.layout()[set].kotlin.files(&self.db).is_empty()
    }

    fn judge<'c>(&'c self, mut jobs: Vec<Job<'c>>, observer: Observer<'_>) -> Option<Vec<Done<'c>>> {
        self.prepare(jobs.iter().flat_map(|job| [job.fragment.today, job.fragment.separate]).dedup());
        jobs.sort_by_key(|job| job.file);
        let by_file = || jobs.chunk_by(|left, right| left.file == right.file);
        let keys: Vec<(FileId, Vec<Pairing>)> =
            by_file().map(|jobs| (jobs[0].file, jobs.iter().map(Job::pairing).collect())).collect();
        let (done, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
        let ran = self.in_parallel(&keys, |db, (file, pairings)| {
            if !is_stopped.load(Ordering::Relaxed) {
                judge_file(db, *file, pairings.clone());
                let goes_on = observer(done.fetch_add(1, Ordering::Relaxed) + 1, keys.len());
                is_stopped.fetch_or(!goes_on, Ordering::Relaxed);
            }
        });
        if is_stopped.into_inner() {
            return None;
        }
        let results =
            keys.into_iter().zip(ran).map(|((file, pairings), ran)| ran.map(|()| judge_file(&self.db, file, pairings)));
        let done = by_file().zip(results).flat_map(|(jobs, all)| {
            jobs.iter().enumerate().map(move |(index, job)| (*job, all.map(|all| &all[index])))
        });
        Some(done.collect())
    }

    /// The source files that these views read.
    fn sources(&self, views: impl IntoIterator<Item = ViewId>) -> Vec<SourceFile> {
        let providers = views.into_iter().unique().flat_map(|view| &self.layout()[view].providers);
        let sets = providers
            .filter_map(|provider| if let Provider::Sources { files, .. } = provider { Some(*files) } else { None });
        sets.unique().flat_map(|set: SourceSet| set.files(&self.db)).copied().collect()
    }

    /// Reads ahead, on all threads, what the first file would read on one while the others wait: the sources and the
    /// packages that are imported by default.
    fn prepare(&self, views: impl IntoIterator<Item = ViewId>) {
        let (layout, views) = (self.layout(), views.into_iter().unique().collect_vec());
        let packages = views.iter().flat_map(|view| {
            libraries::libraries_of(&layout[*view]).cartesian_product(layout[*view].default_packages().collect_vec())
        });
        let tasks = packages
            .unique()
            .map(Either::Left)
            .chain(self.sources(views.clone()).into_iter().map(Either::Right))
            .collect_vec();
        self.in_parallel(&tasks, |db, task| match *task {
            Either::Left((library, package)) => {
                layout[library].content.iter().for_each(|library| library.preload(package))
            }
            Either::Right(file) => _ = syntax(db, file),
        });
    }

    /// A panic costs only the result of its item.
    fn in_parallel<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&Database, &T) -> R + Sync) -> Vec<Option<R>> {
        if items.is_empty() {
            return Vec::new();
        }
        let db = self.db.clone();
        POOL.install(|| {
            items
                .par_iter()
                .with_max_len(2)
                .map_with(db, |db, item| catch_unwind(AssertUnwindSafe(|| work(db, item))).ok())
                .collect()
        })
    }
}
