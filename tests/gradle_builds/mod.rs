//! A scratch copy of a Gradle build, and the programs that run on it.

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
const GRADLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/gradle");
/// What any run of Gradle may leave behind.
const GRADLE_STATE: [&str; 3] = [".gradle", ".kotlin", "build/reports"];

/// Tests take turns, so that one warm daemon serves them all.
static DAEMON: Mutex<()> = Mutex::new(());

/// A path within the build, a line and a column.
pub type Site = (String, u64, u64);

pub struct Build {
    pub root: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Build {
    /// The copy gets a wrapper that runs the pinned Gradle and counts its runs.
    pub fn copy(source: &str, name: &str) -> Self {
        let turn = DAEMON.lock().unwrap_or_else(PoisonError::into_inner);
        let scratch = dunce::canonicalize(env!("CARGO_TARGET_TMPDIR")).unwrap().join("gradle").join(name);
        let _ = fs::remove_dir_all(&scratch);
        let root = scratch.join("project");
        for (path, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source)) {
            if !path.iter().any(|part| part == "build") {
                fs::create_dir_all(root.join(&path).parent().unwrap()).unwrap();
                fs::write(root.join(path), bytes).unwrap();
            }
        }
        let log = scratch.join("runs");
        write_script(&root.join("gradlew"), &format!("echo >> '{}'; exec '{GRADLE}' \"$@\"", log.display()));
        Self { root, _turn: turn }
    }

    pub fn sepcheck(&self, args: &[&str]) -> Run {
        finish(sepcheck(&self.root).args(args))
    }

    /// How often kmp-sepcheck has started Gradle.
    pub fn gradle_runs(&self) -> usize {
        fs::read_to_string(self.root.with_file_name("runs")).unwrap_or_default().lines().count()
    }

    pub fn gradle(&self, args: &[&str]) -> Run {
        finish(Command::new(GRADLE).current_dir(&self.root).arg("--console=plain").args(args))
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
        fs::write(&path, fs::read_to_string(&path).unwrap() + text).unwrap();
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
