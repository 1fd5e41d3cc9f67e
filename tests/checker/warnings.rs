//! Warnings that are not modelled make a call unchecked, but only where they would fail the build.

use serde_json::Value;

use crate::{check, project, recorded_case};

/// The lines of the unchecked entries, for shared code that uses the library under these arguments.
fn unchecked_lines(args: &str, common: &str, jvm: &str, code: &str) -> Vec<Value> {
    let (_, report) = check(&project(&format!(
        "targets: jvm\nargs: {args}\nmodule lib:\nmodule app: lib\n-- lib/commonMain/Lib.kt\n{common}\n\
         -- lib/jvmMain/Jvm.kt\n{jvm}\n-- app/commonMain/App.kt\n{code}"
    )));
    let entries = report["unchecked"].as_array().unwrap().iter();
    entries.filter(|entry| entry["code"] == "unknown-reference").map(|entry| entry["line"].clone()).collect()
}

#[test]
fn a_callee_that_inlines_more_is_unchecked_under_the_extra_warnings() {
    let lines = |args| {
        let (common, jvm) = ("inline fun each(n: Any, f: () -> Unit) = f()", "fun each(n: Int, f: () -> Unit) = f()");
        unchecked_lines(args, common, jvm, "fun plain() = println(1)\nfun shifted() = each(1) {}")
    };
    assert_eq!(lines("-Werror -Wextra"), [2]);
    assert_eq!(lines("-Wextra -Xwarning-level=CAN_BE_VAL:error"), [2]);
    assert_eq!(lines("-Werror"), [0; 0]);
    assert_eq!(lines("-Wextra"), [0; 0]);
}

#[test]
fn a_call_that_becomes_recursive_is_unchecked_in_a_tailrec_function() {
    let lines = |args| {
        let (common, jvm) = ("expect class Node", "actual class Node { fun depth(n: Int) = n }");
        let code = "tailrec fun Node.depth(n: Any): Int =\nif (n is Int) depth(n) + 1\nelse depth(0 as Any)";
        unchecked_lines(args, common, jvm, code)
    };
    assert_eq!(lines("-Werror -Xexpect-actual-classes"), [2]);
    assert_eq!(lines("-Xexpect-actual-classes"), [0; 0]);
}

#[test]
fn every_line_with_a_change_that_is_not_modelled_is_unchecked_and_no_other_file() {
    for name in [
        "declarations/compose-appliers",
        "declarations/compose-appliers-indirect",
        "uses/native-numbers-through-inference",
    ] {
        let case = recorded_case(name);
        let (_, report) = check(&project(&case));
        let entries = report["unchecked"].as_array().unwrap().iter().filter(|it| it["code"] == "unknown-reference");
        let places: Vec<_> = entries.map(|it| (it["path"].as_str().unwrap(), it["line"].to_string())).collect();
        let warnings = case.split_once("-- expected\n").unwrap().1;
        for warning in warnings.lines().filter(|line| !line.contains("inference-change")) {
            assert!(places.iter().any(|(path, line)| warning.starts_with(&format!("{path}:{line}:"))), "{warning}");
        }
        assert!(places.iter().all(|(path, _)| warnings.contains(path)), "{places:?}");
    }
}
