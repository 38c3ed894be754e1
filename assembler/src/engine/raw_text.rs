//! Instructions for a core that reads them as text.
//!
//! The core sees the statement spelt out: a macro parameter that is a whole operand gives way to
//! its argument, and a name that stands for a register to that register. Each stretch of the text
//! remembers where it was written, so that its names still mean what they mean there.

use std::ops::Range;

use super::prelude::*;
use crate::cpu::{Mismatch, NoCpu, Statement};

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
    mnemonic: Name,
    text: String,
    stretches: Vec<Stretch>,
    /// The offset of each register in the text.
    registers: Vec<usize>,
    /// The values that the core asked for, each with its [`Stretch::calls`].
    captures: Vec<(Expr, u32)>,
}

/// One statement, as a core sees it.
struct RawStatement<'e, 'a, 'b> {
    engine: &'e mut Engine<'a, 'b>,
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
        self.engine.spend(32 + within.range().len())?;
        let expr = calls_out(self.engine, calls, &mut |this| {
            this.with_parser(within, |parser| {
                parser.mnemonic = self.line.mnemonic;
                parser.expression_within(within)
            })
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
        if register == Some(range.start) || self.engine.walk.is_stopped {
            return None;
        }
        let mark = self.engine.reader.code.mark();
        let parsed = self.parse(range);
        self.engine.reader.code.truncate(mark);
        parsed.ok().map(|it| it.2).filter(|&end| register.is_none_or(|at| at >= end))
    }

    fn capture(&mut self, range: Range<usize>) {
        match self.parse(range) {
            Ok((expr, calls, _)) => self.line.captures.push((expr, calls)),
            Err(fault) => self.fault = Some(fault),
        }
    }

    fn capture_symbol(&mut self, name: &str) {
        let span = self.engine.walk.statement;
        let expr = self.engine.with_parser(span, |parser| {
            let start = parser.reader.code.ops.len();
            parser.emit_symbol(name, span);
            Expr { span, ..parser.finish_expr(start, 0) }
        });
        self.line.captures.push((expr, 0));
        self.engine.budget.charge(32);
    }

    fn spend(&mut self, steps: usize) {
        self.engine.budget.charge(steps);
    }
}

pub(super) fn instruction(engine: &mut Engine, mnemonic: Name, text: Span) -> Result<()> {
    let mut line = std::mem::take(&mut engine.raw_line);
    line.mnemonic = mnemonic;
    line.text.clear();
    line.stretches.clear();
    line.registers.clear();
    line.captures.clear();
    let result = select_and_emit(engine, text, &mut line);
    engine.raw_line = line;
    result
}

fn select_and_emit(engine: &mut Engine, text: Span, line: &mut Line) -> Result<()> {
    spell_out(engine, text, 0, line)?;
    // The core is set aside, since the statement needs the engine that holds it.
    let mut cpu = std::mem::replace(&mut engine.reader.cpu_mut().core, Box::new(NoCpu));
    let mut statement = RawStatement { engine, line, fault: None };
    let selected = cpu.select_text(&mut statement);
    let fault = statement.fault;
    engine.reader.cpu_mut().core = cpu;
    engine.spend(STATEMENT_COST)?;
    let form = match (selected, fault) {
        (_, Some(fault)) => return Err(fault),
        (Ok(form), None) => form,
        (Err(Mismatch::NotMine), None) => {
            let at = text.start as usize;
            let fault = engine.with_parser(text, |it| it.unknown_operation(at));
            engine.report(fault, Footing::Unreadable);
            return Ok(());
        }
        // A name may be a constant from further down that turns out to be a register.
        (Err(Mismatch::NoSuchForm), None)
            if engine.passes.walk() == 1 && engine.dialect.reserves_words =>
        {
            engine.walk.is_stale = true;
            return Ok(());
        }
        (Err(why), None) => {
            return Err(engine.with_parser(text, |it| it.raw_mismatch(why, text)));
        }
    };
    engine.shapes.begin();
    for &(expr, calls) in &line.captures {
        let number = calls_out(engine, calls, &mut |this| this.number(expr))?;
        engine.shapes.push_value(number, expr.span);
    }
    engine.emit_instruction(form).map(drop)
}

