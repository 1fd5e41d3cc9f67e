//! The baselines beside this file were written by the first release, with `--update-baseline --accept-unchecked`. They
//! must go on accepting all that they did, so never write them again.

use super::*;

fn source_set<'m>(model: &'m mut Value, module: &str, name: &str) -> &'m mut Value {
    let named = |list: &'m mut Value, name: &str| {
        list.as_array_mut().unwrap().iter_mut().find(|it| it["name"] == name).unwrap()
    };
    named(&mut named(&mut model["modules"], module)["sourceSets"], name)
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().unwrap().push(item);
}

fn faulty_project() -> TempDir {
    let case = Case::parse(include_str!("format_1/project.case"));
    let mut model = case.model();
    push(&mut source_set(&mut model, ":lacking", "jvmMain")["dependencies"], json!({ "path": "lacking/gone.jar" }));
    push(&mut source_set(&mut model, ":damaged", "jvmMain")["dependencies"], json!({ "path": "damaged/half.jar" }));
    source_set(&mut model, ":bare", "commonMain")["dependencies"] = json!([]);
    source_set(&mut model, ":droid", "jvmMain")["platform"] = json!("android");
    push(&mut model["modules"][4]["sourceSets"], json!({ "name": "orphanMain", "roots": ["sparse/orphanMain"] }));
    let gap = |code| json!({ "code": code, "module": ":sparse", "reason": "what Gradle said, in 2 words" });
    model["gaps"] = ["generated-root", "incomplete-export", "plugin-version", "stale-model"].map(gap).into();
    let project = case.write(&model);
    std::os::unix::fs::symlink("nowhere", project.path().join("sparse/commonMain/Link.kt")).unwrap();
    project
}

fn not_accepted(project: &TempDir, baseline: &str, args: &[&str]) -> Vec<Value> {
    let baseline = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/format_1").join(baseline);
    let args = [args, &["--format", "json", "--baseline", baseline.to_str().unwrap()]].concat();
    let report: Value = serde_json::from_str(&report(project, &args)).unwrap();
    let entries = ["findings", "unchecked", "advisories"].iter().flat_map(|list| report[list].as_array().unwrap());
    entries.filter(|entry| entry["accepted"] != true).cloned().collect()
}

/// Nothing is new, and no entry is stale.
#[track_caller]
fn assert_accepts_exactly(project: &TempDir, baseline: &str, args: &[&str]) {
    assert_eq!(not_accepted(project, baseline, args), Vec::<Value>::new());
}

#[test]
fn every_kind_of_finding_and_unchecked_entry_stays_accepted() {
    let project = faulty_project();
    // Notes have entries only where the configuration raises them.
    let config = "severity = { local-inference-change = 'warning', fixed-error = 'warning' }";
    fs::write(project.path().join("kmp-sepcheck.toml"), config).unwrap();
    assert_accepts_exactly(&project, "everything.json", &[]);
}

#[test]
fn an_entry_whose_sentence_has_changed_stays_accepted() {
    let case =
        Case::parse("module app:\n-- app/commonMain/App.kt\nfun app() {}\n-- app/commonTest/Test.kt\nfun test() {}");
    assert_accepts_exactly(&case.write(&case.model()), "old-compiler.json", &["--kotlin-version", "2.2.21"]);
}

#[test]
fn a_model_without_sources_stays_accepted() {
    let project = project(CLEAN);
    let entries = walkdir::WalkDir::new(project.path()).into_iter().map(|entry| entry.unwrap().into_path());
    entries.filter(|path| path.extension().is_some_and(|it| it == "kt")).for_each(|it| fs::remove_file(it).unwrap());
    assert_accepts_exactly(&project, "no-sources.json", &[]);
}

/// The advisory is newer than the baseline, and does not change the status.
#[test]
fn a_model_whose_roots_are_gone_stays_accepted() {
    let project = project(CLEAN);
    ["lib", "app"].iter().for_each(|module| fs::remove_dir_all(project.path().join(module)).unwrap());
    let new = not_accepted(&project, "no-sources.json", &[]);
    assert!(!new.is_empty() && new.iter().all(|entry| entry["code"] == "missing-root"), "{new:?}");
    let baseline = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/format_1/no-sources.json");
    assert_eq!(run(&project, &["--baseline", baseline]).status, 0);
}
