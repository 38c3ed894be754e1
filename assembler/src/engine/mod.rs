//! Runs a source until its addresses settle.
//!
//! A *walk* reads the source and executes it. Whatever may differ in a later pass it also writes on
//! a [tape](crate::tape), with a guard for each value that it based a decision on. Later passes *replay* the
//! tape; only a broken guard, or an error to be reported, makes the source be walked again.

mod attempts;
mod blocks;
mod cache;
mod data;
mod execute;
mod expansions;
mod expression;
mod finish;
mod functions;
mod host;
mod includes;
mod instruction;
#[cfg_attr(not(feature = "machines"), path = "no_machine.rs")]
mod machine;
mod names;
mod operators;
mod passes;
mod prelude;
mod raw_text;
mod references;
mod rewriting;
mod rounds;
mod sections;
mod settings;
mod shapes;
mod state;
mod texts;
mod walk;

use std::path::PathBuf;

use crate::Options;
use crate::diagnostic::Diagnostic;
use crate::image::Assembly;
use crate::source::{Files, Inputs, MemoryFiles};
use attempts::{Means, assemble_in};

/// What came of an attempt to assemble.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What can be written.
    pub product: Product,
    /// Errors, warnings and information, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The paths that the outcome depends on, whether it is good or bad.
    pub inputs: Inputs,
}

/// How far an assembly got.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Product {
    /// There was no error. The image may be empty, which draws a warning.
    Complete(Assembly),
    /// Every line could be read, but there were errors. It is fit for a listing and nothing else.
    Faulty(Assembly),
    /// Some lines could not be read. The symbols and definitions are those of the others.
    Partial(Assembly),
    /// A source or the CPU could not be loaded, or a limit was passed.
    Nothing,
}

impl Outcome {
    /// The assembly, or else the diagnostics, of which at least one is an error.
    pub fn into_result(self) -> Result<Assembly, crate::Error> {
        match self.product {
            Product::Complete(assembly) => Ok(assembly),
            _ => Err(self.diagnostics.into()),
        }
    }
}

/// Assembles the files at `sources` as one program, in order.
///
/// ```
/// use romsmith::{Options, assemble, source::MemoryFiles};
///
/// let mut files = MemoryFiles::default();
/// files.insert("main.asm", "include \"ports.inc\"\nout (led),a").insert("ports.inc", "led equ 7");
/// let outcome = assemble(&["main.asm".into()], &Options::for_cpu("z80"), &mut files);
/// assert_eq!(outcome.inputs.read.len(), 2);
/// assert_eq!(outcome.into_result().unwrap().raw(), [0xD3, 7]);
/// ```
pub fn assemble(sources: &[PathBuf], options: &Options, files: &mut dyn Files) -> Outcome {
    assemble_in(Mode::Quick, sources, options, files)
}

/// The same with no cache and a walk in every pass. Tests compare it with [`assemble`].
#[doc(hidden)]
pub fn assemble_in_reference_mode(
    sources: &[PathBuf],
    options: &Options,
    files: &mut dyn Files,
) -> Outcome {
    assemble_in(Mode::Reference, sources, options, files)
}

/// Whether the assembler takes short cuts. They must never change a result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Quick,
    Reference,
}

/// Assembles one text that includes no file. Messages call it `main.asm`.
///
/// ```
/// let outcome = romsmith::assemble_text("again: djnz again", &romsmith::Options::for_cpu("z80"));
/// assert_eq!(outcome.into_result().unwrap().raw(), [0x10, 0xFE]);
/// ```
pub fn assemble_text(text: &str, options: &Options) -> Outcome {
    // The mark beats the `encoding` setting, which is about files.
    let bytes = format!("\u{FEFF}{text}");
    assemble(&["main.asm".into()], options, MemoryFiles::default().insert("main.asm", bytes))
}
