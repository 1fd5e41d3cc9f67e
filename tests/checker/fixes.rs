//! `--fix` and `--diff`. `tools/referee fixes` has the compiler judge the fixed cases.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kmp_sepcheck::check::{Checker, Mode, Scope};
use kmp_sepcheck::fix::{self, Edit, FileChange, WriteError};
use kmp_sepcheck::project::{LoadOptions, load};
use kmp_sepcheck::syntax::ast::Span;
use kmp_sepcheck::view::Database;
use serde_json::json;
use tempfile::TempDir;

use super::casefile::{Case, sepcheck};
use super::{check, project, recorded_case, shared_code};

const APP: &str = "app/commonMain/App.kt";

/// A library whose two targets both have this code, and an application with this shared code.
fn with_platform_code(args: &str, platform: &str, app: &str) -> String {
    let files = ["jvm", "js"].map(|target| format!("-- lib/{target}Main/Lib.{target}.kt\npackage lib\n{platform}\n"));
    let (common, files) = ("-- lib/commonMain/Lib.kt\npackage lib\n", files.concat());
    format!("args: {args}\nmodule lib:\nmodule app: lib\n{common}{files}-- {APP}\nimport lib.*\n{app}\n")
}

fn read(project: &TempDir, path: &str) -> String {
    fs::read_to_string(project.path().join(path)).unwrap()
}

/// Its status and what it says.
fn run_fix(project: &TempDir) -> (i32, String) {
    let output = sepcheck(project.path()).arg("--fix").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// The project after `--fix`, which has to leave nothing.
fn fixed(case: &str) -> TempDir {
    let project = project(case);
    let (status, said) = run_fix(&project);
    assert_eq!(status, 0, "{said}");
    project
}

#[test]
fn a_fix_keeps_every_other_byte() {
    let project = shared_code("");
    let path = project.path().join(APP);
    fs::write(
        &path,
        b"\xef\xbb\xbf// caf\xe9\r\nval row = listOf(1, \"a\")\r\nfun top(list: List<Int>) = list.max() + 1",
    )
    .unwrap();
    assert_eq!(sepcheck(project.path()).arg("--fix").output().unwrap().status.code(), Some(0));
    let fixed = b"\xef\xbb\xbf// caf\xe9\r\nval row: List<Any> = listOf(1, \"a\")\r\n\
        fun top(list: List<Int>) = (list.maxOrNull() ?: throw NoSuchElementException()) + 1";
    assert_eq!(fs::read(&path).unwrap(), fixed);
}

#[test]
fn a_fix_that_edits_no_file_takes_the_line_ends_of_its_neighbours() {
    let case = Case::parse(include_str!("../cases/overloads/for-loop-iterator.case"));
    let project = case.write(&case.model());
    for (path, text) in &case.files {
        fs::write(project.path().join(path), text.replace('\n', "\r\n")).unwrap();
    }
    sepcheck(project.path()).arg("--fix").output().unwrap();
    let bridges = read(&project, "app/commonMain/PlatformBridges.kt");
    assert!(bridges.ends_with("\r\n") && !bridges.replace("\r\n", "").contains('\n'), "{bridges:?}");
}

#[test]
fn a_diff_writes_nothing() {
    let project = shared_code("val row = listOf(1, \"a\")\n");
    let output = sepcheck(project.path()).arg("--diff").output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("+val row: List<Any> = listOf(1, \"a\")"));
    assert_eq!(fs::read_to_string(project.path().join(APP)).unwrap(), "val row = listOf(1, \"a\")\n");
}

#[test]
fn a_class_of_every_target_gets_an_expect_with_its_constructor() {
    let project = project(&recorded_case("seed/platform-class-of-a-dependency"));
    let diff = String::from_utf8(sepcheck(project.path()).arg("--diff").output().unwrap().stdout).unwrap();
    assert!(diff.contains("+expect class Printer()") && diff.matches("+actual class Printer").count() == 2, "{diff}");
    sepcheck(project.path()).arg("--fix").output().unwrap();
    assert_eq!(check(&project).0, 0);
}

#[test]
fn explicit_api_mode_gets_its_visibilities() {
    let platform =
        "public fun only(): Int = 1\npublic class Box(public val size: Int) { public constructor() : this(0) }";
    let project =
        fixed(&with_platform_code("-Xexplicit-api=strict", platform, "public fun f(): Int = only() + Box().size"));
    let common = read(&project, "lib/commonMain/Lib.kt");
    let class = "public expect class Box(size: Int) {\n    public constructor()\n    public val size: Int\n}";
    assert!(common.contains("public expect fun only(): Int") && common.contains(class), "{common}");
}

