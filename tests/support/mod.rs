//! Pinned artifacts for tests. `tools/referee` fetches each on first use into a cache outside the source tree.

// Each test program uses a different part of this module.
#![allow(dead_code)]

mod referee;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

pub use referee::ask;

pub const KOTLIN_VERSION: &str = "2.5.0";
/// For the libraries that not every Maven mirror has in the pinned version.
const PREVIOUS_VERSION: &str = "2.4.21";
/// The newest version that npm has the command-line compiler of.
const DISTRIBUTION_VERSION: &str = "2.5.0-Beta1";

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

/// The compiler's distribution, from JetBrains' npm package.
pub fn kotlinc() -> PathBuf {
    ask(json!(["npm", "kotlin-compiler", DISTRIBUTION_VERSION]))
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

pub fn cache() -> PathBuf {
    ask(json!(["cache"]))
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} failed:\n{out}{err}");
}
