//! Runs postfix code.

use super::Op;
use super::arithmetic::{self, Number, Outcome};

/// The state that the expressions of one instruction share.
#[derive(Default)]
pub struct Machine {
    pub variables: [i128; 26],
    /// `$$`.
    pub start: i128,
    /// `$.`.
    pub end: i128,
    /// The first `%%` of the next item.
    pub index: i128,
    /// The steps of code that have been run.
    pub steps: u64,
    /// The steps of all long output lists.
    pub long_steps: u64,
    stack: Vec<Number>,
}

impl Machine {
    /// The value that the code leaves, or 0 if it only assigns.
    pub fn run(&mut self, code: &[Op], operands: &[i128]) -> Outcome<i128> {
        self.steps += code.len() as u64;
        self.stack.clear();
        let mut next = 0;
        while let Some(&op) = code.get(next) {
            next += 1;
            let value = match op {
                Op::Integer(value) => Number::Integer(value),
                Op::Real(value) => Number::Real(value),
                Op::Variable(variable) => Number::Integer(self.variables[variable as usize]),
                Op::Operand(number) => {
                    Number::Integer(operands.get(number as usize).copied().unwrap_or(0))
                }
                Op::Start => Number::Integer(self.start),
                Op::End => Number::Integer(self.end),
                Op::Index(before) => Number::Integer(self.index + i128::from(before)),
                Op::Unary(operator) => arithmetic::unary(operator, self.pop())?,
                Op::Binary(operator) => {
                    let right = self.pop();
                    arithmetic::binary(operator, self.pop(), right)?
                }
                Op::Store(variable) => {
                    self.variables[variable as usize] = self.pop().integer()?;
                    continue;
                }
                Op::SkipIfZero(count) => {
                    next += if self.pop().is_zero() { count as usize } else { 0 };
                    continue;
                }
                Op::Skip(count) => {
                    next += count as usize;
                    continue;
                }
            };
            self.stack.push(value);
        }
        self.pop().integer()
    }

    fn pop(&mut self) -> Number {
        self.stack.pop().unwrap_or(Number::Integer(0))
    }
}
