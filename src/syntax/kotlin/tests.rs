use proptest::prelude::*;
use thin_vec::ThinVec;

use crate::syntax::ast::*;
use crate::syntax::parse_kotlin;

/// Uses every kind of node.
const SAMPLE: &str = r#"@file:[JvmName("A") Suppress]
package a.`b c`
import x.y.Z as W
import x.*
typealias F<T> = (suspend context(A) T.(n: Int) -> T & Any)?
enum class E(val n: Int) { A(1) { override fun f() {} }, B; open fun f() {} }
class C<in T, out U : Any> private constructor(@get:A override var p: T, q: Int = 1, vararg val r: U) : B(q), I by p
    where U : Comparable<U> {
    init { p = q }
    constructor() : this(1)
    val f: List<Int> field: MutableList<Int> = mutableListOf()
    var g by lazy { 1 }
    var h: dynamic = null; private set(value) { field = value }
    companion object;
    companion { fun s() = 1 }
}
context(c: A, _: B) inline fun <reified T> T?.f(): Int {
    val (a, _: Int) = p; (val x = y, val z) = p; var [i, j] = p
    l@ for ((k, v) in m) { if (k !in v) continue@l else break }
    do i++ while (-i < 0x1FuL)
    try { j += a[1, 2]!! } catch (e: E) { throw e } finally { super<B>@C.f<_, *>(n = *[1.0, 2f, 'c']) }
    when (val w = this@f as? T) { is A if true -> "$w ${w::class}"; in 1..<2, null -> String?::length; else -> {} }
    return@f object : B() {} to fun(x) = @A (x ?: ::g)(1) m@{ (a, b): P, c -> }
}
"#;

fn body(code: &str) -> Vec<Stmt> {
    let mut file = parse_kotlin(&format!("fun f() {{ {code} }}"));
    assert_eq!(file.errors, []);
    let DeclKind::Function(function) = file.decls.remove(0).kind else { panic!("not a function") };
    let Some(Body::Block(statements)) = function.body else { panic!("no block") };
    statements
}

fn expr(code: &str) -> ExprKind {
    let Stmt::Expr(expr) = body(code).remove(0) else { panic!("not an expression") };
    expr.kind
}

fn decl<'f>(file: &'f File, name: &str) -> &'f Decl {
    file.decls.iter().find(|decl| decl.name.name == name).unwrap()
}

fn errors_on_worker_stack(text: String) -> Vec<SyntaxError> {
    let worker = std::thread::Builder::new().stack_size(256 << 20);
    worker.spawn(move || parse_kotlin(&text).errors).unwrap().join().unwrap()
}

#[test]
fn lowers_the_whole_language() {
    let file = parse_kotlin(SAMPLE);
    assert_eq!(file.errors, []);
    assert!(!format!("{file:?}").contains("kind: Error"));
    assert_eq!(file.package, "a.b c");
    assert_eq!(file.annotations.iter().map(|a| a.use_site.unwrap().as_str()).collect::<Vec<_>>(), ["file", "file"]);
    let imports: Vec<_> = file.imports.iter().map(|i| (i.path.len(), i.alias.map(|a| a.as_str()), i.is_star)).collect();
    assert_eq!(imports, [(3, Some("W"), false), (1, None, true)]);
}

#[test]
fn members_start_with_the_constructor_and_its_properties() {
    let file = parse_kotlin(SAMPLE);
    let DeclKind::Class(class) = &decl(&file, "C").kind else { panic!() };
    let names: Vec<_> = class.members.iter().map(|&id| file.decl(id).name.name.as_str()).collect();
    assert_eq!(names, ["<init>", "p", "r", "", "<init>", "f", "g", "h", "Companion", "s"]);
    assert_eq!(class.primary_constructor, Some(class.members[0]));
    assert!(matches!(&decl(&file, "r").kind, DeclKind::Property(r) if r.constructor_param == Some(2)));
    assert_eq!(decl(&file, "p").modifiers, Modifiers::OVERRIDE);
    assert_eq!(decl(&file, "s").modifiers, Modifiers::STATIC);
    assert_eq!(decl(&file, "C").type_params[1].bounds.len(), 2);
}

#[test]
fn function_types_keep_what_stands_in_parentheses() {
    let file = parse_kotlin(SAMPLE);
    let DeclKind::TypeAlias(ty) = &decl(&file, "F").kind else { panic!() };
    let TypeRefKind::Function(function) = &ty.kind else { panic!() };
    assert!(ty.nullable && function.is_suspend && function.receiver.is_some());
    assert_eq!((function.contexts.len(), function.params.len()), (1, 1));
    assert!(matches!(function.returns.kind, TypeRefKind::DefinitelyNotNull(_)));
}

#[test]
fn bodies_do_not_move_declarations() {
    let file = parse_kotlin("fun a() { class L { val m = 1 } }\nfun b() {}");
    assert_eq!(file.top_level, [DeclId(0), DeclId(1)]);
    assert_eq!(file.locals[1].parent, Some(DeclId(DeclId::LOCAL)));
}

