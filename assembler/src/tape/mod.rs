//! The bytes of a pass, and the record of all that a later pass could do differently.
//!
//! Everything that a walk emits goes through the [`Tape`]. Where an item uses a number that can
//! change, the tape also keeps a step, which a replay runs again without reading the source.

mod cascade;
mod cells;
mod copying;
mod lines;
mod placing;
mod queries;
mod replay;
mod settled;

pub(crate) use cells::{Number, Verdict};
pub(crate) use replay::Replay;

use std::hash::{DefaultHasher, Hash};

use crate::cpu::{ByteOrder, Cycles, Description, Form, LoadedCpu, Operand, Problem};
use crate::diagnostic::Budget;
use crate::diagnostic::Fault;
use crate::expr::{Arithmetic, List, Mark, append};
use crate::image::LineKind;
use crate::layout::{Layout, Move, Placement, Plan, Space, Start};
use crate::source::Span;
use cells::{Cell, Formula, Slot};
pub(crate) use settled::Settled;

/// The work that a step is counted as, which also bounds the tape's memory.
const STEP_COST: usize = 24;

/// Something to do again, in the place of `length` bytes at `offset` in the walk's output.
#[derive(Clone, Copy)]
struct Step {
    offset: u32,
    length: u32,
    /// How many cells there were by then.
    cells: u32,
    kind: StepKind,
}

#[derive(Clone, Copy)]
enum StepKind {
    /// Sets the newest cell to the run address, or else to the load address.
    Address {
        is_load: bool,
    },
    /// The walk went as it did because there were bytes before this place, or because there were none.
    HasBytes(bool),
    Instruction {
        form: PackedForm,
        operands: List,
        is_entry: bool,
    },
    /// With 0 `units`, a byte or a word as the value needs.
    Data {
        cell: Cell,
        units: u8,
    },
    /// By its index in [`Tape::moves`].
    Move(u32),
    /// Switches to the CPU with this index.
    Cpu(u32),
    /// The first of these lines starts here, and no step comes between them.
    Lines(List),
}

/// A [`Form`] that needs no padding in a step.
#[derive(Clone, Copy)]
struct PackedForm(u32, u32);

impl PackedForm {
    #[inline(always)]
    fn of(Form(form): Form) -> Self {
        Self(form as u32, (form >> 32) as u32)
    }

    #[inline(always)]
    fn get(self) -> Form {
        Form(self.0 as u64 | (self.1 as u64) << 32)
    }
}

pub(crate) struct Tape {
    start: Start,
    arithmetic: Arithmetic,
    budget: Budget,
    layout: Layout,
    slots: Vec<Slot>,
    steps: Vec<Step>,
    operands: Vec<Cell>,
    moves: Vec<(Move, [Option<Number>; 2], Span)>,
    /// The cells that decisions rest on, each with the value that it had.
    guards: Vec<(Cell, Option<i64>)>,
    /// The cells that there is something to report about if they are 0.
    checks: Vec<Cell>,
    /// The cells that were read ahead, and all that they depend on, each after its inputs.
    ahead: Vec<Cell>,
    order: Vec<Cell>,
    queries: queries::Queries,
    placing: placing::Placing,
    lines: lines::Lines,
    /// The bytes of the walk, once a replay has made others.
    walked: Option<Vec<u8>>,
    /// The statements that may place bytes in a later pass, even if in this one they did not.
    placements: usize,
    is_watched: bool,
}

/// What a walk takes over from the pass before it.
#[derive(Default)]
pub(crate) struct Answers {
    queries: queries::Answers,
    placement: std::rc::Rc<Placement>,
}

/// A point in a walk.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    offset: usize,
    steps: usize,
    placements: usize,
}

/// What came of an instruction.
pub(crate) struct Emitted {
    /// Whether a later pass encodes it again.
    pub can_change: bool,
    pub has_bytes: bool,
    pub has_problems: bool,
}

