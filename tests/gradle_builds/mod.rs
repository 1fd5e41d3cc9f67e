//! A scratch copy of a Gradle build, and the programs that run on it.

// The two test programs use different parts of this module.
#![allow(dead_code)]

pub mod android_sdk;
pub mod oracle;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use serde_json::Value;
use walkdir::WalkDir;

use crate::support;

pub const FLAG: &str = "-Pkotlin.kmp.separateCompilation=true";
const GRADLE_VERSION: &str = "KMP_SEPCHECK_GRADLE_VERSION";
const GRADLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/gradle");
/// What any run of Gradle may leave behind.
const GRADLE_STATE: [&str; 3] = [".gradle", ".kotlin", "build/reports"];

/// Tests take turns, so that one warm daemon serves them all.
static DAEMON: Mutex<()> = Mutex::new(());

/// A path within the build, a line and a column.
pub type Site = (String, u64, u64);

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
        let files = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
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

    /// The build gets a wrapper that runs the pinned Gradle and counts its runs.
    fn new(name: &str, files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        let turn = DAEMON.lock().unwrap_or_else(PoisonError::into_inner);
        let scratch = dunce::canonicalize(env!("CARGO_TARGET_TMPDIR")).unwrap().join("gradle").join(name);
        let _ = fs::remove_dir_all(&scratch);
        let root = scratch.join("project");
        for (path, bytes) in files {
            fs::create_dir_all(root.join(&path).parent().unwrap()).unwrap();
            fs::write(root.join(path), bytes).unwrap();
        }
        let log = scratch.join("runs");
        write_script(&root.join("gradlew"), &format!("echo >> '{}'; exec '{GRADLE}' \"$@\"", log.display()));
        Self { root, gradle_version: "", _turn: turn }
    }

    pub fn on_gradle(self, gradle_version: &'static str) -> Self {
        Self { gradle_version, ..self }
    }

    pub fn sepcheck(&self, args: &[&str]) -> Run {
        finish(sepcheck(&self.root).env(GRADLE_VERSION, self.gradle_version).args(args))
    }

    /// How often kmp-sepcheck has started Gradle.
    pub fn gradle_runs(&self) -> usize {
        fs::read_to_string(self.root.with_file_name("runs")).unwrap_or_default().lines().count()
    }

    pub fn gradle(&self, args: &[&str]) -> Run {
        let mut gradle = Command::new(GRADLE);
        finish(
            gradle.current_dir(&self.root).env(GRADLE_VERSION, self.gradle_version).arg("--console=plain").args(args),
        )
    }

    /// Where the compiler reports errors. Any other failure of the build fails the test.
    pub fn compile(&self, args: &[&str]) -> BTreeSet<Site> {
        let run = self.gradle(args);
        let errors = run.stderr.lines().filter_map(|line| line.strip_prefix("e: ")).map(|error| {
            // The error begins with the file's URL, in which the scratch folder's own path may be escaped.
            let place = error.split(' ').next().unwrap().rsplit_once("/project/").expect(error).1;
            let (path, line, column) = place.split(':').collect_tuple().expect(error);
            (path.to_owned(), line.parse().unwrap(), column.parse().unwrap())
        });
        let errors = BTreeSet::from_iter(errors);
        assert_eq!(run.status == 0, errors.is_empty(), "{}{}", run.stdout, run.stderr);
        errors
    }

    pub fn append(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + text).unwrap();
    }

    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files(&self.root)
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

pub fn errors_on(report: &Value, target: &str) -> BTreeSet<Site> {
    (items(report, "findings").iter())
        .filter(|finding| finding["severity"] == "error" && items(finding, "targets").contains(&target.into()))
        .map(|it| (text(it, "path").to_owned(), it["line"].as_u64().unwrap(), it["column"].as_u64().unwrap()))
        .collect()
}

/// Every file below `root`, apart from Gradle's own state.
fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries =
        WalkDir::new(root).into_iter().filter_entry(|it| !GRADLE_STATE.iter().any(|end| it.path().ends_with(end)));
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
