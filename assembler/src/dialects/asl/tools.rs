//! What the directives have in common: cutting arguments apart, and acting when they are run.

use super::reading;
use super::targets::Family;
use crate::extension::*;

/// An action that gives `run` these expressions and the text that remains of the statement.
pub fn custom(parser: &mut Parser, run: Hook, exprs: &[Expr]) -> Result<Action> {
    let text = parser.rest_of_statement();
    parser.hook(run, exprs, text)
}

/// An action that gives `run` the arguments, which are from `least` to `most` expressions.
pub fn with_values(parser: &mut Parser, run: Hook, least: usize, most: usize) -> Result<Action> {
    let (first, start) = (parser.reader.code.exprs.len(), parser.at);
    for count in 0..most {
        if count >= least && parser.at_end() {
            break;
        }
        if count > 0 && !next_argument(parser) {
            return Err(parser.expected("`,`"));
        }
        let expr = value(parser)?;
        parser.reader.code.exprs.push(expr);
    }
    let arguments = List::new(first, parser.reader.code.exprs.len());
    Ok(Action::Custom { run, arguments, text: parser.span_from(start) })
}

/// Steps to the next argument, if there is one.
pub fn next_argument(parser: &mut Parser) -> bool {
    parser.eat(b',') || !parser.at_end() && argument_rules(parser.reader).blanks_separate
}

/// Reads one argument or more.
pub fn list<T>(parser: &mut Parser, item: fn(&mut Parser) -> Result<T>) -> Result<Vec<T>> {
    let mut items = vec![item(parser)?];
    while next_argument(parser) {
        items.push(item(parser)?);
    }
    Ok(items)
}

/// Reads an argument as an expression.
pub fn value(parser: &mut Parser) -> Result<Expr> {
    let (end, rules) = (parser.end, argument_rules(parser.reader));
    if rules.blanks_separate {
        parser.end = rules.argument_end(parser);
    }
    let expr = parser.expression();
    parser.end = end;
    expr
}

/// An argument is inserted on one line, and in capitals outside its strings.
pub fn argument_rules(reader: &Reader) -> ArgumentRules {
    ArgumentRules {
        brackets: "()[]",
        upper_case: true,
        blanks_separate: reading(reader).target.family == Family::Intersil,
        ends: b";\n\r",
        ..ArgumentRules::COMMAS
    }
}

/// Passes over all arguments, which may be empty.
pub fn arguments(parser: &mut Parser) -> Vec<TextArgument> {
    let (rules, text) = (argument_rules(parser.reader), parser.rest_of_statement());
    rules.split_parsed(parser, text)
}

/// Reads all of a directive's text when it is run.
pub fn parse<T>(
    host: &mut dyn Host,
    text: Span,
    read: impl FnOnce(&mut Parser) -> Result<T>,
) -> Result<T> {
    host.charge(16 + text.range().len())?;
    host.reader().parse(text, |parser| {
        let result = read(parser)?;
        if parser.at_end() { Ok(result) } else { Err(parser.expected("the end of the statement")) }
    })
}

/// Reads `ON` or `OFF`, or an expression for either.
pub fn switch(host: &mut dyn Host, text: Span) -> Result<bool> {
    match host.written(text).to_ascii_lowercase().as_str() {
        "on" | "true" => Ok(true),
        "off" | "false" => Ok(false),
        _ => Err(Fault::new(text, "expected `ON` or `OFF`")),
    }
}

/// The current address, for something to be decided by.
pub fn address(host: &mut dyn Host, span: Span) -> Result<i64> {
    let here = host.here();
    Ok(host.integer(&here, span)?.unwrap_or(0))
}

/// An expression that is a name of one of the kinds in [`names`](super::names).
pub fn named(reader: &mut Reader, name: Name, kind: u8, span: Span) -> Expr {
    reader.single(name_op(NameKind::Own(kind), name, span.start as usize), span)
}
