//! The right side of a row: where each bit of the instruction comes from.

use std::ops::RangeInclusive;

use super::definition::{Definition, Kind};
use super::pattern::Pattern;
use super::row::CLAUSES;
use super::scanner::{Parsed, Scanner, guess, mistake};
use crate::cpu::ByteOrder;

/// The longest encoding of one row.
const MOST_BITS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bit {
    Fixed(bool),
    /// Bit `.1`, from the lowest, of capture `.0`. Of a mode, that is a bit of its code.
    Of(u8, u8),
    /// All the units of the mode that is this capture.
    Units(u8),
}

#[derive(Debug, Default)]
pub(super) struct Encoding {
    /// What a mode puts in the field that has its letter, highest bit first.
    pub code: Vec<Bit>,
    /// The units in the order of their addresses, each with its highest bit first.
    pub units: Vec<Bit>,
    /// For each capture, how many times its letter stands for a bit.
    pub widths: Vec<u32>,
}

/// Marks a bit that a plain letter stands for, until the letters have been counted.
const UNNUMBERED: u8 = u8::MAX;

impl Encoding {
    /// Reads up to the first clause.
    pub fn parse(table: &Definition, pattern: &Pattern, text: &mut Scanner) -> Parsed<Self> {
        let unit = table.description.unit_bits as usize;
        let mut encoding = Self { widths: vec![0; pattern.captures.len()], ..Self::default() };
        // Letters are numbered in the order in which they are written, before words are turned.
        let mut words = Vec::new();
        while !text.is_done() {
            let mut ahead = *text;
            let group = ahead.chunk();
            if group.is_empty() || CLAUSES.contains(&group) {
                break;
            }
            let range = text.at..ahead.at;
            let refuse = |message: String| mistake(range.clone(), message);
            let first = encoding.units.len();
            if let Some(code) = group.strip_suffix(':') {
                if !pattern.is_mode || first > 0 || !encoding.code.is_empty() {
                    return Err(refuse("only a mode has a code, and it comes first".into()));
                }
                bits(pattern, code, &mut encoding.code).map_err(refuse)?;
            } else if group.starts_with('$') || group.starts_with("0x") {
                let value = text.number_in(0, (1 << unit) - 1)?;
                encoding.units.extend((0..unit).rev().map(|bit| Bit::Fixed(value >> bit & 1 != 0)));
                ahead = *text;
            } else {
                encoding.add_group(table, pattern, group).map_err(|it| {
                    let is_hex = group.bytes().all(|it| it.is_ascii_hexdigit()) && group.len() > 1;
                    let help = is_hex.then(|| format!("a unit in hex is written `${group}`"));
                    refuse(it).maybe_help(help).suggest(guess(group, CLAUSES.iter().copied()))
                })?;
                if encoding.units.len() > first + unit {
                    words.push(first..encoding.units.len());
                }
            }
            if encoding.units.len() > MOST_BITS || encoding.code.len() > 64 {
                return Err(refuse(format!("a row may have {MOST_BITS} bits, and a code 64")));
            }
            *text = ahead;
        }
        for bit in encoding.units.iter_mut().rev().chain(encoding.code.iter_mut().rev()) {
            if let Bit::Of(capture, number @ UNNUMBERED) = bit {
                let width = &mut encoding.widths[*capture as usize];
                *number = (*width).min(63) as u8;
                *width += 1;
            }
        }
        if table.description.byte_order == ByteOrder::Little {
            for word in words {
                let word = &mut encoding.units[word];
                word.reverse();
                word.chunks_mut(unit).for_each(<[Bit]>::reverse);
            }
        }
        Ok(encoding)
    }

    /// Adds a whole capture, or bits that make up whole units.
    fn add_group(
        &mut self,
        table: &Definition,
        pattern: &Pattern,
        group: &str,
    ) -> Result<(), String> {
        let unit = table.description.unit_bits;
        if let &[letter @ b'a'..=b'z'] = group.as_bytes() {
            let capture = capture(pattern, letter)?;
            let width = match &pattern.captures[capture as usize].kind {
                Kind::Set(set) | Kind::List(set) => table.sets[*set].bits(),
                Kind::Value(value) => value.bits(),
                Kind::Mode(_) => {
                    self.units.push(Bit::Units(capture));
                    return Ok(());
                }
            };
            let width = width.max(1).next_multiple_of(unit) as u8;
            self.units.extend((0..width).rev().map(|bit| Bit::Of(capture, bit.min(63))));
            return Ok(());
        }
        let first = self.units.len();
        bits(pattern, group, &mut self.units)?;
        match self.units.len() - first {
            count if count % unit as usize == 0 => Ok(()),
            count => Err(format!(
                "this is {count} bits, which is not a whole number of {unit}-bit units"
            )),
        }
    }
}

fn capture(pattern: &Pattern, letter: u8) -> Result<u8, String> {
    let index = pattern.find(letter).map(|it| it as u8);
    index.ok_or_else(|| format!("the pattern has no capture called `{}`", letter as char))
}

/// Reads digits, letters and slices such as `a[10:8]`.
fn bits(pattern: &Pattern, group: &str, bits: &mut Vec<Bit>) -> Result<(), String> {
    let mut rest = group;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            '0' | '1' => bits.push(Bit::Fixed(character == '1')),
            '_' => {}
            'a'..='z' if rest.starts_with('[') => {
                let capture = capture(pattern, character as u8)?;
                let (numbers, after) = slice(&rest[1..])
                    .ok_or("a slice is written `a[7:0]` or `a[7]`, with bit numbers up to 63")?;
                bits.extend(numbers.rev().map(|bit| Bit::Of(capture, bit)));
                rest = after;
            }
            'a'..='z' => bits.push(Bit::Of(capture(pattern, character as u8)?, UNNUMBERED)),
            _ => Err(format!("`{character}` is not a bit: expected 0, 1 or a capture's letter"))?,
        }
    }
    Ok(())
}

/// The bit numbers before a `]`, and the text after it.
fn slice(text: &str) -> Option<(RangeInclusive<u8>, &str)> {
    let (inside, after) = text.split_once(']')?;
    let (high, low) = inside.split_once(':').unwrap_or((inside, inside));
    let (high, low): (u8, u8) = (high.parse().ok()?, low.parse().ok()?);
    (low <= high && high < 64).then_some((low..=high, after))
}
