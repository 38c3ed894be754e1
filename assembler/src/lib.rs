//! A multipass assembler for retro CPUs: sources in; an image, symbols and diagnostics out.
//!
//! The library never prints, exits or writes a file, and reads only through [`source::Files`].

pub mod cpu;
pub mod diagnostic;
mod dialects;
mod engine;
mod expr;
mod extension;
mod format;
pub mod image;
mod layout;
mod options;
pub mod output;
mod parse;
pub mod report;
pub mod source;
pub mod syntax;

pub use engine::{Outcome, Product, assemble, assemble_in_reference_mode, assemble_text};
pub use options::{Define, Detail, Entry, Limits, Options};
