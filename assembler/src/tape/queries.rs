//! Questions about the finished image: banks, cycle counts and checksums.
//!
//! Like a symbol that is read ahead, each is answered from the pass before.

use std::ops::Range;

use super::cells::{Cell, Formula};
use super::{Number, StepKind, Tape};
use crate::cpu::ByteOrder;
use crate::expr::{Binary, Query};
use crate::image::{LineKind, Segment};
use crate::layout::{Run, Space, segments};

/// The answers that a walk ended with, in the order of asking, each with why there is no proper one.
#[derive(Default)]
pub(super) struct Answers(Vec<(Option<i64>, Option<String>)>);

struct Asked {
    query: Query,
    cell: Cell,
    arguments: [Cell; 2],
    /// Why the last pass had no answer.
    error: Option<String>,
}

/// An instruction or other written range, with the sums over all before it in the image.
#[derive(Clone, Copy, Default)]
struct Tally {
    load: i64,
    units: i64,
    min: i64,
    max: i64,
    /// The number of ranges that are data, and of instructions without a count.
    data: u32,
    uncounted: u32,
}

#[derive(Default)]
pub(super) struct Queries {
    asked: Vec<Asked>,
    earlier: Answers,
    /// Views of the pass that is being asked about, made when first needed.
    segments: Option<Vec<Segment>>,
    tallies: Option<Vec<Tally>>,
}

impl Queries {
    pub fn after(earlier: Answers) -> Self {
        Self { earlier, ..Self::default() }
    }

    pub fn begin_answers(&mut self) {
        (self.segments, self.tallies) = (None, None);
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.asked.iter().map(|it| it.cell)
    }

    pub fn arguments(&self, index: u32) -> [Cell; 2] {
        self.asked[index as usize].arguments
    }

    /// Whether any is about the bytes between labels, which must then be those of the same pass.
    pub fn are_about_ranges(&self) -> bool {
        self.asked
            .iter()
            .any(|it| !matches!(it.query, Query::Bank | Query::Start | Query::Size | Query::Stored))
    }

    /// Finding a checksum that covers itself needs the offsets of a walk.
    pub fn need_walks(&self) -> bool {
        self.asked.iter().any(|it| {
            matches!(it.query, Query::Sum | Query::Crc16 | Query::Crc32 | Query::Xor | Query::Peek)
        })
    }
}

impl Tape {
    /// The answer from the walk before, and what was wrong with the question then.
    pub fn ask(&mut self, query: Query, numbers: &[Number]) -> (Number, Option<String>) {
        let mut arguments = [Cell::NONE; 2];
        for (cell, &number) in arguments.iter_mut().zip(numbers) {
            *cell = self.cell_of(number);
        }
        self.budget.charge(128);
        let index = self.queries.asked.len();
        let (answer, error) = self.queries.earlier.0.get(index).cloned().unwrap_or_default();
        let number =
            Number { value: answer.unwrap_or(0), known: answer.is_some(), ..Number::UNKNOWN };
        let number = self.add(number, Formula::Query(index as u32));
        self.queries.asked.push(Asked { query, cell: number.cell, arguments, error: None });
        (number, error)
    }

    pub(super) fn query_answers(&self) -> Answers {
        let answer = |it: &Asked| {
            let slot = self.slot(it.cell);
            (slot.known.then_some(slot.value), it.error.clone())
        };
        Answers(self.queries.asked.iter().map(answer).collect())
    }

    /// Answers a query for the pass that has just ended, and says whether there is an answer.
    pub(super) fn answer(&mut self, index: u32) -> bool {
        let Asked { query, cell, arguments, .. } = self.queries.asked[index as usize];
        self.budget.charge(64);
        let is_known = arguments.iter().all(|&it| self.slot(it).known);
        let result = is_known.then(|| match query {
            Query::Bank => self
                .run_of(arguments[0])
                .map(|run| {
                    self.next_base(run.piece as usize)
                        .and_then(|it| it.bank.or(it.home.map(|it| it.1).filter(|&it| it > 0)))
                        .unwrap_or_else(|| self.layout.bank_at(self.slot(arguments[0]).value, &run))
                        .into()
                })
                .ok_or("this is not a label".into()),
            Query::MinCycles | Query::MaxCycles => {
                self.load_range(arguments).and_then(|it| self.cycles(query, it))
            }
            Query::Peek => self
                .load_range([arguments[0]; 2])
                .and_then(|it| self.checksum(query, it.start..it.start.saturating_add(1), cell)),
            Query::Start | Query::Size | Query::Stored => {
                self.about_section(query, self.slot(arguments[0]).value)
            }
            Query::Sum | Query::Crc16 | Query::Crc32 | Query::Xor => {
                self.load_range(arguments).and_then(|it| self.checksum(query, it, cell))
            }
        });
        let slot = &mut self.slots[cell.0 as usize];
        // A wrong query still counts as 0, so that the code which it may be asking about is laid out.
        (slot.value, slot.known) = (result.clone().and_then(Result::ok).unwrap_or(0), is_known);
        self.queries.asked[index as usize].error = result.and_then(Result::err);
        is_known && self.queries.asked[index as usize].error.is_none()
    }

