//! Remembers what a build wrote, so that the next can remove what it no longer writes.
//!
//! Several builds may share an output folder, so each has a ledger of its own there. A file is only
//! removed while it is exactly what the ledger says: anything else is someone else's by now.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::clash::{real, real_paths};
use super::{File, Role, Target, below};
use crate::Inputs;

const PREFIX: &str = ".romsmith-outputs-";

pub(crate) struct Ledger<'a> {
    out_dir: &'a Path,
    name: String,
    /// The first line. Ledgers with another are from a build script that no longer exists.
    edition: Option<&'a str>,
    /// The name and fingerprint of each file that an earlier build wrote.
    earlier: Vec<(PathBuf, String)>,
    obsolete: Vec<PathBuf>,
}

impl<'a> Ledger<'a> {
    /// Reads the ledger of the build that this manifest and these additions from Rust make up.
    pub fn read(
        out_dir: &'a Path,
        manifest: Option<&Path>,
        additions: &[String],
        edition: Option<&'a str>,
    ) -> Self {
        // What the two paths share is left out, so that moving a checkout changes nothing.
        let (manifest, real_out_dir) = (manifest.map(real).unwrap_or_default(), real(out_dir));
        let shared = manifest.iter().zip(&real_out_dir).take_while(|(one, other)| one == other);
        let owner =
            format!("{:?} {additions:?}", manifest.iter().skip(shared.count()).collect::<Vec<_>>());
        let name = format!("{PREFIX}{:08x}", crc32fast::hash(owner.as_bytes()));
        let mut ledger = Self { out_dir, name, edition, earlier: Vec::new(), obsolete: Vec::new() };
        for entry in fs::read_dir(out_dir).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) {
                ledger.adopt(&entry);
            }
        }
        ledger
    }

    fn adopt(&mut self, entry: &fs::DirEntry) {
        let text = fs::read_to_string(entry.path()).unwrap_or_default();
        let mut lines = text.lines();
        let first = lines.next();
        if entry.file_name() != *self.name {
            if self.edition.is_none() || first == self.edition {
                return;
            }
            self.obsolete.push(entry.path());
        }
        for (fingerprint, name) in lines.filter_map(|line| line.split_once(' ')) {
            self.earlier.extend(below(name).map(|name| (name, fingerprint.into())));
        }
    }

    /// The new ledger, to be written with the files that it lists.
    pub fn file(&self, files: &[&File]) -> File {
        let mut text = format!("{}\n", self.edition.unwrap_or("romsmith"));
        for file in files {
            if let Some(name) = file.name_in_folder() {
                _ = writeln!(text, "{} {}", fingerprint(&file.bytes), name.display());
            }
        }
        File::new(Target::InFolder(self.name.clone().into()), text.into(), Role::Product)
    }

    /// The earlier outputs, as they are now, with those that a failed build writes.
    pub fn file_after_failure(&self, files: &[&File]) -> File {
        let mut ledger = self.file(files);
        for (name, fingerprint) in &self.earlier {
            if !files.iter().any(|file| file.name_in_folder() == Some(name)) {
                ledger.bytes.extend(format!("{fingerprint} {}\n", name.display()).bytes());
            }
        }
        ledger
    }

    /// Removes earlier outputs that are not among `files`. One that will not go does no harm.
    pub fn remove_stale(&self, files: &[&File], inputs: &Inputs) {
        let mut current = BTreeSet::<PathBuf>::new();
        current.extend(files.iter().filter_map(|file| file.name_in_folder()).map(Into::into));
        let inputs = std::cell::LazyCell::new(|| real_paths(inputs));
        for (name, written) in &self.earlier {
            let path = self.out_dir.join(name);
            if !current.contains(name.as_path())
                && path.is_file()
                && real(&path).starts_with(real(self.out_dir))
                && !inputs.contains(&real(&path))
                && fs::read(&path).is_ok_and(|bytes| fingerprint(&bytes) == *written)
            {
                _ = fs::remove_file(path);
            }
        }
        self.obsolete.iter().for_each(|path| _ = fs::remove_file(path));
    }
}

fn fingerprint(bytes: &[u8]) -> String {
    format!("{}:{:08x}", bytes.len(), crc32fast::hash(bytes))
}
