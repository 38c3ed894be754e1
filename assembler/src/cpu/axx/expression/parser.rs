//! Reads expressions, in a pattern file or in a source of the `axx` syntax.

use std::ops::Range;

use super::{Binary, Op, Unary};
use crate::cpu::axx::Format;
use crate::cpu::axx::symbols::{Moment, Symbols};
use crate::cpu::axx::text::{is_label, is_word, run_end, skip_blanks};
use crate::diagnostic::quoted;

/// How deep brackets and operators may nest.
const DEEPEST: u32 = 256;

/// Where an expression stands, which decides what it can hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In the source.
    Source,
    /// In the source, where a pattern asks for a real.
    Real,
    /// In the pattern file, beside a pattern that captures this set of variables.
    Pattern { captured: u32 },
}

/// What the names in an expression mean.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub format: Format,
    pub place: Place,
    pub symbols: &'a Symbols,
    pub moment: Moment,
}

/// The code of expressions, and the labels that it reads.
#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    /// Where in the text the name of each [`Op::Operand`] is.
    pub labels: Vec<Range<usize>>,
}

/// Why a text is not an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExpressionError {
    /// This should stand at that offset.
    Expected(&'static str, usize),
    /// No symbol starts at that offset.
    NoSymbol(usize),
    /// It is an expression, but beyond this assembler.
    Refused(String),
}

impl ExpressionError {
    /// The cause in words.
    pub fn describe(self, text: &str) -> String {
        match self {
            Self::Expected(what, at) if at >= text.len() => format!("expected {what} at the end"),
            Self::Expected(what, at) => format!("expected {what} at {}", quoted(text[at..].trim())),
            Self::NoSymbol(at) => {
                format!("no symbol {} is defined", quoted(&text[at..run_end(text, at, is_word)]))
            }
            Self::Refused(why) => why,
        }
    }
}

/// Appends the expressions of one text to some [`Code`].
pub struct ExpressionParser<'a> {
    text: &'a str,
    scope: Scope<'a>,
    pub code: &'a mut Code,
    /// The next offset, which is never that of a blank.
    pub at: usize,
    /// The `%%`s read since this was last reset.
    pub indexes: u32,
    depth: u32,
    /// The `?`s that wait for their `:`.
    open_choices: u32,
}

pub type Parsed<T = ()> = Result<T, ExpressionError>;

impl<'a> ExpressionParser<'a> {
    pub fn new(text: &'a str, at: usize, scope: Scope<'a>, code: &'a mut Code) -> Self {
        Self { text, scope, code, at: skip_blanks(text, at), indexes: 0, depth: 0, open_choices: 0 }
    }

    /// What has not been read.
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Reads the token if it is next.
    pub fn take(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token.as_bytes());
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    /// Reads a token, given in back quotes.
    pub fn expect(&mut self, quoted: &'static str) -> Parsed {
        if self.take(quoted.trim_matches('`')) { Ok(()) } else { self.expected(quoted) }
    }

    pub fn expect_end(&self, or_else: &'static str) -> Parsed {
        if self.rest().is_empty() { Ok(()) } else { self.expected(or_else) }
    }

    fn expected(&self, what: &'static str) -> Parsed {
        Err(ExpressionError::Expected(what, self.at))
    }

    /// Reads as much as makes one expression.
    pub fn expression(&mut self) -> Parsed {
        self.operators_from(0)?;
        if self.scope.format == Format::Column || !self.take("?") {
            return Ok(());
        }
        let condition = self.code.ops.len();
        self.code.ops.push(Op::SkipIfZero(0));
        self.open_choices += 1;
        self.deeper(Self::expression)?;
        self.open_choices -= 1;
        let between = self.code.ops.len();
        self.code.ops.push(Op::Skip(0));
        self.expect("`:`")?;
        self.deeper(Self::expression)?;
        self.code.ops[condition] = Op::SkipIfZero((between - condition) as u32);
        self.code.ops[between] = Op::Skip((self.code.ops.len() - between - 1) as u32);
        Ok(())
    }

    /// Reads a primary with its prefix operators.
    pub fn factor(&mut self) -> Parsed {
        let operator = match self.rest() {
            [b'-', ..] => Unary::Negate,
            [b'~', ..] => Unary::Complement,
            [b'@', ..] => Unary::BitLength,
            _ => return self.primary(),
        };
        self.advance(1);
        self.deeper(Self::factor)?;
        self.code.ops.push(Op::Unary(operator));
        Ok(())
    }

