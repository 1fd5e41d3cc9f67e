//! A database that is kept alive: which queries an edit reruns, and that its reports equal those of a fresh one.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use kmp_sepcheck::check::{Checker, Mode, Scope};
use kmp_sepcheck::finding::Report;
use kmp_sepcheck::project::{self, LoadOptions, Project};
use kmp_sepcheck::view::Database;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{project, recorded_case};

const MODULES: &str = "
module lib:
module app: lib
module other:
-- lib/commonMain/Lib.kt
package lib
open class Shelf { fun count(): Int { return 1 } }
fun describe(value: Any): Any = value
fun inferred() = 1
-- lib/commonMain/Unrelated.kt
package lib
fun unrelated(): String = 1.toString()
-- lib/jvmMain/Jvm.kt
package lib
fun describe(value: String): String = value
-- app/commonMain/App.kt
import lib.*
class Stock : Shelf() { fun total(): Int = count() + inferred() }
fun show() { describe(\"\") }
-- other/commonMain/Other.kt
fun other(): Int = listOf(1).size
";

fn load(folder: &Path) -> Project {
    project::load(&LoadOptions { directory: folder.to_owned(), ..LoadOptions::default() }, &|_| {}).unwrap()
}

/// The names of the queries that run when `old` becomes `new` in the library, each with how often it does.
fn rerun_by(old: &str, new: &str) -> Vec<(usize, String)> {
    let (folder, executed) = (project(MODULES), Arc::new(Mutex::new(Vec::new())));
    let log = executed.clone();
    let db = Database::observed(move |event| {
        if let salsa::EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(format!("{database_key:?}").split('(').next().unwrap().to_owned());
        }
    });
    let mut checker = Checker::in_database(db, load(folder.path()), Scope::default(), Mode::Live).unwrap();
    assert_eq!(checker.check().findings.len(), 1);
    executed.lock().unwrap().clear();
    let path = "lib/commonMain/Lib.kt";
    checker.set_unsaved([(path.to_owned(), checker.text_of(path).unwrap().replace(old, new).into())].into());
    checker.check();
    executed.lock().unwrap().drain(..).sorted().dedup_with_count().collect()
}

fn times(queries: &[(usize, String)], name: &str) -> usize {
    queries.iter().find(|(_, own)| own == name).map_or(0, |(count, _)| *count)
}

#[test]
fn an_unchanged_text_reruns_nothing() {
    assert_eq!(rerun_by("return 1", "return 1"), []);
}

#[test]
fn an_edit_in_a_body_compares_only_its_file_again() {
    for (old, new) in [("return 1", "val one = 1\nreturn one"), ("inferred() = 1", "inferred() = (100)")] {
        let queries = rerun_by(old, new);
        let counts = ["syntax", "compare_file", "set_index", "class_info"].map(|name| times(&queries, name));
        assert_eq!(counts, [1, 1, 0, 0], "{queries:?}");
    }
}

#[test]
fn a_changed_signature_compares_the_files_that_use_it_again() {
    for (old, new) in [("count(): Int", "count(): Short"), ("inferred() = 1", "inferred() = 1L")] {
        let queries = rerun_by(old, new);
        assert_eq!(["syntax", "compare_file"].map(|name| times(&queries, name)), [1, 2], "{queries:?}");
    }
}

#[test]
fn edits_that_reorder_what_a_file_looks_up_make_no_new_query_keys() {
    let (folder, keys) = (project(MODULES), Arc::new(Mutex::new(0)));
    let count = keys.clone();
    let db = Database::observed(move |event| {
        *count.lock().unwrap() += usize::from(matches!(event.kind, salsa::EventKind::DidInternValue { .. }));
    });
    let mut checker = Checker::in_database(db, load(folder.path()), Scope::default(), Mode::Live).unwrap();
    let orders = ["Regex", "Result<Int>", "Lazy<Int>"].into_iter().permutations(3);
    let totals = orders.map(|types| {
        let text = types.iter().zip(0..).map(|(ty, index)| format!("fun use{index}(value: {ty}) {{}}")).join("\n");
        checker.set_unsaved([("other/commonMain/Other.kt".to_owned(), text.into())].into());
        checker.check();
        *keys.lock().unwrap()
    });
    assert_eq!(totals.dedup().count(), 1);
}

#[test]
fn code_that_cannot_differ_is_resolved_once_for_all_targets() {
    let inferences = |code: &str, mode| {
        let (folder, count) = (super::shared_code(code), Arc::new(Mutex::new(0)));
        let seen = count.clone();
        let db = Database::observed(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                *seen.lock().unwrap() += usize::from(format!("{database_key:?}").starts_with("infer_declaration("));
            }
        });
        Checker::in_database(db, load(folder.path()), Scope::default(), mode).unwrap().check();
        *count.lock().unwrap()
    };
    let plain = "fun lengths(words: List<String>) = words.map { it.length + 1 }";
    assert_eq!([Mode::Once, Mode::Exhaustive].map(|mode| inferences(plain, mode)), [1, 4]);
    // Only the JVM has an overload for `Int`.
    assert_eq!(inferences("fun show() = println(1)", Mode::Once), 2);
}

