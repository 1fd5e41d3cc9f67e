//! `verify` on a build that makes its work hard, and on projects that it cannot build.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::assert_cannot_run;
use crate::gradle_builds::{Build, finish, items, sepcheck, text};

fn outcomes(result: &Value) -> Vec<String> {
    let main = items(result, "compilations").iter().filter(|it| it["sourceSet"] == "jvmMain");
    main.map(|it| format!("{} {}", text(it, "module"), text(it, "outcome"))).collect()
}

/// The members that change, each with whether a finding explains it.
fn changes(result: &Value) -> Vec<(&str, bool)> {
    let changes = items(result, "changes").iter().filter(|it| it["kind"] != "incidental");
    changes.map(|it| (text(&it["member"], "name"), !items(it, "causes").is_empty())).collect()
}

#[test]
fn what_disagrees_or_cannot_be_built_is_no_pass() {
    let build = Build::unpack(&["defaults", "verify"], "verify");
    let result = build.untouched_by(|| build.verify(&["--target", "jvm"]));
    assert!(result["status"] == 1 && result["result"] == "disagrees", "{result:#}");
    assert_eq!(
        outcomes(&result),
        [
            ":broken fails-today",
            ":dependant blocked",
            ":failing fails",
            ":lib builds",
            ":switched builds",
            ":tricky builds"
        ]
    );
    assert_eq!(changes(&result), [("shifted", true), ("FLAG", false)]);
    assert_eq!(items(&result, "withheldTasks"), [":tricky:writeIntoSources"]);
    let verdicts = items(&result, "predictions").iter().map(|it| {
        let finding = &result["findings"][it["finding"].as_u64().unwrap() as usize];
        format!("{} {}", text(finding, "module"), text(it, "verdict"))
    });
    assert_eq!(verdicts.sorted().collect_vec(), [":failing real", ":switched real", ":tricky not-real"]);

    let page = build.run_verify(&["--reuse-builds", "--target", "jvm"]).stdout;
    for words in [
        "Real, and not predicted\n  - ",
        "Predicted, and not real\n  - tricky/src/commonMain/kotlin/LeftOut.kt:1",
        "Fails today, without the flag, with 1 error (broken/src/jvmMain/kotlin/Broken.kt:1 Unresolved reference",
        "Not built with the flag, because :failing:compileKotlinJvm fails: :dependant:compileKotlinJvm",
        "use what it wrote earlier: :tricky:writeIntoSources",
    ] {
        assert!(page.contains(words), "{words} is not in {page}");
    }
    assert_cannot_run(&build.run_verify(&["--reuse-builds", "--target", "jmv"]), &["jmv", "js, jvm"]);
    assert_cannot_run(&build.run_verify(&["--reuse-builds", "--module", "lbi"]), &["lbi", ":lib"]);

    // The flag stays off in the module that fails with it, so only what fails today is left.
    let part = build.verify(&["--target", "jvm", "--module", "dependant", "--module", "broken"]);
    assert!(part["status"] == 3 && outcomes(&part) == [":broken fails-today", ":dependant builds"], "{part:#}");
}

#[test]
fn a_written_model_is_not_enough() {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("kmp-project.json"), "{}").unwrap();
    assert_cannot_run(&finish(sepcheck(project.path()).arg("verify")), &["kmp-project.json", "no Gradle build"]);
}

#[test]
fn the_builds_cannot_take_the_folder_of_the_project() {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("settings.gradle"), "").unwrap();
    let run = finish(sepcheck(project.path()).args(["verify", "--gradle", "true", "--build-dir", "."]));
    assert_cannot_run(&run, &["must not hold the project"]);
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 1);
}
