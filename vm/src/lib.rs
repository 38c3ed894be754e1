//! An interpreter for the full-stack-hello (`fsh`) virtual machine: 150 registers of 32 bits, a
//! call stack and `print`. It runs the ELF files that `romsmith` or `as_exec` writes.
//!
//! ```no_run
//! use romsmith_vm::{Options, Program};
//!
//! let program = Program::from_elf(&std::fs::read("fibonacci.elf")?)?;
//! let options = Options { input: 10, step_limit: Some(1_000_000), ..Options::default() };
//! program.run(options, &mut std::io::stdout())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod elf;
mod error;
mod handlers;
mod instruction;
mod interpreter;

use std::io::Write;

pub use error::{Fault, LoadError, RunError};

/// The number of registers.
pub const REGISTERS: usize = 150;

/// The number of calls that may be open at once.
pub const CALL_DEPTH: usize = 1 << 24;

/// A program that has been checked and prepared, and can be run any number of times.
#[derive(Clone, Debug)]
pub struct Program {
    ops: Vec<interpreter::Op>,
    strings: Vec<u8>,
}

/// The settings of one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The first value of register `#0`.
    pub input: i32,
    /// The most instructions to execute. Without it, a program may run for ever.
    pub step_limit: Option<u64>,
    /// Passes on each `print` at once, as someone at a terminal expects, and not in large blocks.
    pub unbuffered: bool,
}

impl Program {
    /// Loads an ELF file. Whatever the bytes, running the result can only halt, loop or fault.
    pub fn from_elf(file: &[u8]) -> Result<Self, LoadError> {
        let segments = elf::segments(file)?;
        let instructions = instruction::decode(&segments.code, &elf::constants(&segments)?)?;
        Ok(Self { ops: handlers::prepare(&instructions), strings: segments.pool.into_owned() })
    }

    /// Runs it until it halts. All that it printed is written and flushed, even after a fault.
    pub fn run(&self, options: Options, output: &mut dyn Write) -> Result<(), RunError> {
        interpreter::run(self, options, output)
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/fsh.md")]
struct Manual;
