//! The language server: diagnostics for unsaved text, a hover with both resolutions, and fixes.

mod convert;

use std::collections::BTreeMap;
use std::path::Path;

use crossbeam_channel::select_biased;
use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use serde::Serialize;
use serde_json::{Value, from_value, json, to_value};

use self::convert::Workspace;
use crate::finding::{Finding, Report};
use crate::live::{Fallible, Live, Request};
use crate::syntax::normalize;

struct Server<'c> {
    connection: &'c Connection,
    live: Live,
    workspace: Workspace,
    with_notes: bool,
    /// Something has changed since the diagnostics were published.
    is_stale: bool,
    published: BTreeMap<String, Vec<lsp::Diagnostic>>,
    /// The last message on what was not checked, which is not repeated.
    shown: Option<String>,
}

/// Serves one client on standard input and output. The project is the client's workspace, unless one is named.
pub fn serve(mut request: Request, with_notes: bool) -> Fallible<()> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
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
    connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": info }))?;

    let workspace = Workspace { root: std::path::absolute(&request.load.directory)? };
    let served = Live::start(request, &|_| {}).and_then(|live| {
        let connection = &connection;
        Server { connection, live, workspace, with_notes, is_stale: true, published: BTreeMap::new(), shown: None }
            .run()
    });
    if let Err(error) = &served {
        show(&connection, lsp::MessageType::Error, &error.to_string());
    }
    served?;
    drop(connection);
    Ok(threads.join()?)
}

impl Server<'_> {
    fn run(&mut self) -> Fallible<()> {
        let (messages, events) = (&self.connection.receiver, self.live.events());
        loop {
            if self.is_stale && messages.is_empty() {
                // A waiting message may be the next edit, so the check gives way to it.
                match self.live.report(&|_, _| messages.is_empty()) {
                    Ok(report) => report.iter().for_each(|report| self.publish(report)),
                    Err(error) => self.publish_all(BTreeMap::new(), Some(error.to_string())),
                }
            }
            select_biased! {
                recv(messages) -> message => match message {
                    Ok(Message::Request(request)) if self.connection.handle_shutdown(&request)? => return Ok(()),
                    Ok(Message::Request(request)) => self.answer(request),
                    Ok(Message::Notification(notification)) => {
                        if let Err(error) = self.notice(notification) {
                            show(self.connection, lsp::MessageType::Warning, &error.to_string());
                        }
                    }
                    Ok(Message::Response(_)) => {}
                    Err(_) => return Err("the client left without a shutdown".into()),
                },
                recv(events) -> event => {
                    self.live.absorb(event?, &|_| {})?;
                    self.is_stale = true;
                }
            }
        }
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> Fallible<()> {
        let (uri, text) = match method.as_str() {
            "textDocument/didOpen" => {
                let document = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                (document.uri, Some(document.text))
            }
            "textDocument/didChange" => {
                let mut params: lsp::DidChangeTextDocumentParams = from_value(params)?;
                let Some(lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(change)) =
                    params.content_changes.pop()
                else {
                    return Err("a change must hold the whole text".into());
                };
                (params.text_document.text_document_identifier.uri, Some(change.text))
            }
            "textDocument/didClose" => (from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri, None),
            _ => return Ok(()),
        };
        let Some(path) = self.workspace.path(&uri) else { return Ok(()) };
        let mut unsaved = self.live.checker.unsaved().clone();
        match text {
            Some(text) => unsaved.insert(path, normalize(text.as_bytes()).into()),
            None => unsaved.remove(&path),
        };
        self.live.checker.set_unsaved(unsaved);
        self.is_stale = true;
        Ok(())
    }

    fn answer(&mut self, lsp_server::Request { id, method, params }: lsp_server::Request) {
        let result = match method.as_str() {
            "textDocument/hover" => from_value(params).and_then(|params| to_value(self.hover(params))),
            "textDocument/codeAction" => from_value(params).and_then(|params| to_value(self.code_actions(&params))),
            _ => {
                let response =
                    Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("{method} is not supported"));
                return send(self.connection, response);
            }
        };
        let response = match result {
            Ok(result) => Response::new_ok::<Value>(id, result),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        };
        send(self.connection, response);
    }

    fn hover(&self, params: lsp::HoverParams) -> Option<lsp::Hover> {
        let lsp::TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let path = self.workspace.path(&text_document.uri)?;
        let text = self.live.checker.text_of(&path)?;
        convert::hover(&text, &self.live.checker.meanings(&path, convert::offset(&text, position)))
    }

    /// One for each finding on these lines whose fix passes the second check.
    fn code_actions(&mut self, params: &lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
        let (Some(path), Ok(Some(report))) =
            (self.workspace.path(&params.text_document.uri), self.live.report(&|_, _| true))
        else {
            return Vec::new();
        };
        let lines = params.range.start.line + 1..=params.range.end.line + 1;
        let is_asked = |finding: &&Finding| {
            finding.is_fixable && finding.location.path == path && lines.contains(&finding.location.line)
        };
        let mut actions: Vec<lsp::CodeAction> = Vec::new();
        for finding in report.findings.iter().filter(is_asked) {
            let fixes = self.live.checker.fixes(std::slice::from_ref(finding));
            let action = self.workspace.code_action(&fixes, self.workspace.diagnostic(&report, finding));
            actions.extend(action.filter(|new| actions.iter().all(|known| known.edit != new.edit)));
        }
        actions
    }

    fn publish(&mut self, report: &Report) {
        let (diagnostics, elsewhere) = self.workspace.diagnostics(report, self.with_notes);
        self.publish_all(diagnostics, elsewhere);
    }

    fn publish_all(&mut self, diagnostics: BTreeMap<String, Vec<lsp::Diagnostic>>, message: Option<String>) {
        let cleared = self.published.keys().filter(|path| !diagnostics.contains_key(*path)).map(|path| (path, &[][..]));
        let changed = diagnostics.iter().filter(|(path, new)| self.published.get(*path) != Some(new));
        for (path, diagnostics) in cleared.chain(changed.map(|(path, new)| (path, &new[..]))) {
            let params = json!({ "uri": self.workspace.uri(path), "diagnostics": diagnostics });
            notify(self.connection, "textDocument/publishDiagnostics", params);
        }
        if let Some(message) = message.as_ref().filter(|_| message != self.shown) {
            show(self.connection, lsp::MessageType::Warning, message);
        }
        (self.published, self.shown, self.is_stale) = (diagnostics, message, false);
    }
}

fn show(connection: &Connection, kind: lsp::MessageType, message: &str) {
    notify(
        connection,
        "window/showMessage",
        lsp::ShowMessageParams { kind, message: format!("kmp-sepcheck: {message}") },
    );
}

fn notify(connection: &Connection, method: &str, params: impl Serialize) {
    send(connection, Notification::new(method.to_owned(), params));
}

/// A client that has left is noticed when reading.
fn send(connection: &Connection, message: impl Into<Message>) {
    let _ = connection.sender.send(message.into());
}