#[test]
fn an_expect_class_that_becomes_public_gets_visibilities_for_its_members_and_no_modifier_for_its_constructor() {
    let common = "internal expect open class Engine() { class Part { fun size(): Int } }";
    let actual = "public actual open class Engine { public actual class Part { public actual fun size(): Int = 1 } }";
    let project = fixed(&format!(
        "targets: jvm\nargs: -Xexplicit-api=strict\nmodule app:\n-- {APP}\n{common}\n-- app/jvmMain/Jvm.kt\n{actual}\n\
         -- app/commonTest/Test.kt\npublic class Turbo : Engine()\n"
    ));
    let public = "public expect open class Engine() { public class Part { public fun size(): Int } }\n";
    assert_eq!(read(&project, APP), public);
}

#[test]
fn an_actual_whose_result_must_be_used_gets_no_laxer_expect_where_warnings_fail() {
    let platform = "class Bag : Iterable<String> { override fun iterator() = listOf(\"\").iterator() }";
    let case =
        with_platform_code("-Werror", &format!("actual {platform}"), "fun f(bag: Bag) { bag.iterator().next() }");
    let project = fixed(&case.replacen("package lib\n", "package lib\nexpect class Bag\n", 1));
    let common = read(&project, "lib/commonMain/Lib.kt");
    assert!(!common.contains("    operator fun iterator"), "{common}");
}

#[test]
fn a_new_expect_class_does_not_warn_where_warnings_fail() {
    let code = ("@Suppress(\"unused\") class Printer", "fun f(): Printer = Printer()");
    for (args, count) in [("-Werror", 1), ("-Werror -Xexpect-actual-classes", 0), ("", 0)] {
        let project = fixed(&with_platform_code(args, code.0, code.1));
        for path in ["lib/commonMain/Lib.kt", "lib/jvmMain/Lib.jvm.kt"] {
            let text = read(&project, path);
            assert_eq!(text.matches("EXPECT_ACTUAL_CLASSIFIERS_ARE_IN_BETA_WARNING").count(), count, "{args}: {text}");
            assert!(text.matches("@Suppress").count() <= 1, "{text}");
        }
    }
}

#[test]
fn actual_goes_among_the_modifiers() {
    let platform = "fun /* the val of */ two(): Int = 2\npublic /* fun */ suspend\nfun three(): Int = 3";
    let project = fixed(&with_platform_code("", platform, "suspend fun f(): Int = two() + three()"));
    let marked = "actual fun /* the val of */ two(): Int = 2\npublic /* fun */ actual suspend\nfun three(): Int = 3";
    assert!(read(&project, "lib/jsMain/Lib.js.kt").contains(marked));
}

#[test]
fn a_lateinit_property_cannot_be_an_actual_and_gets_a_bridge() {
    let project = fixed(&with_platform_code("", "lateinit var name: String", "fun f(): String = name"));
    assert_eq!(read(&project, "lib/jvmMain/Lib.jvm.kt"), "package lib\nlateinit var name: String\n");
    assert_eq!(read(&project, "app/commonMain/PlatformBridges.kt"), "internal expect var platformName: String\n");
    assert!(read(&project, "app/jsMain/PlatformBridges.js.kt").contains("get() = name"));
}

#[test]
fn what_the_compiler_makes_up_gets_no_expect() {
    let app = "fun f(): Int = Point(1).copy(x = 2).component1()";
    let project = fixed(&with_platform_code("", "data class Point(val x: Int)", app));
    assert_eq!(
        read(&project, "lib/commonMain/Lib.kt"),
        "package lib\n\nexpect class Point(x: Int) {\n    val x: Int\n}\n"
    );
}

#[test]
fn a_body_goes_before_the_comment_behind_a_class() {
    let case = with_platform_code("", "actual class Box { fun size(): Int = 1 }", "fun f(box: Box): Int = box.size()");
    let project = fixed(&case.replacen("package lib\n", "package lib\nexpect class Box // Hollow.\n", 1));
    assert!(
        read(&project, "lib/commonMain/Lib.kt").ends_with("expect class Box {\n    fun size(): Int\n} // Hollow.\n")
    );
}

