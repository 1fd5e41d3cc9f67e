//! However a file was saved, it gives the same findings at the same positions, or the reason why the compiler rejects it.

use super::*;

/// A name, and how it turns a text into bytes.
type Form = (&'static str, fn(&str) -> Vec<u8>);

const OF_ANY_TEXT: [Form; 6] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("a byte order mark", |text| format!("\u{feff}{text}").into()),
    ("mixed line ends", |text| text.replacen('\n', "\r\n", 2).into()),
    ("no final line break", |text| text.trim_end().into()),
    ("trailing blanks", |text| text.replace('\n', " \t\n").into()),
    ("tabs", |text| text.replace("    ", "\t\t\t\t").into()),
];

const OF_SOURCES: [Form; 4] = [
    ("CR", |text| text.replace('\n', "\r").into()),
    ("form feeds", |text| text.replace("    ", "\x0c   ").into()),
    ("Latin-1 in a comment and a string", |text| latin1(&text.replace("cafe", "café"))),
    // Two UTF-16 units and one: as wide as `cafe`.
    ("wide characters", |text| text.replace("cafe", "😀日é").into()),
];

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|char| char as u8).collect()
}

fn save_as(form: Form, files: &[PathBuf]) {
    files.iter().for_each(|file| fs::write(file, form.1(&fs::read_to_string(file).unwrap())).unwrap());
}

#[test]
fn line_ends_blanks_and_encodings_of_sources() {
    for form in OF_ANY_TEXT.into_iter().chain(OF_SOURCES) {
        let project = Project::new();
        // The JVM's `Printer` is in Java, so that both readers are tried.
        project.write("lib/jvmMain/LibJvm.kt", project.read("lib/jvmMain/LibJvm.kt").replace("class Printer", ""));
        project
            .write("lib/jvmMain/lib/Printer.java", "package lib; // cafe\n\npublic class Printer {\n    int a;\n}\n");
        save_as(form, &["lib", "app", "other"].map(|module| files_in(&project.path(module))).concat());
        let outcome = project.check();
        assert!(outcome.findings == [SHIFT, LOST, OTHER] && outcome.unchecked.is_empty(), "{}: {outcome:#?}", form.0);
    }
}

#[test]
fn line_ends_and_blanks_of_the_model_baseline_and_configuration() {
    for form in OF_ANY_TEXT {
        let project = Project::new();
        project.write("kmp-sepcheck.toml", "# Ours.\nexclude = [\n    \"other\",\n]\n");
        support::run(project.command().args(["--baseline", "known.json", "--update-baseline"]));
        save_as(form, &[MODEL, "known.json", "kmp-sepcheck.toml"].map(|file| project.path(file)));
        let outcome = Outcome::of(project.command().args(["--baseline", "known.json"]));
        assert!(outcome.status == 0 && outcome.findings == [SHIFT, LOST], "{}: {outcome:#?}", form.0);
    }
}

#[test]
fn a_model_baseline_or_configuration_in_another_encoding_is_named() {
    for file in [MODEL, "known.json", "kmp-sepcheck.toml"] {
        let project = Project::new();
        project.write("kmp-sepcheck.toml", "version = 1\n");
        project.write("known.json", "{ \"version\": 1 }\n");
        project.write(file, utf16(&project.read(file)));
        let output = project.command().args(["--baseline", "known.json"]).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(file) && message.contains("UTF-8"), "{output:?}");
    }
}

/// Kotlin 2.5.0-Beta1 reports a syntax error on each of these lines.
#[test]
fn what_the_compiler_rejects_is_explained() {
    let rejected: [(Form, u32); 6] = [
        (("not in UTF-8", utf16), 1),
        (("not in UTF-8", |text| latin1(&text.replace("start", "café"))), 3),
        (("U+FEFF", |text| format!("\u{feff}\u{feff}{text}").into()), 1),
        (("U+00A0", |text| text.replace("    ", "\u{a0}").into()), 4),
        (("U+0301", |text| text.replace("start", "cafe\u{301}").into()), 3),
        (("U+001A", |text| format!("{text}\x1a").into()), 7),
    ];
    for (form, line) in rejected {
        let project = Project::new();
        save_as(form, &[project.path(APP)]);
        let outcome = project.check();
        outcome.assert_unchecked("syntax-error", APP, form.0, &[OTHER]);
        assert_eq!(outcome.unchecked[0]["line"], line, "{}", form.0);
    }
}

