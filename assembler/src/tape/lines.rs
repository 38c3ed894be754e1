//! The record of each statement, which is kept only when a report or a query needs it.

use std::ops::Range;

use super::{Number, STEP_COST, Step, StepKind, Tape};
use crate::cpu::Cycles;
use crate::expr::{List, append};
use crate::image::{Expansion, Line, LineKind};
use crate::layout::{ASIDE, Layout, Space};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Lines {
    is_on: bool,
    /// The `LIST` setting.
    list: u8,
    /// Until they are finished, only the start of each line's bytes is right.
    lines: Vec<Line>,
    expansions: Vec<Expansion>,
    /// The lines whose value can still change.
    values: Vec<(usize, Number)>,
    /// The lines of `STRUCT`s, whose data is no part of the image.
    offsets: Vec<usize>,
}

impl Lines {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, list: 1, ..Self::default() }
    }

    pub fn set_cycles(&mut self, index: usize, cycles: Option<Cycles>) {
        self.lines[index].kind = LineKind::Code(cycles);
    }

    /// Moves lines that follow each other, so that the first is at the current address.
    #[inline]
    pub fn place(&mut self, lines: List, layout: &Layout) {
        let lines = &mut self.lines[lines.range()];
        let offset = (layout.offset() as u32).wrapping_sub(lines[0].bytes.start);
        let run = (layout.address() as u64).wrapping_sub(lines[0].run);
        let load = (layout.load_address() as u64).wrapping_sub(lines[0].load);
        if offset == 0 && run == 0 && load == 0 {
            return;
        }
        for line in lines {
            (line.run, line.load) = (line.run.wrapping_add(run), line.load.wrapping_add(load));
            line.bytes.start = line.bytes.start.wrapping_add(offset);
        }
    }

    /// The bytes of a line, given the length of all.
    fn bytes(&self, index: usize, total: usize) -> Range<usize> {
        let start = self.lines[index].bytes.start as usize;
        if self.offsets.binary_search(&index).is_ok() {
            return start..start;
        }
        start..self.lines.get(index + 1).map_or(total, |next| next.bytes.start as usize)
    }
}

impl Tape {
    #[inline(always)]
    pub fn records_lines(&self) -> bool {
        self.lines.is_on
    }

    /// Records a statement that starts here, in the expansion with this index.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add_line(&mut self, span: Span, expansion: u32, kind: LineKind) {
        let (Lines { lines, offsets, list, .. }, layout) = (&mut self.lines, &self.layout);
        let (run, load) = (layout.address() as u64, layout.load_address() as u64);
        let (index, offset) = (lines.len(), layout.offset() as u32);
        let section = layout.pieces[layout.current.piece as usize].section.map(|it| it as u32);
        let (bytes, list) = (offset..offset, *list);
        append(lines, Line { span, expansion, section, kind, run, load, bytes, list });
        if layout.current.space == Space::Offsets {
            offsets.push(index);
        }
        self.budget.charge(2 * STEP_COST);
        match self.steps.last_mut() {
            Some(Step { kind: StepKind::Lines(lines), .. }) => lines.end += 1,
            _ => self.record(offset as usize, StepKind::Lines(List::new(index, index + 1))),
        }
    }

    /// Records that an expansion starts here, and gives its index.
    pub fn add_expansion(&mut self, expansion: Expansion) -> u32 {
        let (index, body) = (self.lines.expansions.len() as u32, expansion.body);
        append(&mut self.lines.expansions, expansion);
        self.budget.charge(2 * STEP_COST);
        self.add_line(Span { end: body.start, ..body }, index, LineKind::Enter);
        index
    }

    /// Says what the current statement does. A repeat's counter gets its value from no statement.
    #[inline]
    pub fn describe_line(&mut self, kind: LineKind) {
        if let Some(line) = self.lines.lines.last_mut().filter(|it| it.kind != LineKind::Enter) {
            line.kind = kind;
        }
    }

    /// Says that the current statement defines this number.
    pub fn describe_number(&mut self, number: Number) {
        let Lines { lines, values, .. } = &mut self.lines;
        if lines.last().is_some_and(|it| it.kind != LineKind::Enter) {
            values.push((lines.len() - 1, number));
        }
    }

    pub fn set_list_level(&mut self, level: u8) {
        self.lines.list = level;
    }

    /// Each line that has bytes, with them.
    pub fn lines_with_bytes(&self) -> impl Iterator<Item = (&Line, &[u8])> {
        let all = &self.layout.out.bytes;
        let lines = self.lines.lines.iter().enumerate();
        let lines = lines.map(|(index, line)| (line, &all[self.lines.bytes(index, all.len())]));
        lines.filter(|it| !it.1.is_empty())
    }

    /// Fills in what only the end of the last pass can tell.
    pub(super) fn finish_lines(&mut self) -> (Vec<Line>, Vec<Expansion>) {
        let mut all = std::mem::take(&mut self.lines);
        for &index in &all.offsets {
            let line = &mut all.lines[index];
            if let LineKind::Data | LineKind::Fill | LineKind::Reserved(_) = line.kind {
                line.kind = LineKind::Number(line.run as i64);
            }
        }
        for index in 0..all.lines.len() {
            let end = all.bytes(index, self.layout.offset()).end as u32;
            let next = all.lines.get(index + 1).map(|next| next.run);
            let line = &mut all.lines[index];
            line.bytes.end = end;
            match &mut line.kind {
                LineKind::Reserved(size) => {
                    *size = next.unwrap_or(line.run).saturating_sub(line.run)
                }
                LineKind::Code(_) if line.bytes.is_empty() => line.kind = LineKind::Other,
                _ => {}
            }
        }
        for line in all
            .lines
            .iter_mut()
            .filter(|it| it.load >= ASIDE as u64 && !self.placing.plan.regions.is_empty())
        {
            // What is dropped is listed without addresses and bytes.
            if !matches!(line.kind, LineKind::Enter | LineKind::Leave) {
                line.kind = LineKind::Other;
            }
            (line.bytes.end, line.load) = (line.bytes.start, line.run);
        }
        for &(index, number) in &all.values {
            // A statement that defines names and emits bytes too is listed with its bytes.
            if all.lines[index].bytes.is_empty() {
                all.lines[index].kind =
                    self.latest(number).get().map_or(LineKind::Other, LineKind::Number);
            }
        }
        (all.lines, all.expansions)
    }
}
