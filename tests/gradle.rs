//! Checks Gradle builds through real Gradle, and holds the results against what Gradle and the compiler really do.

#![cfg(unix)]

mod gradle_builds;
mod support;

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;

use gradle_builds::{Build, FLAG, Run, Site, finish, sepcheck};

const CHECKOUT: &str = "app/src/commonMain/kotlin/Checkout.kt";

fn items<'v>(value: &'v Value, field: &str) -> &'v [Value] {
    value[field].as_array().map_or(&[], Vec::as_slice)
}

fn text<'v>(value: &'v Value, field: &str) -> &'v str {
    value[field].as_str().unwrap_or_else(|| panic!("no `{field}` in {value}"))
}

fn errors_on(report: &Value, target: &str) -> BTreeSet<Site> {
    (items(report, "findings").iter())
        .filter(|finding| finding["severity"] == "error" && items(finding, "targets").contains(&target.into()))
        .map(|it| (text(it, "path").to_owned(), it["line"].as_u64().unwrap(), it["column"].as_u64().unwrap()))
        .collect()
}

#[track_caller]
fn assert_cannot_run(run: &Run, words: &[&str]) {
    assert!(run.status == 2 && run.stdout.is_empty(), "{run:?}");
    assert!(words.iter().all(|word| run.stderr.contains(word)), "{words:?} are not all in {run:?}");
}

#[test]
fn the_example_changes_as_predicted() {
    let build = Build::copy("examples/shop", "predicted");
    let before = build.files();
    let run = build.sepcheck(&["--format", "json"]);
    assert_eq!(build.files(), before, "the check wrote to the project");
    assert_eq!(run.status, 1, "{run:?}");
    let report = run.json();
    assert!(items(&report, "unchecked").is_empty(), "{report:#}");

    let bytecode = || {
        let class = build.root.join("app/build/classes/kotlin/jvm/main/shop/app/Checkout.class");
        finish(Command::new(support::jdk21().join("bin/javap")).arg("-c").arg(class)).stdout
    };
    assert_eq!(build.compile(&[":app:compileTestKotlinJvm", ":app:compileTestKotlinJs"]), BTreeSet::new());
    let today = bytecode();
    for (target, task) in [("jvm", ":app:compileTestKotlinJvm"), ("js", ":app:compileTestKotlinJs")] {
        let errors = build.compile(&[task, FLAG]);
        assert!(!errors.is_empty(), "the example is meant to break on {target}");
        assert_eq!(errors_on(&report, target), errors, "on {target}");
    }

    // No build reports the other two changes, but the bytecode shows them.
    let separate = bytecode();
    let changes = [
        ("overload-shift", "fun receipt(", ["format:(I)", "format:(Ljava/lang/Object;)"]),
        ("inference-change", "fun payment(", ["AuditedPayment payment(", "java.lang.Object payment("]),
    ];
    let source = fs::read_to_string(build.root.join(CHECKOUT)).unwrap();
    let expected = changes.map(|(code, declaration, [old, new])| {
        assert!(today.contains(old) && !today.contains(new), "{today}");
        assert!(separate.contains(new) && !separate.contains(old), "{separate}");
        let line = source.lines().position(|line| line.contains(declaration)).unwrap() + 1;
        format!("{CHECKOUT}:{line} {code} [\"jvm\"]")
    });
    let warnings = items(&report, "findings").iter().filter(|finding| finding["severity"] == "warning");
    let warnings =
        warnings.map(|it| format!("{}:{} {} {}", text(it, "path"), it["line"], text(it, "code"), it["targets"]));
    assert_eq!(warnings.collect_vec(), expected);
}

#[test]
fn an_export_is_kept_until_a_build_script_changes() {
    let build = Build::copy("examples/shop", "kept");
    let exported = build.sepcheck(&["model"]);
    assert_eq!(exported.status, 0, "{exported:?}");
    assert_eq!(build.gradle_runs(), 1);

    build.append(CHECKOUT, "// A source file is no input of the export.\n");
    assert_eq!(build.sepcheck(&["model"]), exported);
    assert_eq!(build.gradle_runs(), 1);

    build.append("app/build.gradle.kts", "error(\"the shop is closed\")\n");
    assert_cannot_run(&build.sepcheck(&[]), &["app/build.gradle.kts", "the shop is closed"]);
}

