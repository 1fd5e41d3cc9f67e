//! Without a library, the findings are those of the whole project that the library cannot affect.

use super::*;

/// It uses kotlin-test in ways that fail or differ if either half of that is missing, and has nothing to find.
const USES_LIBRARY: &str = r#"import kotlin.test.*

class Strict(private val other: Asserter) : Asserter by other {
    override fun fail(message: String?): Nothing = other.fail(message)
}
class Outer {
    fun format(value: Any) = ""
    fun inner() = object : Asserter {
        override fun fail(message: String?): Nothing = error(format(1))
        override fun fail(message: String?, cause: Throwable?): Nothing = error("")
    }
}
class Reader {
    fun read(asserter: Asserter) = 1
    fun read(name: String) = 2
    fun first(): Int = read("")
}
val declared: Asserter = asserter
fun throughType() = declared.let { it.toString() }
fun inferred() = assertNotNull("")
fun choose(asserter: Asserter) = 1
fun choose(value: Any) = ""
fun throughVariable(): Int {
    val lost = assertNotNull(mapOf("" to ""))
    val entry = lost[""]
    val next = assertNotNull(listOf("").iterator())
    val first = next.next()
    fun String.local() = length
    return first.local() + entry!!.local()
}
fun verify(strict: Strict): Int {
    val chosen = choose(strict)
    assertFails { return@assertFails }.let { it.message }
    return chosen + inferred().length
}
"#;
/// It has a finding beside a use of the library.
const MIXED: &str = r#"import kotlin.test.assertEquals

fun mixed() {
    assertEquals(1, 1)
    lib.describe("")
    inferred().let { it.length }
}
"#;
const BESIDE: &str = "app/commonMain/Mixed.kt:5:9 overload-shift jvm";

/// The model in which `app` has something else in place of these files, or nothing.
fn without(model: &Value, files: &[&PathBuf], mut replace: impl FnMut(&Path) -> Option<Value>) -> Value {
    let mut model = model.clone();
    for set in model["modules"][1]["sourceSets"].as_array_mut().unwrap() {
        let entries = set["dependencies"].as_array().unwrap().iter().filter_map(|entry| {
            files.iter().find(|file| entry["path"] == json!(file)).map_or(Some(entry.clone()), |file| replace(file))
        });
        set["dependencies"] = entries.collect();
    }
    model
}

fn absent(file: &Path) -> Option<Value> {
    Some(json!({ "path": Path::new("absent").join(file.file_name().unwrap()) }))
}

/// Gives `app` this jar, and names a klib of the same library that is not there.
fn add_jar_without_klib(project: &Project, coordinates: &str) {
    let jar = support::maven(coordinates);
    let stem = jar.file_stem().unwrap().to_str().unwrap().replace("-jvm", "").replace("-desktop", "");
    project.add_to_app(0, "dependencies", json!({ "path": format!("{stem}-commonMain.klib") }));
    project.add_to_app(1, "dependencies", json!({ "path": jar }));
}

fn project() -> (Project, Value, [PathBuf; 3]) {
    let (project, files) =
        (Project::new(), [support::kotlin_test_common(), support::kotlin_test_jvm(), support::kotlin_test_js()]);
    files.iter().enumerate().for_each(|(set, path)| project.add_to_app(set, "dependencies", json!({ "path": path })));
    project.write("app/commonMain/Uses.kt", USES_LIBRARY);
    project.write("app/commonMain/Mixed.kt", MIXED);
    let model = serde_json::from_str(&project.read(MODEL)).unwrap();
    (project, model, files)
}

