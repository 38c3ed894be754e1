//! Syntaxes in which each source is a *unit* that is read once, and the linker that they share.
//!
//! Their sizes never depend on a value that comes later, so they need no passes. A reader turns
//! each unit into an [`Object`]: fragments of sections, symbols, and fixups for what is not known
//! yet. A [`Toolchain`] then arranges the fragments of the [`Program`] in the regions and sections
//! of [`layout`](crate::layout), and the linker fills in the fixups.

mod cpus;
mod emit;
mod finish;
mod formula;
mod object;
mod patch;
mod program;
mod reading;
mod references;
mod sections;
mod shelf;
mod unit;

use std::path::PathBuf;

pub(crate) use formula::{Amount, Term};
pub(crate) use object::{Fragment, Join, Meaning, Object, Symbol, SymbolId, Wishes};
pub(crate) use program::Program;
pub(crate) use sections::LinkedSection;
pub(crate) use unit::Unit;

use crate::Options;
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Arithmetic;
use crate::image::Assembly;
use crate::source::{Loader, Span};

/// An assembler and its linker, as a syntax.
pub(crate) struct Toolchain {
    /// Its name in settings, which is also its tag in `.cpu` tables.
    pub name: &'static str,
    /// The CPU, unless a setting names one.
    pub cpu: &'static str,
    pub arithmetic: Arithmetic,
    /// The directive that includes a file, in lower case.
    pub include: &'static str,
    /// These three go into the [`Vocabulary`](crate::image::Vocabulary), which adds the comment `;`.
    pub directives: fn() -> Vec<&'static str>,
    pub comments: &'static [(&'static str, &'static str)],
    pub scope_mark: &'static str,
    /// Makes the reader of a unit in which nothing has been read, or says which setting is wrong.
    pub start: for<'a> fn(Unit<'a>) -> Result<Box<dyn UnitReader<'a> + 'a>, String>,
    /// Puts the fragments into sections, and [places](Program::place) those.
    pub arrange: fn(&mut Program) -> Result<()>,
}

/// All the state of a syntax in one unit.
pub(crate) trait UnitReader<'a> {
    fn unit(&mut self) -> &mut Unit<'a>;

    /// Reads whole lines of a file that a setting names. No frame is open before or after.
    fn read(&mut self, text: Span);

    /// A copy, in which another unit that starts alike can go on.
    fn fork(&self) -> Box<dyn UnitReader<'a> + 'a>;

    /// Checks what is still open at the end of the unit.
    fn finish(self: Box<Self>) -> Unit<'a>;
}

/// Reads the units and links them. Unless it is `quick`, no unit shares anything with another.
pub(crate) fn assemble(
    toolchain: &'static Toolchain,
    paths: &[PathBuf],
    options: &Options,
    quick: bool,
    loader: &mut Loader,
) -> (Option<Assembly>, Vec<Diagnostic>) {
    loader.keeps_bytes = options.charset.is_none();
    let shelf = shelf::Shelf::new(loader);
    let units = match reading::read_all(toolchain, paths, options, quick, &shelf) {
        Ok(units) => units,
        Err(diagnostics) => return (None, diagnostics),
    };
    let mut program = Program::new(toolchain, options, &shelf, units);
    if let Err(fault) = (toolchain.arrange)(&mut program) {
        program.report(fault);
        return finish::unplaced(program);
    }
    program.patch();
    finish::finish(program)
}
