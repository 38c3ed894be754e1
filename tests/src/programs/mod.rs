//! Random programs, written from tables of templates.
//!
//! Each syntax has a table in `grammars/`. `common.toml` explains the notation.

mod grammar;
mod shrink;
mod writer;

pub use grammar::Grammar;
pub use shrink::shrink;
pub use writer::RandomProgram;
