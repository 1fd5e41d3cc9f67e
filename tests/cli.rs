//! Runs the program as its users do: exit statuses, formats and bad input.

#[path = "cli/adoption.rs"]
mod adoption;
mod casefile;
#[path = "cli/causes.rs"]
mod causes;
#[cfg(unix)]
#[path = "cli/format_1.rs"]
mod format_1;
// Windows allows none of the markup in a file's name.
#[cfg(unix)]
#[path = "cli/formats.rs"]
mod formats;
#[path = "cli/live.rs"]
mod live;
#[path = "cli/protocol.rs"]
mod protocol;
mod support;
#[path = "cli/targets.rs"]
mod targets;
#[path = "cli/trace.rs"]
mod trace;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use casefile::{Case, sepcheck};

/// The compiler confirms the changes: `Printer` is lost, `describe("")` shifts, and `label` changes its type.
const LIBRARY: &str = r#"
module lib:
module app: lib
-- lib/commonMain/Lib.kt
package lib

fun describe(value: Any): Any = "common"
-- lib/jvmMain/LibJvm.kt
package lib

class Printer

fun describe(value: String): String = "platform"
-- lib/jsMain/LibJs.kt
package lib

class Printer
-- app/commonMain/App.kt
import lib.*

fun start() {
"#;
const APP: &str = "app/commonMain/App.kt";
const CLEAN: &str = "    describe(1)";
const WARNING: &str = "    val label = describe(\"\")";
const ERROR: &str = "    val label = describe(\"\")\n    Printer()";

fn project(body: &str) -> TempDir {
    project_with(body, |_| {})
}

/// `edit` gets the source sets of `:app`: `commonMain`, `jvmMain` and `jsMain`.
fn project_with(body: &str, edit: impl FnOnce(&mut Vec<Value>)) -> TempDir {
    let case = Case::parse(&format!("{LIBRARY}{body}\n}}\n"));
    let mut model = case.model();
    edit(model["modules"][1]["sourceSets"].as_array_mut().unwrap());
    case.write(&model)
}

fn project_with_jar(body: &str) -> TempDir {
    project_with(body, |sets| sets[1]["dependencies"].as_array_mut().unwrap().push(json!({ "path": "extra.jar" })))
}

#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(!stderr.contains("panicked"), "{stderr}");
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

fn run(project: &TempDir, args: &[&str]) -> Run {
    finish(sepcheck(project.path()).args(args))
}

/// The report with the temporary folder's name taken out.
fn report(project: &TempDir, args: &[&str]) -> String {
    let Run { stdout, stderr, .. } = run(project, args);
    assert_eq!(stderr, "");
    stdout.replace(dunce::canonicalize(project.path()).unwrap().to_str().unwrap(), "PROJECT")
}

/// The first unchecked entry with this code, from a run that must end with status 3.
fn unchecked(project: &TempDir, code: &str) -> Value {
    let run = run(project, &["--format", "json"]);
    assert_eq!(run.status, 3, "{run:?}");
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let entry = report["unchecked"].as_array().unwrap().iter().find(|entry| entry["code"] == code);
    entry.unwrap_or_else(|| panic!("no {code} in {report:#}")).clone()
}

#[track_caller]
fn assert_cannot_run(run: Run, cause: &str) {
    assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains(cause), "{run:?}");
}

#[test]
fn the_status_follows_fail_on() {
    for (body, expected) in [(CLEAN, [0, 0, 0]), (WARNING, [1, 0, 0]), (ERROR, [1, 1, 0])] {
        let project = project(body);
        let statuses = ["warning", "error", "never"].map(|level| run(&project, &["--fail-on", level]).status);
        assert_eq!(statuses, expected, "{body}");
        assert_eq!(run(&project, &[]).status, expected[0], "{body}");
    }
}

#[test]
fn findings_outrank_unchecked_entries() {
    let project = project(WARNING);
    fs::write(project.path().join("app/commonMain/Broken.kt"), "fun broken(").unwrap();
    assert_eq!(["warning", "error", "never"].map(|level| run(&project, &["--fail-on", level]).status), [1, 3, 0]);
}

#[test]
fn terminal_format() {
    insta::assert_snapshot!(report(&project(ERROR), &[]));
}

