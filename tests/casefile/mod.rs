//! Writes out a case, a small project in one text. `tests/cases/README.md` describes the format.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::ask;

#[allow(dead_code, reason = "each test program uses a different part")]
#[derive(Deserialize)]
pub struct Case {
    #[serde(skip)]
    text: String,
    /// Paths and texts.
    pub files: Vec<(String, String)>,
    pub targets: Vec<String>,
    /// The modules in which the flag is turned on, or none for all.
    pub switch: Vec<String>,
    /// The lines of the expected section.
    pub verdict: Option<Vec<String>>,
    /// It has libraries, and the flag changes nothing in them.
    pub suits_binaries: bool,
}

#[allow(dead_code, reason = "each test program uses a different part")]
impl Case {
    pub fn parse(text: &str) -> Self {
        Self { text: text.into(), ..ask(json!(["case", text])) }
    }

    /// The content of the case's `kmp-project.json`.
    pub fn model(&self) -> Value {
        ask(json!(["model", self.text]))
    }

    /// The model of the last module alone, which gets the others as the klibs and jars that the real compiler makes.
    pub fn model_with_binaries(&self) -> Value {
        ask(json!(["model-with-binaries", self.text]))
    }

    /// Writes the sources and the model to a new temporary folder.
    pub fn write(&self, model: &Value) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in &self.files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
        for set in items(&model["modules"]).iter().flat_map(|module| items(&module["sourceSets"])) {
            for folder in items(&set["roots"]) {
                fs::create_dir_all(root.path().join(folder.as_str().unwrap())).unwrap();
            }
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