impl Tape {
    /// `answers` are those that the walk before ended with.
    pub fn new(
        cpu: &Description,
        start: Start,
        arithmetic: Arithmetic,
        budget: &Budget,
        answers: Answers,
        records_lines: bool,
    ) -> Self {
        let mut layout = Layout::new(cpu, start, answers.placement.clone());
        // Most images fit, and then are never moved.
        layout.out.bytes.reserve(1 << 16);
        Self {
            start,
            arithmetic,
            budget: budget.clone(),
            layout,
            slots: vec![Slot::of(Number::fixed(0), Formula::Fixed)],
            steps: Vec::new(),
            operands: Vec::new(),
            moves: Vec::new(),
            guards: Vec::new(),
            checks: Vec::new(),
            ahead: Vec::new(),
            order: Vec::new(),
            queries: queries::Queries::after(answers.queries),
            placing: placing::Placing::after(answers.placement, cpu),
            lines: lines::Lines::new(records_lines),
            walked: None,
            placements: 0,
            is_watched: false,
        }
    }

    /// Records a step that stands for the bytes emitted since `offset`.
    #[inline(always)]
    fn record(&mut self, offset: usize, kind: StepKind) {
        let (length, cells) = ((self.layout.offset() - offset) as u32, self.slots.len() as u32);
        append(&mut self.steps, Step { offset: offset as u32, length, cells, kind });
        self.budget.charge(STEP_COST);
    }

    /// How many decisions so far rest on something that a later pass may change.
    #[inline(always)]
    pub fn decisions(&self) -> usize {
        self.guards.len()
    }

    /// What addresses are addresses of.
    #[inline(always)]
    pub fn space(&self) -> Space {
        self.layout.current.space
    }

    /// The units of a data item of so many bits.
    pub fn units_in(&self, bits: u8) -> u8 {
        self.layout.units_in(bits)
    }

    /// The current run or load address.
    #[inline]
    pub fn address(&mut self, is_load: bool) -> Number {
        let Slot { value, formula, .. } = self.address_slot(is_load);
        let address = self.add(Number::fixed(value), formula);
        self.record(self.layout.offset(), StepKind::Address { is_load });
        address
    }

    #[inline(always)]
    fn address_slot(&self, is_load: bool) -> Slot {
        let (value, formula) = match is_load {
            true => (self.layout.load_address(), Formula::LoadAddress),
            false => (self.layout.address(), Formula::Address(self.layout.runs.len() as u32)),
        };
        Slot::of(Number::fixed(self.arithmetic.wrap(value)), formula)
    }

    /// Notes that a number has got a name. If it is an address, code may jump there.
    #[inline(always)]
    pub fn note_named(&mut self, number: Number) {
        self.layout.out.is_entry |= matches!(self.slot(number.cell).formula, Formula::Address(_));
    }

    /// Whether any bytes have been emitted, for a decision that a replay cannot make again.
    pub fn has_bytes(&mut self) -> bool {
        let has_bytes = self.layout.offset() > 0;
        if has_bytes || !self.moves.is_empty() || !self.operands.is_empty() {
            self.guards.push((Cell::NONE, Some(0)));
            self.record(self.layout.offset(), StepKind::HasBytes(has_bytes));
        }
        has_bytes
    }

    /// The bytes and the runs so far. Anything may rest on them, so the tape is never replayed.
    pub fn watch(&mut self) -> &Layout {
        self.is_watched = true;
        &self.layout
    }

    /// The same, with the regions and sections.
    pub fn watch_plan(&mut self) -> (&Layout, &Plan) {
        self.is_watched = true;
        (&self.layout, &self.placing.plan)
    }

    pub fn is_watched(&self) -> bool {
        self.is_watched
    }

    pub fn answers(&self) -> Answers {
        Answers { queries: self.query_answers(), placement: self.placing.next.clone() }
    }

