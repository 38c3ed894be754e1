//! Real numbers in the source: their notation, and functions of them.

use super::{Host, Parser};
use crate::diagnostic::{Fault, Result};
use crate::expr::Value;
use crate::source::Span;

impl Parser<'_> {
    /// Emits the real number that is next, if one is: digits with a fraction or an exponent.
    pub fn emit_real(&mut self) -> Result<bool> {
        let text = &self.text[self.at..];
        let digits = |from: usize| {
            let mut end = from;
            while text[end].is_ascii_digit() {
                end += 1;
            }
            end
        };
        let whole = digits(0);
        let mut end = if whole > 0 && text[whole] == b'.' { digits(whole + 1) } else { whole };
        if end > 0 && text[end] | 0x20 == b'e' && self.context.numbers.radix < 15 {
            let first = end + 1 + usize::from(matches!(text[end + 1], b'+' | b'-'));
            if text[first].is_ascii_digit() {
                end = digits(first);
            }
        }
        if end == whole || text[end].is_ascii_alphanumeric() {
            return Ok(false);
        }
        let span = self.span(self.at, self.at + end);
        let real = self.slice(span).parse().unwrap_or(f64::INFINITY);
        self.emit_constant(Value::real(real).map_err(|why| Fault::new(span, why))?);
        self.advance(end);
        Ok(true)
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
