//! `romsmith completions`: prints a script that completes the command in a shell.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::Subcommand;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "completions",
    about: "Print a completion script for a shell",
    arguments,
    run,
};

fn arguments(command: Command) -> Command {
    let shell = Arg::new("shell").value_name("SHELL").value_parser(value_parser!(Shell));
    command
        .arg(shell.required(true).help("The shell"))
        .after_help("Example:\n  source <(romsmith completions bash)")
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let mut script = Vec::new();
    if let Some(&shell) = arguments.get_one::<Shell>("shell") {
        clap_complete::generate(shell, &mut super::command(), "romsmith", &mut script);
    }
    ExitCode::from(u8::from(io::stdout().write_all(&script).is_err()))
}
