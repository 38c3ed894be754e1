//! Runs Cargo and other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, io};

use anyhow::{Context, Result, anyhow, ensure};

/// Each outside program with the package that has it.
const PACKAGES: &str = include_str!("../packages.txt");

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}

/// The Cargo that runs this task, in the repository.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(repository());
    cargo
}

/// The folder that Cargo builds in.
pub fn target_folder() -> Result<PathBuf> {
    let xtask = env::current_exe()?;
    Ok(xtask.ancestors().nth(2).context("xtask is not in a target folder")?.into())
}

/// Builds the `romsmith` command without optimisation, and gives its path.
pub fn romsmith() -> Result<PathBuf> {
    let status = cargo().args(["build", "-q", "-p", "romsmith-cli"]).status()?;
    ensure!(status.success(), "cannot build the command");
    Ok(target_folder()?.join("debug/romsmith").with_extension(env::consts::EXE_EXTENSION))
}

/// Runs a program to its end, whatever its status. If it is missing, the error names its package.
pub fn attempt(command: &mut Command) -> Result<Output> {
    let program = command.get_program().to_string_lossy().into_owned();
    command.output().map_err(|why| {
        let mut rows = PACKAGES.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        match rows.find(|row| row.len() > 2 && row[0] != "#" && row[2..].contains(&&*program)) {
            Some(row) if why.kind() == io::ErrorKind::NotFound => {
                anyhow!("`{program}` is missing: install the {} package `{}`", row[0], row[1])
            }
            _ => anyhow!("cannot run `{program}`: {why}"),
        }
    })
}

/// Runs a program that must succeed.
pub fn succeed(command: &mut Command) -> Result<Output> {
    let output = attempt(command)?;
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    ensure!(output.status.success(), "{command:?} failed ({}):\n{stdout}{stderr}", output.status);
    Ok(output)
}

/// What a program printed.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// The entries with the chosen names; all, if none is chosen.
pub fn choose<'a, T: Copy>(
    entries: &[(&'a str, T)],
    chosen: &[String],
) -> Result<Vec<(&'a str, T)>> {
    let names: Vec<_> = entries.iter().map(|&(name, _)| name).collect();
    for name in chosen {
        ensure!(names.contains(&&**name), "`{name}` is none of {}", names.join(", "));
    }
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|it| it == name);
    Ok(entries.iter().copied().filter(|(name, _)| is_chosen(name)).collect())
}
