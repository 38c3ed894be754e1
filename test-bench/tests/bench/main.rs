//! The test bench, through its public interface.

mod banks;
mod cycles;
mod expectations;
mod in_rust;
mod linked;
mod mistakes;
mod traps;

use std::fs;

use romsmith_test::{Bench, Build, Project, Trace};

/// A bench for one source, with settings such as `cpu=z80`.
fn bench(settings: &str, source: &str) -> Bench {
    project(settings, source).bench("main")
}

fn project(settings: &str, source: &str) -> Project {
    let mut build = Build::new();
    for (key, value) in settings.split(' ').filter_map(|it| it.split_once('=')) {
        build.set(key, value);
    }
    Project::new(build.source_text("main.asm", source)).unwrap()
}

/// What the tests of a manifest print. `source` is its `main.asm`.
fn run(manifest: &str, source: &str) -> String {
    run_traced(manifest, source).0
}

/// What they print, their coverage and their profile.
fn run_traced(manifest: &str, source: &str) -> (String, String, String) {
    run_files(&format!("sources = 'main.asm'\n{manifest}"), &[("main.asm", source)])
}

fn run_files(manifest: &str, files: &[(&str, &str)]) -> (String, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("asm.toml");
    fs::write(&path, manifest).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let (mut printed, mut trace) = (String::new(), Trace::new());
    for test in Project::new(Build::new().manifest(path)).unwrap().tests() {
        let outcome = test.run(Some(&mut trace));
        printed += &format!("{}: {outcome}\n", test.name());
        outcome.errors.iter().for_each(|error| printed += &format!("{error}\n"));
    }
    let prefix = format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR);
    (printed.replace(&prefix, ""), trace.lcov(), trace.profile())
}

/// The lines of [`run`] that are not a part of a quoted source.
fn run_briefly(manifest: &str, source: &str) -> String {
    briefly(&run(manifest, source))
}

fn briefly(printed: &str) -> String {
    let is_quoted = |line: &str| {
        let rest = line.trim_start_matches(|it: char| it == ' ' || it.is_ascii_digit());
        rest.starts_with(['|', '-'])
    };
    printed.lines().filter(|line| !is_quoted(line)).map(|line| format!("{line}\n")).collect()
}

/// The message with which something panics.
fn panic_of<T>(action: impl FnOnce() -> T) -> String {
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(action())));
    result.unwrap_err().downcast::<String>().unwrap().trim().to_string()
}
