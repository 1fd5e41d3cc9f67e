//! The result of `verify` for other programs. `docs/json.md` lists the fields.

use serde_json::{Value, json};

use crate::report::printable_json;
use crate::verify::{Compilation, Outcome, Verification};

pub(super) fn render(verification: &Verification) -> String {
    let Verification { findings, compilations, errors, changes, predictions, .. } = verification;
    let findings = findings.iter().map(|it| {
        let place = &it.location;
        json!({
            "code": it.code, "severity": it.severity, "path": place.path, "line": place.line, "column": place.column,
            "module": it.module, "targets": it.targets, "message": it.message.to_string(),
        })
    });
    let errors = errors.iter().map(|it| {
        let mut error = json!(it.error);
        (error["compilation"], error["finding"]) = (json!(it.compilation), json!(it.finding));
        error
    });
    let predictions =
        predictions.iter().map(|it| json!({"finding": it.finding, "target": it.target, "verdict": it.verdict}));
    let document = json!({
        "version": 1,
        "result": verification.agreement(),
        "findings": Value::from_iter(findings),
        "compilations": Value::from_iter(compilations.iter().map(compilation)),
        "errors": Value::from_iter(errors),
        "changes": changes,
        "predictions": Value::from_iter(predictions),
        "unchecked": verification.unchecked,
        "withheldTasks": verification.withheld,
        "folder": verification.folder.to_string_lossy(),
    });
    printable_json(&format!("{document:#}"))
}

fn compilation(compilation: &Compilation) -> Value {
    let (outcome, errors, failures) = match &compilation.outcome {
        Outcome::Builds => ("builds", &[][..], &[][..]),
        Outcome::Fails(_) => ("fails", &[][..], &[][..]),
        Outcome::FailsToday(errors) => ("fails-today", &errors[..], &[][..]),
        Outcome::Blocked(failures) => ("blocked", &[][..], &failures[..]),
        Outcome::BlockedToday(failures) => ("blocked-today", &[][..], &failures[..]),
        Outcome::Skipped => ("skipped", &[][..], &[][..]),
    };
    json!({
        "module": compilation.module, "target": compilation.target, "sourceSet": compilation.source_set,
        "task": compilation.task, "outcome": outcome, "classes": compilation.classes, "errorsToday": errors,
        "blockedBy": failures,
    })
}
