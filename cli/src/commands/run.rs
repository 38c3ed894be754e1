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
    console::show(&load_and_run(arguments).err().unwrap_or_default(), arguments)
}

fn load_and_run(arguments: &ArgMatches) -> Result<(), Vec<Diagnostic>> {
    let path: &PathBuf = arguments.get_one("file").expect("it is required");
    let name = if input::is_dash(path) { Path::new(input::STDIN) } else { path };
    let error = |message: String| vec![Diagnostic::error(message)];
    // The ELF file of the largest image also holds its constants.
    let bytes = input::bytes(path, Limits::default().size * 4).map_err(|why| vec![why])?;
    // Going by the name too, a file that has lost its first bytes is not taken for a source.
    let is_named_elf = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("elf"));
    let (elf, mut source) = if is_named_elf || bytes.starts_with(b"\x7fELF") {
        (bytes, None)
    } else {
        let mut source = Source::new(name, bytes, arguments.get_one("encoding").copied());
        (source.assemble(Detail::Image)?.executable.unwrap_or_default(), Some(source))
    };
    let name = name.display();
    let program = Program::from_elf(&elf).map_err(|why| error(format!("`{name}` is {why}")))?;
    let options = Options {
        input: arguments.get_one("input").copied().unwrap_or_default(),
        step_limit: arguments.get_one("step-limit").copied(),
        unbuffered: io::stdout().is_terminal(),
    };
    match program.run(options, &mut io::stdout().lock()) {
        Ok(()) => Ok(()),
        Err(RunError::Output(why)) if why.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(why @ RunError::Fault { fault, instruction }) => {
            Err(match source.as_mut().and_then(|source| source.place_of(instruction)) {
                Some(place) => vec![Diagnostic::error(fault.to_string()).at(place)],
                None => error(format!("`{name}`, {why}")),
            })
        }
        Err(why) => Err(error(why.to_string())),
    }
}

/// A source that is kept, so that lines need to be recorded only after a fault.
struct Source {
    name: [PathBuf; 1],
    files: MemoryFiles,
    encoding: Option<Encoding>,
}

impl Source {
    fn new(name: &Path, bytes: Vec<u8>, encoding: Option<Encoding>) -> Self {
        let mut files = MemoryFiles::default();
        files.insert(name, bytes);
        Self { name: [name.into()], files, encoding }
    }

    fn assemble(&mut self, detail: Detail) -> Result<Assembly, romsmith::Error> {
        let mut options = romsmith::Options::for_cpu("fsh").with_detail(detail);
        options.encoding = self.encoding;
        romsmith::assemble(&self.name, &options, &mut self.files).into_result()
    }

    fn place_of(&mut self, instruction: usize) -> Option<Location> {
        let assembly = self.assemble(Detail::Lines).ok()?;
        let mut lines = assembly.lines.iter();
        let line = lines.find(|line| line.run == instruction as u64 && !line.bytes.is_empty())?;
        Some(assembly.sources.locate(line.span))
    }
}
