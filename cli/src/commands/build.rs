//! `romsmith build`: builds a manifest, once or whenever an input changes.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use romsmith_build::Build;

use super::Subcommand;
use crate::{console, settings};

pub(super) const COMMAND: Subcommand =
    Subcommand { name: "build", about: "Build every image of a manifest", arguments, run };

/// Asking after a few files is cheap, and works on shared folders that send no events.
const POLL: Duration = Duration::from_millis(100);

fn arguments(command: Command) -> Command {
    let out_dir =
        Arg::new("out-dir").long("out-dir").value_name("DIR").value_parser(value_parser!(PathBuf));
    let watch = Arg::new("watch").short('w').long("watch").action(ArgAction::SetTrue);
    command
        .arg(manifest())
        .arg(out_dir.help("The folder for outputs [default: target/asm beside the manifest]"))
        .arg(watch.help("Build again whenever an input changes"))
        .args([console::message_format(), console::quiet()])
        .args(settings::options())
        .after_help("A setting given here beats the manifest's, for every image.")
}

/// The argument that [`manifest_build`] reads.
pub(super) fn manifest() -> Arg {
    let manifest = Arg::new("manifest").value_name("MANIFEST").default_value("asm.toml");
    manifest
        .value_parser(value_parser!(PathBuf))
        .help("The manifest, or the folder that holds asm.toml")
}

/// The build of the manifest, with the settings among the arguments.
pub(super) fn manifest_build(arguments: &ArgMatches) -> Build {
    let mut manifest = arguments.get_one::<PathBuf>("manifest").cloned().unwrap_or_default();
    if manifest.is_dir() {
        manifest.push("asm.toml");
    }
    let mut build = Build::new();
    build.manifest(&manifest);
    // Paths on a command line start at the current folder, and those in settings at the manifest's.
    let is_here = manifest.parent().is_none_or(|it| it == Path::new("") || it == Path::new("."));
    settings::apply(arguments, &mut build, |given| match path::absolute(given) {
        Ok(absolute) if !is_here => OsString::from(absolute),
        _ => given.clone(),
    });
    build
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let mut build = manifest_build(arguments);
    if let Some(folder) = arguments.get_one::<PathBuf>("out-dir") {
        build.out_dir(folder);
    }
    loop {
        let report = build.run();
        let status = console::report(&report, arguments, true);
        if !arguments.get_flag("watch") {
            std::mem::forget(report);
            return status;
        }
        while !report.inputs.changed() {
            thread::sleep(POLL);
        }
        // An editor that saves in several steps gets time to finish.
        thread::sleep(POLL / 2);
    }
}
