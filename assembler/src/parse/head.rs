//! Statements: which word is the label, which is the operation, and where they end.

use super::dialect::{Alone, Classes, Directive, Head, Labels, Macros, Naming};
use super::parser::Word;
use super::{Action, Operation, Parser, Role, Statement, directives};
use crate::diagnostic::Result;
use crate::expr::{Expr, List, Name, Usage};

impl Parser<'_> {
    /// Goes to the start of the next statement, and says whether there is one.
    #[inline(always)]
    pub fn find_statement(&mut self) -> bool {
        while self.at < self.end {
            self.skip_blanks();
            match self.peek() {
                byte if !self.is(byte, Classes::END | Classes::MARGIN) => {
                    return self.at < self.end;
                }
                byte if self.is(byte, Classes::MARGIN) && (self.dialect.skip_margin)(self) => {
                    continue;
                }
                _ if !self.at_end() => return self.at < self.end,
                byte if matches!(self.dialect.separator, Some(it) if it == byte) => {}
                b'\n' | b'\r' => {}
                _ => self.skip_line(),
            }
            self.at += 1;
        }
        false
    }

    /// Reads the statement that [`find_statement`](Self::find_statement) found. One that is wrong
    /// keeps its label and its role, so that one mistake gives one error.
    #[inline(always)]
    pub fn statement(&mut self) -> Statement {
        let start = self.at;
        (self.label, self.mnemonic) = (None, Name::EMPTY);
        let (operation, at) = match self.head() {
            Ok(Head { label, operation, at }) => {
                self.label = label;
                (operation, at)
            }
            Err(fault) => return self.finish_statement(start, Operation::None, Err(fault)),
        };
        let action = match operation {
            Operation::Mnemonic(mnemonic) if !self.reader.notation().raw_text => {
                let text = self.at;
                match self.operands(mnemonic, 0) {
                    Err(fault) => Err(fault),
                    Ok(parts) => {
                        let (choices, text) = (self.choices, self.span_from(text));
                        let action = Action::Instruction { mnemonic, parts, choices, text };
                        let (label, role) = (self.label, Role::None);
                        let (span, next) = (self.span_from(start), self.at as u32);
                        return Statement { label, action, role, span, body: span, next };
                    }
                }
            }
            _ => self.action(operation, at),
        };
        self.finish_statement(start, operation, action)
    }

    /// Finds the end of a statement that is wrong, and the body of one that opens a block.
    fn finish_statement(
        &mut self,
        start: usize,
        operation: Operation,
        mut action: Result<Action>,
    ) -> Statement {
        let (role, naming) = match operation {
            Operation::Directive(directive) => (directive.role, directive.naming),
            _ => (Role::None, Naming::No),
        };
        if action.is_err() {
            self.at = start;
            self.rest_of_statement();
        }
        let span = self.span_from(start);
        let mut body = span;
        if let Role::Open(kind) = role
            && !self.is_excerpt
        {
            match self.body(kind, span) {
                Ok(found) => body = found,
                Err(fault) => action = action.and(Err(fault)),
            }
        }
        let action = match action {
            Ok(action) => action,
            Err(fault) => {
                let index = self.reader.code.faults.len() as u32;
                self.reader.code.faults.push(fault);
                Action::Invalid { fault: index, names_a_value: naming != Naming::No }
            }
        };
        Statement { label: self.label, action, role, span, body, next: self.at as u32 }
    }

    fn action(&mut self, operation: Operation, at: usize) -> Result<Action> {
        let action = match operation {
            Operation::Mnemonic(mnemonic) => return self.raw_instruction(mnemonic, at),
            // A label ends its statement, whatever follows.
            Operation::None if self.label.is_some() && self.at == at => return Ok(Action::None),
            Operation::None if self.reader.notation().raw_text => {
                return self.raw_instruction(Name::EMPTY, at);
            }
            Operation::None => return Err(self.unknown_operation(at)),
            Operation::Directive(directive) => (directive.parse)(self)?,
            Operation::Macro(index) => self.call(index, at)?,
        };
        if self.at_end() { Ok(action) } else { Err(self.expected("the end of the statement")) }
    }

    fn call(&mut self, index: u32, name: usize) -> Result<Action> {
        let start = self.at;
        let arguments = match self.dialect.macros {
            Macros::Operands => self.arguments()?,
            Macros::Text(_) => {
                self.rest_of_statement();
                List::default()
            }
        };
        Ok(Action::Call { index, name: name as u32, arguments, text: self.span_from(start) })
    }

    /// Reads the label, if there is one, and the word of the operation. If a label has no operation
    /// after it, the head's `at` is where the parser stands.
    #[inline(always)]
    pub fn head(&mut self) -> Result<Head> {
        if let Labels::Hook(read) = self.dialect.labels {
            return read(self);
        }
        if !self.sees_word() {
            return self.operation_after(None);
        }
        let word = self.word();
        if self.reader.rules().in_enum {
            return self.enum_head(word);
        }
        let next = self.peek();
        if matches!(self.dialect.labels, Labels::WithColon) {
            if next != b':' || self.peek_at(1) == b'=' {
                let operation = self.operation(word);
                return Ok(Head { label: None, operation, at: word.at });
            }
        } else if !matches!(next, b':' | b'=' | b'#') || !self.sees_definition(word) {
            let operation = self.operation(word);
            let is_label = match operation {
                Operation::None => self.is_bare_label(word),
                _ => self.reader.initials.naming[next as usize] && self.is_named(word, operation),
            };
            if !is_label {
                return Ok(Head { label: None, operation, at: word.at });
            }
        }
        let label = self.name_from(word, Usage::Value)?;
        if self.peek() == b':' && self.peek_at(1) != b'=' {
            self.advance(if self.peek_at(1) == b':' { 2 } else { 1 });
        }
        self.operation_after(Some(label))
    }

    /// What a word means as an operation, in the module that the text belongs to.
    #[inline(always)]
    fn operation(&mut self, word: Word) -> Operation {
        let rules = self.reader.rules();
        let module = self.module.unwrap_or(rules.module);
        if module.0 != 0
            && let Some(call) =
                rules.vocabulary.call_in(module, self.reader.key(word.name), &self.reader.names)
        {
            return call;
        }
        self.reader.operation(word.name, word.folded)
    }

    /// Whether the mark that is next shows the word before it to be a name that is being defined.
    fn sees_definition(&self, word: Word) -> bool {
        // A core that reads text may have instructions such as `r1 = r2 + r3`.
        if self.reader.notation().raw_text && self.peek() == b'=' {
            return !self.reader.is_register(word.folded);
        }
        self.peek() != b'#' || self.sees_joiner()
    }

    /// Whether a word that is no operation, and has no colon, is a label.
    fn is_bare_label(&mut self, word: Word) -> bool {
        if self.at_end() || self.at >= self.end {
            return match self.dialect.labels {
                Labels::ByPosition { alone: Alone::Anywhere } => true,
                Labels::ByPosition { alone: Alone::Nowhere } => false,
                _ => self.in_column_one(word.at),
            };
        }
        self.peek_word().is_some_and(|next| !matches!(self.operation(next), Operation::None))
    }

    /// Whether the directive that is next takes `word`, which is an operation, for a name.
    fn is_named(&mut self, word: Word, operation: Operation) -> bool {
        let Some(next) = self.peek_word() else { return false };
        match self.operation(next) {
            Operation::Directive(Directive { naming: Naming::Always, .. }) => true,
            Operation::Directive(Directive { naming: Naming::InColumnOne, .. }) => {
                self.in_column_one(word.at) || matches!(operation, Operation::Macro(_))
            }
            _ => false,
        }
    }

    pub fn peek_word(&mut self) -> Option<Word> {
        self.look(|parser| parser.sees_word().then(|| parser.word()))
    }

    /// Reads the operation that follows a label, or that starts with a mark.
    pub fn operation_after(&mut self, label: Option<Expr>) -> Result<Head> {
        let at = self.at;
        let head = |operation| Ok(Head { label, operation, at });
        if self.at_end() || at >= self.end {
            return head(Operation::None);
        }
        if self.sees_word() {
            let token_end = self.token_end;
            let word = self.word();
            if self.peek() == b':' && !self.is(b':', Classes::END) {
                (self.at, self.token_end) = (at, token_end);
                return head(Operation::None);
            }
            return head(self.operation(word));
        }
        for mark in [":=", "="] {
            if label.is_some()
                && self.sees(mark)
                && let Some(directive) = self.reader.directive(mark)
            {
                self.advance(mark.len());
                return head(Operation::Directive(directive));
            }
        }
        match (self.dialect.odd_statement)(self) {
            Some(directive) => head(Operation::Directive(directive)),
            None if self.reader.notation().raw_text => {
                self.rest_of_statement();
                head(Operation::None)
            }
            None if label.is_some() => Err(self.expected("an instruction or a directive")),
            None => Err(self.expected("a label, an instruction or a directive")),
        }
    }

    /// In an `ENUM` every word is an item, except the one that ends it.
    #[cold]
    fn enum_head(&mut self, word: Word) -> Result<Head> {
        let text = self.reader.names.text(word.folded);
        if let Some(directive) = self.reader.directive(text).filter(|_| text.ends_with("ende")) {
            let operation = Operation::Directive(directive);
            return Ok(Head { label: None, operation, at: word.at });
        }
        let label = Some(self.name_from(word, Usage::Value)?);
        Ok(Head { label, operation: Operation::Directive(&directives::ENUM_ITEM), at: self.at })
    }
}
