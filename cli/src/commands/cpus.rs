//! `romsmith cpus`: lists the CPUs, or the instructions of one.

use std::fmt::Write;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command};
use romsmith::Limits;
use romsmith::cpu::{self, ByteOrder, Cpu, Request, WordKind};
use romsmith::source::{DiskFiles, Encoding, Loader};

use super::Subcommand;
use crate::console;

pub(super) const COMMAND: Subcommand =
    Subcommand { name: "cpus", about: "List the CPUs, or the instructions of one", arguments, run };

const EXAMPLES: &str = "\
Examples:
  romsmith cpus
  romsmith cpus 6809 lda
  romsmith cpus mine.cpu";

fn arguments(command: Command) -> Command {
    let cpu = Arg::new("cpu").value_name("NAME");
    let mnemonics = Arg::new("mnemonics").value_name("MNEMONIC").num_args(1..);
    command
        .arg(cpu.help("A built-in CPU, or a .cpu or .axx file, which is checked"))
        .arg(mnemonics.help("Show only these instructions"))
        .arg(console::message_format())
        .after_help(EXAMPLES)
}

/// Calls `load` with the request for a CPU that the command line names.
pub(super) fn request<T>(name: &str, load: fn(Request, &mut Loader) -> T) -> T {
    let files = &mut DiskFiles::default();
    let loader = &mut Loader::new(files, &[], Encoding::UTF_8, Limits::default().size);
    load(Request { name, named_in: None, habits: &["native"], plugins: &[] }, loader)
}

fn run(arguments: &ArgMatches) -> ExitCode {
    let Some(name) = arguments.get_one::<String>("cpu") else { return console::print_out(&list()) };
    let cpu = match request(name, cpu::load) {
        Ok(cpu) => cpu,
        Err(errors) => return console::show(&errors, arguments),
    };
    let Some(chosen) = arguments.get_many::<String>("mnemonics") else {
        return console::print_out(&(summary(&*cpu) + &forms(&*cpu, &cpu.mnemonics())));
    };
    let chosen: Vec<String> = chosen.map(|it| it.to_lowercase()).collect();
    match chosen.iter().find(|it| !cpu.knows(it)) {
        Some(unknown) => console::wrong_call(format!("`{name}` has no instruction `{unknown}`")),
        None => console::print_out(&forms(&*cpu, &chosen)),
    }
}

fn list() -> String {
    let line = |(name, summary)| match cpu::aliases(name) {
        [] => format!("{name:8}{summary}\n"),
        aliases => format!("{name:8}{summary}; also called {}\n", aliases.join(" ")),
    };
    cpu::built_in().into_iter().map(line).collect()
}

fn summary(cpu: &dyn Cpu) -> String {
    let cpu = cpu.description();
    let order = if cpu.byte_order == ByteOrder::Big { "high" } else { "low" };
    let (name, limit, bits) = (&cpu.name, cpu.address_limit, cpu.unit_bits);
    let mut text = format!("{name}: {limit} addresses of {bits} bits, {order} part first\n");
    let words = |kind| cpu.words.iter().filter(|it| it.kind == kind).map(|it| &*it.name).collect();
    let lists: [(&str, Vec<&str>); 3] = [
        ("registers", words(WordKind::Register)),
        ("conditions", words(WordKind::Condition)),
        ("warnings", cpu.warnings.iter().map(String::as_str).collect()),
    ];
    for (title, names) in lists.iter().filter(|it| !it.1.is_empty()) {
        _ = writeln!(text, "{title}: {}", names.join(" "));
    }
    text + "\n"
}

fn forms(cpu: &dyn Cpu, mnemonics: &[String]) -> String {
    let lines = |mnemonic: &String| match cpu.forms(mnemonic) {
        forms if forms.is_empty() => format!("{mnemonic}\n"),
        forms => forms.join("\n") + "\n",
    };
    mnemonics.iter().map(lines).collect()
}
