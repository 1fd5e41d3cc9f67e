//! Asks `tools/referee serve`, in one process that starts on first use and ends with the tests.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::{LazyLock, Mutex};

use serde::de::DeserializeOwned;
use serde_json::Value;

static SERVER: LazyLock<Mutex<Child>> = LazyLock::new(|| {
    let mut python = super::python();
    python.arg(super::tool("referee")).arg("serve");
    Mutex::new(python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
});

/// `request` is a list: a name from `QUESTIONS` in `tools/kmp_referee/server.py`, and its arguments.
pub fn ask<Answer: DeserializeOwned>(request: Value) -> Answer {
    let (mut server, mut line) = (SERVER.lock().unwrap(), String::new());
    server.stdin.as_mut().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    drop(server);
    let mut reply: Value = serde_json::from_str(&line).expect("an answer from tools/referee");
    assert!(reply["error"].is_null(), "{}", reply["error"]);
    serde_json::from_value(reply["answer"].take()).unwrap()
}
