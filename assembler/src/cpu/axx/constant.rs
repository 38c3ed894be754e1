//! The expressions in the directives of a source in the `axx` syntax.

use std::ops::Range;

use super::core::Core;
use super::expression::{Code, Op, Parser, Place};
use crate::cpu::{Form, Operand};

/// An expression that the core has read.
pub struct Read {
    pub form: Form,
    /// The bytes that it takes up.
    pub length: usize,
    /// Where the names of its operands are.
    pub labels: Vec<Range<usize>>,
    pub reads_address: bool,
}

pub(super) struct Constant {
    code: Range<usize>,
    first_operand: usize,
    /// The number among the labels of the name that it defines.
    name: Option<usize>,
}

impl Core {
    /// Reads the expression that starts the text. It sees the symbols at the pattern file's end.
    pub fn read_expression(&mut self, text: &str, defines: Option<&str>) -> Result<Read, String> {
        self.forget_outdated();
        let (mut code, format) = (Code::default(), self.table.format);
        let scope = self.table.scope(Place::Source, self.table.symbols.now());
        let mut parser = Parser::new(text, 0, scope, &mut code);
        parser.expression().map_err(|fault| fault.describe(text))?;
        let length = parser.at;
        if code.ops.contains(&Op::End) {
            return Err("`$.` has a value only in an instruction".into());
        }
        let name = defines.map(|name| {
            self.labels.push(name, format);
            self.labels.count() - 1
        });
        let (start, first_operand) = (self.code.len(), self.labels.count());
        code.labels.iter().for_each(|label| self.labels.push(&text[label.clone()], format));
        self.code.extend(&code.ops);
        self.constants.push(Constant { code: start..self.code.len(), first_operand, name });
        let form = Form(self.constants.len() as u64 - 1);
        Ok(Read { form, length, reads_address: code.ops.contains(&Op::Start), labels: code.labels })
    }

    /// The value of an expression that was read. Of a wide constant it gives the low 64 bits, and
    /// keeps the rest for the expressions that name it.
    pub fn evaluate(&mut self, form: Form, address: i64, labels: &[i64]) -> Result<i64, String> {
        let constant = &self.constants[form.0 as usize];
        let operand = |&value| Operand { value: Some(value), looks_ahead: false };
        let operands: Vec<_> = labels.iter().map(operand).collect();
        self.labels.widen(constant.first_operand, &operands, &mut self.values);
        self.machine.start = address.into();
        let value = self.machine.run(&self.code[constant.code.clone()], &self.values)?;
        match constant.name {
            Some(name) => Ok(self.labels.define(name, value)),
            None => i64::try_from(value).map_err(|_| format!("{value:#x} is too large here")),
        }
    }
}
