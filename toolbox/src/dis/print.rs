//! Writes decoded lines as source.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::decode::{Instruction, Number};
use super::names::Namer;
use super::region::{self, Region};
use super::{Line, Program};

const INDENT: &str = "        ";
/// What stands between an empty statement and its comment.
const GAP: &str = "                                    ";
const UNITS_IN_A_ROW: usize = 8;

/// The whole source. `lines` holds those of each region.
pub(super) fn source(
    program: &Program,
    lines: &[Vec<Line>],
    entry: Option<u64>,
    namer: &mut Namer,
) -> String {
    let digits = (program.cpu.address_limit - 1).max(0xFFFF).ilog2() as usize / 4 + 1;
    let mut printer = Printer {
        program,
        digits,
        names: BTreeMap::new(),
        placed: BTreeSet::new(),
        text: String::new(),
    };
    printer.choose_names(lines, namer);
    if program.names_cpu {
        let name = &program.cpu.name;
        _ = writeln!(printer.text, "{INDENT}cpu {name}");
    }
    printer.constants();
    let mut next_load = None;
    for (region, lines) in program.regions.iter().zip(lines) {
        printer.origin(region, next_load);
        printer.region(region, lines);
        next_load = Some(region.load + (region.run.end - region.run.start));
    }
    if let Some(entry) = entry.filter(|&it| it < program.cpu.address_limit) {
        let entry = printer.names.get(&entry).cloned().unwrap_or(format!("${entry:0digits$X}"));
        _ = writeln!(printer.text, "\n{INDENT}entry {entry}");
    }
    printer.text
}

struct Printer<'a> {
    program: &'a Program<'a>,
    /// The hex digits of an address.
    digits: usize,
    names: BTreeMap<u64, String>,
    /// The named addresses that start a line, until that line is written.
    placed: BTreeSet<u64>,
    text: String,
}

impl Printer<'_> {
    fn choose_names(&mut self, lines: &[Vec<Line>], namer: &mut Namer) {
        let lines = || lines.iter().flatten();
        let mut starts: Vec<u64> = lines().map(|it| it.address).collect();
        starts.sort_unstable();
        let lines_at = |address: u64| {
            starts.partition_point(|&it| it <= address) - starts.partition_point(|&it| it < address)
        };
        let numbers = lines().filter_map(|it| it.instruction.as_ref()).flat_map(|it| &it.numbers);
        let used = numbers.filter(|it| it.takes_label).map(|it| it.value as u64);
        let symbols = &self.program.symbols;
        let labels = symbols.iter().filter(|it| !it.1.is_constant && lines_at(*it.0) > 0);
        for address in used.chain(labels.map(|it| *it.0)).collect::<BTreeSet<_>>() {
            // Where banks share an address, nothing tells which of them is meant.
            let is_placed = lines_at(address) == 1;
            let name = match symbols.get(&address) {
                Some(symbol) => symbol.name.clone(),
                None if is_placed => namer.name(&format!("L{address:00$X}", self.digits)),
                None => continue,
            };
            self.names.insert(address, name);
            self.placed.extend(is_placed.then_some(address));
        }
    }

    fn constants(&mut self) {
        let digits = self.digits;
        for (address, name) in self.names.iter().filter(|it| !self.placed.contains(it.0)) {
            _ = writeln!(self.text, "{name} equ ${address:0digits$X}");
        }
    }

    fn origin(&mut self, region: &Region, next_load: Option<u64>) {
        let (load, run, digits) = (region.load, region.run.start, self.digits);
        self.text.push('\n');
        if load == run || next_load != Some(load) {
            _ = writeln!(self.text, "{INDENT}org ${load:0digits$X}");
        }
        if load != run {
            _ = writeln!(self.text, "{INDENT}org ${run:0digits$X}, rel");
        }
    }

    fn region(&mut self, region: &Region, mut lines: &[Line]) {
        let size = self.program.cpu.unit_bytes();
        while let Some(line) = lines.first() {
            if self.placed.remove(&line.address) {
                _ = writeln!(self.text, "{}:", self.names[&line.address]);
            }
            let bytes = &region.bytes[(line.address - region.run.start) as usize * size..];
            let count = match &line.instruction {
                Some(instruction) => {
                    self.instruction(instruction, line.address, &bytes[..instruction.length]);
                    1
                }
                None => {
                    let goes_on =
                        |it: &&Line| it.instruction.is_none() && !self.placed.contains(&it.address);
                    let count = lines.iter().take(UNITS_IN_A_ROW).take_while(goes_on).count();
                    self.data(line.address, &bytes[..count * size]);
                    count
                }
            };
            lines = &lines[count..];
        }
    }

    fn instruction(&mut self, instruction: &Instruction, address: u64, bytes: &[u8]) {
        let mut statement = instruction.text.to_string();
        for number in instruction.numbers.iter().rev() {
            let shown = self.number(number);
            let replaces_plus = shown.starts_with('-') && statement[..number.at].ends_with('+');
            statement.replace_range(number.at - usize::from(replaces_plus)..number.at, &shown);
        }
        let units = self.units(bytes, "", " ");
        self.line(&statement, address, &units);
        for directive in &instruction.implied {
            _ = writeln!(self.text, "{INDENT}.{directive}");
        }
    }

    fn data(&mut self, address: u64, bytes: &[u8]) {
        let shown = |&byte: &u8| if (b' '..=b'~').contains(&byte) { byte as char } else { '.' };
        let directive = if self.program.cpu.unit_bits == 4 { "d4" } else { "db" };
        let characters: String = bytes.iter().map(shown).collect();
        self.line(
            &format!("{directive} {}", self.units(bytes, "$", ",")),
            address,
            &format!("|{characters}|"),
        );
    }

    fn line(&mut self, statement: &str, address: u64, remark: &str) {
        let digits = self.digits;
        let gap = &GAP[statement.len().min(GAP.len() - 1)..];
        _ = writeln!(self.text, "{INDENT}{statement}{gap}; {address:0digits$X}  {remark}");
    }

    fn units(&self, bytes: &[u8], prefix: &str, separator: &str) -> String {
        let cpu = self.program.cpu;
        let digits = cpu.unit_bits.div_ceil(4) as usize;
        let mut text = String::new();
        for (index, unit) in bytes.chunks(cpu.unit_bytes()).enumerate() {
            let separator = if index == 0 { "" } else { separator };
            _ = write!(text, "{separator}{prefix}{:0digits$X}", region::unit(cpu, unit));
        }
        text
    }

    fn number(&self, number: &Number) -> String {
        let (sign, size) = (if number.value < 0 { "-" } else { "" }, number.value.unsigned_abs());
        let digits = match self.names.get(&size) {
            Some(name) if number.takes_label => return name.clone(),
            _ if number.is_target => self.digits,
            _ if number.width < 8 && size < 16 => return number.value.to_string(),
            _ => number.width.max(64 - size.leading_zeros()).div_ceil(8) as usize * 2,
        };
        format!("{sign}${size:0digits$X}")
    }
}
