//! The report for other programs. `docs/json.md` describes the fields.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::Serialize;

use super::entries::{Entry, Site, listed_sites, unchecked};
use super::modules::{Readiness, Row, rows};
use super::summary::{Answer, Outlook, Totals};
use super::wording::spelt;
use super::{Options, omissions, printable_json};
use crate::diagnostic::Diagnostic;
use crate::finding::{self, Actor, Code, Lack, Location, Part, Report, Severity};

pub(super) fn render(report: &Report, options: Options) -> String {
    let Answer { readiness, outlook, .. } = Answer::of(report);
    let document = Document {
        version: 1,
        findings: listed_sites(report, options).map(Finding::from).collect(),
        unchecked: unchecked(report).map(Unchecked::from).collect(),
        advisories: report.advisories.iter().map(Advisory::from).collect(),
        unknowns: options.show_unknown.then(|| report.unknowns.iter().map(Unknown::from).collect()),
        summary: Summary {
            model: &report.summary.model_origin,
            kotlin_version: report.summary.kotlin_version.as_deref(),
            compiler: &report.summary.compiler,
            left_out_targets: &report.summary.left_out_targets,
            other_version: report.summary.other_version.as_ref().map(OtherVersion::from),
            totals: Totals::of(report),
            excluded: report.excluded,
            omissions: omissions::groups(&report.omissions).into_iter().map(Omission::from).collect(),
            answer: Standing { readiness, outlook },
            migration: rows(report).into_iter().map(Step::from).collect(),
            modules: report.summary.modules.iter().map(Module::from).collect(),
        },
    };
    printable_json(&serde_json::to_string_pretty(&document).expect("all keys are strings"))
}

#[derive(Serialize)]
struct Document<'r> {
    version: u32,
    findings: Vec<Finding<'r>>,
    unchecked: Vec<Unchecked<'r>>,
    advisories: Vec<Advisory<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknowns: Option<Vec<Unknown<'r>>>,
    summary: Summary<'r>,
}

#[derive(Serialize)]
struct Position<'r> {
    path: &'r str,
    line: u32,
    column: u32,
}

impl<'r> From<&'r Location> for Position<'r> {
    fn from(location: &'r Location) -> Self {
        Self { path: &location.path, line: location.line, column: location.column }
    }
}

#[derive(Serialize)]
struct Finding<'r> {
    code: Code,
    severity: Severity,
    #[serde(flatten)]
    position: Position<'r>,
    module: &'r str,
    targets: &'r [String],
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostic: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    today: Option<Resolution<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    separate: Option<Resolution<'r>>,
    enclosing: &'r str,
    test: bool,
    fixable: bool,
    cause: Cause<'r>,
    #[serde(skip_serializing_if = "Not::not")]
    accepted: bool,
    #[serde(skip_serializing_if = "Not::not")]
    switched: bool,
}

impl<'r> From<Site<'r>> for Finding<'r> {
    fn from(Site { item: finding, is_accepted }: Site<'r>) -> Self {
        Self {
            code: finding.code,
            severity: finding.severity,
            position: Position::from(&finding.location),
            module: &finding.module,
            targets: &finding.targets,
            message: finding.message.to_string(),
            diagnostic: finding.diagnostic.map(Diagnostic::name),
            today: finding.today.as_ref().map(Resolution::from),
            separate: finding.separate.as_ref().map(Resolution::from),
            enclosing: &finding.enclosing,
            test: finding.is_test,
            fixable: finding.is_fixable,
            cause: Cause::of(finding),
            accepted: is_accepted,
            switched: finding.is_switched,
        }
    }
}

#[derive(Serialize)]
struct Cause<'r> {
    id: String,
    part: Part,
    symbols: &'r str,
    title: String,
    evidence: Vec<String>,
    dangerous: bool,
    actor: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    library: Option<&'r str>,
    advice: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    build: Option<Build<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'r str>,
}

#[derive(Serialize)]
struct Build<'r> {
    script: &'r str,
    lines: Vec<String>,
}

impl<'r> Cause<'r> {
    fn of(finding: &'r finding::Finding) -> Self {
        let cause = &finding.cause;
        let (actor, library) = match &cause.actor {
            Actor::User => ("user", None),
            Actor::LibraryAuthor(library) => ("library-author", Some(library.as_str())),
            Actor::CompilerTeam => ("compiler-team", None),
        };
        Self {
            id: finding.cause_id(),
            part: finding.part(),
            symbols: &cause.symbols,
            title: finding.title().to_string(),
            evidence: cause.evidence.iter().map(ToString::to_string).collect(),
            dangerous: cause.is_dangerous,
            actor,
            library,
            advice: cause.full_advice(),
            build: cause.build.as_ref().map(|change| Build { script: &change.script, lines: change.lines() }),
            reason: cause.reason.as_deref(),
        }
    }
}

