//! One file for each subcommand.

mod asm;
mod build;
mod completions;
mod cpus;
mod dis;
mod init;
mod inspect;
mod lsp;
mod machines;
mod run;
mod test;

use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::console;

/// A subcommand. Its arguments are declared only when it is chosen, which keeps start-up short.
struct Subcommand {
    name: &'static str,
    about: &'static str,
    arguments: fn(Command) -> Command,
    run: fn(&ArgMatches) -> ExitCode,
}

const ALL: &[Subcommand] = &[
    asm::COMMAND,
    build::COMMAND,
    test::COMMAND,
    run::COMMAND,
    init::COMMAND,
    inspect::COMMAND,
    cpus::COMMAND,
    machines::COMMAND,
    dis::COMMAND,
    lsp::COMMAND,
    completions::COMMAND,
];

/// The whole command line.
pub fn command() -> Command {
    let subcommands =
        ALL.iter().map(|it| Command::new(it.name).about(it.about).defer(it.arguments));
    Command::new("romsmith")
        .version(env!("CARGO_PKG_VERSION"))
        .about("A multipass assembler for retro CPUs")
        .after_help("Exit status: 0 on success, 1 for an error in the input, 2 for a wrong call.")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(subcommands)
}

/// Runs the subcommand that was chosen.
pub fn run(arguments: &ArgMatches) -> ExitCode {
    let chosen = ALL.iter().find_map(|it| Some((it, arguments.subcommand_matches(it.name)?)));
    chosen.map_or_else(|| console::wrong_call("name a subcommand"), |(it, own)| (it.run)(own))
}
