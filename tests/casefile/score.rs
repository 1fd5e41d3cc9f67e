//! Compares a JSON report with the compiler's verdict, by file, line, code and target.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Deserialize;

use crate::casefile::Case;

#[derive(Deserialize)]
pub struct Report {
    findings: Vec<Finding>,
    unchecked: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Finding {
    path: String,
    line: u32,
    code: String,
    targets: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Site<'a> {
    path: &'a str,
    line: u32,
    code: &'a str,
    target: &'a str,
}

/// The lines of a case's expected section.
pub fn verdict(text: &str) -> Vec<&str> {
    assert!(text.lines().contains(&"-- expected"), "the case has no expected section");
    text.lines().skip_while(|&line| line != "-- expected").skip(1).filter(|line| !line.is_empty()).collect()
}

/// One line for each finding that is missed or false, and for each unchecked entry.
pub fn disagreements(case: &Case, verdict: &[&str], report: &Report) -> Vec<String> {
    let (remarks, rows): (Vec<&str>, Vec<&str>) = verdict.iter().partition(|line| line.starts_with('#'));
    let rows = rows.iter().flat_map(|row| parse_row(row).unwrap_or_else(|| panic!("bad row: {row}"))).collect_vec();
    let allowed: BTreeSet<Site> = rows.iter().map(|&(site, _)| site).collect();
    let is_optional = |site: Site, detail: &str| {
        let follows =
            allowed.contains(&Site { code: "unresolved-reference", ..site }) || detail.starts_with("[CANNOT_INFER");
        site.code == "local-inference-change" || site.line == 0 || (site.code == "new-error" && follows)
    };
    let required: BTreeSet<Site> =
        rows.iter().filter(|(site, detail)| !is_optional(*site, detail)).map(|row| row.0).collect();

    let found: BTreeSet<Site> = report.findings.iter().flat_map(sites).collect();
    // The compiler says nothing of a compilation that it could not start, nor of links on a target with errors.
    let unjudged = unjudged_files(case, &remarks);
    let fails_on = |target: &str| {
        let is_error = |code| matches!(code, "unresolved-reference" | "new-error" | "fixed-error");
        allowed.iter().any(|site| site.target == target && is_error(site.code))
    };
    let is_judged = |site: &&Site| {
        site.code != "local-inference-change"
            && !unjudged.contains(&(site.path, site.target))
            && !(site.code == "link-shift" && fails_on(site.target))
            && (site.target != "metadata" || unjudged.is_empty())
    };

    let describe = |word, Site { path, line, code, target }: &Site| format!("{word} {path}:{line} {code} [{target}]");
    let missed = required.difference(&found).map(|site| describe("missed", site));
    let invented = found.difference(&allowed).filter(is_judged).map(|site| describe("false", site));
    let fails_either_way = remarks.iter().any(|remark| remark.contains("fails either way"));
    let unchecked = report.unchecked.iter().filter(|_| !fails_either_way).map(|entry| format!("unchecked {entry}"));
    missed.chain(invented).chain(unchecked).collect()
}

fn sites(Finding { path, line, code, targets }: &Finding) -> impl Iterator<Item = Site<'_>> {
    targets.iter().map(|target| Site { path, line: *line, code, target })
}

/// Reads `PATH:LINE:COLUMN CODE [TARGETS] DETAIL`.
fn parse_row(row: &str) -> Option<Vec<(Site<'_>, &str)>> {
    let (head, rest) = row.split_once(" [")?;
    let (targets, detail) = rest.split_once("] ")?;
    let (position, code) = head.rsplit_once(' ')?;
    let (_column, line, path) = position.rsplitn(3, ':').collect_tuple()?;
    let line = line.parse().ok()?;
    Some(targets.split(' ').map(|target| (Site { path, line, code, target }, detail)).collect())
}

/// The files and the target of each compilation in a remark `# MODULE LEAF was not judged`.
fn unjudged_files<'c>(case: &'c Case, remarks: &[&'c str]) -> BTreeSet<(&'c str, &'c str)> {
    let mut files = BTreeSet::new();
    for remark in remarks {
        let Some((compilation, _)) = remark.split_once(" was not judged") else { continue };
        let (module, leaf) = compilation.trim_start_matches("# :").split_once(' ').expect("a module and a source set");
        let (target, kind) = leaf.split_at(leaf.len() - "Main".len());
        for name in case.ancestors(target).into_iter().chain([target]) {
            files.extend(case.files_of(module, &format!("{name}{kind}")).map(|path| (path, target)));
        }
    }
    files
}

/// Matches recorded facts with those that `facts` printed, by line, kind and value.
pub fn fact_disagreements(recorded: &str, printed: &str) -> Vec<String> {
    let written = printed.lines().filter_map(|row| match row.split('\t').collect::<Vec<_>>()[..] {
        [_, line, _, kind, "written", _, value] => Some([line, kind, value].join("\t")),
        _ => None,
    });
    let mut surplus: Vec<String> = written.collect();
    // A Java platform type leaves nullability, mutability and variance open.
    let plain = |row: &str| {
        ["!", "?", "Mutable", "out ", "in ", " & Any"].iter().fold(row.to_owned(), |row, open| row.replace(open, ""))
    };
    let mut missing = Vec::new();
    for row in recorded.lines() {
        match surplus.iter().position(|own| own == row || (row.contains('!') && plain(own) == plain(row))) {
            Some(index) => drop(surplus.remove(index)),
            None => missing.push(format!("missing {row}")),
        }
    }
    missing.into_iter().chain(surplus.iter().map(|row| format!("surplus {row}"))).collect()
}
