//! A temporary folder, and programs that run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::tools;

/// An empty folder to run programs in.
pub struct Scratch {
    folder: TempDir,
    romsmith: PathBuf,
}

impl Scratch {
    /// A new folder, for use with the command at `romsmith`.
    pub fn new(romsmith: PathBuf) -> Result<Self> {
        Ok(Self { folder: TempDir::new()?, romsmith })
    }

    /// The path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap_or(self.folder.path()))?;
        Ok(fs::write(path, contents)?)
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        fs::read(self.path(name)).with_context(|| format!("cannot read `{name}`"))
    }

    /// A command that runs in the folder, for [`tools::attempt`] or [`tools::succeed`]. The program
    /// `romsmith` is the one of this checkout, and `$ROMSMITH` is its path.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let path = if program == "romsmith" { &self.romsmith } else { Path::new(program) };
        let mut command = Command::new(path);
        command.args(arguments).current_dir(&self.folder).env("ROMSMITH", &self.romsmith);
        command
    }

    /// Runs a program that must succeed, and gives its standard output, then its standard error.
    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<String> {
        let output = tools::succeed(&mut self.command(program, arguments))?;
        Ok(tools::text(&output.stdout) + &tools::text(&output.stderr))
    }

    /// As [`run`](Self::run), for a program and arguments that blanks separate.
    pub fn line(&self, line: &str) -> Result<String> {
        let words: Vec<_> = line.split_whitespace().collect();
        self.run(words[0], &words[1..])
    }
}
