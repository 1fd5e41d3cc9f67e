//! Reads published Kotlin artifacts. The expected counts were taken with an independent reader.

mod support;

use std::fs::File;
use std::path::{Path, PathBuf};

use kmp_sepcheck::class_id;
use kmp_sepcheck::decl::{
    Callable, Class, ClassKind, Classifier, Condition, DeprecationLevel, Effect, FileClass, Flags, Modality, Operand,
    Origin, Returns,
};
use kmp_sepcheck::kotlin::Version;
use kmp_sepcheck::library::{Library, inspect};
use kmp_sepcheck::name::ClassId;

fn listing(path: &Path) -> String {
    let mut out = Vec::new();
    inspect(path, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn count_line(listing: &str) -> &str {
    listing.lines().last().unwrap()
}

fn old(artifact: &str, version: &str, packaging: &str) -> PathBuf {
    support::maven(&format!("org.jetbrains.kotlin:{artifact}:{version}:{packaging}"))
}

fn open(path: &Path) -> Library {
    Library::open(path, 7).unwrap()
}

fn class(library: &Library, id: ClassId) -> Class {
    match library.classifier(id) {
        Some(Classifier::Class(class)) => Class::clone(&class),
        other => panic!("{id} is {other:?}"),
    }
}

/// The one top-level overload whose signature contains `text`.
#[track_caller]
fn overload<'a>(library: &'a Library, package: &str, name: &str, text: &str) -> &'a Callable {
    let all = library.callables(package.into(), name.into());
    let found: Vec<_> = all.iter().filter(|callable| callable.to_string().contains(text)).collect();
    assert_eq!(found.len(), 1, "{:#?}", all.iter().map(ToString::to_string).collect::<Vec<_>>());
    found[0]
}

/// The standard library in each format, and from before and after annotations moved into the metadata.
fn standard_libraries() -> [Library; 6] {
    let old_common = support::source_set_klib(&old("kotlin-stdlib", "2.3.0", "jar:all"), "commonMain");
    let (old_jvm, wasm) = (old("kotlin-stdlib", "2.3.0", "jar"), support::stdlib_wasm_js());
    [support::stdlib_jvm(), support::stdlib_js(), wasm, support::stdlib_common(), old_jvm, old_common].map(|p| open(&p))
}

#[test]
fn counts_of_the_js_standard_library() {
    let releases = [
        (support::stdlib_js(), "// 430 fragments, 639 classes, 5296 functions, 162 properties, 12 type aliases", 26),
        (
            old("kotlin-stdlib-js", "2.4.20", "klib"),
            "// 406 fragments, 615 classes, 5208 functions, 158 properties, 12 type aliases",
            27,
        ),
    ];
    for (klib, counts, hidden) in releases {
        let listing = listing(&klib);
        assert_eq!(count_line(&listing), counts);
        assert_eq!(listing.matches("@OverloadResolutionByLambdaReturnType ").count(), 368);
        assert_eq!(listing.matches("@LowPriorityInOverloadResolution ").count(), 11);
        assert_eq!(listing.matches("@Deprecated(HIDDEN) ").count(), hidden);
    }
}

#[test]
fn counts_inside_the_classes_of_the_js_standard_library() {
    let listing = listing(&support::stdlib_js());
    let is_function = |line: &&str| line.contains(" fun ") && !line.contains(" fun interface ");
    assert_eq!(listing.lines().filter(|line| line.starts_with(' ')).filter(is_function).count(), 2111);
    assert_eq!(listing.matches("expect annotation class ").count(), 29);

    let library = open(&support::stdlib_js());
    let list = class(&library, class_id!("kotlin.collections/List"));
    assert_eq!((list.kind, list.modality, list.flags), (ClassKind::Interface, Modality::Abstract, Flags::empty()));
    assert_eq!(class(&library, class_id!("kotlin/Pair")).flags, Flags::DATA);
    assert_eq!(class(&library, class_id!("kotlin/UInt")).flags, Flags::VALUE);
}

#[test]
fn counts_of_kotlin_test_for_js() {
    let counts = "// 17 fragments, 16 classes, 167 functions, 7 properties, 0 type aliases";
    assert_eq!(count_line(&listing(&support::kotlin_test_js())), counts);
}