#[test]
fn a_missing_library_adds_no_finding_and_takes_none_that_it_cannot_affect() {
    let (project, model, [common, jvm, js]) = project();
    project.check().assert_complete(&[SHIFT, LOST, BESIDE, OTHER]);
    let renamed = |file: &Path| Some(json!({ "path": Path::new("absent").with_extension(file.extension().unwrap()) }));
    for files in [&[&common][..], &[&jvm], &[&js], &[&common, &jvm, &js]] {
        let mut with_gap = without(&model, files, |_| None);
        with_gap["gaps"] = json!([{ "code": "missing-artifact", "module": ":app", "reason": "Gradle failed" }]);
        for model in [without(&model, files, absent), without(&model, files, renamed), with_gap] {
            project.write(MODEL, model.to_string());
            let outcome = project.check();
            assert_eq!(outcome.findings, [SHIFT, LOST, BESIDE, OTHER], "without {files:?}");
            let codes: Vec<_> = outcome.unchecked.iter().map(|entry| &entry["code"]).collect();
            assert!(!codes.is_empty() && codes.iter().all(|code| *code == "missing-artifact"), "{outcome:#?}");
        }
    }
}

/// Nothing in the statement of the finding comes from the library, though its declaration uses it.
#[test]
fn a_statement_that_takes_nothing_from_the_missing_library_keeps_its_findings() {
    let (project, model, [common, jvm, _]) = project();
    project.write("lib/commonMain/Pick.kt", "package lib\nfun pick(value: Any): Any = value");
    project.write("lib/jvmMain/Pick.kt", "package lib\nfun pick(value: String): String = value");
    let code = "inline fun <reified T> name(value: T): Any = T::class
        fun run(text: String) {
            kotlin.test.assertEquals(1, 1)
            name(lib.pick(text))
        }";
    project.write("app/commonMain/Reified.kt", code);
    let whole = project.check().findings;
    assert!(whole.contains(&"app/commonMain/Reified.kt:4:13 inference-change jvm".to_owned()), "{whole:#?}");
    for file in [&common, &jvm] {
        project.write(MODEL, without(&model, &[file], absent).to_string());
        assert_eq!(project.check().findings, whole, "without {file:?}");
    }
}

#[test]
fn an_error_that_only_the_missing_library_causes_hides_nothing_else_in_its_file() {
    let (project, model, [common, ..]) = project();
    project.write("lib/commonMain/Real.kt", "package lib\nexpect class Real");
    for target in ["jvm", "js"] {
        project.write(&format!("lib/{target}Main/Real.kt"), "package lib\nactual typealias Real = Double");
    }
    let code = "fun same(a: lib.Real, b: lib.Real) = a == b\nfun test() = kotlin.test.assertEquals(1, 1)";
    project.write("app/commonMain/Same.kt", code);
    let whole = project.check().findings;
    assert!(whole.iter().any(|it| it.contains("Same.kt") && it.contains("comparison-change")), "{whole:#?}");
    project.write(MODEL, without(&model, &[&common], absent).to_string());
    assert_eq!(project.check().findings, whole);
}

/// On the JVM it is an alias of `Any`, so nothing but the written name leads to the library.
#[test]
fn an_alias_of_the_missing_library_is_not_reported_as_lost() {
    let project = Project::new();
    let jar = support::maven("co.touchlab:stately-concurrency-jvm:2.1.0:jar");
    project.add_to_app(0, "dependencies", json!({ "path": "stately-concurrency-2.1.0-commonMain.klib" }));
    project.add_to_app(1, "dependencies", json!({ "path": jar }));
    project.write("app/commonMain/Alias.kt", "import co.touchlab.stately.concurrency.*\nval lock = Synchronizable()");
    let findings = project.check().findings;
    assert!(!findings.is_empty() && !findings.iter().any(|it| it.contains("Alias.kt")), "{findings:#?}");
}

/// The klib has an `expect` for each annotation, and the jar has only Java.
#[test]
fn a_java_class_that_the_missing_klib_declares_is_not_reported_as_lost() {
    let project = Project::new();
    let jar = support::maven("org.jetbrains:annotations:23.0.0:jar");
    let stem = jar.file_stem().unwrap().to_str().unwrap().replace("23.0.0", "26.0.2-commonMain");
    project.add_to_app(0, "dependencies", json!({ "path": format!("{stem}.klib") }));
    project.add_to_app(1, "dependencies", json!({ "path": jar }));
    let code = "import org.intellij.lang.annotations.Language\nfun parse(@Language(\"json\") text: String) {}";
    project.write("app/commonMain/Marked.kt", code);
    let findings = project.check().findings;
    assert!(!findings.is_empty() && !findings.iter().any(|it| it.contains("Marked.kt")), "{findings:#?}");
}

