//! The machine's ELF file: a segment of instructions, one of constants, and an empty one of
//! registers.

use object::write::elf::{FileHeader, ProgramHeader, Writer};
use object::{Endianness, elf};

use crate::cpu::{Encoder, ProblemKind};

pub const INSTRUCTION_BYTES: usize = 24;
const CONSTANT_BYTES: usize = 16;

/// An operand, as an instruction holds it. One that is not used is the default.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub is_register: bool,
    /// The number of the register, or else an index into the pool.
    pub index: u32,
}

enum Constant {
    Number(i32),
    /// An offset into the strings.
    Text(u32),
}

/// What one pass has made so far.
#[derive(Default)]
pub struct Executable {
    code: Vec<u8>,
    constants: Vec<Constant>,
    strings: Vec<u8>,
    /// How far the instructions lie from the places that their numbers name.
    displacement: i64,
}

impl Executable {
    pub fn number(&mut self, number: i32) -> Field {
        self.pool(Constant::Number(number))
    }

    pub fn text(&mut self, text: &str) -> Field {
        let offset = self.strings.len() as u32;
        self.strings.extend_from_slice(text.as_bytes());
        self.strings.push(0);
        self.pool(Constant::Text(offset))
    }

    fn pool(&mut self, constant: Constant) -> Field {
        self.constants.push(constant);
        Field { is_register: false, index: self.constants.len() as u32 - 1 }
    }

    /// Adds an instruction both to the file and to the image.
    pub fn emit(&mut self, opcode: u32, [a, b, result]: [Field; 3], encoder: &mut Encoder) {
        self.check_place(encoder);
        let [a_kind, b_kind] = [a, b].map(|it| u32::from(it.is_register));
        let words = [opcode, a_kind, a.index, b_kind, b.index, result.index].map(u32::to_le_bytes);
        self.code.extend_from_slice(words.as_flattened());
        encoder.emit_bytes(words.as_flattened());
    }

    /// The file has no addresses, so an origin or data would make every later label wrong.
    fn check_place(&mut self, encoder: &mut Encoder) {
        let (number, address) = (self.code.len() / INSTRUCTION_BYTES, encoder.address());
        let displacement = address.wrapping_sub(number as i64);
        if displacement != std::mem::replace(&mut self.displacement, displacement) {
            let message = format!("instruction {number} would be at address {address}");
            let help = "an fsh program starts at 0 and holds nothing but instructions";
            encoder.advise(ProblemKind::Placement, None, &message, help);
        }
    }

    pub fn file(&self) -> Vec<u8> {
        self.write().expect("a header without sections, written to memory, cannot fail")
    }

    fn write(&self) -> object::write::Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut writer = Writer::new(Endianness::Little, true, &mut file);
        let segments = [&self.code[..], &self.pool_segment(), &[]];
        writer.reserve_file_header();
        writer.reserve_program_headers(segments.len() as u32);
        let offsets = segments.map(|segment| writer.reserve(segment.len() as u64, 1));
        writer.write_file_header(&FileHeader { e_type: elf::ET_EXEC, ..FileHeader::default() })?;
        for (segment, offset) in segments.iter().zip(offsets) {
            writer.write_program_header(&ProgramHeader {
                p_type: elf::PT_LOAD,
                p_flags: elf::ProgramFlags::default(),
                p_offset: offset,
                p_vaddr: 0,
                p_paddr: 0,
                p_filesz: segment.len() as u64,
                p_memsz: segment.len() as u64,
                p_align: 32,
            });
        }
        segments.iter().for_each(|segment| writer.write(segment));
        Ok(file)
    }

    /// An entry for each constant, of a type and a value in 64 bits each, and then the strings.
    fn pool_segment(&self) -> Vec<u8> {
        let strings_start = self.constants.len() * CONSTANT_BYTES;
        let mut segment = Vec::with_capacity(strings_start + self.strings.len());
        for constant in &self.constants {
            let (kind, value): (u64, u64) = match *constant {
                Constant::Number(number) => (0, (number as u32).into()),
                Constant::Text(offset) => (1, strings_start as u64 + u64::from(offset)),
            };
            segment.extend_from_slice([kind, value].map(u64::to_le_bytes).as_flattened());
        }
        segment.extend_from_slice(&self.strings);
        segment
    }
}
