//! The address counter: where each byte of a pass runs and where it is stored.

use std::collections::HashMap;

use super::Overlap;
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
}

/// How a new address is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Sets the run and the load address.
    Absolute,
    /// Sets the run address, and starts the next bank.
    Relative,
    /// Sets the run address until the phase ends.
    Phase,
}

/// What addresses are addresses of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Image,
    /// The RAM section with this index.
    Ram(u32),
    /// Offsets in a `STRUCT`.
    Offsets,
    /// A segment that only reserves space, at any addresses.
    Apart,
}

pub(crate) struct Section {
    pub name: Name,
    pub start: i64,
    pub next: i64,
    pub limit: Option<i64>,
    pub span: Span,
}

/// A change of address other than by emitting an item. It takes up to two numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Move {
    /// The address, and the bank.
    Origin(Origin),
    Dephase,
    /// The count of items of so many units, and their value. Without one they hold the fill.
    Space {
        units: u8,
        is_written: bool,
    },
    /// The multiple, and the value.
    Align {
        is_written: bool,
    },
    /// The start, and the size.
    EnterSection(Name),
    /// The first offset, if it is not 0.
    EnterOffsets,
    /// Goes on with the address counter of this name, which starts at 0. The first is `Name::EMPTY`.
    Counter(Name, Space),
    /// Goes back to where the section or the offsets were entered.
    Leave,
    /// Starts a run, and notes it in [`Layout::marks`].
    Mark,
}

/// How each pass starts.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub org: u64,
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
    pub sections: Vec<Section>,
    pub unit_bytes: usize,
    pub top: i64,
    /// With more bytes than this, the address has passed the top of memory.
    pub room: usize,
    pub passed_top: bool,
    pub start: Start,
    section_indexes: HashMap<Name, usize>,
    /// For each open `PHASE`, the run address less the load address before it.
    phases: Vec<i64>,
    outer: Vec<Run>,
    /// The name of the counter in use, and where each of the others stands.
    counter: Name,
    counters: HashMap<Name, Run>,
    last_bank: Option<u32>,
}

/// No address is larger, so sums of a few of them cannot overflow.
const FARTHEST: i64 = 1 << 60;

