//! The arguments of macros, and repeats.

use std::rc::Rc;

use super::substitution::string_length;
use super::{State, custom, integer_in, keep, names, state};
use crate::extension::{
    Action, Definition, Directive, Expr, Fault, Host, Macro, Op, Parser, Result, Span, Value,
    counted, quoted,
};

#[derive(Default)]
pub struct Calls {
    /// The macro calls that are running, the outermost first.
    pub open: Vec<Call>,
    /// The parameters and arguments of them all: a macro sees those of its callers too.
    pub arguments: Vec<(String, String)>,
    count: u32,
}

pub struct Call {
    /// Tells its local labels from those of other calls.
    pub serial: u32,
    first_argument: usize,
}

pub fn forget_ended_calls(host: &mut dyn Host) {
    let depth = host.calls_and_files().0;
    let calls = &mut state(host).calls;
    if let Some(ended) = calls.open.get(depth) {
        calls.arguments.truncate(ended.first_argument);
        calls.open.truncate(depth);
    }
}

/// Cuts text at the commas outside strings, and takes the angle brackets from around a part.
pub fn split_arguments(text: &str) -> Result<Vec<String>, &'static str> {
    let (mut arguments, mut rest) = (Vec::new(), text.trim_start());
    let mut more = !rest.is_empty();
    while more {
        let mut argument = String::new();
        if let Some(inside) = rest.strip_prefix('<') {
            rest = enclosed(inside, &mut argument).ok_or("this `<` is never closed")?;
        }
        let (bytes, mut at) = (rest.as_bytes(), 0);
        while at < bytes.len() && bytes[at] != b',' {
            let in_word = at > 0 && bytes[at - 1].is_ascii_alphanumeric();
            let opens_string = bytes[at] == b'"' || bytes[at] == b'\'' && !in_word;
            at += if opens_string { string_length(&bytes[at..]) } else { 1 };
        }
        arguments.push(argument + rest[..at].trim_end());
        more = at < bytes.len();
        rest = rest[at + usize::from(more)..].trim_start();
    }
    Ok(arguments)
}

/// Copies the text up to `>`, in which `!` escapes that and itself, and gives the text after it.
fn enclosed<'t>(text: &'t str, out: &mut String) -> Option<&'t str> {
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            '>' => return Some(characters.as_str()),
            '!' if characters.as_str().starts_with(['!', '>']) => out.extend(characters.next()),
            other => out.push(other),
        }
    }
}

/// Takes `name =` from the start of an argument.
fn named(argument: &str) -> Option<(&str, &str)> {
    let (name, value) = argument.split_once('=')?;
    let name = name.trim_end();
    let is_part = |it: char| it.is_ascii_alphanumeric() || "_.?#@".contains(it);
    let is_name = name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
    (is_name && name.chars().all(is_part) && !value.starts_with('=')).then_some((name, value))
}

/// Puts arguments that are given by name in the order of the parameters.
fn in_order(parameters: &[String], arguments: &[String]) -> Result<Vec<String>, String> {
    let find = |parameter: &String| {
        let given = arguments.iter().filter_map(|it| named(it)).find(|it| it.0 == parameter);
        let value = given.ok_or_else(|| format!("no argument is named {}", quoted(parameter)))?.1;
        Ok(split_arguments(value)?.pop().unwrap_or_default())
    };
    parameters.iter().map(find).collect()
}

