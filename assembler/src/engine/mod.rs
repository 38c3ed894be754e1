//! Runs a source until its addresses settle.
//!
//! A *walk* reads the source and executes it. Whatever may differ in a later pass it also writes on
//! a [tape](crate::tape), with a guard for each value that it based a decision on. Later passes *replay* the
//! tape; only a broken guard, or an error to be reported, makes the source be walked again.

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
mod names;
mod operators;
mod passes;
mod prelude;
mod raw_text;
mod references;
mod rewriting;
mod sections;
mod settings;
mod shapes;
mod state;
mod walk;

use std::path::PathBuf;

use crate::Options;
use crate::diagnostic::Diagnostic;
use crate::image::Assembly;
use crate::source::{Encoding, Files, Inputs, Loader, MemoryFiles};
use includes::Includes;
use state::Engine;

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

/// How deep function calls and macro arguments may nest on the caller's stack.
const SHALLOW: u32 = 32;
/// The limit on that depth, and a stack that holds it in an unoptimised build.
const DEEP: u32 = 5_000;
const DEEP_STACK: usize = 256 << 20;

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

fn assemble_in(
    mode: Mode,
    sources: &[PathBuf],
    options: &Options,
    files: &mut dyn Files,
) -> Outcome {
    #[cfg(feature = "units")]
    if let Some(crate::syntax::Syntax(crate::syntax::Language::Units(toolchain))) = options.syntax {
        let mut loader = loader(files, options);
        let (assembly, diagnostics) =
            crate::link::assemble(toolchain, sources, options, mode == Mode::Quick, &mut loader);
        let product = match assembly {
            Some(assembly) if diagnostics.iter().any(Diagnostic::is_error) => {
                Product::Faulty(assembly)
            }
            Some(assembly) => Product::Complete(assembly),
            None => Product::Nothing,
        };
        return Outcome { product, diagnostics, inputs: loader.into_inputs() };
    }
    // Gives the outcome, and the means for another attempt if these were not enough.
    let mut attempt = |means: Means| {
        let mut loader = loader(files, options);
        let (mut needed, opened) = (means, settings::open(sources, options, &mut loader));
        let (product, diagnostics) = match opened {
            Ok((reader, roots)) => {
                let includes = Includes::new(&mut loader, options, roots);
                let mut engine = Engine::new(options, mode, reader, includes, means);
                passes::settle(&mut engine);
                needed.deepest =
                    if engine.recursion.has_hit_limit() { DEEP } else { means.deepest };
                needed.records_lines |= engine.passes.needs_lines() && engine.messages.is_aborted();
                finish::finish(engine)
            }
            Err(diagnostics) => (Product::Nothing, diagnostics),
        };
        (Outcome { product, diagnostics, inputs: loader.into_inputs() }, needed)
    };
    let mut means = Means { deepest: SHALLOW, records_lines: false };
    loop {
        // Few programs recurse far, so only they pay for a thread with a larger stack.
        let deep = std::thread::scope(|scope| {
            let thread = (means.deepest > SHALLOW)
                .then(|| std::thread::Builder::new().stack_size(DEEP_STACK))?;
            let joined = thread.spawn_scoped(scope, || attempt(means)).ok()?.join();
            Some(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        match deep.unwrap_or_else(|| attempt(Means { deepest: SHALLOW, ..means })) {
            (_, needed)
                if needed.deepest > means.deepest
                    || needed.records_lines != means.records_lines =>
            {
                means = needed
            }
            (outcome, _) => return outcome,
        }
    }
}

fn loader<'a>(files: &'a mut dyn Files, options: &'a Options) -> Loader<'a> {
    let encoding = options.encoding.unwrap_or(Encoding::UTF_8);
    let size_limit = options.limits.size.min(u32::MAX as u64 / 4);
    let mut loader = Loader::new(files, &options.include, encoding, size_limit);
    loader.libraries.clone_from(&options.libraries);
    loader
}

/// What an attempt has at its disposal. Most sources need little, and the others start again.
#[derive(Clone, Copy)]
struct Means {
    /// How deep function calls and macro arguments may nest.
    deepest: u32,
    records_lines: bool,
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
