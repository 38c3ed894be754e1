//! The arithmetic in a table: conditions, cycle counts, and the origins of relative operands.

use super::definition::Definition;
use super::scanner::{Parsed, Scanner};
use crate::cpu::Encoder;
use crate::expr::{Arithmetic, Binary, Width};

/// Bounds the depth of a formula, and so the stack that reading and evaluating it take.
const MOST_TERMS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Formula {
    Number(i64),
    /// The address of the instruction.
    Here,
    /// The address after the instruction.
    Next,
    State(usize),
    /// In a row, its capture with this number; once bound, the instruction's value.
    Capture(usize),
    /// The number of 1 bits.
    Ones(Box<Formula>),
    Binary(Binary, Box<(Formula, Formula)>),
}

/// Longer spellings come first. The precedence is Rust's, so `a & 1 == 1` needs no brackets.
#[rustfmt::skip]
const OPERATORS: &[(&str, Binary)] = &[
    ("||", Binary::Either), ("&&", Binary::Both), ("==", Binary::Equal), ("!=", Binary::NotEqual),
    ("<<", Binary::ShiftLeft), ("<=", Binary::LessOrEqual), ("<", Binary::Less),
    (">>", Binary::ShiftRight), (">=", Binary::GreaterOrEqual), (">", Binary::Greater),
    ("|", Binary::Or), ("^", Binary::Xor), ("&", Binary::And),
    ("+", Binary::Add), ("-", Binary::Subtract), ("*", Binary::Multiply), ("/", Binary::Divide),
];

/// A formula cannot fail: an impossible quotient is 0, and a negative count shifts nothing.
fn apply(operator: Binary, left: i64, right: i64) -> i64 {
    const ARITHMETIC: Arithmetic = Arithmetic { width: Width::Signed64, truth: 1 };
    match operator {
        Binary::Divide => left.checked_div(right).unwrap_or(0),
        _ => ARITHMETIC.binary(operator, left, right).unwrap_or(left),
    }
}

/// What a formula can see while an instruction is encoded.
pub(super) struct Scope<'a> {
    pub table: &'a Definition,
    pub encoder: &'a mut Encoder,
    pub state: &'a mut [i64],
    /// The length of the instruction.
    pub units: i64,
}

impl Formula {
    /// Reads a formula. `lookup` gives the meaning of a capture's or a state's name.
    pub fn parse(text: &mut Scanner, lookup: &dyn Fn(&str) -> Option<Formula>) -> Parsed<Self> {
        FormulaParser { text, lookup, terms: 0 }.binary(1)
    }

    /// An operation, worked out at once if both sides are numbers.
    pub fn binary(operator: Binary, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (Self::Number(one), Self::Number(other)) => Self::Number(apply(operator, *one, *other)),
            _ => Self::Binary(operator, Box::new((left, right))),
        }
    }

    fn ones(self) -> Self {
        match self {
            Self::Number(value) => Self::Number(value.count_ones().into()),
            _ => Self::Ones(Box::new(self)),
        }
    }

    /// The formula with each capture replaced.
    pub fn bind(&self, capture: &dyn Fn(usize) -> Self) -> Self {
        match self {
            Self::Capture(index) => capture(*index),
            Self::Ones(inner) => inner.bind(capture).ones(),
            Self::Binary(operator, sides) => {
                Self::binary(*operator, sides.0.bind(capture), sides.1.bind(capture))
            }
            leaf => leaf.clone(),
        }
    }

    /// The first term, from the left, that `wanted` gives a result for.
    pub fn find<T>(&self, wanted: &dyn Fn(&Self) -> Option<T>) -> Option<T> {
        match self {
            Self::Binary(_, sides) => sides.0.find(wanted).or_else(|| sides.1.find(wanted)),
            Self::Ones(inner) => inner.find(wanted),
            leaf => wanted(leaf),
        }
    }

    pub fn reads_address(&self) -> bool {
        self.find(&|term| matches!(term, Self::Here | Self::Next).then_some(())).is_some()
    }

    /// The value, unless it depends on an operand that is still unknown.
    pub fn evaluate(&self, scope: &mut Scope) -> Option<i64> {
        match self {
            Self::Number(value) => Some(*value),
            Self::Here => Some(scope.encoder.address()),
            Self::Next => Some(scope.encoder.address().wrapping_add(scope.units)),
            Self::State(index) => Some(scope.state[*index]),
            Self::Capture(index) => scope.encoder.value(*index),
            Self::Ones(inner) => Some(inner.evaluate(scope)?.count_ones().into()),
            Self::Binary(operator, sides) => {
                Some(apply(*operator, sides.0.evaluate(scope)?, sides.1.evaluate(scope)?))
            }
        }
    }
}

struct FormulaParser<'a, 'text> {
    text: &'a mut Scanner<'text>,
    lookup: &'a dyn Fn(&str) -> Option<Formula>,
    terms: usize,
}

impl FormulaParser<'_, '_> {
    fn binary(&mut self, loosest: u8) -> Parsed<Formula> {
        let mut left = self.term()?;
        while self.text.peek().is_ascii_punctuation() {
            let mut ahead = *self.text;
            let next = OPERATORS.iter().find(|it| ahead.eat(it.0)).map(|it| it.1);
            let Some(operator) = next.filter(|it| it.level_in_c() >= loosest) else { break };
            *self.text = ahead;
            left = Formula::binary(operator, left, self.binary(operator.level_in_c() + 1)?);
        }
        Ok(left)
    }

    fn term(&mut self) -> Parsed<Formula> {
        let start = self.text.start();
        self.terms += 1;
        if self.terms > MOST_TERMS {
            return Err(self.text.fault(start, format!("a formula may have {MOST_TERMS} terms")));
        }
        let (operator, left) = match self.text.peek() {
            b'0'..=b'9' | b'$' | b'%' => return Ok(Formula::Number(self.text.number()?)),
            b'(' => return self.bracketed(),
            b'-' => (Binary::Subtract, 0),
            b'~' => (Binary::Xor, -1),
            b'!' => (Binary::Equal, 0),
            _ => return self.named(start),
        };
        self.text.at += 1;
        Ok(Formula::binary(operator, Formula::Number(left), self.term()?))
    }

    fn bracketed(&mut self) -> Parsed<Formula> {
        self.text.expect("(")?;
        let inner = self.binary(1)?;
        self.text.expect(")")?;
        Ok(inner)
    }

    fn named(&mut self, start: usize) -> Parsed<Formula> {
        match self.text.identifier() {
            "" => Err(self.text.expected("a formula")),
            "here" => Ok(Formula::Here),
            "next" => Ok(Formula::Next),
            "ones" => Ok(self.bracketed()?.ones()),
            name => (self.lookup)(name).ok_or_else(|| {
                self.text.fault(start, format!("`{name}` has no value here")).help(
                    "a formula can name `here`, `next`, a state, and a set or value that its row \
                     captures",
                )
            }),
        }
    }
}
