//! Why a project could not be loaded.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: no project here: found neither kmp-project.json nor a Gradle settings or build script", .0.display())]
    NoProject(PathBuf),
    #[error("{}:{line}:{column}: {cause}", path.display())]
    Syntax { path: PathBuf, line: usize, column: usize, cause: String },
    #[error("{}: {cause}", path.display())]
    Invalid { path: PathBuf, cause: String },
    #[error("{}: this build has no Gradle wrapper and `gradle` is not on the PATH; name one with `--gradle PATH`", .0.display())]
    NoGradle(PathBuf),
    #[error("{}: {what} could not start: {cause}\nTo use another Gradle, pass `--gradle PATH`.", program.display())]
    CannotStart { program: PathBuf, what: &'static str, cause: String },
    #[error("{}: Gradle did not export the project: {cause}", directory.display())]
    GradleFailed { directory: PathBuf, cause: String },
    #[error("cannot use the cache: {cause}; set {variable} to a writable folder")]
    Cache { cause: String, variable: &'static str },
}

impl ProjectError {
    /// For `map_err`.
    pub(super) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(super) fn invalid(path: &Path, cause: impl Into<String>) -> Self {
        Self::Invalid { path: path.to_owned(), cause: cause.into() }
    }

    pub(super) fn json(path: &Path, error: &serde_json::Error) -> Self {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string();
        let cause = message.trim_end_matches(&format!(" at line {line} column {column}")).to_owned();
        Self::Syntax { path: path.to_owned(), line, column: column.max(1), cause }
    }
}
