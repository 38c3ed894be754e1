//! Emits a stretch of the walk once more, from the tape and not from the source.

use super::{Position, StepKind, Tape};
use crate::cpu::LoadedCpu;

impl Tape {
    /// Emits all that lies between two positions again, with each step made anew for its address.
    /// If anything but instructions and data lies there, or there would be something to report,
    /// it emits nothing and says so.
    pub fn emit_again(&mut self, from: Position, to: Position, cpu: &mut LoadedCpu) -> bool {
        if cpu.description.stateful || self.records_lines() {
            return false;
        }
        let start = self.position();
        let is_clean = self.copy_steps(from, to, cpu)
            && self.layout.offset() <= self.layout.room
            && self.check_size(0).is_ok();
        if !is_clean {
            self.layout.out.problems.clear();
            self.layout.out.bytes.truncate(start.offset);
            self.steps.truncate(start.steps);
        }
        self.budget.charge((to.offset - from.offset) / 8);
        is_clean
    }

    fn copy_steps(&mut self, from: Position, to: Position, cpu: &mut LoadedCpu) -> bool {
        let mut copied = from.offset;
        for index in from.steps..to.steps {
            let step = self.steps[index];
            self.layout.out.bytes.extend_from_within(copied..step.offset as usize);
            copied = (step.offset + step.length) as usize;
            let offset = self.layout.offset();
            let is_clean = match step.kind {
                StepKind::Instruction { form, operands, .. } => {
                    self.encode_recorded(cpu, form.get(), operands);
                    self.layout.out.problems.is_empty()
                }
                StepKind::Data { cell, units } => self.emit_cell(cell, units),
                _ => false,
            };
            if !is_clean {
                return false;
            }
            self.record(offset, step.kind);
        }
        self.layout.out.bytes.extend_from_within(copied..to.offset);
        true
    }
}
