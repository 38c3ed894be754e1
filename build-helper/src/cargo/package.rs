//! Asks the `cargo` command about the package that a project lies in.

use std::path::{self, PathBuf};
use std::process::{Command, Stdio};

use romsmith::diagnostic::Diagnostic;

use crate::inputs::{Project, here};

pub(super) struct Package {
    folder: PathBuf,
}

impl Package {
    /// The one at or above the project's root.
    pub fn find(project: &Project) -> Option<Self> {
        let root = here(&project.root);
        let has_manifest = |folder: &&path::Path| folder.join("Cargo.toml").is_file();
        if has_manifest(&root) {
            return Some(Self { folder: project.root.clone() });
        }
        let root = crate::disk::real(root);
        root.ancestors().find(has_manifest).map(|folder| Self { folder: folder.into() })
    }

    /// What Cargo prints. The files that decide its answer become inputs.
    pub fn ask(&self, arguments: &[&str], project: &mut Project) -> Result<String, Diagnostic> {
        project.inputs.note_file(self.folder.join("Cargo.toml"));
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(arguments).args(["--quiet", "--color=never"]).current_dir(here(&self.folder));
        let output = cargo.stdin(Stdio::null()).output();
        // Only now, since Cargo may have written the lock file.
        let folder = crate::disk::real(here(&self.folder));
        if let Some(workspace) = folder.ancestors().find(|it| it.join("Cargo.lock").is_file()) {
            let workspace = if workspace == folder { &self.folder } else { workspace };
            project.inputs.note_file(workspace.join("Cargo.toml"));
            project.inputs.note_file(workspace.join("Cargo.lock"));
        }
        let output = output.map_err(|why| Diagnostic::error(format!("cannot run Cargo: {why}")))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let error = Diagnostic::error(format!("`cargo {}` failed", arguments[0]));
            let lines = said.lines().filter(|line| !line.trim().is_empty());
            return Err(lines.fold(error, |error, line| error.note(line)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }
}
