//! The built-in functions, and what operators do to strings.

use std::f64::consts::FRAC_PI_2;

use super::{charsets, conditions, directives, operand, predefined, reading, state, targets};
use crate::extension::*;

/// The indexes of the functions that other constructs are lowered to.
pub const JOIN: u16 = 0;
pub const PREDEFINED: u16 = 1;
pub const MATCHES: u16 = 2;
pub const EXISTS: u16 = 3;
pub const IS_USED: u16 = 4;
pub const SEGMENT_OF: u16 = 5;
pub const ASSUMED: u16 = 6;

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    builtin(0, "", join),
    builtin(0, "", predefined::value),
    builtin(0, "", conditions::matches),
    builtin(0, "", |h, a, s| Ok(Value::fixed(directives::find_file(h, &a[0], s)?.is_some().into()))),
    builtin(0, "", predefined::is_used),
    builtin(0, "", predefined::segment_of),
    builtin(0, "", targets::assumed),

    builtin(1, "strlen", |h, a, s| Ok(Value::fixed(characters(h, &a[0], s)?.len() as i64))),
    builtin(3, "substr", substring),
    builtin(2, "charfromstr", character_at),
    builtin(2, "strstr", position),
    builtin(1, "upstring", |h, a, s| text(h, a[0].as_str(s)?.to_ascii_uppercase(), s)),
    builtin(1, "lowstring", |h, a, s| text(h, a[0].as_str(s)?.to_ascii_lowercase(), s)),
    builtin(1, "val", evaluate),
    builtin(1, "exprtype", |_, a, _| Ok(Value::fixed(if let Value::Real(_) = a[0] { 1 } else { text_of(&a[0]).map_or(0, |_| 2) }))),
    builtin(1, "codepage_val", charsets::code_of),

    builtin(1, "toupper", |h, a, s| integer(h, a, s, |n| Some(u8::try_from(n).ok()?.to_ascii_uppercase().into()))),
    builtin(1, "tolower", |h, a, s| integer(h, a, s, |n| Some(u8::try_from(n).ok()?.to_ascii_lowercase().into()))),
    builtin(1, "bitcnt", |h, a, s| integer(h, a, s, |n| Some(n.count_ones().into()))),
    builtin(1, "firstbit", |h, a, s| integer(h, a, s, |n| Some(if n == 0 { -1 } else { n.trailing_zeros().into() }))),
    builtin(1, "lastbit", |h, a, s| integer(h, a, s, |n| Some(63 - i64::from(n.leading_zeros())))),
    builtin(1, "bitpos", |h, a, s| integer(h, a, s, |n| (n.count_ones() == 1).then(|| n.trailing_zeros().into()))),
    builtin(1, "abs", |h, a, s| match a[0] {
        Value::Real(real) => Ok(Value::Real(real.abs())),
        _ => integer(h, a, s, |n| Some(n.wrapping_abs())),
    }),
    builtin(1, "sgn", |h, a, s| match a[0] {
        Value::Real(real) => Ok(Value::fixed(i64::from(real > 0.0) - i64::from(real < 0.0))),
        _ => integer(h, a, s, |n| Some(n.signum())),
    }),
    builtin(1, "int", |h, a, s| match a[0] {
        Value::Real(real) if real.abs() < 2f64.powi(63) => Ok(Value::fixed(real.floor() as i64)),
        _ => integer(h, a, s, Some),
    }),

    real!("sqrt", f64::sqrt),
    real!("sin", f64::sin),
    real!("cos", f64::cos),
    real!("tan", f64::tan),
    real!("cot", |x| x.cos() / x.sin()),
    real!("asin", f64::asin),
    real!("acos", f64::acos),
    real!("atan", f64::atan),
    real!("acot", |x| FRAC_PI_2 - x.atan()),
    real!("exp", f64::exp),
    real!("alog", |x| 10f64.powf(x)),
    real!("ald", f64::exp2),
    real!("sinh", f64::sinh),
    real!("cosh", f64::cosh),
    real!("tanh", f64::tanh),
    real!("coth", |x| 1.0 / x.tanh()),
    real!("ln", f64::ln),
    real!("log", f64::log10),
    real!("ld", f64::log2),
    real!("asinh", f64::asinh),
    real!("acosh", f64::acosh),
    real!("atanh", f64::atanh),
    real!("acoth", |x| (1.0 / x).atanh()),
];

pub fn text_of(value: &Value) -> Option<&str> {
    match value {
        Value::Text(text) | Value::Characters(text) => Some(text),
        _ => None,
    }
}

fn text(host: &mut dyn Host, text: String, span: Span) -> Result<Value> {
    host.charge(text.len() / 4)?;
    Value::text(text).map_err(|why| Fault::new(span, why))
}

