//! Valid inputs for the targets to start from.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use itertools::Itertools;
use serde_json::json;
use walkdir::WalkDir;

use super::targets::{FILE_MARK, two_modules};

/// The cases in a folder, without their expected sections.
pub fn cases(folder: &Path) -> Vec<Vec<u8>> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let texts = paths.filter(|path| path.extension().is_some_and(|it| it == "case")).flat_map(fs::read_to_string);
    texts.map(|text| text.split("-- expected").next().unwrap().into()).collect()
}

/// For each entry of an archive whose name ends in `suffix`: that entry, and those that are needed to reach it.
pub fn entries(archive: &Path, suffix: &str) -> Vec<Vec<u8>> {
    let mut zip = zip::ZipArchive::new(File::open(archive).unwrap()).unwrap();
    let names = zip.file_names().map(|name| name.unwrap().into_owned()).sorted().collect_vec();
    let mut seed = |name: &String| {
        let class = name.split(['$', '.']).next().unwrap();
        let is_needed = |other: &&String| match name.rsplit('.').next().unwrap() {
            "class" if class.ends_with("Kt") && other.ends_with(".kotlin_module") => true,
            "class" => other.split(['$', '.']).next() == Some(class),
            "knm" => *other == name || other.ends_with("default/manifest"),
            _ => *other == name || name.ends_with("default/manifest") && other.ends_with("linkdata/module"),
        };
        let mut seed = Vec::new();
        for name in names.iter().filter(is_needed) {
            seed.extend([FILE_MARK, name.as_bytes(), b"\n"].concat());
            zip.by_name(name).unwrap().read_to_end(&mut seed).unwrap();
        }
        seed
    };
    names.iter().filter(|name| name.ends_with(suffix)).map(&mut seed).unique().collect()
}

pub fn models() -> Vec<Vec<u8>> {
    let long = two_modules(&["common.klib", "jvm.jar", "js.klib"], Path::new("jdk"));
    let sets = json!([
        { "name": "commonMain", "dependencies": [{ "module": "lib" }] },
        { "name": "webMain", "dependsOn": ["commonMain"], "roots": ["./web"] },
        { "name": "wasmMain", "platform": "wasmJs", "target": "wasm", "dependsOn": ["webMain"] },
        { "name": "linuxMain", "platform": "native", "dependsOn": ["commonMain"], "compilerArgs": ["-opt-in=a.B"] },
        { "name": "androidMain", "platform": "android", "bootJar": "android.jar", "dependsOn": ["commonMain"] },
        { "name": "commonTest", "friends": [{ "module": "app" }] },
        { "name": "jvmTest", "platform": "jvm", "dependsOn": ["commonTest"], "compilerArgs": ["-Xjdk-release=8"] },
    ]);
    let mut short = long.clone();
    short["kotlinVersion"] = "2.4.20-RC".into();
    short["gaps"] = json!([{ "code": "missing-target", "module": "app", "target": "ios", "reason": "no host" }]);
    short["modules"][1] = json!({
        "name": "app", "sourceSets": sets, "compilerArgs": ["-language-version", "2.2", "-api-version=2.1"],
        "plugins": ["org.jetbrains.kotlinx.serialization"], "separateCompilation": true,
    });
    [long, short].map(|model| format!("{model:#}").into()).into()
}
