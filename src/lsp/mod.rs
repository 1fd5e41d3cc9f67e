//! The language server: diagnostics for unsaved text, a hover with both resolutions, and fixes.

mod convert;
mod transport;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, at, never, select_biased};
use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, RequestId, Response};
use serde::Serialize;
use serde_json::{Value, from_value, json, to_value};

use self::convert::{Abilities, Workspace};
use self::transport::send;
use crate::finding::{Finding, Report};
use crate::live::{Fallible, Live, Request};
use crate::syntax::normalize;

const NO_SHUTDOWN: &str = "the client left without a shutdown";

/// In a project of more shared lines, an edited file gets its diagnostics first, and the others once typing pauses.
const LARGE_PROJECT_LINES: usize = 50_000;
const PAUSE: Duration = Duration::from_millis(500);

struct Server {
    live: Live,
    workspace: Workspace,
    with_notes: bool,
    /// Something has changed since the diagnostics were published.
    is_stale: bool,
    is_large: bool,
    /// The files whose diagnostics are due before all others.
    edited: BTreeSet<String>,
    /// When the whole project is due, if it is stale.
    due: Instant,
    published: BTreeMap<String, Vec<lsp::Diagnostic>>,
    /// The last message on what was not checked, which is not repeated.
    shown: Option<String>,
}

/// Serves one client on standard input and output. The project is the client's workspace, unless one is named.
pub fn serve(mut request: Request, with_notes: bool) -> Fallible<()> {
    let messages = transport::incoming();
    let lsp_server::Request { id, params, .. } =
        refuse_until(&messages, Some("initialize"), ErrorCode::ServerNotInitialized).ok_or(NO_SHUTDOWN)?;
    let folder = params["workspaceFolders"][0]["uri"].as_str().or(params["rootUri"].as_str());
    if let Some(folder) = folder
        .and_then(|uri| url::Url::parse(uri).ok()?.to_file_path().ok())
        .filter(|_| request.load.directory == Path::new("."))
    {
        request.load.directory = folder;
    }
    let capabilities = json!({
        "textDocumentSync": lsp::TextDocumentSyncKind::Full,
        "hoverProvider": true,
        "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QuickFix] },
    });
    let info = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") });
    send(Response::new_ok(id, json!({ "capabilities": capabilities, "serverInfo": info })));

    let root = std::path::absolute(&request.load.directory)?;
    let workspace = Workspace { root, client: Abilities::of(&params["capabilities"]) };
    let live = Live::start(request, &|_| {}).inspect_err(|error| show(lsp::MessageType::Error, &error.to_string()))?;
    let mut server = Server {
        live,
        workspace,
        with_notes,
        is_stale: true,
        is_large: false,
        edited: BTreeSet::new(),
        due: Instant::now(),
        published: BTreeMap::new(),
        shown: None,
    };
    send(Response::new_ok(server.run(&messages).ok_or(NO_SHUTDOWN)?, ()));
    refuse_until(&messages, None, ErrorCode::InvalidRequest);
    Ok(())
}

/// The first request of this method, unless the client leaves before it.
fn refuse_until(messages: &Receiver<Message>, method: Option<&str>, code: ErrorCode) -> Option<lsp_server::Request> {
    loop {
        match messages.recv().ok()? {
            Message::Request(request) if Some(&*request.method) == method => return Some(request),
            Message::Request(request) => {
                send(Response::new_err(request.id, code as i32, format!("{} is not expected now", request.method)))
            }
            Message::Notification(notification) if notification.method == "exit" => return None,
            _ => {}
        }
    }
}

