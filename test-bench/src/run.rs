//! The loop that runs instructions, follows calls and returns, and springs the traps.

use romsmith::diagnostic::Diagnostic;

use crate::Bench;
use crate::bus::Bus;
use crate::cpu::{Core, Flow, PC, SP, Step};
use crate::failure::Cause;
use crate::layout::Spot;
use crate::memory::{CODE, UNWRITTEN};
use crate::state::{Frame, Site, State};

/// Where a routine that the test has called returns to. No routine starts on the last address.
pub(crate) const TEST: u16 = 0xFFFF;
/// More calls than this are open only if the program has abandoned them.
const MOST_FRAMES: usize = 0x8000;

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

impl Bench {
    pub(crate) fn run_prepared(&mut self, mut goal: Goal) -> Result<(), Diagnostic> {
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
        match self.bus.sprung {
            None => self.follow(step, site, old_sp),
            // A return after one pop too many reads above the stack, which is only the symptom.
            Some(read @ Cause::Unwritten(_)) if step.flow == Flow::Return => {
                self.bus.sprung = None;
                self.follow(step, site, old_sp);
                self.bus.spring(read);
            }
            Some(_) => {}
        }
    }

    pub(crate) fn spend(&mut self, cycles: u64) {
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

    pub(crate) fn open_frame(&mut self, caller: Option<Site>, sp: u16, is_interrupt: bool) {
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

    pub(crate) fn close_frame(&mut self) {
        self.state.frames.pop();
        if let Some(counts) = &mut self.counts {
            counts.leave();
        }
    }
}
