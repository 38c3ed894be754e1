//! The functions that yield tokens, and so may stand anywhere in a line.
//!
//! Each starts with its keyword as the token ahead, and leaves the first token of its result there.

use std::ops::Range;

use super::macros::token_list;
use super::{Assembler, Kind, Token, format};
use crate::extension::units::*;

/// The most bytes that a string may be given.
pub const LONGEST: usize = 4 << 20;

pub fn concat(a: &mut Assembler) -> Result<()> {
    let (place, mut text) = (open(a)?, Vec::new());
    a.list(|a| {
        let part = a.text()?;
        text.extend_from_slice(a.lexicon.text(part));
        check_length(text.len(), place)
    })?;
    give_text(a, place, &text)
}

pub fn sprintf(a: &mut Assembler) -> Result<()> {
    let place = open(a)?;
    let text = format::format(a)?;
    give_text(a, place, &text)
}

pub fn string(a: &mut Assembler) -> Result<()> {
    let (place, mut text) = (open(a)?, String::new());
    while matches!(a.token.kind, Kind::Name | Kind::Cheap | Kind::Colons) {
        let token = a.take()?;
        let word =
            if token.is(Kind::Colons) { "::" } else { a.unit.object.names.text(token.name()) };
        match word.rsplit_once(' ') {
            // This is what ca65 calls a `.local` name.
            Some((_, number)) => {
                let mark = &word[..usize::from(token.is(Kind::Cheap))];
                text.extend([mark, "LOCAL-MACRO_SYMBOL-", number]);
            }
            None => text += word,
        }
        check_length(text.len(), place)?;
    }
    if text.is_empty() {
        text = a.constant()?.to_string();
    }
    give_text(a, place, text.as_bytes())
}

pub fn ident(a: &mut Assembler) -> Result<()> {
    let place = open(a)?;
    let text = a.text()?;
    let (lexicon, bytes) = (&a.lexicon, a.lexicon.text(text));
    let cheap = bytes.strip_prefix(&[lexicon.cheap_mark]);
    let is_name = matches!(cheap.unwrap_or(bytes), [b'a'..=b'z' | b'A'..=b'Z' | b'_', rest @ ..]
        if rest.iter().all(|&it| lexicon.continues_name(it)));
    ensure!(is_name, place.span(), "{} cannot be a name", quoted(&String::from_utf8_lossy(bytes)));
    a.unit.spend(8 + bytes.len() / 2)?;
    let kind = if cheap.is_some() { Kind::Cheap } else { Kind::Name };
    let names = &mut a.unit.object.names;
    let name = lexicon.cased(names.intern_bytes(bytes), names);
    give(a, place.with(kind, name.0))
}

pub fn left(a: &mut Assembler) -> Result<()> {
    open(a)?;
    let count = count(a)?;
    give_part(a, |_| 0..count)
}

pub fn mid(a: &mut Assembler) -> Result<()> {
    open(a)?;
    // ca65 takes a later start for 0.
    let (start, count) = (Some(count(a)?).filter(|&it| it <= 100).unwrap_or(0), count(a)?);
    give_part(a, |_| start..start.saturating_add(count))
}

pub fn right(a: &mut Assembler) -> Result<()> {
    open(a)?;
    let count = count(a)?;
    give_part(a, |length| length.saturating_sub(count)..length)
}

pub fn check_length(length: usize, place: Token) -> Result<()> {
    ensure!(length <= LONGEST, place.span(), "this string passes the limit of {LONGEST} bytes");
    Ok(())
}

/// Passes the keyword and the `(`, and gives the keyword.
fn open(a: &mut Assembler) -> Result<Token> {
    let keyword = a.take()?;
    a.expect(Kind::Open, "`(`")?;
    Ok(keyword)
}

fn count(a: &mut Assembler) -> Result<usize> {
    let count = a.constant()?.clamp(0, u32::MAX as i64);
    a.expect(Kind::Comma, "`,`")?;
    Ok(count as usize)
}

/// Puts a token in the place of the `)`.
fn give(a: &mut Assembler, token: Token) -> Result<()> {
    ensure!(a.token.is(Kind::Close), a.expected("`)`"));
    a.token = token;
    Ok(())
}

fn give_text(a: &mut Assembler, place: Token, text: &[u8]) -> Result<()> {
    a.unit.spend(8 + text.len() / 2)?;
    let index = a.lexicon.add_text(text);
    give(a, place.with(Kind::Text, index))
}

/// Reads a list, and goes on with the part that is chosen for its length.
fn give_part(a: &mut Assembler, part: impl FnOnce(usize) -> Range<usize>) -> Result<()> {
    let mut list = a.macros.arguments();
    token_list(a, Kind::Close, &mut list.tokens)?;
    ensure!(a.token.is(Kind::Close), a.expected("`)`"));
    let Range { start, end } = part(list.tokens.len());
    let end = end.min(list.tokens.len());
    a.input.queue.put_first(&list.tokens[start.min(end)..end]);
    a.macros.recycle(list);
    a.next()
}
