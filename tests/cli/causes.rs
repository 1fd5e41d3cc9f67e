//! One cause for each thing to do, with advice that fits, on code whose errors the compiler has confirmed.

use itertools::Itertools;

use super::*;

fn case(name: &str) -> Case {
    Case::parse(&fs::read_to_string(format!("tests/cases/{name}.case")).unwrap())
}

fn json_report(project: &TempDir, args: &[&str]) -> Value {
    serde_json::from_str(&report(project, &[args, &["--format", "json"]].concat())).unwrap()
}

/// The cause of each error's first use, and the number of its sites.
fn causes(project: &TempDir) -> Vec<(Value, usize)> {
    let report = json_report(project, &[]);
    let errors = report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    let causes = errors.map(|it| &it["cause"]).sorted_by_key(|it| (it["id"].to_string(), it["part"] != "use"));
    causes.dedup_by_with_count(|left, right| left["id"] == right["id"]).map(|(count, it)| (it.clone(), count)).collect()
}

fn ids(causes: &[(Value, usize)]) -> Vec<(&str, usize)> {
    causes.iter().map(|(cause, count)| (cause["id"].as_str().unwrap(), *count)).collect()
}

#[track_caller]
fn assert_says(text: &Value, part: &str) {
    assert!(text.to_string().contains(part), "no {part:?} in {text}");
}

fn written(name: &str) -> TempDir {
    let case = case(name);
    case.write(&case.model())
}

#[test]
fn imports_uses_and_their_consequences_are_one_cause() {
    let project = written("advice/one-loss-with-its-consequences");
    let causes = causes(&project);
    assert_eq!(
        ids(&causes).into_iter().map(|(id, _)| id).collect_vec(),
        ["lost org.pool.Pool", "lost org.pool.locked"]
    );
    let terminal = report(&project, &[]);
    assert!(terminal.contains(", an import\n") && terminal.contains(", which follows from it\n"), "{terminal}");
    for format in ["terminal", "concise", "html", "github"] {
        let text = report(&project, &["--all", "--format", format]);
        assert!(!text.contains("<unknown") && !text.contains("&lt;unknown"), "{text}");
    }
}

#[test]
fn a_source_set_for_the_jvm_alone_is_one_cause() {
    let case = case("advice/jvm-helpers-in-common-code");
    let mut model = case.model();
    model["modules"][0]["script"] = json!("app/build.gradle.kts");
    let causes = causes(&case.write(&model));
    // The others are a function with a common equivalent, and one that common code has, but deprecates.
    let [(replaced, 1), _, (cause, 20)] = &causes[..] else { panic!("{:?}", ids(&causes)) };
    assert_says(&replaced["advice"], "`decodeToString`");
    assert_says(&cause["advice"], "to `jvmMain`");
    let lines = [
        r#"kotlin.sourceSets.getByName("commonMain").kotlin.setSrcDirs(emptyList<String>())"#,
        r#"kotlin.sourceSets.getByName("jvmMain").kotlin.srcDirs("commonMain")"#,
    ];
    assert_eq!(cause["build"], json!({ "script": "app/build.gradle.kts", "lines": lines }));
}