#[test]
fn a_no_break_space_is_no_part_of_a_java_name() {
    let project = Project::without_error();
    project.write("lib/jvmMain/lib/Ink.java", "package lib;\n\npublic class Ink\u{a0}{}\n");
    project.check().assert_unchecked("syntax-error", "lib/jvmMain/lib/Ink.java", "U+00A0", &[SHIFT, OTHER]);
}

#[test]
fn a_shebang_an_empty_file_and_other_files_change_nothing() {
    let project = Project::new();
    project.write(APP, project.read(APP).replace("import lib.*\n", "#!/usr/bin/env kotlin\nimport lib.*"));
    project.write("app/commonMain/Empty.kt", "");
    for ignored in ["App.kt.orig", "App.kt~", "Upper.KT", "folder.kt/notes.txt"] {
        project.write(&format!("app/commonMain/{ignored}"), "fun (");
    }
    project.check().assert_complete(&[SHIFT, LOST, OTHER]);
}

#[test]
fn names_and_paths_with_spaces_and_any_letters() {
    let project = Project::of(&SOURCES.replace("Printer", "Принтер").replace("describe", "説明する説明する"));
    let (file, folder) = ("app/commonMain/mon dossier/Été 100% #1.kt", "mes projets/[été] & co");
    project.write(file, project.read(APP));
    fs::remove_file(project.path(APP)).unwrap();
    let parent = Project(tempfile::tempdir().unwrap());
    for path in files_in(project.0.path()) {
        let relative = path.strip_prefix(&project.0).unwrap();
        parent.write(&format!("{folder}/{}", relative.display()), fs::read(&path).unwrap());
    }
    let outcome = Outcome::of(parent.command().args(["--project", folder]));
    outcome.assert_complete(&[&SHIFT.replace(APP, file), &LOST.replace(APP, file), OTHER]);
}

#[test]
fn overlapping_roots_read_a_file_once() {
    let project = Project::new();
    for root in ["app/commonMain/", "./app/../app/commonMain", APP] {
        project.add_to_app(0, "roots", root.into());
    }
    project.check().assert_complete(&[SHIFT, LOST, OTHER]);
}

/// The compiler gets each file once, for the widest source set that has it.
#[test]
fn a_root_that_a_platform_repeats_is_shared_code() {
    let project = Project::new();
    project.write("app/commonMain/Caller.kt", "fun call() = start()\n");
    project.add_to_app(1, "roots", "app/commonMain".into());
    project.check().assert_complete(&[SHIFT, LOST, OTHER]);
}

#[cfg(unix)]
#[test]
fn symbolic_links() {
    let project = Project::new();
    let link = |target: &str, file: &str| std::os::unix::fs::symlink(target, project.path(file)).unwrap();
    for (file, target) in [(APP, "../../App.kt"), ("lib/commonMain", "../commonMain")] {
        fs::rename(project.path(file), project.path(target.trim_start_matches("../"))).unwrap();
        link(target, file);
    }
    link("App.kt", "app/commonMain/Twice.kt");
    link(".", "app/commonMain/loop");
    link(".", "linked");
    project.check().assert_complete(&[SHIFT, LOST, OTHER]);
    Outcome::of(project.command().args(["--project", "linked"])).assert_complete(&[SHIFT, LOST, OTHER]);
}

/// Gradle leaves out both.
#[cfg(unix)]
#[test]
fn the_side_files_of_emacs_and_macos_are_skipped() {
    let project = Project::new();
    std::os::unix::fs::symlink("user@host.1", project.path("app/commonMain/.#App.kt")).unwrap();
    project.write("app/commonMain/._App.kt", b"\0\x05\x16\x07");
    project.check().assert_complete(&[SHIFT, LOST, OTHER]);
}
