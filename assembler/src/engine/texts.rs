//! The instructions that a walk recognises by their text.

use crate::cpu::Cycles;
use crate::expr::append;
use crate::parse::Epoch;
use crate::source::TextWindow;

/// What an instruction came to.
#[derive(Clone, Copy, Default)]
pub(super) struct Encoded {
    pub bytes: [u8; Self::LONGEST],
    pub length: u8,
    /// Whether it uses constants, which a scope could hide.
    pub has_names: bool,
    pub cycles: Option<Cycles>,
}

impl Encoded {
    pub const LONGEST: usize = 6;
}

/// The start of a statement, up to the blanks before a comment or the line end.
pub(super) struct Key {
    words: TextWindow,
    length: usize,
    in_column_one: bool,
    hash: usize,
}

impl Key {
    #[inline(always)]
    pub fn at(text: &[u8], start: usize, in_column_one: bool) -> Self {
        let window = TextWindow::at(text, start);
        let mut length = window.count_until(b'\n', b';');
        if length < TextWindow::BYTES {
            while length > 0 && matches!(text[start + length - 1], b' ' | b'\t') {
                length -= 1;
            }
        }
        let words @ TextWindow(a, b, c) = window.first(length);
        let mixed = (a ^ 0xA076_1D64_78BD_642F) as u128
            * (b ^ c.rotate_left(29) ^ 0x9E37_79B9_7F4A_7C15) as u128;
        let hash = ((mixed >> 64) as u64 ^ mixed as u64 >> 24) as usize;
        Self { words, length, in_column_one, hash }
    }

    /// Some bits of the hash that do not choose its slot, above those of an index.
    #[inline(always)]
    fn tag(&self) -> usize {
        (self.hash >> 14) as u16 as usize & !(Texts::MOST - 1)
    }
}

/// An instruction that has been recognised by its text.
#[derive(Clone, Copy)]
pub(super) struct Known {
    words: TextWindow,
    in_column_one: bool,
    /// The length of the statement.
    pub length: u8,
    pub encoded: Encoded,
}

/// A cache, not a map: a text that loses its slot or its entry is simply parsed again.
#[derive(Default)]
pub(super) struct Texts {
    /// That of all the entries.
    epoch: Epoch,
    /// They lie close together, so that a short source touches little memory.
    entries: Vec<Known>,
    /// By the hash of a text, the index of an entry that may be its own, with that entry's tag.
    slots: Vec<u16>,
    inserted: usize,
}

impl Texts {
    const MOST: usize = 1 << 13;
    const SLOTS: usize = 1 << 14;

    #[inline(always)]
    pub fn find(&self, key: &Key, epoch: Epoch) -> Option<&Known> {
        if !self.epoch.is(epoch) {
            return None;
        }
        // With another tag, it is too large.
        let index = self.slots.as_slice()[key.hash % Self::SLOTS] as usize ^ key.tag();
        let entries = self.entries.as_slice();
        if index >= entries.len() {
            return None;
        }
        let entry = &entries[index];
        let (TextWindow(a, b, c), TextWindow(x, y, z)) = (entry.words, key.words);
        let is_same = a == x && b == y && c == z && entry.in_column_one == key.in_column_one;
        if is_same { Some(entry) } else { None }
    }

    /// Keeps a statement of this length, if the key holds all of it.
    #[inline]
    pub fn insert(&mut self, key: &Key, epoch: Epoch, length: usize, encoded: Encoded) {
        if length > key.length {
            return;
        }
        if !self.epoch.is(epoch) {
            self.entries.clear();
            if self.slots.is_empty() {
                self.slots = vec![0; Self::SLOTS];
            }
            (self.epoch, self.inserted) = (epoch, 0);
        }
        let Key { words, in_column_one, .. } = *key;
        let entry = Known { words, in_column_one, length: length as u8, encoded };
        let index = self.inserted % Self::MOST;
        if index == self.entries.len() {
            append(&mut self.entries, entry);
        } else {
            self.entries[index] = entry;
        }
        self.slots.as_mut_slice()[key.hash % Self::SLOTS] = (index | key.tag()) as u16;
        self.inserted += 1;
    }
}
