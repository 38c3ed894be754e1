//! The arguments of macros, and repeats.

use super::substitution::string_end;
use super::{integer_in, names, seen, state};
use crate::extension::*;

const ARGUMENTS: ArgumentRules = ArgumentRules {
    angles: Angles::AtStart('!'),
    is_blank: char::is_whitespace,
    ..ArgumentRules::COMMAS
};

/// The arguments in a text that was made from `origin`.
pub fn split(host: &mut dyn Host, text: &str, origin: Span) -> Result<Vec<String>> {
    ARGUMENTS.split_text(host, text, origin, |_, at, _| {
        Ok(string_end(text, at).map(|end| (text[at..end].into(), end)))
    })
}

/// Takes `name =` from the start of an argument.
fn named(argument: &str) -> Option<(&str, &str)> {
    let (name, value) = argument.split_once('=')?;
    let name = name.trim_end();
    let is_part = |it: char| it.is_ascii_alphanumeric() || "_.?#@".contains(it);
    let is_name = name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
    (is_name && name.chars().all(is_part) && !value.starts_with('=')).then_some((name, value))
}

pub fn bind(host: &mut dyn Host, definition: &Macro, text: Span) -> Result<Expansion> {
    host.charge(16 + definition.parameters.len().pow(2))?;
    let parameters = definition.spellings.clone();
    let with_definition = |fault: Fault| fault.related(definition.definition, "it is defined here");
    let wrong = |why: String| with_definition(Fault::new(text, why));
    let source = host.reader().sources.get(text.source).clone();
    let written = &source.text()[text.range()];
    let mut arguments = split(host, written, text).map_err(with_definition)?;
    if arguments.is_empty() && parameters.len() == 1 {
        arguments.push(String::new());
    }
    if arguments.len() != parameters.len() {
        let (name, given) = (quoted(host.reader().names.text(definition.name)), arguments.len());
        let wanted = counted(parameters.len(), "argument");
        let help = "angle brackets make one argument of a list: `<1, 2>`";
        return Err(wrong(format!("the macro {name} takes {wanted}, but is given {given}"))
            .maybe_help((given > parameters.len()).then(|| help.into())));
    }
    if named(written).is_some() {
        let find = |parameter: &String| {
            let given = arguments.iter().filter_map(|it| named(it)).find(|it| it.0 == parameter);
            let missing = || wrong(format!("no argument is named {}", quoted(parameter)));
            let mut parts =
                split(host, given.ok_or_else(missing)?.1, text).map_err(with_definition)?;
            Ok(parts.pop().unwrap_or_default())
        };
        arguments = parameters.iter().map(find).collect::<Result<_>>()?;
    }
    let defines = &seen(host).defines;
    if !parameters.iter().all(|it| defines.expects(it)) {
        parameters.iter().for_each(|it| state(host).defines.expect(it));
    }
    let call = MacroCall::new(definition, parameters, arguments);
    Ok((MacroCall { holds: Some(Holds::Private { sealed: false }), ..call }, None))
}

/// `DUP count` or `DUP count, index`.
pub fn dup(parser: &mut Parser) -> Result<Action> {
    let count = parser.expression()?;
    if !parser.eat(b',') {
        return Ok(Action::Repeat(count));
    }
    let index = names::name(parser, "the name of a variable")?;
    parser.hook(repeat_with_index, &[count, index], index.span)
}

fn repeat_with_index(host: &mut dyn Host, Given { exprs, body, .. }: Given) -> Result<()> {
    let count = integer_in(host, exprs[0], "the number of rounds", 0, i32::MAX.into())?;
    let written = names::written(host.reader(), exprs[1]).unwrap_or_default();
    let name = names::find(host, written, Access::Define);
    let index = host.reader().symbol(name, Usage::Value, exprs[1].span);
    let set_index = move |host: &mut dyn Host, round| {
        host.define(index, Definition::Set, Value::fixed(round as i64))
    };
    host.repeat(Rounds::Hooked(count as u64, Rc::new(set_index)), body, None)
}

/// `WHILE condition` or `WHILE condition, most`.
pub fn repeat_while(host: &mut dyn Host, Given { exprs, text, body }: Given) -> Result<()> {
    const MOST_ROUNDS: i64 = 100_000;
    let most = exprs.get(1).map(|&it| host.evaluate_integer(it)).transpose()?;
    let (condition, most) = (exprs[0], most.flatten().unwrap_or(MOST_ROUNDS));
    let goes_on = move |host: &mut dyn Host, round: u64| {
        let holds = host.evaluate_integer(condition)?.is_some_and(|it| it != 0);
        if holds && round as i64 >= most {
            let message = format!("the condition still holds after the limit of {most} rounds");
            let help = "to allow more, write `WHILE condition, rounds`";
            return Err(Fault::new(text, message).help(help));
        }
        Ok(holds)
    };
    let exit = Action::Exit { condition: None, whole: true };
    let test = move |host: &mut dyn Host, round| match goes_on(host, round) {
        Ok(true) => Ok(()),
        end => host.run(exit, None, text).and(end.map(drop)),
    };
    host.repeat(Rounds::Hooked(u64::MAX, Rc::new(test)), body, None)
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
    ensure!(!parser.at_end(), parser.expected("a statement to repeat"));
    let statement = parser.rest_of_statement();
    let run: Hook = |host, given| host.run(Action::Repeat(given.exprs[0]), None, given.text);
    parser.hook(run, &[count], statement)
});
