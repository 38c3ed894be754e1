//! Symbols that are read above their definition, and how their values reach the next pass.

use std::cell::LazyCell;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Kind, Symbol, Symbols, ThisWalk};
use crate::expr::{Name, Names, append};
use crate::source::Span;
use crate::tape::{Number, Settled, Tape};
use crate::value::Value;

/// A symbol that this walk read before defining it.
pub(super) struct Ahead {
    pub name: Name,
    /// What the walk saw.
    pub seen: Value,
}

/// The symbols that keep their value through a walk that does not define them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Survivors {
    None,
    AllButLabels,
    All,
}

impl Symbol {
    /// Whether some walk has defined it, as opposed to having only read it ahead.
    pub(super) fn was_defined(&self) -> bool {
        self.walk != 0
    }

    fn survives(&self, name: Name, survivors: Survivors, names: &Names) -> bool {
        !names.is_hidden(name)
            && (survivors == Survivors::All
                || survivors == Survivors::AllButLabels && self.kind != Kind::Label)
    }
}

impl Symbols {
    /// Makes a symbol that this walk has not defined readable, with its value from the walk before.
    #[inline(never)]
    pub fn read_ahead(&mut self, name: Name, tape: &mut Tape) {
        let (walk, symbol) = (self.walk, self.get(name));
        let seen = match &symbol.value {
            Value::Nothing => Value::Number(tape.read_ahead(Number::UNKNOWN)),
            Value::Number(number) => Value::Number(tape.read_ahead(*number)),
            // A label in an array needs a cell too, so that a query can find its run.
            other => other.frozen().map_numbers(&mut |number| tape.read_ahead(number)),
        };
        (symbol.value, symbol.read_ahead_in) = (seen.clone(), walk);
        self.budget.charge(seen.weight());
        append(&mut self.now.ahead, Ahead { name, seen });
    }

    pub fn has_read_ahead(&self) -> bool {
        !self.now.ahead.is_empty()
    }

    /// After a walk, ties each symbol that was read ahead to its definition. Says whether the walk
    /// took something for granted that has turned out otherwise.
    pub fn end_walk(&mut self, survivors: Survivors, names: &Names, tape: &mut Tape) -> bool {
        let ThisWalk { ahead, deferred, presumed, is_stale, .. } = &mut self.now;
        for Ahead { name, seen } in ahead {
            if let Some(candidates) = deferred.get(name) {
                // A variable may not have been set yet, which only another walk can tell.
                let found =
                    candidates.iter().find(|it| self.table[it.0 as usize].walk == self.walk);
                let found = found.filter(|it| self.table[it.0 as usize].kind != Kind::Variable);
                (*name, *is_stale) = (*found.unwrap_or(name), *is_stale || found.is_none());
                self.table[name.0 as usize].used_in = self.walk;
            }
            let symbol = &self.table[name.0 as usize];
            match (&*seen, &symbol.value) {
                _ if symbol.walk != self.walk => {
                    presumed.extend(symbol.was_defined().then_some(*name))
                }
                (Value::Number(read), Value::Number(defined)) => tape.link(*read, *defined),
                (seen, value) => {
                    self.budget.charge(value.weight());
                    let [read, defined] = [seen, value].map(Value::changing_numbers);
                    *is_stale |= !seen.equals(value, tape) || read.len() != defined.len();
                    read.into_iter()
                        .zip(defined)
                        .for_each(|(read, defined)| tape.link(read, defined));
                }
            }
        }
        tape.order_cells();
        let is_gone = |&name: &Name| {
            let symbol = &self.table[name.0 as usize];
            symbol.walk != self.walk && !symbol.survives(name, survivors, names)
        };
        *is_stale || presumed.iter().any(is_gone)
    }

    /// Whether this walk has read a value that it must not use.
    pub fn has_read_vanished(&self, tape: &Tape) -> bool {
        let labels = LazyCell::new(|| self.hash_labels(tape));
        self.now.ahead.iter().any(|it| self.has_vanished(it.name, self.walk, &|| *labels))
    }

    /// Whether a value from before walk `since` must not be used: it is an address, or may rest on
    /// addresses that have moved. `labels` gives the hash of that walk's labels.
    pub(super) fn has_vanished(&self, name: Name, since: u32, labels: &dyn Fn() -> u64) -> bool {
        let symbol = &self.table[name.0 as usize];
        symbol.walk < since
            && symbol.was_defined()
            && (symbol.kind == Kind::Label
                || symbol.could_change && self.label_hashes[symbol.walk as usize - 1] != labels())
    }

    pub fn hash_labels(&self, tape: &Tape) -> u64 {
        let mut state = DefaultHasher::new();
        for symbol in self.names().map(|name| &self.table[name.0 as usize]) {
            if let (Kind::Label, Value::Number(number)) = (symbol.kind, &symbol.value) {
                tape.hash(*number, &mut state);
            }
        }
        state.finish()
    }

    /// Starts another walk, with the values that the last pass left and the hash of its labels.
    pub fn begin_walk(&mut self, survivors: Survivors, names: &Names, last: &Settled, labels: u64) {
        for (index, symbol) in self.table.iter_mut().enumerate() {
            if symbol.walk == self.walk {
                symbol.could_change = symbol.value.can_change();
                self.budget.charge(if symbol.could_change { symbol.value.weight() } else { 0 });
                symbol.value = symbol.value.map_numbers(&mut |number| last.latest(number));
                symbol.was_known =
                    !matches!(symbol.value, Value::Number(it) if last.value(it).is_none());
            } else if !symbol.was_defined()
                || !symbol.survives(Name(index as u32), survivors, names)
            {
                (symbol.value, symbol.walk, symbol.was_known) = (Value::Nothing, 0, false);
            }
        }
        self.budget.charge(self.table.len());
        self.label_hashes.push(labels);
        self.walk += 1;
        self.now = ThisWalk { defaults: self.now.defaults.for_next_walk(), ..ThisWalk::default() };
    }

    /// Hashes what the next pass will start from, apart from the numbers on the tape.
    pub fn hash_look_ahead(&self, names: &Names, tape: &mut Tape, state: &mut DefaultHasher) {
        let values = self.now.ahead.iter().map(|it| &self.table[it.name.0 as usize].value);
        values
            .filter(|it| !matches!(it, Value::Number(_)))
            .for_each(|it| it.show(names, tape).hash(state));
        self.table.iter().filter(|it| it.was_defined()).count().hash(state);
    }

    /// The definition of a symbol that the last walk read with another value than it then gave it,
    /// and the two values. The tape must not have ended its pass yet.
    pub fn moving_symbol(&self, names: &Names, tape: &mut Tape) -> Option<(Span, [String; 2])> {
        self.now.ahead.iter().find_map(|Ahead { name, seen }| {
            let symbol = self.above(*name).filter(|it| !seen.equals(&it.value, tape))?;
            let span = self.now.defined[symbol.definition as usize].site.span?;
            Some((span, [seen, &symbol.value].map(|it| it.show(names, tape))))
        })
    }
}
