//! The progress display. It draws only when standard error is a terminal, and clears itself when dropped.

use std::io::{IsTerminal, stderr};
use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::report::printable;

pub struct Progress {
    bar: ProgressBar,
    start_counting: Once,
}

impl Progress {
    pub fn new() -> Self {
        let mut bar = ProgressBar::hidden();
        if stderr().is_terminal() {
            bar = ProgressBar::new_spinner().with_style(style("{spinner} {elapsed} {prefix}{wide_msg}"));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar: bar.with_finish(ProgressFinish::AndClear), start_counting: Once::new() }
    }

    /// Starts a stage that can take minutes, which a log shows too.
    pub fn announce(&self, stage: &str) {
        if self.bar.is_hidden() {
            super::print_on_stderr(&format!("{stage}\n"));
        }
        self.bar.set_prefix(format!("{stage}  "));
        self.bar.set_message("");
    }

    pub fn status(&self, message: &str) {
        self.bar.set_message(printable(message).into_owned());
    }

    pub fn advance(&self, done: usize, total: usize) {
        self.start_counting
            .call_once(|| self.bar.set_style(style("{spinner} {elapsed} Checking {bar:30} {pos}/{len}")));
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}
