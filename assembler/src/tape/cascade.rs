//! Foresees a cascade: instructions that each change size because one further down has.
//!
//! A pass runs forwards, so it gets one link further up such a chain. One sweep backwards follows
//! all of it. The sweep only moves labels, as a better start for the next pass, and passes go on
//! until they agree as ever. So a wrong estimate here costs time, and cannot give a wrong byte.

use super::cells::{Cell, Formula};
use super::{Step, StepKind, Tape};
use crate::cpu::{Encoder, Form, LoadedCpu, Operand};
use crate::layout::Move;

/// How many operators and definitions an operand is followed through.
const DEEPEST: u32 = 6;

/// A place in the sweep.
#[derive(Clone, Copy)]
struct Point {
    /// The number of its *stretch*, within which growth moves all that follows.
    stretch: usize,
    /// How much the instructions from here to the end of that grow.
    growth: i64,
}

struct Sweep {
    here: Point,
    /// For each cell that is a label, where the sweep has passed it.
    labels: Vec<Option<Point>>,
}

impl Tape {
    /// After a walk, gives the labels the addresses that they are heading for. Says if any moved.
    pub fn foresee_cascade(&mut self, cpus: &mut [LoadedCpu]) -> bool {
        if self.queries.are_about_ranges() || self.can_absorb_growth() {
            return false;
        }
        let switch = |step: &Step| match step.kind {
            StepKind::Cpu(index) => Some(index as usize),
            _ => None,
        };
        let mut in_force: Vec<usize> = self.steps.iter().filter_map(switch).collect();
        let (here, labels) = (Point { stretch: 0, growth: 0 }, vec![None; self.slots.len()]);
        let (mut sweep, mut totals) = (Sweep { here, labels }, Vec::new());
        for step in self.steps.iter().rev() {
            match step.kind {
                StepKind::Address { is_load: false } => {
                    sweep.labels[step.cells as usize - 1] = Some(sweep.here);
                }
                StepKind::Instruction { form, operands, .. } if step.length > 0 => {
                    let cpu = &mut cpus[in_force.last().copied().unwrap_or(0)];
                    let operands = &self.operands[operands.range()];
                    sweep.here.growth += self.growth(step, (form.get(), operands), cpu, &sweep);
                }
                StepKind::Move(index)
                    if !matches!(
                        self.moves[index as usize].0,
                        Move::Space { .. } | Move::Pad { .. }
                    ) =>
                {
                    totals.push(sweep.here.growth);
                    sweep.here = Point { stretch: totals.len(), growth: 0 };
                }
                StepKind::Cpu(_) => _ = in_force.pop(),
                _ => {}
            }
        }
        totals.push(sweep.here.growth);
        self.budget.charge(self.steps.len() * 16);
        let mut has_moved = false;
        for (slot, label) in self.slots.iter_mut().zip(sweep.labels) {
            let shift = label.map_or(0, |it| totals[it.stretch] - it.growth);
            (slot.value, has_moved) = (slot.value.wrapping_add(shift), has_moved || shift != 0);
        }
        has_moved
    }

    /// Whether a gap can shrink as the code before it grows. Several layouts may then be right, and
    /// a leap could end in another than the passes do.
    fn can_absorb_growth(&self) -> bool {
        self.moves.iter().any(|(step, [length, _], _)| {
            matches!(step, Move::Align { .. }) || length.is_some_and(|it| it.can_change())
        })
    }

    /// By how many units an instruction grows once its operands have their estimates.
    fn growth(
        &self,
        step: &Step,
        (form, cells): (Form, &[Cell]),
        cpu: &mut LoadedCpu,
        sweep: &Sweep,
    ) -> i64 {
        let [now, then] = [0, DEEPEST].map(|depth| {
            let operand = |&cell| Operand {
                value: self.estimate(cell, depth, sweep),
                looks_ahead: self.slot(cell).looks_ahead,
            };
            cells.iter().map(operand).collect::<Vec<_>>()
        });
        if now == then || !cpu.may_encode_on_trial() {
            return 0;
        }
        let (run, units) = self.layout.locate(step.offset as usize);
        let [now, then] = [now, then].map(|operands| {
            let mut encoder = Encoder::new(&cpu.description, run.run + units, operands);
            cpu.core.encode(form, &mut encoder);
            (encoder.bytes.len() / self.layout.unit_bytes) as i64
        });
        then - now
    }

    /// The value of a cell, given the growth between the sweep and each label that it has passed.
    fn estimate(&self, cell: Cell, depth: u32, sweep: &Sweep) -> Option<i64> {
        let (slot, of) = (self.slot(cell), |cell| self.estimate(cell, depth - 1, sweep));
        match (slot.formula, sweep.labels[cell.0 as usize]) {
            _ if depth == 0 || !slot.known => slot.known.then_some(slot.value),
            (Formula::Ahead(cell), _) => of(cell),
            (Formula::Unary(op, cell), _) => Some(self.arithmetic.unary(op, of(cell)?)),
            (Formula::Binary(op, left, right), _) => {
                self.arithmetic.binary(op, of(left)?, of(right)?).ok()
            }
            (_, Some(label)) if label.stretch == sweep.here.stretch => {
                Some(slot.value.wrapping_add(sweep.here.growth - label.growth))
            }
            _ => Some(slot.value),
        }
    }
}
