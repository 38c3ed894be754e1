//! The cycles of an instruction: its row's own count, or that of the rows with the same bytes.

use std::cell::OnceCell;

use super::definition::{Definition, Kind};
use super::flat::Flat;
use super::formula::{Formula, Scope};
use super::layout::Template;
use super::row::{Action, Rule};
use crate::cpu::{Cycles, Encoder, Operand};

pub(super) enum Timing {
    Unknown,
    Fixed(Cycles),
    Varying(Box<[Formula; 2]>),
    /// The bytes are read back through the rows that have a count of their own.
    Shared,
}

fn cycles(min: i64, max: i64) -> Cycles {
    Cycles { min: min.clamp(0, 0xFFFF) as u16, max: max.clamp(0, 0xFFFF) as u16 }
}

impl Timing {
    pub fn new(formulas: Option<[Formula; 2]>) -> Self {
        match formulas {
            None => Self::Unknown,
            Some([Formula::Number(min), Formula::Number(max)]) => Self::Fixed(cycles(min, max)),
            Some(formulas) => Self::Varying(Box::new(formulas)),
        }
    }

    /// The cycles of the instruction that has just been emitted at the offset `start`.
    #[inline(never)]
    pub fn count(&self, start: usize, scope: &mut Scope) -> Option<Cycles> {
        match self {
            Self::Unknown => None,
            Self::Fixed(cycles) => Some(*cycles),
            Self::Varying(formulas) => {
                let [min, max] = formulas.each_ref().map(|it| it.evaluate(scope).unwrap_or(0));
                Some(cycles(min, max))
            }
            Self::Shared => {
                let table = scope.table;
                table.counted.get_or_init(|| CountedForms::new(table)).count(start, scope)
            }
        }
    }
}

/// All the forms of a table that have a count of their own.
pub(super) struct CountedForms {
    /// The longest first, and then in order of preference.
    forms: Vec<CountedForm>,
    /// For each first byte, the indices of those that can open with it.
    by_opening: Vec<OnceCell<Vec<usize>>>,
}

struct CountedForm {
    template: Template,
    fields: Vec<Kind>,
    guards: Vec<Rule>,
    timing: Timing,
}

impl CountedForms {
    fn new(table: &Definition) -> Self {
        let mut forms = Vec::new();
        for (_, mut flat) in Flat::all(table) {
            if flat.cycles.is_some() && !flat.shares_cycles && !flat.bits.is_empty() {
                flat.rules.retain(|it| matches!(it.action, Action::Guard));
                forms.push(CountedForm {
                    template: Template::new(&flat.bits, &table.description),
                    fields: flat.fields.into_iter().cloned().collect(),
                    guards: flat.rules,
                    timing: Timing::new(flat.cycles),
                });
            }
        }
        forms.sort_by_key(|it| std::cmp::Reverse(it.template.length()));
        Self { forms, by_opening: vec![OnceCell::new(); 256] }
    }

    /// The sum for the bytes from `start` on, which may be several instructions.
    fn count(&self, start: usize, scope: &mut Scope) -> Option<Cycles> {
        let bytes = scope.encoder.bytes[start..].to_vec();
        let (mut sum, mut at) = (Cycles::default(), 0);
        while let Some(&first) = bytes.get(at) {
            let agrees = |&index: &usize| self.forms[index].template.agrees_with(&[first]);
            let indices = self.by_opening[usize::from(first)]
                .get_or_init(|| (0..self.forms.len()).filter(agrees).collect());
            let (length, more) = indices.iter().find_map(|&index| {
                let form = &self.forms[index];
                let length = form.template.length();
                Some((length, form.count(bytes.get(at..at + length)?, at, scope)?))
            })?;
            sum.min = sum.min.saturating_add(more.min);
            sum.max = sum.max.saturating_add(more.max);
            at += length;
        }
        Some(sum)
    }
}

impl CountedForm {
    /// The cycles of `bytes`, if they are this form. They lie `offset` bytes into the statement.
    fn count(&self, bytes: &[u8], offset: usize, outer: &mut Scope) -> Option<Cycles> {
        if !self.template.agrees_with(bytes) {
            return None;
        }
        let (table, cpu) = (outer.table, &outer.table.description);
        let address = outer.encoder.address.wrapping_add((offset / cpu.unit_bytes()) as i64);
        let encoder = &mut Encoder::new(cpu, address, Vec::new());
        let units = (bytes.len() / cpu.unit_bytes()) as i64;
        let scope = &mut Scope { table, encoder, state: outer.state, units };
        for (number, kind) in self.fields.iter().enumerate() {
            let (field, width) = self.template.field(number, bytes);
            let value = match kind {
                Kind::Value(kind) => kind.restore(field, width, scope)?,
                Kind::Set(set) => {
                    table.sets[*set].members.iter().find(|it| it.code as u64 == field)?.code
                }
                Kind::List(_) | Kind::Mode(_) => field as i64,
            };
            scope.encoder.operands.push(Operand { value: Some(value), looks_ahead: false });
        }
        let holds = self.guards.iter().all(|it| it.formula.evaluate(scope) != Some(0));
        let cycles = if holds { self.timing.count(0, scope) } else { None };
        outer.encoder.address_was_read |= scope.encoder.address_was_read;
        cycles
    }
}
