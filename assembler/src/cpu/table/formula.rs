//! The arithmetic in a table: conditions, cycle counts, and the origins of relative operands.

use super::definition::Definition;
use super::scanner::{Parsed, Scanner};
use crate::cpu::Encoder;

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
    Binary(Operator, Box<(Formula, Formula)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Operator {
    Or, And, Equal, Unequal, AtMost, AtLeast, Less, Greater, BitOr, BitXor, BitAnd,
    ShiftLeft, ShiftRight, Add, Subtract, Multiply, Divide,
    /// The number of 1 bits in the left side.
    Ones,
}

/// Longer spellings come first. The precedence is Rust's, so `a & 1 == 1` needs no brackets.
#[rustfmt::skip]
const OPERATORS: &[(&str, Operator, u8)] = &[
    ("||", Operator::Or, 1), ("&&", Operator::And, 2),
    ("<<", Operator::ShiftLeft, 7), (">>", Operator::ShiftRight, 7),
    ("==", Operator::Equal, 3), ("!=", Operator::Unequal, 3),
    ("<=", Operator::AtMost, 3), (">=", Operator::AtLeast, 3),
    ("<", Operator::Less, 3), (">", Operator::Greater, 3),
    ("|", Operator::BitOr, 4), ("^", Operator::BitXor, 5), ("&", Operator::BitAnd, 6),
    ("+", Operator::Add, 8), ("-", Operator::Subtract, 8),
    ("*", Operator::Multiply, 9), ("/", Operator::Divide, 9),
];

impl Operator {
    fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Or => (left != 0 || right != 0) as i64,
            Self::And => (left != 0 && right != 0) as i64,
            Self::Equal => (left == right) as i64,
            Self::Unequal => (left != right) as i64,
            Self::AtMost => (left <= right) as i64,
            Self::AtLeast => (left >= right) as i64,
            Self::Less => (left < right) as i64,
            Self::Greater => (left > right) as i64,
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::BitAnd => left & right,
            Self::ShiftLeft => left.unbounded_shl(right.clamp(0, 64) as u32),
            Self::ShiftRight => left >> right.clamp(0, 63),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right).unwrap_or(0),
            Self::Ones => left.count_ones().into(),
        }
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
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (&Self::Number(left), &Self::Number(right)) => {
                Self::Number(operator.apply(left, right))
            }
            _ => Self::Binary(operator, Box::new((left, right))),
        }
    }

    /// The formula with each capture replaced.
    pub fn bind(&self, capture: &dyn Fn(usize) -> Self) -> Self {
        match self {
            Self::Capture(index) => capture(*index),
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
            Self::Binary(operator, sides) => {
                Some(operator.apply(sides.0.evaluate(scope)?, sides.1.evaluate(scope)?))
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
            match OPERATORS.iter().find(|it| ahead.eat(it.0)) {
                Some(&(_, operator, level)) if level >= loosest => {
                    *self.text = ahead;
                    left = Formula::binary(operator, left, self.binary(level + 1)?);
                }
                _ => break,
            }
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
            b'-' => (Operator::Subtract, 0),
            b'~' => (Operator::BitXor, -1),
            b'!' => (Operator::Equal, 0),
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
            "ones" => Ok(Formula::binary(Operator::Ones, self.bracketed()?, Formula::Number(0))),
            name => (self.lookup)(name).ok_or_else(|| {
                self.text.fault(start, format!("`{name}` has no value here")).help(
                    "a formula can name `here`, `next`, a state, and a set or value that its row \
                     captures",
                )
            }),
        }
    }
}
