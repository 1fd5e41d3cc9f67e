//! A shift is a note only where that is shown.

use super::casefile::Case;
use super::{check, findings, project, recorded_case, shared_code};

/// Each call shifts on the JVM. The comment at its end says whether the two callees do the same.
const FORWARDERS: &str = r#"
targets: jvm
module lib:
module app: lib
-- lib/commonMain/Store.kt
package lib

expect abstract class Store() {
    fun same(key: String, limit: Long = 10, strict: Boolean = false): Int
    fun otherDefault(key: String, strict: Boolean = false): Int
    fun swapped(first: Int, second: Int, strict: Boolean = false): Int
    fun overridable(key: String, strict: Boolean = false): Int
    fun adjusted(key: String, strict: Boolean = false): Int
    abstract fun inherited(key: String, label: String? = null)
}

abstract class Special : Store() {
    override fun inherited(key: String, label: String?) {}
}

expect val Store.size: Int
expect val Store.broken: Int
-- lib/jvmMain/StoreJvm.kt
package lib

actual abstract class Store {
    actual fun same(key: String, limit: Long, strict: Boolean): Int = 1
    fun same(key: String) = same(key, strict = false, limit = 10)
    actual fun otherDefault(key: String, strict: Boolean): Int = 2
    fun otherDefault(key: String): Int = otherDefault(key, true)
    actual fun swapped(first: Int, second: Int, strict: Boolean): Int = first
    fun swapped(first: Int, second: Int): Int = swapped(second, first, false)
    actual fun overridable(key: String, strict: Boolean): Int = 3
    open fun overridable(key: String): Int = overridable(key, false)
    actual fun adjusted(key: String, strict: Boolean): Int = 4
    fun adjusted(key: String): Int = adjusted(key, false) + 1
    actual abstract fun inherited(key: String, label: String?)
    fun inherited(key: String) { inherited(key, null) }
    val size: Int get() = 5
    val broken: Int get() = 6
}

actual val Store.size: Int get() = size
actual val Store.broken: Int get() = throw UnsupportedOperationException()
-- app/commonMain/App.kt
import lib.*

fun use(store: Store, special: Special) {
    store.same("a") // note
    store.otherDefault("a") // warning
    store.swapped(1, 2) // warning
    store.overridable("a") // warning
    store.adjusted("a") // warning
    special.inherited("a") // note
    store.size // note
    store.broken // warning
}
"#;

#[test]
fn forwarders_are_read_from_source_and_from_bytecode() {
    let case = Case::parse(FORWARDERS);
    let lines = case.files.last().unwrap().1.lines().zip(1..);
    let expected: Vec<_> =
        lines.filter_map(|(line, number)| Some((number, line.split_once("// ")?.1.to_owned()))).collect();
    for model in [case.model(), case.model_with_binaries()] {
        let (_, report) = check(&case.write(&model));
        assert_eq!(findings(&report, "severity"), expected);
        assert!(report["findings"][7].to_string().contains("nothing but throw"));
    }
}

#[test]
fn harmless_shifts_of_the_standard_library_pass() {
    let code = "fun use(list: MutableList<Int>, error: Exception) {\nprintln(1L)\nerror.printStackTrace()\nlist.removeLast()\n}";
    let (status, report) = check(&shared_code(code));
    assert_eq!(findings(&report, "severity"), [2, 3, 4].map(|line| (line, "note".to_owned())));
    assert_eq!(status, 0);
}

#[test]
fn other_shifts_fail() {
    let projects = [
        shared_code("fun use(text: CharArray) = println(text)"),
        shared_code("fun use(list: List<Int>): Int = list.max()"),
        shared_code(
            "fun <T> MutableList<T>.removeLast(): T = first()\nfun use(list: MutableList<Int>): Int = list.removeLast()",
        ),
        project(&recorded_case("reports/compatibility-overload-wins-today")),
    ];
    for project in projects {
        let (status, report) = check(&project);
        assert_eq!((status, &report["findings"][0]["severity"]), (1, &"warning".into()));
    }
}

#[test]
fn suppress_names_a_code() {
    let code = r#"
@Suppress("overload-shift")
fun muted(text: CharArray) = println(text)
@Suppress("sepcheck:link-shift")
fun other(text: CharArray) = println(text)
fun statement(list: List<Int>) {
    @Suppress("sepcheck:link-shift")
    val first = list.max()
    list.max()
}
@Suppress("inference-change")
val row = listOf(1, "a")
"#;
    let (_, report) = check(&shared_code(code));
    let open = report["findings"].as_array().unwrap().iter().filter(|finding| finding["accepted"] != true);
    assert_eq!(Vec::from_iter(open.map(|finding| finding["line"].clone())), [5, 9]);
}

#[test]
fn an_inference_change_names_what_it_reaches() {
    let (_, report) = check(&project(&recorded_case("errors/platform-code-loses-inferred-subtype")));
    let change = report["findings"][0].to_string();
    assert!(
        change.contains("comes from `openStore`") && change.contains("`notes` → `maintain`: new-error"),
        "{change}"
    );
}
