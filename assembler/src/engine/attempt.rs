//! Blocks in which errors are expected.

use super::Evaluator;
use super::frames::FrameKind;
use crate::diagnostic::Result;
use crate::source::Span;

impl Evaluator<'_, '_> {
    /// Runs `body` at once and without messages, and counts the statements that had an error.
    pub fn attempt(&mut self, body: Span) -> Result<u32> {
        let (statement, floor, mut failed) = (self.statement, self.frames.len(), 0);
        self.enter(FrameKind::File, body, None)?;
        self.descend()?;
        let outer = self.messages.has_withheld.take();
        while self.frames.len() > floor && !self.progress.is_stopped {
            let (offset, steps) = (self.layout.offset(), self.tape.steps.len());
            self.messages.has_withheld = Some(false);
            self.step();
            if self.messages.has_withheld == Some(true) {
                failed += 1;
                self.take_back(offset.max(self.layout.current.offset), steps);
            }
        }
        (self.statement, self.messages.has_withheld) = (statement, outer);
        self.calls.depth -= 1;
        Ok(failed)
    }

    /// Takes back the bytes from `offset` on, with those of the steps from `first` on that made them.
    fn take_back(&mut self, offset: usize, first: usize) {
        self.layout.out.bytes.truncate(offset);
        for mut step in self.tape.steps.split_off(first) {
            if step.length == 0 || (step.offset as usize) < offset {
                step.offset = step.offset.min(offset as u32);
                self.tape.steps.push(step);
            }
        }
    }
}
