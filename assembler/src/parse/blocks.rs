//! The cheap scan: finds where statements, branches and bodies end, without parsing them.

use super::dialect::{Classes, Head};
use super::{Body, Macros, Operation, Parser, Role};
use crate::diagnostic::{Fault, Result};
use crate::source::Span;

/// A statement of which only the head has been read.
struct Skimmed {
    role: Role,
    start: usize,
    /// The operation's word.
    word: Span,
    has_label: bool,
    /// The text after the operation.
    operands: Span,
}

impl Parser<'_> {
    /// Goes to the end of the statement, and gives the text passed over without its last blanks.
    pub fn rest_of_statement(&mut self) -> Span {
        let start = self.at;
        self.token_end = self.token_end.min(start);
        while !self.at_end() {
            self.skip_token();
        }
        self.span_from(start)
    }

    /// Goes past a name, a number, a string or a mark.
    #[inline(always)]
    pub fn skip_token(&mut self) {
        let mut end = self.at + 1;
        if self.is(self.peek(), Classes::NAME_PART) {
            while self.is(self.text[end], Classes::NAME_PART) {
                end += 1;
            }
        } else if let Some(after) = self.string_end(self.at) {
            end = after;
        } else {
            while !self.source.text().is_char_boundary(end) {
                end += 1;
            }
        }
        self.advance(end - self.at);
    }

    fn skim(&mut self) -> Option<Skimmed> {
        if !self.find_statement() {
            return None;
        }
        let (start, ops) = (self.at, self.reader.code.ops.len());
        let head = self.head();
        self.reader.code.ops.truncate(ops);
        let Head { operation, at, label } =
            head.unwrap_or(Head { operation: Operation::None, at: start, label: None });
        let (word, has_label) = (self.span_from(at), label.is_some());
        let (role, operands) = match operation {
            // A label ends its statement, whatever follows.
            Operation::None if has_label && at == self.at => (Role::None, word),
            Operation::Directive(it) => (it.role, self.rest_of_statement()),
            _ => (Role::None, self.rest_of_statement()),
        };
        Some(Skimmed { role, start, word, has_label, operands })
    }

    /// Goes to the `ELSE`, `ELIF` or `ENDIF` that ends the branch, or else to the end of the text.
    /// Says whether it passed a statement that leaves an expansion.
    pub fn skip_branch(&mut self) -> bool {
        let (mut depth, mut exits) = (0u32, false);
        while let Some(statement) = self.skim() {
            match statement.role {
                Role::If => depth += 1,
                Role::Else | Role::EndIf if depth == 0 => {
                    self.at = statement.start;
                    break;
                }
                Role::EndIf => depth -= 1,
                Role::Exit => exits = true,
                _ => {}
            }
        }
        exits
    }

    /// Goes past the directive that closes the body opened by `opener`, and gives the text between.
    /// A label on the closing line belongs to the body.
    pub fn body(&mut self, kind: Body, opener: Span) -> Result<Span> {
        let (start, token_end) = (self.at, self.token_end);
        let mut open = vec![(kind, opener)];
        let mut fault = None;
        while let Some(Skimmed { role, start: at, word, has_label, operands }) = self.skim() {
            match role {
                Role::Open(inner) => {
                    let opened = self.span_from(at);
                    if inner == Body::Macro && matches!(self.dialect.macros, Macros::Operands) {
                        let message = format!("a macro cannot be defined inside {}", kind.name());
                        let nested = Fault::new(opened, message)
                            .related(opener, "the outer one starts here");
                        let help =
                            format!("if it was meant to end earlier, add {}", self.closer(kind));
                        fault.get_or_insert(nested.help(help));
                    }
                    open.push((inner, opened));
                }
                Role::Close(closes) => {
                    let Some((inner, opened)) = open.pop() else { break };
                    if closes & inner.bit() == 0 {
                        let message = format!("`{}` cannot end {}", self.slice(word), inner.name());
                        let wrong = Fault::new(word, message).related(opened, "it starts here");
                        fault.get_or_insert(wrong.help(format!("write {}", self.closer(inner))));
                    } else if self.slice(operands).contains([' ', '\t', ',']) {
                        let message = "expected the end of the statement";
                        fault.get_or_insert(Fault::new(operands, message));
                    }
                    if open.is_empty() {
                        let end = if has_label { word.start as usize } else { at };
                        self.token_end = token_end;
                        return fault.map_or(Ok(self.span(start, end)), Err);
                    }
                }
                _ => {}
            }
        }
        let message = format!("{} is never closed", kind.name().replacen("a ", "this ", 1));
        let unclosed = Fault::new(opener, message);
        Err(fault.unwrap_or(unclosed.help(format!("end it with {}", self.closer(kind)))))
    }

    /// The name of the first directive that closes this kind of body.
    fn closer(&self, kind: Body) -> String {
        let closes = |role| matches!(role, Role::Close(kinds) if kinds & kind.bit() != 0);
        let found = self.dialect.directives.iter().find(|(_, it)| closes(it.role));
        let name = found.and_then(|(names, _)| names.split(' ').next()).unwrap_or_default();
        format!("`{}`", name.to_uppercase())
    }
}

impl Body {
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Macro => "a macro",
            Self::Repeat => "a repeat",
            Self::Function => "a function",
        }
    }
}
