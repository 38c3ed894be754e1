//! `romsmith asm`: assembles files without a manifest.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use romsmith::Limits;
use romsmith::output::Output;
use romsmith_build::Build;

use super::Subcommand;
use crate::input::{self, is_dash};
use crate::{console, settings};

pub(super) const COMMAND: Subcommand =
    Subcommand { name: "asm", about: "Assemble source files into one image", arguments, run };

const EXAMPLES: &str = "\
Examples:
  romsmith asm main.asm --cpu z80 -o rom.bin -o rom.lst
  romsmith asm main.asm --cpu 6502 -I lib -D PAL --size 8K --pad -o rom.hex
  romsmith asm demos --cpu z80 --each --out-dir out --outputs mzt,t88";

fn arguments(command: Command) -> Command {
    let path = |name| Arg::new(name).value_parser(value_parser!(PathBuf));
    let files = path("files").value_name("FILE").required(true).num_args(1..);
    let output = path("output").short('o').long("output").value_name("OUT");
    let format = Arg::new("format").long("format").value_name("FORMAT");
    let out_dir = path("out-dir").long("out-dir").value_name("DIR");
    command
        .arg(files.action(ArgAction::Append).help("Sources, folders or globs; - is standard input"))
        .arg(
            output
                .action(ArgAction::Append)
                .required_unless_present("out-dir")
                .help("A file to write, in the format of its extension; - is standard output"),
        )
        .arg(format.value_parser(str::parse::<Output>).help("The format of OUT, whatever its name"))
        .arg(out_dir.help("The folder for --outputs and for files that the source saves"))
        .args([console::message_format(), console::quiet()])
        .args(settings::options())
        .after_help(EXAMPLES)
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let paths = |name| arguments.get_many::<PathBuf>(name).into_iter().flatten();
    let outputs: Vec<&PathBuf> = paths("output").collect();
    let mut build = Build::new();
    for &path in &outputs {
        match format(path, arguments.get_one("format").copied(), outputs.len()) {
            Ok(format) => build.output_file(path, format),
            Err(message) => return console::wrong_call(message),
        };
    }
    if let Some(folder) = arguments.get_one::<PathBuf>("out-dir") {
        build.out_dir(folder);
    }
    let named_by = paths("output").chain(paths("files")).find(|path| !is_dash(path));
    let name = named_by.and_then(|path| path.file_stem()).unwrap_or("main".as_ref());
    build.image(
        name.to_string_lossy().replace(|it: char| it.is_control() || "\\:".contains(it), "_"),
    );
    for path in paths("files") {
        if !is_dash(path) {
            build.source(path);
            continue;
        }
        match input::bytes(path, Limits::default().size) {
            // The current folder stands for the one that a file would be in.
            Ok(bytes) => build.file(input::STDIN, bytes).source(input::STDIN).include(""),
            Err(error) => return console::show(&[error], arguments),
        };
    }
    settings::apply(arguments, &mut build, Clone::clone);
    let report = std::mem::ManuallyDrop::new(build.run());
    let uses_stdout = |path: &&PathBuf| is_dash(path) || path.starts_with("/dev");
    console::report(&report, arguments, !outputs.iter().any(uses_stdout))
}

/// Beside other outputs, `--format` is for those whose name does not tell.
fn format(path: &Path, chosen: Option<Output>, outputs: usize) -> Result<Output, String> {
    let by_name = path.extension().map(|extension| extension.to_string_lossy().parse::<Output>());
    match (by_name, chosen) {
        (Some(Ok(format)), _) if outputs > 1 => Ok(format),
        (_, Some(format)) | (Some(Ok(format)), None) => Ok(format),
        (None, None) => Ok(Output::Bin),
        (Some(Err(why)), None) => {
            Err(format!("the name `{}` needs a `--format`: {why}", path.display()))
        }
    }
}
