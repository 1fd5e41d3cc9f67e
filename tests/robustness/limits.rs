//! Past a limit of `docs/limits.md`, a file is refused by name, and cheaply.

use std::fs::File;
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::*;

const LARGE: &str = "app/commonMain/Large.kt";

/// Runs with a minute of processor time, and 512 MiB beside the quarter that is reserved for the worker's stack.
fn check_capped(project: &Project) -> Outcome {
    Outcome::of(project.limited("ulimit -t 60 -d 699051").env("MIMALLOC_ARENA_RESERVE", "32MiB"))
}

fn assert_refused(file: &str, text: String, reason: &str) {
    let project = Project::without_error();
    project.write(file, text);
    check_capped(&project).assert_unchecked("syntax-error", file, reason, &[SHIFT, OTHER]);
}

fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(2))).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_file_that_is_too_large_is_not_read() {
    let project = Project::without_error();
    File::create(project.path(LARGE)).unwrap().set_len(8 << 30).unwrap();
    let outcome = check_capped(&project);
    let entry = outcome.unchecked.iter().find(|entry| entry["path"] == LARGE).unwrap();
    assert!(entry["code"] == "unreadable-file" && entry["reason"] == "the file is larger than 64 MiB", "{entry}");
    assert!(outcome.status == 3 && outcome.findings.contains(&OTHER.to_owned()), "{outcome:#?}");
}

#[test]
fn brackets_that_nest_too_deeply() {
    for (open, close) in [("(", ")"), ("run {", "}"), ("\"${", "}\""), ("a[", "]")] {
        let text = format!("val a = {}1{}", open.repeat(200_000), close.repeat(200_000));
        assert_refused(LARGE, text, "brackets nest more than 2000 deep");
    }
    let text = format!("class Large {{ {}A{} a; }}", "A<".repeat(200_000), ">".repeat(200_000));
    assert_refused("app/jvmMain/Large.java", text, "brackets nest more than 2000 deep");
}

#[test]
fn code_that_nests_too_deeply_without_brackets() {
    assert_refused(LARGE, format!("val a = 1{}", " + 1".repeat(20_000)), "more than 20000 levels deep");
    for link in [".inc()", "\n    .inc()", " *\n    1", " shl 1"] {
        assert_refused(LARGE, format!("val a = 1{}", link.repeat(200_000)), "chains more than 100000 tokens");
    }
    assert_refused(LARGE, format!("val a = {}1", "if (b)\n".repeat(300_000)), "more than 250000 operators");
}

#[test]
fn nesting_that_would_double_the_time_at_every_level() {
    for (start, open, close, reason) in [
        ("val a: ", "(", ") -> A", "types in parentheses nest more than 16 deep"),
        ("val a: ", "B<(", ") -> A>", "types in parentheses nest more than 16 deep"),
        ("val a = ", "@b.B(", ") A", "annotations nest more than 6 deep"),
        ("", "@B(a b]\n", "", "annotations nest more than 6 deep"),
    ] {
        assert_refused(LARGE, format!("{start}{}A{}", open.repeat(100), close.repeat(100)), reason);
    }
    for start in ["fun f(a: ", "typealias A = ", "val a: B<C, ", "val a = b as ", "val a: () -> ", "fun f", "class A"] {
        assert_refused(LARGE, format!("{start}{}A B{}", "(".repeat(100), ")".repeat(100)), "nest more than 16 deep");
    }
    assert_refused(LARGE, format!("# a b {}) {{", "(".repeat(100)), "this parenthesis is never closed");
}

#[test]
fn arithmetic_in_parentheses_is_no_type() {
    let sum = format!("{}a{}", "(".repeat(100), " + 1)".repeat(100));
    let uses = [
        "fun less(a: Int) = a < SUM",
        "fun both(a: Int) = if (a < SUM && 1 > a) listOf(a < 1, SUM).size else null",
        "fun second(a: Int) = Pair(listOf<Int>(), SUM)",
        "fun typed(a: Int) { val b: Comparable<Int> = SUM }",
        "fun elvis(a: Int, b: Int?) = b ?: SUM",
        "fun default(a: Int, b: Int = SUM) = b",
        "const val a = 1\nopen class Base(b: Int)\nclass Derived : Base(SUM)",
    ];
    let project = Project::new();
    project.write(LARGE, uses.join("\n").replace("SUM", &sum));
    check_capped(&project).assert_complete(&[SHIFT, LOST, OTHER]);
}

#[test]
fn a_small_address_space_is_enough() {
    Outcome::of(&mut Project::new().limited("ulimit -v 2097152")).assert_complete(&[SHIFT, LOST, OTHER]);
}

#[test]
fn labels_are_no_annotations() {
    let project = Project::new();
    project.write(LARGE, format!("fun Int.sum(): Int = {}1{}", "this@sum.plus(".repeat(20), ")".repeat(20)));
    check_capped(&project).assert_complete(&[SHIFT, LOST, OTHER]);
}

#[test]
fn brackets_up_to_the_limit_are_checked() {
    let project = Project::new();
    let argument = format!("{}\"\"{}", "(".repeat(1_998), ")".repeat(1_998));
    project.write(APP, project.read(APP).replace("\"cafe\"", &argument));
    check_capped(&project).assert_complete(&[SHIFT, LOST, OTHER]);
}

/// An archive with `count` entries, each of which unpacks to `mebibytes` of zeros.
fn compressed(suffix: &str, count: usize, mebibytes: usize) -> Vec<u8> {
    let mut source = zip::ZipArchive::new(Cursor::new(zipped(&[("zeros", &vec![0; mebibytes << 20])]))).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for number in 0..count {
        zip.raw_copy_file_rename(source.by_index_raw(0).unwrap(), format!("META-INF/{number}{suffix}")).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_highly_compressed_archive() {
    let half = compressed(".class", 40, 16);
    let aar = zipped(&[("AndroidManifest.xml", b""), ("classes.jar", &half), ("libs/more.jar", &half)]);
    for (archive, reason) in [
        (compressed(".kotlin_module", 1, 65), "0.kotlin_module: it unpacks to more than 64 MiB"),
        (compressed(".class", 640, 16), "it unpacks to more than 1024 MiB"),
        (aar, "it unpacks to more than 1024 MiB"),
    ] {
        let project = Project::without_error();
        project.add_jvm_library("packed.jar", archive);
        check_capped(&project).assert_unchecked("unreadable-artifact", "packed.jar", reason, &[SHIFT, OTHER]);
    }
}

#[test]
fn an_entry_that_is_larger_than_its_index_says() {
    let mut archive = compressed(".kotlin_module", 1, 16);
    let header = archive.windows(4).rposition(|signature| signature == b"PK\x01\x02").unwrap();
    archive[header + 24..header + 28].copy_from_slice(&100_u32.to_le_bytes());
    let project = Project::without_error();
    project.add_jvm_library("packed.jar", archive);
    check_capped(&project).assert_unchecked("unreadable-artifact", "packed.jar", "0.kotlin_module", &[SHIFT, OTHER]);
}

#[test]
fn a_package_with_very_many_parents() {
    let (project, entry) = (Project::new(), format!("{}A.class", "p/".repeat(30_000)));
    project.add_jvm_library("deep.jar", zipped(&[(&entry, b"")]));
    check_capped(&project).assert_complete(&[SHIFT, LOST, OTHER]);
}

#[test]
fn entries_that_are_never_read_may_have_any_size() {
    let project = Project::new();
    project.add_jvm_library("packed.jar", compressed(".so", 100, 16));
    check_capped(&project).assert_complete(&[SHIFT, LOST, OTHER]);
}
