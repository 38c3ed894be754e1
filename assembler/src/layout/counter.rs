//! The address counter: where each byte of a pass runs and where it is stored.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::placement::Base;
use super::{Overlap, Placement};
use crate::cpu::{Description, Encoder, Form, LoadedCpu};
use crate::diagnostic::{Fault, counted};
use crate::expr::{Mark, Name};
use crate::image::SegmentKind;
use crate::source::Span;

/// Units that follow each other without a jump in either address.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub run: i64,
    pub load: i64,
    pub size: i64,
    /// Where its bytes start among those of the pass.
    pub offset: usize,
    pub kind: SegmentKind,
    pub is_written: bool,
    pub space: Space,
    pub bank: u32,
    /// Whether the source gave the bank its number.
    pub has_given_bank: bool,
    /// The absolute `ORG` that it follows, if any.
    pub origin: Option<Span>,
    /// The index of its piece.
    pub piece: u32,
    /// Whether that is left out of the image.
    pub is_dropped: bool,
}

/// What addresses are addresses of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Image,
    /// A RAM section.
    Ram,
    /// Offsets in a `STRUCT`.
    Offsets,
    /// A segment that only reserves space, at any addresses.
    Apart,
}

/// Runs that are placed together: a section, or the code after an `ORG` or before any.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    /// The index of its section, if it is one.
    pub section: Option<usize>,
    pub is_ram: bool,
    /// What it asks for: an address, a bank, a multiple to start at, and the most that it may hold.
    pub at: Option<i64>,
    pub bank: Option<i64>,
    pub align: i64,
    pub limit: Option<i64>,
    pub span: Option<Span>,
    /// Its first run and load address in this pass.
    pub start: i64,
    pub load: i64,
    pub size: i64,
    pub has_bytes: bool,
    /// Its place in the source, as a number of runs. Code outside sections has that of its first byte.
    pub order: usize,
    /// Where it was last left.
    pub(super) cursor: Option<Run>,
}

impl Piece {
    pub const LOOSE: Self = Self {
        section: None,
        is_ram: false,
        at: None,
        bank: None,
        align: 1,
        limit: None,
        span: None,
        start: 0,
        load: 0,
        size: 0,
        has_bytes: false,
        order: 0,
        cursor: None,
    };
}

/// How each pass starts.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    /// Nothing if code before any `ORG` may lie anywhere.
    pub org: Option<u64>,
    pub fill: u32,
    pub size_limit: u64,
    pub overlap: Overlap,
    pub wraps_at_16_bits: bool,
}

pub(crate) struct Layout {
    pub out: Encoder,
    /// The runs before `current`, in source order.
    pub runs: Vec<Run>,
    pub current: Run,
    /// For each [`Move::Mark`], the number of runs before it.
    pub marks: Vec<usize>,
    pub pieces: Vec<Piece>,
    /// For each section, the index of its piece.
    pub section_pieces: Vec<usize>,
    /// Where the pass before has put the pieces.
    pub placement: Rc<Placement>,
    /// The load addresses of padding, each with the index of its piece.
    pub padding: Vec<(usize, Range<i64>)>,
    pub unit_bytes: usize,
    pub top: i64,
    /// With more bytes than this, the address has passed the top of memory.
    pub room: usize,
    pub passed_top: bool,
    pub start: Start,
    /// For each open `PHASE`, the run address less the load address before it.
    pub(super) phases: Vec<i64>,
    pub(super) outer: Vec<Run>,
    /// The name of the counter in use, and where each of the others stands.
    pub(super) counter: Name,
    pub(super) counters: HashMap<Name, Run>,
    pub(super) last_bank: Option<u32>,
}

/// No address is larger, so sums of a few of them cannot overflow.
pub(super) const FARTHEST: i64 = 1 << 60;

