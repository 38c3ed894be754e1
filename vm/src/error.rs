//! What can go wrong in loading and in running.

use std::error::Error;
use std::{fmt, io};

use crate::CALL_DEPTH;

/// Why a file is not a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(pub(crate) String);

/// Why a run ended before the program halted.
#[derive(Debug)]
#[non_exhaustive]
pub enum RunError {
    /// The program could not go on.
    Fault {
        /// What stopped it.
        fault: Fault,
        /// The number of the instruction, from 0.
        instruction: usize,
    },
    /// The writer failed.
    Output(io::Error),
}

/// What an instruction could not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A `div` or `mod` had a zero divisor.
    DivisionByZero,
    /// A `call` would pass [`CALL_DEPTH`].
    StackOverflow,
    /// A `ret` had no `call` to return to.
    EmptyStack,
    /// A jump or call aimed at this number, which is neither an instruction nor the program's end.
    JumpOutOfRange(i32),
    /// This many steps, the limit, had already been taken.
    StepLimit(u64),
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "not a valid fsh program: {}", self.0)
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fault { fault, instruction } => write!(f, "instruction {instruction}: {fault}"),
            Self::Output(error) => write!(f, "cannot write the program's output: {error}"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::DivisionByZero => write!(f, "division by zero"),
            Self::StackOverflow => write!(f, "stack overflow: {CALL_DEPTH} calls are open"),
            Self::EmptyStack => write!(f, "`ret` with no `call` to return to"),
            Self::JumpOutOfRange(target) => {
                write!(f, "jump out of range: the program has no instruction {target}")
            }
            Self::StepLimit(steps) => write!(f, "still running at the step limit of {steps}"),
        }
    }
}

impl Error for LoadError {}
impl Error for RunError {}

impl From<io::Error> for RunError {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
