//! Runs every case in `cases/` and every table in `opcodes/` and `cycles/`, each as a test of its
//! own: `cargo test --test conformance pasmo::proc` runs those whose name holds that text.

use std::collections::HashMap;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use romsmith::cpu::Cpu;
use romsmith::source::MemoryFiles;
use romsmith_tests::{Case, cases_in, check_modes_agree, data_files, load_table};

fn main() -> ExitCode {
    let name = |path: &Path| path.file_stem().unwrap().display().to_string();
    let mut trials = Vec::new();
    for path in data_files("cases", "toml") {
        trials.extend(cases_in(&path).into_iter().map(|case| {
            let name = format!("{}::{}", name(&path), case.name);
            Trial::test(name, move || Ok(case.check().and_then(|()| check_modes_agree(&case))?))
        }));
    }
    for path in data_files("opcodes", "tsv") {
        let name = format!("opcodes::{}", name(&path));
        trials.push(Trial::test(name, move || check_rows(&rows_in(&path))));
    }
    for path in data_files("cycles", "tsv") {
        let name = format!("cycles::{}", name(&path));
        trials.push(Trial::test(name, move || check_rows(&counts_in(&path))));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check_rows(rows: &[Case]) -> Result<(), Failed> {
    assert!(!rows.is_empty(), "the table is empty");
    let failure = |row: &Case| Some(format!("{}: {}", row.name, row.check().err()?));
    let failures: Vec<_> = rows.iter().filter_map(failure).take(20).collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

/// A row is `address<TAB>instruction<TAB>result`, for the CPU that the file is named after. The
/// result is `ERROR`, hexadecimal bytes, or on the 12-bit CPUs octal words.
fn rows_in(path: &Path) -> Vec<Case> {
    let cpu = path.file_stem().unwrap().to_str().unwrap();
    let word = |octal| format!("{:04x}", u16::from_str_radix(octal, 8).unwrap().swap_bytes());
    let text = std::fs::read_to_string(path).unwrap();
    let rows = text.lines().filter(|row| !row.trim().is_empty() && !row.starts_with('#'));
    rows.map(|row| {
        let (address, rest) = row.split_once('\t').unwrap();
        let (instruction, result) = rest.rsplit_once('\t').unwrap();
        let hex = match (result, cpu) {
            ("ERROR", _) => None,
            (_, "im6100" | "hd6120") => Some(result.split_whitespace().map(word).collect()),
            _ => Some(result.into()),
        };
        let source = format!("\torg 0x{}\n\t{instruction}\n", address.trim_start_matches("0x"));
        let error_line = hex.is_none().then_some(2);
        let (name, cpu) = (row.into(), cpu.into());
        Case { name, cpu, source, hex, error_line, is_opcode_row: true, ..Case::default() }
    })
    .collect()
}

/// A row is `instruction<TAB>least<TAB>most`. The opcode table of the CPU or of its base has the
/// instruction's address and bytes.
fn counts_in(path: &Path) -> Vec<Case> {
    let name = path.file_stem().unwrap().to_str().unwrap();
    let cpu = load_table(name, &mut MemoryFiles::default()).unwrap().description();
    let tables = cpu.extends.iter().rev().chain([&cpu.name]);
    let opcodes =
        tables.flat_map(|it| rows_in(&path.with_file_name(format!("../opcodes/{it}.tsv"))));
    let instruction = |case: &Case| case.source.rsplit_once("\n\t").unwrap().1.trim().to_string();
    let opcodes: HashMap<_, _> =
        opcodes.filter(|it| it.hex.is_some()).map(|it| (instruction(&it), it)).collect();
    let text = std::fs::read_to_string(path).unwrap();
    let case = |row: &str| {
        let [text, least, most] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let opcode = opcodes.get(text).unwrap_or_else(|| panic!("{row}: no opcode table has it"));
        let source = format!(
            "{}past: assert $mincycles(first, past) == {least} && $cycles(first, past) == {most}",
            opcode.source.replace("\n\t", "\nfirst: ")
        );
        Case { name: row.into(), cpu: name.into(), source, ..opcode.clone() }
    };
    text.lines().filter(|row| !row.starts_with('#')).map(case).collect()
}
