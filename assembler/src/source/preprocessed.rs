//! Text that a preprocessor made from several files, and the way back to them.

use std::ops::Range;
use std::sync::Arc;

use super::{Location, Source};

/// The place that one line of preprocessed text came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The index of the file among those given to [`Source::made_from`].
    pub file: usize,
    /// The line in that file, from 1.
    pub line: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Originals {
    pub files: Vec<Arc<Source>>,
    pub lines: Vec<Origin>,
}

/// The same place in the original line, if the marked text can be told there. A preprocessor
/// shifts columns; where it has changed the marked text too, its result says more.
pub(super) fn in_original(shown: &Location, original: &Source) -> Option<Location> {
    let index = shown.line.checked_sub(1).filter(|&it| it < original.line_starts().len())?;
    let line = original.line_range(index);
    let marked = shown.text.get(shown.marked.clone())?;
    let range =
        same_place(&shown.text[..shown.marked.start], marked, &original.text()[line.clone()])?;
    Some(original.locate(line.start + range.start..line.start + range.end))
}

/// Where `line` has `marked` behind `before`, blanks aside; or else its only `marked`.
fn same_place(before: &str, marked: &str, line: &str) -> Option<Range<usize>> {
    let solid = |text: &str| text.chars().filter(|it| !it.is_whitespace()).collect::<Vec<_>>();
    let (before, wanted) = (solid(before), solid(marked));
    let characters: Vec<_> = line.char_indices().filter(|(_, it)| !it.is_whitespace()).collect();
    let has = |at: usize, part: &[char]| {
        characters.get(at..at + part.len()).is_some_and(|it| it.iter().map(|it| &it.1).eq(part))
    };
    let mut starts = (0..characters.len()).filter(|&at| has(at, &wanted));
    let start = match has(0, &before) && has(before.len(), &wanted) {
        true => before.len(),
        false => starts.next().filter(|_| starts.next().is_none())?,
    };
    let &(last, character) = characters.get(start + wanted.len().checked_sub(1)?)?;
    Some(characters[start].0..last + character.len_utf8())
}
