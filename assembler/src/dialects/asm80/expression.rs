//! ASM80's strings and functions, and the rule that a value loses its fraction only at the end.

use super::State;
use crate::extension::*;

pub const BUILTINS: &[Builtin] = &[
    // The first has no name that a source can write: see `whole`.
    builtin(1, "", cut),
    builtin(1, "isnear", is_near),
    real!("abs", f64::abs),
    real!("sqrt", f64::sqrt),
    real!("floor", f64::floor),
    real!("ceil", f64::ceil),
    real!("round", |it| (it + 0.5).floor()),
    real!("sin", f64::sin),
    real!("cos", f64::cos),
    real!("tan", f64::tan),
    real!("asin", f64::asin),
    real!("acos", f64::acos),
    real!("atan", f64::atan),
    real!("log", f64::ln),
    real!("exp", f64::exp),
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
        let is_low = matches!(&*name, "lsb" | "low");
        if is_low || matches!(&*name, "msb" | "high") {
            parser.emit_call(word.at, (1, 1))?;
            parser.emit(Op::Unary(if is_low { Unary::Low } else { Unary::High }));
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
    parser.emit_hidden(0, 1, expr.span.start as usize);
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
