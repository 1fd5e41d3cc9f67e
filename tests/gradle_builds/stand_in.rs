//! How Gradle is asked. A script that hands over a fixed export stands in for it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::gradle_builds::{Run, finish, items, sepcheck, text, write_script};

/// It logs each request. Like the configuration cache, it does not run the init script for the same request again.
const GRADLE: &str = r#"for word; do case $word in -Dkmp-sepcheck.folder=*) folder=${word#*=};; esac; done
cmp -s "$folder/request.json" ../last || touch "$folder/results/started"
cp "$folder/request.json" ../last; cat ../last >> ../requests; cp ../export/* "$folder/results""#;

/// Holds `project` and the script's own files.
pub struct Fake(TempDir);

impl Fake {
    /// `compilation` has fields for the one compilation of `:app`.
    pub fn new(mut compilation: Value) -> Self {
        let fake = Self(tempfile::tempdir().unwrap());
        let project = |path: &str, folder: &str, root: &str| {
            json!({
                "path": path, "directory": fake.path(folder), "buildDirectory": fake.path(folder).join("build"),
                "rootDirectory": fake.path(root), "included": root != "project",
            })
        };
        for (field, value) in [("target", "js"), ("platformType", "js"), ("defaultSourceSet", "jsMain")] {
            compilation[field] = value.into();
        }
        let mut app = project(":app", "project/app", "project");
        (app["multiplatform"], app["compilations"]) = (true.into(), json!([compilation]));
        let projects = [project(":", "project", "project"), app, project(":logic", "project/logic", "project/logic")];
        for (index, project) in projects.iter().enumerate() {
            fake.append(&format!("export/{index}.json"), &project.to_string());
        }
        for script in ["settings.gradle", "app/build.gradle", "logic/build.gradle"] {
            fake.append(&format!("project/{script}"), "// A script\n");
        }
        write_script(&fake.path("project/gradlew"), GRADLE);
        fake
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join(inside)
    }

    pub fn append(&self, inside: &str, text: &str) {
        let path = self.path(inside);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + text).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = sepcheck(&self.path("project"));
        command.env("KMP_SEPCHECK_CACHE", self.path("cache")).args(args);
        command
    }

    /// For each run of Gradle that a check makes: `thorough`, `quick`, or `same` for the request of the run before.
    #[track_caller]
    fn requests(&self, args: &[&str]) -> Vec<&'static str> {
        let all = || {
            let log = fs::read_to_string(self.path("requests")).unwrap_or_default();
            serde_json::Deserializer::from_str(&log).into_iter::<Value>().map(Result::unwrap).collect_vec()
        };
        let (earlier, run) = (all().len(), finish(&mut self.command(args)));
        assert_ne!(run.status, 2, "{run:?}");
        let kinds = [Value::Null].into_iter().chain(all()).tuple_windows().map(|(before, request)| match () {
            () if request["isLean"] == false => "thorough",
            () if request == before => "same",
            () => "quick",
        });
        kinds.skip(earlier).collect()
    }
}

#[test]
fn the_request_stays_the_same_until_the_options_change() {
    let fake = Fake::new(json!({}));
    for args in [&[][..], &["--generate"], &["--target", "js"]] {
        assert_eq!([fake.requests(args), fake.requests(args)], [["quick"], ["same"]], "{args:?}");
    }
    let refresh = || fake.requests(&["--refresh"]);
    assert_eq!([refresh(), refresh(), fake.requests(&[])], [["quick"], ["quick"], ["same"]]);
    assert_eq!(fake.requests(&["model"]), ["thorough"]);
}

#[test]
fn a_deleted_download_ends_the_entry() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let fake = Fake::new(json!({ "classpath": {
        "components": { "a:b:1": { "module": "a:b", "project": false, "edges": [] } },
        "artifacts": [{ "component": "a:b:1", "file": file.path() }],
    } }));
    assert_eq!([fake.requests(&[]), fake.requests(&[])], [["quick"], ["same"]]);
    drop(file);
    assert_eq!(fake.requests(&[]), ["same", "quick"]);
}

#[test]
fn a_failure_is_not_kept_unless_the_library_lacks_the_target() {
    for (failure, second) in
        [("Could not resolve a:b:1.", "quick"), ("No matching variant of a:b:1 was found.", "same")]
    {
        let fake = Fake::new(json!({ "classpath": { "failures": [failure] } }));
        assert_eq!([fake.requests(&[]), fake.requests(&[])], [["quick"], [second]]);
    }
}

#[test]
fn a_lean_export_that_lacks_something_gives_way_to_a_thorough_one() {
    let fake = Fake::new(json!({ "depth": "GRAPH" }));
    assert_eq!(fake.requests(&[]), ["quick", "thorough"]);
    assert_eq!(fake.requests(&[]), ["thorough"]);
    assert_eq!(fake.requests(&["--refresh"]), ["quick", "thorough"]);
}

#[test]
fn a_saved_model_knows_when_it_is_stale() {
    let fake = Fake::new(json!({}));
    fake.append("model.json", &finish(&mut fake.command(&["model"])).stdout);
    let staleness = || {
        let model = Run::json(&finish(&mut fake.command(&["model", "--model", "../model.json"])));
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
    let fake = Fake::new(json!({}));
    let script = "trap 'touch ../stopped; exit' TERM; touch ../running; for _ in $(seq 300); do sleep 0.1; done";
    write_script(&fake.path("project/gradlew"), script);
    let appears = |file: &str| {
        let start = Instant::now();
        while !fake.path(file).exists() && start.elapsed() < Duration::from_secs(20) {
            std::thread::sleep(Duration::from_millis(200));
        }
        fake.path(file).exists()
    };
    let mut check = fake.command(&[]).stderr(Stdio::null()).spawn().unwrap();
    assert!(appears("running"));
    check.kill().and_then(|()| check.wait()).unwrap();
    assert!(appears("stopped"));
}
