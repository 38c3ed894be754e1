//! The `romsmith` command: arguments and presentation.

mod commands;
mod console;
mod input;
mod settings;

use std::process::ExitCode;

fn main() -> ExitCode {
    commands::run(&commands::command().get_matches())
}
