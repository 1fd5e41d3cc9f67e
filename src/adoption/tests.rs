use super::*;
use crate::diagnostic::UncheckedCode;
use crate::finding::*;
use crate::report::tests::{finding, given, module, unchecked};

fn shift(targets: &[&str]) -> Finding {
    let targets = targets.iter().map(|target| target.to_string()).collect();
    Finding { targets, ..finding("show", Code::OverloadShift, Severity::Warning) }
}

/// `:app` uses `:lib`, and not `:other`.
fn report(findings: &[Finding], unchecked: &[Unchecked]) -> Report {
    let modules = vec![module(":app", &[":lib"]), module(":lib", &[]), module(":other", &[])];
    let summary = Summary { modules, ..Summary::default() };
    Report { findings: findings.into(), unchecked: unchecked.into(), summary, ..Report::default() }
}

fn baseline(findings: &[Finding], unchecked: &[Unchecked]) -> Baseline {
    Baseline::default().updated(&report(findings, unchecked), true)
}

/// The numbers of new findings, of new unchecked entries and of stale entries.
fn outcome(baseline: &Baseline, findings: &[Finding], unchecked: &[Unchecked]) -> [usize; 3] {
    let mut report = report(findings, unchecked);
    baseline.apply(&mut report);
    assert_eq!(report.findings.len() + report.accepted.findings.len(), findings.len());
    [report.findings.len(), report.unchecked.len(), report.advisories.len()]
}

fn gap(code: UncheckedCode, module: &str, target: Option<&str>, path: Option<&str>) -> Unchecked {
    Unchecked { target: target.map(Into::into), path: path.map(Into::into), ..Unchecked::new(code, module, given("")) }
}

#[test]
fn each_part_of_the_key_counts() {
    let known = baseline(&[shift(&["jvm"])], &[]);
    let edits: [fn(&mut Finding); 4] = [
        |finding| finding.code = Code::LinkShift,
        |finding| finding.location.path.push('s'),
        |finding| finding.enclosing.push('2'),
        |finding| finding.cause.symbols.push('2'),
    ];
    for edit in edits {
        let mut other = shift(&["jvm"]);
        edit(&mut other);
        assert_eq!(outcome(&known, &[other], &[]), [1, 0, 1]);
    }
}

#[test]
fn any_increase_is_new_and_any_decrease_is_stale() {
    let (one, both) = (shift(&["jvm"]), shift(&["jvm", "js"]));
    let known = baseline(&[one.clone(), both.clone()], &[]);
    let error = Finding { severity: Severity::Error, ..one.clone() };
    assert_eq!(outcome(&known, &[one.clone(), both.clone()], &[]), [0, 0, 0]);
    assert_eq!(outcome(&known, &[one.clone(), one.clone(), both.clone()], &[]), [3, 0, 0]);
    assert_eq!(outcome(&known, &[both.clone(), both.clone()], &[]), [2, 0, 0]);
    assert_eq!(outcome(&known, &[error, both.clone()], &[]), [2, 0, 0]);
    assert_eq!(outcome(&known, &[both], &[]), [0, 0, 1]);
    assert_eq!(outcome(&known, &[one.clone(), one], &[]), [0, 0, 1]);
}

#[test]
fn a_note_that_becomes_a_warning_is_new() {
    let known = baseline(&[Finding { severity: Severity::Note, ..shift(&["jvm"]) }], &[]);
    assert_eq!(outcome(&known, &[shift(&["jvm"])], &[]), [1, 0, 0]);
}

#[test]
fn only_what_could_be_hidden_survives_an_update() {
    let known = baseline(&[shift(&["jvm"])], &[]);
    for (entry, hides) in [
        (gap(UncheckedCode::MissingArtifact, ":app", Some("jvm"), None), true),
        (gap(UncheckedCode::MissingArtifact, ":app", Some("js"), None), false),
        (gap(UncheckedCode::SyntaxError, ":lib", None, Some("lib/Lib.kt")), true),
        (gap(UncheckedCode::SyntaxError, ":other", None, Some("other/Other.kt")), false),
        (gap(UncheckedCode::UnknownReference, ":app", Some("jvm"), Some("app/App.kt")), true),
        (gap(UncheckedCode::UnknownReference, ":app", Some("jvm"), Some("app/Other.kt")), false),
        (gap(UncheckedCode::LowCoverage, ":app", Some("jvm"), None), true),
        (gap(UncheckedCode::LowCoverage, ":lib", Some("jvm"), None), false),
    ] {
        let entries = [entry];
        let expected = if hides { &known } else { &Baseline::default() };
        assert_eq!(&known.updated(&report(&[], &entries), false), expected, "{entries:?}");
        assert_eq!(outcome(&known, &[], &entries), [0, 1, usize::from(!hides)], "{entries:?}");
    }
}

#[test]
fn an_update_keeps_the_unchecked_target_of_an_entry() {
    let known = baseline(&[shift(&["jvm", "ios"]), shift(&["jvm"])], &[]);
    let partial = report(&[shift(&["jvm"])], &[gap(UncheckedCode::MissingArtifact, ":app", Some("ios"), None)]);
    assert_eq!(known.updated(&partial, false), baseline(&[shift(&["jvm", "ios"])], &[]));
}

