//! Real Gradle builds of many shapes, each checked and then really compiled with the flag. They download gigabytes, so
//! they run only on request: `cargo test --test matrix -- --ignored`.

#![cfg(unix)]

mod gradle_builds;
mod support;

use itertools::Itertools;
use serde_json::Value;

use gradle_builds::{Build, FLAG, GRADLE_8, android_sdk, items, oracle, predicted_errors, real_errors, text};

const NEWEST: &str = "2.5.0";
const PREVIOUS: &str = "2.4.21";
/// Without it the plugin downloads LLVM, which compiling a klib does not need.
const NO_TOOLCHAIN: &str = "-Pkotlin.native.toolchain.enabled=false";

fn build(name: &str, kotlin: &str) -> Build {
    let build = Build::unpack(&["defaults", name], &format!("{name}-{kotlin}"));
    build.append("gradle.properties", &format!("kotlinVersion={kotlin}\nkotlin.native.ignoreDisabledTargets=true\n"));
    build
}

fn with_android_sdk(build: Build) -> Build {
    build.append("local.properties", &format!("sdk.dir={}\n", android_sdk::stand_in().display()));
    build.append("gradle.properties", "android.builder.sdkDownload=false\n");
    build
}

fn check(build: &Build, args: &[&str]) -> Value {
    build.sepcheck(&[&["--format", "json"], args].concat()).json()
}

fn verify(build: &Build, args: &[&str]) -> Value {
    let offline = ["--init-script", oracle::SCRIPT, NO_TOOLCHAIN].map(|argument| format!("--gradle-arg={argument}"));
    build.verify(&[&offline.each_ref().map(String::as_str), args].concat())
}

/// Every target compiles today, and with the flag has errors on just the lines that the report gives.
fn assert_same_errors(build: &Build, report: &Value) {
    assert!(items(report, "unchecked").is_empty(), "{:#}", report["unchecked"]);
    let result = verify(build, &[]);
    let real = real_errors(&result);
    assert!(!real.is_empty(), "the build is meant to break");
    assert_eq!(predicted_errors(report), real);
    assert_ne!(result["result"], "disagrees", "{result:#}");
    println!("{} errors agree", real.len());
}

/// The errors, and each compile task's lists.
fn assert_agrees(build: &Build, report: &Value) {
    let lists = oracle::assert_same_lists(build, &build.sepcheck(&["model"]).json(), &[NO_TOOLCHAIN]);
    println!("the lists of {} source sets agree", lists.len());
    assert_same_errors(build, report);
}

fn advisories(report: &Value, code: &str) -> String {
    let found = items(report, "advisories").iter().filter(|it| it["code"] == code);
    found.map(|it| format!("{} {}", text(it, "module"), text(it, "message"))).join("\n")
}

/// A fresh checkout is unchecked and names the task. Returns the report after `--generate`, which later runs keep up.
fn generated(build: &Build, task: &str) -> Value {
    let before = check(build, &[]);
    assert!(items(&before, "unchecked").iter().any(|it| text(it, "reason").contains(task)), "{before:#}");
    let report = check(build, &["--generate"]);
    assert_eq!(check(build, &[])["unchecked"], report["unchecked"]);
    report
}

#[test]
#[ignore = "the matrix"]
fn ios() {
    let build = build("ios", NEWEST);
    let report = check(&build, &[]);
    assert_eq!(check(&build, &[])["findings"], report["findings"]);
    assert_agrees(&build, &report);
}

#[test]
#[ignore = "the matrix"]
fn c_enums() {
    let build = build("c-enums", NEWEST);
    let mut failures = 0;
    for class in [
        "UIKit.UIDevice",
        "Foundation.NSURLSession",
        "Foundation.NSFileManager",
        "Foundation.NSURL",
        "Foundation.NSLocale",
    ] {
        let source = format!("fun use(value: platform.{class}) = value.description");
        std::fs::write(build.root.join("app/src/iosMain/kotlin/Ios.kt"), source).unwrap();
        let is_predicted = predicted_errors(&check(&build, &[])).iter().any(|it| it.starts_with("iosArm64 "));
        let fails = build.gradle(&[FLAG, NO_TOOLCHAIN, "compileKotlinIosArm64"]).stderr.contains("has no 'actual'");
        assert_eq!(is_predicted, fails, "{class}");
        failures += usize::from(fails);
    }
    assert!(failures > 0, "the build is meant to break");
}

