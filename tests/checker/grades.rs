//! A shift is a note only where that is shown.

use kmp_sepcheck::decl::behaviour::{Behaviour, Passed};
use kmp_sepcheck::library::Library;
use serde_json::{Value, json};

use super::casefile::Case;
use super::support::maven;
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

/// The same on two targets, through chains of functions.
const CHAINS: &str = r#"
module lib:
module app: lib
-- lib/commonMain/Lib.kt
package lib

object Plain
fun core(value: Any, limit: Int = 10, style: Any = Plain): Int = value.hashCode() + limit
fun chained(value: Any, limit: Int = 10): Int = core(value, limit)
fun parallel(value: Any): Int = core(value, 3, Plain)
fun apart(value: Any): Int = core(value, 3, Plain)
fun dropped(value: Any): Int = core(value)
fun failing(value: Any): Int = throw IllegalStateException()
expect object Pools
expect val Pools.main: Any
-- lib/PLATFORM/Platform.kt
package lib

internal fun middle(value: Any, limit: Int): Int = chained(value, limit)
fun chained(value: String, limit: Int = 10): Int = middle(value, limit)
fun parallel(value: String): Int = core(value, 3, Plain)
fun apart(value: String): Int = core(value, 4, Plain)
fun dropped(value: String) { dropped(value as Any) }
fun failing(value: String): Int = 1
actual object Pools { val main: Any get() = Any() }
@Deprecated("", level = DeprecationLevel.HIDDEN) actual val Pools.main: Any get() = Pools.main
-- app/commonMain/App.kt
import lib.*

fun use(keep: (Any) -> Unit) {
    chained("a") // note
    parallel("a") // note
    apart("a") // warning
    dropped("a") // note
    keep(dropped("a")) // warning
    failing("a") // warning
    Pools.main // note
}
"#;

/// Twins that forward, as those of Ktor's `webSocket` and of `runBlocking` do.
const TWINS: &str = r#"
targets: jvm
module lib:
module app: lib
-- lib/commonMain/Routes.kt
package lib

fun route(path: String, port: Int = 80): Any = path + port
fun port(path: String, port: Int = 80): Any = path + port
-- lib/jvmMain/Compatibility.kt
package lib

@Deprecated("", level = DeprecationLevel.HIDDEN) fun route(path: String, port: Int = 80) { route(path, port) }
@Deprecated("", level = DeprecationLevel.HIDDEN) fun port(path: String, port: Int = 81) { port(path, port) }
-- app/commonMain/App.kt
import lib.*

fun routing(block: () -> Unit) = block()
fun use() {
    route("a") // note
    routing { route("a") } // note
    println(route("a")) // warning
    port("a") // warning
}
"#;

/// The report of the case, in which each finding has the severity that the comment in its line says.
fn graded(case: &Case, model: &Value) -> Value {
    let lines = case.files.last().unwrap().1.lines().zip(1..);
    let expected = lines.filter_map(|(line, number)| Some((number, line.split_once("// ")?.1.to_owned())));
    let (_, report) = check(&case.write(model));
    assert_eq!(findings(&report, "severity"), Vec::from_iter(expected));
    report
}

#[test]
fn forwarders_are_read_from_source_and_from_bytecode() {
    let case = Case::parse(FORWARDERS);
    for model in [case.model(), case.model_with_binaries()] {
        assert!(graded(&case, &model)["findings"][7].to_string().contains("nothing but throw"));
    }
}

#[test]
fn chains_are_followed_in_source_bytecode_and_klibs() {
    let (before, platform) = CHAINS.split_once("-- lib/PLATFORM").unwrap();
    let (platform, after) = platform.split_at(platform.find("-- app/").unwrap());
    let case = Case::parse(&format!("{before}-- lib/jvmMain{platform}-- lib/jsMain{platform}{after}"));
    for model in [case.model(), case.model_with_binaries()] {
        let report = graded(&case, &model);
        assert_eq!(report["findings"][0]["targets"], json!(["jvm", "js"]));
        assert!(report["findings"][5].to_string().contains("nothing but throw"));
    }
}

#[test]
fn a_twin_that_forwards_is_harmless_unless_its_other_result_is_used() {
    let case = Case::parse(TWINS);
    for model in [case.model(), case.model_with_binaries()] {
        graded(&case, &model);
    }
}

#[test]
fn everyday_coroutines_are_ready() {
    let case = Case::parse(
        "targets: jvm\nmaven: org.jetbrains.kotlinx:kotlinx-coroutines-core:1.11.0\nmodule app:\n-- app/commonMain/App.kt\n\
        import kotlinx.coroutines.*\nfun now(): Int = runBlocking { 1 } // note\n\
        fun io(): CoroutineDispatcher = Dispatchers.IO // note\n",
    );
    graded(&case, &case.model());
}

/// Its source is `fun <T> Flow<T>.conflate(): Flow<T> = buffer(CONFLATED)`, and Kotlin 2.1 compiled it.
#[test]
fn the_code_of_an_older_klib_is_read() {
    let library = Library::open(&maven("org.jetbrains.kotlinx:kotlinx-coroutines-core-js:1.10.2:klib"), 0).unwrap();
    let conflate = &library.callables("kotlinx.coroutines.flow".into(), "conflate".into());
    let conflate = conflate.iter().find(|callable| callable.annotations.deprecation.is_none()).unwrap();
    let Behaviour::Forwards { target, inputs, drops_result } = library.compiled(conflate).unwrap().behaviour else {
        panic!("it only calls `buffer`");
    };
    assert_eq!((inputs, drops_result), (vec![Passed::Input(0), Passed::Constant("-1".into()), Passed::Default], false));
    assert_eq!(library.compiled_routine(&target).unwrap().routine.name, "buffer");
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

#[test]
fn a_twin_with_the_same_code_is_harmless() {
    let severity = |body: &str| {
        let case = format!(
            "targets: jvm\nmodule lib:\nmodule app: lib\n-- lib/commonMain/Lib.kt\npackage lib\n\
             fun String.shift(by: Long): String = this\nfun String.back(by: Int): String = shift(-(by.toLong()))\n\
             -- lib/jvmMain/Jvm.kt\npackage lib\n@Deprecated(\"\", level = DeprecationLevel.HIDDEN)\n\
             fun String.back(by: Int): String = {body}\n-- app/commonMain/App.kt\nimport lib.back\nfun f() = \"\".back(1)\n"
        );
        check(&project(&case)).1["findings"][0]["severity"].clone()
    };
    assert_eq!(severity("this.shift(-by.toLong())"), "note");
    for other in ["shift(by.toLong())", "shift((-by).toLong())", "trim().shift(-by.toLong())"] {
        assert_eq!(severity(other), "warning", "{other}");
    }
}
