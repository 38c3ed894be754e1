//! One program for every fuzz target, so that the product is instrumented only once.
//!
//! `fuzz/run` builds and starts it. `FUZZ_TARGET` chooses the target.

#![no_main]

mod bundle;
mod corpus;
mod mutate;
mod targets;

use std::env;
use std::path::Path;
use std::sync::LazyLock;

use romsmith_tests::Random;
use targets::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| setting("FUZZ_TARGET").parse().unwrap());

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: start this with fuzz/run"))
}

libfuzzer_sys::fuzz_target!(
    init: corpus::prepare(*TARGET, Path::new(&setting("FUZZ_FOLDER"))),
    |input: &[u8]| TARGET.run(input)
);

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(2) || matches!(*TARGET, Target::Image | Target::Vm) {
        return libfuzzer_sys::fuzzer_mutate(data, size, most);
    }
    let changed = mutate::tokens(&data[..size], &mut Random(seed.into()));
    let size = changed.len().min(most);
    data[..size].copy_from_slice(&changed[..size]);
    size
});
