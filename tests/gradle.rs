//! Checks Gradle builds through real Gradle, and holds the results against what Gradle and the compiler really do.

#![cfg(unix)]

mod gradle_builds;
#[path = "gradle_builds/inputs.rs"]
mod inputs;
#[path = "gradle_builds/kept.rs"]
mod kept;
#[path = "gradle_builds/stand_in.rs"]
mod stand_in;
mod support;
#[path = "gradle_builds/verify.rs"]
mod verify;

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;

use gradle_builds::oracle::{self, name_in_model};
use gradle_builds::{Build, GRADLE_8, Run, finish, items, plugin, predicted_errors, real_errors, sepcheck, text};

#[track_caller]
fn assert_cannot_run(run: &Run, words: &[&str]) {
    assert!(run.status == 2 && run.stdout.is_empty(), "{run:?}");
    assert!(words.iter().all(|word| run.stderr.contains(word)), "{words:?} are not all in {run:?}");
}

#[test]
fn the_readme_shows_the_report_of_the_example() {
    let report = Build::copy("examples/shop", "readme").sepcheck(&[]).stdout;
    let shown = support::readme_output("warning[overload-shift]");
    assert!(report.contains(shown), "{shown} is not in {report}");
}

#[test]
fn the_example_changes_as_predicted() {
    let build = Build::copy("examples/shop", "predicted");
    let before = build.files();
    let run = build.sepcheck(&["--format", "json"]);
    assert_eq!(build.files(), before, "the check wrote to the project");
    assert_eq!(run.status, 1, "{run:?}");
    let report = run.json();
    assert!(items(&report, "unchecked").is_empty(), "{report:#}");

    let result = build.untouched_by(|| build.verify(&[]));
    assert!(result["status"] == 0 && result["result"] == "agrees", "{result:#}");
    assert_eq!(real_errors(&result), predicted_errors(&report));
    assert_eq!(real_errors(&result).len(), 2, "the example is meant to break on both targets");

    // No build reports the other two changes, but the class files show them.
    let changes = items(&result, "changes").iter().filter(|change| change["kind"] != "incidental").map(|change| {
        let finding = &result["findings"][change["causes"][0]["finding"].as_u64().unwrap() as usize];
        [&finding["code"], &change["member"]["name"], &change["after"][0]].map(|it| it.as_str().unwrap()).join(" ")
    });
    assert_eq!(
        changes.collect_vec(),
        [
            "overload-shift receipt invokestatic shop/library/LibraryKt.format(Ljava/lang/Object;)Ljava/lang/String;",
            "inference-change payment payment(Z)Ljava/lang/Object;"
        ]
    );

    let page = build.verify_again();
    let (_, shown) = include_str!("../docs/verify.md").split_once("```text\n").unwrap();
    assert!(page.starts_with(shown.split("```").next().unwrap()), "docs/verify.md does not show {page}");
}

#[test]
fn the_plugin_checks_the_example() {
    plugin::assert_the_example_is_checked("");
}

#[test]
fn the_plugin_checks_the_example_on_gradle_8() {
    plugin::assert_the_example_is_checked(GRADLE_8);
}

