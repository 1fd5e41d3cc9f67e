//! Files as people save them, the limits, faults and generated input.

#[path = "../casefile/mod.rs"]
mod casefile;
mod faults;
mod fuzzing;
// Only Linux enforces the limits on memory that these tests set.
#[cfg(target_os = "linux")]
mod limits;
mod partial;
#[cfg(unix)]
mod roots;
mod saved;
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
mod writes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use casefile::{Case, sepcheck};

/// `app` loses `Printer` and has a call that shifts. `other` has one more, and does not depend on `app`.
const SOURCES: &str = r#"
module lib:
module app: lib
module other: lib
-- lib/commonMain/Lib.kt
package lib

fun describe(value: Any) {}
-- lib/jvmMain/LibJvm.kt
package lib

class Printer

fun describe(value: String) {}
-- lib/jsMain/LibJs.kt
package lib

class Printer
-- app/commonMain/App.kt
import lib.*

fun start() {
    /* cafe */ describe("cafe")
    Printer()
}
-- other/commonMain/Other.kt
fun other() = lib.describe("")
"#;
const APP: &str = "app/commonMain/App.kt";
const MODEL: &str = "kmp-project.json";
const SHIFT: &str = "app/commonMain/App.kt:4:16 overload-shift jvm";
const LOST: &str = "app/commonMain/App.kt:5:5 unresolved-reference jvm js";
const OTHER: &str = "other/commonMain/Other.kt:1:19 overload-shift jvm";

struct Project(TempDir);

/// What a run with `--fail-on error` gave.
#[derive(Debug, PartialEq)]
struct Outcome {
    status: i32,
    findings: Vec<String>,
    unchecked: Vec<Value>,
    advisories: Vec<Value>,
}

impl Project {
    fn new() -> Self {
        Self::of(SOURCES)
    }

    /// Without the error, so that the status tells whether anything is unchecked.
    fn without_error() -> Self {
        Self::of(&SOURCES.replace("    Printer()\n", ""))
    }

    fn of(text: &str) -> Self {
        let case = Case::parse(text);
        Self(case.write(&case.model()))
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    /// Adds to a list of a source set of `app`, in which 0 is `commonMain` and 1 is `jvmMain`.
    fn add_to_app(&self, set: usize, list: &str, value: Value) {
        let mut model: Value = serde_json::from_str(&self.read(MODEL)).unwrap();
        model["modules"][1]["sourceSets"][set][list].as_array_mut().unwrap().push(value);
        self.write(MODEL, model.to_string());
    }

    fn add_jvm_library(&self, file: &str, content: impl AsRef<[u8]>) {
        self.write(file, content);
        self.add_to_app(1, "dependencies", json!({ "path": file }));
    }

    fn command(&self) -> Command {
        sepcheck(self.0.path())
    }

    /// The program, started by a shell that runs `limits` first.
    #[cfg(unix)]
    fn limited(&self, limits: &str) -> Command {
        let mut shell = Command::new("bash");
        shell.current_dir(&self.0).args(["-ec", &format!("{limits}; exec \"$@\""), "-"]);
        shell.arg(self.command().get_program());
        shell
    }

    fn check(&self) -> Outcome {
        Outcome::of(&mut self.command())
    }
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.args(["--format", "json", "--fail-on", "error"]).output().unwrap();
        assert!(output.stderr.is_empty() && output.status.code().is_some(), "{output:?}");
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let list = |value: &Value| value.as_array().unwrap().clone();
        let finding = |it: &Value| {
            let targets = list(&it["targets"]).iter().map(|target| format!(" {target}")).collect::<String>();
            format!("{}:{}:{} {}{targets}", it["path"], it["line"], it["column"], it["code"]).replace('"', "")
        };
        Self {
            status: output.status.code().unwrap(),
            findings: list(&report["findings"]).iter().map(finding).collect(),
            unchecked: list(&report["unchecked"]),
            advisories: list(&report["advisories"]),
        }
    }

    /// Nothing is unchecked, and there are exactly these findings.
    #[track_caller]
    fn assert_complete(&self, findings: &[&str]) {
        assert!(self.findings == findings && self.unchecked.is_empty(), "{self:#?}");
    }

    /// The status is 3 because of this file, and there are exactly these findings.
    #[track_caller]
    fn assert_unchecked(&self, code: &str, file: &str, reason: &str, findings: &[&str]) {
        let fits = |entry: &Value| {
            entry["code"] == code && entry["path"] == file && entry["reason"].as_str().unwrap().contains(reason)
        };
        assert!(self.status == 3 && self.unchecked.iter().any(fits) && self.findings == findings, "{self:#?}");
    }
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}
