//! Turns paths, positions, findings and fixes into the protocol's, and back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use gen_lsp_types as lsp;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::check::{Fixes, Meanings, relative};
use crate::finding::{Finding, Location, Report, Severity};
use crate::fix::FileChange;
use crate::report::{SCHEMES, counted};
use crate::syntax::LineIndex;

pub struct Workspace {
    /// As the client spells it, which may be through a link.
    pub root: PathBuf,
    pub client: Abilities,
}

/// What the protocol lets a server send only to a client that has declared it.
pub struct Abilities {
    related_information: bool,
    code_actions: bool,
    document_changes: bool,
    creates_files: bool,
}

impl Abilities {
    pub fn of(capabilities: &Value) -> Self {
        let (document, edit) = (&capabilities["textDocument"], &capabilities["workspace"]["workspaceEdit"]);
        let creates_files = edit["resourceOperations"].as_array().is_some_and(|all| all.contains(&"create".into()));
        Self {
            related_information: document["publishDiagnostics"]["relatedInformation"] == true,
            code_actions: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            document_changes: creates_files || edit["documentChanges"] == true,
            creates_files,
        }
    }
}

/// The server asks for whole texts, and some clients send ranges all the same.
#[derive(Deserialize)]
pub struct Change {
    range: Option<lsp::Range>,
    text: String,
}

impl Change {
    pub fn apply(self, known: Option<String>) -> Option<String> {
        let Some(range) = self.range else { return Some(self.text) };
        let mut text = known?;
        let [start, end] = [range.start, range.end].map(|position| offset(&text, position) as usize);
        text.replace_range(start..end.max(start), &self.text);
        Some(text)
    }
}

impl Workspace {
    pub fn path(&self, uri: &Url) -> Option<String> {
        Some(relative(&uri.to_file_path().ok()?, &self.root))
    }

    pub fn uri(&self, path: &str) -> Url {
        let uri = Url::from_file_path(self.root.join(path)).expect("the root is absolute");
        // Parsing it removes `..`.
        Url::parse(uri.as_str()).unwrap_or(uri)
    }

    /// By path, and a message on what is unchecked but has no line.
    pub fn diagnostics(
        &self,
        report: &Report,
        with_notes: bool,
    ) -> (BTreeMap<String, Vec<lsp::Diagnostic>>, Option<String>) {
        let (mut by_path, mut elsewhere) = (BTreeMap::<String, Vec<_>>::new(), Vec::new());
        let switched = report.accepted.findings.iter().filter(|finding| finding.is_switched);
        for finding in report.findings.iter().chain(switched).filter(|it| with_notes || it.severity > Severity::Note) {
            by_path.entry(finding.location.path.clone()).or_default().push(self.diagnostic(report, finding));
        }
        for entry in report.unchecked.iter().unique_by(|entry| (&entry.path, entry.line, &entry.reason)) {
            let Some((path, line)) = entry.path.as_ref().zip(entry.line) else {
                elsewhere.push(entry);
                continue;
            };
            let start = lsp::Position::new(line - 1, 0);
            let message = format!("Not checked: {}", entry.reason);
            let diagnostic = diagnostic(
                lsp::Range::new(start, start),
                lsp::DiagnosticSeverity::Information,
                entry.code.as_ref(),
                message,
            );
            by_path.entry(path.clone()).or_default().push(diagnostic);
        }
        let message = elsewhere.first().map(|first| {
            format!("{} unchecked, the first in {}: {}", counted(elsewhere.len(), "item"), first.module, first.reason)
        });
        (by_path, message)
    }

    pub fn diagnostic(&self, report: &Report, finding: &Finding) -> lsp::Diagnostic {
        let severity = match finding.severity {
            _ if finding.is_switched => lsp::DiagnosticSeverity::Information,
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Note => lsp::DiagnosticSeverity::Hint,
        };
        let related = SCHEMES.iter().zip([&finding.today, &finding.separate]).filter_map(|(scheme, resolution)| {
            let (text, location) = (&resolution.as_ref()?.text, resolution.as_ref()?.location.as_ref()?);
            let location = lsp::Location::new(self.uri(&location.path), marked(report, location));
            Some(lsp::DiagnosticRelatedInformation { location, message: format!("{scheme}: {text}") })
        });
        let has_root = finding.cause.root.is_some() && *finding.title() != finding.message;
        let statement = if has_root { &finding.message } else { finding.title() };
        let first_line = format!("{statement} (on {})", finding.targets.join(", "));
        let root = has_root.then(|| format!("The cause: {:#}.", finding.title()));
        let evidence = finding.cause.evidence.iter().map(ToString::to_string);
        let build =
            finding.cause.build.iter().flat_map(|it| [format!("In {}:", it.script)].into_iter().chain(it.lines()));
        let message = [first_line]
            .into_iter()
            .chain(root)
            .chain(evidence)
            .chain([finding.cause.full_advice()])
            .chain(build)
            .join("\n");
        lsp::Diagnostic {
            related_information: self.client.related_information.then(|| related.collect()),
            ..diagnostic(marked(report, &finding.location), severity, finding.code.name(), message)
        }
    }

