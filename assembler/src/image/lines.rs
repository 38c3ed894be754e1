//! The record of each statement, for listings, maps and debug information.

use std::ops::Range;

use crate::cpu::Cycles;
use crate::source::Span;

/// One execution of one statement. Comments, blank lines, skipped branches and the bodies of
/// definitions have no record: they are the text between two records of one expansion. Nor has
/// an `IF`, `ELSE` or `ENDIF` in a macro or a repeat.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The statement with its label, and without its comment.
    pub span: Span,
    /// The index of the [`Expansion`] that it ran in.
    pub expansion: u32,
    /// The index of the [`Section`](super::Section) that is open at its start.
    pub section: Option<u32>,
    /// What it did.
    pub kind: LineKind,
    /// The run address at its start.
    pub run: u64,
    /// The load address at its start.
    pub load: u64,
    /// Its bytes in [`Assembly::emitted`](super::Assembly::emitted).
    pub bytes: Range<u32>,
    /// The `LIST` setting: 0 off, 1 on, 2 on with the variables of repeats.
    pub list: u8,
}

/// What a [`Line`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineKind {
    /// An instruction, with its clock cycles if the CPU gives them.
    Code(Option<Cycles>),
    /// Data items.
    Data,
    /// A run of one value, from `DS` or `ALIGN`.
    Fill,
    /// The bytes of a file.
    Binary,
    /// It set aside this many units without writing them.
    Reserved(u64),
    /// It only defined a label.
    Label,
    /// It gave a constant or a variable this integer.
    Number(i64),
    /// It gave a constant or a variable another kind of value, shown here.
    Value(Box<str>),
    /// The expansion starts here. The span is empty, at the start of its body.
    Enter,
    /// The expansion ends here. The span is empty, at the place where reading stopped.
    Leave,
    /// Anything else.
    Other,
}

/// A file, a macro call or one round of a repeat.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expansion {
    /// Which of them.
    pub kind: ExpansionKind,
    /// The index of the expansion that holds `call`; nothing for a file that a setting names.
    pub parent: Option<u32>,
    /// The statement that started it.
    pub call: Span,
    /// The text that it runs.
    pub body: Span,
}

/// The kinds of [`Expansion`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExpansionKind {
    /// A source file.
    File,
    /// A call of the macro with this name.
    Macro(String),
    /// One round of a repeat.
    Round {
        /// The round, from 0.
        index: u64,
        /// The number of rounds, if it is known beforehand.
        count: Option<u64>,
        /// The element of the array that is gone through, as shown to users.
        element: Option<String>,
    },
}
