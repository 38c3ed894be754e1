//! Turns an image back into native source that assembles to the same bytes.
//!
//! ```
//! use romsmith::cpu::{Request, table::Table};
//! use romsmith::output::Output;
//! use romsmith::source::{Encoding, Loader, MemoryFiles};
//!
//! let request = Request { name: "z80", named_in: None, habits: &["native"], plugins: &[] };
//! let files = &mut MemoryFiles::default();
//! let mut z80 = Table::load(request, &mut Loader::new(files, &[], Encoding::UTF_8, 0)).unwrap();
//! let contents = romsmith_toolbox::read::read(&[0x10, 0xFE], Output::Bin)?;
//! let source = romsmith_toolbox::dis::disassemble(&contents, &mut z80, Some(0x1200))?;
//! assert!(source.contains("djnz L1200"));
//! # Ok::<(), romsmith::diagnostic::Diagnostic>(())
//! ```

mod decode;
mod names;
mod print;
mod region;

use std::collections::BTreeMap;

use romsmith::cpu::table::Table;
use romsmith::cpu::{Cpu, Description};
use romsmith::diagnostic::Diagnostic;

use crate::read::Contents;
use decode::{Decoder, Instruction, Number, Surroundings};
use names::{Namer, Symbol};
use region::Region;

/// The source of `contents` for a CPU. `org` moves the first block, and the others with it.
///
/// Bytes that are no instruction, or that an ELF file's symbols call data, become `db`.
pub fn disassemble(
    contents: &Contents,
    table: &mut Table,
    org: Option<u64>,
) -> Result<String, Diagnostic> {
    let cpu = &table.description();
    let regions = region::regions(contents, cpu, org).map_err(Diagnostic::error)?;
    let mut namer = Namer::new(cpu);
    // Moved code no longer lies where its symbols say.
    let symbols = if org.is_some() { BTreeMap::new() } else { namer.symbols(contents, cpu) };
    let mut program =
        Program { cpu, names_cpu: table.is_built_in(), regions, symbols, starts: BTreeMap::new() };
    program.starts.extend(program.regions.iter().map(|it| (it.run.start, it.run.end)));
    let decoder = &mut Decoder::new(table);
    let lines: Vec<_> = program.regions.iter().map(|it| program.sweep(it, decoder)).collect();
    let entry =
        contents.entry.filter(|_| org.is_none()).map(|it| region::address(cpu, contents, it));
    Ok(print::source(&program, &lines, entry, &mut namer))
}

struct Program<'a> {
    cpu: &'a Description,
    /// Whether a `cpu` directive can name the CPU.
    names_cpu: bool,
    regions: Vec<Region<'a>>,
    symbols: BTreeMap<u64, Symbol>,
    /// The first and the last run address of the regions, for look-up.
    starts: BTreeMap<u64, u64>,
}

/// An instruction, or else one unit of data.
struct Line {
    address: u64,
    instruction: Option<Instruction>,
}

impl Program<'_> {
    /// Decodes a region from its start. No instruction runs over a label of the file's.
    fn sweep(&self, region: &Region, decoder: &mut Decoder) -> Vec<Line> {
        let size = self.cpu.unit_bytes();
        let offset = |address: u64| (address - region.run.start) as usize * size;
        let mut labels =
            self.symbols.range(region.run.clone()).filter(|it| !it.1.is_constant).peekable();
        let (mut lines, mut address, mut data_end) = (Vec::new(), region.run.start, 0);
        while address < region.run.end {
            if let Some((_, label)) = labels.next_if(|it| *it.0 == address) {
                data_end = address.saturating_add(label.data);
            }
            let end = labels.peek().map_or(region.run.end, |it| *it.0);
            let bytes = &region.bytes[offset(address)..offset(end)];
            let around =
                Surroundings { address: address as i64, label_base: &|it| self.label_base(it) };
            let instruction =
                if address < data_end { None } else { decoder.decode(bytes, &around) };
            let units = instruction.as_ref().map_or(1, |it| it.length / size);
            lines.push(Line { address, instruction });
            address += units as u64;
        }
        lines
    }

    /// If a number should be shown by name, the lowest value that the name can have in any pass.
    fn label_base(&self, number: &Number) -> Option<i64> {
        let value = u64::try_from(number.value).ok()?;
        let around = self.starts.range(..=value).next_back().filter(|it| value < *it.1);
        let is_wide = number.width > self.cpu.unit_bits;
        let is_named = match self.symbols.get(&value) {
            Some(symbol) => number.is_target || is_wide && !symbol.is_constant && value > 0,
            None => number.is_target && around.is_some(),
        };
        is_named.then(|| around.map_or(number.value, |it| *it.0 as i64))
    }
}
