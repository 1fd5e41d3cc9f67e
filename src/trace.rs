//! The switch that shows how the calls on one line are resolved.

use std::io;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::resolve::{TRACE_TARGET, TracedLine};

const VARIABLE: &str = "KMP_SEPCHECK_TRACE";
const COULD_NOT_RUN: u8 = 2;

/// Runs the program, and prints the trace to the standard error if the environment asks for one.
pub fn around(program: fn() -> ExitCode) -> ExitCode {
    let Some(place) = std::env::var_os(VARIABLE).filter(|place| !place.is_empty()) else { return program() };
    let place = place.to_string_lossy();
    let Some((file, line)) = file_and_line(&place) else {
        eprintln!("error: {VARIABLE} must be a file and a line, such as `App.kt:12`, but is `{place}`");
        return ExitCode::from(COULD_NOT_RUN);
    };
    let traced = TracedLine::choose(file, line.get());
    let printer =
        tracing_subscriber::fmt::layer().without_time().with_level(false).with_target(false).with_writer(io::stderr);
    tracing_subscriber::registry().with(printer).with(Targets::new().with_target(TRACE_TARGET, Level::INFO)).init();
    let status = program();
    if !traced.has_calls() {
        eprintln!(
            "{VARIABLE}: no call was resolved at `{place}`. The line has none, or is not in code that the flag can change."
        );
    }
    status
}

/// A column may follow, as in a report.
fn file_and_line(place: &str) -> Option<(&str, NonZeroUsize)> {
    let (rest, last) = place.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':').filter(|(_, line)| line.parse::<usize>().is_ok()).unwrap_or((rest, last));
    Some(file.trim_start_matches("./")).filter(|file| !file.is_empty()).zip(line.parse().ok())
}