#[test]
fn concise_format() {
    insta::assert_snapshot!(report(&project(ERROR), &["--format", "concise", "--all"]));
}

#[test]
fn json_format() {
    insta::assert_snapshot!(report(&project(ERROR), &["--format", "json"]));
}

#[test]
fn output_goes_to_a_file() {
    let project = project(WARNING);
    assert_eq!(run(&project, &["--output", "report.txt"]), Run { status: 1, stdout: "".into(), stderr: "".into() });
    assert_eq!(fs::read_to_string(project.path().join("report.txt")).unwrap(), run(&project, &[]).stdout);
    let both = run(&project, &["--report", "json=more/a=b.json"]);
    assert_eq!(both, run(&project, &[]));
    assert_eq!(
        fs::read_to_string(project.path().join("more/a=b.json")).unwrap(),
        run(&project, &["--format", "json"]).stdout
    );
    assert_cannot_run(run(&project, &["--report", "xml=report.xml"]), "`xml` is not");
    assert_cannot_run(run(&project, &["--output", "report.txt/report.txt"]), "report.txt/report.txt");
}

#[test]
fn colour_is_opt_in_on_a_pipe() {
    let project = project(WARNING);
    let is_coloured = |args: &[&str], variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        finish(sepcheck(project.path()).args(args).envs(variables)).stdout.contains('\u{1b}')
    };
    assert!(!is_coloured(&[], &[]));
    assert!(is_coloured(&[], &["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&[], &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!is_coloured(&["--color", "never"], &["CLICOLOR_FORCE"]));
    assert!(is_coloured(&["--color", "always"], &["NO_COLOR"]));
}

#[test]
fn a_closed_pipe_keeps_the_status() {
    let project = project(WARNING);
    for (args, status) in [(&[][..], 1), (&["model"], 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = finish(sepcheck(project.path()).args(args).stdout(writer));
        assert_eq!((run.status, run.stderr.as_str()), (status, ""));
    }
}

#[test]
fn a_missing_artifact_is_unchecked() {
    let entry = unchecked(&project_with_jar(CLEAN), "missing-artifact");
    assert!(entry["module"] == ":app" && entry.to_string().contains("extra.jar"), "{entry}");
}

#[test]
fn a_truncated_artifact_is_unchecked() {
    let project = project_with_jar(CLEAN);
    fs::write(project.path().join("extra.jar"), &fs::read(support::stdlib_jvm()).unwrap()[..10_000]).unwrap();
    let entry = unchecked(&project, "unreadable-artifact");
    assert!(entry.to_string().contains("extra.jar"), "{entry}");
    assert_cannot_run(run(&project, &["inspect", "extra.jar"]), "extra.jar");
}

#[test]
fn a_syntax_error_is_unchecked() {
    let project = project("    describe(1,,)");
    let entry = unchecked(&project, "syntax-error");
    assert_eq!((&entry["path"], &entry["line"]), (&json!(APP), &json!(4)));
    let facts = run(&project, &["facts", "--target", "jvm"]);
    assert!(facts.status == 3 && facts.stderr.contains("syntax-error"), "{facts:?}");
}

#[test]
fn a_target_without_a_standard_library_is_unchecked() {
    let leaf =
        json!({ "name": "linuxX64Main", "target": "linuxX64", "platform": "native", "dependsOn": ["commonMain"] });
    assert_eq!(unchecked(&project_with(CLEAN, |sets| sets.push(leaf)), "missing-artifact")["target"], "linuxX64");
}

#[test]
fn a_long_chain_of_calls_is_checked() {
    let project = project(&format!("    describe(\"\"){}", "\n.toString()".repeat(5_000)));
    let run = run(&project, &["--format", "concise"]);
    assert!(run.status == 1 && run.stdout.contains("overload-shift"), "{run:?}");
}

#[test]
fn without_a_project_it_cannot_run() {
    let folder = tempfile::tempdir().unwrap();
    assert_cannot_run(run(&folder, &[]), "no project");
    assert_cannot_run(run(&folder, &["--fail-on", "never", "--project", "absent"]), "absent");
    assert_cannot_run(run(&folder, &["--format", "pdf"]), "pdf");
    assert_cannot_run(run(&folder, &["inspect", "absent\u{1b}.jar"]), "absent\\u001b.jar");
    fs::write(folder.path().join("kmp-project.json"), "{ \"version\": 1,\n").unwrap();
    assert_cannot_run(run(&folder, &[]), "kmp-project.json:2");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let project = project(ERROR);
    let reports = || ["terminal", "json"].map(|format| run(&project, &["--all", "--format", format]));
    let clean = reports();
    for (path, bytes) in contents(project.path()) {
        fs::write(path, format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n"))).unwrap();
    }
    assert_eq!(reports(), clean);
    assert_eq!(clean[0].status, 1);
}

#[test]
fn a_check_writes_nothing_to_the_project() {
    let project = project(ERROR);
    let before = contents(project.path());
    assert_eq!(run(&project, &[]).status, 1);
    assert_eq!(contents(project.path()), before);
}

#[test]
fn a_printed_model_gives_the_same_findings() {
    let project = project(ERROR);
    fs::write(project.path().join("printed.json"), run(&project, &["model"]).stdout).unwrap();
    let json = |args: &[&str]| serde_json::from_str::<Value>(&report(&project, args)).unwrap();
    let (own, printed) = (json(&["--format", "json"]), json(&["--format", "json", "--model", "printed.json"]));
    assert_eq!(printed["findings"], own["findings"]);
    assert!(printed["summary"]["model"].as_str().unwrap().contains("printed.json"), "{printed:#}");
}

#[test]
fn facts_show_each_scheme() {
    let project = project(WARNING);
    let row = |parameter| format!("{APP}\t4\t17\tcall\twritten\tlib.describe\tlib describe(kotlin.{parameter})\n");
    assert!(report(&project, &["facts", "--target", "jvm"]).contains(&row("Any")));
    assert!(report(&project, &["facts", "--target", "jvm", "--today"]).contains(&row("String")));
    assert_cannot_run(run(&project, &["facts", "--target", "beos"]), "beos");
}

#[test]
fn inspect_prints_declarations() {
    let run = finish(sepcheck(Path::new(".")).arg("inspect").arg(support::kotlin_test_jvm()));
    assert!(run.status == 0 && run.stdout.contains("assertEquals("), "{run:?}");
}

#[test]
fn columns_sets_the_width() {
    let project = project(ERROR);
    let narrow = finish(sepcheck(project.path()).env("COLUMNS", "50")).stdout;
    let is_too_wide = |line: &&str| line.chars().count() > 50 && !line.contains('│');
    assert_eq!(narrow.lines().find(is_too_wide), None, "{narrow}");
    assert!(narrow.split_whitespace().eq(run(&project, &[]).stdout.split_whitespace()), "{narrow}");
}

#[test]
fn every_code_is_explained() {
    let explain = |args: &[&str]| finish(sepcheck(Path::new(".")).arg("explain").args(args));
    let codes = explain(&[]).stdout;
    for code in ["overload-shift", "fixed-error", "syntax-error", "generated-root", "stale-baseline"] {
        assert!(codes.lines().any(|line| line == code), "{code} is not in {codes}");
    }
    for code in codes.lines() {
        let run = explain(&[code]);
        let has_example = run.stdout.contains("```kotlin") || run.stdout.contains("\nExample: ");
        assert!(run.status == 0 && has_example && !run.stdout.contains("]("), "{run:?}");
    }
    let shift = explain(&["overload-shift"]).stdout;
    assert!(shift.contains("describe(\"\")") && !shift.contains("## "), "{shift}");
    assert!(explain(&["syntax-error"]).stdout.contains("What to do: "));
    assert_cannot_run(explain(&["overload"]), "overload-shift");
}

#[test]
#[cfg(unix)]
fn bash_completes_options() {
    let script = finish(sepcheck(Path::new(".")).args(["completions", "bash"])).stdout;
    let request = "COMP_WORDS=(kmp-sepcheck --upd); COMP_CWORD=1; $(complete -p kmp-sepcheck | grep -o '_kmp[^ ]*') \
        kmp-sepcheck --upd kmp-sepcheck; echo \"${COMPREPLY[@]}\"";
    assert_eq!(
        finish(Command::new("bash").args(["-c", &format!("{script}\n{request}")])).stdout,
        "--update-baseline\n"
    );
}

fn contents(root: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}
