//! What romsmith-build costs a package with Cargo's default profiles.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::job::{self, cpu_time};
use super::programs::{ROM, program};
use super::styles::Z80;
use super::table::single;
use crate::scratch::Scratch;
use crate::tools;

/// The least that any helper of this kind compiles. Nothing here needs serde's derive.
const BASELINE: &str = r#"cc = "1"
object = { version = "0.41", default-features = false, features = ["write_core", "elf"] }
serde = { version = "1", default-features = false, features = ["std"] }
toml = { version = "1", default-features = false, features = ["parse", "serde", "std"] }
walkdir = "2""#;

const PEERS: [(&str, &[&str]); 2] = [
    ("sjasmplus", &["--nologo", "--msg=err", "--raw=peer.bin", "asm/main.asm"]),
    ("rasm", &["asm/main.asm", "-ob", "peer.bin"]),
];

pub fn measure() -> Result<()> {
    let baseline = cold_build(&package(BASELINE, "", "")?, true)?;
    single("Cold build: cc object serde toml walkdir", baseline, "");

    let cold_row = |kind: &str, scratch: &Scratch, is_incremental| {
        let cold = cold_build(scratch, is_incremental)?;
        let remark = format!("{:.2} times the five", cold.div_duration_f64(baseline));
        single(&format!("Cold build: {kind}"), cold, &remark);
        anyhow::Ok(())
    };
    let source = program(&Z80, ROM).text;
    let scratch = user(&source, true)?;
    // Cargo compiles a path dependency incrementally, and one from git or a registry not.
    cold_row("without default features", &user(&source, false)?, false)?;
    cold_row("as a git or registry dependency", &scratch, false)?;
    cold_row("as a path dependency", &scratch, true)?;

    single("Idle build", median(&scratch, 11, || Ok(cargo(&scratch, "build")))?, "");
    let mut edits = 0;
    let rebuild = median(&scratch, 5, || {
        edits += 1;
        scratch.write("asm/main.asm", format!("{source}\tdb {edits}\n"))?;
        Ok(cargo(&scratch, "build"))
    })?;
    let image = scratch.read(&format!("{}/out/main.bin", folder_with(&scratch, "out")?))?;
    ensure!(image.last() == Some(&edits), "the rebuild missed the edit");
    single("Rebuild after a one-line edit of z80-rom", rebuild, "");
    script_beside_peers(&scratch)
}

fn script_beside_peers(scratch: &Scratch) -> Result<()> {
    let script = scratch.path(&folder_with(scratch, "build-script-build")?);
    let script = script.join("build-script-build");
    let ours = median(scratch, 21, || {
        _ = fs::remove_dir_all(scratch.path("out"));
        let mut command = scratch.command(&script.to_string_lossy(), &[]);
        command.env("OUT_DIR", scratch.path("out"));
        Ok(command)
    })?;
    single("z80-rom: the unoptimised build script", ours, "");
    for (peer, arguments) in PEERS {
        if scratch.command(peer, arguments).output().is_err() {
            eprintln!("`{peer}` is not on PATH");
            continue;
        }
        ensure!(
            scratch.read("peer.bin")? == scratch.read("out/main.bin")?,
            "{peer} gives other bytes"
        );
        let theirs = median(scratch, 21, || Ok(scratch.command(peer, arguments)))?;
        let remark = format!("the script takes {:.2} times that", ours.div_duration_f64(theirs));
        single(&format!("z80-rom: {peer}"), theirs, &remark);
    }
    Ok(())
}

/// A package whose build script assembles `source`.
fn user(source: &str, default_features: bool) -> Result<Scratch> {
    let path = tools::repository().join("build-helper");
    let dependency =
        format!("romsmith-build = {{ path = {path:?}, default-features = {default_features} }}");
    let module = r#"include!(concat!(env!("OUT_DIR"), "/main.rs"));"#;
    let scratch = package(&dependency, r#"romsmith_build::build("asm.toml");"#, module)?;
    scratch.write("asm.toml", "cpu = 'z80'")?;
    scratch.write("asm/main.asm", source)?;
    Ok(scratch)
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

/// The one of the package's two build folders that has an entry.
fn folder_with(scratch: &Scratch, entry: &str) -> Result<String> {
    let folders = fs::read_dir(scratch.path("target/debug/build"))?.flatten();
    let mut folders = folders.map(|it| format!("target/debug/build/{}", it.file_name().display()));
    let found = folders.find(|it| it.contains("/user-") && scratch.path(it).join(entry).exists());
    found.with_context(|| format!("cannot find the build script's `{entry}`"))
}

fn cold_build(scratch: &Scratch, is_incremental: bool) -> Result<Duration> {
    _ = fs::remove_dir_all(scratch.path("target"));
    let mut cargo = cargo(scratch, "build");
    cpu_time(scratch, cargo.env("CARGO_INCREMENTAL", u8::from(is_incremental).to_string()), true)
}

/// The median time of a process, which `prepare` gives anew for each run.
fn median(
    scratch: &Scratch,
    runs: usize,
    mut prepare: impl FnMut() -> Result<Command>,
) -> Result<Duration> {
    let times = (0..runs).map(|_| cpu_time(scratch, &mut prepare()?, true));
    times.collect::<Result<_>>().map(job::median)
}
