//! Turns the result of `verify` into text.

mod json;
mod terminal;

use std::io;

use super::Options;
use crate::verify::{Stage, Verification};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The answer, what disagrees, and each real change under its finding
    Terminal,
    /// Everything, for other programs
    Json,
}

pub fn render(verification: &Verification, format: Format, options: Options) -> io::Result<String> {
    match format {
        Format::Terminal => terminal::render(verification, options),
        Format::Json => Ok(json::render(verification)),
    }
}

pub fn stage(stage: Stage) -> &'static str {
    match stage {
        Stage::Model => "1/5 Reading the build",
        Stage::Check => "2/5 Predicting",
        Stage::BuildToday => "3/5 Compiling without the flag",
        Stage::BuildWithFlag => "4/5 Compiling with the flag",
        Stage::Comparison => "5/5 Comparing",
    }
}
