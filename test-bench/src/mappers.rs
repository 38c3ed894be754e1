//! The mappers of the built-in machines. All of them switch ROM in banks of 16 KiB.

use std::ops::Range;

use romsmith::image::Assembly;
use romsmith::output::Output;

use crate::bus::Bus;
use crate::layout::seen_banks;
use crate::memory::Memory;
use crate::program::Program;

const BANK: usize = 0x4000;
/// The parts of a Game Boy's RAM that have banks.
const VIDEO_RAM: Range<usize> = 0x8000..0xA000;
const CARTRIDGE_RAM: Range<usize> = 0xA000..0xC000;
const WORK_RAM: Range<usize> = 0xD000..0xE000;

/// The cells of a cartridge's ROM.
#[derive(Clone, Copy)]
struct Rom {
    first_cell: usize,
    banks: usize,
}

impl Rom {
    /// As the lines above its size are not connected, a number that is too high wraps.
    fn map(self, memory: &mut Memory, address: usize, bank: usize) {
        let offset = address % BANK;
        let cell = self.first_cell + bank % self.banks * BANK + offset;
        memory.map(address..address + BANK - offset, cell);
    }

    /// The bank that is at an address. A call may have mapped it in, without the mapper.
    fn bank_at(self, memory: &Memory, address: u16) -> usize {
        memory.index(address).saturating_sub(self.first_cell) / BANK
    }
}

pub(crate) fn is_nes(assembly: &Assembly) -> bool {
    assembly.machine.as_ref().is_some_and(|it| it.outputs.contains(&Output::Nes))
        || assembly.segments.first().is_some_and(|it| it.bytes.starts_with(b"NES\x1A"))
}

/// Puts the mapper of the image's machine on the bus, if it has one.
pub(crate) fn attach(program: &Program, bus: &mut Bus) {
    let Program { assembly, layout, .. } = program;
    let Some(machine) = &assembly.machine else { return };
    let Some((_, load)) = seen_banks(assembly).next() else { return };
    let first_cell = layout.image.cell(load);
    let size = machine.length.unwrap_or(seen_banks(assembly).map(|it| it.0.size).sum()) as usize;
    let rom =
        Rom { first_cell, banks: size.min(layout.image.end.saturating_sub(first_cell)) / BANK };
    if rom.banks == 0 {
        return;
    }
    let mut on_write = |addresses, write: fn(Rom, &mut Memory, u16, usize)| {
        let writer =
            move |memory: &mut Memory, address, byte: u8| write(rom, memory, address, byte.into());
        bus.add_writer(crate::Io::Addresses(addresses), Box::new(writer));
    };
    if machine.outputs.contains(&Output::Gb) {
        on_write(0xFF4F..=0xFF4F, |_, memory, _, bank| map_ram(memory, VIDEO_RAM, bank & 1));
        on_write(0xFF70..=0xFF70, |_, memory, _, bank| {
            map_ram(memory, WORK_RAM, (bank & 7).max(1))
        });
        match machine.mapper {
            Some(0x01..=0x03) => on_write(0..=0x7FFF, mbc1),
            Some(0x05..=0x06) => on_write(0..=0x3FFF, mbc2),
            Some(0x0F..=0x13) => on_write(0..=0x7FFF, mbc3),
            Some(0x19..=0x1E) => on_write(0..=0x5FFF, mbc5),
            _ => {}
        }
    } else if is_nes(assembly) {
        match machine.mapper {
            Some(2) => {
                on_write(0x8000..=0xFFFF, |rom, memory, _, bank| rom.map(memory, 0x8000, bank))
            }
            // It switches only tiles.
            Some(3) => on_write(0x8000..=0xFFFF, |_, _, _, _| {}),
            _ => {}
        }
    } else if machine.outputs.contains(&Output::Sms) {
        // The first KiB is never switched.
        on_write(0xFFFD..=0xFFFF, |rom, memory, address, bank| {
            rom.map(memory, [0x400, 0x4000, 0x8000][usize::from(address - 0xFFFD)], bank)
        });
        // The RAM appears twice, which is how a program reads the registers back.
        on_write(0xFFFC..=0xFFFF, |_, memory, address, byte| {
            memory.put(memory.index(address - 0x2000), address - 0x2000, byte as u8)
        });
    }
}

/// Maps in a bank of a Game Boy's RAM, if the program declares it.
fn map_ram(memory: &mut Memory, part: Range<usize>, bank: usize) {
    let windows = memory.windows.clone();
    let banks = windows.iter().filter(|it| part.contains(&it.addresses.start));
    for window in banks.filter(|it| it.bank as usize == bank) {
        memory.map(window.addresses.clone(), window.first_cell);
    }
}

fn mbc1(rom: Rom, memory: &mut Memory, address: u16, byte: usize) {
    // The plain RAM under the ROM is out of sight. Registers that are kept there are in a snapshot.
    const HIGH: usize = 0x4000;
    const MODE: usize = 0x6000;
    let bank = rom.bank_at(memory, 0x4000);
    match usize::from(address) & 0x6000 {
        0 => return,
        0x2000 => return rom.map(memory, 0x4000, bank & !31 | (byte & 31).max(1)),
        HIGH => {
            memory.put(HIGH, address, byte as u8 & 3);
            rom.map(memory, 0x4000, bank & 31 | (byte & 3) << 5);
        }
        _ => memory.put(MODE, address, byte as u8 & 1),
    }
    let high = usize::from(memory.get(HIGH).unwrap_or(0) * memory.get(MODE).unwrap_or(0));
    rom.map(memory, 0, high << 5);
    map_ram(memory, CARTRIDGE_RAM, if rom.banks > 32 { 0 } else { high });
}

fn mbc2(rom: Rom, memory: &mut Memory, address: u16, byte: usize) {
    if address & 0x100 != 0 {
        rom.map(memory, 0x4000, (byte & 15).max(1));
    }
}

fn mbc3(rom: Rom, memory: &mut Memory, address: u16, byte: usize) {
    match address {
        0x2000..0x4000 => rom.map(memory, 0x4000, byte.max(1)),
        0x4000..0x6000 => map_ram(memory, CARTRIDGE_RAM, byte),
        _ => {}
    }
}

fn mbc5(rom: Rom, memory: &mut Memory, address: u16, byte: usize) {
    let bank = rom.bank_at(memory, 0x4000);
    match address {
        0x2000..0x3000 => rom.map(memory, 0x4000, bank & 0x100 | byte),
        0x3000..0x4000 => rom.map(memory, 0x4000, bank & 0xFF | (byte & 1) << 8),
        0x4000.. => map_ram(memory, CARTRIDGE_RAM, byte & 15),
        _ => {}
    }
}
