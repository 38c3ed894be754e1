//! `REPT`, `WHILE`, `IRP` and `IRPC`.

use super::macros::{Options, parameter_name, split_options, text_of};
use super::tools;
use crate::extension::*;

/// Reads the one expression of a `REPT` or a `WHILE`.
fn read_repeat(host: &mut dyn Host, text: Span) -> Result<(Expr, Options)> {
    tools::parse(host, text, |parser| {
        let (given, options) = split_options(parser)?;
        let ([TextArgument { span, .. }], end) = (&given[..], parser.at) else {
            bail!(text, "expected one expression");
        };
        parser.at = span.start as usize;
        let expr = tools::value(parser)?;
        ensure!(expr.span.end >= span.end, parser.expected("the end of the statement"));
        parser.at = end;
        Ok((expr, options))
    })
}

pub fn repeat(host: &mut dyn Host, given: Given) -> Result<()> {
    let (count, options) = read_repeat(host, given.text)?;
    let count = host.evaluate_integer(count)?.unwrap_or(0).max(0);
    host.repeat(Rounds::Count(count as u64), given.body, options.holds())
}

pub fn repeat_while(host: &mut dyn Host, given: Given) -> Result<()> {
    let (condition, options) = read_repeat(host, given.text)?;
    host.repeat(Rounds::While(condition), given.body, options.holds())
}

/// Reads the parameter of an `IRP` or an `IRPC`, and passes over the other arguments.
fn read_loop(host: &mut dyn Host, given: Given) -> Result<(MacroCall, Vec<TextArgument>)> {
    tools::parse(host, given.text, |parser| {
        let (mut list, options) = split_options(parser)?;
        ensure!(list.len() >= 2, parser.expected("a parameter, and what it is to stand for"));
        let first = list.remove(0).span;
        let name = parameter_name(parser.slice(first), first)?;
        Ok((MacroCall::round(given.body, name, options.holds()), list))
    })
}

pub fn over_arguments(host: &mut dyn Host, given: Given) -> Result<()> {
    let (call, list) = read_loop(host, given)?;
    host.repeat_over(call, texts(list), &text_of)
}

pub fn over_characters(host: &mut dyn Host, given: Given) -> Result<()> {
    let (call, list) = read_loop(host, given)?;
    let expr = host.reader().parse(list[0].span, |parser| parser.expression())?;
    if expr.span.end < list[list.len() - 1].span.end {
        bail!(given.text, "`IRPC` takes a parameter and one string");
    }
    let value = host.evaluate(expr)?;
    if value.is_unknown(host.tape()) {
        return Ok(());
    }
    // The character will stand between quotes, where it must not end the string or the line.
    let spelt = |c: char| match c {
        '\\' | '\'' | '"' | '\0'..='\x1F' => format!("\\x{:02x}", c as u8),
        _ => c.into(),
    };
    let characters = value.as_str(expr.span)?;
    host.charge(characters.len() * 32)?;
    host.repeat_over(call, characters.chars().map(spelt).collect(), &text_of)
}
