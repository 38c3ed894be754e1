//! Runs the `romsmith` command as users do.

mod asm;
mod bad_inputs;
mod cpus;
mod folder;
mod init;
mod inspect;
mod manifest;
mod manual;
mod preprocess;
mod watch;
mod writing;
