//! The open files, and the projects that they belong to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use lsp_types::{TextDocumentContentChangeEvent as Change, Uri};
use romsmith::source::Source;

use crate::crates::Crates;
use crate::paths::{self, identity};
use crate::positions::Units;
use crate::project::{Builder, MANIFEST, Project, Stale, Texts};

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub source: Arc<Source>,
    /// That of the editor's text, to which `source` may have added a line end.
    length: usize,
}

pub struct Workspace {
    pub units: Units,
    /// By the [`identity`] of their files.
    pub documents: BTreeMap<PathBuf, Document>,
    pub projects: Vec<Project>,
    /// Manifests that are built even if none of their files is open.
    pub pinned: Vec<PathBuf>,
    /// Whether a document or a project has changed since this was last reset.
    pub has_news: bool,
    is_stale: Arc<AtomicBool>,
    /// The libraries of each project, which outlast its builds.
    crates: BTreeMap<PathBuf, Arc<OnceLock<Crates>>>,
}

/// The key of a file among the documents.
pub fn file_of(uri: &Uri) -> Option<PathBuf> {
    Some(identity(&paths::path(uri)?))
}

impl Workspace {
    pub fn new(units: Units, is_stale: Arc<AtomicBool>) -> Self {
        let (documents, projects, pinned, crates) = Default::default();
        Self { units, documents, projects, pinned, has_news: false, is_stale, crates }
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) -> Option<()> {
        let (path, length) = (paths::path(&uri)?, text.len());
        let (file, source) = (identity(&path), Arc::new(Source::new(path, text)));
        self.documents.insert(file, Document { uri, version, source, length });
        self.has_news = true;
        Some(())
    }

    pub fn change(&mut self, uri: &Uri, version: i32, change: Change) -> Option<()> {
        let Document { source, length, .. } = self.documents.get(&file_of(uri)?)?;
        let text = match change {
            Change::TextDocumentContentChangeWholeDocument(it) => it.text,
            Change::TextDocumentContentChangePartial(it) => {
                let [start, end] = [it.range.start, it.range.end]
                    .map(|it| self.units.offset(source, it).min(*length));
                [&source.text()[..start], &it.text, &source.text()[end.max(start)..*length]]
                    .concat()
            }
        };
        self.open(uri.clone(), version, text)
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.retain(|_, it| it.uri != *uri);
        self.has_news = true;
    }

    pub fn texts(&self) -> Texts {
        self.documents.iter().map(|(file, it)| (file.clone(), it.source.clone())).collect()
    }

    /// Builds what has changed, and forgets the projects that no open file belongs to.
    pub fn refresh(&mut self) -> Result<(), Stale> {
        let (mut wanted, mut loose) = (BTreeSet::from_iter(self.pinned.clone()), Vec::new());
        for (file, Document { source, .. }) in &self.documents {
            match self.manifest_above(source.path()) {
                Some(manifest) => _ = wanted.insert(manifest),
                None => loose.push((file.clone(), source.path().to_path_buf())),
            }
        }
        wanted.iter().try_for_each(|it| self.build(it))?;
        // Those that were built last time go first, so that the choice stays the same.
        loose.sort_by_key(|(_, path)| self.projects.iter().all(|it| it.builder.origin != *path));
        for (file, path) in loose {
            // A file from a library, or one that another includes, is no program of its own.
            let reads =
                |it: &Project| wanted.contains(&it.builder.origin) && it.asked.contains(&file);
            if !self.projects.iter().any(reads) {
                self.build(&path)?;
                let own = self.projects.iter().find(|it| it.builder.origin == path);
                let is_included =
                    |it: &PathBuf| own.is_some_and(|own| own.asked.contains(&identity(it)));
                wanted.retain(|it| !is_included(it));
                wanted.insert(path);
            }
        }
        self.has_news |= self.projects.len() > wanted.len();
        self.projects.retain(|it| wanted.contains(&it.builder.origin));
        self.crates.retain(|origin, _| wanted.contains(origin));
        Ok(())
    }

    fn build(&mut self, origin: &Path) -> Result<(), Stale> {
        let texts = self.texts();
        // The old build goes first, so that there are never two in memory.
        self.projects.retain(|it| it.builder.origin != origin || !it.is_outdated(&texts));
        if self.projects.iter().all(|it| it.builder.origin != origin) {
            self.has_news = true;
            self.crates.retain(|_, it| !it.get().is_some_and(|it| it.changed()));
            let crates = self.crates.entry(origin.into()).or_default().clone();
            let is_stale = self.is_stale.clone();
            self.projects.push(Builder { origin: origin.into(), texts, is_stale, crates }.build()?);
        }
        Ok(())
    }

    pub fn manifest_above(&self, path: &Path) -> Option<PathBuf> {
        let mut manifests = path.ancestors().skip(1).map(|it| it.join(MANIFEST));
        manifests
            .find(|it| it.is_file() || self.documents.values().any(|open| open.source.path() == it))
    }

    /// Among the projects, the one that answers for a file: its own, unless only another reads it.
    pub fn project_of(&self, uri: &Uri) -> Option<usize> {
        let (file, own) = (file_of(uri)?, self.manifest_above(&paths::path(uri)?));
        let ranks = self
            .projects
            .iter()
            .map(|it| (it.asked.contains(&file), own.as_ref() == Some(&it.builder.origin)));
        ranks.zip(0..).filter(|it| it.0 != (false, false)).max().map(|it| it.1)
    }
}
