//! `romsmith lsp`: serves an editor.

use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::Subcommand;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "lsp",
    about: "Serve an editor over the Language Server Protocol",
    arguments,
    run,
};

fn arguments(command: Command) -> Command {
    // The client library of VS Code adds it.
    let stdio = Arg::new("stdio").long("stdio").action(ArgAction::SetTrue).hide(true);
    command.arg(stdio).after_help("An editor starts this, and talks on standard input and output.")
}

fn run(_: &ArgMatches) -> ExitCode {
    romsmith_lsp::serve_stdio().map_or_else(
        |why| {
            eprintln!("error: {why}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