#[test]
fn each_package_of_a_folder_gets_its_own_bridges() {
    let file =
        |name: &str| format!("-- app/commonMain/{name}.kt\npackage {name}\nfun f(text: CharArray) = println(text)\n");
    let project = fixed(&format!("module app:\n{}{}", file("a"), file("b")));
    assert!(read(&project, "app/jvmMain/PlatformBridges2.jvm.kt").starts_with("package b\n"));
}

#[test]
fn a_call_that_depends_on_its_place_gets_no_bridge() {
    let case = "targets: jvm android\nmodule app:\n-- app/commonMain/App.kt\n\
        fun f(): Any = Class.forName(\"A\")\nfun g() = assert(true)\nfun h(): Long = System.nanoTime()\n";
    let project = project(case);
    run_fix(&project);
    let kept = "fun f(): Any = Class.forName(\"A\")\nfun g() = assert(true)\n";
    assert_eq!(read(&project, APP), format!("{kept}fun h(): Long = platformNanoTime()\n"));
}

#[test]
fn a_diff_applies_with_git_and_gives_what_fix_writes() {
    let moved = "targets: jvm\nmodule app:\n-- app/commonMain/Two words.kt\nfun f(): Any = java.io.File(\"a\")\n";
    let edited = with_platform_code("", "fun only(): Int = 1", "fun f(text: CharArray) = println(text) to only()");
    for case in [moved, &edited] {
        let [patched, written] = [(); 2].map(|()| {
            let project = project(case);
            for (path, text) in Case::parse(case).files {
                let text = text.trim_end().replace('\n', "\r\n");
                fs::write(project.path().join(path), [b"\xef\xbb\xbf// caf\xe9\r\n", text.as_bytes()].concat())
                    .unwrap();
            }
            project
        });
        let mut diff =
            sepcheck(patched.path()).arg("--diff").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut git = Command::new("git");
        super::support::run(git.current_dir(patched.path()).arg("apply").stdin(diff.stdout.take().unwrap()));
        assert_eq!((diff.wait().unwrap().code(), run_fix(&written).0), (Some(1), 0));
        let contents = |project: &TempDir| {
            let entries = walkdir::WalkDir::new(project.path()).sort_by_file_name().into_iter().map(Result::unwrap);
            let files = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "kt"));
            Vec::from_iter(files.map(|entry| (entry.file_name().to_owned(), fs::read(entry.path()).unwrap())))
        };
        assert_eq!(contents(&patched), contents(&written));
        let is_crlf = |bytes: &[u8]| bytes.split(|byte| *byte == b'\n').rev().skip(1).all(|line| line.ends_with(b"\r"));
        assert!(contents(&written).iter().all(|(_, bytes)| is_crlf(bytes)));
    }
}