    pub fn code_action(&self, fixes: &Fixes, diagnostic: lsp::Diagnostic) -> Option<lsp::CodeAction> {
        let repair = fixes.applied.first()?.repair.to_string();
        let (first_letter, rest) = repair.split_at_checked(1)?;
        let edit = self.workspace_edit(&fixes.changes).filter(|_| self.client.code_actions)?;
        Some(lsp::CodeAction {
            title: first_letter.to_uppercase() + rest,
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic]),
            edit: Some(edit),
            ..Default::default()
        })
    }

    /// There is none if the client could apply only a part of it.
    fn workspace_edit(&self, changes: &[FileChange]) -> Option<lsp::WorkspaceEdit> {
        let mut edit = lsp::WorkspaceEdit::default();
        if self.client.document_changes {
            edit.document_changes = Some(changes.iter().flat_map(|change| self.document_changes(change)).collect());
        } else {
            edit.changes = Some(changes.iter().map(|it| (self.uri(&it.path), text_edits(it).collect())).collect());
        }
        (self.client.creates_files || changes.iter().all(|change| change.before.is_some())).then_some(edit)
    }

    fn document_changes(&self, change: &FileChange) -> impl Iterator<Item = lsp::DocumentChange> {
        let uri = self.uri(&change.path);
        let creation = change
            .before
            .is_none()
            .then(|| lsp::CreateFile { uri: uri.clone(), options: None, annotation_id: None }.into());
        let edits = text_edits(change).map(Into::into);
        let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
            version: None,
            text_document_identifier: lsp::TextDocumentIdentifier { uri },
        };
        creation.into_iter().chain([lsp::TextDocumentEdit { text_document, edits: edits.collect() }.into()])
    }
}

fn text_edits(change: &FileChange) -> impl Iterator<Item = lsp::TextEdit> {
    let text = change.before.as_deref().unwrap_or_default();
    let edits = change.edits.iter();
    edits.map(|it| lsp::TextEdit::new(range(text, it.span.start as usize..it.span.end as usize), it.text.clone()))
}

fn diagnostic(range: lsp::Range, severity: lsp::DiagnosticSeverity, code: &str, message: String) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        code: Some(lsp::Code::String(code.to_owned())),
        code_description: None,
        source: Some(env!("CARGO_PKG_NAME").to_owned()),
        message: lsp::Message::String(message),
        tags: None,
        related_information: None,
        data: None,
    }
}

/// Plain text, since declarations are the user's and would be taken for Markdown.
pub fn hover(text: &str, meanings: &[Meanings]) -> Option<lsp::Hover> {
    let describe = |Meanings { targets, schemes, .. }: &Meanings| {
        let lines = SCHEMES.iter().zip(schemes).map(|(scheme, meaning)| match meaning {
            Some((text, Some(provider))) => format!("  {scheme}: {text}, in {provider}"),
            Some((text, None)) => format!("  {scheme}: {text}"),
            None => format!("  {scheme}: does not resolve"),
        });
        format!("On {}\n{}", targets.join(", "), lines.format("\n"))
    };
    let range = range(text, meanings.first()?.range.clone());
    let contents =
        lsp::MarkupContent { kind: lsp::MarkupKind::PlainText, value: meanings.iter().map(describe).join("\n\n") };
    Some(lsp::Hover { contents: contents.into(), range: Some(range) })
}

/// A location, up to the end of its first line.
fn marked(report: &Report, location: &Location) -> lsp::Range {
    let at = |column: usize| lsp::Position::new(location.line - 1, column as u32 - 1);
    lsp::Range::new(at(location.column as usize), at(crate::report::end_column(report, location)))
}

fn range(text: &str, bytes: Range<usize>) -> lsp::Range {
    let lines = LineIndex::new(text);
    let [start, end] = [bytes.start, bytes.end]
        .map(|offset| lines.position(text, offset as u32))
        .map(|(line, column)| lsp::Position::new(line - 1, column - 1));
    lsp::Range::new(start, end)
}

/// A position past the end of its line, or of the text, is that end.
pub fn offset(text: &str, position: lsp::Position) -> u32 {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let mut units = 0;
    let before = text[start..].chars().take_while(|letter| {
        units += letter.len_utf16();
        *letter != '\n' && units <= position.character as usize
    });
    (start + before.map(char::len_utf8).sum::<usize>()) as u32
}