#[test]
#[ignore = "the matrix"]
fn okio() {
    let build = build("okio", NEWEST);
    let report = check(&build, &[]);
    let [finding] = items(&report, "findings") else { panic!("{report:#}") };
    assert_eq!(items(finding, "targets"), ["jvm", "linuxX64"]);
    assert_agrees(&build, &report);
}

#[test]
#[ignore = "the matrix"]
fn hierarchy() {
    let build = build("hierarchy", NEWEST);
    assert_agrees(&build, &check(&build, &[]));
}

#[test]
#[ignore = "the matrix"]
fn scopes() {
    let build = build("scopes", NEWEST);
    assert_agrees(&build, &check(&build, &[]));
}

#[test]
#[ignore = "the matrix"]
fn single_target() {
    let build = build("single-target", NEWEST);
    let report = check(&build, &[]);
    assert!(advisories(&report, "no-metadata-klib").starts_with(":app :lib "), "{report:#}");
    assert_agrees(&build, &report);
}

#[test]
#[ignore = "the matrix"]
fn included_builds() {
    let build = build("included-builds", NEWEST);
    let report = check(&build, &[]);
    let from_subproject = check(&build, &["--project", "app"]);
    assert_eq!(items(&from_subproject, "findings").len(), items(&report, "findings").len());
    assert_agrees(&build, &report);
}

#[test]
#[ignore = "the matrix"]
fn android_target() {
    let build = with_android_sdk(build("android-target", NEWEST));
    build.append("gradle.properties", "androidPluginVersion=8.13.0\n");
    let report = check(&build, &[]);
    let leaves = |variant: &str| {
        let model = build.sepcheck(&["model", "--variant", variant]).json();
        let sets = items(&model, "modules").iter().flat_map(|module| items(module, "sourceSets"));
        sets.filter(|set| set["platform"] == "android").map(|set| text(set, "name").to_owned()).join(" ")
    };
    assert_eq!(
        leaves("paidRelease"),
        "androidPaidRelease androidUnitTestPaidRelease androidRelease androidUnitTestRelease release"
    );
    assert_eq!(build.sepcheck(&["--variant", "gold"]).status, 2);
    assert_agrees(&build, &report);
}

#[test]
#[ignore = "the matrix"]
fn android_target_before_2_5() {
    let build = with_android_sdk(build("android-target", PREVIOUS).on_gradle(GRADLE_8));
    build.append("gradle.properties", "androidPluginVersion=8.7.3\n");
    let report = check(&build, &[]);
    let in_script = items(&report, "findings").iter().filter(|it| it["path"] == "app/build.gradle").collect_vec();
    assert!(matches!(in_script[..], [error] if text(error, "message").contains("plain Android module")), "{report:#}");
    let run = build.gradle(&[FLAG, ":app:compileFreeDebugKotlinAndroid"]);
    assert!(run.stderr.contains("cannot choose between the following variants of project :plain"), "{run:?}");
}

#[test]
#[ignore = "the matrix"]
fn android_library() {
    let build = with_android_sdk(build("android-library", NEWEST));
    let report = check(&build, &[]);
    assert!(advisories(&report, "no-metadata-klib").starts_with(":user :pair "), "{report:#}");
    assert_agrees(&build, &report);
}

#[test]
#[ignore = "the matrix"]
fn ksp() {
    let build = build("ksp", NEWEST);
    assert_agrees(&build, &generated(&build, ":lib:kspCommonMainKotlinMetadata"));
}

#[test]
#[ignore = "the matrix"]
fn sqldelight() {
    let build = build("sqldelight", NEWEST);
    assert_agrees(&build, &check(&build, &[]));
}

#[test]
#[ignore = "the matrix"]
fn compose() {
    let build = build("compose", NEWEST);
    assert_agrees(&build, &check(&build, &[]));
}

#[test]
#[ignore = "the matrix"]
fn cinterop() {
    let build = build("cinterop", NEWEST);
    let report = generated(&build, ":lib:cinteropSqueezeLinuxX64");
    assert!(advisories(&report, "cinterop").contains("KT-88178"), "{report:#}");
    assert_agrees(&build, &report);
}

