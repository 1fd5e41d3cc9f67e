//! The check itself: its settings, its report and its status.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::{env, fs};

use anstream::AutoStream;
use clap::ColorChoice;
use itertools::Itertools;

use super::args::{CheckArgs, FailOn};
use super::progress::Progress;
use super::{Outcome, Status, checker, fix, print, print_on_stderr};
use crate::adoption::{Baseline, Config};
use crate::check::Mode;
use crate::finding::{Report, Severity};
use crate::project::lock_for_fixing;
use crate::report::{self, counted, printable};

/// Longer lines of prose are hard to read.
const MAX_TERMINAL_WIDTH: usize = 140;

pub(super) fn run(args: &CheckArgs) -> Outcome {
    // Both are read first, so that a mistake in them costs no run of Gradle.
    let config = Config::load(&args.subject.project.project, args.subject.config.as_deref())?;
    let mut baseline = match &args.subject.baseline {
        Some(path) if path.exists() => Baseline::read(path)?,
        Some(path) if !args.update_baseline => {
            return Err(format!("{}: there is no such baseline; --update-baseline writes it", path.display()).into());
        }
        _ => Baseline::default(),
    };
    let progress = Progress::new();
    // A run that read the files while another replaced them would take half a fix for the user's code.
    let on_waiting = || progress.announce("Waiting for another `--fix` of this project");
    let _lock = args.fix.then(|| lock_for_fixing(&args.subject.project.project, on_waiting));
    let mode = match () {
        () if args.fix || args.diff => Mode::Live,
        () if args.exhaustive => Mode::Exhaustive,
        () => Mode::Once,
    };
    let mut checker = checker(args.subject.request().load, args.subject.scope(), mode, &progress)?;
    let mut report = checker.check_showing(&|done, total| progress.advance(done, total));
    drop(progress);
    config.apply(&mut report);
    if args.fix || args.diff {
        let mut unaccepted = report.clone();
        baseline.apply(&mut unaccepted);
        if args.diff {
            return fix::show(&mut checker, &unaccepted).map(|()| status(&unaccepted, args.fail_on));
        }
        if fix::apply(&mut checker, &unaccepted)? {
            report = checker.check();
            config.apply(&mut report);
        }
    }
    if let Some(path) = args.subject.baseline.as_ref().filter(|_| args.update_baseline) {
        baseline = baseline.updated(&report, args.accept_unchecked);
        baseline.write(path)?;
        let (findings, unchecked) = baseline.counts();
        let (findings, unchecked) = (counted(findings, "finding"), counted(unchecked, "unchecked item"));
        print_on_stderr(&format!("{} now accepts {findings} and {unchecked}.\n", printable(&path.to_string_lossy())));
    }
    checker.compare_versions(&mut report, |other| config.apply(other));
    baseline.apply(&mut report);
    write(&report, args)?;
    Ok(status(&report, args.fail_on))
}

/// Tells whether anybody still reads.
pub(super) fn write(report: &Report, args: &CheckArgs) -> Outcome<bool> {
    let repository_prefix = &repository_prefix(&args.subject.project.project).unwrap_or_default();
    let write = |format, output: Option<&Path>| {
        let options = report::Options {
            all: args.all,
            show_unknown: args.show_unknown,
            repository_prefix,
            ..style(args.color, output)
        };
        deliver(&report::render(report, format, options)?, output)
    };
    args.reports.iter().try_for_each(|(format, file)| write(*format, Some(file)).map(drop))?;
    write(args.format, args.output.as_deref())
}

/// The colour and the width for a report that goes to this file, or else to standard output.
pub(super) fn style(color: ColorChoice, output: Option<&Path>) -> report::Options<'static> {
    let color = match color {
        ColorChoice::Auto => output.is_none() && AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        ColorChoice::Always => true,
        ColorChoice::Never => false,
    };
    report::Options { color, width: output.is_none().then(width).flatten(), ..report::Options::default() }
}

/// Tells whether anybody still reads.
pub(super) fn deliver(text: &str, output: Option<&Path>) -> Outcome<bool> {
    let Some(path) = output else { return print(text) };
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    Ok(written.map(|()| true).map_err(|cause| format!("{}: {cause}", path.display()))?)
}

/// Output to a pipe is not wrapped unless `COLUMNS` asks for it, so that it can be searched line by line.
fn width() -> Option<usize> {
    let chosen = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).filter(|columns| *columns > 0);
    chosen.or_else(|| {
        let (_, columns) = console::Term::stdout().size_checked().filter(|_| io::stdout().is_terminal())?;
        Some(MAX_TERMINAL_WIDTH.min(columns.into()))
    })
}

/// In GitHub Actions, the project's folder in the checkout.
fn repository_prefix(project: &Path) -> Option<String> {
    let workspace = dunce::canonicalize(env::var_os("GITHUB_WORKSPACE")?).ok()?;
    let project = dunce::canonicalize(project).ok()?;
    Some(project.strip_prefix(workspace).ok()?.iter().map(|folder| format!("{}/", folder.display())).join(""))
}

pub(super) fn status(report: &Report, fail_on: FailOn) -> Status {
    let threshold = match fail_on {
        FailOn::Error => Severity::Error,
        FailOn::Warning => Severity::Warning,
        FailOn::Never => return Status::Clean,
    };
    if report.findings.iter().any(|finding| finding.severity >= threshold) {
        Status::Findings
    } else if report.unchecked.is_empty() {
        Status::Clean
    } else {
        Status::Unchecked
    }
}
