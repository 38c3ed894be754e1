//! Numbers, and the cells in which later passes work out those that can change.
//!
//! Outside this folder a [`Number`] is sealed. The only way to its value is [`Tape::pin`], which
//! leaves a guard, so no decision can rest on a number without a replay checking it.

use std::hash::{DefaultHasher, Hash};

use super::Tape;
use crate::expr::{Binary, Mark, Name, Unary, append};

/// An index into [`Tape::slots`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell(pub u32);

impl Cell {
    /// Stands for no cell. Its slot is never used.
    pub const NONE: Self = Self(0);
}

/// An integer as this pass sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    /// 0 while it is not known.
    pub(super) value: i64,
    /// None if it is the same in every pass that takes the same way through the source.
    pub(super) cell: Cell,
    pub(super) known: bool,
    pub(super) looks_ahead: bool,
    pub(super) mark: Mark,
}

impl Number {
    pub const UNKNOWN: Self = Self { known: false, looks_ahead: true, ..Self::fixed(0) };

    #[inline(always)]
    pub const fn fixed(value: i64) -> Self {
        Self { value, cell: Cell::NONE, known: true, looks_ahead: false, mark: Mark::None }
    }

    #[inline(always)]
    pub fn can_change(self) -> bool {
        self.cell.0 != Cell::NONE.0
    }

    /// If it is unknown, notes the name that it was read by, for a message.
    #[inline(always)]
    pub fn blame(self, name: Name, culprit: &mut Option<Name>) {
        if !self.known {
            *culprit = Some(name);
        }
    }

    #[inline(always)]
    pub(super) fn get(self) -> Option<i64> {
        if self.known { Some(self.value) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub value: i64,
    pub known: bool,
    pub looks_ahead: bool,
    pub mark: Mark,
    pub formula: Formula,
}

impl Slot {
    #[inline(always)]
    pub fn of(Number { value, known, looks_ahead, mark, .. }: Number, formula: Formula) -> Self {
        Self { value, known, looks_ahead, mark, formula }
    }
}

/// Where a cell's value comes from.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    Fixed,
    /// A run address in the run with this index.
    Address(u32),
    LoadAddress,
    /// What this cell held when the pass before ended: a symbol that is read above its definition.
    Ahead(Cell),
    /// The answer, for the pass before, to the query with this index.
    Query(u32),
    Unary(Unary, Cell),
    Binary(Binary, Cell, Cell),
    /// The first cell, which came of a decision about the second.
    Decided(Cell, Cell),
}

/// How a pass left the numbers that it read ahead.
#[derive(Default)]
pub(crate) struct Verdict {
    /// One of them has another value now.
    pub changed: bool,
    pub met_unknown: bool,
    /// A symbol or a query has no proper value.
    pub is_unresolved: bool,
}

impl Tape {
    /// The number's value, or nothing while it is unknown, for a decision that a replay cannot make
    /// again. If a later pass changes the number, the source is walked again.
    #[inline]
    pub fn pin(&mut self, number: Number) -> Option<i64> {
        if !number.can_change() {
            return number.get();
        }
        let value = self.latest(number).get();
        self.guards.push((number.cell, value));
        self.placing.note_use(number.cell);
        self.budget.charge(super::STEP_COST);
        value
    }

    /// Whether the number is known. If it is not, the source is walked again once it is.
    #[inline]
    pub fn is_known(&mut self, number: Number) -> bool {
        number.known || self.pin(number).is_some()
    }

    /// Whether the number is known to be 0, which the caller is to report as a check that failed.
    pub fn fails(&mut self, holds: Number) -> bool {
        if holds.can_change() {
            self.checks.push(holds.cell);
            self.placing.note_use(holds.cell);
        }
        holds.get() == Some(0)
    }

    /// The number for a message that a replay checks again, as after [`fails`](Self::fails).
    pub fn shown(&self, number: Number) -> impl std::fmt::Display + std::fmt::UpperHex + use<> {
        self.latest(number).value
    }

    /// If a truth value comes of comparing numbers that can change, the words for their values.
    pub fn compared_values(&self, truth: Number) -> Option<String> {
        let Formula::Binary(_, condition, _) = self.slot(truth.cell).formula else { return None };
        let Formula::Binary(op, left, right) = self.slot(condition).formula else { return None };
        let [left, right] = [left, right].map(|cell| match self.slot(cell).value {
            value @ 10.. => format!("{value} (${value:X})"),
            value => value.to_string(),
        });
        op.compares().then(|| format!("the left side is {left}, and the right side is {right}"))
    }

    pub fn hash(&self, number: Number, state: &mut DefaultHasher) {
        self.latest(number).get().hash(state);
    }

    pub fn unary(&mut self, op: Unary, of: Number) -> Number {
        let value = if of.known { self.arithmetic.unary(op, of.value) } else { 0 };
        let result = Number { value, mark: op.mark(of.mark), ..of };
        if of.can_change() { self.add(result, Formula::Unary(op, of.cell)) } else { result }
    }

    /// Applies an operator. The result is 0 if there is a reason why there is none, which follows it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn binary(
        &mut self,
        op: Binary,
        left: Number,
        right: Number,
    ) -> (Number, Option<&'static str>) {
        let known = left.known && right.known;
        let (value, error) = match self.arithmetic.binary(op, left.value, right.value) {
            Ok(value) if known => (value, None),
            Err(why) if known => (0, Some(why)),
            _ => (0, None),
        };
        let (looks_ahead, mark) =
            (left.looks_ahead || right.looks_ahead, op.mark(left.mark, right.mark));
        let result = Number { value, cell: Cell::NONE, known, looks_ahead, mark };
        if !left.can_change() && !right.can_change() {
            return (result, error);
        }
        let formula = Formula::Binary(op, self.cell_of(left), self.cell_of(right));
        (self.add(result, formula), error)
    }

