//! The `romsmith` command: arguments and presentation.

mod commands;
mod console;
mod input;
mod settings;

use std::process::ExitCode;

/// It takes memory in huge pages where the system has them. A fault for each small page costs a
/// fifth of the time of a large assembly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // The process is about to end, which frees memory faster than dropping does.
    let mut command = std::mem::ManuallyDrop::new(commands::command());
    let arguments = std::mem::ManuallyDrop::new(command.get_matches_mut());
    commands::run(&arguments)
}
