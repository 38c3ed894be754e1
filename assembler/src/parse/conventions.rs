//! Notations of the 1970s that several syntaxes keep.

use super::dialect::{Classes, Directive};
use super::directives::closes;
use super::{Action, Body, Parser};
use crate::diagnostic::{Fault, Result, Severity};
use crate::expr::List;
use crate::expr::{Binary, Expr, Op};

/// One word ends both macros and repeats.
pub const ENDM: Directive = closes(Body::Macro.bit() | Body::Repeat.bit());
/// Leaves a macro, or a repeat with all its remaining rounds.
pub const EXITM: Directive = Directive::new(|_| Ok(Action::Exit { condition: None, whole: true }));
/// Names symbols for a linker, which an image does not need.
pub const PUBLIC: Directive = Directive::new(|p| p.names("a name").map(|_| Action::None));
/// So many zeros.
pub const BSZ: Directive = Directive::new(|p| {
    let count = p.expression()?;
    Ok(Action::Space { bits: 8, count, value: Some(p.constant(0)) })
});

impl Parser<'_> {
    /// Skips the digits that are next, if they start their line and a blank follows them.
    pub fn skip_line_number(&mut self) -> bool {
        let digits = self.text[self.at..].iter().take_while(|it| it.is_ascii_digit()).count();
        let is_number = digits > 0
            && self.in_column_one(self.at)
            && self.is(self.peek_at(digits), Classes::BLANK | Classes::END);
        self.at += if is_number { digits } else { 0 };
        is_number
    }

    /// Emits `NUL`, if that is next: whether nothing follows it in the statement.
    pub fn emit_nul(&mut self) -> bool {
        let found = self.eat_token("nul");
        if found {
            let is_empty = self.at_end();
            if !is_empty {
                self.rest_of_statement();
            }
            self.emit(Op::Number(self.dialect.arithmetic.boolean(is_empty)));
        }
        found
    }

    /// An expression that the source does not write.
    pub fn constant(&mut self, value: i64) -> Expr {
        let first = self.reader.code.ops.len();
        self.emit(Op::Number(value));
        self.finish_expr(first, self.token_end)
    }

    /// Emits an operator that the source does not write.
    pub fn emit_binary(&mut self, op: Binary) {
        self.emit(Op::Binary { op, level: 0, at: self.at as u32 });
    }

    /// Makes a list of expressions that have been read.
    pub fn list_of(&mut self, exprs: &[Expr]) -> List {
        let first = self.reader.code.exprs.len();
        self.reader.code.exprs.extend_from_slice(exprs);
        List::new(first, first + exprs.len())
    }

    /// Reads a message that is the rest of the statement, without quotes.
    pub fn plain_message(&mut self, severity: Severity) -> Result<Action> {
        let directive = self.operation_span();
        let text = self.expr_of(|parser| {
            let (start, rest) = (parser.at, parser.rest_of_statement());
            let text = parser.slice(if rest.start < rest.end { rest } else { directive });
            parser.emit_text(text.into(), start)
        })?;
        Ok(Action::Message { severity, text })
    }

    /// Reads a string between two of whatever character is next, as in `FCC /text/`.
    pub fn delimited_text(&mut self) -> Result<Expr> {
        self.expr_of(|parser| {
            let (start, rest) = (parser.at, parser.rest());
            let line = &rest[..rest.find(['\n', '\r']).unwrap_or(0)];
            let Some(mark) = line.chars().next().filter(char::is_ascii_graphic) else {
                return Err(parser.expected("a string between two delimiters"));
            };
            let Some(length) = line[1..].find(mark) else {
                let span = parser.span(start, start + line.len());
                let fault = Fault::new(span, "this string is not closed on its line");
                return Err(fault.help(format!("end it with `{mark}`, which starts it")));
            };
            parser.advance(length + 2);
            parser.check_decoded(parser.span_from(start))?;
            parser.emit_text(line[1..=length].into(), start)
        })
    }
}
