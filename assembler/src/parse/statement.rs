//! The one form of statement that every syntax lowers to.

use super::Host;
use crate::diagnostic::{Fault, Result, Severity};
use crate::expr::List;
use crate::expr::{Expr, Name, Op};
use crate::image::RegionKind;
use crate::layout::Origin;
use crate::source::Span;
use crate::value::Value;

/// The parts of parsed statements, in flat vectors so that parsing allocates nothing.
#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    pub constants: Vec<Value>,
    pub exprs: Vec<Expr>,
    pub parts: Vec<Part>,
    pub arguments: Vec<Argument>,
    pub names: Vec<Name>,
    pub faults: Vec<Fault>,
    pub regions: Vec<RegionHead>,
    pub sections: Vec<SectionHead>,
}

/// The lengths of the vectors of [`Code`].
#[derive(Clone, Copy, Default)]
pub(crate) struct CodeMark([usize; 9]);

impl Code {
    pub fn mark(&self) -> CodeMark {
        let Self { ops, constants, exprs, parts, arguments, names, faults, regions, sections } =
            self;
        let (a, b, c, d) = (ops.len(), constants.len(), exprs.len(), parts.len());
        CodeMark([
            a,
            b,
            c,
            d,
            arguments.len(),
            names.len(),
            faults.len(),
            regions.len(),
            sections.len(),
        ])
    }

    /// Forgets all that was parsed after `mark`.
    pub fn truncate(&mut self, CodeMark(lengths): CodeMark) {
        self.ops.truncate(lengths[0]);
        self.constants.truncate(lengths[1]);
        self.exprs.truncate(lengths[2]);
        self.parts.truncate(lengths[3]);
        self.arguments.truncate(lengths[4]);
        self.names.truncate(lengths[5]);
        self.faults.truncate(lengths[6]);
        self.regions.truncate(lengths[7]);
        self.sections.truncate(lengths[8]);
    }

    pub fn add_region(&mut self, head: RegionHead) -> Action {
        self.regions.push(head);
        Action::Region(self.regions.len() as u32 - 1)
    }

    pub fn add_section(&mut self, head: SectionHead) -> Action {
        self.sections.push(head);
        Action::Section(self.sections.len() as u32 - 1)
    }
}

/// The operands of a statement that declares a region.
#[derive(Clone, Copy)]
pub(crate) struct RegionHead {
    pub name: Expr,
    pub start: Expr,
    pub size: Expr,
    /// The first and the last.
    pub banks: Option<[Expr; 2]>,
    pub kind: RegionKind,
}

/// The operands of a statement that starts a section. With no region, an address makes it a RAM
/// section of at most `size`, and without that too it goes on with an earlier one.
#[derive(Clone, Copy, Default)]
pub(crate) struct SectionHead {
    pub name: Expr,
    pub region: Option<Expr>,
    pub at: Option<Expr>,
    pub size: Option<Expr>,
    pub bank: Option<Expr>,
    pub with: Option<Expr>,
    pub align: Option<Expr>,
    pub run: Option<Expr>,
    pub is_optional: bool,
}

/// A part of an instruction's operands, which becomes one or more of the CPU's pieces.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    /// A word or a mark, by its number in the instruction's shape.
    Fixed(u16),
    /// An expression. Its value may turn out to be a register.
    Value(Expr),
    /// A macro parameter that is a whole operand, and so keeps the form of its argument.
    Parameter(u8),
}

/// An argument of a native macro, parsed in both of the ways that the body may use it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub parts: List,
    pub expr: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Statement {
    /// The name before the operation: an expression that ends in [`Op::Name`].
    pub label: Option<Expr>,
    pub action: Action,
    pub role: Role,
    pub span: Span,
    /// If it opens a body, the text up to the directive that closes it.
    pub body: Span,
    /// Where reading goes on.
    pub next: u32,
}

/// The part that a directive plays in the nesting of blocks, which can be told without parsing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    None,
    If,
    /// `ELSE` or `ELIF`.
    Else,
    EndIf,
    /// Leaves a macro or a repeat.
    Exit,
    Open(Body),
    /// Closes any kind of body whose [`bit`](Body::bit) is set.
    Close(u8),
}

/// The kinds of block whose text is set aside, to be run later or many times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Macro,
    Repeat,
    Function,
}

