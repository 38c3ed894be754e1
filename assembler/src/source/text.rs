//! Decoded text. A span is three integers; lines and columns are worked out only on request.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::Encoding;
use super::files::without_dots;
use super::preprocessed::{Origin, Originals, in_original};

/// Names a text in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(u32);

impl SourceId {
    /// A small number that is unique within one assembly.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A range of bytes in one text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The text.
    pub source: SourceId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The offsets, for indexing the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a span starts, in a form that is the same in every pass: the file, the line, and the offset
/// unless the text was made by substitution.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place((SourceId, usize), u32);

/// A place in a file, complete enough to be shown without the file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file, as it was named.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line without its end. Of a very long line, only the part around the place.
    pub text: String,
    /// The bytes of `text` that are meant.
    pub marked: Range<usize>,
}

/// The text of a file, or text that was made from a part of one by substitution.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    encoding: Encoding,
    origin: Option<Span>,
    originals: Option<Box<Originals>>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// Decodes a file, up to a Ctrl-Z.
    pub fn decode(path: PathBuf, bytes: Vec<u8>, encoding: Encoding) -> Self {
        Self::decoded(path, encoding.decode(bytes))
    }

    pub(super) fn decoded(path: PathBuf, (mut text, encoding): (String, Encoding)) -> Self {
        if let Some(end) = memchr::memchr(0x1A, text.as_bytes()) {
            text.truncate(end);
        }
        Self { encoding, ..Self::new(path, text) }
    }

    /// A file whose text is already decoded.
    pub fn new(path: PathBuf, mut text: String) -> Self {
        // Scanners stop at a line end, so with this one they need no test for the end of the text.
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let (origin, originals, line_starts) = Default::default();
        Self { path, text, encoding: Encoding::UTF_8, origin, originals, line_starts }
    }

    /// Says that a preprocessor made this text from `files`, and where each line came from.
    /// Messages, listings and debug information then name those places.
    pub fn made_from(self, files: Vec<Source>, lines: Vec<Origin>) -> Self {
        let files: Vec<_> = files.into_iter().map(Arc::new).collect();
        Self {
            originals: (!files.is_empty()).then(|| Box::new(Originals { files, lines })),
            ..self
        }
    }

    pub(super) fn renamed(self, path: PathBuf) -> Self {
        Self { path, ..self }
    }

    /// The file's path; empty for substituted text.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path as outputs hold it, with `/` between folders on every system.
    pub fn portable_path(&self) -> String {
        self.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The whole text. It always ends in a line feed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The encoding that the text was read in.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// For substituted text, what it was made from, line for line.
    pub fn origin(&self) -> Option<Span> {
        self.origin
    }

    /// Whether both paths name the same file, as far as names can tell.
    pub(crate) fn is_same_file(&self, other: &Source) -> bool {
        self.origin.is_none() && without_dots(&self.path) == without_dots(&other.path)
    }

    /// The offset of each line. LF, CRLF and a lone CR each end one.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..bytes.len() - 1]);
            let ends = ends.filter(|&at| bytes[at] == b'\n' || bytes[at + 1] != b'\n');
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    /// The line that holds `offset`, from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset) - 1
    }

    /// The offsets of a line, counted from 0, without its end.
    pub fn line_range(&self, index: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts[index] as usize;
        let end = starts.get(index + 1).map_or(self.text.len(), |&next| next as usize);
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    /// The place of a range of the text. One that runs over several lines is cut to the first.
    pub fn locate(&self, range: Range<usize>) -> Location {
        /// Bytes of a line that are kept on either side of the place.
        const CONTEXT: usize = 400;
        let index = self.line_index(range.start);
        let line = self.line_range(index);
        let boundary = |at: usize| {
            let at = at.clamp(line.start, line.end);
            (line.start..=at).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(line.start)
        };
        let start = boundary(range.start);
        let end = boundary(range.end.clamp(start, start + CONTEXT));
        let first = boundary(start.saturating_sub(CONTEXT));
        Location {
            path: self.path.clone(),
            line: index + 1,
            column: self.text[line.start..start].chars().count() + 1,
            text: self.text[first..boundary(end + CONTEXT)].into(),
            marked: start - first..end - first,
        }
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_?.@$".contains(character)
}

/// Every text of one assembly.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    texts: Vec<Arc<Source>>,
}

impl Sources {
    /// Adds a file.
    pub fn add(&mut self, source: Source) -> SourceId {
        self.add_shared(Arc::new(source))
    }

    /// Adds a file that other lists hold too.
    pub(crate) fn add_shared(&mut self, source: Arc<Source>) -> SourceId {
        // `original_line` finds them just before the text that was made from them.
        source.originals.iter().for_each(|it| self.texts.extend_from_slice(&it.files));
        self.texts.push(source);
        SourceId(self.texts.len() as u32 - 1)
    }

