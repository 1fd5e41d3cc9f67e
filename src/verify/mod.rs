//! Has Gradle compile a project with and without the flag, and sets what really changes beside what the check predicts.
//! `docs/verify.md` gives the rules.

mod compilations;
mod consequences;
mod errors;
pub mod explain;
mod origin;
mod outline;
mod silent;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::compilations::Selection;
use self::explain::Explained;
use crate::bytecode::Unreadable;
use crate::check::{Checker, Mode, Scope};
use crate::finding::{Finding, Severity};
use crate::project::{LoadOptions, ProjectError, TaskFailure, Workshop};

/// The target under which the check reports errors of metadata compilations.
const METADATA: &str = "metadata";

pub struct Request {
    pub load: LoadOptions,
    /// Those in which the flag is turned on, and which are compiled. By default all.
    pub modules: Vec<String>,
    /// By default all.
    pub targets: Vec<String>,
    /// Where to build. By default in the cache.
    pub folder: Option<PathBuf>,
    /// Judge the builds that the last run left in the folder, and start no Gradle.
    pub reuses_builds: bool,
}

#[derive(Clone, Copy)]
pub enum Stage {
    Model,
    Check,
    BuildToday,
    BuildWithFlag,
    Comparison,
}

pub trait Observer: Sync {
    fn stage(&self, stage: Stage);
    /// A step within the stage, such as a task of Gradle.
    fn step(&self, step: &str);
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error("{0}")]
    Scope(String),
    #[error(transparent)]
    Classes(#[from] Unreadable),
    #[error("the chosen modules have no target named {name}; they have {known}")]
    UnknownTarget { name: String, known: String },
    #[error("the flag changes none of the chosen modules, so there is nothing to verify")]
    NothingToVerify,
    #[error("the Kotlin plugin {0} has no such flag, so the project cannot be compiled with it; upgrade Kotlin first")]
    NoFlag(String),
    #[error("Gradle could not build the project as it is today: {0}")]
    Refused(String),
    #[error("Gradle has no compilation for {source_set} of {module}")]
    MissingCompilation { module: String, source_set: String },
    #[error("the build fixes the flag for {0} in a way that `verify` cannot override; set it in a gradle.properties")]
    FlagIsFixed(String),
}

pub struct Verification {
    /// Those of the check. The other fields refer to them, and to the compilations, by position.
    pub findings: Vec<Finding>,
    pub compilations: Vec<Compilation>,
    /// The errors that only the build with the flag has.
    pub errors: Vec<NewError>,
    pub changes: Vec<Explained>,
    /// One for each finding and chosen target.
    pub predictions: Vec<Prediction>,
    /// How many entries the check left unchecked in the chosen modules and targets.
    pub unchecked: usize,
    /// The tasks that were not run, because they would write into the project.
    pub withheld: BTreeSet<String>,
    pub folder: PathBuf,
}

pub struct Compilation {
    pub module: String,
    pub target: String,
    pub source_set: String,
    pub task: String,
    pub outcome: Outcome,
    /// How many class files were compared. Only the JVM and Android have any.
    pub classes: Option<usize>,
    sources: Vec<PathBuf>,
    /// Without and with the flag.
    class_folders: Option<[PathBuf; 2]>,
}

pub enum Outcome {
    /// Both ways.
    Builds,
    /// Only with the flag.
    Fails(Vec<RealError>),
    FailsToday(Vec<RealError>),
    /// These tasks, which it depends on, fail with the flag.
    Blocked(Vec<TaskFailure>),
    BlockedToday(Vec<TaskFailure>),
    /// The build switches its task off, as it does for a target that this machine cannot compile.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct RealError {
    #[serde(flatten)]
    pub place: Option<Place>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    /// Relative to the project, with `/`.
    pub path: String,
    pub line: u32,
    pub column: u32,
}

pub struct NewError {
    pub compilation: usize,
    pub error: RealError,
    /// The finding that predicts it, or the error that it follows from.
    pub finding: Option<usize>,
}

pub struct Prediction {
    pub finding: usize,
    pub target: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Real,
    NotReal,
    /// A note, which claims no change of behaviour, and whose code is indeed the same.
    NoTrace,
    /// The compiler did not get as far as this.
    NotReached,
    /// A silent change on a target whose output is not compared.
    NotCompared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agreement {
    Agrees,
    Disagrees,
    /// Nothing disagrees, but not everything could be built.
    Incomplete,
}

pub fn verify(request: &Request, observer: &dyn Observer) -> Result<Verification, Error> {
    let step = |step: &str| observer.step(step);
    let workshop = Workshop::open(&request.load, request.folder.as_deref(), &step)?;
    observer.stage(Stage::Model);
    let project = if request.reuses_builds { workshop.last_model(&step) } else { workshop.model(&step) }?;
    let scope = Scope { compiler: None, modules: request.modules.clone() };
    let checker = Checker::new(project, scope, Mode::Once).map_err(|error| Error::Scope(error.to_string()))?;
    let project = checker.project().clone();
    let selection = Selection::new(&project, request)?;

    observer.stage(Stage::Check);
    let report = checker.check();
    // Gradle needs the memory more.
    drop(checker);
    let findings = [report.findings, report.accepted.findings].concat();

    let build = |flag: bool| {
        observer.stage(if flag { Stage::BuildWithFlag } else { Stage::BuildToday });
        if request.reuses_builds {
            workshop.last_build(flag)
        } else {
            workshop.compile(&selection.request(flag), &step)
        }
    };
    let today = build(false)?;
    selection.validate(&today, false)?;
    let separate = build(true)?;
    selection.validate(&separate, true)?;

    observer.stage(Stage::Comparison);
    let mut compilations = selection.compilations(&today, &separate, &workshop);
    let is_whole = request.targets.is_empty() && request.modules.is_empty();
    let (mut errors, mut predictions) = errors::judge(&project.root, &compilations, &findings, is_whole);
    errors.extend(errors::obstacles(&compilations, separate.refusal.as_deref(), &findings));
    let (changes, silent) = silent::judge(&project.root, &mut compilations, &findings)?;
    predictions.extend(silent);
    predictions.sort_by_key(|prediction| prediction.finding);
    Ok(Verification {
        findings,
        compilations,
        errors,
        changes,
        predictions,
        unchecked: report.unchecked.iter().filter(|it| selection.concerns(&it.module, it.target.as_deref())).count(),
        withheld: today.withheld.into_iter().chain(separate.withheld).collect(),
        folder: workshop.folder,
    })
}

impl Verification {
    pub fn agreement(&self) -> Agreement {
        let has = |verdict| self.predictions.iter().any(|prediction| prediction.verdict == verdict);
        if has(Verdict::NotReal)
            || self.errors.iter().any(|error| error.finding.is_none())
            || self.changes.iter().any(Explained::is_unexplained)
        {
            Agreement::Disagrees
        } else if has(Verdict::NotReached) || self.compilations.iter().any(|it| !it.outcome.is_judged()) {
            Agreement::Incomplete
        } else {
            Agreement::Agrees
        }
    }
}

impl Outcome {
    pub fn is_judged(&self) -> bool {
        matches!(self, Self::Builds | Self::Fails(_))
    }
}

impl Compilation {
    fn has_source(&self, root: &Path, path: &str) -> bool {
        self.sources.iter().any(|folder| Path::new(path).starts_with(relative(folder, root)))
    }
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

/// As the check writes its paths.
fn relative(path: &Path, root: &Path) -> String {
    let path = pathdiff::diff_paths(root.join(path), root).unwrap_or_else(|| path.to_owned());
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
