//! The score of the case tests, on made-up verdicts and reports: it must not let a failing build pass.

use serde_json::{Value, json};

use super::project;
use super::support::ask;

const PROJECT: &str = "module lib:\nmodule app: lib\n-- lib/commonMain/Lib.kt\n-- app/commonMain/App.kt\n";
const NO_PLACE: [&str; 1] = ["-:0:0 new-error [jvm] [AMBIGUOUS_ACTUALS] Several."];
const FAILED_METADATA: [&str; 3] = [
    "-:0:0 new-error [jvm] it needs :lib commonMain: lib/commonMain/Lib.kt:7 [NAME] Wrong.",
    "lib/commonMain/Lib.kt:7:8 new-error [metadata] [NAME] Wrong.",
    "# :app jvmMain was not judged, because :lib commonMain: lib/commonMain/Lib.kt:7 [NAME] Wrong.",
];

fn finding(line: u32, code: &str, severity: &str, target: &str) -> Value {
    let path = "lib/commonMain/Lib.kt";
    json!({ "path": path, "module": ":lib", "line": line, "code": code, "severity": severity, "targets": [target] })
}

fn score(verdict: &[&str], findings: &[Value]) -> Vec<String> {
    let project = project(PROJECT);
    ask(json!(["score", project.path(), verdict, { "findings": findings, "unchecked": [] }]))
}

#[test]
fn an_error_without_a_place_takes_an_error_on_its_target() {
    let missed = "missed -:0 new-error [jvm]";
    assert_eq!(score(&NO_PLACE, &[]), [missed]);
    assert_eq!(score(&NO_PLACE, &[finding(3, "overload-shift", "warning", "jvm")])[0], missed);
    assert_eq!(
        score(&NO_PLACE, &[finding(3, "new-error", "error", "js")]),
        [missed, "false lib/commonMain/Lib.kt:3 new-error [js]"]
    );
    assert_eq!(score(&NO_PLACE, &[finding(3, "compiler-defect", "error", "jvm")]), [""; 0]);
}

#[test]
fn a_failed_metadata_compilation_takes_its_own_errors() {
    assert_eq!(score(&FAILED_METADATA, &[finding(7, "new-error", "error", "metadata")]), [""; 0]);
    assert_eq!(
        score(&FAILED_METADATA, &[finding(9, "new-error", "error", "metadata")]),
        ["missed lib/commonMain/Lib.kt:7 new-error [metadata]", "false lib/commonMain/Lib.kt:9 new-error [metadata]"]
    );
}

#[test]
fn a_pairing_is_not_judged_behind_an_error_of_its_compilation() {
    let mut pairing = finding(3, "new-error", "error", "jvm");
    pairing["diagnostic"] = "AMBIGUOUS_ACTUALS".into();
    let is_false = |row| score(&[row], &[pairing.clone()]).iter().any(|line| line.starts_with("false"));
    assert!(!is_false("lib/commonMain/Lib.kt:7:8 new-error [jvm] [NAME] Wrong."));
    assert!(is_false("lib/commonMain/Lib.kt:7:8 new-error [js] [NAME] Wrong."));
    assert!(is_false("app/commonMain/App.kt:7:8 new-error [jvm] [NAME] Wrong."));
}

#[test]
fn changed_code_takes_a_telling_finding_in_its_lines() {
    let changed = ["lib/commonMain/Lib.kt:3:5 changed-code [jvm] code of size()I: iconst_1 -> iconst_2"];
    let missed = "missed lib/commonMain/Lib.kt:3 changed-code [jvm]";
    assert_eq!(score(&changed, &[finding(4, "some-shift", "warning", "jvm")]), [""; 0]);
    assert_eq!(score(&changed, &[finding(5, "overload-shift", "note", "jvm")]), [""; 0]);
    let beside = [changed[0], "lib/commonMain/Lib.kt:4:8 overload-shift [jvm] a() -> b()"];
    assert_eq!(score(&beside, &[finding(4, "overload-shift", "warning", "jvm")]), [missed]);
    assert_eq!(score(&changed, &[finding(4, "local-inference-change", "note", "jvm")]), [missed]);
    assert_eq!(
        score(&changed, &[finding(2, "some-shift", "warning", "jvm")]),
        [missed, "false lib/commonMain/Lib.kt:2 some-shift [jvm]"]
    );
    assert_eq!(
        score(&changed, &[finding(4, "new-error", "error", "jvm")]),
        ["false lib/commonMain/Lib.kt:4 new-error [jvm]"]
    );
}

#[test]
fn a_silent_change_is_judged_only_by_bytecode() {
    let is_false = |verdict: &[&str], target| {
        score(verdict, &[finding(3, "some-shift", "warning", target)]).iter().any(|line| line.starts_with("false"))
    };
    assert!(is_false(&[], "jvm"));
    assert!(!is_false(&[], "js"));
    assert!(!is_false(&["lib/commonMain/Lib.kt:2:3 following-code [jvm] code of size: iconst_1 -> iconst_2"], "jvm"));
    assert!(!is_false(&["lib/commonMain/Lib.kt:7:8 new-error [jvm] [NAME] Wrong."], "jvm"));
    assert!(is_false(&["app/commonMain/App.kt:7:8 new-error [jvm] [NAME] Wrong."], "jvm"));
    assert!(!is_false(&["lib/commonMain/Lib.kt:3:8 overload-shift [jvm] a() -> b()"], "jvm"));
}
