//! Instructions that are the same bytes wherever they stand.
//!
//! Most lines of a real program repeat an earlier one, such as `ret` or `ld a,(hl)`. Such a line is
//! recognised by its text, and is neither parsed nor encoded again.

use super::symbols::Kind;
use super::{Evaluator, Mode};
use crate::cpu::Cycles;
use crate::expr::{NameKind, Op, Usage, Value};
use crate::image::LineKind;
use crate::layout::Space;
use crate::parse::{Action, Part, Statement};
use crate::source::{Span, Window};

const LONGEST: usize = 8;

/// What an instruction came to.
#[derive(Clone, Copy, Default)]
pub(super) struct Encoded {
    bytes: [u8; LONGEST],
    length: u8,
    /// Whether it uses constants, which a scope could hide.
    has_names: bool,
    cycles: Option<Cycles>,
}

/// The start of a statement, up to a comment or the line end.
#[derive(Clone, Copy, Default)]
pub(super) struct Key {
    words: Window,
    length: u8,
    in_column_one: bool,
}

impl Key {
    #[inline(always)]
    pub fn at(text: &[u8], start: usize, in_column_one: bool) -> Self {
        let (words, length) = Window::at(text, start).before(b'\n', b';');
        Self { words, length: length as u8, in_column_one }
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    words: Window,
    /// The epoch that it was read in. None is 0, so an empty entry matches nothing.
    epoch: u32,
    /// The length of the statement, and the same with the blanks after it that the key holds.
    lengths: (u8, u8),
    in_column_one: bool,
    encoded: Encoded,
}

/// A cache, not a map: a text that loses its slot is simply parsed again.
#[derive(Default)]
pub(super) struct Texts {
    entries: Vec<Entry>,
    /// Some bits of each entry's hash. They stay in the nearest cache, and turn most texts away.
    tags: Vec<u8>,
    inserted: usize,
}

impl Texts {
    const MOST: usize = 1 << 12;

    #[inline(always)]
    fn slot(&self, key: &Key) -> (usize, u8) {
        let Window(a, b, c) = key.words;
        let mixed = (a
            ^ b.wrapping_mul(0xD6E8_FEB8_6659_FD93)
            ^ c.wrapping_mul(0xA076_1D64_78BD_642F)) as u128
            * 0x9E37_79B9_7F4A_7C15;
        let hash = (mixed >> 64) as usize ^ (mixed >> 32) as usize;
        (hash & self.tags.len().wrapping_sub(1), (hash >> 16) as u8)
    }

    /// The instruction that text with this key was, and the lengths of its statement.
    #[inline(always)]
    pub fn find(&self, key: &Key, epoch: u32) -> Option<(&Encoded, (u8, u8))> {
        let (tags, (slot, tag)) = (self.tags.as_slice(), self.slot(key));
        if slot >= tags.len() || tags[slot] != tag {
            return None;
        }
        let entry = &self.entries.as_slice()[slot];
        let (Window(a, b, c), Window(x, y, z)) = (entry.words, key.words);
        let is_same = a == x
            && b == y
            && c == z
            && entry.epoch == epoch
            && entry.in_column_one == key.in_column_one;
        if is_same { Some((&entry.encoded, entry.lengths)) } else { None }
    }

    #[inline]
    pub fn insert(
        &mut self,
        key: &Key,
        epoch: u32,
        text: &[u8],
        statement: &Statement,
        encoded: Encoded,
    ) {
        let length = statement.span.end - statement.span.start;
        if length > key.length as u32 {
            return;
        }
        // It starts small, so that a short source pays for no memory that it would not use.
        if self.inserted * 2 >= self.entries.len() && self.entries.len() < Self::MOST {
            self.entries = vec![Entry::default(); (self.entries.len() * 8).max(8)];
            self.tags = vec![0; self.entries.len()];
        }
        self.inserted += 1;
        let ((slot, tag), Key { words, in_column_one, .. }) = (self.slot(key), *key);
        // Only plain blanks are passed over unread: a backslash may join a line that differs.
        let (mut end, after) = (length as usize, &text[statement.span.start as usize..]);
        while end < key.length as usize && matches!(after[end], b' ' | b'\t') {
            end += 1;
        }
        let lengths = (length as u8, end as u8);
        self.tags[slot] = tag;
        self.entries[slot] = Entry { words, epoch, lengths, in_column_one, encoded };
    }
}

impl Evaluator<'_, '_> {
    /// The bytes from `offset` on, if the statement that has just emitted them always would.
    /// The caller has seen that it put nothing on the tape and drew no message.
    #[inline]
    pub fn encoded(&self, statement: &Statement, offset: usize) -> Option<Encoded> {
        let Action::Instruction { parts, .. } = statement.action else { return None };
        let (code, emitted) = (&self.context.code, &self.layout.out.bytes.as_slice()[offset..]);
        if self.mode == Mode::Reference
            || statement.label.is_some()
            || emitted.is_empty()
            || emitted.len() > LONGEST
        {
            return None;
        }
        let mut encoded = Encoded {
            length: emitted.len() as u8,
            cycles: self.layout.out.cycles,
            ..Encoded::default()
        };
        let mut index = parts.start as usize;
        while index < parts.end as usize {
            match code.parts.as_slice()[index] {
                Part::Fixed(_) => {}
                Part::Value(expr) => {
                    encoded.has_names |=
                        self.uses_only_constants(&code.ops[expr.start as usize..expr.end as usize])?
                }
                _ => return None,
            }
            index += 1;
        }
        index = 0;
        while index < emitted.len() {
            encoded.bytes[index] = emitted[index];
            index += 1;
        }
        Some(encoded)
    }

    /// If the ops use only numbers and constants that are defined above, whether there are any names.
    #[inline]
    fn uses_only_constants(&self, ops: &[Op]) -> Option<bool> {
        let (mut has_names, mut index) = (false, 0);
        while index < ops.len() {
            match ops[index] {
                Op::Number(_) | Op::Unary(_) | Op::Binary { .. } => {}
                Op::Name { reference, usage: Usage::Value, joined: false }
                    if matches!(reference.kind, NameKind::Plain) && self.scopes.open.is_empty() =>
                {
                    let symbol =
                        self.symbols.table.get(self.context.key(reference.name).0 as usize)?;
                    // What a string or a real number stands for depends on more than its text.
                    if symbol.kind != Kind::Constant
                        || symbol.walk != self.progress.walk
                        || !matches!(symbol.value, Value::Number(_) | Value::Word(_))
                    {
                        return None;
                    }
                    has_names = true;
                }
                _ => return None,
            }
            index += 1;
        }
        Some(has_names)
    }

    /// Emits an instruction again, unless it could mean something else here.
    #[inline(always)]
    pub fn emit_encoded(&mut self, encoded: Encoded, span: Span) -> bool {
        if !matches!(self.layout.current.space, Space::Image)
            || encoded.has_names && !self.scopes.open.is_empty()
            || self.work < 0
        {
            return false;
        }
        self.statement = span;
        self.tick += 1;
        self.work -= 8;
        if self.records.is_on {
            self.record_line(span, LineKind::Code(encoded.cycles));
        }
        // Copying a fixed number of bytes needs no call.
        let end = self.layout.offset() + encoded.length as usize;
        self.layout.out.bytes.extend_from_slice(&encoded.bytes);
        self.layout.out.bytes.truncate(end);
        self.symbols.follow(true);
        true
    }
}
