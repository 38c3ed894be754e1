//! Integer notations, which the target, `RELAXED`, `INTSYNTAX` and `RADIX` choose.

use super::{change, reading, tools};
use crate::extension::*;

/// Each with its name in `INTSYNTAX`, what stands before and after the digits, and the radix.
#[rustfmt::skip]
const NOTATIONS: [(&str, &str, &str, u32); 16] = [
    ("hexh", "", "h", 16), ("binb", "", "b", 2), ("octo", "", "o", 8), ("octq", "", "q", 8),
    ("$hex", "$", "", 16), ("%bin", "%", "", 2), ("@oct", "@", "", 8),
    ("0xhex", "0x", "", 16), ("0bbin", "0b", "", 2), ("0oct", "0", "", 8),
    ("x'hex'", "x'", "'", 16), ("h'hex'", "h'", "'", 16), ("b'bin'", "b'", "'", 2), ("o'oct'", "o'", "'", 8),
    ("0hex", "0", "", 16), ("a'asc'", "a'", "'", 0),
];

/// Sets of [`NOTATIONS`], as bits.
pub const INTEL: u16 = 0b1111;
pub const MOTOROLA: u16 = 0b111 << 4;
pub const C: u16 = 0b111 << 7;
const RELAXED: u16 = (1 << 14) - 1;
/// Characters, which are read as a string is.
const ASCII: u16 = 1 << 15;
const BOTH_ZEROS: u16 = 1 << 9 | 1 << 14;

pub struct Numbers {
    pub notations: u16,
    pub is_relaxed: bool,
    /// The radix of numbers that are put into strings.
    pub out_radix: u32,
}

impl Default for Numbers {
    fn default() -> Self {
        Self { notations: INTEL, is_relaxed: false, out_radix: 16 }
    }
}

/// Reads an integer if a valid one is next.
pub fn read(parser: &mut Parser) -> Option<i64> {
    let text = &parser.text[parser.at..];
    let is_quoted = text[0].is_ascii_alphabetic();
    let mut end = 1 + usize::from(is_quoted);
    while text[end].is_ascii_alphanumeric() {
        end += 1;
    }
    end += usize::from(is_quoted && text[end] == b'\'');
    // A fraction or an exponent makes it a real number.
    if text[end] == b'.'
        && parser.is(b'.', Classes::NAME_PART)
        && text[..end].iter().all(u8::is_ascii_digit)
    {
        return None;
    }
    let (token, radix) = (parser.rest().get(..end)?, parser.reader.rules().numbers.radix);
    let numbers = &reading(parser.reader).numbers;
    let mut notations = numbers.notations & !ASCII | if numbers.is_relaxed { RELAXED } else { 0 };
    // Every other notation has a mark, a letter or a leading zero.
    if text[0] != b'0' && token.bytes().all(|it| it.is_ascii_digit()) {
        notations = 0;
    }
    let value = loop {
        if notations == 0 {
            break u64::from_str_radix(token, radix).ok().filter(|_| !is_quoted)?;
        }
        let (_, before, after, own) = NOTATIONS[notations.trailing_zeros() as usize];
        notations &= notations - 1;
        // The first and the last byte rule out most notations.
        let may_fit = match (before.as_bytes().first(), after.as_bytes().last()) {
            (Some(first), _) => *first == text[0].to_ascii_lowercase(),
            (None, last) => last == Some(&(text[end - 1] | 0x20)),
        };
        if may_fit && let Some(value) = in_notation(token, before, after, own, radix) {
            break value;
        }
    };
    parser.advance(end);
    Some(value as i64)
}

/// Whether the notation `a'text'` is next.
pub fn sees_characters(parser: &Parser) -> bool {
    parser.peek() | 0x20 == b'a' && parser.peek_at(1) == b'\'' && {
        let numbers = &reading(parser.reader).numbers;
        numbers.is_relaxed || numbers.notations & ASCII != 0
    }
}

fn in_notation(token: &str, before: &str, after: &str, own: u32, radix: u32) -> Option<u64> {
    let (bytes, last) = (token.as_bytes(), token.len().checked_sub(after.len())?);
    let is_marked = bytes[last..].eq_ignore_ascii_case(after.as_bytes())
        && bytes.get(..before.len())?.eq_ignore_ascii_case(before.as_bytes());
    if !is_marked || before.is_empty() && !bytes[0].is_ascii_digit() {
        return None;
    }
    // A letter that is a digit in the current radix marks nothing.
    let letter = before.strip_prefix('0').unwrap_or(after).chars().next();
    if letter.is_some_and(|it| it.is_digit(radix)) {
        return None;
    }
    u64::from_str_radix(token.get(before.len()..last)?, own).ok()
}

/// Takes note of a change. The shared rules only word the error for a wrong number.
pub fn refresh(reader: &mut Reader) {
    let has_suffix =
        reading(reader).numbers.notations & 1 != 0 && reader.rules().numbers.radix < 18;
    let suffixes: &[_] = if has_suffix { &[(b'h', 16)] } else { &[] };
    reader.change().numbers.suffixes = suffixes;
}

pub fn relaxed(host: &mut dyn Host, given: Given) -> Result<()> {
    change(host.reader()).numbers.is_relaxed = tools::switch(host, given.text)?;
    Ok(())
}

pub fn int_syntax(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    let reader = host.reader();
    let mut notations = reading(reader).numbers.notations;
    for change in reader.sources.text(text).split(',').map(str::trim) {
        let (sign, name) = change.split_at_checked(1).unwrap_or_default();
        match (sign, NOTATIONS.iter().position(|it| it.0.eq_ignore_ascii_case(name))) {
            ("+", Some(index)) => notations |= 1 << index,
            ("-", Some(index)) => notations &= !(1 << index),
            _ => {
                let names = NOTATIONS.map(|it| it.0).join(" ");
                let fault =
                    Fault::new(text, format!("{} is no change of notation", quoted(change)));
                return Err(fault.help(format!("write `+` or `-` and one of {names}")));
            }
        }
    }
    if notations & BOTH_ZEROS == BOTH_ZEROS {
        bail!(text, "a leading zero cannot mean both octal and hexadecimal");
    }
    change(reader).numbers.notations = notations;
    refresh(reader);
    Ok(())
}

fn read_radix(host: &mut dyn Host, text: Span) -> Result<u32> {
    let radix = host.written(text).parse().ok().filter(|it| (2..=36).contains(it));
    radix.ok_or_else(|| Fault::new(text, "a radix is a decimal number from 2 to 36"))
}

pub fn set_radix(host: &mut dyn Host, radix: u32) -> Result<()> {
    host.reader().change().numbers.radix = radix;
    refresh(host.reader());
    Ok(())
}

pub fn radix(host: &mut dyn Host, given: Given) -> Result<()> {
    read_radix(host, given.text).and_then(|radix| set_radix(host, radix))
}

pub fn out_radix(host: &mut dyn Host, given: Given) -> Result<()> {
    change(host.reader()).numbers.out_radix = read_radix(host, given.text)?;
    Ok(())
}
