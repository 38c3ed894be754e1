//! DWARF 4 line tables: one compilation unit that gives the source line of every byte.

use std::collections::BTreeMap;

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Range, RangeList,
    Sections,
};
use gimli::{Encoding, Format, LineEncoding, RunTimeEndian};

use crate::cpu::ByteOrder;
use crate::diagnostic::Diagnostic;
use crate::image::{Assembly, LineKind};
use crate::source::SourceId;

/// Paths stay as the source names them, so that the file is the same wherever it is built.
const WORKING_FOLDER: &[u8] = b".";

/// The debug sections, each with its name.
pub(super) fn sections(
    assembly: &Assembly,
    is_64: bool,
) -> Result<Vec<(&'static str, Vec<u8>)>, Diagnostic> {
    let Some(first) = assembly.lines.first() else { return Ok(Vec::new()) };
    let name = path(assembly, assembly.sources.file(first.span.source));
    let address_size = if is_64 { 8 } else { 4 };
    let encoding = Encoding { format: Format::Dwarf32, version: 4, address_size };
    let mut dwarf = DwarfUnit::new(encoding);
    dwarf.unit.line_program = LineProgram::new(
        encoding,
        LineEncoding::default(),
        LineString::String(WORKING_FOLDER.into()),
        None,
        LineString::String(name.clone()),
        None,
    );
    let ranges = add_rows(assembly, &mut dwarf.unit.line_program);
    let ranges = dwarf.unit.ranges.add(ranges);
    let root = dwarf.unit.get_mut(dwarf.unit.root());
    root.set(gimli::DW_AT_producer, AttributeValue::String(b"romsmith".into()));
    // The code that GNU as and LLVM give to every assembly language.
    root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_Mips_Assembler));
    root.set(gimli::DW_AT_name, AttributeValue::String(name));
    root.set(gimli::DW_AT_comp_dir, AttributeValue::String(WORKING_FOLDER.into()));
    root.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    root.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));

    let mut sections = Sections::new(EndianVec::new(match assembly.cpu.byte_order {
        ByteOrder::Little => RunTimeEndian::Little,
        ByteOrder::Big => RunTimeEndian::Big,
    }));
    let mut written = Vec::new();
    let outcome = dwarf.write(&mut sections).and_then(|()| {
        sections.for_each_mut(|id, bytes| {
            written.push((id.name(), bytes.take()));
            Ok(())
        })
    });
    outcome.map_err(|error| Diagnostic::error(format!("cannot write the line tables: {error}")))?;
    written.retain(|(_, bytes)| !bytes.is_empty());
    Ok(written)
}

/// Adds one sequence for each run of addresses, and returns the addresses that they cover.
fn add_rows(assembly: &Assembly, program: &mut LineProgram) -> RangeList {
    let unit = assembly.cpu.unit_bytes() as u64;
    let lines: Vec<_> = assembly.lines.iter().filter(|line| !line.bytes.is_empty()).collect();
    let (mut files, mut ranges) = (BTreeMap::new(), Vec::new());
    for run in lines.chunk_by(|line, next| line.run + assembly.units(line) == next.run) {
        let start = run[0].run * unit;
        let mut length = 0;
        program.begin_sequence(Some(Address::Constant(start)));
        for line in run {
            let (source, number) = assembly.sources.file_line(line.span);
            let file = *files.entry(source).or_insert_with(|| {
                let name = LineString::String(path(assembly, source));
                program.add_file(name, program.default_directory(), None)
            });
            let row = program.row();
            (row.address_offset, row.file, row.line) = (length, file, number as u64);
            row.is_statement = matches!(line.kind, LineKind::Code(_));
            program.generate_row();
            length += line.bytes.len() as u64;
        }
        program.end_sequence(length);
        ranges.push((start, start + length));
    }
    union(ranges)
}

/// Banks share their addresses, but the ranges of a unit must not overlap.
fn union(mut ranges: Vec<(u64, u64)>) -> RangeList {
    ranges.sort();
    ranges.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1;
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    let range =
        |(start, end)| Range::StartLength { begin: Address::Constant(start), length: end - start };
    RangeList(ranges.into_iter().map(range).collect())
}

/// A path as DWARF can hold it: not empty, and without a NUL.
fn path(assembly: &Assembly, file: SourceId) -> Vec<u8> {
    let path = assembly.sources.get(file).portable_path().replace('\0', "");
    if path.is_empty() { b"-".into() } else { path.into_bytes() }
}
