//! The baseline and the configuration file.

use super::*;

const BASELINE: &str = "baseline.json";
const CONFIG: &str = "kmp-sepcheck.toml";
const CHECK: &[&str] = &["--baseline", BASELINE];
const UPDATE: &[&str] = &["--baseline", BASELINE, "--update-baseline"];
const BROKEN: &str = "app/commonMain/Broken.kt";

fn write(project: &TempDir, path: &str, text: &str) {
    fs::write(project.path().join(path), text).unwrap();
}

fn read(project: &TempDir, path: &str) -> String {
    fs::read_to_string(project.path().join(path)).unwrap()
}

fn edit(project: &TempDir, path: &str, old: &str, new: &str) {
    let text = read(project, path);
    assert!(text.contains(old), "{text}");
    write(project, path, &text.replacen(old, new, 1));
}

#[track_caller]
fn assert_reports(run: Run, status: i32, texts: &[&str]) {
    assert!(run.status == status && texts.iter().all(|text| run.stdout.contains(text)), "{run:#?}");
}

#[test]
fn a_baseline_follows_a_migration() {
    let project = project(ERROR);
    assert_cannot_run(run(&project, CHECK), "--update-baseline");
    let update = run(&project, UPDATE);
    assert_eq!(
        (update.status, update.stderr.as_str()),
        (0, "baseline.json now accepts 2 findings and 0 unchecked items.\n")
    );

    edit(&project, APP, "fun start", "\n\nfun other() {}\n\nfun start");
    assert_reports(run(&project, CHECK), 0, &["Blocked", "\nAccepted\n", "Accepted: 2 findings"]);

    edit(&project, APP, "    Printer()", "    describe(\"again\")");
    assert_reports(run(&project, CHECK), 1, &["Found 2 warnings", "stale-baseline", "unresolved-reference in `start`"]);

    assert_eq!(run(&project, UPDATE).status, 0);
    assert!(!run(&project, CHECK).stdout.contains("stale") && !read(&project, BASELINE).contains("unresolved"));
}

#[test]
fn the_formats_mark_accepted_findings_or_leave_them_out() {
    let project = project(WARNING);
    run(&project, UPDATE);
    let output = |format| run(&project, &["--baseline", BASELINE, "--format", format]).stdout;
    let json = |format| serde_json::from_str::<Value>(&output(format)).unwrap();
    assert_eq!(json("json")["findings"][0]["accepted"], true);
    assert_eq!(json("sarif")["runs"][0]["results"], json!([]));
    run(&project, &["--baseline", BASELINE, "--format", "sarif", "--all", "--output", "new/folder/all.sarif"]);
    let all: Value = serde_json::from_str(&read(&project, "new/folder/all.sarif")).unwrap();
    let warning = all["runs"][0]["results"].as_array().unwrap().iter().find(|it| it["level"] == "warning").unwrap();
    assert_eq!(warning["suppressions"], json!([{ "kind": "external" }]));
    assert!(output("concise").lines().next().unwrap().ends_with("(accepted)"));
    assert!(output("html").contains("<article class=\"accepted "));
    assert!(!output("github").contains(APP) && !output("checkstyle").contains(APP));
}

#[test]
fn an_update_keeps_what_a_syntax_error_hides() {
    let project = project(WARNING);
    run(&project, UPDATE);
    let before = read(&project, BASELINE);
    edit(&project, APP, "fun start()", "fun start(,");
    let update = run(&project, UPDATE);
    assert!(update.status == 3 && !update.stdout.contains("stale"), "{update:?}");
    assert_eq!(read(&project, BASELINE), before);
}

#[test]
fn unchecked_entries_are_accepted_only_when_asked() {
    let project = project(CLEAN);
    write(&project, BROKEN, "fun broken(");
    assert_eq!(run(&project, UPDATE).status, 3);
    assert_reports(run(&project, &[UPDATE, &["--accept-unchecked"]].concat()), 0, &["Broken.kt:1", "(accepted)"]);
    write(&project, "app/commonMain/Other.kt", "fun other(");
    assert_reports(run(&project, UPDATE), 3, &["Accepted: 1 unchecked item", "incomplete: 1 item"]);
}

#[test]
fn an_accepted_syntax_error_hides_no_new_finding() {
    let project = project(CLEAN);
    write(&project, BROKEN, "// It describes no Printers.\nfun broken( {");
    run(&project, &[UPDATE, &["--accept-unchecked"]].concat());
    edit(&project, APP, CLEAN, ERROR);
    assert_reports(run(&project, CHECK), 1, &["Found 1 error, 1 warning"]);
}

