//! Statements for a core that reads them as text.

use super::dialect::Classes;
use super::{Action, Argument, Parser};
use crate::cpu::Mismatch;
use crate::diagnostic::{Fault, Result, bail};
use crate::expr::{Expr, List, Name, NameKind, Op, Reference, Usage};
use crate::source::{Source, Span};

/// Only so many names of a statement are searched for indexes, which may nest.
const MOST_INDEXED: usize = 64;
/// A message shows no more of a mnemonic.
const LONGEST_MNEMONIC: usize = 64;

/// A name in the text of a statement.
pub(crate) struct Mention {
    pub span: Span,
    /// The name with the indexes that follow it.
    pub atom: Span,
    /// Nothing if it is a register or a condition.
    pub named: Option<Named>,
    /// Whether it is a whole operand.
    pub is_operand: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Named {
    Symbol(Reference),
    /// `$V`, the element of a repeat.
    Element,
}

impl Parser<'_> {
    /// Reads the statement that starts at `start` as text.
    pub fn raw_instruction(&mut self, mnemonic: Name, start: usize) -> Result<Action> {
        self.at = start;
        self.raw_rest().map(|text| Action::RawText { mnemonic, text })
    }

    /// Goes to the end of the statement. `';'` does not end it, even where `'` starts no string.
    pub fn raw_rest(&mut self) -> Result<Span> {
        let start = self.at;
        self.rest_of_statement();
        while self.at > start && self.text[self.at - 1..].starts_with(b"';'") {
            self.advance(2);
            self.rest_of_statement();
        }
        let span = self.span_from(start);
        self.check_decoded(span).map(|()| span)
    }

    /// Reads a macro's argument: all up to a comma outside brackets.
    pub fn raw_argument(&mut self) -> Result<Argument> {
        let start = self.at;
        while !self.at_operand_end() {
            self.skip_token_or_brackets()?;
        }
        let (span, expr) = (self.span_from(start), self.reread(start));
        Ok(Argument { parts: List::default(), expr, span })
    }

    fn skip_token_or_brackets(&mut self) -> Result<()> {
        let (start, mut depth) = (self.at, 0u32);
        loop {
            match self.peek() {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ if self.at_end() => {
                    bail!(
                        self.span(start, start + 1),
                        "this `{}` is never closed",
                        self.text[start] as char
                    );
                }
                _ => {}
            }
            self.skip_token();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Parses as much of `span`, which starts where the parser stands, as is an expression.
    pub fn expression_within(&mut self, span: Span) -> Result<Expr> {
        self.skip_blanks();
        let whole = self.expression();
        if self.at <= span.end as usize || whole.as_ref().is_ok_and(|it| it.span.end <= span.end) {
            return whole;
        }
        // The parser cannot be told to stop early, so it gets a copy that ends there.
        let source = Source::new(Default::default(), self.slice(span).into());
        let mut parser = Parser::new(self.reader, &source, Span { start: 0, ..span });
        (parser.parameters, parser.mnemonic) = (self.parameters, self.mnemonic);
        parser.skip_blanks();
        let expr = parser.expression().map_err(|it| Fault::from(span, it.diagnostic().clone()))?;
        for op in &mut self.reader.code.ops[expr.start as usize..] {
            if let Op::Name { reference, .. } = op {
                reference.at += span.start;
            }
        }
        Ok(Expr { span: Span { end: span.start + expr.span.end, ..span }, ..expr })
    }

    /// Emits the symbol of this name, which messages seek in `within`.
    pub fn emit_symbol(&mut self, name: &str, within: Span) {
        /// A statement may have any number of symbols, so only its start is searched.
        const SEARCHED: usize = 256;
        let text = self.slice(within);
        let text = (0..=SEARCHED).rev().find_map(|end| text.get(..end.min(text.len())));
        let (text, bytes) = (text.unwrap_or_default().as_bytes(), name.as_bytes());
        let is_part = |byte: Option<&u8>| byte.is_some_and(|&it| self.is(it, Classes::NAME_PART));
        let is_whole =
            |at: usize| !is_part(text[..at].last()) && !is_part(text.get(at + name.len()));
        let mut places = (0..text.len()).filter(|&at| text.get(at) == bytes.first());
        let found = places.find(|&at| text[at..].starts_with(bytes) && is_whole(at));
        let at = found.map_or(within.end, |at| within.start + at as u32);
        let reference =
            Reference { kind: NameKind::Plain, name: self.reader.names.intern(name), at };
        self.emit(Op::Name { reference, usage: Usage::Value, joined: false });
    }

    /// The names in `span`, which starts where the parser stands. A syntax that leaves expressions
    /// to the core has none.
    pub fn mentions(&mut self, span: Span) -> Vec<Mention> {
        let mut mentions = Vec::new();
        let has_names = self.dialect.for_cpu.is_none() && self.is(b'a', Classes::NAME_START);
        let mut starts_operand = true;
        self.skip_blanks();
        while has_names && self.at < span.end as usize && !self.at_end() {
            let start = self.at;
            let named = if self.sees_word() {
                let word = self.word();
                let reference = self.reference(word);
                let is_register = !matches!(reference.kind, NameKind::Parameter(_))
                    && (self.eat_prime(word) || self.reader.is_register(word.folded));
                (!is_register).then_some(Named::Symbol(reference))
            } else if self.dialect.indexes_arrays && self.eat_token("$v") {
                Some(Named::Element)
            } else {
                starts_operand = self.peek() == b',';
                let is_system_name = self.peek() == b'$' && self.peek_at(1).is_ascii_alphanumeric();
                self.skip_token();
                if is_system_name {
                    self.skip_token();
                }
                continue;
            };
            let (name, after) = (self.span_from(start), (self.at, self.token_end));
            let is_operand =
                starts_operand && (self.at >= span.end as usize || self.peek() == b',');
            while self.peek() == b'['
                && self.at == self.token_end
                && mentions.len() < MOST_INDEXED
                && self.skip_token_or_brackets().is_ok()
            {}
            mentions.push(Mention { span: name, atom: self.span_from(start), named, is_operand });
            (self.at, self.token_end) = after;
            // As after a mnemonic, or the `byte` of `inc byte address`.
            starts_operand = self.at > self.token_end;
        }
        mentions
    }

    /// The error for a statement that the core knows, but not as it is written.
    pub fn raw_mismatch(&mut self, why: Mismatch, span: Span) -> Fault {
        let text = self.slice(span);
        if let Some(odd) = text.find(|it: char| !it.is_ascii() || it == '\0') {
            self.at = span.start as usize + odd;
            if !self.rest().starts_with(char::is_whitespace) && !text[..odd].contains(['"', '\'']) {
                return self.expected("");
            }
        }
        let word = text.chars().take_while(|&it| it.is_alphanumeric() || "_.".contains(it));
        let mnemonic: String = word.take(LONGEST_MNEMONIC).collect();
        self.reader.mismatch(why, &mnemonic.to_lowercase(), None, span)
    }
}