#[test]
fn a_module_that_shared_code_no_longer_sees_is_one_cause() {
    let case = Case::parse(
        "module lib:\nmodule app: lib\n-- lib/commonMain/Lib.kt\npackage lib\nclass One\nclass Two\n\
         -- app/commonMain/App.kt\nimport lib.*\nval both: List<Any> = listOf(One(), Two())",
    );
    let mut model = case.model();
    model["modules"][1]["script"] = json!("app/build.gradle");
    model["modules"][1]["sourceSets"][0]["dependencies"].as_array_mut().unwrap().retain(|it| it["module"].is_null());
    let undeclared = causes(&case.write(&model));
    assert_eq!(ids(&undeclared), [("unseen :lib in :app commonMain", 3)]);
    assert_says(&undeclared[0].0["build"], r#"implementation(project(\":lib\"))"#);

    model["advisories"] = json!([{ "code": "no-metadata-klib", "module": ":app", "library": ":lib", "message": "" }]);
    assert_eq!(ids(&causes(&case.write(&model))), [("no metadata of :lib commonMain", 3)]);
}

#[test]
fn the_user_acts_on_a_library_without_a_common_api() {
    let case = Case::parse("module app:\n-- app/commonTest/Test.kt\nfun test() = kotlin.test.assertTrue(true)");
    let mut model = case.model();
    for set in
        model["modules"][0]["sourceSets"].as_array_mut().unwrap().iter_mut().filter(|it| it["name"] == "commonTest")
    {
        set["dependencies"].as_array_mut().unwrap().retain(|it| !it.to_string().contains("kotlin-test"));
    }
    for (cause, _) in causes(&case.write(&model)) {
        assert_says(&cause["title"], "`commonTest` sees nothing of kotlin-test");
        assert_eq!(cause["actor"], "user");
    }
}

#[test]
fn what_differs_between_the_common_and_the_platform_declaration_is_said() {
    let constants = causes(&written("advice/const-only-on-actuals"));
    assert_eq!(ids(&constants), [("constant LEVEL", 2), ("constant VERSION", 5)]);
    assert_says(&constants[0].0["evidence"], "`const` only on the platform");

    let lock = written("advice/lock-object-aliased-to-any");
    assert_eq!(ids(&causes(&lock)), [("alias locks.Monitor", 3)]);

    let others = causes(&written("advice/supertype-or-import-missing"));
    assert_eq!(ids(&others), [("import db.use", 2), ("supertype kotlin.Comparable of db.Version", 1)]);
    assert_says(&others[0].0["advice"], "Add `import db.use`");
}

#[test]
fn the_errors_of_one_expect_are_one_cause_whatever_the_compiler_calls_them() {
    let supertype = causes(&written("errors/argument-needs-extra-supertype"));
    assert_eq!(ids(&supertype), [("supertype io.Resource of io.Stream", 3)]);
    let alias = causes(&written("errors/actual-typealias-identity"));
    assert_eq!(ids(&alias), [("alias files.Handle", 2)]);
    assert_eq!(causes(&written("errors/lambda-of-a-lost-inline-function")).len(), 1);
}

#[test]
fn what_common_code_has_is_advised_before_an_expect() {
    let code = "fun bytes(text: String): ByteArray = text.toByteArray()";
    let case = Case::parse(&format!("targets: jvm\nmodule app:\n-- app/commonMain/App.kt\n{code}"));
    let advice = json!(causes(&case.write(&case.model())).iter().map(|(cause, _)| &cause["advice"]).collect_vec());
    assert_says(&advice, "Call `encodeToByteArray`");
    assert!(!advice.to_string().contains("expect"), "{advice}");
}

#[test]
fn the_two_sides_never_read_the_same() {
    for name in ["advice/lock-object-aliased-to-any", "advice/smart-cast-on-main-property-in-test"] {
        let report = json_report(&written(name), &["--all"]);
        for finding in report["findings"].as_array().unwrap() {
            assert!(
                finding["separate"].is_null() || finding["today"]["text"] != finding["separate"]["text"],
                "{finding}"
            );
        }
    }
}

#[test]
fn the_report_says_on_which_kotlin_the_flag_works() {
    // Before 2.5.0, the plugin gives a source set with one target no dependencies. Since, a jar there breaks `HashMap`.
    let project = |code: &str, has_defect: bool, has_jar: bool| {
        let case = Case::parse(&format!("kotlin: 2.4.21\ntargets: jvm\nmodule app:\n-- app/commonMain/App.kt\n{code}"));
        let mut model = case.model();
        let module = &mut model["modules"][0];
        module["script"] = json!("app/build.gradle.kts");
        let sets = module["sourceSets"].as_array_mut().unwrap();
        for set in sets.iter_mut().filter(|it| has_jar && (it["name"] == "commonMain" || it["name"] == "jvmMain")) {
            set["dependencies"].as_array_mut().unwrap().push(json!({ "path": support::kotlin_test_jvm() }));
        }
        if has_defect {
            sets[0]["withheld"] = json!({ "single-compilation": sets[0]["dependencies"] });
        }
        case.write(&model)
    };
    let map = "val cache = HashMap<String, String>()";
    for (project, args, expected) in [
        (project(map, true, false), &[][..], &["With Kotlin 2.5.0, no compile error", "Upgrade to Kotlin 2.5.0"][..]),
        (project(map, false, true), &[], &["Ready", "With Kotlin 2.5.0, the flag fails :app"]),
        (
            project(map, false, true),
            &["--kotlin-version", "2.5.0"],
            &["Blocked", "With Kotlin 2.4.21, no compile error"],
        ),
        (project(map, true, true), &[], &["With Kotlin 2.5.0, the build fails too", "Leave the flag off"]),
    ] {
        let text = report(&project, args);
        assert!(expected.iter().all(|part| text.contains(part)), "no {expected:?} in\n{text}");
        assert_eq!(text.contains("Upgrade to"), expected.contains(&"Upgrade to Kotlin 2.5.0"), "{text}");
    }
}

#[test]
fn a_jar_moves_to_the_jvm_if_it_is_declared_and_is_excluded_if_it_is_brought() {
    let (case, jar) = (
        Case::parse("module app:\n-- app/commonMain/App.kt\nval cache = HashMap<Int, Int>()"),
        support::kotlin_test_jvm(),
    );
    let lines = |script: &str, chain: &[&str]| {
        let mut model = case.model();
        let module = &mut model["modules"][0];
        (module["script"], module["broughtBy"]) = (json!(script), json!({ jar.to_str().unwrap(): chain }));
        (0..2).for_each(|set| {
            module["sourceSets"][set]["dependencies"].as_array_mut().unwrap().push(json!({ "path": jar }))
        });
        causes(&case.write(&model))[0].0["build"]["lines"].clone()
    };
    let added = r#"kotlin.sourceSets.getByName("jvmMain").dependencies { implementation("org:jar:1") }"#;
    assert_eq!(
        lines("build.gradle", &["org:jar:1"]),
        json!(["// Remove org:jar:1 from the dependencies of commonMain.", added])
    );
    assert_eq!(lines("build.gradle", &["org:ui:1", "org:jar:1"])[1], r#"    exclude(group: "org", module: "jar")"#);
    assert_eq!(
        lines("build.gradle.kts", &["org:ui:1", "org:jar:1"])[1],
        r#"    exclude(group = "org", module = "jar")"#
    );
}

#[test]
fn the_readme_shows_the_report_of_a_jar_in_shared_code() {
    let case = Case::parse("module app:\n-- app/commonMain/App.kt\npackage app\n\nval cache = HashMap<String, Int>()");
    let (mut model, jar) = (case.model(), json!({ "path": support::kotlin_test_jvm() }));
    (0..2).for_each(|set| {
        model["modules"][0]["sourceSets"][set]["dependencies"].as_array_mut().unwrap().push(jar.clone())
    });
    let (report, shown) = (report(&case.write(&model), &[]), support::readme_output("error[new-error]"));
    assert!(report.contains(shown), "{shown} is not in {report}");
}

#[test]
fn a_jvm_source_set_that_uses_its_jar_becomes_platform_code() {
    let code = "import kotlin.test.Asserter\nval cache = HashMap<Int, Asserter>()\n";
    let case = Case::parse(&format!("targets: jvm\nmodule app:\n-- app/commonMain/App.kt\n{code}"));
    let (mut model, jar) = (case.model(), support::kotlin_test_jvm());
    let module = &mut model["modules"][0];
    (module["script"], module["broughtBy"]) = (json!("build.gradle"), json!({ jar.to_str().unwrap(): ["org:jar:1"] }));
    (0..2)
        .for_each(|set| module["sourceSets"][set]["dependencies"].as_array_mut().unwrap().push(json!({ "path": jar })));
    let project = case.write(&model);
    let lines = &causes(&project)[0].0["build"]["lines"];
    assert_eq!(lines[1], r#"kotlin.sourceSets.getByName("jvmMain").kotlin.srcDirs("app/commonMain")"#);
    assert_eq!(lines[3], r#"    def declared = configurations.getByName("commonMain" + kind).dependencies"#);
}
