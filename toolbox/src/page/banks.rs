//! Finds the bank of [`Assembly::usage`] that a statement or a section lies in.

use std::collections::HashMap;

use romsmith::image::{Assembly, Line, LineKind, RegionKind, Section, Usage};

/// An address in a bank.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// The index in [`Assembly::usage`].
    pub bank: usize,
    /// Counted as the bank's free ranges are. It is not the run address of code that runs elsewhere.
    pub address: u64,
}

pub(super) struct Banks<'a> {
    assembly: &'a Assembly,
    /// The first load address and the index of each bank of the image, in order.
    stored: Vec<(u64, usize)>,
    /// The index of each bank of RAM, by its region and number.
    ram: HashMap<(Option<&'a str>, Option<u32>), usize>,
}

impl<'a> Banks<'a> {
    pub fn new(assembly: &'a Assembly) -> Self {
        let all = || assembly.usage.iter().enumerate();
        let ram = all().filter(|(_, it)| it.kind == RegionKind::Ram);
        Self {
            assembly,
            stored: all().filter_map(|(index, it)| Some((it.load?, index))).collect(),
            ram: ram.map(|(index, it)| ((it.region.as_deref(), it.bank), index)).collect(),
        }
    }

    pub fn of_section(&self, section: &Section) -> Option<Spot> {
        match section.load {
            _ if section.is_dropped => None,
            // An empty section may lie at the very end of its bank, where the next one starts.
            Some(load) => self.of_load(load).filter(|it| self.holds(it, section)).or_else(|| {
                let last = self.of_load(load.checked_sub(1)?)?;
                Some(Spot { address: last.address + 1, ..last })
            }),
            None => {
                let region = section.region.as_ref().unwrap_or(&section.name);
                let bank = *self.ram.get(&(Some(region), section.bank))?;
                Some(Spot { bank, address: section.run })
            }
        }
    }

    pub fn of_line(&self, line: &Line) -> Option<Spot> {
        if let Some(section) = line.section.map(|it| &self.assembly.sections[it as usize]) {
            let start = self.of_section(section)?;
            let offset = match section.load {
                Some(load) => line.load.checked_sub(load)?,
                None => line.run.checked_sub(section.run)?,
            };
            return Some(Spot { address: start.address + offset, ..start });
        }
        let is_in_image = match line.kind {
            LineKind::Label => true,
            // A segment that only reserves, such as that of a CPU's data memory, is in no bank.
            LineKind::Reserved(_) => {
                let reserved = &self.assembly.reserved;
                let below = &reserved[..reserved.partition_point(|it| it.run <= line.run)];
                below.last().is_some_and(|it| line.run < it.run + it.size)
            }
            _ => !line.bytes.is_empty(),
        };
        self.of_load(line.load).filter(|_| is_in_image)
    }

    pub fn is_free(&self, Spot { bank, address }: Spot) -> bool {
        let free = &self.assembly.usage[bank].free;
        free.get(free.partition_point(|it| it.end <= address)).is_some_and(|it| it.start <= address)
    }

    fn holds(&self, spot: &Spot, section: &Section) -> bool {
        let Usage { region, bank, .. } = &self.assembly.usage[spot.bank];
        (region, bank) == (&section.region, &section.bank)
    }

    fn of_load(&self, load: u64) -> Option<Spot> {
        let &(first, bank) =
            self.stored[..self.stored.partition_point(|it| it.0 <= load)].last()?;
        let Usage { start, size, .. } = self.assembly.usage[bank];
        (load - first < size).then(|| Spot { bank, address: start + (load - first) })
    }
}
