//! Coloured text that is wrapped to the terminal's width.

use std::io::{self, Write};

use codespan_reporting::term::termcolor::{Buffer, Color, ColorSpec, WriteColor};
use textwrap::core::display_width;
use textwrap::{WordSeparator, WordSplitter, WrapAlgorithm};

use crate::report::{Options, printable};

/// Beside a lead that leaves less room, text starts on the next line.
const MIN_TEXT_COLUMNS: usize = 30;
const NARROW_INDENT: usize = 6;

pub struct Screen {
    pub buffer: Buffer,
    width: usize,
}

/// What a paragraph starts with: pieces of text, each in its style.
pub type Lead<'l> = &'l [(&'l str, ColorSpec)];

pub fn plain() -> ColorSpec {
    ColorSpec::new()
}

pub fn bold(color: Option<Color>) -> ColorSpec {
    ColorSpec::new().set_bold(true).set_fg(color).clone()
}

impl Screen {
    pub fn new(options: Options) -> Self {
        let buffer = if options.color { Buffer::ansi() } else { Buffer::no_color() };
        Self { buffer, width: options.width.unwrap_or(usize::MAX) }
    }

    pub fn finish(self) -> String {
        String::from_utf8_lossy(self.buffer.as_slice()).into_owned()
    }

    /// Words are never broken, so that paths stay clickable.
    pub fn wrap(&self, text: &str, indent: usize) -> Vec<String> {
        let options = textwrap::Options::new(self.width.saturating_sub(indent).max(1))
            .break_words(false)
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit);
        textwrap::wrap(&printable(text), options).into_iter().map(String::from).collect()
    }

    /// The lead, then the text, whose further lines hang under its first.
    pub fn paragraph(&mut self, lead: Lead, text: &str, style: &ColorSpec) -> io::Result<()> {
        let mut indent: usize = lead.iter().map(|(piece, _)| display_width(&printable(piece))).sum();
        let is_below = indent > NARROW_INDENT
            && self.width < indent + MIN_TEXT_COLUMNS.min(display_width(text))
            && !text.is_empty();
        for (index, (piece, style)) in lead.iter().enumerate() {
            let ends_line = index + 1 == lead.len() && (is_below || text.is_empty());
            self.write(&printable(if ends_line { piece.trim_end() } else { piece }), style)?;
        }
        if is_below {
            indent = NARROW_INDENT;
        }
        for (index, line) in self.wrap(text, indent).iter().enumerate() {
            if index > 0 || is_below {
                write!(self.buffer, "\n{:indent$}", "")?;
            }
            self.write(line, style)?;
        }
        self.blank_line()
    }

    pub fn line(&mut self, text: &str, style: &ColorSpec) -> io::Result<()> {
        self.paragraph(&[], text, style)
    }

    /// A line to be copied, which is therefore not wrapped.
    pub fn code(&mut self, line: &str, indent: usize) -> io::Result<()> {
        writeln!(self.buffer, "{:indent$}{}", "", printable(line))
    }

    pub fn item(&mut self, text: &str) -> io::Result<()> {
        self.paragraph(&[("  - ", plain())], text, &plain())
    }

    /// A list under a title, or nothing if it is empty.
    pub fn section(&mut self, title: &str, color: Color, items: &[String]) -> io::Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        self.line(title, &bold(Some(color)))?;
        items.iter().try_for_each(|item| self.item(item))?;
        self.blank_line()
    }

    pub fn blank_line(&mut self) -> io::Result<()> {
        writeln!(self.buffer)
    }

    fn write(&mut self, text: &str, style: &ColorSpec) -> io::Result<()> {
        if style.is_none() {
            return self.buffer.write_all(text.as_bytes());
        }
        self.buffer.set_color(style)?;
        self.buffer.write_all(text.as_bytes())?;
        self.buffer.reset()
    }
}
