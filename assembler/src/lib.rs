//! A multipass assembler for retro CPUs: sources in; an image, symbols and diagnostics out.
//!
//! The library never prints, exits or writes a file, and reads only through [`source::Files`].
//!
//! Each syntax but the native one is a Cargo feature: `pasmo`, `as`, `sjasmplus`, `asm80`, `intel`
//! and `motorola`. So is each CPU that is written in Rust: `fsh`, `axx` and `im6100`. All of these
//! are on by default. `dwarf` adds line tables to ELF files.

// Parts of the core serve only some syntaxes. A build with all of them still finds dead code.
#![cfg_attr(
    not(all(
        feature = "pasmo",
        feature = "as",
        feature = "sjasmplus",
        feature = "asm80",
        feature = "intel",
        feature = "motorola",
        feature = "fsh",
        feature = "axx",
        feature = "im6100"
    )),
    allow(dead_code, unused_imports)
)]

pub mod cpu;
pub mod diagnostic;
mod dialects;
mod engine;
mod expand;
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
