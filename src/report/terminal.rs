//! Findings as compiler-style diagnostics, then what was not checked, then the summary.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;

use codespan_reporting::diagnostic::{self, Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{Error, Files, SimpleFile};
use codespan_reporting::term::termcolor::{Buffer, Color, ColorSpec, WriteColor};
use codespan_reporting::term::{Config, emit_to_write_style};
use itertools::Itertools;

use super::concise::{advisory_line, lines, unchecked_line, unknown_line};
use super::escape::printable_source;
use super::{Options, code_name, listed_findings, printable, summary};
use crate::finding::{Finding, Location, Report, Resolution, Severity};

/// How many unchecked entries of one code are listed without `--all`.
const UNFOLDED_ENTRIES: usize = 5;

pub(super) fn render(report: &Report, options: Options) -> Result<String, Error> {
    let mut out = if options.color { Buffer::ansi() } else { Buffer::no_color() };
    let (sources, config) = (Sources::new(report), Config::default());
    for finding in listed_findings(report, options) {
        emit_to_write_style(&mut out, &config, &sources, &diagnostic(finding, &sources))?;
    }
    let unknowns = report.unknowns.iter().filter(|_| options.show_unknown).map(unknown_line);
    section(&mut out, "Not resolved", Color::Cyan, unknowns.collect())?;
    section(&mut out, "Not checked", Color::Yellow, folded_unchecked(report, options))?;
    section(&mut out, "Advisories", Color::Cyan, report.advisories.iter().map(advisory_line).collect())?;
    out.write_all(lines(summary::coverage(report, options)).as_bytes())?;
    bold_line(&mut out, &summary::verdict(report, options), None)?;
    Ok(String::from_utf8_lossy(out.as_slice()).into_owned())
}

fn diagnostic<'r>(finding: &'r Finding, sources: &Sources) -> Diagnostic<&'r str> {
    let severity = match finding.severity {
        Severity::Note => diagnostic::Severity::Note,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Error => diagnostic::Severity::Error,
    };
    let site = format!("in {}, on {}", finding.module, finding.targets.join(", "));
    let mut labels = Vec::from_iter(sources.label(LabelStyle::Primary, &finding.location, &site));
    let mut notes = Vec::new();
    if labels.is_empty() {
        notes.push(format!("{}:{}, {site}", finding.location.path, finding.location.line));
    }
    for (scheme, resolution) in [("today", &finding.today), ("with the flag", &finding.separate)] {
        let Some(Resolution { text, provider, location }) = resolution else { continue };
        let provider = provider.as_ref().map(|provider| format!("  (in {provider})")).unwrap_or_default();
        notes.push(format!("{:14} {text}{provider}", format!("{scheme}:")));
        let declaration = location.as_ref().filter(|&location| *location != finding.location);
        labels.extend(declaration.and_then(|location| sources.label(LabelStyle::Secondary, location, scheme)));
    }
    notes.extend(finding.diagnostic.map(|name| format!("{:14} {name}", "compiler:")));
    Diagnostic::new(severity)
        .with_code(code_name(finding.code))
        .with_message(printable(&finding.message))
        .with_labels(labels)
        .with_notes_iter(notes.iter().map(|note| printable(note).into_owned()))
}

fn folded_unchecked(report: &Report, options: Options) -> Vec<String> {
    let by_code = report.unchecked.iter().sorted_by_key(|entry| &entry.code).collect_vec();
    let mut lines = Vec::new();
    for run in by_code.chunk_by(|a, b| a.code == b.code) {
        // Folding one entry would save nothing.
        let listed = if options.all || run.len() <= UNFOLDED_ENTRIES + 1 { run.len() } else { UNFOLDED_ENTRIES };
        lines.extend(run[..listed].iter().copied().map(unchecked_line));
        if listed < run.len() {
            lines.push(format!("... and {} more of {}; --all lists them", run.len() - listed, run[0].code));
        }
    }
    lines
}

fn section(out: &mut Buffer, title: &str, color: Color, entries: Vec<String>) -> std::io::Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    bold_line(out, title, Some(color))?;
    writeln!(out, "{}", lines(entries.iter().map(|entry| format!("  {entry}"))))
}

fn bold_line(out: &mut Buffer, text: &str, color: Option<Color>) -> std::io::Result<()> {
    out.set_color(ColorSpec::new().set_bold(true).set_fg(color))?;
    out.write_all(text.as_bytes())?;
    out.reset()?;
    writeln!(out)
}

/// The files that diagnostics quote, by path.
struct Sources<'r>(BTreeMap<&'r str, Source<'r>>);

struct Source<'r> {
    original: &'r str,
    printable: SimpleFile<Cow<'r, str>, Cow<'r, str>>,
}

impl<'r> Sources<'r> {
    fn new(report: &'r Report) -> Self {
        let source = |path, original| Source {
            original,
            printable: SimpleFile::new(printable(path), printable_source(original)),
        };
        Self(report.sources.iter().map(|(path, text)| (path.as_str(), source(path, text))).collect())
    }

    fn get(&self, path: &str) -> Result<&Source<'r>, Error> {
        self.0.get(path).ok_or(Error::FileMissing)
    }

    /// Underlines no more than the first line of the location. `None` if the report lacks its text.
    fn label<'l>(&self, style: LabelStyle, location: &'l Location, message: &str) -> Option<Label<&'l str>> {
        let text = self.get(&location.path).ok()?.original.get(location.range.clone())?;
        let range = location.range.start..location.range.start + text.find('\n').unwrap_or(text.len());
        Some(Label::new(style, location.path.as_str(), range).with_message(printable(message)))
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
