//! The interner: a name is hashed as it is scanned, and is an index from then on.

use super::append;

/// An ASCII name in one exact spelling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name(pub u32);

impl Name {
    /// The name without letters.
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Default)]
struct Entry {
    hash: u64,
    /// The first bytes of a name that its hash alone does not identify.
    head: u64,
    start: u32,
    len: u32,
    folded: Name,
}

/// Every name seen so far. It has a table of its own because std's `HashMap` is several times
/// slower in an unoptimised build script.
#[derive(Clone)]
pub(crate) struct Interner {
    /// Open addressing; 0 is a free slot, since entry 0 is the empty name.
    slots: Vec<u32>,
    shift: u32,
    entries: Vec<Entry>,
    text: String,
    /// A longer name is not folded.
    longest_folded: usize,
}

impl Interner {
    /// The hash is the name as a number in this base, so it identifies a short name exactly.
    pub const BASE: u64 = 131;
    const EXACT_LEN: usize = 9;

    pub fn new() -> Self {
        let bits = 9;
        let mut entries = Vec::with_capacity(1 << (bits - 1));
        entries.push(Entry::default());
        Self {
            slots: vec![0; 1 << bits],
            shift: 64 - bits,
            entries,
            text: String::new(),
            longest_folded: usize::MAX,
        }
    }

    /// For a syntax in which only words of up to this length ignore letter case.
    pub fn fold_up_to(&mut self, length: usize) {
        self.longest_folded = length;
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.intern_bytes(text.as_bytes())
    }

    pub fn intern_bytes(&mut self, bytes: &[u8]) -> Name {
        self.intern_hashed(bytes, Self::hash(bytes)).0
    }

    /// The name, if it has been interned.
    pub fn find(&self, text: &str) -> Option<Name> {
        let slot = self.slot(text.as_bytes(), Self::hash(text.as_bytes()));
        Some(Name(self.slots[slot])).filter(|name| name.0 != 0)
    }

    #[inline(always)]
    fn hash(bytes: &[u8]) -> u64 {
        let (mut hash, mut at) = (0u64, 0);
        while at < bytes.len() {
            hash = hash.wrapping_mul(Self::BASE).wrapping_add(bytes[at] as u64);
            at += 1;
        }
        hash
    }

    /// The name, and the same in lower case.
    #[inline(always)]
    pub fn intern_hashed(&mut self, bytes: &[u8], hash: u64) -> (Name, Name) {
        let slot = self.slot(bytes, hash);
        match self.slots.as_slice()[slot] {
            0 => self.insert(bytes, hash, slot),
            index => (Name(index), self.entries.as_slice()[index as usize].folded),
        }
    }

    /// The slot that holds a name, or else the free one where it belongs.
    #[inline(always)]
    fn slot(&self, bytes: &[u8], hash: u64) -> usize {
        let (slots, entries) = (self.slots.as_slice(), self.entries.as_slice());
        let mut slot = self.home(hash);
        while slots[slot] != 0 {
            let entry = &entries[slots[slot] as usize];
            if entry.hash == hash
                && entry.len as usize == bytes.len()
                && (bytes.len() <= Self::EXACT_LEN
                    || entry.head == Self::head(bytes)
                        && (bytes.len() <= Self::EXACT_LEN + 8 || self.bytes(entry) == bytes))
            {
                break;
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
        slot
    }

    #[inline(always)]
    fn head(bytes: &[u8]) -> u64 {
        match *bytes {
            [a, b, c, d, e, f, g, h, ..] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
            _ => 0,
        }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> self.shift) as usize
    }

    #[inline(always)]
    fn bytes(&self, entry: &Entry) -> &[u8] {
        &self.text.as_bytes()[entry.start as usize..(entry.start + entry.len) as usize]
    }

    #[inline(never)]
    fn insert(&mut self, bytes: &[u8], hash: u64, slot: usize) -> (Name, Name) {
        let name = Name(self.entries.len() as u32);
        let text = str::from_utf8(bytes).unwrap_or_default();
        let (start, len) = (self.text.len() as u32, text.len() as u32);
        self.text.push_str(text);
        append(
            &mut self.entries,
            Entry { hash, head: Self::head(bytes), start, len, folded: name },
        );
        self.slots[slot] = name.0;
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        let mut at = if bytes.len() > self.longest_folded { bytes.len() } else { 0 };
        while at < bytes.len() && !bytes[at].is_ascii_uppercase() {
            at += 1;
        }
        let folded = if at < bytes.len() { self.intern(&text.to_ascii_lowercase()) } else { name };
        self.entries[name.0 as usize].folded = folded;
        (name, folded)
    }

    fn grow(&mut self) {
        let mut slots = vec![0; self.slots.len() * 4];
        self.shift -= 2;
        let (table, entries) = (slots.as_mut_slice(), self.entries.as_slice());
        let mut index = 1;
        while index < entries.len() {
            let mut slot = self.home(entries[index].hash);
            while table[slot] != 0 {
                slot = (slot + 1) & (table.len() - 1);
            }
            table[slot] = index as u32;
            index += 1;
        }
        self.slots = slots;
    }

    pub fn text(&self, name: Name) -> &str {
        let entry = &self.entries[name.0 as usize];
        &self.text[entry.start as usize..(entry.start + entry.len) as usize]
    }

    /// The name in lower case.
    #[inline(always)]
    pub fn folded(&self, name: Name) -> Name {
        self.entries[name.0 as usize].folded
    }
}
