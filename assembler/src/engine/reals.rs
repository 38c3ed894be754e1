//! Operators on real numbers. These have no place on the tape, so what they are made of is pinned.

use super::Evaluator;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Binary, Number, Value};
use crate::parse::{Reals, as_real};
use crate::source::Span;

impl Evaluator<'_, '_> {
    /// Applies an operator if it has a meaning for real numbers.
    pub fn real_binary(
        &mut self,
        op: Binary,
        left: &Value,
        right: &Value,
        span: Span,
    ) -> Result<Option<Value>> {
        use Binary::*;
        let (a, b) = (as_real(self, left, span)?, as_real(self, right, span)?);
        let truth = |holds| Ok(Some(Value::fixed(self.dialect.arithmetic.boolean(holds))));
        let result = match op {
            Divide | Quotient | Remainder if b == 0.0 => {
                return Err(Fault::new(span, "division by zero"));
            }
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide | Quotient => a / b,
            Remainder if self.dialect.reals == Reals::Cut => a % b,
            Power => a.powf(b),
            Equal => return truth(a == b),
            NotEqual => return truth(a != b),
            Less => return truth(a < b),
            LessOrEqual => return truth(a <= b),
            Greater => return truth(a > b),
            GreaterOrEqual => return truth(a >= b),
            _ => return Ok(None),
        };
        Value::real(result).map(Some).map_err(|why| Fault::new(span, why))
    }

    /// The integer that stands for a real number.
    pub fn cut_real(&self, real: f64, span: Span) -> Result<Number> {
        let real = if self.context.rounds_reals { (real + 0.5).floor() } else { real };
        let message = match self.dialect.reals {
            Reals::Cut if real.abs() < 2f64.powi(63) => return Ok(Number::fixed(real as i64)),
            Reals::Cut => format!("{real:e} does not fit in 64 bits"),
            _ => format!("expected an integer, found the real number {real:?}"),
        };
        Err(Fault::new(span, message))
    }
}
