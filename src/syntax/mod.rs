//! Parses Kotlin and Java and lowers them to one tree. The only user of the parser crate.

pub mod ast;
mod java;
mod kotlin;
mod text;
pub mod walk;

pub use kotlin::anchors::{Anchors, DeclAnchors, anchors};
pub use kotlin::has_identifier;
pub use text::{LineIndex, normalize, raw_offsets};

use std::fs;
use std::path::Path;
use std::sync::Arc;

use ast::{File, Span, SyntaxError};

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_BRACKET_DEPTH: usize = 2_000;

/// The [normalised](normalize) text of a source file, or why it has none. A file that is too large is not read.
pub fn read(path: &Path) -> Result<Arc<str>, String> {
    check_size(fs::metadata(path).map_err(|error| error.to_string())?.len())?;
    Ok(normalize(&fs::read(path).map_err(|error| error.to_string())?).into())
}

/// Parses text that [`normalize`] returned. Errors go to [`File::errors`], and the rest is lowered as far as possible.
///
/// Parsing recurses: the deepest input that is accepted needs a worker's large stack.
pub fn parse_kotlin(text: &str) -> File {
    parse(text, false, kotlin::parse)
}

/// Reads the declarations of a Java file, without bodies or initialisers, and with its implicit modifiers and members.
pub fn parse_java(text: &str) -> File {
    parse(text, true, |text| Ok(java::parse(text)))
}

fn parse(text: &str, is_java: bool, parser: fn(&str) -> Result<File, SyntaxError>) -> File {
    let parsed = check_size(text.len() as u64).map_err(|cause| error_at(0, cause)).and_then(|()| parser(text));
    let mut file = parsed.unwrap_or_else(|error| File { is_java, errors: vec![error], ..File::default() });
    // After broken input, the parser's offsets can fall inside a character.
    for Span { start, end } in file.errors.iter_mut().map(|error| &mut error.span) {
        [start, end].into_iter().for_each(|offset| *offset = text.floor_char_boundary(*offset as usize) as u32);
    }
    if let Some(error) = file.errors.first_mut() {
        name_stray_character(text, error);
    }
    file
}

fn check_size(bytes: u64) -> Result<(), String> {
    if bytes > MAX_FILE_BYTES {
        return Err(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(())
}

/// An editor hides most of these characters, so what the parser expected in their place explains nothing.
fn name_stray_character(text: &str, error: &mut SyntaxError) {
    let rest = text[error.span.start as usize..].trim_ascii_start();
    let message = match rest.chars().next() {
        Some(char::REPLACEMENT_CHARACTER) => "the file is not in UTF-8, the encoding that the compiler reads".into(),
        Some(stray) if !stray.is_ascii_graphic() && !stray.is_alphanumeric() => {
            format!("the compiler allows the character U+{:04X} only in comments and quotes", u32::from(stray))
        }
        _ => return,
    };
    *error = error_at((text.len() - rest.len()) as u32, message);
}

fn error_at(offset: u32, message: impl Into<String>) -> SyntaxError {
    SyntaxError { span: Span { start: offset, end: offset }, message: message.into() }
}
