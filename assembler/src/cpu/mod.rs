//! The [`Cpu`] trait, and the cores that implement it.
//!
//! An instruction takes two steps. [`Cpu::select`] looks at its shape alone and answers with a
//! [`Form`]; the assembler remembers the answer, so it need not be quick. [`Cpu::encode`] then
//! turns the form and the operands' values into units, in as many passes as they take to settle.

#[cfg(feature = "axx")]
mod axx;
mod catalog;
mod description;
mod encoder;
mod expression_reader;
#[cfg(feature = "fsh")]
mod fsh;
#[cfg(feature = "im6100")]
mod im6100;
mod interface;
mod loaded;
mod shapes;
pub mod table;

pub(crate) use catalog::is_built_in;
pub(crate) use catalog::own_syntax;
pub use catalog::{Plugin, Request, aliases, built_in, load, sisters};
pub use description::{ByteOrder, Description, Notation, Word, WordKind};
pub use encoder::{Cycles, Encoder, Operand, Problem, ProblemKind};
pub(crate) use expression_reader::{CoreExpression, Estimate, ExpressionReader};
pub(crate) use interface::NoCpu;
pub use interface::{Cpu, Form, Mismatch, PassEnd, Piece, Statement};
pub(crate) use loaded::{LoadedCpu, has_it};
pub(crate) use shapes::{Forms, Shape};
