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

  asm [MANIFEST]       Build a manifest; by default the example firmware
  test [ARGUMENT...]   Run every test; the arguments go to `cargo test`
  features             Check the builds with no default feature, and with each alone
  interop [TOPIC...]   Check against outside programs
  bench [TOPIC...]     Print a table of CPU times
  dist                 Build the command for release, with its C runtime linked in";

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("asm", [])) => asm(tools::repository().join("example-firmware/asm.toml")),
        Some(("asm", [manifest])) => asm(manifest.into()),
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

fn asm(manifest: PathBuf) {
    let current = std::env::current_dir().unwrap_or_default();
    romsmith_build::build(manifest.strip_prefix(current).unwrap_or(&manifest));
}

fn test(arguments: &[String]) -> Result<()> {
    let mut cargo = tools::cargo();
    cargo.args(["test", "--workspace", "--no-fail-fast"]).args(arguments);
    ensure!(cargo.status()?.success(), "some tests failed");
    Ok(())
}