    /// Each text, in the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.texts.iter()
    }

    /// Adds text that was made from the text at `origin`, line for line.
    pub(crate) fn add_substituted(&mut self, text: String, origin: Span) -> SourceId {
        let encoding = self.get(origin.source).encoding;
        self.add(Source { encoding, origin: Some(origin), ..Source::new(PathBuf::new(), text) })
    }

    /// The text with this id.
    pub fn get(&self, id: SourceId) -> &Arc<Source> {
        &self.texts[id.index()]
    }

    /// The text of a span.
    pub fn text(&self, span: Span) -> &str {
        self.get(span.source).text.get(span.range()).unwrap_or_default()
    }

    /// The name or number that starts at offset `at` within a span, or else one mark.
    pub(crate) fn token(&self, within: Span, at: u32) -> Span {
        if !(within.start..within.end).contains(&at) {
            return within;
        }
        let text = self.text(Span { start: at, ..within });
        let length = match text.find(|it| !is_in_name(it)) {
            Some(0) => text.chars().next().map_or(0, char::len_utf8),
            end => end.unwrap_or(text.len()),
        };
        Span { start: at, end: at + length as u32, ..within }
    }

    /// All of a text.
    pub(crate) fn whole(&self, source: SourceId) -> Span {
        Span { source, start: 0, end: self.get(source).text.len() as u32 }
    }

    /// The file that a text is, or was made from.
    pub fn file(&self, mut id: SourceId) -> SourceId {
        while let Some(origin) = self.get(id).origin {
            id = origin.source;
        }
        id
    }

    /// The file and the line, from 1, that a span starts on or was made from.
    pub fn file_line(&self, span: Span) -> (SourceId, usize) {
        let file = self.file(span.source);
        self.original_line(file, self.line_index_in(span, file).unwrap_or(0) + 1)
    }

    /// The span itself if it lies in a file. In text that substitution or a preprocessor has made,
    /// it is the line that this was made from, up to a `;`.
    pub fn written(&self, span: Span) -> Span {
        let made = self.get(span.source);
        if made.origin.is_none() && made.originals.is_none() {
            return span;
        }
        let (source, line) = self.file_line(span);
        let file = self.get(source);
        let line = file.line_range(line.clamp(1, file.line_starts().len()) - 1);
        let code = file.text[line.clone()].split(';').next().unwrap_or_default().trim_end();
        Span { source, start: line.start as u32, end: (line.start + code.len()) as u32 }
    }

    /// Each place where a name stands by itself in a span.
    pub(crate) fn find_name(&self, name: &str, within: Span, any_case: bool) -> Vec<Span> {
        let text = self.text(within);
        let [searched, sought] =
            [text, name].map(|it| if any_case { it.to_ascii_lowercase() } else { it.into() });
        let is_whole = |&at: &usize| {
            !text[..at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name)
        };
        let starts = searched.match_indices(&*sought).map(|it| it.0).filter(is_whole);
        let starts = starts.map(|at| within.start + at as u32);
        starts.map(|start| Span { start, end: start + name.len() as u32, ..within }).collect()
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        let offset = if self.get(span.source).origin.is_some() { 0 } else { span.start };
        Place(self.file_line(span), offset)
    }

    /// The file and the line that a line of a file, from 1, was before any preprocessing.
    pub(crate) fn original_line(&self, file: SourceId, line: usize) -> (SourceId, usize) {
        let Some(Originals { files, lines }) = self.get(file).originals.as_deref() else {
            return (file, line);
        };
        match lines.get(line.wrapping_sub(1)).or(lines.last()) {
            Some(origin) if origin.file < files.len() => {
                (SourceId(file.0 - (files.len() - origin.file) as u32), origin.line)
            }
            _ => (file, line),
        }
    }

    /// The line of `text`, from 0, that a span starts on or was made from, if it comes from there.
    pub(crate) fn line_index_in(&self, span: Span, text: SourceId) -> Option<usize> {
        let mut id = span.source;
        let mut index = self.get(id).line_index(span.start as usize);
        while id != text {
            let origin = self.get(id).origin?;
            id = origin.source;
            let line_of = |offset: u32| self.get(id).line_index(offset as usize);
            let last = origin.end.saturating_sub(1).max(origin.start);
            index = (line_of(origin.start) + index).min(line_of(last));
        }
        Some(index)
    }

    /// The place of a span. Substituted text is shown as it was read, at its line in the file.
    pub fn locate(&self, span: Span) -> Location {
        let (file, line) = self.file_line(span);
        let path = self.get(file).path.clone();
        let source = self.get(span.source);
        let location = Location { path, line, ..source.locate(span.range()) };
        if source.originals.is_none() {
            return location;
        }
        in_original(&location, self.get(file)).unwrap_or(location)
    }
}
