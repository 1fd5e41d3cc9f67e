//! What is done with a generated input. `fuzz/` runs the same functions under libFuzzer.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Component, Path};

use clap::ValueEnum;
use itertools::Itertools;
use kmp_sepcheck::check::{Checker, Mode, Scope};
use kmp_sepcheck::diagnostic::UncheckedCode;
use kmp_sepcheck::library::{Library, inspect};
use kmp_sepcheck::name::{ClassId, Name};
use kmp_sepcheck::project::structure::Structure;
use kmp_sepcheck::project::{self, Dependency, LoadOptions, Project, ProjectError};
use kmp_sepcheck::report::{self, Format};
use kmp_sepcheck::syntax::{LineIndex, ast, normalize, parse_java, parse_kotlin};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::support;

/// Starts a line with the name of the next file, as in a case.
pub const FILE_MARK: &[u8] = b"\n-- ";

const MODULES: [&str; 2] = ["lib", "app"];
const SETS: [&str; 3] = ["commonMain", "jvmMain", "jsMain"];

/// The named files in an input.
fn files(input: &[u8]) -> Vec<(String, &[u8])> {
    let marks = input.windows(FILE_MARK.len()).positions(|window| window == FILE_MARK);
    let parts = marks.chain([input.len()]).tuple_windows().filter_map(|(start, end)| {
        let (name, content) = input.get(start + FILE_MARK.len()..end)?.splitn(2, |it| *it == b'\n').collect_tuple()?;
        Some((String::from_utf8_lossy(name).into_owned(), content))
    });
    parts.unique_by(|(name, _)| name.clone()).collect()
}

/// Decodes all of an archive with these files. It is zipped here, because checksums would stop every mutation.
pub fn library(scratch: &Path, input: &[u8]) {
    let (files, mut zip) = (files(input), zip::ZipWriter::new(Cursor::new(Vec::new())));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in &files {
        if zip.start_file(name, options).is_ok() {
            zip.write_all(content).unwrap();
        }
        if name == Structure::ENTRY {
            let _ = Structure::from_json(content);
        }
    }
    let path = scratch.join("library.jar");
    fs::write(&path, zip.finish().unwrap().into_inner()).unwrap();
    if let Err(error) = inspect(&path, &mut io::sink()) {
        assert!(error.to_string().contains("library.jar"), "{error}");
    }
    let Ok(library) = Library::open(&path, 0) else { return };
    for (package, class) in files.iter().filter_map(|(name, _)| name.strip_suffix(".class")?.rsplit_once('/')) {
        let id = ClassId::new(&package.replace('/', "."), &class.replace('$', "."));
        for name in library.member_names(id).into_iter().chain([Name::from("forward")]) {
            for callable in library.members(id, name).iter().chain(library.callables(id.package().into(), name)) {
                library.compiled(callable);
            }
        }
    }
}

pub fn java(_: &Path, input: &[u8]) {
    assert_spans_fit(input, parse_java);
}

pub fn kotlin(_: &Path, input: &[u8]) {
    assert_spans_fit(input, parse_kotlin);
}

fn assert_spans_fit(input: &[u8], parse: fn(&str) -> ast::File) {
    let text = normalize(input);
    let (file, lines) = (parse(&text), LineIndex::new(&text));
    for span in file.errors.iter().map(|error| error.span).chain(file.decls.iter().map(|decl| decl.name.span)) {
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} is not in the text");
        lines.position(&text, span.start);
    }
}

/// Loads a `kmp-project.json`, and checks the project unless it names a path outside `scratch`.
pub fn model(scratch: &Path, input: &[u8]) {
    // A `maven` entry would be fetched. The key can be spelt with escapes.
    if normalize(input).contains("maven") || normalize(input).contains("\\u00") {
        return;
    }
    fs::write(scratch.join("kmp-project.json"), input).unwrap();
    match load(scratch) {
        Ok(project) if stays_inside(&project) => check(&Checker::new(project, Scope::default(), Mode::Once).unwrap()),
        Ok(_) => {}
        Err(error) => assert!(error.to_string().contains("kmp-project.json"), "{error}"),
    }
}