#[test]
fn an_unchecked_entry_is_accepted_for_its_own_subject() {
    let artifact = |path: &str| {
        let path = std::env::temp_dir().join(path);
        gap(UncheckedCode::MissingArtifact, ":app", Some("jvm"), path.to_str())
    };
    let reason = |code, reason: &str| Unchecked::new(code, ":app", given(reason));
    let coverage = |unresolved, set: &str| {
        Unchecked::new(
            UncheckedCode::LowCoverage,
            ":app",
            Hindrance::LowCoverage { set: set.into(), unresolved, references: 9 },
        )
    };
    for (known, same, other) in [
        (unchecked(1), unchecked(9), Unchecked { path: Some("app/Other.kt".into()), ..unchecked(1) }),
        (artifact("ann/a.jar"), artifact("bob/a.jar"), artifact("ann/b.jar")),
        (
            reason(UncheckedCode::MissingArtifact, "a:1"),
            reason(UncheckedCode::MissingArtifact, "a:1"),
            reason(UncheckedCode::MissingArtifact, "b:1"),
        ),
        (coverage(3, "a"), coverage(4, "a"), coverage(3, "b")),
    ] {
        let baseline = baseline(&[], std::slice::from_ref(&known));
        assert_eq!(outcome(&baseline, &[], std::slice::from_ref(&same)), [0, 0, 0], "{known:?}");
        assert_eq!(outcome(&baseline, &[], &[known.clone(), same]), [0, 2, 0], "{known:?}");
        assert_eq!(outcome(&baseline, &[], std::slice::from_ref(&other)), [0, 1, 1], "{known:?}");
        assert_eq!(baseline.updated(&report(&[], &[known, other]), false), baseline);
    }
}

#[test]
fn a_repeated_entry_is_refused() {
    let mut json = serde_json::to_value(baseline(&[shift(&["jvm"])], &[])).unwrap();
    json["findings"] = vec![json["findings"][0].clone(); 2].into();
    assert!(Baseline::parse(&json.to_string()).unwrap_err().contains("two entries for overload-shift in `main`"));
}

fn configured(config: &str, findings: &[Finding], unchecked: &[Unchecked]) -> Report {
    let mut report = report(findings, unchecked);
    Config::parse(config).unwrap().apply(&mut report);
    report
}

#[test]
fn raising_a_code_spares_its_harmless_sites() {
    let note = |code| Finding { code, severity: Severity::Note, ..shift(&["jvm"]) };
    let findings =
        [shift(&["jvm"]), note(Code::OverloadShift), note(Code::LocalInferenceChange), note(Code::FixedError)];
    let config = "severity = { overload-shift = 'error', local-inference-change = 'warning', fixed-error = 'off' }";
    let report = configured(config, &findings, &[]);
    let severities: Vec<_> = report.findings.iter().map(|finding| finding.severity).collect();
    assert_eq!((severities, report.excluded), (vec![Severity::Error, Severity::Note, Severity::Warning], 1));
}

#[test]
fn excludes_match_files_and_folders_from_the_root() {
    for (pattern, matches) in [
        ("app", true),
        ("./app/", true),
        ("app/**", true),
        ("**/App.kt", true),
        ("*/A*.kt", true),
        ("*.kt", false),
        ("App.kt", false),
        ("ap", false),
    ] {
        let report = configured(&format!("exclude = ['{pattern}']"), &[shift(&["jvm"])], &[]);
        assert_eq!(report.findings.is_empty(), matches, "{pattern}");
    }
}

#[test]
fn an_excluded_file_that_does_not_parse_stays_unchecked() {
    let entries = [unchecked(1), gap(UncheckedCode::UnknownReference, ":app", None, Some("app/App.kt"))];
    assert_eq!(configured("exclude = ['app']", &[], &entries).unchecked, entries[..1]);
}

#[test]
fn an_acceptance_needs_all_its_fields_to_match() {
    let entries = [
        gap(UncheckedCode::MissingArtifact, ":app", Some("iosArm64"), None),
        gap(UncheckedCode::MissingArtifact, ":app", Some("linuxX64"), None),
        gap(UncheckedCode::MissingArtifact, ":lib", Some("iosArm64"), None),
        gap(UncheckedCode::MissingArtifact, ":app", None, None),
        gap(UncheckedCode::LowCoverage, ":app", Some("iosArm64"), None),
    ];
    let config = "[[accept-unchecked]]\ncode = 'missing-artifact'\nmodule = ':app'\ntarget = 'ios*'";
    let report = configured(config, &[], &entries);
    assert_eq!((&report.accepted.unchecked[..], &report.unchecked[..]), entries.split_at(1));
}

#[test]
fn the_manuals_examples_are_valid() {
    let page = include_str!("../../docs/adoption.md");
    let example = |language| page.split_once(&format!("```{language}")).unwrap().1.split_once("```").unwrap().0;
    assert_eq!(Baseline::parse(example("json")).unwrap().counts(), (2, 1));
    let ios = gap(UncheckedCode::MissingArtifact, ":app", Some("iosArm64"), None);
    assert_eq!(configured(example("toml"), &[], &[ios]).accepted.unchecked.len(), 1);
}
