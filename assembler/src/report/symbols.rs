//! Symbol files, in our own form and in those that emulators load.

use std::collections::HashSet;
use std::io::Write;

use super::text::{UPPER, push_hex};
use crate::image::{Assembly, Symbol, SymbolKind};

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

/// `al C:12A0 .MAIN_LOOP`: commands for the monitor of VICE, which has addresses of 16 bits.
pub(crate) fn vice(assembly: &Assembly) -> Vec<u8> {
    /// To the monitor, these are the values of the 6502's and the 65816's registers.
    const REGISTERS: &[&str] =
        &["A", "B", "C", "E", "X", "Y", "PC", "SP", "FL", "PBR", "DBR", "DPR"];
    let mut labels = labels(assembly);
    labels.retain(|label| label.value <= 0xFFFF);
    let names = respell(&labels, "_@?", REGISTERS);
    let mut text = Vec::new();
    for (label, name) in labels.iter().zip(names) {
        _ = writeln!(text, "al C:{:04X} .{name}", label.value);
    }
    text
}

/// `01:4000 MAIN.LOOP`. An address above 64 KiB holds its own bank.
pub(crate) fn banked(assembly: &Assembly) -> Vec<u8> {
    let is_linear = assembly.cpu.address_limit > 0x1_0000;
    let is_game_boy = assembly.cpu.runs("sm83");
    let bank = |label: &Symbol| match label.bank {
        _ if is_linear => label.value as u64 >> 16,
        _ if is_game_boy => game_boy_bank(label, assembly.load_of(label).unwrap_or(0)),
        bank => bank.unwrap_or(0).into(),
    };
    let mut labels = labels(assembly);
    labels.sort_by_key(|it| bank(it));
    let names = respell(&labels, "_.", &[]);
    // SNES debuggers know the file by this line, and Game Boy ones may warn of it.
    let mut text = if is_linear { b"[labels]\n".to_vec() } else { Vec::new() };
    for (label, name) in labels.iter().zip(names) {
        _ = writeln!(text, "{:02X}:{:04X} {name}", bank(label), label.value as u16);
    }
    text
}

/// Emulators work out a place in ROM or RAM from the bank. They take `00:4000` for the first byte of
/// the ROM, and `01:C000` for the byte at $D000.
fn game_boy_bank(label: &Symbol, load: u64) -> u64 {
    let bank = u64::from(label.bank.unwrap_or(0));
    match label.value {
        0x4000..0x8000 if bank == 0 => (load >> 14).max(1),
        0xD000..0xE000 => bank.max(1),
        0xC000..0xD000 | 0xE000.. => 0,
        _ => bank,
    }
}

/// `MAIN_LOOP equ 4768 ; $12A0`, for labels and constants, in order of definition. Decimal is the
/// only notation that all syntaxes share.
pub(crate) fn equates(assembly: &Assembly) -> Vec<u8> {
    let symbols: Vec<_> = assembly.symbols.iter().collect();
    let names = respell(&symbols, "_", &[]);
    let mut text = Vec::new();
    for (symbol, name) in symbols.iter().zip(names) {
        let sign = if symbol.value < 0 { "-" } else { "" };
        let magnitude = symbol.value.unsigned_abs();
        _ = writeln!(text, "{name} equ {sign}{magnitude} ; {sign}${magnitude:04X}");
    }
    text
}

/// By address, then by name.
pub(super) fn labels(assembly: &Assembly) -> Vec<&Symbol> {
    let labels = assembly.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Constant);
    let mut labels: Vec<_> = labels.collect();
    labels.sort_by(|a, b| a.value.cmp(&b.value).then_with(|| a.name.cmp(&b.name)));
    labels
}

/// The names for a reader that takes letters, digits and `marks`, with `_` for any other character
/// and before a `reserved` name. A name that had to change never becomes that of another symbol: it
/// gets a number instead.
pub(super) fn respell(symbols: &[&Symbol], marks: &str, reserved: &[&str]) -> Vec<String> {
    let takes = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    let mut taken: HashSet<String> = symbols.iter().map(|it| it.name.clone()).collect();
    let mut names = Vec::new();
    for (index, symbol) in symbols.iter().enumerate() {
        let mut name = symbol.name.replace(|c| !takes(c), "_");
        if name.starts_with(|c: char| c.is_numeric() || c == '.')
            || reserved.iter().any(|it| it.eq_ignore_ascii_case(&name))
        {
            name.insert(0, '_');
        }
        while name != symbol.name && !taken.insert(name.clone()) {
            name += &format!("_{index}");
        }
        names.push(name);
    }
    names
}
