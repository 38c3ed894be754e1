//! The record of all that a later pass could do differently.

use super::Evaluator;
use crate::cpu::Form;
use crate::expr::{Arithmetic, Binary, Cell, Mark, Number, Unary};
use crate::layout::Move;
use crate::parse::List;
use crate::source::Span;

/// The work that a step is counted as, which also bounds the tape's memory.
pub(super) const STEP_COST: i64 = 24;

/// Grows a large vector in long strides. Room that is never touched costs nothing, while each move
/// of the items touches all their memory again.
#[inline]
pub(super) fn make_room<T>(items: &mut Vec<T>) {
    if items.len() == items.capacity() {
        let stride = if items.len() < 1 << 15 { items.len() } else { items.len() * 7 };
        items.reserve(stride.clamp(8, 1 << 20));
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub value: i64,
    pub known: bool,
    pub mark: Mark,
    pub formula: Formula,
}

/// Where a cell's value comes from.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    Fixed,
    /// An address in the run with this index.
    Address(u32),
    /// What this cell held when the pass before ended: a symbol that is read above its definition.
    Ahead(Cell),
    /// The answer, for the pass before, to the query with this index.
    Query(u32),
    Unary(Unary, Cell),
    Binary(Binary, Cell, Cell),
}

/// Something to do again, in the place of `length` bytes at `offset` in the walk's output.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub offset: u32,
    pub length: u32,
    pub kind: StepKind,
}

#[derive(Clone, Copy)]
pub(super) enum StepKind {
    Address {
        cell: Cell,
        is_load: bool,
    },
    Compute(Cell),
    /// The walk went as it did because the cell had this value.
    Guard {
        cell: Cell,
        known: bool,
        value: i64,
    },
    /// The walk went as it did because there were bytes before this place, or because there were none.
    HasBytes(bool),
    /// There is something to report if the cell is 0.
    Check(Cell),
    Instruction {
        form: Form,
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
    /// Switches to the core with this index.
    Cpu(u32),
    /// The first of these records starts here, and no step comes between them.
    Lines(List),
}

#[derive(Default)]
pub(super) struct Tape {
    /// Cell 0 is not used.
    pub slots: Vec<Slot>,
    pub steps: Vec<Step>,
    pub operands: Vec<Number>,
    pub moves: Vec<(Move, [Option<Number>; 2], Span)>,
    pub guards: u32,
    /// The bytes of the walk, once a replay has made others.
    pub walked: Option<Vec<u8>>,
}

impl Tape {
    pub fn clear(&mut self) {
        self.slots.clear();
        self.steps.clear();
        self.operands.clear();
        self.moves.clear();
        (self.guards, self.walked) = (0, None);
        self.add(Number::fixed(0), Formula::Fixed);
    }

    #[inline]
    pub fn add(&mut self, Number { value, known, mark, .. }: Number, formula: Formula) -> Cell {
        make_room(&mut self.slots);
        self.slots.push(Slot { value, known, mark, formula });
        Cell(self.slots.len() as u32 - 1)
    }

    #[inline]
    pub fn cell_of(&mut self, number: Number) -> Cell {
        if number.can_change() { number.cell } else { self.add(number, Formula::Fixed) }
    }

    #[inline]
    pub fn slot(&self, cell: Cell) -> &Slot {
        &self.slots.as_slice()[cell.0 as usize]
    }

    /// The number as the latest pass has it.
    #[inline]
    pub fn now(&self, number: Number) -> Number {
        if !number.can_change() {
            return number;
        }
        let slot = self.slot(number.cell);
        Number { value: slot.value, known: slot.known, mark: slot.mark, ..number }
    }

    /// Works a cell out from those that it depends on, and says whether that could be done without
    /// error.
    #[inline]
    pub fn compute(&mut self, cell: Cell, arithmetic: Arithmetic) -> bool {
        let slots = self.slots.as_mut_slice();
        let (result, known, mark) = match slots[cell.0 as usize].formula {
            Formula::Ahead(of) => {
                let of = &slots[of.0 as usize];
                (Ok(of.value), of.known, of.mark)
            }
            Formula::Unary(op, of) => {
                let of = &slots[of.0 as usize];
                (Ok(arithmetic.unary(op, of.value)), of.known, op.mark(of.mark))
            }
            Formula::Binary(op, left, right) => {
                let (left, right) = (&slots[left.0 as usize], &slots[right.0 as usize]);
                let result = arithmetic.binary(op, left.value, right.value);
                (result, left.known && right.known, op.mark(left.mark, right.mark))
            }
            _ => return true,
        };
        let slot = &mut slots[cell.0 as usize];
        (slot.known, slot.mark) = (known, mark);
        slot.value = match result {
            Ok(value) if known => value,
            _ => 0,
        };
        !known || result.is_ok()
    }
}

impl Evaluator<'_, '_> {
    /// Records a step that stands for the bytes emitted since `offset`.
    #[inline]
    pub fn record_step(&mut self, offset: usize, kind: StepKind) {
        let length = (self.layout.offset() - offset) as u32;
        make_room(&mut self.tape.steps);
        self.tape.steps.push(Step { offset: offset as u32, length, kind });
        self.work -= STEP_COST;
    }

    #[inline]
    pub fn record(&mut self, kind: StepKind) {
        self.record_step(self.layout.offset(), kind);
    }

    /// The current run or load address.
    #[inline]
    pub fn address(&mut self, is_load: bool) -> Number {
        let Slot { value, formula, .. } = self.address_slot(is_load);
        let cell = self.tape.add(Number::fixed(value), formula);
        self.record(StepKind::Address { cell, is_load });
        Number { cell, ..Number::fixed(value) }
    }

    #[inline(always)]
    pub fn address_slot(&self, is_load: bool) -> Slot {
        let (value, run) = match is_load {
            true => (self.layout.load_address(), u32::MAX),
            false => (self.layout.address(), self.layout.runs.len() as u32),
        };
        let value = self.dialect.arithmetic.wrap(value);
        Slot { value, known: true, mark: Mark::None, formula: Formula::Address(run) }
    }

    /// Whether any bytes have been emitted, for a decision that a replay cannot make again.
    pub fn has_bytes(&mut self) -> bool {
        let has_bytes = self.layout.offset() > 0;
        if has_bytes || !self.tape.moves.is_empty() || !self.tape.operands.is_empty() {
            self.tape.guards += 1;
            self.record(StepKind::HasBytes(has_bytes));
        }
        has_bytes
    }

    /// The number's value, for a decision that a replay cannot make again.
    #[inline]
    pub fn pin(&mut self, number: Number) -> Option<i64> {
        if number.can_change() {
            let Number { cell, known, value, .. } = number;
            self.tape.guards += 1;
            self.record(StepKind::Guard { cell, known, value });
        }
        number.get()
    }

    /// Whether the number is known to be 0, which the caller is to report as a check that failed.
    pub fn fails(&mut self, holds: Number) -> bool {
        if holds.can_change() {
            self.record(StepKind::Check(holds.cell));
        }
        holds.get() == Some(0)
    }
}
