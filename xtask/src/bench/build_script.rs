//! What romsmith-build costs a package with Cargo's default profiles.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{median, programs, row};
use crate::scratch::Scratch;
use crate::tools;

/// The least that any helper of this kind compiles.
const BASELINE: &str = r#"cc = "1"
object = { version = "0.41", default-features = false, features = ["write_core", "elf"] }
serde = { version = "1", default-features = false, features = ["std", "derive"] }
toml = { version = "1", default-features = false, features = ["parse", "serde", "std"] }
walkdir = "2""#;

const PEERS: [(&str, &[&str]); 2] = [
    ("sjasmplus", &["--nologo", "--msg=err", "--raw=peer.bin", "asm/main.asm"]),
    ("rasm", &["asm/main.asm", "-ob", "peer.bin"]),
];

pub fn measure() -> Result<()> {
    let baseline = cold_build(&package(BASELINE, "", "")?, true)?;
    row("cold build, CPU: cc object serde toml walkdir", baseline, "");

    let dependency =
        format!("romsmith-build = {{ path = {:?} }}", tools::repository().join("build-helper"));
    let module = r#"include!(concat!(env!("OUT_DIR"), "/main.rs"));"#;
    let scratch = package(&dependency, r#"romsmith_build::build("asm.toml");"#, module)?;
    let source = programs::z80_rom(1200);
    scratch.write("asm.toml", "cpu = 'z80'")?;
    scratch.write("asm/main.asm", &source)?;
    // Cargo compiles a path dependency incrementally, and one from git or a registry not.
    for (kind, is_incremental) in [("git or registry", false), ("path", true)] {
        let cold = cold_build(&scratch, is_incremental)?;
        let remark = format!("{:.2} times the five", cold.div_duration_f64(baseline));
        row(&format!("cold build, CPU: as a {kind} dependency"), cold, &remark);
    }

    row("idle build", median(11, || Ok(cargo(&scratch, "build")))?, "");
    let mut edits = 0;
    let rebuild = median(5, || {
        edits += 1;
        scratch.write("asm/main.asm", format!("{source}\tdefb {edits}\n"))?;
        Ok(cargo(&scratch, "build"))
    })?;
    row("rebuild after a one-line edit of z80-rom", rebuild, "");
    script_beside_peers(&scratch)
}

fn script_beside_peers(scratch: &Scratch) -> Result<()> {
    let folders = fs::read_dir(scratch.path("target/debug/build"))?.flatten();
    let mut own = folders.filter(|it| it.file_name().to_string_lossy().starts_with("user-"));
    let script =
        own.find_map(|it| Some(it.path().join("build-script-build")).filter(|it| it.exists()));
    let script = script.context("cannot find the build script")?;
    let ours = median(21, || {
        _ = fs::remove_dir_all(scratch.path("out"));
        let mut command = scratch.command(&script.to_string_lossy(), &[]);
        command.env("OUT_DIR", scratch.path("out"));
        Ok(command)
    })?;
    row("z80-rom: the unoptimised build script", ours, "");
    for (peer, arguments) in PEERS {
        if scratch.command(peer, arguments).output().is_err() {
            println!("z80-rom: {peer} is not on PATH");
            continue;
        }
        ensure!(
            scratch.read("peer.bin")? == scratch.read("out/main.bin")?,
            "{peer} gives other bytes"
        );
        let theirs = median(21, || Ok(scratch.command(peer, arguments)))?;
        let remark = format!("the script takes {:.2} times that", ours.div_duration_f64(theirs));
        row(&format!("z80-rom: {peer}"), theirs, &remark);
    }
    Ok(())
}

fn package(dependencies: &str, script: &str, items: &str) -> Result<Scratch> {
    let scratch = Scratch::new(Default::default())?;
    let head = "[workspace]\n[package]\nname = 'user'\nedition = '2024'\n[build-dependencies]";
    scratch.write("Cargo.toml", format!("{head}\n{dependencies}\n"))?;
    scratch.write("Cargo.lock", fs::read(tools::repository().join("Cargo.lock"))?)?;
    scratch.write("build.rs", format!("fn main() {{ {script} }}"))?;
    scratch.write("src/main.rs", format!("{items}\nfn main() {{}}"))?;
    tools::succeed(&mut cargo(&scratch, "fetch"))?;
    Ok(scratch)
}

fn cargo(scratch: &Scratch, task: &str) -> Command {
    let mut cargo = scratch.command(env!("CARGO"), &[task, "--quiet"]);
    cargo.env("CARGO_TARGET_DIR", "target");
    cargo
}

/// User and system time. The shell's `times` ends with those of its children, as `1m2.5s 0m3s`.
fn cold_build(scratch: &Scratch, is_incremental: bool) -> Result<Duration> {
    _ = fs::remove_dir_all(scratch.path("target"));
    let script = "CARGO_TARGET_DIR=target \"$0\" build --quiet && times";
    let mut shell = scratch.command("sh", &["-c", script, env!("CARGO")]);
    let output =
        tools::succeed(shell.env("CARGO_INCREMENTAL", u8::from(is_incremental).to_string()))?;
    let mut seconds = 0.0;
    for time in tools::text(&output.stdout).split_whitespace().rev().take(2) {
        let (minutes, rest) = time.trim_end_matches('s').split_once('m').context("odd `times`")?;
        seconds += minutes.parse::<f64>()? * 60.0 + rest.replace(',', ".").parse::<f64>()?;
    }
    Ok(Duration::from_secs_f64(seconds))
}
