//! What the assembler must know of a CPU besides its instructions.

use std::num::NonZeroU64;

/// The order of the parts of a value that takes several units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ByteOrder {
    /// Lowest part first.
    #[default]
    Little,
    /// Highest part first.
    Big,
}

/// A CPU's memory and notation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The name, in lower case.
    pub name: String,
    /// The names of the CPUs whose source it can run, as the R800 can the Z80's.
    pub extends: Vec<String>,
    /// The bits that one address holds. An image stores a unit in whole bytes, in `byte_order`.
    pub unit_bits: u32,
    /// The order of the units in a word, and of the bytes in a unit.
    pub byte_order: ByteOrder,
    /// The number of addresses: code may end at this address but not pass it.
    pub address_limit: u64,
    /// The size of the blocks within which the program counter wraps, if that is less than all.
    pub counter_block: Option<NonZeroU64>,
    /// ELF's `e_machine`, or 0.
    pub elf_machine: u16,
    /// ELF's `e_flags`, which tell the CPUs of one machine number apart.
    pub elf_flags: u32,
    /// Registers, conditions and keywords.
    pub words: Vec<Word>,
    /// How operands are written.
    pub notation: Notation,
    /// Whether [`encode`](super::Cpu::encode) keeps state. If so, it sees every instruction of
    /// every pass, in order; if not, only those that may have changed.
    pub stateful: bool,
    /// The names of the warnings that it can give.
    pub warnings: Vec<String>,
    /// The mnemonics that jump or call to their last value and cannot switch a bank on the way.
    pub jumps: Vec<String>,
    /// The fill value that is the default with this CPU, if not the syntax's.
    pub fill: Option<u32>,
    /// Whether a program can hold data among its instructions.
    pub holds_data: bool,
}

impl Description {
    /// A little-endian CPU with 64 KiB of bytes, no registers and plain operands.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            extends: Vec::new(),
            unit_bits: 8,
            byte_order: ByteOrder::Little,
            address_limit: 0x1_0000,
            counter_block: None,
            elf_machine: 0,
            elf_flags: 0,
            words: Vec::new(),
            notation: Notation::default(),
            stateful: false,
            warnings: Vec::new(),
            jumps: Vec::new(),
            fill: None,
            holds_data: true,
        }
    }

    /// Whether it is the CPU with this name, in any letter case, or extends that one.
    pub(crate) fn runs(&self, name: &str) -> bool {
        self.extends.iter().chain([&self.name]).any(|it| it.eq_ignore_ascii_case(name))
    }

    /// Adds words of one kind.
    pub fn with_words(mut self, kind: WordKind, names: &[&str]) -> Self {
        self.words.extend(names.iter().map(|name| Word { name: name.to_lowercase(), kind }));
        self
    }

    /// The bytes that an image spends on one unit.
    pub fn unit_bytes(&self) -> usize {
        self.unit_bits.div_ceil(8) as usize
    }

    /// The unit that an image stores as these bytes.
    pub fn unit(&self, bytes: &[u8]) -> u64 {
        let append = |unit: u64, &byte: &u8| unit << 8 | u64::from(byte);
        match self.byte_order {
            ByteOrder::Little => bytes.iter().rfold(0, append),
            ByteOrder::Big => bytes.iter().fold(0, append),
        }
    }
}

/// A name with a meaning of its own in an operand.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Word {
    /// The name, in lower case. It may end in `'`.
    pub name: String,
    /// What it is.
    pub kind: WordKind,
}

/// The kinds of [`Word`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WordKind {
    /// A register. The native syntax reserves its name and lets it be a value.
    Register,
    /// A condition, which is reserved and a value as a register is.
    Condition,
    /// A word that a symbol may share, such as the `z` of `z:address`. It is read as a word where
    /// it stands apart from any operator and the instruction has such a form.
    Keyword,
}

/// How a statement is cut into [`Piece`](super::Piece)s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notation {
    /// Parentheses around all of an operand are pieces, as in `(address)`. Otherwise they only
    /// group, unless they open with a register.
    pub indirect_parentheses: bool,
    /// A name before a parenthesised register is an offset, as in `field(r1)`, not a function.
    pub offset_before_parentheses: bool,
    /// Punctuation that is a piece where an expression could start, such as `#`, `<`, `@`, `*` or
    /// `[`. After `#` an expression starts regardless.
    pub prefixes: String,
    /// A blank ends a word's operand, so `r0 -1` is a word and a value, not a word and an offset.
    pub blanks_separate: bool,
    /// The core reads statements itself, in [`select_text`](super::Cpu::select_text).
    pub raw_text: bool,
}
