//! Symbolic links with plain names, for the inputs whose own names a depfile cannot hold.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::{folder_of, real};

/// The hidden folder of links beside a depfile.
pub(crate) struct Aliases {
    folder: PathBuf,
    current: Vec<PathBuf>,
}

impl Aliases {
    pub fn beside(depfile: &Path) -> Self {
        let key = crc32fast::hash(depfile.file_name().unwrap_or_default().as_encoded_bytes());
        let folder = folder_of(depfile).join(format!(".romsmith-inputs-{key:08x}"));
        Self { folder, current: Vec::new() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The path of a link to `input`, if the file system has links. It depends on `input` alone, so
    /// the links of an earlier depfile stay right until that is replaced.
    pub fn link(&mut self, input: &Path) -> Option<PathBuf> {
        let key = crc32fast::hash(input.as_os_str().as_encoded_bytes());
        let link = self.folder.join(format!("{key:08x}"));
        // A relative link stays within a checkout that is moved or copied.
        let (from, to) = (real(&self.folder), real(Path::new("")));
        let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
        let up = from.iter().skip(shared).map(|_| Component::ParentDir);
        let target = up.chain(to.components().skip(shared)).collect::<PathBuf>().join(input);
        let is_right = || fs::read_link(&link).is_ok_and(|it| it == target);
        if !is_right() && !self.current.contains(&link) {
            _ = fs::remove_file(&link);
            _ = fs::create_dir_all(&self.folder).and_then(|()| symlink(&target, &link));
        }
        is_right().then(|| self.current.push(link.clone()))?;
        Some(link)
    }

    /// Removes the links that were not asked for, and the folder if that was all.
    pub fn prune(self) {
        if self.folder.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            let paths =
                fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|it| it.path());
            for path in paths.filter(|path| path.is_symlink() && !self.current.contains(path)) {
                _ = fs::remove_file(path);
            }
            _ = fs::remove_dir(self.folder);
        }
    }
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Windows asks for a privilege, and its Make and Ninja may go by the date of the link itself.
#[cfg(not(unix))]
fn symlink(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
