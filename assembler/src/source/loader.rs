//! Finds files, and records every path that the result depends on.

use std::collections::{BTreeMap, BTreeSet, HashMap};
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
    /// The name starts with that of a library, which has no such file.
    NotInLibrary {
        /// The library's name.
        library: String,
        /// The rest of the name.
        name: PathBuf,
        /// What the library has in the folder that was searched, or else at its top.
        others: Vec<OsString>,
    },
    /// The name is that of a built-in file, but this Cargo feature is off.
    FeatureOff(PathBuf, &'static str),
    /// These files differ from the name, and from each other, only in letter case.
    Ambiguous(PathBuf, PathBuf),
    /// The file is there, but reading it failed.
    Unreadable(PathBuf, io::Error),
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFound { name, .. } => write!(f, "cannot find the file `{}`", name.display()),
            Self::NotInLibrary { library, name, others } => {
                const SHOWN: usize = 8;
                write!(f, "the library `{library}` has no file `{}`", name.display())?;
                for (index, other) in others.iter().take(SHOWN).enumerate() {
                    let before = if index == 0 { "; it has" } else { "," };
                    write!(f, "{before} `{}`", other.display())?;
                }
                f.write_str(if others.len() > SHOWN { " and more" } else { "" })
            }
            Self::FeatureOff(name, feature) => {
                write!(f, "`{}` needs the Cargo feature `{feature}`, which is off", name.display())
            }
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

/// A file of the library that comes with the assembler.
fn built_in(name: &Path) -> Option<Result<(PathBuf, Vec<u8>), LoadError>> {
    (name == Path::new("romsmith/zx0.inc")).then(|| {
        if cfg!(feature = "zx0") {
            Ok((name.into(), include_bytes!("../../library/zx0.inc").into()))
        } else {
            Err(LoadError::FeatureOff(name.into(), "zx0"))
        }
    })
}

/// [`Files`] with a search path and a record of what was asked for.
///
/// A path that starts with a library's name lies in that library. Only [`Files`] and the record
/// get the library's folder in its place, so that folder reaches no message and no output.
pub struct Loader<'a> {
    files: &'a mut dyn Files,
    include: &'a [PathBuf],
    pub(crate) libraries: BTreeMap<String, PathBuf>,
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
        let (libraries, listings, inputs) = Default::default();
        Self {
            files,
            include,
            libraries,
            encoding,
            keeps_bytes: false,
            size_limit,
            listings,
            inputs,
        }
    }

    /// What has been read and tried so far.
    pub fn into_inputs(self) -> Inputs {
        self.inputs
    }

    /// Reads and decodes the file at exactly this path.
    pub fn open(&mut self, path: &Path) -> Result<Source, LoadError> {
        let missing = || LoadError::NotFound { name: path.into(), folders: Vec::new() };
        let own = self.outside_libraries(path);
        let bytes = self.read(&own)?.ok_or_else(missing)?;
        Ok(match self.files.preprocessed(path) {
            Some(source) => source.renamed(own),
            None => self.decode(own, bytes),
        })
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
    ///
    /// A name that starts with a library's is sought in that library instead. A library's own
    /// files still look beside themselves first, so no other library can take a folder from them.
    /// The built-in files under `romsmith/` come last.
    pub fn find(&mut self, name: &str, named_in: &Path) -> Result<(PathBuf, Vec<u8>), LoadError> {
        self.find_in(name, &[named_in.parent().unwrap_or(Path::new(""))], self.include)
    }

    /// As [`find_source`](Self::find_source), for a syntax that looks in several `near` folders.
    pub(crate) fn find_source_in(
        &mut self,
        name: &str,
        near: &[&Path],
    ) -> Result<Source, LoadError> {
        let (path, bytes) = self.find_in(name, near, self.include)?;
        Ok(self.decode(path, bytes))
    }

    /// As [`find`](Self::find), in the `near` folders and then in some that settings name.
    pub(crate) fn find_in(
        &mut self,
        name: &str,
        near: &[&Path],
        include: &[PathBuf],
    ) -> Result<(PathBuf, Vec<u8>), LoadError> {
        let name = PathBuf::from(name.replace('\\', "/"));
        let folders: Vec<PathBuf> = if self.in_library(&name).is_some() {
            let own = near.iter().find(|it| self.in_library(it).is_some());
            own.into_iter().map(PathBuf::from).chain([PathBuf::new()]).collect()
        } else {
            let include = include.iter().map(|folder| self.outside_libraries(folder));
            near.iter().map(PathBuf::from).chain(include).collect()
        };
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
        let Some((library, rest)) = self.in_library(&name) else {
            return built_in(&name).unwrap_or(Err(LoadError::NotFound { name, folders }));
        };
        let mut listings = name.ancestors().skip(1).filter_map(|it| self.listings.get(it));
        let others = listings.find(|names| !names.is_empty()).cloned().unwrap_or_default();
        Err(LoadError::NotInLibrary { library: library.into(), name: rest.into(), others })
    }

    /// The name of the library that a path lies in, and the path from there.
    fn in_library<'p>(&self, path: &'p Path) -> Option<(&'p str, &'p Path)> {
        let mut parts = path.components();
        let first = parts.next()?.as_os_str().to_str()?;
        self.libraries.contains_key(first).then_some((first, parts.as_path()))
    }

    /// A path from the settings, with `./` before it if it would be taken for a library's.
    fn outside_libraries(&self, path: &Path) -> PathBuf {
        self.in_library(path).map_or_else(|| path.into(), |_| Path::new(".").join(path))
    }

    /// The path as [`Files`] knows it.
    fn real(&self, path: &Path) -> PathBuf {
        let Some((library, rest)) = self.in_library(path) else { return path.into() };
        self.libraries[library].iter().chain(rest).collect()
    }

    fn read(&mut self, path: &Path) -> Result<Option<Vec<u8>>, LoadError> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let real = self.real(path);
        match self.files.read(&real, self.size_limit) {
            Err(why) if matches!(why.kind(), NotFound | NotADirectory) => {
                self.inputs.missing.insert(real);
                Ok(None)
            }
            result => {
                self.inputs.read.insert(real);
                result.map(Some).map_err(|why| LoadError::Unreadable(path.into(), why))
            }
        }
    }

    /// The path below `folder` that is `name` but for letter case.
    fn respell(&mut self, folder: &Path, name: &Path) -> Result<Option<PathBuf>, LoadError> {
        let mut path = folder.to_path_buf();
        for part in name.components() {
            let wanted = part.as_os_str();
            let is_library = path.as_os_str().is_empty() && self.in_library(name).is_some();
            if is_library || !matches!(part, Component::Normal(_)) {
                path.push(part);
                continue;
            }
            let real = self.real(&path);
            let names = self.listings.entry(path.clone()).or_insert_with(|| {
                let mut names = self.files.list(&real).unwrap_or_default();
                names.sort();
                names
            });
            self.inputs.listed.insert(real);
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
