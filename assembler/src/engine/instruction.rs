//! Instructions: from parts to a shape, from the shape to the CPU's form, and on to bytes.

use super::tape::StepKind;
use super::{Evaluator, Mode};
use crate::cpu::{Form, Mismatch, Piece, ProblemKind};
use crate::diagnostic::{Fault, Result};
use crate::expr::{Expr, Name, Number, Value};
use crate::image::LineKind;
use crate::layout::Space;
use crate::parse::{List, Part};
use crate::source::Span;

/// The most pieces that an instruction may have.
const LONGEST: usize = 64;
/// So many pieces fit in a key, at 10 bits each, beside a mnemonic.
const KEYED: usize = 9;

/// The instruction that is being put together, and the forms of the shapes seen so far.
pub(super) struct Shapes {
    pieces: [u16; LONGEST],
    count: usize,
    key: u128,
    values: Vec<(Number, Span)>,
    /// Whether a macro's argument that is spelt like a keyword is read as a symbol.
    arguments_are_symbols: bool,
    /// Whether the last instruction drew no message, and no later pass will look at it.
    pub was_fixed: bool,
    /// A cache, not a map: a shape that loses its slot is simply selected again.
    forms: Vec<(u128, Form)>,
}

impl Shapes {
    const SLOT_BITS: u32 = 11;

