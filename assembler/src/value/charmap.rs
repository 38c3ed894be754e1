//! Tables from characters to bytes.

use std::cell::RefCell;
use std::collections::BTreeMap;

#[derive(Debug)]
pub(crate) struct Charmap {
    entries: BTreeMap<char, Vec<u8>>,
    /// What `SETMAP` has set in this pass. Nothing once the pass that defined it is over.
    changes: RefCell<Option<BTreeMap<char, Vec<u8>>>>,
    pub missing: Missing,
}

/// What a [`Charmap`] gives for a character that it lacks.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Missing {
    Error,
    Charset,
    Bytes(Vec<u8>),
}

impl Charmap {
    pub fn new(entries: BTreeMap<char, Vec<u8>>, missing: Missing) -> Self {
        Self { entries, changes: RefCell::new(Some(BTreeMap::new())), missing }
    }

    pub fn get(&self, character: char) -> Option<Vec<u8>> {
        let changes = self.changes.borrow();
        changes.as_ref().and_then(|it| it.get(&character)).or(self.entries.get(&character)).cloned()
    }

    /// Changes an entry, and says whether it could: above its definition, it cannot.
    pub fn set(&self, character: char, bytes: Vec<u8>) -> bool {
        self.changes.borrow_mut().as_mut().map(|it| it.insert(character, bytes)).is_some()
    }

    /// Makes it fit to be read above its definition, in a later pass.
    pub fn freeze(&self) {
        self.changes.take();
    }

    pub(super) fn starts_like(&self, other: &Self) -> bool {
        self.entries == other.entries && self.missing == other.missing
    }
}
