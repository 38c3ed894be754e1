//! Instructions for a core that reads them as text.
//!
//! The core sees the statement spelt out: a macro parameter that is a whole operand gives way to
//! its argument, and a name that stands for a register to that register. Each stretch of the text
//! remembers where it was written, so that its names still mean what they mean there.

use std::ops::Range;

use super::Evaluator;
use super::scopes::Access;
use crate::cpu::{Mismatch, NoCpu, Statement};
use crate::diagnostic::{Fault, Result};
use crate::expr::{Expr, NameKind, Reference, Value};
use crate::parse::{Mention, Named};
use crate::source::Span;

/// The work of choosing an instruction, besides what the core counts. It bounds the memory that
/// the core keeps for each.
const STATEMENT_COST: usize = 128;

/// A part of a [`Line`] that was written in one piece.
#[derive(Clone, Copy)]
struct Stretch {
    /// Its offset in the line.
    start: usize,
    span: Span,
    /// How many macro calls further out it was written.
    calls: u32,
}

/// A statement, spelt out.
#[derive(Default)]
pub(super) struct Line {
    text: String,
    stretches: Vec<Stretch>,
    /// The offset of each register in the text.
    registers: Vec<usize>,
    /// The values that the core asked for, each with its [`Stretch::calls`].
    captures: Vec<(Expr, u32)>,
}

/// One statement, as a core sees it.
struct RawStatement<'e, 'a, 'b> {
    evaluator: &'e mut Evaluator<'a, 'b>,
    line: &'e mut Line,
    fault: Option<Fault>,
}

impl RawStatement<'_, '_, '_> {
    /// Parses as much of `range` as is an expression, and says where in the line that ends.
    fn parse(&mut self, range: Range<usize>) -> Result<(Expr, u32, usize)> {
        let stretches = &self.line.stretches;
        let index = stretches.partition_point(|it| it.start <= range.start).saturating_sub(1);
        let Stretch { start, span, calls } = stretches[index];
        let offset = |at: usize| (span.start + (at - start) as u32).min(span.end);
        let within = Span { start: offset(range.start), end: offset(range.end), ..span };
        self.evaluator.spend(32 + within.range().len())?;
        let expr = self.evaluator.calls_out(calls, &mut |this| {
            this.with_parser(this.frame, within, |parser| parser.expression_within(within))
        })?;
        Ok((expr, calls, start + (expr.span.end - span.start) as usize))
    }
}

impl Statement for RawStatement<'_, '_, '_> {
    fn text(&self) -> &str {
        &self.line.text
    }

    fn expression_end(&mut self, range: Range<usize>) -> Option<usize> {
        let registers = &self.line.registers;
        let register = registers.get(registers.partition_point(|&at| at < range.start)).copied();
        if register == Some(range.start) || self.evaluator.progress.is_aborted {
            return None;
        }
        let mark = self.evaluator.context.code.mark();
        let parsed = self.parse(range);
        self.evaluator.context.code.truncate(mark);
        parsed.ok().map(|it| it.2).filter(|&end| register.is_none_or(|at| at >= end))
    }

    fn capture(&mut self, range: Range<usize>) {
        match self.parse(range) {
            Ok((expr, calls, _)) => self.line.captures.push((expr, calls)),
            Err(fault) => self.fault = Some(fault),
        }
    }

    fn capture_symbol(&mut self, name: &str) {
        let span = self.evaluator.statement;
        let expr = self.evaluator.with_parser(self.evaluator.frame, span, |parser| {
            let start = parser.context.code.ops.len();
            parser.emit_symbol(name, span);
            Expr { span, ..parser.finish_expr(start, 0) }
        });
        self.line.captures.push((expr, 0));
        self.evaluator.work -= 32;
    }

    fn spend(&mut self, steps: usize) {
        self.evaluator.work -= steps as i64;
    }
}

impl Evaluator<'_, '_> {
    pub fn raw_instruction(&mut self, text: Span) -> Result<()> {
        let mut line = std::mem::take(&mut self.raw_line);
        line.text.clear();
        line.stretches.clear();
        line.registers.clear();
        line.captures.clear();
        let result = self.select_and_emit(text, &mut line);
        self.raw_line = line;
        result
    }

    fn select_and_emit(&mut self, text: Span, line: &mut Line) -> Result<()> {
        self.spell_out(text, 0, line)?;
        // The core is set aside, since the statement needs the evaluator that holds it.
        let core = self.context.core;
        let mut cpu = std::mem::replace(&mut self.context.cores[core].cpu, Box::new(NoCpu));
        let mut statement = RawStatement { evaluator: self, line, fault: None };
        let selected = cpu.select_text(&mut statement);
        let fault = statement.fault;
        self.context.cores[core].cpu = cpu;
        self.spend(STATEMENT_COST)?;
        let form = match (selected, fault) {
            (_, Some(fault)) => return Err(fault),
            (Ok(form), None) => form,
            (Err(Mismatch::NotMine), None) => {
                let at = text.start as usize;
                let fault = self.with_parser(self.frame, text, |it| it.unknown_operation(at));
                self.report_unreadable(fault);
                return Ok(());
            }
            // A name may be a constant from further down that turns out to be a register.
            (Err(Mismatch::NoSuchForm), None)
                if self.progress.walk == 1 && self.dialect.compound_values =>
            {
                self.progress.is_stale = true;
                return Ok(());
            }
            (Err(why), None) => {
                return Err(self.with_parser(self.frame, text, |it| it.raw_mismatch(why, text)));
            }
        };
        self.shapes.begin();
        for &(expr, calls) in &line.captures {
            let number = self.calls_out(calls, &mut |this| this.number(expr))?;
            self.shapes.push_value(number, expr.span);
        }
        self.emit_instruction(form)
    }