/// Gives nothing where it has no value.
type Partial = fn(i64) -> Option<i64>;

fn integer(host: &mut dyn Host, values: &[Value], span: Span, function: Partial) -> Result<Value> {
    let argument = host.integer(&values[0], span)?.unwrap_or(0);
    let result = function(argument).map(Value::fixed);
    result.ok_or_else(|| Fault::new(span, format!("the function has no value at {argument}")))
}

/// A string as AS holds it: the bytes that its file has for it, before any `CHARSET`.
pub fn characters(host: &mut dyn Host, value: &Value, span: Span) -> Result<Vec<u8>> {
    host.reader().in_charset(value.as_str(span)?, span)
}

fn substring(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let all = characters(host, &arguments[0], span)?;
    let start = host.integer(&arguments[1], span)?.unwrap_or(0).max(0);
    let count = host.integer(&arguments[2], span)?.filter(|&it| it > 0).unwrap_or(i64::MAX);
    let size = |it| usize::try_from(it).unwrap_or(usize::MAX);
    text(host, all.into_iter().skip(size(start)).take(size(count)).map(raw_byte).collect(), span)
}

fn character_at(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let all = characters(host, &arguments[0], span)?;
    let index = host.integer(&arguments[1], span)?.and_then(|it| usize::try_from(it).ok());
    Ok(Value::fixed(index.and_then(|it| all.get(it)).map_or(-1, |&it| it.into())))
}

fn position(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let (all, part) =
        (characters(host, &arguments[0], span)?, characters(host, &arguments[1], span)?);
    Ok(Value::fixed(memchr::memmem::find(&all, &part).map_or(-1, |it| it as i64)))
}

/// The value of the expression in a string.
fn evaluate(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    const DEEPEST: u32 = 8;
    let text = arguments[0].as_str(span)?.trim().replace(['\n', '\r'], " ");
    if state(host).evaluations == DEEPEST {
        bail!(span, "`VAL` nests deeper than the limit of {DEEPEST}");
    }
    let text = host.reader().substituted(text, span)?;
    let expr = super::tools::parse(host, text, |it| it.expression())?;
    state(host).evaluations += 1;
    let value = host.evaluate(expr);
    state(host).evaluations -= 1;
    value
}

/// All values as text, one after the other.
fn join(host: &mut dyn Host, values: &[Value], span: Span) -> Result<Value> {
    let mut out = String::new();
    for value in values {
        match value {
            Value::Text(text) | Value::Characters(text) => out.push_str(text),
            Value::Real(real) if real.abs() < 1e21 => out.push_str(&real.to_string()),
            Value::Real(real) => out.push_str(&format!("{real:E}")),
            _ => {
                let radix = reading(host.reader()).numbers.out_radix;
                let (mut rest, end) = (host.integer(value, span)?.unwrap_or(0) as u64, out.len());
                while rest > 0 || out.len() == end {
                    let digit = char::from_digit((rest % u64::from(radix)) as u32, radix);
                    out.insert(end, digit.unwrap_or_default().to_ascii_uppercase());
                    rest /= u64::from(radix);
                }
            }
        }
        if out.len() > Value::LARGEST {
            break;
        }
    }
    text(host, out, span)
}

/// Strings join and compare, and a string plus a number is a string again.
pub fn text_operator(
    host: &mut dyn Host,
    op: Binary,
    left: &Value,
    right: &Value,
    span: Span,
) -> Result<Option<Value>> {
    use Binary::*;
    let (left, right) =
        if let (Add, Value::Number(_)) = (op, left) { (right, left) } else { (left, right) };
    let (Value::Text(left) | Value::Characters(left)) = left else { return Ok(None) };
    let sum = match (op, text_of(right)) {
        (Add, Some(right)) => format!("{left}{right}"),
        (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, Some(right)) => {
            let order = Value::fixed(left.as_str().cmp(right) as i64);
            return host.apply(op, &order, &Value::fixed(0), span).map(Some);
        }
        (Add, None) => {
            let left = host.integer(&Value::Text(left.clone()), span)?;
            let sum = left.unwrap_or(0).wrapping_add(host.integer(right, span)?.unwrap_or(0));
            let Some(spelt) = charsets::spell(host.reader(), sum) else {
                return Ok(Some(Value::fixed(sum)));
            };
            spelt
        }
        _ => return Ok(None),
    };
    // AS takes an expression that starts and ends with `'` for one that is in single quotes.
    let written = host.written(span).trim_start_matches('(').trim_end_matches(')');
    if written.starts_with('\'') && written.ends_with('\'') && operand::is_short(&sum) {
        return Ok(Some(Value::Characters(sum.into())));
    }
    text(host, sum, span).map(Some)
}
