//! The bytes of ROM and RAM, which of them the CPU sees, and the way back to a snapshot.

use std::ops::Range;
use std::sync::Arc;

/// The number of addresses. The first so many cells are the RAM that is there if nothing else is.
pub(crate) const ADDRESSES: usize = 0x1_0000;

/// A table that an address cannot overrun.
pub(crate) type ByAddress<T> = Box<[T; ADDRESSES]>;

/// A byte of ROM or RAM, wherever the CPU sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub value: u8,
    pub marks: u8,
}

/// Nothing has written it.
pub(crate) const UNWRITTEN: u8 = 1;
/// The CPU cannot write it.
pub(crate) const ROM: u8 = 2;
/// It is a part of an instruction.
pub(crate) const CODE: u8 = 4;
/// The source has a use for it, so the stack must keep away.
pub(crate) const CLAIMED: u8 = 8;
/// It has changed since the snapshot, and what it was is saved.
pub(crate) const SAVED: u8 = 16;

/// Cells that the CPU can see at a range of addresses: a bank of a region, or a segment.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    /// Empty if the source has no regions.
    pub region: String,
    pub bank: u32,
    pub addresses: Range<usize>,
    pub first_cell: usize,
}

impl Window {
    pub fn cell(&self, address: usize) -> Option<usize> {
        self.addresses.contains(&address).then(|| self.first_cell + address - self.addresses.start)
    }
}

/// The memory of a board, as the closure of a mapper gets it.
#[derive(Clone)]
pub struct Memory {
    pub(crate) cells: Box<[Cell]>,
    /// A copy of the cell at each address, which makes reading quick.
    pub(crate) view: ByAddress<Cell>,
    /// What to add to each address to get its cell.
    offsets: ByAddress<u32>,
    pub(crate) windows: Arc<[Window]>,
    saved_cells: Vec<(usize, u16, Cell)>,
    saved_banks: Option<(ByAddress<u32>, ByAddress<Cell>)>,
}

impl Memory {
    /// Puts a bank of a region at the region's addresses. The banks that `ORG` starts belong to the
    /// region `""`.
    ///
    /// # Panics
    ///
    /// If there is no such bank.
    #[track_caller]
    pub fn map_bank(&mut self, region: &str, bank: u32) {
        let (windows, mut is_known) = (self.windows.clone(), false);
        for window in windows.iter().filter(|it| it.bank == bank) {
            if window.region.eq_ignore_ascii_case(region) {
                self.map(window.addresses.clone(), window.first_cell);
                is_known = true;
            }
        }
        assert!(is_known, "the image has no bank {bank} in a region `{region}`");
    }

    pub(crate) fn new(cells: Vec<Cell>, windows: Vec<Window>) -> Self {
        let (view, offsets) = (Box::new([cells[0]; ADDRESSES]), Box::new([0; ADDRESSES]));
        let (cells, windows) = (cells.into(), windows.into());
        Self { cells, view, offsets, windows, saved_cells: Vec::new(), saved_banks: None }
    }

    /// Shows the cells from `first_cell` on at these addresses.
    pub(crate) fn map(&mut self, addresses: Range<usize>, first_cell: usize) {
        // `repeat`, comparing and copying are quick even when unoptimised, unlike a loop.
        let offsets = [first_cell.wrapping_sub(addresses.start) as u32].repeat(addresses.len());
        if self.offsets[addresses.clone()] != offsets {
            self.saved_banks.get_or_insert_with(|| (self.offsets.clone(), self.view.clone()));
            self.offsets[addresses.clone()].copy_from_slice(&offsets);
            self.view[addresses].copy_from_slice(&self.cells[first_cell..][..offsets.len()]);
        }
    }

    /// Makes the view anew, after cells were changed by hand.
    pub(crate) fn refresh(&mut self) {
        (0..=u16::MAX).for_each(|it| self.view[usize::from(it)] = self.cells[self.index(it)]);
    }

    /// The index of the cell that the CPU sees at an address.
    #[inline(always)]
    pub(crate) fn index(&self, address: u16) -> usize {
        self.offsets[address as usize].wrapping_add(address as u32) as usize
    }

    /// The value of a cell, if it has one.
    pub(crate) fn get(&self, index: usize) -> Option<u8> {
        let cell = self.cells[index];
        (cell.marks & UNWRITTEN == 0).then_some(cell.value)
    }

    /// Changes a cell, even one of ROM. `address` is where it is when it is mapped in.
    pub(crate) fn put(&mut self, index: usize, address: u16, value: u8) {
        let old = self.cells[index];
        if old.marks & SAVED == 0 {
            self.saved_cells.push((index, address, old));
        }
        self.replace(index, address, Cell { value, marks: old.marks & !UNWRITTEN | SAVED });
    }

    fn replace(&mut self, index: usize, address: u16, cell: Cell) {
        self.cells[index] = cell;
        self.view[address as usize] = self.cells[self.index(address)];
    }

    pub(crate) fn snapshot(&mut self) {
        self.saved_cells.drain(..).for_each(|(index, ..)| self.cells[index].marks &= !SAVED);
        self.saved_banks = None;
    }

    pub(crate) fn restore(&mut self) {
        if let Some(banks) = self.saved_banks.take() {
            (self.offsets, self.view) = banks;
        }
        while let Some((index, address, cell)) = self.saved_cells.pop() {
            self.replace(index, address, cell);
        }
    }
}

impl std::fmt::Debug for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Memory").finish_non_exhaustive()
    }
}