    /// Whether a number is worked out from the current address, as the length of padding is.
    pub fn counts_from_here(&self, number: Number) -> bool {
        const MOST_SEEN: usize = 64;
        let is_here = |it: &&Step| {
            matches!(it.kind, StepKind::Address { .. } | StepKind::Lines(_))
                && it.offset as usize == self.layout.offset()
        };
        let here = self
            .steps
            .iter()
            .rev()
            .take(MOST_SEEN)
            .take_while(is_here)
            .filter(|it| matches!(it.kind, StepKind::Address { .. }));
        let first = here.last().map_or(u32::MAX, |it| it.cells - 1);
        let mut pending = vec![number.cell];
        let mut seen = std::iter::from_fn(|| {
            let cell = pending.pop()?;
            pending.extend(self.inputs(cell).into_iter().filter(|it| it.0 >= first));
            Some(cell)
        });
        seen.by_ref().take(MOST_SEEN).any(|it| {
            it.0 >= first
                && matches!(self.slot(it).formula, Formula::Address(_) | Formula::LoadAddress)
        })
    }

    #[inline(always)]
    pub fn position(&self) -> Position {
        Position {
            offset: self.layout.offset(),
            steps: self.steps.len(),
            placements: self.placements,
        }
    }

    /// The bytes since a position as this walk has them, and the cycles of the last instruction.
    #[inline(always)]
    pub fn emitted_since(&self, position: Position) -> (&[u8], Option<Cycles>) {
        (&self.layout.out.bytes.as_slice()[position.offset..], self.layout.out.cycles)
    }

    /// Whether anything since a position adds to the image, or may in a later pass.
    pub fn has_placed_since(&self, position: Position) -> bool {
        self.layout.offset() > position.offset || self.placements > position.placements
    }

    /// Notes a statement that places nothing only because a number is still unknown.
    pub fn note_placement(&mut self) {
        self.placements += 1;
    }

    /// Takes back the bytes since a position in the current run, with the steps that made them.
    pub fn take_back(&mut self, position: Position) {
        let offset = position.offset.max(self.layout.current.offset);
        self.layout.out.bytes.truncate(offset);
        for mut step in self.steps.split_off(position.steps) {
            if step.length == 0 || (step.offset as usize) < offset {
                step.offset = step.offset.min(offset as u32);
                self.steps.push(step);
            }
        }
    }

    /// Has a CPU encode an instruction with these values.
    #[inline(always)]
    pub fn emit_instruction(
        &mut self,
        cpu: &mut LoadedCpu,
        form: Form,
        values: &[Number],
    ) -> Emitted {
        let offset = self.layout.offset();
        let (mut can_change, mut index) = (cpu.description.stateful, 0);
        self.layout.out.clear_operands();
        while index < values.len() {
            can_change |= values[index].can_change();
            let Number { looks_ahead, mark, .. } = values[index];
            self.layout.out.push_operand(Operand { value: values[index].get(), looks_ahead }, mark);
            index += 1;
        }
        self.layout.encode(cpu, form);
        can_change |= self.layout.out.address_was_read;
        if can_change {
            self.record_instruction(offset, form, values);
        }
        if self.records_lines() {
            self.describe_line(LineKind::Code(self.layout.out.cycles));
        }
        let has_problems = !self.layout.out.problems.is_empty();
        Emitted { can_change, has_bytes: self.layout.offset() > offset, has_problems }
    }

    #[inline(always)]
    fn record_instruction(&mut self, offset: usize, form: Form, values: &[Number]) {
        let (first, mut index) = (self.operands.len(), 0);
        while index < values.len() {
            let cell = self.cell_of(values[index]);
            append(&mut self.operands, cell);
            index += 1;
        }
        let (form, operands) = (PackedForm::of(form), List::new(first, first + index));
        let is_entry = std::mem::take(&mut self.layout.out.is_entry);
        self.record(offset, StepKind::Instruction { form, operands, is_entry });
    }

    /// What the CPU has found wrong with the last instruction.
    pub fn take_problems(&mut self) -> Vec<Problem> {
        std::mem::take(&mut self.layout.out.problems)
    }

    /// Emits the first `length` of these bytes. Copying a fixed number of them needs no call.
    #[inline(always)]
    pub fn emit_some<const COUNT: usize>(&mut self, bytes: &[u8; COUNT], length: usize) {
        let all = &mut self.layout.out.bytes;
        let end = all.len() + length;
        all.extend_from_slice(bytes);
        all.truncate(end);
    }

    /// Says that the current statement emits something other than an instruction.
    #[inline]
    pub fn begin_data(&mut self, kind: LineKind) {
        self.layout.out.is_entry = true;
        self.describe_line(kind);
    }

