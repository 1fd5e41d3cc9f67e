//! `--watch`: a new report whenever the old one is no longer true.

use std::cell::LazyCell;
use std::io::{self, IsTerminal};

use super::args::CheckArgs;
use super::progress::Progress;
use super::{Outcome, check, print, print_error, print_on_stderr};
use crate::live::Live;

const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Runs until it is interrupted, or nobody reads its output.
pub(super) fn run(args: &CheckArgs) -> Outcome {
    let mut live = {
        let progress = Progress::new();
        Live::start(args.subject.request(), &|message| progress.status(message))?
    };
    let (events, mut shown) = (live.events(), None);
    loop {
        // A report on files that have changed again is not worth finishing.
        let outcome = live.report(&|_, _| events.is_empty()).map_err(|error| error.to_string()).transpose();
        let is_finished = outcome.is_some();
        if is_finished && outcome != shown {
            if args.output.is_none() && io::stdout().is_terminal() {
                print(CLEAR_SCREEN)?;
            }
            match &outcome {
                Some(Ok(report)) if !check::write(report, args)? => return Ok(check::status(report, args.fail_on)),
                Some(Err(error)) => print_error(error),
                _ => {}
            }
            print_on_stderr("Watching for changes.\n");
            shown = outcome;
        }
        loop {
            let (event, progress) = (events.recv_deadline(live.deadline()).ok(), LazyCell::new(Progress::new));
            if live.absorb(event, &|message| progress.status(message)) || !is_finished {
                break;
            }
        }
    }
}
