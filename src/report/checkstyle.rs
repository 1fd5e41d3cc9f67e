//! Checkstyle's XML, which many CI servers and review tools read.

use std::collections::BTreeMap;

use maud::html;

use super::causes::full_message;
use super::concise::{advisory_line, unchecked_line};
use super::entries::{listed_sites, unchecked};
use super::{Options, printable};
use crate::finding::{Report, Severity};

struct Violation<'r> {
    line: u32,
    column: Option<u32>,
    severity: &'static str,
    code: &'r str,
    message: String,
}

/// The format has only files, so an entry that has none is listed under the project's folder.
const PROJECT: &str = ".";

pub(super) fn render(report: &Report, options: Options) -> String {
    let mut files = BTreeMap::<&str, Vec<Violation>>::new();
    for site in listed_sites(report, options).filter(|site| options.all || !site.is_accepted) {
        let location = &site.item.location;
        files.entry(&location.path).or_default().push(Violation {
            line: location.line,
            column: Some(location.column),
            severity: if site.is_accepted || site.severity == Severity::Note { "info" } else { site.severity.name() },
            code: site.code.name(),
            message: full_message(report, &site).join(" | "),
        });
    }
    for entry in unchecked(report) {
        files.entry(entry.item.path.as_deref().unwrap_or(PROJECT)).or_default().push(Violation {
            line: entry.line.unwrap_or(1),
            column: None,
            severity: if entry.is_accepted { "info" } else { "warning" },
            code: entry.item.code.as_ref(),
            message: unchecked_line(&entry) + entry.mark(),
        });
    }
    for advisory in &report.advisories {
        let (code, message) = (advisory.code.as_ref(), advisory_line(advisory));
        files.entry(PROJECT).or_default().push(Violation { line: 1, column: None, severity: "info", code, message });
    }
    // Markup with a closing tag for every element is XML too.
    let document = html! {
        checkstyle version="4.3" {
            "\n"
            @for (path, violations) in &files {
                "  " file name=(printable(path)) {
                    "\n"
                    @for Violation { line, column, severity, code, message } in violations {
                        "    "
                        error line=(line) column=[column] severity=(severity) message=(printable(message))
                            source={ "kmp-sepcheck." (printable(code)) } {}
                        "\n"
                    }
                    "  "
                }
                "\n"
            }
        }
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", document.into_string())
}
