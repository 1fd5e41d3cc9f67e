use itertools::Itertools;

use super::*;
use crate::diagnostic::{AdvisoryCode, OfUse, OnChange, OnUse, UncheckedCode};
use crate::finding::*;

const APP: &str = "fun main() {\n    /* \u{1f600} */ show(\"\")\n    val log = Logger()\n}\n";
const LIB: &str = "fun show(text: String) {}\n";

fn location(path: &str, text: &str, name: &str) -> Location {
    let start = text.find(name).unwrap();
    let (line, column) = crate::syntax::LineIndex::new(text).position(text, start as u32);
    Location { path: path.into(), line, column, range: start..start + name.len() }
}

fn shift_of(name: &str) -> Statement {
    Statement::Change(OnChange::OtherCallee(name.into()))
}

pub fn given(reason: &str) -> Hindrance {
    Hindrance::Given(reason.into())
}

pub fn finding(name: &str, code: Code, severity: Severity) -> Finding {
    Finding {
        location: location("app/App.kt", APP, name),
        code,
        severity,
        module: ":app".into(),
        targets: vec!["jvm".into()],
        message: match code {
            Code::UnresolvedReference => Statement::Error(OnUse::Undeclared(name.into()).into()),
            Code::LocalInferenceChange => {
                Statement::Change(OnChange::OtherType(name.into(), "File".into(), "Any".into()))
            }
            _ => shift_of(name),
        },
        diagnostic: None,
        today: None,
        separate: None,
        enclosing: "main".into(),
        is_test: false,
        cause: Cause { symbols: name.into(), ..Cause::default() },
        is_fixable: false,
        is_switched: false,
        is_suppressed: false,
    }
}

pub fn unchecked(line: u32) -> Unchecked {
    let (code, module, reason) = (UncheckedCode::SyntaxError, ":app".into(), given("Expecting ')'"));
    Unchecked { code, module, target: None, path: Some("app/Broken.kt".into()), line: Some(line), reason }
}

pub fn module(name: &str, dependencies: &[&str]) -> ModuleSummary {
    let dependencies = dependencies.iter().map(|name| name.to_string()).collect();
    ModuleSummary { name: name.into(), dependencies, ..Default::default() }
}

fn sample() -> Report {
    let resolution = |text: &str, provider: &str, location| {
        Some(Resolution { text: text.into(), provider: Some(provider.into()), location })
    };
    let app = ModuleSummary {
        name: ":app".into(),
        not_affected: None,
        has_flag: false,
        targets: vec!["jvm".into(), "js".into()],
        dependencies: vec![":lib".into()],
        test_tasks: [("jvm".into(), ":app:jvmTest".into()), ("js".into(), ":app:jsTest".into())].into(),
        files: 2,
        lines: 40,
        references: 10_000,
        resolved: 9_999,
    };
    let server = ModuleSummary {
        name: ":server".into(),
        not_affected: Some(Unaffected::Given("one target".into())),
        ..Default::default()
    };
    Report {
        findings: vec![
            Finding {
                today: resolution("fun show(text: String)", ":lib jvmMain", Some(location("lib/Lib.kt", LIB, "show"))),
                separate: resolution("fun show(value: Any)", "ui.klib", None),
                cause: Cause {
                    symbols: "show(String) show(Any)".into(),
                    title: Some(Statement::Change(OnChange::GivesWay("show(String)".into(), "show(Any)".into()))),
                    evidence: vec![Evidence::Grade(Ground::NewCalleeThrows)],
                    is_dangerous: true,
                    actor: Actor::LibraryAuthor("ui".into()),
                    advice: Advice::AskForCallee { library: "ui".into() },
                    repair: Some(Repair::AddExpect { name: "show".into() }),
                    ..Cause::default()
                },
                is_fixable: true,
                ..finding("show", Code::OverloadShift, Severity::Warning)
            },
            finding("log", Code::LocalInferenceChange, Severity::Note),
            Finding {
                diagnostic: Some(OfUse::UnresolvedReference.into()),
                today: resolution("class Logger", "log.jar", None),
                cause: Cause { symbols: "Logger".into(), advice: Advice::UseFromPlatform, ..Cause::default() },
                ..finding("Logger", Code::UnresolvedReference, Severity::Error)
            },
        ],
        unchecked: vec![unchecked(1)],
        advisories: vec![Advisory {
            code: AdvisoryCode::NoMetadataKlib,
            module: ":app".into(),
            library: Some("log.jar".into()),
            message: Remark::Given("shared code will not see it".into()),
        }],
        unknowns: vec![UnknownReference {
            location: location("app/App.kt", APP, "main"),
            targets: vec!["js".into()],
            name: "main".into(),
            reason: Why::NoCallee,
        }],
        summary: Summary {
            model_origin: "kmp-project.json".into(),
            kotlin_version: Some("2.5.0".into()),
            compiler: "2.5.0".into(),
            switches: Vec::new(),
            left_out_targets: Vec::new(),
            modules: vec![app, module(":lib", &[]), server],
            ..Summary::default()
        },
        sources: [("app/App.kt".into(), APP.into()), ("lib/Lib.kt".into(), LIB.into())].into(),
        ..Report::default()
    }
}

