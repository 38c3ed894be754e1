//! Instructions: from parts to a shape, from the shape to the CPU's form, and on to bytes.

use super::prelude::*;
use crate::cpu::Shape;
use crate::cpu::{Form, Mismatch, ProblemKind};

/// Whether an instruction is the same bytes wherever its text stands, as far as its values go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bytes {
    Fixed,
    Varying,
}

/// How to read a macro's argument that is spelt like a keyword of the CPU.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keywords {
    AsWords,
    AsSymbols,
}

impl Engine<'_, '_> {
    /// `choices` counts the words and parentheses in `text` that could be read another way.
    #[inline]
    pub fn instruction(
        &mut self,
        mnemonic: Name,
        parts: List,
        choices: u8,
        text: Span,
    ) -> Result<Bytes> {
        // Settled before anything is evaluated, since reading a symbol is not without effect.
        // A CPU that says what is wrong has understood the operands as they were first read.
        if choices > 0 && matches!(self.form_of(mnemonic, parts), Err(Mismatch::NoSuchForm)) {
            if !(self.dialect.no_form)(self, mnemonic, text)? {
                let other = self.other_reading(mnemonic, choices, text).unwrap_or(parts);
                self.instruction(mnemonic, other, 0, text)?;
            }
            return Ok(Bytes::Varying);
        }
        self.shapes.begin();
        self.add_parts(parts, Keywords::AsWords)?;
        match self.shapes.select(mnemonic, &mut self.reader) {
            Ok(form) => {
                if self.walk.tape.may_have_banks() {
                    self.note_jump(mnemonic);
                }
                self.emit_instruction(form)
            }
            Err(_) if choices == 0 && (self.dialect.no_form)(self, mnemonic, text)? => {
                Ok(Bytes::Varying)
            }
            Err(why) => self.no_form(mnemonic, why, parts, text).map(|()| Bytes::Varying),
        }
    }

    /// Notes the instruction that has been put together, if it jumps straight to an address.
    fn note_jump(&mut self, mnemonic: Name) {
        let (Some(&target), name) = (
            self.shapes.values().last().filter(|it| it.can_change()),
            self.reader.names.text(mnemonic),
        ) else {
            return;
        };
        let is_indirect = || {
            self.shapes
                .shape
                .codes()
                .iter()
                .any(|&it| it == u16::from(b'(') || it == u16::from(b'['))
        };
        if self.reader.description().jumps.iter().any(|it| it == name) && !is_indirect() {
            let span = self
                .shapes
                .span_of_value(self.shapes.values().len() - 1)
                .unwrap_or(self.walk.statement);
            self.walk.disturb();
            self.walk.tape.note_jump(target, span, self.walk.frames.outermost_call());
        }
    }

