//! The expressions in the directives of a source in the `axx` syntax.

use std::ops::Range;

use super::Format;
use super::core::PatternCpu;
use super::expression::{self, Code, ExpressionParser, Op, Place};
use crate::cpu::{CoreExpression, Estimate, ExpressionReader, Form, Operand};
use crate::expr::{Binary, Unary};

fn estimate(op: &Op) -> Option<Estimate> {
    Some(match *op {
        Op::Integer(value) => Estimate::Number(value as i64),
        Op::Operand(index) => Estimate::Label(index as usize),
        Op::Start => Estimate::Address,
        Op::Unary(expression::Unary::Negate) => Estimate::Unary(Unary::Negate),
        Op::Unary(expression::Unary::Complement) => Estimate::Unary(Unary::Complement),
        Op::Binary(op) => Estimate::Binary(match op {
            expression::Binary::Add => Binary::Add,
            expression::Binary::Subtract => Binary::Subtract,
            expression::Binary::Multiply => Binary::Multiply,
            expression::Binary::Divide => Binary::Divide,
            expression::Binary::ShiftLeft => Binary::ShiftLeft,
            expression::Binary::ShiftRight => Binary::ShiftRight,
            expression::Binary::And => Binary::And,
            expression::Binary::Or => Binary::Or,
            expression::Binary::Xor => Binary::Xor,
            _ => return None,
        }),
        _ => return None,
    })
}

pub(super) struct Constant {
    code: Range<usize>,
    first_operand: usize,
    /// The number among the labels of the name that it defines.
    name: Option<usize>,
    /// The address and the labels that it was last evaluated with.
    inputs: Option<(i64, Vec<i64>)>,
}

impl ExpressionReader for PatternCpu {
    fn has_dotted_directives(&self) -> bool {
        self.table.format == Format::Colon
    }

    /// The expression sees the symbols at the pattern file's end.
    fn read(&mut self, text: &str, defines: Option<&str>) -> Result<CoreExpression, String> {
        self.forget_outdated();
        let (mut code, format) = (Code::default(), self.table.format);
        let scope = self.table.scope(Place::Source, self.table.symbols.now());
        let mut parser = ExpressionParser::new(text, 0, scope, &mut code);
        parser.expression().map_err(|fault| fault.describe(text))?;
        let length = parser.at;
        if code.ops.contains(&Op::End) {
            return Err("`$.` has a value only in an instruction".into());
        }
        let name = defines.map(|name| {
            self.labels.push(name, format);
            self.labels.names.len() - 1
        });
        let (start, first_operand) = (self.code.len(), self.labels.names.len());
        code.labels.iter().for_each(|label| self.labels.push(&text[label.clone()], format));
        self.code.extend(&code.ops);
        let steps = start..self.code.len();
        self.constants.push(Constant { code: steps, first_operand, name, inputs: None });
        let form = Form(self.constants.len() as u64 - 1);
        let estimate = code.ops.iter().map(estimate).collect();
        let reads_address = code.ops.contains(&Op::Start);
        Ok(CoreExpression { form, length, reads_address, estimate, labels: code.labels })
    }

    fn evaluate(&mut self, form: Form, address: i64, labels: &[i64]) -> Result<i64, String> {
        let constant = &mut self.constants[form.0 as usize];
        constant.inputs = Some((address, labels.into()));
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

    fn has_new_wide_constant(&self) -> bool {
        self.labels.has_changed
    }
}

impl PatternCpu {
    /// If a wide constant has changed, hands it on to the constants above it, and says so.
    pub(super) fn settle_wide_constants(&mut self) -> bool {
        if !self.labels.has_changed {
            return false;
        }
        for index in (0..self.constants.len()).rev() {
            if let Some((address, labels)) = self.constants[index].inputs.take() {
                // The next pass reports any error.
                _ = self.evaluate(Form(index as u64), address, &labels);
            }
        }
        self.labels.has_changed = false;
        true
    }
}
