//! Threaded code: each op holds the function that runs it, which ends by calling the next op's.
//!
//! An optimised build makes those calls jumps, one for each instruction. Rust does not promise
//! that, so a chain of calls returns when its fuel is spent, and fuel also counts the steps.

use std::io::{BufWriter, Write};

use crate::instruction::Register;
use crate::{Fault, Options, Program, RunError};

/// The longest chain of calls. Unoptimised, each link takes a few hundred bytes of stack.
const FUEL: u64 = 512;
const BUFFER_BYTES: usize = 64 << 10;

/// Runs the first of the ops, and goes on for at most this many steps after it.
pub type Handler = fn(&mut Machine, &[Op], u64);

/// An instruction, ready to run. Its handler knows what `a` and `b` are.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub run: Handler,
    pub a: i32,
    pub b: i32,
    pub result: Register,
    /// The instruction's own number.
    pub number: u32,
}

pub struct Machine<'a> {
    /// There is a cell for every value of a [`Register`], so no access needs a bounds check.
    pub registers: [i32; Register::MAX as usize + 1],
    /// The numbers of the instructions that open calls return to.
    pub returns: Vec<u32>,
    pub ops: &'a [Op],
    pub strings: &'a [u8],
    pub output: BufWriter<&'a mut dyn Write>,
    /// Why the last chain of calls returned.
    stop: Stop,
}

pub enum Stop {
    /// The fuel ran out before the instruction with this number.
    Before(u32),
    Halted,
    Failed(RunError),
}

impl Machine<'_> {
    /// Runs the first of `ops`. If there is none, the program has run past its end.
    #[inline(always)]
    pub fn proceed(&mut self, ops: &[Op], fuel: u64) {
        match ops.first() {
            Some(op) if fuel > 0 => (op.run)(self, ops, fuel - 1),
            _ => self.pause(ops),
        }
    }

    #[cold]
    #[inline(never)]
    fn pause(&mut self, ops: &[Op]) {
        self.stop(ops.first().map_or(Stop::Halted, |op| Stop::Before(op.number)));
    }

    #[cold]
    #[inline(never)]
    pub fn fault(&mut self, op: &Op, fault: Fault) {
        self.stop(Stop::Failed(RunError::Fault { fault, instruction: op.number as usize }));
    }

    pub fn stop(&mut self, stop: Stop) {
        self.stop = stop;
    }
}

pub fn run(program: &Program, options: Options, output: &mut dyn Write) -> Result<(), RunError> {
    let capacity = if options.unbuffered { 0 } else { BUFFER_BYTES };
    let mut machine = Machine {
        registers: [0; 256],
        returns: Vec::new(),
        ops: &program.ops,
        strings: &program.strings,
        output: BufWriter::with_capacity(capacity, output),
        stop: Stop::Before(0),
    };
    machine.registers[0] = options.input;
    let mut steps = 0;
    let ended = loop {
        match std::mem::replace(&mut machine.stop, Stop::Halted) {
            Stop::Before(next) => match (options.step_limit, program.ops.get(next as usize)) {
                (Some(limit), Some(op)) if steps == limit => {
                    machine.fault(op, Fault::StepLimit(limit))
                }
                (limit, _) => {
                    let fuel = limit.map_or(FUEL, |limit| FUEL.min(limit - steps));
                    steps = steps.wrapping_add(fuel);
                    machine.proceed(&program.ops[next as usize..], fuel);
                }
            },
            Stop::Halted => break Ok(()),
            Stop::Failed(error) => break Err(error),
        }
    };
    ended.and(machine.output.flush().map_err(RunError::Output))
}
