//! The language server with clients that are poorer, or worse behaved, than a real editor.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};

use super::live::PATIENCE;
use super::*;

struct Client {
    server: Child,
    messages: Receiver<Value>,
    uri: url::Url,
}

impl Client {
    fn start(project: &TempDir, capabilities: Value) -> Self {
        let mut command = sepcheck(project.path());
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        let next = move || {
            let mut header = String::new();
            (0..2).try_for_each(|_| output.read_line(&mut header).map(drop)).ok()?;
            let length = header.strip_prefix("Content-Length: ")?.trim().parse().ok()?;
            serde_json::from_reader::<_, Value>(output.by_ref().take(length)).ok()
        };
        std::thread::spawn(move || std::iter::from_fn(next).try_for_each(|message| sender.send(message)));
        let uri = url::Url::from_file_path(dunce::canonicalize(project.path().join(APP)).unwrap()).unwrap();
        let mut client = Self { server, messages, uri };
        client.ask("initialize", json!({ "capabilities": capabilities }));
        client.tell("initialized", json!({}));
        client
    }

    fn write(&mut self, bytes: &str) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    fn send(&mut self, body: &str) {
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }).to_string());
        self.wait_for(|message| message["id"] == method)["result"].take()
    }

    #[track_caller]
    fn wait_for(&self, is_expected: impl Fn(&Value) -> bool) -> Value {
        let mut messages = std::iter::repeat_with(|| self.messages.recv_timeout(PATIENCE).expect("another message"));
        messages.find(is_expected).unwrap()
    }

    #[track_caller]
    fn diagnostic(&self, code: &str) -> Value {
        self.wait_for(|message| message["params"]["diagnostics"][0]["code"] == code)["params"]["diagnostics"][0].take()
    }

    fn open(&mut self, text: &str) {
        let document = json!({ "uri": self.uri, "languageId": "kotlin", "version": 0, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}

#[test]
fn a_model_that_is_broken_at_the_start_is_waited_for() {
    let project = project(CLEAN);
    let file = project.path().join("kmp-project.json");
    let model = fs::read(&file).unwrap();
    fs::write(&file, "{").unwrap();
    let mut client = Client::start(&project, json!({}));
    client.wait_for(|it| it["params"]["message"].as_str().is_some_and(|text| text.contains("kmp-project.json:1")));
    client.open("fun start() { lib.Printer() }");
    fs::write(&file, model).unwrap();
    client.diagnostic("unresolved-reference");
}

#[test]
fn a_generator_that_waits_for_a_pause_is_shown_at_the_build_script_and_in_no_message() {
    let project = project(CLEAN);
    let file = project.path().join("kmp-project.json");
    let mut model: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let processor = json!({ "module": ":app", "task": ":app:ksp", "sources": ["app/commonMain"] });
    model["exportedFrom"] = json!({ "root": ".", "processors": [processor] });
    model["modules"][1]["script"] = json!("app/build.gradle");
    fs::write(&file, model.to_string()).unwrap();
    let mut client = Client::start(&project, json!({}));
    client.open("fun start() { lib.Printer() }");
    client.diagnostic("unresolved-reference");

    fs::write(project.path().join(APP), "fun saved() {}").unwrap();
    let shown = client.wait_for(|it| it.to_string().contains(":app:ksp"));
    assert!(shown["params"]["uri"].as_str().is_some_and(|uri| uri.ends_with("app/build.gradle")), "{shown}");
}

#[test]
fn a_malformed_message_costs_only_itself() {
    let project = project(CLEAN);
    let mut client = Client::start(&project, json!({}));
    client.send("{ not JSON");
    assert_eq!(client.wait_for(|it| it["error"].is_object())["error"]["code"], -32700);
    client.send(r#"{ "id": 7, "method": 1 }"#);
    assert_eq!(client.wait_for(|it| it["id"] == 7)["error"]["code"], -32600);
    client.write("noise\r\nContent-Length: many\r\n\r\nContent-Length: 2\r\n\r\n{ \"longer\": true }");

    client.open("fun start() {\n}");
    let at = json!({ "line": 1, "character": 0 });
    let change = json!({ "range": { "start": at, "end": at }, "text": "lib.describe(\"\")" });
    client.tell("textDocument/didChange", json!({ "textDocument": { "uri": client.uri }, "contentChanges": [change] }));
    assert_eq!(client.diagnostic("overload-shift")["range"]["start"]["line"], 1);

    client.ask("shutdown", Value::Null);
    client.tell("exit", Value::Null);
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn a_client_gets_only_what_it_has_declared() {
    let project = project("    Printer()");
    fs::remove_file(project.path().join("lib/commonMain/Lib.kt")).unwrap();
    let ask = |capabilities: Value| {
        let mut client = Client::start(&project, capabilities);
        let diagnostic = client.diagnostic("unresolved-reference");
        assert_eq!(diagnostic["relatedInformation"], Value::Null);
        let (document, context) = (json!({ "uri": client.uri }), json!({ "diagnostics": [] }));
        let range = json!({ "start": { "line": 3, "character": 0 }, "end": { "line": 3, "character": 9 } });
        let params = json!({ "textDocument": document, "range": range, "context": context });
        client.ask("textDocument/codeAction", params)
    };
    let with_edits = |edit: Value| {
        let action = json!({ "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } });
        ask(json!({ "textDocument": { "codeAction": action }, "workspace": { "workspaceEdit": edit } }))
    };
    assert_eq!(ask(json!({})), json!([]));
    // The fix writes the `expect` to a file of its own.
    assert_eq!(with_edits(json!({ "documentChanges": true })), json!([]));
    assert!(with_edits(json!({ "resourceOperations": ["create"] }))[0]["edit"].to_string().contains("\"create\""));

    let action = json!({ "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } });
    let mut client = Client::start(&project, json!({ "textDocument": { "codeAction": action } }));
    client.open("fun highest(scores: List<Int>): Int = scores.max()");
    let range = client.diagnostic("link-shift")["range"].take();
    let params = json!({ "textDocument": { "uri": client.uri }, "range": range, "context": { "diagnostics": [] } });
    let edit = client.ask("textDocument/codeAction", params)[0]["edit"].take();
    assert!(edit["changes"][client.uri.as_str()].is_array() && edit["documentChanges"].is_null(), "{edit}");
}
