//! When Gradle is started. A script that hands over a fixed export stands in for it, so that each input can be tried.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::gradle_builds::{Run, finish, items, sepcheck, text, write_script};

/// Holds `project`, a Gradle `home`, and the script's own files.
struct Fake(TempDir);

impl Fake {
    fn new(classpath: Value, is_worth_retrying: bool) -> Self {
        let fake = Self(tempfile::tempdir().unwrap());
        let project = |path: &str, folder: &str, root: &str| {
            json!({
                "path": path, "directory": fake.path(folder), "buildDirectory": fake.path(folder).join("build"),
                "rootDirectory": fake.path(root), "gradleHomes": [fake.path("home")], "included": root != "project",
            })
        };
        let mut app = project(":app", "project/app", "project");
        app["multiplatform"] = true.into();
        app["isWorthRetrying"] = is_worth_retrying.into();
        app["compilations"] =
            json!([{ "target": "js", "platformType": "js", "defaultSourceSet": "jsMain", "classpath": classpath }]);
        let projects = [project(":", "project", "project"), app, project(":logic", "project/logic", "project/logic")];
        for (index, project) in projects.iter().enumerate() {
            fake.append(&format!("export/{index}.json"), &project.to_string());
        }
        for script in ["settings.gradle", "app/build.gradle", "logic/build.gradle"] {
            fake.append(&format!("project/{script}"), "System.getenv('FLAVOUR')\n");
        }
        write_script(
            &fake.path("project/gradlew"),
            r#"until [ "$1" = --init-script ]; do shift; done
            echo >> ../runs; touch "${2%/*}/started"; cp ../export/* "${2%/*}""#,
        );
        fake
    }

    fn path(&self, inside: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join(inside)
    }

    fn append(&self, inside: &str, text: &str) {
        let path = self.path(inside);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + text).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = sepcheck(&self.path("project"));
        command.env("KMP_SEPCHECK_CACHE", self.path("cache")).arg("model").args(args);
        command
    }

    #[track_caller]
    fn starts_gradle(&self, command: &mut Command) -> bool {
        let runs = || fs::read_to_string(self.path("runs")).unwrap_or_default();
        let (before, run) = (runs(), finish(command));
        assert_eq!(run.status, 0, "{run:?}");
        runs() != before
    }

    #[track_caller]
    fn exports(&self) -> bool {
        self.starts_gradle(&mut self.command(&[]))
    }
}

#[test]
fn each_kind_of_input_ends_an_export() {
    let fake = Fake::new(json!({}), false);
    assert!(fake.exports());
    for input in [
        "project/settings.gradle",
        "project/app/build.gradle.kts",
        "project/scripts/applied.gradle",
        "project/gradle.properties",
        "project/local.properties",
        "project/app/gradle.properties",
        "project/app/gradle.lockfile",
        "project/app/libs/vendor.jar",
        "project/app/src/iosMain/New.kt",
        "project/catalogs/tools.toml",
        "project/gradle/verification-metadata.xml",
        "project/gradle/wrapper/gradle-wrapper.properties",
        "project/gradlew.bat",
        "project/buildSrc/src/main/kotlin/Versions.kt",
        "project/logic/src/main/kotlin/Convention.kt",
        "home/gradle.properties",
        "home/init.d/mirror.gradle",
    ] {
        fake.append(input, "// changed\n");
        assert!(fake.exports() && !fake.exports(), "after a change of {input}");
    }
    fs::remove_file(fake.path("project/app/gradle.properties")).unwrap();
    assert!(fake.exports());
}

#[test]
fn other_files_do_not() {
    let fake = Fake::new(json!({}), false);
    fake.append("project/app/src/commonMain/kotlin/App.kt", "");
    assert!(fake.exports());
    for other in [
        "project/app/src/commonMain/kotlin/App.kt",
        "project/app/src/commonMain/resources/messages.properties",
        "project/app/build/generated/build.properties",
        "project/.gradle/cache.properties",
        "project/kmp-sepcheck.toml",
        "project/README.md",
    ] {
        fake.append(other, "# changed\n");
        assert!(!fake.exports(), "after a change of {other}");
    }
}

#[test]
fn options_and_the_environment_are_inputs() {
    let fake = Fake::new(json!({}), false);
    assert!(fake.exports());
    for variable in ["FLAVOUR", "ORG_GRADLE_PROJECT_key", "KONAN_DATA_DIR", "ANDROID_HOME", "GRADLE_OPTS"] {
        assert!(fake.starts_gradle(fake.command(&[]).env(variable, "other")), "with {variable}");
        fake.exports();
    }
    assert!(!fake.starts_gradle(fake.command(&[]).env("UNREAD", "other")));
    for args in [&["--refresh"][..], &["--generate"], &["--gradle-arg", "-Pkey=value"]] {
        assert!(fake.starts_gradle(&mut fake.command(args)), "with {args:?}");
    }

    let with_script = || fake.starts_gradle(&mut fake.command(&["--gradle-arg", "-I../extra.gradle"]));
    fake.append("extra.gradle", "// first\n");
    assert!(with_script() && !with_script());
    fake.append("extra.gradle", "// second\n");
    assert!(with_script());
}

#[test]
fn a_deleted_artifact_ends_an_export() {
    let downloads = tempfile::tempdir().unwrap();
    let file = downloads.path().join("library.klib");
    fs::write(&file, "").unwrap();
    let fake = Fake::new(json!({ "artifacts": [{ "component": "library", "file": file }] }), false);
    assert!(fake.exports() && !fake.exports());
    fs::remove_file(file).unwrap();
    assert!(fake.exports());
}

#[test]
fn a_failure_is_kept_unless_it_may_pass() {
    for may_pass in [false, true] {
        let fake = Fake::new(json!({ "failures": ["Could not resolve a:b:1."] }), may_pass);
        assert!(fake.exports());
        assert_eq!(fake.exports(), may_pass);
    }
}

#[test]
fn a_saved_model_knows_when_it_is_stale() {
    let fake = Fake::new(json!({}), false);
    fake.append("model.json", &finish(&mut fake.command(&[])).stdout);
    let staleness = || {
        let model = Run::json(&finish(&mut fake.command(&["--model", "../model.json"])));
        let stale = items(&model, "gaps").iter().find(|gap| gap["code"] == "stale-model");
        stale.map(|gap| text(gap, "reason").rsplit(": ").next().unwrap().to_owned())
    };
    // Another checkout may differ in these ways.
    fake.append("project/local.properties", "sdk.dir=/sdk\n");
    fake.append("project/settings.gradle", "\r");
    fs::create_dir_all(fake.path("project/app/src/emptyMain")).unwrap();
    assert_eq!(staleness(), None);

    fake.append("project/app/build.gradle", "// changed\n");
    fake.append("project/app/gradle.properties", "");
    fs::remove_file(fake.path("project/logic/build.gradle")).unwrap();
    assert_eq!(
        staleness().unwrap(),
        "app/build.gradle has changed, app/gradle.properties is new, logic/build.gradle is gone"
    );
}

#[test]
fn gradle_does_not_outlive_a_killed_check() {
    let fake = Fake::new(json!({}), false);
    let script = "trap 'touch ../stopped; exit' TERM; touch ../running; for _ in $(seq 300); do sleep 0.1; done";
    write_script(&fake.path("project/gradlew"), script);
    let appears = |file: &str| {
        let start = Instant::now();
        while !fake.path(file).exists() && start.elapsed() < Duration::from_secs(20) {
            std::thread::sleep(Duration::from_millis(200));
        }
        fake.path(file).exists()
    };
    let mut check = fake.command(&[]).env("TMPDIR", fake.0.path()).stderr(Stdio::null()).spawn().unwrap();
    assert!(appears("running"));
    check.kill().and_then(|()| check.wait()).unwrap();
    assert!(appears("stopped"));
}
