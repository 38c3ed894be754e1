//! A pass that runs the tape and reads no source.

use super::Evaluator;
use super::tape::{Slot, StepKind};

impl Evaluator<'_, '_> {
    /// Says whether the pass met anything to report; or nothing, if a guard broke and the pass must
    /// be walked instead.
    pub fn replay(&mut self) -> Option<bool> {
        let walked = self.tape.walked.take();
        let walked = walked.unwrap_or_else(|| std::mem::take(&mut self.layout.out.bytes));
        let before = (self.tape.guards > 0).then(|| self.tape.slots.clone());
        let steps = std::mem::take(&mut self.tape.steps);
        self.begin_pass();
        self.layout.out.bytes.reserve(walked.len());
        let faulty = self.replay_steps(&steps, &walked);
        self.work -= (steps.len() * 2 + self.layout.offset() / 64) as i64;
        if let (None, Some(before)) = (faulty, before) {
            self.tape.slots = before;
        }
        (self.tape.steps, self.tape.walked) = (steps, Some(walked));
        faulty
    }

    fn replay_steps(&mut self, steps: &[super::tape::Step], walked: &[u8]) -> Option<bool> {
        let (mut copied, mut core, mut line, mut faulty) = (0, 0, None, false);
        let mut index = 0;
        while index < steps.len() {
            let step = &steps[index];
            index += 1;
            if step.offset as usize > copied {
                self.layout.out.emit_bytes(&walked[copied..step.offset as usize]);
            }
            copied = (step.offset + step.length) as usize;
            match step.kind {
                StepKind::Address { cell, is_load } => {
                    self.tape.slots.as_mut_slice()[cell.0 as usize] = self.address_slot(is_load);
                }
                StepKind::Compute(cell) => {
                    faulty |= !self.tape.compute(cell, self.dialect.arithmetic)
                }
                StepKind::Guard { cell, known, value } => {
                    let slot = self.tape.slot(cell);
                    if slot.known != known || slot.value != value {
                        return None;
                    }
                }
                StepKind::HasBytes(had_bytes) if had_bytes != (self.layout.offset() > 0) => {
                    return None;
                }
                StepKind::HasBytes(_) => {}
                StepKind::Check(cell) => {
                    faulty |= matches!(self.tape.slot(cell), Slot { known: true, value: 0, .. });
                }
                StepKind::Instruction { form, operands, is_entry } => {
                    self.layout.out.is_entry = is_entry;
                    self.layout.out.clear_operands();
                    let mut at = operands.start as usize;
                    while at < operands.end as usize {
                        let number = self.tape.now(self.tape.operands.as_slice()[at]);
                        self.layout.out.push_operand(number);
                        at += 1;
                    }
                    self.encode(core, form);
                    if !self.layout.out.problems.is_empty() {
                        self.layout.out.problems.clear();
                        faulty = true;
                    }
                    if let Some(line) = line {
                        self.records.set_cycles(line, self.layout.out.cycles);
                    }
                }
                StepKind::Data { cell, units } => {
                    let &Slot { value, mark, .. } = self.tape.slot(cell);
                    faulty |= self.emit_item(value, mark, units).is_err();
                }
                StepKind::Move(index) => {
                    let (step, numbers, span) = self.tape.moves[index as usize];
                    let numbers = numbers.map(|number| Some(self.tape.now(number?)));
                    faulty |= self.layout.apply(step, numbers, span).is_err();
                }
                StepKind::Cpu(index) => {
                    core = index as usize;
                    self.layout.set_cpu(&self.context.cores[core].description);
                }
                StepKind::Lines(lines) => {
                    self.records.place(lines, &self.layout);
                    line = Some(lines.end as usize - 1);
                }
            }
        }
        self.layout.out.emit_bytes(&walked[copied..]);
        self.layout.close_run();
        Some(faulty || self.layout.passed_top)
    }
}
