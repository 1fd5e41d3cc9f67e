//! Holds kmp-sepcheck to the compiler's verdict on each file in `tests/cases`.

mod casefile;
mod support;

use std::fs;
use std::path::Path;

use datatest_stable::{Result, Utf8Path};
use itertools::Itertools;
use serde_json::{Value, json};

use casefile::{Case, sepcheck};
use support::ask;

const ROOT: &str = "tests/cases";
const KNOWN_FAILURES: &str = "known-failures.txt";
/// Only some cases also run against binaries, because compiling their libraries takes seconds each.
const BINARY_FOLDERS: [&str; 4] = ["seed", "links", "reports", "declarations"];

datatest_stable::harness! {
    { test = from_source, root = ROOT, pattern = r"\.case$" },
    { test = from_binaries, root = ROOT, pattern = binary_cases() },
    { test = facts, root = ROOT, pattern = r"^facts/.*\.case$" },
    { test = bytecode, root = ROOT, pattern = r"^silent/.*\.case$" },
    // The harness wants a file for each test, and there may be no list at all.
    { test = lists_only_cases, root = ROOT, pattern = r"^README\.md$" },
}

fn from_source(path: &Utf8Path, text: String) -> Result<()> {
    let case = Case::parse(&text);
    judge(path, "", &disagreements(&case, &case.model())?)
}

fn from_binaries(path: &Utf8Path, text: String) -> Result<()> {
    let case = Case::parse(&text);
    let model = case.model_with_binaries();
    judge(path, " --binary", &disagreements(&case, &model)?)
}

fn facts(path: &Utf8Path, text: String) -> Result<()> {
    let case = Case::parse(&text);
    let project = case.write(&case.model());
    let output = sepcheck(project.path()).args(["facts", "--today", "--target", &case.targets[0]]).output()?;
    let disagreements: Vec<String> = ask(json!(["score-facts", text, String::from_utf8(output.stdout)?]));
    judge(path, " --facts", &disagreements)
}

/// The recorded rows of bytecode are those that today's comparison of class files gives.
fn bytecode(_: &Utf8Path, text: String) -> Result<()> {
    let fresh: Vec<String> = ask(json!(["verdict-with-fresh-bytecode", text, env!("CARGO_BIN_EXE_kmp-sepcheck")]));
    assert_eq!(Some(fresh), Case::parse(&text).verdict, "`tools/referee record --bytecode` rewrites them");
    Ok(())
}

fn lists_only_cases(_: &Utf8Path) -> Result<()> {
    for folder in fs::read_dir(ROOT)? {
        let folder = folder?.path();
        for entry in known_failures(folder.join(KNOWN_FAILURES)) {
            if !folder.join(entry.split(" --").next().unwrap_or(&entry)).is_file() {
                return Err(format!("there is no case {entry} in {}", folder.display()).into());
            }
        }
    }
    Ok(())
}

/// A pattern for the cases that have libraries, and in whose libraries the flag changes nothing.
fn binary_cases() -> String {
    let is_case = |path: &Path| path.extension().is_some_and(|extension| extension == "case");
    let entries = BINARY_FOLDERS.iter().flat_map(|folder| fs::read_dir(Path::new(ROOT).join(folder)).unwrap());
    let paths = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| is_case(path) && Case::parse(&fs::read_to_string(path).unwrap()).suits_binaries);
    format!("^({})$", paths.map(|path| case_name(&path)).join("|"))
}

fn case_name(path: &Path) -> String {
    path.strip_prefix(ROOT).unwrap().iter().map(|part| part.display()).join("/")
}

fn disagreements(case: &Case, model: &Value) -> Result<Vec<String>> {
    let project = case.write(model);
    let modules = case.switch.iter().map(|module| format!("--module={module}"));
    let output = sepcheck(project.path()).args(["--format", "json", "--all"]).args(modules).output()?;
    if !matches!(output.status.code(), Some(0 | 1 | 3)) {
        return Ok(vec![format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr))]);
    }
    let verdict = case.verdict.as_ref().ok_or("the case has no expected section")?;
    Ok(ask(json!(["score", project.path(), verdict, serde_json::from_slice::<Value>(&output.stdout)?])))
}

/// `run` is how a list of known failures tells this run of the case from its others.
fn judge(case: &Utf8Path, run: &str, disagreements: &[String]) -> Result<()> {
    let (list, name) = (case.with_file_name(KNOWN_FAILURES), format!("{}{run}", case.file_name().unwrap()));
    match (known_failures(&list).contains(&name), disagreements.is_empty()) {
        (false, false) => panic!("{name} disagrees with the compiler:\n  {}", disagreements.join("\n  ")),
        (true, true) => panic!("{name} now agrees with the compiler: remove it from {list}"),
        _ => Ok(()),
    }
}

/// A folder without a list has none.
fn known_failures(list: impl AsRef<Path>) -> Vec<String> {
    let text = fs::read_to_string(list).unwrap_or_default();
    let entries = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    entries.filter(|entry| !entry.is_empty()).map(String::from).collect()
}
