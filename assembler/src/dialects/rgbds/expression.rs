//! Expressions. They are worked out as they are read, as far as a unit can.

use super::keywords::Directive;
use super::operators::{ARITHMETIC, Operator, PREFIX_LEVEL};
use super::*;

/// How deep expressions and interpolations may nest.
const DEEPEST: u32 = 200;

#[derive(Clone, Copy)]
pub enum Value {
    Number(i32),
    /// These of the unit's terms.
    Later(List),
    /// A range of the statement's strings.
    Text(u32, u32),
    Register(Register),
}

impl From<Amount> for Value {
    #[inline(always)]
    fn from(amount: Amount) -> Self {
        match amount {
            Amount::Known(number) => Self::Number(number as i32),
            Amount::Later(list) => Self::Later(list),
        }
    }
}

impl Rgbasm<'_> {
    #[inline(always)]
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure!(
            self.depth < DEEPEST,
            self.token_span(),
            "this nests deeper than the limit of {DEEPEST}"
        );
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[inline(always)]
    pub(super) fn value(&mut self) -> Result<Value> {
        self.above(0)
    }

    /// An expression that the linker may finish.
    #[inline(always)]
    pub(super) fn amount(&mut self) -> Result<(Amount, Span)> {
        let (start, value) = (self.token_start, self.value()?);
        Ok((self.amount_of(value, self.since(start))?, self.since(start)))
    }

    /// An expression that must have a value now.
    #[inline(always)]
    pub(super) fn integer(&mut self) -> Result<i32> {
        let (start, value) = (self.token_start, self.value()?);
        self.constant(value, self.since(start))
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        let (start, count) = (self.token_start, self.integer()?);
        ensure!(count >= 0, self.since(start), "this is {count}, but must not be negative");
        Ok(count as usize)
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let (start, value) = (self.token_start, self.value()?);
        self.text_of(value, self.since(start))
    }

    /// A string that is a name or a message.
    pub(super) fn words(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.string()?).into())
    }

    pub(super) fn text_of(&self, value: Value, span: Span) -> Result<Vec<u8>> {
        let Value::Text(start, end) = value else { bail!(span, "a string is needed here") };
        self.unit.spend(4 + (end - start) as usize / 4)?;
        Ok(self.strings[start as usize..end as usize].into())
    }

    pub(super) fn text_value(&mut self, text: &[u8]) -> Result<Value> {
        let start = self.strings.len();
        self.unit.spend(1 + text.len() / 4)?;
        ensure!(
            start + text.len() < u32::MAX as usize / 2,
            self.unit.fault("these strings are too long")
        );
        self.strings.extend_from_slice(text);
        Ok(Value::Text(start as u32, self.strings.len() as u32))
    }

    #[inline(always)]
    pub(super) fn amount_of(&mut self, value: Value, span: Span) -> Result<Amount> {
        match value {
            Value::Number(number) => Ok(Amount::Known(number as i64)),
            Value::Later(list) => Ok(Amount::Later(list)),
            Value::Text(start, end) => {
                self.character(start, end, span).map(|it| Amount::Known(it.into()))
            }
            Value::Register(_) => bail!(span, "a register or a condition is no number"),
        }
    }

    #[inline(always)]
    pub(super) fn constant(&mut self, value: Value, span: Span) -> Result<i32> {
        match self.amount_of(value, span)? {
            Amount::Known(number) => Ok(number as i32),
            Amount::Later(list) => Err(self.not_constant(list, span)),
        }
    }

    fn character(&mut self, start: u32, end: u32, span: Span) -> Result<i32> {
        let mut values = Vec::new();
        self.each_mapped(start, end, span, |it| values.push(it))?;
        ensure!(
            values.len() == 1,
            span,
            "a string is a number only if it maps to one value, and this has {}",
            values.len()
        );
        Ok(values[0])
    }

    /// Gives the values that the charmap makes of a range of the strings.
    #[inline(always)]
    pub(super) fn each_mapped(
        &mut self,
        start: u32,
        end: u32,
        span: Span,
        mut take: impl FnMut(i32),
    ) -> Result<()> {
        let (mut text, map) =
            (&self.strings[start as usize..end as usize], self.charmaps.current());
        while !text.is_empty() {
            let (length, values) = map.first(text);
            if let Some(values) = values {
                let mut index = 0;
                while index < values.len() {
                    take(values[index]);
                    index += 1;
                }
                self.unit.spend(2 * values.len())?;
            } else {
                let (mut bytes, shown) =
                    (text[..length].to_vec(), String::from_utf8_lossy(&text[..length]));
                if let Some(charset) = self.unit.options.charset {
                    bytes.clear();
                    ensure!(
                        charset.encode(&shown, &mut bytes).is_ok(),
                        span,
                        "`{shown}` has no code in {charset}"
                    );
                }
                bytes.into_iter().for_each(|it| take(it.into()));
                if map.count > 0 && self.options.warns_of_unmapped {
                    let message = format!(
                        "the charmap has no `{}`, so it stays as it is",
                        shown.escape_debug()
                    );
                    self.unit.report(Fault::warning(span, "unmapped-char", message));
                }
            }
            text = &text[length..];
        }
        Ok(())
    }

    /// An expression of the operators that bind tighter than this level.
    fn above(&mut self, floor: u8) -> Result<Value> {
        let start = self.token_start;
        let mut left = self.operand()?;
        while let Token::Operator(operator) = self.token {
            let level = operator.level();
            if level <= floor {
                break;
            }
            self.advance()?;
            // `**` groups from the right.
            let floor =
                if matches!(operator, Operator::Shared(Binary::Power)) { level - 1 } else { level };
            let right = self.nested(|this| this.above(floor))?;
            left = self.binary(operator, left, right, self.since(start))?;
        }
        Ok(left)
    }

    #[inline(always)]
    fn operand(&mut self) -> Result<Value> {
        let value = match self.token {
            Token::Number(number) => Value::Number(number),
            Token::Text(start, end) => Value::Text(start, end),
            Token::Character(start, end) => {
                Value::Number(self.character(start, end, self.token_span())?)
            }
            Token::Name(name) => self.symbol_value(name, self.token_span())?,
            Token::Local(_) | Token::Anonymous(_) => {
                let name = self.full_name()?;
                self.symbol_value(name, self.token_span())?
            }
            Token::Keyword(Keyword::Register(register)) => Value::Register(register),
            _ => return self.nested(Self::compound_operand),
        };
        self.advance()?;
        Ok(value)
    }

    fn compound_operand(&mut self) -> Result<Value> {
        let (start, op) = (
            self.token_start,
            match self.token {
                Token::Mark(b'(') => {
                    self.advance()?;
                    let (amount, _) = self.amount()?;
                    return self.expect(b')').map(|()| amount.into());
                }
                Token::Keyword(Keyword::Function(function)) => return self.call(function),
                Token::Keyword(Keyword::Directive(Directive::Def)) => return self.ask_defined(),
                Token::Keyword(Keyword::Directive(Directive::Section)) => {
                    return self.ask_section();
                }
                Token::Operator(Operator::Shared(Binary::Add)) => Unary::Plus,
                Token::Operator(Operator::Shared(Binary::Subtract)) => Unary::Negate,
                Token::Mark(b'~') => Unary::Complement,
                Token::Mark(b'!') => Unary::Not,
                _ => return Err(self.expected("a value")),
            },
        );
        self.advance()?;
        let value = self.above(PREFIX_LEVEL)?;
        self.unary(op, value, self.since(start))
    }

    pub(super) fn unary(&mut self, op: Unary, value: Value, span: Span) -> Result<Value> {
        use Register::*;
        if let Value::Register(register) = value {
            return Ok(Value::Register(match (op, register) {
                (Unary::High, Af) => A,
                (Unary::High, Bc) => B,
                (Unary::Low, Bc) | (Unary::Not, Nc) => C,
                (Unary::High, De) => D,
                (Unary::Low, De) => E,
                (Unary::High, Hl) => H,
                (Unary::Low, Hl) => L,
                (Unary::Not, C) => Nc,
                (Unary::Not, Z) => Nz,
                (Unary::Not, Nz) => Z,
                _ => bail!(span, "this is no register or condition"),
            }));
        }
        Ok(match (self.amount_of(value, span)?, op, self.low_bits(value)) {
            (Amount::Known(number), ..) => Value::Number(ARITHMETIC.unary(op, number) as i32),
            (_, Unary::Plus, _) => value,
            (_, Unary::Low, Some((bits, 0x100..))) => Value::Number(bits as i32 & 0xFF),
            (_, Unary::Not, Some((1.., _))) => Value::Number(0),
            (amount, ..) => self.unit.follow(amount, Term::Unary(op)).into(),
        })
    }

    #[inline]
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        match (left, right) {
            (Value::Number(left), Value::Number(right)) => self.apply(
                operator.term(),
                Amount::Known(left as i64),
                Amount::Known(right as i64),
                span,
            ),
            _ => self.other_binary(operator, left, right, span),
        }
    }

    /// Applies a [`Term::Binary`] or a [`Term::Own`], now if it can.
    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        term: Term,
        left: Amount,
        right: Amount,
        span: Span,
    ) -> Result<Value> {
        let result = match (term, left, right) {
            (Term::Binary(op), Amount::Known(left), Amount::Known(right)) => {
                ARITHMETIC.binary(op, left, right)
            }
            (Term::Own(operator), Amount::Known(left), Amount::Known(right)) => {
                operator(left, right)
            }
            _ => return Ok(Value::Later(self.unit.formula(&[left, right], term))),
        };
        match result {
            Ok(number) => Ok(Value::Number(number as i32)),
            Err(why) => Err(Fault::new(span, why)),
        }
    }

    fn other_binary(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        use Binary::{Add, And, Both, Either, Subtract};
        match (left, operator, right) {
            (_, Operator::Join | Operator::SameText | Operator::OtherText, _) => {
                let (left, right) = (self.text_of(left, span)?, self.text_of(right, span)?);
                return match operator {
                    Operator::Join => self.text_value(&[left, right].concat()),
                    _ => Ok(Value::Number(
                        ((left == right) == (operator == Operator::SameText)).into(),
                    )),
                };
            }
            (Value::Number(0xFF00), Operator::Shared(Add), Value::Register(Register::C))
                if self.token == Token::Mark(b']') =>
            {
                return Ok(right);
            }
            _ => {}
        }
        let amounts = (self.amount_of(left, span)?, self.amount_of(right, span)?);
        // What does not depend on where a section will lie is a constant already.
        let (known, label) = match amounts {
            (Amount::Known(number), _) => (Some(number), right),
            (_, Amount::Known(number)) => (Some(number), left),
            _ => (None, left),
        };
        let early = match (operator, known) {
            (Operator::Shared(And | Both), Some(0)) => Some(0),
            (Operator::Shared(Either), Some(number)) if number != 0 => Some(1),
            (Operator::Shared(And), Some(mask)) => {
                self.low_bits(label).filter(|it| mask & 0xFFFF < it.1).map(|it| it.0 & mask)
            }
            (Operator::Shared(Subtract), None) => self
                .label_of(left)
                .zip(self.label_of(right))
                .filter(|it| it.0.0 == it.1.0)
                .map(|it| it.0.1 - it.1.1),
            _ => None,
        };
        match early {
            Some(number) => Ok(Value::Number(number as i32)),
            None => self.apply(operator.term(), amounts.0, amounts.1, span),
        }
    }

    /// The fragment and the offset of a value that is only a label.
    pub(super) fn label_of(&self, value: Value) -> Option<(u32, i64)> {
        let Value::Later(list) = value else { return None };
        match self.unit.object.terms[list.range()] {
            [Term::Address { fragment, offset }] => Some((fragment, offset)),
            _ => None,
        }
    }

    /// For such a value: the bits of its address that the alignment of its section gives, and that.
    fn low_bits(&self, value: Value) -> Option<(i64, i64)> {
        let (fragment, offset) = self.label_of(value)?;
        let wishes = &self.unit.object.fragments[fragment as usize].wishes;
        Some(((wishes.offset + offset) % wishes.align, wishes.align))
    }
}
