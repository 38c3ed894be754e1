//! Data items, reserved space and changes of address.

use super::prelude::*;

impl Engine<'_, '_> {
    /// Fails if bytes cannot be emitted here.
    #[inline]
    pub fn begin_data(&mut self, what: &str, kind: LineKind) -> Result<()> {
        self.symbols.follow_with_data();
        self.walk.tape.begin_data(kind);
        let cpu = self.reader.description();
        if cpu.name.is_empty() {
            return Err(self.give_up(Reader::no_cpu(self.walk.statement)));
        }
        if !cpu.holds_data && self.walk.tape.space() == Space::Image {
            let message = format!("`{}` programs hold only instructions, not {what}", cpu.name);
            return Err(self.fault(message));
        }
        if let Space::Ram | Space::Apart = self.walk.tape.space() {
            Err(self.not_in_image(what))
        } else {
            Ok(())
        }
    }

    #[cold]
    pub fn not_in_image(&self, what: &str) -> Fault {
        let place =
            if self.walk.tape.space() == Space::Offsets { "a `STRUCT`" } else { "a RAM section" };
        self.fault(format!("{what} cannot stand in {place}, which adds nothing to the image"))
            .help("reserve space there with `DS` and no value")
    }

    #[inline]
    pub fn data(&mut self, size: DataSize, items: List, strings: Strings) -> Result<()> {
        self.begin_data("data", LineKind::Data)?;
        let units = match size {
            DataSize::Bits(bits) => self.walk.tape.units_in(bits),
            DataSize::Smallest => 0,
        };
        if items.len() == 0 {
            if self.walk.tape.space() != Space::Offsets {
                return Err(self.fault("expected a value after the directive"));
            }
            self.emit_number(Number::fixed(0), units, self.walk.statement);
        }
        // All are evaluated before any is emitted, so that `$` is the start of the statement.
        let (floor, mut index) = (self.walk.stack.len(), items.start as usize);
        while index < items.end as usize {
            let value = self.value(self.reader.code.exprs.as_slice()[index])?;
            self.walk.stack.push(value);
            index += 1;
        }
        self.spend(items.len() * 2)?;
        index = 0;
        while index < items.len() {
            let span = self.reader.code.exprs.as_slice()[items.start as usize + index].span;
            match self.walk.stack.as_slice()[floor + index] {
                Value::Number(number) => self.emit_number(number, units, span),
                ref other => self.emit_value(&other.clone(), units, strings, span)?,
            }
            index += 1;
        }
        self.walk.stack.truncate(floor);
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
        self.walk.tape.check_size(0).map_err(|why| Fault::fatal(span, why))?;
        match (value, strings) {
            (Value::Array(array), _) => {
                array
                    .items
                    .iter()
                    .try_for_each(|item| self.emit_value(item, units, strings, span))?;
            }
            (Value::Text(text) | Value::Characters(text), Strings::Bytes) => {
                let bytes = self.reader.encode(text, span)?;
                if self.reader.description().unit_bits == 8 && units <= 1 {
                    self.walk.tape.emit_stored(&bytes).map_err(|why| Fault::fatal(span, why))?;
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
        if let Err(why) = self.walk.tape.emit_number(number, units) {
            self.report(Fault::new(span, why), Footing::of_number(number.can_change()));
        }
    }

    /// `bounds` are the offset and the length.
    pub fn include_binary(
        &mut self,
        name: Expr,
        bounds: [Option<Expr>; 2],
        may_run_short: bool,
        is_compressed: bool,
    ) -> Result<()> {
        self.begin_data("a binary file", LineKind::Binary)?;
        let text = self.value(name)?;
        let mut is_known = !text.is_unknown(&mut self.walk.tape);
        let mut values = [0, usize::MAX];
        for (value, expr) in values.iter_mut().zip(bounds) {
            let Some(expr) = expr else { continue };
            match self.integer(expr)? {
                Some(negative @ ..0) => {
                    bail!(expr.span, "this must not be negative, but is {negative}");
                }
                Some(given) => *value = usize::try_from(given).unwrap_or(usize::MAX),
                None => is_known = false,
            }
        }
        self.walk.bytes_read = if is_known { -1 } else { 0 };
        if !is_known {
            return Ok(());
        }
        let (file, [offset, length]) =
            (self.includes.binary(text.as_str(name.span)?, name.span, &self.reader)?, values);
        let too_short = |expr: Option<Expr>, what: String| {
            let message = format!("the file has {}, too few {what}", counted(file.len(), "byte"));
            Fault::new(expr.unwrap_or(name).span, message)
        };
        let bytes = file
            .get(offset..)
            .ok_or_else(|| too_short(bounds[0], format!("to start at offset {offset}")))?;
        if bounds[1].is_some() && bytes.len() < length && !may_run_short {
            return Err(too_short(bounds[1], format!("for {length} from offset {offset}")));
        }
        let bytes = &bytes[..bytes.len().min(length)];
        let stored = if is_compressed {
            self.includes.compressed(bytes, name.span, &self.budget)?
        } else {
            bytes
        };
        self.walk.tape.emit_stored(stored).map_err(|why| Fault::new(name.span, why))?;
        self.walk.bytes_read = bytes.len() as i64;
        Ok(())
    }

    /// Makes a move, and has every later pass make it again.
    pub fn make_move(&mut self, step: Move, numbers: [Option<Number>; 2], span: Span) {
        if let Err(why) = self.walk.tape.make_move(step, numbers, span) {
            let is_fixed = numbers[0].is_some_and(|it| !it.can_change());
            self.report(
                Fault::new(span, why),
                if is_fixed { Footing::Replayed } else { Footing::Placement },
            );
        }
    }

    /// Whether space is written, given whether it has a value.
    fn begin_space(&mut self, value: Option<Expr>) -> Result<bool> {
        let in_image = self.walk.tape.space() == Space::Image;
        if value.is_some() || self.dialect.space_is_written && in_image {
            return self.begin_data("space with a value", LineKind::Fill).map(|()| true);
        }
        self.walk.tape.describe_line(LineKind::Reserved(0));
        Ok(false)
    }

    pub fn space(&mut self, bits: u8, count: Expr, value: Option<Expr>) -> Result<()> {
        let (has_label, units, is_written) = (
            self.symbols.follow_with_data(),
            self.walk.tape.units_in(bits),
            self.begin_space(value)?,
        );
        let count = self.number(count)?;
        let is_padding = !has_label || self.walk.tape.counts_from_here(count);
        let step = if is_padding {
            Move::Pad { units, is_written }
        } else {
            Move::Space { units, is_written }
        };
        let numbers = [Some(count), self.optional_number(value)?];
        self.make_move(step, numbers, self.walk.statement);
        Ok(())
    }

    pub fn align(&mut self, to: Expr, value: Option<Expr>) -> Result<()> {
        let step = Move::Align { is_written: self.begin_space(value)? };
        let numbers = [Some(self.number(to)?), self.optional_number(value)?];
        self.make_move(step, numbers, self.walk.statement);
        Ok(())
    }

    pub fn origin(&mut self, address: Expr, kind: Origin, bank: Option<Expr>) -> Result<()> {
        if !self.has_own_counter() {
            return Err(self.not_in_image("a change of address"));
        }
        self.symbols.part_from_labels();
        if kind != Origin::Phase && self.walk.blocks.is_in_section() {
            return Err(self
                .fault("`ORG` cannot stand inside a section")
                .help("give the section its address with `AT`"));
        } else if kind != Origin::Phase && self.walk.blocks.is_in_phase() {
            return Err(self
                .fault("`ORG` cannot stand inside a `PHASE`")
                .help("put `DEPHASE` before it"));
        }
        if kind == Origin::Phase {
            self.walk.blocks.begin_phase();
        }
        let numbers = [Some(self.number(address)?), self.optional_number(bank)?];
        self.make_move(Move::Origin(kind), numbers, self.walk.statement);
        Ok(())
    }

    /// Whether the address can be set, as it cannot in a `STRUCT` or a RAM section.
    pub fn has_own_counter(&self) -> bool {
        matches!(self.walk.tape.space(), Space::Image | Space::Apart)
    }

    pub fn dephase(&mut self) -> Result<()> {
        if !self.walk.blocks.is_in_phase() || !self.has_own_counter() {
            return Err(self.fault("there is no `PHASE` here to end"));
        }
        self.walk.blocks.end_phase();
        self.make_move(Move::Dephase, [None; 2], self.walk.statement);
        Ok(())
    }
}
