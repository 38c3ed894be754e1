//! The one door to files, on disk or in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::Source;

/// The assembler's only way to a file, so that no dependency can go unrecorded.
pub trait Files: Send {
    /// The bytes of a file. One of more than `limit` bytes is [`io::ErrorKind::FileTooLarge`].
    fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// The names in a folder, in any order. The empty path is the current folder.
    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// What a preprocessor made of a source that settings name, to be assembled in its place.
    fn preprocessed(&mut self, _path: &Path) -> Option<Source> {
        None
    }
}

/// The file system. Relative paths start at a root folder, which thus stays out of every output.
#[derive(Clone, Debug, Default)]
pub struct DiskFiles {
    root: PathBuf,
}

impl DiskFiles {
    /// Files relative to `root`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }
}

impl Files for DiskFiles {
    fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let path = self.root.join(path);
        // Asked before opening, since opening a pipe waits for a writer.
        let metadata = fs::metadata(&path)?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if !metadata.is_file() {
            return Err(io::Error::other("it is a device or a pipe, not a regular file"));
        }
        within(metadata.len(), limit)?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        fs::File::open(&path)?.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        within(bytes.len() as u64, limit)?;
        Ok(bytes)
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>> {
        let folder = Path::new(".").join(&self.root).join(folder);
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl MemoryFiles {
    /// Adds a file, or replaces the one at that path.
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> &mut Self {
        self.files.insert(without_dots(path.as_ref()), bytes.into());
        self
    }
}

impl Files for MemoryFiles {
    fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = self.files.get(&without_dots(path)).ok_or(io::ErrorKind::NotFound)?;
        within(bytes.len() as u64, limit)?;
        Ok(bytes.clone())
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>> {
        let folder = without_dots(folder);
        let below = self.files.keys().filter_map(|path| path.strip_prefix(&folder).ok());
        let mut names: Vec<_> = below.filter_map(|rest| Some(rest.iter().next()?.into())).collect();
        names.dedup();
        Ok(names)
    }
}

fn within(size: u64, limit: u64) -> io::Result<()> {
    if size > limit {
        let message = format!("it is larger than the size limit of {limit} bytes (`max-size`)");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// Resolves `.` and `..` by name alone, which is right where there are no links.
pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
