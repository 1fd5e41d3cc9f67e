//! Runs the target that `FUZZ_TARGET` names under libFuzzer. `fuzz/run` starts it.

#![no_main]

mod corpus;
#[path = "../../tests/robustness/fuzzing/mutate.rs"]
mod mutate;
#[path = "../../tests/robustness/fuzzing/seeds.rs"]
mod seeds;
#[path = "../../tests/support/mod.rs"]
mod support;
#[path = "../../tests/robustness/fuzzing/targets.rs"]
mod targets;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

struct Target {
    run: fn(&Path, &[u8]),
    /// Of 16 mutations, how many keep to the structure of source code.
    structured: u8,
    scratch: PathBuf,
}

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let (run, structured): (fn(&Path, &[u8]), u8) = match setting("FUZZ_TARGET").as_str() {
        "klib" | "class-file" | "builtins" | "manifests" => (targets::library, 0),
        "java" => (targets::java, 8),
        "kotlin" => (targets::kotlin, 8),
        "model" => (targets::model, 12),
        "resolver" => (targets::resolver, 15),
        other => panic!("there is no target {other}"),
    };
    Target { run, structured, scratch: setting("FUZZ_SCRATCH").into() }
});

fuzz_target!(
    init: corpus::write_seeds(&setting("FUZZ_TARGET"), setting("FUZZ_CORPUS").as_ref()),
    |input: &[u8]| (TARGET.run)(&TARGET.scratch, input)
);

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    if rng.u8(..16) >= TARGET.structured {
        return fuzzer_mutate(data, size, max_size);
    }
    let text = mutate::mutate(&String::from_utf8_lossy(&data[..size]), &mut rng);
    let size = text.len().min(max_size);
    data[..size].copy_from_slice(&text.as_bytes()[..size]);
    size
});

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("fuzz/run sets {name}"))
}
