//! Reads a pattern file and those it includes into a [`Table`].

use std::sync::Arc;

use super::macros::{refusal, uses_macros};
use super::table::{Row, Table};
use super::{Format, directive};
use crate::diagnostic::Diagnostic;
use crate::source::{Loader, Source, SourceId, Span};

/// How many files may be read for one CPU, and how many bytes in all. Files that include another
/// twice multiply the work.
const MOST_FILES: usize = 1000;
const MOST_BYTES: usize = 16 << 20;
/// After this many errors the file is taken not to be a pattern file.
const MOST_ERRORS: usize = 20;

/// A file that is being read.
struct Open {
    id: SourceId,
    source: Arc<Source>,
    next_line: usize,
}

struct Reader<'a, 'files> {
    table: Table,
    loader: &'a mut Loader<'files>,
    open: Vec<Open>,
    files_read: usize,
    bytes_read: usize,
    /// The last mnemonic of the column format.
    mnemonic: Option<Span>,
}

/// Reads the pattern file `source`.
pub fn read(source: Source, loader: &mut Loader) -> Result<Table, Vec<Diagnostic>> {
    let path = source.path().to_owned();
    let table = Table::new(format_of(&source));
    let (open, files_read, bytes_read, mnemonic) = Default::default();
    let mut reader = Reader { table, loader, open, files_read, bytes_read, mnemonic };
    reader.enter(source).map_err(|why| vec![Diagnostic::error(why)])?;
    let mut errors = reader.read_all();
    if errors.is_empty() && reader.table.is_empty() {
        errors.push(Diagnostic::error(format!("`{}` holds no pattern", path.display())));
    }
    if errors.is_empty() { Ok(reader.table) } else { Err(errors) }
}

fn without_comment(line: &str) -> &str {
    line.split_once("/*").map_or(line, |it| it.0).trim_end()
}

fn format_of(source: &Source) -> Format {
    let mut lines = source.text().split(['\n', '\r']).map(without_comment);
    let colon = lines.any(|code| code.contains("::") || included(code.trim_start()).is_some());
    if colon { Format::Colon } else { Format::Column }
}

/// The file that the line includes, if it is an `.include`.
fn included(code: &str) -> Option<&str> {
    let (word, rest) = code.split_at_checked(".include".len())?;
    let named = rest.starts_with(['"', ' ', '\t']) && !rest.contains("::");
    (named && word.eq_ignore_ascii_case(".include")).then(|| rest.trim().trim_matches('"'))
}

impl Reader<'_, '_> {
    fn enter(&mut self, source: Source) -> Result<(), String> {
        self.files_read += 1;
        self.bytes_read += source.text().len();
        if self.files_read > MOST_FILES || self.bytes_read > MOST_BYTES {
            let (path, mebibytes) = (source.path().display(), MOST_BYTES >> 20);
            return Err(format!(
                "`{path}` passes the limit of {MOST_FILES} pattern files or {mebibytes} MiB in all"
            ));
        }
        let id = self.table.sources.add(source);
        self.open.push(Open { id, source: self.table.sources.get(id).clone(), next_line: 0 });
        Ok(())
    }

    fn read_all(&mut self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        while let Some(file) = self.open.last_mut()
            && errors.len() < MOST_ERRORS
        {
            if file.next_line == file.source.line_starts().len() {
                self.open.pop();
                continue;
            }
            let (id, source) = (file.id, file.source.clone());
            let line = source.line_range(file.next_line);
            file.next_line += 1;
            let indented = without_comment(&source.text()[line.clone()]);
            let code = indented.trim_start();
            let start = line.start + indented.len() - code.len();
            let span = Span { source: id, start: start as u32, end: (start + code.len()) as u32 };
            if let Err(message) = self.line(code, span, start > line.start) {
                errors.push(Diagnostic::error(message).at(source.locate(span.range())));
            }
        }
        errors
    }

    /// Ends the reading at an error after which other lines cannot be judged.
    fn give_up(&mut self, why: String) -> Result<(), String> {
        self.open.clear();
        Err(why)
    }

    fn line(&mut self, code: &str, span: Span, indented: bool) -> Result<(), String> {
        if code.is_empty() {
            return Ok(());
        }
        if uses_macros(code) {
            return self.give_up(refusal("-p"));
        }
        match (self.table.format, included(code)) {
            (Format::Column, _) => self.column_line(code, span, indented),
            (Format::Colon, None) => self.colon_line(code, span),
            (Format::Colon, Some(name)) => {
                self.include(name, span.source).or_else(|why| self.give_up(why))
            }
        }
    }

    fn column_line(&mut self, code: &str, span: Span, indented: bool) -> Result<(), String> {
        let mut tail = span;
        if !indented || self.mnemonic.is_none() {
            tail.start += code.find(char::is_whitespace).unwrap_or(code.len()) as u32;
            self.mnemonic = Some(Span { end: tail.start, ..span });
        }
        let head = self.mnemonic.unwrap_or(span);
        let rest = &code[(tail.start - span.start) as usize..];
        let fields: Vec<_> = rest.split_whitespace().collect();
        if fields.len() > 3 {
            let why = "in a file without `::` a blank ends a field";
            return Err(format!("the line has more than four fields; {why}"));
        }
        if let Some(found) = directive::find(self.table.sources.text(head), Format::Column) {
            return directive::run(found, &fields, &mut self.table);
        }
        self.table.add(Row { head, tail, moment: self.table.symbols.now() });
        Ok(())
    }

    fn colon_line(&mut self, code: &str, span: Span) -> Result<(), String> {
        let first = code.find("::");
        let head = code[..first.unwrap_or(code.len())].trim_end();
        let tail = first.map_or("", |at| &code[at + 2..]);
        let vliw = |what: &str| format!("axx's VLIW and EPIC bundles ({what}) are not supported");
        let is = |word: &str| first.is_some() && head.eq_ignore_ascii_case(word);
        if is(".vliw") || is("epic") {
            return self.give_up(vliw(&format!("`{head}`")));
        }
        if let Some(found) = directive::find(head, Format::Colon) {
            let fields: Vec<_> = tail.split_terminator("::").map(str::trim).collect();
            return directive::run(found, &fields, &mut self.table);
        } else if head.starts_with('.') {
            directive::refuse_near_miss(head, first.is_some())?;
        }
        // Files hold prose outside comments.
        if first.is_none() || head.is_empty() {
            return Ok(());
        }
        if tail.splitn(3, "::").nth(2).is_some_and(|it| !it.is_empty()) {
            return self.give_up(vliw("a fourth field"));
        }
        self.table.add(Row {
            head: Span { end: span.start + head.len() as u32, ..span },
            tail: Span { start: span.end - tail.len() as u32, ..span },
            moment: self.table.symbols.now(),
        });
        Ok(())
    }

    fn include(&mut self, name: &str, named_in: SourceId) -> Result<(), String> {
        let beside = self.table.sources.get(named_in).path();
        let source = self.loader.find_source(name, beside).map_err(|why| why.to_string())?;
        if self.open.iter().any(|file| file.source.is_same_file(&source)) {
            return Err(format!("`{}` includes itself", source.path().display()));
        }
        self.enter(source)
    }
}
