//! The header of a Game Boy cartridge, at $104 to $14F.

use crate::image::{Assembly, Header};
use crate::syntax::parse_number;

pub(crate) const FIELDS: &[&str] = &[
    "title",
    "game-id",
    "color",
    "licensee",
    "sgb",
    "mapper",
    "ram-size",
    "non-japanese",
    "old-licensee",
    "version",
    "pad",
    "fix",
];

pub(crate) const BANK: usize = 0x4000;
const ENTRY: usize = 0x100;
pub(crate) const LOGO_AT: usize = 0x104;
pub(crate) const TITLE: usize = 0x134;
pub(crate) const TYPE: usize = 0x147;
pub(crate) const ROM_SIZE: usize = 0x148;
pub(crate) const RAM_SIZE: usize = 0x149;
pub(crate) const END: usize = 0x150;

/// The banks of RAM that each size code stands for.
pub(crate) const RAM_BANKS: [usize; 6] = [0, 0, 1, 4, 16, 8];

/// The boot ROM starts no cartridge without these bytes.
const LOGO: [u8; 48] = [
    0xCE, 0xED, 0x66, 0x66, 0xCC, 0x0D, 0x00, 0x0B, 0x03, 0x73, 0x00, 0x83, 0x00, 0x0C, 0x00, 0x0D,
    0x00, 0x08, 0x11, 0x1F, 0x88, 0x89, 0x00, 0x0E, 0xDC, 0xCC, 0x6E, 0xE6, 0xDD, 0xDD, 0xD9, 0x99,
    0xBB, 0xBB, 0x67, 0x63, 0x6E, 0x0E, 0xEC, 0xCC, 0xDD, 0xDC, 0x99, 0x9F, 0xBB, 0xB9, 0x33, 0x3E,
];

/// The cartridge types, as Pan Docs names them.
#[rustfmt::skip]
pub(crate) const TYPES: &[(u8, &str)] = &[
    (0x00, "ROM"), (0x00, "ROM ONLY"), (0x08, "ROM+RAM"), (0x09, "ROM+RAM+BATTERY"),
    (0x01, "MBC1"), (0x02, "MBC1+RAM"), (0x03, "MBC1+RAM+BATTERY"),
    (0x05, "MBC2"), (0x06, "MBC2+BATTERY"),
    (0x0B, "MMM01"), (0x0C, "MMM01+RAM"), (0x0D, "MMM01+RAM+BATTERY"),
    (0x0F, "MBC3+TIMER+BATTERY"), (0x10, "MBC3+TIMER+RAM+BATTERY"),
    (0x11, "MBC3"), (0x12, "MBC3+RAM"), (0x13, "MBC3+RAM+BATTERY"),
    (0x19, "MBC5"), (0x1A, "MBC5+RAM"), (0x1B, "MBC5+RAM+BATTERY"),
    (0x1C, "MBC5+RUMBLE"), (0x1D, "MBC5+RUMBLE+RAM"), (0x1E, "MBC5+RUMBLE+RAM+BATTERY"),
    (0x20, "MBC6"), (0x22, "MBC7+SENSOR+RUMBLE+RAM+BATTERY"),
    (0xFC, "POCKET CAMERA"), (0xFD, "BANDAI TAMA5"), (0xFD, "TAMA5"),
    (0xFE, "HUC3"), (0xFF, "HUC1+RAM+BATTERY"),
];

/// The `gb` output.
pub(crate) fn file(assembly: &Assembly) -> Result<Vec<u8>, String> {
    let (mut rom, fill) = (super::from_address_0(assembly)?, assembly.fill as u8);
    if assembly.machine.is_some() {
        pad(&mut rom, fill)?;
    } else if !assembly.is_linked {
        fill_in(&mut rom, assembly)?;
    }
    fix(&mut rom, &assembly.header).map(|()| rom)
}

/// Gives what the source has left out of the header its default, as the machine would.
fn fill_in(rom: &mut Vec<u8>, assembly: &Assembly) -> Result<(), String> {
    let (banks, fill) = (rom.len().div_ceil(BANK), assembly.header.number("pad", 0, 255)?);
    rom.resize(rom.len().max(END), assembly.fill as u8);
    let is_written = |at: usize| {
        assembly.segments.iter().any(|it| (it.load..it.load + it.size).contains(&(at as u64)))
    };
    if !(ENTRY..LOGO_AT).any(is_written) {
        let [low, high, ..] = assembly.entry_or_load().to_le_bytes();
        rom[ENTRY..LOGO_AT].copy_from_slice(&[0, 0xC3, low, high]);
    }
    let is_own = !is_blank(&rom[TITLE..END]);
    for at in (TITLE..END).filter(|&at| !is_own || !is_written(at)) {
        rom[at] = default(at, banks, 0);
    }
    pad_as_declared(rom, fill.unwrap_or(assembly.fill) as u8, is_own && is_written(ROM_SIZE))
}

