//! The regions and sections that a source declares.

use std::ops::{Range, RangeInclusive};

use crate::cpu::Description;
use crate::expr::Name;
use crate::image::RegionKind;
use crate::source::Span;

#[derive(Default)]
pub(crate) struct Plan {
    pub regions: Vec<Region>,
    pub sections: Vec<Section>,
    pub reserved: Vec<Reserved>,
    pub order: Order,
    /// What floats stays within one aligned block of this size, if it is not larger than that.
    pub block: Option<i64>,
}

/// In which order sections get their room.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Order {
    /// That of the source, and if they do not fit so, others.
    #[default]
    Native,
    /// rgblink's: the most constrained first, then the largest, then the one that was met last.
    Constrained,
    /// ld65's: each lies where its script says, and regions have nothing to do with each other.
    Given,
}

/// Stored addresses that a machine keeps for itself. Only what asks for them by address gets them.
#[derive(Clone, Copy)]
pub(crate) struct Reserved {
    /// Nothing for the start of the first stored region.
    pub at: Option<i64>,
    pub size: i64,
    /// Otherwise they are kept in the first bank alone.
    pub is_in_every_bank: bool,
}

impl Reserved {
    /// A machine puts its bytes in no more banks of a region than this.
    pub const MOST_BANKS: usize = 1024;

    /// The index of the region that holds them, and their address. One without banks is preferred.
    pub fn find(self, regions: &[Region]) -> Option<(usize, i64)> {
        let is_stored = |it: &Region| it.kind == RegionKind::Stored;
        let at = self.at.or_else(|| Some(regions[regions.iter().position(is_stored)?].start))?;
        let holds = |it: &Region| is_stored(it) && it.start <= at && at + self.size <= it.end();
        let unbanked = regions.iter().position(|it| holds(it) && it.banks.is_none());
        Some((unbanked.or_else(|| regions.iter().position(holds))?, at))
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Region {
    pub name: String,
    pub kind: RegionKind,
    pub start: i64,
    /// Of each bank.
    pub size: i64,
    /// Nothing if it declares none, and so is bank 0.
    pub banks: Option<RangeInclusive<u32>>,
    /// The load address of its first bank, which [`Plan::add_region`] works out.
    pub load: i64,
    pub span: Span,
}

/// What a section asks for, apart from its address and its bank, which may change in a replay.
#[derive(Clone, Copy)]
pub(crate) struct Section {
    /// Its full name, as a symbol.
    pub name: Name,
    pub span: Span,
    /// The regions that it is stored in and that it runs in, by their indexes. A section of RAM at
    /// a given address has none, and so has one whose region is not known yet.
    pub region: Option<usize>,
    pub run_region: Option<usize>,
    /// The index of the section whose bank it shares.
    pub with: Option<usize>,
    pub align: i64,
    /// How far past a multiple of `align` it starts.
    pub offset: i64,
    /// Where it is stored, if it runs in another region and is not to float.
    pub stored_at: Option<i64>,
    pub is_optional: bool,
}

impl Section {
    /// One that asks for nothing.
    pub fn new(name: Name, span: Span) -> Self {
        let (region, run_region, with, stored_at) = Default::default();
        Self {
            name,
            span,
            region,
            run_region,
            with,
            align: 1,
            offset: 0,
            stored_at,
            is_optional: false,
        }
    }
}

/// RAM has no place in the image. Its banks get load addresses from here on only to be told apart.
const RAM_LOADS: i64 = 1 << 58;

impl Plan {
    /// Keeps code from running over a boundary that the program counter of this CPU cannot cross.
    pub fn suit(&mut self, cpu: &Description) {
        self.block =
            self.block.into_iter().chain(cpu.counter_block.map(|it| it.get() as i64)).min();
    }

    /// The region's index, the bank and the addresses of all that is reserved.
    pub fn reserved_ranges(&self) -> Vec<(usize, u32, Range<i64>)> {
        let mut ranges = Vec::new();
        for reserved in &self.reserved {
            let Some((index, at)) = reserved.find(&self.regions) else { continue };
            let count = if reserved.is_in_every_bank { Reserved::MOST_BANKS } else { 1 };
            for bank in self.regions[index].numbers().take(count) {
                ranges.push((index, bank, at..at + reserved.size));
            }
        }
        ranges
    }

    /// Adds a region after the last of its sort, and gives its index.
    pub fn add_region(&mut self, region: Region) -> usize {
        let before = self.regions.iter().rfind(|it| it.is_ram() == region.is_ram());
        let end = before.map(|it| it.load + it.size * it.bank_count() as i64);
        let load = end.unwrap_or(0).max(if region.is_ram() { RAM_LOADS } else { region.start });
        self.regions.push(Region { load, ..region });
        self.regions.len() - 1
    }
}

impl Region {
    pub fn is_ram(&self) -> bool {
        self.kind == RegionKind::Ram
    }

    pub fn end(&self) -> i64 {
        self.start + self.size
    }

    pub fn numbers(&self) -> RangeInclusive<u32> {
        self.banks.clone().unwrap_or(0..=0)
    }

    pub fn bank_count(&self) -> usize {
        (self.numbers().end() - self.numbers().start()) as usize + 1
    }

    pub fn has_bank(&self, bank: i64) -> bool {
        u32::try_from(bank).is_ok_and(|it| self.numbers().contains(&it))
    }

    pub fn load_of(&self, bank: u32, address: i64) -> i64 {
        self.load + i64::from(bank - self.numbers().start()) * self.size + (address - self.start)
    }
}
