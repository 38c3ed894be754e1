//! Reads what patterns capture: by axx's grammar, or by that of the source's own syntax.

use std::collections::BTreeSet;

use super::Format;
use super::expression::{Code, Fault, Op, Parser, Place, Unary};
use super::matcher::Values;
use super::pattern::Reading;
use super::symbols::Moment;
use super::table::Table;
use super::text::{self, is_label, is_word, run_end};
use crate::cpu::Statement;

/// Whose expressions the source holds.
pub enum Grammar {
    Axx,
    /// The source syntax's. None of them holds a name in the set.
    Host(BTreeSet<String>),
}

impl Grammar {
    /// The grammar for a source that is not in the `axx` syntax.
    ///
    /// In the column format the first fit wins, so files rely on a register being no expression.
    pub fn host(table: &Table) -> Self {
        let mut registers = BTreeSet::new();
        if table.format == Format::Column {
            registers.extend(table.symbols.names());
            for &row in table.by_mnemonic().values().flatten() {
                let pattern = table.pattern(row);
                let operands = pattern.split_once(' ').map_or("", |it| it.1);
                let in_capitals = |word: &&str| !word.bytes().any(|it| it.is_ascii_lowercase());
                registers.extend(names(operands).filter(in_capitals).map(str::to_lowercase));
            }
        }
        Self::Host(registers)
    }
}

/// The words of a text that start with a letter and are not part of a number or a string.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !(it.is_alphanumeric() || "_.$@'\"".contains(it)));
    words.filter(|word| word.starts_with(char::is_alphabetic))
}

/// Reads the values of one statement.
pub struct Reader<'a> {
    pub table: &'a Table,
    pub grammar: &'a Grammar,
    pub statement: &'a mut dyn Statement,
    /// The code of the value that was read last.
    pub scratch: &'a mut Code,
    /// Why something that looked like a value was not taken.
    pub refusal: Option<String>,
}

impl Reader<'_> {
    /// Appends the code of the value that fills `text` from `start`, and hands its operands to the
    /// assembler. Returns their number; `first` were handed over before.
    pub fn compile(
        &mut self,
        (text, start): (&str, usize),
        (reading, moment): (Reading, Moment),
        first: u32,
        code: &mut Vec<Op>,
    ) -> Result<u32, String> {
        if self.host_registers(reading).is_some() {
            self.statement.capture(start..text.len());
            code.push(Op::Operand(first));
            return Ok(1);
        }
        self.parse(text, start, reading, moment).map_err(|fault| fault.describe(text))?;
        code.extend(self.scratch.ops.iter().map(|&op| match op {
            Op::Operand(number) => Op::Operand(first + number),
            _ => op,
        }));
        match reading {
            Reading::Expression | Reading::Factor => {}
            Reading::Single => code.push(Op::Unary(Unary::Single)),
            Reading::Double => code.push(Op::Unary(Unary::Double)),
            Reading::Quadruple => return Err("axx's `!Q` capture is not supported".into()),
        }
        for label in &self.scratch.labels {
            self.statement.capture_symbol(&text[label.clone()]);
        }
        Ok(self.scratch.labels.len() as u32)
    }

    /// What no expression holds, if the source's syntax reads this kind of value. Reals are
    /// always axx's, since other syntaxes have none.
    fn host_registers(&self, reading: Reading) -> Option<&BTreeSet<String>> {
        match (self.grammar, reading) {
            (Grammar::Host(registers), Reading::Expression | Reading::Factor) => Some(registers),
            _ => None,
        }
    }

    fn parse(
        &mut self,
        text: &str,
        start: usize,
        reading: Reading,
        moment: Moment,
    ) -> Result<usize, Fault> {
        self.scratch.ops.clear();
        self.scratch.labels.clear();
        let place = match reading {
            Reading::Expression | Reading::Factor => Place::Source,
            _ => Place::Real,
        };
        let mut parser = Parser::new(text, start, self.table.scope(place, moment), self.scratch);
        if reading == Reading::Factor { parser.factor() } else { parser.expression() }?;
        Ok(parser.at)
    }

    fn host_end(&mut self, text: &str, start: usize, reading: Reading) -> Option<usize> {
        // Where labels and macro calls need no mark, `callback` must not be `call back`.
        if let [.., before, first] = text.as_bytes()[..=start]
            && is_word(before)
            && is_word(first)
            && !first.is_ascii_digit()
        {
            return None;
        }
        let mut limit = text.len();
        if reading == Reading::Factor {
            let operand = run_end(text, start, |byte| b"-+~!<> \t".contains(&byte));
            limit = text::stop(text, operand, b"+-*/%&|^<>=!");
        }
        let end = self.statement.expression_end(start..limit)?;
        let registers = self.host_registers(reading)?;
        let holds_register = !registers.is_empty()
            && names(&text[start..end]).any(|name| registers.contains(&name.to_lowercase()));
        (!holds_register).then_some(end)
    }
}

impl Values for Reader<'_> {
    fn end(&mut self, text: &str, start: usize, reading: Reading, moment: Moment) -> Option<usize> {
        if self.host_registers(reading).is_some() {
            return self.host_end(text, start, reading);
        }
        match self.parse(text, start, reading, moment) {
            Ok(end) => return Some(end),
            Err(Fault::Refused(why)) => self.refusal = Some(why),
            Err(_) => {}
        }
        None
    }
}

/// The values that a mnemonic can hold, as in `jb3`: numbers alone.
pub struct Digits;

impl Values for Digits {
    fn end(&mut self, text: &str, start: usize, _: Reading, _: Moment) -> Option<usize> {
        Some(run_end(text, start, |byte| byte.is_ascii_digit())).filter(|&end| end > start)
    }
}

/// The first word of a statement.
pub fn first_word(text: &str) -> &str {
    &text[..run_end(text, 0, is_label)]
}
