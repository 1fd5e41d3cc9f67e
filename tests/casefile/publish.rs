//! Replaces every module of a case but the last by the klibs and jars that the real compiler makes of it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::casefile::{Case, stdlib};
use crate::{kotlinc, support};

/// The model of the last module alone, with paths in the cache for its dependencies.
pub fn model_with_binaries(case: &Case) -> Value {
    let mut model = case.model();
    let folder = compiled_libraries(case, &model);
    let mut application = model["modules"].as_array_mut().unwrap().pop().unwrap();
    for set in application["sourceSets"].as_array_mut().unwrap() {
        set["dependencies"].as_array_mut().unwrap().retain_mut(|entry| {
            let (Some(module), Some(set)) = (entry["module"].as_str(), entry["sourceSet"].as_str()) else {
                return true;
            };
            let path = artifact(case, &folder, &module[1..], set.trim_end_matches("Main"));
            *entry = json!({ "path": path });
            // A source set without sources has no artifact.
            path.exists()
        });
    }
    model["modules"] = json!([application]);
    model
}

fn compiled_libraries(case: &Case, model: &Value) -> PathBuf {
    let mut inputs = DefaultHasher::new();
    (include_str!("publish.rs"), model.to_string(), &case.files).hash(&mut inputs);
    support::cached(&format!("case-{:016x}", inputs.finish()), |folder| {
        fs::create_dir(folder).unwrap();
        let sources = case.write(model);
        for (module, dependencies) in case.modules.iter().dropping_back(1) {
            let library = Library { case, module, dependencies, sources: sources.path(), folder };
            for name in case.set_names() {
                if case.is_leaf(name) { library.compile_leaf(name) } else { library.compile_metadata(name) }
            }
        }
    })
}

fn artifact(case: &Case, folder: &Path, module: &str, name: &str) -> PathBuf {
    let extension = match name {
        "jvm" => "jar",
        _ if case.is_leaf(name) => "klib",
        _ => "",
    };
    folder.join(format!("{module}_{name}Main")).with_extension(extension)
}

struct Library<'a> {
    case: &'a Case,
    module: &'a str,
    dependencies: &'a [String],
    sources: &'a Path,
    /// Where the artifacts of all modules go.
    folder: &'a Path,
}

impl Library<'_> {
    fn files(&self, name: &str, extension: &str) -> Vec<String> {
        let files = self.case.files_of(self.module, &format!("{name}Main")).filter(|path| path.ends_with(extension));
        files.map(|path| text(&self.sources.join(path))).collect()
    }

    fn artifact(&self, module: &str, name: &str) -> PathBuf {
        artifact(self.case, self.folder, module, name)
    }

    /// `first`, and then what the source set sees of the dependencies.
    fn classpath(&self, name: &str, first: &[PathBuf]) -> String {
        let visible = self.dependencies.iter().cartesian_product(self.case.visible(name));
        let paths = first.iter().cloned().chain(visible.map(|(module, set)| self.artifact(module, set)));
        let paths = paths.filter(|path| path.exists()).chain([stdlib(name)]);
        std::env::join_paths(paths).unwrap().into_string().unwrap()
    }

    fn compile(&self, platform: &str, arguments: Vec<String>) {
        kotlinc::compile(
            platform,
            &[vec!["-Xmulti-platform".into()], self.case.compiler_args.clone(), arguments].concat(),
        );
    }

    fn compile_metadata(&self, name: &str) {
        let files = self.files(name, ".kt");
        if files.is_empty() {
            return;
        }
        let refined = self.case.ancestors(name).into_iter().rev().map(|parent| self.artifact(self.module, parent));
        let refined = refined.filter(|path| path.exists()).collect_vec();
        let platforms = self.case.targets_of(name).into_iter().map(|target| match target {
            "wasmJs" => "WasmJs".to_owned(),
            "wasmWasi" => "WasmWasi".to_owned(),
            _ => target.to_uppercase(),
        });
        let mut arguments = vec![
            "-Xmetadata-klib".into(),
            format!("-module-name={}_{name}Main", self.module),
            format!("-d={}", text(&self.artifact(self.module, name))),
            format!("-classpath={}", self.classpath(name, &refined)),
            format!("-Xtarget-platform={}", platforms.sorted().join(",")),
            format!("-Xcommon-sources={}", files.join(",")),
        ];
        if !refined.is_empty() {
            let paths = refined.iter().map(|path| text(path)).join(",");
            arguments.extend([format!("-Xrefines-paths={paths}"), format!("-Xfriend-paths={paths}")]);
        }
        self.compile("metadata", [arguments, files].concat());
    }

    fn compile_leaf(&self, target: &str) {
        let fragments = [self.case.ancestors(target), vec![target]].concat();
        if fragments.iter().all(|name| self.files(name, ".kt").is_empty()) {
            return;
        }
        let mut arguments = vec![format!("-Xfragments={}", fragments.join(","))];
        for name in fragments {
            arguments.extend(self.case.parent(name).map(|parent| format!("-Xfragment-refines={name}:{parent}")));
            for file in self.files(name, ".kt") {
                arguments.extend([format!("-Xfragment-sources={name}:{file}"), file]);
            }
        }
        let (output, classpath) = (self.artifact(self.module, target), self.classpath(target, &[]));
        let (module_name, java_files) = (format!("{}_{target}Main", self.module), self.files(target, ".java"));
        if target == "jvm" {
            arguments.extend(["-no-stdlib".into(), format!("-classpath={classpath}"), format!("-d={}", text(&output))]);
            arguments.push(format!("-module-name={module_name}"));
            arguments.extend(java_files.iter().cloned());
        } else {
            arguments.extend([format!("-libraries={classpath}"), format!("-ir-output-dir={}", text(self.folder))]);
            arguments.push(format!("-ir-output-name={module_name}"));
            arguments.extend((target == "wasmWasi").then(|| "-Xwasm-target=wasm-wasi".into()));
        }
        self.compile(target, arguments);
        if !java_files.is_empty() {
            add_java_classes(&java_files, &self.classpath(target, std::slice::from_ref(&output)), &output);
        }
    }
}

fn add_java_classes(files: &[String], classpath: &str, jar: &Path) {
    let classes = tempfile::tempdir().unwrap();
    support::run(kotlinc::jdk_tool("javac").args(["-cp", classpath, "-d"]).arg(classes.path()).args(files));
    support::run(kotlinc::jdk_tool("jar").args(["--update", "--file"]).arg(jar).arg("-C").arg(classes.path()).arg("."));
}

fn text(path: &Path) -> String {
    path.display().to_string()
}
