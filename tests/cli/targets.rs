//! `--target`.

use super::*;

const SOURCES: &str = r#"
module lib:
module app: lib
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

fun describe(value: Int) {}
-- app/commonMain/App.kt
fun text() = lib.describe("")
fun number() = lib.describe(1)
fun both() { lib.Printer() }
"#;

fn with_model(edit: impl FnOnce(&mut Value)) -> TempDir {
    let case = Case::parse(SOURCES);
    let mut model = case.model();
    edit(&mut model);
    case.write(&model)
}

fn report(project: &TempDir, args: &[&str]) -> Value {
    serde_json::from_str(&run(project, &[&["--format", "json"], args].concat()).stdout).unwrap()
}

fn findings(report: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {} {}", it["line"], it["targets"], it["fixable"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn only_the_named_target_is_checked_and_the_answer_says_so() {
    let project = with_model(|_| {});
    assert_eq!(findings(&report(&project, &[])).len(), 3);
    for (target, other, found) in
        [("jvm", "js", ["1 [jvm] false", "3 [jvm] false"]), ("js", "jvm", ["2 [js] false", "3 [js] false"])]
    {
        let report = report(&project, &["--target", target]);
        assert_eq!(
            (findings(&report), &report["summary"]["leftOutTargets"]),
            (found.map(String::from).into(), &json!([other]))
        );
    }
    assert_eq!(report(&project, &["--target", "js", "--target", "jvm"]), report(&project, &[]));

    fs::write(project.path().join("app/commonMain/App.kt"), "fun number() = lib.describe(1)").unwrap();
    let ready = run(&project, &["--target", "jvm"]);
    assert!(ready.status == 0 && ready.stdout.starts_with("Ready on the chosen targets"), "{ready:?}");
    assert!(
        ready.stdout.contains("left out: js")
            && run(&project, &["--target", "jvm", "--format", "concise"]).stdout.contains("Left out: js")
    );
    assert_cannot_run(run(&project, &["--target", "ios"]), "no module has the target `ios`; there are js, jvm");
    assert_cannot_run(run(&project, &["--target", "jvm", "--fix"]), "--fix");
}

#[test]
fn a_target_is_checked_with_what_it_needs_and_nothing_else() {
    let project = with_model(|model| {
        model["modules"][1]["sourceSets"][1]["target"] = "desktop".into();
        let of_js = model["modules"][1]["sourceSets"][2]["dependencies"].as_array_mut().unwrap();
        of_js.push(json!({ "path": "absent.klib" }));
    });
    let chosen = report(&project, &["--target", "desktop"]);
    assert_eq!(findings(&chosen), ["1 [desktop] false", "3 [desktop] false"]);
    assert_eq!(chosen["unchecked"], json!([]));
    assert!(
        report(&project, &["--target", "jvm"])["summary"]["modules"][1]["notAffected"]
            .as_str()
            .unwrap()
            .contains("--target")
    );

    fs::write(project.path().join("saved.json"), run(&project, &["model", "--target", "desktop"]).stdout).unwrap();
    let saved = report(&project, &["--model", "saved.json"]);
    assert_eq!((findings(&saved), &saved["summary"]["leftOutTargets"]), (findings(&chosen), &json!(["js"])));
    assert_cannot_run(run(&project, &["--model", "saved.json", "--target", "js"]), "was left out of the model");
}

#[test]
fn a_baseline_keeps_the_entries_of_the_other_targets() {
    let project = with_model(|model| {
        model["gaps"] = json!([{ "code": "plugin-version", "module": ":app", "target": "js", "reason": "it is old" }]);
    });
    let update = |args: &[&str]| {
        run(&project, &[&["--baseline", "known.json", "--update-baseline", "--accept-unchecked"], args].concat());
        fs::read_to_string(project.path().join("known.json")).unwrap()
    };
    assert_eq!(update(&[]), update(&["--target", "jvm"]));
    assert_eq!(report(&project, &["--baseline", "known.json", "--target", "jvm"])["advisories"], json!([]));
}
