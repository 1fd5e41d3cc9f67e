//! `verify`, and the hidden commands that give its parts to the project's tools.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::args::VerifyArgs;
use super::check::{deliver, style};
use super::progress::Progress;
use super::{Outcome, Status, print};
use crate::verify::explain::{Changed, Site, explain};
use crate::verify::{self, Agreement, Observer, Stage};
use crate::{bytecode, report};

pub(super) fn run(args: &VerifyArgs) -> Outcome {
    // A mistake here must not show only after two builds.
    if let Some(path) = &args.output {
        File::options().create(true).append(true).open(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    }
    let request = verify::Request {
        load: args.gradle.clone().options(args.project.clone()),
        modules: args.modules.clone(),
        targets: args.targets.clone(),
        folder: args.build_dir.clone(),
        reuses_builds: args.reuse_builds,
    };
    let verification = verify::verify(&request, &Progress::new())?;
    let options = report::Options { all: args.all, ..style(args.color, args.output.as_deref()) };
    deliver(&report::verify::render(&verification, args.format, options)?, args.output.as_deref())?;
    Ok(match verification.agreement() {
        Agreement::Agrees => Status::Clean,
        Agreement::Disagrees => Status::Findings,
        Agreement::Incomplete => Status::Unchecked,
    })
}

impl Observer for Progress {
    fn stage(&self, stage: Stage) {
        self.announce(report::verify::stage(stage));
    }

    fn step(&self, step: &str) {
        self.status(step);
    }
}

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
        compilations.push(Changed { target, sources, comparison: bytecode::compare(before, after)? });
    }
    print_json(&explain(&request.root, compilations, &request.findings))
}

fn print_json(value: &impl Serialize) -> Outcome {
    print(&(serde_json::to_string_pretty(value)? + "\n"))?;
    Ok(Status::Clean)
}
