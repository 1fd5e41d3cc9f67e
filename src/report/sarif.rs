//! SARIF 2.1.0. Findings are results; unchecked entries and advisories are notifications of the run.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::causes::{full_message, resolutions};
use super::concise::{advisory_line, unchecked_line};
use super::entries::{Site, end_column, listed_sites, unchecked};
use super::{Options, printable, printable_json};
use crate::finding::{Code, Location, Report};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn render(report: &Report, options: Options) -> String {
    // GitHub ignores `suppressions`, and would open an alert for each accepted finding.
    let sites = listed_sites(report, options).filter(|site| options.all || !site.is_accepted).collect_vec();
    let codes = sites.iter().map(|site| site.code).sorted().dedup();
    let unchecked = unchecked(report).map(|entry| {
        let level = if entry.is_accepted { "note" } else { "warning" };
        notification(entry.code.as_ref(), level, unchecked_line(&entry) + entry.mark())
    });
    let advisories = report.advisories.iter().map(|it| notification(it.code.as_ref(), "note", advisory_line(it)));
    let document = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.map(rule).collect_vec(),
            } },
            "columnKind": "utf16CodeUnits",
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": unchecked.chain(advisories).collect_vec(),
            }],
            "results": sites.iter().map(|site| result(report, site, options)).collect_vec(),
        }],
    });
    printable_json(&format!("{document:#}"))
}

fn rule(code: Code) -> Value {
    let help = code.explanation().join("\n");
    let description = help.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    json!({
        "id": code.name(),
        "shortDescription": { "text": code.name() },
        "fullDescription": { "text": description },
        "help": { "text": help, "markdown": help },
    })
}

fn result(report: &Report, site: &Site, options: Options) -> Value {
    let place = |location: &Location| {
        let path = format!("{}{}", options.repository_prefix, location.path);
        json!({
            "artifactLocation": { "uri": utf8_percent_encode(&path, ENCODED_IN_PATHS).to_string(), "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": location.line, "startColumn": location.column, "endColumn": end_column(report, location) },
        })
    };
    let declarations = resolutions(site).enumerate().filter_map(|(id, (scheme, resolution))| {
        Some(json!({ "id": id, "message": { "text": scheme }, "physicalLocation": place(resolution.location.as_ref()?) }))
    });
    json!({
        "ruleId": site.code,
        "level": site.severity,
        "message": message(&full_message(report, site)),
        "locations": [{ "physicalLocation": place(&site.location) }],
        "relatedLocations": declarations.collect_vec(),
        "suppressions": Vec::from_iter(site.is_accepted.then(|| json!({ "kind": "external" }))),
        "properties": { "module": site.module, "targets": site.targets, "symbols": site.cause.symbols },
    })
}

fn notification(code: &str, level: &str, text: String) -> Value {
    json!({ "descriptor": { "id": code }, "level": level, "message": message(&[text]) })
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(lines: &[String]) -> Value {
    let mut text = lines.iter().map(|line| printable(line)).join("\n").replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({ "text": text })
}
