//! Reads what patterns capture: by axx's grammar, or by that of the source's own syntax.

use super::expression::{Code, ExpressionError, ExpressionParser, Op, Parsed, Place, Unary};
use super::labels::Labels;
use super::matcher::How;
use super::pattern::Reading;
use super::table::Table;
use super::text::{self, is_word, run_end};
use crate::cpu::Statement;

/// Whose expressions the source holds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Grammar {
    #[default]
    Axx,
    /// Those of another syntax, which the assembler reads.
    Host,
}

/// Reads the values of one statement.
pub struct Reader<'a> {
    pub table: &'a Table,
    pub grammar: Grammar,
    pub statement: &'a mut dyn Statement,
    pub labels: &'a mut Labels,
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
        how @ (reading, _): How,
        first: u32,
        code: &mut Vec<Op>,
    ) -> Result<u32, String> {
        if self.host_reads(reading) {
            self.statement.capture(start..text.len());
            self.labels.push("", self.table.format);
            code.push(Op::Operand(first));
            return Ok(1);
        }
        self.parse(text, start, how).map_err(|fault| fault.describe(text))?;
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
            self.labels.push(&text[label.clone()], self.table.format);
        }
        Ok(self.scratch.labels.len() as u32)
    }

    /// Reals are always axx's, since other syntaxes may have none.
    fn host_reads(&self, reading: Reading) -> bool {
        self.grammar == Grammar::Host && matches!(reading, Reading::Expression | Reading::Factor)
    }

    fn parse(&mut self, text: &str, start: usize, (reading, moment): How) -> Parsed<usize> {
        self.scratch.ops.clear();
        self.scratch.labels.clear();
        let place = match reading {
            Reading::Expression | Reading::Factor => Place::Source,
            _ => Place::Real,
        };
        let mut parser =
            ExpressionParser::new(text, start, self.table.scope(place, moment), self.scratch);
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
        self.statement.expression_end(start..limit)
    }

    /// Where the value that starts at `start` ends, if one does.
    pub fn end(&mut self, text: &str, start: usize, how @ (reading, _): How) -> Option<usize> {
        if self.host_reads(reading) {
            return self.host_end(text, start, reading);
        }
        let end = self.parse(text, start, how);
        if let Err(ExpressionError::Refused(why)) = &end {
            self.refusal = Some(why.clone());
        }
        end.ok()
    }
}
