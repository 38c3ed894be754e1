//! Expressions in postfix form, as small `Copy` values in one flat vector.

use super::{Binary, Name, Unary};
use crate::source::Span;

/// A run of [`Op`]s that leaves one value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Expr {
    pub start: u32,
    pub end: u32,
    pub span: Span,
}

/// One step of an expression. `at` is the offset of its token in the expression's text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Number(i64),
    /// A string or other ready value, by its index among the parsed constants.
    Constant(u32),
    /// A register or condition.
    Word(Name),
    /// With `joined`, the value on the stack is first appended to the name.
    Name {
        reference: Reference,
        usage: Usage,
        joined: bool,
    },
    System {
        which: System,
        at: u32,
    },
    Unary(Unary),
    Binary {
        op: Binary,
        level: u8,
        at: u32,
    },
    /// Combines `count + 1` values by the `count` binary operators that follow, which are in source
    /// order, and warns if C would get another result.
    Chain {
        count: u32,
    },
    Array {
        count: u32,
        at: u32,
    },
    /// An array of the `count` values on top, as many times over as the value below them says.
    Repeat {
        count: u32,
    },
    /// Of the two runs of ops that follow, with these lengths, runs the first if the value on the
    /// stack is true, and else the second.
    Choose {
        then: u32,
        otherwise: u32,
    },
    /// Parentheses, which make a memory operand of a register and change nothing else.
    Indirect,
    Index,
    /// Calls the value below its `count` arguments.
    Call {
        count: u32,
        at: u32,
    },
    /// Calls the syntax's built-in function with this index.
    Builtin {
        index: u16,
        count: u32,
        at: u32,
    },
    Query {
        query: Query,
        at: u32,
    },
}

/// A name as the source writes it, before scopes give it a meaning.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub kind: NameKind,
    /// As it is spelt, with any prefix.
    pub name: Name,
    pub at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameKind {
    /// Sought from the innermost scope outwards.
    Plain,
    /// Outside all scopes. Its name is without any prefix.
    Global,
    /// `.x`: belongs to a `PROC`.
    Local,
    /// `@x`: belongs to a macro call or a round, and outside them to the label before it.
    Private,
    /// A label that may be defined many times. A reference to one has a direction.
    Anonymous {
        direction: Option<Direction>,
        /// Whether it belongs to a `PROC`.
        is_local: bool,
    },
    /// Left to the syntax's own hook, to which the number tells what it has read.
    Own(u8),
    /// The macro argument with this number.
    Parameter(u8),
}

/// Which way a reference to an anonymous label looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

/// What an expression wants of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Value,
    /// Its value, which must be a function or a charmap.
    Callee,
    /// Whether it has a value, from this pass or an earlier one.
    HasValue,
    /// Whether this pass has defined it so far.
    DefinedAbove,
    /// The index of the region or the section of this name.
    IndexIn(NameSpace),
    /// Whether there is a region or a section of this name, in this pass or an earlier one.
    IsIn(NameSpace),
}

/// The things whose names are apart from those of symbols. Each is a hidden symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameSpace {
    Region,
    Section,
}

impl NameSpace {
    /// What the name of that symbol ends in.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Region => " region",
            Self::Section => " section",
        }
    }
}

impl Usage {
    /// What is appended to the name.
    pub fn suffix(self) -> &'static str {
        if let Self::IndexIn(space) | Self::IsIn(space) = self { space.suffix() } else { "" }
    }
}

/// A value that the assembler itself keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    Address,
    LoadAddress,
    Pass,
    Stage2,
    Fill,
    /// The number of bytes that the last `INCBIN` read.
    BytesRead,
    RoundCount,
    Round,
    Element,
}

/// A question about the finished image, answered from the pass before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    Bank,
    MaxCycles,
    MinCycles,
    Sum,
    Crc16,
    Crc32,
    Xor,
    Peek,
    /// Each about the section with an index.
    Start,
    Size,
    Stored,
}

impl Query {
    pub fn arity(self) -> usize {
        if matches!(self, Self::Bank | Self::Peek | Self::Start | Self::Size | Self::Stored) {
            1
        } else {
            2
        }
    }
}

/// A run of items in some vector.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct List {
    pub start: u32,
    pub end: u32,
}

impl List {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}
