//! Compiles two versions of the Kotlin files in this folder, and holds the comparison to the comments in them.
//!
//! `«old|new»` stands for text that differs between the versions, and `§` for a finding. A comment such as
//! `// => code:line signature` lists the changes that are shown on its line, each with the link to its finding if it has
//! one. Incidental changes are listed only on a line that has no other.

#[path = "../support/mod.rs"]
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use kmp_sepcheck::bytecode::{self, Kind};
use kmp_sepcheck::verify::explain::{Changed, Site, explain};
use serde_json::json;

const FILES: [(&str, &str); 4] = [
    ("Seen.kt", include_str!("Seen.kt.txt")),
    ("Ignored.kt", include_str!("Ignored.kt.txt")),
    ("Explained.kt", include_str!("Explained.kt.txt")),
    ("Users.kt", include_str!("Users.kt.txt")),
];

/// The folders of the two versions, each with its sources and `classes.jar`.
static VERSIONS: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
    std::thread::scope(|scope| [0, 1].map(|side| scope.spawn(move || compile(side))).map(|it| it.join().unwrap()))
});

fn version(text: &str, side: usize) -> String {
    let pieces = text.split(['«', '»']).enumerate();
    pieces.map(|(index, piece)| if index % 2 == 0 { piece } else { piece.split('|').nth(side).unwrap() }).collect()
}

fn compile(side: usize) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("bytecode-{side}"));
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in FILES {
        fs::write(folder.join(name), version(text, side).replace('§', "")).unwrap();
    }
    let mut kotlinc = support::kotlinc("jvm");
    kotlinc.arg("-cp").arg(support::stdlib_jvm()).args(["-d", "classes.jar", "-jvm-target", "17", "-nowarn"]);
    support::run(kotlinc.current_dir(&folder).arg(&folder));
    folder
}

fn sites() -> Vec<Site> {
    let mut sites = Vec::new();
    for (name, text) in FILES {
        for (code, line) in version(text, 0).lines().zip(1..) {
            let column = code.find('§').map(|offset| offset as u32 + 1);
            sites.extend(column.map(|column| Site {
                path: name.into(),
                line,
                column,
                targets: vec!["jvm".to_owned()],
            }));
        }
    }
    sites
}

fn assert_as_commented(file: &str) {
    let [before, after] = &*VERSIONS;
    let comparison = bytecode::compare(&before.join("classes.jar"), &after.join("classes.jar")).unwrap();
    let changes =
        explain(before, vec![Changed { target: "jvm", sources: std::slice::from_ref(before), comparison }], &sites());
    let mut found: BTreeMap<u32, BTreeSet<String>> = BTreeMap::new();
    for change in changes.iter().filter(|change| change.path.as_deref().unwrap() == file) {
        let link =
            change.causes.first().filter(|_| change.change.kind != Kind::Incidental).map(|cause| json!(cause.link));
        let words = [json!(change.change.kind)].into_iter().chain(link).collect_vec();
        found
            .entry(change.line().unwrap_or(0))
            .or_default()
            .insert(words.iter().map(|it| it.as_str().unwrap()).join(":"));
    }
    let (_, text) = FILES.iter().find(|(name, _)| *name == file).unwrap();
    let mut faults = Vec::new();
    for (code, line) in [""].into_iter().chain(text.lines()).zip(0..) {
        let expected: BTreeSet<_> =
            code.split("// => ").skip(1).flat_map(|it| it.split(' ')).map(str::to_owned).collect();
        let mut found = found.remove(&line).unwrap_or_default();
        if found.len() > 1 {
            found.remove("incidental");
        }
        if found != expected {
            faults.push(format!("{file}:{line} has {found:?}: {code}"));
        }
    }
    assert!(faults.is_empty() && found.is_empty(), "{}\n{found:?}", faults.join("\n"));
}

#[test]
fn sees_what_alters_behaviour_or_linkage() {
    assert_as_commented("Seen.kt");
}

#[test]
fn passes_over_what_does_not() {
    assert_as_commented("Ignored.kt");
}

#[test]
fn a_finding_explains_what_it_reaches_and_no_more() {
    assert_as_commented("Explained.kt");
}

#[test]
fn a_change_is_followed_into_other_files() {
    assert_as_commented("Users.kt");
}

#[test]
fn an_output_is_equal_to_itself() {
    let jar = VERSIONS[0].join("classes.jar");
    let comparison = bytecode::compare(&jar, &jar).unwrap();
    assert!(comparison.changes.is_empty() && comparison.classes > 10, "{comparison:?}");
}

#[test]
fn a_broken_class_file_is_named() {
    let [empty, broken] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::write(broken.path().join("Cut.class"), b"\xca\xfe\xba\xbe\0\0").unwrap();
    assert!(bytecode::compare(empty.path(), broken.path()).unwrap_err().to_string().contains("Cut.class"));
}