/// Each file has a fix that is kept and one that is declined, since inline code is not copied.
#[test]
fn the_work_grows_linearly_with_the_fixes() {
    let work = |count: usize| {
        let code = "fun top#(all: List<Int>): Int = all.max()\ninline fun put#() = write(#)\n";
        let files = (0..count).map(|it| format!("-- app/commonMain/A{it}.kt\n{}", code.replace('#', &it.to_string())));
        let library =
            "-- lib/commonMain/L.kt\nfun write(value: Long) {}\n-- lib/jvmMain/J.kt\nfun write(value: Int) {}\n";
        let folder = project(&format!("module lib:\nmodule app: lib\n{library}{}", String::from_iter(files)));
        let model =
            load(&LoadOptions { directory: folder.path().to_owned(), ..LoadOptions::default() }, &|_| {}).unwrap();
        let events = Arc::new(AtomicUsize::new(0));
        let counter = events.clone();
        let db = Database::observed(move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
        let mut checker = Checker::in_database(db, model, Scope::default(), Mode::Live).unwrap();
        let findings = checker.check().findings;
        events.store(0, Ordering::Relaxed);
        let fixes = checker.fixes_and_moves(&findings);
        assert_eq!((fixes.applied.len(), fixes.declined.len()), (count, count));
        events.load(Ordering::Relaxed)
    };
    let (few, many) = (work(8), work(32));
    assert!(many < 5 * few, "{few} events for 8 files, and {many} for 32");
}

/// How many queries are asked, and how many of them run, while the one fix of the project is tried.
fn work_of_one_fix(case: &str) -> [usize; 2] {
    let folder = project(case);
    let model = load(&LoadOptions { directory: folder.path().to_owned(), ..LoadOptions::default() }, &|_| {}).unwrap();
    let counts = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
    let counters = counts.clone();
    let db = Database::observed(move |event| match event.kind {
        salsa::EventKind::DidValidateMemoizedValue { .. } => _ = counters[0].fetch_add(1, Ordering::Relaxed),
        salsa::EventKind::WillExecute { .. } => _ = counters[1].fetch_add(1, Ordering::Relaxed),
        _ => {}
    });
    let mut checker = Checker::in_database(db, model, Scope::default(), Mode::Live).unwrap();
    let findings = checker.check().findings;
    counts.iter().for_each(|count| count.store(0, Ordering::Relaxed));
    assert_eq!(checker.fixes(&findings).applied.len(), 1);
    counts.each_ref().map(|count| count.load(Ordering::Relaxed))
}

const ONE_FIX: &str = "-- app/commonMain/App.kt\nfun top(all: List<Int>): Int = all.max()\n";

#[test]
fn the_trial_of_one_fix_resolves_no_file_that_it_cannot_affect() {
    let executed = |count: usize| {
        let files = (0..count).map(|it| format!("-- app/commonMain/A{it}.kt\nfun size{it}() = listOf({it}).size\n"));
        work_of_one_fix(&format!("module app:\n{}{ONE_FIX}", String::from_iter(files)))[1]
    };
    assert_eq!(executed(2), executed(20));
}

#[test]
fn the_trial_of_one_fix_asks_nothing_of_a_module_that_it_cannot_affect() {
    let work = |count: usize| {
        let modules = String::from_iter((0..count).map(|it| format!("module m{it}: app\n")));
        let files = (0..count).map(|it| format!("-- m{it}/commonMain/M.kt\nfun size{it}() = listOf({it}).size\n"));
        work_of_one_fix(&format!("module app:\n{modules}{}{ONE_FIX}", String::from_iter(files)))
    };
    assert_eq!(work(2), work(8));
}

/// An `actual` in `lib` would be as good as `own.show` for the call in `other`, which has no finding.
#[test]
fn a_fix_that_would_break_another_module_is_not_made() {
    let case = |call: &str| {
        format!(
            "module lib:\nmodule other: lib\nmodule app: lib\n\
            -- lib/commonMain/Lib.kt\npackage lib\nfun show(value: Any) {{}}\n\
            -- lib/jvmMain/Jvm.kt\npackage lib\nfun show(value: String) {{}}\n\
            -- other/jsMain/Own.kt\npackage own\nfun show(value: String) {{}}\n\
            -- other/jsMain/Use.kt\nimport lib.*\nimport own.*\nfun use() {{ {call} }}\n\
            -- {APP}\nimport lib.*\nfun f() = show(\"\")\n"
        )
    };
    let has_expect = |call| read(&fixed(&case(call)), "lib/commonMain/Lib.kt").contains("expect");
    assert_eq!(["", "show(\"\")"].map(has_expect), [true, false]);
}

/// The compiler has judged each of these results.
#[test]
fn each_kind_of_fix_ends_its_findings() {
    let kinds = [
        (
            "seed/platform-overload-gives-way",
            "lib/jsMain",
            "actual fun describe(value: String): String = describe(value as Any)",
        ),
        ("overloads/for-loop-iterator", "app/jsMain", "import db.iterator as platformIterator"),
        (
            "overloads/stdlib-print-overloads",
            "app/commonMain",
            "internal expect fun platformPrintln(message: CharArray)",
        ),
        ("links/hidden-property-twin", "app/commonMain", "name.platformInitial"),
        ("errors/argument-needs-extra-supertype", "lib/commonMain", "expect class Stream() : Resource"),
        ("errors/constructor-only-in-actual", "lib/commonMain", "    constructor(capacity: Int)"),
        (
            "errors/default-argument-only-on-platform",
            "lib/commonMain",
            "expect fun resize(width: Int, smooth: Boolean = true)",
        ),
        ("errors/modifier-only-in-actual", "lib/commonMain", "infix fun split(parts: Int): Money"),
        ("errors/opt-in-only-in-expect", "app/commonMain", "@OptIn(ExperimentalGpu::class)\nfun startEditor()"),
        ("declarations/expect-class-omits-interface-members", "app/commonMain", "    override fun greet(): String"),
        ("unresolved/companion-only-in-actual", "lib/commonMain", "companion object {\n        fun anonymous(): Token"),
        ("unresolved/typealias", "lib/commonMain", "typealias Headers = HeaderMap"),
        ("reports/unimported-volatile", "app/commonMain", "import kotlin.concurrent.Volatile\n\nclass Pump"),
        ("reports/when-over-library-expect-enum", "app/commonMain", "    else -> throw IllegalStateException()"),
        ("uses/equality-cast-enum-on-the-left", "app/commonMain", "(code as Failure).retryable"),
        ("uses/warning-levels", "one/commonMain", "@Suppress(\"UNNECESSARY_SAFE_CALL\")\nfun safe()"),
        ("unresolved/jdk-member-of-builtin", "app/jvmMain", "error.localizedMessage"),
    ];
    for (case, folder, written) in kinds {
        let project = fixed(&recorded_case(case));
        let files = fs::read_dir(project.path().join(folder)).unwrap();
        let texts = String::from_iter(files.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()));
        assert!(texts.contains(written), "{case}: {texts}");
    }
}

