//! Holds the manual to the program: its links, its codes, and the layering that the architecture page describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use kmp_sepcheck::diagnostic::{AdvisoryCode, Code, Notice, UncheckedCode};
use strum::IntoEnumIterator;
use walkdir::WalkDir;

/// Each module with those that it may import, beside `name`, `list`, `atomic`, `kotlin` and `diagnostic`.
const IMPORTS: &[(&str, &str)] = &[
    ("finding", ""),
    ("syntax", ""),
    // A second opinion is worth something only if it shares nothing with the check.
    ("bytecode", ""),
    ("project", "finding"),
    // Declarations are made of types, and a class's shape has its declared type parameters.
    ("types", "decl"),
    ("decl", "types"),
    ("library", "decl types project"),
    ("view", "decl library project syntax types"),
    ("resolve", "decl project syntax types view"),
    ("identity", "decl types view"),
    ("compare", "decl finding identity project resolve syntax types view"),
    ("grade", "compare decl finding identity library resolve syntax types view"),
    ("fix", "compare decl finding identity project resolve syntax types view"),
    ("check", "compare decl finding fix grade identity library project resolve syntax types view"),
    ("adoption", "finding report"),
    ("verify", "bytecode check finding project syntax"),
    ("report", "bytecode finding project verify"),
    ("live", "adoption check finding library project"),
    ("lsp", "check finding fix live report syntax"),
    ("cli", "adoption bytecode check finding fix library live lsp project report verify"),
    ("trace", "resolve"),
    ("lib", ""),
];

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    entries.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// The words that follow `crate::`, in braces or alone.
fn imported(code: &str) -> impl Iterator<Item = &str> {
    let is_end = |letter: char| !letter.is_alphanumeric() && letter != '_';
    code.split("crate::").skip(1).flat_map(move |rest| match rest.strip_prefix('{') {
        Some(list) => list[..list.find('}').unwrap()].split(is_end).collect(),
        None => Vec::from_iter(rest.split(is_end).next()),
    })
}

#[test]
fn modules_import_only_those_below_them() {
    let mut faults = BTreeSet::new();
    for file in files("src", "rs") {
        let module = Path::new(file.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap();
        if ["name", "list", "atomic", "kotlin", "diagnostic", "main"].contains(&module) || file.ends_with("tests.rs") {
            continue;
        }
        let (_, allowed) = IMPORTS.iter().find(|(name, _)| *name == module).unwrap_or_else(|| panic!("list {module}"));
        let is_forbidden = |other: &&str| {
            *other != module
                && IMPORTS.iter().any(|(name, _)| name == other)
                && !allowed.split(' ').any(|it| it == *other)
        };
        let code = fs::read_to_string(&file).unwrap();
        faults.extend(imported(&code).filter(is_forbidden).map(|other| format!("{} imports {other}", file.display())));
    }
    assert_eq!(faults, BTreeSet::new());
}

fn anchors(page: &str) -> impl Iterator<Item = String> {
    let headings = page.lines().filter_map(|line| line.strip_prefix('#')).map(|it| it.trim_start_matches('#').trim());
    headings.map(|it| {
        it.to_lowercase().replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    })
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in files("docs", "md")
        .into_iter()
        .chain(["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "tests/cases/README.md"].map(PathBuf::from))
    {
        let text = fs::read_to_string(&page).unwrap();
        for link in
            text.split("](").skip(1).map(|rest| &rest[..rest.find(')').unwrap()]).filter(|it| !it.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists()
                || !(anchor.is_empty() || anchors(&fs::read_to_string(&target).unwrap()).any(|own| own == anchor))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, Vec::<String>::new());
}

/// Without links, and with every run of white space as one space.
fn plain(markdown: &str) -> String {
    let link = || {
        let (before, after) = markdown.split_once("](")?;
        let ((before, text), (_, after)) = (before.rsplit_once('[')?, after.split_once(')')?);
        Some(plain(&format!("{before}{text}{after}")))
    };
    link().unwrap_or_else(|| markdown.split_whitespace().join(" "))
}

#[test]
fn each_findings_section_says_what_the_registry_does() {
    let page = fs::read_to_string("docs/findings.md").unwrap();
    let sections = page.split("\n## ").filter_map(|section| section.split_once('\n'));
    let sections: BTreeMap<_, _> = sections.filter(|(title, _)| title.starts_with(char::is_lowercase)).collect();
    assert_eq!(BTreeSet::from_iter(sections.keys().copied()), Code::iter().map(Code::name).collect());
    for code in Code::iter() {
        assert_eq!(plain(sections[code.name()]), plain(&code.explanation().join("\n")));
        assert!(page.contains(&format!("| [`{0}`](#{0}) |", code.name())), "the table lacks {code:?}");
    }
}

#[test]
fn the_tables_of_codes_say_what_the_registry_does() {
    let unchecked = UncheckedCode::iter().map(|code| (code.to_string(), code.notice()));
    let mut registered = BTreeSet::new();
    for (code, notice) in unchecked.chain(AdvisoryCode::iter().map(|code| (code.to_string(), code.notice()))) {
        let Some(Notice { causes, example }) = notice else { continue };
        registered.extend(causes.iter().map(|(cause, remedy)| format!("| `{code}` | {cause} | {remedy} |")));
        registered.insert(format!("| `{code}` | {example} |"));
    }
    let mut documented = BTreeSet::new();
    for page in files("docs", "md") {
        let text = fs::read_to_string(page).unwrap();
        let has_codes =
            |block: &&str| ["| Code | Cause |", "| Code | Example |"].iter().any(|it| block.starts_with(it));
        documented.extend(text.split("\n\n").filter(has_codes).flat_map(|table| table.lines().skip(2)).map(plain));
    }
    assert_eq!(Vec::from_iter(documented.symmetric_difference(&registered)), Vec::<&String>::new());
}
