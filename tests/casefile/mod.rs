//! Reads a case, a small project in one text, and writes it out. `tests/cases/README.md` describes the format.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support;

pub struct Case {
    pub targets: Vec<String>,
    /// The shared source sets with their targets, widest first.
    groups: Vec<(String, Vec<String>)>,
    /// Each module with its dependencies.
    pub modules: Vec<(String, Vec<String>)>,
    pub compiler_args: Vec<String>,
    /// Paths and texts.
    pub files: Vec<(String, String)>,
}

impl Case {
    /// Ignores the expected section.
    pub fn parse(text: &str) -> Self {
        let mut case = Self {
            targets: vec!["jvm".into(), "js".into()],
            groups: Vec::new(),
            modules: Vec::new(),
            compiler_args: Vec::new(),
            files: Vec::new(),
        };
        for line in text.lines().take_while(|&line| line != "-- expected") {
            if let Some(path) = line.strip_prefix("-- ") {
                case.files.push((path.trim().into(), String::new()));
            } else if let Some((_, text)) = case.files.last_mut() {
                text.extend([line, "\n"]);
            } else if !line.trim().is_empty() && !line.starts_with('#') {
                case.read_header(line);
            }
        }
        case.groups.insert(0, ("common".into(), case.targets.clone()));
        case
    }

    fn read_header(&mut self, line: &str) {
        let (key, values) = line.split_once(':').unwrap_or((line, ""));
        let values = values.split_whitespace().map(String::from).collect();
        match key.split_whitespace().collect::<Vec<_>>()[..] {
            ["targets"] => self.targets = values,
            ["args"] => self.compiler_args = values,
            ["shared", name] => self.groups.push((name.into(), values)),
            ["module", name] => self.modules.push((name.into(), values)),
            _ => panic!("unknown header line: {line}"),
        }
    }

    /// The names of a module's source sets without `Main` or `Test`, each after those that it depends on.
    pub fn set_names(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().map(|(name, _)| name).chain(&self.targets).map(String::as_str)
    }

    pub fn is_leaf(&self, name: &str) -> bool {
        self.targets.iter().any(|target| target == name)
    }

    pub fn targets_of<'c>(&'c self, name: &'c str) -> Vec<&'c str> {
        let group = self.groups.iter().find(|(group, _)| group == name);
        group.map_or(vec![name], |(_, targets)| targets.iter().map(String::as_str).collect())
    }

    /// The shared sets that have all of this set's targets, widest first.
    fn covering(&self, name: &str) -> Vec<&str> {
        let needed = self.targets_of(name);
        let covers = |targets: &[String]| needed.iter().all(|needed| targets.iter().any(|target| target == needed));
        self.groups.iter().filter(|(_, targets)| covers(targets)).map(|(group, _)| group.as_str()).collect()
    }

    /// The sets that this one depends on, directly or not, widest first.
    pub fn ancestors(&self, name: &str) -> Vec<&str> {
        let Some(parent) = self.parent(name) else { return Vec::new() };
        [self.ancestors(parent), vec![parent]].concat()
    }

    pub fn parent(&self, name: &str) -> Option<&str> {
        self.covering(name).into_iter().take_while(|&group| group != name).last()
    }

    /// The sets of a dependency that this set sees: narrowest first, so that an `actual` hides its `expect`.
    pub fn visible<'c>(&'c self, name: &'c str) -> Vec<&'c str> {
        if self.is_leaf(name) { vec![name] } else { self.covering(name).into_iter().rev().collect() }
    }

    /// The paths of the files in a source set such as `jvmMain`.
    pub fn files_of(&self, module: &str, source_set: &str) -> impl Iterator<Item = &str> + use<'_> {
        let prefix = format!("{module}/{source_set}/");
        self.files.iter().map(|(path, _)| path.as_str()).filter(move |path| path.starts_with(&prefix))
    }

    fn source_set(&self, module: &str, dependencies: &[String], name: &str, kind: &str) -> Value {
        let references = |owner: &str| -> Vec<Value> {
            let reference = |set| json!({ "module": format!(":{owner}"), "sourceSet": format!("{set}Main") });
            self.visible(name).into_iter().map(reference).collect()
        };
        let libraries = std::iter::once(stdlib(name)).chain((kind == "Test").then(|| test_library(name)).flatten());
        let dependencies = dependencies.iter().flat_map(|other| references(other));
        let mut set = json!({
            "name": format!("{name}{kind}"),
            "roots": [format!("{module}/{name}{kind}")],
            "dependsOn": Vec::from_iter(self.parent(name).map(|parent| format!("{parent}{kind}"))),
            "dependencies": Vec::from_iter(dependencies.chain(libraries.map(|path| json!({ "path": path })))),
            "friends": if kind == "Test" { references(module) } else { Vec::new() },
        });
        if self.is_leaf(name) {
            set["target"] = name.into();
            set["platform"] = name.into();
        }
        set
    }

    /// The content of the case's `kmp-project.json`.
    pub fn model(&self) -> Value {
        let module = |(module, dependencies): &(String, Vec<String>)| {
            let has_tests = self.set_names().any(|name| self.files_of(module, &format!("{name}Test")).next().is_some());
            let kinds = if has_tests { &["Main", "Test"][..] } else { &["Main"] };
            let sets = kinds
                .iter()
                .flat_map(|kind| self.set_names().map(|name| self.source_set(module, dependencies, name, kind)));
            json!({ "name": format!(":{module}"), "compilerArgs": self.compiler_args, "sourceSets": Vec::from_iter(sets) })
        };
        json!({
            "version": 1,
            "kotlinVersion": support::KOTLIN_VERSION,
            "jdkHome": support::jdk21(),
            "modules": Vec::from_iter(self.modules.iter().map(module)),
        })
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

pub fn stdlib(set_name: &str) -> PathBuf {
    match set_name {
        "jvm" => support::stdlib_jvm(),
        "js" => support::stdlib_js(),
        "wasmJs" => support::stdlib_wasm_js(),
        "wasmWasi" => support::stdlib_wasm_wasi(),
        _ => support::stdlib_common(),
    }
}

fn test_library(set_name: &str) -> Option<PathBuf> {
    match set_name {
        "jvm" => Some(support::kotlin_test_jvm()),
        "js" => Some(support::kotlin_test_js()),
        "wasmJs" | "wasmWasi" => None,
        _ => Some(support::kotlin_test_common()),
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