    fn about_section(&self, query: Query, section: i64) -> Result<i64, String> {
        let &index =
            self.layout.section_pieces.get(section as usize).ok_or("there is no such section")?;
        let (piece, base) = (&self.layout.pieces[index], self.next_base(index));
        match query {
            Query::Size if !self.placing.is_kept(section as usize) => Ok(0),
            Query::Size => Ok(piece.size),
            Query::Stored if piece.is_ram => Err("a RAM section is not stored".into()),
            Query::Stored => Ok(base.map_or(piece.start, |it| it.stored)),
            _ => Ok(base.map_or(piece.start, |it| it.run)),
        }
    }

    fn afford(&self, steps: usize) -> Option<()> {
        self.budget.charge(steps);
        (!self.budget.is_spent()).then_some(())
    }

    /// The run of the label that a cell holds, with or without an offset. The distance between two
    /// labels is an offset.
    pub(super) fn run_of(&self, cell: Cell) -> Option<Run> {
        let (mut terms, mut first, mut labels) = (Vec::new(), None, 0i64);
        let mut next = Some((cell, 1));
        while let Some((cell, sign)) = next.take().or_else(|| terms.pop()) {
            self.afford(2)?;
            if let Some(run) = self.run_at(cell) {
                labels += sign;
                first = first.or((sign > 0).then_some(run)).filter(|_| labels > 0);
            }
            match self.slot(cell).formula {
                Formula::LoadAddress => return None,
                Formula::Ahead(of) | Formula::Decided(of, _) => next = Some((of, sign)),
                Formula::Binary(Binary::Add, left, right) => {
                    terms.extend([(right, sign), (left, sign)])
                }
                Formula::Binary(Binary::Subtract, left, right) => {
                    terms.extend([(right, -sign), (left, sign)])
                }
                _ => {}
            }
        }
        first.filter(|_| labels == 1)
    }

    /// The run that a cell is an address in: that of a label, or the start of a section.
    pub(super) fn run_at(&self, cell: Cell) -> Option<Run> {
        let Asked { query, arguments, .. } = match self.slot(cell).formula {
            Formula::Address(run) => return self.layout.runs.get(run as usize).copied(),
            Formula::Query(index) => &self.queries.asked[index as usize],
            _ => return None,
        };
        // The section may be declared further down, and its index not have been read yet.
        let section = match self.slot(arguments[0]).formula {
            Formula::Ahead(of) => of,
            _ => arguments[0],
        };
        let section = Some(self.slot(section))
            .filter(|it| it.known && matches!(query, Query::Start | Query::Stored))?;
        let run = self.layout.start_of_section(section.value as usize)?;
        Some(Run { run: self.slot(cell).value, ..run })
    }

    /// The load addresses whose bytes the source asks about.
    pub fn summed(&mut self) -> Vec<Range<i64>> {
        let mut ranges = Vec::new();
        for index in 0..self.queries.asked.len() {
            let Asked { query, arguments, .. } = self.queries.asked[index];
            ranges.extend(match query {
                Query::Peek => self
                    .load_range([arguments[0]; 2])
                    .ok()
                    .map(|it| it.start..it.start.saturating_add(1)),
                Query::Sum | Query::Crc16 | Query::Crc32 | Query::Xor => {
                    self.load_range(arguments).ok()
                }
                _ => None,
            });
        }
        ranges
    }

    /// Labels stand for where they are stored, and plain numbers are load addresses.
    fn load_range(&mut self, arguments: [Cell; 2]) -> Result<Range<i64>, String> {
        let runs = arguments.map(|cell| self.run_of(cell));
        if runs.iter().flatten().any(|run| run.space != Space::Image) {
            return Err("the range is not in the image".into());
        }
        let [from, to] = [0, 1].map(|side| {
            let distance = runs[side].map_or(0, |run| run.load - run.run);
            self.slot(arguments[side]).value.saturating_add(distance)
        });
        if from < 0 || to < from {
            return Err(format!("the range from {from} to {to} runs backwards or starts below 0"));
        }
        Ok(from..to)
    }

