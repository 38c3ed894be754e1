//! The sections that a toolchain makes of the fragments, their places, and the files that hold them.

use std::ops::Range;
use std::rc::Rc;

use super::Program;
use crate::diagnostic::{Fault, Result};
use crate::expr::Name;
use crate::layout::{
    Layout, Order, Overlap, Piece, Placement, Plan, Region, Run, Section, Start, placement_faults,
};
use crate::source::Span;

/// Fragments that are placed together.
#[derive(Clone)]
pub(crate) struct LinkedSection {
    pub name: String,
    pub span: Span,
    /// The index of each fragment, and how far into the section it starts.
    pub parts: Vec<(usize, i64)>,
    pub size: i64,
    /// The region that it is stored in. If it runs in another, that one and the stored address.
    pub region: usize,
    pub runs_in: Option<(usize, i64)>,
    /// What it asks of its run address.
    pub at: Option<i64>,
    pub bank: Option<i64>,
    pub align: i64,
    pub offset: i64,
    /// Whether its bytes go into a file, and the value of the gaps in and between its fragments.
    pub is_written: bool,
    pub fill: u8,
}

/// Where a section lies.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spot {
    pub run: i64,
    /// What the source is told of its bank. A toolchain may set it.
    pub bank: Option<i64>,
    /// Its file and its offset there, which follow from [`Program::store_region`] unless a
    /// toolchain sets them.
    pub stored: Option<(usize, u64)>,
}

/// A file that the linker writes. The first is the image.
#[derive(Default)]
pub(super) struct File {
    pub name: String,
    pub span: Span,
    /// Offsets that hold one value, each with its run address.
    pub fills: Vec<(Range<u64>, u8, i64)>,
}

pub(super) struct Arrangement {
    pub plan: Plan,
    pub sections: Vec<LinkedSection>,
    pub spots: Vec<Option<Spot>>,
    /// For each fragment, its section and its offset in that.
    pub homes: Vec<Option<(usize, i64)>>,
    /// For each region, its file and the offset of its first bank.
    pub stores: Vec<Option<(usize, u64)>>,
    /// The names of the regions that the program writes to, even if they are stored.
    pub writable: Vec<String>,
    pub files: Vec<File>,
    pub layout: Option<Layout>,
}

impl Arrangement {
    pub fn new(fragments: usize) -> Self {
        let (plan, sections, spots, stores, layout) = Default::default();
        Self {
            plan,
            sections,
            spots,
            homes: vec![None; fragments],
            stores,
            writable: Vec::new(),
            files: vec![File::default()],
            layout,
        }
    }

    /// The load address of the image's first byte: the start of the region that is stored there.
    pub fn base(&self) -> u64 {
        let first = self.stores.iter().position(|it| *it == Some((0, 0)));
        first.map_or(0, |it| self.plan.regions[it].start as u64)
    }
}

