//! Compares a JSON report with the compiler's verdict, by file, line, code and target.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

/// The path of an error for which the compiler names no file, and of a compilation that a failed one holds up.
const NO_PLACE: &str = "-";
/// Stands for a target in the errors of metadata compilations.
const METADATA: &str = "metadata";
const FAILURES: [&str; 2] = ["unresolved-reference", "new-error"];
const CHANGES: [&str; 5] =
    ["overload-shift", "link-shift", "inference-change", "local-inference-change", "fixed-error"];
const PAIRING_DIAGNOSTICS: [&str; 4] =
    ["AMBIGUOUS_ACTUALS", "EXPECT_ACTUAL_IR_MISMATCH", "NO_ACTUAL_FOR_EXPECT", "EXCEPTION"];

#[derive(Deserialize)]
pub struct Report {
    findings: Vec<Finding>,
    unchecked: Vec<Value>,
}

#[derive(Deserialize)]
struct Finding {
    path: String,
    line: u32,
    code: String,
    severity: String,
    module: String,
    diagnostic: Option<String>,
    targets: Vec<String>,
    #[serde(default)]
    switched: bool,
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
pub fn disagreements(model: &Value, verdict: &[&str], report: &Report) -> Vec<String> {
    let (remarks, rows): (Vec<&str>, Vec<&str>) = verdict.iter().partition(|line| line.starts_with('#'));
    let rows = rows.iter().flat_map(|row| parse_row(row).unwrap_or_else(|| panic!("bad row: {row}"))).collect_vec();
    let mut allowed: BTreeSet<Site> = rows.iter().map(|&(site, _)| site).collect();
    let is_optional = |site: Site, detail: &str| {
        let follows =
            allowed.contains(&Site { code: "unresolved-reference", ..site }) || detail.starts_with("[CANNOT_INFER");
        match site.path {
            NO_PLACE => !FAILURES.contains(&site.code),
            _ => site.code == "local-inference-change" || (site.code == "new-error" && follows),
        }
    };
    let required: BTreeSet<Site> =
        rows.iter().filter(|(site, detail)| !is_optional(*site, detail)).map(|row| row.0).collect();

    let mut found: BTreeSet<Site> = report.findings.iter().filter(|it| !it.switched).flat_map(sites).collect();
    let errors = found.iter().copied().filter(|site| FAILURES.contains(&site.code)).collect_vec();
    for &(failure, detail) in rows.iter().filter(|(site, _)| site.path == NO_PLACE && FAILURES.contains(&site.code)) {
        let meeting = errors.iter().filter(|error| [failure.target, METADATA].contains(&error.target)).collect_vec();
        found.extend((!meeting.is_empty()).then_some(failure));
        // Where the compiler names the place, it has a line of its own, and errors elsewhere are false.
        if placed_cause(detail).is_none() {
            allowed.extend(meeting);
        }
    }
    allowed.extend(report.findings.iter().flat_map(|finding| hidden_pairings(finding, &rows)));
    // The compiler says nothing of a compilation that it could not start, nor of links on a target with errors.
    let unjudged = unjudged_sets(model, &remarks);
    let fails_on = |target: &str| {
        let is_error = |code| FAILURES.contains(&code) || code == "fixed-error";
        rows.iter().any(|(site, _)| site.target == target && is_error(site.code))
    };
    let failed = rows.iter().filter_map(|(_, detail)| placed_cause(detail)).collect_vec();
    let is_judged_as_metadata = |site: &Site| {
        let is_error_here = |row: &Site| (row.path, row.line) == (site.path, site.line) && FAILURES.contains(&row.code);
        failed.iter().any(|&(module, set)| is_in(site.path, source_set(model, module, set)))
            && !rows.iter().any(|(row, _)| is_error_here(row))
    };
    let is_judged = |site: &&Site| {
        site.code != "local-inference-change"
            && !unjudged.iter().any(|&(set, target)| target == site.target && is_in(site.path, set))
            && !(site.code == "link-shift" && fails_on(site.target))
            && (site.target != METADATA || unjudged.is_empty() || is_judged_as_metadata(site))
    };

    let describe = |word, Site { path, line, code, target }: &Site| format!("{word} {path}:{line} {code} [{target}]");
    let missed = required.difference(&found).map(|site| describe("missed", site));
    let invented = found.difference(&allowed).filter(is_judged).map(|site| describe("false", site));
    let fails_either_way = remarks.iter().any(|remark| remark.contains("fails either way"));
    let unchecked = report.unchecked.iter().filter(|_| !fails_either_way).map(|entry| format!("unchecked {entry}"));
    missed.chain(invented).chain(unchecked).collect()
}

/// The compiler's verdict has two codes for errors, however kmp-sepcheck tells their causes apart.
fn sites(Finding { path, line, code, severity, targets, .. }: &Finding) -> impl Iterator<Item = Site<'_>> {
    let is_other_error = severity == "error" && !FAILURES.iter().chain(&CHANGES).any(|known| known == code);
    let code = if is_other_error { "new-error" } else { code };
    targets.iter().map(|target| Site { path, line: *line, code, target })
}

/// The compiler pairs library classes only in a compilation that has no error with a place.
fn hidden_pairings<'f>(finding: &'f Finding, rows: &[(Site, &str)]) -> Vec<Site<'f>> {
    let is_pairing = finding.diagnostic.as_deref().is_some_and(|name| PAIRING_DIAGNOSTICS.contains(&name));
    let is_in_module = |row: &&Site| Path::new(row.path).starts_with(finding.module.trim_start_matches(':'));
    let errors = rows.iter().map(|(row, _)| row).filter(|row| FAILURES.contains(&row.code)).filter(is_in_module);
    sites(finding).filter(|site| is_pairing && errors.clone().any(|error| error.target == site.target)).collect()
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

/// The module and source set in a detail `it needs MODULE SET: PATH:LINE MESSAGE`.
fn placed_cause(detail: &str) -> Option<(&str, &str)> {
    let (module, set, place) = detail.strip_prefix("it needs ")?.split(' ').next_tuple()?;
    place.rsplit_once(':')?.1.parse::<u32>().ok()?;
    Some((module, set.strip_suffix(':')?))
}

/// The source sets and the target of each compilation in a remark `# MODULE LEAF was not judged`.
fn unjudged_sets<'m>(model: &'m Value, remarks: &[&str]) -> Vec<(&'m Value, &'m str)> {
    let mut sets = Vec::new();
    for (compilation, _) in remarks.iter().filter_map(|remark| remark.split_once(" was not judged")) {
        let (module, leaf) = compilation.trim_start_matches("# ").split_once(' ').expect("a module and a source set");
        let leaf = source_set(model, module, leaf);
        // In a case, a source set has at most one parent.
        let parent = |set: &&Value| Some(source_set(model, module, set["dependsOn"][0].as_str()?));
        sets.extend(std::iter::successors(Some(leaf), parent).map(|set| (set, leaf["target"].as_str().unwrap())));
    }
    sets
}

fn source_set<'m>(model: &'m Value, module: &str, name: &str) -> &'m Value {
    let named = |list: &'m Value, name: &str| list.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    named(&named(&model["modules"], module)["sourceSets"], name)
}

fn is_in(path: &str, source_set: &Value) -> bool {
    Path::new(path).starts_with(source_set["roots"][0].as_str().unwrap())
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
