//! The `romsmith` command: arguments and presentation.

mod commands;
mod console;
mod heap;
mod input;
mod settings;

use std::process::ExitCode;

fn main() -> ExitCode {
    heap::use_huge_pages();
    // The process is about to end, which frees memory faster than dropping does.
    let mut command = std::mem::ManuallyDrop::new(commands::command());
    let arguments = std::mem::ManuallyDrop::new(command.get_matches_mut());
    commands::run(&arguments)
}
