//! Replaces a set of files so that old and new ones are never there together.
//!
//! Each is first written under a temporary name, so a failure until then changes nothing. No system
//! can rename several files in one step. Therefore all the old ones leave before a new one arrives,
//! and a build that is killed in between leaves a set with gaps, but not a mixed one.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, mem};

use romsmith::diagnostic::Diagnostic;

use super::temporary::Temporary;
use super::{Destination, File, Target, folder_of};
use crate::Error;

/// A file that waits for its turn.
enum Staged {
    Unchanged,
    /// Unchanged, but due a new date. Replacing it would make some file systems wait for the disk.
    Touched(PathBuf),
    Renamed(Temporary, PathBuf),
    Stream(Option<PathBuf>),
}

/// What a build changes beside its outputs.
#[derive(Default)]
pub(super) struct Upkeep {
    /// Earlier outputs that have no successor, each with the locked folder that covers it.
    pub stale: Vec<(PathBuf, PathBuf)>,
    /// The path and new text of each ledger; no text if it has nothing left to list.
    pub ledgers: Vec<(PathBuf, Option<String>)>,
}

pub(super) fn write_all(files: &[&File], upkeep: &Upkeep, out_dir: &Path) -> Result<(), Error> {
    let failed = |file: &File, why: io::Error| {
        let path = file.target.resolve(out_dir);
        let name = path.map_or("to standard output".into(), |it| format!("`{}`", it.display()));
        Error::from(file.error(format!("cannot write {name}: {why}")))
    };
    let cannot = |verb: &str, path: &Path, why: io::Error| {
        Error::from(Diagnostic::error(format!("cannot {verb} `{}`: {why}", path.display())))
    };
    let (mut waiting, mut ledgers) = (Vec::new(), Vec::new());
    let mut leaving = upkeep.stale.clone();
    for &file in files {
        let is_named = matches!(file.target, Target::Named(_));
        let staged = match file.target.destination(out_dir) {
            Destination::Stream(device) => Staged::Stream(device),
            Destination::File { path, folder } => {
                let staged = stage(&path, &folder, &file.bytes, is_named);
                if let Ok(Staged::Renamed(..)) = staged {
                    leaving.push((path, folder));
                }
                staged.map_err(|why| failed(file, why))?
            }
        };
        waiting.push((file, staged));
    }
    for (path, text) in &upkeep.ledgers {
        if let Some(text) = text {
            let staged = stage(path, folder_of(path), text.as_bytes(), false);
            ledgers.push((path, staged.map_err(|why| cannot("write", path, why))?));
        }
    }
    // Streams go first, since they can still fail.
    for (file, staged) in waiting.iter_mut().filter(|it| matches!(it.1, Staged::Stream(_))) {
        let stream = mem::replace(staged, Staged::Unchanged);
        commit(stream, &file.bytes).map_err(|why| failed(file, why))?;
    }
    // A single file is replaced in one step, and so is never missing.
    if upkeep.stale.is_empty() && leaving.len() == 1 {
        leaving.clear();
    }
    let _old = set_aside(&leaving).map_err(|(path, why)| cannot("replace", path, why))?;
    // A ledger lists a file before that arrives.
    for (path, staged) in ledgers {
        commit(staged, &[]).map_err(|why| cannot("write", path, why))?;
    }
    // The first output leaves first and arrives last, so to Make a set with gaps is out of date.
    for (file, staged) in waiting.into_iter().rev() {
        commit(staged, &file.bytes).map_err(|why| failed(file, why))?;
    }
    upkeep.ledgers.iter().filter(|it| it.1.is_none()).for_each(|it| _ = fs::remove_file(&it.0));
    Ok(())
}

/// Moves all the files out of the way, or none.
fn set_aside(files: &[(PathBuf, PathBuf)]) -> Result<Vec<(Temporary, &Path)>, (&Path, io::Error)> {
    let mut moved = Vec::new();
    for (path, folder) in files {
        match Temporary::set_aside(path, folder) {
            Ok(old) => moved.push((old, path.as_path())),
            Err(why) if why.kind() == io::ErrorKind::NotFound => {}
            Err(why) => {
                moved.into_iter().rev().for_each(|(old, path)| _ = old.rename(path));
                return Err((path, why));
            }
        }
    }
    Ok(moved)
}

fn stage(path: &Path, folder: &Path, bytes: &[u8], is_named: bool) -> io::Result<Staged> {
    let earlier = fs::symlink_metadata(path).ok();
    match &earlier {
        Some(it) if it.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(it) if it.is_file() && holds(path, bytes, is_named) => {
            return Ok(if is_named { Staged::Touched(path.into()) } else { Staged::Unchanged });
        }
        None if !is_named => fs::create_dir_all(folder_of(path))?,
        _ => {}
    }
    let (temporary, mut handle) = Temporary::create(folder)?;
    handle.write_all(bytes)?;
    if let Some(earlier) = earlier.filter(fs::Metadata::is_file) {
        // Some file systems have no permissions to keep.
        _ = handle.set_permissions(earlier.permissions());
    }
    Ok(Staged::Renamed(temporary, path.into()))
}

/// Whether a regular file has just these bytes and, if that is asked, can be written to.
pub(super) fn holds(path: &Path, bytes: &[u8], is_writable: bool) -> bool {
    let mut earlier = Vec::new();
    path.metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64)
        && fs::File::options()
            .read(true)
            .write(is_writable)
            .open(path)
            .and_then(|mut handle| handle.read_to_end(&mut earlier))
            .is_ok_and(|_| earlier == bytes)
}

fn commit(staged: Staged, bytes: &[u8]) -> io::Result<()> {
    match staged {
        Staged::Unchanged => Ok(()),
        // A write is dated by the same coarse clock as an edit of a source, unlike a date that we set.
        Staged::Touched(path) => {
            let mut handle = fs::File::options().write(true).open(path)?;
            handle.write_all(&bytes[..bytes.len().min(1)])
        }
        Staged::Renamed(temporary, path) => temporary.rename(&path),
        Staged::Stream(Some(device)) => fs::write(device, bytes),
        Staged::Stream(None) => {
            let mut stdout = io::stdout().lock();
            stdout.write_all(bytes).and_then(|()| stdout.flush())
        }
    }
}

pub(crate) fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    fs::File::options().write(true).open(path)?.set_modified(time)
}