impl Layout {
    pub fn new(cpu: &Description, start: Start, placement: Rc<Placement>) -> Self {
        let at = start.org.map(|it| it.min(FARTHEST as u64) as i64);
        let current = Run {
            run: 0,
            load: 0,
            size: 0,
            offset: 0,
            kind: SegmentKind::Absolute,
            is_written: true,
            space: Space::Image,
            bank: 0,
            has_given_bank: false,
            origin: None,
            piece: 0,
            is_dropped: false,
        };
        let mut layout = Self {
            out: Encoder::default(),
            runs: Vec::new(),
            current,
            marks: Vec::new(),
            pieces: Vec::new(),
            section_pieces: Vec::new(),
            placement,
            padding: Vec::new(),
            unit_bytes: 1,
            top: 0,
            room: usize::MAX,
            passed_top: false,
            start,
            phases: Vec::new(),
            outer: Vec::new(),
            counter: Name::EMPTY,
            counters: HashMap::new(),
            last_bank: None,
        };
        layout.out.wraps_at_16_bits = start.wraps_at_16_bits;
        layout.begin_piece(Piece { at, ..Piece::LOOSE }, 0);
        layout.set_cpu(cpu);
        layout
    }

    pub fn set_cpu(&mut self, cpu: &Description) {
        self.passed_top |= self.offset() > self.room;
        (self.out.unit_bits, self.out.byte_order) = (cpu.unit_bits, cpu.byte_order);
        self.unit_bytes = cpu.unit_bytes().max(1);
        self.top = cpu.address_limit.min(FARTHEST as u64) as i64;
        self.measure_room();
    }

    /// The address that the current run may not pass. Regions have their own limits.
    pub(super) fn top_here(&self) -> i64 {
        let piece = &self.pieces[self.current.piece as usize];
        let is_placed = self.base(self.current.piece as usize).is_some()
            || piece.section.is_some() && piece.at.is_none();
        if is_placed && self.current.run - piece.start == self.current.load - piece.load {
            FARTHEST
        } else {
            self.top
        }
    }

    /// Where the pass before has put a piece, if it is in a region.
    pub fn base(&self, piece: usize) -> Option<Base> {
        *self.placement.bases.get(piece)?
    }

    /// Makes the current run, which is empty, the first of a piece.
    pub(super) fn begin_piece(&mut self, piece: Piece, guess: i64) {
        let (base, current) = (self.base(self.pieces.len()), &mut self.current);
        current.run = piece.at.or(base.map(|it| it.run)).unwrap_or(guess);
        current.load = base.map_or(current.run, |it| it.load);
        current.kind =
            if current.run == current.load { SegmentKind::Absolute } else { SegmentKind::Relative };
        (current.piece, current.is_dropped) =
            (self.pieces.len() as u32, base.is_some_and(|it| it.is_dropped));
        if let Some(bank) = base.and_then(|it| it.bank) {
            (current.bank, current.has_given_bank) = (bank, true);
        }
        self.pieces.push(Piece {
            start: current.run,
            load: current.load,
            order: self.runs.len(),
            ..piece
        });
    }

    pub(super) fn push_run(&mut self, run: Run) {
        let piece = &mut self.pieces[run.piece as usize];
        if run.size > 0 && matches!(run.space, Space::Image | Space::Ram) {
            piece.order = if piece.size == 0 && piece.section.is_none() {
                self.runs.len()
            } else {
                piece.order
            };
            (piece.size, piece.has_bytes) =
                ((piece.size + run.size).min(FARTHEST), piece.has_bytes || run.is_written);
        }
        self.runs.push(run);
    }

    pub(super) fn measure_room(&mut self) {
        let units =
            usize::try_from((self.top_here() - self.current.run).max(0)).unwrap_or(usize::MAX);
        self.room = units.saturating_mul(self.unit_bytes).saturating_add(self.current.offset);
    }

    /// The number of bytes emitted so far.
    #[inline]
    pub fn offset(&self) -> usize {
        self.out.bytes.len()
    }

    #[inline]
    fn units(&self) -> i64 {
        let bytes = self.out.bytes.len() - self.current.offset;
        (if self.unit_bytes == 1 { bytes } else { bytes / self.unit_bytes }) as i64
    }

    #[inline]
    pub fn address(&self) -> i64 {
        self.current.run + self.units()
    }

    #[inline]
    pub fn load_address(&self) -> i64 {
        self.current.load + self.units()
    }

    /// The closed run that holds the byte at an offset, and how many units into it that is.
    pub fn locate(&self, offset: usize) -> (&Run, i64) {
        let run = &self.runs[self.runs.partition_point(|it| it.offset <= offset) - 1];
        (run, ((offset - run.offset) / self.unit_bytes) as i64)
    }

