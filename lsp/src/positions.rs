//! From offsets in a text to the protocol's lines and columns, and back.

use std::ops::Range;

use lsp_types::Position;
use romsmith::source::Source;

/// What a column counts.
#[derive(Clone, Copy)]
pub enum Units {
    Utf8,
    Utf16,
}

impl Units {
    pub fn width(self, text: &str) -> u32 {
        match self {
            Self::Utf16 if !text.is_ascii() => text.encode_utf16().count() as u32,
            _ => text.len() as u32,
        }
    }

    pub fn position(self, source: &Source, offset: usize) -> Position {
        let line = source.line_index(offset);
        let range = source.line_range(line);
        let before = source.text().get(range.start..offset.min(range.end)).unwrap_or_default();
        Position::new(line as u32, self.width(before))
    }

    pub fn range(self, source: &Source, range: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(source, range.start), self.position(source, range.end))
    }

    /// A column past the end of its line means that end, and likewise a line.
    pub fn offset(self, source: &Source, position: Position) -> usize {
        if position.line as usize >= source.line_starts().len() {
            return source.text().len();
        }
        let (line, mut column) = (source.line_range(position.line as usize), 0);
        let found = source.text()[line.clone()].char_indices().find(|it| {
            column += self.width(it.1.encode_utf8(&mut [0; 4]));
            column > position.character
        });
        found.map_or(line.end, |it| line.start + it.0)
    }
}

/// The line that holds an offset, without its end.
pub fn line_around(source: &Source, offset: usize) -> Range<usize> {
    source.line_range(source.line_index(offset))
}
