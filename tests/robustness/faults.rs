//! A damaged part is unchecked by name and invents no finding. The rest is checked, with the same result on every run.

use super::*;

/// `app` calls `helper`, which `lib` declares in shared code and again, for another type, on the JVM.
fn project_with_helper() -> Project {
    let project = Project::without_error();
    project.write("lib/commonMain/Helper.kt", "package lib\n\nfun helper(value: Int) {}\n");
    project.write("lib/jvmMain/HelperJvm.kt", "package lib\n\nfun helper(value: Any) {}\n");
    project.write("app/commonMain/Help.kt", "fun help() = lib.helper(1)\n");
    project.check().assert_complete(&[SHIFT, OTHER]);
    project
}

#[test]
fn a_syntax_error_in_a_dependency_invents_no_finding() {
    let project = project_with_helper();
    project.write("lib/commonMain/Helper.kt", "package lib\n\n/* fun helper(value: Int) {}\n");
    project.check().assert_unchecked("syntax-error", "lib/commonMain/Helper.kt", "", &[SHIFT, OTHER]);
}

#[test]
fn a_file_that_cannot_be_read_invents_no_finding() {
    let damages: [fn(&Path); 2] = [
        |file| fs::File::create(file).unwrap().set_len(65 << 20).unwrap(),
        |file| fs::write(file, utf16(&fs::read_to_string(file).unwrap())).unwrap(),
    ];
    for damage in damages {
        let project = project_with_helper();
        damage(&project.path("lib/commonMain/Helper.kt"));
        let outcome = project.check();
        let is_real = |finding: &String| [SHIFT, OTHER].contains(&finding.as_str());
        assert!(outcome.status == 3 && outcome.findings.iter().all(is_real), "{outcome:#?}");
    }
}

#[test]
fn a_conflict_marker_is_a_syntax_error_on_its_line() {
    let project = Project::new();
    project.write(APP, project.read(APP).replace("fun start", "<<<<<<< HEAD\nfun start"));
    let outcome = project.check();
    outcome.assert_unchecked("syntax-error", APP, "", &[OTHER]);
    assert!(outcome.unchecked.len() == 1 && outcome.unchecked[0]["line"] == 3, "{outcome:#?}");
}

#[test]
fn a_syntax_error_spares_the_declarations_before_it() {
    let project = Project::new();
    project.write(APP, project.read(APP) + "fun broken( {\n");
    let outcome = project.check();
    assert!(outcome.findings == [SHIFT, LOST, OTHER] && outcome.unchecked.len() == 1, "{outcome:#?}");
}

#[test]
fn a_file_that_does_not_parse_hides_only_the_names_that_it_may_declare() {
    let project = Project::without_error();
    for text in [
        "fun whole() = lib.describe(1)\nfun broken( {",
        "fun broken( {\n// It does not describe anything.\nval described = 1",
    ] {
        project.write("app/commonMain/Broken.kt", text);
        project.check().assert_unchecked("syntax-error", "app/commonMain/Broken.kt", "", &[SHIFT, OTHER]);
    }
    project.write("app/commonMain/Broken.kt", "fun broken( {\nfun describe(value: String) {}");
    project.check().assert_unchecked("unknown-reference", APP, "`describe` could change", &[OTHER]);
}

#[test]
fn an_artifact_that_cannot_be_opened_costs_no_finding_that_it_cannot_affect() {
    let jar = fs::read(support::kotlin_test_jvm()).unwrap();
    for content in [&jar[..jar.len() / 2], b"", b"<html>Sign in</html>"] {
        let project = Project::new();
        project.add_jvm_library("extra.jar", content);
        let outcome = project.check();
        assert_eq!(outcome.findings, [SHIFT, LOST, OTHER]);
        let [entry] = &outcome.unchecked[..] else { panic!("{outcome:#?}") };
        let place = ["code", "module", "target", "path"].map(|field| &entry[field]);
        assert_eq!(place, ["unreadable-artifact", ":app", "jvm", "extra.jar"]);
    }
}

/// Gives `app` the shared and JVM parts of kotlin-test and a use of them, and unpacks the shared part to `test.klib`.
fn project_with_klib() -> Project {
    let project = Project::without_error();
    let mut klib = zip::ZipArchive::new(fs::File::open(support::kotlin_test_common()).unwrap()).unwrap();
    klib.extract(project.path("test.klib")).unwrap();
    for (set, path) in
        [project.path("test.klib"), support::kotlin_test_jvm(), support::kotlin_test_js()].iter().enumerate()
    {
        project.add_to_app(set, "dependencies", json!({ "path": path }));
    }
    project.write("app/commonMain/Verify.kt", "fun verify() = kotlin.test.assertEquals(1, 1)\n");
    project
}

/// Fragments are decoded on first use, so this fault is met in the middle of the check.
#[test]
fn a_corrupt_fragment_invents_no_finding() {
    let project = project_with_klib();
    project.check().assert_complete(&[SHIFT, OTHER]);
    for fragment in files_in(&project.path("test.klib/default/linkdata/package_kotlin.test")) {
        fs::write(fragment, [0xff; 100]).unwrap();
    }
    project.check().assert_unchecked("unreadable-artifact", "test.klib", ".knm", &[SHIFT, OTHER]);
}

#[test]
fn newer_metadata_is_read_with_one_warning() {
    let project = project_with_klib();
    project.write("test.klib/default/manifest", "unique_name=test\nmetadata_version=3.0.0\n");
    let outcome = project.check();
    outcome.assert_complete(&[SHIFT, OTHER]);
    let [advisory] = &outcome.advisories[..] else { panic!("{outcome:#?}") };
    assert!(outcome.status == 0 && advisory["code"] == "newer-metadata" && advisory["library"] == "test.klib");
}

#[test]
fn every_run_prints_the_same_bytes() {
    let project = project_with_klib();
    // Inference that crosses files, with a cycle in it, is where the order of work could show.
    for number in 0..24 {
        let (next, value) = ((number + 1) % 24, if number % 2 == 0 { "\"\"" } else { "1" });
        let text = format!(
            "fun ring{number}() = ring{next}()\nfun mixed{number}() = listOf({value}, 1.0)\n\
             fun use{number}() = lib.describe(mixed{next}().first()).also {{ println({value}); ring{next}().size }}\n"
        );
        project.write(&format!("app/commonMain/Part{number}.kt"), text);
    }
    project.write("other/commonMain/Broken.kt", "fun broken(");
    let run = |format: &str, threads: usize| {
        let mut command = project.command();
        command.args(["--all", "--show-unknown", "--format", format]).env("RAYON_NUM_THREADS", threads.to_string());
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    };
    for (format, runs) in [("json", 20), ("terminal", 2), ("html", 2), ("sarif", 2)] {
        let alone = run(format, 1);
        assert!(["overload-shift", "inference-change", "syntax-error"].iter().all(|code| alone.contains(code)));
        (0..runs).for_each(|number| assert_eq!(run(format, 2 + number % 7), alone));
    }
}
