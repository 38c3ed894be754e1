//! Statements for a core that reads them as text.

use std::ops::Range;

use super::{Action, List, Parser};
use crate::cpu::{Mismatch, NoCpu, Statement};
use crate::diagnostic::{Fault, Result};
use crate::expr::{Expr, NameKind, Op, Reference, Usage};
use crate::source::{Source, Span};

/// One statement, as a core sees it.
struct RawStatement<'p, 'a> {
    parser: &'p mut Parser<'a>,
    span: Span,
    fault: Option<Fault>,
}

impl RawStatement<'_, '_> {
    /// Parses as much of `range` as is an expression.
    fn parse(&mut self, range: Range<usize>) -> Result<Expr> {
        let start = self.span.start as usize + range.start;
        let end = self.span.start as usize + range.end;
        self.parser.at = start;
        self.parser.skip_blanks();
        let whole = self.parser.expression();
        if self.parser.at <= end || whole.as_ref().is_ok_and(|it| it.span.end as usize <= end) {
            return whole;
        }
        // The parser cannot be told to stop early, so it gets a copy that ends there.
        let origin = self.parser.span(start, end);
        let text = self.parser.slice(origin).trim_start();
        let skipped = origin.range().len() - text.len();
        let source = Source::new(Default::default(), format!("{:1$}{text}", "", skipped));
        let mut parser = Parser::new(self.parser.context, &source, Span { start: 0, ..origin });
        parser.parameters = self.parser.parameters;
        parser.skip_blanks();
        let expr =
            parser.expression().map_err(|it| Fault::from(origin, it.diagnostic().clone()))?;
        Ok(Expr { span: Span { end: origin.start + expr.span.end, ..origin }, ..expr })
    }
}

impl Statement for RawStatement<'_, '_> {
    fn text(&self) -> &str {
        self.parser.slice(self.span)
    }

    fn expression_end(&mut self, range: Range<usize>) -> Option<usize> {
        let mark = self.parser.context.code.mark();
        let expr = self.parse(range).ok();
        self.parser.context.code.truncate(mark);
        Some((expr?.span.end - self.span.start) as usize)
    }

    fn capture(&mut self, range: Range<usize>) {
        match self.parse(range) {
            Ok(expr) => self.parser.context.code.exprs.push(expr),
            Err(fault) => self.fault = Some(fault),
        }
    }

    fn capture_symbol(&mut self, name: &str) {
        let at = self.span.start + self.text().find(name).unwrap_or(0) as u32;
        let code = &mut self.parser.context;
        let reference = Reference { kind: NameKind::Plain, name: code.names.intern(name), at };
        let start = code.code.ops.len() as u32;
        code.code.ops.push(Op::Name { reference, usage: Usage::Value, joined: false });
        code.code.exprs.push(Expr { start, end: start + 1, span: self.span });
    }
}

impl Parser<'_> {
    /// Hands the statement that starts at `start` to the core.
    pub(super) fn raw_instruction(&mut self, start: usize) -> Result<Action> {
        self.at = start;
        let span = self.rest_of_statement();
        self.check_decoded(span)?;
        let (after, first) = ((self.at, self.token_end), self.context.code.exprs.len());
        // The core is set aside, since the statement needs the context that holds it.
        let index = self.context.core;
        let stand_in = Box::new(NoCpu);
        let mut cpu = std::mem::replace(&mut self.context.cores[index].cpu, stand_in);
        let mut statement = RawStatement { parser: self, span, fault: None };
        let selected = cpu.select_text(&mut statement);
        let fault = statement.fault;
        self.context.cores[index].cpu = cpu;
        (self.at, self.token_end) = after;
        match (selected, fault) {
            (_, Some(fault)) => Err(fault),
            (Ok(form), None) => Ok(Action::Selected {
                form,
                values: List::new(first, self.context.code.exprs.len()),
            }),
            (Err(Mismatch::NotMine), None) => Err(self.unknown_operation(start)),
            (Err(mismatch), None) => {
                let mnemonic = self.slice(span).split_whitespace().next().unwrap_or_default();
                Err(self.context.mismatch(mismatch, &mnemonic.to_lowercase(), None, span))
            }
        }
    }
}
