//! A pass that runs the tape and reads no source.

use super::{Cell, Slot, Step, StepKind, Tape};
use crate::cpu::{Form, LoadedCpu, Operand};
use crate::expr::List;
use crate::layout::Layout;

/// How a replay ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replay {
    Clean,
    /// It met something to report, which only a walk can put into words.
    Faulty,
    /// A guard broke, so the pass must be walked instead.
    Broken,
}

/// How far a replay has worked out the cells and checked the guards on them.
struct Progress {
    cells: usize,
    guards: usize,
    is_faulty: bool,
}

impl Tape {
    /// Whether a later pass can do without a walk.
    pub fn can_replay(&self) -> bool {
        !self.is_watched && !self.queries.need_walks() && !self.placing.has_guessed_wrong
    }

    pub fn replay(&mut self, cpus: &mut [LoadedCpu]) -> Replay {
        let walked = self.walked.take();
        let walked = walked.unwrap_or_else(|| std::mem::take(&mut self.layout.out.bytes));
        // The next walk must start from the values of a whole pass.
        let before = (!self.guards.is_empty()).then(|| self.slots.clone());
        let steps = std::mem::take(&mut self.steps);
        self.layout = Layout::new(&cpus[0].description, self.start, self.placing.next.clone());
        self.layout.out.bytes.reserve(walked.len());
        let replay = self.run_steps(&steps, &walked, cpus).unwrap_or(Replay::Broken);
        self.budget.charge(steps.len() * 2 + self.slots.len() + self.layout.offset() / 64);
        if let (Replay::Broken, Some(before)) = (replay, before) {
            self.slots = before;
        }
        (self.steps, self.walked) = (steps, Some(walked));
        replay
    }

    /// Works out the cells before `end`. Gives nothing if that breaks a guard.
    #[inline(always)]
    fn catch_up(&mut self, end: usize, done: &mut Progress) -> Option<()> {
        while done.cells < end {
            done.is_faulty |= !self.compute(done.cells);
            done.cells += 1;
        }
        while done.guards < self.guards.len() && (self.guards[done.guards].0.0 as usize) < end {
            let (cell, value) = self.guards[done.guards];
            if self.slot(cell).known.then_some(self.slot(cell).value) != value {
                return None;
            }
            done.guards += 1;
        }
        Some(())
    }

    /// Encodes the instruction of a step, with the values that its operands have now.
    #[inline(always)]
    pub(super) fn encode_recorded(&mut self, cpu: &mut LoadedCpu, form: Form, operands: List) {
        self.layout.out.clear_operands();
        let mut at = operands.start as usize;
        while at < operands.end as usize {
            let &Slot { value, known, looks_ahead, mark, .. } =
                self.slot(self.operands.as_slice()[at]);
            let value = if known { Some(value) } else { None };
            self.layout.out.push_operand(Operand { value, looks_ahead }, mark);
            at += 1;
        }
        self.layout.encode(cpu, form);
    }

    /// Emits the data item of a step, and says whether its value fits.
    #[inline(always)]
    pub(super) fn emit_cell(&mut self, cell: Cell, units: u8) -> bool {
        let &Slot { value, mark, .. } = self.slot(cell);
        self.layout.emit_item(value, mark, units).is_ok()
    }

    fn run_steps(
        &mut self,
        steps: &[Step],
        walked: &[u8],
        cpus: &mut [LoadedCpu],
    ) -> Option<Replay> {
        let mut done = Progress { cells: 0, guards: 0, is_faulty: false };
        let (mut copied, mut cpu, mut line, mut index) = (0, 0, None, 0);
        while index < steps.len() {
            let step = &steps[index];
            index += 1;
            if step.offset as usize > copied {
                self.layout.out.emit_bytes(&walked[copied..step.offset as usize]);
            }
            copied = (step.offset + step.length) as usize;
            if let StepKind::Address { is_load } = step.kind {
                self.slots.as_mut_slice()[step.cells as usize - 1] = self.address_slot(is_load);
                continue;
            }
            self.catch_up(step.cells as usize, &mut done)?;
            match step.kind {
                StepKind::HasBytes(had_bytes) if had_bytes != (self.layout.offset() > 0) => {
                    return None;
                }
                StepKind::Address { .. } | StepKind::HasBytes(_) => {}
                StepKind::Instruction { form, operands, is_entry } => {
                    self.layout.out.is_entry = is_entry;
                    self.encode_recorded(&mut cpus[cpu], form.get(), operands);
                    if !self.layout.out.problems.is_empty() {
                        self.layout.out.problems.clear();
                        done.is_faulty = true;
                    }
                    if let Some(line) = line {
                        self.lines.set_cycles(line, self.layout.out.cycles);
                    }
                }
                StepKind::Data { cell, units } => done.is_faulty |= !self.emit_cell(cell, units),
                StepKind::Move(index) => {
                    let (step, numbers, span) = self.moves[index as usize];
                    done.is_faulty |= self.apply(step, numbers, span).is_err();
                }
                StepKind::Cpu(index) => {
                    cpu = index as usize;
                    self.layout.set_cpu(&cpus[cpu].description);
                }
                StepKind::Lines(lines) => {
                    self.lines.place(lines, &self.layout);
                    line = Some(lines.end as usize - 1);
                }
            }
        }
        self.catch_up(self.slots.len(), &mut done)?;
        self.layout.out.emit_bytes(&walked[copied..]);
        self.layout.close_run();
        let fails = |&cell| matches!(self.slot(cell), Slot { known: true, value: 0, .. });
        let is_faulty = done.is_faulty || self.layout.passed_top || self.checks.iter().any(fails);
        Some(if is_faulty { Replay::Faulty } else { Replay::Clean })
    }
}
