//! axx expressions, as postfix code over 128-bit integers.

mod arithmetic;
mod literal;
mod machine;
mod parser;

pub use machine::Machine;
pub use parser::{Code, ExpressionError, ExpressionParser, Parsed, Place, Scope};

/// One step of postfix code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Integer(i128),
    Real(f64),
    Variable(u8),
    /// Takes a value and assigns it to a variable.
    Store(u8),
    /// The value with this number that the assembler supplies, such as a label's.
    Operand(u32),
    /// `$$`.
    Start,
    /// `$.`.
    End,
    /// A `%%`, after this many others in its item.
    Index(u32),
    Unary(Unary),
    Binary(Binary),
    /// Takes a value, and skips this many steps if it is 0.
    SkipIfZero(u32),
    Skip(u32),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Complement,
    BitLength,
    Not,
    /// The IEEE single bit pattern.
    Single,
    /// The IEEE double bit pattern.
    Double,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Power,
    Multiply,
    /// Rounds towards zero.
    Divide,
    DivideDown,
    DivideReals,
    Modulo,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    /// `*(v,n)`.
    ShiftBytes,
    And,
    Or,
    Xor,
    SignExtend,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    /// `&&` as 1 or 0.
    Both,
    /// `||` as 1 or 0.
    Either,
    /// `&&` as the deciding operand.
    AndThen,
    /// `||` as the deciding operand.
    OrElse,
}
