//! Lays an assembly out in memory.
//!
//! The cells are the plain RAM, then the image, and then any bank that is not in the image.

use std::ops::Range;

use romsmith::diagnostic::Diagnostic;
use romsmith::image::{Assembly, Line, LineKind, RegionKind, SegmentKind, Symbol, Usage};

use crate::mappers::is_nes;
use crate::memory::{ADDRESSES, CLAIMED, CODE, Cell, Memory, ROM, UNWRITTEN, Window};

const BLANK: Cell = Cell { value: 0xFF, marks: UNWRITTEN };

/// An address, and the window that it is meant in if it is that of a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot {
    pub address: u16,
    pub window: Option<usize>,
}

impl Spot {
    pub fn at(address: u16) -> Self {
        Self { address, window: None }
    }

    /// The cell of the byte that is so far on, whether its bank is mapped in or not.
    pub fn cell(self, memory: &Memory, offset: usize) -> usize {
        let address = usize::from(self.address) + offset;
        let own = self.window.and_then(|window| memory.windows[window].cell(address));
        own.unwrap_or_else(|| memory.index(address as u16))
    }
}

/// Where the CPU finds a segment.
#[derive(Clone, Copy, Debug)]
struct Home {
    /// The window in which it runs. Nothing if it runs in plain RAM, or nowhere.
    window: Option<usize>,
    /// Whether the program must first copy it there.
    is_copied: bool,
}

/// The cells of the image. Each bank has its whole size in them, though a linker may store only the
/// part that is used.
#[derive(Debug)]
pub(crate) struct Stored {
    /// Load addresses in rising order, each with its cell. Those in between follow on.
    starts: Vec<(u64, usize)>,
    pub end: usize,
}

impl Stored {
    fn new(assembly: &Assembly) -> Self {
        let (start, length) = (assembly.range().start, assembly.length_for_machine());
        let mut stored = Self { starts: vec![(start, ADDRESSES)], end: ADDRESSES };
        for usage in assembly.usage.iter().filter(|_| assembly.start.is_some()) {
            if let Some(load) = usage.load.filter(|&load| load < start + length) {
                let first = stored.cell(load).max(stored.end);
                stored.starts.push((load, first));
                stored.end = first + clipped(usage.start, usage.size).len();
            }
        }
        stored.end = stored.end.max(stored.cell(start + length));
        stored
    }

    pub fn cell(&self, load: u64) -> usize {
        let (start, first) = self.starts[self.starts.partition_point(|it| it.0 <= load).max(1) - 1];
        first + load.saturating_sub(start) as usize
    }
}

/// The memory that an image starts with, and the way from its lines and symbols to cells.
#[derive(Debug)]
pub(crate) struct Layout {
    pub memory: Memory,
    /// The first cell and the index of each line with bytes, in order of the cells.
    lines: Vec<(usize, usize)>,
    /// For each segment.
    homes: Vec<Home>,
    pub image: Stored,
}

