//! `verify`, and the hidden commands that give its parts to the project's tools.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Outcome, Status, print};
use crate::bytecode;
use crate::verify::explain::{Changed, Site, explain};

pub(super) fn compare_classes(before: &Path, after: &Path) -> Outcome {
    print_json(&bytecode::compare(before, after)?)
}

/// What `explain-classes` reads. The findings of the check's JSON report fit as they are.
#[derive(Deserialize)]
struct Request {
    root: PathBuf,
    findings: Vec<Site>,
    compilations: Vec<Outputs>,
}

#[derive(Deserialize)]
struct Outputs {
    target: String,
    sources: Vec<PathBuf>,
    before: PathBuf,
    after: PathBuf,
}

pub(super) fn explain_classes(file: &Path) -> Outcome {
    let read = || -> Outcome<Request> { Ok(serde_json::from_slice(&fs::read(file)?)?) };
    let request = read().map_err(|cause| format!("{}: {cause}", file.display()))?;
    let mut compilations = Vec::new();
    for Outputs { target, sources, before, after } in &request.compilations {
        compilations.push(Changed { target, sources, changes: bytecode::compare(before, after)?.changes });
    }
    print_json(&explain(&request.root, compilations, &request.findings))
}

fn print_json(value: &impl Serialize) -> Outcome {
    print(&(serde_json::to_string_pretty(value)? + "\n"))?;
    Ok(Status::Clean)
}
