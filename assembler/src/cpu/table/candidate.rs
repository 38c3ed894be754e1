//! Encodes an instruction whose shape has been matched. This is the hot path.

use std::sync::Arc;

use super::definition::{Definition, Kind};
use super::flat::Flat;
use super::formula::{Formula, Scope};
use super::layout::{Patch, lay_out};
use super::row::{Action, Rule};
use super::timing::Timing;
use super::value::ValueKind;
use crate::cpu::{Encoder, Problem, ProblemKind};
use crate::diagnostic::listed;

/// One encoding, with everything filled in that does not depend on the values.
pub(super) struct Candidate {
    /// The instruction with every field 0.
    blank: Vec<u8>,
    pub units: i64,
    values: Vec<Arc<ValueKind>>,
    patches: Vec<Patch>,
    timing: Timing,
    rules: Vec<Rule>,
}

/// An operand that a candidate does not take.
#[derive(Clone, Copy)]
struct Misfit<'a> {
    candidate: &'a Candidate,
    index: usize,
    value: i64,
    kind: &'a ValueKind,
}

impl Candidate {
    pub fn new(mut flat: Flat, table: &Definition) -> Self {
        let cpu = &table.description;
        let (blank, patches) = lay_out(&flat.bits, cpu);
        let value = |it: &Kind| if let Kind::Value(kind) = it { Some(kind.clone()) } else { None };
        let values = flat.fields.into_iter().filter_map(value).collect();
        let timing = if flat.shares_cycles { Timing::Shared } else { Timing::new(flat.cycles) };
        let units = (flat.bits.len() / cpu.unit_bits as usize) as i64;
        if let Some(size) = cpu.counter_block.filter(|_| units > 1) {
            flat.rules.push(Rule {
                formula: Formula::Number(size.get() as i64),
                action: Action::StayInBank,
            });
        }
        Self { blank, units, values, patches, timing, rules: flat.rules }
    }

    /// Emits the instruction, unless a value does not fit or a guard fails.
    #[inline(always)]
    pub fn try_emit(&self, scope: &mut Scope) -> bool {
        scope.units = self.units;
        let (values, patches, rules) = (&*self.values, &*self.patches, &*self.rules);
        if !rules.is_empty() && !self.guards_hold(scope) {
            return false;
        }
        let start = scope.encoder.bytes.len();
        scope.encoder.emit_bytes(&self.blank);
        let mut index = 0;
        while index < values.len() {
            let Some(value) = scope.encoder.value(index) else {
                index += 1;
                continue;
            };
            let Some(stored) = values[index].store(value, scope) else {
                scope.encoder.bytes.truncate(start);
                return false;
            };
            let (bytes, mut next) = (&mut *scope.encoder.bytes, 0);
            while next < patches.len() {
                let Patch { field, byte, from, to, mask } = patches[next];
                if field == index {
                    bytes[start + byte] |= ((stored >> (from & 63)) as u8) << (to & 7) & mask;
                }
                next += 1;
            }
            index += 1;
        }
        match &self.timing {
            Timing::Fixed(cycles) => scope.encoder.set_cycles(*cycles),
            other => scope.encoder.cycles = other.count(start, scope),
        }
        if !rules.is_empty() {
            self.follow_rules(scope);
        }
        true
    }

    #[inline(never)]
    fn guards_hold(&self, scope: &mut Scope) -> bool {
        scope.units = self.units;
        let mut guards = self.rules.iter().filter(|it| matches!(it.action, Action::Guard));
        guards.all(|it| it.formula.evaluate(scope) != Some(0))
    }

    #[inline(never)]
    fn follow_rules(&self, scope: &mut Scope) {
        for Rule { formula, action } in &self.rules {
            match (action, formula.evaluate(scope)) {
                (Action::Assign(state), Some(value)) => scope.state[*state] = value,
                (Action::Report(message), Some(value)) if value != 0 => {
                    scope.encoder.report(Problem {
                        kind: message.name.clone().map_or(ProblemKind::Error, ProblemKind::Warning),
                        operand: formula.find(&|it| {
                            if let Formula::Capture(it) = it { Some(*it) } else { None }
                        }),
                        message: message.text.clone(),
                        help: message.help.clone(),
                    })
                }
                (Action::StayInBank, Some(size)) => self.check_bank(size, scope.encoder),
                _ => {}
            }
        }
    }

