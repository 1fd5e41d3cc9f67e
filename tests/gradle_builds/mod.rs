//! A scratch copy of a Gradle build, and the programs that run on it.

// The two test programs use different parts of this module.
#![allow(dead_code)]

pub mod android_sdk;
pub mod oracle;
pub mod plugin;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use walkdir::WalkDir;

use crate::support;

pub const FLAG: &str = "-Pkotlin.kmp.separateCompilation=true";
/// The oldest that is tested.
pub const GRADLE_8: &str = "8.11.1";
const GRADLE_VERSION: &str = "KMP_SEPCHECK_GRADLE_VERSION";
const GRADLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/gradle");
/// What any run of Gradle may leave behind.
const GRADLE_STATE: [&str; 3] = [".gradle", ".kotlin", "build/reports"];

/// Tests take turns, so that one warm daemon serves them all.
static DAEMON: Mutex<()> = Mutex::new(());

pub struct Build {
    pub root: PathBuf,
    /// Empty for the default one.
    gradle_version: &'static str,
    _turn: MutexGuard<'static, ()>,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Build {
    pub fn copy(source: &str, name: &str) -> Self {
        let files = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source), &GRADLE_STATE);
        Self::new(name, files.into_iter().filter(|(path, _)| !path.iter().any(|part| part == "build")))
    }

    /// From files of `matrix`, in which a later one's entry replaces an earlier one's.
    pub fn unpack(archives: &[&str], name: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gradle_builds/matrix");
        let texts = archives.iter().map(|name| fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap());
        let mut files = BTreeMap::new();
        for archive in texts {
            for entry in archive.split("\n--- ").skip(1) {
                let (path, content) = entry.split_once('\n').unwrap_or((entry, ""));
                // The Groovy and the Kotlin script of one name replace each other.
                files.remove(Path::new(path.trim_end_matches(".kts")));
                files.insert(PathBuf::from(path), format!("{content}\n").into_bytes());
            }
        }
        Self::new(name, files)
    }

    /// The build gets a wrapper that runs the pinned Gradle.
    fn new(name: &str, files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        let turn = DAEMON.lock().unwrap_or_else(PoisonError::into_inner);
        let scratch = dunce::canonicalize(env!("CARGO_TARGET_TMPDIR")).unwrap().join("gradle").join(name);
        let _ = fs::remove_dir_all(&scratch);
        let root = scratch.join("project");
        for (path, bytes) in files {
            fs::create_dir_all(root.join(&path).parent().unwrap()).unwrap();
            fs::write(root.join(path), bytes).unwrap();
        }
        write_script(&root.join("gradlew"), &format!("exec '{GRADLE}' \"$@\""));
        Self { root, gradle_version: "", _turn: turn }
    }

    pub fn on_gradle(self, gradle_version: &'static str) -> Self {
        Self { gradle_version, ..self }
    }

    pub fn sepcheck(&self, args: &[&str]) -> Run {
        finish(sepcheck(&self.root).env(GRADLE_VERSION, self.gradle_version).args(args))
    }

    pub fn gradle(&self, args: &[&str]) -> Run {
        finish(&mut self.gradle_command(args))
    }

    fn gradle_command(&self, args: &[&str]) -> Command {
        let mut gradle = Command::new(GRADLE);
        gradle.current_dir(&self.root).env(GRADLE_VERSION, self.gradle_version).arg("--console=plain").args(args);
        gradle
    }

    /// The JSON of `verify`, with its status under `status`.
    pub fn verify(&self, args: &[&str]) -> Value {
        let run = self.run_verify(&[&["--format", "json"], args].concat());
        let mut result = run.json();
        result["status"] = run.status.into();
        result
    }

    /// The terminal report on the builds that `verify` has just made.
    pub fn verify_again(&self) -> String {
        self.run_verify(&["--reuse-builds"]).stdout
    }

    pub fn run_verify(&self, args: &[&str]) -> Run {
        let folder = self.root.with_file_name("builds");
        self.sepcheck(&[&["verify", "--build-dir", folder.to_str().unwrap()], args].concat())
    }

    pub fn append(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + text).unwrap();
    }

    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files(&self.root, &GRADLE_STATE)
    }

    /// Runs the action, which must not write a single file to the project, not even Gradle's own state.
    pub fn untouched_by<T>(&self, action: impl FnOnce() -> T) -> T {
        let before = files(&self.root, &[]);
        let (result, after) = (action(), files(&self.root, &[]));
        let changed = before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path));
        assert_eq!(BTreeSet::from_iter(changed), BTreeSet::new(), "these files have changed");
        result
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("status {}: {}", self.status, self.stderr))
    }
}

pub fn items<'v>(value: &'v Value, field: &str) -> &'v [Value] {
    value[field].as_array().map_or(&[], Vec::as_slice)
}

pub fn text<'v>(value: &'v Value, field: &str) -> &'v str {
    value[field].as_str().unwrap_or_else(|| panic!("no `{field}` in {value}"))
}

/// By line, like the cases: the compiler blames a later segment of a qualified name if it knows the package.
/// The check predicts an error for the metadata only if no target has it, so those are left to `verify`'s own verdict.
fn site(target: &Value, placed: &Value) -> Option<String> {
    let path = placed["path"].as_str().unwrap_or("-");
    (target != "metadata").then(|| format!("{} {path}:{}", target.as_str().unwrap(), placed["line"]))
}

pub fn predicted_errors(report: &Value) -> BTreeSet<String> {
    let errors = items(report, "findings").iter().filter(|finding| finding["severity"] == "error");
    errors.flat_map(|error| items(error, "targets").iter().filter_map(move |target| site(target, error))).collect()
}

/// Those that the result of `verify` has for the build with the flag. All must build today.
pub fn real_errors(result: &Value) -> BTreeSet<String> {
    let compilations = items(result, "compilations");
    // The stand-in for the Android SDK cannot link the resources of instrumented tests.
    let mut buildable = compilations.iter().filter(|it| !text(it, "task").contains("AndroidTest"));
    assert!(buildable.all(|it| !text(it, "outcome").ends_with("today")), "{result:#}");
    let target = |error: &Value| &compilations[error["compilation"].as_u64().unwrap() as usize]["target"];
    items(result, "errors").iter().filter_map(|error| site(target(error), error)).collect()
}

fn files(root: &Path, left_out: &[&str]) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries =
        WalkDir::new(root).into_iter().filter_entry(|it| !left_out.iter().any(|end| it.path().ends_with(end)));
    (entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file()))
        .map(|entry| (entry.path().strip_prefix(root).unwrap().to_owned(), fs::read(entry.path()).unwrap()))
        .collect()
}

/// A shell writes it: a file that this process had open for writing could still be open in another test's fork, and
/// Linux refuses to run such a file.
pub fn write_script(path: &Path, body: &str) {
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    support::run(Command::new("sh").args(["-c", write]).arg(path).arg(body));
}

pub fn sepcheck(directory: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kmp-sepcheck"));
    command.current_dir(directory).env("KMP_SEPCHECK_CACHE", support::cache());
    command
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run { status: output.status.code().expect("no signal"), stdout, stderr }
}
