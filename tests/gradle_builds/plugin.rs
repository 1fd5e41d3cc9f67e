//! The Gradle plugin, as `tools/package` publishes it.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{Build, Run, finish};
use crate::support;

pub const TOOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tools");

/// With the program under test. Packaging runs Gradle, so a test must have its turn before it asks.
pub static PACKAGED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packaged");
    fs::remove_dir_all(&folder).ok();
    let mut package = Command::new(format!("{TOOLS}/package"));
    support::run(package.arg(&folder).args(["--host-only", "--program", env!("CARGO_BIN_EXE_kmp-sepcheck")]));
    folder
});

impl Build {
    /// Adds what the manual says to add. The scripts' names end in `suffix`.
    pub fn with_plugin(self, suffix: &str) -> Self {
        let repository = format!("repositories {{ maven {{ url = uri(\"{}/maven\") }}; ", PACKAGED.display());
        let plugin = format!("plugins {{\n    id(\"kmp-sepcheck\") version \"{}\"", env!("CARGO_PKG_VERSION"));
        self.replace(&format!("settings{suffix}"), "repositories { ", &repository);
        self.replace(&format!("build{suffix}"), "plugins {", &plugin);
        self
    }

    fn replace(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert!(text.contains(old), "{text}");
        fs::write(self.root.join(path), text.replacen(old, new, 1)).unwrap();
    }
}

#[track_caller]
fn assert_says(run: &Run, status: i32, words: &[&str]) {
    let output = format!("{}{}", run.stdout, run.stderr);
    assert!(run.status == status && words.iter().all(|word| output.contains(word)), "{words:?}: {output}");
}

/// This process's PATH, without Rust and kmp-sepcheck. A folder that has them gives way to `links` to its other programs.
fn path_of_a_kotlin_team(links: &Path) -> OsString {
    let is_ours = |name: &str| ["cargo", "rust", "kmp-sepcheck"].iter().any(|start| name.starts_with(start));
    let names = |folder: &Path| {
        Vec::from_iter(
            fs::read_dir(folder).into_iter().flatten().filter_map(|it| it.ok()?.file_name().into_string().ok()),
        )
    };
    fs::create_dir_all(links).unwrap();
    let path = env::var_os("PATH").unwrap();
    let folders = env::split_paths(&path).map(|folder| {
        let (ours, others): (Vec<_>, Vec<_>) = names(&folder).into_iter().partition(|name| is_ours(name));
        if ours.is_empty() {
            return folder;
        }
        for name in others.iter().filter(|name| !links.join(name).is_symlink()) {
            symlink(folder.join(name), links.join(name)).unwrap();
        }
        links.to_owned()
    });
    env::join_paths(folders).unwrap()
}

/// The example has the configuration cache on.
pub fn assert_the_example_is_checked(gradle_version: &'static str) {
    let build = Build::copy("examples/shop", "plugin").on_gradle(gradle_version).with_plugin(".gradle.kts");
    if !build.gradle(&["--version"]).stdout.contains(&format!("Gradle {gradle_version}")) {
        return support::skip(&format!("Gradle {gradle_version} takes micromamba, and KMP_SEPCHECK_GRADLE unset"));
    }
    let path = path_of_a_kotlin_team(&build.root.with_file_name("programs"));
    assert!(["cargo", "rustc", "kmp-sepcheck"].iter().all(|name| which::which_in(name, Some(&path), "/").is_err()));
    let gradle = |tasks: &[&str]| finish(build.gradle_command(tasks).env("PATH", &path));
    let check = || gradle(&["sepcheck"]);
    let findings = ["error[unresolved-reference]", "warning[overload-shift]", "warning[inference-change]"];
    assert_says(&check(), 1, &[&findings[..], &["kmp-sepcheck has findings", "entry stored"]].concat());
    for report in ["sepcheck.html", "sepcheck.sarif"] {
        assert!(
            fs::read_to_string(build.root.join("build/reports/sepcheck").join(report))
                .unwrap()
                .contains("overload-shift")
        );
    }

    assert_says(&gradle(&["sepcheckUpdateBaseline", "sepcheckFix"]), 0, &["sepcheck-baseline.json now accepts"]);
    let library = fs::read_to_string(build.root.join("library/src/commonMain/kotlin/Library.kt")).unwrap();
    assert!(library.contains("expect fun sampleItem"), "{library}");
    assert_says(&check(), 0, &["Reusing configuration cache", "Task :sepcheck\n"]);
    assert_says(&check(), 0, &["Task :sepcheck UP-TO-DATE", "Task :app:sepcheckExport UP-TO-DATE"]);

    build.append("app/src/commonMain/kotlin/Broken.kt", "fun broken(");
    assert_says(&check(), 1, &["Reusing configuration cache", "could not check everything"]);
}