const EVERYTHING: Options = Options { all: true, show_unknown: true, color: false, width: None, repository_prefix: "" };

#[test]
fn terminal() {
    insta::assert_snapshot!(render(&sample(), Format::Terminal, Options::default()).unwrap());
}

#[test]
fn concise() {
    insta::assert_snapshot!(render(&sample(), Format::Concise, EVERYTHING).unwrap());
}

#[test]
fn json() {
    insta::assert_snapshot!(render(&sample(), Format::Json, EVERYTHING).unwrap());
}

#[test]
fn github() {
    let options = Options { repository_prefix: "kotlin/", ..Options::default() };
    insta::assert_snapshot!(render(&sample(), Format::Github, options).unwrap());
}

#[test]
fn a_narrow_terminal() {
    let options = Options { width: Some(44), ..Options::default() };
    insta::assert_snapshot!(render(&sample(), Format::Terminal, options).unwrap());
}

fn terminal_text(report: &Report) -> String {
    render(report, Format::Terminal, Options::default()).unwrap()
}

/// A site of the cause `title`, at a line of a file whose text the report lacks.
fn site(title: &str, severity: Severity, line: u32, is_test: bool) -> Finding {
    Finding {
        location: Location { path: "Other.kt".into(), line, column: 1, range: 0..1 },
        is_test,
        cause: Cause { symbols: title.into(), title: Some(shift_of(title)), ..Cause::default() },
        ..finding("show", Code::OverloadShift, severity)
    }
}

#[test]
fn causes_are_ordered_by_urgency() {
    let dangerous = |finding: Finding| Finding { cause: Cause { is_dangerous: true, ..finding.cause }, ..finding };
    let findings = vec![
        site("tested", Severity::Warning, 1, true),
        dangerous(site("tested and dangerous", Severity::Warning, 2, true)),
        site("shipped", Severity::Warning, 3, false),
        dangerous(site("shipped and dangerous", Severity::Warning, 4, true)),
        dangerous(site("shipped and dangerous", Severity::Warning, 5, false)),
        site("error", Severity::Error, 6, true),
    ];
    let text = terminal_text(&Report { findings, ..Report::default() });
    let titles = text.lines().filter_map(|line| line.split_once("[overload-shift]: ")?.1.split('`').nth(1));
    assert_eq!(titles.collect_vec(), ["error", "shipped and dangerous", "shipped", "tested and dangerous", "tested"]);
    assert!(text.find("Other.kt:5:1").unwrap() < text.find("Other.kt:4:1").unwrap(), "{text}");
}

#[test]
fn further_sites_of_a_cause_fold() {
    let findings = (1..=21).map(|line| site("shift", Severity::Warning, line, false)).collect();
    let report = Report { findings, ..Report::default() };
    let text = terminal_text(&report);
    assert!(text.matches("Other.kt:").count() == 5 && text.contains("and 16 more"), "{text}");
    assert!(text.contains("1 cause can change behaviour, at 21 sites"), "{text}");
    assert_eq!(render(&report, Format::Terminal, EVERYTHING).unwrap().matches("Other.kt:").count(), 21);
}

#[test]
fn many_harmless_sites_fit_on_one_screen() {
    let shift = |line| {
        let mut finding = site(&format!("shift {}", line % 9), Severity::Note, line, false);
        finding.cause.evidence = vec![Evidence::Grade(Ground::PrintsTheSame), Evidence::NeedsMetadata];
        finding
    };
    let local =
        |line| Finding { code: Code::LocalInferenceChange, ..site(&format!("{line}"), Severity::Note, line, false) };
    let findings = (0..170).map(shift).chain((0..13).map(local)).collect();
    let text = terminal_text(&Report { findings, summary: sample().summary, ..Report::default() });
    assert!(text.starts_with("Ready") && text.lines().count() <= 26, "{text}");
    assert!(
        text.contains(
            "  - 19 × overload-shift: `shift 0` resolves to another declaration. Both print the same text.\n"
        ),
        "{text}"
    );
    assert!(text.contains("  - 13 × local-inference-change"), "{text}");
}

