//! Reads Java class files: the JDK's, and ones that `javac` makes of small sources.

mod support;

use std::fs;
use std::io::{Cursor, Write};
use std::process::Command;
use std::sync::LazyLock;

use kmp_sepcheck::class_id;
use kmp_sepcheck::decl::jvm::{self, Nullability};
use kmp_sepcheck::decl::{Classifier, DeprecationLevel};
use kmp_sepcheck::kotlin::Version;
use kmp_sepcheck::library::{Library, inspect};
use kmp_sepcheck::name::ClassId;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

static JDK: LazyLock<Library> = LazyLock::new(|| Library::open_jdk(&support::jdk21(), None, 0).unwrap());

const IN_TYPES: &str = "@java.lang.annotation.Target(java.lang.annotation.ElementType.TYPE_USE)";

/// Compiles `package p` sources, with the nullability annotations that they may use, into a folder.
fn compile(sources: &[(&str, &str)]) -> TempDir {
    let (folder, classes) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let imports = "package p; import java.util.*; import org.jspecify.annotations.*; import javax.annotation.Nonnull;";
    let mut files = vec![
        ("Nullable", format!("package org.jspecify.annotations; {IN_TYPES} public @interface Nullable {{}}")),
        ("NonNull", format!("package org.jspecify.annotations; {IN_TYPES} public @interface NonNull {{}}")),
        ("NullMarked", "package org.jspecify.annotations; public @interface NullMarked {}".to_owned()),
        (
            "Nonnull",
            "package javax.annotation; public @interface Nonnull { When when() default When.ALWAYS; }".to_owned(),
        ),
        ("When", "package javax.annotation; public enum When { ALWAYS, UNKNOWN, MAYBE, NEVER }".to_owned()),
        ("Unmodifiable", format!("package org.jetbrains.annotations; {IN_TYPES} public @interface Unmodifiable {{}}")),
        ("Mutable", "package kotlin.annotations.jvm; public @interface Mutable {}".to_owned()),
    ];
    files.extend(sources.iter().map(|(name, text)| (*name, format!("{imports} {text}"))));
    let mut javac = Command::new(support::jdk21().join("bin/javac"));
    javac.arg("-d").arg(classes.path());
    for (name, text) in files {
        let path = folder.path().join(format!("{name}.java"));
        fs::write(&path, text).unwrap();
        javac.arg(path);
    }
    support::run(&mut javac);
    classes
}

fn header(library: &Library, id: &str) -> String {
    match library.classifier(ClassId(id.into())) {
        Some(Classifier::Class(class)) => class.to_string(),
        other => panic!("{id} is {other:?}"),
    }
}

fn members(library: &Library, id: &str, name: &str) -> Vec<String> {
    library.members(ClassId(id.into()), name.into()).iter().map(ToString::to_string).collect()
}

#[test]
fn the_jdk_shows_its_exported_packages() {
    assert!(["java", "java.io", "javax.crypto", "sun.misc"].iter().all(|package| JDK.has_package((*package).into())));
    assert!(!JDK.has_package("jdk.internal.misc".into()) && !JDK.has_package("java.absent".into()));
    // It is not exported, but is the superclass of the exported `jdk.jfr.Event`.
    assert_eq!(header(&JDK, "jdk.internal.event/Event"), "abstract class Event");
    assert_eq!(JDK.classifier(class_id!("java.util/Map$Entry")), None);
}

#[test]
fn jdk_types_are_mapped_and_flexible() {
    assert_eq!(
        header(&JDK, "java.util/ArrayList"),
        "open class ArrayList<E> : AbstractList<E!>, MutableList<E!>, RandomAccess, Cloneable, Serializable"
    );
    assert_eq!(
        members(&JDK, "java.util/Map", "entrySet"),
        ["abstract fun entrySet(): (Mutable)Set<(Mutable)Map.Entry<K!, V!>!>!"]
    );
    assert_eq!(
        members(&JDK, "java.util/Collections", "addAll"),
        ["static fun <T> addAll(p0: MutableCollection<in T!>!, vararg p1: T!): Boolean"]
    );
    assert_eq!(members(&JDK, "java.io/File", "getParentFile"), ["open fun getParentFile(): File!"]);
    assert_eq!(members(&JDK, "java.lang/String", "toCharArray"), ["open fun toCharArray(): CharArray!"]);
    assert_eq!(members(&JDK, "java.lang/Class", "getMethods"), ["open fun getMethods(): Array<(out) Method!>!"]);
    assert_eq!(members(&JDK, "java.lang/Math", "PI"), ["static const val PI: Double"]);
    assert_eq!(members(&JDK, "java.lang/Thread.State", "NEW"), ["enum entry NEW"]);
    assert_eq!(
        members(&JDK, "java.math/BigDecimal", "compareTo"),
        ["open operator fun compareTo(p0: BigDecimal!): Int"]
    );
    let stop = &JDK.members(class_id!("java.lang/Thread"), "stop".into())[0];
    assert_eq!(stop.annotations.deprecation_at(Version::language(2, 0)), Some(DeprecationLevel::Warning));
}

