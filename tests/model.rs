//! Reads `kmp-project.json`: the short dependency forms, and models with mistakes. `gradle.rs` holds the short forms
//! against Gradle itself.

mod support;

use std::fs;
use std::io::{Cursor, Write};
use std::process::{Command, Output};

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

const COROUTINES: &str = "org.jetbrains.kotlinx:kotlinx-coroutines-core:1.10.2";

/// A folder that serves as the project, the home and the cache, so that no library is at hand at first.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn run(&self, modules: &Value, has_maven: bool) -> Output {
        self.command(modules, has_maven).output().unwrap()
    }

    fn command(&self, modules: &Value, has_maven: bool) -> Command {
        let folder = self.0.path();
        fs::write(folder.join("kmp-project.json"), json!({ "version": 1, "modules": modules }).to_string()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_kmp-sepcheck"));
        command.envs(["HOME", "GRADLE_USER_HOME", "KMP_SEPCHECK_CACHE"].map(|name| (name, folder)));
        if has_maven {
            command.env("PATH", support::path_with_maven());
        } else {
            command.env("PATH", folder).env_remove("JAVA_HOME");
        }
        command.current_dir(folder).arg("model");
        command
    }

    fn model(&self, modules: &Value, has_maven: bool) -> Value {
        let output = self.run(modules, has_maven);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

#[test]
#[cfg(unix)]
fn a_model_is_printed_as_it_was_read() {
    let library = json!([{ "path": "/libs/a.klib" }]);
    let modules = json!([{
        "name": ":app",
        "script": "/app/build.gradle",
        "pluginDefects": ["configuration-cache"],
        "broughtBy": { "/libs/a.klib": [":lib", "example:a:1.0"] },
        "sourceSets": [
            { "name": "commonMain", "compilerArgs": ["-Werror"], "roots": [], "dependencies": library,
              "withheld": { "single-compilation": library } },
            { "name": "jsMain", "target": "js", "platform": "js", "compilerArgs": ["-nowarn"],
              "dependsOn": ["commonMain"], "roots": [], "dependencies": [] },
        ],
    }]);
    assert_eq!(Sandbox::new().model(&modules, false)["modules"], modules);
}

/// A module with `commonMain`, a `webMain` if it has web targets, and a leaf for each target.
fn module(name: &str, targets: &[&str], dependencies: Value) -> Value {
    let is_web = |target: &&str| matches!(*target, "js" | "wasmJs");
    let mut sets = vec![json!({ "name": "commonMain", "dependencies": dependencies })];
    sets.extend(targets.iter().any(is_web).then(|| json!({ "name": "webMain", "dependsOn": ["commonMain"] })));
    sets.extend(targets.iter().map(|target| {
        let platform = if is_web(target) || matches!(*target, "jvm" | "android") { target } else { "native" };
        let parent = if is_web(target) { "webMain" } else { "commonMain" };
        json!({ "name": format!("{target}Main"), "target": target, "platform": platform, "dependsOn": [parent] })
    }));
    json!({ "name": name, "sourceSets": sets })
}

/// A line for each source set of the last module.
fn dependencies(model: &Value) -> Vec<String> {
    let name = |entry: &Value| match entry["path"].as_str() {
        Some(path) => path.rsplit(['/', '\\']).next().unwrap().to_owned(),
        None => format!("{}/{}", entry["module"].as_str().unwrap(), entry["sourceSet"].as_str().unwrap()),
    };
    let sets = model["modules"].as_array().unwrap().last().unwrap()["sourceSets"].as_array().unwrap();
    let line = |set: &Value| {
        let names = set["dependencies"].as_array().unwrap().iter().map(name);
        [set["name"].as_str().unwrap().to_owned()].into_iter().chain(names).join(" ")
    };
    sets.iter().map(line).collect()
}

/// The target and the reason of each gap.
fn gaps(model: &Value) -> Vec<String> {
    let gaps = model["gaps"].as_array().into_iter().flatten();
    gaps.map(|gap| format!("{}: {}", gap["target"].as_str().unwrap_or("-"), gap["reason"].as_str().unwrap())).collect()
}

#[test]
fn a_module_reaches_every_source_set_below() {
    let library = module(":lib", &["jvm", "js", "wasmJs", "linuxX64", "iosArm64"], json!([]));
    let written = json!([{ "path": "first.klib" }, { "module": ":lib" }, { "path": "last.klib" }]);
    let app = module(":app", &["jvm", "android", "js", "iosArm64"], written);
    let model = Sandbox::new().model(&json!([library, app]), false);
    let expected = [
        "commonMain first.klib :lib/commonMain last.klib",
        "webMain :lib/webMain",
        "jvmMain :lib/jvmMain",
        "androidMain :lib/jvmMain",
        "jsMain :lib/jsMain",
        "iosArm64Main :lib/iosArm64Main",
    ];
    assert_eq!(dependencies(&model), expected);
    assert!(gaps(&model).is_empty());
}

#[test]
fn the_narrowest_source_set_of_a_module_comes_first() {
    let modules = [module(":lib", &["jvm", "js"], json!([])), module(":app", &["js"], json!([{ "module": ":lib" }]))];
    let model = Sandbox::new().model(&json!(modules), false);
    assert_eq!(dependencies(&model), ["commonMain :lib/webMain :lib/commonMain", "webMain", "jsMain :lib/jsMain"]);
}

#[test]
fn a_plain_jvm_module_is_passed_whole() {
    let library = json!({ "name": ":lib", "sourceSets": [{ "name": "main", "platform": "jvm" }] });
    let model = Sandbox::new().model(&json!([library, module(":app", &["jvm"], json!([{ "module": ":lib" }]))]), false);
    assert_eq!(dependencies(&model), ["commonMain :lib/main", "jvmMain :lib/main"]);
}

#[test]
fn a_target_that_a_module_lacks_is_a_gap() {
    let app = module(":app", &["jvm", "linuxX64"], json!([{ "module": ":lib" }]));
    let model = Sandbox::new().model(&json!([module(":lib", &["jvm", "iosArm64"], json!([])), app]), false);
    assert_eq!(dependencies(&model), ["commonMain :lib/commonMain", "jvmMain :lib/jvmMain", "linuxX64Main"]);
    assert_eq!(gaps(&model), ["linuxX64: `:lib` has no source set for the target `linuxX64`"]);
}

#[test]
fn maven_fetches_a_library_once() {
    let sandbox = Sandbox::new();
    let written = json!([{ "maven": COROUTINES }, { "maven": "org.slf4j:slf4j-api:2.0.17" }]);
    let modules = json!([module(":app", &["jvm", "linuxX64"], written)]);
    let without_maven = gaps(&sandbox.model(&modules, false));
    assert!(
        without_maven.iter().any(|gap| gap.contains("slf4j-api-2.0.17") && gap.contains("`mvn` is not on the PATH"))
    );

    let model = sandbox.model(&modules, true);
    let expected = [
        "commonMain kotlinx-coroutines-core-1.10.2-concurrentMain.klib kotlinx-coroutines-core-1.10.2-commonMain.klib \
         slf4j-api-2.0.17.jar",
        "jvmMain kotlinx-coroutines-core-jvm-1.10.2.jar slf4j-api-2.0.17.jar",
        "linuxX64Main kotlinx-coroutines-core-linuxx64-1.10.2.klib",
    ];
    assert_eq!(dependencies(&model), expected);
    assert_eq!(gaps(&model), ["linuxX64: org.slf4j:slf4j-api:2.0.17 is not published for `linuxX64`"]);
    assert_eq!(dependencies(&sandbox.model(&modules, false)), expected);
}

#[test]
#[cfg(unix)]
fn nothing_is_fetched_for_a_target_that_is_left_out() {
    let mut app = module(":app", &["jvm", "js"], json!([]));
    app["sourceSets"][1]["dependencies"] = json!([{ "maven": "example:web:1" }]);
    let sandbox = Sandbox::new();
    put_on_path(&sandbox, "mvn", r#"echo > "$HOME/fetched"; exit 1"#);
    let fetches = |target| {
        let mut command = sandbox.command(&json!([app]), false);
        assert!(command.args(["--target", target]).output().unwrap().status.success());
        sandbox.0.path().join("fetched").exists()
    };
    assert!(!fetches("jvm") && fetches("js"));
}

#[test]
fn broken_module_metadata_is_a_gap() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.0.path().join("outside.jar"), "").unwrap();
    let outside = "../../../../../../../outside.jar";
    let escaping = json!({
        "component": { "group": "example", "module": "lib", "version": "1" },
        "variants": [{ "attributes": { "org.gradle.usage": "java-api" }, "files": [{ "name": outside, "url": outside }] }],
    });
    for (metadata, cause) in [("{ \"component\":".to_owned(), "lib-1.module"), (escaping.to_string(), "cannot hold")] {
        publish(&sandbox, "lib-1.module", metadata);
        let model = sandbox.model(&json!([module(":app", &["jvm"], json!([{ "maven": "example:lib:1" }]))]), false);
        assert_eq!(dependencies(&model), ["commonMain", "jvmMain"]);
        assert!(gaps(&model).iter().any(|gap| gap.starts_with("jvm:") && gap.contains(cause)), "{model:#}");
    }
}

/// Puts a file of `example:lib:1` into Gradle's cache.
fn publish(sandbox: &Sandbox, name: &str, content: impl AsRef<[u8]>) {
    let folder = sandbox.0.path().join("caches/modules-2/files-2.1/example/lib/1/0a1b");
    fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), content)).unwrap();
}

