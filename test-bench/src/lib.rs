//! Tests the routines of firmware on an emulated CPU.
//!
//! With one line in `tests/firmware.rs`, each `[test.NAME]` of a manifest is a test of `cargo test`:
//!
//! ```no_run
//! romsmith_test::main!("asm.toml");
//! ```
//!
//! Anything more is a test in Rust. It gets a [`Bench`] for an image of its [`project!`], or of any
//! build:
//!
//! ```
//! let mut build = romsmith_test::Build::new();
//! build.cpu("z80").source_text("main.asm", "double: add a,a\n ret");
//! let mut z80 = romsmith_test::Project::new(&build)?.bench("main");
//! for number in 0..=255 {
//!     z80.restore().set("a", number).call("double");
//!     z80.expect("a", 2 * number % 256).expect("flags.c", number > 127);
//!     assert_eq!(z80.cycles(), 14);
//! }
//! # Ok::<(), romsmith_test::Error>(())
//! ```
//!
//! Each CPU is a Cargo feature: `z80`, `8080`, `sm83`, `6502`, `65c02` and `6809`. So is `harness`,
//! for [`main!`]. All are on by default.

#![warn(missing_debug_implementations)]

mod bench;
mod bus;
pub mod cpu;
mod devices;
mod failure;
#[cfg(feature = "harness")]
mod harness;
mod layout;
mod manifest;
mod mappers;
mod memory;
mod names;
mod program;
mod project;
mod run;
mod start;
mod state;
mod trace;

pub use bench::{At, Bench};
pub use bus::{Io, Recording};
pub use cpu::Interrupt;
pub use failure::Trap;
#[cfg(feature = "harness")]
#[doc(hidden)]
pub use harness::run_as_main;
pub use manifest::{Outcome, Test};
pub use memory::Memory;
pub use project::Project;
pub use romsmith::Error;
pub use romsmith_build::Build;
pub use trace::Trace;
