//! The [`Loader`] as the threads share it. A source is decoded once, however many units read it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::source::{LoadError, Loader, Source};

pub(super) struct Shelf<'a, 'f> {
    loader: Mutex<&'a mut Loader<'f>>,
    sources: Mutex<HashMap<Sought, Arc<Source>>>,
}

/// A name, and the folders that are searched first.
type Sought = (String, Vec<PathBuf>);

/// A [`Shelf`] without its lifetimes.
pub(super) trait Door: Sync {
    fn visit(&self, action: &mut dyn FnMut(&mut Loader));

    /// Finds a source in the `near` folders or the `include` folders.
    fn source(&self, name: &str, near: &[&Path]) -> Result<Arc<Source>, LoadError>;
}

impl<'a, 'f> Shelf<'a, 'f> {
    pub fn new(loader: &'a mut Loader<'f>) -> Self {
        Self { loader: Mutex::new(loader), sources: Mutex::default() }
    }
}

impl Door for Shelf<'_, '_> {
    fn visit(&self, action: &mut dyn FnMut(&mut Loader)) {
        action(&mut self.loader.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn source(&self, name: &str, near: &[&Path]) -> Result<Arc<Source>, LoadError> {
        let key = (name.to_owned(), near.iter().map(PathBuf::from).collect());
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(source) = sources.get(&key) {
            return Ok(source.clone());
        }
        let source = Arc::new((self as &dyn Door).with(|it| it.find_source_in(name, near))?);
        sources.insert(key, source.clone());
        Ok(source)
    }
}

impl dyn Door + '_ {
    pub fn with<T>(&self, mut action: impl FnMut(&mut Loader) -> T) -> T {
        let mut result = None;
        self.visit(&mut |loader| result = Some(action(loader)));
        result.unwrap_or_else(|| unreachable!("`visit` always acts"))
    }
}
