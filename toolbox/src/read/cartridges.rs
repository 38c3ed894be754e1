//! The cartridges of the MSX, the Master System, the Game Boy and the NES.

use super::Contents;
use super::input::{Input, name, word};

const BANK: usize = 0x4000;

fn sum(bytes: &[u8]) -> u16 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte.into()))
}

fn compare(what: &str, found: u16, right: u16) -> Result<(), String> {
    if found == right {
        return Ok(());
    }
    Err(format!("{what} is ${found:02X} and should be ${right:02X}"))
}

/// Adds the banks of a ROM: the `fixed` bytes at address 0, and each further bank just above them.
fn add_banks(contents: &mut Contents, rom: &[u8], fixed: usize) {
    let (low, banked) = rom.split_at(rom.len().min(fixed + BANK));
    contents.add_block(0, 0, low, None);
    for (bank, load) in banked.chunks(BANK).zip((low.len() as u64..).step_by(BANK)) {
        contents.add_block(load, fixed as u64, bank, None);
    }
}

/// Any raw image may be called `.rom`, and none says where it lies.
pub(super) fn msx(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    contents.append(0, bytes);
    if bytes.len() >= 16 && bytes.starts_with(b"AB") {
        contents.facts.push(format!("an MSX header starts it at ${:04X}", word(bytes, 2)));
        if !bytes.len().is_multiple_of(0x2000) {
            contents.warnings.push("an MSX cartridge has a multiple of 8 KiB".into());
        }
    }
    Ok(())
}

pub(super) fn master_system(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let is_header =
        |&at: &usize| bytes.get(at..at + 16).is_some_and(|it| it.starts_with(b"TMR SEGA"));
    let at = [0x7FF0, 0x3FF0, 0x1FF0].into_iter().find(is_header);
    let header = &bytes[at.ok_or("there is no `TMR SEGA` header at $7FF0")?..][..16];
    let kib: usize = match header[15] & 15 {
        0xA => 8,
        0xB => 16,
        0xC => 32,
        0xE => 64,
        0xF => 128,
        0 => 256,
        1 => 512,
        2 => 1024,
        code => return Err(format!("the size code ${code:X} is none that the BIOS sums")),
    };
    let counted = Input::new(bytes).take(kib << 10, "the ROM that the header counts")?;
    let (low, high) = counted.split_at(counted.len().min(0x8000));
    compare("the checksum", word(header, 10), sum(&low[..low.len() - 16]).wrapping_add(sum(high)))?;
    add_banks(contents, bytes, 2 * BANK);
    contents.entry = Some(0);
    let (product, version) = (word(header, 12), header[14] & 15);
    contents.facts.push(format!(
        "product {}{product:04X}, version {version}, region {}",
        header[14] >> 4,
        header[15] >> 4
    ));
    contents.facts.push(format!("the checksum of {kib} KiB is right"));
    Ok(())
}

pub(super) fn game_boy(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    /// Of the 48 bytes that the boot ROM compares.
    const LOGO_CRC: u32 = 0x4619_5417;
    let header = Input::new(bytes).take(0x150, "the header")?;
    if crc32fast::hash(&header[0x104..0x134]) != LOGO_CRC {
        return Err("the logo at $0104 is not the one that the boot ROM wants".into());
    }
    let right =
        header[0x134..0x14D].iter().fold(0u8, |sum, &it| sum.wrapping_sub(it).wrapping_sub(1));
    compare("the header's checksum", header[0x14D].into(), right.into())?;
    let whole = sum(&bytes[..0x14E]).wrapping_add(sum(&bytes[0x150..]));
    compare("the global checksum", word(header, 0x14E).swap_bytes(), whole)?;
    let (code, length) = (header[0x148], bytes.len());
    if code > 8 || 0x8000 << code != length {
        contents.warnings.push(format!("the size code {code} is not that of its {length} bytes"));
    }
    add_banks(contents, bytes, BANK);
    contents.entry = Some(0x100);
    let title = header[0x134..0x143].split(|&it| it == 0).next().unwrap_or_default();
    contents.facts.push(format!(
        "title \"{}\", cartridge type ${:02X}, RAM size code {}",
        name(title),
        header[0x147],
        header[0x149]
    ));
    contents.facts.push("the logo and both checksums are right".into());
    Ok(())
}

pub(super) fn nes(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let mut input = Input::new(bytes);
    let header = input.take(16, "the header")?;
    if !header.starts_with(b"NES\x1A") {
        return Err("it does not start with `NES` and $1A".into());
    }
    let is_version_2 = header[7] & 0x0C == 8;
    let [mappers, sizes] = if is_version_2 { [header[8], header[9]] } else { [0; 2] };
    let count = |high: u8, low: u8| usize::from(u16::from_be_bytes([high, low]));
    input.take(if header[6] & 4 == 0 { 0 } else { 512 }, "the trainer")?;
    let program = input.take(count(sizes & 15, header[4]) * BANK, "the program ROM")?;
    let tiles = input.take(count(sizes >> 4, header[5]) * 0x2000, "the tile ROM")?;
    if program.is_empty() {
        return Err("the header counts no program ROM".into());
    } else if !input.rest.is_empty() {
        contents.warnings.push(format!("{} bytes follow the ROMs", input.rest.len()));
    }
    // Most mappers start with the last bank at the top, and switch the others in below it.
    let (banked, fixed) =
        program.split_at(if program.len() > 2 * BANK { program.len() - BANK } else { 0 });
    for (bank, load) in banked.chunks(BANK).zip((0x8000..).step_by(BANK)) {
        contents.add_block(load, 0x8000, bank, None);
    }
    let run = 0x1_0000 - fixed.len() as u64;
    contents.add_block(run.max(0x8000 + banked.len() as u64), run, fixed, None);
    let [nmi, reset, irq] = [6, 4, 2].map(|back| word(fixed, fixed.len() - back));
    contents.entry = Some(reset.into());
    let version = if is_version_2 { "NES 2.0" } else { "iNES" };
    let mirroring = ["horizontal", "vertical"][usize::from(header[6] & 1)];
    let mirroring = if header[6] & 8 == 0 { mirroring } else { "four-screen" };
    let mapper = count(mappers & 15, header[7] & 0xF0 | header[6] >> 4);
    contents.facts.extend([
        format!("{version}, mapper {mapper}, {mirroring} mirroring"),
        format!("{} KiB of program and {} KiB of tiles", program.len() >> 10, tiles.len() >> 10),
        format!("NMI at ${nmi:04X}, IRQ at ${irq:04X}"),
    ]);
    Ok(())
}
