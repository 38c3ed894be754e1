//! What several syntaxes read alike: notations of the 1970s, and the parts of their own directives.

use super::dialect::{Classes, Directive};
use super::directives::closes;
use super::{Action, Body, DataSize, Hook, Parser, Strings};
use crate::diagnostic::{Fault, Result, Severity};
use crate::expr::{Binary, Expr, List, Op, Unary};
use crate::source::Span;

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

    /// An expression for a string that was read from offset `start` on.
    pub fn text_from(&mut self, start: usize, text: impl Into<String>) -> Result<Expr> {
        let first = self.reader.code.ops.len();
        self.emit_text(text.into(), start).map(|()| self.finish_expr(first, start))
    }

    /// Applies an operator and a number to the expression that was read last.
    pub fn combine(&mut self, left: Expr, op: Binary, right: i64) -> Expr {
        self.emit(Op::Number(right));
        self.emit_binary(op);
        Expr { end: left.end + 2, ..left }
    }

    /// Emits a call that the source does not write, of the built-in function with this index.
    pub fn emit_hidden(&mut self, index: u16, count: usize, at: usize) {
        self.emit(Op::Builtin { index, count: count as u32, at: at as u32 });
    }

    /// An action that gives `run` these expressions and this text.
    pub fn hook(&mut self, run: Hook, exprs: &[Expr], text: Span) -> Result<Action> {
        Ok(Action::Custom { run, arguments: self.list_of(exprs), text })
    }

    /// An action that emits these items as `DB` does.
    pub fn bytes(&mut self, items: &[Expr]) -> Action {
        Action::Data {
            size: DataSize::Bits(8),
            items: self.list_of(items),
            strings: Strings::Bytes,
        }
    }

    /// An `IF` whose block runs if the test that `emit` reads comes out as wanted.
    pub fn condition(
        &mut self,
        emit: fn(&mut Parser) -> Result<()>,
        wanted: bool,
    ) -> Result<Action> {
        let holds = self.expr_of(emit)?;
        Ok(Action::If(if wanted { holds } else { self.apply(Unary::Not, holds) }))
    }

    /// Reads something, and goes back to where it was if that gives nothing.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = (self.at, self.token_end);
        read(self).or_else(|| {
            (self.at, self.token_end) = before;
            None
        })
    }

    /// Reads a message that is the rest of the statement, without quotes.
    pub fn plain_message(&mut self, severity: Severity) -> Result<Action> {
        let (directive, start, rest) = (self.operation_span(), self.at, self.rest_of_statement());
        let text = self.slice(if rest.start < rest.end { rest } else { directive });
        Ok(Action::Message { severity, text: self.text_from(start, text)? })
    }

    /// Reads a string between two of whatever character is next, as in `FCC /text/`.
    pub fn delimited_text(&mut self) -> Result<Expr> {
        let (start, rest) = (self.at, self.rest());
        let line = &rest[..rest.find(['\n', '\r']).unwrap_or(0)];
        let Some(mark) = line.chars().next().filter(char::is_ascii_graphic) else {
            return Err(self.expected("a string between two delimiters"));
        };
        let Some(length) = line[1..].find(mark) else {
            let span = self.span(start, start + line.len());
            let fault = Fault::new(span, "this string is not closed on its line");
            return Err(fault.help(format!("end it with `{mark}`, which starts it")));
        };
        self.advance(length + 2);
        self.check_decoded(self.span_from(start))?;
        self.text_from(start, &line[1..=length])
    }
}
