//! Messages on standard input and output. One that is malformed costs only itself.

use std::io::{self, BufRead, Read, Write};

use crossbeam_channel::Receiver;
use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

const LENGTH_HEADER: &str = "content-length:";

/// The channel ends with the input.
pub fn incoming() -> Receiver<Message> {
    let (sender, receiver) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        let bodies = std::iter::from_fn(|| next_body(&mut input));
        bodies.filter_map(|body| parse(&body)).try_for_each(|message| sender.send(message))
    });
    receiver
}

/// Skips all before the next length, which follows on the same line if the last one was too small.
fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            return input.take(length).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}

/// Answers what is no message with the error that JSON-RPC has for it.
fn parse(body: &[u8]) -> Option<Message> {
    let (id, code, cause) = match serde_json::from_slice::<Value>(body) {
        Err(cause) => (Value::Null, ErrorCode::ParseError, cause),
        Ok(value) => match (value["id"].clone(), serde_json::from_value(value)) {
            (_, Ok(message)) => return Some(message),
            (id, Err(cause)) => (id, ErrorCode::InvalidRequest, cause),
        },
    };
    write(json!({ "id": id, "error": { "code": code as i32, "message": cause.to_string() } }));
    None
}

pub fn send(message: impl Into<Message>) {
    write(json!(message.into()));
}

/// A client that has left is noticed when reading.
fn write(mut message: Value) {
    message["jsonrpc"] = json!("2.0");
    let (body, mut output) = (message.to_string(), io::stdout().lock());
    let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
}
