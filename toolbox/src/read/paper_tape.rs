//! The PDP-8's RIM and BIN tapes.

use super::Contents;

const LEADER: u8 = 0o200;
const RUBOUT: u8 = 0o377;
const ORIGIN: u8 = 0o100;
const FIELD: u8 = 0o300;

enum Item {
    Origin(u16),
    Word(u16),
    Field(u8),
}

pub(super) fn rim(tape: &[u8], contents: &mut Contents) -> Result<(), String> {
    contents.unit_bytes = 2;
    for (index, pair) in items(tape)?.0.chunks(2).enumerate() {
        let &[Item::Origin(address), Item::Word(word)] = pair else {
            return Err(format!("entry {} is not an origin and one word", index + 1));
        };
        contents.append(address.into(), &word.to_le_bytes());
    }
    contents.facts.push("every word has its origin; the format has no checksum".into());
    Ok(())
}

pub(super) fn bin(tape: &[u8], contents: &mut Contents) -> Result<(), String> {
    contents.unit_bytes = 2;
    let (mut items, sum) = items(tape)?;
    let Some(Item::Word(found)) = items.pop() else {
        return Err("it does not end with a checksum".into());
    };
    let right = sum.wrapping_sub((found >> 6) + (found & 0o77)) & 0o7777;
    if found != right {
        return Err(format!("the checksum is 0o{found:04o} and should be 0o{right:04o}"));
    }
    let (mut field, mut address) = (0, 0);
    for item in items {
        match item {
            Item::Field(number) => field = u64::from(number) << 12,
            Item::Origin(origin) => address = origin,
            Item::Word(word) => {
                contents.append(field | u64::from(address), &word.to_le_bytes());
                address = (address + 1) & 0o7777;
            }
        }
    }
    contents.facts.push("the checksum is right".into());
    Ok(())
}

/// What lies between the leader and the trailer, and the sum of its origin and data frames.
fn items(tape: &[u8]) -> Result<(Vec<Item>, u16), String> {
    // Loaders pass over what stands between two rubouts, such as a title.
    let mut hidden = false;
    let frames = tape.iter().copied().enumerate().filter(|&(_, frame)| {
        hidden ^= frame == RUBOUT;
        !hidden && frame != RUBOUT
    });
    let mut frames = frames.skip_while(|&(_, frame)| frame == LEADER || frame == 0);
    let (mut items, mut sum) = (Vec::new(), 0u16);
    while let Some((offset, frame)) = frames.next() {
        if frame == LEADER {
            return Ok((items, sum));
        }
        if frame & !0o70 == FIELD {
            items.push(Item::Field(frame >> 3 & 7));
            continue;
        }
        let (0..LEADER, Some((_, low @ 0..ORIGIN))) = (frame, frames.next()) else {
            return Err(format!("the frames at offset ${offset:X} are no word, origin or field"));
        };
        sum = sum.wrapping_add(u16::from(frame) + u16::from(low));
        let value = u16::from(frame & 0o77) << 6 | u16::from(low);
        items.push(if frame & ORIGIN == 0 { Item::Word(value) } else { Item::Origin(value) });
    }
    if items.is_empty() && tape.contains(&LEADER) {
        return Ok((items, sum));
    }
    Err("it has no trailer, so it may be cut short".into())
}
