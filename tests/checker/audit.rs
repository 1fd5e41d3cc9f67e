//! `kmp-sepcheck library`. It has to name what the compiler's verdicts on the users in these cases show.

use std::path::Path;

use serde_json::Value;

use super::casefile::sepcheck;
use super::{project, recorded_case, support};

/// The status, and each hazard in one line.
fn audit(folder: &Path, args: &[&str]) -> (i32, Vec<String>) {
    let output = sepcheck(folder)
        .env("PATH", support::path_with_maven())
        .args(["library", "--format", "json"])
        .args(args)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let line = |hazard: &Value| ["severity", "code", "subject"].map(|field| hazard[field].as_str().unwrap()).join(" ");
    (output.status.code().unwrap(), report["libraries"][0]["hazards"].as_array().unwrap().iter().map(line).collect())
}

#[test]
fn each_kind_of_hazard_is_listed_without_a_user() {
    let cases: [(&str, i32, &[&str]); 5] = [
        (
            "links/twin-wins-only-from-an-earlier-class",
            1,
            &["warning twin units: parseLength(String)", "warning twin units: parseVolume(String)"],
        ),
        (
            "overloads/hidden-and-invisible-overloads-never-won",
            1,
            &["warning hiding-overload tracking: trackSearch(String)"],
        ),
        (
            "overloads/platform-overload-needing-defaults-loses",
            1,
            &["warning hiding-overload mail: quote(String, String)"],
        ),
        (
            "unresolved/extra-member-of-actual",
            0,
            &["note not-common net: Socket.flush()", "note not-common net: Socket.timeoutMillis"],
        ),
        ("seed/platform-class-of-a-dependency", 0, &["note not-common lib.Printer"]),
    ];
    for (case, status, hazards) in cases {
        let found = audit(project(&recorded_case(case)).path(), &["--module", "lib"]);
        assert_eq!((found.0, found.1.iter().map(String::as_str).collect()), (status, hazards.to_vec()), "{case}");
    }
    let (status, hazards) = audit(project(&recorded_case("pairing/member-twins")).path(), &["--module", "lib"]);
    assert!(
        status == 1 && !hazards.is_empty() && hazards.iter().all(|it| it.starts_with("error unpaired ")),
        "{hazards:?}"
    );
}

#[test]
fn a_published_library_is_read_by_its_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    let (_, hazards) =
        audit(folder.path(), &["org.jetbrains.kotlinx:kotlinx-coroutines-core:1.11.0", "--target", "jvm"]);
    for hazard in
        ["note twin kotlinx.coroutines: runBlocking(", "note hiding-overload kotlinx.coroutines: Dispatchers.IO"]
    {
        assert!(hazards.iter().any(|it| it.starts_with(hazard)), "{hazards:#?}");
    }
}
