//! A CPU, a main file and the files that it names, as one input that a person can read.
//!
//! The first line is the CPU, and the main file follows. Each further file starts with the ASCII
//! file separator and a line that holds its path.

use romsmith::source::MemoryFiles;

const SEPARATOR: u8 = 0x1C;

/// Files of these names are also given as settings.
pub const SECOND_SOURCE: &str = "second.asm";
pub const SCRIPT: &str = "link.script";
pub const MACHINE: &str = "board.machine";

/// The input that holds these.
pub fn pack(cpu: &str, main: &[u8], others: &[(&str, &[u8])]) -> Vec<u8> {
    let mut input = [cpu.as_bytes(), b"\n", main].concat();
    for (path, bytes) in others {
        input.extend([&[SEPARATOR], path.as_bytes(), b"\n", bytes].concat());
    }
    input
}

/// The CPU and the files of an input. The main file is `main.asm`.
pub fn unpack(input: &[u8]) -> (String, MemoryFiles) {
    let mut parts = input.split(|&byte| byte == SEPARATOR).map(first_line);
    let (cpu, main) = parts.next().unwrap_or_default();
    let mut files = MemoryFiles::default();
    parts.for_each(|(path, bytes)| _ = files.insert(path, bytes));
    files.insert("main.asm", main);
    (cpu, files)
}

/// The first line, and what follows it.
pub fn first_line(bytes: &[u8]) -> (String, &[u8]) {
    let mut halves = bytes.splitn(2, |&byte| byte == b'\n');
    let line = String::from_utf8_lossy(halves.next().unwrap_or_default());
    (line.into(), halves.next().unwrap_or_default())
}
