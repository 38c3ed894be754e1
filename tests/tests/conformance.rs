//! Runs every case in `cases/` and every row in `opcodes/`.

use std::path::Path;

use romsmith_tests::{Case, cases_in, data_files};

fn check_all(folder: &str, extension: &str, read: fn(&Path) -> Vec<Case>) {
    let mut failures = Vec::new();
    for path in data_files(folder, extension) {
        let (file, cases) = (path.file_name().unwrap().display(), read(&path));
        assert!(!cases.is_empty(), "{file} is empty");
        let failure = |case: &Case| Some(format!("{file}: {}: {}", case.name, case.check().err()?));
        failures.extend(cases.iter().filter_map(failure));
    }
    assert!(
        failures.is_empty(),
        "{} failed:\n{}",
        failures.len(),
        failures[..failures.len().min(20)].join("\n")
    );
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

#[test]
fn cases() {
    check_all("cases", "toml", cases_in);
}

#[test]
fn opcodes() {
    check_all("opcodes", "tsv", rows_in);
}
