//! What a kept model makes of the inputs that an export has seen. A script stands in for Gradle.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::gradle_builds::{finish, items, text};
use crate::stand_in::Fake;
use crate::support;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Watch {
    process: Child,
    lines: Receiver<String>,
}

impl Watch {
    pub fn start(mut check: Command) -> Self {
        check.args(["--watch", "--format", "concise"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = check.spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { process, lines }
    }

    /// Returns the lines up to the one that has it.
    #[track_caller]
    pub fn wait_for(&self, mark: &str) -> String {
        let mut shown = String::new();
        while !shown.contains(mark) {
            shown += &self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no {mark:?} in {shown}"));
        }
        shown
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

pub fn git(folder: &Path, args: &[&str]) {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    support::run(git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(args));
}

pub fn commit(folder: &Path) {
    git(folder, &["init", "--quiet"]);
    git(folder, &["commit", "--quiet", "--allow-empty", "--message=Begin"]);
}

impl Fake {
    fn has_seen(&self, entry: Value) {
        self.append("export/inputs.jsonl", &entry.to_string());
    }

    fn has_run(&self, line: &str, is_of_task: bool) {
        self.has_seen(
            json!({ "command": { "line": line, "directory": self.path("project"), "isOfTask": is_of_task } }),
        );
    }

    fn save_model(&self, variables: &[(&str, &str)]) {
        let model = finish(self.command(&["model"]).envs(variables.iter().copied())).stdout;
        fs::write(self.path("model.json"), model).unwrap();
    }

    /// The reasons of `stale-model`, each from its last colon on.
    fn changes(&self, model: &str, variables: &[(&str, &str)]) -> Vec<String> {
        let mut command = self.command(&["model", "--model"]);
        let model = finish(command.arg(self.path(model)).envs(variables.iter().copied())).json();
        let stale = items(&model, "gaps").iter().filter(|gap| gap["code"] == "stale-model");
        stale.map(|gap| text(gap, "reason").rsplit(": ").next().unwrap().to_owned()).collect()
    }

    fn exports(&self) -> usize {
        fs::read_to_string(self.path("requests")).unwrap().matches("isLean").count()
    }
}

#[test]
fn a_saved_model_follows_the_history_that_the_build_asks_for() {
    let fake = Fake::new(json!({}));
    commit(&fake.path("project"));
    fake.has_run("git describe --tags", false);
    fake.save_model(&[]);
    git(&fake.path("project"), &["pack-refs", "--all"]);
    assert!(fake.changes("model.json", &[]).is_empty());
    for change in [&["tag", "v1"][..], &["commit", "--allow-empty", "--message=More"], &["checkout", "-b", "other"]] {
        git(&fake.path("project"), change);
        assert_eq!(fake.changes("model.json", &[]), [".git has changed"], "{change:?}");
        fake.save_model(&[]);
    }
}

#[test]
fn a_linked_work_tree_has_its_own_history_even_if_a_plugin_reads_it_without_git() {
    let fake = Fake::new(json!({}));
    fake.append("main/README", "");
    commit(&fake.path("main"));
    git(&fake.path("main"), &["worktree", "add", "--detach", "../linked"]);
    fake.has_seen(json!({ "read": fake.path("linked/.git") }));
    fake.save_model(&[]);
    commit(&fake.path("linked"));
    assert_eq!(fake.changes("model.json", &[]), ["../linked/.git has changed"]);
}

#[test]
fn a_command_that_cannot_be_followed_is_named_without_its_arguments() {
    let fake = Fake::new(json!({}));
    fake.append("My Tools/fetch", "");
    let fetch = format!("{} --token=secret", fake.path("My Tools/fetch").display());
    for line in [&fetch, "git describe --dirty", "git rev-parse HEAD", "/jdk/bin/java -cp . JavaProbe"] {
        fake.has_run(line, false);
    }
    fake.has_run("protoc --kotlin_out=build", true);
    let model = finish(&mut fake.command(&["model"])).json();
    let named = items(&model, "gaps").iter().filter(|gap| gap["code"] == "stale-model");
    let named = named.map(|gap| text(gap, "reason").split('`').nth(1).unwrap()).collect_vec();
    assert_eq!(named, ["fetch", "git describe"]);
}

#[test]
fn a_saved_model_follows_the_variables_that_the_build_reads_and_keeps_no_secret() {
    let fake = Fake::new(json!({}));
    ["FLAVOUR", "FEATURE_*", "SIGNING_KEY", "JAVA_HOME"]
        .iter()
        .for_each(|name| fake.has_seen(json!({ "variable": name })));
    let exported = [("FLAVOUR", "free"), ("SIGNING_KEY", "one"), ("JAVA_HOME", "/one")];
    fake.save_model(&exported);
    for (variable, change) in [
        (("FLAVOUR", "paid"), Some("$FLAVOUR has changed")),
        (("FEATURE_CHAT", "on"), Some("$FEATURE_CHAT is new")),
        (("ORG_GRADLE_PROJECT_web", "true"), Some("$ORG_GRADLE_PROJECT_web is new")),
        (("SIGNING_KEY", "two"), None),
        (("JAVA_HOME", "/two"), None),
        (("UNREAD", "set"), None),
    ] {
        assert_eq!(fake.changes("model.json", &[&exported[..], &[variable]].concat()), change.as_slice());
    }
    assert_eq!(fake.changes("model.json", &[]), ["$FLAVOUR is gone, $SIGNING_KEY is gone"]);
}

#[test]
fn only_a_bundle_leaves_the_files_of_its_machine_behind() {
    let fake = Fake::new(json!({}));
    commit(&fake.path(""));
    let files = ["project/local.properties", "versions.toml"];
    files.iter().for_each(|file| fake.has_seen(json!({ "read": fake.path(file) })));
    fake.save_model(&[]);
    assert_eq!(finish(&mut fake.command(&["model", "--bundle", "../bundle"])).status, 0);
    files.iter().for_each(|file| fake.append(file, "mark = 1"));
    assert_eq!(fake.changes("model.json", &[]), ["../versions.toml is new, local.properties is new"]);
    assert_eq!(fake.changes("bundle/kmp-project.json", &[]), ["../versions.toml is new"]);
}

#[test]
fn watching_a_saved_model_notices_that_it_becomes_stale() {
    let fake = Fake::new(json!({}));
    fake.has_seen(json!({ "read": fake.path("project/.env") }));
    fake.save_model(&[]);
    let watch = Watch::start(fake.command(&["--model", "../model.json"]));
    watch.wait_for("Model:");
    fake.append("project/.env", "WEB=true");
    watch.wait_for(".env is new");
}

#[test]
fn a_build_that_rewrites_its_own_input_is_not_exported_for_ever() {
    for is_seen in [true, false] {
        let fake = Fake::new(json!({}));
        fake.append("project/gradlew", "\nsleep 0.05; echo '#' >> count.properties");
        if is_seen {
            fake.has_seen(json!({ "written": fake.path("project/count.properties") }));
        }
        let watch = Watch::start(fake.command(&[]));
        let is_named = watch.wait_for("Model:").contains("count.properties changes whenever Gradle runs");
        assert_eq!((fake.exports(), is_named), if is_seen { (1, false) } else { (3, true) });

        fake.has_run("marker", false);
        fake.append("project/count.properties", "edited=true\n");
        watch.wait_for("`marker`");
    }
}
