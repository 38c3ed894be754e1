//! A library from a git URL gives the same image in a build script, an xtask and the command, offline.

use std::fs;

use anyhow::{Result, ensure};

use super::Scratch;
use crate::tools;

const CARGO: &str = env!("CARGO");
const IMAGE: &str = "rom/target/asm/firmware.bin";

pub fn check(scratch: &Scratch) -> Result<()> {
    scratch.line("romsmith init z80math --cargo --library")?;
    scratch.line("git init z80math")?;
    commit(scratch, 1)?;
    scratch.line("romsmith init rom --cargo --cpu z80")?;
    let append =
        |name, text: &str| scratch.write(name, [scratch.read(name)?, text.into()].concat());
    scratch.write(
        "rom/asm.toml",
        [b"libraries = ['z80math']\n".into(), scratch.read("rom/asm.toml")?].concat(),
    )?;
    append("rom/Cargo.toml", "[features]\npal = []\n")?;
    let main = " include \"z80math/value.inc\"\n ifdef FEATURE_PAL\n db 50\n endif";
    scratch.write("rom/asm/main.asm", main)?;
    scratch.write("rom/Cargo.lock", fs::read(tools::repository().join("Cargo.lock"))?)?;
    let url = format!("file://{}", scratch.path("z80math").display());
    in_project(scratch, CARGO, &["add", "z80math", "--git", &url], false)?;
    in_project(scratch, CARGO, &["fetch"], false)?;
    gives(scratch, 1)?;

    commit(scratch, 2)?;
    // The lock file still names the first commit.
    gives(scratch, 1)?;
    in_project(scratch, CARGO, &["update", "z80math"], false)?;
    gives(scratch, 2)
}

fn commit(scratch: &Scratch, value: u8) -> Result<()> {
    scratch.write("z80math/asm/value.inc", format!(" db {value}"))?;
    scratch.line("git -C z80math add --all")?;
    let author = "-c user.name=xtask -c user.email=xtask -c commit.gpgsign=false";
    scratch.line(&format!("git -C z80math {author} commit -m Change")).map(drop)
}

fn in_project(
    scratch: &Scratch,
    program: &str,
    arguments: &[&str],
    offline: bool,
) -> Result<String> {
    let mut command = scratch.command(program, arguments);
    command.current_dir(scratch.path("rom")).env("CARGO_NET_OFFLINE", offline.to_string());
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    Ok(tools::text(&tools::succeed(&mut command)?.stdout))
}

fn gives(scratch: &Scratch, value: u8) -> Result<()> {
    let printed = in_project(scratch, CARGO, &["run", "--features", "pal"], true)?;
    ensure!(printed.starts_with(&format!("[{value:02x}, 32]")), "the program printed {printed:?}");
    for (program, task) in [(CARGO, &["xtask", "asm"][..]), ("romsmith", &["build"])] {
        in_project(scratch, program, &[task, &["--features", "pal"]].concat(), true)?;
        ensure!(scratch.read(IMAGE)? == [value, 50], "{task:?} gave a wrong image");
        fs::remove_file(scratch.path(IMAGE))?;
    }
    Ok(())
}
