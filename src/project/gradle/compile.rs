//! Has Gradle compile a project with or without the flag, in folders outside the project.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

use super::launcher::{Launcher, NO_CONFIGURATION_CACHE};
use crate::project::load::MODEL_FILE;
use crate::project::{LoadOptions, Project, ProjectError, cache};

const INIT_SCRIPT: &str = include_str!("compile.init.gradle");
const TASKS: [&str; 2] = [":kmpSepcheckCompile", ":kmpSepcheckOutcome"];
/// These would hide the lines that say which task an error comes from.
const QUIET_OPTIONS: [&str; 4] = ["-q", "--quiet", "-w", "--warn"];
/// The error that `-Werror` adds to the warnings.
const WARNINGS_ARE_ERRORS: &str = "warnings found and -Werror specified";
const SAVED_MODEL: &str = "model.json";
const SAVED_BUILD: &str = "build.json";

/// The folders in which one project is built. Only one process has them at a time.
pub struct Workshop {
    pub folder: PathBuf,
    root: PathBuf,
    options: LoadOptions,
    launcher: Launcher,
    _lock: File,
}

#[derive(Clone, Default, Serialize)]
pub struct CompileRequest {
    pub flag: bool,
    /// The modules in which the flag is set to that. The others stay as the build has them.
    pub switched: Vec<String>,
    /// The leaves to compile, by module.
    pub leaves: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Built {
    pub compilations: Vec<BuiltCompilation>,
    /// The tasks that were not run, because they would write into the project.
    pub withheld: Vec<String>,
    /// Gradle's account, if it stopped before it compiled anything.
    pub refusal: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BuiltCompilation {
    pub module: String,
    pub source_set: String,
    pub is_metadata: bool,
    pub task: String,
    pub state: TaskState,
    /// Its own failure, or those of the tasks that it depends on.
    pub failures: Vec<TaskFailure>,
    /// A plugin that lacks the flag gives no answer.
    pub has_flag: Option<bool>,
    pub classes: Option<PathBuf>,
    #[serde(default)]
    pub errors: Vec<CompilerError>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TaskState {
    Built,
    Failed,
    Blocked,
    Skipped,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct TaskFailure {
    pub task: String,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct CompilerError {
    /// An absolute path, a line and a column.
    pub place: Option<(PathBuf, u32, u32)>,
    pub message: String,
}

impl Workshop {
    /// Without a folder it takes one in the cache, so that a second run compiles only what has changed.
    pub fn open(options: &LoadOptions, folder: Option<&Path>, status: &dyn Fn(&str)) -> Result<Self, ProjectError> {
        let root = dunce::canonicalize(&options.directory).map_err(ProjectError::io(&options.directory))?;
        let launcher = Launcher::find(&root, options).map_err(|error| match error {
            ProjectError::NoProject(_) if root.join(MODEL_FILE).exists() => ProjectError::invalid(
                &root,
                format!("`verify` compiles with Gradle, and this project has a {MODEL_FILE} but no Gradle build"),
            ),
            other => other,
        })?;
        let folder = match folder {
            Some(folder) => folder.to_owned(),
            None => cache::folder("builds")?.join(cache::key(&root)),
        };
        let folder = fs::create_dir_all(&folder)
            .and_then(|()| dunce::canonicalize(&folder))
            .map_err(ProjectError::io(&folder))?;
        if launcher.build_root.starts_with(&folder) {
            return Err(ProjectError::invalid(&folder, "the folder for the builds must not hold the project"));
        }
        let lock = cache::lock(&folder, || status("Waiting for another `verify` of this project"))?;
        Ok(Self { folder, root, options: options.clone(), launcher, _lock: lock })
    }

    pub fn side(&self, flag: bool) -> PathBuf {
        self.folder.join(if flag { "separate" } else { "today" })
    }

    /// The model, with its generated sources made in the folder of today's build.
    pub fn model(&self, status: &dyn Fn(&str)) -> Result<Project, ProjectError> {
        let gradle_args = self.prepare(&CompileRequest::default())?;
        let options = LoadOptions { gradle_args, generate: true, ..self.options.clone() };
        let project = super::load(self.root.clone(), &options, status)?;
        write(&self.folder.join(SAVED_MODEL), project.to_json())?;
        Ok(project)
    }

    pub fn compile(&self, request: &CompileRequest, status: &dyn Fn(&str)) -> Result<Built, ProjectError> {
        let arguments = [Vec::from(TASKS.map(String::from)), self.prepare(request)?].concat();
        let outcome = self.side(request.flag).join("outcome.json");
        write(&outcome, "")?;
        let mut log = Log::default();
        let failure = self.launcher.run(&arguments, status, &mut |line| log.read(line))?;
        let mut built: Built = read(&outcome).unwrap_or_else(|_| Built { refusal: Some(failure), ..Built::default() });
        for compilation in built.compilations.iter_mut().filter(|it| it.state == TaskState::Failed) {
            compilation.errors = log.errors_of(&compilation.task);
        }
        let saved = serde_json::to_string(&built).expect("paths that came as JSON can be written as JSON");
        write(&self.side(request.flag).join(SAVED_BUILD), saved)?;
        Ok(built)
    }

    pub fn last_model(&self, status: &dyn Fn(&str)) -> Result<Project, ProjectError> {
        let model = Some(self.folder.join(SAVED_MODEL));
        crate::project::load(&LoadOptions { directory: self.root.clone(), model, ..LoadOptions::default() }, status)
    }

    pub fn last_build(&self, flag: bool) -> Result<Built, ProjectError> {
        read(&self.side(flag).join(SAVED_BUILD))
    }

    /// Returns the arguments that keep a run of Gradle out of the project, followed by the user's.
    fn prepare(&self, request: &CompileRequest) -> Result<Vec<String>, ProjectError> {
        let side = self.side(request.flag);
        fs::create_dir_all(&side).map_err(ProjectError::io(&side))?;
        let script = side.join("compile.init.gradle");
        write(&script, INIT_SCRIPT)?;
        write(&side.join("request.json"), serde_json::to_string(request).expect("a request has only text"))?;
        let own = [
            // Its tasks read the project while they run.
            NO_CONFIGURATION_CACHE.to_owned(),
            format!("--init-script={}", script.display()),
            format!("--project-cache-dir={}", side.join(".gradle").display()),
            format!("-Pkotlin.project.persistent.dir={}", side.join(".kotlin").display()),
            "-Pkotlin.project.persistent.dir.gradle.disableWrite=true".to_owned(),
            // Every output is to come from a whole run of the compiler on this machine.
            "-Pkotlin.incremental=false".to_owned(),
            "--no-build-cache".to_owned(),
            "-Dorg.gradle.logging.level=lifecycle".to_owned(),
        ];
        let given = self.options.gradle_args.iter().filter(|it| !QUIET_OPTIONS.contains(&it.as_str()));
        Ok(own.into_iter().chain(given.cloned()).collect())
    }
}

fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<(), ProjectError> {
    fs::write(path, text).map_err(ProjectError::io(path))
}

fn read(path: &Path) -> Result<Built, ProjectError> {
    let json = fs::read(path).map_err(ProjectError::io(path))?;
    serde_json::from_slice(&json).map_err(|error| ProjectError::json(path, &error))
}

/// The compiler's messages in Gradle's plain output, which names the task again before each group of its lines.
#[derive(Default)]
struct Log {
    task: String,
    errors: BTreeMap<String, Vec<CompilerError>>,
    warnings: BTreeMap<String, Vec<CompilerError>>,
}

impl Log {
    fn read(&mut self, line: &str) {
        if let Some(header) = line.strip_prefix("> Task ") {
            header.strip_suffix(" FAILED").unwrap_or(header).clone_into(&mut self.task);
        } else if let Some(error) = line.strip_prefix("e: ") {
            self.errors.entry(self.task.clone()).or_default().push(CompilerError::parse(error));
        } else if let Some(warning) = line.strip_prefix("w: ") {
            self.warnings.entry(self.task.clone()).or_default().push(CompilerError::parse(warning));
        }
    }

    fn errors_of(&mut self, task: &str) -> Vec<CompilerError> {
        let mut errors = self.errors.remove(task).unwrap_or_default();
        let warnings = self.warnings.remove(task).unwrap_or_default();
        let is_summary = |error: &CompilerError| error.message.contains(WARNINGS_ARE_ERRORS);
        // Some versions of the plugin print the warnings as errors already.
        if errors.iter().any(is_summary) {
            errors.extend(warnings.into_iter().filter(|warning| warning.place.is_some()));
        }
        if errors.len() > 1 {
            errors.retain(|error| !is_summary(error));
        }
        errors
    }
}

impl CompilerError {
    /// An error with a place reads `file:///path:line:column message`.
    fn parse(text: &str) -> Self {
        let placed = || {
            let (place, message) = text.split_once(' ')?;
            let mut parts = place.rsplitn(3, ':');
            let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let path = Url::parse(parts.next()?).ok()?.to_file_path().ok()?;
            Some(Self { place: Some((path, line, column)), message: message.to_owned() })
        };
        placed().unwrap_or_else(|| Self { place: None, message: text.to_owned() })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn errors(output: &str, task: &str) -> Vec<CompilerError> {
        let mut log = Log::default();
        output.lines().for_each(|line| log.read(line));
        log.errors_of(task)
    }

    fn at(path: &str, line: u32, column: u32, message: &str) -> CompilerError {
        CompilerError { place: Some((path.into(), line, column)), message: message.to_owned() }
    }

    #[test]
    fn errors_belong_to_the_task_above_them() {
        let output = "> Task :a:compile\ne: file:///my%20app/A.kt:3:7 Unresolved reference 'x'.\n\
                      > Task :b:compile FAILED\ne: The binary declaration: no match\nw: file:///B.kt:1:1 Unused.\n\
                      > Task :a:compile FAILED\ne: file:///A.kt:4:1 Wrong.";
        assert_eq!(
            errors(output, ":a:compile"),
            [at("/my app/A.kt", 3, 7, "Unresolved reference 'x'."), at("/A.kt", 4, 1, "Wrong.")]
        );
        let message = "The binary declaration: no match".to_owned();
        assert_eq!(errors(output, ":b:compile"), [CompilerError { place: None, message }]);
    }

    #[test]
    fn warnings_stand_in_for_the_error_that_they_cause() {
        let output = "> Task :c FAILED\ne: warnings found and -Werror specified\nw: file:///A.kt:2:5 Deprecated.";
        assert_eq!(errors(output, ":c"), [at("/A.kt", 2, 5, "Deprecated.")]);
        assert_eq!(errors(&output.replace("w: ", "e: "), ":c"), [at("/A.kt", 2, 5, "Deprecated.")]);
    }
}