impl Program<'_> {
    /// Declares a region, and gives its index.
    pub fn add_region(&mut self, region: Region) -> usize {
        self.arrangement.stores.push(None);
        self.arrangement.plan.add_region(region)
    }

    /// Declares a section, and gives its index. If it has an address, its symbols have one at once.
    pub fn add_section(&mut self, section: LinkedSection) -> usize {
        let arrangement = &mut self.arrangement;
        let index = arrangement.sections.len();
        section
            .parts
            .iter()
            .for_each(|&(fragment, offset)| arrangement.homes[fragment] = Some((index, offset)));
        arrangement.spots.push(section.at.map(|run| Spot {
            run,
            bank: section.bank,
            stored: None,
        }));
        arrangement.sections.push(section);
        index
    }

    /// Nothing until the section has an address, or if there was no room for it.
    pub fn spot(&mut self, section: usize) -> Option<&mut Spot> {
        self.arrangement.spots[section].as_mut()
    }

    /// Declares a file beside the image, which is file 0, and gives its index.
    pub fn add_file(&mut self, name: String, span: Span) -> usize {
        self.arrangement.files.push(File { name, span, fills: Vec::new() });
        self.arrangement.files.len() - 1
    }

    /// Says that a region's banks lie in a file from this offset on.
    pub fn store_region(&mut self, region: usize, file: usize, offset: u64) {
        self.arrangement.stores[region] = Some((file, offset));
    }

    /// Says that the program writes to the region of this name.
    pub fn mark_writable(&mut self, region: &str) {
        self.arrangement.writable.push(region.into());
    }

    /// Writes one value to offsets of a file that no section takes. `run` is their first address.
    pub fn fill(&mut self, file: usize, offsets: Range<u64>, value: u8, run: i64) {
        if !offsets.is_empty() {
            self.arrangement.files[file].fills.push((offsets, value, run));
        }
    }

    /// Ends each region that has banks with the last one that a section is in.
    pub fn drop_unused_banks(&mut self) {
        let Arrangement { plan, sections, spots, .. } = &mut self.arrangement;
        for (index, region) in plan.regions.iter_mut().enumerate() {
            let own = sections.iter().zip(&*spots).filter(|it| it.0.region == index);
            let last = own.filter_map(|it| it.1.as_ref()?.bank).max().unwrap_or(0) as u32;
            region.banks = region.banks.take().map(|it| *it.start()..=last.max(*it.start()));
        }
    }

    /// Finds room for all sections, and reports those that have none.
    pub fn place(&mut self, order: Order) -> Result<()> {
        let Arrangement { plan, sections, spots, stores, .. } = &mut self.arrangement;
        let mut pieces = Vec::new();
        plan.order = order;
        for (index, it) in sections.iter().enumerate() {
            plan.sections.push(Section {
                region: Some(it.region),
                run_region: it.runs_in.map(|it| it.0),
                stored_at: it.runs_in.map(|it| it.1),
                align: it.align,
                offset: it.offset,
                ..Section::new(Name(index as u32), it.span)
            });
            let mut piece = Piece::LOOSE;
            (piece.section, piece.order, piece.span) = (Some(index), index, Some(it.span));
            (piece.at, piece.bank, piece.align, piece.size) = (it.at, it.bank, it.align, it.size);
            (piece.has_bytes, piece.is_ram) = (it.is_written, plan.regions[it.region].is_ram());
            pieces.push(piece);
        }
        let placement = Placement::new(plan, &pieces, &vec![true; pieces.len()], &self.budget);
        let start = Start {
            org: None,
            fill: 0,
            size_limit: self.options.limits.size,
            overlap: Overlap::Error,
            wraps_at_16_bits: false,
        };
        let mut layout = Layout::new(
            &self.cpus[self.units[0].cpus].loaded[0].description,
            start,
            Rc::new(placement),
        );
        for (index, piece) in pieces.iter_mut().enumerate() {
            let Some(base) = layout.base(index).filter(|it| !it.is_dropped) else { continue };
            let region = sections[index].region;
            let into_region = (base.load - plan.regions[region].load) as u64;
            let stored = stores[region]
                .filter(|_| piece.has_bytes)
                .map(|(file, offset)| (file, offset + into_region));
            let spot = spots[index].get_or_insert_default();
            *spot = Spot {
                run: base.run,
                bank: spot.bank.or(piece.bank).or(base.bank.map(i64::from)),
                stored: spot.stored.or(stored),
            };
            (piece.start, piece.load) = (base.run, base.load);
            if !piece.is_ram {
                let (run, load, size) = (base.run, base.load, piece.size);
                layout.runs.push(Run { run, load, size, piece: index as u32, ..layout.current });
            }
        }
        layout.pieces = pieces;
        let mut faults =
            placement_faults(&layout, plan, &|name| sections[name.0 as usize].name.clone());
        self.arrangement.layout = Some(layout);
        self.budget.spend(0, self.start)?;
        // What has no room has no address, so nothing that follows could be trusted.
        let last: Option<Fault> = faults.pop();
        faults.into_iter().for_each(|fault| self.report(fault));
        last.map_or(Ok(()), Err)
    }
}