/// Without `@Composable` a function type is another, in files that never name the library.
#[test]
fn a_change_that_the_other_half_ends_is_not_reported() {
    let project = Project::new();
    let mut model: Value = serde_json::from_str(&project.read(MODEL)).unwrap();
    model["modules"][1]["plugins"] = json!(["org.jetbrains.kotlin.plugin.compose"]);
    project.write(MODEL, model.to_string());
    add_jar_without_klib(&project, "org.jetbrains.compose.runtime:runtime-desktop:1.8.2:jar");
    project.write("app/commonMain/Pane.kt", "class Pane(val content: @androidx.compose.runtime.Composable () -> Unit)");
    project.write("app/commonMain/Copy.kt", "fun copy(pane: Pane): Pane = Pane(pane.content)");
    assert_eq!(project.check().findings, [SHIFT, LOST, OTHER]);
}

/// The jar's alias leads to the JDK, so it is of no more use to shared code than no library at all.
#[test]
fn what_follows_from_an_alias_of_a_java_class_is_not_reported() {
    let project = Project::new();
    add_jar_without_klib(&project, "io.arrow-kt:arrow-atomic-jvm:1.2.4:jar");
    let code = "import arrow.atomic.Atomic
        class Cell(first: Any?) {
            private val held = Atomic(first)
            val value get() = held.get()
        }
        fun read(first: Any?) { val value = Atomic(first).get() }";
    project.write("app/commonMain/Cell.kt", code);
    assert_eq!(project.check().findings, [SHIFT, LOST, OTHER]);
}

/// Each has findings of a kind that a missing library can cause too, and none uses kotlin-test.
#[test]
fn a_library_that_the_code_does_not_use_takes_no_finding() {
    for case in [
        "errors/ambiguity-without-platform-overload",
        "errors/actual-typealias-identity",
        "declarations/jvm-record-in-common",
        "declarations/metadata-overrides",
        "uses/warnings-on-platform-types",
        "pairing/alias-to-missing-annotation",
    ] {
        let case = Case::parse(&fs::read_to_string(format!("tests/cases/{case}.case")).unwrap());
        let (mut model, halves) = (case.model(), [support::kotlin_test_common(), support::kotlin_test_jvm()]);
        for module in model["modules"].as_array_mut().unwrap() {
            for set in module["sourceSets"].as_array_mut().unwrap() {
                let half = ["commonMain", "jvmMain"].iter().position(|name| set["name"] == *name);
                set["dependencies"].as_array_mut().unwrap().extend(half.map(|it| json!({ "path": halves[it] })));
            }
        }
        let project = Project(case.write(&model));
        let whole = project.check().findings;
        assert!(!whole.is_empty());
        for half in &halves {
            let absent = absent(half).unwrap()["path"].to_string();
            project.write(MODEL, model.to_string().replace(&json!(half).to_string(), &absent));
            assert_eq!(project.check().findings, whole, "without {half:?}");
        }
    }
}

/// `currentStackTrace` is in the jar alone, and the missing klib is plainly not kotlin-test's.
#[test]
fn a_klib_without_a_platform_half_casts_no_doubt_on_other_libraries() {
    let (project, ..) = project();
    project.write("app/commonMain/Lookup.kt", "import kotlin.test.currentStackTrace");
    let whole = project.check().findings;
    assert!(whole.iter().any(|it| it.contains("Lookup.kt")), "{whole:#?}");
    project.add_to_app(0, "dependencies", json!({ "path": "atomicfu-0.29.0-commonMain.klib" }));
    assert_eq!(project.check().findings, whole);
}