/// What a statement does. Unless it says otherwise, its label is the current address.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    None,
    /// It could not be parsed, for the reason with this index in [`Code::faults`].
    Invalid {
        fault: u32,
        names_a_value: bool,
    },
    /// `choices` counts the words and parentheses in `text` that could be read another way.
    Instruction {
        mnemonic: Name,
        parts: List,
        choices: u8,
        text: Span,
    },
    /// An instruction for a core that reads text. The mnemonic is empty if the core has named none.
    RawText {
        mnemonic: Name,
        text: Span,
    },
    Data {
        size: DataSize,
        items: List,
        strings: Strings,
    },
    /// `count` items of `bits`. Without a value they are the fill, or are only reserved.
    Space {
        bits: u8,
        count: Expr,
        value: Option<Expr>,
    },
    Align {
        to: Expr,
        value: Option<Expr>,
    },
    Origin {
        address: Expr,
        kind: Origin,
        bank: Option<Expr>,
    },
    Dephase,
    /// By their indexes in [`Code`].
    Region(u32),
    Section(u32),
    /// Refers to these names, and keeps their sections.
    Export(List),
    /// The label is the name defined.
    Define {
        kind: Definition,
        value: Expr,
    },
    /// Evaluates for the effect alone.
    Discard(Expr),
    If(Expr),
    ElseIf(Expr),
    Else,
    EndIf,
    Include(Expr),
    Binary {
        name: Expr,
        offset: Option<Expr>,
        length: Option<Expr>,
        /// Whether the file may end before `length` bytes.
        may_run_short: bool,
        /// Whether the bytes are stored as ZX0.
        is_compressed: bool,
    },
    /// The label is the macro's name, and `header` the text of its parameters.
    Macro {
        parameters: List,
        header: Span,
    },
    /// `arguments` are parsed for a native macro; a textual one has only their `text`.
    Call {
        index: u32,
        /// The offset of the macro's name.
        name: u32,
        arguments: List,
        text: Span,
    },
    /// As many rounds as the number says, or one for each element of the array.
    Repeat(Expr),
    /// Rounds for as long as the condition holds before each.
    While(Expr),
    /// Leaves the innermost expansion, or with `whole` all that remains of its repeat too.
    Exit {
        condition: Option<Expr>,
        whole: bool,
    },
    /// The label is the function's name. Without `expression` it has a body of statements.
    Function {
        parameters: List,
        expression: Option<Span>,
        may_be_in_expansion: bool,
    },
    Return(Option<Expr>),
    Begin(Block),
    End(Block),
    /// The label is the item.
    EnumItem(Option<Expr>),
    /// Makes these names private to the innermost scope.
    Local(List),
    /// One that `yields` leaves the CPU as it is if a setting has named a variant of this one.
    Cpu {
        name: Expr,
        yields: bool,
    },
    Entry {
        address: Option<Expr>,
        stop: Stop,
    },
    Message {
        severity: Severity,
        text: Expr,
    },
    Assert {
        condition: Expr,
        message: Option<Expr>,
    },
    /// Checks that the address is no further than the end of the 256-unit page that holds this one.
    CheckPage(Expr),
    List(Expr),
    /// Something that only one syntax has, which it carries out through the [`Host`].
    Custom {
        run: Hook,
        arguments: List,
        text: Span,
    },
}

/// Carries out an [`Action::Custom`].
pub(crate) type Hook = fn(&mut dyn Host, Given) -> Result<()>;

/// What a [`Hook`] is given: the expressions and the text of its action.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    pub exprs: &'a [Expr],
    pub text: Span,
    /// The body that the statement opens, or else the statement itself.
    pub body: Span,
}

/// Where a statement ends the source, as `END` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Nowhere,
    /// Outside all conditionals, blocks and expansions.
    AtTopLevel,
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DataSize {
    /// As many whole units as fit in so many bits, and at least one.
    Bits(u8),
    /// A byte if the value fits one, and else a word.
    Smallest,
}

/// What a string is as a data item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strings {
    /// An item for each byte.
    Bytes,
    /// An item for each character.
    Characters,
    /// One item: its value as a number.
    Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Constant,
    /// Declares a variable, once.
    Variable,
    /// Assigns to a variable, or else defines a constant.
    Assignment,
    /// Assigns to a variable, declaring it if need be.
    Set,
}

/// The kinds of block that run where they stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Block {
    /// Owns the local names in it. The label is its name and its address.
    Procedure,
    /// The label is its name.
    Enum,
    /// Its labels are offsets, and its own label is its size.
    Struct,
    /// Holds the names that [`Action::Local`] lists.
    Scope,
    /// Holds all names defined in it, and hides them from outside.
    Private,
    /// [`Action::Section`] opens it.
    Section,
    /// Gives the names that are defined in it, macros included, the label as a prefix.
    Module,
}
