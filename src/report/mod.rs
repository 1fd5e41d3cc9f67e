//! Turns a [`Report`] into text, with one file for each format.

pub mod audit;
mod causes;
mod checkstyle;
mod concise;
mod entries;
mod escape;
pub mod explain;
pub mod facts;
pub mod fixes;
mod folds;
mod github;
mod html;
mod json;
mod modules;
mod omissions;
mod sarif;
mod summary;
mod terminal;
#[cfg(test)]
pub(crate) mod tests;
pub mod verify;
mod wording;

use std::io;

pub use self::causes::SCHEMES;
pub use self::entries::end_column;
pub use self::escape::{printable, printable_json, printable_lines};
use crate::finding::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The answer, the modules, and each cause with its source
    Terminal,
    /// One line for each finding
    Concise,
    /// Everything, for other programs
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// Checkstyle's XML, for Jenkins, reviewdog and the like
    Checkstyle,
    /// One self-contained page
    Html,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'o> {
    /// Lists notes, and folds nothing.
    pub all: bool,
    pub show_unknown: bool,
    pub color: bool,
    /// The columns at which the terminal format wraps its prose.
    pub width: Option<usize>,
    /// The project's folder in its repository, with a final `/`. GitHub takes paths from the repository's root.
    pub repository_prefix: &'o str,
}

pub fn render(report: &Report, format: Format, options: Options) -> io::Result<String> {
    Ok(match format {
        Format::Terminal => terminal::render(report, options).map_err(io::Error::other)?,
        Format::Concise => concise::render(report, options),
        Format::Json => json::render(report, options),
        Format::Sarif => sarif::render(report, options),
        Format::Github => github::render(report, options),
        Format::Checkstyle => checkstyle::render(report, options),
        Format::Html => html::render(report, options),
    })
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
