//! What the evaluator offers to a dialect's hooks.

use super::{Context, Definition};
use crate::diagnostic::{Fault, Result};
use crate::expr::{Expr, Value};
use crate::source::Span;

/// The evaluator, as built-in functions, textual macros and custom directives see it.
#[allow(dead_code)]
pub(crate) trait Host {
    fn context(&mut self) -> &mut Context;

    fn evaluate(&mut self, expr: Expr) -> Result<Value>;

    /// The value as an integer, or nothing while it is unknown. If a later pass changes it, the
    /// source is read again, so a hook may base anything on it.
    fn integer(&mut self, value: &Value, span: Span) -> Result<Option<i64>>;

    /// A string's bytes in the image.
    fn bytes(&mut self, text: &str, span: Span) -> Result<Vec<u8>>;

    /// Defines the name that `target` stands for.
    fn define(&mut self, target: Expr, kind: Definition, value: Value) -> Result<()>;

    /// Runs each text, made from `body` line for line, as one round of a repeat.
    fn repeat_texts(&mut self, texts: Vec<String>, body: Span) -> Result<()>;

    /// Counts work that a source can make as large as it likes: about a step for 8 bytes.
    fn charge(&mut self, steps: usize) -> Result<()>;

    /// The string that `value` must be.
    fn string<'v>(&self, value: &'v Value, span: Span) -> Result<&'v str> {
        match value {
            Value::Text(text) => Ok(text),
            _ => Err(Fault::new(span, format!("expected a string, found {}", value.kind()))),
        }
    }
}
