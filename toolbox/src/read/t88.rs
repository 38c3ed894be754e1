//! T88: tags of tone and data. The data holds names and the monitor's records.

use super::input::{Input, name, verify, word};
use super::{Block, Contents};

pub(super) const SIGNATURE: &[u8] = b"PC-8801 Tape Image(T88)\0";

/// A stretch of tape. Lengths are in ticks of 1/4800 second.
pub(crate) enum Stretch<'a> {
    Blank(u32),
    Space(u32),
    Mark(u32),
    Data(&'a [u8]),
}

pub(super) fn read(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let (mut bursts, mut continues) = (Vec::<Vec<u8>>::new(), false);
    for stretch in stretches(bytes, &mut contents.warnings)? {
        match (&stretch, bursts.last_mut()) {
            (Stretch::Data(data), Some(burst)) if continues => burst.extend_from_slice(data),
            (Stretch::Data(data), _) => bursts.push(data.to_vec()),
            _ => {}
        }
        continues = matches!(stretch, Stretch::Data(_));
    }
    programs(&bursts, contents)
}

/// The tags that take time. Those of unknown kinds are passed over, as emulators do.
pub(crate) fn stretches<'a>(
    bytes: &'a [u8],
    warnings: &mut Vec<String>,
) -> Result<Vec<Stretch<'a>>, String> {
    const END: u16 = 0x0000;
    const VERSION: u16 = 0x0001;
    const BLANK: u16 = 0x0100;
    const DATA: u16 = 0x0101;
    const SPACE: u16 = 0x0102;
    const MARK: u16 = 0x0103;
    let mut input = Input::new(bytes);
    if input.take(SIGNATURE.len(), "the signature")? != SIGNATURE {
        return Err("it does not start with `PC-8801 Tape Image(T88)`".into());
    }
    if !input.rest.starts_with(&VERSION.to_le_bytes()) {
        warnings.push("the first tag is not the version".into());
    }
    let (mut stretches, mut clock, mut first_jump) = (Vec::new(), 0u32, None);
    loop {
        let offset = input.offset;
        if input.rest.is_empty() {
            return Err(format!("it ends at offset ${offset:X} without an end tag"));
        }
        let head = input.take(4, "the tag")?;
        let (id, body) = (word(head, 0), input.take(word(head, 2).into(), "the tag's body")?);
        let size = match id {
            END => break,
            BLANK | SPACE | MARK => 8,
            DATA => 12 + body.get(8..10).map_or(0, |count| usize::from(word(count, 0))),
            _ => continue,
        };
        if body.len() != size {
            let found = body.len();
            return Err(format!(
                "the tag at offset ${offset:X} has {found} bytes and needs {size}"
            ));
        }
        let long = |at| u32::from(word(body, at)) | u32::from(word(body, at + 2)) << 16;
        let (start, ticks) = (long(0), long(4));
        if start != clock {
            first_jump.get_or_insert(offset);
        }
        clock = start.wrapping_add(ticks);
        stretches.push(match id {
            BLANK => Stretch::Blank(ticks),
            SPACE => Stretch::Space(ticks),
            MARK => Stretch::Mark(ticks),
            _ => Stretch::Data(&body[12..]),
        });
    }
    warnings.extend(first_jump.map(|offset| {
        format!("the tag at offset ${offset:X} does not start when the one before it ends")
    }));
    Ok(stretches)
}

/// Reads the bytes of a tape, given as the bursts between its tones. A program may span several.
pub(crate) fn programs(bursts: &[Vec<u8>], contents: &mut Contents) -> Result<(), String> {
    const NAME_BYTES: usize = 6;
    const BASIC: [u8; 10] = [0xD3; 10];
    let bytes = bursts.concat();
    let (mut input, mut end, mut pending_name) = (Input::new(&bytes), 0, None);
    for burst in bursts {
        end += burst.len();
        while input.offset < end {
            if input.rest.starts_with(b"$$$") {
                pending_name = Some(name(&input.take(3 + NAME_BYTES, "the name")?[3..]));
            } else if input.rest.starts_with(b":") {
                let number = contents.blocks.len() + 1;
                let block = block(&mut input).map_err(|it| format!("in block {number}, {it}"))?;
                contents.blocks.push(Block { name: pending_name.take(), ..block });
            } else {
                let other = input.take(end - input.offset, "the data")?;
                contents.facts.push(match other.strip_prefix(&BASIC) {
                    Some(rest) => {
                        let name = name(&rest[..rest.len().min(NAME_BYTES)]);
                        format!("a BASIC program named \"{name}\" is on the tape")
                    }
                    None => {
                        format!("{} bytes are not machine code, and have no check", other.len())
                    }
                });
            }
        }
    }
    if !contents.blocks.is_empty() {
        contents.facts.push("the checksum of every record is right".into());
    }
    Ok(())
}

/// An address record, data records, and the empty record that ends them.
fn block(input: &mut Input) -> Result<Block, String> {
    let address = &input.take(4, "the address record")?[1..];
    verify(address, 0).map_err(|fault| format!("in the address record, {fault}"))?;
    let load = u16::from_be_bytes([address[0], address[1]]).into();
    let mut bytes = Vec::new();
    loop {
        let address = load + bytes.len() as u64;
        let &[b':', count, ..] = input.rest else {
            return Err(format!("the record for ${address:04X} is missing"));
        };
        let record = &input.take(usize::from(count) + 3, "a record")?[1..];
        verify(record, 0).map_err(|fault| format!("in the record for ${address:04X}, {fault}"))?;
        if count == 0 {
            return Ok(Block { load, run: load, bytes, name: None });
        }
        bytes.extend_from_slice(&record[1..=count.into()]);
    }
}
