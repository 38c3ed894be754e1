//! What a syntax asks of a core that reads the source's expressions itself, as axx's does.

use std::ops::Range;

use super::Form;
use crate::expr::{Binary, Unary};

/// Reads and evaluates the expressions in directives, which may be wider than 64 bits.
pub(crate) trait ExpressionReader {
    /// Whether the directives of its sources start with a dot.
    fn has_dotted_directives(&self) -> bool;

    /// Reads the expression that starts the text. It may be the value of the constant `defines`.
    fn read(&mut self, text: &str, defines: Option<&str>) -> Result<CoreExpression, String>;

    /// The value of an expression that was read. Of a wide constant it gives the low 64 bits, and
    /// keeps the rest for the expressions that name it.
    fn evaluate(&mut self, form: Form, address: i64, labels: &[i64]) -> Result<i64, String>;

    /// Whether a wide constant has changed in this pass, so that the source must be read again.
    fn has_new_wide_constant(&self) -> bool;
}

/// An expression that the core has read.
pub(crate) struct CoreExpression {
    pub form: Form,
    /// The bytes that it takes up.
    pub length: usize,
    /// Where the names of its operands are.
    pub labels: Vec<Range<usize>>,
    pub reads_address: bool,
    /// The same in the assembler's own operators, if they have a match for each.
    pub estimate: Option<Vec<Estimate>>,
}

/// A step of postfix code over 64 bits, which nearly always gives what the core would.
#[derive(Clone, Copy)]
pub(crate) enum Estimate {
    Number(i64),
    /// By its index in [`CoreExpression::labels`].
    Label(usize),
    Address,
    Unary(Unary),
    Binary(Binary),
}
