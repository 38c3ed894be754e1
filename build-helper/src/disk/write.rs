//! Writes a set of files so that a failure leaves the earlier ones whole.
//!
//! Each is first written under a temporary name beside its target. Only when all are there are they
//! renamed, which takes no space and replaces a file in one step.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, process};

use super::{File, Target};
use crate::Error;

/// A file that waits for its turn.
enum Staged {
    Unchanged,
    /// Unchanged, but due a new date. Replacing it would make some file systems wait for the disk.
    Touched(fs::File),
    Renamed {
        temporary: Temporary,
        path: PathBuf,
    },
    /// A device or a pipe, which cannot be replaced.
    Device(PathBuf),
    Stdout,
}

/// Removes its file unless that has been renamed.
struct Temporary(Option<PathBuf>);

impl Drop for Temporary {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            _ = fs::remove_file(path);
        }
    }
}

pub(crate) fn write_all(files: &[&File], out_dir: &Path) -> Result<(), Error> {
    let failed = |file: &File, why: io::Error| {
        let path = file.target.resolve(out_dir);
        let name = path.map_or("to standard output".into(), |it| format!("`{}`", it.display()));
        Error::from(file.error(format!("cannot write {name}: {why}")))
    };
    let (mut waiting, mut serial) = (Vec::new(), 0);
    for &file in files {
        waiting.push((file, stage(file, out_dir, &mut serial).map_err(|why| failed(file, why))?));
    }
    // Streams go first, since they can still fail.
    let is_stream = |staged: &Staged| matches!(staged, Staged::Device(_) | Staged::Stdout);
    let (streams, others): (Vec<_>, _) = waiting.into_iter().partition(|it| is_stream(&it.1));
    for (file, staged) in streams.into_iter().chain(others) {
        commit(staged, &file.bytes).map_err(|why| failed(file, why))?;
    }
    Ok(())
}

fn stage(file: &File, out_dir: &Path, serial: &mut u32) -> io::Result<Staged> {
    let Some(mut path) = file.target.resolve(out_dir) else { return Ok(Staged::Stdout) };
    let is_named = matches!(file.target, Target::Named(_));
    let mut earlier = fs::symlink_metadata(&path).ok();
    // The user's own link is followed. One in the output folder is replaced, wherever it leads.
    if is_named && earlier.as_ref().is_some_and(fs::Metadata::is_symlink) {
        earlier = fs::metadata(&path).ok();
        if earlier.as_ref().is_some_and(fs::Metadata::is_file) {
            path = path.canonicalize()?;
        }
    }
    match &earlier {
        Some(it) if it.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(it) if is_named && !it.is_file() => return Ok(Staged::Device(path)),
        Some(it) if it.is_file() && it.len() == file.bytes.len() as u64 => {
            if let Some(handle) = open_if_same(&path, &file.bytes, is_named) {
                return Ok(if is_named { Staged::Touched(handle) } else { Staged::Unchanged });
            }
        }
        None if !is_named => fs::create_dir_all(path.parent().unwrap_or(out_dir))?,
        _ => {}
    }
    let (temporary, mut handle) = create_beside(&path, serial)?;
    handle.write_all(&file.bytes)?;
    if let Some(earlier) = earlier.filter(fs::Metadata::is_file) {
        // Some file systems have no permissions to keep.
        _ = handle.set_permissions(earlier.permissions());
    }
    Ok(Staged::Renamed { temporary, path })
}

fn open_if_same(path: &Path, bytes: &[u8], for_writing: bool) -> Option<fs::File> {
    let mut handle = fs::File::options().read(true).write(for_writing).open(path).ok()?;
    let mut earlier = Vec::new();
    handle.read_to_end(&mut earlier).and_then(|_| handle.rewind()).ok()?;
    (earlier == bytes).then_some(handle)
}

fn create_beside(path: &Path, serial: &mut u32) -> io::Result<(Temporary, fs::File)> {
    loop {
        *serial += 1;
        let temporary = path.with_file_name(format!(".romsmith-{}-{serial}.tmp", process::id()));
        match fs::File::create_new(&temporary) {
            Err(why) if why.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|handle| (Temporary(Some(temporary)), handle)),
        }
    }
}

fn commit(staged: Staged, bytes: &[u8]) -> io::Result<()> {
    match staged {
        Staged::Unchanged => {}
        // A write is dated by the same coarse clock as an edit of a source, unlike a date that we set.
        Staged::Touched(mut handle) => handle.write_all(&bytes[..bytes.len().min(1)])?,
        Staged::Renamed { mut temporary, path } => {
            if let Some(from) = &temporary.0 {
                fs::rename(from, path)?;
            }
            temporary.0 = None;
        }
        Staged::Device(path) => fs::write(path, bytes)?,
        Staged::Stdout => {
            let mut stdout = io::stdout().lock();
            stdout.write_all(bytes)?;
            stdout.flush()?;
        }
    }
    Ok(())
}

pub(crate) fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    fs::File::options().write(true).open(path)?.set_modified(time)
}