pub fn note_arguments(host: &mut dyn Host, definition: &Macro, text: Span) -> Result<()> {
    host.charge(16 + text.range().len() + definition.parameters.len().pow(2))?;
    let context = host.context();
    let parameters: Vec<String> =
        definition.parameters.iter().map(|&it| context.names.text(it).into()).collect();
    let wrong =
        |why: String| Fault::new(text, why).related(definition.definition, "it is defined here");
    let written = context.sources.text(text);
    let mut arguments = split_arguments(written).map_err(|why| wrong(why.into()))?;
    if arguments.is_empty() && parameters.len() == 1 {
        arguments.push(String::new());
    }
    if arguments.len() != parameters.len() {
        let (name, given) = (quoted(context.names.text(definition.name)), arguments.len());
        let wanted = counted(parameters.len(), "argument");
        let help = "angle brackets make one argument of a list: `<1, 2>`";
        return Err(wrong(format!("the macro {name} takes {wanted}, but is given {given}"))
            .maybe_help((given > parameters.len()).then(|| help.into())));
    }
    if named(written).is_some() {
        arguments = in_order(&parameters, &arguments).map_err(wrong)?;
    }
    let State { calls, defines, .. } = context.state();
    parameters.iter().for_each(|it| defines.expect(it));
    calls.count += 1;
    calls.open.push(Call { serial: calls.count, first_argument: calls.arguments.len() });
    calls.arguments.extend(parameters.into_iter().zip(arguments));
    Ok(())
}

/// `DUP count` or `DUP count, index`.
pub fn dup(parser: &mut Parser) -> Result<Action> {
    let count = parser.expression()?;
    if !parser.eat(b',') {
        return Ok(Action::Repeat(count));
    }
    custom(parser, repeat_with_index, |parser| {
        keep(parser, |_| Ok(count))?;
        keep(parser, |parser| names::name(parser, "the name of a variable"))
    })
}

fn repeat_with_index(host: &mut dyn Host, arguments: &[Expr], _: Span, body: Span) -> Result<()> {
    let count = integer_in(host, arguments[0], "the number of rounds", 0, i32::MAX.into())?;
    let context = host.context();
    let written = names::written(context, arguments[1]).unwrap_or_default();
    let name = names::candidates(context, written)[0];
    let index = names::symbol(context, name, crate::extension::Usage::Value, arguments[1].span);
    let set_index = move |host: &mut dyn Host, round| {
        host.define(index, Definition::Set, Value::fixed(round as i64))
    };
    host.repeat_with(count as u64, body, Rc::new(set_index))
}

/// `WHILE condition` or `WHILE condition, most`.
pub fn repeat_while(host: &mut dyn Host, arguments: &[Expr], text: Span, body: Span) -> Result<()> {
    const MOST_ROUNDS: i64 = 100_000;
    let most = arguments.get(1).map(|&it| host.evaluate_integer(it)).transpose()?;
    let (condition, most) = (arguments[0], most.flatten().unwrap_or(MOST_ROUNDS));
    let goes_on = move |host: &mut dyn Host, round: u64| {
        forget_ended_calls(host);
        let holds = host.evaluate_integer(condition)?.is_some_and(|it| it != 0);
        if holds && round as i64 >= most {
            let message = format!("the condition still holds after the limit of {most} rounds");
            return Err(
                Fault::new(text, message).help("to allow more, write `WHILE condition, rounds`")
            );
        }
        Ok(holds)
    };
    let test = move |host: &mut dyn Host, round| match goes_on(host, round) {
        Ok(true) => Ok(()),
        end => {
            host.run(Action::Exit { condition: None, whole: true }, None, text).and(end.map(drop))
        }
    };
    host.repeat_with(u64::MAX, body, Rc::new(test))
}

/// `.3 statement` or `.(count) statement`.
pub static REPEATER: Directive = Directive::new(|parser| {
    parser.advance(1);
    let count = parser.expr_of(|parser| match parser.number()? {
        Some(count) => {
            parser.emit(Op::Number(count));
            Ok(())
        }
        None => parser.emit_bracketed(b')'),
    })?;
    let run = |host: &mut dyn Host, count: &[Expr], text, _| {
        host.run(Action::Repeat(count[0]), None, text)
    };
    custom(parser, run, |parser| {
        if parser.at_end() {
            return Err(parser.expected("a statement to repeat"));
        }
        parser.rest_of_statement();
        keep(parser, |_| Ok(count))
    })
});
