//! Runs every case in `cases/` and every table in `opcodes/`, each as a test of its own:
//! `cargo test --test conformance pasmo::proc` runs those whose name holds that text.

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use romsmith_tests::{Case, cases_in, check_modes_agree, data_files};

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
        Case { name: row.into(), cpu: cpu.into(), source, hex, error_line, ..Case::default() }
    })
    .collect()
}
