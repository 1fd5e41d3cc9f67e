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
