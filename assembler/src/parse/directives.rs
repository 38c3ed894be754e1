//! The directives that several syntaxes share. A dialect's table gives them their names.

use super::dialect::{Directive, Naming};
use super::{Action, Block, Body, DataSize, Definition, Parser, Role, Stop, Strings};
use crate::diagnostic::{Fault, Result, Severity, bail};
use crate::expr::List;
use crate::expr::{Expr, Op, Unary, Usage};
use crate::layout::Origin;

pub const EQU: Directive =
    Directive::new(|p| p.definition(Definition::Constant)).naming(Naming::Always);
pub const SET: Directive = Directive::new(|p| p.definition(Definition::Set)).naming(Naming::Always);
pub const DB: Directive = Directive::new(|p| p.data(DataSize::Bits(8), Strings::Bytes));
/// A string in it is one number.
pub const DW: Directive = Directive::new(|p| p.data(DataSize::Bits(16), Strings::Number));
pub const DS: Directive = Directive::new(|p| p.space(8));
pub const ALIGN: Directive =
    Directive::new(|p| Ok(Action::Align { to: p.expression()?, value: p.next_expression()? }));
pub const ORG: Directive = Directive::new(|p| p.origin(Origin::Absolute));
pub const PHASE: Directive = Directive::new(|p| p.origin(Origin::Phase));
pub const DEPHASE: Directive = Directive::new(|_| Ok(Action::Dephase));
pub const END: Directive = Directive::new(|p| {
    Ok(Action::Entry { address: p.optional_expression()?, stop: Stop::Anywhere })
});
pub const ENTRY: Directive =
    Directive::new(|p| Ok(Action::Entry { address: Some(p.expression()?), stop: Stop::Nowhere }));

pub const IF: Directive = Directive::new(|p| p.expression().map(Action::If)).role(Role::If);
pub const IFDEF: Directive =
    Directive::new(|p| p.name(Usage::DefinedAbove).map(Action::If)).role(Role::If);
pub const IFNDEF: Directive = Directive::new(|p| {
    let defined = p.name(Usage::DefinedAbove)?;
    Ok(Action::If(p.apply(Unary::Not, defined)))
})
.role(Role::If);
pub const ELIF: Directive = Directive::new(|p| p.expression().map(Action::ElseIf)).role(Role::Else);
pub const ELSE: Directive = Directive::new(|_| Ok(Action::Else)).role(Role::Else);
pub const ENDIF: Directive = Directive::new(|_| Ok(Action::EndIf)).role(Role::EndIf);

pub const INCLUDE: Directive =
    Directive::new(|p| p.plain_text("the name of a file").map(Action::Include));
pub const INCBIN: Directive = Directive::new(|p| {
    let name = p.plain_text("the name of a file")?;
    p.binary(name, false)
});

/// `name MACRO a, b` or `MACRO name, a, b`.
pub const MACRO: Directive = Directive::new(|p| {
    if p.label.is_none() {
        p.label = Some(p.name(Usage::Value)?);
        p.eat(b',');
    }
    let start = p.at;
    Ok(Action::Macro { parameters: p.parameters_and_defaults()?.0, header: p.span_from(start) })
})
.role(Role::Open(Body::Macro))
.naming(Naming::InColumnOne);
pub const REPT: Directive =
    Directive::new(|p| p.expression().map(Action::Repeat)).role(Role::Open(Body::Repeat));

/// A directive that closes the kinds of body whose bits are set. It runs only where none is open.
pub const fn closes(kinds: u8) -> Directive {
    Directive::new(|p| {
        let span = p.operation_span();
        Err(Fault::new(span, format!("`{}` has nothing to end here", p.slice(span))))
    })
    .role(Role::Close(kinds))
}

pub const ERROR: Directive = Directive::new(|p| p.message(Severity::Error));
pub const WARNING: Directive = Directive::new(|p| p.message(Severity::Warning));
pub const INFO: Directive = Directive::new(|p| p.message(Severity::Info));
pub const ASSERT: Directive = Directive::new(|p| {
    Ok(Action::Assert { condition: p.expression()?, message: p.next_expression()? })
});

/// For directives that change no byte, such as those that lay out another tool's listing.
pub const IGNORED: Directive = Directive::new(|p| {
    p.rest_of_statement();
    Ok(Action::None)
});

/// For directives of the original tool that we do not have.
pub const REFUSED: Directive = Directive::new(|p| Err(p.refusal()));

pub const ENUM_ITEM: Directive = Directive::new(|p| {
    Ok(Action::EnumItem(if p.eat(b'=') { Some(p.expression()?) } else { None }))
})
.naming(Naming::Always);

