//! The files of a new project.

use std::path::Path;

use romsmith::Options;
use romsmith::image::Assembly;
use romsmith::output::Output;
use romsmith::syntax::Syntax;

use super::programs::{SCRIPT, SOURCE};

/// The manifest for a program that has given this assembly.
pub(super) fn manifest(options: &Options, has_script: bool, assembly: &Assembly) -> String {
    let settings = [
        ("machine", options.machine.as_deref()),
        ("cpu", options.cpu.as_deref()),
        ("syntax", options.syntax.map(Syntax::name)),
        ("link-script", has_script.then_some(SCRIPT)),
    ];
    let line = |(key, value): (&str, Option<&str>)| {
        Some(format!("{key} = {}\n", toml_string(&value?.replace('\\', "/"))))
    };
    format!(
        "# Keys up here are defaults for every image.
{}
[image.firmware]
sources = [\"{SOURCE}\"]
outputs = [\"{}\", \"lst\", \"sym\"]
",
        settings.into_iter().filter_map(line).collect::<String>(),
        assembly.machine.as_ref().map_or(Output::Bin, |it| it.outputs[0])
    )
}

/// The routine that [`FIRST_TEST`] calls, if tests can run on the CPU.
pub(super) fn first_routine(cpu: &str) -> Option<String> {
    let (double, leave) = match cpu {
        "z80" | "sm83" => ("add a,a", "ret"),
        "8080" => ("add a", "ret"),
        "6502" | "65c02" => ("asl a", "rts"),
        "6809" => ("asla", "rts"),
        _ => return None,
    };
    Some(format!(
        "\n; A = 2 * A. asm.toml has its test.\ndouble:\n        {double}\n        {leave}\n"
    ))
}

pub(super) const FIRST_TEST: &str = r#"
# `cargo test` calls the routine on an emulated CPU.
[test.doubles]
call = "double"
given = { a = 21 }
expect = { a = 42 }
"#;

const TEST_TARGET: &str = r#"[dev-dependencies]
romsmith-test.workspace = true

[[test]]
name = "firmware"
harness = false

"#;

/// The files that make a project a Cargo package.
pub(super) fn cargo_package(
    name: &str,
    syntax: Option<Syntax>,
    has_tests: bool,
) -> Vec<(&'static str, String)> {
    // The features of the other syntaxes are on by default.
    let feature = syntax.map(Syntax::name).filter(|it| ["rgbds", "ca65"].contains(it));
    let (mut dependencies, mut tests) = (dependency("romsmith-build", "build-helper", feature), "");
    if has_tests {
        dependencies += &dependency("romsmith-test", "test-bench", None);
        tests = TEST_TARGET;
    }
    let package = format!(
        "[package]
name = \"{name}\"
version = \"0.1.0\"
edition = \"2024\"

[build-dependencies]
romsmith-build.workspace = true

{tests}[workspace]
members = [\"xtask\"]

[workspace.dependencies]
{dependencies}"
    );
    let mut files = vec![
        ("Cargo.toml", package),
        ("build.rs", BUILD_SCRIPT.into()),
        ("src/main.rs", MAIN.into()),
        (".cargo/config.toml", "[alias]\nxtask = \"run --quiet --package xtask --\"\n".into()),
        ("xtask/Cargo.toml", XTASK_PACKAGE.into()),
        ("xtask/src/main.rs", XTASK.into()),
    ];
    files.extend(
        has_tests.then(|| ("tests/firmware.rs", "romsmith_test::main!(\"asm.toml\");\n".into())),
    );
    files
}

/// The files of a crate that is an assembly library.
pub(super) fn library(name: &str) -> [(&'static str, String); 4] {
    let package = format!(
        "[package]
name = \"{name}\"
version = \"0.1.0\"
edition = \"2024\"
keywords = [\"romsmith\"]
# With this key, Cargo passes on what build.rs says.
links = \"assembly-library-{name}\"

# Other assembly libraries go here.
[dependencies]
"
    );
    let sample = format!(
        "; A firmware reads this file with: include \"{name}/lib.inc\"

; Text that ends in a zero.
text    macro words
        db words, 0
        endm
"
    );
    [
        ("Cargo.toml", package),
        ("build.rs", LIBRARY_SCRIPT.into()),
        ("src/lib.rs", "//! An assembly library. Its files are in `asm/`.\n\n#![no_std]\n".into()),
        ("asm/lib.inc", sample),
    ]
}

/// A command that was built from a checkout goes with the crates of that checkout.
fn dependency(name: &str, folder: &str, feature: Option<&str>) -> String {
    let helper = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(folder);
    let path = helper.to_str().filter(|_| helper.join("Cargo.toml").is_file());
    format!(
        "{name} = {{ version = {}{}{} }}\n",
        toml_string(env!("CARGO_PKG_VERSION")),
        path.map(|it| format!(", path = {}", toml_string(it))).unwrap_or_default(),
        feature.map(|it| format!(", features = [\"{it}\"]")).unwrap_or_default()
    )
}

/// Cargo refuses some names, and a package cannot share its name with a dependency.
pub(super) fn package_name(folder_name: &str) -> String {
    const TAKEN: [&str; 9] = [
        "build",
        "deps",
        "examples",
        "incremental",
        "test",
        "xtask",
        "romsmith",
        "romsmith-build",
        "romsmith-test",
    ];
    let name = folder_name
        .to_lowercase()
        .replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "-");
    if name.starts_with(char::is_alphabetic) && !TAKEN.contains(&&*name) {
        return name;
    }
    format!("firmware-{name}").trim_end_matches('-').into()
}

fn toml_string(text: &str) -> String {
    let escape = |it: char| match it {
        '"' | '\\' => format!("\\{it}"),
        _ if it.is_control() => format!("\\u{:04x}", u32::from(it)),
        _ => it.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

const BUILD_SCRIPT: &str = r#"fn main() {
    romsmith_build::build("asm.toml");
}
"#;

const LIBRARY_SCRIPT: &str = r#"//! Tells romsmith where this assembly library is, and those that it depends on.

use std::env;

fn main() {
    let folder = env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this");
    let mut all = format!("{}\t{folder}/asm", env!("CARGO_PKG_NAME"));
    for (key, theirs) in env::vars_os() {
        let key = key.to_string_lossy();
        if key.starts_with("DEP_") && key.ends_with("_ROMSMITH_LIBRARY") {
            all = format!("{all}\t{}", theirs.to_string_lossy());
        }
    }
    println!("cargo::metadata=ROMSMITH_LIBRARY={all}");
    println!("cargo::rustc-env=ROMSMITH_LIBRARY={all}");
    // With the whole path, the script also runs again when the crate is moved.
    println!("cargo::rerun-if-changed={folder}/build.rs");
}
"#;

const MAIN: &str = r#"include!(concat!(env!("OUT_DIR"), "/firmware.rs"));

fn main() {
    let start = &firmware::IMAGE[..firmware::IMAGE.len().min(16)];
    println!("{start:02x?} loads at {:#06x}", firmware::LOAD);
}
"#;

const XTASK_PACKAGE: &str = r#"[package]
name = "xtask"
version = "0.1.0"
edition = "2024"
publish = false

[dependencies]
romsmith-build.workspace = true
"#;

const XTASK: &str = r#"use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let features = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["asm"] => "",
        ["asm", "--features", features] => features,
        _ => {
            eprintln!("Usage: cargo xtask asm [--features NAME,...]");
            return ExitCode::from(2);
        }
    };
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    std::env::set_current_dir(project).expect("the xtask is a folder of the project");
    romsmith_build::Build::new().manifest("asm.toml").features(features).build();
    ExitCode::SUCCESS
}
"#;