#[test]
fn the_whole_jdk_can_be_printed() {
    let mut out = Vec::new();
    inspect(&support::jdk21(), &mut out).unwrap();
    let listing = String::from_utf8(out).unwrap();
    assert!(listing.contains("\npackage java.util.concurrent\n") && !listing.contains("<unknown>"));
}

#[test]
fn annotations_decide_nullability() {
    let classes = compile(&[
        (
            "Plain",
            "interface Plain<T> {
                @Nonnull String declared(@Nonnull T a, String b);
                List<@NonNull String> inside(@Nullable String @NonNull [] a, @NonNull Integer[] b);
            }",
        ),
        (
            "Marked",
            "@NullMarked interface Marked<T, U extends @Nullable Object> { Map<T, @Nullable String> all(U u); }",
        ),
    ]);
    let library = Library::open(classes.path(), 0).unwrap();
    assert_eq!(members(&library, "p/Plain", "declared"), ["abstract fun declared(p0: T & Any, p1: String!): String"]);
    assert_eq!(
        members(&library, "p/Plain", "inside"),
        ["abstract fun inside(p0: Array<(out) String?>, p1: Array<(out) Int>!): (Mutable)List<String>!"]
    );
    assert_eq!(header(&library, "p/Marked"), "package-private interface Marked<T : Any, U>");
    assert_eq!(members(&library, "p/Marked", "all"), ["abstract fun all(p0: U): (Mutable)Map<T, String?>"]);
}

#[test]
fn annotations_decide_mutability_and_can_weaken_a_promise() {
    let source = "import static javax.annotation.When.*; import org.jetbrains.annotations.Unmodifiable;
        interface Said {
            @Nonnull(when = MAYBE) String when(@Nonnull(when = UNKNOWN) String a, @Nonnull(when = ALWAYS) String b);
            @Nonnull @Unmodifiable List<@Unmodifiable Set<String>> view(@kotlin.annotations.jvm.Mutable List<String> a);
        }";
    let classes = compile(&[("Said", source)]);
    let library = Library::open(classes.path(), 0).unwrap();
    assert_eq!(members(&library, "p/Said", "when"), ["abstract fun when(p0: String!, p1: String): String?"]);
    assert_eq!(
        members(&library, "p/Said", "view"),
        ["abstract fun view(p0: MutableList<String!>!): List<Set<String!>!>"]
    );
}

#[test]
fn classes_keep_their_shape() {
    let classes = compile(&[
        (
            "Outer",
            "public class Outer<T> {
                public class Inner<U> { public Inner(int size) {} public Inner<String> same(T t) { return null; } }
                public Outer raw(List list) { return new Outer<T>() {}; }
                protected static int count;
            }",
        ),
        ("Has$Dollar", "public sealed interface Has$Dollar { record Point(int x) implements Has$Dollar {} }"),
        ("Tag", "public @interface Tag { Class<?> type() default Object.class; int[] value(); }"),
    ]);
    let library = Library::open(classes.path(), 0).unwrap();
    assert_eq!(header(&library, "p/Outer.Inner"), "open inner class Outer.Inner<U>");
    assert_eq!(members(&library, "p/Outer.Inner", "<init>"), ["constructor Outer.Inner(p0: Int)"]);
    assert_eq!(members(&library, "p/Outer.Inner", "same"), ["open fun same(p0: T!): Outer.Inner<String!, T!>!"]);
    assert_eq!(members(&library, "p/Outer", "raw"), ["open fun raw(p0: (Mutable)List<*>!): Outer<*>!"]);
    assert_eq!(members(&library, "p/Outer", "count"), ["protected static var count: Int"]);
    assert_eq!(library.classifier(class_id!("p/Outer.1")), None);
    assert_eq!(header(&library, "p/Has$Dollar"), "sealed interface Has$Dollar");
    assert_eq!(library.classifier(class_id!("p/Has.Dollar")), None);
    assert_eq!(members(&library, "p/Has$Dollar.Point", "x"), ["private val x: Int", "open fun x(): Int"]);
    assert_eq!(members(&library, "p/Tag", "<init>"), ["constructor Tag(vararg value: Int, type: KClass<*> = ...)"]);
    assert_eq!(members(&library, "p/Tag", "value"), ["val value: IntArray"]);
    let single = Library::open(&classes.path().join("p/Outer.class"), 0).unwrap();
    assert_eq!(header(&single, "p/Outer"), "open class Outer<T>");
}

