//! Tables that tell the scanner what a byte is.

/// What each byte can be, as bits.
#[derive(Clone, Copy)]
pub(crate) struct Classes(pub [u8; 256]);

impl Classes {
    pub const NAME_START: u8 = 1;
    pub const NAME_PART: u8 = 2;
    /// Starts a name of a special kind.
    pub const NAME_PREFIX: u8 = 4;
    /// May stand inside a name, and is left out of it.
    pub const NAME_FILLER: u8 = 8;
    pub const BLANK: u8 = 16;
    /// May start a blank of several bytes.
    pub const MAYBE_BLANK: u8 = 32;
    /// Ends a statement: a line end, the separator, or else the start of a comment.
    pub const END: u8 = 64;
    /// May start something that [`Dialect::lead`](super::Dialect::lead) skips.
    pub const MARGIN: u8 = 128;

    /// Letters start names and go on in them, as digits do; the arguments add further characters.
    pub const fn new(name_starts: &str, name_parts: &str, prefixes: &str, ends: &str) -> Self {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = match byte as u8 {
                b'a'..=b'z' | b'A'..=b'Z' => Self::NAME_START | Self::NAME_PART,
                b'0'..=b'9' => Self::NAME_PART,
                b' ' | b'\t' | b'\x0B' | b'\x0C' => Self::BLANK,
                b'\n' | b'\r' => Self::END,
                0x80.. => Self::MAYBE_BLANK,
                _ => 0,
            };
            byte += 1;
        }
        Self(table)
            .with(name_starts, Self::NAME_START | Self::NAME_PART)
            .with(name_parts, Self::NAME_PART)
            .with(prefixes, Self::NAME_PREFIX)
            .with(ends, Self::END)
    }

    /// Makes blanks end a statement, as they do where all after the operand is a comment.
    pub const fn ending_at_blanks(mut self) -> Self {
        self.0[b' ' as usize] = Self::END | Self::MARGIN;
        self.0[b'\t' as usize] = Self::END | Self::MARGIN;
        self
    }

    pub const fn with(mut self, characters: &str, class: u8) -> Self {
        let mut index = 0;
        while index < characters.len() {
            self.0[characters.as_bytes()[index] as usize] |= class;
            index += 1;
        }
        self
    }
}

/// For each byte, whether it is one of the characters.
pub(crate) const fn byte_set(characters: &str) -> [bool; 256] {
    let (mut set, mut index) = ([false; 256], 0);
    while index < characters.len() {
        set[characters.as_bytes()[index] as usize] = true;
        index += 1;
    }
    set
}