    fn check_bank(&self, size: i64, encoder: &mut Encoder) {
        let address = encoder.address();
        let first = address - address.rem_euclid(size);
        let next = first.saturating_add(size);
        if next - address < self.units {
            let message = format!(
                "this instruction straddles the end of a bank: the CPU would fetch the rest of it \
                 from ${first:04X}, not from ${next:04X}"
            );
            let help = "end the bank with a jump, and go on in the next with `ORG`";
            encoder.advise(ProblemKind::Placement, None, &message, help);
        }
    }

    /// The directives that the instruction implies, unless it does not take these values.
    pub fn implied(&self, scope: &mut Scope) -> Option<Vec<Arc<str>>> {
        let is_chosen = self.guards_hold(scope) && self.misfit(scope).is_none();
        let implied = self.rules.iter().filter_map(|rule| match &rule.action {
            Action::Imply(name) if rule.formula.evaluate(scope) != Some(0) => Some(name.clone()),
            _ => None,
        });
        is_chosen.then(|| implied.collect())
    }

    /// The first operand that does not fit.
    fn misfit(&self, scope: &mut Scope) -> Option<Misfit<'_>> {
        scope.units = self.units;
        self.values.iter().enumerate().find_map(|(index, kind)| {
            let value = scope.encoder.value(index)?;
            let misfit = Misfit { candidate: self, index, value, kind };
            kind.store(value, scope).is_none().then_some(misfit)
        })
    }
}

/// Emits the longest candidate that fits, if any does. They are sorted by length.
#[inline(never)]
pub(super) fn try_emit_longest(candidates: &[Candidate], scope: &mut Scope) -> bool {
    let lengths = candidates.chunk_by(|one, other| one.units == other.units);
    lengths.rev().flatten().any(|it| it.try_emit(scope))
}

/// Unless a mask fits after all, says why no candidate fits, and takes up the room of the longest.
#[cold]
pub(super) fn refuse(candidates: &[Candidate], scope: &mut Scope) {
    scope.encoder.is_last_resort = true;
    let fits_after_all = try_emit_longest(candidates, scope);
    scope.encoder.is_last_resort = false;
    if fits_after_all {
        return;
    }
    let misfits =
        candidates.iter().filter_map(|it| it.guards_hold(scope).then(|| it.misfit(scope))?);
    let misfits: Vec<Misfit> = misfits.collect();
    // Of the longest, the one that took the most operands, and then the most generous.
    let rank = |it: &&Misfit| (it.candidate.units, it.index, it.kind.max.abs_diff(it.kind.min));
    let Some(&Misfit { candidate, index, value, kind }) = misfits.iter().rev().max_by_key(rank)
    else {
        let message = "this instruction cannot take these values in the CPU's present state";
        scope.encoder.error(None, message);
        return scope.encoder.emit_bytes(&candidates[candidates.len() - 1].blank);
    };
    scope.units = candidate.units;
    let mut problem = kind.refusal(index, value, scope);
    let kinds = misfits.iter().filter(|it| it.index == index).map(|it| it.kind);
    let mut kinds: Vec<&ValueKind> = kinds.collect();
    let are_plain = kinds.iter().all(|it| it.origin.is_none() && it.step == 1);
    if are_plain && (kind.min == kind.max || !kinds.iter().all(|it| kind.covers(it))) {
        kinds.sort_by_key(|it| (it.min, it.max));
        kinds.dedup_by_key(|it| (it.min, it.max));
        let ranges = kinds.iter().map(|it| match it.min == it.max {
            true => it.min.to_string(),
            false => format!("{} to {}", it.min, it.max),
        });
        let ranges: Vec<String> = ranges.collect();
        problem.message = format!("this operand must be {}, not {value}", listed(&ranges, "or"));
    }
    scope.encoder.report(problem);
    scope.encoder.emit_bytes(&candidate.blank);
}
