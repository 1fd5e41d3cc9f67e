//! `--fix` and `--diff`. `tools/referee fixes` has the compiler judge the fixed cases.

use std::fs;

use kmp_sepcheck::fix::{self, Edit, FileChange, WriteError};
use kmp_sepcheck::syntax::ast::Span;

use super::casefile::sepcheck;
use super::{check, project, recorded_case, shared_code};

const APP: &str = "app/commonMain/App.kt";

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
fn a_fix_that_would_choose_a_behaviour_is_not_made() {
    // A null element would become an exception, and JS has no `describe` for strings to become an `actual`.
    let nullable = shared_code("fun top(list: List<Int?>) = list.maxBy { it ?: 0 }");
    for project in [nullable, project(&recorded_case("seed/platform-overload-gives-way"))] {
        let output = sepcheck(project.path()).arg("--diff").output().unwrap();
        assert_eq!((output.stdout.len(), check(&project).0), (0, 1));
    }
}

#[test]
fn a_file_that_changed_stops_all_writing() {
    let folder = tempfile::tempdir().unwrap();
    let change = |path: &str| {
        let edit = Edit { path: path.to_owned(), span: Span::default(), text: "// fixed\n".to_owned() };
        FileChange { path: path.to_owned(), before: Some("checked".to_owned()), edits: vec![edit] }
    };
    fs::write(folder.path().join("A.kt"), "checked").unwrap();
    fs::write(folder.path().join("B.kt"), "edited since").unwrap();
    assert!(
        matches!(fix::write(folder.path(), &[change("A.kt"), change("B.kt")]), Err(WriteError::Changed(path)) if path == "B.kt")
    );
    let texts = fs::read_dir(folder.path()).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    assert_eq!(texts.collect::<std::collections::BTreeSet<_>>(), ["checked", "edited since"].map(String::from).into());
}