#[test]
fn the_model_holds_what_the_compile_tasks_get() {
    let build = Build::copy("tests/gradle_builds/wiring", "wiring");
    let model = build.sepcheck(&["model"]).json();
    let modules = items(&model, "modules");
    let oracle = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gradle_builds/fragments.init.gradle");
    let passed = build.gradle(&["--init-script", oracle, FLAG, "printFragments"]);
    assert_eq!(passed.status, 0, "{passed:?}");

    let mut compared = BTreeSet::new();
    for line in passed.stdout.lines().filter_map(|line| line.strip_prefix("passed\t")) {
        let [module, set_name, list, files @ ..] = &line.split('\t').collect_vec()[..] else { panic!("{line}") };
        let mut sets = modules.iter().filter(|it| it["name"] == *module).flat_map(|it| items(it, "sourceSets"));
        let set = sets.find(|it| it["name"] == *set_name).expect(line);
        let mut theirs = files.iter().map(|file| name_of_passed(&build.root, file)).unique().collect_vec();
        if set.get("platform").is_some() {
            // A compile task has its friends on its classpath, and the model has them apart.
            for friend in items(set, "friends").iter().map(name_in_model) {
                theirs.remove(theirs.iter().position(|it| *it == friend).expect(line));
            }
        }
        assert_eq!(items(set, list).iter().map(name_in_model).collect_vec(), theirs, "{list} of {module} {set_name}");
        compared.insert((*module, *set_name));
    }
    for wanted in [(":app", "serverTest"), (":app", "webMain"), (":core", "wasmJsTest"), (":single", "commonTest")] {
        assert!(compared.contains(&wanted), "Gradle printed nothing for {wanted:?}");
    }

    let module = |name: &str| modules.iter().find(|module| module["name"] == name);
    assert!(module(":unrelated").is_none());
    let not_affected = modules.iter().filter(|it| it.get("notAffected").is_some()).map(|it| text(it, "name"));
    assert_eq!(not_affected.collect_vec(), [":included", ":plain-java", ":plain-kotlin"]);
    let app = module(":app").unwrap();
    assert_eq!(items(app, "plugins"), ["org.jetbrains.kotlinx.serialization"]);
    assert_eq!(items(app, "compilerArgs"), ["-opt-in=kotlin.ExperimentalStdlibApi", "-Xexpect-actual-classes"]);
    assert!(items(module(":core").unwrap(), "sourceSets").iter().any(|set| set["target"] == "iosArm64"));
    let [gap] = items(&model, "gaps") else { panic!("{}", model["gaps"]) };
    assert!(gap["code"] == "generated-root" && text(gap, "reason").contains(":hidden:generateVersion"), "{gap}");
}

#[test]
fn the_short_forms_give_what_gradle_gives() {
    let build = Build::copy("examples/shop", "short-forms");
    let exported = build.sepcheck(&["model"]).json();
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gradle_builds/shop-in-short-forms.json");
    let written = build.sepcheck(&["model", "--model", file]).json();
    assert!(items(&written, "gaps").is_empty(), "{}", written["gaps"]);

    // A `maven` entry comes without the libraries that it depends on.
    let transitive = ["annotations", "atomicfu", "hamcrest", "junit", "kotlin-dom-api", "kotlin-test-junit"];
    let names = |set: &Value, list: &str| -> BTreeSet<String> {
        let names = items(set, list).iter().map(name_in_model);
        names.filter(|name| !transitive.iter().any(|library| name.starts_with(library))).collect()
    };
    for module in items(&written, "modules") {
        let theirs = items(&exported, "modules").iter().find(|it| it["name"] == module["name"]).unwrap();
        for (set, list) in items(module, "sourceSets").iter().cartesian_product(["dependencies", "friends"]) {
            let theirs = items(theirs, "sourceSets").iter().find(|it| it["name"] == set["name"]).unwrap();
            assert_eq!(names(set, list), names(theirs, list), "{list} of {} {}", module["name"], set["name"]);
        }
    }
}

