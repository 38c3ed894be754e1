//! An image on an emulated CPU, as a test in Rust sees it.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use romsmith::diagnostic::Diagnostic;

use crate::bus::{ARRIVAL, Bus};
use crate::cpu::{Interrupt, Model, Registers};
use crate::layout::Spot;
use crate::memory::{ADDRESSES, Memory};
use crate::names::Target;
use crate::program::Program;
use crate::run::{Goal, Runner};
use crate::state::State;
use crate::trace::Counts;
use crate::{Error, Trace, Trap, mappers};

/// The cycles that one call or run may take, unless the test sets another limit.
pub(crate) const DEFAULT_LIMIT: u64 = 10_000_000;

/// A register, a flag such as `"flags.c"`, a symbol such as `"buffer"` or `"buffer+2"`, or an
/// address. A `&str` and a `u16` convert to it. A register wins over a symbol of its name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum At<'a> {
    /// What has this name.
    Name(&'a str),
    /// This address, in the bank that is mapped in.
    Address(u16),
}

impl<'a> From<&'a str> for At<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl From<u16> for At<'_> {
    fn from(address: u16) -> Self {
        Self::Address(address)
    }
}

impl fmt::Display for At<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Address(address) => write!(f, "${address:04X}"),
        }
    }
}

/// An image on an emulated CPU. [`Project::bench`](crate::Project::bench) makes one.
///
/// Like `assert!`, its methods panic when something is wrong, with a message that shows the source.
/// Registers start with arbitrary values, and RAM with none.
pub struct Bench {
    pub(crate) program: Arc<Program>,
    pub(crate) core: Box<dyn Runner>,
    pub(crate) model: &'static Model,
    pub(crate) bus: Bus,
    pub(crate) state: State,
    snapshot: State,
    pub(crate) limit: u64,
    /// The interrupt that comes by itself, and the cycles between two of them.
    pub(crate) timer: Option<(Interrupt, u64)>,
    pub(crate) stand_ins: Vec<(Spot, StandIn)>,
    /// Where the stack goes if the test does not say.
    pub(crate) free_stack: OnceCell<u16>,
    pub(crate) counts: Option<Box<Counts>>,
    pub(crate) is_running: bool,
}

pub(crate) type StandIn = Rc<RefCell<dyn FnMut(&mut Bench)>>;

#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Diagnostic>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("\n{error}\n"),
    }
}

/// Registers and memory.
impl Bench {
    pub(crate) fn new(program: Arc<Program>, mut core: Box<dyn Runner>) -> Self {
        let (model, mut registers) = (core.model(), Registers::default());
        core.store(&mut registers);
        model.scramble(&mut registers, false);
        let mut bus = Bus::new(program.layout.memory.clone());
        mappers::attach(&program, &mut bus);
        Self {
            program,
            core,
            model,
            bus,
            state: State::new(registers),
            snapshot: State::new(registers),
            limit: DEFAULT_LIMIT,
            timer: None,
            stand_ins: Vec::new(),
            free_stack: OnceCell::new(),
            counts: None,
            is_running: false,
        }
    }

    /// Sets a register, a flag, or a byte of memory. A negative value is in two's complement.
    #[track_caller]
    pub fn set<'a>(&mut self, at: impl Into<At<'a>>, value: impl Into<i64>) -> &mut Self {
        let (target, value) = or_panic(self.target_and_value(at.into(), value.into()));
        self.put(target, value);
        self
    }

    /// The value of a register, a flag, or a byte of memory.
    #[track_caller]
    pub fn get<'a>(&self, at: impl Into<At<'a>>) -> u16 {
        let at = at.into();
        match or_panic(self.target(at)) {
            Target::Register(register) => self.register(register),
            Target::Memory(_) => self.read(at, 1)[0].into(),
        }
    }

    /// Asserts the value of a register, a flag, or a byte of memory.
    #[track_caller]
    pub fn expect<'a>(&mut self, at: impl Into<At<'a>>, value: impl Into<i64>) -> &mut Self {
        let at = at.into();
        let (target, value) = or_panic(self.target_and_value(at, value.into()));
        let found = self.found(target, 0);
        if found != Some(value) {
            or_panic::<()>(Err(self.mismatch(&at.to_string(), target, &[value], &[found])));
        }
        self
    }

    /// Puts bytes in memory, even in ROM.
    #[track_caller]
    pub fn write<'a>(&mut self, at: impl Into<At<'a>>, bytes: impl AsRef<[u8]>) -> &mut Self {
        let spot = or_panic(self.stretch(at.into(), bytes.as_ref().len()));
        self.put_bytes(spot, bytes.as_ref());
        self
    }

    /// So many bytes of memory, all of which must have been written.
    #[track_caller]
    pub fn read<'a>(&self, at: impl Into<At<'a>>, length: usize) -> Vec<u8> {
        let (spot, memory) = (or_panic(self.stretch(at.into(), length)), &self.bus.memory);
        let byte = |offset| {
            let cell = spot.cell(memory, offset);
            memory.get(cell).ok_or_else(|| {
                let name = self.describe(cell, spot.address + offset as u16);
                Diagnostic::error(format!("the test reads {name}, which nothing has written"))
            })
        };
        or_panic((0..length).map(byte).collect())
    }

    /// Puts a word in memory, in the CPU's order of bytes.
    #[track_caller]
    pub fn write_word<'a>(&mut self, at: impl Into<At<'a>>, word: u16) -> &mut Self {
        self.write(at, self.model.ordered(word).to_le_bytes())
    }

    /// A word of memory.
    #[track_caller]
    pub fn read_word<'a>(&self, at: impl Into<At<'a>>) -> u16 {
        let bytes = self.read(at, 2);
        self.model.ordered(u16::from_le_bytes([bytes[0], bytes[1]]))
    }

    /// The value of a symbol.
    #[track_caller]
    pub fn address(&self, symbol: &str) -> u16 {
        or_panic(self.program.spot(symbol)).address
    }

    /// The banks, to map one in.
    pub fn memory(&mut self) -> &mut Memory {
        &mut self.bus.memory
    }

    /// Makes the present registers, memory and banks what [`restore`](Self::restore) goes back to.
    pub fn snapshot(&mut self) -> &mut Self {
        self.snapshot = self.state.clone();
        self.bus.memory.snapshot();
        self
    }

    /// Goes back to the last snapshot, or else to the start. It costs only as much as has changed.
    /// Closures and settings stay as they are.
    pub fn restore(&mut self) -> &mut Self {
        self.state = self.snapshot.clone();
        self.bus.memory.restore();
        self
    }

    #[inline]
    fn target(&self, at: At) -> Result<Target, Diagnostic> {
        match at {
            At::Name(name) => self.program.target(self.model, name),
            At::Address(address) => Ok(Target::Memory(Spot::at(address))),
        }
    }

    #[inline]
    fn target_and_value(&self, at: At, value: i64) -> Result<(Target, u16), Diagnostic> {
        let target = self.target(at)?;
        Ok((target, fit(value, target.bits())?))
    }

    /// The start of so many bytes of memory.
    pub(crate) fn stretch(&self, at: At, length: usize) -> Result<Spot, Diagnostic> {
        let spot = match at {
            At::Name(name) => self.program.spot(name)?,
            At::Address(address) => Spot::at(address),
        };
        if length > ADDRESSES - usize::from(spot.address) {
            let message = format!("{length} bytes from `{at}` on would pass the end of memory");
            return Err(Diagnostic::error(message));
        }
        Ok(spot)
    }
}

