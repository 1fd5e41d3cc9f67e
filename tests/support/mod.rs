//! Pinned artifacts for tests. Each is fetched on first use into a cache outside the source tree.
//!
//! `KMP_SEPCHECK_CACHE` moves the cache, and `KMP_SEPCHECK_JDK21` names a JDK 21 that is already installed.

// Each test program uses a different part of this module.
#![allow(dead_code)]

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const KOTLIN_VERSION: &str = "2.5.0";
/// For the libraries that not every Maven mirror has in the pinned version.
const PREVIOUS_VERSION: &str = "2.4.21";
/// The newest version that npm has the command-line compiler of.
const DISTRIBUTION_VERSION: &str = "2.5.0-Beta1";

const COPY_ARTIFACT: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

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

/// The assertions. `@Test` and its kin are in [`kotlin_test_annotations_common`].
pub fn kotlin_test_common() -> PathBuf {
    source_set_klib(&kotlin("kotlin-test", "jar:all"), "assertionsCommonMain")
}

pub fn kotlin_test_annotations_common() -> PathBuf {
    source_set_klib(&kotlin("kotlin-test", "jar:all"), "annotationsCommonMain")
}

/// The compiler's distribution, from JetBrains' npm package.
pub fn kotlinc() -> PathBuf {
    let package = cached(&format!("kotlin-compiler-{DISTRIBUTION_VERSION}"), |path| {
        fs::create_dir(path).unwrap();
        let archive = format!("kotlin-compiler-{DISTRIBUTION_VERSION}.tgz");
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        run(npm.current_dir(path).args(["pack", "--silent", &format!("kotlin-compiler@{DISTRIBUTION_VERSION}")]));
        run(Command::new("tar").current_dir(path).args(["-xzf", &archive]));
        fs::remove_file(path.join(archive)).unwrap();
    });
    package.join("package")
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
    let file = match coordinates.split(':').collect::<Vec<_>>()[..] {
        [_, artifact, version, packaging] => format!("{artifact}-{version}.{packaging}"),
        [_, artifact, version, packaging, classifier] => format!("{artifact}-{version}-{classifier}.{packaging}"),
        _ => panic!("`{coordinates}` are not Maven coordinates with a packaging"),
    };
    cached(&file, |path| {
        let folder = path.parent().expect("the cache is a folder");
        let mut mvn = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
        mvn.current_dir(folder).args(["--batch-mode", "--quiet", COPY_ARTIFACT, &format!("-Dartifact={coordinates}")]);
        run(mvn.arg(format!("-DoutputDirectory={}", folder.display())));
    })
}

/// One source set of a published metadata jar, as a klib of its own.
pub fn source_set_klib(jar: &Path, source_set: &str) -> PathBuf {
    cached(&format!("{}-{source_set}.klib", jar.file_stem().expect("a file").display()), |path| {
        let mut jar = zip::ZipArchive::new(File::open(jar).unwrap()).unwrap();
        let mut klib = zip::ZipWriter::new(File::create(path).unwrap());
        for index in 0..jar.len() {
            let name = jar.name_for_index(index).unwrap().unwrap().into_owned();
            if let Some(inside) = name.strip_prefix(&format!("{source_set}/")).filter(|inside| !inside.is_empty()) {
                klib.raw_copy_file_rename(jar.by_index_raw(index).unwrap(), inside).unwrap();
            }
        }
        klib.finish().unwrap().flush().unwrap();
    })
}

/// The home of a JDK 21.
pub fn jdk21() -> PathBuf {
    env::var_os("KMP_SEPCHECK_JDK21").map_or_else(|| conda("jdk21", "openjdk=21").join("lib/jvm"), PathBuf::from)
}

/// An environment with a conda-forge package in it.
pub fn conda(name: &str, package: &str) -> PathBuf {
    cached(name, |path| {
        run(Command::new("micromamba").args(["create", "-y", "-q", "-c", "conda-forge", package, "-p"]).arg(path));
    })
}

/// A file or folder of the cache. The first test to ask for it runs `make`, while the others wait.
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
    env::var_os("KMP_SEPCHECK_CACHE").map(PathBuf::from).unwrap_or_else(|| {
        let user_cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        user_cache.unwrap_or_else(|| env::home_dir().expect("a home folder").join(".cache")).join("kmp-sepcheck-dev")
    })
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} failed:\n{out}{err}");
}