/// `:module sourceSet` for the project's own code, else the file's name.
fn name_in_model(dependency: &Value) -> String {
    match dependency["path"].as_str() {
        Some(path) => path.rsplit('/').next().unwrap().to_owned(),
        None => format!("{} {}", text(dependency, "module"), text(dependency, "sourceSet")),
    }
}

/// The same name for a file that the Kotlin plugin passes.
fn name_of_passed(root: &Path, file: &str) -> String {
    let Ok(inside) = Path::new(file).strip_prefix(root) else { return file.rsplit('/').next().unwrap().to_owned() };
    match inside.to_str().unwrap().split('/').collect_vec()[..] {
        // The name is `group-library-version-sourceSet-hash.klib`.
        [_, "build", "kotlinTransformedMetadataLibraries", _, klib] => {
            format!("{}.klib", klib[..klib.len() - "-TXQntQ.klib".len()].split_once('-').unwrap().1)
        }
        [module, "build", "classes", "kotlin", "metadata", set] | [module, "build", "classes", _, set] => {
            format!(":{module} {set}")
        }
        [module, "build", "classes", "kotlin", target, "main"] => format!(":{module} {target}Main"),
        [module, "build", "libs", jar] if jar.ends_with("-jvm.jar") => format!(":{module} jvmMain"),
        [module, "build", "libs", _] => format!(":{module} main"),
        _ => panic!("{file} is no known kind of output"),
    }
}

#[test]
fn a_single_target_module_changes_too() {
    let build = Build::copy("tests/gradle_builds/wiring", "single-target");
    let report = build.sepcheck(&["--project", "alone", "--format", "json"]).json();
    assert_eq!(build.compile(&[":alone:compileKotlinJvm"]), BTreeSet::new());
    let errors = build.compile(&[":alone:compileKotlinJvm", FLAG]);
    assert!(!errors.is_empty(), "the flag no longer affects a single-target module");
    // By line, like the cases: the compiler blames a later segment of a qualified name if it knows the package.
    let predicted = errors_on(&report, "jvm").into_iter().map(|(path, line, _)| (format!("alone/{path}"), line));
    assert_eq!(predicted.collect_vec(), errors.into_iter().map(|(path, line, _)| (path, line)).collect_vec());
}

/// Checks a build whose wrapper is this script.
fn check_with_wrapper(script: &str, mode: u32, args: &[&str]) -> Run {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("settings.gradle"), "").unwrap();
    gradle_builds::write_script(&project.path().join("gradlew"), script);
    fs::set_permissions(project.path().join("gradlew"), fs::Permissions::from_mode(mode)).unwrap();
    finish(sepcheck(project.path()).args(args))
}

#[test]
fn a_wrapper_that_cannot_start_names_the_option() {
    let offline = "echo 'Could not install the Gradle distribution' >&2; exit 1";
    assert_cannot_run(&check_with_wrapper(offline, 0o755, &[]), &["gradlew", "Could not install", "--gradle"]);
    assert_cannot_run(&check_with_wrapper("exit 0", 0o644, &[]), &["gradlew", "--gradle"]);
    // Success without an export must not read as a project without findings.
    assert_cannot_run(&check_with_wrapper("exit 0", 0o755, &["--fail-on", "never"]), &["gradlew", "--gradle"]);
}

#[test]
fn the_option_outranks_the_wrapper() {
    assert_cannot_run(&check_with_wrapper("exit 0", 0o755, &["--gradle", "absent/gradle"]), &["absent/gradle"]);
}

#[test]
fn arguments_reach_gradle() {
    let args = ["--gradle-arg", "--offline", "--gradle-arg", "-Pkey=two words"];
    assert_cannot_run(
        &check_with_wrapper("printf '[%s]' \"$@\"; exit 1", 0o755, &args),
        &["[--offline][-Pkey=two words]"],
    );
}

#[test]
fn without_any_gradle_it_cannot_run() {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("settings.gradle"), "").unwrap();
    assert_cannot_run(&finish(sepcheck(project.path()).env("PATH", project.path())), &["PATH", "--gradle"]);
}
