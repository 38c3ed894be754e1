//! The Game Boy's sorts of memory, and how the wishes of a section's parts add up.

use std::ops::RangeInclusive;

use super::keywords::words;
use crate::extension::units::*;

words! {
    Memory: "rom0" Rom0, "romx" Romx, "vram" Vram, "sram" Sram, "wram0" Wram0, "wramx" Wramx,
    "oam" Oam, "hram" Hram,
}

impl Memory {
    pub fn of(wishes: &Wishes) -> Self {
        Self::ALL[wishes.kind as usize].1
    }

    pub fn name(self) -> String {
        Self::ALL[self as usize].0.to_uppercase()
    }

    pub fn is_rom(self) -> bool {
        matches!(self, Self::Rom0 | Self::Romx)
    }

    pub fn start(self) -> i64 {
        [0, 0x4000, 0x8000, 0xA000, 0xC000, 0xD000, 0xFE00, 0xFF80][self as usize]
    }

    /// The size of each of its banks.
    pub fn size(self, settings: &Linking) -> i64 {
        let size = [0x4000, 0x4000, 0x2000, 0x2000, 0x1000, 0x1000, 0xA0, 0x7F][self as usize];
        let is_doubled =
            Self::ALL.iter().any(|it| it.1 != self && it.1.linked_as(settings) == self);
        if is_doubled { 2 * size } else { size }
    }

    pub fn banks(self, settings: &Linking) -> RangeInclusive<i64> {
        match self {
            Self::Romx => 1..=65_535,
            Self::Vram if !settings.dmg => 0..=1,
            Self::Sram => 0..=255,
            Self::Wramx => 1..=7,
            _ => 0..=0,
        }
    }

    /// What its sections become where the settings leave it no banks.
    pub fn linked_as(self, settings: &Linking) -> Self {
        match self {
            Self::Romx if settings.tiny_rom || settings.trim => Self::Rom0,
            Self::Wramx if settings.one_wram_bank || settings.dmg => Self::Wram0,
            _ => self,
        }
    }
}

/// Adds what a part that starts so far into a section asks for, or says what is in the way.
pub fn merge(whole: &mut Wishes, part: &Wishes, distance: i64) -> Result<(), String> {
    ensure!(whole.kind == part.kind, format!("it is {}", Memory::of(whole).name()));
    match (whole.bank, part.bank) {
        (Some(bank), Some(other)) if bank != other => return Err(format!("it is in bank {bank}")),
        (bank, other) => whole.bank = bank.or(other),
    }
    // An address is an alignment to all of memory.
    const ALL: i64 = 0x1_0000;
    let grid = |it: &Wishes| it.at.map_or((it.align, it.offset), |at| (ALL, at));
    let ((align, offset), (other_align, other_offset)) = (grid(whole), grid(part));
    let other_offset = (other_offset - distance).rem_euclid(other_align);
    if (offset - other_offset) % align.min(other_align) != 0 {
        return Err(match whole.at {
            Some(at) => format!("it starts at ${at:04X}"),
            None => format!("it starts {offset} past a multiple of {align}"),
        });
    }
    (whole.at, whole.align, whole.offset) = match (align, offset).max((other_align, other_offset)) {
        (ALL, at) => (Some(at), 1, 0),
        (align, offset) => (None, align, offset),
    };
    Ok(())
}

/// Adds a further part of a section, which `first` has declared.
pub fn join(whole: &mut Wishes, first: Span, part: &Fragment, distance: i64) -> Result<()> {
    let name = || quoted(&part.name);
    let message = match whole.join {
        Join::Alone => format!("there is already a section {}", name()),
        Join::Appended if whole.join != part.wishes.join => {
            format!("the section {} is a `FRAGMENT`", name())
        }
        Join::Overlaid if whole.join != part.wishes.join => {
            format!("the section {} is a `UNION`", name())
        }
        _ => match merge(whole, &part.wishes, distance) {
            Ok(()) => return Ok(()),
            Err(why) => format!("this does not agree with the section {}: {why}", name()),
        },
    };
    Err(Fault::new(part.span, message).related(first, "it is first declared here"))
}
