//! Lets one build at a time write to a folder. The system drops a lock when its process ends.

use std::fs::{self, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, io, thread};

/// A build holds a lock only while it writes, so by then the holder is something else.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

/// The sole right to write to a folder, until it is dropped.
pub(crate) struct Lock {
    _handle: fs::File,
}

impl Lock {
    /// Waits for the folder. Nothing if it is missing, or its file system has no locks.
    pub(super) fn take(folder: &Path, patience: Duration) -> io::Result<Option<Self>> {
        let Ok(handle) = open(folder) else { return Ok(None) };
        let start = Instant::now();
        loop {
            match handle.try_lock() {
                Ok(()) => return Ok(Some(Self { _handle: handle })),
                Err(TryLockError::Error(_)) => return Ok(None),
                Err(TryLockError::WouldBlock) if start.elapsed() >= patience => {
                    let seconds = patience.as_secs();
                    let message = format!("another program has kept it locked for {seconds} s");
                    return Err(io::Error::new(io::ErrorKind::TimedOut, message));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}

/// A lock file in the folder would be litter, and would change the date that watchers go by.
fn open(folder: &Path) -> io::Result<fs::File> {
    if cfg!(unix) {
        // With the `.`, a pipe of that name is refused rather than waited for.
        return fs::File::open(folder.join("."));
    }
    // Windows cannot lock a folder.
    let key = crc32fast::hash(folder.canonicalize()?.as_os_str().as_encoded_bytes());
    let stand_in = env::temp_dir().join(format!("romsmith-{key:08x}.lock"));
    fs::File::options().write(true).create(true).truncate(false).open(stand_in)
}

#[cfg(test)]
mod tests {
    use super::{Duration, Lock};

    #[test]
    fn a_lock_keeps_others_out_until_it_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let take = || Lock::take(folder.path(), Duration::from_millis(10));
        let first = take().unwrap();
        assert!(take().is_err_and(|why| why.to_string().contains("kept it locked")));
        drop(first);
        assert!(take().unwrap().is_some());
    }
}