#[test]
fn counts_of_the_common_standard_library_in_its_metadata_jar() {
    let listing = listing(&old("kotlin-stdlib", "2.3.0", "jar:all"));
    let common = listing.split("// source set ").find(|section| section.starts_with("commonMain\n")).unwrap();
    let counts = "// 200 fragments, 447 classes, 4565 functions, 104 properties, 2 type aliases";
    assert_eq!(count_line(common.trim_end()), counts);
    assert!(listing.lines().any(|line| line.starts_with("// variant jvmApiElements: ") && line.contains("commonMain")));
}

#[test]
fn counts_of_the_jvm_standard_library() {
    let listing = listing(&old("kotlin-stdlib", "2.5.0-Beta1", "jar"));
    let counts = count_line(&listing);
    assert!(counts.starts_with("// 666 classes, 5355 functions, 142 properties, 35 type aliases;"), "{counts}");
    assert!(counts.contains("; built-ins: 136 classes,") && counts.ends_with("; 18 optional annotations"), "{counts}");
}

#[test]
fn every_format_gives_the_same_signatures() {
    for library in standard_libraries() {
        let signature = |package, name, text| overload(&library, package, name, text).to_string();
        assert_eq!(
            signature("kotlin.collections", "map", " Iterable<T>."),
            "inline fun <T, R> Iterable<T>.map(transform: (T) -> R): List<R>"
        );
        assert_eq!(
            signature("kotlin.coroutines", "startCoroutine", "receiver"),
            "fun <R, T> (suspend R.() -> T).startCoroutine(receiver: R, completion: Continuation<T>): Unit"
        );
        assert_eq!(
            signature("kotlin", "context", "(with: T"),
            "inline fun <T, R> context(with: T, block: context(T) () -> R): R"
        );
        assert_eq!(signature("kotlin", "contextOf", ""), "context(A) inline fun <A> contextOf(): A");
        assert_eq!(signature("kotlin.collections", "listOf", "vararg"), "fun <T> listOf(vararg elements: T): List<T>");
        assert_eq!(overload(&library, "kotlin", "emptyArray", "").origin, Origin::Library(7));
        assert_eq!(class(&library, class_id!("kotlin.collections/Map.Entry")).type_params.len(), 2);
        let constructor = &library.members(class_id!("kotlin/Pair"), "<init>".into())[0];
        assert_eq!(format!("{:#}", constructor.returns.unwrap()), "kotlin.Pair<A, B>");
        let entry = &library.members(class_id!("kotlin/DeprecationLevel"), "HIDDEN".into())[0];
        assert_eq!((entry.flags, entry.returns.unwrap().to_string().as_str()), (Flags::STATIC, "DeprecationLevel"));
        assert!(library.has_package("kotlin".into()) && !library.has_package("kotlin.absent".into()));
        assert_eq!(library.classifier(class_id!("kotlin/Absent")), None);
        assert_eq!((library.problems(), library.newer_metadata()), (vec![], None));
    }
}

#[test]
fn every_format_gives_the_same_annotations() {
    for library in standard_libraries() {
        let find = |package, name, text| overload(&library, package, name, text);
        assert!(find("kotlin.collections", "forEach", " Iterable<T>.").flags.contains(Flags::HIDES_MEMBERS));
        assert!(find("kotlin.collections", "contains", " Iterable<T>.").flags.contains(Flags::ONLY_INPUT_TYPES));
        let sum = find("kotlin.collections", "sumOf", " Iterable<T>.sumOf(selector: (T) -> Double)");
        assert!(sum.flags.contains(Flags::OVERLOADS_BY_LAMBDA_RETURN));
        assert_eq!(sum.annotations.since_kotlin, Some(Version::language(1, 4)));
        assert_eq!(find("kotlin", "code", "").annotations.since_kotlin, Some(Version::language(1, 5)));
        assert!(class(&library, class_id!("kotlin/ExperimentalStdlibApi")).flags.contains(Flags::REQUIRES_OPT_IN));
        assert_eq!(class(&library, class_id!("kotlin/ExperimentalUnsignedTypes")).flags, Flags::empty());
    }
}

