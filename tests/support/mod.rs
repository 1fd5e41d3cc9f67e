//! Pinned artifacts for tests. `tools/referee` fetches each on first use into a cache outside the source tree.

// Each test program uses a different part of this module.
#![allow(dead_code)]

mod python;
mod referee;

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

pub use python::python;
pub use referee::ask;

pub const KOTLIN_VERSION: &str = "2.5.0";
/// For the libraries that not every Maven mirror has in the pinned version.
const PREVIOUS_VERSION: &str = "2.4.21";
/// `.ci/run` sets it, so that a test fails there rather than be skipped.
const NO_SKIPS: &str = "KMP_SEPCHECK_NO_SKIPS";
const MAVEN_VERSION: &str = "3.9.9";

pub fn stdlib_jvm() -> PathBuf {
    kotlin("kotlin-stdlib", "jar")
}

pub fn stdlib_js() -> PathBuf {
    kotlin("kotlin-stdlib-js", "klib")
}

pub fn stdlib_wasm_js() -> PathBuf {
    previous_klib("kotlin-stdlib-wasm-js")
}

pub fn stdlib_common() -> PathBuf {
    source_set_klib(&kotlin("kotlin-stdlib", "jar:all"), "commonMain")
}

pub fn kotlin_test_jvm() -> PathBuf {
    kotlin("kotlin-test", "jar")
}

pub fn kotlin_test_js() -> PathBuf {
    previous_klib("kotlin-test-js")
}

/// The assertions, without `@Test` and its kin.
pub fn kotlin_test_common() -> PathBuf {
    source_set_klib(&kotlin("kotlin-test", "jar:all"), "assertionsCommonMain")
}

/// The reference compiler, for `jvm` or `js`. It is given no library.
pub fn kotlinc(platform: &str) -> Command {
    let classpath: String = ask(json!(["compiler-classpath"]));
    let mut java = Command::new(jdk21().join("bin/java"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", &classpath]);
    java.arg(format!("org.jetbrains.kotlin.cli.{platform}.K2{}Compiler", platform.to_uppercase()));
    java.args((platform == "jvm").then_some("-no-stdlib"));
    java
}

/// The `PATH`, with a folder that has `mvn` before it.
pub fn path_with_maven() -> OsString {
    let name = format!("apache-maven-{MAVEN_VERSION}");
    let home = cached(&name, |home| {
        let archive = maven(&format!("org.apache.maven:apache-maven:{MAVEN_VERSION}:tar.gz:bin"));
        run(python().args(["-m", "tarfile", "--extract"]).arg(archive).arg(home.parent().unwrap()));
    });
    let path = env::var_os("PATH").unwrap_or_default();
    env::join_paths(std::iter::once(home.join("bin")).chain(env::split_paths(&path))).unwrap()
}

/// An artifact of the pinned Kotlin release. `packaging` may end in `:classifier`.
pub fn kotlin(artifact: &str, packaging: &str) -> PathBuf {
    maven(&format!("org.jetbrains.kotlin:{artifact}:{KOTLIN_VERSION}:{packaging}"))
}

fn previous_klib(artifact: &str) -> PathBuf {
    maven(&format!("org.jetbrains.kotlin:{artifact}:{PREVIOUS_VERSION}:klib"))
}

/// The file of `group:artifact:version:packaging[:classifier]`.
pub fn maven(coordinates: &str) -> PathBuf {
    ask(json!(["maven", coordinates]))
}

/// One source set of a published metadata jar, as a klib of its own.
pub fn source_set_klib(jar: &Path, source_set: &str) -> PathBuf {
    ask(json!(["source-set-klib", jar, source_set]))
}

/// The home of a JDK 21.
pub fn jdk21() -> PathBuf {
    ask(json!(["jdk"]))
}

/// An environment with a conda-forge package in it.
pub fn conda(name: &str, package: &str) -> PathBuf {
    ask(json!(["conda", name, package]))
}

/// A file or folder that a test makes and keeps in the cache. The first test to ask for it runs `make`, while the others wait.
pub fn cached(name: &str, make: impl FnOnce(&Path)) -> PathBuf {
    let folder = cache().join("artifacts");
    let (path, done) = (folder.join(name), folder.join(format!("{name}.done")));
    if !done.exists() {
        fs::create_dir_all(&folder).unwrap();
        let lock = File::create(folder.join(format!("{name}.lock"))).unwrap();
        lock.lock().unwrap();
        if !done.exists() {
            // An interrupted run may have left a part behind.
            let _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
            make(&path);
            assert!(path.exists(), "{} was not made", path.display());
            File::create(done).unwrap();
        }
    }
    path
}

/// The same folder as `CACHE` of `tools/referee`, which cannot be asked before there is a Python.
pub fn cache() -> PathBuf {
    let users = env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let folder = env::var_os("KMP_SEPCHECK_CACHE").map_or_else(|| users.join("kmp-sepcheck-dev"), PathBuf::from);
    std::path::absolute(folder).unwrap()
}

/// A script of `tools`. The fuzzer's package lies one folder further down than the program's.
fn tool(name: &str) -> PathBuf {
    let mut scripts = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|folder| folder.join("tools").join(name));
    scripts.find(|script| script.is_file()).unwrap()
}

fn fetch(coordinates: &str, folder: &Path) {
    let [script, folder] = [&tool("fetch"), folder].map(|path| path.to_str().unwrap().replace('\\', "/"));
    run(Command::new(which::which("bash").expect("Bash is on the PATH")).args([&script, &folder, coordinates]));
}

/// Says why the running test ends early. It writes past the harness, which hides what a passing test prints.
pub fn skip(reason: &str) {
    assert!(env::var_os(NO_SKIPS).is_none(), "{reason}, and {NO_SKIPS} is set");
    let line = format!("skipped {}: {reason}\n", std::thread::current().name().unwrap_or("a test"));
    io::stderr().write_all(line.as_bytes()).unwrap();
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} failed:\n{out}{err}");
}

/// The README's block of output that begins so.
pub fn readme_output(start: &str) -> &'static str {
    include_str!("../../README.md")
        .split("```")
        .find_map(|it| it.strip_prefix("text\n").filter(|it| it.starts_with(start)))
        .unwrap()
}