impl Layout {
    pub fn new(assembly: &Assembly) -> Result<Self, Diagnostic> {
        let has_regions = assembly.start.is_some();
        let (image, mut windows) = (Stored::new(assembly), Vec::new());
        let mut cells = [BLANK].repeat(image.end);

        let banks = |kind| assembly.usage.iter().filter(move |it| it.kind == kind);
        let mut shared = vec![false; ADDRESSES];
        for usage in banks(RegionKind::Ram) {
            let addresses = clipped(usage.start, usage.size);
            let first_cell = if usage.bank.is_some() { cells.len() } else { addresses.start };
            cells.extend([BLANK].repeat(usage.bank.map_or(0, |_| addresses.len())));
            shared[addresses.clone()].copy_from_slice(&[true].repeat(addresses.len()));
            windows.push(window(usage, first_cell));
        }
        let (ram_windows, mut blank) = (windows.len(), None);
        for (usage, load) in seen_banks(assembly).filter(|_| has_regions) {
            let mut first_cell = image.cell(load);
            if load >= assembly.range().start + assembly.length_for_machine() {
                // A machine may declare hundreds of banks, so the empty ones are all the same.
                if let Some((_, cell)) = blank.filter(|(region, _)| region == &&usage.region) {
                    windows.push(window(usage, cell));
                    continue;
                }
                (first_cell, blank) = (cells.len(), Some((&usage.region, cells.len())));
                cells.extend([BLANK].repeat(usage.size as usize));
            }
            let (window, fill) = (window(usage, first_cell), assembly.fill as u8);
            for (cell, address) in (first_cell..).zip(window.addresses.clone()) {
                if !shared[address] && !usage.is_writable {
                    cells[cell] = Cell { value: fill, marks: ROM };
                }
            }
            windows.push(window);
        }

        let (mut homes, mut shift) = (Vec::new(), 0);
        for (index, segment) in assembly.segments.iter().enumerate() {
            let first_cell = image.cell(segment.load);
            for (cell, &value) in cells[first_cell..].iter_mut().zip(&segment.bytes) {
                *cell = Cell { value, marks: cell.marks & ROM };
            }
            if !has_regions {
                // A phase is stored behind the bytes before it, and all else where it runs.
                let starts_bank = index == 0 || assembly.segments[index - 1].bank != segment.bank;
                let is_absolute = segment.kind == SegmentKind::Absolute;
                if starts_bank || is_absolute || assembly.is_in_source_order {
                    shift = segment.run.wrapping_sub(segment.load);
                }
                let addresses = clipped(segment.load.wrapping_add(shift), segment.size);
                let (region, bank) = (String::new(), segment.bank);
                windows.push(Window { region, bank, addresses, first_cell });
            }
            let (ram, stored) = windows.split_at(ram_windows);
            let run = segment.run as usize;
            homes.push(match stored.iter().rposition(|it| it.cell(run) == Some(first_cell)) {
                Some(window) => Home { window: Some(ram_windows + window), is_copied: false },
                None if stored.iter().any(|it| holds(it, first_cell)) => {
                    Home { window: in_bank(ram, segment.bank, run), is_copied: true }
                }
                None => Home { window: None, is_copied: false },
            });
        }

        // The first of all that could be at an address is there, but ROM comes before RAM.
        let mut memory = Memory::new(cells, windows.clone());
        let (ram, stored) = windows.split_at(ram_windows);
        for part in [ram, stored] {
            let regions = part.chunk_by(|one, other| one.addresses == other.addresses);
            regions.rev().for_each(|it| memory.map(it[0].addresses.clone(), it[0].first_cell));
        }
        let mut layout = Self { memory, lines: Vec::new(), homes, image };
        layout.mark_lines(assembly)?;
        layout.mark_claims(assembly);
        layout.memory.refresh();
        layout.memory.snapshot();
        Ok(layout)
    }

    fn mark_lines(&mut self, assembly: &Assembly) -> Result<(), Diagnostic> {
        for (index, line) in assembly.lines.iter().enumerate() {
            let Some(first) = self.cell_of_line(assembly, line) else { continue };
            self.lines.push((first, index));
            let (bytes, is_code) = (assembly.bytes(line), matches!(line.kind, LineKind::Code(_)));
            let stored = &self.memory.cells[self.image.cell(line.load)..];
            if assembly.has_own_pages && stored.iter().zip(bytes).any(|it| it.0.value != *it.1) {
                let message = "another page replaces these bytes, and a test has no device's pages";
                return Err(Diagnostic::error(message).at(assembly.sources.locate(line.span)));
            }
            for cell in self.memory.cells[first..].iter_mut().take(bytes.len()) {
                cell.marks |= CLAIMED | if is_code { CODE } else { 0 };
            }
        }
        self.lines.sort();
        Ok(())
    }

