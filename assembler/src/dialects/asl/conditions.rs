//! The conditionals beyond `IF`, and `EXPECT`.

use super::{builtins, predefined, state, tools};
use crate::extension::*;

pub struct Switch {
    /// How many conditionals are open, with it.
    depth: usize,
    value: Value,
    has_case: bool,
}

/// Emits a test.
pub type Test = fn(&mut Parser) -> Result<()>;

/// Emits whether all the symbols of the expression that `read` emits are defined above.
pub fn emit_defined(parser: &mut Parser, read: Test) -> Result<()> {
    let first = parser.reader.code.ops.len();
    read(parser)?;
    let ops = &mut parser.reader.code.ops;
    if let Some(Op::Name { usage, .. }) = ops.last_mut() {
        *usage = Usage::DefinedAbove;
        return Ok(());
    }
    let expression = ops.split_off(first);
    parser.emit(Op::Number(1));
    for op in expression {
        if let Op::Name { reference, usage: Usage::Value, joined: false } = op {
            parser.emit(Op::Name { reference, usage: Usage::DefinedAbove, joined: false });
            parser.emit_binary(Binary::Both);
        }
    }
    Ok(())
}

pub const DEFINED: Test = |parser| emit_defined(parser, |it| it.emit_expression());
pub const USED: Test = |parser| predefined::emit_about_name(parser, builtins::IS_USED, parser.at);
pub const BLANK: Test = |parser| {
    let is_blank = tools::arguments(parser).iter().all(|it| it.text.is_empty());
    parser.emit(Op::Number(is_blank.into()));
    Ok(())
};
pub const EXISTS: Test = |parser| {
    let name = parser.plain_text("the name of a file")?;
    parser.emit_hidden(builtins::EXISTS, 1, name.span.start as usize);
    Ok(())
};

/// What stands before the first `CASE` is always assembled.
pub fn switch(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let value = host.evaluate(exprs[0]);
    let always = host.reader().single(Op::Number(1), text);
    host.run(Action::If(always), None, text)?;
    let depth = host.open_conditions();
    let switches = &mut state(host).switches;
    switches.truncate(switches.partition_point(|it| it.depth < depth));
    let wanted = value.clone().unwrap_or(Value::UNKNOWN);
    switches.push(Switch { depth, value: wanted, has_case: false });
    value.map(drop)
}

pub fn parse_case(parser: &mut Parser) -> Result<Action> {
    let (first, start) = (parser.reader.code.ops.len(), parser.at);
    let count = tools::list(parser, tools::value)?.len();
    parser.emit_hidden(builtins::MATCHES, count, start);
    parser.hook(case, &[parser.finish_expr(first, start)], parser.span_from(start))
}

/// A `CASE` with its condition, or an `ELSECASE` without.
pub fn case(host: &mut dyn Host, Given { exprs, body, .. }: Given) -> Result<()> {
    let depth = host.open_conditions();
    let switches = &mut state(host).switches;
    switches.truncate(switches.partition_point(|it| it.depth <= depth));
    let Some(switch) = switches.last_mut().filter(|it| it.depth == depth) else {
        bail!(body, "there is no `SWITCH` for this case");
    };
    let action = match (std::mem::replace(&mut switch.has_case, true), exprs.first()) {
        (true, Some(&condition)) => Action::ElseIf(condition),
        (true, None) => Action::Else,
        (false, Some(&condition)) => {
            host.run(Action::EndIf, None, body)?;
            Action::If(condition)
        }
        (false, None) => return Ok(()),
    };
    host.run(action, None, body)
}

/// Whether one of the values is that of the innermost `SWITCH`. Types are not converted.
pub fn matches(host: &mut dyn Host, values: &[Value], span: Span) -> Result<Value> {
    let Some(wanted) = state(host).switches.last().map(|it| it.value.clone()) else {
        return Ok(Value::fixed(0));
    };
    let (mut found, is_text) = (Value::fixed(0), builtins::text_of(&wanted).is_some());
    for value in values.iter().filter(|it| builtins::text_of(it).is_some() == is_text) {
        let is_equal = host.apply(Binary::Equal, &wanted, value, span)?;
        found = host.apply(Binary::Either, &found, &is_equal, span)?;
    }
    Ok(found)
}

/// Runs a block whose statements may fail. AS's messages from 1000 on are errors.
pub fn expect(host: &mut dyn Host, Given { exprs, text, body }: Given) -> Result<()> {
    let mut expected = 0;
    for &number in exprs {
        expected += u32::from(host.evaluate_integer(number)? >= Some(1000));
    }
    let errors = host.attempt(body)?;
    ensure!(errors == expected, text, "the block has {errors} faulty statements, not {expected}");
    Ok(())
}