#[test]
fn a_file_has_the_same_findings_when_only_its_module_is_checked() {
    let folder = project(&recorded_case("inference/library-type-changes-in-dependant"));
    let checker = Checker::new(load(folder.path()), Scope::default(), Mode::Live).unwrap();
    let places = |report: &Report, path: &str| {
        let own = report.findings.iter().filter(|it| it.location.path == path);
        own.map(|it| (it.location.line, it.code, it.targets.clone(), it.message.clone())).collect_vec()
    };
    let whole = checker.check();
    let paths = whole.findings.iter().map(|it| &it.location.path).filter(|it| it.contains("commonMain")).collect_vec();
    assert!(!paths.is_empty());
    for path in paths {
        assert_eq!(places(&checker.check_around(path).unwrap(), path), places(&whole, path));
    }
}

#[test]
fn a_check_that_is_stopped_gives_no_report_and_does_no_harm() {
    let folder = project(MODULES);
    let [stopped, whole] =
        [Mode::Live, Mode::Once].map(|mode| Checker::new(load(folder.path()), Scope::default(), mode).unwrap());
    assert_eq!(stopped.check_while(&|_, _| false), None);
    assert_eq!(stopped.check(), whole.check());
}

/// Changes the project's files at random. Most results do not compile, as while somebody types.
fn edit(root: &Path, random: &mut TestRng, originals: &[(String, String)]) -> Vec<std::path::PathBuf> {
    let mut below = |limit: usize| random.next_u32() as usize % limit.max(1);
    let ((path, original), (other_path, other)) =
        (&originals[below(originals.len())], &originals[below(originals.len())]);
    let (file, beside_other) = (root.join(path), root.join(other_path).with_file_name(format!("Added{}.kt", below(2))));
    let text = fs::read_to_string(&file).unwrap_or_else(|_| original.clone());
    let mut lines = text.lines().collect_vec();
    let (line, other_lines) = (below(lines.len()), other.lines().collect_vec());
    match below(9) {
        0 => _ = fs::remove_file(&file),
        1 => _ = fs::rename(&file, &beside_other),
        2 => _ = fs::remove_file(&beside_other),
        3 => fs::write(&file, &text[..text.floor_char_boundary(below(text.len()))]).unwrap(),
        4 if !lines.is_empty() => {
            lines.remove(line);
            fs::write(&file, lines.join("\n")).unwrap();
        }
        5 => {
            lines.insert(line, other_lines[below(other_lines.len())]);
            fs::write(&file, lines.join("\n")).unwrap();
        }
        _ => fs::write(&file, original).unwrap(),
    }
    vec![file, beside_other]
}

#[test]
fn after_random_edits_the_report_is_that_of_a_fresh_run() {
    for (seed, name) in (0..).zip([
        "language/mixed-parser-combinators",
        "overloads/shifts-in-every-position",
        "unresolved/java-sources-behind-aliases",
        "inference/library-type-changes-in-dependant",
    ]) {
        let text = recorded_case(name);
        let (folder, originals) = (project(&text), super::Case::parse(&text).files);
        let (model, mut random) = (load(folder.path()), TestRng::from_seed(RngAlgorithm::XorShift, &[seed + 1; 16]));
        let mut live = Checker::new(model.clone(), Scope::default(), Mode::Live).unwrap();
        let mut reports = Vec::new();
        for step in 0..20 {
            live.reread(&edit(&model.root, &mut random, &originals));
            reports.push(live.check());
            assert_eq!(
                reports[step],
                Checker::new(model.clone(), Scope::default(), Mode::Exhaustive).unwrap().check(),
                "{name}, step {step}"
            );
        }
        assert!(reports.iter().dedup().count() > 5, "the edits of {name} change too little");
    }
}

/// Interned names outlive every database.
#[test]
fn a_typo_interns_few_names() {
    let folder = project(MODULES);
    let mut checker = Checker::new(load(folder.path()), Scope::default(), Mode::Live).unwrap();
    checker
        .set_unsaved([("other/commonMain/Other.kt".to_owned(), "fun other() = listOf(1).misspelt7()".into())].into());
    checker.check();
    let names = ustr::string_cache_iter().filter(|name| name.contains("misspelt7")).collect_vec();
    assert!((1..=3).contains(&names.len()), "{names:?}");
}
