//! `REPT`, `WHILE`, `IRP` and `IRPC`.

use super::expansions::begin;
use super::macros::{Options, inserted, parameter_name, split_options, substitute};
use super::tools;
use crate::extension::{Action, Expr, Fault, Host, Parser, Result, Span, Value};

/// Reads the one expression of a `REPT` or a `WHILE`, and takes note of the repeat.
fn begin_repeat(host: &mut dyn Host, text: Span, body: Span) -> Result<Expr> {
    let (expr, options) = tools::parse(host, text, |parser| {
        let (spans, options) = split_options(parser)?;
        let ([span], end) = (&spans[..], parser.at) else {
            return Err(Fault::new(text, "expected one expression"));
        };
        parser.at = span.start as usize;
        let expr = tools::value(parser)?;
        if expr.span.end < span.end {
            return Err(parser.expected("the end of the statement"));
        }
        parser.at = end;
        Ok((expr, options))
    })?;
    let source = host.context().sources.get(body.source).clone();
    begin(host, options, &[&source.text()[body.range()]], None);
    host.charge(body.range().len() / 8).map(|()| expr)
}

pub fn repeat(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let count = begin_repeat(host, text, body)?;
    let rounds = Value::fixed(host.evaluate_integer(count)?.unwrap_or(0).max(0));
    let rounds = host.context().constant(rounds, count.span);
    host.run(Action::Repeat(rounds), None, body)
}

pub fn repeat_while(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let condition = begin_repeat(host, text, body)?;
    host.run(Action::While(condition), None, body)
}

/// Reads the parameter of an `IRP` or an `IRPC`, and passes over the other arguments.
fn read_loop(parser: &mut Parser) -> Result<(String, Vec<Span>, Options)> {
    let (mut spans, options) = split_options(parser)?;
    if spans.len() < 2 {
        return Err(parser.expected("a parameter, and what it is to stand for"));
    }
    let first = spans.remove(0);
    Ok((parameter_name(parser.slice(first), first)?, spans, options))
}

fn repeat_over(
    host: &mut dyn Host,
    name: &str,
    items: &[String],
    options: Options,
    body: Span,
) -> Result<()> {
    let mut texts = Vec::new();
    for item in items {
        let text = substitute(host, body, &[(name, item)])?;
        host.charge(16 + text.len() / 4)?;
        texts.push(text);
    }
    begin(host, options, &texts.iter().map(String::as_str).collect::<Vec<_>>(), None);
    host.repeat_texts(texts, body)
}

pub fn over_arguments(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let (name, spans, options) = tools::parse(host, text, read_loop)?;
    let items: Vec<_> =
        host.context().parse(text, |parser| spans.iter().map(|&it| inserted(parser, it)).collect());
    repeat_over(host, &name, &items, options, body)
}

pub fn over_characters(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let (name, spans, options) = tools::parse(host, text, read_loop)?;
    let expr = host.context().parse(spans[0], |parser| parser.expression())?;
    if expr.span.end < spans[spans.len() - 1].end {
        return Err(Fault::new(text, "`IRPC` takes a parameter and one string"));
    }
    let value = host.evaluate(expr)?;
    if value.is_unknown() {
        return host.integer(&value, text).map(drop);
    }
    // The character will stand between quotes, where it must not end the string or the line.
    let spelt = |c: char| match c {
        '\\' | '\'' | '"' | '\0'..='\x1F' => format!("\\x{:02x}", c as u8),
        _ => c.into(),
    };
    let characters = host.string(&value, expr.span)?;
    host.charge(characters.len() * 32)?;
    let items: Vec<_> = characters.chars().map(spelt).collect();
    repeat_over(host, &name, &items, options, body)
}