#[test]
fn what_the_jvm_implies_is_written_down() {
    let case = "targets: jvm\nmodule lib:\nmodule app: lib\n-- lib/commonMain/Lib.kt\npackage lib\n\
        expect annotation class Named()\n-- lib/jvmMain/Jvm.kt\npackage lib\nactual typealias Named = Label\n\
        -- lib/jvmMain/lib/Label.java\npackage lib;\nimport java.lang.annotation.*;\n\
        @Target(ElementType.FIELD) public @interface Label {}\n\
        -- app/commonMain/App.kt\nclass User { @lib.Named val name: ByteArray = \"a\".toByteArray() }\n";
    assert_eq!(
        read(&fixed(case), APP),
        "class User { @field:lib.Named val name: ByteArray = \"a\".encodeToByteArray() }\n"
    );
}

#[test]
fn each_fix_is_reported_with_its_place() {
    let project = project(&with_platform_code("", "fun only(): Int = 1", "\nfun f(): Int = only()"));
    let files = "lib/commonMain/Lib.kt, lib/jsMain/Lib.js.kt, lib/jvmMain/Lib.jvm.kt";
    assert_eq!(
        run_fix(&project).1,
        format!("{APP}:3: did add an `expect` for `only` and mark its `actual`s, in {files}.\n")
    );
}

#[test]
fn a_fix_that_would_change_todays_build_is_not_made() {
    // The library's own shared code would come to call the platform's overload.
    let captured = "module lib:\nmodule app: lib\n-- lib/commonMain/Lib.kt\nfun show(value: Any) {}\nfun own() = show(\"\")\n\
        -- lib/jvmMain/Jvm.kt\nfun show(value: String) {}\n-- app/commonMain/App.kt\nfun f() = show(\"\")\n";
    let project = fixed(captured);
    assert_eq!(read(&project, "lib/commonMain/Lib.kt"), "fun show(value: Any) {}\nfun own() = show(\"\")\n");
    assert_eq!(read(&project, APP), "fun f() = platformShow(\"\")\n");

    // A null element would become an exception.
    let nullable =
        fixed("module app:\n-- app/commonMain/App.kt\nfun top(list: List<Int?>): Int? = list.maxBy { it ?: 0 }\n");
    assert!(read(&nullable, APP).contains("list.platformMaxBy {"));

    // The literal is an `Int` on one target and a `Long` on the other.
    let literal = fixed(&recorded_case("overloads/integer-literal-int-to-long"));
    assert!(read(&literal, "app/commonMain/Handshake.kt").contains("    platformWriteSizeInHandshake()\n"));
}

/// Each of these calls takes an `Int` on the JVM and a `Long` on JS, so only a copy keeps it.
fn with_literal_overload(app: &str) -> String {
    let library = "-- lib/commonMain/L.kt\npackage lib\nfun put(value: Long, note: Any? = null): String = \"\"\n\
        -- lib/jvmMain/J.kt\npackage lib\nfun put(value: Int, note: Any? = null): String = \"\"\n";
    format!("module lib:\nmodule app: lib\n{library}-- {APP}\nimport lib.put\n{app}\n")
}

