//! ELF executables of either class and byte order.

use object::read::elf::{ElfFile, FileHeader, ProgramHeader, Sym};
use object::{Endianness, FileKind, Object, elf};
use romsmith::image::SymbolKind;

use super::{Block, Contents, Label};

pub(super) fn read(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    match FileKind::parse(bytes) {
        Ok(FileKind::Elf32) => read_class::<elf::FileHeader32<Endianness>>(bytes, contents),
        Ok(FileKind::Elf64) => read_class::<elf::FileHeader64<Endianness>>(bytes, contents),
        _ => Err("it does not start with an ELF header".into()),
    }
}

fn read_class<Header: FileHeader>(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let file = ElfFile::<Header>::parse(bytes).map_err(|error| error.to_string())?;
    let (header, endian) = (file.elf_header(), file.endian());
    // Nothing makes segments or names lie apart, so a small file could otherwise fill memory.
    let mut budget = bytes.len().saturating_mul(16);
    let mut charge = |bytes: &[u8]| {
        budget = budget.checked_sub(bytes.len()).ok_or("its segments or names overlap too much")?;
        Ok::<_, String>(bytes.to_vec())
    };
    for (index, segment) in file.elf_program_headers().iter().enumerate() {
        let data = segment.data(endian, bytes);
        let data = data.map_err(|()| format!("segment {index} runs past the end of the file"))?;
        if segment.p_type(endian) == elf::PT_LOAD && !data.is_empty() {
            let (load, run) = (segment.p_paddr(endian).into(), segment.p_vaddr(endian).into());
            contents.blocks.push(Block { load, run, bytes: charge(data)?, name: None });
        }
    }
    let table = file.elf_symbol_table();
    for symbol in table.iter().filter(|symbol| !symbol.is_undefined(endian)) {
        let kind = match symbol.st_type() {
            elf::STT_FUNC => SymbolKind::Code,
            elf::STT_OBJECT => SymbolKind::Data,
            elf::STT_NOTYPE => SymbolKind::Constant,
            _ => continue,
        };
        let name = table.symbol_name(endian, symbol).map_err(|error| error.to_string())?;
        let name = String::from_utf8_lossy(&charge(name)?).into_owned();
        let (value, size) = (symbol.st_value(endian).into(), symbol.st_size(endian).into());
        contents.symbols.push(Label { name, value, size, kind });
    }
    contents.entry = Some(file.entry());
    let bits = if file.is_64() { 64 } else { 32 };
    let order = if file.is_little_endian() { "little" } else { "big" };
    let machine = header.e_machine(endian).0;
    contents.facts.push(format!("{bits}-bit, {order}-endian, for machine {machine}"));
    contents.facts.push(format!("symbols: {}", contents.symbols.len()));
    if file.section_by_name(".debug_line").is_some() {
        contents.facts.push("it has DWARF line tables".into());
    }
    contents.facts.push("every segment lies within the file".into());
    Ok(())
}
