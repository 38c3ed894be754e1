//! The names in a table, with all that each of them means.

use std::ops::{Index, IndexMut};

use super::definition::Kind;
use crate::expr::{Interner, Name};

pub(super) struct Vocabulary {
    names: Interner,
    meanings: Vec<Meaning>,
}

/// One name can be all of these at once, as the Z80's `r` is a register and a set.
#[derive(Clone, Default)]
pub(super) struct Meaning {
    /// Its index among the description's words.
    pub word: Option<u32>,
    pub kind: Option<Kind>,
    /// The rows that it is a mnemonic of, in order of preference.
    pub spellings: Vec<Spelling>,
    /// Whether a variant has removed its base's rows for this mnemonic.
    pub is_removed_mnemonic: bool,
    pub is_removed_mode: bool,
}

/// One mnemonic of a row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spelling {
    pub row: usize,
    /// Its place among the row's mnemonics.
    pub rank: usize,
}

impl Vocabulary {
    pub fn new() -> Self {
        Self { names: Interner::new(), meanings: vec![Meaning::default()] }
    }

    pub fn add(&mut self, text: &str) -> Name {
        let name = self.names.intern(text);
        self.meanings.resize_with(self.meanings.len().max(name.0 as usize + 1), Meaning::default);
        name
    }

    pub fn text(&self, name: Name) -> &str {
        self.names.text(name)
    }

    /// What a text means, which may be nothing.
    pub fn meaning(&self, text: &str) -> &Meaning {
        &self[self.names.find(text).unwrap_or_default()]
    }

    /// The name, if it is a register, a condition or a keyword.
    pub fn word(&self, text: &str) -> Option<Name> {
        self.names.find(text).filter(|&name| self[name].word.is_some())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Meaning)> {
        (0..).zip(&self.meanings).map(|(index, meaning)| (self.text(Name(index)), meaning))
    }

    /// Each mnemonic with its rows, in the order of first appearance.
    pub fn mnemonics(&self) -> impl Iterator<Item = (&str, &[Spelling])> {
        self.iter().map(|(text, it)| (text, &*it.spellings)).filter(|it| !it.1.is_empty())
    }
}

impl Index<Name> for Vocabulary {
    type Output = Meaning;

    fn index(&self, name: Name) -> &Meaning {
        &self.meanings[name.0 as usize]
    }
}

impl IndexMut<Name> for Vocabulary {
    fn index_mut(&mut self, name: Name) -> &mut Meaning {
        &mut self.meanings[name.0 as usize]
    }
}