/// Runs `look` where the names are those so many macro calls further out.
fn calls_out<T>(
    engine: &mut Engine,
    calls: u32,
    look: &mut dyn FnMut(&mut Engine) -> Result<T>,
) -> Result<T> {
    match engine.walk.frames.current().binding {
        Some(binding) if calls > 0 => {
            engine.at_call(binding, |this| calls_out(this, calls - 1, look))
        }
        _ => look(engine),
    }
}

/// Appends `span`, which is written in the current frame, to the line.
fn spell_out(engine: &mut Engine, span: Span, calls: u32, line: &mut Line) -> Result<()> {
    let mentions = engine.with_parser(span, |parser| parser.mentions(span));
    engine.spend(mentions.len() * 16 + span.range().len() / 2)?;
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
        if let Some(register) = register_in(engine, &mention, named)? {
            append(engine, before, calls, line);
            line.registers.push(line.text.len());
            let end = register.len() as u32;
            let register = Span { end, ..engine.reader.substituted(register, mention.atom)? };
            append(engine, register, calls, line);
            rest.start = mention.atom.end;
        } else if let Named::Symbol(Reference { kind: NameKind::Parameter(index), .. }) = named
            && let Some((binding, argument)) = engine.argument(index)
        {
            let further = u32::from(binding.caller != engine.walk.frames.current_index());
            let argument = without_braces(argument.span, engine);
            append(engine, before, calls, line);
            engine.at_call(binding, |this| spell_out(this, argument, calls + further, line))?;
            if mention.is_operand || line.registers.len() > registers {
                rest.start = mention.span.end;
            } else {
                // In an expression it is a value, which the engine finds by itself.
                line.text.truncate(start);
                line.stretches.truncate(line.stretches.partition_point(|it| it.start < start));
            }
        }
    }
    append(engine, rest, calls, line);
    Ok(())
}

fn append(engine: &Engine, span: Span, calls: u32, line: &mut Line) {
    if span.start < span.end {
        line.stretches.push(Stretch { start: line.text.len(), span, calls });
        line.text.push_str(engine.reader.sources.text(span));
    }
}

/// The register, with any offset, that a name or an element of it stands for. Nothing is
/// evaluated that is likely to be a number, since that is to be evaluated once, later.
fn register_in(engine: &mut Engine, mention: &Mention, named: Named) -> Result<Option<String>> {
    let atom = mention.atom;
    let is_likely = match named {
        Named::Element => true,
        Named::Symbol(Reference { kind: NameKind::Parameter(index), .. }) => {
            let argument = engine.argument(index).filter(|_| atom != mention.span);
            argument.is_some_and(|it| !engine.reader.sources.text(it.1.span).contains('('))
        }
        Named::Symbol(Reference { kind: NameKind::Anonymous { .. }, .. }) => false,
        Named::Symbol(reference) => match engine.resolve(reference, "", atom, Access::Ask) {
            Ok(meant) => holds_register(engine.symbols.peek(meant.name)),
            Err(_) => false,
        },
    };
    if !is_likely {
        return Ok(None);
    }
    let expr = engine.with_parser(atom, |parser| parser.expression_within(atom))?;
    let value = engine.value(expr)?;
    Ok(register_text(engine, &value))
}

fn register_text(engine: &mut Engine, value: &Value) -> Option<String> {
    match value {
        Value::Word(name) => Some(engine.reader.names.text(*name).into()),
        Value::Indexed(indexed) => {
            let offset = engine.walk.tape.pin(indexed.1).unwrap_or(0);
            Some(format!("{}{offset:+}", engine.reader.names.text(indexed.0)))
        }
        Value::Indirect(inner) => Some(format!("({})", register_text(engine, inner)?)),
        _ => None,
    }
}

fn holds_register(value: &Value) -> bool {
    match value {
        Value::Word(_) | Value::Indexed(_) | Value::Indirect(_) => true,
        Value::Array(array) => array.items.iter().take(64).any(holds_register),
        _ => false,
    }
}

fn without_braces(argument: Span, engine: &Engine) -> Span {
    let text = engine.reader.sources.text(argument);
    match text.starts_with('{') && text.ends_with('}') {
        true => Span { start: argument.start + 1, end: argument.end - 1, ..argument },
        false => argument,
    }
}
