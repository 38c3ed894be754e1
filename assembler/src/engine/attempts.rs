//! An assembly starts with little at its disposal, and starts again if that was not enough.

use std::path::PathBuf;
use std::thread;

use super::includes::Includes;
use super::machine::Machine;
use super::state::Engine;
use super::{Mode, Outcome, Product, finish, passes, settings};
use crate::Options;
use crate::diagnostic::Diagnostic;
use crate::source::{Encoding, Files, Loader};

/// How deep function calls and macro arguments may nest on the caller's stack.
const SHALLOW: u32 = 32;
/// The limit on that depth, and a stack that holds it in an unoptimised build.
const DEEP: u32 = 5_000;
const DEEP_STACK: usize = 256 << 20;

/// What an attempt has at its disposal.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Means {
    /// How deep function calls and macro arguments may nest.
    pub deepest: u32,
    pub records_lines: bool,
    /// Whether the source declares regions, which replace the machine's.
    has_own_regions: bool,
    /// Whether the machine's `SYS` line has room for a fifth digit.
    has_long_line: bool,
}

impl Means {
    const LEAST: Self = Self {
        deepest: SHALLOW,
        records_lines: false,
        has_own_regions: false,
        has_long_line: false,
    };
}

pub(super) fn assemble_in(
    mode: Mode,
    sources: &[PathBuf],
    options: &Options,
    files: &mut dyn Files,
) -> Outcome {
    let mut attempt = |mut means: Means| {
        let mut loader = loader(files, options);
        let (product, diagnostics) = attempt(mode, sources, options, &mut loader, &mut means);
        (Outcome { product, diagnostics, inputs: loader.into_inputs() }, means)
    };
    let mut means = Means::LEAST;
    loop {
        // Few programs recurse far, so only they pay for a thread with a larger stack.
        let deep = thread::scope(|scope| {
            let thread =
                (means.deepest > SHALLOW).then(|| thread::Builder::new().stack_size(DEEP_STACK))?;
            let joined = thread.spawn_scoped(scope, || attempt(means)).ok()?.join();
            Some(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (outcome, needed) =
            deep.unwrap_or_else(|| attempt(Means { deepest: SHALLOW, ..means }));
        if needed.deepest <= means.deepest && (Means { deepest: means.deepest, ..needed }) == means
        {
            return outcome;
        }
        means = needed;
    }
}

fn loader<'a>(files: &'a mut dyn Files, options: &'a Options) -> Loader<'a> {
    let encoding = options.encoding.unwrap_or(Encoding::UTF_8);
    let size_limit = options.limits.size.min(u32::MAX as u64 / 4);
    let mut loader = Loader::new(files, &options.include, encoding, size_limit);
    loader.libraries.clone_from(&options.libraries);
    loader
}

/// Assembles once, and raises the means if they were not enough.
fn attempt(
    mode: Mode,
    sources: &[PathBuf],
    options: &Options,
    loader: &mut Loader,
    means: &mut Means,
) -> (Product, Vec<Diagnostic>) {
    let given = *means;
    let open = |name: &String| Machine::open(name, options, given.has_long_line, loader);
    let mut machine = match options.machine.as_ref().map(open).transpose() {
        Ok(machine) => machine,
        Err(diagnostics) => return (Product::Nothing, diagnostics),
    };
    machine.iter_mut().filter(|_| given.has_own_regions).for_each(|it| it.regions.clear());
    let with_defaults = machine.as_ref().map(|it| it.defaults(options));
    let options = with_defaults.as_ref().unwrap_or(options);
    #[cfg(feature = "units")]
    if let Some(crate::syntax::Syntax(crate::syntax::Language::Units(toolchain))) = options.syntax {
        let linked =
            crate::link::assemble(toolchain, sources, options, mode == Mode::Quick, loader);
        return complete_linked(linked, machine);
    }
    let (reader, roots) = match settings::open(sources, options, loader) {
        Ok(opened) => opened,
        Err(diagnostics) => return (Product::Nothing, diagnostics),
    };
    let includes = Includes::new(loader, options, roots);
    let mut engine = Engine::new(options, mode, reader, includes, given);
    engine.machine = machine.as_ref().map(|it| (it, engine.reader.sources.add(it.source.clone())));
    passes::settle(&mut engine);

    let regions = engine.walk.tape.plan().regions.len();
    means.has_own_regions |=
        machine.as_ref().is_some_and(|it| (1..regions).contains(&it.regions.len()));
    if engine.recursion.has_hit_limit() {
        means.deepest = DEEP;
    }
    means.records_lines |= engine.passes.needs_lines() && engine.messages.is_aborted();
    let finished = finish::finish(engine);
    means.has_long_line |= machine.is_some_and(|it| it.needs_long_line.get())
        && means.has_own_regions == given.has_own_regions;
    finished
}

/// Adds the machine's bytes to what a linker has made.
#[cfg(feature = "units")]
fn complete_linked(
    (assembly, mut diagnostics): (Option<crate::image::Assembly>, Vec<Diagnostic>),
    machine: Option<Machine>,
) -> (Product, Vec<Diagnostic>) {
    let Some(mut assembly) = assembly else { return (Product::Nothing, diagnostics) };
    let is_good = |all: &[Diagnostic]| !all.iter().any(Diagnostic::is_error);
    let was_good = is_good(&diagnostics);
    diagnostics
        .extend(machine.and_then(|it| it.complete(&mut assembly, was_good, &Default::default())));
    let product = if is_good(&diagnostics) { Product::Complete } else { Product::Faulty };
    (product(assembly), diagnostics)
}