    /// Runs `read` one level down, which bounds the recursion.
    pub fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == DEEPEST {
            let why = format!("brackets and operators nest deeper than the limit of {DEEPEST}");
            return Err(ExpressionError::Refused(why));
        }
        self.depth += 1;
        let parsed = read(self);
        self.depth -= 1;
        parsed
    }

    fn operators_from(&mut self, loosest: u8) -> Parsed {
        self.factor()?;
        while let Some((operator, level, length)) = self.next_operator()
            && level >= loosest
        {
            self.advance(length);
            self.deeper(|parser| parser.operators_from(level + 1))?;
            self.code.ops.push(Op::Binary(operator));
        }
        Ok(())
    }

    /// The operator, its level and its length. A higher level binds more tightly.
    fn next_operator(&self) -> Option<(Binary, u8, usize)> {
        use Binary::*;
        let colon = self.scope.format == Format::Colon;
        Some(match self.rest() {
            [b'*', b'*', ..] => (Power, 10, 2),
            [b'*', ..] => (Multiply, 9, 1),
            [b'/', b'/', ..] if colon => (DivideDown, 9, 2),
            [b'/', ..] if self.scope.place == Place::Real => (DivideReals, 9, 1),
            [b'/', ..] => (if colon { Divide } else { DivideDown }, 9, 1),
            [b'%', ..] if !self.at_index_reset() => (Modulo, 9, 1),
            [b'+', ..] => (Add, 8, 1),
            [b'-', ..] => (Subtract, 8, 1),
            [b'<', b'<', ..] => (ShiftLeft, 7, 2),
            [b'>', b'>', ..] => (ShiftRight, 7, 2),
            [b'&', b'&', ..] => (if colon { Both } else { AndThen }, 1, 2),
            [b'|', b'|', ..] => (if colon { Either } else { OrElse }, 0, 2),
            [b'&', ..] => (And, 6, 1),
            [b'|', ..] => (Or, 5, 1),
            [b'^', ..] => (Xor, 4, 1),
            [b'\'', ..] if self.at_sign_extension() => (SignExtend, 3, 1),
            [b'<', b'=', ..] => (LessOrEqual, 2, 2),
            [b'>', b'=', ..] => (GreaterOrEqual, 2, 2),
            [b'<', ..] => (Less, 2, 1),
            [b'>', ..] => (Greater, 2, 1),
            [b'=', b'=', ..] => (Equal, 2, 2),
            [b'!', b'=', ..] => (NotEqual, 2, 2),
            _ => return None,
        })
    }

    /// Whether `%0` is next, and not the start of a remainder such as `%0x10`.
    fn at_index_reset(&self) -> bool {
        matches!(self.scope.place, Place::Pattern { .. })
            && matches!(self.rest(), [b'%', b'0'] | [b'%', b'0', b' ' | b'\t' | b',' | b']', ..])
    }

    /// In the source a `'` with no width after it belongs to a name, as in `af'`.
    fn at_sign_extension(&self) -> bool {
        let after = self.text.as_bytes().get(skip_blanks(self.text, self.at + 1));
        match self.scope.place {
            Place::Pattern { .. } => true,
            _ => after.is_some_and(|&it| it.is_ascii_digit() || it == b'('),
        }
    }

    fn primary(&mut self) -> Parsed {
        let colon = self.scope.format == Format::Colon;
        let in_pattern = matches!(self.scope.place, Place::Pattern { .. });
        match self.rest() {
            [b'(', ..] => self.bracketed(1, None),
            [b'$', b'$', ..] => self.token(2, Op::Start),
            [b'$', b'.', ..] if colon => self.token(2, Op::End),
            [b'%', b'%', ..] if colon && in_pattern => {
                self.indexes += 1;
                self.token(2, Op::Index(self.indexes - 1))
            }
            [b'*', b'(', ..] if colon => {
                self.advance(2);
                self.deeper(Self::expression)?;
                self.expect("`,`")?;
                self.bracketed(0, Some(Op::Binary(Binary::ShiftBytes)))
            }
            [b'n', b'o', b't', b'(', ..] if colon => self.bracketed(4, Some(Op::Unary(Unary::Not))),
            [b'#', ..] => self.symbol(),
            [b'\'', ..] if colon => self.character(),
            [b'0'..=b'9', ..] => self.number(),
            [b'.', b'0'..=b'9', ..] if self.scope.place == Place::Real => self.number(),
            [b'!', b'!', b'!', ..] if in_pattern => refuse("`!!!`, of VLIW bundles,"),
            [b'!', first, ..] if !colon && is_label(*first) => {
                self.at += 1;
                self.name()
            }
            [b'a'..=b'z', ..] if in_pattern && self.is_one_letter(self.at) => self.variable(),
            [first, ..] if colon && is_label(*first) => self.name(),
            _ => self.expected("a value"),
        }
    }

    /// Reads an opening of this length, an expression and `)`.
    fn bracketed(&mut self, opening: usize, then: Option<Op>) -> Parsed {
        self.advance(opening);
        self.deeper(Self::expression)?;
        self.code.ops.extend(then);
        self.expect("`)`")
    }

    fn is_one_letter(&self, at: usize) -> bool {
        run_end(self.text, at, is_label) == at + 1
    }

    fn variable(&mut self) -> Parsed {
        let variable = self.rest()[0] - b'a';
        self.advance(1);
        if self.take(":=") {
            self.deeper(Self::expression)?;
            self.code.ops.push(Op::Store(variable));
        }
        self.token(0, Op::Variable(variable))
    }

    fn symbol(&mut self) -> Parsed {
        let Scope { format, place, symbols, moment } = self.scope;
        if let (Format::Column, Place::Pattern { captured }) = (format, place)
            && let [_, letter @ b'a'..=b'z', ..] = self.rest()
            && self.is_one_letter(self.at + 1)
            && captured >> (letter - b'a') & 1 == 1
        {
            return self.token(2, Op::Variable(letter - b'a'));
        }
        let found = symbols.find(self.text, self.at + 1, moment);
        let found = found.ok_or(ExpressionError::NoSymbol(self.at + 1))?;
        self.token(found.end - self.at, Op::Integer(found.value))
    }

    fn name(&mut self) -> Parsed {
        let name = self.at..run_end(self.text, self.at, is_label);
        let braced = self.text.as_bytes().get(name.end) == Some(&b'{');
        let op = match &self.text[name.clone()] {
            word @ ("flt" | "dbl" | "qad" | "enflt" | "endbl") if braced => {
                return refuse(&format!("`{word}{{}}`"));
            }
            "inf" if self.scope.place == Place::Real => Op::Real(f64::INFINITY),
            "nan" if self.scope.place == Place::Real => Op::Real(f64::NAN),
            _ => {
                self.code.labels.push(name.clone());
                Op::Operand(self.code.labels.len() as u32 - 1)
            }
        };
        self.token(name.len() + usize::from(self.is_labels_colon(name.end)), op)
    }

    /// Whether a label's own colon stands here, as axx lets it where the label is used. A colon
    /// before an operand parts it from the label.
    fn is_labels_colon(&self, at: usize) -> bool {
        let bytes = self.text.as_bytes();
        bytes.get(at) == Some(&b':')
            && match bytes.get(skip_blanks(self.text, at + 1)) {
                Some(b'-' | b'*' | b'%') => self.open_choices == 0,
                Some(&next) => !is_label(next) && !b"([$#'~@=".contains(&next),
                None => true,
            }
    }

    fn character(&mut self) -> Parsed {
        let Some((value, length)) = super::literal::character(&self.text[self.at..]) else {
            return self.expected("one character in quotes");
        };
        self.token(length, Op::Integer(value.into()))
    }

    fn number(&mut self) -> Parsed {
        let text = &self.text[self.at..];
        let (op, length) = super::literal::number(text, self.scope.format, self.scope.place)?;
        self.token(length, op)
    }

    /// Reads a token of this length that stands for one step.
    fn token(&mut self, length: usize, op: Op) -> Parsed {
        self.advance(length);
        self.code.ops.push(op);
        Ok(())
    }

    fn advance(&mut self, length: usize) {
        self.at = skip_blanks(self.text, self.at + length);
    }
}

fn refuse(feature: &str) -> Parsed {
    Err(ExpressionError::Refused(format!("axx's {feature} is not supported")))
}
