//! Searching text eight bytes at a time. Unlike a call of `memchr`, this is quick both over a few
//! bytes and in an unoptimised build, and few branches depend on what it finds.

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const HIGHS: u64 = ONES << 7;

/// A stretch of text as three words, each with its first byte lowest.
#[derive(Clone, Copy, Default)]
pub(crate) struct TextWindow(pub u64, pub u64, pub u64);

impl TextWindow {
    pub const BYTES: usize = 24;

    /// For each count of bytes, all the bits of the first so many.
    const MASKS: &[Self; Self::BYTES + 1] = &{
        let (mut masks, mut count) = ([Self(0, 0, 0); Self::BYTES + 1], 0);
        while count < Self::BYTES {
            let Self(a, b, c) = masks[count];
            count += 1;
            masks[count] = Self(a << 8 | 0xFF, b << 8 | a >> 56, c << 8 | b >> 56);
        }
        masks
    };

    /// The bytes from `at` on. Past the end of the text they are line feeds.
    #[inline(always)]
    pub fn at(text: &[u8], at: usize) -> Self {
        match text[at..] {
            [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, ..] => Self(
                u64::from_le_bytes([a, b, c, d, e, f, g, h]),
                u64::from_le_bytes([i, j, k, l, m, n, o, p]),
                u64::from_le_bytes([q, r, s, t, u, v, w, x]),
            ),
            _ => Self::padded(&text[at..]),
        }
    }

    #[inline(never)]
    fn padded(rest: &[u8]) -> Self {
        let mut bytes = [b'\n'; Self::BYTES];
        bytes[..rest.len()].copy_from_slice(rest);
        Self::at(&bytes, 0)
    }

    /// The first `count` bytes, with zeros after them.
    #[inline(always)]
    pub fn first(self, count: usize) -> Self {
        let mask = &Self::MASKS[count];
        Self(self.0 & mask.0, self.1 & mask.1, self.2 & mask.2)
    }

    /// How many bytes come before the first that is `one` or `other`.
    #[inline(always)]
    pub fn count_until(self, one: u8, other: u8) -> usize {
        let (Self(a, b, c), x, y) = (self, ONES * one as u64, ONES * other as u64);
        count_unflagged(
            below(a ^ x, 1) | below(a ^ y, 1),
            below(b ^ x, 1) | below(b ^ y, 1),
            below(c ^ x, 1) | below(c ^ y, 1),
        )
    }
}

/// The offset of the line end that is next. There must be one.
#[inline(always)]
pub(crate) fn line_end(text: &[u8], mut at: usize) -> usize {
    loop {
        // Of the few other codes up to that of a carriage return, a comment hardly holds any.
        let (TextWindow(a, b, c), limit) = (TextWindow::at(text, at), b'\r' + 1);
        let count = count_unflagged(below(a, limit), below(b, limit), below(c, limit));
        at += count;
        if count < TextWindow::BYTES {
            if matches!(text[at], b'\n' | b'\r') {
                return at;
            }
            at += 1;
        }
    }
}

/// Flags, in its top bit, the first byte that is less than `limit`. Later ones may be flagged too.
#[inline(always)]
fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * limit as u64) & !word & HIGHS
}

/// How many bytes of three words come before the first that is flagged.
#[inline(always)]
fn count_unflagged(first: u64, second: u64, third: u64) -> usize {
    let low = (first as u128 | (second as u128) << 64).trailing_zeros();
    ((low + (low >> 7) * third.trailing_zeros()) / 8) as usize
}
