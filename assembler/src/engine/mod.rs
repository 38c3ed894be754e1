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
use crate::source::{Encoding, Files, Inputs, Loader, MemoryFiles};
use includes::Includes;
use machine::Machine;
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
    // Gives the outcome, and the means for another attempt if these were not enough.
    let mut attempt = |means: Means| {
        let mut loader = loader(files, options);
        let open = |name: &String| Machine::open(name, options, means.has_long_line, &mut loader);
        let mut machine = match options.machine.as_ref().map(open).transpose() {
            Ok(machine) => machine,
            Err(diagnostics) => {
                let (product, inputs) = (Product::Nothing, loader.into_inputs());
                return (Outcome { product, diagnostics, inputs }, means);
            }
        };
        machine.iter_mut().filter(|_| means.has_own_regions).for_each(|it| it.regions.clear());
        let with_defaults = machine.as_ref().map(|it| it.defaults(options));
        let options = with_defaults.as_ref().unwrap_or(options);
        #[cfg(feature = "units")]
        if let Some(crate::syntax::Syntax(crate::syntax::Language::Units(toolchain))) =
            options.syntax
        {
            let (assembly, mut diagnostics) = crate::link::assemble(
                toolchain,
                sources,
                options,
                mode == Mode::Quick,
                &mut loader,
            );
            let product = assembly.map_or(Product::Nothing, |mut assembly| {
                let is_good = |all: &[Diagnostic]| !all.iter().any(Diagnostic::is_error);
                let was_good = is_good(&diagnostics);
                diagnostics.extend(
                    machine
                        .and_then(|it| it.complete(&mut assembly, was_good, &Default::default())),
                );
                if is_good(&diagnostics) {
                    Product::Complete(assembly)
                } else {
                    Product::Faulty(assembly)
                }
            });
            return (Outcome { product, diagnostics, inputs: loader.into_inputs() }, means);
        }
        let (mut needed, opened) = (means, settings::open(sources, options, &mut loader));
        let (product, diagnostics) = match opened {
            Ok((reader, roots)) => {
                let includes = Includes::new(&mut loader, options, roots);
                let mut engine = Engine::new(options, mode, reader, includes, means);
                engine.machine =
                    machine.as_ref().map(|it| (it, engine.reader.sources.add(it.source.clone())));
                passes::settle(&mut engine);
                let regions = engine.walk.tape.plan().regions.len();
                needed.has_own_regions |=
                    machine.as_ref().is_some_and(|it| (1..regions).contains(&it.regions.len()));
                needed.deepest =
                    if engine.recursion.has_hit_limit() { DEEP } else { means.deepest };
                needed.records_lines |= engine.passes.needs_lines() && engine.messages.is_aborted();
                finish::finish(engine)
            }
            Err(diagnostics) => (Product::Nothing, diagnostics),
        };
        needed.has_long_line |= machine.is_some_and(|it| it.needs_long_line.get())
            && needed.has_own_regions == means.has_own_regions;
        (Outcome { product, diagnostics, inputs: loader.into_inputs() }, needed)
    };
    let mut means = Means {
        deepest: SHALLOW,
        records_lines: false,
        has_own_regions: false,
        has_long_line: false,
    };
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
                    || (Means { deepest: means.deepest, ..needed }) != means =>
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
#[derive(Clone, Copy, PartialEq)]
struct Means {
    /// How deep function calls and macro arguments may nest.
    deepest: u32,
    records_lines: bool,
    /// Whether the source declares regions, which replace the machine's.
    has_own_regions: bool,
    /// Whether the machine's `SYS` line has room for a fifth digit.
    has_long_line: bool,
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
