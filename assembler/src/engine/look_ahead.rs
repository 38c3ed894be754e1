//! Symbols that are read above their definition, and how their values reach the next pass.

use std::cell::LazyCell;
use std::hash::{DefaultHasher, Hash};

use super::Evaluator;
use super::passes::Verdict;
use super::symbols::Kind;
use super::tape::Formula;
use crate::expr::{Cell, Name, Number, Value};
use crate::source::Span;

/// A symbol that this walk read before defining it.
pub(super) struct Ahead {
    pub name: Name,
    pub cell: Cell,
    /// The value that the walk saw.
    pub seen: Value,
}

impl Evaluator<'_, '_> {
    #[inline(never)]
    pub fn first_read_ahead(&mut self, name: Name, within: Span, at: u32) {
        if self.progress.is_diagnosing {
            self.report_if_undefined(name, self.token_span(within, at));
        }
        let symbol = self.symbols.get(name);
        let cell = match &symbol.value {
            Value::Number(number) => self.tape.add(*number, Formula::Fixed),
            Value::Nothing => self.tape.add(Number::UNKNOWN, Formula::Fixed),
            other => {
                if let Value::Charmap(map) = other {
                    map.changes.borrow_mut().clear();
                }
                // A label in an array needs a cell, so that a query can find its run.
                symbol.value = other.map_numbers(&mut |number| Number {
                    cell: self.tape.add(number, Formula::Fixed),
                    ..number
                });
                self.tape.add(Number::fixed(0), Formula::Fixed)
            }
        };
        let seen = symbol.value.clone();
        (symbol.read_in, symbol.ahead) = (self.progress.walk, cell);
        self.symbols.ahead.push(Ahead { name, cell, seen });
    }

    /// Whether a symbol keeps its value through a walk that does not define it.
    fn outlives_walk(&self, name: Name) -> bool {
        let is_kept = self.context.keeps_definitions
            && self.symbols.table[name.0 as usize].kind != Kind::Label;
        (self.progress.reads_pass || is_kept) && !self.is_hidden(name)
    }

    /// After a walk, ties the cell of each symbol that was read ahead to that of its definition.
    pub fn link_look_ahead(&mut self) {
        self.progress.is_stale |= self.context.keeps_definitions
            && self.progress.walk == 1
            && !self.symbols.ahead.is_empty();
        let mut index = 0;
        while index < self.symbols.ahead.len() {
            let Ahead { name, cell, ref seen } = self.symbols.ahead[index];
            let symbol = &self.symbols.table[name.0 as usize];
            index += 1;
            match (seen, &symbol.value) {
                (_, Value::Nothing) => {}
                _ if symbol.walk != self.progress.walk => {
                    self.progress.is_stale |= !self.outlives_walk(name)
                }
                (Value::Nothing | Value::Number(_), Value::Number(number)) => {
                    let defined = self.tape.cell_of(*number);
                    self.tape.slots[cell.0 as usize].formula = Formula::Ahead(defined);
                }
                (seen, value) => {
                    let (seen, value) = (seen.clone(), value.clone());
                    self.work -= value.weight() as i64;
                    let [read, defined] = [&seen, &value].map(Value::changing_numbers);
                    self.progress.is_stale |= !seen.equals(&value) || read.len() != defined.len();
                    for (read, &defined) in read.iter().zip(&defined) {
                        self.tape.slots[read.cell.0 as usize].formula =
                            Formula::Ahead(defined.cell);
                    }
                    defined.into_iter().for_each(|number| _ = self.pin(number));
                }
            }
        }
        for name in std::mem::take(&mut self.symbols.presumed) {
            let is_defined = self.symbols.table[name.0 as usize].walk == self.progress.walk;
            self.progress.is_stale |= !is_defined && !self.outlives_walk(name);
        }
        self.order_cells();
    }

    /// The number as a decision fixes it.
    pub fn pinned(&mut self, number: Number) -> Number {
        self.pin(number);
        Number { cell: Cell(0), ..number }
    }

    /// Sorts all that the cells read ahead depend on, so that a chain of constants of any length
    /// resolves between two passes.
    fn order_cells(&mut self) {
        let mut order = Vec::with_capacity(self.symbols.ahead.len());
        let mut visited = vec![false; self.tape.slots.len()];
        let roots = self.symbols.ahead.iter().map(|it| it.cell).chain(self.queries.cells());
        // A cell is pushed once to be entered, and again to be put in order after its inputs.
        let mut pending: Vec<(Cell, bool)> = Vec::new();
        for root in roots {
            pending.push((root, false));
            while let Some((cell, is_ready)) = pending.pop() {
                if is_ready {
                    order.push(cell);
                } else if !std::mem::replace(&mut visited[cell.0 as usize], true) {
                    let [first, second] = self.inputs(cell);
                    if first.0 != 0 {
                        pending.extend_from_slice(&[(cell, true), (first, false), (second, false)]);
                    }
                }
            }
        }
        self.symbols.order = order;
    }

    /// The cells that a cell is worked out from; cell 0 stands for none.
    pub fn inputs(&self, cell: Cell) -> [Cell; 2] {
        match self.tape.slot(cell).formula {
            Formula::Fixed | Formula::Address(_) => [Cell(0); 2],
            Formula::Ahead(of) | Formula::Unary(_, of) => [of, Cell(0)],
            Formula::Binary(_, left, right) => [left, right],
            Formula::Query(index) => self.queries.arguments(index),
        }
    }

