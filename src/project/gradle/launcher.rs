//! Finds Gradle and runs it, for the export or for a compilation.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use itertools::Itertools;

use crate::project::{LoadOptions, ProjectError};

const WRAPPER: &str = if cfg!(windows) { "gradlew.bat" } else { "gradlew" };
const SETTINGS_FILES: [&str; 3] = ["settings.gradle.kts", "settings.gradle", "settings.gradle.dcl"];
const BUILD_FILES: [&str; 3] = ["build.gradle.kts", "build.gradle", "build.gradle.dcl"];
const KEPT_OUTPUT_LINES: usize = 200;

/// Our tasks need every project configured. A run must also not publish a build scan, which some builds do by default.
const COMMON_ARGUMENTS: [&str; 6] = [
    // Gradle 9.7 has renamed the property.
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.isolated-projects=false",
    "--no-configure-on-demand",
    "--no-scan",
    "--console=plain",
    "--continue",
];
pub(super) const NO_CONFIGURATION_CACHE: &str = "--no-configuration-cache";

pub(super) struct Launcher {
    pub program: PathBuf,
    is_wrapper: bool,
    pub arguments: Vec<String>,
    pub directory: PathBuf,
    /// The folder of the settings script that Gradle will find from `directory`.
    pub build_root: PathBuf,
}

impl Launcher {
    pub fn find(directory: &Path, options: &LoadOptions) -> Result<Self, ProjectError> {
        let has = |folder: &Path, names: [&str; 3]| names.iter().any(|name| folder.join(name).is_file());
        if !has(directory, SETTINGS_FILES) && !has(directory, BUILD_FILES) {
            return Err(ProjectError::NoProject(directory.to_owned()));
        }
        let build_root = directory.ancestors().find(|folder| has(folder, SETTINGS_FILES)).unwrap_or(directory);
        let wrapper = build_root.join(WRAPPER);
        let is_wrapper = options.gradle.is_none() && wrapper.is_file();
        let program = match &options.gradle {
            // Made absolute, because it will be started in another folder.
            Some(program) => (which::which(program).ok())
                .and_then(|found| std::path::absolute(found).ok())
                .ok_or_else(|| ProjectError::invalid(program, "`--gradle` must name an executable file"))?,
            None if is_wrapper => wrapper,
            None => which::which("gradle").map_err(|_| ProjectError::NoGradle(directory.to_owned()))?,
        };
        Ok(Self {
            program,
            is_wrapper,
            arguments: options.gradle_args.clone(),
            directory: directory.to_owned(),
            build_root: build_root.to_owned(),
        })
    }

    /// `read` gets each line of both output streams. Returns what to tell the user if the run has not done its work.
    pub fn run(
        &self,
        arguments: &[impl AsRef<OsStr>],
        status: &dyn Fn(&str),
        read: &mut dyn FnMut(&str),
    ) -> Result<String, ProjectError> {
        let (exit, output) =
            self.spawn(arguments, status, read).map_err(|cause| self.cannot_start(cause.to_string()))?;
        Ok(format!("{exit}\n{}", failure_report(&output)).trim_end().to_owned())
    }

    /// Returns the last lines of the output.
    fn spawn(
        &self,
        arguments: &[impl AsRef<OsStr>],
        status: &dyn Fn(&str),
        read: &mut dyn FnMut(&str),
    ) -> io::Result<(ExitStatus, Vec<String>)> {
        let (reader, writer) = io::pipe()?;
        let mut gradle = Command::new(&self.program)
            .current_dir(&self.directory)
            .args(COMMON_ARGUMENTS)
            .args(arguments)
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let _leash = Leash::tie(&gradle);
        let mut tail = VecDeque::new();
        for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line).trim_end().to_owned();
            read(&line);
            if let Some(step) = line.strip_prefix("> ") {
                status(&format!("Gradle: {step}"));
            }
            if tail.len() == KEPT_OUTPUT_LINES {
                tail.pop_front();
            }
            tail.push_back(line);
        }
        Ok((gradle.wait()?, tail.into()))
    }

    pub fn cannot_start(&self, cause: String) -> ProjectError {
        let what = if self.is_wrapper { "the Gradle wrapper" } else { "Gradle" };
        ProjectError::CannotStart { program: self.program.clone(), what, cause }
    }
}

/// Ends Gradle's client, and with it the build, if this process ends first. A terminal's interrupt reaches both, but a
/// signal from an editor or a CI runner does not. A shell waits for our end of a pipe to close.
struct Leash(Child);

impl Leash {
    fn tie(gradle: &Child) -> Option<Self> {
        let mut shell = cfg!(unix).then(|| Command::new("/bin/sh"))?;
        shell.args(["-c", "read _; kill $0", &gradle.id().to_string()]);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok().map(Self)
    }
}

impl Drop for Leash {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Gradle's own account of a failure without its general advice, or else all of the output.
fn failure_report(output: &[String]) -> String {
    let start = output.iter().position(|line| line.starts_with("FAILURE:")).unwrap_or(0);
    let mut is_advice = false;
    (output[start..].iter())
        .filter(|line| {
            is_advice = *line == "* Try:" || is_advice && !line.is_empty();
            !is_advice && !line.is_empty() && !line.starts_with("\tat ")
        })
        .map(|line| format!("  {line}"))
        .join("\n")
}
