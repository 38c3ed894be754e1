//! Assembles firmware from a build script, an xtask or any other program.
//!
//! A whole `build.rs`:
//!
//! ```no_run
//! # #![allow(clippy::needless_doctest_main)]
//! fn main() {
//!     romsmith_build::build("asm.toml");
//! }
//! ```
//!
//! Each image of the manifest is written to `OUT_DIR`, together with a Rust module that holds its
//! bytes and symbols, and Cargo is told of every file that it depends on. [`Build`] does the same
//! with settings given in Rust.

#![warn(missing_debug_implementations)]

mod builder;
mod cargo;
mod disk;
mod generate;
mod image;
mod inputs;
mod make;
mod messages;
mod plan;
mod preprocess;
mod preview;
mod run;
mod setters;
mod settings;

use std::path::Path;

pub use builder::Build;
pub use image::Image;
pub use inputs::Inputs;
pub use preview::{Draft, Editor};
pub use romsmith::{self, Error};
pub use run::Report;
pub use settings::{Given, Kind, Place, SETTINGS, Setting, Value};

/// Builds a manifest. On an error it reports and ends the process; see [`Build::build`].
pub fn build(manifest: impl AsRef<Path>) -> Vec<Image> {
    Build::new().manifest(manifest).build()
}

/// Builds a manifest, and leaves errors to the caller; see [`Build::try_build`].
///
/// ```
/// let error = romsmith_build::try_build("absent.toml").unwrap_err();
/// assert!(error.to_string().contains("absent.toml"));
/// ```
pub fn try_build(manifest: impl AsRef<Path>) -> Result<Vec<Image>, Error> {
    Build::new().manifest(manifest).try_build()
}