#[test]
fn contracts_are_read() {
    for library in standard_libraries() {
        let contract = |package, name, text| &overload(&library, package, name, text).contract;
        let once = Effect::CallsInPlace { param: Operand::Param(0), at_least_once: true, at_most_once: true };
        assert_eq!(contract("kotlin", "let", ""), &[once]);
        let holds = Condition::Boolean(Operand::Param(0), true);
        assert_eq!(
            contract("kotlin", "require", "Boolean)"),
            &[Effect::Implies { returns: Returns::Normally, condition: holds }]
        );
        let not_null = Condition::IsNull { operand: Operand::Receiver, negated: true };
        assert_eq!(
            contract("kotlin.text", "isNullOrEmpty", ""),
            &[Effect::Implies { returns: Returns::False, condition: not_null }]
        );
    }
}

#[test]
fn hidden_twins_are_listed_in_the_order_of_their_file_classes() {
    for jar in [support::stdlib_jvm(), old("kotlin-stdlib", "2.3.0", "jar")] {
        let library = open(&jar);
        let twins: Vec<_> = (library.callables("kotlin.collections".into(), "max".into()).iter())
            .filter(|callable| callable.to_string().contains(" Iterable<T>."))
            .map(|callable| {
                (callable.file_class.unwrap(), callable.annotations.deprecation_at(Version::language(2, 0)))
            })
            .collect();
        let part = |name: &str| FileClass::Part(name.into());
        let hidden = (part("CollectionsKt___CollectionsJvmKt"), Some(DeprecationLevel::Hidden));
        assert_eq!(twins, [hidden, (part("CollectionsKt___CollectionsKt"), None)]);
    }
}

#[test]
fn the_jvm_library_has_declarations_without_a_class_file_of_their_name() {
    let library = open(&support::stdlib_jvm());
    assert!(!library.is_klib());
    assert!(class(&library, class_id!("kotlin.js/JsName")).flags.contains(Flags::EXPECT));
    let get_or_default = &library.members(class_id!("kotlin.collections/Map"), "getOrDefault".into())[0];
    assert!(get_or_default.flags.contains(Flags::PLATFORM_DEPENDENT));
    let Some(Classifier::Alias(alias)) = library.classifier(class_id!("kotlin.collections/ArrayList")) else {
        panic!()
    };
    assert_eq!(format!("{alias:#}"), "typealias kotlin.collections.ArrayList<E> = java.util.ArrayList<E>");
    // `@JvmPackageName` moves this one's class to `kotlin.jdk7`.
    overload(&library, "kotlin", "use", "AutoCloseable");
    assert_eq!(library.classifier(class_id!("kotlin.collections/CollectionsKt")), None);
}

#[test]
fn an_inner_class_has_its_outer_class_s_parameters() {
    for library in standard_libraries() {
        let inner = class(&library, class_id!("kotlin.collections/AbstractList.ListIteratorImpl"));
        assert_eq!(inner.type_params[0].param.owner, "kotlin.collections/AbstractList");
        assert_eq!(inner.supertypes[0].to_string(), "AbstractList.IteratorImpl<E>");
    }
}

#[test]
fn dynamic_is_a_type_of_its_own() {
    let library = open(&support::stdlib_js());
    assert_eq!(overload(&library, "kotlin.js", "asDynamic", "").returns.unwrap().to_string(), "dynamic");
}

#[test]
fn an_unpacked_library_reads_like_its_archive() {
    for archive in [support::kotlin_test_js(), support::kotlin_test_jvm()] {
        let folder = tempfile::tempdir().unwrap();
        zip::ZipArchive::new(File::open(&archive).unwrap()).unwrap().extract(&folder).unwrap();
        assert_eq!(listing(folder.path()), listing(&archive));
        if !open(folder.path()).is_klib() {
            let part = listing(&folder.path().join("kotlin/test/AssertionsKt__AssertionsKt.class"));
            assert!(part.contains("fun fail(message: String? = ...): Nothing"), "{part}");
        }
    }
}

#[test]
fn an_actual_alias_hides_its_optional_annotation() {
    let library = open(&support::maven("org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.8.0:jar"));
    let found = library.classifier(class_id!("kotlinx.coroutines.internal/IgnoreJreRequirement"));
    assert!(matches!(found, Some(Classifier::Alias(_))), "{found:?}");
}
