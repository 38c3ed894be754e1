//! Strings, arrays and registers as values of their own.

use crate::extension::*;

/// Emits the array or the string that is next, with any strings that it is joined to.
pub fn emit_literal(parser: &mut Parser) -> Result<()> {
    let (start, first, mut text) = (parser.at, parser.peek(), String::new());
    while let Some(quote) = parser.quote_at(parser.at) {
        parser.string(quote, &mut text)?;
    }
    match first {
        b'[' => {
            let count = parser.emit_arguments(b']')?;
            parser.emit(Op::Array { count, at: start as u32 });
        }
        b'\'' if text.parse::<char>().is_ok() => {
            parser.emit_constant(Value::Characters(text.into()))
        }
        _ => parser.emit_text(text, start)?,
    }
    parser.emit_indexes()
}

/// `+` joins strings, and `==` converts nothing but a character.
pub fn operator(
    host: &mut dyn Host,
    op: Binary,
    left: &Value,
    right: &Value,
    span: Span,
) -> Result<Option<Value>> {
    use Value::{Characters, Number, Text};
    Ok(Some(match (op, left, right) {
        (Binary::Add, Text(left), Text(right) | Characters(right))
        | (Binary::Add, Characters(left), Text(right)) => {
            Value::text([left.as_str(), right].concat()).map_err(|why| Fault::new(span, why))?
        }
        (_, Number(_), Text(text) | Characters(text))
        | (_, Text(text) | Characters(text), Number(_))
            if text.parse::<char>().is_ok() =>
        {
            return Ok(None);
        }
        (Binary::Equal | Binary::NotEqual, ..) => {
            let numbers = [left, right].map(Value::changing_numbers).concat();
            match numbers.into_iter().all(|it| host.tape().is_known(it)) {
                true => {
                    Value::fixed((left.equals(right, host.tape()) == (op == Binary::Equal)).into())
                }
                false => Value::UNKNOWN,
            }
        }
        _ => return Ok(None),
    }))
}

pub fn is_true(value: &Value) -> Option<bool> {
    match value {
        Value::Text(text) => Some(!text.is_empty()),
        Value::Array(array) => Some(!array.items.is_empty()),
        Value::Characters(_) | Value::Nothing => None,
        _ => Some(true),
    }
}

/// The first character of Latin, Greek or Cyrillic text, whose writer would not expect Shift JIS.
pub fn western_character(text: &str) -> Option<char> {
    let is_western = text.contains(|c: char| c.is_ascii_alphabetic())
        && !text.contains(|c| matches!(c, '\u{3000}'..='\u{FFEF}'));
    text.chars().find(|&c| match c {
        '¥' => false,
        '\u{80}'..='\u{52F}' | '\u{1E00}'..='\u{1FFF}' => true,
        // Dashes, quotes and the ellipsis are Japanese too.
        '\u{2010}'..='\u{2027}' => is_western,
        _ => false,
    })
}
