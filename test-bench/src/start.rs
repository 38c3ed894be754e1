//! The ways to start a run: a call, an interrupt, a reset, or going on.

use romsmith::diagnostic::Diagnostic;

use crate::cpu::{Interrupt, PC, SP};
use crate::layout::Spot;
use crate::memory::{CODE, Window};
use crate::run::{Goal, TEST};
use crate::state::State;
use crate::{At, Bench};

impl Bench {
    pub(crate) fn run_call(&mut self, label: At) -> Result<(), Diagnostic> {
        let spot = self.stretch(label, 1)?;
        let (cell, memory) = (spot.cell(&self.bus.memory, 0), &mut self.bus.memory);
        if let Some(window) = spot.window.filter(|_| cell != memory.index(spot.address)) {
            let Window { region, bank, .. } = memory.windows[window].clone();
            memory.map_bank(&region, bank);
        }
        if let (At::Name(name), None) = (label, memory.get(cell)) {
            self.copy_to_ram(name, spot);
        }
        let waited = self.state.waits.take();
        let result = self.run_from_test(false, |bench| {
            bench.model.call(&mut bench.state.registers, &mut bench.bus, spot.address);
            Ok(0)
        });
        self.state.waits = waited;
        result
    }

    /// Does the start-up code's work for a label in code that runs from RAM. What the test has put
    /// there stays.
    fn copy_to_ram(&mut self, label: &str, spot: Spot) {
        let (program, memory) = (&self.program, &mut self.bus.memory);
        for (run, bytes) in program.copied_with(label) {
            for (address, &byte) in (run..=u16::MAX.into()).map(|it| it as u16).zip(bytes) {
                let cell = Spot { address, ..spot }.cell(memory, 0);
                if memory.get(cell).is_none() {
                    memory.put(cell, address, byte);
                }
            }
        }
    }

    pub(crate) fn run_handler(&mut self, kind: Interrupt) -> Result<(), Diagnostic> {
        self.run_from_test(true, |bench| {
            let State { registers, waits, .. } = &mut bench.state;
            bench.core.load(registers);
            let cycles =
                bench.core.interrupt(kind, registers, &mut bench.bus).ok_or_else(|| {
                    Diagnostic::error(format!("the CPU does not take the interrupt `{kind:?}`"))
                        .note("it is masked, or the CPU has none of this kind")
                })?;
            *waits = None;
            Ok(cycles)
        })
    }

    /// Runs what `enter` leads to until it returns, and puts the program counter back.
    fn run_from_test(
        &mut self,
        is_interrupt: bool,
        enter: impl FnOnce(&mut Self) -> Result<u16, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.prepare()?;
        let State { registers, frames, .. } = &mut self.state;
        let (pc, sp, depth) =
            (std::mem::replace(&mut registers[PC], TEST), registers[SP], frames.len());
        self.state.last = None;
        let result = enter(self).and_then(|cycles| {
            self.open_frame(None, sp, is_interrupt);
            self.spend(cycles.into());
            self.run_prepared(Goal::Returns(depth))
        });
        while self.state.frames.len() > depth {
            self.close_frame();
        }
        self.state.registers[PC] = pc;
        result
    }

    pub(crate) fn go_to_start(&mut self) {
        let (memory, assembly) = (&self.bus.memory, &self.program.assembly);
        let is_code = |&address: &u16| memory.view[usize::from(address)].marks & CODE != 0;
        let after_reset = self.model.reset_vector.map_or(0, |at| {
            let bytes = [at, at.wrapping_add(1)].map(|it| self.bus.peek(it));
            self.model.ordered(u16::from_le_bytes(bytes))
        });
        let start = assembly.entry.map(|it| it as u16).or(Some(after_reset).filter(is_code));
        let first = assembly.segments.first().map_or(0, |it| it.run as u16);
        self.state.registers[PC] = start.unwrap_or(first);
        (self.state.waits, self.state.last) = (None, None);
        while !self.state.frames.is_empty() {
            self.close_frame();
        }
    }

    pub(crate) fn run(&mut self, goal: Goal) -> Result<(), Diagnostic> {
        self.prepare()?;
        self.run_prepared(goal)
    }

    fn prepare(&mut self) -> Result<(), Diagnostic> {
        if self.is_running {
            return Err(Diagnostic::error("a closure that stands in for a routine cannot run one"));
        }
        if !self.state.has_stack {
            (self.state.registers[SP], self.state.has_stack) = (self.free_stack(), true);
        }
        self.state.started = self.state.now;
        Ok(())
    }
}