    /// Runs `look` where the names are those so many macro calls further out.
    fn calls_out<T>(
        &mut self,
        calls: u32,
        look: &mut dyn FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        match self.frames[self.frame].binding {
            Some(binding) if calls > 0 => {
                self.at_call(binding, |this| this.calls_out(calls - 1, look))
            }
            _ => look(self),
        }
    }

    /// Appends `span`, which is written in the current frame, to the line.
    fn spell_out(&mut self, span: Span, calls: u32, line: &mut Line) -> Result<()> {
        let mentions = self.with_parser(self.frame, span, |parser| parser.mentions(span));
        self.spend(mentions.len() * 16 + span.range().len() / 2)?;
        let mut rest = span;
        for mention in mentions {
            if mention.span.start < rest.start {
                continue;
            }
            let before = Span { end: mention.span.start, ..rest };
            let (start, registers) = (line.text.len(), line.registers.len());
            let Some(named) = mention.named else {
                line.registers.push(start + before.range().len());
                continue;
            };
            if let Some(register) = self.register_in(&mention, named)? {
                self.append(before, calls, line);
                line.registers.push(line.text.len());
                let end = register.len() as u32;
                let source = self.context.sources.add_substituted(register, mention.atom);
                self.append(Span { source, start: 0, end }, calls, line);
                self.spend(STATEMENT_COST)?;
                rest.start = mention.atom.end;
            } else if let Named::Symbol(Reference { kind: NameKind::Parameter(index), .. }) = named
                && let Some((binding, argument)) = self.argument(index)
            {
                let argument = without_braces(argument.span, self);
                self.append(before, calls, line);
                self.at_call(binding, |this| this.spell_out(argument, calls + 1, line))?;
                if mention.is_operand || line.registers.len() > registers {
                    rest.start = mention.span.end;
                } else {
                    // In an expression it is a value, which the evaluator finds by itself.
                    line.text.truncate(start);
                    line.stretches.truncate(line.stretches.partition_point(|it| it.start < start));
                }
            }
        }
        self.append(rest, calls, line);
        Ok(())
    }

    fn append(&self, span: Span, calls: u32, line: &mut Line) {
        if span.start < span.end {
            line.stretches.push(Stretch { start: line.text.len(), span, calls });
            line.text.push_str(self.context.sources.text(span));
        }
    }

    /// The register, with any offset, that a name or an element of it stands for. Nothing is
    /// evaluated that is likely to be a number, since that is to be evaluated once, later.
    fn register_in(&mut self, mention: &Mention, named: Named) -> Result<Option<String>> {
        let atom = mention.atom;
        let is_likely = match named {
            Named::Element => true,
            Named::Symbol(Reference { kind: NameKind::Parameter(index), .. }) => {
                let calls = |span| self.context.sources.text(span).contains('(');
                atom != mention.span && self.argument(index).is_some_and(|it| !calls(it.1.span))
            }
            Named::Symbol(Reference { kind: NameKind::Anonymous(_), .. }) => false,
            Named::Symbol(reference) => match self.resolve(reference, "", atom, Access::Read) {
                Ok((name, _)) => holds_register(&self.symbols.get(name).value),
                Err(_) => false,
            },
        };
        if !is_likely {
            return Ok(None);
        }
        let expr = self.with_parser(self.frame, atom, |parser| parser.expression_within(atom))?;
        let value = self.value(expr)?;
        Ok(self.register_text(&value))
    }

    fn register_text(&mut self, value: &Value) -> Option<String> {
        match value {
            Value::Word(name) => Some(self.context.names.text(*name).into()),
            Value::Indexed(indexed) => {
                let offset = self.pin(indexed.1).unwrap_or(0);
                Some(format!("{}{offset:+}", self.context.names.text(indexed.0)))
            }
            Value::Indirect(inner) => Some(format!("({})", self.register_text(inner)?)),
            _ => None,
        }
    }
}

fn holds_register(value: &Value) -> bool {
    match value {
        Value::Word(_) | Value::Indexed(_) | Value::Indirect(_) => true,
        Value::Array(array) => array.items.iter().take(64).any(holds_register),
        _ => false,
    }
}

fn without_braces(argument: Span, evaluator: &Evaluator) -> Span {
    let text = evaluator.context.sources.text(argument);
    match text.starts_with('{') && text.ends_with('}') {
        true => Span { start: argument.start + 1, end: argument.end - 1, ..argument },
        false => argument,
    }
}
