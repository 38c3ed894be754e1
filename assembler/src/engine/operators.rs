//! Operators on values, and the conversion of values to numbers and to bytes.

use std::rc::Rc;

use super::prelude::*;

impl Engine<'_, '_> {
    #[inline]
    pub fn as_number(&mut self, value: &Value, span: Span) -> Result<Number> {
        match value {
            Value::Number(number) => Ok(*number),
            other => self.convert(other, span),
        }
    }

    fn convert(&mut self, value: &Value, span: Span) -> Result<Number> {
        self.budget.charge(value.weight());
        let found = match value {
            Value::Text(text) | Value::Characters(text) => match self.dialect.characters {
                Characters::One if text.chars().take(2).count() == 1 => {
                    let bytes = self.reader.encode(text, span)?;
                    return Ok(Number::fixed(
                        bytes.iter().fold(0, |code, &byte| code << 8 | i64::from(byte)),
                    ));
                }
                Characters::FirstHighest(most) | Characters::FirstLowest(most) => {
                    let mut bytes = self.reader.encode(text, span)?;
                    if let Characters::FirstLowest(_) = self.dialect.characters {
                        bytes.reverse();
                    }
                    if (1..=most.into()).contains(&bytes.len()) {
                        let code = bytes.iter().fold(0, |code, &byte| code << 8 | i64::from(byte));
                        return Ok(Number::fixed(self.dialect.arithmetic.wrap(code)));
                    }
                    format!("a string of {}", counted(bytes.len(), "byte"))
                }
                Characters::One => {
                    format!("a string of {}", counted(text.chars().count(), "character"))
                }
            },
            Value::Real(real) => return self.reader.whole_number(*real, span).map(Number::fixed),
            Value::Array(array) => match &array.items[..] {
                [only] => return self.as_number(only, span),
                [high, low] => {
                    let (high, low) = (self.as_number(high, span)?, self.as_number(low, span)?);
                    let high = self.combine(Binary::Multiply, high, Number::fixed(256), span)?;
                    return self.combine(Binary::Add, high, low, span);
                }
                items => format!("an array of {}", counted(items.len(), "element")),
            },
            Value::Word(name) => {
                format!("the register or condition `{}`", self.reader.names.text(*name))
            }
            other => other.kind().into(),
        };
        Err(Fault::new(span, format!("expected a number, found {found}")))
    }

    /// The value as a number that is 0 for false.
    #[inline]
    pub fn truth(&mut self, value: &Value, span: Span) -> Result<Number> {
        let is_true = match value {
            Value::Number(number) if number.can_change() => {
                return self.combine(Binary::NotEqual, *number, Number::fixed(0), span);
            }
            Value::Number(number) => return Ok(*number),
            other => match (self.dialect.is_true)(other) {
                Some(is_true) => is_true,
                None => return self.convert(value, span),
            },
        };
        Ok(Number::fixed(is_true.into()))
    }

    /// Applies an operator to two numbers, and puts it on the tape if either can change.
    pub fn combine(
        &mut self,
        op: Binary,
        left: Number,
        right: Number,
        span: Span,
    ) -> Result<Number> {
        self.combine_here(op, left, right, span)
    }

