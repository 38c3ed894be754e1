//! The library that `link` makes for an MSVC target passes LLVM's versions of Microsoft's tools.

use std::env;

use anyhow::{Context, Result, ensure};

use super::Scratch;
use crate::tools;

pub fn check(scratch: &Scratch) -> Result<()> {
    scratch.write("asm.toml", "cpu = 'z80'\nlink = true")?;
    scratch.write("asm/main.asm", " db \"A ROM IN A DLL\"")?;
    for (cpu, arch, width, options) in [
        ("i686", "x86", "32", "/machine:x86 /safeseh"),
        ("x86_64", "x86_64", "64", "/machine:x64"),
        ("aarch64", "aarch64", "64", "/machine:arm64"),
    ] {
        // With Cargo's variables, our own `asm` task is a build script.
        let xtask = env::current_exe()?;
        let mut script = scratch.command(&xtask.to_string_lossy(), &["asm", "asm.toml"]);
        script.env("OUT_DIR", scratch.path(cpu)).env("TARGET", format!("{cpu}-pc-windows-msvc"));
        script.env("HOST", "x86_64-unknown-linux-gnu").env("AR", "llvm-lib");
        let system = [("VENDOR", "pc"), ("OS", "windows"), ("ENV", "msvc"), ("ABI", "")];
        for (name, value) in [("ARCH", arch), ("POINTER_WIDTH", width)].into_iter().chain(system) {
            script.env(format!("CARGO_CFG_TARGET_{name}"), value);
        }
        let said = tools::text(&tools::succeed(&mut script)?.stdout);
        ensure!(!said.contains("cargo::error"), "for {cpu}: {said}");
        let link = "lld-link /dll /noentry /export:main_image,DATA /out:rom.dll";
        scratch.line(&format!("{link} {options} {cpu}/romsmith_main.lib")).context(cpu)?;
        ensure!(tools::text(&scratch.read("rom.dll")?).contains("A ROM IN A DLL"), "for {cpu}");
    }
    Ok(())
}
