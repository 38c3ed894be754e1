//! Remembers what builds wrote, so that a later one knows what it may remove or replace.
//!
//! A manifest or a build script says for good what belongs in a folder, so each has a ledger of its
//! own there. All builds share one more, which lists only files that no setting names: the parts of
//! a split image, and what sources save. Most folders thus need none.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::write::Upkeep;
use super::{File, Origin, below, real};

const SHARED: &str = ".romsmith-outputs";

/// A build that has a ledger of its own in the output folder.
pub(crate) struct Owner<'a> {
    pub manifest: Option<&'a Path>,
    /// The images and outputs that Rust or the command line add.
    pub additions: Vec<String>,
    /// Ledgers of another edition are from a build script that no longer exists.
    pub edition: Option<&'a str>,
}

/// The name of each file, and its mark: its fingerprint, and for a part `@` and a key of the whole.
type Entries = BTreeMap<PathBuf, String>;

pub(super) struct Ledger<'a> {
    folder: &'a Path,
    name: String,
    edition: Option<&'a str>,
    entries: Entries,
    obsolete: Vec<PathBuf>,
}

impl<'a> Ledger<'a> {
    pub fn shared(folder: &'a Path) -> Self {
        let (_, entries) = read(&folder.join(SHARED));
        let obsolete = if entries.is_empty() { Vec::new() } else { vec![folder.join(SHARED)] };
        Self { folder, name: SHARED.into(), edition: None, entries, obsolete }
    }

    /// `folder` has its links resolved.
    pub fn of(owner: &Owner<'a>, folder: &'a Path) -> Self {
        // What the two paths share is left out, so that moving a checkout changes nothing.
        let manifest = owner.manifest.map(real).unwrap_or_default();
        let shared = manifest.iter().zip(folder).take_while(|(one, other)| one == other);
        let rest: Vec<_> = manifest.iter().skip(shared.count()).collect();
        let key = crc32fast::hash(format!("{rest:?} {:?}", owner.additions).as_bytes());
        let name = format!("{SHARED}-{key:08x}");
        let (mut entries, mut obsolete) = (Entries::new(), Vec::new());
        for path in ledgers_in(folder).filter(|path| !path.ends_with(SHARED)) {
            let (edition, listed) = read(&path);
            if path.ends_with(&name) || owner.edition.is_some_and(|ours| ours != edition) {
                entries.extend(listed);
                obsolete.push(path);
            }
        }
        Self { folder, name, edition: owner.edition, entries, obsolete }
    }

    /// Forgets the files whose mark `is_due`, and has them removed if they are still as they were
    /// written: anything else is someone else's by now.
    pub fn retire(&mut self, is_due: &dyn Fn(&str) -> bool, upkeep: &mut Upkeep) {
        for (name, mark) in std::mem::take(&mut self.entries) {
            let path = self.folder.join(&name);
            if !is_due(&mark) {
                self.entries.extend(path.exists().then_some((name, mark)));
            } else if path.is_file()
                && real(&path).starts_with(self.folder)
                && fs::read(&path).is_ok_and(|it| mark.split('@').next() == Some(&fingerprint(&it)))
            {
                upkeep.stale.push((path, self.folder.into()));
            }
        }
    }

    pub fn forget(&mut self, name: &Path) {
        self.entries.remove(name);
    }

    pub fn note(&mut self, name: &Path, file: &File) {
        let mut mark = fingerprint(&file.bytes);
        if let Origin::PartOf(whole) = &file.origin {
            mark += &part_mark(whole);
        }
        self.entries.insert(name.into(), mark);
    }

    /// Has the ledger written, or removed if it lists nothing.
    pub fn close(mut self, upkeep: &mut Upkeep) {
        if !self.entries.is_empty() {
            let mut text = format!("{}\n", self.edition.unwrap_or("romsmith"));
            for (name, mark) in &self.entries {
                _ = writeln!(text, "{mark} {}", name.display());
            }
            self.obsolete.retain(|path| !path.ends_with(&self.name));
            upkeep.ledgers.push((self.folder.join(self.name), Some(text)));
        }
        upkeep.ledgers.extend(self.obsolete.into_iter().map(|path| (path, None)));
    }
}

/// How the marks of the parts of this file end.
pub(super) fn part_mark(whole: &Path) -> String {
    format!("@{:08x}", crc32fast::hash(whole.file_name().unwrap_or_default().as_encoded_bytes()))
}

/// The names that any ledger in a folder lists.
pub(super) fn all_listed(folder: &Path) -> BTreeSet<PathBuf> {
    ledgers_in(folder).flat_map(|path| read(&path).1.into_keys()).collect()
}

fn ledgers_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|it| it.file_name().to_string_lossy().starts_with(SHARED)).map(|it| it.path())
}

/// The edition and the entries.
fn read(path: &Path) -> (String, Entries) {
    let text = path.is_file().then(|| fs::read_to_string(path).ok()).flatten().unwrap_or_default();
    let mut lines = text.lines();
    let edition = lines.next().unwrap_or_default().into();
    let entries = lines.filter_map(|line| line.split_once(' '));
    (edition, entries.filter_map(|(mark, name)| Some((below(name)?, mark.into()))).collect())
}

fn fingerprint(bytes: &[u8]) -> String {
    format!("{}:{:08x}", bytes.len(), crc32fast::hash(bytes))
}
