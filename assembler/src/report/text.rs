//! Numbers as text. Reports write several on each of their many lines, and `fmt` would take most
//! of their time.

pub(super) const LOWER: &[u8; 16] = b"0123456789abcdef";
pub(super) const UPPER: &[u8; 16] = b"0123456789ABCDEF";

/// The number of hex digits in `value`, but at least `least`.
pub(super) fn hex_width(value: u64, least: usize) -> usize {
    (value.max(1).ilog2() as usize / 4 + 1).max(least)
}

/// Fills `field` with the low digits of `value`.
pub(super) fn put_hex(field: &mut [u8], mut value: u64, digits: &[u8; 16]) {
    for place in field.iter_mut().rev() {
        *place = digits[(value & 15) as usize];
        value >>= 4;
    }
}

/// Puts `value` at the right end of `field`, and returns where it starts.
pub(super) fn put_decimal(field: &mut [u8], mut value: u64) -> usize {
    for at in (0..field.len()).rev() {
        field[at] = b'0' + (value % 10) as u8;
        value /= 10;
        if value == 0 {
            return at;
        }
    }
    0
}

/// Appends `value` in at least `least` hex digits.
pub(super) fn push_hex(text: &mut Vec<u8>, value: u64, least: usize, digits: &[u8; 16]) {
    let start = text.len();
    text.resize(start + hex_width(value, least), b'0');
    put_hex(&mut text[start..], value, digits);
}

/// Appends `value` in decimal.
pub(super) fn push_decimal(text: &mut Vec<u8>, value: u64) {
    let mut field = [0; 20];
    let start = put_decimal(&mut field, value);
    text.extend_from_slice(&field[start..]);
}
