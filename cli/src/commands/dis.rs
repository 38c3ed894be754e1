//! `romsmith dis`: prints the source of an image.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use romsmith::cpu::table::Table;
use romsmith::diagnostic::Diagnostic;
use romsmith::output::Output;
use romsmith::syntax::parse_number;
use romsmith_toolbox::dis::disassemble;

use super::{Subcommand, cpus};
use crate::{console, input};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "dis",
    about: "Disassemble an image into source that assembles to the same bytes",
    arguments,
    run,
};

fn arguments(command: Command) -> Command {
    let file = Arg::new("file").value_name("FILE").value_parser(value_parser!(PathBuf));
    let option = |name, value| Arg::new(name).long(name).value_name(value);
    let format = option("format", "FORMAT").value_parser(str::parse::<Output>);
    let org = option("org", "ADDRESS").value_parser(address);
    command
        .arg(
            file.required(true)
                .help("A file in any format that holds an image; - is standard input"),
        )
        .arg(option("cpu", "NAME").required(true).help("A built-in CPU, or a .cpu file"))
        .arg(org.help("The address of the first byte [default: the file's, or 0]"))
        .arg(format.help("The format of FILE, whatever its name"))
        .arg(console::message_format())
        .after_help("Example:\n  romsmith dis rom.bin --cpu z80 --org 1200h > rom.asm")
}

fn address(text: &str) -> Result<u64, &'static str> {
    let number = parse_number(text.trim()).and_then(|it| it.try_into().ok());
    number.ok_or("expected an address, such as 4608, 0x1200 or 1200h")
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let (Some(path), Some(cpu)) =
        (arguments.get_one::<PathBuf>("file"), arguments.get_one::<String>("cpu"))
    else {
        return console::wrong_call("name a file and a CPU");
    };
    match source(path, cpu, arguments) {
        Ok(source) => console::print_out(&source),
        Err(errors) => console::show(&errors, arguments),
    }
}

fn source(path: &Path, cpu: &str, arguments: &ArgMatches) -> Result<String, Vec<Diagnostic>> {
    let mut table = cpus::request(cpu, Table::load)?;
    let contents =
        input::image(path, arguments.get_one("format").copied()).map_err(|it| vec![it])?;
    disassemble(&contents, &mut table, arguments.get_one("org").copied()).map_err(|it| vec![it])
}