/// A number as so many bits.
#[inline]
pub(crate) fn fit(value: i64, bits: u32) -> Result<u16, Diagnostic> {
    let (least, most) = (if bits < 8 { 0 } else { -1 << (bits - 1) }, (1 << bits) - 1);
    if value < least || value > most {
        return Err(Diagnostic::error(format!("{value} is outside {least} to {most}")));
    }
    Ok((value & most) as u16)
}

/// Running.
impl Bench {
    /// Maps in the bank of a label, and runs the routine there until it returns.
    #[track_caller]
    pub fn call<'a>(&mut self, label: impl Into<At<'a>>) -> &mut Self {
        or_panic(self.run_call(label.into()));
        self
    }

    /// As [`call`](Self::call), but gives the failure instead of panicking.
    pub fn try_call<'a>(&mut self, label: impl Into<At<'a>>) -> Result<&mut Self, Error> {
        self.run_call(label.into())?;
        Ok(self)
    }

    /// Takes an interrupt now, and runs its handler until it returns. It fails if the CPU would not
    /// take it.
    #[track_caller]
    pub fn interrupt(&mut self, kind: Interrupt) -> &mut Self {
        or_panic(self.run_handler(kind));
        self
    }

    /// Puts the program counter where the program starts: at its entry, or else where the CPU starts
    /// after a reset if the image is there, or else at the first byte.
    pub fn reset(&mut self) -> &mut Self {
        self.go_to_start();
        self
    }

    /// Runs on until the next instruction is the one at a label, which may be outside the image.
    #[track_caller]
    pub fn run_to<'a>(&mut self, label: impl Into<At<'a>>) -> &mut Self {
        let spot = or_panic(self.stretch(label.into(), 1));
        self.bus.watched[usize::from(spot.address)] |= ARRIVAL;
        or_panic(self.run(Goal::Reaches(spot)));
        self
    }

    /// Runs on until a condition holds after an instruction.
    #[track_caller]
    pub fn run_until(&mut self, mut condition: impl FnMut(&Bench) -> bool) -> &mut Self {
        or_panic(self.run(Goal::Holds(&mut condition)));
        self
    }

    /// The cycles of the last call, run or interrupt. Those of a call include its return.
    pub fn cycles(&self) -> u64 {
        self.state.now - self.state.started
    }

    /// Sets the cycles that each call or run may take. By default they are 10,000,000.
    pub fn limit(&mut self, cycles: u64) -> &mut Self {
        self.limit = cycles;
        self
    }

    /// Turns a trap off.
    pub fn allow(&mut self, trap: Trap) -> &mut Self {
        self.bus.allowed.push(trap);
        self
    }

    /// Counts lines and cycles from now on.
    pub fn start_trace(&mut self) -> &mut Self {
        self.counts = Some(Box::default());
        self
    }

    /// Adds what was counted to a trace, and stops counting.
    pub fn end_trace(&mut self, trace: &mut Trace) -> &mut Self {
        self.counts.take().into_iter().for_each(|counts| trace.add(&self.program, &counts));
        self
    }
}

impl fmt::Debug for Bench {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let registers = self.model.registers.iter().map(|&it| (it.0, self.register(it)));
        f.debug_map().entries(registers).finish()
    }
}