    /// The same without a call, which would pass the numbers through memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn combine_here(
        &mut self,
        op: Binary,
        left: Number,
        right: Number,
        span: Span,
    ) -> Result<Number> {
        let (result, error) = self.walk.tape.binary(op, left, right);
        match error {
            Some(why) if right.can_change() => {
                self.report(Fault::new(span, why), Footing::Replayed)
            }
            Some(why) => return Err(Fault::new(span, why)),
            None => {}
        }
        Ok(result)
    }

    #[inline(always)]
    pub fn binary(&mut self, op: Binary, left: &Value, right: &Value, span: Span) -> Result<Value> {
        match (left, right) {
            (Value::Number(left), Value::Number(right)) if !matches!(op, Binary::Quotient) => {
                Ok(Value::Number(self.combine(op, *left, *right, span)?))
            }
            _ => self.mixed_binary(op, left, right, span),
        }
    }

    fn mixed_binary(
        &mut self,
        op: Binary,
        left: &Value,
        right: &Value,
        span: Span,
    ) -> Result<Value> {
        use Binary::{Add, Both, Either, Equal, NotEqual, Subtract};
        // An unknown value may yet turn out to be a string or an array.
        if self.any_unknown(&[left.clone(), right.clone()])
            && !matches!(left, Value::Word(_) | Value::Indexed(_))
        {
            return Ok(Value::UNKNOWN);
        }
        self.spend(left.weight() + right.weight())?;
        if matches!(left, Value::Nothing) || matches!(right, Value::Nothing) {
            return self.convert(&Value::Nothing, span).map(Value::Number);
        }
        if let Some(result) = (self.dialect.operator)(self, op, left, right, span)? {
            return Ok(result);
        }
        let is_real = |value: &Value| matches!(value, Value::Real(_));
        if (op == Binary::Quotient || is_real(left) || is_real(right))
            && let (left, right) = (as_real(self, left, span)?, as_real(self, right, span)?)
            && let Some(result) = self.dialect.real_binary(op, left, right)
        {
            return result.map_err(|why| Fault::new(span, why));
        }
        let (left, right) = match (op, left, right) {
            (Equal | NotEqual, Value::Text(left), Value::Text(right)) => {
                return Ok(Value::fixed(
                    self.dialect.arithmetic.boolean((left == right) == (op == Equal)),
                ));
            }
            (Add | Subtract, &Value::Word(base), _) => {
                return self.mixed_binary(
                    op,
                    &Value::Indexed(Rc::new((base, Number::fixed(0)))),
                    right,
                    span,
                );
            }
            (Add | Subtract, Value::Indexed(indexed), _) => {
                let (base, offset) = **indexed;
                let more = self.as_number(right, span)?;
                return Ok(Value::Indexed(Rc::new((base, self.combine(op, offset, more, span)?))));
            }
            (Both | Either, ..) => (self.truth(left, span)?, self.truth(right, span)?),
            _ => (self.as_number(left, span)?, self.as_number(right, span)?),
        };
        self.combine(op, left, right, span).map(Value::Number)
    }

    /// Works out the operands with the operators at `first` among the ops, and warns if C's
    /// precedence gives another value.
    pub fn chain(&mut self, operands: &[Value], first: usize, span: Span) -> Result<Value> {
        let ops = &self.reader.code.ops[first..first + operands.len() - 1];
        let as_operator = |op: &Op| match *op {
            Op::Binary { op, level, .. } => Some((op, level)),
            _ => None,
        };
        let operators: Vec<(Binary, u8)> = ops.iter().filter_map(as_operator).collect();
        let value = self.fold(operands, &operators, span)?;
        let as_in_c: Vec<_> = operators.iter().map(|&(op, _)| (op, op.level_in_c())).collect();
        // Grouped as in C, these could fail where the source does not.
        let may_fail = |op: Binary| {
            matches!(
                op,
                Binary::Divide | Binary::Remainder | Binary::ShiftLeft | Binary::ShiftRight
            )
        };
        let is_safe =
            !operands.iter().any(Value::can_change) || !operators.iter().any(|it| may_fail(it.0));
        let operands: Vec<Value> = match is_safe {
            true => operands.to_vec(),
            false => {
                let pinned =
                    &mut |it| self.walk.tape.pin(it).map_or(Number::UNKNOWN, Number::fixed);
                operands.iter().map(|it| it.map_numbers(pinned)).collect()
            }
        };
        if let (Value::Number(ours), Ok(Value::Number(theirs))) =
            (&value, self.fold(&operands, &as_in_c, span))
        {
            let agree = self.combine(Binary::Equal, *ours, theirs, span)?;
            if self.walk.tape.fails(agree) {
                let [ours, theirs] = [*ours, theirs].map(|it| self.walk.tape.shown(it));
                let message = format!("this is {ours} here, but would be {theirs} in C");
                let fault = Fault::warning(span, "precedence", message)
                    .note("`&`, `<<` and `>>` bind as tightly as `*`, and `|` and `^` as tightly as `+`")
                    .help("add parentheses to say which is meant");
                self.report(fault, Footing::of_number(agree.can_change()));
            }
        }
        Ok(value)
    }

    /// Splits at the loosest operator, the last of equals, so that all group from the left.
    fn fold(
        &mut self,
        operands: &[Value],
        operators: &[(Binary, u8)],
        span: Span,
    ) -> Result<Value> {
        let Some((at, &(op, _))) = operators.iter().enumerate().rev().min_by_key(|(_, it)| it.1)
        else {
            return Ok(operands[0].clone());
        };
        let left = self.fold(&operands[..=at], &operators[..at], span)?;
        let right = self.fold(&operands[at + 1..], &operators[at + 1..], span)?;
        self.binary(op, &left, &right, span)
    }
}
