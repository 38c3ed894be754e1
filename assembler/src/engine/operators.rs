//! Operators on values, and the conversion of values to numbers and to bytes.

use std::rc::Rc;

use super::Evaluator;
use super::tape::{Formula, StepKind};
use crate::diagnostic::{Fault, Result, counted};
use crate::expr::{Binary, Number, Op, Unary, Value};
use crate::parse::Characters;
use crate::source::{Encoding, Span};

impl Evaluator<'_, '_> {
    #[inline]
    pub fn as_number(&mut self, value: &Value, span: Span) -> Result<Number> {
        match value {
            Value::Number(number) => Ok(*number),
            other => self.convert(other, span),
        }
    }

    fn convert(&mut self, value: &Value, span: Span) -> Result<Number> {
        self.work -= value.weight() as i64;
        let found = match value {
            Value::Text(text) | Value::Characters(text) => match self.dialect.characters {
                Characters::One if text.chars().take(2).count() == 1 => {
                    let bytes = self.encode_text(text, span)?;
                    return Ok(Number::fixed(
                        bytes.iter().fold(0, |code, &byte| code << 8 | i64::from(byte)),
                    ));
                }
                Characters::FirstHighest(most) | Characters::FirstLowest(most) => {
                    let mut bytes = self.encode_text(text, span)?;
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
            Value::Real(real) => return self.cut_real(*real, span),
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
                format!("the register or condition `{}`", self.context.names.text(*name))
            }
            other => other.kind().into(),
        };
        Err(Fault::new(span, format!("expected a number, found {found}")))
    }

    /// The bytes of a string in the image.
    pub fn encode_text(&mut self, text: &str, span: Span) -> Result<Vec<u8>> {
        let mut bytes = self.encode_in_charset(text, span)?;
        if let Some(table) = &self.context.translation {
            for byte in &mut bytes {
                *byte = table[usize::from(*byte)].ok_or_else(|| {
                    Fault::new(span, format!("the character set has no `{}`", byte.escape_ascii()))
                })?;
            }
        }
        Ok(bytes)
    }

    fn encode_in_charset(&mut self, text: &str, span: Span) -> Result<Vec<u8>> {
        self.spend(text.len() / 4)?;
        if text.is_ascii() {
            return Ok(text.into());
        }
        self.spend(text.bytes().filter(|it| !it.is_ascii()).count() * 8)?;
        let own = self.context.sources.get(span.source).encoding();
        let charset = self.options.charset.or(self.dialect.charset).unwrap_or(own);
        if self.options.charset.is_none()
            && self.dialect.charset == Some(Encoding::SHIFT_JIS)
            && let Some(c) = western_character(text)
        {
            let message = format!(
                "`{c}` (U+{:04X}) is not ASCII, and no `charset` says what its code is",
                c as u32
            );
            let help =
                "set `charset`, for example to `latin1`, `utf-8` or `shift_jis`, or use `CHARMAP`";
            return Err(Fault::new(span, message).help(help));
        }
        let mut bytes = Vec::with_capacity(text.len());
        charset.encode(text, &mut bytes).map_err(|c| {
            let message =
                format!("the character `{c}` (U+{:04X}) has no code in {charset}", c as u32);
            let help =
                "set `charset` to another encoding, or give the character its bytes with `CHARMAP`";
            Fault::new(span, message).help(help)
        })?;
        Ok(bytes)
    }

    /// The value as a number that is 0 for false.
    #[inline]
    pub fn truth(&mut self, value: &Value, span: Span) -> Result<Number> {
        let is_true = match value {
            Value::Number(number) if number.can_change() => {
                return self.combine(Binary::NotEqual, *number, Number::fixed(0), span);
            }
            Value::Number(number) => return Ok(*number),
            Value::Real(real) => return self.cut_real(*real, span),
            Value::Text(text) if self.dialect.compound_values => !text.is_empty(),
            Value::Text(_) | Value::Characters(_) => return self.convert(value, span),
            Value::Array(array) => !array.items.is_empty(),
            Value::Nothing => return self.convert(value, span),
            _ => true,
        };
        Ok(Number::fixed(is_true.into()))
    }

    pub fn unary(&mut self, op: Unary, value: &Value, span: Span) -> Result<Number> {
        let of =
            if op == Unary::Not { self.truth(value, span)? } else { self.as_number(value, span)? };
        let value = if of.known { self.dialect.arithmetic.unary(op, of.value) } else { 0 };
        let mut result = Number { value, mark: op.mark(of.mark), ..of };
        if of.can_change() {
            result.cell = self.tape.add(result, Formula::Unary(op, of.cell));
            self.record(StepKind::Compute(result.cell));
        }
        Ok(result)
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
        let (known, can_change) =
            (left.known && right.known, left.can_change() || right.can_change());
        let value = match self.dialect.arithmetic.binary(op, left.value, right.value) {
            Ok(value) if known => value,
            Err(why) if known && !right.can_change() => return Err(Fault::new(span, why)),
            Err(why) if known => {
                self.report_in_last_pass(Fault::new(span, why), true);
                0
            }
            _ => 0,
        };
        let looks_ahead = left.looks_ahead || right.looks_ahead;
        let mut result = Number {
            known,
            looks_ahead,
            mark: op.mark(left.mark, right.mark),
            ..Number::fixed(value)
        };
        if can_change {
            let formula = Formula::Binary(op, self.tape.cell_of(left), self.tape.cell_of(right));
            result.cell = self.tape.add(result, formula);
            self.record(StepKind::Compute(result.cell));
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
        let is_reversed = op == Add && matches!(left, Value::Number(_));
        let (first, other) = if is_reversed { (right, left) } else { (left, right) };
        if let Value::Text(text) | Value::Characters(text) = first
            && let Some(result) = (self.dialect.text_operator)(self, op, text, other, span)?
        {
            return Ok(result);
        }
        let is_real = |value: &Value| matches!(value, Value::Real(_));
        if (op == Binary::Quotient || is_real(left) || is_real(right))
            && let Some(result) = self.real_binary(op, left, right, span)?
        {
            return Ok(result);
        }
        let has_types = self.dialect.compound_values;
        let (left, right) = match (op, left, right) {
            (_, Value::Nothing, _) | (_, _, Value::Nothing) => {
                return self.convert(&Value::Nothing, span).map(Value::Number);
            }
            (Add, Value::Text(left), Value::Text(right) | Value::Characters(right))
            | (Add, Value::Characters(left), Value::Text(right))
                if has_types =>
            {
                return Value::text([left.as_str(), right].concat())
                    .map_err(|why| Fault::new(span, why));
            }
            (Equal | NotEqual, Value::Number(_), Value::Text(text) | Value::Characters(text))
            | (Equal | NotEqual, Value::Text(text) | Value::Characters(text), Value::Number(_))
                if text.parse::<char>().is_ok() =>
            {
                (self.as_number(left, span)?, self.as_number(right, span)?)
            }
            (Equal | NotEqual, ..)
                if has_types || matches!((left, right), (Value::Text(_), Value::Text(_))) =>
            {
                let mut known = true;
                let [left, right] = [left, right].map(|side| {
                    side.map_numbers(&mut |number| {
                        known &= number.known;
                        self.pinned(number)
                    })
                });
                let holds = self.dialect.arithmetic.boolean(left.equals(&right) == (op == Equal));
                return Ok(if known { Value::fixed(holds) } else { Value::UNKNOWN });
            }
            (Add | Subtract, Value::Word(_) | Value::Indexed(_), _) => {
                let (base, offset) = match left {
                    Value::Indexed(indexed) => **indexed,
                    Value::Word(base) => (*base, Number::fixed(0)),
                    _ => return Ok(Value::Nothing),
                };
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
        let ops = &self.context.code.ops[first..first + operands.len() - 1];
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
            false => operands
                .iter()
                .map(|it| it.map_numbers(&mut |number| self.pinned(number)))
                .collect(),
        };
        if let (Value::Number(ours), Ok(Value::Number(theirs))) =
            (&value, self.fold(&operands, &as_in_c, span))
        {
            let agree = self.combine(Binary::Equal, *ours, theirs, span)?;
            if self.fails(agree) {
                let message =
                    format!("this is {} here, but would be {} in C", ours.value, theirs.value);
                let fault = Fault::warning(span, "precedence", message)
                    .note("`&`, `<<` and `>>` bind as tightly as `*`, and `|` and `^` as tightly as `+`")
                    .help("add parentheses to say which is meant");
                self.report_in_last_pass(fault, agree.can_change());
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

    /// If a truth value comes of comparing numbers that can change, the words for their values.
    pub fn compared_values(&self, truth: Number) -> Option<String> {
        use Binary::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let Formula::Binary(_, condition, _) = self.tape.slot(truth.cell).formula else {
            return None;
        };
        let Formula::Binary(
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual,
            left,
            right,
        ) = self.tape.slot(condition).formula
        else {
            return None;
        };
        let [left, right] = [left, right].map(|cell| match self.tape.slot(cell).value {
            value @ 10.. => format!("{value} (${value:X})"),
            value => value.to_string(),
        });
        Some(format!("the left side is {left}, and the right side is {right}"))
    }
}

/// The first character of Latin, Greek or Cyrillic text, whose writer would not expect Shift JIS.
fn western_character(text: &str) -> Option<char> {
    let is_western = text.contains(|c: char| c.is_ascii_alphabetic())
        && !text.contains(|c| matches!(c, '\u{3000}'..='\u{FFEF}'));
    text.chars().find(|&c| match c {
        '¥' => false,
        '\u{80}'..='\u{52F}' | '\u{1E00}'..='\u{1FFF}' => true,
        // Dashes, quotes and the ellipsis are Japanese too.
        '\u{2010}'..='\u{2027}' => is_western,
        _ => false,
    })
}
