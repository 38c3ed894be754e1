//! What the user sees. A closed pipe is never a reason to panic.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::{Arg, ArgAction, ArgMatches};
use romsmith::diagnostic::{self, Diagnostic, MessageFormat};
use romsmith_build::Report;

use crate::settings::cpu_is_unknown;

const WRONG_CALL: u8 = 2;

/// The `--message-format` option, which [`show`] reads.
pub fn message_format() -> Arg {
    Arg::new("message-format")
        .long("message-format")
        .value_name("human|short|json")
        .value_parser(str::parse::<MessageFormat>)
        .help("How to show errors and warnings")
}

/// The `--quiet` option, which [`report`] reads.
pub fn quiet() -> Arg {
    let help = "Do not print a line for each image";
    Arg::new("quiet").short('q').long("quiet").action(ArgAction::SetTrue).help(help)
}

/// Prints diagnostics to standard error, and gives the exit status that they call for.
pub fn show(diagnostics: &[Diagnostic], arguments: &ArgMatches) -> ExitCode {
    let format = arguments.try_get_one("message-format").ok().flatten();
    print(diagnostics, format.copied().unwrap_or_default());
    ExitCode::from(u8::from(diagnostics.iter().any(Diagnostic::is_error)))
}

/// As [`show`], for a subcommand that has `--cpu`.
pub fn show_for_cpu(diagnostics: &[Diagnostic], arguments: &ArgMatches) -> ExitCode {
    match show(diagnostics, arguments) {
        status if status != ExitCode::SUCCESS && cpu_is_unknown(arguments) => {
            ExitCode::from(WRONG_CALL)
        }
        status => status,
    }
}

fn print(diagnostics: &[Diagnostic], format: MessageFormat) {
    if !diagnostics.is_empty() {
        let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        let text = diagnostic::render(diagnostics, format, colour);
        _ = AutoStream::always(io::stderr()).write_all(text.as_bytes());
    }
}

/// Shows a build's messages and, if standard output is free for it, a line for each image.
pub fn report(report: &Report, arguments: &ArgMatches, stdout_is_free: bool) -> ExitCode {
    let status = show_for_cpu(&report.diagnostics, arguments);
    if stdout_is_free && !arguments.get_flag("quiet") {
        let lines: String = report.images.iter().map(|image| format!("{image}\n")).collect();
        _ = io::stdout().write_all(lines.as_bytes());
    }
    status
}

/// Reports a mistake in the arguments that their parser cannot see.
pub fn wrong_call(message: impl Display) -> ExitCode {
    print(&[Diagnostic::error(message.to_string())], MessageFormat::Human);
    ExitCode::from(WRONG_CALL)
}

/// Prints a command's result. A reader that has seen enough is no failure, but a full disk is.
pub fn print_out(text: &str) -> ExitCode {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => {
            let error = Diagnostic::error(format!("cannot write to standard output: {why}"));
            print(&[error], MessageFormat::Human);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
