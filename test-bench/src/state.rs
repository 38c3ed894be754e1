//! The state of a bench between instructions, and its registers and memory once a name is understood.

use romsmith::image::RegionKind;

use crate::Bench;
use crate::cpu::{Flow, PC, Register, Registers, SP};
use crate::layout::{Spot, clipped};
use crate::memory::{ADDRESSES, Memory};
use crate::names::Target;

/// The room that is sought for the stack.
const STACK_SIZE: usize = 256;

/// An address, and the cell that was there at the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub address: u16,
    pub cell: usize,
}

impl Site {
    #[inline(always)]
    pub fn at(address: u16, memory: &Memory) -> Self {
        Self { address, cell: memory.index(address) }
    }
}

/// A routine or a handler that has not returned yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub routine: Site,
    /// The call, or the instruction that was interrupted. Nothing if the test made the call.
    pub caller: Option<Site>,
    pub is_interrupt: bool,
    /// The stack pointer before the call.
    pub sp: u16,
}

/// All that a snapshot holds, beside memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// While the core runs, only `PC` and `SP` are kept up to date.
    pub registers: Registers,
    pub has_stack: bool,
    pub frames: Vec<Frame>,
    /// The instruction that is running, or ran last.
    pub last: Option<Site>,
    /// The kind of that instruction, if it is waiting for an interrupt.
    pub waits: Option<Flow>,
    /// The cycles so far, and what they were when the last run started and the timer last fired.
    pub now: u64,
    pub started: u64,
    pub last_tick: u64,
}

impl State {
    pub fn new(registers: Registers) -> Self {
        Self { registers, ..Self::default() }
    }
}

impl Bench {
    pub(crate) fn register(&self, register: Register) -> u16 {
        if register.1 == SP && !self.state.has_stack {
            return self.free_stack();
        }
        register.get(&self.state.registers)
    }

    /// The value of a register, or of the byte so far on in memory if it has one.
    pub(crate) fn found(&self, target: Target, offset: usize) -> Option<u16> {
        let memory = &self.bus.memory;
        match target {
            Target::Register(register) => Some(self.register(register)),
            Target::Memory(spot) => memory.get(spot.cell(memory, offset)).map(Into::into),
        }
    }

    pub(crate) fn put(&mut self, target: Target, value: u16) {
        match target {
            Target::Register(register) => {
                register.set(&mut self.state.registers, value);
                self.state.has_stack |= register.1 == SP;
                self.state.waits = self.state.waits.filter(|_| register.1 != PC);
            }
            Target::Memory(spot) => self.put_bytes(spot, &[value as u8]),
        }
    }

    pub(crate) fn put_bytes(&mut self, spot: Spot, bytes: &[u8]) {
        for (offset, &byte) in bytes.iter().enumerate() {
            self.bus.memory.put(
                spot.cell(&self.bus.memory, offset),
                spot.address + offset as u16,
                byte,
            );
        }
    }

    /// The stack pointer at the top of what nothing uses: in a RAM region, if one has room.
    pub(crate) fn free_stack(&self) -> u16 {
        *self.free_stack.get_or_init(|| {
            let (stack, free) = (&self.model.stack, |it| self.bus.free_stretch(it, STACK_SIZE));
            let usage = self.program.assembly.usage.iter();
            let regions = usage.filter(|it| it.kind == RegionKind::Ram && it.bank.is_none());
            let rooms = regions.map(|it| free(clipped(it.start, it.size)));
            let end = match stack.page.map(|page| usize::from(page) << 8) {
                Some(page) => free(page..page + 0x100).end - page,
                None => (rooms.filter(|it| it.len() >= STACK_SIZE).map(|it| it.end).max())
                    .unwrap_or_else(|| free(0..ADDRESSES).end),
            };
            (end as u16).wrapping_sub(stack.is_on_free_byte.into())
        })
    }
}
