//! The files that a build reads, and the record of them that Cargo, Make and `--watch` go by.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{env, fs, io};

use romsmith::source::{DiskFiles, Encoding, Files, MemoryFiles, Source};

use crate::Editor;

/// The folder, not on any disk, of the files that the caller or another image supplies.
pub(crate) const SUPPLIED: &str = "<generated>";

/// As many symbolic links as Linux follows in one path.
pub(crate) const MOST_LINKS: usize = 40;

/// When a file or folder was last changed, its size, and which one it is; nothing if it is not there.
type Stamp = Option<(SystemTime, u64, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(here(path)).ok()?;
    #[cfg(unix)]
    let identity = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let identity = 0;
    Some((metadata.modified().ok()?, metadata.len(), identity))
}

/// The empty path means the current folder, but not to the system.
pub(crate) fn here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// The path without `.` parts.
pub(crate) fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// Everything whose change could change the result of a build, as it was when it was read.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    files: BTreeMap<PathBuf, Stamp>,
    /// Folders whose list of names counted.
    folders: BTreeMap<PathBuf, Stamp>,
    /// Paths where a new file would be read.
    missing: BTreeMap<PathBuf, Stamp>,
    variables: BTreeSet<String>,
}

impl Inputs {
    /// The files that were read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    /// The folders in which a new file could change the result.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let (mut seen, mut folders) = (BTreeSet::new(), BTreeSet::new());
        let searched = self.missing.keys().filter_map(|path| path.parent());
        for path in searched.chain(self.folders.keys().map(PathBuf::as_path)) {
            if seen.insert(path.to_path_buf()) {
                folders.extend(path.ancestors().map(here).find(|it| it.is_dir()).map(Into::into));
            }
        }
        folders
    }

    /// The symbolic links on the way to any input. One that is changed may lead to an older file.
    /// Those of the system, such as `/tmp` on macOS, are left out.
    pub(crate) fn links(&self) -> BTreeSet<PathBuf> {
        let (mut links, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let inputs = self.files.keys().chain(self.folders.keys()).chain(self.missing.keys());
        let mut waiting: Vec<_> = inputs.map(|path| (path.clone(), 0)).collect();
        while let Some((path, depth)) = waiting.pop() {
            for (step, folder) in path.ancestors().zip(path.ancestors().skip(1)) {
                if seen.insert(step.to_path_buf())
                    && !(folder.has_root() && folder.parent().is_none())
                    && let Ok(target) = fs::read_link(step)
                {
                    links.insert(step.to_path_buf());
                    waiting.extend((depth < MOST_LINKS).then(|| (folder.join(target), depth + 1)));
                }
            }
        }
        links
    }

    /// The environment variables that were read.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(String::as_str)
    }

    /// Whether any file or folder has changed since it was read.
    pub fn changed(&self) -> bool {
        self.files_changed() || differs(&self.folders) || differs(&self.missing)
    }

    pub(crate) fn files_changed(&self) -> bool {
        differs(&self.files)
    }

    pub(crate) fn note_file(&mut self, path: PathBuf) {
        note(&mut self.files, path);
    }

    pub(crate) fn note_folder(&mut self, path: PathBuf) {
        note(&mut self.folders, path);
    }

    pub(crate) fn note_missing(&mut self, path: PathBuf) {
        note(&mut self.missing, path);
    }

    /// Reads an environment variable.
    pub(crate) fn variable(&mut self, name: &str) -> Option<OsString> {
        self.variables.insert(name.into());
        env::var_os(name)
    }

    pub(crate) fn merge(&mut self, later: &Inputs) {
        let maps = [&mut self.files, &mut self.folders, &mut self.missing];
        for (map, later) in maps.into_iter().zip([&later.files, &later.folders, &later.missing]) {
            for (path, stamp) in later {
                map.entry(path.clone()).or_insert(*stamp);
            }
        }
        self.variables.extend(later.variables.iter().cloned());
    }
}

fn note(stamps: &mut BTreeMap<PathBuf, Stamp>, path: PathBuf) {
    stamps.entry(path).or_insert_with_key(|path| stamp(path));
}

fn differs(stamps: &BTreeMap<PathBuf, Stamp>) -> bool {
    stamps.iter().any(|(path, then)| stamp(path) != *then)
}

