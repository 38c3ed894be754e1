//! Data items, reserved space and changes of address.

use super::Evaluator;
use super::tape::StepKind;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Expr, Mark, Name, Number, Value};
use crate::image::LineKind;
use crate::layout::{Move, Origin, Space};
use crate::parse::{Context, DataSize, List, Strings};
use crate::source::Span;

impl Evaluator<'_, '_> {
    /// Fails if bytes cannot be emitted here.
    #[inline]
    pub fn begin_data(&mut self, what: &str, kind: LineKind) -> Result<()> {
        self.symbols.follow(false);
        self.layout.out.is_entry = true;
        if self.records.is_on {
            self.records.set_kind(kind);
        }
        let cpu = self.context.description();
        if cpu.name.is_empty() {
            return Err(self.fatal(Context::no_cpu(self.statement)));
        }
        if !cpu.holds_data && self.layout.current.space == Space::Image {
            let message = format!("`{}` programs hold only instructions, not {what}", cpu.name);
            return Err(Fault::new(self.statement, message));
        }
        if let Space::Ram(_) | Space::Apart = self.layout.current.space {
            Err(self.not_in_image(what))
        } else {
            Ok(())
        }
    }

    #[cold]
    pub fn not_in_image(&self, what: &str) -> Fault {
        let place = if self.layout.current.space == Space::Offsets {
            "a `STRUCT`"
        } else {
            "a RAM section"
        };
        Fault::new(
            self.statement,
            format!("{what} cannot stand in {place}, which adds nothing to the image"),
        )
        .help("reserve space there with `DS` and no value")
    }

    #[inline]
    pub fn data(&mut self, size: DataSize, items: List, strings: Strings) -> Result<()> {
        self.begin_data("data", LineKind::Data)?;
        let units = match size {
            DataSize::Bits(bits) => self.layout.units_in(bits),
            DataSize::Smallest => 0,
        };
        if items.len() == 0 {
            if self.layout.current.space != Space::Offsets {
                return Err(Fault::new(self.statement, "expected a value after the directive"));
            }
            self.emit_number(Number::fixed(0), units, self.statement);
        }
        // All are evaluated before any is emitted, so that `$` is the start of the statement.
        let (floor, mut index) = (self.stack.len(), items.start as usize);
        while index < items.end as usize {
            let value = self.value(self.context.code.exprs.as_slice()[index])?;
            self.stack.push(value);
            index += 1;
        }
        self.spend(items.len() * 2)?;
        index = 0;
        while index < items.len() {
            let span = self.context.code.exprs.as_slice()[items.start as usize + index].span;
            match self.stack.as_slice()[floor + index] {
                Value::Number(number) => self.emit_number(number, units, span),
                ref other => self.emit_value(&other.clone(), units, strings, span)?,
            }
            index += 1;
        }
        self.stack.truncate(floor);
        Ok(())
    }

    pub fn emit_value(
        &mut self,
        value: &Value,
        units: u8,
        strings: Strings,
        span: Span,
    ) -> Result<()> {
        self.spend(2 + value.weight())?;
        if let Err(why) = self.layout.check_size(0) {
            return Err(self.fatal(Fault::new(span, why)));
        }
        match (value, strings) {
            (Value::Array(array), _) => {
                array
                    .items
                    .iter()
                    .try_for_each(|item| self.emit_value(item, units, strings, span))?;
            }
            (Value::Text(text) | Value::Characters(text), Strings::Bytes) => {
                let bytes = self.encode_text(text, span)?;
                if self.layout.out.unit_bits == 8 && units <= 1 {
                    self.layout.out.emit_bytes(&bytes);
                } else {
                    self.spend(bytes.len() * 2)?;
                    bytes
                        .into_iter()
                        .for_each(|byte| self.emit_number(Number::fixed(byte.into()), units, span));
                }
            }
            (Value::Text(text), Strings::Characters) => {
                self.spend(text.len() * 16)?;
                for character in text.chars() {
                    let code =
                        self.as_number(&Value::Text(String::from(character).into()), span)?;
                    self.emit_number(code, units, span);
                }
            }
            _ => {
                let number = self.as_number(value, span)?;
                self.emit_number(number, units, span);
            }
        }
        Ok(())
    }

    #[inline]
    fn emit_number(&mut self, number: Number, units: u8, span: Span) {
        let offset = self.layout.offset();
        if let Err(units) = self.emit_item(number.value, number.mark, units) {
            let fault = Fault::new(span, self.layout.misfit(number.value, units));
            self.report_in_last_pass(fault, number.can_change());
        }
        if number.can_change() {
            self.record_step(offset, StepKind::Data { cell: number.cell, units });
        }
    }

