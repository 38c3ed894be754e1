//! An ELF executable: a section and a `PT_LOAD` for each segment, and a symbol table.

#[cfg(feature = "dwarf")]
mod dwarf;
mod names;

use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

use crate::cpu::ByteOrder;
use crate::diagnostic::Diagnostic;
use crate::image::{Assembly, Symbol, SymbolKind};

/// From `SHN_LORESERVE` on, indices need extensions that few loaders have. Some are kept for tables.
const MOST_SECTIONS: usize = 0xFF00 - 16;

/// A section other than the symbol and string tables. Addresses and sizes count bytes.
struct Section<'a> {
    name: String,
    /// Without the offsets of its name and its bytes.
    header: SectionHeader,
    bytes: &'a [u8],
}

impl<'a> Section<'a> {
    fn new(name: String, bytes: &'a [u8]) -> Self {
        let (sh_type, sh_size) = (elf::SHT_PROGBITS, bytes.len() as u64);
        Self { name, bytes, header: SectionHeader { sh_type, sh_size, ..Default::default() } }
    }
}

/// The file, with DWARF line tables if `debug`. It is of the 32-bit class if its addresses allow.
pub(crate) fn executable(assembly: &Assembly, debug: bool) -> Result<Vec<u8>, Diagnostic> {
    let run_ends = assembly.segments.iter().map(|it| it.run.saturating_add(it.size));
    let reserved_ends = assembly.reserved.iter().map(|it| it.run.saturating_add(it.size));
    let highest = assembly.range().end.max(assembly.entry_or_load());
    let highest = run_ends.chain(reserved_ends).fold(highest, u64::max);
    let Some(highest) = highest.checked_mul(assembly.cpu.unit_bytes() as u64) else {
        return Err(Diagnostic::error(format!("`elf` cannot hold the address ${highest:X}")));
    };
    let is_64 = highest > u64::from(u32::MAX);
    let tables: Vec<(&str, Vec<u8>)> = match debug {
        false => Vec::new(),
        #[cfg(feature = "dwarf")]
        true => dwarf::sections(assembly, is_64)?,
        #[cfg(not(feature = "dwarf"))]
        true => {
            let help =
                "add `features = [\"dwarf\"]` to the dependency on romsmith-build or romsmith";
            return Err(Diagnostic::error("`debug` needs the `dwarf` feature").help(help));
        }
    };
    let mut sections = memory_sections(assembly);
    if sections.len() > MOST_SECTIONS {
        let count = sections.len();
        let message = format!("the image has {count} segments, and `elf` holds {MOST_SECTIONS}");
        return Err(Diagnostic::error(message));
    }
    sections.extend(tables.iter().map(|(name, bytes)| Section::new((*name).into(), bytes)));
    write(assembly, &sections, is_64).map_err(|it| Diagnostic::error(format!("`elf`: {it}")))
}

/// One section for each segment, then one for each run of reserved space.
fn memory_sections(assembly: &Assembly) -> Vec<Section<'_>> {
    let unit = assembly.cpu.unit_bytes() as u64;
    let name = |stem: &str, index| if index == 0 { stem.into() } else { format!("{stem}.{index}") };
    let mut sections = Vec::new();
    for segment in &assembly.segments {
        let mut text = Section::new(name(".text", sections.len()), &segment.bytes);
        text.header.sh_flags = elf::SHF_ALLOC | elf::SHF_EXECINSTR;
        text.header.sh_addr = segment.run * unit;
        sections.push(text);
    }
    let runs = assembly.reserved.chunk_by(|first, next| first.run + first.size == next.run);
    for (index, run) in runs.enumerate() {
        let mut bss = Section::new(name(".bss", index), &[]);
        bss.header.sh_type = elf::SHT_NOBITS;
        bss.header.sh_flags = elf::SHF_ALLOC | elf::SHF_WRITE;
        bss.header.sh_addr = run[0].run * unit;
        bss.header.sh_size = run.iter().map(|it| it.size * unit).sum();
        sections.push(bss);
    }
    sections
}

