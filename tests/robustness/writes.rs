//! An interrupt, a full disk or a second run leaves each file that we write either as it was or complete.

use std::os::unix::process::ExitStatusExt;
use std::process::{Output, Stdio};

use super::*;

/// The kernel ends the process, without warning, at the write that makes a file longer than 1 KiB.
const INTERRUPT: &str = "ulimit -c 0 -f 1";
/// That write fails instead, as on a full disk.
const FULL_DISK: &str = "ulimit -f 1; trap '' XFSZ";

const UPDATE: [&str; 3] = ["--baseline", "known.json", "--update-baseline"];

fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let relative = |path: &PathBuf| path.strip_prefix(folder).unwrap().to_owned();
    files_in(folder).iter().map(|path| (relative(path), fs::read(path).unwrap())).collect()
}

/// Neither fault changes a file, and a full disk leaves nothing behind and is reported with `name`.
fn assert_survives_faults(project: &Project, name: &str, run: impl Fn(&mut Command) -> Output) {
    let before = contents(project.0.path());
    let full = run(&mut project.limited(FULL_DISK));
    let said = String::from_utf8_lossy(&[&full.stdout[..], &full.stderr].concat()).into_owned();
    assert!(matches!(full.status.code(), Some(2 | 3)) && said.contains(name), "{full:?}");
    assert!(contents(project.0.path()) == before);

    let interrupted = run(&mut project.limited(INTERRUPT));
    assert!(interrupted.status.signal().is_some(), "{interrupted:?}");
    let mut after = contents(project.0.path());
    after.retain(|(path, _)| !path.file_name().unwrap().to_string_lossy().starts_with(".tmp"));
    assert!(after == before);
}

fn run_together(command: impl Fn() -> Command) -> Vec<Output> {
    let start = |_| command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    (0..4).map(start).collect::<Vec<_>>().into_iter().map(|child| child.wait_with_output().unwrap()).collect()
}

#[test]
fn the_baseline() {
    let project = Project::new();
    project.write("known.json", "{ \"version\": 1 }\n");
    project.write("app/commonMain/More.kt", "fun a() = lib.describe(\"\")\nfun b() = lib.describe(\"\")\n");
    assert_survives_faults(&project, "known.json", |command| command.args(UPDATE).output().unwrap());

    let update = || {
        let mut command = project.command();
        command.args(UPDATE);
        command
    };
    assert!(run_together(update).iter().all(|output| output.status.success()));
    let together = project.read("known.json");
    fs::remove_file(project.path("known.json")).unwrap();
    support::run(&mut update());
    assert_eq!(together, project.read("known.json"));
}

#[test]
fn source_files() {
    let [alone, project] = [(); 2].map(|()| {
        let project = Project::new();
        // Its fix is written after those of smaller files, none of which may be replaced without it.
        project.write("lib/jvmMain/LibJvm.kt", project.read("lib/jvmMain/LibJvm.kt") + &"// Filler.\n".repeat(200));
        project
    });
    let before = contents(alone.0.path());
    alone.command().arg("--fix").output().unwrap();
    assert!(contents(alone.0.path()) != before);

    let fix = || {
        let mut command = project.command();
        command.arg("--fix");
        command
    };
    run_together(fix);
    assert!(contents(project.0.path()) == contents(alone.0.path()));

    before.iter().for_each(|(path, content)| project.write(path.to_str().unwrap(), content));
    assert_survives_faults(&project, "LibJvm.kt", |command| command.arg("--fix").output().unwrap());
}

#[test]
fn a_fixed_file_keeps_its_links_and_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let (project, edited) = (Project::new(), ["lib/jvmMain/LibJvm.kt", "lib/commonMain/Lib.kt"]);
    fs::hard_link(project.path(edited[0]), project.path("link")).unwrap();
    // Only root can give a file away. For anybody else the owners stay their own.
    edited.iter().for_each(|file| _ = chown(project.path(file), Some(12345), Some(54321)));
    let owners = || edited.map(|file| fs::metadata(project.path(file)).map(|it| (it.uid(), it.gid())).unwrap());
    let (before, texts) = (owners(), edited.map(|file| project.read(file)));
    project.command().arg("--fix").output().unwrap();
    assert!(edited.iter().zip(texts).all(|(file, text)| project.read(file) != text));
    assert_eq!((owners(), project.read("link")), (before, project.read(edited[0])));
}

/// A `maven` entry makes the program repack the library's shared klibs into its cache.
#[test]
fn the_cache() {
    let (project, version) = (Project::without_error(), support::KOTLIN_VERSION);
    for (suffix, packaging) in [(".module", "module"), ("-all.jar", "jar:all"), (".jar", "jar")] {
        let file = format!("cache/maven/org/jetbrains/kotlin/kotlin-stdlib/{version}/kotlin-stdlib-{version}{suffix}");
        project.write(&file, fs::read(support::kotlin("kotlin-stdlib", packaging)).unwrap());
    }
    let stdlib = json!({ "maven": format!("org.jetbrains.kotlin:kotlin-stdlib:{version}") });
    let sets = json!([
        { "name": "commonMain", "roots": ["app/commonMain"], "dependencies": [stdlib] },
        { "name": "jvmMain", "platform": "jvm", "dependsOn": ["commonMain"] },
    ]);
    let model =
        json!({ "version": 1, "jdkHome": support::jdk21(), "modules": [{ "name": "app", "sourceSets": sets }] });
    project.write(MODEL, model.to_string());
    project.write(APP, "fun show() = println(1)\n");
    let with_cache = |command: &mut Command| {
        command.env("KMP_SEPCHECK_CACHE", project.path("cache"));
    };
    assert_survives_faults(&project, "commonMain.klib", |command| {
        with_cache(command);
        command.output().unwrap()
    });

    let check = || {
        let mut command = project.command();
        with_cache(command.args(["--all", "--format", "concise"]));
        command
    };
    let (together, alone) = (run_together(check), check().output().unwrap());
    assert!(alone.status.success() && String::from_utf8_lossy(&alone.stdout).contains("overload-shift"), "{alone:?}");
    assert!(together.iter().all(|output| *output == alone), "{together:?}");
}
