//! Grades, fixes and hard input, through the program.

mod audit;
#[path = "../casefile/mod.rs"]
mod casefile;
mod fixes;
mod grades;
mod hard_input;
mod incremental;
mod pairing;
mod scope;
mod scoring;
#[path = "../support/mod.rs"]
mod support;
mod type_laws;
mod warnings;

use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use casefile::{Case, sepcheck};

fn project(text: &str) -> TempDir {
    let case = Case::parse(text);
    case.write(&case.model())
}

/// A project of one module and one shared file.
fn shared_code(code: &str) -> TempDir {
    project(&format!("module app:\n-- app/commonMain/App.kt\n{code}"))
}

fn recorded_case(name: &str) -> String {
    std::fs::read_to_string(Path::new("tests/cases").join(name).with_extension("case")).unwrap()
}

/// The exit status and the JSON report.
fn check(project: &TempDir) -> (i32, Value) {
    let output = sepcheck(project.path()).args(["--format", "json", "--all"]).output().unwrap();
    let report = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    (output.status.code().unwrap(), report)
}

/// Each finding as its line and the value of one field.
fn findings(report: &Value, field: &str) -> Vec<(u64, String)> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|finding| (finding["line"].as_u64().unwrap(), finding[field].as_str().unwrap().to_owned())).collect()
}
