//! The Commodore 64's programs and cartridges.

use super::Contents;
use super::input::{Input, name, word};

pub(super) fn program(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    const SYS: u8 = 0x9E;
    let mut input = Input::new(bytes);
    let load = usize::from(word(input.take(2, "the load address")?, 0));
    let image = input.rest;
    if load + image.len() > 0x1_0000 {
        return Err(format!("its {} bytes from ${load:04X} on run past $FFFF", image.len()));
    }
    contents.append(load as u64, image);
    let length = image.get(4..).and_then(|it| it.iter().position(|&byte| byte == 0));
    let line = length.filter(|_| load == 0x0801).map(|it| &image[4..4 + it]);
    match line.and_then(|it| it.strip_prefix(&[SYS])) {
        Some(rest) => {
            let (link, right) = (word(image, 0), load + rest.len() + 6);
            if usize::from(link) != right {
                let message =
                    format!("the BASIC line's link is ${link:04X} and should be ${right:04X}");
                contents.warnings.push(message);
            }
            contents.entry = name(rest).trim_matches([' ', '(', ')']).parse().ok();
            contents.facts.push(format!("RUN calls SYS {}", name(rest.trim_ascii_start())));
        }
        None => contents.facts.push("it does not start with a `SYS` line at $0801".into()),
    }
    Ok(())
}

pub(super) fn cartridge(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &it| number << 8 | usize::from(it));
    let mut input = Input::new(bytes);
    let header = input.take(64, "the header")?;
    if !header.starts_with(b"C64 CARTRIDGE   ") {
        return Err("it does not start with `C64 CARTRIDGE`".into());
    }
    input.take(number(&header[0x10..0x14]).saturating_sub(64), "the rest of the header")?;
    while !input.rest.is_empty() || contents.blocks.is_empty() {
        let (offset, packet) = (input.offset, input.take(16, "a chip's header")?);
        let size = number(&packet[14..]);
        if !packet.starts_with(b"CHIP") || number(&packet[4..8]) != size + 16 {
            return Err(format!("the chip at offset ${offset:X} has a wrong mark or length"));
        }
        let (address, rom) = (number(&packet[12..14]) as u64, input.take(size, "a chip")?);
        if address == 0x8000 && rom.get(4..9) == Some(b"\xC3\xC2\xCD80") {
            contents.entry.get_or_insert(word(rom, 0).into());
        }
        contents.add_block(number(&packet[10..12]) as u64 * 0x4000 + address, address, rom, None);
    }
    let title = name(header[0x20..].split(|&it| it == 0).next().unwrap_or_default());
    let (hardware, exrom, game) = (number(&header[0x16..0x18]), header[0x18], header[0x19]);
    contents
        .facts
        .push(format!("title \"{title}\", hardware {hardware}, EXROM {exrom}, GAME {game}"));
    if contents.entry.is_none() && exrom == 0 {
        contents.warnings.push("it lacks `CBM80` at $8004, and so does not start by itself".into());
    }
    contents.facts.push("every size is right".into());
    Ok(())
}
