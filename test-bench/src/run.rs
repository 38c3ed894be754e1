//! The loop that runs instructions, follows calls and returns, and springs the traps.

use romsmith::diagnostic::Diagnostic;
use romsmith::image::RegionKind;

use crate::bus::Bus;
use crate::cpu::{Core, Flow, Interrupt, PC, Register, Registers, SP, Step};
use crate::failure::Cause;
use crate::layout::Spot;
use crate::memory::{ADDRESSES, CODE, Memory, UNWRITTEN, Window};
use crate::names::Target;
use crate::{At, Bench};

/// Where a routine that the test has called returns to. No routine starts on the last address.
const TEST: u16 = 0xFFFF;
/// More calls than this are open only if the program has abandoned them.
const MOST_FRAMES: usize = 0x8000;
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
    fn at(address: u16, memory: &Memory) -> Self {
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
    sp: u16,
}

/// All that a snapshot holds, beside memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// While the core runs, only `PC` and `SP` are kept up to date.
    pub registers: Registers,
    has_stack: bool,
    pub frames: Vec<Frame>,
    /// The instruction that is running, or ran last.
    pub last: Option<Site>,
    /// The kind of that instruction, if it is waiting for an interrupt.
    waits: Option<Flow>,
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

/// What ends a run.
pub(crate) enum Goal<'a> {
    /// Only so many frames are left.
    Returns(usize),
    Reaches(Spot),
    Holds(&'a mut dyn FnMut(&Bench) -> bool),
}

/// The last of some instructions that ran in one go, and the cycles of all.
pub(crate) struct Sprint {
    site: Site,
    old_sp: u16,
    step: Step,
    cycles: u64,
}

/// The innermost loop, which is compiled for each core so that its `step` is inlined.
pub(crate) trait Runner: Core {
    fn sprint(&mut self, bus: &mut Bus, mut site: Site, mut old_sp: u16, budget: u64) -> Sprint {
        let mut cycles = 0;
        loop {
            let step = self.step(bus);
            // Even a faulty core must reach the limit.
            cycles += if step.cycles == 0 { 1 } else { step.cycles as u64 };
            if !matches!(step.flow, Flow::Next) || cycles > budget || !bus.is_plain(step.pc) {
                return Sprint { site, old_sp, step, cycles };
            }
            (site, old_sp) = (Site::at(step.pc, &bus.memory), step.sp);
        }
    }
}

impl<T: Core> Runner for T {}

/// Registers and memory, once a name is understood.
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
    fn free_stack(&self) -> u16 {
        *self.free_stack.get_or_init(|| {
            let (stack, free) = (&self.model.stack, |it| self.bus.free_stretch(it, STACK_SIZE));
            let usage = self.program.assembly.usage.iter();
            let regions = usage.filter(|it| it.kind == RegionKind::Ram && it.bank.is_none());
            let rooms = regions.map(|it| free(crate::layout::clipped(it.start, it.size)));
            let end = match stack.page.map(|page| usize::from(page) << 8) {
                Some(page) => free(page..page + 0x100).end - page,
                None => (rooms.filter(|it| it.len() >= STACK_SIZE).map(|it| it.end).max())
                    .unwrap_or_else(|| free(0..ADDRESSES).end),
            };
            (end as u16).wrapping_sub(stack.is_on_free_byte.into())
        })
    }
}

