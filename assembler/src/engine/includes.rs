//! The files that a source names. Each is read once, however many passes name it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::Options;
use crate::cpu::{self, LoadedCpu, Request};
use crate::diagnostic::{Budget, Diagnostic, Fault, Result};
use crate::format;
use crate::parse::Reader;
use crate::source::{LoadError, Loader, SourceId, Span};

/// The folder of the file that names another, and that name.
type Key = (PathBuf, String);

pub(super) struct Includes<'a, 'f> {
    loader: &'a mut Loader<'f>,
    options: &'a Options,
    roots: Vec<SourceId>,
    sources: HashMap<Key, SourceId>,
    binaries: HashMap<Key, Rc<Vec<u8>>>,
    /// What `INCZX0` has made of some bytes.
    compressed: HashMap<Vec<u8>, Vec<u8>>,
}

impl<'a, 'f> Includes<'a, 'f> {
    /// `roots` are the files that the settings name. There is at least one.
    pub fn new(loader: &'a mut Loader<'f>, options: &'a Options, roots: Vec<SourceId>) -> Self {
        let (sources, binaries, compressed) = Default::default();
        Self { loader, options, roots, sources, binaries, compressed }
    }

    pub fn roots(&self) -> &[SourceId] {
        &self.roots
    }

    /// The source file that the text at `span` names.
    pub fn source(&mut self, name: &str, span: Span, reader: &mut Reader) -> Result<SourceId> {
        let key = key(name, span, reader)?;
        if let Some(&id) = self.sources.get(&key) {
            return Ok(id);
        }
        let source =
            self.search(name, span, reader, |loader, name, from| loader.find_source(name, from))?;
        reader.budget.spend(2_000 + source.text().len() / 4, span)?;
        Ok(*self.sources.entry(key).or_insert(reader.sources.add(source)))
    }

    pub fn binary(&mut self, name: &str, span: Span, reader: &Reader) -> Result<Rc<Vec<u8>>> {
        let key = key(name, span, reader)?;
        if let Some(bytes) = self.binaries.get(&key) {
            return Ok(bytes.clone());
        }
        let (_, bytes) =
            self.search(name, span, reader, |loader, name, from| loader.find(name, from))?;
        reader.budget.spend(2_000 + bytes.len() / 4, span)?;
        Ok(self.binaries.entry(key).or_insert(Rc::new(bytes)).clone())
    }

    /// The bytes as ZX0. The same bytes are compressed only once.
    pub fn compressed(&mut self, bytes: &[u8], span: Span, budget: &Budget) -> Result<&[u8]> {
        budget.spend(bytes.len() / 4, span)?;
        if !self.compressed.contains_key(bytes) {
            let result = format::compress(bytes, &mut |steps| budget.spend(steps, span).is_ok());
            // If the work ran out, the budget has the better words for it.
            budget.spend(0, span)?;
            self.compressed.insert(bytes.into(), result.map_err(|why| Fault::new(span, why))?);
        }
        Ok(&self.compressed[bytes])
    }

    /// The CPU that the text at `span` names.
    pub fn cpu(
        &mut self,
        name: &str,
        span: Span,
        reader: &Reader,
    ) -> Result<LoadedCpu, Vec<Diagnostic>> {
        reader.budget.charge(200_000);
        let (named_in, habits) = (Some(path_of(span, reader)), reader.dialect.cpu_tags);
        let request = Request { name, named_in, habits, plugins: &self.options.plugins };
        Ok(LoadedCpu::new(cpu::load(request, self.loader)?, name))
    }

    fn search<T>(
        &mut self,
        name: &str,
        span: Span,
        reader: &Reader,
        find: fn(&mut Loader, &str, &Path) -> Result<T, LoadError>,
    ) -> Result<T> {
        let (named_in, main) = (path_of(span, reader), reader.sources.get(self.roots[0]).path());
        let in_first_folder = self.options.include.first().map(|folder| folder.join("_"));
        let enclosed = name.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
        let (name, others) = match (reader.dialect.searches_main_folder, enclosed) {
            (false, _) => (name, vec![named_in]),
            (true, None) => (name, vec![named_in, main, named_in]),
            (true, Some(name)) => {
                (name, vec![in_first_folder.as_deref().unwrap_or(main), main, named_in])
            }
        };
        let mut found = find(self.loader, name, others[0]);
        for beside in &others[1..] {
            if matches!(found, Err(LoadError::NotFound { .. })) {
                found = find(self.loader, name, beside);
            }
        }
        found.map_err(|why| {
            reader.budget.charge(20_000);
            Fault::unloadable(why, span)
        })
    }
}

/// The path of the file that holds a span.
fn path_of(span: Span, reader: &Reader) -> &Path {
    reader.sources.get(reader.sources.file(span.source)).path()
}

fn key(name: &str, span: Span, reader: &Reader) -> Result<Key> {
    reader.budget.spend(256 + name.len(), span)?;
    Ok((path_of(span, reader).parent().map(PathBuf::from).unwrap_or_default(), name.into()))
}
