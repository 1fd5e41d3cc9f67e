//! The report for other programs. `docs/cli.md` describes the fields.

use serde::Serialize;

use super::summary::Totals;
use super::{Options, code_name, listed_findings, printable_json, severity_name};
use crate::finding::{self, Location, Report};

pub(super) fn render(report: &Report, options: Options) -> String {
    let document = Document {
        version: 1,
        findings: listed_findings(report, options).map(Finding::from).collect(),
        unchecked: report.unchecked.iter().map(Unchecked::from).collect(),
        advisories: report.advisories.iter().map(Advisory::from).collect(),
        unknowns: options.show_unknown.then(|| report.unknowns.iter().map(Unknown::from).collect()),
        summary: Summary {
            model: &report.summary.model_origin,
            kotlin_version: report.summary.kotlin_version.as_deref(),
            totals: Totals::of(report),
            modules: report.summary.modules.iter().map(Module::from).collect(),
        },
    };
    printable_json(&serde_json::to_string_pretty(&document).expect("the document has no maps, so it serialises"))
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
    code: &'static str,
    severity: &'static str,
    #[serde(flatten)]
    position: Position<'r>,
    module: &'r str,
    targets: &'r [String],
    message: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostic: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    today: Option<Resolution<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    separate: Option<Resolution<'r>>,
}

impl<'r> From<&'r finding::Finding> for Finding<'r> {
    fn from(finding: &'r finding::Finding) -> Self {
        Self {
            code: code_name(finding.code),
            severity: severity_name(finding.severity),
            position: Position::from(&finding.location),
            module: &finding.module,
            targets: &finding.targets,
            message: &finding.message,
            diagnostic: finding.diagnostic,
            today: finding.today.as_ref().map(Resolution::from),
            separate: finding.separate.as_ref().map(Resolution::from),
        }
    }
}

#[derive(Serialize)]
struct Resolution<'r> {
    text: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Position<'r>>,
}

impl<'r> From<&'r finding::Resolution> for Resolution<'r> {
    fn from(finding::Resolution { text, provider, location }: &'r finding::Resolution) -> Self {
        Self { text, provider: provider.as_deref(), location: location.as_ref().map(Position::from) }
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
    reason: &'r str,
}

impl<'r> From<&'r finding::Unchecked> for Unchecked<'r> {
    fn from(finding::Unchecked { code, module, target, path, line, reason }: &'r finding::Unchecked) -> Self {
        Self { code, module, target: target.as_deref(), path: path.as_deref(), line: *line, reason }
    }
}

#[derive(Serialize)]
struct Advisory<'r> {
    code: &'static str,
    module: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    library: Option<&'r str>,
    message: &'r str,
}

impl<'r> From<&'r finding::Advisory> for Advisory<'r> {
    fn from(finding::Advisory { code, module, library, message }: &'r finding::Advisory) -> Self {
        Self { code, module, library: library.as_deref(), message }
    }
}

#[derive(Serialize)]
struct Unknown<'r> {
    #[serde(flatten)]
    position: Position<'r>,
    targets: &'r [String],
    name: &'r str,
    reason: &'r str,
}

impl<'r> From<&'r finding::UnknownReference> for Unknown<'r> {
    fn from(finding::UnknownReference { location, targets, name, reason }: &'r finding::UnknownReference) -> Self {
        Self { position: Position::from(location), targets, name, reason }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary<'r> {
    model: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    kotlin_version: Option<&'r str>,
    #[serde(flatten)]
    totals: Totals,
    modules: Vec<Module<'r>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Module<'r> {
    name: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_affected: Option<&'r str>,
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
            not_affected: module.not_affected.as_deref(),
            targets: &module.targets,
            files: module.files,
            lines: module.lines,
            references: module.references,
            resolved: module.resolved,
        }
    }
}