    /// Reserved space is in use, and so may be any address that a constant names.
    fn mark_claims(&mut self, assembly: &Assembly) {
        let reserved = assembly.reserved.iter().map(|it| clipped(it.run, it.size));
        let named = assembly.symbols.iter().map(|it| clipped(it.value as u64, 1));
        for address in reserved.chain(named).flatten() {
            self.memory.cells[self.memory.index(address as u16)].marks |= CLAIMED;
        }
    }

    /// The cell in which the first byte of a line is when it runs, if it has any in the image.
    pub fn cell_of_line(&self, assembly: &Assembly, line: &Line) -> Option<usize> {
        let is_dropped = line.section.is_some_and(|it| assembly.sections[it as usize].is_dropped);
        let segment =
            assembly.segments.partition_point(|it| it.load <= line.load).checked_sub(1)?;
        let (home, segment) = (self.homes[segment], &assembly.segments[segment]);
        if line.bytes.is_empty() || is_dropped || line.load >= segment.load + segment.size {
            return None;
        }
        let spot = Spot { address: line.run.try_into().ok()?, window: home.window };
        (home.is_copied || home.window.is_some()).then(|| spot.cell(&self.memory, 0))
    }

    /// The line whose bytes include a cell.
    pub fn line_at<'a>(&self, assembly: &'a Assembly, cell: usize) -> Option<&'a Line> {
        let (first, index) = *self.lines[..self.lines.partition_point(|it| it.0 <= cell)].last()?;
        Some(&assembly.lines[index]).filter(|line| cell - first < line.bytes.len())
    }

    pub fn spot_of(&self, symbol: &Symbol) -> Option<Spot> {
        let address: u16 = symbol.value.try_into().ok()?;
        let window = match (symbol.segment, symbol.bank) {
            (Some(segment), _) => self.homes[segment].window,
            (_, Some(bank)) => in_bank(&self.memory.windows, bank, address.into()),
            _ => None,
        };
        Some(Spot { address, window })
    }

    /// Whether the CPU can see a segment at all.
    pub fn is_seen(&self, segment: usize) -> bool {
        self.homes[segment].is_copied || self.homes[segment].window.is_some()
    }

    /// Whether the program must copy a segment to where it runs.
    pub fn is_copied(&self, segment: usize) -> bool {
        self.homes[segment].is_copied
    }
}

/// The banks of the image that the CPU can see, each with its load address.
pub(crate) fn seen_banks(assembly: &Assembly) -> impl Iterator<Item = (&Usage, u64)> + Clone {
    // A link script does not tell the header and the tiles of the NES from its program.
    let lowest = if is_nes(assembly) { 0x6000 } else { 0 };
    let stored = assembly.usage.iter().filter(|it| it.kind == RegionKind::Stored);
    stored.filter(move |it| it.start >= lowest).filter_map(|it| Some((it, it.load?)))
}

pub(crate) fn clipped(start: u64, size: u64) -> Range<usize> {
    let clip = |address: u64| address.min(ADDRESSES as u64) as usize;
    clip(start)..clip(start.saturating_add(size))
}

fn window(usage: &Usage, first_cell: usize) -> Window {
    let (region, bank) = (usage.region.clone().unwrap_or_default(), usage.bank.unwrap_or(0));
    Window { region, bank, addresses: clipped(usage.start, usage.size), first_cell }
}

fn holds(window: &Window, cell: usize) -> bool {
    (window.first_cell..window.first_cell + window.addresses.len()).contains(&cell)
}

/// The window of banked RAM or of ROM that has this number and this address.
fn in_bank(windows: &[Window], bank: u32, address: usize) -> Option<usize> {
    windows.iter().position(|it| it.bank == bank && it.addresses.contains(&address)).filter(|&it| {
        // Plain RAM may lie under the image, which is then what the CPU sees.
        windows[it].first_cell >= ADDRESSES
    })
}
