//! Runs the `romsmith` command as users do.

mod asm;
mod bad_inputs;
mod ca65;
mod cpus;
mod depfile;
mod folder;
mod init;
mod inspect;
mod libraries;
mod lsp;
mod manifest;
mod manual;
mod preprocess;
mod stale;
mod test;
mod watch;
mod writing;
