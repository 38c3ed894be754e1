//! The values of the source's labels, at their full width.

use std::collections::HashMap;

use super::Format;
use crate::cpu::Operand;

/// The names behind operands, and the constants that are too wide for the assembler's 64 bits.
#[derive(Default)]
pub struct Labels {
    /// The name of each operand that was handed to the assembler.
    pub names: Vec<String>,
    wide: HashMap<String, i128>,
    /// A wide constant has changed, which its low bits need not show.
    pub has_changed: bool,
}

impl Labels {
    /// Notes the next operand's label; an expression has the empty name.
    pub fn push(&mut self, name: &str, format: Format) {
        let is_folded = format == Format::Column;
        self.names.push(if is_folded { name.to_ascii_lowercase() } else { name.into() });
    }

    /// Notes the value of the constant that has this number's name, and gives its low 64 bits.
    pub fn define(&mut self, number: usize, value: i128) -> i64 {
        let name = self.names[number].clone();
        let wide = i64::try_from(value).is_err().then_some(value);
        let before = match wide {
            None => self.wide.remove(&name),
            Some(_) => self.wide.insert(name, value),
        };
        self.has_changed |= before != wide;
        value as i64
    }

    /// Puts in `values` those of the operands that are numbered from `first`. An unknown one is 0.
    pub fn widen(&self, first: usize, operands: &[Operand], values: &mut Vec<i128>) {
        values.clear();
        for (name, operand) in self.names.iter().skip(first).zip(operands) {
            let low = operand.value.unwrap_or(0);
            let wide = self.wide.get(name);
            values.push(wide.copied().filter(|&wide| wide as i64 == low).unwrap_or(low.into()));
        }
    }
}
