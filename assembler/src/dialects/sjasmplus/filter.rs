//! Spares most statements the search for names to replace.

/// Tells at a glance that most words are not replaced. Wherever a name is, its first letters stand
/// between characters that are no letters, so a bit is set for the hash of those.
#[derive(Default)]
pub struct Filter {
    bits: [[u64; 32]; 8],
    /// Whether some name has no letters.
    passes_all: bool,
}

impl Filter {
    /// The number of letters that start the text, and the place of their bit.
    #[inline(always)]
    fn place(text: &[u8]) -> (usize, usize) {
        let (mut length, mut hash) = (0, 0u32);
        while length < text.len() && text[length].is_ascii_alphabetic() {
            hash = (hash ^ text[length] as u32).wrapping_mul(0x9E37_79B1);
            length += 1;
        }
        (length, (hash >> 18) as usize)
    }

    #[inline(always)]
    fn has(&self, place: usize) -> bool {
        self.bits[place >> 11][place >> 6 & 31] >> (place & 63) & 1 != 0
    }

    /// The same for the first letters of a name.
    fn place_of(name: &str) -> (usize, usize) {
        let before = name.bytes().take_while(|it| !it.is_ascii_alphabetic()).count();
        Self::place(&name.as_bytes()[before..])
    }

    /// Whether adding the name would change nothing.
    pub fn holds(&self, name: &str) -> bool {
        let (length, place) = Self::place_of(name);
        self.has(place) && (length > 0 || self.passes_all)
    }

    pub fn add(&mut self, name: &str) {
        let (length, place) = Self::place_of(name);
        self.bits[place >> 11][place >> 6 & 31] |= 1 << (place & 63);
        self.passes_all |= length == 0;
    }

    /// Whether a name that is replaced may start the text, which starts a part of a name.
    pub fn may_start(&self, text: &[u8]) -> bool {
        text[0] == b'_' || self.has(Self::place(text).1)
    }

    /// How far it had to look, if the statement that starts the text has nothing to replace.
    pub fn clears(&self, text: &[u8]) -> Option<usize> {
        let (mut at, mut after_quote, mut after_colon) = (0, false, false);
        if self.passes_all {
            return None;
        }
        loop {
            match text[at] {
                b'a'..=b'z' | b'A'..=b'Z' => match Self::place(&text[at..]) {
                    (_, place) if self.has(place) => return None,
                    (length, _) => at += length - 1,
                },
                b'\n' | b'\r' => return Some(at),
                b';' if !after_quote => return Some(at),
                // The first may be that of a label.
                b':' if after_colon && !after_quote => return Some(at),
                b':' => after_colon = true,
                b'"' | b'\'' => after_quote = true,
                b'/' if text[at + 1] == b'*' => return None,
                b'\\' if !text[at + 1].is_ascii_graphic() => return None,
                _ => {}
            }
            at += 1;
        }
    }
}
