//! Runs the check on a project: loads it, compares its files in parallel, and gathers the report.

mod causes;
mod chains;
mod collect;
mod facts;
mod faults;
mod fixes;
mod load;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::{Either, Itertools};
use rayon::prelude::*;

use self::collect::Collector;
pub use self::facts::{Facts, UnknownTarget};
pub use self::fixes::Fixes;
use crate::compare::compare_file;
use crate::finding::{Report, Unchecked};
use crate::fix::Fix;
use crate::project::Project;
use crate::view::{
    Compilation, Database, FileId, Fragment, Layout, Provider, SourceFile, SourceSet, ViewId, default_packages, syntax,
};

/// Long call chains and long chains of inferred types recurse deeply. Untouched pages cost nothing.
const WORKER_STACK_BYTES: usize = 1 << 30;

static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).build().expect("worker threads can start")
});

pub struct Checker {
    project: Project,
    db: Database,
    /// Source files and roots that could not be read.
    unreadable: Vec<Unchecked>,
}

/// One file in one compilation.
#[derive(Clone, Copy)]
struct Job<'c> {
    compilation: &'c Compilation,
    fragment: Fragment,
    file: FileId,
}

impl Job<'_> {
    fn leaf(&self) -> Fragment {
        self.compilation.fragments[0]
    }
}

impl Checker {
    pub fn new(project: Project) -> Self {
        Self::with_texts(project, &load::Texts::new())
    }

    fn with_texts(project: Project, replaced: &load::Texts) -> Self {
        let db = Database::default();
        let unreadable = load::load(&db, &project, replaced, &POOL);
        Self { project, db, unreadable }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// `progress` gets the number of files that are done, and of those that are due.
    pub fn check(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Report {
        self.check_and_propose(progress).0
    }

    /// The report, and the fix that each of its findings has.
    fn check_and_propose(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> (Report, Vec<Option<Fix>>) {
        let mut collector = Collector::new(self);
        let sound: Vec<&Compilation> = self.layout().compilations.iter().filter(|it| collector.accepts(it)).collect();
        let (shared, platform): (Vec<Job>, Vec<Job>) =
            sound.iter().flat_map(|it| self.jobs(it)).partition(|job| self.is_shared(job));
        let compared = self.compare(&shared, progress);
        // Platform code sees the same libraries either way, so only a changed declaration can reach it.
        let spreads = |job: &Job| compare_file(&self.db, job.fragment, job.leaf(), job.file).spreads;
        let mut changed: Vec<ViewId> = shared
            .iter()
            .zip(&compared)
            .filter(|(job, ran)| **ran && spreads(job))
            .map(|(job, _)| job.fragment.today)
            .collect();
        changed.dedup();
        let is_reached = |job: &Job| {
            let providers = &self.layout()[job.fragment.today].providers;
            providers
                .iter()
                .any(|provider| matches!(provider, Provider::Sources { view, .. } if changed.contains(view)))
        };
        let reached: Vec<Job> = platform.into_iter().filter(is_reached).collect();
        let outcomes = compared.into_iter().chain(self.compare(&reached, progress));
        for (job, ran) in shared.iter().chain(&reached).zip(outcomes) {
            collector.add(job, ran.then(|| compare_file(&self.db, job.fragment, job.leaf(), job.file)));
        }
        collector.finish()
    }

    fn layout(&self) -> &Layout {
        Layout::of(&self.db)
    }

    fn jobs<'c>(&self, compilation: &'c Compilation) -> Vec<Job<'c>> {
        let files = |fragment: Fragment| self.layout()[fragment.set].kotlin.files(&self.db).iter();
        let jobs = |fragment: &Fragment| {
            files(*fragment)
                .map(|file| Job { compilation, fragment: *fragment, file: file.id(&self.db) })
                .collect::<Vec<_>>()
        };
        compilation.fragments.iter().rev().flat_map(jobs).collect()
    }

    /// Whether the flag changes what the file sees.
    fn is_shared(&self, job: &Job) -> bool {
        job.fragment != job.leaf() && self.project.modules[job.compilation.module].not_affected.is_none()
    }

    /// Fills the database, and tells for each job whether it ran to its end.
    fn compare(&self, jobs: &[Job], progress: &(dyn Fn(usize, usize) + Sync)) -> Vec<bool> {
        self.prepare(jobs.iter().flat_map(|job| [job.fragment.today, job.fragment.separate]));
        let done = AtomicUsize::new(0);
        let results = self.in_parallel(jobs, |db, job| {
            compare_file(db, job.fragment, job.leaf(), job.file);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
        });
        results.iter().map(Option::is_some).collect()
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
            let libraries = layout[*view]
                .providers
                .iter()
                .filter_map(|it| if let Provider::Library(id) = it { Some(*id) } else { None });
            libraries.cartesian_product(default_packages(layout[*view].platform).collect_vec())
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
        let db = self.db.clone();
        POOL.install(|| {
            items
                .par_iter()
                .with_max_len(4)
                .map_with(db, |db, item| catch_unwind(AssertUnwindSafe(|| work(db, item))).ok())
                .collect()
        })
    }
}
