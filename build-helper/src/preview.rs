//! A build of an editor's text, which writes nothing.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use romsmith::image::Assembly;
use romsmith::source::Encoding;

use crate::{Build, Report};

/// What [`Build::preview`] asks of its caller.
pub trait Editor: Debug + Send + Sync {
    /// If the file is open, the bytes that saving it would give, where sources have this encoding.
    fn unsaved(&self, path: &Path, encoding: Encoding) -> Option<Vec<u8>>;

    /// For each library crate that the package around a folder depends on, its name and folder,
    /// and then those of all its own libraries.
    fn libraries(&self, root: &Path) -> Vec<Vec<(String, PathBuf)>>;

    /// A flag that is set when the result is no longer wanted.
    fn stop(&self) -> Arc<AtomicBool>;
}

/// An image that may have errors.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draft {
    /// Its name.
    pub name: String,
    /// As much as could be assembled, with [every detail](romsmith::Detail::References).
    pub assembly: Option<Arc<Assembly>>,
    /// The folder of each of its libraries, from the manifest's.
    pub libraries: BTreeMap<String, PathBuf>,
}

impl Build {
    /// Makes the images from the text in an editor, as [`Report::drafts`]. It writes no output and
    /// runs no build script.
    pub fn preview(&self, editor: Arc<dyn Editor>) -> Report {
        let mut build = self.clone();
        build.editor = Some(editor);
        build.run()
    }
}
