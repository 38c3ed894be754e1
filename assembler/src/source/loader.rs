//! Finds files, and records every path that the result depends on.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use super::{Encoding, Files, Source};

/// Every path whose change could change an assembly, as [`Files`] was asked for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inputs {
    /// Files that were read, or that exist and could not be read.
    pub read: BTreeSet<PathBuf>,
    /// Paths that were tried and not found: a new file there would be read instead.
    pub missing: BTreeSet<PathBuf>,
    /// Folders that were searched for a name in another letter case.
    pub listed: BTreeSet<PathBuf>,
}

/// Why a file could not be had.
#[derive(Debug)]
#[non_exhaustive]
pub enum LoadError {
    /// No searched folder has it.
    NotFound {
        /// The name that was sought.
        name: PathBuf,
        /// The folders that were searched, in order.
        folders: Vec<PathBuf>,
    },
    /// These files differ from the name, and from each other, only in letter case.
    Ambiguous(PathBuf, PathBuf),
    /// The file is there, but reading it failed.
    Unreadable(PathBuf, io::Error),
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFound { name, .. } => write!(f, "cannot find the file `{}`", name.display()),
            Self::Ambiguous(one, other) => write!(
                f,
                "the name fits both `{}` and `{}`; write it in the exact letter case",
                one.display(),
                other.display()
            ),
            Self::Unreadable(path, why) => write!(f, "cannot read `{}`: {why}", path.display()),
        }
    }
}

impl std::error::Error for LoadError {}

/// [`Files`] with a search path and a record of what was asked for.
pub struct Loader<'a> {
    files: &'a mut dyn Files,
    include: &'a [PathBuf],
    encoding: Encoding,
    /// Whether strings are to be encoded back to the bytes that their file has.
    pub(crate) keeps_bytes: bool,
    size_limit: u64,
    listings: HashMap<PathBuf, Vec<OsString>>,
    inputs: Inputs,
}

impl fmt::Debug for Loader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Loader").field("inputs", &self.inputs).finish_non_exhaustive()
    }
}

impl<'a> Loader<'a> {
    /// A loader that searches the `include` folders and decodes text as `encoding`.
    pub fn new(
        files: &'a mut dyn Files,
        include: &'a [PathBuf],
        encoding: Encoding,
        size_limit: u64,
    ) -> Self {
        let (listings, inputs) = Default::default();
        Self { files, include, encoding, keeps_bytes: false, size_limit, listings, inputs }
    }

    /// What has been read and tried so far.
    pub fn into_inputs(self) -> Inputs {
        self.inputs
    }

    /// Reads and decodes the file at exactly this path.
    pub fn open(&mut self, path: &Path) -> Result<Source, LoadError> {
        let missing = || LoadError::NotFound { name: path.into(), folders: Vec::new() };
        let bytes = self.read(path)?.ok_or_else(missing)?;
        let preprocessed = self.files.preprocessed(path);
        Ok(preprocessed.unwrap_or_else(|| self.decode(path.into(), bytes)))
    }

    /// Finds, reads and decodes a file that the file at `named_in` names.
    pub fn find_source(&mut self, name: &str, named_in: &Path) -> Result<Source, LoadError> {
        let (path, bytes) = self.find(name, named_in)?;
        Ok(self.decode(path, bytes))
    }

    fn decode(&self, path: PathBuf, bytes: Vec<u8>) -> Source {
        let decode = if self.keeps_bytes { Encoding::decode_reversibly } else { Encoding::decode };
        Source::decoded(path, decode(self.encoding, bytes))
    }

    /// Finds and reads a file: beside `named_in`, then in each include folder, and then in the
    /// same places ignoring letter case. `\` separates folders as `/` does.
    pub fn find(&mut self, name: &str, named_in: &Path) -> Result<(PathBuf, Vec<u8>), LoadError> {
        let name = PathBuf::from(name.replace('\\', "/"));
        let beside = named_in.parent().unwrap_or(Path::new(""));
        let folders = || std::iter::once(beside).chain(self.include.iter().map(PathBuf::as_path));
        let folders: Vec<&Path> = folders().collect();
        for exact in [true, false] {
            for folder in &folders {
                let path =
                    if exact { Some(folder.join(&name)) } else { self.respell(folder, &name)? };
                if let Some(path) = path
                    && let Some(bytes) = self.read(&path)?
                {
                    return Ok((path, bytes));
                }
            }
        }
        Err(LoadError::NotFound { name, folders: folders.into_iter().map(Into::into).collect() })
    }

    fn read(&mut self, path: &Path) -> Result<Option<Vec<u8>>, LoadError> {
        use io::ErrorKind::{NotADirectory, NotFound};
        match self.files.read(path, self.size_limit) {
            Err(why) if matches!(why.kind(), NotFound | NotADirectory) => {
                self.inputs.missing.insert(path.into());
                Ok(None)
            }
            result => {
                self.inputs.read.insert(path.into());
                result.map(Some).map_err(|why| LoadError::Unreadable(path.into(), why))
            }
        }
    }

    /// The path below `folder` that is `name` but for letter case.
    fn respell(&mut self, folder: &Path, name: &Path) -> Result<Option<PathBuf>, LoadError> {
        let mut path = folder.to_path_buf();
        for part in name.components() {
            let Component::Normal(wanted) = part else {
                path.push(part);
                continue;
            };
            self.inputs.listed.insert(path.clone());
            let names = self.listings.entry(path.clone()).or_insert_with(|| {
                let mut names = self.files.list(&path).unwrap_or_default();
                names.sort();
                names
            });
            let lower = wanted.to_string_lossy().to_lowercase();
            let alike: Vec<_> =
                names.iter().filter(|it| it.to_string_lossy().to_lowercase() == lower).collect();
            match alike[..] {
                [] => return Ok(None),
                [only] => path.push(only),
                _ if alike.iter().any(|it| *it == wanted) => path.push(wanted),
                [one, other, ..] => {
                    return Err(LoadError::Ambiguous(path.join(one), path.join(other)));
                }
            }
        }
        Ok(Some(path))
    }
}