/// The ways to start.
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

    /// Does the start-up code's work for a label in a section that runs from RAM.
    fn copy_to_ram(&mut self, label: &str, spot: Spot) {
        let program = self.program.clone();
        let segment = program.symbol(label).and_then(|it| it.segment);
        if let Some(segment) = segment.filter(|&it| program.layout.is_copied(it)) {
            let segment = &program.assembly.segments[segment];
            self.put_bytes(Spot { address: segment.run as u16, ..spot }, &segment.bytes);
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

/// The loop.
impl Bench {
    fn run_prepared(&mut self, mut goal: Goal) -> Result<(), Diagnostic> {
        self.core.load(&self.state.registers);
        self.is_running = true;
        let result = self.run_to_goal(&mut goal);
        self.is_running = false;
        self.core.store(&mut self.state.registers);
        result.map_err(|cause| self.failure(cause))
    }

    fn run_to_goal(&mut self, goal: &mut Goal) -> Result<(), Cause> {
        let deadline = self.state.started.saturating_add(self.limit);
        let looks_at_each =
            self.timer.is_some() || self.counts.is_some() || matches!(goal, Goal::Holds(_));
        loop {
            if let Some(cause) = self.bus.sprung {
                self.bus.sprung = None;
                return Err(cause);
            }
            if !self.run_timer(deadline) {
                let left = deadline.saturating_sub(self.state.now);
                self.run_instructions(if looks_at_each { 0 } else { left });
            }
            if self.state.now > deadline {
                self.bus.spring(Cause::Limit);
            }
            let has_arrived = match goal {
                Goal::Returns(depth) => self.state.frames.len() <= *depth,
                Goal::Reaches(spot) => {
                    self.state.registers[PC] == spot.address
                        && self.state.waits.is_none()
                        && spot.cell(&self.bus.memory, 0) == self.bus.memory.index(spot.address)
                }
                Goal::Holds(condition) => {
                    self.core.store(&mut self.state.registers);
                    condition(self)
                }
            };
            if has_arrived && self.bus.sprung.is_none() {
                return Ok(());
            }
        }
    }

    /// Runs one instruction, and more within `budget` cycles while none needs attention.
    fn run_instructions(&mut self, budget: u64) {
        let (address, sp) = (self.state.registers[PC], self.state.registers[SP]);
        let site = Site::at(address, &self.bus.memory);
        let sprint = if self.bus.is_plain(address) && self.state.waits.is_none() {
            self.core.sprint(&mut self.bus, site, sp, budget)
        } else {
            let Some(sprint) = self.run_unusual(site, sp) else { return };
            sprint
        };
        let Sprint { site, old_sp, step, cycles } = sprint;
        (self.state.registers[PC], self.state.registers[SP]) = (step.pc, step.sp);
        self.state.last = Some(site);
        self.spend(cycles);
        if let Some(counts) = &mut self.counts {
            counts.hit(site.cell);
        }
        self.follow(step, site, old_sp);
    }

    fn spend(&mut self, cycles: u64) {
        self.state.now += cycles;
        if let Some(counts) = &mut self.counts {
            counts.spend(cycles);
        }
    }

    /// Runs a closure in place of a routine, or what is not known to be an instruction.
    #[cold]
    fn run_unusual(&mut self, site: Site, sp: u16) -> Option<Sprint> {
        let memory = &self.bus.memory;
        let is_here =
            |spot: Spot| spot.address == site.address && spot.cell(memory, 0) == site.cell;
        let marks = memory.cells[site.cell].marks;
        if self.state.waits.is_some() {
            self.bus.spring(Cause::Halted);
        } else if let Some((_, stand_in)) = self.stand_ins.iter().find(|it| is_here(it.0)) {
            let stand_in = stand_in.clone();
            self.core.store(&mut self.state.registers);
            stand_in.borrow_mut()(self);
            let step = self.model.leave(&mut self.state.registers, &mut self.bus);
            self.core.load(&self.state.registers);
            return Some(Sprint { site, old_sp: sp, step, cycles: u64::from(step.cycles).max(1) });
        } else if marks & CODE == 0 {
            let is_data = marks & UNWRITTEN == 0 && self.program.line_at(site.cell).is_some();
            self.bus.spring(if is_data { Cause::Data(site) } else { Cause::Outside(site) });
        }
        self.bus.sprung.is_none().then(|| self.core.sprint(&mut self.bus, site, sp, 0))
    }

    /// Raises the interrupt if it is due, or lets a halted CPU wait for it. Tells if it did either.
    fn run_timer(&mut self, deadline: u64) -> bool {
        let Some((kind, period)) = self.timer else { return false };
        let State { registers, now, last_tick, waits, .. } = &mut self.state;
        let due = last_tick.saturating_add(period);
        if *waits == Some(Flow::Stop) || *now < due && waits.is_none() {
            return false;
        } else if *now < due {
            let cycles = due.min(deadline.saturating_add(1)) - *now;
            self.spend(cycles);
            return true;
        }
        self.core.store(registers);
        let (address, sp) = (registers[PC], registers[SP]);
        let cycles = self.core.interrupt(kind, registers, &mut self.bus);
        if cycles.is_some() || *waits == Some(Flow::Wait) {
            (*waits, *last_tick) = (None, *now - (*now - *last_tick) % period);
        }
        let Some(cycles) = cycles else { return false };
        self.core.load(registers);
        self.open_frame(Some(Site::at(address, &self.bus.memory)), sp, true);
        self.spend(cycles.into());
        true
    }

    /// Takes note of an instruction at `site` that may have done more than go on to the next.
    fn follow(&mut self, step: Step, site: Site, old_sp: u16) {
        match step.flow {
            Flow::Call if step.sp != old_sp => self.open_frame(Some(site), old_sp, false),
            Flow::Return if step.sp != old_sp => self.leave(step),
            Flow::Jump if self.is_a_return(step) => self.leave(step),
            Flow::Halt | Flow::Wait | Flow::Stop => self.state.waits = Some(step.flow),
            Flow::Illegal => self.bus.spring(Cause::Illegal(site)),
            _ => {}
        }
    }

    /// Whether a routine has taken its return address off the stack, and jumps there or past some
    /// data that follows the call.
    fn is_a_return(&self, jump: Step) -> bool {
        self.state.frames.last().is_some_and(|frame| match frame.caller {
            Some(caller) => jump.sp == frame.sp && jump.pc.wrapping_sub(caller.address) <= 0x200,
            None => jump.pc == TEST,
        })
    }

    fn leave(&mut self, step: Step) {
        let Some(frame) = self.state.frames.last() else { return self.bus.spring(Cause::Uncalled) };
        let depth = self.model.stack.depth(step.sp, frame.sp);
        if depth != 0 {
            self.bus.spring(Cause::Unbalanced(depth));
        } else if frame.caller.is_none() && step.pc != TEST {
            self.bus.spring(Cause::Misled(step.pc));
        }
        if self.bus.sprung.is_some() {
            return;
        }
        // Where the test allows it, a return may leave several routines, or none.
        while let Some(&Frame { caller, sp, .. }) = self.state.frames.last()
            && (step.pc == TEST || caller.is_some() && self.model.stack.depth(step.sp, sp) <= 0)
        {
            self.close_frame();
            if caller.is_none() || depth == 0 && step.pc != TEST {
                break;
            }
        }
    }

    fn open_frame(&mut self, caller: Option<Site>, sp: u16, is_interrupt: bool) {
        if self.state.frames.len() >= MOST_FRAMES && caller.is_some() {
            self.close_frame();
        }
        let address = self.state.registers[PC];
        let routine = Site::at(address, &self.bus.memory);
        self.state.frames.push(Frame { routine, caller, is_interrupt, sp });
        if let Some(counts) = &mut self.counts {
            counts.enter(routine);
        }
    }

    fn close_frame(&mut self) {
        self.state.frames.pop();
        if let Some(counts) = &mut self.counts {
            counts.leave();
        }
    }
}