fn stays_inside(project: &Project) -> bool {
    let is_inside = |path: &Path| path.starts_with(&project.root) && !path.components().contains(&Component::ParentDir);
    project.modules.iter().flat_map(|module| &module.source_sets).all(|set| {
        let jdks = set.leaf.iter().flat_map(|leaf| leaf.jdk_home.iter().chain(&leaf.boot_jar));
        let artifacts = set.dependencies.iter().chain(&set.friends).filter_map(|dependency| match dependency {
            Dependency::Path(path) => Some(path),
            Dependency::SourceSet { .. } => None,
        });
        set.roots.iter().chain(jdks).chain(artifacts).all(|path| is_inside(path))
    })
}

/// Checks the files of a case. Those of an unknown source set go to the shared code of `app`.
pub fn resolver(scratch: &Path, input: &[u8]) {
    thread_local! {
        /// Kept as in watch mode, since decoding the libraries takes far longer than checking an input.
        static CHECKER: RefCell<Option<Checker>> = const { RefCell::new(None) };
    }

    let files = files(input);
    let roots = MODULES.iter().cartesian_product(SETS).map(|(module, set)| format!("{module}/{set}")).collect_vec();
    let root_of = |name: &str| roots.iter().find(|root| name.starts_with(*root)).unwrap_or(&roots[SETS.len()]);
    for root in &roots {
        fs::create_dir_all(scratch.join(root)).unwrap();
        for (file, is_java) in [("A.kt", false), ("B.kt", false), ("C.java", true)] {
            let own = files.iter().filter(|(name, _)| root_of(name) == root && name.ends_with(".java") == is_java);
            let content = own.map(|(_, content)| *content).nth(usize::from(file == "B.kt"));
            fs::write(scratch.join(root).join(file), content.unwrap_or_default()).unwrap();
        }
    }
    let open = || {
        let libraries = [support::stdlib_common(), support::stdlib_jvm(), support::stdlib_js()];
        fs::write(scratch.join("kmp-project.json"), two_modules(&libraries, &support::jdk21()).to_string()).unwrap();
        Checker::new(load(scratch).unwrap(), Scope::default(), Mode::Live).unwrap()
    };
    CHECKER.with_borrow_mut(|checker| {
        let checker = checker.get_or_insert_with(open);
        checker.reread(&[checker.project().root.clone()]);
        check(checker);
    });
}

/// A model in which `app` depends on `lib`. There is one library for each of [`SETS`].
pub fn two_modules(libraries: &[impl AsRef<Path>; 3], jdk: &Path) -> Value {
    let module = |module: &str| {
        let sets = SETS.iter().zip(libraries).map(|(name, library)| {
            let lib = (module == "app").then(|| json!({ "module": "lib", "sourceSet": name }));
            let dependencies = lib.into_iter().chain([json!({ "path": library.as_ref() })]).collect_vec();
            let mut set = json!({ "name": name, "roots": [format!("{module}/{name}")], "dependencies": dependencies });
            if *name != SETS[0] {
                set["platform"] = name.trim_end_matches("Main").into();
                set["dependsOn"] = json!([SETS[0]]);
            }
            set
        });
        json!({ "name": module, "sourceSets": sets.collect_vec() })
    };
    json!({ "version": 1, "jdkHome": jdk, "modules": MODULES.map(module) })
}

fn load(scratch: &Path) -> Result<Project, ProjectError> {
    project::load(&LoadOptions { directory: scratch.to_owned(), ..LoadOptions::default() }, &|_| {})
}

fn check(checker: &Checker) {
    let report = checker.check();
    assert!(report.unchecked.iter().all(|entry| entry.code != UncheckedCode::InternalError), "{:?}", report.unchecked);
    for format in Format::value_variants() {
        report::render(&report, *format, report::Options { all: true, show_unknown: true, ..Default::default() })
            .unwrap();
    }
}