#[test]
fn a_suppressed_error_still_blocks() {
    let project = project("    @Suppress(\"unresolved-reference\") Printer()");
    assert_reports(run(&project, &[]), 0, &["Blocked", "Accepted: 1 finding"]);
}

#[cfg(unix)]
#[test]
fn an_update_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = project(WARNING);
    let real = project.path().join("real.json");
    write(&project, "real.json", "{ \"version\": 1 }");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
    symlink(&real, project.path().join(BASELINE)).unwrap();
    let files = contents(project.path()).len();
    assert_eq!(run(&project, UPDATE).status, 0);
    assert!(read(&project, "real.json").contains("overload-shift"));
    assert_eq!((real.metadata().unwrap().permissions().mode() & 0o777, contents(project.path()).len()), (0o664, files));
}

#[test]
fn the_configuration_sets_the_status() {
    let project = project(WARNING);
    write(&project, CONFIG, "[severity]\noverload-shift = \"error\"\n");
    assert_reports(run(&project, &["--fail-on", "error"]), 1, &["error[overload-shift]", "No compile errors"]);

    write(&project, "other.toml", "exclude = [\"app/commonMain\"]\n");
    assert_reports(run(&project, &["--config", "other.toml"]), 0, &["Excluded: 2 items"]);

    write(&project, BROKEN, "fun broken(");
    write(&project, CONFIG, "[[accept-unchecked]]\ncode = \"syntax-error\"\npath = \"**/Broken.kt\"\n");
    assert_reports(run(&project, &["--fail-on", "error"]), 0, &["unchecked[syntax-error]", "(accepted)"]);
}

#[test]
fn an_accepted_cause_covers_its_new_uses_and_nothing_else() {
    let project = project(WARNING);
    let cause = "overload-shift lib describe(kotlin.String) -> lib describe(kotlin.Any)";
    assert_reports(run(&project, &[]), 1, &[cause]);
    write(&project, CONFIG, &format!("[[accept]]\ncause = '{cause}'\nreason = 'Either text will do.'\n"));
    write(&project, "app/commonMain/More.kt", "fun more() { lib.describe(\"again\") }");
    assert_reports(run(&project, &[]), 0, &["2 × overload-shift", "(Either text will do.)"]);

    write(&project, "app/commonMain/More.kt", "fun more() { lib.Printer() }");
    assert_reports(run(&project, &[]), 1, &["Found 1 error.", "Accepted: 1 finding"]);
    write(&project, CONFIG, &format!("{}module = ':lib'\n", read(&project, CONFIG)));
    assert_reports(run(&project, &[]), 1, &["Found 1 error, 1 warning", "stale-acceptance"]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_neither_file() {
    let project = project(ERROR);
    write(&project, CONFIG, "version = 1\n[severity]\noverload-shift = \"note\"\n");
    run(&project, UPDATE);
    let clean = run(&project, CHECK);
    for path in [CONFIG, BASELINE] {
        write(&project, path, &format!("\u{feff}{}", read(&project, path).replace('\n', "\r\n")));
    }
    assert_eq!(run(&project, CHECK), clean);
    assert_reports(clean, 0, &["Accepted: 1 finding."]);
}

#[test]
fn a_broken_file_is_named_with_its_cause_and_left_alone() {
    for (file, text, cause) in [
        (CONFIG, "excludes = []", "unknown field `excludes`"),
        (CONFIG, "[severity]\noverload = \"note\"", "unknown variant `overload`"),
        (CONFIG, "[severity]\nlink-shift = \"fatal\"", "line 2"),
        (CONFIG, "[[accept-unchecked]]\ntarget = \"js\"", "missing field `code`"),
        (CONFIG, "[[accept-unchecked]]\ncode = \"a\"\nfile = \"b\"", "unknown field `file`"),
        (CONFIG, "[[accept]]\ncause = \"a\"", "missing field `reason`"),
        (CONFIG, "[[accept]]\ncause = \"a\"\nreason = \" \"", "the reason must say something"),
        (CONFIG, "exclude = [\"a[\"]", "`a[`"),
        (CONFIG, "exclude = ['app\\src']", "must use `/`"),
        (CONFIG, "version = 2\nlater = true", "version 2"),
        (BASELINE, "", "line 1"),
        (BASELINE, "{\n<<<<<<< HEAD\n", "line 2"),
        (BASELINE, "{}", "missing field `version`"),
        (BASELINE, "{ \"later\": 1, \"version\": 2 }", "version 2"),
    ] {
        // The folder has no project, so both files must be read before the model is.
        let folder = tempfile::tempdir().unwrap();
        write(&folder, file, text);
        let run = run(&folder, UPDATE);
        assert!(run.stderr.contains(file), "{run:?}");
        assert_cannot_run(run, cause);
        assert_eq!(read(&folder, file), text);
    }
}