/// The byte of the header at `at`, for a program that uses so many banks of ROM and of RAM.
pub(crate) fn default(at: usize, banks: usize, ram_banks: usize) -> u8 {
    match at {
        0x144 | 0x145 => b'0',
        TYPE if ram_banks > 0 => 0x1B,
        TYPE if banks > 2 => 0x19,
        RAM_SIZE => {
            [0, 2, 3, 5].into_iter().find(|&it| RAM_BANKS[it as usize] >= ram_banks).unwrap_or(4)
        }
        0x14A => 1,
        0x14B => 0x33,
        _ => 0,
    }
}

/// Fills a ROM up to the size in its header if that `is_declared`, and else to the next there is.
pub(crate) fn pad_as_declared(
    rom: &mut Vec<u8>,
    fill: u8,
    is_declared: bool,
) -> Result<(), String> {
    let (code, banks) = (rom[ROM_SIZE], rom.len().div_ceil(BANK));
    if is_declared && (code > 8 || 2 << code < banks) {
        return Err(format!("the size code {code} at $0148 does not hold {banks} banks"));
    } else if is_declared {
        rom.resize((2 * BANK) << code, fill);
    }
    pad(rom, fill)
}

/// Does rgbfix's work on a ROM: it changes only the fields that `header` has, and then the logo and
/// the two checksums, or those of them that the field `fix` names.
pub(crate) fn fix(rom: &mut Vec<u8>, header: &Header) -> Result<(), String> {
    let byte = |name| header.number(name, 0, 255).map(|it| it.map(|it| it as u8));
    let (fill, fixes) = (byte("pad")?, header.get("fix").unwrap_or("lhg"));
    if fixes.contains(|it| !"lhg".contains(it)) {
        return Err(header.misfit("fix", "any of `l` (logo), `h` (header sum), `g` (global sum)"));
    }
    if let Some(fill) = fill {
        pad(rom, fill)?;
    } else if rom.len() < END {
        return Err(format!("the image has {} bytes, and its header ends at {END}", rom.len()));
    }
    let logo = &mut rom[LOGO_AT..TITLE];
    if header.get("fix").is_none() && *logo != LOGO && !is_blank(logo) {
        return Err("the source has bytes at $0104-$0133, where the logo goes; move them, or \
                    keep them with the `header` field `fix = \"hg\"`"
            .into());
    } else if fixes.contains('l') {
        logo.copy_from_slice(&LOGO);
    }
    let color = header.choice("color", &["none", "compatible", "only"])?;
    let id = header.text("game-id", 4)?;
    let room = if id.is_some() { 11 } else { 16 - usize::from(color.is_some()) };
    let title = header.text("title", room)?;
    for (at, text) in [(TITLE, title), (0x13F, id), (0x144, header.text("licensee", 2)?)] {
        let text = text.unwrap_or_default();
        rom[at..at + text.len()].copy_from_slice(text);
    }
    for (at, value) in [
        (0x143, color.map(|it| [0, 0x80, 0xC0][it])),
        (0x146, header.flag("sgb")?.map(|it| 3 * u8::from(it))),
        (TYPE, cartridge_type(header)?),
        (RAM_SIZE, byte("ram-size")?),
        (0x14A, header.flag("non-japanese")?.map(u8::from)),
        (0x14B, byte("old-licensee")?),
        (0x14C, byte("version")?),
    ] {
        rom[at] = value.unwrap_or(rom[at]);
    }
    if fixes.contains('h') {
        rom[0x14D] = (super::sum(&rom[TITLE..0x14D]) as u8).wrapping_add(25).wrapping_neg();
    }
    if fixes.contains('g') {
        let sum = super::sum(rom).wrapping_sub(super::sum(&rom[0x14E..END]));
        rom[0x14E..END].copy_from_slice(&sum.to_be_bytes());
    }
    Ok(())
}

/// Whether bytes only keep a place free.
pub(crate) fn is_blank(bytes: &[u8]) -> bool {
    bytes.windows(2).all(|it| it[0] == it[1])
}

/// Fills a ROM up to the next size that cartridges have, and puts that size in its header.
fn pad(rom: &mut Vec<u8>, fill: u8) -> Result<(), String> {
    let code = size_code(rom.len())?;
    rom.resize((2 * BANK) << code, fill);
    rom[ROM_SIZE] = code;
    Ok(())
}

fn size_code(length: usize) -> Result<u8, String> {
    match length.div_ceil(2 * BANK).next_power_of_two().ilog2() {
        code @ ..=8 => Ok(code as u8),
        _ => Err(format!("the image has {length} bytes, and a cartridge holds 8 MiB")),
    }
}

/// The field `mapper`: a number, or a name whose parts may stand in any order.
fn cartridge_type(header: &Header) -> Result<Option<u8>, String> {
    let Some(text) = header.get("mapper") else { return Ok(None) };
    let given = text.to_ascii_uppercase().replace('_', " ");
    let is_named = |name: &str| {
        name.split('+').count() == given.split('+').count()
            && name.split('+').all(|part| given.split('+').any(|it| it.trim() == part))
    };
    let number = parse_number(text).and_then(|it| u8::try_from(it).ok());
    let code = number.or_else(|| TYPES.iter().find(|it| is_named(it.1)).map(|it| it.0));
    code.map(Some).ok_or_else(|| header.misfit("mapper", "a byte, or a name like MBC3+RAM+BATTERY"))
}