/// Only the platform has `Json`, which implements an interface of the missing jar.
#[test]
fn the_import_of_a_class_is_lost_whatever_its_supertypes_are() {
    let project = Project::new();
    let library = |name: &str| support::maven(&format!("org.jetbrains.kotlinx:kotlinx-serialization-{name}:1.6.3:jar"));
    let klib = support::source_set_klib(&library("core"), "commonMain");
    project.add_to_app(0, "dependencies", json!({ "path": klib }));
    project.add_to_app(1, "dependencies", json!({ "path": library("json-jvm") }));
    project.add_to_app(1, "dependencies", absent(&library("core-jvm")).unwrap());
    project.write(
        "app/commonMain/Text.kt",
        "import kotlinx.serialization.json.Json\nimport kotlinx.serialization.KSerializer",
    );
    let lost = project.check().findings.into_iter().filter(|it| it.contains("Text.kt")).collect::<Vec<_>>();
    assert!(lost.len() == 1 && lost[0].contains(":1:30 unresolved-reference jvm"), "{lost:?}");
}

/// Both halves are missing, so only the library's name tells whether it may add to a package that is imported.
#[test]
fn a_library_shares_only_a_package_that_it_is_named_like() {
    let (project, mut model, _) = project();
    project.write("app/commonMain/Star.kt", "import okio.*\nimport lib.*\nfun star() = describe(\"\")");
    let okio = json!({ "path": support::maven("com.squareup.okio:okio-jvm:3.16.0:jar") });
    model["modules"][1]["sourceSets"][1]["dependencies"].as_array_mut().unwrap().push(okio);
    for (library, is_kept) in [("org.slf4j:slf4j-api:2.0.17", true), ("com.squareup.okio:okio-assets:3.16.0", false)] {
        model["gaps"] = json!([{ "code": "missing-artifact", "module": ":app", "reason": format!("No {library}") }]);
        project.write(MODEL, model.to_string());
        let findings = project.check().findings;
        assert_eq!(findings.iter().any(|it| it.contains("Star.kt:3")), is_kept, "{library}: {findings:#?}");
    }
}

#[test]
fn the_report_counts_the_unchecked_lines_by_target_and_library() {
    let (project, model, [_, jvm, _]) = project();
    let mut model = without(&model, &[&jvm], |_| Some(json!({ "path": "kotlin-test.jar" })));
    model["modules"][2]["sourceSets"][2]["dependencies"] = json!([]);
    project.write(MODEL, model.to_string());
    let text = String::from_utf8(project.command().output().unwrap().stdout).unwrap();
    for expected in [
        "2 items unchecked, in 2 modules, with 22 lines of shared code\n",
        ", 21 lines unchecked on jvm for want of kotlin-test.jar\n",
        "Not checked: 21 lines of :app on jvm, for want of kotlin-test.jar\n",
        "Not checked: 1 line of :other on js, for want of the standard library\n",
    ] {
        assert!(text.contains(expected), "no {expected:?} in\n{text}");
    }
}

#[test]
fn what_is_not_resolved_hides_no_change_in_silence() {
    let project = Project::of(&SOURCES.replace("lib.describe(\"\")", "1"));
    project.write("lib/commonMain/Log.kt", "package lib\nexpect class Log(a: Any) { fun put(a: Any) }");
    let actual = "package lib\nactual class Log actual constructor(a: Any) { actual fun put(a: Any) {}";
    project.write("lib/jsMain/Log.kt", format!("{actual} }}"));
    project
        .write("lib/jvmMain/Log.kt", format!("{actual}\nconstructor(a: String) : this(1)\nfun put(a: String) {{}} }}"));
    for code in ["lib.Log(1).put(BuildConfig.NAME)", "lib.Log(BuildConfig.NAME)", "maxOf([1].size, lib.Printer())"] {
        project.write(APP, format!("fun start() {{ {code} }}"));
        assert_ne!(project.check().status, 0, "{code}");
    }
}