/// The names are those of the compiler's `JvmAnnotationNames.kt`.
#[test]
fn only_the_annotations_that_the_compiler_enforces_count() {
    for (annotation, nullability) in [
        ("org.checkerframework.checker.nullness.compatqual/NonNullDecl", Some(Nullability::NotNull)),
        ("org.checkerframework.checker.nullness.compatqual/NullableDecl", Some(Nullability::Nullable)),
        ("edu.umd.cs.findbugs.annotations/PossiblyNull", Some(Nullability::Nullable)),
        ("org.jspecify.nullness/Nullable", Some(Nullability::Nullable)),
        ("io.vertx.codegen.annotations/Nullable", Some(Nullability::Nullable)),
        ("androidx.annotation/RecentlyNonNull", None),
        ("lombok/Nullable", None),
    ] {
        assert_eq!(jvm::nullability(ClassId(annotation.into())), nullability, "{annotation}");
    }
}

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in entries {
        zip.start_file(*name, options).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// `Main` as it runs, a stub of it with one more method, and `Bundled`.
static CLASSES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let real =
        compile(&[("Main", "public class Main { public void run() {} }"), ("Bundled", "public class Bundled {}")]);
    let stub =
        compile(&[("Main", "public class Main { public void run() { throw new Error(); } public void more() {} }")]);
    [(&real, "Main"), (&stub, "Main"), (&real, "Bundled")]
        .map(|(folder, class)| fs::read(folder.path().join(format!("p/{class}.class"))).unwrap())
});

fn with_archive(entries: &[(&str, &[u8])], test: impl FnOnce(Library)) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, zip(entries)).unwrap();
    test(Library::open(file.path(), 0).unwrap());
}

#[test]
fn an_aar_holds_its_classes_in_jars() {
    let [main, stub, bundled] = &*CLASSES;
    let [main, stub, bundled] = [("p/Main.class", main), ("p/Main.class", stub), ("p/Bundled.class", bundled)]
        .map(|(name, it)| zip(&[(name, it)]));
    let entries =
        [("AndroidManifest.xml", &b""[..]), ("classes.jar", &main), ("libs/b.jar", &bundled), ("api.jar", &stub)];
    with_archive(&entries[..3], |library| {
        assert_eq!(
            [header(&library, "p/Main"), header(&library, "p/Bundled")],
            ["open class Main", "open class Bundled"]
        );
    });
    // Like the Android plugin's `AarToClassTransform`, it compiles against `api.jar` alone. The other jars still run.
    with_archive(&entries, |library| {
        assert_eq!(members(&library, "p/Main", "more"), ["open fun more(): Unit"]);
        assert_eq!(library.classifier(class_id!("p/Bundled")), None);
        let has_code = |name: &str| library.compiled(&library.members(class_id!("p/Main"), name.into())[0]).is_some();
        assert!(has_code("run") && !has_code("more"));
    });
}

#[test]
fn the_later_classes_of_a_multi_release_jar_are_ignored() {
    let [main, later, bundled] = &*CLASSES;
    let entries = [
        ("META-INF/MANIFEST.MF", &b"Multi-Release: true\n"[..]),
        ("META-INF/versions/9/p/Main.class", later),
        ("META-INF/versions/9/p/Bundled.class", bundled),
        ("p/Main.class", main),
    ];
    with_archive(&entries, |library| {
        assert_eq!(library.member_names(class_id!("p/Main")), ["<init>", "run"]);
        assert_eq!(library.classifier(class_id!("p/Bundled")), None);
    });
}

#[test]
fn a_jar_with_more_entries_than_fit_without_zip64() {
    let names: Vec<String> = (0..=u16::MAX).map(|number| number.to_string()).collect();
    let fillers = names.iter().map(|name| (name.as_str(), &b""[..]));
    let entries: Vec<_> = fillers.chain([("p/Main.class", &CLASSES[0][..])]).collect();
    with_archive(&entries, |library| assert_eq!(header(&library, "p/Main"), "open class Main"));
}

#[test]
fn an_earlier_release_lacks_the_later_api() {
    for (release, has_is_blank, has_records) in [(8, false, false), (11, true, false), (21, true, true)] {
        let jdk = Library::open_jdk(&support::jdk21(), Some(release), 0).unwrap();
        assert_eq!(!members(&jdk, "java.lang/String", "isBlank").is_empty(), has_is_blank, "{release}");
        assert_eq!(jdk.classifier(class_id!("java.lang/Record")).is_some(), has_records, "{release}");
    }
}

/// The layouts of `ct.sym` are those that the compiler's `CliJavaModuleFinder` reads.
#[test]
#[cfg(unix)]
fn a_jdk_needs_no_release_file_and_may_have_either_layout_of_signatures() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("lib")).unwrap();
    std::os::unix::fs::symlink(support::jdk21().join("lib/modules"), home.path().join("lib/modules")).unwrap();
    let jdk = Library::open_jdk(home.path(), None, 0).unwrap();
    assert_eq!(header(&jdk, "java.sql/Date"), header(&JDK, "java.sql/Date"));
    assert!(!jdk.has_package("jdk.internal.misc".into()));

    let [main, later, _] = &*CLASSES;
    for (module, descriptor) in
        [("", "9-modules/java.base/module-info.sig"), ("java.base/", "9/java.base/module-info.sig")]
    {
        let [old, new] = ["78", "9A"].map(|releases| format!("{releases}/{module}p/Main.sig"));
        fs::write(home.path().join("lib/ct.sym"), zip(&[(&old, main), (&new, later), (descriptor, b"")])).unwrap();
        let has_more =
            |release| !members(&Library::open_jdk(home.path(), Some(release), 0).unwrap(), "p/Main", "more").is_empty();
        assert!(has_more(9) && has_more(10) && !has_more(8), "{module}");
    }
}
