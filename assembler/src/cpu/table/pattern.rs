//! The left side of a row: its mnemonics, and the operands that it matches.

use std::ops::Range;
use std::sync::Arc;

use super::definition::{Definition, Kind};
use super::scanner::{Parsed, Scanner, mistake};
use super::value::ValueKind;
use crate::diagnostic::Fault;
use crate::expr::Name;

const MOST_ELEMENTS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Word(Name),
    Mark(u8),
    Capture(Kind),
}

#[derive(Clone, Debug)]
pub(super) struct Capture {
    /// Its name in the encoding and in formulas. A plain number has none.
    pub letter: Option<u8>,
    pub kind: Kind,
    pub range: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Pattern {
    pub is_mode: bool,
    pub elements: Vec<Element>,
    /// Those of the mnemonic, then those of the elements.
    pub captures: Vec<Capture>,
    /// How many of them are in the mnemonic.
    pub in_mnemonic: usize,
}

/// Reads the `name:` that opens a row of a mode, if it is there.
pub(super) fn mode_name<'a>(text: &mut Scanner<'a>) -> Option<&'a str> {
    let mut ahead = *text;
    let name = ahead.name();
    if name.is_empty() || ahead.touching() != b':' {
        return None;
    }
    *text = ahead;
    text.at += 1;
    Some(name)
}

/// A part of a mnemonic as a row writes it.
pub(super) enum Syllable<'a> {
    Letters(&'a str),
    Set(usize, Capture),
}

/// Reads the next part of a mnemonic, which ends at a blank, a comma or a `|`.
pub(super) fn syllable<'a>(
    table: &Definition,
    text: &mut Scanner<'a>,
) -> Parsed<Option<Syllable<'a>>> {
    Ok(match text.touching() {
        b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.' => Some(Syllable::Letters(text.run(b'.'))),
        b'{' => match capture(table, text)? {
            found @ Capture { kind: Kind::Set(set), .. } => Some(Syllable::Set(set, found)),
            found => Err(mistake(found.range, "only a set can be part of a mnemonic"))?,
        },
        _ => None,
    })
}

/// Reads `{name}`, `{x:name}`, `{x:name...}` or `{x:0..7}`.
fn capture(table: &Definition, text: &mut Scanner) -> Parsed<Capture> {
    let start = text.start();
    text.at += 1;
    let letter = text.peek();
    if !letter.is_ascii_lowercase() {
        return Err(text.expected("a letter or a name"));
    }
    let name = mode_name(text);
    if name.is_some_and(|it| it.len() > 1) {
        return Err(text.fault(start, "a capture is named by one letter, as in `{n:byte}`"));
    }
    let mut kind = match name {
        Some(name) if !text.peek().is_ascii_lowercase() => {
            Kind::Value(Arc::new(ValueKind::parse_range(name, text)?))
        }
        _ => table.kind(text)?,
    };
    if let Kind::Set(set) = kind
        && text.eat("...")
    {
        kind = Kind::List(set);
    }
    text.expect("}")?;
    Ok(Capture { letter: Some(letter), kind, range: start..text.at })
}

impl Pattern {
    /// Reads up to and including `=>`.
    pub fn parse(table: &Definition, text: &mut Scanner) -> Parsed<Self> {
        let mut pattern = Self { is_mode: mode_name(text).is_some(), ..Self::default() };
        while !pattern.is_mode {
            match syllable(table, text)? {
                Some(Syllable::Set(_, capture)) => pattern.add_capture(capture)?,
                Some(Syllable::Letters(_)) => {}
                None if text.touching() == b'|' => text.at += 1,
                None => break,
            }
        }
        pattern.in_mnemonic = pattern.captures.len();
        while !text.eat("=>") {
            let start = text.start();
            if pattern.elements.len() == MOST_ELEMENTS {
                return Err(text.fault(start, format!("a pattern may have {MOST_ELEMENTS} parts")));
            }
            let element = match text.peek() {
                b'{' => pattern.add_operand(table, capture(table, text)?)?,
                b'0'..=b'9' | b'$' => {
                    let number = text.number()?;
                    let kind =
                        Kind::Value(ValueKind::new(number.to_string(), number, number).into());
                    let capture = Capture { letter: None, kind, range: start..text.at };
                    pattern.add_operand(table, capture)?
                }
                b'a'..=b'z' | b'_' => {
                    let name = text.word();
                    let word = table.names.word(name);
                    Element::Word(word.ok_or_else(|| undeclared(name, start..text.at))?)
                }
                mark if mark.is_ascii_punctuation() && mark != b'}' => {
                    text.at += 1;
                    Element::Mark(mark)
                }
                _ => return Err(text.expected("an operand or `=>`")),
            };
            pattern.elements.push(element);
        }
        Ok(pattern)
    }

    fn add_operand(&mut self, table: &Definition, capture: Capture) -> Parsed<Element> {
        if let Kind::Set(set) | Kind::List(set) = capture.kind
            && let Some(member) =
                table.sets[set].members.iter().find(|it| table.names[it.name].word.is_none())
        {
            return Err(undeclared(table.names.text(member.name), capture.range));
        }
        let element = Element::Capture(capture.kind.clone());
        self.add_capture(capture).map(|()| element)
    }

    fn add_capture(&mut self, capture: Capture) -> Parsed<()> {
        if let Some(letter) = capture.letter
            && self.find(letter).is_some()
        {
            let message = format!("two captures are called `{}`", letter as char);
            return Err(mistake(capture.range, message).help("name one, as in `{x:name}`"));
        }
        self.captures.push(capture);
        Ok(())
    }

    /// The index of the capture with this letter.
    pub fn find(&self, letter: u8) -> Option<usize> {
        self.captures.iter().position(|it| it.letter == Some(letter))
    }
}

fn undeclared(name: &str, range: Range<usize>) -> Fault {
    mistake(range, format!("`{name}` is not a word of this CPU")).help(
        "list it after `registers`, `conditions` or `keywords`; a capture is written in braces",
    )
}
