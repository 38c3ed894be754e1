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
fn read_loop(parser: &mut Parser) -> Result<(String, Vec<TextArgument>, Options)> {
    let (mut given, options) = split_options(parser)?;
    ensure!(given.len() >= 2, parser.expected("a parameter, and what it is to stand for"));
    let first = given.remove(0).span;
    Ok((parameter_name(parser.slice(first), first)?, given, options))
}

fn repeat_over(
    host: &mut dyn Host,
    name: &str,
    items: Vec<String>,
    options: Options,
    body: Span,
) -> Result<()> {
    let round = |it| text_of(host, &MacroCall::round(body, name, it));
    let texts: Vec<_> = items.into_iter().map(round).collect::<Result<_>>()?;
    host.repeat_texts(texts, body, options.holds())
}

pub fn over_arguments(host: &mut dyn Host, given: Given) -> Result<()> {
    let (name, list, options) = tools::parse(host, given.text, read_loop)?;
    repeat_over(host, &name, texts(list), options, given.body)
}

pub fn over_characters(host: &mut dyn Host, Given { text, body, .. }: Given) -> Result<()> {
    let (name, list, options) = tools::parse(host, text, read_loop)?;
    let expr = host.reader().parse(list[0].span, |parser| parser.expression())?;
    if expr.span.end < list[list.len() - 1].span.end {
        bail!(text, "`IRPC` takes a parameter and one string");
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
    repeat_over(host, &name, characters.chars().map(spelt).collect(), options, body)
}
