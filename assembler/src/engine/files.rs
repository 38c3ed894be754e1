//! `INCLUDE` and `INCBIN`. A file is read once, however many passes name it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Evaluator;
use super::frames::FrameKind;
use crate::diagnostic::{Fault, Result, counted};
use crate::expr::Expr;
use crate::image::LineKind;
use crate::parse::Host;
use crate::source::{LoadError, Loader, SourceId, Span};

/// Files by the folder of the file that names them, and by that name.
#[derive(Default)]
pub(super) struct FileCache {
    sources: HashMap<(PathBuf, String), SourceId>,
    binaries: HashMap<(PathBuf, String), Rc<Vec<u8>>>,
}

impl Evaluator<'_, '_> {
    /// The path of the file that holds a span.
    pub fn path_of(&self, span: Span) -> PathBuf {
        let sources = &self.context.sources;
        sources.get(sources.file(span.source)).path().into()
    }

    fn file_key(&mut self, name: &str, span: Span) -> Result<(PathBuf, (PathBuf, String))> {
        self.spend(256 + name.len())?;
        let named_in = self.path_of(span);
        let folder = named_in.parent().map(PathBuf::from).unwrap_or_default();
        Ok((named_in, (folder, name.into())))
    }

    fn unloadable(&mut self, why: LoadError, span: Span) -> Fault {
        self.work -= 20_000;
        let fault = Fault::new(span, why.to_string());
        let LoadError::NotFound { folders, .. } = why else { return fault };
        let shown = |it: &PathBuf| {
            format!(
                "`{}`",
                if it.as_os_str().is_empty() { ".".as_ref() } else { it.as_path() }.display()
            )
        };
        let folders: Vec<_> = folders.iter().map(shown).collect();
        fault
            .note(format!("it was sought in {}", folders.join(", ")))
            .help("if it is elsewhere, add its folder to `include` (`-I`)")
    }

    fn search<T>(
        &mut self,
        name: &str,
        named_in: &Path,
        span: Span,
        find: fn(&mut Loader, &str, &Path) -> Result<T, LoadError>,
    ) -> Result<T> {
        let is_wide = self.dialect.searches_main_folder;
        let enclosed =
            name.strip_prefix('<').and_then(|it| it.strip_suffix('>')).filter(|_| is_wide);
        let main = self.context.sources.get(self.roots[0]).path();
        let mut found = match (enclosed, self.options.include.first()) {
            (Some(name), Some(folder)) => find(self.loader, name, &folder.join("_")),
            (Some(name), None) => find(self.loader, name, main),
            (None, _) => find(self.loader, name, named_in),
        };
        for beside in [main, named_in] {
            if is_wide && matches!(found, Err(LoadError::NotFound { .. })) {
                found = find(self.loader, enclosed.unwrap_or(name), beside);
            }
        }
        found.map_err(|why| self.unloadable(why, span))
    }

    pub fn find_source(&mut self, name: &str, span: Span) -> Result<SourceId> {
        let (named_in, key) = self.file_key(name, span)?;
        if let Some(&id) = self.files.sources.get(&key) {
            return Ok(id);
        }
        let source = self
            .search(name, &named_in, span, |loader, name, from| loader.find_source(name, from))?;
        self.spend(2_000 + source.text().len() / 4)?;
        let id = self.context.sources.add(source);
        self.files.sources.insert(key, id);
        Ok(id)
    }

    pub fn find_binary(&mut self, name: &str, span: Span) -> Result<Rc<Vec<u8>>> {
        let (named_in, key) = self.file_key(name, span)?;
        if let Some(bytes) = self.files.binaries.get(&key) {
            return Ok(bytes.clone());
        }
        let bytes = Rc::new(
            self.search(name, &named_in, span, |loader, name, from| loader.find(name, from))?.1,
        );
        self.spend(2_000 + bytes.len() / 4)?;
        self.files.binaries.insert(key, bytes.clone());
        Ok(bytes)
    }

    pub fn include(&mut self, name: Expr) -> Result<()> {
        /// Where a file may include itself, so many times over is taken for an endless cycle.
        const MOST_NESTED: usize = 64;
        let text = self.value(name)?;
        let found = self.find_source(self.string(&text, name.span)?, name.span);
        self.messages.is_incomplete |= found.is_err();
        let id = found?;
        let sources = &self.context.sources;
        let files = self.frames.iter().filter(|frame| matches!(frame.kind, FrameKind::File));
        let active = files
            .filter(|frame| sources.get(frame.body.source).is_same_file(sources.get(id)))
            .count();
        self.work -= 64 * self.frames.len() as i64;
        if active > if self.dialect.recursion { MOST_NESTED } else { 0 } {
            let fault = Fault::new(
                name.span,
                format!("`{}` includes itself", sources.get(id).path().display()),
            );
            return Err(if self.dialect.recursion { self.fatal(fault) } else { fault });
        }
        self.enter_file(id)
    }

    pub fn include_binary(
        &mut self,
        name: Expr,
        [offset, length]: [Option<Expr>; 2],
        may_run_short: bool,
    ) -> Result<()> {
        self.begin_data("a binary file", LineKind::Binary)?;
        let text = self.value(name)?;
        let mut bounds = [0, usize::MAX];
        let mut is_known = !self.any_unknown(std::slice::from_ref(&text));
        for (bound, expr) in bounds.iter_mut().zip([offset, length]) {
            let Some(expr) = expr else { continue };
            let number = self.number(expr)?;
            match self.pin(number) {
                Some(value @ ..0) => {
                    return Err(Fault::new(
                        expr.span,
                        format!("this must not be negative, but is {value}"),
                    ));
                }
                Some(value) => *bound = usize::try_from(value).unwrap_or(usize::MAX),
                None => is_known = false,
            }
        }
        self.bytes_read = if is_known { -1 } else { 0 };
        if !is_known {
            return Ok(());
        }
        let file = self.find_binary(self.string(&text, name.span)?, name.span)?;
        let too_short = |expr: Option<Expr>, what: String| {
            let message = format!("the file has {}, too few {what}", counted(file.len(), "byte"));
            Fault::new(expr.unwrap_or(name).span, message)
        };
        let Some(bytes) = file.get(bounds[0]..) else {
            return Err(too_short(offset, format!("to start at offset {}", bounds[0])));
        };
        if length.is_some() && bytes.len() < bounds[1] && !may_run_short {
            return Err(too_short(length, format!("for {} from offset {}", bounds[1], bounds[0])));
        }
        let bytes = &bytes[..bytes.len().min(bounds[1])];
        self.emit_file(bytes, name.span)?;
        self.bytes_read = bytes.len() as i64;
        Ok(())
    }

    /// Emits bytes that are units in the form that an image stores them.
    pub fn emit_file(&mut self, bytes: &[u8], span: Span) -> Result<()> {
        self.spend(bytes.len() / 16)?;
        self.layout.check_size(bytes.len() as u128).map_err(|why| Fault::new(span, why))?;
        let (size, bits) = (self.layout.unit_bytes, self.layout.out.unit_bits);
        let high =
            if self.layout.out.byte_order == crate::cpu::ByteOrder::Big { 0 } else { size - 1 };
        if !bytes.len().is_multiple_of(size)
            || bits % 8 != 0 && bytes.chunks(size).any(|unit| unit[high] >> (bits % 8) != 0)
        {
            return Err(Fault::new(
                span,
                format!("the file does not consist of {bits}-bit words of {size} bytes each"),
            ));
        }
        self.layout.out.emit_bytes(bytes);
        Ok(())
    }
}
