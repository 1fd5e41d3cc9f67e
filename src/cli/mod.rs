//! Runs a command and turns its result into output and an exit status.

mod args;
mod check;
mod fix;
mod library;
mod model;
mod progress;
mod verify;
mod watch;

use std::error::Error;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use anstream::AutoStream;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use self::args::{Cli, Command};
use self::model::ProjectArgs;
use self::progress::Progress;
use crate::check::{Checker, Mode, Scope};
use crate::project::LoadOptions;
use crate::{lsp, report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Clean = 0,
    Findings = 1,
    CouldNotRun = 2,
    Unchecked = 3,
}

type Outcome<T = Status> = Result<T, Box<dyn Error>>;

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = std::panic::catch_unwind(|| run(cli));
    let outcome = outcome.unwrap_or_else(|_| Err("an internal error stopped kmp-sepcheck; there is no result".into()));
    let status = outcome.unwrap_or_else(|error| {
        print_error(&error.to_string());
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn run(cli: Cli) -> Outcome {
    match cli.command {
        None if cli.check.watch => watch::run(&cli.check),
        None => check::run(&cli.check),
        Some(Command::Verify(args)) => verify::run(&args),
        Some(Command::Lsp { subject, all }) => lsp::serve(subject.request(), all).map(|()| Status::Clean),
        Some(Command::Library(args)) => library::run(&args),
        Some(Command::Model(args)) => model::run(&args),
        Some(Command::Facts { project, target, today }) => facts(&project, &target, today),
        Some(Command::Inspect { artifact }) => inspect(&artifact),
        Some(Command::CompareClasses { before, after }) => verify::compare_classes(&before, &after),
        Some(Command::ExplainClasses { request }) => verify::explain_classes(&request),
        Some(Command::Explain { code }) => explain(code.as_deref()),
        Some(Command::Completions { shell }) => completions(shell),
    }
}

fn facts(args: &ProjectArgs, target: &str, today: bool) -> Outcome {
    let facts = {
        let progress = Progress::new();
        checker(args.clone().into(), Scope::default(), Mode::Once, &progress)?
            .facts(target, today)
            .map_err(|error| error.to_string())?
    };
    print(&report::facts::rows(&facts.rows))?;
    print_on_stderr(&report::facts::unchecked(&facts.unchecked));
    Ok(if facts.unchecked.is_empty() { Status::Clean } else { Status::Unchecked })
}

fn inspect(artifact: &Path) -> Outcome {
    let mut listing = Vec::new();
    let result = crate::library::inspect(artifact, &mut listing);
    print(&report::printable_lines(&String::from_utf8_lossy(&listing)))?;
    result?;
    Ok(Status::Clean)
}

fn explain(code: Option<&str>) -> Outcome {
    let codes = report::explain::codes();
    let text = match code {
        Some(code) => report::explain::explain(code)
            .ok_or_else(|| format!("`{code}` is not a code; the codes are {}", codes.join(", ")))?,
        None => codes.join("\n") + "\n",
    };
    print(&text)?;
    Ok(Status::Clean)
}

fn completions(shell: Shell) -> Outcome {
    // Written to memory first, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Clean)
}

/// The checker is never dropped: the process ends soon, and freeing its tables would only delay that.
fn checker(options: LoadOptions, scope: Scope, mode: Mode, progress: &Progress) -> Outcome<ManuallyDrop<Checker>> {
    let project = model::load(&LoadOptions { is_single_use: true, ..options }, progress)?;
    progress.status("Reading sources and libraries");
    Ok(ManuallyDrop::new(Checker::new(project, scope, mode)?))
}

/// Tells whether anybody still reads. A reader that stops early, such as `head`, is no failure.
fn print(text: &str) -> Outcome<bool> {
    print_bytes(text.as_bytes())
}

fn print_bytes(bytes: &[u8]) -> Outcome<bool> {
    let mut stdout = AutoStream::always(io::stdout().lock());
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(format!("standard output: {cause}").into()),
        written => Ok(written.is_ok()),
    }
}

fn print_error(message: &str) {
    print_on_stderr(&format!("error: {}\n", report::printable_lines(message)));
}

fn print_on_stderr(text: &str) {
    // Unlike `eprint!`, this does not panic on a closed pipe.
    let _ = io::stderr().write_all(text.as_bytes());
}
