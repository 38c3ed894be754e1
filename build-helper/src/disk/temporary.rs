//! Files and folders that last no longer than a build or, if that is killed, until the next one.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{fs, io, process};

use super::lock::{Lock, PATIENCE};

const PREFIX: &str = ".romsmith-";
const SUFFIX: &str = ".tmp";

/// A file that is removed unless it is renamed. Its maker holds the lock of its folder.
pub(super) struct Temporary(Option<PathBuf>);

impl Temporary {
    pub fn create(folder: &Path) -> io::Result<(Self, fs::File)> {
        let (path, handle) = with_new_name(folder, |path| fs::File::create_new(path))?;
        Ok((Self(Some(path)), handle))
    }

    /// Moves a file out of the way, in a manner that [`rename`](Self::rename) can undo.
    pub fn set_aside(path: &Path, folder: &Path) -> io::Result<Self> {
        // Renaming over a file would make some file systems wait for the disk.
        let (aside, ()) = with_new_name(folder, |aside| match fs::symlink_metadata(aside) {
            Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
            Err(_) => fs::rename(path, aside),
        })?;
        Ok(Self(Some(aside)))
    }

    pub fn rename(mut self, to: &Path) -> io::Result<()> {
        self.0.iter().try_for_each(|from| fs::rename(from, to))?;
        self.0 = None;
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            _ = fs::remove_file(path);
        }
    }
}

/// A folder for the files of another program. Its own lock shows that it is still in use.
pub(crate) struct ScratchFolder {
    pub path: PathBuf,
    _lock: Option<Lock>,
}

impl ScratchFolder {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let parent = std::path::absolute(crate::inputs::here(parent))?;
        fs::create_dir_all(&parent)?;
        let _no_sweep_meanwhile = lock_and_sweep(&parent)?;
        let (path, ()) = with_new_name(&parent, |path| fs::create_dir(path))?;
        Ok(Self { _lock: Lock::take(&path, PATIENCE)?, path })
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
    }
}

/// Locks a folder, and removes what killed builds have left there.
pub(super) fn lock_and_sweep(folder: &Path) -> io::Result<Option<Lock>> {
    let Some(lock) = Lock::take(folder, PATIENCE)? else { return Ok(None) };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|it| it.file_name().to_str().is_some_and(is_temporary)) {
        if !entry.file_type().is_ok_and(|it| it.is_dir()) {
            _ = fs::remove_file(entry.path());
        } else if let Ok(Some(_unused)) = Lock::take(&entry.path(), Duration::ZERO) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(Some(lock))
}

fn is_temporary(name: &str) -> bool {
    let numbers = name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(SUFFIX));
    numbers.is_some_and(|it| it.split('-').all(|number| number.parse::<u32>().is_ok()))
}

fn with_new_name<T>(
    folder: &Path,
    make: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(PathBuf, T)> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    loop {
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let path = folder.join(format!("{PREFIX}{}-{serial}{SUFFIX}", process::id()));
        match make(&path) {
            Err(why) if why.kind() == io::ErrorKind::AlreadyExists => {}
            made => return made.map(|made| (path, made)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{ScratchFolder, fs, lock_and_sweep};

    #[test]
    fn only_what_no_build_uses_is_swept() {
        let folder = tempfile::tempdir().unwrap();
        let in_use = ScratchFolder::create(folder.path()).unwrap();
        let [left, mine] =
            [".romsmith-1-2.tmp", ".romsmith-a.tmp"].map(|it| folder.path().join(it));
        fs::create_dir_all(left.join("deep")).and_then(|()| fs::write(&mine, "")).unwrap();
        lock_and_sweep(folder.path()).unwrap();
        assert!(in_use.path.exists() && mine.exists() && !left.exists());
    }
}
