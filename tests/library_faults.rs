//! A damaged library gives an error that names the cause: never a panic, and never an empty library.

mod support;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use kmp_sepcheck::class_id;
use kmp_sepcheck::library::{Library, inspect};
use tempfile::TempDir;

fn unpack(archive: &Path) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    zip::ZipArchive::new(File::open(archive).unwrap()).unwrap().extract(&folder).unwrap();
    folder
}

fn largest(folder: &Path, extension: &str) -> PathBuf {
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|found| found == extension));
    files.max_by_key(|path| path.metadata().unwrap().len()).unwrap()
}

fn halve(path: &Path) {
    let content = fs::read(path).unwrap();
    fs::write(path, &content[..content.len() / 2]).unwrap();
}

#[track_caller]
fn assert_error(path: &Path, cause: &str) {
    let message = inspect(path, &mut io::sink()).unwrap_err().to_string();
    assert!(message.contains(&path.display().to_string()) && message.contains(cause), "{message}");
}

#[test]
fn a_missing_empty_or_truncated_archive_cannot_be_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("library");
    assert_error(&path, "os error 2");
    fs::write(&path, "").unwrap();
    assert_error(&path, "truncated or not a zip archive");
    for archive in [support::kotlin_test_js(), support::kotlin_test_jvm()] {
        fs::copy(archive, &path).unwrap();
        halve(&path);
        assert_error(&path, "truncated or not a zip archive");
    }
}

#[test]
fn a_damaged_entry_fails_its_checksum() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("library.jar");
    let entry = "kotlin/test/Asserter.class";
    let mut archive = zip::ZipArchive::new(File::open(support::kotlin_test_jvm()).unwrap()).unwrap();
    let start = archive.by_name(entry).unwrap().data_start().unwrap() as usize;
    let mut content = fs::read(support::kotlin_test_jvm()).unwrap();
    content[start + 300] ^= 1;
    fs::write(&path, content).unwrap();
    assert_error(&path, entry);
}

#[test]
fn a_fragment_that_cannot_be_decoded_is_a_problem_once_it_is_needed() {
    let klib = unpack(&support::kotlin_test_js());
    let fragment = largest(klib.path(), "knm");
    halve(&fragment);
    let library = Library::open(klib.path(), 0).unwrap();
    assert!(library.problems().is_empty());
    library.callables("kotlin.test".into(), "assertEquals".into());
    assert!(library.problems()[0].contains(fragment.file_name().unwrap().to_str().unwrap()));
}

#[test]
fn a_truncated_class_or_module_file_is_named() {
    let jar = unpack(&support::kotlin_test_jvm());
    let class = jar.path().join("kotlin/test/Asserter.class");
    halve(&class);
    assert_error(&class, "end of");
    let library = Library::open(jar.path(), 0).unwrap();
    assert_eq!(library.classifier(class_id!("kotlin.test/Asserter")), None);
    assert!(library.problems()[0].starts_with("kotlin/test/Asserter.class: "));
    halve(&largest(jar.path(), "kotlin_module"));
    assert_error(jar.path(), ".kotlin_module: ");
}

#[test]
fn a_klib_needs_its_manifest_and_its_metadata() {
    let klib = unpack(&support::kotlin_test_js());
    fs::remove_file(klib.path().join("default/manifest")).unwrap();
    assert_error(klib.path(), "default/manifest");
    let klib = unpack(&support::kotlin_test_js());
    fs::remove_dir_all(klib.path().join("default/linkdata")).unwrap();
    assert_error(klib.path(), "has no default/linkdata");
}

#[test]
fn newer_metadata_is_read_and_noted() {
    let klib = unpack(&support::kotlin_test_js());
    fs::write(klib.path().join("default/manifest"), "unique_name=a\r\nmetadata_version=2.7.0\r\n").unwrap();
    let library = Library::open(klib.path(), 0).unwrap();
    assert_eq!(library.newer_metadata().as_deref(), Some("2.7"));
    assert!(library.classifier(class_id!("kotlin.test/Asserter")).is_some());
}

#[test]
fn a_folder_without_a_whole_jdk_is_refused() {
    let home = tempfile::tempdir().unwrap();
    assert!(Library::open_jdk(home.path(), None, 0).err().unwrap().to_string().contains("not a JDK"));
    fs::create_dir(home.path().join("lib")).unwrap();
    fs::copy(support::jdk21().join("release"), home.path().join("release")).unwrap();
    let mut start = File::open(support::jdk21().join("lib/modules")).unwrap().take(4 << 20);
    io::copy(&mut start, &mut File::create(home.path().join("lib/modules")).unwrap()).unwrap();
    assert_error(home.path(), "lib/modules: it is truncated");
}

/// Each type of the table is a pair of the next, so the first has 2^60 parts.
#[test]
fn a_type_table_that_doubles_at_every_level_is_refused() {
    let field = |number: u32, content: &[u8]| {
        let mut bytes = Vec::new();
        prost::encoding::bytes::encode(number, &content.to_vec(), &mut bytes);
        bytes
    };
    // The numbers are those of `proto/metadata.proto`, and a one-byte field starts with its number times 8.
    let pair_of = |next: u8| field(1, &[field(2, &[3 * 8, next]).repeat(2), vec![6 * 8, 0]].concat());
    let types = (1..=60).flat_map(pair_of).chain(field(1, &[6 * 8, 0])).collect::<Vec<_>>();
    let package = [field(3, &[2 * 8, 0, 7 * 8, 0]), field(30, &types)].concat();
    let fragment = [field(1, &field(1, b"Pair")), field(2, &field(1, &[2 * 8, 0])), field(3, &package)].concat();
    let klib = unpack(&support::kotlin_test_js());
    fs::write(largest(klib.path(), "knm"), fragment).unwrap();
    assert_error(klib.path(), "a type has more than 2000 parts");
}
