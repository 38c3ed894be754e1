//! Small scanners that patterns, expressions and statements share.

/// The first offset from `at` that is not a blank.
#[inline]
pub fn skip_blanks(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    while at < bytes.len() {
        match bytes[at] {
            b' ' | b'\t' | 0x0c => at += 1,
            0xc2.. => return text.len() - text[at..].trim_start().len(),
            _ => break,
        }
    }
    at
}

/// The first offset from `at` whose byte is not of the `kind`.
#[inline]
pub fn run_end(text: &str, mut at: usize, kind: impl Fn(u8) -> bool) -> usize {
    let bytes = text.as_bytes();
    while at < bytes.len() && kind(bytes[at]) {
        at += 1;
    }
    at
}

/// Whether the byte is a letter, a digit or `_`.
#[inline]
pub fn is_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
}

/// Whether a label can hold the byte.
#[inline]
pub fn is_label(byte: u8) -> bool {
    is_word(byte) || byte == b'.'
}

/// The offset of the first of `stops` after `start` that is outside brackets and quotes, or else
/// the end of the text. The byte at `start` is not tried, since nothing would come before it.
pub fn stop(text: &str, start: usize, stops: &[u8]) -> usize {
    let bytes = text.as_bytes();
    let (mut at, mut depth) = (start, 0usize);
    while at < bytes.len() {
        if depth == 0 && at > start && stops.contains(&bytes[at]) {
            return at;
        }
        match bytes[at..] {
            [b'(' | b'[', ..] => depth += 1,
            [b')' | b']', ..] => depth = depth.saturating_sub(1),
            [b'\'', _, b'\'', ..] | [b'"', _, b'"', ..] => at += 2,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

/// The start of a text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let text = text.trim();
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}
