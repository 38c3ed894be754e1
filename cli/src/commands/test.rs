//! `romsmith test`: runs the tests of a manifest on emulated CPUs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use romsmith::diagnostic::Diagnostic;
use romsmith_build::Inputs;
use romsmith_test::{Project, Trace};

use super::{Subcommand, build};
use crate::{console, settings};

pub(super) const COMMAND: Subcommand =
    Subcommand { name: "test", about: "Run the tests of a manifest", arguments, run };

fn arguments(command: Command) -> Command {
    let option = |name| Arg::new(name).long(name);
    let coverage = option("coverage").value_name("FILE").value_parser(value_parser!(PathBuf));
    let profile = option("profile").action(ArgAction::SetTrue);
    command
        .arg(build::manifest())
        .arg(option("filter").value_name("TEXT").help("Run only the tests with this in their name"))
        .arg(coverage.help("Write how often each line ran, in the format of lcov"))
        .arg(profile.help("Print the cycles of each routine, with and without its callees"))
        .arg(console::message_format())
        .args(settings::options())
        .after_help("The images are assembled in memory, and no output is written.")
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let report = build::manifest_build(arguments).run_for_tests(None);
    let status = console::show_for_cpu(&report.diagnostics, arguments);
    if report.failed() {
        return status;
    }
    let inputs = report.inputs.clone();
    let project = match Project::from_report(report) {
        Ok(project) => project,
        Err(errors) => return console::show(&errors, arguments),
    };
    let filter = arguments.get_one::<String>("filter").map_or("", String::as_str);
    let tests: Vec<_> = project.tests().filter(|test| test.name().contains(filter)).collect();
    if tests.is_empty() {
        let error = match project.tests().next() {
            Some(_) => Diagnostic::error(format!("no test has `{filter}` in its name")),
            None => {
                Diagnostic::error("the manifest has no tests").help("add a `[test.NAME]` table")
            }
        };
        return console::show(&[error], arguments);
    }

    let (coverage, profiles) =
        (arguments.get_one::<PathBuf>("coverage"), arguments.get_flag("profile"));
    let mut trace = (coverage.is_some() || profiles).then(Trace::new);
    let (mut failed, mut statuses) = (0, Vec::new());
    for test in &tests {
        let (result, name) = (test.run(trace.as_mut()), test.name().escape_debug().to_string());
        statuses.push(console::print_out(&format!("test {name} ... {result}\n")));
        if !result.errors.is_empty() {
            failed += 1;
            statuses.push(console::show(&result.errors, arguments));
        }
    }
    let mut summary = format!("{} passed, {failed} failed\n", tests.len() - failed);
    if let Some(trace) = trace.as_ref().filter(|_| profiles) {
        summary = format!("{summary}\n{}", trace.profile());
    }
    statuses.push(console::print_out(&summary));
    if let Some(Err(error)) = coverage.zip(trace).map(|(path, it)| write(path, &it.lcov(), &inputs))
    {
        statuses.push(console::show(&[error], arguments));
    }
    statuses.into_iter().find(|&it| it != ExitCode::SUCCESS).unwrap_or(ExitCode::SUCCESS)
}

fn write(path: &Path, text: &str, inputs: &Inputs) -> Result<(), Diagnostic> {
    let refuse = |why: &str| Diagnostic::error(format!("cannot write `{}`: {why}", path.display()));
    let real = path.canonicalize().ok();
    if real.is_some() && inputs.files().any(|input| input.canonicalize().ok() == real) {
        return Err(refuse("it is an input of the build"));
    }
    let folder = path.parent().unwrap_or(path);
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(path, text));
    written.map_err(|why| refuse(&why.to_string()))
}