    #[inline]
    fn add_parts(&mut self, parts: List, keywords: Keywords) -> Result<()> {
        let mut index = parts.start as usize;
        while index < parts.end as usize {
            match self.reader.code.parts.as_slice()[index] {
                Part::Fixed(piece) => self.shapes.shape.push(piece),
                Part::Value(expr) => {
                    if expr.end - expr.start == 1
                        && let Some(number) = self.plain_number(expr.start as usize, expr.span)
                    {
                        self.shapes.push_value(number, expr.span);
                    } else {
                        self.add_expression(expr)?;
                    }
                }
                Part::Parameter(index) => self.add_argument(index, keywords)?,
            }
            index += 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn add_argument(&mut self, index: u8, keywords: Keywords) -> Result<()> {
        let Some((binding, Argument { parts, expr, .. })) = self.argument(index) else {
            return Ok(());
        };
        match (keywords, expr, &self.reader.code.parts[parts.range()]) {
            (Keywords::AsSymbols, Some(expr), [Part::Fixed(_)]) => {
                self.at_call(binding, |this| this.add_expression(expr))
            }
            _ => self.at_call(binding, |this| this.add_parts(parts, keywords)),
        }
    }

    #[inline(never)]
    fn add_expression(&mut self, expr: Expr) -> Result<()> {
        match self.value(expr)? {
            Value::Number(number) => self.shapes.push_value(number, expr.span),
            other => self.add_value(&other, expr.span)?,
        }
        Ok(())
    }

    #[cold]
    fn add_value(&mut self, value: &Value, span: Span) -> Result<()> {
        match value {
            Value::Indirect(inner) if self.shapes.shape.codes().last() == Some(&b'('.into()) => {
                self.add_value(inner, span)?
            }
            Value::Indirect(inner) => {
                self.shapes.shape.push(b'('.into());
                self.add_value(inner, span)?;
                self.shapes.shape.push(b')'.into());
            }
            Value::Indexed(indexed) => {
                self.add_value(&Value::Word(indexed.0), span)?;
                self.shapes.shape.push(b'+'.into());
                self.shapes.push_value(indexed.1, span);
            }
            &Value::Word(name) if self.reader.meaning(name).word == 0 => {
                let (cpu, name) = (&self.reader.description().name, self.reader.names.text(name));
                bail!(span, "the {cpu} has no register or condition `{name}`");
            }
            &Value::Word(name) => self.shapes.shape.push(self.reader.meaning(name).word),
            other => {
                let number = self.as_number(other, span)?;
                self.shapes.push_value(number, span);
            }
        }
        Ok(())
    }

    /// The form for these parts, if none of their values is a register.
    #[inline]
    fn form_of(&mut self, mnemonic: Name, parts: List) -> Result<Form, Mismatch> {
        self.shapes.begin();
        for part in &self.reader.code.parts[parts.range()] {
            self.shapes.shape.push(if let Part::Fixed(piece) = part {
                *piece
            } else {
                Shape::VALUE
            });
        }
        self.shapes.select(mnemonic, &mut self.reader)
    }

    /// Tries the other readings of the operands: a word as a symbol, or parentheses as grouping.
    #[cold]
    fn other_reading(&mut self, mnemonic: Name, choices: u8, text: Span) -> Option<List> {
        let has_parentheses = |engine: &Self| engine.shapes.shape.codes().contains(&b'('.into());
        let (choices, was_memory) = (choices.min(4), has_parentheses(self));
        // The last doubtful thing changes first: a condition or a register comes before an address.
        (1..1u32 << choices).map(|it| it.reverse_bits() >> (32 - choices)).find_map(|mask| {
            let parts = self.with_parser(text, |parser| parser.operands(mnemonic, mask)).ok()?;
            self.form_of(mnemonic, parts).ok()?;
            if self.dialect.warns_of_parentheses && was_memory && !has_parentheses(self) {
                let message =
                    "this instruction cannot read memory there, so the operand is a number";
                let fault = Fault::warning(text, "parentheses", message);
                self.report(
                    fault.help("if that is meant, remove the parentheses"),
                    Footing::Values,
                );
            }
            Some(parts)
        })
    }

    #[cold]
    fn no_form(
        &mut self,
        mnemonic: Name,
        mut why: Mismatch,
        parts: List,
        text: Span,
    ) -> Result<()> {
        let is_parameter = |part: &Part| matches!(part, Part::Parameter(_));
        if why == Mismatch::NoSuchForm
            && self.reader.code.parts[parts.range()].iter().any(is_parameter)
        {
            self.shapes.begin();
            self.add_parts(parts, Keywords::AsSymbols)?;
            match self.shapes.select(mnemonic, &mut self.reader) {
                Ok(form) => return self.emit_instruction(form).map(drop),
                Err(other) => why = other,
            }
        }
        // What is unknown may be a constant that turns out to be a register.
        if self.dialect.reserves_words
            && !self.shapes.values().iter().all(|&it| self.walk.tape.is_known(it))
        {
            return Ok(());
        }
        let pieces = self.shapes.shape.pieces(self.reader.description());
        let span = if text.start < text.end { text } else { self.walk.statement };
        Err(self.reader.mismatch(why, self.reader.names.text(mnemonic), Some(&pieces), span))
    }

    /// Emits the instruction whose values have been put together.
    #[inline(always)]
    pub fn emit_instruction(&mut self, form: Form) -> Result<Bytes> {
        let emitted =
            self.walk.tape.emit_instruction(self.reader.cpu_mut(), form, self.shapes.values());
        if emitted.has_problems {
            self.report_problems(emitted.can_change);
        }
        self.symbols.follow_with_code();
        if emitted.has_bytes && !matches!(self.walk.tape.space(), Space::Image) {
            return Err(self.not_in_image("an instruction"));
        }
        Ok(if emitted.can_change || emitted.has_problems { Bytes::Varying } else { Bytes::Fixed })
    }

    #[cold]
    fn report_problems(&mut self, can_change: bool) {
        for problem in self.walk.tape.take_problems() {
            let span = problem
                .operand
                .and_then(|it| self.shapes.span_of_value(it))
                .unwrap_or(self.walk.statement);
            let (fault, footing) = match &problem.kind {
                ProblemKind::Warning(name) => {
                    (Fault::warning(span, name, problem.message), Footing::of_number(can_change))
                }
                ProblemKind::Placement => {
                    (Fault::new(span, problem.message), Footing::of_address(can_change))
                }
                ProblemKind::Error => {
                    (Fault::new(span, problem.message), Footing::of_number(can_change))
                }
            };
            self.report(fault.maybe_help(problem.help), footing);
        }
    }
}