/// The build has an included one, generators, and targets that cannot be had.
#[test]
#[ignore = "the matrix"]
fn plugin_reports_what_the_command_line_does() {
    let build = Build::copy("tests/gradle_builds/wiring", "plugin-wiring").with_plugin(".gradle");
    build.append("gradle.properties", "org.gradle.configuration-cache=true\n");
    build.append(
        "build.gradle",
        "sepcheck { targets = ['jvm', 'js']; arguments = ['--report', 'json=../report.json'] }",
    );
    let run = build.gradle(&["sepcheck"]);
    assert!(run.stderr.contains("kmp-sepcheck has findings"), "{run:?}");
    let report: Value =
        serde_json::from_slice(&std::fs::read(build.root.with_file_name("report.json")).unwrap()).unwrap();
    assert_eq!(report, check(&build, &["--generate", "--target", "jvm", "--target", "js"]));
}

fn assert_agrees_on(kotlin: &str) {
    let build = build("versions", kotlin).on_gradle(GRADLE_8);
    assert_same_errors(&build, &check(&build, &[]));
}

/// A plugin without the flag is exported as it is, and compiled after the upgrade that the flag needs.
#[test]
#[ignore = "the matrix"]
fn kotlin_2_0_and_2_1() {
    let [older, newer] = ["2.0.21", "2.1.20"].map(|kotlin| check(&build("versions", kotlin).on_gradle(GRADLE_8), &[]));
    for field in ["unchecked", "findings"] {
        assert_eq!(older[field].to_string().replace("2.0.21", "2.1.20"), newer[field].to_string());
    }
    assert_same_errors(&build("versions", NEWEST), &newer);
}

#[test]
#[ignore = "the matrix"]
fn kotlin_2_2() {
    assert_agrees_on("2.2.21");
}

#[test]
#[ignore = "the matrix"]
fn kotlin_2_3() {
    assert_agrees_on("2.3.20");
}

#[test]
#[ignore = "the matrix"]
fn kotlin_2_4() {
    assert_agrees_on(PREVIOUS);
}

/// The report blocks just the modules of which a task fails with the flag. Many of these errors have no place.
fn assert_same_verdicts(name: &str, kotlin: &str) {
    let build = build(&format!("verdicts/{name}"), kotlin);
    let report = check(&build, &[]);
    let targets = std::fs::read_to_string(build.root.join("targets")).unwrap();
    let result = verify(&build, &targets.split_whitespace().flat_map(|target| ["--target", target]).collect_vec());
    let errors = real_errors(&result);
    let was_compiled = |it: &&Value| it["outcome"] == "builds" || it["outcome"] == "fails";
    let compiled =
        items(&result, "compilations").iter().filter(was_compiled).into_group_map_by(|it| text(it, "module"));
    assert!(!compiled.is_empty(), "{result:#}");
    for (module, compilations) in compiled {
        let row = items(&report["summary"], "migration").iter().find(|it| it["module"] == module).unwrap();
        let states: &[_] =
            if compilations.iter().any(|it| it["outcome"] == "fails") { &["blocked"] } else { &["ready", "review"] };
        assert!(states.contains(&text(row, "readiness")), "{module} has {errors:?}: {report:#}");
    }
    assert_ne!(result["result"], "disagrees", "{result:#}");
}

macro_rules! verdicts {
    ($($name:ident: $kotlin:expr,)*) => {
        mod verdicts {
            $(
                #[test]
                #[ignore = "the matrix"]
                fn $name() {
                    super::assert_same_verdicts(&stringify!($name).replace('_', "-"), $kotlin);
                }
            )*
        }
    };
}

verdicts! {
    defects_before_kotlin_2_5: super::PREVIOUS,
    dependency_class_not_visible: super::NEWEST,
    jar_among_klibs: super::NEWEST,
    library_lacks_a_target: super::NEWEST,
    library_mismatch: super::NEWEST,
    metadata_compilation_fails: super::NEWEST,
    metadata_task_disabled: super::NEWEST,
    mockk_in_common_test: super::NEWEST,
    serializer_only_on_actuals: super::NEWEST,
    single_jvm_target_common_test: super::NEWEST,
    single_target_on_2_4: super::PREVIOUS,
    sqldelight_driver_use: super::NEWEST,
    warnings_as_errors: super::NEWEST,
    withheld_on_2_4: super::PREVIOUS,
}
