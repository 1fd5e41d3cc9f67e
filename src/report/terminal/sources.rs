//! The files that diagnostics quote.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use codespan_reporting::files::{Error, Files, SimpleFile};

use crate::finding::Report;
use crate::report::escape::{printable, printable_source};

/// By path.
pub(super) struct Sources<'r>(BTreeMap<&'r str, Source<'r>>);

struct Source<'r> {
    original: &'r str,
    printable: SimpleFile<Cow<'r, str>, Cow<'r, str>>,
}

impl<'r> Sources<'r> {
    pub fn new(report: &'r Report) -> Self {
        let source = |path, original| Source {
            original,
            printable: SimpleFile::new(printable(path), printable_source(original)),
        };
        Self(report.sources.iter().map(|(path, text)| (path.as_str(), source(path, text))).collect())
    }

    fn get(&self, path: &str) -> Result<&Source<'r>, Error> {
        self.0.get(path).ok_or(Error::FileMissing)
    }
}

impl<'a> Files<'a> for Sources<'_> {
    type FileId = &'a str;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, path: &'a str) -> Result<&'a str, Error> {
        Ok(self.get(path)?.printable.name())
    }

    fn source(&'a self, path: &'a str) -> Result<&'a str, Error> {
        Ok(self.get(path)?.printable.source())
    }

    fn line_index(&'a self, path: &'a str, offset: usize) -> Result<usize, Error> {
        self.get(path)?.printable.line_index((), offset)
    }

    fn line_range(&'a self, path: &'a str, line: usize) -> Result<Range<usize>, Error> {
        self.get(path)?.printable.line_range((), line)
    }

    /// In UTF-16 units, as in the other formats.
    fn column_number(&'a self, path: &'a str, line: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.get(path)?.original[self.line_range(path, line)?.start..offset].encode_utf16().count() + 1)
    }
}
