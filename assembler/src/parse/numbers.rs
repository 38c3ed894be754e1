//! Numbers, in the notations that a syntax lists.

use super::Parser;
use crate::diagnostic::{Fault, Result, quoted};

#[derive(Clone, Copy)]
pub(crate) struct NumberRules {
    /// In lower case, each with its radix. Where one starts another, the longer comes first.
    pub prefixes: &'static [(&'static str, u32)],
    /// In lower case. A final `h` beats any prefix that starts with a digit.
    pub suffixes: &'static [(u8, u32)],
    /// Characters that may stand between digits and mean nothing.
    pub fillers: &'static [u8],
    /// The radix of plain digits.
    pub radix: u32,
}

/// Why digits are no number.
#[derive(Clone, Copy)]
pub(crate) enum BadNumber {
    Digit { digit: u8, radix: u32 },
    TooLarge,
}

impl NumberRules {
    pub const DECIMAL: Self = Self { prefixes: &[], suffixes: &[], fillers: &[], radix: 10 };

    /// The number that `text` starts with, and its length. A mark such as `$` starts one only if
    /// all that follows it is digits.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<(Result<u64, BadNumber>, usize)> {
        // Most numbers are a few decimal digits, which no prefix or suffix can concern.
        let (mut value, mut end) = (0, 0);
        while text[end].wrapping_sub(b'0') < 10 && end < 18 {
            value = value * 10 + (text[end] - b'0') as u64;
            end += 1;
        }
        if end > 0
            && self.radix == 10
            && (end == 1 || text[0] != b'0')
            && matches!(text[end], b',' | b'\n' | b'\r' | b'\t' | b' ' | b')' | b'+' | b'*' | b';')
        {
            return Some((Ok(value), end));
        }
        self.read_any(text)
    }

    fn read_any(&self, text: &[u8]) -> Option<(Result<u64, BadNumber>, usize)> {
        let starts_with_digit = text[0].is_ascii_digit();
        let mut end = 1;
        while matches!(text[end], b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z')
            || self.is_filler(text, end)
        {
            end += 1;
        }
        let last = text[end - 1] | 0x20;
        let suffix = self.suffix(last).filter(|_| starts_with_digit);
        if !(last == b'h' && suffix.is_some()) {
            for &(prefix, radix) in self.prefixes {
                let (prefix, length) = (prefix.as_bytes(), prefix.len());
                if prefix[0] == text[0]
                    && length < end
                    && (length == 1 || text[..length].eq_ignore_ascii_case(prefix))
                    && (starts_with_digit || text[length].is_ascii_alphanumeric())
                {
                    match self.digits(&text[length..end], radix) {
                        Err(BadNumber::Digit { .. }) if !starts_with_digit => {}
                        result => return Some((result, end)),
                    }
                }
            }
        }
        let result = match suffix {
            _ if !starts_with_digit => return None,
            Some(radix) => self.digits(&text[..end - 1], radix),
            None => self.digits(&text[..end], self.radix),
        };
        Some((result, end))
    }

    /// A filler that is a quote must have a digit after it, or it starts a string.
    #[inline(always)]
    fn is_filler(&self, text: &[u8], at: usize) -> bool {
        self.fillers.contains(&text[at]) && (text[at] != b'\'' || text[at + 1].is_ascii_hexdigit())
    }

    fn suffix(&self, letter: u8) -> Option<u32> {
        self.suffixes.iter().find(|it| it.0 == letter).map(|it| it.1)
    }

    fn digits(&self, digits: &[u8], radix: u32) -> Result<u64, BadNumber> {
        let (mut value, mut too_large) = (0u128, false);
        for &digit in digits {
            let weight = match digit {
                b'0'..=b'9' => digit - b'0',
                b'a'..=b'z' | b'A'..=b'Z' => (digit | 0x20) - b'a' + 10,
                _ => continue,
            };
            if weight as u32 >= radix {
                return Err(BadNumber::Digit { digit, radix });
            }
            value = (value as u64 as u128) * radix as u128 + weight as u128;
            too_large |= value >> 64 != 0;
        }
        // Other radixes write bit patterns, but a decimal number must not turn negative.
        if too_large || radix == 10 && value >> 63 != 0 {
            return Err(BadNumber::TooLarge);
        }
        Ok(value as u64)
    }
}

impl Parser<'_> {
    /// Reads a number if one is next.
    #[inline]
    pub fn number(&mut self) -> Result<Option<i64>> {
        let start = self.at;
        let Some((value, length)) = self.reader.rules().numbers.read(&self.text[start..]) else {
            return Ok(None);
        };
        self.advance(length);
        let arithmetic = self.dialect.arithmetic;
        match value {
            Ok(value) if value >> 1 >> (arithmetic.bits() - 1) == 0 => {
                Ok(Some(arithmetic.wrap(value as i64)))
            }
            Ok(_) => Err(self.bad_number(start, BadNumber::TooLarge)),
            Err(why) => Err(self.bad_number(start, why)),
        }
    }

    #[cold]
    fn bad_number(&self, start: usize, why: BadNumber) -> Fault {
        let span = self.span_from(start);
        let text = self.slice(span);
        let BadNumber::Digit { digit, radix } = why else {
            let bits = self.dialect.arithmetic.bits();
            let message = format!("the number {} does not fit in {bits} bits", quoted(text));
            return Fault::new(span, message);
        };
        let base = match radix {
            2 => "a binary".into(),
            8 => "an octal".into(),
            10 => "a decimal".into(),
            16 => "a hexadecimal".into(),
            _ => format!("a base {radix}"),
        };
        let message =
            format!("{} is not a number: `{}` is not {base} digit", quoted(text), digit as char);
        let is_hex = radix == 10 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let has_suffix = self.reader.rules().numbers.suffix(b'h').is_some();
        let hex = if has_suffix { format!("{text}h") } else { format!("${text}") };
        let help = format!("if it is hexadecimal, write `{hex}`");
        Fault::new(span, message).maybe_help((is_hex && text.len() <= 16).then_some(help))
    }
}
