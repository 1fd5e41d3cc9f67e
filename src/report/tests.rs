use super::*;
use crate::finding::*;

const APP: &str = "fun main() {\n    /* \u{1f600} */ show(\"\")\n    val log = Logger()\n}\n";
const LIB: &str = "fun show(text: String) {}\n";

fn location(path: &str, text: &str, name: &str) -> Location {
    let start = text.find(name).unwrap();
    let (line, column) = crate::syntax::LineIndex::new(text).position(text, start as u32);
    Location { path: path.into(), line, column, range: start..start + name.len() }
}

fn finding(name: &str, code: Code, severity: Severity, message: &str) -> Finding {
    Finding {
        location: location("app/App.kt", APP, name),
        code,
        severity,
        module: ":app".into(),
        targets: vec!["jvm".into()],
        message: message.into(),
        diagnostic: None,
        today: None,
        separate: None,
        enclosing: "main".into(),
        is_test: false,
        cause: Cause::default(),
        is_fixable: false,
    }
}

fn unchecked(line: u32) -> Unchecked {
    let (code, module, reason) = ("syntax-error".into(), ":app".into(), "Expecting ')'".into());
    Unchecked { code, module, target: None, path: Some("app/Broken.kt".into()), line: Some(line), reason }
}

fn sample() -> Report {
    let resolution = |text: &str, provider: &str, location| {
        Some(Resolution { text: text.into(), provider: Some(provider.into()), location })
    };
    let app = ModuleSummary {
        name: ":app".into(),
        not_affected: None,
        targets: vec!["jvm".into(), "js".into()],
        files: 2,
        lines: 40,
        references: 10_000,
        resolved: 9_999,
        ..Default::default()
    };
    let server =
        ModuleSummary { name: ":server".into(), not_affected: Some("one target".into()), ..Default::default() };
    Report {
        findings: vec![
            Finding {
                today: resolution("fun show(text: String)", ":lib jvmMain", Some(location("lib/Lib.kt", LIB, "show"))),
                separate: resolution("fun show(value: Any)", "ui.klib", None),
                ..finding("show", Code::OverloadShift, Severity::Warning, "`show` calls another overload")
            },
            finding("log", Code::LocalInferenceChange, Severity::Note, "the type of `log` changes"),
            Finding {
                diagnostic: Some("UNRESOLVED_REFERENCE"),
                today: resolution("class Logger", "log.jar", None),
                ..finding("Logger", Code::UnresolvedReference, Severity::Error, "`Logger` no longer resolves")
            },
        ],
        unchecked: vec![unchecked(1)],
        advisories: vec![Advisory {
            code: "no-metadata-klib",
            module: ":app".into(),
            library: Some("log.jar".into()),
            message: "shared code will not see it".into(),
        }],
        unknowns: vec![UnknownReference {
            location: location("app/App.kt", APP, "main"),
            targets: vec!["js".into()],
            name: "main".into(),
            reason: "no candidate".into(),
        }],
        summary: Summary {
            model_origin: "kmp-project.json".into(),
            kotlin_version: Some("2.5.0".into()),
            modules: vec![app, server],
        },
        sources: [("app/App.kt".into(), APP.into()), ("lib/Lib.kt".into(), LIB.into())].into(),
    }
}

const EVERYTHING: Options = Options { all: true, show_unknown: true, color: false };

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
fn long_runs_of_unchecked_entries_fold() {
    let report = Report { unchecked: (1..=20).map(unchecked).collect(), ..sample() };
    let folded = render(&report, Format::Terminal, Options::default()).unwrap();
    assert_eq!(folded.matches("unchecked[").count(), 5);
    assert!(folded.contains("15 more of syntax-error") && folded.contains("20 items unchecked"), "{folded}");
    assert_eq!(render(&report, Format::Terminal, EVERYTHING).unwrap().matches("unchecked[").count(), 20);
}

#[test]
fn an_empty_report_says_that_nothing_was_checked() {
    assert!(render(&Report::default(), Format::Terminal, EVERYTHING).unwrap().contains("No shared code was checked"));
}

#[test]
fn control_characters_never_reach_the_output() {
    let mut report = sample();
    let text = "\u{1b}[2J\u{9b}\u{202e}\r";
    report.sources.insert("app/App.kt".into(), APP.replace("\u{1f600}", "\u{1b}\u{202e}").into());
    report.findings[0].message = text.into();
    report.findings[0].module = text.into();
    report.findings[0].today.as_mut().unwrap().text = text.into();
    report.unchecked[0].path = Some(text.into());
    report.summary.model_origin = text.into();
    for format in [Format::Terminal, Format::Concise, Format::Json] {
        let output = render(&report, format, EVERYTHING).unwrap();
        assert!(!output.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']), "{output:?}");
    }
    let json: serde_json::Value = serde_json::from_str(&render(&report, Format::Json, EVERYTHING).unwrap()).unwrap();
    assert_eq!(json["findings"][0]["message"], text);
}
