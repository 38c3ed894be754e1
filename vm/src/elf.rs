//! Finds the instructions and the constants in an ELF file.

use std::borrow::Cow;

use object::elf::{self, FileHeader64, ProgramHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{LittleEndian as Le, ReadRef};

use crate::LoadError;

const HEADER_BYTES: u64 = 64;
const CONSTANT_BYTES: usize = 16;
/// `as_exec` has room for 200 instructions, and no segment of its is larger than those.
const LARGEST_AS_EXEC_SEGMENT: u64 = 200 * 24;

pub struct Segments<'a> {
    pub code: Cow<'a, [u8]>,
    pub pool: Cow<'a, [u8]>,
    /// It has the faulty header that `as_exec -w` writes, so it has that writer's other quirks.
    from_as_exec: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Constant {
    Number(i32),
    Text(Text),
}

/// A range of bytes in the pool's segment.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    pub start: u32,
    pub end: u32,
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, LoadError> {
    Err(LoadError(reason.into()))
}

pub fn segments(file: &[u8]) -> Result<Segments<'_>, LoadError> {
    let header = match FileHeader64::<Le>::parse(file) {
        Ok(header) if header.is_little_endian() => header,
        _ => return refuse("it has no 64-bit little-endian ELF header"),
    };
    if header.e_type(Le) != elf::ET_EXEC || header.e_machine(Le) != elf::EM_NONE {
        return refuse("it is not an executable for this machine");
    }
    if header.e_entry(Le) != 0 {
        return refuse("it does not start at instruction 0");
    }
    if i32::try_from(file.len()).is_err() {
        return refuse("it is larger than 2 GiB");
    }
    let from_as_exec = header.e_phoff(Le) == 0 && header.e_ehsize(Le) == 52;
    let table = if from_as_exec { HEADER_BYTES } else { header.e_phoff(Le) };
    let shaped = header.e_phnum(Le) == 3
        && usize::from(header.e_phentsize(Le)) == size_of::<ProgramHeader64<Le>>();
    let (true, Ok([code, pool, registers])) = (shaped, file.read_slice_at(table, 3)) else {
        return refuse("it does not have three program headers");
    };
    // The segments follow the table without padding, so a wrong offset or size always shows.
    let mut next = table + 3 * size_of::<ProgramHeader64<Le>>() as u64;
    let mut contents = |segment: &ProgramHeader64<Le>, name: &str| {
        if segment.p_type(Le) != elf::PT_LOAD || segment.p_offset(Le) != next {
            return refuse(format!("the header of its {name} is damaged"));
        }
        let Ok(bytes) = segment.data(Le, file) else {
            return refuse(format!("the file ends within its {name}"));
        };
        next += bytes.len() as u64;
        match segment.p_memsz(Le) {
            size if size == bytes.len() as u64 => Ok(Cow::Borrowed(bytes)),
            // `as_exec` leaves out a segment that is all zeros.
            size @ ..=LARGEST_AS_EXEC_SEGMENT if from_as_exec && bytes.is_empty() => {
                Ok(Cow::Owned(vec![0; size as usize]))
            }
            _ => refuse(format!("the header of its {name} gives two sizes")),
        }
    };
    let (code, pool) = (contents(code, "instructions")?, contents(pool, "constants")?);
    if !contents(registers, "registers")?.is_empty() {
        return refuse("it presets registers");
    }
    Ok(Segments { code, pool, from_as_exec })
}

/// Reads the pool's entries, which end where its first string starts.
pub fn constants(segments: &Segments) -> Result<Vec<Constant>, LoadError> {
    let pool = &*segments.pool;
    let mut constants = Vec::new();
    let mut entries_end = pool.len();
    // Strings may not overlap, which keeps the search for their ends linear.
    let mut strings_end = 0;
    while constants.len() * CONSTANT_BYTES < entries_end {
        let (index, at) = (constants.len(), constants.len() * CONSTANT_BYTES);
        let Some(entry) = pool[at..entries_end].first_chunk::<CONSTANT_BYTES>() else {
            return refuse(format!("constant {index} is cut short"));
        };
        let [kind, _, value, high] = words(entry);
        // `as_exec` leaves half a pointer in the high word.
        constants.push(match (kind, high == 0 || segments.from_as_exec) {
            (0, true) => Constant::Number(value as i32),
            (1, true) => {
                let start = value as usize;
                let rest = pool.get(start..).filter(|_| start >= strings_end.max(at + entry.len()));
                let Some(length) = rest.and_then(|rest| rest.iter().position(|&it| it == 0)) else {
                    return refuse(format!("the string of constant {index} is out of place"));
                };
                (entries_end, strings_end) = (entries_end.min(start), start + length + 1);
                Constant::Text(Text { start: value, end: value + length as u32 })
            }
            _ => return refuse(format!("constant {index} is neither a number nor a string")),
        });
    }
    Ok(constants)
}

/// The first `N` little-endian words of `bytes`.
pub fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    let (words, _) = bytes.as_chunks();
    std::array::from_fn(|index| u32::from_le_bytes(words[index]))
}
