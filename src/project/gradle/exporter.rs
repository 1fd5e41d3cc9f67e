//! Has Gradle export a build.
//!
//! Only Gradle can tell whether a build's inputs have changed, so it is always asked. Its configuration cache does not see
//! every way of reading a file, so it answers from there only if the user has asked for that on the command line.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use serde::Serialize;

use super::export::Export;
use super::launcher::{Launcher, NO_CONFIGURATION_CACHE};
use super::results::TASK_LOG;
use crate::project::{LoadOptions, ProjectError, cache};

const INIT_SCRIPT: &str = concat!(
    include_str!("script/Answers.groovy"),
    include_str!("script/ProjectShape.groovy"),
    include_str!("script/ExportScope.groovy"),
    include_str!("script/ResolutionFacts.groovy"),
    include_str!("script/SourceGenerators.groovy"),
    include_str!("script/SourceFacts.groovy"),
    include_str!("script/ProjectFacts.groovy"),
    include_str!("script/ExportFacts.groovy"),
    include_str!("script/TaskOutcomes.groovy"),
    include_str!("script/InputTrace.groovy"),
    include_str!("script/export.init.gradle"),
);
const ARGUMENTS: [&str; 4] = [
    // The flag turns this on, whatever the build says.
    "-Pkotlin.mpp.enableCInteropCommonization=true",
    // This warning would resolve the classpaths that the export passes over.
    "-Pkotlin.kmp.unresolvedDependenciesDiagnostic=false",
    ":kmpSepcheckPrepare",
    ":kmpSepcheckExport",
];
const CONFIGURATION_CACHE: &str = "--configuration-cache";
/// A build that knows it to be wrong may tell Gradle to keep its entry all the same.
const STRICT_CONFIGURATION_CACHE: &str = "--configuration-cache-problems=fail";
/// Its text is part of the request, so writing it ends the configuration cache's entry.
const RENEWAL: &str = "renewal";
/// It exists once a quick export has failed where a thorough one did not.
const NEEDS_THOROUGH: &str = "needs-thorough";

/// What the init script reads.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'r> {
    directory: &'r str,
    targets: &'r [String],
    variant: Option<&'r str>,
    generates: bool,
    is_lean: bool,
    traces_inputs: bool,
    renewed: Option<String>,
}

/// How far a run of Gradle came.
enum Run {
    Exported { export: Export, is_reused: bool },
    Configured(ProjectError),
}

pub(super) struct Exporter<'e> {
    pub launcher: &'e Launcher,
    pub options: &'e LoadOptions,
    pub status: &'e dyn Fn(&str),
}

impl Exporter<'_> {
    /// Only what one check reads, if that can be had. `is_enough` tells whether nothing that it reads was left out.
    pub fn quickly(&self, is_enough: impl Fn(&Export) -> bool) -> Result<Export, ProjectError> {
        let folder = cache::folder(&format!("exports/{}", cache::key(&self.launcher.directory)))?;
        let _lock = cache::lock(&folder, || (self.status)("Waiting for another check of this project"))?;
        let (renewal, needs_thorough) = (folder.join(RENEWAL), folder.join(NEEDS_THOROUGH));
        let touch = |file: &Path| fs::write(file, cache::key(&SystemTime::now())).map_err(ProjectError::io(file));
        if self.options.refresh || !renewal.exists() {
            fs::remove_file(&needs_thorough).ok();
            touch(&renewal)?;
        }
        if needs_thorough.exists() {
            return self.thoroughly();
        }

        let mut run = self.run(&folder, true)?;
        // Gradle does not look whether what it downloaded for an entry is still there.
        if matches!(&run, Run::Exported { export, is_reused: true } if export.lacks_download()) {
            touch(&renewal)?;
            run = self.run(&folder, true)?;
        }
        match run {
            Run::Exported { export, .. } if !export.has_problems() && is_enough(&export) => {
                // The entry would keep a failure, which may pass.
                if export.has_failures() {
                    touch(&renewal)?;
                }
                Ok(export)
            }
            _ => self.thoroughly().and_then(|export| touch(&needs_thorough).map(|()| export)),
        }
    }

    /// Every module and compilation, from a build that is configured anew.
    pub fn thoroughly(&self) -> Result<Export, ProjectError> {
        let folder = tempfile::tempdir().map_err(ProjectError::io(&env::temp_dir()))?;
        match self.run(folder.path(), false)? {
            Run::Exported { export, .. } => Ok(export),
            Run::Configured(error) => Err(error),
        }
    }

    fn run(&self, folder: &Path, is_quick: bool) -> Result<Run, ProjectError> {
        let (launcher, options) = (self.launcher, self.options);
        let request = Request {
            directory: &launcher.directory.to_string_lossy(),
            targets: &options.targets,
            variant: options.variant.as_deref(),
            generates: options.generate,
            is_lean: is_quick,
            traces_inputs: options.is_kept,
            renewed: fs::read_to_string(folder.join(RENEWAL)).ok(),
        };
        let (request, results) = (serde_json::to_vec(&request).expect("it has only text"), folder.join("results"));
        fs::remove_dir_all(&results).ok();
        (fs::create_dir(&results).and_then(|()| fs::write(folder.join("request.json"), request)))
            .map_err(ProjectError::io(folder))?;

        let mut property = OsString::from("-Dkmp-sepcheck.folder=");
        property.push(dunce::simplified(folder));
        // A trace would take the place of the cache's own listener.
        let is_cached = is_quick && launcher.arguments.iter().any(|argument| argument == CONFIGURATION_CACHE);
        let caching = if is_cached { STRICT_CONFIGURATION_CACHE } else { NO_CONFIGURATION_CACHE };
        let own = [property, "--init-script".into(), init_script()?.into(), caching.into()];
        let given = ARGUMENTS.into_iter().chain(launcher.arguments.iter().map(String::as_str));
        let given = given.filter(|argument| is_cached || *argument != CONFIGURATION_CACHE).map(OsString::from);
        let failure = launcher.run(&Vec::from_iter(own.into_iter().chain(given)), self.status, &mut |_| {})?;

        // The root project is exported last. A task that only prepares for the export may have failed.
        let (export, has_started) = (Export::read(&results)?, results.join("started").exists());
        if export.project(":").is_some() {
            return Ok(Run::Exported { export, is_reused: !has_started });
        }
        let has_run_tasks = results.join(TASK_LOG).exists();
        if !has_started && !has_run_tasks {
            return Err(launcher.cannot_start(failure));
        }
        let error = ProjectError::GradleFailed { directory: launcher.directory.clone(), cause: failure };
        if has_run_tasks || results.join("configured").exists() { Ok(Run::Configured(error)) } else { Err(error) }
    }
}

/// It keeps its path, so that a daemon loads its classes once.
fn init_script() -> Result<PathBuf, ProjectError> {
    let file = cache::folder("exports")?.join(format!("{}.init.gradle", cache::key(&INIT_SCRIPT)));
    if !fs::read(&file).is_ok_and(|text| text == INIT_SCRIPT.as_bytes()) {
        crate::atomic::write(&file, |out| out.write_all(INIT_SCRIPT.as_bytes())).map_err(ProjectError::io(&file))?;
    }
    Ok(file)
}
