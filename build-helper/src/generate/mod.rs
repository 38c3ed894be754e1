//! Text for other tools: a Rust module, a C header and a depfile.

mod depfile;
mod header;
mod module;
mod names;

pub(crate) use depfile::depfile;
pub(crate) use header::header;
pub(crate) use module::module;
pub(crate) use names::identifiers;
use romsmith::image::{Assembly, Symbol};

use crate::plan::Job;

/// What the module and the header both tell of an image.
pub(crate) struct Program<'a> {
    job: &'a Job,
    assembly: &'a Assembly,
    /// The raw image with its padding.
    raw: Vec<u8>,
    /// Each symbol with its identifier.
    symbols: Vec<(String, &'a Symbol)>,
}

impl<'a> Program<'a> {
    pub fn new(job: &'a Job, assembly: &'a Assembly, raw: Vec<u8>) -> Self {
        // Those of a used image belong to that image's module.
        let is_own = |symbol: &&Symbol| symbol.span.is_some() || !symbol.name.contains('.');
        let own: Vec<&Symbol> = assembly.symbols.iter().filter(is_own).collect();
        let names: Vec<&str> = own.iter().map(|symbol| symbol.name.as_str()).collect();
        let symbols = identifiers(&names, str::to_ascii_uppercase).into_iter().zip(own).collect();
        Self { job, assembly, raw, symbols }
    }

    /// The length in the CPU's units.
    fn size(&self) -> usize {
        self.raw.len() / self.assembly.cpu.unit_bytes()
    }
}

/// The name of an image's bytes for the linker.
pub(crate) fn linked_name(job: &Job) -> String {
    format!("{}_image", job.identifier)
}
