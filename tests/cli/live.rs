//! `--watch`, and the language server through a real editor.

use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::*;

/// Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

struct Watch {
    process: Child,
    reports: Receiver<Value>,
}

impl Watch {
    fn start(project: &TempDir) -> Self {
        let mut command = sepcheck(project.path());
        let mut process =
            command.args(["--watch", "--format", "json"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (stdout, (sender, reports)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            serde_json::Deserializer::from_reader(stdout)
                .into_iter()
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        Self { process, reports }
    }

    /// Waits for a report with findings in these files, one for each. A change of several steps may give others first.
    #[track_caller]
    fn expect(&self, files: &[&str]) {
        self.wait_for(|report| report["findings"].as_array().unwrap().iter().map(|it| &it["path"]).eq(files));
    }

    #[track_caller]
    fn wait_for(&self, is_expected: impl Fn(&Value) -> bool) {
        while !is_expected(&self.reports.recv_timeout(PATIENCE).expect("another report")) {}
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn watching_follows_files_that_are_saved_made_renamed_and_removed() {
    let project = project(CLEAN);
    let (path, watch) = (|path: &str| project.path().join(path), Watch::start(&project));
    let shifting = |name: &str| format!("fun {name}() {{ lib.describe(\"\") }}");
    watch.expect(&[]);

    fs::write(path("app/commonMain/App.kt~"), shifting("start")).unwrap();
    fs::rename(path("app/commonMain/App.kt~"), path(APP)).unwrap();
    watch.expect(&[APP]);
    fs::create_dir_all(path("app/commonMain/new/deep")).unwrap();
    fs::write(path("app/commonMain/new/deep/New.kt"), shifting("added")).unwrap();
    watch.expect(&[APP, "app/commonMain/new/deep/New.kt"]);
    fs::rename(path("app/commonMain/new"), path("app/commonMain/old")).unwrap();
    watch.expect(&[APP, "app/commonMain/old/deep/New.kt"]);
    fs::remove_dir_all(path("app")).unwrap();
    watch.expect(&[]);
    fs::create_dir_all(path("app/commonMain")).unwrap();
    fs::write(path(APP), shifting("again")).unwrap();
    watch.expect(&[APP]);
    fs::write(path(APP), "").unwrap();
    watch.expect(&[]);
}

#[test]
fn watching_follows_the_model_and_the_configuration() {
    let project = project(WARNING);
    let (model_file, watch) = (project.path().join("kmp-project.json"), Watch::start(&project));
    let model = fs::read_to_string(&model_file).unwrap();
    watch.expect(&[APP]);

    fs::write(&model_file, model.replace("lib/jvmMain", "lib/nothing")).unwrap();
    watch.expect(&[]);
    fs::write(&model_file, "{").unwrap();
    fs::write(&model_file, model).unwrap();
    watch.expect(&[APP]);
    fs::write(project.path().join("kmp-sepcheck.toml"), "exclude = ['app/**']").unwrap();
    watch.expect(&[]);
}

#[cfg(unix)]
#[test]
fn watching_follows_links_and_folders_that_are_replaced() {
    let (project, outside) = (project(CLEAN), tempfile::tempdir().unwrap());
    let (path, watch) = (|path: &str| project.path().join(path), Watch::start(&project));
    let shifting = "fun linked() { lib.describe(\"\") }";
    watch.expect(&[]);

    fs::write(outside.path().join("Linked.kt"), shifting).unwrap();
    std::os::unix::fs::symlink(outside.path(), path("app/commonMain/folder")).unwrap();
    watch.expect(&["app/commonMain/folder/Linked.kt"]);
    fs::write(outside.path().join("Linked.kt"), "").unwrap();
    watch.expect(&[]);

    fs::rename(path("app"), path("old")).unwrap();
    fs::create_dir_all(path("app/commonMain")).unwrap();
    std::os::unix::fs::symlink(outside.path().join("Linked.kt"), path(APP)).unwrap();
    watch.wait_for(|report| report["summary"]["modules"][1]["lines"] == 0);
    fs::write(outside.path().join("Linked.kt"), shifting).unwrap();
    watch.expect(&[APP]);
}

#[test]
fn watching_outlives_a_library_that_is_rewritten_in_place() {
    let outside = tempfile::tempdir().unwrap();
    let (jar, bytes) = (outside.path().join("stdlib.jar"), fs::read(support::stdlib_jvm()).unwrap());
    fs::write(&jar, &bytes).unwrap();
    let project = project_with(WARNING, |sets| {
        sets[1]["dependencies"].as_array_mut().unwrap().insert(0, json!({ "path": jar }));
    });
    let watch = Watch::start(&project);
    watch.expect(&[APP]);
    // Windows refuses to replace a file that is mapped.
    if let Ok(maps) = fs::read_to_string(format!("/proc/{}/maps", watch.process.id())) {
        assert!(!maps.contains(".jar"), "{maps}");
    }

    fs::write(&jar, &bytes[..1000]).unwrap();
    fs::write(project.path().join("app/commonMain/More.kt"), "fun more() = Regex(\"a\").findAll(\"\")").unwrap();
    watch.wait_for(|report| report["unchecked"][0]["code"] == "unreadable-artifact");
    fs::write(&jar, &bytes).unwrap();
    watch.wait_for(|report| report["unchecked"] == json!([]) && report["findings"][0]["path"] == APP);
}

/// One that has `vim.lsp.config`.
fn neovim() -> Option<PathBuf> {
    let is_recent = |nvim: &PathBuf| {
        finish(Command::new(nvim).args(["--clean", "-es", "+if !has('nvim-0.11') | cquit | endif"])).status == 0
    };
    let fetched = || which::which("micromamba").map(|_| support::conda("nvim-0.12.2", "nvim=0.12.2").join("bin/nvim"));
    which::which("nvim").ok().filter(is_recent).or_else(|| fetched().ok())
}

/// The editor is set up as the manual says.
#[test]
fn neovim_shows_findings_in_unsaved_text_and_applies_a_fix() {
    let Some(nvim) = neovim() else {
        return support::skip("the PATH has neither Neovim 0.11 or later, nor micromamba to fetch it");
    };
    let project = project("    \"\u{1f600}\"; describe(\"\")");
    let manual = fs::read_to_string("docs/editors.md").unwrap();
    let setup = manual.split("```lua").nth(1).unwrap().split("```").next().unwrap();
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("setup.lua"), setup).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_kmp-sepcheck")).parent().unwrap();
    let mut nvim = Command::new(nvim);
    nvim.current_dir(project.path()).env_clear().env("HOME", home.path()).env("PATH", programs);
    nvim.args(["--clean", "-n", "-l", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/editor.lua")]);
    let session = finish(nvim.arg(home.path().join("setup.lua")).arg(APP));
    let seen: Value = serde_json::from_str(&session.stdout).unwrap_or_else(|_| panic!("{session:?}"));

    let at = |character| json!({ "line": 3, "character": character });
    assert_eq!(seen["shift"]["range"], json!({ "start": at(10), "end": at(18) }));
    let related = seen["shift"]["relatedInformation"].as_array().unwrap();
    let files = related.iter().map(|it| it["location"]["uri"].as_str().unwrap().rsplit('/').next().unwrap());
    assert!(files.eq(["LibJvm.kt", "Lib.kt"]), "{related:?}");
    let hover = "On jvm\n  today: fun describe(value: String): String, in :lib jvmMain\n  with the flag: fun describe(value: Any): Any, in :lib commonMain";
    assert!(
        seen["hover"]["value"].as_str().unwrap().replace("kotlin.", "").replace("lib.", "").starts_with(hover),
        "{}",
        seen["hover"]
    );
    let buffers = seen["buffers"].to_string();
    assert!(
        buffers.contains("expect class Printer()") && buffers.matches("actual class Printer").count() == 2,
        "{buffers}"
    );
}
