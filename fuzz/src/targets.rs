//! What is done with each input, and what must then hold.

use std::path::PathBuf;
use std::str::FromStr;

use romsmith::cpu::Cpu;
use romsmith::diagnostic::{Diagnostic, MessageFormat, render};
use romsmith::image::Assembly;
use romsmith::output::{Output, OutputOptions};
use romsmith::source::{Files, MemoryFiles};
use romsmith::syntax::Syntax;
use romsmith::{Detail, Options, Outcome, Product, assemble};
use romsmith_tests::{check_modes_agree_on, load_table};
use romsmith_toolbox::{dis, read};
use romsmith_vm::Program;

use crate::bundle::{MACHINE, SCRIPT, SECOND_SOURCE, first_line, unpack};

/// Tape audio takes too long for more.
const LARGEST_RECORDING: usize = 2;

/// A parser to fuzz.
#[derive(Clone, Copy)]
pub enum Target {
    /// Sources in one syntax, with any CPU. For axx, the pattern files too.
    Source(Syntax),
    /// The same, starting only from projects that have a link script.
    Script(Syntax),
    /// `.machine` files, with a source.
    Machine,
    /// `.cpu` tables, used to assemble and to disassemble.
    Table,
    /// The readers of images and the disassembler. The first line is a format and a CPU.
    Image,
    /// The loader and interpreter of the virtual machine.
    Vm,
}

impl FromStr for Target {
    type Err = romsmith::ParseError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "table" => Ok(Self::Table),
            "image" => Ok(Self::Image),
            "vm" => Ok(Self::Vm),
            "machine" => Ok(Self::Machine),
            _ => match name.strip_suffix("-script") {
                Some(syntax) => syntax.parse().map(Self::Script),
                None => name.parse().map(Self::Source),
            },
        }
    }
}

impl Target {
    /// Panics if the product does, or if its results disagree.
    pub fn run(self, input: &[u8]) {
        match self {
            Self::Source(syntax) | Self::Script(syntax) => source(input, syntax),
            Self::Machine => source(input, Syntax::NATIVE),
            Self::Table => table(input),
            Self::Image => image(input),
            Self::Vm => vm(input),
        }
    }
}

/// The sources, the settings and the files of a bundle.
fn project(input: &[u8], syntax: Syntax) -> (Vec<PathBuf>, Options, MemoryFiles) {
    let (cpu, mut files) = unpack(input);
    let mut has = |path: &&str| files.read(path.as_ref(), u64::MAX).is_ok();
    let mut options = Options::default();
    options.linking.script = Some(SCRIPT).filter(&mut has).map(Into::into);
    options.machine = Some(MACHINE).filter(&mut has).map(Into::into);
    let sources = ["main.asm", SECOND_SOURCE].into_iter().filter(has).map(Into::into).collect();
    options.cpu = Some(cpu).filter(|it| !it.is_empty());
    options.auto_proc = syntax == Syntax::NATIVE && input.len().is_multiple_of(4);
    // Small, so that a runaway costs little and uncharged work stands out as a timeout.
    (options.limits.work, options.limits.size) = (100_000, 1 << 17);
    (sources, options.with_syntax(syntax).with_detail(Detail::Lines), files)
}

/// Assembles a bundle.
pub fn outcome(input: &[u8], syntax: Syntax) -> Outcome {
    let (sources, options, mut files) = project(input, syntax);
    assemble(&sources, &options, &mut files)
}

/// One output of an assembly, if the format can hold it.
pub fn written(output: Output, assembly: &Assembly) -> Option<Vec<u8>> {
    let debug = assembly.executable.is_none();
    let mut options = OutputOptions::for_stem("out");
    options.debug = debug;
    romsmith_toolbox::render(output, assembly, &options).ok().map(|it| it.bytes)
}

fn source(input: &[u8], syntax: Syntax) {
    let (sources, options, files) = project(input, syntax);
    check_modes_agree_on(&sources, &options, &files).unwrap();
    let detailed = outcome(input, syntax);
    let said = show(&detailed.diagnostics);
    match detailed.product {
        Product::Complete(assembly) => return write_and_read_back(&assembly, syntax),
        Product::Faulty(assembly) => _ = written(Output::Lst, &assembly),
        _ => {}
    }
    assert!(said.contains("error"), "it failed without an error");
}

fn write_and_read_back(assembly: &Assembly, syntax: Syntax) {
    let raw = assembly.raw();
    // There the link script lays out the whole file, which need not be a good one.
    let is_users = |output| {
        matches!(syntax.name(), "rgbds" | "ca65")
            && matches!(output, Output::Prg | Output::Nes | Output::Crt)
    };
    let wanted = |it: &Output| *it != Output::Wav || raw.len() == LARGEST_RECORDING;
    for output in Output::ALL.into_iter().filter(wanted) {
        let Some(bytes) = written(output, assembly) else { continue };
        if assembly.executable.is_some() {
            vm(&bytes);
        } else if output.is_image() && !raw.is_empty() && !is_users(output) {
            read::read(&bytes, output).unwrap_or_else(|why| panic!("{output}: {why:?}"));
        }
    }
}

fn show(diagnostics: &[Diagnostic]) -> String {
    render(diagnostics, MessageFormat::Json, false);
    render(diagnostics, MessageFormat::Human, false)
}

fn table(input: &[u8]) {
    source(input, Syntax::NATIVE);
    let (cpu, mut files) = unpack(input);
    if let Ok(mut table) = load_table(&cpu, &mut files) {
        let noise: Vec<u8> = input.iter().take(32).map(|it| it.wrapping_mul(167)).collect();
        let units = &noise[..noise.len() - noise.len() % table.description().unit_bytes()];
        _ = dis::disassemble(&read::read(units, Output::Bin).unwrap(), &mut table, None);
    }
}

fn image(input: &[u8]) {
    let (line, bytes) = first_line(input);
    let Some((format, cpu)) = line.split_once(' ') else { return };
    let Ok(format) = format.parse() else { return };
    let Ok(contents) = read::read(bytes, format) else { return };
    _ = contents.to_string();
    let Ok(mut table) = load_table(cpu, &mut Default::default()) else { return };
    let Ok(source) = dis::disassemble(&contents, &mut table, None) else { return };
    let again = romsmith::assemble_text(&source, &Options::for_cpu(cpu)).into_result();
    if format == Output::Bin {
        assert!(again.is_ok_and(|it| it.raw() == bytes), "other bytes come of:\n{source}");
    }
}

fn vm(input: &[u8]) {
    if let Ok(program) = Program::from_elf(input) {
        let options = romsmith_vm::Options { step_limit: Some(2_000), ..Default::default() };
        _ = program.run(options, &mut std::io::sink());
    }
}