    /// Emits an item of so many units, or for 0 of as few as it needs. If the value does not fit,
    /// the error is the units that it was cut to.
    #[inline(always)]
    pub fn emit_item(&mut self, value: i64, mark: Mark, mut units: u8) -> Result<(), u8> {
        let layout = &mut self.layout;
        if units == 0 {
            let is_byte = mark != Mark::Word && layout.fits(value, Mark::None, layout.units_in(8));
            units = layout.units_in(if is_byte { 8 } else { 16 });
        }
        layout.out.emit_units(value, units as u32);
        if layout.fits(value, mark, units) { Ok(()) } else { Err(units) }
    }

    /// Makes a move, and has every later pass make it again.
    pub fn make_move(&mut self, step: Move, numbers: [Option<Number>; 2], span: Span) {
        let offset = self.layout.offset();
        if let Err(why) = self.layout.apply(step, numbers, span) {
            let is_fixed = numbers[0].is_some_and(|it| !it.can_change());
            let fault = Fault::new(span, why);
            if is_fixed {
                self.report_in_last_pass(fault, true)
            } else {
                self.report_placement(fault, true)
            }
        }
        let places = matches!(step, Move::Origin(_) | Move::Space { .. } | Move::Align { .. });
        self.defaults.placements +=
            usize::from(places && self.layout.current.space == Space::Image);
        self.work -= 64 + (self.layout.offset() - offset) as i64 / 16;
        self.layout.out.is_entry = true;
        self.tape.moves.push((step, numbers, span));
        self.record_step(offset, StepKind::Move(self.tape.moves.len() as u32 - 1));
    }

    /// Whether space is written, given whether it has a value.
    fn begin_space(&mut self, value: Option<Expr>) -> Result<bool> {
        let in_image = self.layout.current.space == Space::Image;
        if value.is_some() || self.dialect.space_is_written && in_image {
            return self.begin_data("space with a value", LineKind::Fill).map(|()| true);
        }
        self.symbols.follow(false);
        self.records.set_kind(LineKind::Reserved(0));
        Ok(false)
    }

    pub fn space(&mut self, bits: u8, count: Expr, value: Option<Expr>) -> Result<()> {
        let step =
            Move::Space { units: self.layout.units_in(bits), is_written: self.begin_space(value)? };
        let numbers = [Some(self.number(count)?), self.optional_number(value)?];
        self.make_move(step, numbers, self.statement);
        Ok(())
    }

    pub fn align(&mut self, to: Expr, value: Option<Expr>) -> Result<()> {
        let step = Move::Align { is_written: self.begin_space(value)? };
        let numbers = [Some(self.number(to)?), self.optional_number(value)?];
        self.make_move(step, numbers, self.statement);
        Ok(())
    }

    pub fn origin(&mut self, address: Expr, kind: Origin, bank: Option<Expr>) -> Result<()> {
        if !self.has_own_counter() {
            return Err(self.not_in_image("a change of address"));
        }
        if kind != Origin::Phase && self.blocks.phases > 0 && self.dialect.visible_passes {
            return Err(Fault::new(self.statement, "`ORG` cannot stand inside a `PHASE`")
                .help("put `DEPHASE` before it"));
        }
        self.blocks.phases += u32::from(kind == Origin::Phase);
        let numbers = [Some(self.number(address)?), self.optional_number(bank)?];
        self.make_move(Move::Origin(kind), numbers, self.statement);
        Ok(())
    }

    /// Whether the address can be set, as it cannot in a `STRUCT` or a RAM section.
    fn has_own_counter(&self) -> bool {
        matches!(self.layout.current.space, Space::Image | Space::Apart)
    }

    pub fn use_counter(&mut self, name: Name, space: Space) -> Result<()> {
        if self.blocks.phases > 0 || !self.has_own_counter() {
            let message = "the segment cannot change inside a `PHASE` or a `STRUCT`";
            return Err(Fault::new(self.statement, message));
        }
        self.make_move(Move::Counter(name, space), [None; 2], self.statement);
        Ok(())
    }

    pub fn dephase(&mut self) -> Result<()> {
        if self.blocks.phases == 0 || !self.has_own_counter() {
            return Err(Fault::new(self.statement, "there is no `PHASE` here to end"));
        }
        self.blocks.phases -= 1;
        self.make_move(Move::Dephase, [None; 2], self.statement);
        Ok(())
    }
}