#[derive(Serialize)]
struct Resolution<'r> {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Position<'r>>,
}

impl<'r> From<&'r finding::Resolution> for Resolution<'r> {
    fn from(finding::Resolution { text, provider, location }: &'r finding::Resolution) -> Self {
        Self { text: spelt(text), provider: provider.as_deref(), location: location.as_ref().map(Position::from) }
    }
}

#[derive(Serialize)]
struct Unchecked<'r> {
    code: &'r str,
    module: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    reason: String,
    #[serde(skip_serializing_if = "Not::not")]
    accepted: bool,
}

impl<'r> From<Entry<'r, finding::Unchecked>> for Unchecked<'r> {
    fn from(Entry { item, is_accepted: accepted }: Entry<'r, finding::Unchecked>) -> Self {
        let finding::Unchecked { code, module, target, path, line, reason } = item;
        Self {
            code: code.as_ref(),
            module,
            target: target.as_deref(),
            path: path.as_deref(),
            line: *line,
            reason: reason.to_string(),
            accepted,
        }
    }
}

#[derive(Serialize)]
struct Advisory<'r> {
    code: &'r str,
    module: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    library: Option<&'r str>,
    message: String,
}

impl<'r> From<&'r finding::Advisory> for Advisory<'r> {
    fn from(finding::Advisory { code, module, library, message }: &'r finding::Advisory) -> Self {
        Self { code: code.as_ref(), module, library: library.as_deref(), message: message.to_string() }
    }
}

#[derive(Serialize)]
struct Unknown<'r> {
    #[serde(flatten)]
    position: Position<'r>,
    targets: &'r [String],
    name: &'r str,
    reason: String,
}

impl<'r> From<&'r finding::UnknownReference> for Unknown<'r> {
    fn from(finding::UnknownReference { location, targets, name, reason }: &'r finding::UnknownReference) -> Self {
        Self { position: Position::from(location), targets, name, reason: reason.to_string() }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary<'r> {
    model: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    kotlin_version: Option<&'r str>,
    compiler: &'r str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    left_out_targets: &'r [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    other_version: Option<OtherVersion<'r>>,
    #[serde(flatten)]
    totals: Totals,
    excluded: usize,
    omissions: Vec<Omission<'r>>,
    answer: Standing,
    migration: Vec<Step<'r>>,
    modules: Vec<Module<'r>>,
}

#[derive(Serialize)]
struct OtherVersion<'r> {
    compiler: String,
    ended: usize,
    remaining: usize,
    added: usize,
    modules: &'r [String],
}

impl<'r> From<&'r finding::OtherVersion> for OtherVersion<'r> {
    fn from(other: &'r finding::OtherVersion) -> Self {
        let finding::OtherVersion { version, ended, remaining, added, ref modules, .. } = *other;
        Self { compiler: version.to_string(), ended, remaining, added, modules }
    }
}

#[derive(Serialize)]
struct Omission<'r> {
    lines: usize,
    modules: Vec<&'r str>,
    targets: Vec<&'r str>,
    libraries: &'r [String],
    reason: String,
}

impl<'r> From<omissions::Group<'r>> for Omission<'r> {
    fn from(omissions::Group { lack, targets, modules, lines }: omissions::Group<'r>) -> Self {
        let libraries = if let Lack::Libraries(names) = lack { &names[..] } else { &[] };
        Self { lines, modules, targets, libraries, reason: lack.to_string() }
    }
}

#[derive(Serialize)]
struct Standing {
    readiness: Readiness,
    #[serde(flatten)]
    outlook: Outlook,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Step<'r> {
    module: &'r str,
    #[serde(flatten)]
    standing: Standing,
    dependencies: &'r [String],
    test_tasks: &'r BTreeMap<String, String>,
}

impl<'r> From<Row<'r>> for Step<'r> {
    fn from(Row { module, outlook, .. }: Row<'r>) -> Self {
        let finding::ModuleSummary { name, dependencies, test_tasks, .. } = module;
        Self { module: name, standing: Standing { readiness: outlook.readiness(), outlook }, dependencies, test_tasks }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Module<'r> {
    name: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_affected: Option<String>,
    targets: &'r [String],
    files: usize,
    lines: usize,
    references: usize,
    resolved: usize,
}

impl<'r> From<&'r finding::ModuleSummary> for Module<'r> {
    fn from(module: &'r finding::ModuleSummary) -> Self {
        Self {
            name: &module.name,
            not_affected: module.not_affected.as_ref().map(ToString::to_string),
            targets: &module.targets,
            files: module.files,
            lines: module.lines,
            references: module.references,
            resolved: module.resolved,
        }
    }
}
