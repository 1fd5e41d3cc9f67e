//! Changes the inputs of a real build at random. The report must follow each change.

use std::collections::BTreeMap;
use std::process::Command;
use std::{env, fs};

use itertools::Itertools;

use crate::gradle_builds::{Build, Run, finish, items, sepcheck, text};
use crate::kept::{Watch, commit, git};

/// The kinds of input that Gradle's configuration cache sees.
const KINDS: [&str; 11] = [
    "catalog",
    "outside",
    "hidden",
    "text",
    "value",
    "variable",
    "property",
    "printed",
    "published",
    "template",
    "excluded",
];

const CACHED: &str = "--gradle-arg=--configuration-cache";

/// Like KSP, it writes code for each source file, here with a finding.
const PROCESSOR: &str = r#"
def process = tasks.register('process') {
    def (sources, folder) = [fileTree('src'), layout.buildDirectory.dir('processed').get()]
    inputs.files sources
    // Only a task asks for this value. The other command is the task's own work.
    inputs.property 'late', providers.exec { commandLine 'echo' }.standardOutput.asText
    outputs.dir folder
    doLast {
        'true'.execute().waitFor()
        sources*.name*.minus('.kt').each { folder.file("${it}.generated.kt").asFile.text = "fun of$it(): Any = java.io.File(\"\")" }
    }
}
kotlin.sourceSets.commonMain.kotlin.srcDir process
"#;

/// It also counts its runs in a file that it reads.
const ASKS_GIT: &str = r#"
marks << 'git describe --tags --always'.execute(null, rootDir).text.trim()
file('count.properties').with { it.text = it.text + '#' }
"#;

struct Inputs {
    build: Build,
    /// What each kind was last set to.
    marks: BTreeMap<&'static str, String>,
}

impl Inputs {
    fn new(name: &str) -> Self {
        let mut inputs = Self { build: Build::unpack(&["inputs"], name), marks: BTreeMap::new() };
        KINDS.into_iter().chain(["lines"]).for_each(|kind| inputs.set(kind, 0));
        inputs
    }

    fn write(&self, path: &str, text: &str) {
        fs::remove_file(self.build.root.join(path)).ok();
        self.build.append(path, text);
    }

    fn set(&mut self, kind: &'static str, number: u16) {
        let mark = format!("{kind}{number:05}");
        let source = format!("fun {mark}(): Any = java.io.File(\"\")");
        match kind {
            "catalog" => self.write("../beside/libs.versions.toml", &format!("[versions]\nmark = \"{mark}\"")),
            "outside" => self.write("../beside/outside.gradle", &format!("ext.outside = '{mark}'")),
            "hidden" => self.write(".ci/hidden.gradle", &format!("ext.hidden = '{mark}'")),
            "text" => self.write("mark.txt", &mark),
            "lines" => self.write("lines.txt", &mark),
            "printed" => self.write("../printed.txt", &mark),
            "template" => self.write("app/templates/Generated.kt", &source),
            "excluded" => {
                ["Old", "Draft"]
                    .iter()
                    .for_each(|it| self.write(&format!("app/src/commonMain/kotlin/{it}{number}.kt"), &source));
            }
            // The same version gets another dependency. The report names that one's jar, which is no archive.
            "published" => {
                let id =
                    |name: &str| format!("<groupId>local</groupId><artifactId>{name}</artifactId><version>1</version>");
                let dependency = format!(
                    "<packaging>pom</packaging><dependencies><dependency>{}</dependency></dependencies>",
                    id(&mark)
                );
                for (name, rest) in [("main", dependency), (&mark, String::new())] {
                    let pom = format!("<project><modelVersion>4.0.0</modelVersion>{}{rest}</project>", id(name));
                    self.write(&format!("../repository/local/{name}/1/{name}-1.pom"), &pom);
                }
                self.write(&format!("../repository/local/{mark}/1/{mark}-1.jar"), "damaged");
            }
            _ => {}
        }
        self.marks.insert(kind, mark);
    }

    fn command(&self, args: &[&str]) -> Command {
        let variables =
            [("MARK", "value"), (&self.marks["variable"], "variable"), ("ORG_GRADLE_PROJECT_mark", "property")];
        let mut command = sepcheck(&self.build.root);
        command.envs(variables.map(|(name, kind)| (name, &self.marks[kind]))).args(args);
        command
    }

    fn run(&self, args: &[&str]) -> Run {
        finish(&mut self.command(args))
    }

    #[track_caller]
    fn assert_current(&self, args: &[&str]) -> Run {
        let run = self.run(&[&["--format", "json"], args].concat());
        assert!(run.stdout.contains("\"written\"") && !run.stdout.contains("excluded0"), "{run:#?}");
        for (kind, mark) in &self.marks {
            assert_eq!(run.stdout.contains(mark), *kind != "excluded", "{mark} in {}", run.stdout);
        }
        run
    }

    /// How often Gradle has run the build's scripts.
    fn configurations(&self) -> usize {
        fs::read_to_string(self.build.root.with_file_name("configurations")).unwrap().lines().count()
    }
}

