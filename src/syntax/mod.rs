//! Parses Kotlin and Java and lowers them to one tree. The only user of the parser crate.

pub mod ast;
mod java;
mod kotlin;
mod text;

pub use text::{LineIndex, normalize, raw_offset};

use ast::{File, Span, SyntaxError};

const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_BRACKET_DEPTH: usize = 2_000;

/// Parses text that [`normalize`] returned. Errors go to [`File::errors`], and the rest is lowered as far as possible.
///
/// Parsing recurses: the deepest input that is accepted needs a worker's large stack.
pub fn parse_kotlin(text: &str) -> File {
    check_size(text).and_then(|()| kotlin::parse(text)).unwrap_or_else(|error| refused(error, false))
}

/// Reads the declarations of a Java file, without bodies or initialisers, and with its implicit modifiers and members.
pub fn parse_java(text: &str) -> File {
    check_size(text).map_or_else(|error| refused(error, true), |()| java::parse(text))
}

fn check_size(text: &str) -> Result<(), SyntaxError> {
    if text.len() > MAX_FILE_BYTES {
        return Err(error_at(0, format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(())
}

fn refused(error: SyntaxError, is_java: bool) -> File {
    File { is_java, errors: vec![error], ..File::default() }
}

fn error_at(offset: u32, message: impl Into<String>) -> SyntaxError {
    SyntaxError { span: Span { start: offset, end: offset }, message: message.into() }
}
