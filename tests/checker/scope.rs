//! Predictions for some modules or another compiler, and the errors of metadata compilations.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::casefile::{Case, sepcheck};

/// With the flag, `describe` shifts in both users, and so the type of `label` loses its `length`.
const THREE_MODULES: &str = "
module lib:
module first: lib
module second: lib first
-- lib/commonMain/Lib.kt
fun describe(value: Any): Any = value
-- lib/jvmMain/Jvm.kt
fun describe(value: String): String = value
-- first/commonMain/First.kt
fun label() = describe(\"\")
-- second/commonMain/Second.kt
fun own() { describe(\"\") }
-- second/jvmMain/Platform.kt
fun show() = label().length
";

fn project(text: &str, edit: impl FnOnce(&mut Value)) -> TempDir {
    let case = Case::parse(text);
    let mut model = case.model();
    edit(&mut model);
    case.write(&model)
}

fn run(project: &TempDir, arguments: &[&str]) -> (i32, Value) {
    let output = sepcheck(project.path()).args(["--format", "json"]).args(arguments).output().unwrap();
    let report =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| String::from_utf8_lossy(&output.stderr).into());
    (output.status.code().unwrap(), report)
}

/// Each finding as its file, its code and whether its module has the flag already.
fn listed(report: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let file = finding["path"].as_str().unwrap().rsplit('/').next().unwrap();
        format!(
            "{file} {}{}",
            finding["code"].as_str().unwrap(),
            if finding["switched"] == true { " switched" } else { "" }
        )
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn one_module_is_predicted_with_what_it_does_to_its_users() {
    let project = project(THREE_MODULES, |_| {});
    let (status, report) = run(&project, &["--module", ":first"]);
    assert_eq!(status, 1);
    assert_eq!(
        listed(&report),
        ["First.kt inference-change", "First.kt overload-shift", "Platform.kt unresolved-reference"]
    );
    assert_eq!(listed(&run(&project, &["--module", "second"]).1), ["Second.kt overload-shift"]);
    assert_eq!(run(&project, &["--module", "lib"]).0, 0);
    assert_eq!(
        run(&project, &["--module", "third"]),
        (2, json!("error: the project has no module named third; it has :lib, :first, :second\n"))
    );
}

#[test]
fn only_the_gaps_that_bear_on_the_named_modules_count() {
    let gap = json!([{ "code": "missing-artifact", "module": ":other", "target": "js", "reason": "gone" }]);
    let project = project(&format!("module other:{THREE_MODULES}"), |model| model["gaps"] = gap);
    assert_eq!([run(&project, &["--module", "lib"]).0, run(&project, &["--module", "other"]).0], [0, 3]);
}

#[test]
fn updating_a_baseline_for_one_module_keeps_the_entries_of_the_others() {
    let project = project(THREE_MODULES, |_| {});
    let update = |modules: &[&str]| {
        run(&project, &[&["--baseline", "known.json", "--update-baseline"], modules].concat());
        std::fs::read_to_string(project.path().join("known.json")).unwrap()
    };
    assert_eq!(update(&[]), update(&["--module", "lib"]));
}

#[test]
fn what_the_flag_has_changed_is_listed_and_sets_no_status() {
    let project = project(THREE_MODULES, |model| model["modules"][2]["separateCompilation"] = true.into());
    let (status, report) = run(&project, &["--module", "lib"]);
    assert_eq!((status, listed(&report)), (0, vec!["Second.kt overload-shift switched".to_owned()]));
    // What the other modules would do to it is still to come.
    let (status, report) = run(&project, &[]);
    assert_eq!(
        (status, &listed(&report)[2..]),
        (1, &["Second.kt overload-shift switched", "Platform.kt unresolved-reference"].map(String::from)[..])
    );
}

#[test]
fn a_set_with_only_jars_sees_the_jdk_from_kotlin_2_5() {
    let code = "targets: jvm\nmodule app:\n-- app/commonMain/App.kt\n-- app/javaMain/Files.kt\nimport java.io.File\n";
    let project = project(code, |model| {
        let sets = model["modules"][0]["sourceSets"].as_array_mut().unwrap();
        sets.push(json!({ "name": "javaMain", "roots": ["app/javaMain"], "dependsOn": ["commonMain"], "dependencies": sets[1]["dependencies"] }));
        sets[1]["dependsOn"] = json!(["javaMain"]);
    });
    assert_eq!(run(&project, &["--kotlin-version", "2.5.0"]).0, 0);
    let (_, report) = run(&project, &["--kotlin-version", "2.4.21"]);
    assert_eq!(
        (listed(&report), &report["summary"]["compiler"]),
        (vec!["Files.kt unresolved-reference".to_owned()], &json!("2.4.21"))
    );
}

#[test]
fn the_report_names_the_compiler_that_it_predicts_for() {
    let on = |version: &str| run(&project(THREE_MODULES, |model| model["kotlinVersion"] = version.into()), &[]).1;
    assert_eq!([&on("2.1.20")["summary"]["compiler"], &on("2.3.21")["summary"]["compiler"]], ["2.5.0", "2.3.21"]);
    assert_eq!(on("2.9.0-RC")["advisories"][0]["code"], "newer-compiler");
    let (status, message) = run(&project(THREE_MODULES, |_| {}), &["--kotlin-version", "2.2.0"]);
    assert!(status == 2 && message.as_str().unwrap().contains("Kotlin has the flag since 2.2.20"), "{message}");
}

/// The compiler confirms it: `tools/referee judge` says that the user is blocked by this error.
#[test]
fn an_error_of_a_metadata_compilation_counts_if_the_flag_makes_another_read_it() {
    let library = "module lib:\n-- lib/commonMain/Lib.kt\n@RequiresOptIn annotation class Risky\n@Risky fun risk() {}\nfun take() { risk() }";
    let opt_in_on_targets = |model: &mut Value| {
        let sets = model["modules"].as_array_mut().unwrap().last_mut().unwrap()["sourceSets"].as_array_mut().unwrap();
        sets[1..].iter_mut().for_each(|leaf| leaf["compilerArgs"] = json!(["-opt-in=Risky"]));
    };
    assert_eq!(run(&project(library, opt_in_on_targets), &[]).0, 0);
    let (_, report) = run(&project(&format!("module app: lib\n{library}"), opt_in_on_targets), &[]);
    assert_eq!(
        (listed(&report), &report["findings"][0]["targets"]),
        (vec!["Lib.kt new-error".to_owned()], &json!(["metadata"]))
    );
}

#[test]
fn shared_tests_are_unchecked_for_a_compiler_without_friends() {
    let project = project("module app:\n-- app/commonTest/Test.kt\nfun test() {}", |_| {});
    let (status, report) = run(&project, &["--kotlin-version", "2.2.21"]);
    assert_eq!((status, &report["unchecked"][0]["code"]), (3, &json!("compiler-version")));
}

#[test]
fn an_argument_that_changes_the_language_is_unchecked_by_name() {
    let with = |argument: &'static str| {
        let add = |model: &mut Value| model["modules"][0]["compilerArgs"] = json!([argument]);
        run(&project("module app:\n-- app/commonMain/App.kt\nfun main() {}", add), &[])
    };
    for argument in ["-Xcollection-literals", "-XXLanguage:+SomethingNew", "-XXLanguage:-WhenGuards"] {
        let (status, report) = with(argument);
        assert_eq!((status, &report["unchecked"][0]["code"]), (3, &json!("compiler-argument")));
        assert!(report["unchecked"][0]["reason"].as_str().unwrap().contains(argument));
    }
    assert_eq!(with("-XXLanguage:+WhenGuards").0, 0);
}

#[test]
fn a_plugin_that_is_not_known_is_unchecked_by_name() {
    let plugins = json!(["com.example.inject", "org.jetbrains.kotlin.noarg"]);
    let add = |model: &mut Value| model["modules"][0]["plugins"] = plugins;
    let (status, report) = run(&project("module app:\n-- app/commonMain/App.kt\nfun main() {}", add), &[]);
    let [entry] = &report["unchecked"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((status, &entry["code"]), (3, &json!("unknown-plugin")));
    assert!(entry["reason"].as_str().unwrap().contains("com.example.inject"));
}

#[test]
fn an_aliased_annotation_is_unchecked_under_a_plugin_that_is_not_modelled() {
    let case = "targets: jvm
module lib:
module app: lib
-- lib/commonMain/Lib.kt
package lib
expect annotation class Open()
annotation class Component
-- lib/jvmMain/Jvm.kt
package lib
actual typealias Open = Component
-- app/commonMain/App.kt
import lib.*
@Open class Service
@Component class Plain
";
    let with = |plugins: Value| run(&project(case, |model: &mut Value| model["modules"][1]["plugins"] = plugins), &[]);
    let (status, report) = with(json!(["org.jetbrains.kotlin.allopen"]));
    let lines: Vec<_> = report["unchecked"].as_array().unwrap().iter().filter_map(|it| it["line"].as_u64()).collect();
    assert_eq!((status, lines), (3, vec![2]));
    assert_eq!(with(json!([])).0, 0);
}

const PLATFORM_MEMBER: &str = "module lib:
module app: lib
-- lib/commonMain/Lib.kt
package lib
class Box
-- lib/jvmMain/Jvm.kt
package lib
fun Box.open(): Int = 1
-- app/commonMain/App.kt
import lib.*
";

#[test]
fn a_suppressed_compile_error_still_blocks() {
    let text = format!("targets: jvm\n{PLATFORM_MEMBER}@Suppress(\"unresolved-reference\") fun use() = Box().open()");
    let (_, report) = run(&project(&text, |_| {}), &[]);
    assert_eq!(report["findings"][0]["accepted"], true);
    assert_eq!(report["summary"]["answer"]["readiness"], "blocked");
}

#[test]
fn one_undecided_site_among_thousands_is_unchecked_if_its_name_can_mean_something_else() {
    let plain: String = (0..2000).map(|number| format!("fun plain{number}() = Box()\n")).collect();
    let text = format!("targets: jvm\n{PLATFORM_MEMBER}{plain}fun use() = generated().open()");
    let (status, report) = run(&project(&text, |_| {}), &[]);
    let reasons = report["unchecked"].as_array().unwrap().iter().map(|entry| entry["reason"].as_str().unwrap());
    assert_eq!(
        (status, reasons.filter(|reason| reason.starts_with("`open` could change")).count()),
        (3, 1),
        "{report}"
    );
}
