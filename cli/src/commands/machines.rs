//! `romsmith machines`: lists the machines, or prints the file of one.

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command};
use romsmith::machine;

use super::Subcommand;
use crate::console;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "machines",
    about: "List the machines, or print the file that describes one",
    arguments,
    run,
};

const EXAMPLES: &str = "\
Examples:
  romsmith machines
  romsmith machines nes > board.machine";

/// An argument that takes the name of a built-in machine.
pub(super) fn name_argument() -> Arg {
    let names = PossibleValuesParser::new(machine::built_in().iter().map(|it| it.0));
    Arg::new("machine").value_name("NAME").value_parser(names).ignore_case(true)
}

fn arguments(command: Command) -> Command {
    command.arg(name_argument().help("A built-in machine")).after_help(EXAMPLES)
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let chosen = arguments.get_one::<String>("machine");
    let show = |&(name, file): &(&str, &str)| match chosen {
        Some(chosen) => chosen.eq_ignore_ascii_case(name).then(|| file.into()),
        None => Some(format!("{name:15}{}\n", file.lines().next()?.trim_start_matches("; "))),
    };
    console::print_out(&machine::built_in().iter().filter_map(show).collect::<String>())
}
