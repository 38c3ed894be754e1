//! What a walk remembers so as not to read the same text twice.
//!
//! The statements of a macro, a repeat or a function are parsed once. And most lines of a real
//! program repeat an earlier one, such as `ret` or `ld a,(hl)`: such an instruction is recognised by
//! its text, and is neither parsed nor encoded again. Both hold only within one [`Epoch`].

use std::collections::HashMap;

use crate::cpu::Cycles;
use crate::expr::{List, NameKind, Op, Usage};
use crate::parse::{Action, Code, CodeMark, Epoch, Part, Reader, Statement};
use crate::source::{Span, TextWindow};
use crate::symbols::{Kind, Symbols};
use crate::value::Value;

const LONGEST: usize = 8;

pub(super) struct Cache {
    keeps_statements: bool,
    keeps_bytes: bool,
    /// For each text and each offset in it, a [`BodyId`] or 0.
    index: Vec<Vec<u32>>,
    statements: Vec<BodyStatement>,
    texts: Texts,
    /// The default arguments of macros, by their indexes.
    defaults: HashMap<u32, (Epoch, List)>,
    /// The parsed code up to here is still needed.
    held: CodeMark,
    /// The statements parsed since the code was last cut back.
    parsed: u32,
}

/// Names a statement of a body: 1 more than its index in [`Cache::statements`].
#[derive(Clone, Copy)]
pub(super) struct BodyId(u32);

pub(super) struct BodyStatement {
    /// Nothing if the body ends here.
    pub statement: Option<Statement>,
    pub encoded: Option<Encoded>,
    /// If the statement starts a branch that was once skipped, where that ends.
    pub branch_end: Option<u32>,
    epoch: Epoch,
}

/// What an instruction came to.
#[derive(Clone, Copy, Default)]
pub(super) struct Encoded {
    pub bytes: [u8; LONGEST],
    pub length: u8,
    /// Whether it uses constants, which a scope could hide.
    pub has_names: bool,
    pub cycles: Option<Cycles>,
}

/// The start of a statement, up to a comment or the line end.
#[derive(Clone, Copy, Default)]
pub(super) struct Key {
    words: TextWindow,
    length: u8,
    in_column_one: bool,
}

impl Key {
    #[inline(always)]
    pub fn at(text: &[u8], start: usize, in_column_one: bool) -> Self {
        let (words, length) = TextWindow::at(text, start).before(b'\n', b';');
        Self { words, length: length as u8, in_column_one }
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    words: TextWindow,
    /// The default is no epoch of any reader, so an empty entry matches nothing.
    epoch: Epoch,
    in_column_one: bool,
    known: KnownText,
}

/// An instruction that has been recognised by its text.
#[derive(Clone, Copy, Default)]
pub(super) struct KnownText {
    pub encoded: Encoded,
    /// The length of the statement, and the same with the blanks after it that the key holds.
    pub length: u8,
    pub length_with_blanks: u8,
}

/// A cache, not a map: a text that loses its slot is simply parsed again.
#[derive(Default)]
struct Texts {
    entries: Vec<Entry>,
    /// Some bits of each entry's hash. They stay in the nearest cache, and turn most texts away.
    tags: Vec<u8>,
    inserted: usize,
}

impl Texts {
    const MOST: usize = 1 << 12;

    #[inline(always)]
    fn slot(&self, key: &Key) -> (usize, u8) {
        let TextWindow(a, b, c) = key.words;
        let mixed = (a
            ^ b.wrapping_mul(0xD6E8_FEB8_6659_FD93)
            ^ c.wrapping_mul(0xA076_1D64_78BD_642F)) as u128
            * 0x9E37_79B9_7F4A_7C15;
        let hash = (mixed >> 64) as usize ^ (mixed >> 32) as usize;
        (hash & self.tags.len().wrapping_sub(1), (hash >> 16) as u8)
    }

    #[inline(always)]
    fn find(&self, key: &Key, epoch: Epoch) -> Option<&KnownText> {
        let (tags, (slot, tag)) = (self.tags.as_slice(), self.slot(key));
        if slot >= tags.len() || tags[slot] != tag {
            return None;
        }
        let entry = &self.entries.as_slice()[slot];
        let (TextWindow(a, b, c), TextWindow(x, y, z)) = (entry.words, key.words);
        let is_same = a == x
            && b == y
            && c == z
            && entry.epoch.is(epoch)
            && entry.in_column_one == key.in_column_one;
        if is_same { Some(&entry.known) } else { None }
    }

    #[inline]
    fn insert(
        &mut self,
        key: &Key,
        epoch: Epoch,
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
        let known = KnownText { encoded, length: length as u8, length_with_blanks: end as u8 };
        self.tags[slot] = tag;
        self.entries[slot] = Entry { words, epoch, in_column_one, known };
    }
}

impl Cache {
    pub fn new(keeps_statements: bool, keeps_bytes: bool) -> Self {
        let (index, statements, texts, defaults, held) = Default::default();
        let keeps_bytes = keeps_statements && keeps_bytes;
        Self { keeps_statements, keeps_bytes, index, statements, texts, defaults, held, parsed: 0 }
    }

