//! `.sprintf`, which is C's `printf` but for a few habits of ca65's own.

use std::iter::repeat_n;

use super::rewrites::{LONGEST, check_length};
use super::{Assembler, Kind};
use crate::extension::units::*;

/// What stands between a `%` and its letter.
struct Layout<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
}

/// Reads the format and its arguments.
pub fn format(a: &mut Assembler) -> Result<Vec<u8>> {
    let place = a.text()?;
    let (format, mut out) = (a.lexicon.text(place).to_vec(), Vec::with_capacity(64));
    a.unit.spend(format.len() / 2)?;
    let mut rest = format.as_slice();
    while let Some(at) = rest.iter().position(|&it| it == b'%') {
        out.extend_from_slice(&rest[..at]);
        rest = &rest[at + 1..];
        let layout = Layout::read(&mut rest);
        let Some(&letter @ (b'%' | b'c' | b's' | b'd' | b'i' | b'u' | b'o' | b'x' | b'X')) =
            rest.split_off_first()
        else {
            bail!(place.span(), "a `%` in a format must lead to one of `d i u o x X s c %`");
        };
        if letter != b'%' {
            a.expect(Kind::Comma, "`,` and an argument for each `%` of the format")?;
        }
        match letter {
            b'%' => out.push(b'%'),
            b'c' => layout.add_text(&[a.constant_in(1, 255, "a character")? as u8], &mut out),
            b's' => a.text().map(|text| layout.add_text(a.lexicon.text(text), &mut out))?,
            _ => layout.add_number(letter, a.constant()?, &mut out),
        }
        check_length(out.len(), place)?;
    }
    out.extend_from_slice(rest);
    Ok(out)
}

impl<'a> Layout<'a> {
    fn read(text: &mut &'a [u8]) -> Self {
        let take = |text: &mut &'a [u8], set: &[u8]| {
            let taken;
            (taken, *text) = text.split_at(text.iter().take_while(|it| set.contains(it)).count());
            taken
        };
        let count = |text: &mut &'a [u8]| {
            let digits = take(text, b"0123456789").iter();
            digits.fold(0, |count, digit| (count * 10 + (digit - b'0') as usize).min(LONGEST + 1))
        };
        let (flags, width) = (take(text, b"-+ #0"), count(text));
        let precision = (!take(text, b".").is_empty()).then(|| count(text));
        Self { flags, width, precision }
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn add_number(&self, letter: u8, number: i64, out: &mut Vec<u8>) {
        // `%x` has a sign, and `%X` has none.
        let is_negative = number < 0 && matches!(letter, b'd' | b'i' | b'x');
        let size = if is_negative { number.unsigned_abs() } else { number as u64 };
        let (mark, digits) = match letter {
            b'o' => ("0", format!("{size:o}")),
            b'x' => ("0x", format!("{size:x}")),
            b'X' => ("0X", format!("{size:X}")),
            _ => ("", size.to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let (start, least) = (out.len(), self.precision.unwrap_or(1));
        out.extend(if is_negative {
            Some(b'-')
        } else {
            [b'+', b' '].into_iter().find(|&it| self.has(it))
        });
        if self.has(b'#') && (letter != b'o' || least <= digits.len()) {
            out.extend_from_slice(mark.as_bytes());
        }
        let is_zero_padded = self.has(b'0') && !self.has(b'-') && self.precision.is_none();
        let least = if is_zero_padded {
            least.max(self.width.saturating_sub(out.len() - start))
        } else {
            least
        };
        out.extend(repeat_n(b'0', least.saturating_sub(digits.len())));
        out.extend_from_slice(digits.as_bytes());
        self.pad(start, !self.has(b'-'), out);
    }

    /// Unlike a number, a string goes to the right with a `-`.
    fn add_text(&self, text: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        out.extend(text.iter().take(self.precision.unwrap_or(LONGEST)).take_while(|it| **it != 0));
        self.pad(start, self.has(b'-'), out);
    }

    fn pad(&self, start: usize, is_before: bool, out: &mut Vec<u8>) {
        let (blanks, at) = (
            self.width.saturating_sub(out.len() - start),
            if is_before { start } else { out.len() },
        );
        out.splice(at..at, repeat_n(b' ', blanks));
    }
}