impl Parser<'_> {
    /// The word of the directive, when nothing after it has been read.
    pub fn operation_span(&self) -> crate::source::Span {
        let before = &self.text[..self.token_end];
        let is_part =
            |byte: &&u8| self.is(**byte, super::dialect::Classes::NAME_PART) || **byte == b'.';
        let length = before.iter().rev().take_while(is_part).count().max(1);
        self.span(self.token_end.saturating_sub(length), self.token_end)
    }

    /// The error for a directive that we do not have, when nothing after its word has been read.
    pub fn refusal(&self) -> Fault {
        let span = self.operation_span();
        let (word, syntax) = (self.slice(span), self.dialect.name);
        Fault::new(span, format!("`{word}` is not supported in the `{syntax}` syntax"))
    }

    /// Fails unless the directive that has just been read has a name before it.
    pub fn need_label(&self) -> Result<()> {
        if self.label.is_some() {
            return Ok(());
        }
        let span = self.operation_span();
        let directive = self.slice(span);
        let fault = Fault::new(span, format!("`{directive}` needs a name before it"));
        Err(fault.help(format!("write `name {directive} ...`")))
    }

    pub fn definition(&mut self, kind: Definition) -> Result<Action> {
        self.need_label()?;
        Ok(Action::Define { kind, value: self.expression()? })
    }

    pub fn data(&mut self, size: DataSize, strings: Strings) -> Result<Action> {
        let items = if self.at_end() { List::default() } else { self.list(Self::expression)? };
        Ok(Action::Data { size, items, strings })
    }

    pub fn space(&mut self, bits: u8) -> Result<Action> {
        Ok(Action::Space { bits, count: self.expression()?, value: self.next_expression()? })
    }

    pub fn origin(&mut self, kind: Origin) -> Result<Action> {
        Ok(Action::Origin { address: self.expression()?, kind, bank: None })
    }

    /// Reads what may follow the name of a binary file: an offset and a length.
    pub fn binary(&mut self, name: Expr, may_run_short: bool) -> Result<Action> {
        Ok(Action::Binary {
            may_run_short,
            is_compressed: false,
            name,
            offset: self.next_expression()?,
            length: self.next_expression()?,
        })
    }

    pub fn message(&mut self, severity: Severity) -> Result<Action> {
        Ok(Action::Message { severity, text: self.expression()? })
    }

    /// Opens a block that needs a name before it.
    pub fn named_block(&mut self, block: Block) -> Result<Action> {
        self.need_label()?;
        Ok(Action::Begin(block))
    }

    /// Reads any number of distinct names, with commas between them.
    pub fn names(&mut self, what: &str) -> Result<List> {
        self.names_with(what, &mut |_, _| Ok(()))
    }

    /// Reads the parameters of a macro, and the default arguments that the last of them may have.
    pub fn parameters_and_defaults(&mut self) -> Result<(List, List)> {
        let (first, takes_defaults) = (
            self.reader.code.arguments.len(),
            matches!(self.dialect.macros, super::Macros::Operands),
        );
        let names = self.names_with("a parameter", &mut |parser, earlier| {
            if !(takes_defaults && parser.eat(b'=')) {
                let has_default = parser.reader.code.arguments.len() > first;
                return if has_default {
                    Err(parser.expected("`=` and a default, as the parameter before has one"))
                } else {
                    Ok(())
                };
            }
            let (earlier, rest) = (
                parser.reader.code.names[earlier.range()].to_vec(),
                parser.span(parser.at, parser.end),
            );
            let mut inner = Parser::new(parser.reader, parser.source, rest);
            inner.parameters = &earlier;
            let default = inner.argument()?;
            (parser.at, parser.token_end) = (inner.at, inner.token_end);
            parser.reader.code.arguments.push(default);
            Ok(())
        })?;
        Ok((names, List::new(first, self.reader.code.arguments.len())))
    }

    /// `after` reads what follows a name, and is given the names before that.
    fn names_with(
        &mut self,
        what: &str,
        after: &mut dyn FnMut(&mut Self, List) -> Result<()>,
    ) -> Result<List> {
        let first = self.reader.code.names.len();
        let mut more = !self.at_end() && self.peek() != b')';
        while more {
            let word = self.expect_word(what)?;
            let (key, span) = (self.reader.key(word.name), self.span_from(word.at));
            let names = &self.reader.code.names[first..];
            if names.contains(&key) {
                bail!(span, "`{}` is listed twice", self.slice(span));
            }
            if names.len() == usize::from(u8::MAX) {
                bail!(span, "a list of names is limited to {}", u8::MAX);
            }
            after(self, List::new(first, self.reader.code.names.len()))?;
            self.reader.code.names.push(key);
            more = self.eat(b',');
        }
        Ok(List::new(first, self.reader.code.names.len()))
    }

    /// Applies an operator to the expression that was read last.
    pub fn apply(&mut self, op: Unary, expr: Expr) -> Expr {
        self.emit(Op::Unary(op));
        Expr { end: expr.end + 1, ..expr }
    }
}
