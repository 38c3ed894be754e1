//! What the assembler asks of a CPU.

use std::any::Any;
use std::ops::Range;

use super::{Description, Encoder, ExpressionReader};

/// A part of an instruction's operands. Blanks are not pieces.
///
/// | Source | Pieces |
/// |---|---|
/// | `a,(ix-2)` | `a` `,` `(` `ix` `+` value `)`; the value is -2, and the piece is always `+` |
/// | `(zp),y` | `(` value `)` `,` `y` |
/// | `[,--x]` | `[` `,` `-` `-` `x` `]` |
/// | `z:table+1,x` | `z` `:` value `,` `x` |
/// | `a.1,flags.3` | `a` `.` value `,` value `.` value |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Piece<'a> {
    /// One of the description's words.
    Word(&'a str),
    /// An ASCII punctuation mark that is no part of an expression.
    Mark(char),
    /// An expression. [`Encoder::value`] numbers them from 0.
    Value,
}

/// A core's own note of what an instruction is, handed back to it in [`Cpu::encode`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Form(pub u64);

/// Why a core has no [`Form`] for a statement.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// It has no such instruction.
    NotMine,
    /// It has the instruction, but not with these operands. The message lists [`Cpu::forms`].
    NoSuchForm,
    /// It has the instruction, and this sentence says what is wrong with it.
    Wrong(String),
}

/// A statement as text, for a core whose notation is [`raw_text`](super::Notation::raw_text).
pub trait Statement {
    /// The statement without its label and its comment.
    fn text(&self) -> &str;

    /// The end of the longest expression of the source's syntax that starts at `range.start` and
    /// lies within `range`, if there is one.
    fn expression_end(&mut self, range: Range<usize>) -> Option<usize>;

    /// Makes the expression in `range` the instruction's next value.
    fn capture(&mut self, range: Range<usize>);

    /// Makes the symbol of this name the instruction's next value.
    fn capture_symbol(&mut self, name: &str);

    /// Counts work that the source or the CPU's file can make as large as it likes, in steps of
    /// about ten nanoseconds.
    fn spend(&mut self, steps: usize);
}

/// What a core has to say when a pass is over.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassEnd {
    /// It used an address from the pass before that has since changed, so it needs another.
    pub unsettled: bool,
    /// An error of the program as a whole. It counts only after the last pass.
    pub error: Option<String>,
}

/// An instruction set. Directives of the CPU's own, such as `SETDP`, are instructions that emit
/// nothing.
pub trait Cpu: Any + Send {
    /// Its memory and notation.
    fn description(&self) -> Description;

    /// Every mnemonic, in lower case.
    fn mnemonics(&self) -> Vec<String>;

    /// Whether this lower-case word is a mnemonic. It is asked once for each word.
    fn knows(&self, mnemonic: &str) -> bool {
        self.mnemonics().iter().any(|known| known == mnemonic)
    }

    /// Whether a mnemonic is a directive, and so may have a dot before it, as in `.m16`.
    fn is_directive(&self, _mnemonic: &str) -> bool {
        false
    }

    /// The ways to write a mnemonic, one a line, as messages and `romsmith cpus` show them.
    fn forms(&self, _mnemonic: &str) -> Vec<String> {
        Vec::new()
    }

    /// Chooses by shape alone. The answer must depend on nothing but the arguments.
    fn select(&mut self, mnemonic: &str, operands: &[Piece]) -> Result<Form, Mismatch>;

    /// As [`select`](Self::select), for a core that reads statements as text. A pass that asks
    /// this at all asks it for every statement, so it outdates the forms of earlier passes.
    fn select_text(&mut self, _statement: &mut dyn Statement) -> Result<Form, Mismatch> {
        Err(Mismatch::NotMine)
    }

    /// Emits an instruction, in its shortest encoding that holds the values; an unknown value fits
    /// any. After reporting an error it still emits units, so that later addresses stay right.
    fn encode(&mut self, form: Form, encoder: &mut Encoder);

    /// Restarts whatever state a pass builds up.
    fn begin_pass(&mut self) {}

    /// Checks what can be checked only at the end of a pass.
    fn end_pass(&mut self) -> PassEnd {
        PassEnd::default()
    }

    /// For a machine whose programs are more than their units, as when they have a constant pool:
    /// the ELF file of the last pass. It takes the place of the raw image and of the usual ELF.
    fn executable(&self) -> Option<Vec<u8>> {
        None
    }

    /// For a core that reads the source's expressions itself.
    #[doc(hidden)]
    #[expect(private_interfaces, reason = "only a built-in core can have one")]
    fn expression_reader(&mut self) -> Option<&mut dyn ExpressionReader> {
        None
    }
}

/// Stands where no CPU has been chosen.
pub(crate) struct NoCpu;

impl Cpu for NoCpu {
    fn description(&self) -> Description {
        Description { address_limit: u64::MAX, ..Description::new("") }
    }

    fn mnemonics(&self) -> Vec<String> {
        Vec::new()
    }

    fn select(&mut self, _: &str, _: &[Piece]) -> Result<Form, Mismatch> {
        Err(Mismatch::NotMine)
    }

    fn encode(&mut self, _: Form, _: &mut Encoder) {}
}