#[test]
fn modules_follow_their_dependencies_even_in_a_cycle() {
    let modules = vec![
        module(":app", &[":ui", ":core"]),
        module(":ui", &[":core", ":absent"]),
        module(":core", &[":testing"]),
        module(":testing", &[":core"]),
    ];
    let findings = vec![
        Finding { module: ":ui".into(), ..site("shift", Severity::Warning, 1, false) },
        Finding { module: ":testing".into(), ..site("harmless", Severity::Note, 2, false) },
        finding("Logger", Code::UnresolvedReference, Severity::Error),
    ];
    let unchecked = vec![Unchecked::new(UncheckedCode::MissingArtifact, ":core", given(""))];
    let report =
        Report { findings, unchecked, summary: Summary { modules, ..Summary::default() }, ..Report::default() };
    let table = modules::rows(&report)
        .iter()
        .map(|row| format!("{} {}", row.module.name, row.outlook.readiness().name()))
        .join(", ");
    assert_eq!(table, ":testing ready, :core not checked, :ui review, :app blocked");
    assert_eq!(render(&report, Format::Html, EVERYTHING).unwrap().matches("<path").count(), 3);
}

#[test]
fn ready_modules_of_a_large_build_share_a_row() {
    let mut report = sample();
    report.summary.modules.extend((0..30).map(|index| module(&format!(":feature{index}"), &[":app"])));
    let text = terminal_text(&report);
    assert!(text.contains("30 modules  ready    :feature0, :feature1, "), "{text}");
    assert!(render(&report, Format::Terminal, EVERYTHING).unwrap().contains("\n  :feature29  ready"));
}

#[test]
fn a_shift_that_each_target_names_differently_is_one_cause() {
    let mut report = sample();
    let mut on_js = Finding { targets: vec!["js".into()], ..report.findings[0].clone() };
    on_js.cause.symbols = "js.show(String) show(Any)".into();
    report.findings.insert(1, on_js);
    let text = terminal_text(&report);
    assert!(text.contains("1 cause can change behaviour, at 1 site") && text.contains("on jvm, js (1 site)"), "{text}");
    assert_eq!(text.matches(" overload-shift ").count(), 2, "both ids can be accepted: {text}");
}

#[test]
fn the_root_module_has_its_folders_name() {
    let summary = Summary { modules: vec![module(":", &[])], root_name: "shop".into(), ..Summary::default() };
    assert!(terminal_text(&Report { summary, ..Report::default() }).contains("\n  shop (the root)  ready"));
}

#[test]
fn unchecked_targets_share_a_line() {
    let entry = |index| Unchecked {
        target: Some(format!("t{index}")),
        ..Unchecked::new(UncheckedCode::MissingArtifact, ":app", given("why"))
    };
    let text = terminal_text(&Report { unchecked: (0..20).map(entry).collect(), ..Report::default() });
    assert!(text.contains("unchecked[missing-artifact] [:app t0 t1 t2 t3 and 16 more] why\n"), "{text}");
    assert!(text.starts_with("No answer yet"), "{text}");
}

#[test]
fn long_runs_of_unchecked_entries_fold() {
    let report = Report { unchecked: (1..=20).map(unchecked).collect(), ..sample() };
    let folded = render(&report, Format::Terminal, Options::default()).unwrap();
    assert_eq!(folded.matches("unchecked[").count(), 4);
    assert!(folded.contains("16 more of syntax-error") && folded.contains("20 items unchecked"), "{folded}");
    assert_eq!(render(&report, Format::Terminal, EVERYTHING).unwrap().matches("unchecked[").count(), 20);
}

#[test]
fn an_empty_report_says_that_nothing_was_checked() {
    let mut report = Report::default();
    report.summary.modules.push(module(":app", &[]));
    let text = terminal_text(&report);
    assert!(text.starts_with("No answer") && text.contains("No shared code was checked"), "{text}");
    report.summary.modules[0].not_affected = Some(Unaffected::Given("one target".into()));
    assert!(terminal_text(&report).starts_with("Nothing to migrate"));
}

#[test]
fn control_characters_never_reach_the_output() {
    let mut report = sample();
    let text = "\u{1b}[2J\u{9b}\u{202e}\r";
    report.sources.insert("app/App.kt".into(), APP.replace("\u{1f600}", "\u{1b}\u{202e}").into());
    report.findings[0].message = shift_of(text);
    report.findings[0].module = text.into();
    report.findings[0].today.as_mut().unwrap().text = text.into();
    report.unchecked[0].path = Some(text.into());
    report.summary.model_origin = text.into();
    for &format in <Format as clap::ValueEnum>::value_variants() {
        let output = render(&report, format, EVERYTHING).unwrap();
        assert!(!output.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']), "{output:?}");
    }
    let json: serde_json::Value = serde_json::from_str(&render(&report, Format::Json, EVERYTHING).unwrap()).unwrap();
    assert_eq!(json["findings"][0]["message"], shift_of(text).to_string());
}
