//! The directives that emit data, take room or map characters.

use super::expression::Part;
use super::{Assembler, Kind, blocks};
use crate::extension::units::*;

/// The largest alignment.
pub const MOST_ALIGNED: i64 = 0x1_0000;

/// What a directive makes of each of its values.
#[derive(Clone, Copy)]
pub enum Item {
    Byte,
    /// A byte, but the character map is not applied to strings.
    Literal,
    Part(Part),
    /// So many bytes, the lowest first.
    Wide(u8),
    /// A word, which on the 65816 leaves out the bank.
    Address,
    HighFirst,
}

impl Item {
    #[inline(always)]
    pub fn size(self) -> u8 {
        match self {
            Self::Byte | Self::Literal | Self::Part(_) => 1,
            Self::Address | Self::HighFirst => 2,
            Self::Wide(size) => size,
        }
    }
}

pub fn items(a: &mut Assembler, item: Item) -> Result<()> {
    a.list(|a| {
        if a.token.is(Kind::Text) && matches!(item, Item::Byte | Item::Literal) {
            return string(a, matches!(item, Item::Byte));
        }
        if a.token.is(Kind::Number) && matches!(item, Item::Byte) {
            plain_bytes(a)?;
        }
        let (first, start) = (a.token, a.expression()?.start);
        match item {
            Item::Part(part) => a.part(part),
            Item::Address if a.processor.is_65816() => a.part(Part::LowWord),
            _ => a.force_range(item.size()),
        }
        let amount = match (item, a.amount(start)) {
            (Item::HighFirst, Amount::Known(value)) => Amount::Known(swapped(value)),
            (Item::HighFirst, later) => Amount::Later(
                a.unit.formula(&[later, Amount::Known(0)], Term::Own(|it, _| Ok(swapped(it)))),
            ),
            (_, amount) => amount,
        };
        a.unit.data(amount, item.size(), first.up_to(&a.token))
    })
}

/// Emits a row of numbers, as most tables have, all at once. The last stays ahead.
#[inline(always)]
fn plain_bytes(a: &mut Assembler) -> Result<()> {
    let (queue, mut bytes, mut count) = (&mut a.input.queue, [0; 32], 0);
    let tokens = queue.tokens.as_slice();
    while count < bytes.len()
        && a.token.value <= 0xFF
        && queue.at + 1 < tokens.len()
        && tokens[queue.at].is(Kind::Comma)
        && tokens[queue.at + 1].is(Kind::Number)
    {
        (bytes[count], a.token) = (a.token.value as u8, tokens[queue.at + 1]);
        (count, queue.at) = (count + 1, queue.at + 2);
    }
    if count > 0 { a.unit.emit(&bytes[..count], LineKind::Data) } else { Ok(()) }
}

/// A word with its bytes exchanged. Any other value stays as it is, to be refused.
fn swapped(value: i64) -> i64 {
    u16::try_from(value).map_or(value, |it| it.swap_bytes().into())
}

fn string(a: &mut Assembler, is_mapped: bool) -> Result<()> {
    let token = a.text()?;
    for chunk in a.lexicon.text(token).chunks(64) {
        let mut bytes = [0; 64];
        for (to, &from) in bytes.iter_mut().zip(chunk) {
            *to = if is_mapped { a.charmap[from as usize] } else { from };
        }
        a.unit.emit(&bytes[..chunk.len()], LineKind::Data)?;
    }
    Ok(())
}

pub fn asciiz(a: &mut Assembler) -> Result<()> {
    a.list(|a| string(a, true))?;
    a.unit.emit(&[0], LineKind::Data)
}

pub fn reserve(a: &mut Assembler) -> Result<()> {
    let count = a.constant_in(0, 0xFF_FFFF, "a number of bytes")?;
    pad(a, count)
}

pub fn tag(a: &mut Assembler) -> Result<()> {
    let size = blocks::tag(a)?;
    let count = if a.eat(Kind::Comma)? { a.constant_in(1, 0xFF_FFFF, "a count")? } else { 1 };
    a.unit.reserve((size * count).min(i32::MAX.into()) as usize)
}

pub fn align(a: &mut Assembler) -> Result<()> {
    let (align, position) = (a.constant_in(1, MOST_ALIGNED, "an alignment")?, a.unit.position());
    let wishes = &mut a.unit.object.fragments[a.unit.fragment.unwrap_or(0) as usize].wishes;
    let Some(both) = common_alignment(wishes.align, align) else {
        return Err(a
            .unit
            .fault(format!("the alignments of this segment together pass {MOST_ALIGNED}")));
    };
    wishes.align = both;
    pad(a, (-position).rem_euclid(align))
}

/// The least alignment that is a multiple of two, unless it is too large.
pub fn common_alignment(one: i64, other: i64) -> Option<i64> {
    Some(common_multiple(one, other)).filter(|&it| it <= MOST_ALIGNED)
}

/// Takes so many bytes, which get the value that follows or else the linker's fill.
fn pad(a: &mut Assembler, count: i64) -> Result<()> {
    if !a.eat(Kind::Comma)? {
        return a.unit.reserve(count as usize);
    }
    let value = a.constant_in(0, 255, "a byte")?;
    a.unit.fill(count as usize, value as u8)
}

pub fn charmap(a: &mut Assembler) -> Result<()> {
    let from = a.constant_in(0, 255, "a character")?;
    a.expect(Kind::Comma, "`,`")?;
    a.charmap[from as usize] = a.constant_in(0, 255, "a byte")? as u8;
    Ok(())
}

pub fn push_charmap(a: &mut Assembler) -> Result<()> {
    a.saved_charmaps.push(a.charmap);
    a.unit.spend(128)
}

pub fn pop_charmap(a: &mut Assembler) -> Result<()> {
    let saved = a.saved_charmaps.pop();
    a.charmap =
        saved.ok_or_else(|| a.unit.fault("`.popcharmap` has no `.pushcharmap` before it"))?;
    Ok(())
}
