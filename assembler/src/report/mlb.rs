//! Mesen's label file, which gives each label as a memory of the console and an offset in it.

use std::io::Write;
use std::ops::Range;

use super::symbols::{labels, respell};
use crate::diagnostic::Diagnostic;
use crate::image::{Assembly, RegionKind, Symbol, SymbolKind, Usage};
use crate::output::Output;

/// Mesen's name for a memory, and an offset in it.
type Place = (&'static str, u64);

const NES_TILES: &str = "NesChrRom";

/// A mapper moves ROM by multiples of this, so it keeps the low bits of an offset.
const SMALLEST_BANK: u64 = 0x1000;

/// `NesPrgRom:0010:MAIN_LOOP`.
pub(crate) fn render(assembly: &Assembly) -> Result<Vec<u8>, Diagnostic> {
    let console = Console::of(assembly)?;
    let mut labels = labels(assembly);
    // Mesen keeps the last name of each place, so local labels and those of no size go first.
    labels.sort_by_key(|it| (it.value, it.size > 0, !it.name.contains('.')));
    let mut text = Vec::new();
    for (label, name) in labels.iter().zip(respell(&labels, "_@", &[])) {
        if let Some((memory, offset)) = console.place(assembly, label)? {
            _ = writeln!(text, "{memory}:{offset:04X}:{name}");
        }
    }
    Ok(text)
}

enum Console {
    /// With the offsets of the program ROM in the file, if the source has the header.
    Nes(Option<Range<u64>>),
    Snes,
    GameBoy,
    MasterSystem,
}

impl Console {
    fn of(assembly: &Assembly) -> Result<Self, Diagnostic> {
        let has = |output| assembly.machine.as_ref().is_some_and(|it| it.outputs.contains(&output));
        let is_console = [Output::Nes, Output::Gb, Output::Sms, Output::Bin].into_iter().any(has);
        if let Some(machine) = assembly.machine.as_ref().filter(|_| !is_console) {
            let message = format!("`mlb` has no console for the machine `{}`", machine.name);
            return Err(Diagnostic::error(message));
        } else if has(Output::Nes) && nes_program(&assembly.raw()).is_none() {
            return Ok(Self::Nes(None));
        }
        match &assembly.cpu {
            cpu if cpu.runs("65816") => Ok(Self::Snes),
            cpu if cpu.runs("sm83") => Ok(Self::GameBoy),
            cpu if cpu.runs("z80") => Ok(Self::MasterSystem),
            cpu if cpu.runs("6502") => {
                nes_program(&assembly.raw()).map(|it| Self::Nes(Some(it))).ok_or_else(|| {
                    Diagnostic::error("`mlb` cannot find the program ROM in this image").help(
                        "start the image with an iNES header that counts it in units of 16 KiB",
                    )
                })
            }
            cpu => Err(Diagnostic::error(format!("`mlb` has no console for the `{}`", cpu.name))
                .help("it is for the 6502, 65816, SM83 and Z80")),
        }
    }

    /// Nothing for a label that is on no byte of the console, such as one at the end of a bank.
    fn place(&self, assembly: &Assembly, label: &Symbol) -> Result<Option<Place>, Diagnostic> {
        let address = label.value as u64;
        let (load, is_rom_address) = (assembly.load_of(label), self.is_rom_address(address));
        if let Some(load) = load {
            let Some(place) = self.rom(assembly, load) else { return Ok(None) };
            let (memory, offset) = place;
            if memory == NES_TILES && label.kind == SymbolKind::Code {
                let why = "it is code, but lies past the program ROM that the header counts";
                return Err(refuse(assembly, label, why));
            }
            // Some mappers of the NES put ROM where others have RAM.
            let is_low_rom = matches!((self, address), (Self::Nes(_), 0x6000..0x8000))
                && assembly
                    .region_storing(load)
                    .is_some_and(|it| it.addresses().contains(&address));
            if memory == NES_TILES || assembly.is_unmapped(load) || is_low_rom {
                return Ok(Some(place));
            }
            if is_rom_address && offset % SMALLEST_BANK != address % SMALLEST_BANK {
                let why = format!("it runs at ${address:X}, but is at ${offset:X} in the ROM");
                return Err(refuse(assembly, label, &why)
                    .help("the image must be the whole ROM, without a copier's header"));
            }
            if is_rom_address {
                return Ok(Some(place));
            }
        }
        let mut rams = assembly.usage.iter().filter(|it| it.kind == RegionKind::Ram);
        let ram = rams.find(|it| it.addresses().contains(&address));
        if address >= assembly.cpu.address_limit || is_rom_address && ram.is_none() {
            return Ok(None);
        }
        let place = match ram.and_then(|it| it.bank) {
            None => self.ram(address, 0),
            // The bank of copied bytes is the one that stores them.
            Some(_) if load.is_some() => None,
            Some(_) => self.ram(address, label.bank.unwrap_or(0).into()),
        };
        let why = "the place of its bank in the console's RAM is not known";
        place.map(Some).ok_or_else(|| refuse(assembly, label, why))
    }

    fn is_rom_address(&self, address: u64) -> bool {
        match self {
            Self::Nes(_) => address >= 0x8000,
            Self::Snes => address & 0x40_8000 != 0 && address >> 17 != 0x7E >> 1,
            Self::GameBoy => address < 0x8000,
            Self::MasterSystem => address < 0xC000,
        }
    }

    /// The place of the byte at a load address.
    fn rom(&self, assembly: &Assembly, load: u64) -> Option<Place> {
        let offset = load - assembly.range().start;
        // An `nes` file holds the banks without the gaps between them.
        let home = assembly.region_storing(load).filter(|_| !assembly.is_linked);
        let packed = |counts: &dyn Fn(&Usage) -> bool| {
            let below = |it: &Usage| Some(load.saturating_sub(it.load?).min(it.size));
            home.map_or(offset, |_| {
                assembly.usage.iter().filter(|it| counts(it)).filter_map(below).sum()
            })
        };
        Some(match self {
            Self::Nes(None) => {
                let is_tile = assembly.is_unmapped(load);
                let offset = packed(&|it| (it.kind == RegionKind::Unmapped) == is_tile);
                (if is_tile { NES_TILES } else { "NesPrgRom" }, offset)
            }
            Self::Nes(Some(program)) => match packed(&|_| true) {
                offset if offset >= program.end => (NES_TILES, offset - program.end),
                offset => ("NesPrgRom", offset.checked_sub(program.start)?),
            },
            Self::Snes => ("SnesPrgRom", offset),
            Self::GameBoy => ("GbPrgRom", offset),
            Self::MasterSystem => ("SmsPrgRom", offset),
        })
    }

    /// Where the cartridge decides what is at an address, the place is that address on the CPU's
    /// bus, which has no banks.
    fn ram(&self, address: u64, bank: u64) -> Option<Place> {
        let in_bank = |size: u64, bank: u64| bank * size + address % size;
        Some(match (self, address) {
            (Self::GameBoy, 0x8000..0xA000) => ("GbVideoRam", in_bank(0x2000, bank)),
            (Self::GameBoy, 0xA000..0xC000) => ("GbCartRam", in_bank(0x2000, bank)),
            (Self::GameBoy, 0xC000..0xD000) => ("GbWorkRam", in_bank(0x1000, 0)),
            (Self::GameBoy, 0xD000..0xE000) => ("GbWorkRam", in_bank(0x1000, bank.max(1))),
            (Self::Snes, 0x7E_0000..0x80_0000) => ("SnesWorkRam", address % 0x2_0000),
            (Self::Snes, _) if address & 0x40_E000 == 0 => ("SnesWorkRam", address % 0x2000),
            (Self::Snes, _) if bank == 0 || bank == address >> 16 => ("SnesMemory", address),
            _ if bank > 0 => return None,
            (Self::GameBoy, 0xFE00..0xFEA0) => ("GbSpriteRam", address - 0xFE00),
            (Self::GameBoy, 0xFF80..0xFFFF) => ("GbHighRam", address - 0xFF80),
            (Self::GameBoy, _) => ("GameboyMemory", address),
            (Self::Nes(_), ..0x2000) => ("NesInternalRam", address % 0x800),
            (Self::Nes(_), _) => ("NesMemory", address),
            (Self::MasterSystem, 0xC000..) => ("SmsWorkRam", address % 0x2000),
            (Self::MasterSystem, _) => ("SmsMemory", address),
            (Self::Snes, _) => return None,
        })
    }
}

/// The offsets of the program ROM, by the iNES or NES 2.0 header.
fn nes_program(image: &[u8]) -> Option<Range<u64>> {
    let header = image.get(..16).filter(|it| it.starts_with(b"NES\x1A"))?;
    let (has_trainer, is_version_2) = (header[6] & 4 != 0, header[7] & 0x0C == 8);
    let high = if is_version_2 { header[9] & 0x0F } else { 0 };
    let units = u64::from(u16::from_be_bytes([high, header[4]]));
    let start = if has_trainer { 16 + 512 } else { 16 };
    // From $F00 the field is an exponent and a factor.
    (1..0xF00).contains(&units).then_some(start..start + units * 0x4000)
}

fn refuse(assembly: &Assembly, label: &Symbol, why: &str) -> Diagnostic {
    Diagnostic::error(format!("`mlb` cannot place `{}`: {why}", label.name))
        .at(label.span.map(|it| assembly.sources.locate(it)))
}
