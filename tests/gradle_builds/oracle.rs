//! Holds an exported model against the lists that the Kotlin plugin passes to its compile tasks.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use itertools::Itertools;
use serde_json::Value;
use zip::ZipArchive;

use super::{Build, FLAG, items, text};

pub const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gradle_builds/fragments.init.gradle");

/// Returns the modules and source sets that it compared.
pub fn assert_same_lists(build: &Build, model: &Value, args: &[&str]) -> BTreeSet<(String, String)> {
    let passed =
        build.gradle(&[&["--init-script", SCRIPT, "--no-configuration-cache", FLAG, "printFragments"], args].concat());
    assert_eq!(passed.status, 0, "{}", passed.stderr);

    let (mut compared, mut differences) = (BTreeSet::new(), BTreeSet::new());
    for line in passed.stdout.lines().filter_map(|line| line.strip_prefix("passed\t")) {
        let [module, set_name, list, files @ ..] = &line.split('\t').collect_vec()[..] else { panic!("{line}") };
        let modules = items(model, "modules").iter().filter(|it| it["name"] == *module);
        let set = modules.flat_map(|it| items(it, "sourceSets")).find(|it| it["name"] == *set_name).expect(line);
        let mut ours = items(set, list).iter().map(name_in_model).unique().collect_vec();
        let mut theirs = files.iter().filter_map(|file| name_of_passed(&build.root, file)).unique().collect_vec();
        if let Some(platform) = set["platform"].as_str() {
            // A compile task has its friends and Android's API on its classpath, and the model has them apart.
            let friends = items(set, "friends").iter().map(name_in_model);
            for apart in friends.chain(set["bootJar"].as_str().map(file_name)) {
                theirs.retain(|it| *it != apart);
            }
            if platform == "android" {
                // It also moves a test's dependencies about.
                [ours, theirs] =
                    [ours, theirs].map(|names| names.iter().map(|it| as_classes_jar(it)).sorted().dedup().collect());
                theirs.retain(|it| it != module);
            }
        }
        // The plugin lists folders of klibs in the file system's order.
        for names in [&mut ours, &mut theirs] {
            let is_listed = |name: &String| name.contains(".native.platform.") || name.contains("cinterop");
            let (listed, ordered): (Vec<_>, Vec<_>) = names.drain(..).partition(is_listed);
            names.extend(ordered.into_iter().chain(listed.into_iter().sorted()));
        }
        if ours != theirs {
            let shared =
                ours.iter().filter(|it| it.contains(".native.platform.") && theirs.contains(it)).cloned().collect_vec();
            [&mut ours, &mut theirs].into_iter().for_each(|names| names.retain(|name| !shared.contains(name)));
            differences.insert(format!("{list} of {module} {set_name}\n  model:  {ours:?}\n  plugin: {theirs:?}"));
        }
        compared.insert((module.to_string(), set_name.to_string()));
    }
    assert!(differences.is_empty() && !compared.is_empty(), "{}", differences.iter().join("\n"));
    compared
}

/// `:module sourceSet` for the project's own code, else the file's name.
pub fn name_in_model(dependency: &Value) -> String {
    match dependency["path"].as_str() {
        Some(path) => file_name(path),
        None => format!("{} {}", text(dependency, "module"), text(dependency, "sourceSet")),
    }
}

/// Each side takes a metadata klib out of its jar and names it in its own way, so a zipped klib goes by its content.
/// A library of the Native distribution has the same name for all targets, so it goes by its folder too.
fn file_name(path: &str) -> String {
    let [name, folder] = path.rsplit('/').next_array().unwrap();
    if name.ends_with(".klib") && Path::new(path).is_file() {
        let mut klib = ZipArchive::new(File::open(path).unwrap()).unwrap();
        let manifest = io::read_to_string(klib.by_name("default/manifest").unwrap()).unwrap();
        let unique_name = manifest.lines().find_map(|line| line.strip_prefix("unique_name=")).unwrap();
        let size: u64 = (0..klib.len()).map(|index| klib.by_index_raw(index).unwrap().size()).sum();
        return format!("{unique_name} of {size} bytes");
    }
    if name.contains(".native.platform.") || folder.starts_with('(') {
        format!("{folder}/{name}")
    } else {
        name.to_owned()
    }
}

/// The Android plugin passes the classes of an AAR, and of a module's variant.
fn as_classes_jar(name: &str) -> String {
    name.split(' ')
        .next()
        .unwrap()
        .trim_end_matches(".aar")
        .trim_end_matches(".jar")
        .trim_end_matches("-api")
        .to_owned()
}

/// The same name for a file that the Kotlin plugin passes. `None` for what has no Kotlin or Java source.
fn name_of_passed(root: &Path, file: &str) -> Option<String> {
    let Ok(inside) = Path::new(file).strip_prefix(root) else { return Some(file_name(file)) };
    Some(match inside.to_str().unwrap().split('/').collect_vec()[..] {
        [_, "build", "kotlinTransformedMetadataLibraries" | "kotlinTransformedCInteropMetadataLibraries", ..]
        | [_, "build", "classes", "kotlin", "commonizer", ..]
        | [_, "build", "classes", .., "cinterop", _] => file_name(file),
        [module, "build", "classes", "kotlin", "metadata", set, ..] | [module, "build", "classes", _, set] => {
            format!(":{module} {set}")
        }
        [module, "build", "classes", "kotlin", target, "main", ..] => format!(":{module} {target}Main"),
        [module, "build", "libs", jar] if jar.ends_with("-jvm.jar") => format!(":{module} jvmMain"),
        [module, "build", "libs", _] => format!(":{module} main"),
        [_, "build", "intermediates", .., "R.jar"] | [_, "build", "generated", "ksp", .., "classes"] => return None,
        [module, "build", "intermediates" | "tmp", ..] => format!(":{module} androidMain"),
        _ => panic!("{file} is no known kind of output"),
    })
}