impl Server {
    /// Ends with the request to shut down, unless the client leaves without one.
    fn run(&mut self, messages: &Receiver<Message>) -> Option<RequestId> {
        let events = self.live.events();
        loop {
            if messages.is_empty() {
                std::mem::take(&mut self.edited).into_iter().for_each(|path| self.publish_file(path));
            }
            if self.is_stale && self.due <= Instant::now() && messages.is_empty() {
                // A waiting message may be the next edit, so the check gives way to it.
                match self.live.report(&|_, _| messages.is_empty()) {
                    Ok(report) => report.iter().for_each(|report| self.publish(report)),
                    Err(error) => self.publish_all(BTreeMap::new(), Some(error.to_string())),
                }
            }
            let pause = if self.is_stale && messages.is_empty() { at(self.due) } else { never() };
            select_biased! {
                recv(at(self.live.deadline())) -> _ => self.is_stale |= self.live.absorb(None, &|_| {}),
                recv(messages) -> message => match message.ok()? {
                    Message::Request(request) if request.method == "shutdown" => return Some(request.id),
                    Message::Request(request) => self.answer(request),
                    Message::Notification(notification) if notification.method == "exit" => return None,
                    Message::Notification(notification) => {
                        if let Err(error) = self.notice(notification) {
                            show(lsp::MessageType::Warning, &error.to_string());
                        }
                    }
                    Message::Response(_) => {}
                },
                recv(pause) -> _ => {}
                recv(events) -> event => self.is_stale |= self.live.absorb(event.ok(), &|_| {}),
            }
        }
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> Fallible<()> {
        let Some(path) = from_value(params["textDocument"]["uri"].clone()).ok().and_then(|it| self.workspace.path(&it))
        else {
            return Ok(());
        };
        let text = match method.as_str() {
            "textDocument/didOpen" => Some(from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document.text),
            "textDocument/didChange" => {
                let changes: Vec<convert::Change> = from_value(params["contentChanges"].clone())?;
                let known = self.live.unsaved(&path).map(str::to_owned);
                let changed = changes.into_iter().fold(known, |text, change| change.apply(text));
                Some(changed.ok_or_else(|| format!("{path} was changed, but is not open"))?)
            }
            "textDocument/didClose" => None,
            _ => return Ok(()),
        };
        self.edited.extend(self.is_large.then(|| path.clone()));
        self.live.set_unsaved(path, text.map(|text| normalize(text.as_bytes())));
        self.is_stale = true;
        Ok(())
    }

    fn answer(&mut self, lsp_server::Request { id, method, params }: lsp_server::Request) {
        let result = match method.as_str() {
            "textDocument/hover" => from_value(params).and_then(|params| to_value(self.hover(params))),
            "textDocument/codeAction" => from_value(params).and_then(|params| to_value(self.code_actions(&params))),
            _ => {
                return send(Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("{method} is not supported"),
                ));
            }
        };
        send(match result {
            Ok(result) => Response::new_ok::<Value>(id, result),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        });
    }

    fn hover(&mut self, params: lsp::HoverParams) -> Option<lsp::Hover> {
        let lsp::TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let path = self.workspace.path(&text_document.uri)?;
        let checker = self.live.checker()?;
        let text = checker.text_of(&path)?;
        convert::hover(&text, &checker.meanings(&path, convert::offset(&text, position)))
    }

    /// One for each finding on these lines whose fix passes the second check.
    fn code_actions(&mut self, params: &lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
        let Some(path) = self.workspace.path(&params.text_document.uri) else { return Vec::new() };
        let report = self.live.report_around(&path).or_else(|| self.live.report(&|_, _| true).ok()?);
        let (Some(report), Some(checker)) = (report, self.live.checker()) else { return Vec::new() };
        let lines = params.range.start.line + 1..=params.range.end.line + 1;
        let is_asked = |finding: &&Finding| {
            finding.is_fixable && finding.location.path == path && lines.contains(&finding.location.line)
        };
        let mut actions: Vec<lsp::CodeAction> = Vec::new();
        for finding in report.findings.iter().filter(is_asked) {
            let fixes = checker.fixes(std::slice::from_ref(finding));
            let action = self.workspace.code_action(&fixes, self.workspace.diagnostic(&report, finding));
            actions.extend(action.filter(|new| actions.iter().all(|known| known.edit != new.edit)));
        }
        actions
    }

    fn publish_file(&mut self, path: String) {
        let Some(report) = self.live.report_around(&path) else { return };
        let diagnostics = self.workspace.diagnostics(&report, self.with_notes).0.remove(&path).unwrap_or_default();
        if self.published.get(&path).map_or(&[][..], Vec::as_slice) != diagnostics {
            self.send_diagnostics(&path, &diagnostics);
            self.published.insert(path, diagnostics);
        }
        self.due = Instant::now() + PAUSE;
    }

    fn send_diagnostics(&self, path: &str, diagnostics: &[lsp::Diagnostic]) {
        notify(
            "textDocument/publishDiagnostics",
            json!({ "uri": self.workspace.uri(path), "diagnostics": diagnostics }),
        );
    }

    fn publish(&mut self, report: &Report) {
        self.is_large = report.summary.modules.iter().map(|module| module.lines).sum::<usize>() > LARGE_PROJECT_LINES;
        let (diagnostics, elsewhere) = self.workspace.diagnostics(report, self.with_notes);
        self.publish_all(diagnostics, elsewhere);
    }

    fn publish_all(&mut self, diagnostics: BTreeMap<String, Vec<lsp::Diagnostic>>, message: Option<String>) {
        let cleared = self.published.keys().filter(|path| !diagnostics.contains_key(*path)).map(|path| (path, &[][..]));
        let changed = diagnostics.iter().filter(|(path, new)| self.published.get(*path) != Some(new));
        for (path, diagnostics) in cleared.chain(changed.map(|(path, new)| (path, &new[..]))) {
            self.send_diagnostics(path, diagnostics);
        }
        if let Some(message) = message.as_ref().filter(|_| message != self.shown) {
            show(lsp::MessageType::Warning, message);
        }
        (self.published, self.shown, self.is_stale) = (diagnostics, message, false);
    }
}

fn show(kind: lsp::MessageType, message: &str) {
    notify("window/showMessage", lsp::ShowMessageParams { kind, message: format!("kmp-sepcheck: {message}") });
}

fn notify(method: &str, params: impl Serialize) {
    send(Notification::new(method.to_owned(), params));
}