#[test]
fn the_default_run_and_a_cached_one_follow_each_random_change() {
    let setting = |name, default| env::var(name).map_or(default, |value| value.parse().unwrap());
    let (seed, changes) = (setting("KMP_SEPCHECK_TEST_SEED", 1), setting("KMP_SEPCHECK_TEST_CHANGES", KINDS.len()));
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let mut inputs = Inputs::new("inputs");
    let first = inputs.assert_current(&[CACHED]);
    assert_eq!((inputs.assert_current(&[CACHED]), inputs.configurations()), (first, 1));

    let mut kinds = KINDS;
    for change in 0..changes {
        if change % kinds.len() == 0 {
            random.shuffle(&mut kinds);
        }
        inputs.set(kinds[change % kinds.len()], random.u16(1..));
        let (run, before) = (inputs.assert_current(&[CACHED]), inputs.configurations());
        assert_eq!((inputs.assert_current(&[]), inputs.configurations()), (run, before + 1));
    }
    assert_eq!(inputs.assert_current(&[]), inputs.assert_current(&[CACHED, "--refresh"]));
}

/// Gradle does not see Groovy's `readLines`, which is why the export turns this build's configuration cache off.
#[test]
fn even_an_input_that_gradle_does_not_see_counts() {
    let mut inputs = Inputs::new("inputs");
    inputs.assert_current(&[]);
    inputs.set("lines", 1);
    inputs.assert_current(&[]);

    inputs.write("../model.json", &inputs.run(&["model"]).stdout);
    inputs.assert_current(&["--model", "../model.json"]);
    let stale = |inputs: &Inputs| {
        let report = inputs.run(&["--format", "json", "--model", "../model.json"]).json();
        let stale = items(&report, "unchecked").iter().filter(|entry| entry["code"] == "stale-model");
        stale.map(|entry| text(entry, "reason")).join("\n")
    };
    assert!(!stale(&inputs).contains("differs"), "{}", stale(&inputs));
    for (kind, change) in [
        ("value", "$MARK has changed"),
        ("variable", "$variable00000 is gone"),
        ("property", "$ORG_GRADLE_PROJECT_mark has changed"),
        ("outside", "../beside/outside.gradle has changed"),
        ("lines", "lines.txt has changed"),
        ("template", "Generated.kt has changed"),
        ("hidden", "hidden.gradle has changed"),
        ("text", "mark.txt has changed"),
        ("excluded", "Draft2.kt is new"),
    ] {
        inputs.set(kind, 2);
        assert!(stale(&inputs).contains(change), "{kind}: {}", stale(&inputs));
        inputs.set(kind, u16::from(kind == "lines"));
    }

    inputs.build.append("app/build.gradle", "throw new GradleException('the shop is closed')\n");
    let (before, run) = (inputs.configurations(), inputs.run(&[]));
    crate::assert_cannot_run(&run, &["app/build.gradle", "the shop is closed"]);
    assert_eq!(inputs.configurations(), before + 1);
}

#[test]
fn an_entry_is_not_kept_against_gradles_warning() {
    let mut inputs = Inputs::new("inputs-with-problems");
    inputs.build.append("gradle.properties", "org.gradle.configuration-cache.problems=warn\n");
    inputs.build.append("build.gradle", "marks[4] = ['cat', file('lines.txt').path].execute().text\n");
    inputs.assert_current(&[CACHED, "--refresh"]);
    inputs.set("lines", 1);
    inputs.assert_current(&[CACHED]);
}

#[test]
fn a_kept_model_follows_files_outside_the_build_and_generators_that_read_code() {
    let mut inputs = Inputs::new("inputs");
    inputs.build.append("user/build.gradle", PROCESSOR);
    inputs.build.append("build.gradle", ASKS_GIT);
    inputs.write("count.properties", "");
    commit(&inputs.build.root);
    inputs.write("../model.json", &inputs.run(&["model"]).stdout);
    let watch = Watch::start(inputs.command(&[]));
    watch.wait_for("Checked:");
    for kind in ["catalog", "published"] {
        inputs.set(kind, 1);
        watch.wait_for(&inputs.marks[kind]);
    }
    inputs.write("user/src/commonMain/kotlin/Added.kt", "");
    watch.wait_for("what `:user:process` generates may be out of date");
    watch.wait_for("Added.generated.kt");
    // Each export rewrites this file, which must not cause the next.
    let before = inputs.configurations();
    git(&inputs.build.root, &["tag", "tagged"]);
    let shown = watch.wait_for("+tagged");
    assert!(inputs.configurations() == before + 1 && !shown.contains("count.properties"), "{shown}");
    drop(watch);

    let saved = inputs.run(&["--format", "concise", "--model", "../model.json"]).stdout;
    for expected in ["what `:user:process` generates may be out of date", "../beside/libs.versions.toml has changed"] {
        assert!(saved.contains(expected), "{saved}");
    }
    let commands = saved.split("the build runs `").skip(1).filter_map(|rest| rest.split('`').next());
    assert_eq!(commands.collect_vec(), ["cat", "echo"]);
}
