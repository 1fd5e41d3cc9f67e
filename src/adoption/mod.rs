//! Lets a team gate its CI on a report that is not clean yet. `docs/adoption.md` describes both files.

mod baseline;
mod config;
mod reach;
mod subjects;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use self::baseline::Baseline;
pub use self::config::Config;

/// A baseline or configuration that cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

impl FileError {
    fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string().trim_end().to_owned() }
    }
}

/// Just the version, which is read first: a later format's new fields are no misspellings.
#[derive(serde::Deserialize)]
#[serde(expecting = "an object with a version")]
struct Versioned {
    version: Option<u64>,
}

impl Versioned {
    fn check(&self, supported: u64) -> Result<(), String> {
        match self.version {
            Some(version) if version != supported => {
                Err(format!("it has version {version}, and this kmp-sepcheck reads version {supported}"))
            }
            _ => Ok(()),
        }
    }
}

fn read<T>(path: &Path, parse: fn(&str) -> Result<T, String>) -> Result<T, FileError> {
    let text = std::fs::read_to_string(path).map_err(|cause| FileError::new(path, cause))?;
    parse(text.trim_start_matches('\u{feff}')).map_err(|cause| FileError::new(path, cause))
}
