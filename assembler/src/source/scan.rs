//! Searching text eight bytes at a time. Unlike a call of `memchr`, this is quick both over a few
//! bytes and in an unoptimised build.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// The bytes from `at` on, with the first lowest. Past the end of the text they are line feeds.
#[inline(always)]
pub(crate) fn eight_bytes(text: &[u8], at: usize) -> u64 {
    if let [a, b, c, d, e, f, g, h, ..] = text[at..] {
        return u64::from_le_bytes([a, b, c, d, e, f, g, h]);
    }
    last_bytes(&text[at..])
}

#[cold]
fn last_bytes(text: &[u8]) -> u64 {
    text.iter().rfold(ONES * u64::from(b'\n'), |word, &byte| word << 8 | u64::from(byte))
}

/// The index of the first byte of `word` that is `one` or `other`, or else 8.
#[inline(always)]
pub(crate) fn first_of(word: u64, one: u8, other: u8) -> usize {
    let (one, other) = (word ^ (ONES * one as u64), word ^ (ONES * other as u64));
    let zeros = one.wrapping_sub(ONES) & !one | other.wrapping_sub(ONES) & !other;
    (zeros & (ONES * 0x80)).trailing_zeros() as usize / 8
}