/// A folder stands in for the repository's host, with the release where that would have it.
#[test]
fn the_hook_runs_the_release_of_its_tag() {
    let build = Build::copy("examples/shop", "hook");
    let [origin, clone] = ["origin", "clone"].map(|name| build.root.with_file_name(name));
    let prepare = r#"mkdir -p "$1/tools" "$1/releases/download/v1"; cp "$3"/{host,fetch-release,pre-commit} "$1/tools"
        git init -q "$1"; cd "$1"; git add tools; git -c user.name=a -c user.email=a@example.org commit -qm a; git tag v1
        cp "$4"/SHA256SUMS "$4"/*.tar.gz releases/download/v1; git clone -q "file://$1" "$2""#;
    support::run(
        Command::new("bash")
            .args(["-ec", prepare, "-"])
            .args([&origin, &clone])
            .arg(plugin::TOOLS)
            .arg(&*plugin::PACKAGED),
    );
    let hook = || finish(Command::new(clone.join("tools/pre-commit")).env("PATH", "/usr/bin:/bin").arg("--version"));

    let sums = origin.join("releases/download/v1/SHA256SUMS");
    let right = fs::read_to_string(&sums).unwrap();
    fs::write(&sums, "0".repeat(64) + &right[64..]).unwrap();
    assert_cannot_run(&hook(), &["FAILED", "not on the PATH"]);
    fs::write(&sums, right).unwrap();
    assert_eq!(hook().stdout, format!("kmp-sepcheck {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_bundle_is_checked_on_a_bare_machine() {
    let build = Build::copy("examples/shop", "bundled");
    let findings = build.sepcheck(&["--format", "json"]).json()["findings"].take();
    assert_eq!(build.sepcheck(&["model", "--bundle", "build/bundle"]).status, 0);

    let machine = tempfile::tempdir().unwrap();
    let [home, checkout, bundle] = ["home", "checkout", "downloads/bundle"].map(|name| machine.path().join(name));
    fs::create_dir_all(bundle.parent().unwrap()).and_then(|()| fs::create_dir(&home)).unwrap();
    support::run(Command::new("mv").arg(build.root.join("build/bundle")).arg(&bundle));
    support::run(Command::new("mv").arg(&build.root).arg(&checkout));
    let model = bundle.join("kmp-project.json");
    assert!(!fs::read_to_string(&model).unwrap().contains("\"/"), "the bundle has an absolute path");

    let mut check = sepcheck(&checkout);
    let report = finish(check.env_clear().env("HOME", &home).args(["--format", "json", "--model"]).arg(model)).json();
    assert!(items(&report, "unchecked").is_empty(), "{report:#}");
    assert_eq!(report["findings"], findings);
}

#[test]
fn the_model_holds_what_the_compile_tasks_get() {
    let build = Build::copy("tests/gradle_builds/wiring", "wiring");
    let model = build.sepcheck(&["model"]).json();
    let modules = items(&model, "modules");
    // A generator runs unasked, unless it would edit the project.
    let [built, written] = ["hidden/build/generated/version/Version.kt", "hidden/src/stamps/Stamp.kt"];
    assert!(build.root.join(built).exists() && !build.root.join(written).exists());
    assert_one_target_is_checked_alone(&build, &model);
    assert!(build.root.join(written).exists());

    let compared = oracle::assert_same_lists(&build, &model, &["-PplatformLeftOut=native"]);
    for wanted in [(":app", "serverTest"), (":app", "webMain"), (":core", "wasmJsTest"), (":single", "commonTest")] {
        assert!(compared.contains(&(wanted.0.into(), wanted.1.into())), "Gradle printed nothing for {wanted:?}");
    }

    let module = |name: &str| modules.iter().find(|module| module["name"] == name);
    assert!(module(":unrelated").is_none());
    let not_affected = modules.iter().filter(|it| it.get("notAffected").is_some()).map(|it| text(it, "name"));
    assert_eq!(not_affected.collect_vec(), [":included", ":plain-java", ":plain-kotlin"]);
    let switched = modules.iter().filter(|it| it["separateCompilation"] == true).map(|it| text(it, "propertiesFile"));
    assert_eq!(switched.collect_vec(), [build.root.join("single-user/gradle.properties").to_str().unwrap()]);
    let app = module(":app").unwrap();
    assert_eq!(items(app, "plugins"), ["org.jetbrains.kotlinx.serialization"]);
    assert_eq!(
        items(app, "compilerArgs"),
        ["-Werror", "-opt-in=kotlin.ExperimentalStdlibApi", "-Xexpect-actual-classes"]
    );
    let common = items(app, "sourceSets").iter().find(|set| set["name"] == "commonMain").unwrap();
    assert_eq!(items(common, "compilerArgs"), ["-Xwarning-level=DEPRECATION:warning"]);
    let mut chains = app["broughtBy"].as_object().unwrap().iter();
    let (_, chain) = chains.find(|(file, _)| file.ends_with("kotlinx-coroutines-core-1.10.2-commonMain.klib")).unwrap();
    assert_eq!(chain.as_array().unwrap(), &[":core", "org.jetbrains.kotlinx:kotlinx-coroutines-core:1.10.2"]);
    assert!(items(module(":core").unwrap(), "sourceSets").iter().any(|set| set["target"] == "iosArm64"));
    let (generated, native): (Vec<_>, Vec<_>) =
        items(&model, "gaps").iter().partition(|it| it["code"] == "generated-root");
    assert_eq!(
        generated.iter().map(|gap| text(gap, "reason")).collect_vec(),
        [
            "hidden/src/stamps has not been generated: run `:hidden:stamp`, or pass --generate",
            "hidden/build/undeclared has not been generated: run `:hidden:undeclared`, or pass --generate"
        ]
    );
    let targets: BTreeSet<_> = native.iter().map(|gap| text(gap, "target")).collect();
    assert_eq!(targets, ["iosArm64", "linuxX64"].into());
    assert!(items(&model, "advisories").is_empty(), "{}", model["advisories"]);
}

/// The Native distribution cannot be had here, so needing it would show.
fn assert_one_target_is_checked_alone(build: &Build, whole: &Value) {
    let model = build.sepcheck(&["model", "--generate", "--target", "jvm"]).json();
    assert!(items(&model, "gaps").is_empty(), "{}", model["gaps"]);
    for (module, of_whole) in items(&model, "modules").iter().zip_eq(items(whole, "modules")) {
        for (set, of_whole) in items(module, "sourceSets").iter().zip_eq(items(of_whole, "sourceSets")) {
            assert_eq!(set["leftOut"] == true, set["target"].as_str().is_some_and(|target| target != "jvm"), "{set}");
            let is_shell = items(set, "roots").is_empty();
            for list in ["dependencies", "friends"] {
                assert_eq!(items(set, list), if is_shell { &[] } else { items(of_whole, list) }, "{}", set["name"]);
            }
            assert!(!is_shell || !["commonMain", "jvmMain"].contains(&text(set, "name")), "{set}");
        }
    }
}

#[test]
fn the_short_forms_give_what_gradle_gives() {
    let build = Build::copy("examples/shop", "short-forms");
    let exported = build.sepcheck(&["model"]).json();
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gradle_builds/shop-in-short-forms.json");
    let written = build.sepcheck(&["model", "--model", file]).json();
    assert!(items(&written, "gaps").is_empty(), "{}", written["gaps"]);

    // A `maven` entry comes without the libraries that it depends on.
    let transitive = ["annotations-", "atomicfu", "hamcrest", "junit", "kotlin-dom-api"];
    let names = |set: &Value, list: &str| -> BTreeSet<String> {
        let names = items(set, list).iter().map(name_in_model);
        names.filter(|name| !transitive.iter().any(|library| name.contains(library))).collect()
    };
    for module in items(&written, "modules") {
        let theirs = items(&exported, "modules").iter().find(|it| it["name"] == module["name"]).unwrap();
        for (set, list) in items(module, "sourceSets").iter().cartesian_product(["dependencies", "friends"]) {
            let theirs = items(theirs, "sourceSets").iter().find(|it| it["name"] == set["name"]).unwrap();
            assert_eq!(names(set, list), names(theirs, list), "{list} of {} {}", module["name"], set["name"]);
        }
    }
}

#[test]
fn a_single_target_module_changes_too() {
    let build = Build::copy("tests/gradle_builds/wiring", "single-target");
    let report = build.sepcheck(&["--project", "alone", "--format", "json"]).json();
    let resolved = fs::read_to_string(build.root.with_file_name("resolved")).unwrap();
    assert_eq!(
        resolved.lines().sorted().collect_vec(),
        [":alone:commonMainResolvableDependenciesMetadata", ":alone:jvmCompileClasspath"],
        "only what the check reads is resolved"
    );

    // The matrix holds this against the older plugin itself.
    let older = build.sepcheck(&["--project", "alone", "--format", "json", "--kotlin-version", "2.4.21"]).json();
    let is_bare = |report: &Value| items(report, "findings").iter().any(|it| text(it, "message").contains("KT-82288"));
    assert!(is_bare(&older) && !is_bare(&report), "{older:#}");

    let errors = real_errors(&build.verify(&["--project", "alone"]));
    assert!(!errors.is_empty(), "the flag no longer affects a single-target module");
    assert_eq!(predicted_errors(&report), errors);
}

/// Checks a build whose wrapper is this script.
fn check_with_wrapper(script: &str, mode: u32, args: &[&str]) -> Run {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("settings.gradle"), "").unwrap();
    gradle_builds::write_script(&project.path().join("gradlew"), script);
    fs::set_permissions(project.path().join("gradlew"), fs::Permissions::from_mode(mode)).unwrap();
    finish(sepcheck(project.path()).args(args))
}

#[test]
fn a_wrapper_that_cannot_start_names_the_option() {
    let offline = "echo 'Could not install the Gradle distribution' >&2; exit 1";
    assert_cannot_run(&check_with_wrapper(offline, 0o755, &[]), &["gradlew", "Could not install", "--gradle"]);
    assert_cannot_run(&check_with_wrapper("exit 0", 0o644, &[]), &["gradlew", "--gradle"]);
    // Success without an export must not read as a project without findings.
    assert_cannot_run(&check_with_wrapper("exit 0", 0o755, &["--fail-on", "never"]), &["gradlew", "--gradle"]);
}

#[test]
fn the_option_outranks_the_wrapper() {
    assert_cannot_run(&check_with_wrapper("exit 0", 0o755, &["--gradle", "absent/gradle"]), &["absent/gradle"]);
}

#[test]
fn arguments_reach_gradle() {
    let args = ["--gradle-arg", "--offline", "--gradle-arg", "-Pkey=two words"];
    assert_cannot_run(
        &check_with_wrapper("printf '[%s]' \"$@\"; exit 1", 0o755, &args),
        &["[--offline][-Pkey=two words]"],
    );
}

#[test]
fn without_any_gradle_it_cannot_run() {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("settings.gradle"), "").unwrap();
    assert_cannot_run(&finish(sepcheck(project.path()).env("PATH", project.path())), &["PATH", "--gradle"]);
}
