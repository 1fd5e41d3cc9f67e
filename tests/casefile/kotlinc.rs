//! The real Kotlin compiler, in one JVM that starts on first use and ends with the tests.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use crate::support;

const SERVER_SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/casefile/CompileServer.java");

static SERVER: LazyLock<Mutex<Child>> = LazyLock::new(|| Mutex::new(start()));

/// Runs a compilation that must succeed. `platform` is that of a leaf, or `metadata`.
pub fn compile(platform: &str, arguments: &[String]) {
    let mut server = SERVER.lock().unwrap();
    writeln!(server.stdin.as_mut().unwrap(), "{platform}\t-nowarn\t{}", arguments.join("\t")).unwrap();
    let mut reply = String::new();
    for line in BufReader::new(server.stdout.as_mut().unwrap()).lines().map(Result::unwrap) {
        reply.extend([&line, "\n"]);
        if line.starts_with("done ") {
            break;
        }
    }
    drop(server);
    assert!(reply.ends_with("done OK\n"), "the compiler failed on {arguments:?}:\n{reply}");
}

pub fn jdk_tool(name: &str) -> Command {
    Command::new(support::jdk21().join("bin").join(name))
}

fn start() -> Child {
    let home = support::kotlinc();
    let (compiler, classes) = (home.join("lib/kotlin-compiler.jar"), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let mut javac = jdk_tool("javac");
    support::run(
        javac.args(["-Xlint:all,-path", "-Werror", SERVER_SOURCE, "-cp"]).arg(&compiler).arg("-d").arg(classes),
    );
    let mut java = jdk_tool("java");
    // Short compilations finish before the optimising JIT compiler would pay off.
    java.args(["-Xss16m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"]);
    java.arg(format!("-Dkotlin.home={}", home.display()))
        .arg("-cp")
        .arg(std::env::join_paths([&compiler, classes]).unwrap());
    java.arg("CompileServer").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}