    fn cycles(&mut self, query: Query, range: Range<i64>) -> Result<i64, String> {
        let tallies = self.queries.tallies.take().unwrap_or_else(|| self.tally());
        let at = |load: i64| {
            tallies[tallies.partition_point(|it| it.load < load).min(tallies.len() - 1)]
        };
        let (first, last) = (at(range.start), at(range.end));
        self.queries.tallies = Some(tallies);
        if last.data > first.data {
            return Err("the range holds data, which has no cycle count".into());
        }
        if last.uncounted > first.uncounted {
            return Err("the CPU gives no cycle count for an instruction in the range".into());
        }
        if last.units - first.units != range.end - range.start {
            return Err("the range holds a gap, or ends inside an instruction".into());
        }
        Ok(if query == Query::MinCycles { last.min - first.min } else { last.max - first.max })
    }

    fn tally(&mut self) -> Vec<Tally> {
        let mut lines: Vec<_> = self.lines_with_bytes().collect();
        lines.sort_by_key(|it| it.0.load);
        self.budget.charge(lines.len() * 8);
        let (mut tallies, mut sums) = (Vec::with_capacity(lines.len() + 1), Tally::default());
        for (line, bytes) in lines {
            tallies.push(Tally { load: line.load as i64, ..sums });
            sums.units += (bytes.len() / self.layout.unit_bytes) as i64;
            match line.kind {
                LineKind::Code(Some(it)) => {
                    (sums.min, sums.max) =
                        (sums.min + i64::from(it.min), sums.max + i64::from(it.max))
                }
                LineKind::Code(None) => sums.uncounted += 1,
                _ => sums.data += 1,
            }
        }
        tallies.push(Tally { load: i64::MAX, ..sums });
        tallies
    }

    fn checksum(&mut self, query: Query, range: Range<i64>, cell: Cell) -> Result<i64, String> {
        let unit = self.layout.unit_bytes;
        let length = (range.end - range.start) as u128 * unit as u128;
        if length > self.start.size_limit.into()
            || self.afford(length as usize / 2 + self.steps.len()).is_none()
        {
            return Err("the range is larger than the size limit (`max-size`)".into());
        }
        if self.covers_itself(cell, &range) {
            return Err("the checksum covers the place where it is stored".into());
        }
        let segments = self.queries.segments.get_or_insert_with(|| segments(&self.layout, true).0);
        let fill = self.layout.fill_bytes();
        let mut bytes = fill.repeat((range.end - range.start) as usize);
        for segment in segments {
            let load = segment.load as i64;
            let (from, to) = (load.max(range.start), (load + segment.size as i64).min(range.end));
            if from < to {
                let part =
                    &segment.bytes[(from - load) as usize * unit..(to - load) as usize * unit];
                bytes[(from - range.start) as usize * unit..][..part.len()].copy_from_slice(part);
            }
        }
        let is_big = self.layout.out.byte_order == ByteOrder::Big;
        let weight =
            |index: usize| 8 * if is_big { unit - 1 - index % unit } else { index % unit } as u32;
        Ok(match query {
            Query::Crc16 => crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(&bytes).into(),
            Query::Crc32 => crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes).into(),
            Query::Xor => bytes
                .iter()
                .enumerate()
                .fold(0, |all, (at, &byte)| all ^ i64::from(byte).wrapping_shl(weight(at))),
            _ => bytes.iter().enumerate().fold(0, |sum: i64, (at, &byte)| {
                sum.wrapping_add(i64::from(byte).wrapping_shl(weight(at)))
            }),
        })
    }

    /// Whether any item that is stored in `range` is worked out from the cell.
    fn covers_itself(&self, query: Cell, range: &Range<i64>) -> bool {
        let mut depends = vec![false; self.slots.len()];
        depends[query.0 as usize] = true;
        let in_order = self.order.iter().copied().chain((1..depends.len() as u32).map(Cell));
        for cell in in_order.filter(|&it| !matches!(self.slot(it).formula, Formula::Query(_))) {
            depends[cell.0 as usize] |= self.inputs(cell).iter().any(|it| depends[it.0 as usize]);
        }
        self.steps.iter().any(|step| {
            let uses = |cell: &Cell| depends[cell.0 as usize];
            let is_use = match step.kind {
                StepKind::Data { cell, .. } => uses(&cell),
                StepKind::Instruction { operands, .. } => {
                    self.operands[operands.range()].iter().any(uses)
                }
                StepKind::Move(index) => {
                    self.moves[index as usize].1[1].is_some_and(|it| uses(&it.cell))
                }
                _ => false,
            };
            is_use && step.length > 0 && {
                let (run, units) = self.layout.locate(step.offset as usize);
                let (load, size) =
                    (run.load + units, step.length as usize / self.layout.unit_bytes);
                load < range.end && range.start < load + size as i64
            }
        })
    }
}
