//! Code that is large or cyclic, and projects that must give nothing or always the same.

use itertools::Itertools;

use super::casefile::sepcheck;
use super::{check, findings, project, recorded_case, shared_code};

/// `println` shifts on the JVM only if `value` is resolved to an `Int`.
fn assert_resolves_to_int(declarations: &str, value: &str) {
    let (status, report) = check(&shared_code(&format!("fun show() = println({value})\n{declarations}")));
    assert_eq!(
        (status, findings(&report, "code")),
        (0, vec![(1, "overload-shift".to_owned())]),
        "{}",
        report["unchecked"]
    );
}

#[test]
fn a_long_chain_of_calls() {
    assert_resolves_to_int("", &format!("1{}", ".let { it + 1 }".repeat(5_000)));
}

#[test]
fn a_large_map() {
    let entries = (0..10_000).map(|number| format!("\"{number}\" to {number}")).join(",\n");
    assert_resolves_to_int(&format!("val table = mapOf({entries})"), "table.getValue(\"1\")");
}

#[test]
fn a_long_chain_of_inferred_types() {
    let functions = (0..5_000).map(|number| format!("fun step{number}() = step{}()", number + 1)).join("\n");
    assert_resolves_to_int(&format!("{functions}\nfun step5000() = 1"), "step0()");
}

#[test]
fn a_large_when() {
    let branches = (0..5_000).map(|number| format!("{number} -> listOf({number}).size")).join("\n");
    assert_resolves_to_int(&format!("fun pick(key: Int) = when (key) {{\n{branches}\nelse -> 0 }}"), "pick(1)");
}

#[test]
fn a_long_chain_of_else_ifs() {
    let branches = (0..900).map(|number| format!("if (key == {number}) listOf({number}) else ")).join("\n");
    assert_resolves_to_int(&format!("fun pick(key: Int) = {branches} emptyList()"), "pick(1).first()");
}

#[test]
fn each_of_many_private_namesakes_belongs_to_its_file() {
    let file = |number| {
        let value = if number % 2 == 0 { "1" } else { "\"\"" };
        format!("-- app/commonMain/File{number}.kt\nprivate val tag = {value}\nfun show{number}() = println(tag)\n")
    };
    let (status, report) = check(&project(&format!("module app:\n{}", (0..200).map(file).join(""))));
    let shifted = report["findings"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap().to_owned());
    let even = (0..200).step_by(2).map(|number| format!("app/commonMain/File{number}.kt"));
    assert_eq!((status, shifted.sorted().collect_vec()), (0, even.sorted().collect_vec()));
}

#[test]
fn deeply_nested_lambdas_that_choose_an_overload() {
    assert_resolves_to_int("", &format!("{}listOf(it){}.first()", "listOf(1).flatMap { ".repeat(30), " }".repeat(30)));
}

#[test]
fn types_that_double_are_given_up() {
    let values = (0..40).map(|number| format!("val pair{} = pair{number} to pair{number}", number + 1)).join("\n");
    let (status, report) = check(&shared_code(&format!("val pair0 = 1\n{values}\nfun show() = println(pair40.first)")));
    assert_eq!((status, findings(&report, "code")), (3, vec![]));
}

#[test]
fn cycles_end_and_are_not_clean() {
    let code = "fun first() = second()\nfun second() = first()\nopen class A : B()\nopen class B : A()\n\
        typealias C = D\ntypealias D = C\nfun <T : U, U : T> use(a: A, c: C, t: T) { a.size; c.size; t.size; first().size }\n\
        fun local() { class E : E() { fun size() = missing } }";
    let (status, report) = check(&shared_code(code));
    assert_eq!((status, findings(&report, "code")), (3, vec![]));
    assert!(!report["unchecked"].to_string().contains("internal-error"));
}

#[test]
fn threads_do_not_change_the_report() {
    let project = project(&recorded_case("language/mixed-parser-combinators"));
    let run = |threads: &str| {
        sepcheck(project.path())
            .args(["--format", "json", "--all"])
            .env("RAYON_NUM_THREADS", threads)
            .output()
            .unwrap()
            .stdout
    };
    let alone = run("1");
    assert!(String::from_utf8_lossy(&alone).contains("overload-shift") && (0..5).all(|_| run("8") == alone));
}
