//! A quick, seeded run of each fuzz target. A target passes if it does not panic.

mod mutate;
mod seeds;
mod targets;

use std::path::Path;
use std::thread;

use fastrand::Rng;

use crate::support;

fn run(target: fn(&Path, &[u8]), seeds: &[Vec<u8>], runs: usize, change: fn(&[u8], &mut Rng) -> Vec<u8>) {
    /// Shows the input that a panic interrupts.
    struct Trial(Vec<u8>);

    impl Drop for Trial {
        fn drop(&mut self) {
            if thread::panicking() {
                eprintln!("The input was b\"{}\"", self.0.escape_ascii());
            }
        }
    }

    let (scratch, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    for _ in 0..runs {
        let seed = rng.choice(seeds).expect("there are seeds").clone();
        let trial = Trial((0..rng.u8(1..6)).fold(seed, |input, _| change(&input, &mut rng)));
        target(scratch.path(), &trial.0);
    }
}

fn change_byte(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut changed = input.to_vec();
    changed[rng.usize(..input.len())] = rng.u8(..);
    changed
}

fn change_code(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    mutate::mutate(&String::from_utf8_lossy(input), rng).into()
}

#[test]
fn libraries() {
    for (archive, suffix, runs) in [
        (support::kotlin_test_js(), ".knm", 300),
        (support::kotlin_test_js(), "default/manifest", 100),
        (support::kotlin_test_jvm(), ".class", 300),
        (support::kotlin_test_jvm(), ".kotlin_module", 100),
        (support::kotlin("kotlin-test", "jar:all"), ".json", 100),
        (support::stdlib_jvm(), ".kotlin_builtins", 100),
    ] {
        run(targets::library, &seeds::entries(&archive, suffix), runs, change_byte);
    }
}

#[test]
fn java_sources() {
    run(targets::java, &[std::fs::read("fuzz/seed/Declarations.java").unwrap()], 500, change_code);
}

#[test]
fn kotlin_sources() {
    run(targets::kotlin, &seeds::cases(Path::new("tests/cases")), 500, change_code);
}

#[test]
fn models() {
    run(targets::model, &seeds::models(), 300, change_code);
}

#[test]
fn the_resolver() {
    run(targets::resolver, &seeds::cases(Path::new("tests/cases")), 40, change_code);
}
