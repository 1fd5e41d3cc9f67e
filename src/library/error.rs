//! What can go wrong with a library.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("cannot write the declarations: {0}")]
    Output(#[from] std::io::Error),
}

/// Why some part of a library cannot be decoded.
#[derive(Debug)]
pub(super) struct Malformed(pub String);

pub(super) type Decoded<T> = Result<T, Malformed>;

impl Malformed {
    pub fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    /// Names the entry or declaration that the fault is in.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    pub fn at(self, path: impl Into<PathBuf>) -> LibraryError {
        LibraryError::Unreadable { path: path.into(), cause: self.0 }
    }
}

impl<E: std::error::Error> From<E> for Malformed {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// The element that a stored index refers to.
pub(super) fn element<'a, T>(table: &'a [T], index: i32, what: &str) -> Decoded<&'a T> {
    let found = usize::try_from(index).ok().and_then(|index| table.get(index));
    found.ok_or_else(|| Malformed(format!("there is no {what} {index}")))
}