fn write(assembly: &Assembly, sections: &[Section], is_64: bool) -> object::write::Result<Vec<u8>> {
    let unit = assembly.cpu.unit_bytes() as u64;
    let endian = match assembly.cpu.byte_order {
        ByteOrder::Little => Endianness::Little,
        ByteOrder::Big => Endianness::Big,
    };
    let names = names::as_written(assembly);
    let mut file = Vec::new();
    let mut writer = Writer::new_single_phase(endian, is_64, &mut file);
    writer.write_file_header(&FileHeader {
        e_type: elf::ET_EXEC,
        e_machine: elf::Machine(assembly.cpu.elf_machine),
        e_entry: assembly.entry_or_load() * unit,
        e_flags: elf::FileFlags(assembly.cpu.elf_flags),
        ..FileHeader::default()
    })?;
    writer.write_program_headers_placeholder(assembly.segments.len() as u32);

    let mut headers = Vec::new();
    for section in sections {
        let name = writer.add_section_name(section.name.as_bytes());
        let (sh_name, sh_offset) = (writer.section_name_offset(Some(name)), writer.offset());
        headers.push(SectionHeader { sh_name, sh_offset, sh_addralign: 1, ..section.header });
        writer.write(section.bytes);
    }

    writer.write_null_symbol();
    for (symbol, name) in assembly.symbols.iter().zip(&names) {
        if let Some(entry) = symbol_entry(assembly, sections, symbol, is_64) {
            let name = writer.add_string(name.as_bytes());
            writer.write_symbol(&Sym { st_name: writer.string_offset(Some(name)), ..entry });
        }
    }
    writer.write_strtab()?;
    writer.write_shstrtab()?;

    writer.write_null_section_header();
    for header in &headers {
        writer.write_section_header(header);
    }
    writer.write_strtab_section_header();
    writer.write_symtab_section_header(1);
    writer.write_shstrtab_section_header();

    let loads = assembly.segments.iter().zip(&headers).map(|(segment, section)| ProgramHeader {
        p_type: elf::PT_LOAD,
        p_flags: elf::PF_R | elf::PF_X,
        p_offset: section.sh_offset,
        p_vaddr: section.sh_addr,
        p_paddr: segment.load * unit,
        p_filesz: section.sh_size,
        p_memsz: section.sh_size,
        p_align: 1,
    });
    let mut loads: Vec<_> = loads.collect();
    // The System V ABI asks for this order.
    loads.sort_by_key(|it| it.p_vaddr);
    let mut start = Vec::new();
    writer.write_headers_to(&mut start, &loads)?;
    file[..start.len()].copy_from_slice(&start);
    Ok(file)
}

/// A symbol's entry without its name, or nothing if the file cannot hold it.
fn symbol_entry(
    assembly: &Assembly,
    sections: &[Section],
    symbol: &Symbol,
    is_64: bool,
) -> Option<Sym> {
    let unit = assembly.cpu.unit_bytes() as i64;
    let (kind, value) = match symbol.kind {
        SymbolKind::Code => (elf::STT_FUNC, symbol.value.checked_mul(unit)?),
        SymbolKind::Data => (elf::STT_OBJECT, symbol.value.checked_mul(unit)?),
        SymbolKind::Constant => (elf::STT_NOTYPE, symbol.value),
    };
    let fits = is_64 || (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&value);
    if !fits || symbol.name.contains('\0') {
        return None;
    }
    let value = if is_64 { value as u64 } else { u64::from(value as u32) };
    let reserved = || {
        let first = assembly.segments.len();
        let below =
            |it: &Section| it.header.sh_type == elf::SHT_NOBITS && it.header.sh_addr <= value;
        let index = first + sections[first..].partition_point(below).checked_sub(1)?;
        let header = &sections[index].header;
        (value - header.sh_addr < header.sh_size).then_some(index)
    };
    let index = match symbol.kind {
        SymbolKind::Constant => None,
        _ => symbol.segment.or_else(reserved),
    };
    Some(Sym {
        section: index.map(|index| index as u32 + 1),
        st_name: 0,
        st_info: elf::STB_GLOBAL | kind,
        st_other: elf::SymbolOther::default(),
        st_shndx: elf::SHN_ABS,
        st_value: value,
        st_size: symbol.size.saturating_mul(unit as u64),
    })
}
