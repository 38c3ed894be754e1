//! A multipass assembler for retro CPUs: sources in; an image, symbols and diagnostics out.
//!
//! The library never prints, exits or writes a file, and reads only through [`source::Files`].
//!
//! ```
//! use romsmith::output::{Output, OutputOptions, render};
//!
//! let mut options = romsmith::Options::for_cpu("6502");
//! options.org = 0x0800;
//! let assembly = romsmith::assemble_text("start: jmp start", &options).into_result()?;
//! assert_eq!(assembly.raw(), [0x4C, 0x00, 0x08]);
//!
//! let hex = render(Output::Hex, &assembly, &OutputOptions::default())?;
//! assert!(hex.bytes.starts_with(b":030800004C0008A1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each syntax but the native one is a Cargo feature: `pasmo`, `as`, `sjasmplus`, `asm80`, `intel`
//! and `motorola`. So is each CPU that is written in Rust: `fsh`, `axx` and `im6100`. So are
//! `machines` and `zx0`. All of these are on by default. The syntaxes `rgbds` and `ca65` are
//! off by default, and so is `dwarf`, which adds line tables to ELF files.

#![warn(missing_debug_implementations)]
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
        feature = "im6100",
        feature = "machines",
        feature = "rgbds",
        feature = "ca65",
    )),
    allow(dead_code, unused_imports, unused_macros)
)]

pub mod cpu;
pub mod diagnostic;
mod dialects;
mod engine;
mod error;
mod expand;
mod expr;
mod extension;
mod format;
pub mod image;
mod layout;
#[cfg(feature = "units")]
mod link;
#[cfg(feature = "machines")]
pub mod machine;
mod options;
pub mod output;
mod parse;
pub mod report;
pub mod source;
mod symbols;
pub mod syntax;
mod tape;
mod value;

pub use engine::{Outcome, Product, assemble, assemble_in_reference_mode, assemble_text};
pub use error::{Error, ParseError};
pub use options::{Define, Detail, Entry, Limits, Linking, Options, UnitOptions};
