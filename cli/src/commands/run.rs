//! `romsmith run`: runs a source or an ELF file on the fsh virtual machine.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use romsmith::diagnostic::Diagnostic;
use romsmith::image::Assembly;
use romsmith::source::{Encoding, Location, MemoryFiles};
use romsmith::{Detail, Limits};
use romsmith_vm::{Options, Program, RunError};

use super::Subcommand;
use crate::{console, input};

pub(super) const COMMAND: Subcommand =
    Subcommand { name: "run", about: "Run an fsh source or ELF file", arguments, run };

fn arguments(command: Command) -> Command {
    let file = Arg::new("file").value_name("FILE").required(true);
    let number = |name| Arg::new(name).long(name).value_name("N");
    let input = number("input").short('i').allow_negative_numbers(true);
    let step_limit = number("step-limit").value_parser(value_parser!(u64));
    let encoding = Arg::new("encoding").long("encoding").value_name("NAME");
    command
        .arg(file.value_parser(value_parser!(PathBuf)).help("The program; - is standard input"))
        .arg(input.value_parser(value_parser!(i32)).help("The first value of register #0"))
        .arg(step_limit.help("Fail if the program has not halted after N instructions"))
        .arg(encoding.value_parser(str::parse::<Encoding>).help("The encoding of the source"))
        .arg(console::message_format())
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let path: &PathBuf = arguments.get_one("file").expect("it is required");
    let errors = load(path, arguments).and_then(|(program, assembly)| {
        let options = Options {
            input: arguments.get_one("input").copied().unwrap_or_default(),
            step_limit: arguments.get_one("step-limit").copied(),
            unbuffered: io::stdout().is_terminal(),
        };
        match program.run(options, &mut io::stdout().lock()) {
            Err(RunError::Output(why)) if why.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            ended => ended.map_err(|error| vec![explain(&error, path, assembly.as_ref())]),
        }
    });
    console::show(&errors.err().unwrap_or_default(), arguments)
}

/// The program, and its assembly if the file is a source.
fn load(
    path: &Path,
    arguments: &ArgMatches,
) -> Result<(Program, Option<Assembly>), Vec<Diagnostic>> {
    // The constants of the largest image take more room than its instructions.
    let bytes = input::bytes(path, Limits::default().size * 4).map_err(|error| vec![error])?;
    let from_elf = |file: &[u8]| {
        Program::from_elf(file)
            .map_err(|why| vec![Diagnostic::error(format!("`{}` is {why}", name(path).display()))])
    };
    // Going by the name too, a file that has lost its first bytes is not taken for a source.
    let is_named_elf = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("elf"));
    if is_named_elf || bytes.starts_with(b"\x7fELF") {
        return Ok((from_elf(&bytes)?, None));
    }
    let options = romsmith::Options {
        detail: Detail::Lines,
        encoding: arguments.get_one("encoding").copied(),
        ..romsmith::Options::for_cpu("fsh")
    };
    let mut files = MemoryFiles::default();
    files.insert(name(path), bytes);
    let assembly = romsmith::assemble(&[name(path).into()], &options, &mut files).into_result()?;
    Ok((from_elf(&assembly.raw())?, Some(assembly)))
}

fn name(path: &Path) -> &Path {
    if input::is_dash(path) { Path::new(input::STDIN) } else { path }
}

fn explain(error: &RunError, path: &Path, assembly: Option<&Assembly>) -> Diagnostic {
    let RunError::Fault { fault, instruction } = *error else {
        return Diagnostic::error(error.to_string());
    };
    match assembly.and_then(|assembly| place_of(instruction, assembly)) {
        Some(place) => Diagnostic::error(fault.to_string()).at(place),
        None => Diagnostic::error(format!("`{}`, {error}", name(path).display())),
    }
}

fn place_of(instruction: usize, assembly: &Assembly) -> Option<Location> {
    let mut lines = assembly.lines.iter();
    let line = lines.find(|line| line.run == instruction as u64 && !line.bytes.is_empty())?;
    Some(assembly.sources.locate(line.span))
}
