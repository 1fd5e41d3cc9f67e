//! Splits Java text into as much as declarations need: words, literals and single punctuation marks.

use crate::syntax::ast::{Span, SyntaxError};
use crate::syntax::{MAX_BRACKET_DEPTH, error_at};

#[derive(Clone, Copy)]
pub(super) struct Tokens<'t> {
    text: &'t str,
    /// The current token. It is empty at the end.
    span: Span,
    previous_end: u32,
    depth: usize,
}

pub(super) type Parsed<T> = Result<T, SyntaxError>;

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, span: token_from(text, 0), previous_end: 0, depth: 0 }
    }

    /// The same text, from another token on.
    pub fn at(self, offset: u32) -> Self {
        Self { span: token_from(self.text, offset as usize), ..self }
    }

    pub fn current(&self) -> &'t str {
        self.slice(self.span)
    }

    pub fn following(&self) -> &'t str {
        self.slice(token_from(self.text, self.span.end as usize))
    }

    fn slice(&self, span: Span) -> &'t str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn start(&self) -> u32 {
        self.span.start
    }

    /// From `start` to the end of the last token that was taken.
    pub fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.previous_end }
    }

    pub fn advance(&mut self) -> Span {
        let taken = self.span;
        self.previous_end = taken.end;
        self.span = token_from(self.text, taken.end as usize);
        taken
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.current() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    pub fn expected(&self, what: &str) -> SyntaxError {
        SyntaxError { span: self.span, message: format!("Expecting {what}") }
    }

    /// Takes one token, or everything up to the closing bracket if it opens one.
    pub fn skip_tree(&mut self) -> Parsed<()> {
        let mut depth = 0_usize;
        loop {
            match self.current() {
                "(" | "{" | "[" => depth += 1,
                ")" | "}" | "]" => depth = depth.checked_sub(1).ok_or_else(|| self.expected("';'"))?,
                "" => return Err(self.expected("more before the end of the file")),
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Counts a level of nesting, until [`Self::restore_depth`] is given the result.
    pub fn descend(&mut self) -> Parsed<usize> {
        if self.depth == MAX_BRACKET_DEPTH {
            return Err(error_at(self.span.start, format!("brackets nest more than {MAX_BRACKET_DEPTH} deep")));
        }
        self.depth += 1;
        Ok(self.depth - 1)
    }

    pub fn restore_depth(&mut self, depth: usize) {
        self.depth = depth;
    }
}

pub(super) fn is_word(token: &str) -> bool {
    token.starts_with(|first| is_in_word(first) && !first.is_ascii_digit())
}

/// A no-break space must not become a part of the name before it.
fn is_in_word(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '_' | '$') || !char.is_ascii() && !char.is_whitespace()
}

fn token_from(text: &str, offset: usize) -> Span {
    let mut rest = text[offset..].trim_ascii_start();
    while let Some((opener, comment)) = rest.split_at_checked(2) {
        let closer = match opener {
            "//" => "\n",
            "/*" => "*/",
            _ => break,
        };
        rest = comment.split_once(closer).map_or("", |(_, after)| after).trim_ascii_start();
    }
    let bytes = rest.as_bytes();
    let length = match bytes {
        [] => 0,
        [b'"', b'"', b'"', ..] => quoted_length(bytes, 3),
        [b'"' | b'\'', ..] => quoted_length(bytes, 1),
        [b'.', b'.', b'.', ..] => 3,
        _ => rest.ceil_char_boundary(rest.find(|char| !is_in_word(char)).unwrap_or(rest.len()).max(1)),
    };
    let start = text.len() - rest.len();
    Span { start: start as u32, end: (start + length) as u32 }
}

fn quoted_length(bytes: &[u8], quote_length: usize) -> usize {
    let mut index = quote_length;
    while index < bytes.len() && !bytes[index..].starts_with(&bytes[..quote_length]) {
        index += if bytes[index] == b'\\' { 2 } else { 1 };
    }
    (index + quote_length).min(bytes.len())
}