#[test]
fn calls_take_their_receivers() {
    let ExprKind::Call(call) = expr("a?.b<T>(n = 1, *c) { }") else { panic!() };
    assert!(call.callee.is_safe && call.callee.receiver.is_some() && call.callee.name.name == "b");
    assert_eq!(call.callee.dot, Span { start: 11, end: 13 });
    let shapes: Vec<_> = call.args.iter().map(|arg| (arg.name.is_some(), arg.is_spread, arg.is_trailing)).collect();
    assert_eq!(shapes, [(true, false, false), (false, true, false), (false, false, true)]);
    assert!(matches!(expr("a to b"), ExprKind::Call(call) if call.is_infix && call.callee.name.name == "to"));
    assert!(matches!(expr("a.b(c)(d)"), ExprKind::Invoke { args, .. } if args.len() == 1));
    assert!(matches!(expr("a.(f)(x)"), ExprKind::Invoke { args, .. } if args.len() == 2));
    assert!(matches!(expr("(f)(x)"), ExprKind::Invoke { .. }));
    let ExprKind::Reference { receiver, .. } = expr("List<Int>::size") else { panic!() };
    assert!(matches!(receiver.unwrap().kind, ExprKind::Name(list) if list.type_args.len() == 1));
}

#[test]
fn operators_and_literals() {
    assert!(matches!(expr("a <= b"), ExprKind::Binary { op: BinaryOp::Compare, .. }));
    assert!(matches!(expr("a = b"), ExprKind::Assign { op: None, .. }));
    assert!(matches!(expr("a %= b"), ExprKind::Assign { op: Some(BinaryOp::Rem), .. }));
    assert!(matches!(expr("!!a"), ExprKind::Unary { op: UnaryOp::Not, .. }));
    assert!(matches!(expr("a !is B"), ExprKind::Is { negated: true, .. }));
    assert_eq!(expr("0b1_01uL"), ExprKind::Integer { value: 5, is_long: true, is_unsigned: true });
    assert_eq!(expr(r#"$$"a\n$b""#), ExprKind::String { text: Some(r"a\n$b".into()), parts: ThinVec::new() });
    assert!(matches!(expr(r#""$a $this ${b}""#), ExprKind::String { text: None, parts } if parts.len() == 3));
}

#[test]
fn lambdas_keep_labels_and_annotations() {
    let ExprKind::Call(call) = expr("f @A l@{ b = 1 }") else { panic!() };
    let ExprKind::Lambda(lambda) = &call.args[0].value.kind else { panic!() };
    assert_eq!((lambda.label.unwrap().as_str(), lambda.annotations.len(), &lambda.params), ("l", 1, &None));
}

#[test]
fn destructuring_is_by_position_or_by_name() {
    let properties = |code| {
        let Stmt::Destructure { entries, .. } = body(code).remove(0) else { panic!() };
        let source = |entry: &Binding| match entry.source {
            Component::Property(property) => property.name.as_str(),
            Component::Positional => "position",
            Component::Short => "either",
            Component::None => "none",
        };
        entries.iter().map(source).collect::<Vec<_>>()
    };
    assert_eq!(properties("val (a, _) = p"), ["either", "none"]);
    assert_eq!(properties("[val a, val b] = p"), ["position", "position"]);
    assert_eq!(properties("(val a, val b = c) = p"), ["a", "c"]);
}

#[test]
fn an_error_leaves_the_rest_lowered() {
    let file = parse_kotlin("fun a() { val x = }\nfun b() = 1");
    assert_eq!(file.errors[0].span.start, 17);
    assert_eq!(file.top_level.len(), 2);
}

#[test]
fn large_ordinary_code_is_within_the_limits() {
    assert_eq!(errors_on_worker_stack(format!("val x = a{}", ".b(1)".repeat(5_000))), []);
    assert_eq!(errors_on_worker_stack(format!("val x = \"{}\"", "(".repeat(5_000))), []);
    assert_eq!(errors_on_worker_stack(format!("fun f() {{\n{}}}", "a.b(1).c = d\n".repeat(20_000))), []);
    assert_eq!(errors_on_worker_stack(format!("val x = {}{}", "a@{ (b) ->".repeat(20), "}".repeat(20))), []);
    assert!(parse_kotlin(&" ".repeat((64 << 20) + 1)).errors[0].message.contains("64 MiB"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 1_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_hole_in_the_tree_always_has_an_error(start in 0..SAMPLE.len(), length in 1..40_usize) {
        let file = parse_kotlin(&[&SAMPLE[..start], SAMPLE.get(start + length..).unwrap_or("")].concat());
        let has_hole = format!("{file:?}").contains("kind: Error");
        prop_assert!(!has_hole || !file.errors.is_empty());
    }
}

#[test]
fn an_error_does_not_end_inside_a_character() {
    let text = "\"\"\"\"\"\"{fun<>< {}}\u{FFFD}";
    let errors = crate::syntax::parse_kotlin(text).errors;
    assert!(!errors.is_empty());
    assert!(errors.iter().all(|error| text.get(error.span.start as usize..error.span.end as usize).is_some()));
}
