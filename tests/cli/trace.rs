//! `KMP_SEPCHECK_TRACE`.

use itertools::Itertools;

use super::*;

fn traced(project: &TempDir, place: &str) -> Run {
    finish(sepcheck(project.path()).env("KMP_SEPCHECK_TRACE", place))
}

#[test]
fn shows_each_views_candidates_and_leaves_the_report_alone() {
    let project = project(WARNING);
    let (plain, traced) = (run(&project, &[]), traced(&project, "App.kt:4"));
    assert_eq!((plain.status, plain.stdout), (traced.status, traced.stdout));
    insta::assert_snapshot!(traced.stderr.split("\n\n").map(str::trim).sorted().join("\n\n").trim());
}

#[test]
fn says_why_each_candidate_lost() {
    let body = [
        "    fun describe() = 0",
        "    fun describe(value: Int) = 0",
        "    class Own { fun describe(value: Int, more: Int = 0) = 0 }",
        "    val describe = 1",
        "    with(Own()) { describe(\"\") }",
        "    describe(1); Printer(); listOf(1).map(::describe)",
    ];
    let project = project(&body.join("\n"));
    let far = traced(&project, &format!("{APP}:8:19")).stderr;
    for reason in [
        "no parameter for argument 1",
        "argument 1 is `String`, which does not fit `Int`",
        "has no `invoke`",
        "Members of `Own`",
    ] {
        assert!(far.contains(reason), "{reason}: {far}");
    }
    let near = traced(&project, "App.kt:9").stderr;
    for reason in ["not tried: a closer level", "Nothing of this name is in view", "`::describe` as"] {
        assert!(near.contains(reason), "{reason}: {near}");
    }
}

#[test]
fn names_a_place_that_is_malformed_or_has_no_call() {
    let project = project(CLEAN);
    for place in ["App.kt", "App.kt:0", ":4"] {
        assert_cannot_run(traced(&project, place), "must be a file and a line");
    }
    for place in ["App.kt:1", "App.kt:400", "pp.kt:4"] {
        assert!(traced(&project, place).stderr.contains("no call was resolved"), "{place}");
    }
}
