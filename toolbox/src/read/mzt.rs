//! MZT: any number of files, each a 128-byte header and its bytes.

use super::input::{Input, name, word};
use super::{Block, Contents};

pub(crate) const HEADER_BYTES: usize = 128;

/// The size that a header gives.
pub(crate) fn size(header: &[u8]) -> usize {
    word(header, 0x12).into()
}

pub(crate) fn read(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let mut input = Input::new(bytes);
    // Files that passed through CP/M or XMODEM are filled up to a multiple of 128 bytes.
    let end = bytes.iter().rposition(|byte| !matches!(byte, 0 | 0x1A)).map_or(0, |last| last + 1);
    while input.offset < end.max(1) {
        let number = contents.blocks.len() + 1;
        let header = input.take(HEADER_BYTES, &format!("the header of block {number}"))?;
        let body = input.take(size(header), &format!("the body of block {number}"))?;
        let (load, entry) = (word(header, 0x14).into(), word(header, 0x16));
        let field = &header[1..0x12];
        let name_end = field.iter().position(|&byte| byte == b'\r');
        if name_end.is_none() {
            contents.warnings.push(format!("the name of block {number} does not end in $0D"));
        }
        if load + body.len() as u64 > 0x1_0000 {
            contents.warnings.push(format!("block {number} runs past $FFFF"));
        }
        contents.facts.push(match header[0] {
            1 => format!("block {number} is machine code that starts at ${entry:04X}"),
            kind => format!("block {number} is not machine code: its type is ${kind:02X}"),
        });
        if header[0] == 1 {
            contents.entry.get_or_insert(entry.into());
        }
        let name = Some(name(&field[..name_end.unwrap_or(field.len())]));
        contents.blocks.push(Block { load, run: load, bytes: body.into(), name });
    }
    if !input.rest.is_empty() {
        contents.warnings.push(format!("{} bytes of padding follow the tape", input.rest.len()));
    }
    contents.facts.push("every size is right".into());
    Ok(())
}
