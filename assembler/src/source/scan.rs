//! Searching text eight bytes at a time. Unlike a call of `memchr`, this is quick both over a few
//! bytes and in an unoptimised build, and no branch depends on what it finds.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// A stretch of text as three words, each with its first byte lowest.
#[derive(Clone, Copy, Default)]
pub(crate) struct TextWindow(pub u64, pub u64, pub u64);

impl TextWindow {
    pub const BYTES: usize = 24;

    /// The bytes from `at` on. Past the end of the text they are line feeds.
    #[inline(always)]
    pub fn at(text: &[u8], at: usize) -> Self {
        match text[at..] {
            [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, ..] => Self(
                u64::from_le_bytes([a, b, c, d, e, f, g, h]),
                u64::from_le_bytes([i, j, k, l, m, n, o, p]),
                u64::from_le_bytes([q, r, s, t, u, v, w, x]),
            ),
            _ => Self(last_bytes(text, at), last_bytes(text, at + 8), last_bytes(text, at + 16)),
        }
    }

    /// The bytes before the first that is `one` or `other`, with zeros after them, and their count.
    #[inline(always)]
    pub fn before(self, one: u8, other: u8) -> (Self, usize) {
        let (one, other) = (ONES * one as u64, ONES * other as u64);
        let first = mask_before(self.0, one, other);
        let second = mask_before(self.1, one, other) & (first as i64 >> 63) as u64;
        let third = mask_before(self.2, one, other) & (second as i64 >> 63) as u64;
        let count = ((first & ONES) + (second & ONES) + (third & ONES)).wrapping_mul(ONES) >> 56;
        (Self(self.0 & first, self.1 & second, self.2 & third), count as usize)
    }
}

#[cold]
fn last_bytes(text: &[u8], at: usize) -> u64 {
    let bytes = text.iter().skip(at).take(8);
    bytes.rfold(ONES * u64::from(b'\n'), |word, &byte| word << 8 | u64::from(byte))
}

/// All bits of the bytes before the first that equals those of `one` or of `other`.
#[inline(always)]
fn mask_before(word: u64, one: u64, other: u64) -> u64 {
    let (one, other) = (word ^ one, word ^ other);
    let zeros = (one.wrapping_sub(ONES) & !one | other.wrapping_sub(ONES) & !other) >> 7 & ONES;
    zeros.wrapping_sub(1) & !zeros
}