#[test]
fn a_copy_takes_the_variables_the_receiver_and_the_annotations_around_it() {
    let app =
        "class Box<T>(val item: T) {\n    @Suppress(\"unused\") fun f(all: List<T>) = put(1, all + item).length\n}";
    let project = fixed(&with_literal_overload(app));
    assert!(read(&project, APP).contains("fun f(all: List<T>) = platformPutInF(all).length"));
    let signature = "fun <T> Box<T>.platformPutInF(all: List<T>): String";
    assert_eq!(read(&project, "app/commonMain/AppBridges.kt"), format!("internal expect {signature}\n"));
    let actual = format!("import lib.put\n\n@Suppress(\"unused\")\ninternal actual {signature} = put(1, all + item)\n");
    assert_eq!(read(&project, "app/jsMain/AppBridges.js.kt"), actual);
}

#[test]
fn code_that_would_mean_something_else_in_another_function_is_not_copied() {
    for app in [
        "private val note = 1\nfun f() = put(1, note)",
        "fun f(note: Int?) = run { put(1, note ?: return@f) }.let { }",
        "class Box { var size = 0\n    set(value) { field = put(1, field).length } }",
        "open class Base { open fun f() = \"\" }\nclass Own : Base() { override fun f() = put(1, super.f()) }",
        "inline fun f(note: Int) = put(1, note)",
        "fun f(note: Int?) { all@ while (true) put(1, note ?: break@all) }",
    ] {
        let project = project(&with_literal_overload(app));
        assert_eq!(run_fix(&project).0, 1, "{app}");
        assert_eq!(read(&project, APP), format!("import lib.put\n{app}\n"));
    }
    // The variable changes before it is read, so it goes along.
    let project = fixed(&with_literal_overload("fun f() {\n    var size = 0\n    put(1, ++size)\n}"));
    assert_eq!(read(&project, APP), "import lib.put\nfun f() {\n    platformF()\n}\n");
}

#[test]
fn the_default_of_an_annotation_stays_a_constant() {
    let project = project(&recorded_case("advice/const-only-on-actuals"));
    run_fix(&project);
    assert!(read(&project, APP).contains("val level: Int = Build.LEVEL)"));
}

#[test]
fn an_enum_keeps_a_constructor_that_does_more_than_pass_on() {
    let case = |entries: &str, delegation: &str| {
        let class = format!("enum class Level(val rank: Int, val tag: String) {{\n    {entries};\n{delegation}}}\n");
        let case =
            format!("module lib:\nmodule app: lib\n-- lib/commonMain/L.kt\n{class}-- {APP}\nfun f(it: Level) {{}}\n");
        (project(&case), class)
    };
    let (plain, _) = case("LOW(1 + 1), TOP(9, \"t\")", "\n    constructor(rank: Int) : this(rank, \"\")\n");
    assert_eq!(run_fix(&plain).0, 0);
    assert_eq!(read(&plain, "lib/commonMain/L.kt"), case("LOW(1 + 1, \"\"), TOP(9, \"t\")", "").1);
    for secondary in ["this(rank + 1, \"\")", "this(rank, \"\") { println() }", "this(0, \"\")"] {
        let (project, class) = case("LOW(1)", &format!("    constructor(rank: Int) : {secondary}\n"));
        assert_eq!((run_fix(&project).0, read(&project, "lib/commonMain/L.kt")), (1, class));
    }
}

#[test]
fn no_expect_is_added_where_a_target_is_not_checked() {
    let case = Case::parse("module app:\n-- app/commonMain/App.kt\nfun f(text: CharArray) = println(text)\n");
    let mut model = case.model();
    model["gaps"] =
        json!([{ "code": "missing-target", "module": ":app", "target": "ios", "reason": "it was not exported" }]);
    let (status, said) = run_fix(&case.write(&model));
    assert!(status == 1 && said.contains("not every target") && said.contains("nothing that can be fixed"), "{said}");
}

#[test]
fn a_file_that_changed_stops_all_writing() {
    let folder = tempfile::tempdir().unwrap();
    let change = |path: &str| {
        let edit = Edit { path: path.to_owned(), span: Span::default(), text: "// fixed\n".to_owned() };
        FileChange { path: path.to_owned(), before: Some("checked".to_owned()), edits: vec![edit], moved_to: None }
    };
    fs::write(folder.path().join("A.kt"), "checked").unwrap();
    fs::write(folder.path().join("B.kt"), "edited since").unwrap();
    assert!(
        matches!(fix::write(folder.path(), &[change("A.kt"), change("B.kt")]), Err(WriteError::Changed(path)) if path == "B.kt")
    );
    let texts = fs::read_dir(folder.path()).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    assert_eq!(texts.collect::<std::collections::BTreeSet<_>>(), ["checked", "edited since"].map(String::from).into());
}
