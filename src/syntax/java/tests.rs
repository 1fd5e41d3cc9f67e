use crate::syntax::ast::*;
use crate::syntax::parse_java;

fn parse(text: &str) -> File {
    let file = parse_java(text);
    assert_eq!(file.errors, []);
    file
}

/// Each declaration's name and modifiers.
fn outline(text: &str) -> Vec<String> {
    let describe = |decl: &Decl| {
        let modifiers = decl.modifiers.iter_names().map(|(name, _)| name.to_lowercase());
        modifiers.chain([decl.name.name.to_string()]).collect::<Vec<_>>().join(" ")
    };
    parse(text).decls.iter().map(describe).collect()
}

#[test]
fn interfaces_imply_modifiers() {
    assert_eq!(
        outline("interface I { int N = 1; void a(); default void b() {} static void c() {} class D {} }"),
        [
            "I",
            "public final static N",
            "public abstract a",
            "public open b",
            "public static c",
            "public open static D",
            "public <init>"
        ]
    );
}

#[test]
fn classes_and_enums_get_constructors() {
    assert_eq!(
        outline("public class A { final class B { B(int x) {} } enum E { X(1) {}, Y, } static { } }"),
        [
            "public open A",
            "final inner B",
            "<init>",
            "final static E",
            "public final static X",
            "public final static Y",
            "private <init>",
            "public <init>"
        ]
    );
}

#[test]
fn records_get_only_the_members_that_are_not_written() {
    assert_eq!(
        outline("record R(int a, String... b) { R() { this(1); } public int a() { return 1; } }"),
        ["final R", "<init>", "public open a", "<init>", "public b"]
    );
    assert_eq!(outline("record R(int a) { public R { } }"), ["final R", "public <init>", "public a"]);
}

#[test]
fn initialisers_are_skipped() {
    let text = r#"class A { Object a = new M<K, V>(), b[] = {"};", '"'}, c = x < y, d = """
        ;\""" """; /* e; */ // f;
    }"#;
    assert_eq!(outline(text), ["open A", "a", "b", "c", "d", "<init>"]);
}

#[test]
fn signatures_keep_wildcards_arrays_and_varargs() {
    let file = parse(
        "package p.q; import static a.B.*; class A extends B implements C {
            <T extends X & Y> void f(A this, M<? extends T, ? super T, ?> m, @N(1) int[]... r) throws E {} }",
    );
    assert_eq!((file.package.as_str(), file.imports[0].path.len(), file.imports[0].is_star), ("p.q", 2, true));
    let DeclKind::Class(class) = &file.decls[0].kind else { panic!() };
    assert_eq!(class.supertypes.iter().map(|supertype| supertype.args.is_some()).collect::<Vec<_>>(), [true, false]);
    assert_eq!(file.decls[1].type_params[0].bounds.len(), 2);
    let DeclKind::Function(function) = &file.decls[1].kind else { panic!() };
    let [map, rest] = &function.params[..] else { panic!() };
    let TypeRefKind::Path(path) = &map.ty.as_ref().unwrap().kind else { panic!() };
    assert!(matches!(path[0].args[..], [TypeArgRef::Out(_), TypeArgRef::In(_), TypeArgRef::Star]));
    assert_eq!((rest.modifiers, rest.annotations.len()), (Modifiers::VARARG, 1));
    assert!(matches!(rest.ty.as_ref().unwrap().kind, TypeRefKind::JavaArray(_)));
}

#[test]
fn every_truncation_is_an_error() {
    let text =
        "@A(1) class A<T> { int[] a = {1}; enum E { X } @interface N { int v() default 1; } void f() { \"é\"; } }";
    for (end, _) in text.char_indices().skip(1) {
        assert_ne!(parse_java(&text[..end]).errors, [], "{}", &text[..end]);
    }
}
