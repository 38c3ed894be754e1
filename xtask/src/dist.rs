//! Builds the command as it is released.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::tools;

/// Links the C runtime in, so that the command starts sooner and needs no shared library.
pub fn build() -> Result<PathBuf> {
    // A folder of its own keeps this and an ordinary release build from replacing each other.
    let folder = tools::target_folder()?.join("dist");
    let mut cargo = tools::cargo();
    // `rustc` gives the flag to the last step alone: procedural macros cannot be built with it.
    cargo.args(["rustc", "--quiet", "--locked", "--release", "-p", "romsmith-cli"]);
    cargo.arg("--target-dir").arg(&folder).args(["--", "-Ctarget-feature=+crt-static"]);
    ensure!(cargo.status()?.success(), "cannot build the command");
    Ok(folder.join("release/romsmith").with_extension(env::consts::EXE_EXTENSION))
}