    /// After any pass, gives the cells that were read ahead their values for the next one.
    pub fn end_look_ahead(&mut self) -> Verdict {
        let mut verdict = Verdict { changed: false, met_unknown: false, is_unresolved: false };
        let (ahead, mut index) = (self.symbols.ahead.as_slice(), 0);
        let layout = LazyCell::new(|| self.hash_labels());
        while index < ahead.len() {
            let slot = self.tape.slot(ahead[index].cell);
            verdict.met_unknown |= !slot.known;
            if !slot.known || matches!(slot.formula, Formula::Fixed) {
                verdict.is_unresolved |= !slot.known
                    || self.has_vanished(ahead[index].name, self.progress.walk, &|| *layout);
            }
            index += 1;
        }
        let order = std::mem::take(&mut self.symbols.order);
        self.queries.begin_answers();
        // A source that counts passes must see values arrive one link a pass, as without a tape.
        // A query must not: it needs addresses of the same pass as the image that it looks at.
        let skips_links = self.progress.reads_pass && self.queries.cells().next().is_none();
        let mut index = 0;
        while index < order.len() {
            let cell = order[if skips_links { order.len() - 1 - index } else { index }];
            let old = *self.tape.slot(cell);
            match old.formula {
                Formula::Query(query) => {
                    verdict.met_unknown |= !old.known;
                    verdict.is_unresolved |= !self.answer(query);
                }
                Formula::Unary(..) | Formula::Binary(..) if skips_links => {}
                _ => _ = self.tape.compute(cell, self.dialect.arithmetic),
            }
            let new = self.tape.slot(cell);
            verdict.changed |=
                new.value != old.value || new.known != old.known || new.mark != old.mark;
            index += 1;
        }
        self.work -= (order.len() * 2) as i64;
        self.symbols.order = order;
        verdict
    }

    /// Whether a value from before walk `since` must not be used: it is an address, or may rest on
    /// addresses that have moved. `layout` gives the hash of that walk's labels.
    pub fn has_vanished(&self, name: Name, since: u32, layout: &dyn Fn() -> u64) -> bool {
        let symbol = &self.symbols.table[name.0 as usize];
        if symbol.walk >= since || symbol.walk == 0 {
            return false;
        }
        symbol.kind == Kind::Label
            || symbol.could_change && self.symbols.layouts[symbol.walk as usize - 1] != layout()
    }

    fn hash_labels(&self) -> u64 {
        self.symbols.defined.iter().fold(0, |hash: u64, defined| {
            match &self.symbols.table[defined.name.0 as usize] {
                super::symbols::Symbol {
                    kind: Kind::Label, value: Value::Number(number), ..
                } => hash.wrapping_mul(0x100_0000_01B3) ^ self.tape.now(*number).value as u64,
                _ => hash,
            }
        })
    }

    /// Before the next walk, copies the values out of the cells, which it will use for other things.
    /// A number gets a new cell when it is read.
    pub fn carry_symbols_over(&mut self) {
        self.symbols.layouts.push(self.hash_labels());
        for index in 0..self.symbols.table.len() {
            let symbol = &self.symbols.table[index];
            if matches!(symbol.value, Value::Nothing) {
                continue;
            }
            if symbol.walk == self.progress.walk {
                let could_change = symbol.value.can_change();
                self.work -= if could_change { symbol.value.weight() as i64 } else { 0 };
                let value = symbol.value.map_numbers(&mut |number| self.tape.now(number));
                let symbol = &mut self.symbols.table[index];
                (symbol.value, symbol.could_change) = (value, could_change);
            } else if !self.outlives_walk(Name(index as u32)) {
                self.symbols.table[index].value = Value::Nothing;
            }
        }
        self.work -= self.symbols.table.len() as i64;
    }

    /// Hashes all that the next pass will start from.
    pub fn hash_look_ahead(&self, state: &mut DefaultHasher) {
        for &Ahead { name, cell, .. } in &self.symbols.ahead {
            match &self.symbols.table[name.0 as usize].value {
                Value::Number(_) => {
                    (self.tape.slot(cell).value, self.tape.slot(cell).known).hash(state)
                }
                other => other.show(&self.context.names).hash(state),
            }
        }
        let has_value = |it: &&super::symbols::Symbol| !matches!(it.value, Value::Nothing);
        self.symbols.table.iter().filter(has_value).count().hash(state);
    }

    /// The definition of a symbol that the last walk read with another value than it then gave it,
    /// and the words for that.
    pub fn moving_symbol(&self) -> Option<(Span, String)> {
        self.symbols.ahead.iter().find_map(|Ahead { name, seen, .. }| {
            let symbol = &self.symbols.table[name.0 as usize];
            let is_moving = symbol.walk == self.progress.walk && !seen.equals(&symbol.value);
            let span =
                self.symbols.defined.get(symbol.definition as usize).filter(|_| is_moving)?.span?;
            let [old, new] = [seen, &symbol.value].map(|it| it.show(&self.context.names));
            Some((span, format!("{} went from {old} to {new}", self.quote(span))))
        })
    }
}
