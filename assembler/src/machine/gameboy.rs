//! The defaults of a Game Boy's header, which follow from the banks that are used.

use super::boot::Rom;
use crate::diagnostic::Diagnostic;
use crate::format::from_address_0;
use crate::format::gameboy::{
    self, BANK, END, LOGO_AT, RAM_BANKS, RAM_SIZE, ROM_SIZE, TITLE, TYPE, TYPES,
};
use crate::image::{Assembly, RegionKind};

/// Writes the header, and gives the length of the ROM and the cartridge type.
pub(super) fn complete(rom: &mut Rom) -> Result<(u64, u8), Diagnostic> {
    let (header, fill) = (&rom.assembly.header, rom.assembly.fill as u8);
    let error = |message| rom.error_at(LOGO_AT as u64, message);
    if header.get("pad").is_some() {
        return Err(Diagnostic::error(
            "with a machine, `fill` takes the place of `pad` in `header`",
        ));
    }
    let mut bytes = from_address_0(rom.assembly).map_err(error)?;
    let (banks, ram_banks) = (bytes.len().div_ceil(BANK), ram_banks(rom.assembly));
    bytes.resize(bytes.len().max(END), fill);
    // A header that is all blank only keeps the place free.
    let is_own = rom.has_own(LOGO_AT..END);
    let own = |at: usize| rom.own(at as u64).filter(|_| is_own);
    for (at, byte) in bytes.iter_mut().enumerate().take(END).skip(TITLE) {
        *byte = own(at).unwrap_or(gameboy::default(at, banks, ram_banks));
    }
    if header.get("title").is_some() {
        bytes[TITLE..0x143].fill(0);
    }
    gameboy::pad_as_declared(&mut bytes, fill, own(ROM_SIZE).is_some()).map_err(error)?;
    gameboy::fix(&mut bytes, header).map_err(error)?;
    let name = TYPES.iter().find(|it| it.0 == bytes[TYPE]).map_or("", |it| it.1);
    // MBC2 has RAM within it, which the header does not count.
    if name.starts_with("MBC2") && own(RAM_SIZE).is_none() && header.get("ram-size").is_none() {
        bytes[RAM_SIZE] = 0;
        gameboy::fix(&mut bytes, header).map_err(error)?;
    }
    check_mapper(name, bytes[RAM_SIZE], banks, rom.assembly).map_err(error)?;
    rom.put(LOGO_AT as u64, &bytes[LOGO_AT..END])?;
    Ok((bytes.len() as u64, bytes[TYPE]))
}

/// The number of banks of the cartridge's RAM, up to the last that is used.
fn ram_banks(assembly: &Assembly) -> usize {
    let used = assembly.usage.iter().filter(|it| it.kind == RegionKind::Ram && it.used > 0);
    let in_cartridge = used.filter(|it| (0xA000..0xC000).contains(&it.start));
    in_cartridge.map(|it| it.bank.unwrap_or(0) as usize + 1).max().unwrap_or(0)
}

fn check_mapper(name: &str, ram_size: u8, banks: usize, assembly: &Assembly) -> Result<(), String> {
    let (chip, ram_banks) = (name.split('+').next().unwrap_or_default(), ram_banks(assembly));
    let (most, most_ram) = match chip {
        "ROM" => (2, 1),
        // Its further banks take a second register, which then cannot choose a bank of RAM.
        "MBC1" => (128, if banks > 32 { 1 } else { 4 }),
        "MBC2" => (16, 1),
        "MBC3" => (256, 8),
        "MBC5" => (512, if name.contains("RUMBLE") { 8 } else { 16 }),
        _ => return Ok(()),
    };
    let declared = RAM_BANKS.get(usize::from(ram_size)).copied().unwrap_or(0);
    let most_ram = match (chip, name.contains("RAM")) {
        ("MBC2", _) => most_ram,
        (_, has_ram) => most_ram.min(declared) * usize::from(has_ram),
    };
    let mut used = assembly.segments.iter().map(|it| it.load as usize / BANK);
    let lost = used.find(|&bank| chip == "MBC1" && bank > 0 && bank.is_multiple_of(32));
    Err(if banks > most {
        format!("the program has {banks} banks, and the mapper {name} reaches {most}")
    } else if let Some(bank) = lost {
        format!("the program uses bank {bank}, which the mapper {name} cannot put at $4000")
    } else if ram_banks > most_ram {
        format!(
            "the program uses bank {} of the cartridge's RAM, which the mapper {name} with the RAM \
             size code {ram_size} does not have",
            ram_banks - 1
        )
    } else {
        return Ok(());
    })
}