    /// Emits an item of so many units, or for 0 of as few as it needs. If the value does not fit,
    /// the error says so, and the item is cut.
    #[inline]
    pub fn emit_number(&mut self, number: Number, units: u8) -> Result<(), String> {
        let offset = self.layout.offset();
        let fitted = self.layout.emit_item(number.value, number.mark, units);
        if number.can_change() {
            self.record(offset, StepKind::Data { cell: number.cell, units });
        }
        fitted.map_err(|units| self.layout.misfit(number.value, units))
    }

    /// Emits bytes that are units in the form that an image stores them.
    pub fn emit_stored(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.budget.charge(bytes.len() / 16);
        self.check_size(bytes.len())?;
        let (size, out) = (self.layout.unit_bytes, &mut self.layout.out);
        let (bits, high) =
            (out.unit_bits, if out.byte_order == ByteOrder::Big { 0 } else { size - 1 });
        if !bytes.len().is_multiple_of(size)
            || bits % 8 != 0 && bytes.chunks(size).any(|unit| unit[high] >> (bits % 8) != 0)
        {
            return Err(format!(
                "the file does not consist of {bits}-bit words of {size} bytes each"
            ));
        }
        out.emit_bytes(bytes);
        Ok(())
    }

    /// Fails if the image may not grow by so many bytes.
    pub fn check_size(&self, more_bytes: usize) -> Result<(), String> {
        self.layout.check_size(more_bytes as u128)
    }

    /// Makes a move, and has every later pass make it again.
    pub fn make_move(
        &mut self,
        step: Move,
        numbers: [Option<Number>; 2],
        span: Span,
    ) -> Result<(), String> {
        let offset = self.layout.offset();
        let moved = self.apply(step, numbers, span);
        let places = matches!(
            step,
            Move::Origin(_) | Move::Space { .. } | Move::Pad { .. } | Move::Align { .. }
        );
        self.placements += usize::from(places && self.space() == Space::Image);
        self.budget.charge(64 + (self.layout.offset() - offset) / 16);
        self.layout.out.is_entry = true;
        self.moves.push((step, numbers, span));
        let section = self.layout.pieces[self.layout.current.piece as usize].section;
        self.placing.take_turn(self.steps.len(), section);
        self.record(offset, StepKind::Move(self.moves.len() as u32 - 1));
        moved
    }

    fn apply(
        &mut self,
        step: Move,
        numbers: [Option<Number>; 2],
        span: Span,
    ) -> Result<(), String> {
        let numbers = numbers.map(|number| Some(self.latest(number?)));
        let mark = numbers[1].map_or(Mark::None, |it| it.mark);
        self.layout.apply(step, numbers.map(|number| number?.get()), mark, span)
    }

    /// Goes on with the CPU that has this index.
    pub fn switch_cpu(&mut self, index: usize, cpu: &Description) {
        self.layout.set_cpu(cpu);
        self.placing.plan.suit(cpu);
        self.layout.out.is_entry = true;
        self.record(self.layout.offset(), StepKind::Cpu(index as u32));
    }

    /// The error if the statement has passed the top of memory. It is given once for each run.
    #[inline(always)]
    pub fn overrun(&mut self, statement: Span) -> Option<Fault> {
        (self.layout.offset() > self.layout.room).then(|| self.layout.overrun(statement))
    }

    pub fn end_walk(&mut self) {
        self.layout.close_run();
        self.placing.user = placing::User::Nobody;
    }

    /// Hashes the bytes of the last pass, and all that the next will start from.
    pub fn hash_pass(&self, state: &mut DefaultHasher) {
        self.layout.out.bytes.hash(state);
        self.layout.pieces.iter().for_each(|it| (it.start, it.load, it.size).hash(state));
        self.ahead
            .iter()
            .for_each(|&cell| (self.slot(cell).value, self.slot(cell).known).hash(state));
        self.budget.charge(self.layout.offset() / 16);
    }

    pub fn step_count(&self) -> usize {
        self.steps.len() + self.slots.len()
    }
}
