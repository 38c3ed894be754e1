//! The directives that define symbols and functions.

use super::targets::Family;
use super::{names, operand, predefined, reading, state, tools};
use crate::extension::*;

#[derive(Default)]
pub struct Symbols {
    /// The value of the next item of an `ENUM`, and the step between items if it is not 1.
    next_item: Option<Value>,
    step: Option<Value>,
    stacks: HashMap<Name, Vec<Value>>,
}

pub const EQU: Directive =
    Directive::new(|p| definition(p, Definition::Constant)).naming(Naming::Always);
pub const SET: Directive =
    Directive::new(|p| definition(p, Definition::Set)).naming(Naming::Always);

/// `name EQU value` or `EQU name, value`. A segment after the value changes no byte.
fn definition(parser: &mut Parser, kind: Definition) -> Result<Action> {
    if parser.label.is_none() {
        parser.label = parser.attempt(|parser| {
            let label = parser.expr_of(predefined::emit_defined_name).ok()?;
            tools::next_argument(parser).then_some(label)
        });
    }
    parser.need_label()?;
    set_kind(parser, |it| Reference { kind: NameKind::Own(names::VALUE), ..it });
    let value = parser.attempt(register).map_or_else(|| parser.expression(), Ok)?;
    if parser.eat(b',') {
        parser.expect_word("the name of a segment")?;
    }
    Ok(Action::Define { kind, value })
}

fn set_kind(parser: &mut Parser, change: impl FnOnce(Reference) -> Reference) {
    let last = parser.label.map(|it| &mut parser.reader.code.ops[it.end as usize - 1]);
    if let Some(Op::Name { reference, .. }) = last {
        *reference = change(*reference);
    }
}

/// Reads a register that is the whole value, on the targets that have register symbols.
fn register(parser: &mut Parser) -> Option<Expr> {
    let word = parser.peek_word()?;
    let is_intel = reading(parser.reader).target.family == Family::Intel;
    if !is_intel || !parser.reader.is_register(word.folded) {
        return None;
    }
    parser.word();
    let (cpu, name) = (parser.reader.description(), parser.reader.names.text(word.folded));
    let has_symbols = !matches!(cpu.name.as_str(), "8080" | "8085" | "8008" | "1802");
    let is_register = cpu.words.iter().any(|it| it.kind == WordKind::Register && it.name == name);
    let (is_whole, span) = (parser.at_end(), parser.span_from(word.at));
    (has_symbols && is_register && is_whole)
        .then(|| parser.reader.single(Op::Word(word.folded), span))
}

/// `name FUNCTION parameter, ..., expression`.
pub fn function(parser: &mut Parser) -> Result<Action> {
    parser.need_label()?;
    let (first, start) = (parser.reader.code.names.len(), parser.at);
    let count = tools::arguments(parser).len();
    parser.at = start;
    for _ in 1..count.max(2) {
        let name = parser.expect_word("a parameter")?.folded;
        names::take_over(parser.reader, name);
        parser.reader.code.names.push(name);
        ensure!(tools::next_argument(parser), parser.expected("`,` and the function's expression"));
    }
    let parameters = List::new(first, parser.reader.code.names.len());
    let expression = Some(parser.expression()?.span);
    let label = parser.label.unwrap_or_default();
    let Op::Name { reference, joined: false, .. } = parser.reader.code.ops[label.end as usize - 1]
    else {
        bail!(label.span, "the name of a function cannot be composed");
    };
    if !names::word(parser.reader, reference.name).is_function {
        names::change_word(parser.reader, reference.name).is_function = true;
    }
    let name = operand::function_name(parser, reference.name);
    set_kind(parser, |it| Reference { kind: NameKind::Global, name, ..it });
    Ok(Action::Function { parameters, expression, may_be_in_expansion: true })
}

pub fn enumerate(host: &mut dyn Host, given: Given) -> Result<()> {
    state(host).symbols.next_item = None;
    next_items(host, given)
}

pub fn next_items(host: &mut dyn Host, given: Given) -> Result<()> {
    let items = tools::parse(host, given.text, |parser| {
        tools::list(parser, |parser| {
            let name = parser.expr_of(predefined::emit_defined_name)?;
            Ok((name, parser.eat(b'=').then(|| tools::value(parser)).transpose()?))
        })
    })?;
    for (name, expr) in items {
        let Symbols { next_item, step, .. } = &state(host).symbols;
        let (next, step) = (next_item.clone(), step.clone().unwrap_or(Value::fixed(1)));
        let value = expr.map_or(Ok(next.unwrap_or(Value::fixed(0))), |it| host.evaluate(it))?;
        let value = host.apply(Binary::Or, &value, &Value::fixed(0), name.span)?;
        let next = host.apply(Binary::Add, &value, &step, name.span)?;
        state(host).symbols.next_item = Some(next);
        host.define(name, Definition::Constant, value)?;
    }
    Ok(())
}

pub fn configure_enum(host: &mut dyn Host, given: Given) -> Result<()> {
    state(host).symbols.step = Some(host.evaluate(given.exprs[0])?);
    Ok(())
}

/// Reads the name of a stack, which may be empty, and symbols.
fn stack_and_symbols(parser: &mut Parser) -> Result<(Name, Vec<Expr>)> {
    let stack = if parser.sees_word() { parser.word().folded } else { Name::EMPTY };
    ensure!(tools::next_argument(parser), parser.expected("`,` and a symbol"));
    Ok((stack, tools::list(parser, |it| it.expr_of(predefined::emit_defined_name))?))
}

pub fn push(host: &mut dyn Host, given: Given) -> Result<()> {
    let (stack, symbols) = tools::parse(host, given.text, stack_and_symbols)?;
    for symbol in symbols {
        let value = host.evaluate(symbol)?;
        state(host).symbols.stacks.entry(stack).or_default().push(value);
    }
    Ok(())
}

pub fn pop(host: &mut dyn Host, given: Given) -> Result<()> {
    let (stack, symbols) = tools::parse(host, given.text, stack_and_symbols)?;
    for symbol in symbols {
        let value = state(host).symbols.stacks.get_mut(&stack).and_then(Vec::pop);
        let value = value.ok_or_else(|| Fault::new(symbol.span, "the stack is empty"))?;
        host.define(symbol, Definition::Set, value)?;
    }
    Ok(())
}
