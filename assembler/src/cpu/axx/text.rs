//! Small scanners that patterns, expressions and statements share.

/// The first offset from `at` that is not a blank.
pub fn skip_blanks(text: &str, at: usize) -> usize {
    let at = run_end(text, at, |byte| matches!(byte, b' ' | b'\t' | 0x0c));
    match text.as_bytes().get(at) {
        Some(0xc2..) => text.len() - text[at..].trim_start().len(),
        _ => at,
    }
}

/// The first offset from `at` whose byte is not of the `kind`.
pub fn run_end(text: &str, at: usize, kind: impl Fn(u8) -> bool) -> usize {
    at + text.bytes().skip(at).take_while(|&byte| kind(byte)).count()
}

/// Whether the byte is a letter, a digit or `_`.
pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether a label can hold the byte.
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
