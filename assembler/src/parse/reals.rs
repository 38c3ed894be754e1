//! Real numbers in the source: their notation, and functions of them.

use super::{Dialect, Host, Parser, Reader, Reals};
use crate::diagnostic::{Fault, Result, bail};
use crate::expr::Binary;
use crate::source::Span;
use crate::value::Value;

/// Emits the real number that is next, if one is: digits with a fraction or an exponent.
pub(super) fn emit_real(parser: &mut Parser) -> Result<bool> {
    let text = &parser.text[parser.at..];
    let digits = |from: usize| {
        let mut end = from;
        while text[end].is_ascii_digit() {
            end += 1;
        }
        end
    };
    let whole = digits(0);
    let mut end = if whole > 0 && text[whole] == b'.' { digits(whole + 1) } else { whole };
    if end > 0 && text[end] | 0x20 == b'e' && parser.reader.rules().numbers.radix < 15 {
        let first = end + 1 + usize::from(matches!(text[end + 1], b'+' | b'-'));
        if text[first].is_ascii_digit() {
            end = digits(first);
        }
    }
    if end == whole || text[end].is_ascii_alphanumeric() {
        return Ok(false);
    }
    let span = parser.span(parser.at, parser.at + end);
    let real = parser.slice(span).parse().unwrap_or(f64::INFINITY);
    parser.emit_constant(Value::real(real).map_err(|why| Fault::new(span, why))?);
    parser.advance(end);
    Ok(true)
}

impl Reader {
    /// The integer that stands for a real number.
    pub fn whole_number(&self, real: f64, span: Span) -> Result<i64> {
        let whole = match self.rules().reals {
            Reals::Cut => real,
            Reals::Rounded => (real + 0.5).floor(),
            _ => {
                bail!(span, "expected an integer, found the real number {real:?}");
            }
        };
        let too_large = || Fault::new(span, format!("{whole:e} does not fit in 64 bits"));
        (whole.abs() < 2f64.powi(63)).then_some(whole as i64).ok_or_else(too_large)
    }
}

impl Dialect {
    /// Applies an operator, if it has a meaning for real numbers.
    pub fn real_binary(
        &self,
        op: Binary,
        left: f64,
        right: f64,
    ) -> Option<Result<Value, &'static str>> {
        use Binary::*;
        let truth = |holds| Ok(Value::fixed(self.arithmetic.boolean(holds)));
        Some(match op {
            Divide | Quotient | Remainder if right == 0.0 => Err("division by zero"),
            Add => Value::real(left + right),
            Subtract => Value::real(left - right),
            Multiply => Value::real(left * right),
            Divide | Quotient => Value::real(left / right),
            Remainder if self.reals == Reals::Cut => Value::real(left % right),
            Power => Value::real(left.powf(right)),
            Equal => truth(left == right),
            NotEqual => truth(left != right),
            Less => truth(left < right),
            LessOrEqual => truth(left <= right),
            Greater => truth(left > right),
            GreaterOrEqual => truth(left >= right),
            _ => return None,
        })
    }
}

/// A number of either kind as a real one.
pub(crate) fn as_real(host: &mut dyn Host, value: &Value, span: Span) -> Result<f64> {
    match value {
        Value::Real(real) => Ok(*real),
        other => Ok(host.integer(other, span)?.unwrap_or(0) as f64),
    }
}

/// The body of a built-in function of one real number.
pub(crate) fn real_function(
    host: &mut dyn Host,
    arguments: &[Value],
    span: Span,
    function: fn(f64) -> f64,
) -> Result<Value> {
    let argument = as_real(host, &arguments[0], span)?;
    Value::real(function(argument))
        .map_err(|_| Fault::new(span, format!("the function has no finite value at {argument}")))
}