    /// A number that stands for one which is defined further down, given its value from the walk
    /// before. It keeps that value until it is [linked](Self::link).
    pub fn read_ahead(&mut self, earlier: Number) -> Number {
        let number = self.add(Number { looks_ahead: true, ..earlier }, Formula::Fixed);
        append(&mut self.ahead, number.cell);
        number
    }

    /// From the next pass on, gives a number that was read ahead the value of its definition.
    pub fn link(&mut self, read: Number, defined: Number) {
        self.slots[read.cell.0 as usize].formula = Formula::Ahead(self.cell_of(defined));
    }

    /// The number as the latest pass has it.
    #[inline(always)]
    pub fn latest(&self, number: Number) -> Number {
        if !number.can_change() {
            return number;
        }
        let &Slot { value, known, mark, .. } = self.slot(number.cell);
        Number { value, known, mark, ..number }
    }

    /// Gives the number a new cell.
    #[inline(always)]
    pub(super) fn add(&mut self, number: Number, formula: Formula) -> Number {
        append(&mut self.slots, Slot::of(number, formula));
        self.budget.charge(super::STEP_COST / 2);
        Number { cell: Cell(self.slots.len() as u32 - 1), ..number }
    }

    #[inline(always)]
    pub(super) fn cell_of(&mut self, number: Number) -> Cell {
        if number.can_change() { number.cell } else { self.add(number, Formula::Fixed).cell }
    }

    #[inline(always)]
    pub(super) fn slot(&self, cell: Cell) -> &Slot {
        &self.slots.as_slice()[cell.0 as usize]
    }

    /// Works out a cell that is the result of an operator, and says whether that had no error.
    #[inline(always)]
    pub(super) fn compute(&mut self, index: usize) -> bool {
        let slots = self.slots.as_mut_slice();
        let (result, known, mark) = match slots[index].formula {
            Formula::Unary(op, of) => {
                let of = &slots[of.0 as usize];
                (Ok(self.arithmetic.unary(op, of.value)), of.known, op.mark(of.mark))
            }
            Formula::Binary(op, left, right) => {
                let (left, right) = (&slots[left.0 as usize], &slots[right.0 as usize]);
                let result = self.arithmetic.binary(op, left.value, right.value);
                (result, left.known && right.known, op.mark(left.mark, right.mark))
            }
            Formula::Decided(of, _) => {
                let of = &slots[of.0 as usize];
                (Ok(of.value), of.known, of.mark)
            }
            _ => return true,
        };
        let slot = &mut slots[index];
        (slot.value, slot.known, slot.mark) =
            (if known { result.unwrap_or(0) } else { 0 }, known, mark);
        !known || result.is_ok()
    }

    /// The cells that a cell is worked out from.
    pub(super) fn inputs(&self, cell: Cell) -> [Cell; 2] {
        match self.slot(cell).formula {
            Formula::Fixed | Formula::Address(_) | Formula::LoadAddress => [Cell::NONE; 2],
            Formula::Ahead(of) | Formula::Unary(_, of) => [of, Cell::NONE],
            Formula::Binary(_, left, right) | Formula::Decided(left, right) => [left, right],
            Formula::Query(index) => self.queries.arguments(index),
        }
    }

    /// Sorts all that the cells read ahead depend on, so that a chain of constants of any length
    /// resolves between two passes.
    pub fn order_cells(&mut self) {
        let mut order = Vec::with_capacity(self.ahead.len());
        let mut visited = vec![false; self.slots.len()];
        // A cell is pushed once to be entered, and again to be put in order after its inputs.
        let mut pending: Vec<(Cell, bool)> = Vec::new();
        for root in self.ahead.iter().copied().chain(self.queries.cells()) {
            pending.push((root, false));
            while let Some((cell, is_ready)) = pending.pop() {
                if is_ready {
                    order.push(cell);
                } else if !std::mem::replace(&mut visited[cell.0 as usize], true) {
                    let [first, second] = self.inputs(cell);
                    if first != Cell::NONE {
                        pending.extend_from_slice(&[(cell, true), (first, false), (second, false)]);
                    }
                }
            }
        }
        self.order = order;
    }

    /// After any pass, gives the cells that were read ahead their values for the next one.
    ///
    /// A source that `counts_passes` sees a value move by one link of its chain in each pass. A
    /// query cannot wait like that: it needs addresses of the same pass as the image.
    pub fn end_pass(&mut self, counts_passes: bool) -> Verdict {
        let met_unknown = self.ahead.iter().any(|&cell| !self.slot(cell).known);
        let mut verdict =
            Verdict { changed: self.place(), met_unknown, is_unresolved: met_unknown };
        let by_one_link = counts_passes && self.queries.cells().next().is_none();
        self.queries.begin_answers();
        let count = self.order.len();
        for index in 0..count {
            let cell = self.order[if by_one_link { count - 1 - index } else { index }];
            let old = *self.slot(cell);
            match old.formula {
                Formula::Ahead(of) => {
                    let &Slot { value, known, mark, .. } = self.slot(of);
                    self.slots[cell.0 as usize] = Slot { value, known, mark, ..old }
                }
                Formula::Query(query) => {
                    verdict.met_unknown |= !old.known;
                    verdict.is_unresolved |= !self.answer(query);
                }
                _ if by_one_link => {}
                _ => _ = self.compute(cell.0 as usize),
            }
            let new = self.slot(cell);
            verdict.changed |=
                new.value != old.value || new.known != old.known || new.mark != old.mark;
        }
        self.budget.charge(count * 2);
        verdict
    }
}
