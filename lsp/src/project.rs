//! Builds one manifest, or one file that has none, from the editor's text.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use romsmith::diagnostic::Diagnostic;
use romsmith::source::{Encoding, Source};
use romsmith_build::{Build, Editor, Report};

use crate::crates::Crates;
use crate::index::Index;
use crate::paths::identity;

pub const MANIFEST: &str = "asm.toml";

/// The texts that beat those on disk, by the [`identity`] of their files.
pub type Texts = BTreeMap<PathBuf, Arc<Source>>;

/// An edit has arrived, so the work was given up.
pub struct Stale;

/// What is needed to build a project again.
#[derive(Clone, Debug)]
pub struct Builder {
    /// The manifest, or else the one source.
    pub origin: PathBuf,
    pub texts: Texts,
    pub is_stale: Arc<AtomicBool>,
    /// Cargo takes longer than a build, so it is asked once.
    pub crates: Arc<OnceLock<Crates>>,
}

impl Builder {
    pub fn has_manifest(&self) -> bool {
        self.origin.ends_with(MANIFEST)
    }

    pub fn build(self) -> Result<Project, Stale> {
        let mut build = Build::new();
        if self.has_manifest() {
            build.manifest(&self.origin);
        } else {
            build.source(&self.origin);
        }
        let check = || if self.is_stale.load(Ordering::Relaxed) { Err(Stale) } else { Ok(()) };
        check()?;
        let overlay = Arc::new(Overlay { builder: self.clone(), asked: Mutex::default() });
        let report = build.preview(overlay.clone());
        check()?;
        let asked = overlay.asked.lock().unwrap_or_else(PoisonError::into_inner).drain().collect();
        let libraries = report.drafts.iter().flat_map(|it| it.libraries.clone()).collect();
        Ok(Project { builder: self, report, asked, libraries, index: None })
    }
}

#[derive(Debug)]
struct Overlay {
    builder: Builder,
    asked: Mutex<HashSet<PathBuf>>,
}

impl Editor for Overlay {
    fn unsaved(&self, path: &Path, encoding: Encoding) -> Option<Vec<u8>> {
        let file = identity(path);
        let text = self.builder.texts.get(&file).map(|it| it.text());
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(file);
        let (text, mut bytes) = (text?, Vec::new());
        if encoding == Encoding::UTF_8 {
            return Some(text.into());
        }
        let fits = encoding.can_encode() && encoding.encode(text, &mut bytes).is_ok();
        // The byte order mark beats the setting.
        Some(if fits { bytes } else { format!("\u{feff}{text}").into() })
    }

    fn libraries(&self, root: &Path) -> Vec<Vec<(String, PathBuf)>> {
        self.builder.crates.get_or_init(|| Crates::find(root)).families.clone()
    }

    fn stop(&self) -> Arc<AtomicBool> {
        self.builder.is_stale.clone()
    }
}

/// What came of a build.
pub struct Project {
    pub builder: Builder,
    pub report: Report,
    /// Each file that was read or sought.
    pub asked: HashSet<PathBuf>,
    libraries: BTreeMap<String, PathBuf>,
    /// Most edits are followed by another before any request, so this is made on demand.
    index: Option<Arc<Index>>,
}

impl Project {
    /// The whole path of a file that a message or an assembly names.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.report.root.join(self.in_library(path).as_deref().unwrap_or(path))
    }

    pub fn in_library(&self, path: &Path) -> Option<PathBuf> {
        self.libraries.iter().find_map(|(name, it)| Some(it.join(path.strip_prefix(name).ok()?)))
    }

    /// Whether a file that it has read differs on disk, or among these texts.
    pub fn is_outdated(&self, texts: &Texts) -> bool {
        let old = &self.builder.texts;
        let differs = |file| old.get(file).map(Arc::as_ptr) != texts.get(file).map(Arc::as_ptr);
        old.keys().chain(texts.keys()).any(|it| self.asked.contains(it) && differs(it))
            || self.report.inputs.changed()
            || self.builder.crates.get().is_some_and(Crates::changed)
    }

    /// Some errors cost more than their line: a macro without its end, or a repeat that runs away.
    /// The index then comes from a build without that line.
    pub fn index(&mut self) -> Result<Arc<Index>, Stale> {
        const MOST_LINES_LEFT_OUT: usize = 4;
        if let Some(index) = &self.index {
            return Ok(index.clone());
        }
        let mut best = Index::new(self);
        let mut next = self.without_worst_line(&best);
        for _ in 0..MOST_LINES_LEFT_OUT {
            let Some(builder) = next else { break };
            let mended = builder.build()?;
            let index = Index { is_mended: true, ..Index::new(&mended) };
            next = mended.without_worst_line(&index);
            if index.statements() > best.statements() {
                best = index;
            }
        }
        Ok(self.index.insert(Arc::new(best)).clone())
    }

    fn without_worst_line(&self, index: &Index) -> Option<Builder> {
        let drafts = &self.report.drafts;
        let was_cut_short = drafts.is_empty() || drafts.iter().any(|it| it.assembly.is_none());
        let culprit = |error: &Diagnostic| {
            let call = error.backtrace.first().filter(|it| !it.message.ends_with("included here"));
            let call = call.filter(|_| was_cut_short).map(|it| &it.location);
            let location = call.or(error.location.as_ref())?;
            let file = identity(&self.resolve(&location.path));
            let (text, line) = (self.builder.texts.get(&file)?, location.line.checked_sub(1)?);
            let line = (line < text.line_starts().len()).then(|| text.line_range(line))?;
            let goes_on = index.file(&file).is_some_and(|it| it.has_run(line.end..usize::MAX));
            (was_cut_short || !goes_on).then_some((file, text, line))
        };
        let mut errors = self.report.diagnostics.iter().rev().filter(|it| it.is_error());
        let (file, text, line) = errors.find_map(culprit)?;
        let (mut builder, mut text) = (self.builder.clone(), text.text().to_owned());
        text.replace_range(line, "");
        builder.texts.insert(file, Arc::new(Source::new(PathBuf::new(), text)));
        Some(builder)
    }
}
