//! Asks `tools/referee` for the models of cases, in one process that starts on first use and ends with the tests.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use serde_json::{Value, json};

const REFEREE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/referee");

static SERVER: LazyLock<Mutex<Child>> = LazyLock::new(|| {
    let mut python = Command::new("python3");
    Mutex::new(python.args([REFEREE, "models"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
});

pub fn model(text: &str, binary: bool) -> Value {
    let (mut server, mut line) = (SERVER.lock().unwrap(), String::new());
    let request = format!("{}\n", json!({ "text": text, "binary": binary }));
    server.stdin.as_mut().unwrap().write_all(request.as_bytes()).unwrap();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    drop(server);
    let mut reply: Value = serde_json::from_str(&line).expect("an answer from tools/referee");
    assert!(reply["error"].is_null(), "{}", reply["error"]);
    reply["model"].take()
}
