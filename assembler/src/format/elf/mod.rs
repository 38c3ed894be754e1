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
    kind: elf::SectionType,
    flags: elf::SectionFlags,
    address: u64,
    size: u64,
    bytes: &'a [u8],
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
    sections.extend(tables.iter().map(|(name, bytes)| Section {
        name: (*name).into(),
        kind: elf::SHT_PROGBITS,
        flags: elf::SectionFlags::default(),
        address: 0,
        size: bytes.len() as u64,
        bytes,
    }));
    write(assembly, &sections, is_64).map_err(|it| Diagnostic::error(format!("`elf`: {it}")))
}

/// One section for each segment, then one for each run of reserved space.
fn memory_sections(assembly: &Assembly) -> Vec<Section<'_>> {
    let unit = assembly.cpu.unit_bytes() as u64;
    let name = |stem: &str, index| if index == 0 { stem.into() } else { format!("{stem}.{index}") };
    let mut sections = Vec::new();
    for segment in &assembly.segments {
        sections.push(Section {
            name: name(".text", sections.len()),
            kind: elf::SHT_PROGBITS,
            flags: elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            address: segment.run * unit,
            size: segment.size * unit,
            bytes: &segment.bytes,
        });
    }
    let runs = assembly.reserved.chunk_by(|first, next| first.run + first.size == next.run);
    for (index, run) in runs.enumerate() {
        sections.push(Section {
            name: name(".bss", index),
            kind: elf::SHT_NOBITS,
            flags: elf::SHF_ALLOC | elf::SHF_WRITE,
            address: run[0].run * unit,
            size: run.iter().map(|it| it.size * unit).sum(),
            bytes: &[],
        });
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
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_EXEC,
        e_machine: elf::Machine(assembly.cpu.elf_machine),
        e_entry: assembly.entry_or_load() * unit,
        e_flags: elf::FileFlags(assembly.cpu.elf_flags),
    })?;
    writer.write_program_headers_placeholder(assembly.segments.len() as u32);

    let mut headers = Vec::new();
    for section in sections {
        let name = writer.add_section_name(section.name.as_bytes());
        headers.push(SectionHeader {
            sh_name: writer.section_name_offset(Some(name)),
            sh_type: section.kind,
            sh_flags: section.flags,
            sh_addr: section.address,
            sh_offset: writer.offset(),
            sh_size: section.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: 1,
            sh_entsize: 0,
        });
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
        let below = |it: &Section| it.kind == elf::SHT_NOBITS && it.address <= value;
        let index = first + sections[first..].partition_point(below).checked_sub(1)?;
        (value - sections[index].address < sections[index].size).then_some(index)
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
