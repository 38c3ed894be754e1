//! Runs a source until its addresses settle.

use std::path::PathBuf;

use crate::Options;
use crate::diagnostic::Diagnostic;
use crate::image::Assembly;
use crate::source::{Files, Inputs, MemoryFiles};

/// What came of an attempt to assemble.
#[derive(Clone, Debug)]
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
pub enum Product {
    /// There was no error. The image may be empty, which draws a warning.
    Complete(Assembly),
    /// Every line could be read, but there were errors. It is fit for a listing and nothing else.
    Faulty(Assembly),
    /// Some line or file could not be read.
    Nothing,
}

impl Outcome {
    /// The assembly, or else the diagnostics, of which at least one is an error.
    pub fn into_result(self) -> Result<Assembly, Vec<Diagnostic>> {
        match self.product {
            Product::Complete(assembly) => Ok(assembly),
            _ => Err(self.diagnostics),
        }
    }
}

/// Assembles the files at `sources` as one program, in order.
pub fn assemble(_sources: &[PathBuf], _options: &Options, _files: &mut dyn Files) -> Outcome {
    let diagnostics = vec![Diagnostic::error("the evaluator is not written yet")];
    Outcome { product: Product::Nothing, diagnostics, inputs: Inputs::default() }
}

/// Assembles one text that includes no file. Messages call it `main.asm`.
pub fn assemble_text(text: &str, options: &Options) -> Outcome {
    assemble(&["main.asm".into()], options, MemoryFiles::default().insert("main.asm", text))
}