    /// The units of a data item of so many bits.
    pub fn units_in(&self, bits: u8) -> u8 {
        (u32::from(bits) / self.out.unit_bits.max(1)).max(1) as u8
    }

    /// The least and the greatest value of an item, which may be signed or not.
    #[inline]
    fn limits(&self, units: u8) -> (i64, i64) {
        match units as u32 * self.out.unit_bits {
            bits @ 1..63 => (-1 << (bits - 1), (1 << bits) - 1),
            _ => (i64::MIN, i64::MAX),
        }
    }

    #[inline]
    pub(super) fn fits(&self, value: i64, mark: Mark, units: u8) -> bool {
        let (min, max) = self.limits(units);
        value >= min && value <= max || self.out.wrap(value, mark, min, max).is_some()
    }

    /// Why a value is not fit for an item.
    pub fn misfit(&self, value: i64, units: u8) -> String {
        let what = match u32::from(units) * self.out.unit_bits {
            8 => "a byte".into(),
            16 => "a word".into(),
            bits => format!("{bits} bits"),
        };
        let (min, max) = self.limits(units);
        Encoder::out_of_range(value, min, max, &what)
    }

    /// Ends the current run and starts one where it ended.
    pub fn close_run(&mut self) {
        self.passed_top |= self.offset() > self.room;
        let size = self.units();
        self.push_run(Run { size, ..self.current });
        self.current.offset = self.offset();
        self.current.run += size;
        self.current.load += size;
    }

    /// The bank of a run address in a run. An address of 24 bits holds its own, unless the source
    /// gave another.
    pub fn bank_at(&self, address: i64, run: &Run) -> u32 {
        if self.top == 1 << 24 && !run.has_given_bank { (address >> 16) as u32 } else { run.bank }
    }

    /// A number of units in words: "2 bytes".
    pub fn amount(&self, units: i64) -> String {
        counted(units, if self.out.unit_bits == 8 { "byte" } else { "word" })
    }

    /// The fill unit, as the image stores it.
    pub fn fill_bytes(&self) -> Vec<u8> {
        self.out.stored(self.start.fill.into())
    }

    /// Has a CPU encode an instruction whose operands are in place.
    #[inline(always)]
    pub fn encode(&mut self, cpu: &mut LoadedCpu, form: Form) {
        (self.out.address, self.out.address_was_read, self.out.cycles) =
            (self.address(), false, None);
        cpu.core.encode(form, &mut self.out);
    }

    /// Emits an item of so many units, or for 0 of as few as it needs. If the value does not fit,
    /// the error is the units that it was cut to.
    #[inline(always)]
    pub fn emit_item(&mut self, value: i64, mark: Mark, mut units: u8) -> Result<(), u8> {
        if units == 0 {
            let is_byte = mark != Mark::Word && self.fits(value, Mark::None, self.units_in(8));
            units = self.units_in(if is_byte { 8 } else { 16 });
        }
        self.out.emit_units(value, units as u32);
        if self.fits(value, mark, units) { Ok(()) } else { Err(units) }
    }

    /// The error for a statement that has passed the top of memory. The rest of its run gets none.
    #[cold]
    pub fn overrun(&mut self, statement: Span) -> Fault {
        self.room = usize::MAX;
        let Run { run, load, origin, .. } = self.current;
        let Some(origin) = origin.filter(|_| run > self.top && run == load) else {
            return Fault::new(statement, self.beyond_top(self.address()));
        };
        let last = self.top - 1;
        let message = format!(
            "the address ${run:X} is past the end of memory, whose last address is ${last:X}"
        );
        Fault::new(origin, message)
            .help("to store a bank there, follow this with `ORG address, REL`")
    }

    pub(super) fn beyond_top(&self, end: i64) -> String {
        let (over, last) = (self.amount(end - self.top), self.top - 1);
        format!("this goes {over} past the end of memory, whose last address is ${last:X}")
    }

    pub fn check_size(&self, more_bytes: u128) -> Result<(), String> {
        let limit = self.start.size_limit.min(u32::MAX as u64 / 2);
        if self.offset() as u128 + more_bytes > limit.into() {
            return Err(format!(
                "the image grows past the size limit of {limit} bytes (`max-size`)"
            ));
        }
        Ok(())
    }
}
