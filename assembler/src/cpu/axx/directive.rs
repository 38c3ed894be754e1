//! The directives of a pattern file.

use super::Format;
use super::expression::{Code, ExpressionParser, Machine, Op, Place};
use super::symbols::LONGEST_NAME;
use super::table::Table;
use crate::cpu::ByteOrder;
use crate::diagnostic::{nearest, quoted};

/// A name, and what follows it.
type Directive = (&'static str, &'static str);

/// The column format has the first two.
const DIRECTIVES: [Directive; 7] = [
    (".setsym", "a name and a value"),
    (".clearsym", "one name or none"),
    (".check", "a variable and a list of symbols"),
    (".clrcheck", "one variable or none"),
    (".symbolc", "the characters that names may hold"),
    (".padding", "a value"),
    (".bits", "a width, which may follow `big` or `little`"),
];

pub fn find(name: &str, format: Format) -> Option<Directive> {
    let known = if format == Format::Column { &DIRECTIVES[..2] } else { &DIRECTIVES };
    known.iter().copied().find(|it| it.0.eq_ignore_ascii_case(name))
}

pub fn run((name, usage): Directive, fields: &[&str], table: &mut Table) -> Result<(), String> {
    // As in a pattern's line, the middle field may be empty.
    let fields = if let ["", rest @ ..] = fields { rest } else { fields };
    match (name, fields) {
        (".setsym", [symbol, ..]) if symbol.len() > LONGEST_NAME => {
            return Err(format!(
                "a symbol's name is longer than the limit of {LONGEST_NAME} bytes"
            ));
        }
        (".setsym", [symbol] | [symbol, ""]) => table.symbols.set(symbol, Some(0)),
        (".setsym", [symbol, value]) => {
            let value = constant(value, table)?;
            table.symbols.set(symbol, Some(value));
        }
        (".clearsym", []) => table.symbols.clear(),
        (".clearsym", [symbol]) => table.symbols.set(symbol, None),
        (".check", [letter]) => table.symbols.check(variable(letter)?, Some("")),
        (".check", [letter, names]) => table.symbols.check(variable(letter)?, Some(names)),
        (".clrcheck", []) => (0..26).for_each(|variable| table.symbols.check(variable, None)),
        (".clrcheck", [letter]) => table.symbols.check(variable(letter)?, None),
        (".symbolc", [characters]) => table.symbols.set_punctuation(characters),
        (".padding", [value]) => table.padding = Some(constant(value, table)? as u32),
        (".bits", [_] | [_, _]) => fields.iter().try_for_each(|field| bits(field, table))?,
        _ => return Err(format!("`{name}` takes {usage}")),
    }
    Ok(())
}

/// Refuses a line that starts like a directive but is none, which would pass for prose or for a
/// pattern that never fits.
pub fn refuse_near_miss(head: &str, has_fields: bool) -> Result<(), String> {
    let word = head.split_whitespace().next().unwrap_or(head);
    let names = DIRECTIVES.iter().map(|it| it.0);
    if names.clone().any(|name| name.eq_ignore_ascii_case(word)) {
        return Err(format!("in a file with `::`, the fields of `{word}` are separated by `::`"));
    }
    if has_fields && head.len() > 3 && head[1..].bytes().all(|byte| byte.is_ascii_lowercase()) {
        let guess = nearest(head, names).map(|name| format!("; did you mean `{name}`?"));
        return Err(format!("unknown directive {}{}", quoted(head), guess.unwrap_or_default()));
    }
    Ok(())
}

fn bits(field: &str, table: &mut Table) -> Result<(), String> {
    match field.to_ascii_lowercase().as_str() {
        "big" => table.byte_order = ByteOrder::Big,
        "little" => table.byte_order = ByteOrder::Little,
        _ => match constant(field, table)? {
            bits @ 1..=64 => table.unit_bits = bits as u32,
            bits => return Err(format!("a word has 1 to 64 bits, not {bits}")),
        },
    }
    Ok(())
}

fn variable(field: &str) -> Result<u8, String> {
    match field.to_ascii_lowercase().as_bytes() {
        [letter @ b'a'..=b'z'] => Ok(letter - b'a'),
        _ => Err(format!("{} is not a variable, which is one letter", quoted(field))),
    }
}

fn constant(text: &str, table: &Table) -> Result<i128, String> {
    let mut code = Code::default();
    let scope = table.scope(Place::Pattern { captured: 0 }, table.symbols.now());
    let mut parser = ExpressionParser::new(text, 0, scope, &mut code);
    let parsed = parser.expression().and_then(|()| parser.expect_end("an operator"));
    parsed.map_err(|fault| fault.describe(text))?;
    if code.ops.iter().any(|op| matches!(op, Op::Operand(_) | Op::Start | Op::End)) {
        return Err(
            "a directive's value cannot depend on the source; `#NAME` reads a symbol".into()
        );
    }
    Ok(Machine::default().run(&code.ops, &[])?)
}
