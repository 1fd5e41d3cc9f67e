//! Which files count as sources, and what is said of those that cannot be reached.

use std::os::unix::fs::symlink;
#[cfg(target_os = "linux")]
use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    os::unix::fs::{MetadataExt, PermissionsExt},
};

use super::*;

const ROOT: &str = "app/commonMain";

#[test]
fn a_dangling_link_is_unchecked() {
    for (link, unchecked) in [(ROOT, ROOT), ("app", ROOT), ("app/commonMain/shared", "app/commonMain/shared")] {
        let project = Project::without_error();
        fs::remove_file(project.path(APP)).unwrap();
        fs::remove_dir_all(project.path(link)).ok();
        symlink("moved", project.path(link)).unwrap();
        project.check().assert_unchecked("unreadable-file", unchecked, "a link leads to moved", &[OTHER]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_root_behind_a_locked_folder_is_unchecked() {
    let project = Project::without_error();
    let set_mode = |mode| fs::set_permissions(project.path("app"), fs::Permissions::from_mode(mode)).unwrap();
    let mut command = project.command();
    if project.path(MODEL).metadata().unwrap().uid() == 0 {
        // Root may enter any folder, unless it gives up that right.
        let program = command.get_program().to_owned();
        command = Command::new("setpriv");
        command.current_dir(&project.0).arg("--bounding-set=-dac_override,-dac_read_search").arg(program);
    }
    set_mode(0o000);
    let outcome = Outcome::of(&mut command);
    set_mode(0o755);
    outcome.assert_unchecked("unreadable-file", ROOT, "Permission denied", &[OTHER]);
}

#[test]
fn a_root_that_does_not_exist_is_named() {
    let project = Project::new();
    assert_eq!(project.check().advisories, Vec::<Value>::new());
    project.add_to_app(0, "roots", "app/comonMain".into());
    let outcome = project.check();
    outcome.assert_complete(&[SHIFT, LOST, OTHER]);
    let [advisory] = &outcome.advisories[..] else { panic!("{outcome:#?}") };
    assert!(advisory["code"] == "missing-root" && advisory["message"].as_str().unwrap().contains("app/comonMain"));
}

#[test]
fn excluded_files_and_folders_are_not_read() {
    let project = Project::new();
    project.write("app/commonMain/Old.kt", "fun old() = lib.Printer()");
    project.write("app/commonMain/drafts/Draft.kt", "fun draft(");
    let mut model: Value = serde_json::from_str(&project.read(MODEL)).unwrap();
    model["modules"][1]["sourceSets"][0]["excluded"] = json!(["app/commonMain/Old.kt", "app/commonMain/drafts"]);
    project.write(MODEL, model.to_string());
    project.check().assert_complete(&[SHIFT, LOST, OTHER]);
}

/// Other systems refuse such names.
#[test]
#[cfg(target_os = "linux")]
fn names_that_differ_only_in_bytes_of_another_encoding() {
    let project = Project::new();
    for (name, function) in [(b"B\xe4r.kt", "a"), (b"B\xf6r.kt", "o")] {
        let text = format!("fun {function}() = lib.describe(\"\")");
        fs::write(project.path(ROOT).join(OsStr::from_bytes(name)), text).unwrap();
    }
    // The outcome has the paths as JSON writes them.
    let [first, second] = ["E4", "F6"].map(|byte| format!(r"app/commonMain/B\\x{byte}r.kt:1:15 overload-shift jvm"));
    project.check().assert_complete(&[SHIFT, LOST, &first, &second, OTHER]);
}
