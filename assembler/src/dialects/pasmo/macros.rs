//! pasmo's macros and repeats, which replace whole tokens.

use std::borrow::Cow;
use std::fmt::Write;
use std::rc::Rc;

use crate::extension::{
    Action, Body, Definition, Directive, Expr, Fault, Host, List, Macro, NumberRules, Op, Result,
    Role, Span, Token, Usage, Value, split_arguments, substitute,
};

/// `REPT count [, counter [, first [, step]]]`.
pub const REPT: Directive = Directive::new(|p| {
    let count = p.expression()?;
    if !p.eat(b',') {
        return Ok(Action::Repeat(count));
    }
    let counter = p.name(Usage::Value)?;
    let first = p.next_expression()?.unwrap_or_else(|| p.constant(0));
    let step = p.next_expression()?.unwrap_or_else(|| p.constant(1));
    let arguments = p.list_of(&[count, first, step, counter]);
    Ok(Action::Custom { run: repeat_with_counter, arguments, text: count.span })
})
.role(Role::Open(Body::Repeat));

/// `IRP parameter, arguments`.
pub const IRP: Directive = Directive::new(|p| {
    let start = p.expect_word("a parameter")?.at;
    p.expect(b',')?;
    if p.at_end() {
        return Err(p.expected("an argument"));
    }
    p.rest_of_statement();
    let (arguments, text) = (List::default(), p.span_from(start));
    Ok(Action::Custom { run: repeat_over_arguments, arguments, text })
})
.role(Role::Open(Body::Repeat));

pub const SHIFT: Directive = Directive::new(|p| {
    Ok(Action::Custom { run: shift, arguments: List::default(), text: p.operation_span() })
});

pub fn expand(host: &mut dyn Host, definition: &Macro, arguments: Span) -> Result<String> {
    host.charge(arguments.range().len())?;
    let context = host.context();
    let arguments = split_arguments(context, arguments, "");
    let parameters: Vec<_> =
        definition.parameters.iter().map(|&it| context.names.text(it).to_owned()).collect();
    replace_tokens(host, definition.body.unwrap_or(definition.header), &parameters, &arguments)
}

fn repeat_with_counter(host: &mut dyn Host, exprs: &[Expr], _: Span, body: Span) -> Result<()> {
    let mut numbers = [0; 3];
    for (number, &expr) in numbers.iter_mut().zip(exprs) {
        *number = host.evaluate_integer(expr)?.unwrap_or(0);
    }
    let ([count, first, step], counter) = (numbers, exprs[3]);
    let code = &mut host.context().code;
    let start = code.names.len();
    if let Op::Name { reference, .. } = code.ops[counter.start as usize] {
        code.names.push(reference.name);
    }
    let names = List::new(start, code.names.len());
    let each = move |host: &mut dyn Host, round: u64| {
        host.charge(128)?;
        host.run(Action::Local(names), None, body)?;
        host.define(counter, Definition::Set, Value::fixed((first + step * round as i64) & 0xFFFF))
    };
    host.repeat_with(count as u64, body, Rc::new(each))
}

fn repeat_over_arguments(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let mut arguments = split_arguments(host.context(), text, "");
    let parameter = [without_fillers(&arguments.remove(0)).into_owned()];
    let rounds =
        arguments.chunks(1).map(|argument| replace_tokens(host, body, &parameter, argument));
    let rounds = rounds.collect::<Result<_>>()?;
    host.repeat_texts(rounds, body)
}

fn shift(host: &mut dyn Host, _: &[Expr], directive: Span, _: Span) -> Result<()> {
    let Some(arguments) = host.macro_arguments() else {
        return Err(Fault::new(directive, "`.SHIFT` can stand only in a macro"));
    };
    let start = host.context().parse(arguments, |parser| {
        while parser.at < parser.end && !parser.eat(b',') {
            parser.skip_token();
        }
        parser.at.min(parser.end) as u32
    });
    host.expand_again(Span { start, ..arguments })
}

fn without_fillers(name: &str) -> Cow<'_, str> {
    if name.contains('$') { name.replace('$', "").into() } else { name.into() }
}

/// The blocks that are open inside a body: for each, whether it is a macro or is inside one.
#[derive(Default)]
struct Nesting(Vec<bool>);

impl Nesting {
    /// Whether this is the body of an inner macro, which pasmo leaves as it is.
    fn is_in_macro(&self) -> bool {
        self.0.last() == Some(&true)
    }

    /// Notes a word, and says whether it heads a macro.
    fn note(&mut self, word: &str) -> bool {
        let is = |name: &str| word.eq_ignore_ascii_case(name);
        if is("endm") {
            self.0.pop();
        } else if is("macro") || is("rept") || is("irp") {
            self.0.push(self.is_in_macro());
        }
        is("macro")
    }
}

/// Replaces whole tokens, and joins those on either side of `##`.
fn replace_tokens(
    host: &mut dyn Host,
    body: Span,
    parameters: &[String],
    arguments: &[String],
) -> Result<String> {
    host.charge(body.range().len() * (16 + parameters.len()) / 8)?;
    let numbers = host.context().numbers;
    // The reader of numbers needs something after the last digit.
    let is_terminated = host.context().sources.text(body).ends_with([' ', '\t', '\n', '\r', ':']);
    let (mut nesting, mut heads_macro, mut joins) = (Nesting::default(), false, false);
    let text = substitute(host.context(), body, &mut |token, out| {
        let joined = std::mem::take(&mut joins);
        let (replacement, length) = match token {
            Token::Name(name) => {
                heads_macro |= nesting.note(name);
                let key = without_fillers(name);
                let index = parameters.iter().position(|it| *it == key);
                match index.filter(|_| !nesting.is_in_macro()) {
                    Some(index) => (arguments.get(index).map_or("", String::as_str), name.len()),
                    None => (name, name.len()),
                }
            }
            Token::Other(rest) if rest.starts_with("##") && !nesting.is_in_macro() => {
                out.truncate(out.trim_end_matches([' ', '\t']).len());
                joins = true;
                return Some(rest.len() - rest[2..].trim_start_matches([' ', '\t']).len());
            }
            Token::Other(rest) if rest.starts_with(['\n', '\r']) => {
                if let (true, Some(last)) = (std::mem::take(&mut heads_macro), nesting.0.last_mut())
                {
                    *last = true;
                }
                return None;
            }
            // The digits of `$ad` are no parameter.
            Token::Other(rest) if rest.starts_with(['$', '#', '&']) && is_terminated => {
                let (_, length) = numbers.read(rest.as_bytes())?;
                (&rest[..length], length)
            }
            _ => return None,
        };
        match as_number(numbers, replacement, joined) {
            Some(number) => _ = write!(out, "{number:04X}"),
            None => out.push_str(replacement),
        }
        Some(length)
    })?;
    host.charge(text.len())?;
    Ok(text)
}

/// The value of a token that is a number and is joined to a name, which pasmo spells in hexadecimal.
fn as_number(numbers: NumberRules, token: &str, is_joined: bool) -> Option<u64> {
    if !is_joined || token.is_empty() {
        return None;
    }
    let (value, length) = numbers.read(format!("{token}\n").as_bytes())?;
    value.ok().filter(|_| length == token.len())
}
