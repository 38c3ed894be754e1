//! Numbers as text. Reports write several on each of their many lines, and `fmt` would take most
//! of their time.

pub(super) const LOWER: &[u8; 16] = b"0123456789abcdef";
pub(super) const UPPER: &[u8; 16] = b"0123456789ABCDEF";

/// The number of hex digits in `value`, but at least `least`.
#[inline]
pub(super) fn hex_width(value: u64, least: usize) -> usize {
    let width = (67 - value.leading_zeros() as usize) / 4;
    if width > least { width } else { least }
}

/// Fills `field` with the low digits of `value`.
#[inline]
pub(super) fn put_hex(field: &mut [u8], mut value: u64, digits: &[u8; 16]) {
    let mut at = field.len();
    while at > 0 {
        at -= 1;
        field[at] = digits[(value & 15) as usize];
        value >>= 4;
    }
}

/// Puts `value` at the right end of `field`, and returns where it starts.
#[inline]
pub(super) fn put_decimal(field: &mut [u8], mut value: u64) -> usize {
    let mut at = field.len();
    while at > 0 {
        at -= 1;
        field[at] = b'0' + (value % 10) as u8;
        value /= 10;
        if value == 0 {
            break;
        }
    }
    at
}

/// Appends `value` in at least `least` hex digits.
#[inline]
pub(super) fn push_hex(text: &mut Vec<u8>, value: u64, least: usize, digits: &[u8; 16]) {
    let start = text.len();
    text.resize(start + hex_width(value, least), b'0');
    put_hex(&mut text[start..], value, digits);
}

/// Appends `value` in decimal.
#[inline]
pub(super) fn push_decimal(text: &mut Vec<u8>, value: u64) {
    let mut field = [0; 20];
    let start = put_decimal(&mut field, value);
    text.extend_from_slice(&field[start..]);
}
