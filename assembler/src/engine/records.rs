//! The record of each statement, which is kept only when a report or a query needs it.

use std::ops::Range;

use super::Evaluator;
use super::frames::FrameKind;
use super::tape::{STEP_COST, Step, StepKind, Tape, make_room};
use crate::cpu::Cycles;
use crate::expr::{Names, Number, Value};
use crate::image::{Expansion, Line, LineKind};
use crate::layout::{Layout, Space};
use crate::parse::{Action, Block, List, Statement};
use crate::source::Span;

pub(super) struct Records {
    pub is_on: bool,
    /// The `LIST` setting.
    pub list: u8,
    /// Until [`finish`](Self::finish), only the start of each line's bytes is right.
    pub lines: Vec<Line>,
    pub expansions: Vec<Expansion>,
    /// The lines whose value can still change.
    values: Vec<(usize, Number)>,
    /// The lines of `STRUCT`s, whose data is no part of the image.
    offsets: Vec<usize>,
}

impl Records {
    pub fn new(is_on: bool) -> Self {
        Self {
            is_on,
            list: 1,
            lines: Vec::new(),
            expansions: Vec::new(),
            values: Vec::new(),
            offsets: Vec::new(),
        }
    }

    pub fn begin_walk(&mut self) {
        *self = Self::new(self.is_on);
    }

    /// Says what the current statement does.
    #[inline]
    pub fn set_kind(&mut self, kind: LineKind) {
        if let Some(line) = self.lines.last_mut() {
            line.kind = kind;
        }
    }

    /// Notes the value that the current statement defines, unless `calls` of functions are running.
    #[inline]
    pub fn set_value(&mut self, value: &Value, names: &Names, calls: u32) {
        // A repeat's counter gets its value from no statement.
        if calls > 0 || self.lines.last().is_none_or(|it| matches!(it.kind, LineKind::Enter)) {
            return;
        }
        match value {
            Value::Number(number) => self.values.push((self.lines.len() - 1, *number)),
            Value::Function(_) | Value::Charmap(_) => self.set_kind(LineKind::Other),
            other => self.set_kind(LineKind::Value(other.show(names).into())),
        }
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
    pub fn bytes(&self, index: usize, total: usize) -> Range<usize> {
        let start = self.lines[index].bytes.start as usize;
        if self.offsets.binary_search(&index).is_ok() {
            return start..start;
        }
        start..self.lines.get(index + 1).map_or(total, |next| next.bytes.start as usize)
    }

    /// The place and the bytes of each statement that emitted any.
    pub fn statements(&self, total: usize) -> Vec<(Span, Range<usize>)> {
        let all =
            (0..self.lines.len()).map(|index| (self.lines[index].span, self.bytes(index, total)));
        all.filter(|it| !it.1.is_empty()).collect()
    }

    /// Fills in what only the end of the last pass can tell.
    pub fn finish(&mut self, tape: &Tape, total: usize) {
        for &index in &self.offsets {
            let line = &mut self.lines[index];
            if let LineKind::Data | LineKind::Fill | LineKind::Reserved(_) = line.kind {
                line.kind = LineKind::Number(line.run as i64);
            }
        }
        for index in 0..self.lines.len() {
            let end = self.bytes(index, total).end as u32;
            let next = self.lines.get(index + 1).map(|next| next.run);
            let line = &mut self.lines[index];
            line.bytes.end = end;
            match &mut line.kind {
                LineKind::Reserved(size) => {
                    *size = next.unwrap_or(line.run).saturating_sub(line.run)
                }
                LineKind::Code(_) if line.bytes.is_empty() => line.kind = LineKind::Other,
                _ => {}
            }
        }
        // A statement that defines names and emits bytes too is listed with its bytes.
        self.values.retain(|it| self.lines[it.0].bytes.is_empty());
        for &(index, number) in &self.values {
            self.lines[index].kind =
                tape.now(number).get().map_or(LineKind::Other, LineKind::Number);
        }
    }
}

impl Evaluator<'_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn record_line(&mut self, span: Span, kind: LineKind) {
        let (records, layout) = (&mut self.records, &self.layout);
        let (index, expansion) =
            (records.lines.len(), self.frames[self.frames.len() - 1].expansion);
        let (run, load, offset) =
            (layout.address() as u64, layout.load_address() as u64, layout.offset() as u32);
        make_room(&mut records.lines);
        records.lines.push(Line {
            span,
            expansion,
            kind,
            run,
            load,
            bytes: offset..offset,
            list: records.list,
        });
        if layout.current.space == Space::Offsets {
            records.offsets.push(index);
        }
        self.work -= 2 * STEP_COST;
        match self.tape.steps.last_mut() {
            Some(Step { kind: StepKind::Lines(lines), .. }) => lines.end += 1,
            _ => self.record(StepKind::Lines(List::new(index, index + 1))),
        }
    }

    pub fn record_statement(&mut self, statement: &Statement) {
        let has_label = statement.label.is_some();
        let kind = match statement.action {
            // In an expansion, the statements that follow show which way a condition went.
            Action::If(_) | Action::ElseIf(_) | Action::Else | Action::EndIf
                if !has_label
                    && !matches!(self.frames[self.frames.len() - 1].kind, FrameKind::File) =>
            {
                return;
            }
            Action::Begin(Block::Procedure) => LineKind::Label,
            _ if has_label && Self::label_is_address(statement) => LineKind::Label,
            _ => LineKind::Other,
        };
        self.record_line(self.statement, kind);
    }

    /// Records that the top frame, or its next round, begins.
    pub fn record_entry(&mut self) {
        let Some(kind) = self.expansion_kind() else { return };
        let top = self.frames.len() - 1;
        let parent = top.checked_sub(1).map(|below| self.frames[below].expansion);
        let frame = &mut self.frames[top];
        frame.expansion = self.records.expansions.len() as u32;
        let body = frame.body;
        make_room(&mut self.records.expansions);
        self.records.expansions.push(Expansion { kind, parent, call: frame.call, body });
        self.work -= 48;
        self.record_line(Span { end: body.start, ..body }, LineKind::Enter);
    }

    pub fn record_exit(&mut self) {
        let Some(frame) = self.frames.last().filter(|it| it.locals.is_none()) else { return };
        let at = frame.at.min(frame.body.end);
        self.record_line(Span { start: at, end: at, ..frame.body }, LineKind::Leave);
    }
}
