//! The chores of this repository: `cargo xtask TASK`.

mod bench;
mod dist;
mod features;
mod interop;
mod scratch;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

const USAGE: &str = "\
Usage: cargo xtask TASK

  asm [MANIFEST] [--features NAME,...]
                       Build a manifest; by default the example firmware
  test [ARGUMENT...]   Run every test; the arguments go to `cargo test`
  features             Check the builds with no default feature, and with each alone
  interop [TOPIC...]   Check against outside programs
  bench [TOPIC...]     Print a table of CPU times
  dist                 Build the command for release, with its C runtime linked in";

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("asm", manifest @ ([] | [_]))) => asm(manifest.first(), ""),
        Some(("asm", [manifest @ .., option, features]))
            if option == "--features" && manifest.len() < 2 =>
        {
            asm(manifest.first(), features)
        }
        Some(("test", rest)) => test(rest)?,
        Some(("features", [])) => features::check()?,
        Some(("dist", [])) => println!("{}", dist::build()?.display()),
        Some(("interop", topics)) => interop::run(topics)?,
        Some(("bench", groups)) => bench::run(groups)?,
        Some(("help" | "--help" | "-h", _)) => println!("{USAGE}"),
        _ => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn asm(manifest: Option<&String>, features: &str) {
    let example = || tools::repository().join("example-firmware/asm.toml");
    let manifest = manifest.map_or_else(example, PathBuf::from);
    let current = std::env::current_dir().unwrap_or_default();
    let manifest = manifest.strip_prefix(current).unwrap_or(&manifest);
    romsmith_build::Build::new().manifest(manifest).features(features).build();
}

fn test(arguments: &[String]) -> Result<()> {
    let mut cargo = tools::cargo();
    cargo.args(["test", "--workspace", "--no-fail-fast"]).args(arguments);
    ensure!(cargo.status()?.success(), "some tests failed");
    Ok(())
}
