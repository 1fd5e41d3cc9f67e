//! The inputs that each target starts from. Most are made by the compilers from the sources in `fuzz/seed`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{seeds, support, targets};

const KOTLIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/seed/Declarations.kt");
const JAVA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/seed/Declarations.java");
const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases");

pub fn write_seeds(target: &str, folder: &Path) {
    // Annotations moved from the class file into the metadata in 2.4, and between its fields in 2.5.
    let compiled = |platform, suffix| ["2.3", "2.5"].map(|it| seeds::entries(&compile(platform, it), suffix)).concat();
    let seeds = match target {
        "klib" => compiled("js", ".knm"),
        "class-file" => [compiled("jvm", ".class"), seeds::entries(&compile_java(), ".class")].concat(),
        // Only the standard library has these.
        "builtins" => seeds::entries(&support::stdlib_jvm(), ".kotlin_builtins"),
        "manifests" => [
            compiled("js", "default/manifest"),
            compiled("jvm", ".kotlin_module"),
            seeds::entries(&support::stdlib_jvm(), ".kotlin_module"),
            seeds::entries(&support::kotlin("kotlin-test", "jar:all"), ".json"),
        ]
        .concat(),
        "java" => vec![fs::read(JAVA).unwrap()],
        "model" => seeds::models(),
        _ => {
            let declarations = [targets::FILE_MARK, b"Declarations.kt\n", &fs::read(KOTLIN).unwrap()].concat();
            [seeds::cases(Path::new(CASES)), vec![declarations]].concat()
        }
    };
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
    }
}

fn compile(platform: &str, language: &str) -> PathBuf {
    let name = format!("fuzz-seed-{language}");
    let file = format!("{name}.{}", if platform == "js" { "klib" } else { "jar" });
    support::cached(&file, |path| {
        let mut kotlinc = support::kotlinc(platform);
        kotlinc.args([KOTLIN, "-nowarn", "-Xcontext-parameters"]);
        kotlinc.args(["-Xnested-type-aliases", "-language-version", language]);
        if platform == "js" {
            kotlinc.arg("-libraries").arg(support::stdlib_js()).args(["-ir-output-name", &name]);
            kotlinc.arg("-ir-output-dir").arg(path.parent().unwrap());
        } else {
            kotlinc.arg("-cp").arg(support::stdlib_jvm()).arg("-d").arg(path);
        }
        support::run(&mut kotlinc);
    })
}

fn compile_java() -> PathBuf {
    support::cached("fuzz-seed-java.jar", |path| {
        let (classes, tools) = (tempfile::tempdir().unwrap(), support::jdk21().join("bin"));
        support::run(Command::new(tools.join("javac")).args([JAVA, "-parameters", "-d"]).arg(classes.path()));
        support::run(Command::new(tools.join("jar")).arg("cf").arg(path).arg("-C").arg(classes.path()).arg("."));
    })
}
