//! The output of `kmp-sepcheck library`.

use itertools::Itertools;
use serde_json::json;

use super::{counted, printable_json, printable_lines};
use crate::finding::{Audit, AuditedLibrary, Hazard, HazardKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A list for each kind of hazard
    Terminal,
    /// The same, for other programs
    Json,
}

/// For each kind: what it is, what it does to a user, and what ends it.
const SECTIONS: [&str; 4] = [
    "Classes that fail the pairing. A build whose shared code reaches one fails. Make its common and platform members \
     agree.",
    "Twins. A call from shared code is linked to the other declaration of the same signature. Remove the twin, or have \
     it forward.",
    "Platform overloads that hide common ones. A call from shared code goes to the common one. Give the overload an \
     `expect`, or have one forward to the other.",
    "API that these targets all have and common code lacks. Shared code that uses it stops compiling. Give it an \
     `expect`.",
];

pub fn render(audit: &Audit, format: Format) -> String {
    match format {
        Format::Terminal => printable_lines(&audit.libraries.iter().map(library).join("\n")).into_owned(),
        Format::Json => printable_json(&format!("{:#}", json(audit))),
    }
}

fn library(AuditedLibrary { name, targets, hazards }: &AuditedLibrary) -> String {
    let heading = match (&targets[..], hazards.len()) {
        ([], _) => format!("{name}: no target could be checked.\n"),
        (_, 0) => {
            format!("{name}, on {}: nothing was found that the flag changes for its users.\n", targets.join(", "))
        }
        (_, count) => format!("{name}, on {}: {} for its users.\n", targets.join(", "), counted(count, "hazard")),
    };
    let sections = hazards.chunk_by(|left, right| left.kind.rank() == right.kind.rank()).map(|section| {
        let line = |hazard: &Hazard| match reason(hazard) {
            Some(why) => {
                format!("  {} [{}] {}\n    {why}\n", hazard.severity.name(), hazard.targets.join(" "), hazard.subject)
            }
            None => format!("  {}\n", hazard.subject),
        };
        format!("\n{}\n{}", SECTIONS[section[0].kind.rank()], section.iter().map(line).join(""))
    });
    heading + &sections.collect::<String>()
}

fn reason(hazard: &Hazard) -> Option<String> {
    match &hazard.kind {
        HazardKind::Unpaired(mismatch) => Some(mismatch.to_string()),
        HazardKind::Twin(ground) => Some(ground.to_string()),
        HazardKind::Hides { common, ground } => Some(format!("It gives way to `{common}`. {ground}")),
        HazardKind::NotCommon => None,
    }
}

fn json(audit: &Audit) -> serde_json::Value {
    let hazard = |hazard: &Hazard| {
        let Hazard { kind, subject, targets, severity } = hazard;
        let code = HazardKind::CODES[kind.rank()];
        json!({ "code": code, "severity": severity, "subject": subject, "targets": targets, "reason": reason(hazard) })
    };
    let library = |AuditedLibrary { name, targets, hazards }: &AuditedLibrary| json!({ "name": name, "targets": targets, "hazards": hazards.iter().map(hazard).collect_vec() });
    let unchecked = super::facts::unchecked(&audit.unchecked);
    json!({ "version": 1, "libraries": audit.libraries.iter().map(library).collect_vec(), "unchecked": unchecked.lines().collect_vec() })
}