fn publish_variants(sandbox: &Sandbox, variants: &[(&str, Value, Vec<u8>)]) {
    let variants = variants.iter().map(|(name, attributes, content)| {
        let file = format!("{name}.jar");
        publish(sandbox, &file, content);
        json!({ "name": name, "attributes": attributes, "files": [{ "name": file, "url": file }] })
    });
    let component = json!({ "group": "example", "module": "lib", "version": "1" });
    publish(sandbox, "lib-1.module", json!({ "component": component, "variants": variants.collect_vec() }).to_string());
}

/// Guava is published so.
#[test]
fn android_prefers_the_variant_for_its_environment() {
    let sandbox = Sandbox::new();
    let variant = |name| (name, json!({ "org.gradle.usage": "java-api", "org.gradle.jvm.environment": name }), vec![]);
    publish_variants(&sandbox, &[variant("standard-jvm"), variant("android")]);
    let model =
        sandbox.model(&json!([module(":app", &["jvm", "android"], json!([{ "maven": "example:lib:1" }]))]), false);
    assert_eq!(dependencies(&model)[1..], ["jvmMain standard-jvm.jar", "androidMain android.jar"]);
}

/// multiplatform-settings is published so.
#[test]
fn source_sets_for_apple_come_from_a_targets_jar() {
    let jar = |entries: &[(&str, String)]| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in entries {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    let structure = json!({ "projectStructure": {
        "variants": [{ "name": "api", "sourceSet": ["commonMain", "appleMain"] }],
        "sourceSets": [
            { "name": "commonMain", "dependsOn": [], "moduleDependency": [] },
            { "name": "appleMain", "dependsOn": ["commonMain"], "moduleDependency": [], "hostSpecific": "true" },
        ],
    } });
    let attributes = |usage: &str, platform: &str, target: Option<&str>| {
        json!({
            "org.gradle.usage": usage,
            "org.jetbrains.kotlin.platform.type": platform,
            "org.jetbrains.kotlin.native.target": target,
        })
    };
    let common = [
        ("META-INF/kotlin-project-structure-metadata.json", structure.to_string()),
        ("commonMain/default/manifest", String::new()),
    ];
    let apple = [("appleMain/default/manifest", String::new())];
    let sandbox = Sandbox::new();
    let variants = [
        ("root", attributes("kotlin-metadata", "common", None), jar(&common)),
        ("api", attributes("kotlin-api", "native", Some("ios_arm64")), vec![]),
        ("host", attributes("kotlin-metadata", "native", Some("ios_arm64")), jar(&apple)),
    ];
    publish_variants(&sandbox, &variants);
    let model = sandbox.model(&json!([module(":app", &["iosArm64"], json!([{ "maven": "example:lib:1" }]))]), false);
    assert_eq!(dependencies(&model), ["commonMain host-appleMain.klib root-commonMain.klib", "iosArm64Main api.jar"]);
}

#[cfg(unix)]
fn put_on_path(sandbox: &Sandbox, program: &str, script: &str) {
    // A shell writes it, since Linux refuses to run a file that another test's fork has open for writing.
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    let status = Command::new("sh").args(["-c", write]).arg(sandbox.0.path().join(program)).arg(script).status();
    assert!(status.unwrap().success());
}

#[test]
#[cfg(unix)]
fn mavens_reason_is_given_without_its_colours() {
    let sandbox = Sandbox::new();
    put_on_path(&sandbox, "mvn", r"printf '\033[0m\n\033[0m[\033[1;31mERROR\033[m] No such artifact\n'; exit 1");
    let model = sandbox.model(&json!([module(":app", &["jvm"], json!([{ "maven": "example:lib:1" }]))]), false);
    assert!(gaps(&model)[0].ends_with("Maven failed: No such artifact"), "{model:#}");
}

#[test]
#[cfg(unix)]
fn a_java_that_only_starts_another_is_asked_for_its_home() {
    let sandbox = Sandbox::new();
    put_on_path(&sandbox, "java", "echo '    java.home = /the/real jdk' >&2");
    assert_eq!(sandbox.model(&json!([module(":app", &["jvm"], json!([]))]), false)["jdkHome"], "/the/real jdk");
}

#[test]
fn a_mistake_is_named() {
    let with = |dependency: Value| json!([module(":app", &["jvm"], json!([dependency]))]);
    let sets = |sets: Value| json!([{ "name": ":app", "sourceSets": sets }]);
    let uses = |name, other| module(name, &["jvm"], json!([{ "module": other }]));
    let mistakes = [
        (json!([]), "no modules"),
        (with(json!({ "module": ":absent" })), "unknown module `:absent`"),
        (with(json!({ "module": ":app", "sourceSet": "absent" })), "unknown source set `absent`"),
        (with(json!({ "path": "a.jar", "maven": COROUTINES })), "exactly one of"),
        (with(json!({ "file": "a.jar" })), "unknown field `file`"),
        (with(json!({ "maven": "example:lib" })), "group:name:version"),
        (with(json!({ "maven": "example:lib:1.+" })), "one version"),
        (with(json!({ "maven": "example:..:1" })), "one library"),
        (with(json!({ "maven": "example:lib:1-SNAPSHOT" })), "snapshot"),
        (json!([uses(":a", ":b"), uses(":b", ":a")]), "have a cycle"),
        (sets(json!([{ "name": "a", "dependsOn": ["a"], "friends": [{ "module": ":app" }] }])), "has a cycle"),
        (sets(json!([{ "name": "a" }, { "name": "a" }])), "declared twice"),
        (sets(json!([{ "name": "a", "target": "jvm" }])), "needs a `platform`"),
    ];
    for (modules, cause) in mistakes {
        let output = Sandbox::new().run(&modules, false);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{modules}: {message}");
        assert!(message.contains("kmp-project.json") && message.contains(cause), "{modules}: {message}");
    }
}