impl Layout {
    pub fn new(cpu: &Description, start: Start) -> Self {
        let org = start.org.min(FARTHEST as u64) as i64;
        let current = Run {
            run: org,
            load: org,
            size: 0,
            offset: 0,
            kind: SegmentKind::Absolute,
            is_written: true,
            space: Space::Image,
            bank: 0,
            has_given_bank: false,
            origin: None,
        };
        let mut layout = Self {
            out: Encoder::default(),
            runs: Vec::new(),
            current,
            marks: Vec::new(),
            sections: Vec::new(),
            unit_bytes: 1,
            top: 0,
            room: usize::MAX,
            passed_top: false,
            start,
            section_indexes: HashMap::new(),
            phases: Vec::new(),
            outer: Vec::new(),
            counter: Name::EMPTY,
            counters: HashMap::new(),
            last_bank: None,
        };
        layout.out.wraps_at_16_bits = start.wraps_at_16_bits;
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

    fn measure_room(&mut self) {
        let units = usize::try_from((self.top - self.current.run).max(0)).unwrap_or(usize::MAX);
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
    fn fits(&self, value: i64, mark: Mark, units: u8) -> bool {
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
        self.runs.push(Run { size, ..self.current });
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

    pub fn section(&self, name: Name) -> Option<&Section> {
        self.section_indexes.get(&name).map(|&index| &self.sections[index])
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

    fn beyond_top(&self, end: i64) -> String {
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

    /// Makes a move, whose second number has this mark. One whose first number is unknown waits for a later pass.
    pub fn apply(
        &mut self,
        step: Move,
        numbers: [Option<i64>; 2],
        mark: Mark,
        span: Span,
    ) -> Result<(), String> {
        let value = numbers[1].map(|value| (value, mark));
        let result = match (step, numbers[0]) {
            (Move::Origin(kind), address) => self.origin(kind, address, numbers[1], span),
            (Move::Dephase, _) => {
                self.close_run();
                let distance = self.phases.pop().unwrap_or_default();
                self.current.run = self.current.load + distance;
                if distance == 0 {
                    self.current.kind = SegmentKind::Absolute;
                }
                Ok(())
            }
            (Move::Space { units, is_written }, Some(count)) => {
                self.space(count, units, is_written, value)
            }
            (Move::Align { .. }, Some(to @ ..=0)) => {
                Err(format!("cannot align to {to}: the multiple must be positive"))
            }
            (Move::Align { is_written }, Some(to)) => {
                self.space((-self.address()).rem_euclid(to), 1, is_written, value)
            }
            (Move::Space { .. } | Move::Align { .. }, None) => Ok(()),
            (Move::EnterSection(name), start) => self.enter_section(name, start, numbers[1], span),
            (Move::EnterOffsets, start) => {
                let start = Self::as_address(start.unwrap_or(0));
                self.enter(Space::Offsets, start.clone().unwrap_or(0));
                start.map(drop)
            }
            (Move::Counter(name, space), _) => {
                self.close_run();
                self.counters.insert(self.counter, self.current);
                let (kind, origin) = (SegmentKind::Absolute, Some(span));
                let is_written = space == Space::Image;
                let new = Run { run: 0, load: 0, kind, origin, space, is_written, ..self.current };
                let run = *self.counters.get(&name).unwrap_or(&new);
                self.counter = name;
                self.current = Run { offset: self.offset(), origin: run.origin.or(origin), ..run };
                Ok(())
            }
            (Move::Mark, _) => {
                self.close_run();
                self.marks.push(self.runs.len());
                Ok(())
            }
            (Move::Leave, _) => {
                self.close_run();
                if let Space::Ram(index) = self.current.space {
                    self.sections[index as usize].next = self.current.run;
                }
                let outer = self.outer.pop().unwrap_or(self.current);
                self.current = Run { offset: self.offset(), ..outer };
                Ok(())
            }
        };
        self.measure_room();
        result
    }

    fn origin(
        &mut self,
        kind: Origin,
        address: Option<i64>,
        bank: Option<i64>,
        span: Span,
    ) -> Result<(), String> {
        self.close_run();
        let next_bank =
            self.last_bank.map_or((self.offset() > 0).into(), |it| it.saturating_add(1));
        let given_bank = bank.map(|bank| u16::try_from(bank).map(u32::from));
        let given_bank =
            given_bank.transpose().map_err(|_| "a bank's number must be 0 to 65535")?;
        let current = &mut self.current;
        match kind {
            Origin::Phase => self.phases.push(current.run - current.load),
            Origin::Absolute => {
                (current.bank, current.origin) = (given_bank.unwrap_or(0), Some(span))
            }
            Origin::Relative => current.bank = given_bank.unwrap_or(next_bank),
        }
        if kind != Origin::Phase {
            current.has_given_bank = given_bank.is_some();
        }
        if kind == Origin::Relative || given_bank.is_some() {
            self.last_bank = Some(current.bank);
        }
        let Some(address) = address else { return Ok(()) };
        current.run = Self::as_address(address)?;
        current.kind = SegmentKind::Relative;
        if kind == Origin::Absolute {
            (current.load, current.kind) = (address, SegmentKind::Absolute);
        }
        Ok(())
    }

    fn as_address(value: i64) -> Result<i64, String> {
        match value {
            ..0 => Err(format!("the address {value} is negative")),
            0..=FARTHEST => Ok(value),
            _ => Err(format!("the address ${value:X} is beyond any memory")),
        }
    }

    fn space(
        &mut self,
        count: i64,
        units: u8,
        is_written: bool,
        value: Option<(i64, Mark)>,
    ) -> Result<(), String> {
        if count < 0 {
            let address = self.address();
            return Err(format!(
                "the length is {count}, which is negative; the address is already ${address:04X}"
            ));
        }
        let size = count.saturating_mul(units.into()).min(FARTHEST);
        if size > 0 && self.address() + size > self.top {
            return Err(self.beyond_top(self.address() + size));
        }
        if !is_written {
            self.close_run();
            self.runs.push(Run { size, is_written, ..self.current });
            self.current.run += size;
            self.current.load += size;
            return Ok(());
        }
        self.check_size(size as u128 * self.unit_bytes as u128)?;
        let start = self.offset();
        let end = start + size as usize * self.unit_bytes;
        match value {
            Some((value, _)) => self.out.emit_units(value, units.into()),
            None => (0..units).for_each(|_| self.out.emit(self.start.fill.into())),
        }
        let bytes = &mut self.out.bytes;
        if let [byte] = bytes[start..] {
            bytes.resize(end, byte);
        }
        while bytes.len() < end {
            bytes.extend_from_within(start..start + (bytes.len() - start).min(end - bytes.len()));
        }
        bytes.truncate(end);
        match value {
            Some((value, mark)) if !self.fits(value, mark, units) => Err(self.misfit(value, units)),
            _ => Ok(()),
        }
    }

    fn enter_section(
        &mut self,
        name: Name,
        start: Option<i64>,
        size: Option<i64>,
        span: Span,
    ) -> Result<(), String> {
        let checked = start.map(Self::as_address).transpose();
        let index = *self.section_indexes.entry(name).or_insert_with(|| {
            let start = checked.clone().unwrap_or_default().unwrap_or(0);
            self.sections.push(Section { name, start, next: start, limit: size, span });
            self.sections.len() - 1
        });
        self.enter(Space::Ram(index as u32), self.sections[index].next);
        checked.map(|_| ())
    }

    fn enter(&mut self, space: Space, address: i64) {
        self.close_run();
        self.outer.push(self.current);
        self.current =
            Run { run: address, load: address, space, is_written: false, ..self.current };
    }
}
