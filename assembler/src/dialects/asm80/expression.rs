//! ASM80's strings and functions, and the rule that a value loses its fraction only at the end.

use super::State;
use crate::extension::*;

macro_rules! of_one_real {
    ($name:literal, $function:expr) => {
        Builtin {
            names: $name,
            arity: (1, 1),
            call: |host, arguments, span| real_function(host, arguments, span, $function),
        }
    };
}

pub const BUILTINS: &[Builtin] = &[
    // The first has no name that a source can write: see `whole`.
    Builtin { names: "", arity: (1, 1), call: cut },
    Builtin { names: "isnear", arity: (1, 1), call: is_near },
    of_one_real!("abs", f64::abs),
    of_one_real!("sqrt", f64::sqrt),
    of_one_real!("floor", f64::floor),
    of_one_real!("ceil", f64::ceil),
    of_one_real!("round", |it| (it + 0.5).floor()),
    of_one_real!("sin", f64::sin),
    of_one_real!("cos", f64::cos),
    of_one_real!("tan", f64::tan),
    of_one_real!("asin", f64::asin),
    of_one_real!("acos", f64::acos),
    of_one_real!("atan", f64::atan),
    of_one_real!("log", f64::ln),
    of_one_real!("exp", f64::exp),
];

pub fn escape(text: &str, out: &mut String) -> Option<usize> {
    if let Some((4, code)) = text.strip_prefix('u').map(|it| leading_digits(it, 16, 4)) {
        let wide = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        out.push(u8::try_from(code).map_or(wide, raw_byte));
        return Some(5);
    }
    let letter = text.chars().next().unwrap_or_default();
    let control = control_character(letter).filter(|_| "nrtbf".contains(letter));
    let known = control.or("\"'\\/".contains(letter).then_some(letter));
    out.push(known.unwrap_or('\\'));
    Some(known.map_or(0, |_| 1))
}

pub fn operand(parser: &mut Parser) -> Result<bool> {
    if !parser.sees_word() {
        return Ok(parser.address_if(b'$'));
    }
    let word = parser.word();
    if parser.peek() == b'(' {
        let name = parser.reader.names.text(word.folded).to_owned();
        let byte = match &*name {
            "lsb" | "low" => Some(Unary::Low),
            "msb" | "high" => Some(Unary::High),
            _ => None,
        };
        if let Some(op) = byte {
            parser.emit_call(word.at, (1, 1))?;
            parser.emit(Op::Unary(op));
            return Ok(true);
        }
        if parser.emit_builtin(&name, word.at)? {
            return Ok(true);
        }
    }
    parser.emit_word(word).map(|()| true)
}

/// Reads an expression whose value is used as it is, so that it must lose its fraction itself.
pub fn whole(parser: &mut Parser) -> Result<Expr> {
    let expr = parser.expression()?;
    let may_be_real = |op: &Op| {
        matches!(op, Op::Constant(_) | Op::Builtin { .. } | Op::Binary { op: Binary::Quotient, .. })
    };
    if !parser.reader.code.ops[expr.start as usize..].iter().any(may_be_real) {
        return Ok(expr);
    }
    parser.emit(Op::Builtin { index: 0, count: 1, at: expr.span.start });
    Ok(Expr { end: expr.end + 1, ..expr })
}

fn cut(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    match &arguments[0] {
        real @ Value::Real(_) if !host.state::<State>().keeps_fractions => {
            Ok(host.integer(real, span)?.map_or(Value::UNKNOWN, Value::fixed))
        }
        other => Ok(other.clone()),
    }
}

fn is_near(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let distance = as_real(host, &arguments[0], span)?;
    Ok(Value::fixed((-128.0..=127.0).contains(&distance).into()))
}

/// `*` repeats a string, and `||` appends another or a number's digits.
pub fn text_operator(
    host: &mut dyn Host,
    op: Binary,
    left: &Value,
    right: &Value,
    span: Span,
) -> Result<Option<Value>> {
    let (Value::Text(left) | Value::Characters(left)) = left else { return Ok(None) };
    let text = match (op, right) {
        (Binary::Join, Value::Text(right)) => format!("{left}{right}"),
        (Binary::Join, _) => format!("{left}{}", as_real(host, right, span)?),
        (Binary::Multiply, _) => {
            // One more than the limit is enough to be refused.
            let most = Value::LARGEST / left.len().max(1) + 1;
            left.repeat((as_real(host, right, span)?.ceil() as usize).min(most))
        }
        _ => return Ok(None),
    };
    host.charge(text.len() / 8)?;
    Value::text(text).map(Some).map_err(|why| Fault::new(span, why))
}
