//! The header of a Master System cartridge, whose checksum the BIOS verifies.

use std::ops::Range;

use super::sum;
use crate::image::{Assembly, Header};

pub(crate) const HEADER: Range<usize> = 0x7FF0..0x8000;
const SIGNATURE: &[u8] = b"TMR SEGA";

/// The `sms` output.
pub(crate) fn file(assembly: &Assembly) -> Result<Vec<u8>, String> {
    let mut rom = super::from_address_0(assembly)?;
    let is_taken = assembly.segments.iter().any(|it| {
        let length = it.load as usize + it.bytes.len();
        let within = HEADER.start.max(it.load as usize)..HEADER.end.min(length);
        !within.is_empty() && rom[within].iter().any(|&byte| byte != 0 && byte != 0xFF)
    });
    // With a machine, the fields are in the image already.
    let header = if assembly.machine.is_some() { &Header::default() } else { &assembly.header };
    fix(&mut rom, assembly.fill as u8, is_taken, header).map(|()| rom)
}

/// Fills a ROM up to a size that cartridges have, and gives it its checksum. Unless the source has
/// taken the place of the header, it writes that too.
pub(crate) fn fix(
    rom: &mut Vec<u8>,
    fill: u8,
    is_taken: bool,
    header: &Header,
) -> Result<(), String> {
    if rom.len() > 4 << 20 {
        return Err(format!("the image has {} bytes, and the mapper reaches 4 MiB", rom.len()));
    }
    rom.resize(rom.len().next_power_of_two().max(HEADER.end), fill);
    // The BIOS miscounts beyond 256 KiB.
    let size = [0xC, 0xE, 0xF, 0][((rom.len() / HEADER.end).ilog2() as usize).min(3)];
    let fields = &mut rom[HEADER];
    if !is_taken {
        let product = header.number("product", 0, 159_999)?.unwrap_or(0);
        let digits = |pair: u32| (pair / 10 % 10 * 16 + pair % 10) as u8;
        let version = header.number("version", 0, 15)?.unwrap_or(0) as u8;
        let region = if header.flag("japanese")? == Some(true) { 0x30 } else { 0x40 };
        fields[..8].copy_from_slice(SIGNATURE);
        fields[8..12].fill(0);
        (fields[12], fields[13]) = (digits(product), digits(product / 100));
        (fields[14], fields[15]) = ((product / 10_000) as u8 * 16 + version, region | size);
    } else if !fields.starts_with(SIGNATURE) {
        return Err("the source has bytes at $7FF0-$7FFF, which are no `TMR SEGA` header".into());
    } else if !header.given.is_empty() {
        return Err("the source has a header of its own, so `header` cannot be set".into());
    }
    let counted = match fields[15] & 15 {
        code @ 0xA..=0xC => 0x2000 << (code - 0xA),
        code @ (0xE | 0xF | ..=2) => 0x1_0000 << ((code + 2) & 15),
        code => return Err(format!("the header's size code ${code:X} is none that the BIOS sums")),
    };
    rom.resize(rom.len().max(counted), fill);
    let above = rom.get(HEADER.end..counted).unwrap_or_default();
    let total = sum(&rom[..counted.min(HEADER.end) - 16]).wrapping_add(sum(above));
    rom[HEADER.start + 10..][..2].copy_from_slice(&total.to_le_bytes());
    Ok(())
}