/// The files of a project: those below its root, and those that are supplied from memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Project {
    /// The manifest's folder. Paths given to [`Files`] start here; those in `inputs` include it.
    pub root: PathBuf,
    pub out_dir: PathBuf,
    pub inputs: Inputs,
    /// The manifest's `test` table.
    pub tests: Option<crate::Given>,
    /// The record of the build script whose work a test repeats.
    pub script: Option<String>,
    memory: MemoryFiles,
    supplied: BTreeSet<PathBuf>,
    preprocessed: Vec<Source>,
    /// Its text beats that on disk, and comes in the `encoding` of the sources.
    pub editor: Option<Arc<dyn Editor>>,
    pub encoding: Option<Encoding>,
}

impl Project {
    pub fn new(root: PathBuf, out_dir: PathBuf) -> Self {
        Self { root, out_dir, ..Self::default() }
    }

    /// The same files, with an empty record.
    pub fn fork(&self) -> Self {
        let (memory, supplied) = (self.memory.clone(), self.supplied.clone());
        Self { memory, supplied, ..Self::new(self.root.clone(), self.out_dir.clone()) }
    }

    pub fn supply(&mut self, name: &Path, bytes: &[u8]) {
        self.memory.insert(Path::new(SUPPLIED).join(name), bytes);
        self.supplied.insert(plain(name));
    }

    pub fn supplied(&self) -> impl Iterator<Item = &Path> {
        self.supplied.iter().map(PathBuf::as_path)
    }

    pub fn set_preprocessed(&mut self, source: Source) {
        self.preprocessed.push(source);
    }

    pub fn has_supplied(&self) -> bool {
        !self.supplied.is_empty()
    }

    /// The path to read for a source of this name, if it is no folder or glob.
    pub fn file_named(&mut self, name: &Path) -> Option<PathBuf> {
        if self.supplied.contains(name) {
            return Some(Path::new(SUPPLIED).join(name));
        }
        let path = self.root.join(name);
        if fs::metadata(&path).ok().is_none_or(|metadata| metadata.is_dir()) {
            self.unsaved(&path)?;
        }
        // It counts as an input even if an `END` keeps it from being read.
        self.inputs.note_file(path);
        Some(name.into())
    }

    fn unsaved(&self, path: &Path) -> Option<Vec<u8>> {
        self.editor.as_ref()?.unsaved(path, self.encoding.unwrap_or(Encoding::UTF_8))
    }

    /// A file on disk that was read where a supplied one of that name would have been.
    pub fn hiding_file(&self) -> Option<&Path> {
        let files = &self.inputs.files;
        files.keys().map(PathBuf::as_path).find(|&path| {
            self.supplied.iter().filter(|name| path.ends_with(name)).any(|name| {
                let folder = path.ancestors().nth(name.iter().count());
                files.keys().any(|other| other != path && other.parent() == folder)
            })
        })
    }
}

impl Files for Project {
    fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        use io::ErrorKind::{NotADirectory, NotFound};
        if path.starts_with(SUPPLIED) {
            return self.memory.read(path, limit);
        }
        let whole = self.root.join(path);
        // Taken before reading, so that no edit can fall between the two unseen.
        let stamp = stamp(&whole);
        let result = match self.unsaved(&whole) {
            Some(bytes) => Ok(bytes),
            None => DiskFiles::new(&self.root).read(path, limit),
        };
        if !result.as_ref().is_err_and(|why| matches!(why.kind(), NotFound | NotADirectory)) {
            self.inputs.files.entry(whole).or_insert(stamp);
        } else if !self.supplied.iter().any(|name| path.ends_with(name)) {
            // Under a supplied name, a new file would only be refused as a `hiding_file`.
            self.inputs.missing.insert(whole, None);
        }
        result
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>> {
        if folder.starts_with(SUPPLIED) {
            return self.memory.list(folder);
        }
        self.inputs.note_folder(self.root.join(folder));
        DiskFiles::new(&self.root).list(folder)
    }

    fn preprocessed(&mut self, path: &Path) -> Option<Source> {
        self.preprocessed.iter().find(|source| source.path() == path).cloned()
    }
}
