//! `romsmith inspect`: describes an image or a tape, and verifies it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use romsmith::diagnostic::{Diagnostic, Severity};
use romsmith::output::Output;

use super::Subcommand;
use crate::{console, input};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "inspect",
    about: "Describe an image or a tape, and verify its checksums and sizes",
    arguments,
    run,
};

fn arguments(command: Command) -> Command {
    let files = Arg::new("files").value_name("FILE").value_parser(value_parser!(PathBuf));
    let files = files.required(true).num_args(1..).action(ArgAction::Append);
    let format = Arg::new("format").long("format").value_name("FORMAT");
    command
        .arg(files.help("A file in any format that holds an image; - is standard input"))
        .arg(
            format.value_parser(str::parse::<Output>).help("The format of FILE, whatever its name"),
        )
        .arg(console::message_format())
        .after_help("Example:\n  romsmith inspect game.mzt game.t88")
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let mut diagnostics = Vec::new();
    for path in arguments.get_many::<PathBuf>("files").into_iter().flatten() {
        match input::image(path, arguments.get_one("format").copied()) {
            Ok(contents) => {
                let name = path.display();
                _ = write!(io::stdout(), "file     {name}\n{contents}");
                let warning = |it| Diagnostic::new(Severity::Warning, format!("`{name}`: {it}"));
                diagnostics.extend(contents.warnings.iter().map(warning));
            }
            Err(error) => diagnostics.push(error),
        }
    }
    console::show(&diagnostics, arguments)
}