    pub fn keeps_bytes(&self) -> bool {
        self.keeps_bytes
    }

    /// Says that all the code which has been parsed so far is still needed.
    pub fn hold(&mut self, code: &Code) {
        self.held = code.mark();
    }

    /// Now and then, forgets the code of the statements that were parsed to be run once.
    #[inline(always)]
    pub fn recycle(&mut self, code: &mut Code) {
        /// Few enough that the code of so many statements stays in the processor's cache.
        const BATCH: u32 = 64;
        self.parsed += 1;
        if self.parsed >= BATCH {
            code.truncate(self.held);
            self.parsed = 0;
        }
    }

    #[inline(always)]
    pub fn find_text(&self, key: &Key, reader: &Reader) -> Option<&KnownText> {
        self.texts.find(key, reader.epoch())
    }

    /// `epoch` is the one in which the reading of the statement began.
    #[inline]
    pub fn keep_text(
        &mut self,
        key: &Key,
        epoch: Epoch,
        text: &[u8],
        statement: &Statement,
        encoded: Encoded,
    ) {
        self.texts.insert(key, epoch, text, statement, encoded);
    }

    /// The statement of a body that starts the span, if it has been parsed in this epoch.
    #[inline(always)]
    pub fn find_statement(&self, rest: Span, reader: &Reader) -> Option<BodyId> {
        let (index, source) = (self.index.as_slice(), rest.source.index());
        if source >= index.len() || index[source].is_empty() {
            return None;
        }
        let id = index[source].as_slice()[rest.start as usize];
        let is_current =
            id != 0 && self.statements.as_slice()[id as usize - 1].epoch.is(reader.epoch());
        if is_current { Some(BodyId(id)) } else { None }
    }

    /// `epoch` is the one in which the reading of the statement began.
    pub fn keep_statement(
        &mut self,
        rest: Span,
        statement: Option<Statement>,
        epoch: Epoch,
        reader: &Reader,
    ) -> BodyId {
        self.hold(&reader.code);
        self.statements.push(BodyStatement { statement, encoded: None, branch_end: None, epoch });
        reader.budget.charge(64);
        let (id, source) = (self.statements.len() as u32, rest.source.index());
        if self.keeps_statements {
            self.index.resize(self.index.len().max(source + 1), Vec::new());
            if self.index[source].is_empty() {
                self.index[source] = vec![0; reader.sources.get(rest.source).text().len() + 1];
            }
            self.index[source][rest.start as usize] = id;
        }
        BodyId(id)
    }

    /// The default arguments of the macro with this index.
    pub fn defaults(&mut self, index: u32, reader: &mut Reader) -> List {
        let (epoch, header) = (reader.epoch(), reader.macro_at(index).header);
        if let Some(known) =
            self.defaults.get(&index).filter(|it| it.0.is(epoch) && self.keeps_statements)
        {
            return known.1;
        }
        reader.budget.charge(64 + 8 * header.range().len());
        let defaults =
            reader.parse(header, |parser| parser.parameters_and_defaults()).unwrap_or_default().1;
        self.hold(&reader.code);
        self.defaults.insert(index, (epoch, defaults));
        defaults
    }

    #[inline(always)]
    pub fn statement(&mut self, id: BodyId) -> &mut BodyStatement {
        &mut self.statements.as_mut_slice()[id.0 as usize - 1]
    }

    /// What a statement has just emitted, if it always would. The caller has seen that it put
    /// nothing on the tape and drew no message.
    #[inline]
    pub fn encoded(
        &self,
        statement: &Statement,
        (emitted, cycles): (&[u8], Option<Cycles>),
        reader: &Reader,
        symbols: &mut Symbols,
    ) -> Option<Encoded> {
        let Action::Instruction { parts, .. } = statement.action else { return None };
        if !self.keeps_bytes
            || statement.label.is_some()
            || emitted.is_empty()
            || emitted.len() > LONGEST
        {
            return None;
        }
        let mut encoded = Encoded { length: emitted.len() as u8, cycles, ..Encoded::default() };
        encoded.bytes[..emitted.len()].copy_from_slice(emitted);
        for part in &reader.code.parts[parts.range()] {
            let ops = match part {
                Part::Fixed(_) => continue,
                Part::Value(expr) => &reader.code.ops[expr.start as usize..expr.end as usize],
                Part::Parameter(_) => return None,
            };
            for op in ops {
                let reference = match op {
                    Op::Number(_) | Op::Unary(_) | Op::Binary { .. } => continue,
                    Op::Name { reference, usage: Usage::Value, joined: false } => reference,
                    _ => return None,
                };
                // What a string or a real number stands for depends on more than its text.
                let symbol = symbols.defined_above(reader.key(reference.name));
                let is_constant =
                    matches!(symbol, Some((Kind::Constant, Value::Number(_) | Value::Word(_))));
                if !is_constant
                    || reference.kind != NameKind::Plain
                    || !symbols.scopes().are_names_global()
                {
                    return None;
                }
                encoded.has_names = true;
            }
        }
        Some(encoded)
    }
}
