//! Where the pairing of library classes may fail and that is not predicted. Sure failures are in `tests/cases/pairing`.

use serde_json::{Value, json};

use super::casefile::{Case, sepcheck};

/// The status, and the line and reason of each unchecked entry.
fn unchecked(text: &str, edit: impl FnOnce(&mut Value)) -> (i32, Vec<(u64, String)>) {
    let case = Case::parse(text);
    let mut model = case.model();
    edit(&mut model);
    let project = case.write(&model);
    let output = sepcheck(project.path()).args(["--format", "json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let entries = report["unchecked"].as_array().unwrap().iter();
    let entries = entries.map(|it| (it["line"].as_u64().unwrap(), it["reason"].as_str().unwrap().to_owned()));
    (output.status.code().unwrap(), entries.collect())
}

/// Shared code gets the module `new`, and the target `old`.
fn skewed(new: &str, old: &str, code: &str) -> (i32, Vec<(u64, String)>) {
    let text = format!(
        "targets: jvm\nmodule old:\nmodule new:\nmodule app: new
-- old/commonMain/Lib.kt\npackage lib\n{old}
-- new/commonMain/Lib.kt\npackage lib\n{new}
-- app/commonMain/App.kt\nimport lib.*\n{code}\n"
    );
    unchecked(&text, |model| model["modules"][2]["sourceSets"][1]["dependencies"][0]["module"] = json!(":old"))
}

#[test]
fn a_class_whose_versions_differ_in_their_headers_is_unchecked() {
    // With the flag, the compiler reports SEALED_INHERITOR_IN_DIFFERENT_MODULE.
    let (status, entries) = skewed("sealed interface Shape", "interface Shape", "class Square : Shape");
    let [(2, reason)] = &entries[..] else { panic!("{entries:?}") };
    assert_eq!((status, reason.contains("different versions of `Shape`")), (3, true));
}

#[test]
fn a_member_that_differs_between_versions_matters_only_to_a_subclass() {
    let [new, old] = ["interface Task { suspend fun run() {} }", "interface Task { fun run() {} }"];
    let (status, entries) = skewed(new, old, "fun keep(task: Task) {}\nclass Job : Task");
    assert_eq!((status, entries.len(), entries[0].0), (3, 1, 3));
    assert_eq!(skewed(new, old, "fun keep(task: Task) {}"), (0, Vec::new()));
}

#[test]
fn a_version_that_only_adds_what_an_actual_may_is_checked() {
    let old = "open class Base { fun kept() {}; open fun added() {} }";
    assert_eq!(skewed("open class Base { fun kept() {} }", old, "class Own : Base()"), (0, Vec::new()));
}

#[test]
fn a_crash_that_depends_on_the_order_of_lookups_is_unchecked() {
    // Kotlin 2.4.21 crashes on this, and passes if `other` has the interface in its signature.
    let text = "kotlin: 2.4.21\ntargets: jvm\nmodule lib:\nmodule app: lib
-- lib/commonMain/Lib.kt
interface Sink<V> { fun accept(value: V) {} }
interface BufferedSink<W> : Sink<W>
class Pipe<E> : Sink<E>, BufferedSink<E>
fun buffered(): BufferedSink<String> = Pipe()
-- app/commonMain/App.kt
fun other() { buffered().accept(\"\") }
fun emit(pipe: Pipe<String>) = pipe.accept(\"line\")
";
    let (status, entries) = unchecked(text, |_| {});
    let [(2, reason)] = &entries[..] else { panic!("{entries:?}") };
    assert_eq!((status, reason.contains("order of its lookups")), (3, true));
}

#[test]
fn an_unresolved_name_in_platform_code_is_unchecked_only_beside_a_jar() {
    let with = |jar: &str| {
        let text = format!(
            "targets: jvm\n{jar}module app:\n-- app/commonMain/App.kt\nfun shared() {{}}
-- app/jvmMain/Jvm.kt\nfun next(): Any = BuildConfig.CODE + 1\n"
        );
        unchecked(&text, |_| {})
    };
    let (status, entries) = with("maven common jvm: org.jetbrains:annotations:23.0.0\n");
    assert_eq!((status, entries.len(), entries[0].1.starts_with("`BuildConfig`")), (3, 1, true));
    assert_eq!(with(""), (0, Vec::new()));
}
