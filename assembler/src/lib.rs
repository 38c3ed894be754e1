//! A multipass assembler for retro CPUs: sources in; an image, symbols and diagnostics out.
//!
//! The library never prints, exits or writes a file, and reads only through [`source::Files`].

pub mod cpu;
pub mod diagnostic;
mod eval;
mod expr;
mod format;
pub mod image;
mod options;
pub mod output;
pub mod report;
mod sort;
pub mod source;
pub mod syntax;

pub use eval::{Outcome, Product, assemble, assemble_in_reference_mode, assemble_text};
pub use options::{Define, Detail, Entry, Limits, Options};