    pub fn new() -> Self {
        Self {
            pieces: [0; LONGEST],
            count: 0,
            key: 0,
            values: Vec::new(),
            arguments_are_symbols: false,
            was_fixed: false,
            forms: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn begin(&mut self) {
        (self.count, self.key) = (0, 0);
        self.values.clear();
    }

    #[inline(always)]
    fn push(&mut self, piece: u16) {
        if self.count < LONGEST {
            self.pieces[self.count] = piece;
        }
        // A word with too large a number for the key makes the shape too long for it instead.
        self.key = if piece < 1 << 10 { self.key << 10 | piece as u128 } else { u128::MAX };
        self.count += 1;
    }

    #[inline(always)]
    pub fn push_value(&mut self, number: Number, span: Span) {
        self.push(Part::VALUE);
        self.values.push((number, span));
    }

    fn is_after_parenthesis(&self) -> bool {
        self.pieces[..self.count.min(LONGEST)].last() == Some(&b'('.into())
    }

    fn has_parentheses(&self) -> bool {
        self.pieces[..self.count.min(LONGEST)].contains(&(b'(' as u16))
    }

    /// The whole key and its pair of slots, if the shape is short enough to have one.
    #[inline(always)]
    fn slot(&self, mnemonic: Name, core: usize) -> Option<(u128, usize)> {
        if self.count > KEYED || self.key >> (10 * KEYED) != 0 || core >= 64 {
            return None;
        }
        let key = (self.key << 32 | mnemonic.0 as u128) << 6 | core as u128;
        let mixed = (key as u64 ^ ((key >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Some((key, (mixed >> (64 - Self::SLOT_BITS)) as usize & !1))
    }
}

impl Evaluator<'_, '_> {
    #[inline]
    pub fn instruction(
        &mut self,
        mnemonic: Name,
        parts: List,
        choices: u8,
        text: Span,
    ) -> Result<()> {
        // Settled before anything is evaluated, since reading a symbol is not without effect.
        // A core that says what is wrong has understood the operands as they were first read.
        if choices > 0 && matches!(self.form_of(mnemonic, parts), Err(Mismatch::NoSuchForm)) {
            if self.hook_takes(mnemonic, text)? {
                return Ok(());
            }
            let Some(other) = self.other_reading(mnemonic, choices, text) else {
                return self.instruction(mnemonic, parts, 0, text);
            };
            let result = self.instruction(mnemonic, other, 0, text);
            // The statement's own parts do not show what it has used.
            self.shapes.was_fixed = false;
            return result;
        }
        self.shapes.begin();
        self.add_parts(parts)?;
        match self.select(mnemonic) {
            Ok(form) => self.emit_instruction(form),
            Err(_) if choices == 0 && self.hook_takes(mnemonic, text)? => Ok(()),
            Err(why) => self.no_form(mnemonic, why, parts, text),
        }
    }

    #[cold]
    fn hook_takes(&mut self, mnemonic: Name, text: Span) -> Result<bool> {
        self.dialect.hooks.map_or(Ok(false), |it| (it.no_form)(self, mnemonic, text))
    }

    #[inline]
    fn add_parts(&mut self, parts: List) -> Result<()> {
        let mut index = parts.start as usize;
        while index < parts.end as usize {
            match self.context.code.parts.as_slice()[index] {
                Part::Fixed(piece) => self.shapes.push(piece),
                Part::Value(expr) => {
                    if expr.end - expr.start == 1
                        && let Some(number) = self.plain_number(expr.start as usize, expr.span)
                    {
                        self.shapes.push_value(number, expr.span);
                    } else {
                        self.add_expression(expr)?;
                    }
                }
                Part::Parameter(index) => self.add_argument(index)?,
            }
            index += 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn add_argument(&mut self, index: u8) -> Result<()> {
        let Some((binding, &crate::parse::Argument { parts, expr, .. })) = self.argument(index)
        else {
            return Ok(());
        };
        if self.shapes.arguments_are_symbols
            && let (Some(expr), [Part::Fixed(_)]) = (expr, &self.context.code.parts[parts.range()])
        {
            return self.at_call(binding, |this| this.add_expression(expr));
        }
        self.at_call(binding, |this| this.add_parts(parts))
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
        let (name, offset) = match value {
            Value::Indirect(inner) if self.shapes.is_after_parenthesis() => {
                return self.add_value(inner, span);
            }
            Value::Indirect(inner) => {
                self.shapes.push(b'('.into());
                self.add_value(inner, span)?;
                self.shapes.push(b')'.into());
                return Ok(());
            }
            Value::Word(name) => (*name, None),
            Value::Indexed(indexed) => (indexed.0, Some(indexed.1)),
            other => {
                let number = self.as_number(other, span)?;
                self.shapes.push_value(number, span);
                return Ok(());
            }
        };
        let word = self.context.meaning(name).word;
        if word == 0 {
            let (cpu, name) = (&self.context.description().name, self.context.names.text(name));
            return Err(Fault::new(
                span,
                format!("the {cpu} has no register or condition `{name}`"),
            ));
        }
        self.shapes.push(word);
        if let Some(offset) = offset {
            self.shapes.push(b'+' as u16);
            self.shapes.push_value(offset, span);
        }
        Ok(())
    }

    #[inline(always)]
    fn select(&mut self, mnemonic: Name) -> Result<Form, Mismatch> {
        let slot = self.shapes.slot(mnemonic, self.context.core);
        let forms = self.shapes.forms.as_slice();
        if let Some((key, slot)) = slot
            && slot < forms.len()
        {
            if forms[slot].0 == key {
                return Ok(forms[slot].1);
            }
            if forms[slot + 1].0 == key {
                return Ok(forms[slot + 1].1);
            }
        }
        self.ask_core(mnemonic, slot)
    }

    #[inline(never)]
    fn ask_core(&mut self, mnemonic: Name, slot: Option<(u128, usize)>) -> Result<Form, Mismatch> {
        /// A source of a few lines is not worth a cache.
        const UNCACHED: u64 = 8;
        let Some(shape) = self.shapes.pieces.get(..self.shapes.count) else {
            return Err(Mismatch::Wrong(format!(
                "the operands have more than the limit of {LONGEST} parts"
            )));
        };
        let core = &mut self.context.cores[self.context.core];
        let form = core
            .cpu
            .select(self.context.names.text(mnemonic), &pieces(shape, &core.description))?;
        self.work -= 32;
        if let Some((key, slot)) = slot.filter(|_| self.tick > UNCACHED && self.mode == Mode::Quick)
        {
            let forms = &mut self.shapes.forms;
            forms.resize(1 << Shapes::SLOT_BITS, (0, Form(0)));
            (forms[slot], forms[slot + 1]) = ((key, form), forms[slot]);
        }
        Ok(form)
    }

    /// The form for these parts, if none of their values is a register.
    #[inline]
    fn form_of(&mut self, mnemonic: Name, parts: List) -> Result<Form, Mismatch> {
        self.shapes.begin();
        let (parts, mut index) = (&self.context.code.parts.as_slice()[parts.range()], 0);
        while index < parts.len() {
            self.shapes.push(if let Part::Fixed(piece) = parts[index] {
                piece
            } else {
                Part::VALUE
            });
            index += 1;
        }
        self.select(mnemonic)
    }

    /// Tries the other readings of the operands: a word as a symbol, or parentheses as grouping.
    #[cold]
    fn other_reading(&mut self, mnemonic: Name, choices: u8, text: Span) -> Option<List> {
        let (choices, was_memory) = (choices.min(4), self.shapes.has_parentheses());
        // The last doubtful thing changes first: a condition or a register comes before an address.
        (1..1u32 << choices).map(|it| it.reverse_bits() >> (32 - choices)).find_map(|mask| {
            self.work -= 32 + text.range().len() as i64;
            let parts = self.with_parser(self.frame, text, |parser| parser.operands(mask)).ok()?;
            self.form_of(mnemonic, parts).ok()?;
            if self.dialect.warns_of_parentheses && was_memory && !self.shapes.has_parentheses() {
                let message =
                    "this instruction cannot read memory there, so the operand is a number";
                let fault = Fault::warning(text, "parentheses", message);
                self.report_in_last_pass(
                    fault.help("if that is meant, remove the parentheses"),
                    false,
                );
            }
            Some(parts)
        })
    }

    #[cold]
    fn no_form(&mut self, mnemonic: Name, why: Mismatch, parts: List, text: Span) -> Result<()> {
        let is_parameter = |part: &Part| matches!(part, Part::Parameter(_));
        if why == Mismatch::NoSuchForm
            && !self.shapes.arguments_are_symbols
            && self.context.code.parts[parts.range()].iter().any(is_parameter)
        {
            self.shapes.arguments_are_symbols = true;
            let result = self.instruction(mnemonic, parts, 0, text);
            self.shapes.arguments_are_symbols = false;
            return result;
        }
        let values: Vec<Value> = self.shapes.values.iter().map(|it| Value::Number(it.0)).collect();
        // What is unknown may be a constant that turns out to be a register.
        if self.dialect.reserves_words && self.any_unknown(&values) {
            return Ok(());
        }
        let shape = &self.shapes.pieces[..self.shapes.count.min(LONGEST)];
        let pieces = pieces(shape, self.context.description());
        let span = if text.start < text.end { text } else { self.statement };
        Err(self.context.mismatch(why, self.context.names.text(mnemonic), Some(&pieces), span))
    }

    /// Has a core encode an instruction whose operands are in place.
    #[inline(always)]
    pub fn encode(&mut self, core: usize, form: Form) {
        let address = self.layout.address();
        let out = &mut self.layout.out;
        (out.address, out.address_was_read, out.cycles) = (address, false, None);
        self.context.cores.as_mut_slice()[core].cpu.encode(form, out);
    }

    #[inline(always)]
    pub fn emit_instruction(&mut self, form: Form) -> Result<()> {
        let (core, offset) = (self.context.core, self.layout.offset());
        let (values, out) = (self.shapes.values.as_slice(), &mut self.layout.out);
        let (mut can_change, mut index) =
            (self.context.cores.as_slice()[core].description.stateful, 0);
        out.clear_operands();
        while index < values.len() {
            let number = values[index].0;
            can_change |= number.can_change();
            out.push_operand(number);
            index += 1;
        }
        self.encode(core, form);
        can_change |= self.layout.out.address_was_read;
        if can_change {
            let (values, first, mut index) =
                (self.shapes.values.as_slice(), self.tape.operands.len(), 0);
            while index < values.len() {
                self.tape.operands.push(values[index].0);
                index += 1;
            }
            let operands = List::new(first, first + index);
            let is_entry = std::mem::take(&mut self.layout.out.is_entry);
            self.record_step(offset, StepKind::Instruction { form, operands, is_entry });
        }
        self.shapes.was_fixed = !can_change;
        if !self.layout.out.problems.is_empty() {
            self.shapes.was_fixed = false;
            self.report_problems(can_change);
        }
        if self.records.is_on {
            self.records.set_kind(LineKind::Code(self.layout.out.cycles));
        }
        self.symbols.follow(true);
        if !matches!(self.layout.current.space, Space::Image) && self.layout.offset() > offset {
            return Err(self.not_in_image("an instruction"));
        }
        Ok(())
    }

    #[cold]
    fn report_problems(&mut self, can_change: bool) {
        for problem in std::mem::take(&mut self.layout.out.problems) {
            let value = problem.operand.and_then(|index| self.shapes.values.get(index));
            let span = value.map_or(self.statement, |it| it.1);
            let fault = match &problem.kind {
                ProblemKind::Warning(name) => Fault::warning(span, name, problem.message),
                _ => Fault::new(span, problem.message),
            };
            match problem.kind {
                ProblemKind::Placement => {
                    self.report_placement(fault.maybe_help(problem.help), can_change)
                }
                _ => self.report_in_last_pass(fault.maybe_help(problem.help), can_change),
            }
        }
    }
}

fn pieces<'a>(shape: &[u16], cpu: &'a crate::cpu::Description) -> Vec<Piece<'a>> {
    let piece = |&code: &u16| match code.checked_sub(Part::FIRST_WORD) {
        Some(index) => {
            cpu.words.get(index as usize).map_or(Piece::Value, |word| Piece::Word(&word.name))
        }
        None if code == Part::VALUE => Piece::Value,
        None => Piece::Mark(code as u8 as char),
    };
    shape.iter().map(piece).collect()
}
