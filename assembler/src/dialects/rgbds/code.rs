//! What takes room: instructions and data.

use std::path::Path;

use super::expression::Value;
use super::keywords::{Directive, Mnemonic};
use super::operators::{Operator, SIGNED_BYTE};
use super::*;

/// The one value that an instruction can have, and what its other operands say of it.
struct Operands {
    value: Option<(Amount, Span)>,
    is_word: bool,
    is_offset: bool,
}

impl Rgbasm<'_> {
    /// Reads instructions and data, with `::` between them.
    #[inline(always)]
    pub(super) fn code(&mut self) -> Result<()> {
        loop {
            match self.token {
                Token::Keyword(Keyword::Mnemonic(name, kind)) => self.instruction(name, kind)?,
                Token::Keyword(Keyword::Directive(Directive::Db)) => self.data(1)?,
                Token::Keyword(Keyword::Directive(Directive::Dw)) => self.data(2)?,
                Token::Keyword(Keyword::Directive(Directive::Dl)) => self.data(4)?,
                Token::Keyword(Keyword::Directive(Directive::Ds)) => self.space()?,
                _ => return Err(self.expected("an instruction or data")),
            }
            if !matches!(self.token, Token::DoubleColon) {
                return Ok(());
            }
            self.unit.end_statement(self.last_end);
            self.advance()?;
            self.unit.begin_statement(self.token_span());
        }
    }

    #[inline(always)]
    fn is_at_end(&self) -> bool {
        matches!(self.token, Token::End | Token::DoubleColon)
    }

    /// Keeps so many bits of an amount.
    #[inline(always)]
    fn cut(&mut self, amount: Amount, bits: u8, span: Span) -> Result<Amount> {
        if self.options.warns_of_truncation {
            return Ok(self.unit.cut(amount, bits, span));
        }
        Ok(match amount {
            Amount::Known(number) => Amount::Known(number & ((1 << bits) - 1)),
            _ => {
                let low = self
                    .unit
                    .formula(&[amount, Amount::Known((1 << bits) - 1)], Term::Binary(Binary::And));
                self.unit.cut(Amount::Later(low), bits, span)
            }
        })
    }

    fn data(&mut self, size: u8) -> Result<()> {
        self.advance()?;
        if self.is_at_end() {
            return self.skip(size.into());
        }
        loop {
            let (start, value) = (self.token_start, self.value()?);
            let span = self.since(start);
            if let Value::Text(start, end) = value {
                self.string_data(start, end, size, span)?;
            } else {
                let amount = self.amount_of(value, span)?;
                let amount = self.cut(amount, 8 * size, span)?;
                self.unit.data(amount, size, span)?;
            }
            if !self.has_more()? {
                return Ok(());
            }
        }
    }

    fn string_data(&mut self, start: u32, end: u32, size: u8, span: Span) -> Result<()> {
        let (mut bytes, mut wide) = (Vec::with_capacity((end - start) as usize), None);
        self.each_mapped(start, end, span, |value| {
            if size == 1 {
                bytes.push(value as u8)
            } else {
                bytes.extend(&value.to_le_bytes()[..size as usize])
            }
            if !matches!(value as i64 >> (8 * size), -1 | 0) {
                wide = Some(value);
            }
        })?;
        if let Some(value) = wide {
            self.cut(Amount::Known(value.into()), 8 * size, span)?;
        }
        self.unit.emit(&bytes, LineKind::Data)
    }

    fn skip(&mut self, count: usize) -> Result<()> {
        match self.unit.fragment.map(|it| self.unit.object.fragments[it as usize].is_stored) {
            Some(true) => self.unit.fill(count, self.options.space_fill),
            _ => self.unit.reserve(count),
        }
    }

    fn space(&mut self) -> Result<()> {
        self.advance()?;
        let alignment = self.bracketed_alignment()?;
        let count = match alignment {
            Some(alignment) => self.padding(alignment),
            None => self.count()?,
        };
        let mut pattern = Vec::new();
        while self.has_more()? {
            let (amount, span) = self.amount()?;
            pattern.push((self.cut(amount, 8, span)?, span));
        }
        match pattern[..] {
            [] => self.skip(count)?,
            [(Amount::Known(byte), _)] => self.unit.fill(count, byte as u8)?,
            _ => {
                for &(amount, span) in pattern.iter().cycle().take(count) {
                    self.unit.spend(2)?;
                    self.unit.data(amount, 1, span)?;
                }
            }
        }
        alignment.map_or(Ok(()), |it| self.align(it))
    }

    /// The bytes of a file that is named at `span`.
    pub(super) fn file(&mut self, name: &str, span: Span) -> Result<Vec<u8>> {
        let bytes = self.unit.read_file(name, &[Path::new("")], &self.unit.options.include);
        bytes.map_err(|why| blocks::missing_file(why, span))
    }

    pub(super) fn binary_file(&mut self) -> Result<()> {
        let (start, name) = (self.token_start, self.words()?);
        let span = self.since(start);
        let skipped = if self.accept(b',')? { self.count()? } else { 0 };
        let length = if self.accept(b',')? { Some(self.count()?) } else { None };
        if length == Some(0) {
            return Ok(());
        }
        let bytes = self.file(&name, span)?;
        let Some(part) = bytes.get(skipped..length.map_or(bytes.len(), |it| skipped + it)) else {
            bail!(self.since(start), "the file has only {}", counted(bytes.len(), "byte"));
        };
        self.unit.emit(part, LineKind::Binary)
    }

    #[inline(always)]
    fn instruction(&mut self, mnemonic: Name, kind: Mnemonic) -> Result<()> {
        self.advance()?;
        self.unit.shape.begin();
        let start = self.token_start;
        let mut operands =
            Operands { value: None, is_word: matches!(kind, Mnemonic::Jump), is_offset: false };
        if !self.is_at_end() {
            self.instruction_operand(&mut operands)?;
            while self.accept(b',')? {
                self.unit.shape.push(b',' as u16);
                self.instruction_operand(&mut operands)?;
            }
        }
        ensure!(self.is_at_end(), self.expected("`,` or the end of the line"));
        let Some((mut amount, span)) = operands.value else {
            let span = if self.last_end > start { self.since(start) } else { self.unit.statement };
            return self.unit.instruction(mnemonic, &[], span);
        };
        if self.unit.origin.is_some()
            && mnemonic == self.unit.mnemonic("jr")
            && self.label_of(amount.into()).map(|it| it.0) != self.position().map(|it| it.0)
        {
            self.guard_load_address();
        }
        if operands.is_offset || operands.is_word && matches!(kind, Mnemonic::Add) {
            let byte = self.cut(amount, 8, span)?;
            let signed = self.apply(SIGNED_BYTE, byte, Amount::Known(0), span)?;
            amount = self.amount_of(signed, span)?;
        } else if !matches!(kind, Mnemonic::Checked) {
            amount = self.cut(amount, if operands.is_word { 16 } else { 8 }, span)?;
        }
        self.unit.instruction(mnemonic, &[amount], span)
    }

    fn instruction_operand(&mut self, operands: &mut Operands) -> Result<()> {
        let is_memory = self.accept(b'[')?;
        if is_memory {
            self.unit.shape.push(b'(' as u16);
        }
        let start = self.token_start;
        let value = match self.token {
            Token::Keyword(Keyword::Register(register)) => {
                self.advance().map(|()| Value::Register(register))?
            }
            _ => self.value()?,
        };
        if let Value::Register(register) = value {
            self.unit.shape.push(self.registers[register as usize]);
            operands.is_word |= !is_memory
                && matches!(register, Register::Bc | Register::De | Register::Hl | Register::Sp);
            if let Token::Operator(Operator::Shared(sign @ (Binary::Add | Binary::Subtract))) =
                self.token
            {
                self.after_register(sign, is_memory, operands)?;
            }
        } else {
            let span = self.since(start);
            operands.is_word |= is_memory;
            self.add_value(value, span, operands)?;
        }
        if is_memory {
            self.unit.shape.push(b')' as u16);
            self.expect(b']')?;
        }
        Ok(())
    }

    /// Reads the rest of `[hl+]`, `[hl-]` or `sp+offset`.
    fn after_register(
        &mut self,
        sign: Binary,
        is_memory: bool,
        operands: &mut Operands,
    ) -> Result<()> {
        self.unit
            .shape
            .push(if is_memory && sign == Binary::Subtract { b'-' } else { b'+' }.into());
        self.advance()?;
        if is_memory {
            return Ok(());
        }
        // A minus negates all that follows it.
        let (start, value) = (self.token_start, self.value()?);
        let value = self.unary(
            if sign == Binary::Add { Unary::Plus } else { Unary::Negate },
            value,
            self.since(start),
        )?;
        operands.is_offset = true;
        self.add_value(value, self.since(start), operands)
    }

    #[inline(always)]
    fn add_value(&mut self, value: Value, span: Span, operands: &mut Operands) -> Result<()> {
        self.unit.shape.push(Shape::VALUE);
        operands.value = Some((self.amount_of(value, span)?, span));
        Ok(())
    }
}
