//! `romsmith init`: starts a project that builds at once.

mod programs;
mod templates;

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use romsmith::Options;
use romsmith::diagnostic::Diagnostic;
use romsmith::syntax::Syntax;

use super::{Subcommand, machines};
use crate::console;
use programs::{Program, SCRIPT, SOURCE};

pub(super) const COMMAND: Subcommand =
    Subcommand { name: "init", about: "Start a project that builds at once", arguments, run };

fn arguments(command: Command) -> Command {
    let folder = Arg::new("folder").value_name("DIR").value_parser(value_parser!(PathBuf));
    let cpu = Arg::new("cpu")
        .long("cpu")
        .value_name("NAME")
        .required_unless_present_any(["library", "machine", "syntax"]);
    let syntax = Arg::new("syntax").long("syntax").value_name("NAME").conflicts_with("library");
    let machine = machines::name_argument().long("machine").conflicts_with_all(["cpu", "library"]);
    let cargo = Arg::new("cargo").long("cargo").action(ArgAction::SetTrue);
    let library = Arg::new("library").long("library").action(ArgAction::SetTrue);
    let library = library.requires("cargo").conflicts_with("cpu");
    command
        .arg(folder.default_value(".").help("The folder of the project; it is made if need be"))
        .arg(machine.help("A built-in machine, for which the program shows a greeting"))
        .arg(cpu.help("A built-in CPU, or the path of a .cpu or .axx file"))
        .arg(syntax.value_parser(value_parser!(Syntax)).help("The syntax of the sources"))
        .arg(cargo.help("Make it a Cargo package, with a build script and an xtask"))
        .arg(library.help("Make it a library instead: a crate whose asm/ folder others include"))
        .after_help("Nothing is overwritten: if any of the files exists, none is written.")
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let folder = arguments.get_one::<PathBuf>("folder").cloned().unwrap_or_default();
    let mut options = Options::default();
    options.cpu = arguments.get_one::<String>("cpu").cloned();
    options.machine = arguments.get_one::<String>("machine").map(|it| it.to_lowercase());
    options.syntax = arguments.get_one("syntax").copied();
    let project = (!arguments.get_flag("library")).then_some(options);
    match init(&folder, project, arguments.get_flag("cargo")) {
        Ok(advice) => {
            _ = writeln!(io::stdout(), "{advice}");
            ExitCode::SUCCESS
        }
        Err(errors) => console::show_for_cpu(&errors, arguments),
    }
}

/// Makes a project or, with no options, a library, and says what to do next.
fn init(
    folder: &Path,
    options: Option<Options>,
    with_cargo: bool,
) -> Result<String, Vec<Diagnostic>> {
    let whole = path::absolute(folder).map_err(|why| failed(folder, why))?;
    let name = templates::package_name(&whole.file_name().unwrap_or_default().to_string_lossy());
    let shown = folder.display();
    let Some(mut options) = options else {
        write(folder, templates::library(&name).into())?;
        return Ok(format!(
            "Made a library in `{shown}`; to use it, `cargo add` it and put \
             `libraries = [\"{name}\"]` in asm.toml."
        ));
    };
    let Program { mut source, script, assembly } = programs::first(&options)?;
    options.cpu = options.cpu.map(|it| cpu_setting(&it, &whole));
    let mut manifest = templates::manifest(&options, script.is_some(), &assembly);
    let mut files = Vec::new();
    if with_cargo {
        let routine = templates::first_routine(&assembly.cpu.name);
        files = templates::cargo_package(&name, options.syntax, routine.is_some());
        if let Some(routine) = routine {
            (manifest, source) = (manifest + templates::FIRST_TEST, source + &routine);
        }
    }
    files.splice(..0, [("asm.toml", manifest), (SOURCE, source)]);
    files.extend(script.map(|it| (SCRIPT, it.into())));
    write(folder, files)?;
    let next = if with_cargo { "`cargo run` or `cargo xtask asm`" } else { "`romsmith build`" };
    Ok(format!("Made a project in `{shown}`; run {next} there."))
}

fn failed(path: &Path, why: io::Error) -> Vec<Diagnostic> {
    vec![Diagnostic::error(format!("cannot write `{}`: {why}", path.display()))]
}

fn write(folder: &Path, mut files: Vec<(&str, String)>) -> Result<(), Vec<Diagnostic>> {
    let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
    let taken = files.iter().filter(|(name, _)| exists(name)).map(|(name, _)| {
        Diagnostic::error(format!(
            "`{}` exists, so nothing was written",
            folder.join(name).display()
        ))
    });
    let taken: Vec<_> = taken.collect();
    if !taken.is_empty() {
        return Err(taken);
    }
    if !exists(".gitignore") {
        files.push((".gitignore", "/target\n".into()));
    }
    for (name, text) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::File::create_new(&path)?.write_all(text.as_bytes()))
            .map_err(|why| failed(&path, why))?;
    }
    Ok(())
}

/// A CPU's file is named from the current folder here, and from the project's in its manifest.
fn cpu_setting(cpu: &str, project: &Path) -> String {
    match path::absolute(cpu) {
        Ok(file) if cpu.contains('.') => {
            file.strip_prefix(project).unwrap_or(&file).display().to_string()
        }
        _ => cpu.to_lowercase(),
    }
}
