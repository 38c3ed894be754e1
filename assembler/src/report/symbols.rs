//! Symbol files, in our own form and in those that emulators load.

use std::collections::HashSet;
use std::io::Write;

use super::text::{UPPER, push_hex};
use crate::image::{Assembly, Symbol, SymbolKind};
use crate::sort;

/// `12A0 MAIN.LOOP`.
pub(crate) fn plain(assembly: &Assembly) -> Vec<u8> {
    let mut text = Vec::with_capacity(assembly.symbols.len() * 20);
    for label in labels(assembly) {
        push_hex(&mut text, label.value as u64, 4, UPPER);
        text.push(b' ');
        text.extend_from_slice(label.name.as_bytes());
        text.push(b'\n');
    }
    text
}

/// `al C:12A0 .MAIN_LOOP`: commands for the monitor of VICE.
pub(crate) fn vice(assembly: &Assembly) -> Vec<u8> {
    let labels = labels(assembly);
    let names = respell(&labels, |c| c.is_ascii_alphanumeric() || "_@?".contains(c));
    let mut text = Vec::new();
    for (label, name) in labels.iter().zip(names) {
        _ = writeln!(text, "al C:{:04X} .{name}", label.value);
    }
    text
}

/// `01:4000 MAIN.LOOP`. An address above 64 KiB holds its own bank.
pub(crate) fn banked(assembly: &Assembly) -> Vec<u8> {
    let is_linear = assembly.cpu.address_limit > 0x1_0000;
    let bank = |label: &Symbol| match label.segment {
        Some(index) if !is_linear => u64::from(assembly.segments[index].bank),
        _ => label.value as u64 >> 16,
    };
    let mut labels = labels(assembly);
    sort::by(&mut labels, &|a, b| bank(a).cmp(&bank(b)));
    let names = respell(&labels, |c| c.is_ascii_alphanumeric() || "_.".contains(c));
    // SNES debuggers know the file by this line, and Game Boy ones may warn of it.
    let mut text = if is_linear { b"[labels]\n".to_vec() } else { Vec::new() };
    for (label, name) in labels.iter().zip(names) {
        _ = writeln!(text, "{:02X}:{:04X} {name}", bank(label), label.value as u16);
    }
    text
}

/// `MAIN_LOOP equ $12A0`, for labels and constants, in order of definition.
pub(crate) fn equates(assembly: &Assembly) -> Vec<u8> {
    let symbols: Vec<_> = assembly.symbols.iter().collect();
    let names = respell(&symbols, |c| c.is_alphanumeric() || "_?".contains(c));
    let mut text = Vec::new();
    for (symbol, name) in symbols.iter().zip(names) {
        let sign = if symbol.value < 0 { "-" } else { "" };
        _ = writeln!(text, "{name} equ {sign}${:04X}", symbol.value.unsigned_abs());
    }
    text
}

/// By address, then by name.
fn labels(assembly: &Assembly) -> Vec<&Symbol> {
    let labels = assembly.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Constant);
    let mut labels: Vec<_> = labels.collect();
    sort::by(&mut labels, &|a, b| a.value.cmp(&b.value).then_with(|| a.name.cmp(&b.name)));
    labels
}

/// The names with `_` for each character that the reader does not take. A name that had to change
/// never becomes that of another symbol: it gets a number instead.
fn respell(symbols: &[&Symbol], takes: fn(char) -> bool) -> Vec<String> {
    let mut taken: HashSet<String> = symbols.iter().map(|it| it.name.clone()).collect();
    let mut names = Vec::new();
    for (index, symbol) in symbols.iter().enumerate() {
        let mut name = symbol.name.replace(|c| !takes(c), "_");
        if name.starts_with(|c: char| c.is_numeric() || c == '.') {
            name.insert(0, '_');
        }
        while name != symbol.name && !taken.insert(name.clone()) {
            name += &format!("_{index}");
        }
        names.push(name);
    }
    names
}
