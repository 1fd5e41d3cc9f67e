//! Writes out a case, a small project in one text. `tests/cases/README.md` describes the format.

mod referee;

use std::fs;
use std::path::Path;

use serde_json::Value;

pub struct Case {
    text: String,
    /// Paths and texts.
    pub files: Vec<(String, String)>,
}

impl Case {
    /// Ignores the expected section.
    pub fn parse(text: &str) -> Self {
        let mut files: Vec<(String, String)> = Vec::new();
        for line in text.lines().take_while(|&line| line != "-- expected") {
            if let Some(path) = line.strip_prefix("-- ") {
                files.push((path.trim().into(), String::new()));
            } else if let Some((_, text)) = files.last_mut() {
                text.extend([line, "\n"]);
            }
        }
        Self { text: text.into(), files }
    }

    /// The content of the case's `kmp-project.json`.
    pub fn model(&self) -> Value {
        referee::model(&self.text, false)
    }

    /// The model of the last module alone, which gets the others as the klibs and jars that the real compiler makes.
    pub fn model_with_binaries(&self) -> Value {
        referee::model(&self.text, true)
    }

    /// The values of a header line such as `switch: lib app`.
    pub fn header(&self, key: &str) -> impl Iterator<Item = &str> {
        let lines = self.text.lines().take_while(|line| !line.starts_with("-- "));
        lines.filter_map(move |line| line.strip_prefix(key)?.strip_prefix(':')).flat_map(str::split_whitespace)
    }

    /// Writes the sources and the model to a new temporary folder.
    pub fn write(&self, model: &Value) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in &self.files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        fs::write(root.path().join("kmp-project.json"), format!("{model:#}\n")).unwrap();
        root
    }
}

/// kmp-sepcheck, started in `directory`, whatever the output settings of the test's environment.
pub fn sepcheck(directory: &Path) -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_kmp-sepcheck"));
    for variable in ["NO_COLOR", "CLICOLOR_FORCE", "COLUMNS", "GITHUB_WORKSPACE"] {
        command.env_remove(variable);
    }
    command.current_dir(directory);
    command
}
