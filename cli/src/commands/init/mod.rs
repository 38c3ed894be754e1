//! `romsmith init`: starts a project that builds at once.

mod templates;

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use romsmith::cpu::{self, Request};
use romsmith::diagnostic::Diagnostic;
use romsmith::source::{DiskFiles, Encoding, Loader};
use romsmith::{Limits, Options};

use super::{Subcommand, machines};
use crate::console;

pub(super) const COMMAND: Subcommand =
    Subcommand { name: "init", about: "Start a project that builds at once", arguments, run };

fn arguments(command: Command) -> Command {
    let folder = Arg::new("folder").value_name("DIR").value_parser(value_parser!(PathBuf));
    let cpu = Arg::new("cpu")
        .long("cpu")
        .value_name("NAME")
        .required_unless_present_any(["library", "machine"]);
    let machine = machines::name_argument().long("machine").conflicts_with_all(["cpu", "library"]);
    let cargo = Arg::new("cargo").long("cargo").action(ArgAction::SetTrue);
    let library = Arg::new("library").long("library").action(ArgAction::SetTrue);
    let library = library.requires("cargo").conflicts_with("cpu");
    command
        .arg(folder.default_value(".").help("The folder of the project; it is made if need be"))
        .arg(machine.help("A built-in machine, for which the program shows a greeting"))
        .arg(cpu.help("A built-in CPU, or the path of a .cpu or .axx file"))
        .arg(cargo.help("Make it a Cargo package, with a build script and an xtask"))
        .arg(library.help("Make it a library instead: a crate whose asm/ folder others include"))
        .after_help("Nothing is overwritten: if any of the files exists, none is written.")
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let folder = arguments.get_one::<PathBuf>("folder").cloned().unwrap_or_default();
    let [cpu, machine] = ["cpu", "machine"].map(|it| arguments.get_one::<String>(it));
    let machine = machine.map(|it| it.to_lowercase());
    match init(&folder, cpu, machine.as_deref(), arguments.get_flag("cargo")) {
        Ok(advice) => {
            _ = writeln!(io::stdout(), "{advice}");
            ExitCode::SUCCESS
        }
        Err(errors) => console::show_for_cpu(&errors, arguments),
    }
}

/// Makes a project or, with no CPU or machine, a library, and says what to do next.
fn init(
    folder: &Path,
    cpu: Option<&String>,
    machine: Option<&str>,
    with_cargo: bool,
) -> Result<String, Vec<Diagnostic>> {
    let whole = path::absolute(folder).map_err(|why| failed(folder, why))?;
    let name = templates::package_name(&whole.file_name().unwrap_or_default().to_string_lossy());
    let shown = folder.display();
    let (mut manifest, mut program) = match (cpu, machine) {
        (_, Some(machine)) => templates::for_machine(machine),
        (Some(cpu), _) => {
            (templates::manifest("cpu", &cpu_setting(cpu, &whole), "bin"), first_program(cpu)?)
        }
        (None, None) => {
            write(folder, templates::library(&name).into())?;
            return Ok(format!(
                "Made a library in `{shown}`; to use it, `cargo add` it and put \
                 `libraries = [\"{name}\"]` in asm.toml."
            ));
        }
    };
    let mut files = Vec::new();
    if with_cargo {
        let routine = cpu_of(&program, cpu, machine).and_then(|it| templates::first_routine(&it));
        files = templates::cargo_package(&name, routine.is_some());
        if let Some(routine) = routine {
            (manifest, program) = (manifest + templates::FIRST_TEST, program + &routine);
        }
    }
    files.splice(..0, [("asm.toml", manifest), ("asm/main.asm", program)]);
    write(folder, files)?;
    let next = if with_cargo { "`cargo run` or `cargo xtask asm`" } else { "`romsmith build`" };
    Ok(format!("Made a project in `{shown}`; run {next} there."))
}

/// The own name of the CPU that a machine has, or that has another name.
fn cpu_of(program: &str, cpu: Option<&String>, machine: Option<&str>) -> Option<String> {
    let mut build = romsmith_build::Build::new();
    let (key, value) = machine.map(|it| ("machine", it)).or(cpu.map(|it| ("cpu", it.as_str())))?;
    let mut report = build.set(key, value).source_text("main.asm", program).run_for_tests(None);
    Some(report.images.pop()?.assembly.cpu.name)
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

/// The first of the sample programs that assembles, which suits a user's own CPU too.
fn first_program(cpu: &str) -> Result<String, Vec<Diagnostic>> {
    let mut disk = DiskFiles::default();
    let mut loader = Loader::new(&mut disk, &[], Encoding::UTF_8, Limits::default().size);
    let request = Request { name: cpu, named_in: None, habits: &[], plugins: &[] };
    cpu::load(request, &mut loader)?;
    let assembles = |text: &String| {
        let mut files = WithSample(text, DiskFiles::default());
        let outcome = romsmith::assemble(&[SAMPLE.into()], &Options::for_cpu(cpu), &mut files);
        outcome.diagnostics.is_empty()
    };
    Ok(templates::programs().find(assembles).unwrap_or_default())
}

const SAMPLE: &str = "<sample>";

/// The disk, where a CPU's file may be, and one text beside it.
struct WithSample<'a>(&'a str, DiskFiles);

impl romsmith::source::Files for WithSample<'_> {
    fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if path == Path::new(SAMPLE) { Ok(self.0.into()) } else { self.1.read(path, limit) }
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<std::ffi::OsString>> {
        self.1.list(folder)
    }
}
